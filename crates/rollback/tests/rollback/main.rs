//! Histories, recordings, desync reports and sessions, on one small game.

mod damage;
mod desyncs;
mod fixture;
mod game;
mod history;
#[cfg(feature = "ggrs")]
mod netplay;
mod recordings;

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use shoal_app::App;
use shoal_rollback::{Desync, Detail, History, Recording, RollbackError};

use crate::game::{Input, inputs};

/// A file in memory, which can be read while a recorder holds it.
#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }

    fn read(&self) -> Recording {
        Recording::read(&self.bytes()[..]).unwrap()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Plays `steps` steps with the usual inputs, and records them.
fn record(mut app: App, steps: u64, detail: Detail) -> Tape {
    let (tape, mut history) = (Tape::default(), History::<Input>::new(&mut app, 0).unwrap());
    history.record(&mut app, tape.clone(), detail).unwrap();
    (1..=steps).for_each(|step| history.advance(&mut app, inputs(step)).unwrap());
    history.close(&mut app).unwrap();
    tape
}

fn fingerprint(app: &App) -> u64 {
    app.world().strict_fingerprint().unwrap()
}

#[track_caller]
fn desync_in(error: impl Into<RollbackError>) -> Desync {
    match error.into() {
        RollbackError::Desync(desync) => *desync,
        other => panic!("not a desync: {other}"),
    }
}
