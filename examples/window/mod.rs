//! Opens the demos' window, or says that there is no display.

use std::cell::Cell;
use std::panic;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use macroquad::prelude::*;

const BACKGROUND: Color = Color::from_hex(0x0e_16_24);

/// Calls `frame` to draw each frame, until the window closes, Escape is pressed or it fails.
pub(crate) fn show(title: &str, mut frame: impl FnMut() -> Result<()> + 'static) -> Result<()> {
    let failure = Rc::new(Cell::new(None));
    let report = failure.clone();
    open(title, async move {
        while !is_key_pressed(KeyCode::Escape) {
            clear_background(BACKGROUND);
            if let Err(error) = frame() {
                return report.set(Some(error));
            }
            next_frame().await;
        }
    });
    failure.take().map_or(Ok(()), Err)
}

/// Writes a line of text along the top.
pub(crate) fn caption(text: &str) {
    draw_rectangle(0.0, 0.0, screen_width(), 28.0, BACKGROUND);
    draw_text(text, 8.0, 19.0, 16.0, WHITE);
}

fn open(title: &str, game: impl Future<Output = ()> + 'static) {
    static OPEN: AtomicBool = AtomicBool::new(false);
    // macroquad has no way but a panic to report that it found no display.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if OPEN.load(Relaxed) {
            return usual(panic);
        }
        let cause = panic.payload_as_str().unwrap_or("no reason given");
        eprintln!("Error: cannot open a window; this demo needs a display with OpenGL ({cause})");
        std::process::exit(1);
    }));

    let (window_title, window_width, window_height) = (title.to_owned(), 800, 600);
    let config = Conf { window_title, window_width, window_height, ..Conf::default() };
    macroquad::Window::from_config(config, async {
        OPEN.store(true, Relaxed);
        game.await;
    });
}
