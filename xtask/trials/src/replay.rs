//! A game that is recorded on one platform, with rollbacks and an edit, and verified on others.

use std::io::Write;

use shoal_ecs::prelude::*;
use shoal_rollback::{Detail, History, Inputs, Recording, RollbackError, define_edit};

use crate::portable::{self, Body, Hp};

/// The steps that are recorded.
pub const STEPS: u64 = 40;

/// The simulation of [`portable`], with a wind that the players blow. `drag` is a constant to change.
fn game(drag: f32) -> App {
    let blow = move |gusts: Res<Inputs<f32>>, mut bodies: Query<&mut Body>| {
        bodies.for_each(|body| *body.speed = *body.speed * drag + gusts[0] / (1.0 + gusts[1]));
    };
    let mut app = App::new();
    app.add_systems(FixedUpdate, (blow.named("blow"), portable::systems()).chain());
    portable::populate(app.world_mut(), 0);
    define_edit(&mut app, "heal", |world, amount: i32| {
        world.query_mut::<&mut Hp>().for_each(|mut hp| hp.0 += amount);
        Ok(())
    });
    app
}

/// Plays a game of two chunks whose second player's inputs come late, and records it.
pub fn record(output: impl Write + Send + 'static) -> Result<(), RollbackError> {
    let mut app = game(0.99);
    portable::populate(app.world_mut(), 5000);
    let mut history = History::new(&mut app, 8)?;
    history.record(&mut app, output, Detail::Fingerprints)?;
    for step in 1..=STEPS {
        history.advance(&mut app, [step as f32 / 7.0, 0.0])?;
        if step == 18 {
            history.edit(&mut app, "heal", &2)?;
        }
        if step.is_multiple_of(4) {
            history.replay(&mut app, step - 3, |step, gusts| gusts[1] = (step % 5) as f32 / 3.0)?;
            history.confirm(&mut app, step)?;
        }
    }
    history.close(&mut app)
}

/// How many of the recording's steps end here as they did there. With `is_planted`, a constant is off
/// by its last bit, which must show in the first step.
pub fn agreeing_steps(file: &[u8], is_planted: bool) -> Result<u64, RollbackError> {
    let recording = Recording::read(file)?;
    let desync =
        recording.verify::<f32>(&mut game(if is_planted { 0.99f32.next_up() } else { 0.99 }))?;
    Ok(desync.map_or(*recording.steps().end(), |desync| desync.steps().start().saturating_sub(1)))
}
