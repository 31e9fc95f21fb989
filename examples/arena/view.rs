//! Draws the arena in a window, and takes orders from the keyboard.

use std::time::Duration;

use macroquad::prelude::*;
use shoal_ecs::prelude::{App, Has};

use crate::actors::{Coin, Goblin, Knight};
use crate::combat::Orders;
use crate::space::{Cell, RADIUS};
use crate::{flow, window};

pub(crate) fn show(mut app: App) -> anyhow::Result<()> {
    window::show("Shoal: arena", move || {
        let axis = |less, more| i32::from(is_key_down(more)) - i32::from(is_key_down(less));
        app.insert_resource(Orders {
            walk: [axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down)],
            aim: [axis(KeyCode::A, KeyCode::D), axis(KeyCode::W, KeyCode::S)],
        });
        if is_key_pressed(KeyCode::Space) {
            app.world_mut().broadcast(flow::Button);
        }
        app.tick(Duration::from_secs_f32(get_frame_time()))?;

        let side = screen_height() / (2 * RADIUS + 5) as f32;
        for (cell, kind) in app.world().query::<(&Cell, (Has<Knight>, Has<Goblin>, Has<Coin>))>() {
            let [x, y] = cell.0.map(|along| along as f32 * side);
            let (size, colour) = match kind {
                (true, ..) => (0.5, SKYBLUE),
                (_, true, _) => (0.5, GREEN),
                (.., true) => (0.3, GOLD),
                _ => (0.2, WHITE),
            };
            draw_circle(screen_width() / 2.0 + x, screen_height() / 2.0 + y, side * size, colour);
        }
        window::caption(&format!(
            "{}. Arrows walk, WASD aims, Space pauses.",
            flow::text(app.world())
        ));
        Ok(())
    })
}
