//! Snowfall on a miniature engine, built from Shoal's lower layers with no `World` and no facade.
//!
//! Run it with `cargo run --example custom_engine`.

mod engine;

use shoal_ids::Entity;
use shoal_macros::{Bundle, Component, QueryData, SystemSet};
use shoal_orch::{IntoSystems, RunError, Schedule};
use shoal_query::Without;

use crate::engine::{Engine, Later, View};

const WIDTH: usize = 40;
const HEIGHT: usize = 10;
const FRAMES: u32 = 150;

#[derive(Component, Clone, Copy, PartialEq)]
struct Cell {
    column: usize,
    height: usize,
}

#[derive(Component)]
struct Falling;

#[derive(Bundle)]
struct Flake {
    cell: Cell,
    falling: Falling,
}

#[derive(QueryData)]
struct InFlight<'a> {
    entity: Entity,
    cell: &'a Cell,
    _falling: &'a Falling,
}

#[derive(SystemSet)]
struct Weather;

fn snow(View(engine): View, mut later: Later) {
    let column = (engine.frame.wrapping_mul(0x9e37_79b9) >> 16) as usize % WIDTH;
    let flake = Flake { cell: Cell { column, height: HEIGHT - 1 }, falling: Falling };
    later.push(|store| _ = store.spawn(flake));
}

fn settle(View(engine): View, mut later: Later) {
    let lying = engine.query::<&Cell>().filter::<Without<Falling>>();
    for InFlight { entity, cell, .. } in engine.query::<InFlight>() {
        if cell.height <= lying.iter().filter(|below| below.column == cell.column).count() {
            later.push(move |store| store.remove::<Falling>(entity).expect("flakes never melt"));
        }
    }
}

fn fall(engine: &mut Engine) {
    engine.query_mut::<(&mut Cell, &Falling)>().for_each(|(cell, _)| cell.height -= 1);
    engine.frame += 1;
}

#[cfg_attr(test, test)]
fn main() -> Result<(), RunError> {
    let mut engine = Engine::new();
    let mut schedule = Schedule::new();
    schedule.add_systems((fall.after(Weather), (snow, settle).in_set(Weather)));
    for _ in 0..FRAMES {
        schedule.run(&mut engine)?;
    }

    let mut screen = [[' '; WIDTH]; HEIGHT];
    for (cell, falling) in engine.query::<(&Cell, Option<&Falling>)>() {
        screen[cell.height][cell.column] = if falling.is_some() { '*' } else { '#' };
    }
    screen.iter().rev().for_each(|row| println!("|{}|", String::from_iter(row)));
    assert_eq!(engine.store.len(), FRAMES as usize);
    assert!(engine.query::<&Falling>().count() < HEIGHT, "the rest have landed");
    Ok(())
}
