//! Snowfall on a miniature engine, built from Shoal's lower layers with no `World` and no facade.
//!
//! Run it with `cargo run --example custom_engine`.

mod engine;

use shoal_ids::Entity;
use shoal_macros::{Bundle, Component, QueryData, SystemSet};
use shoal_orch::{Arg, IntoSystems, RunError, Schedule};
use shoal_query::{Has, Query, QueryState, With, Without};

use crate::engine::{Engine, Later};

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

fn snow(frame: Arg<u32>, mut later: Later) {
    let column = (frame.wrapping_mul(0x9e37_79b9) >> 16) as usize % WIDTH;
    let flake = Flake { cell: Cell { column, height: HEIGHT - 1 }, falling: Falling };
    later.push(|store| _ = store.spawn(flake));
}

fn settle(in_flight: Query<InFlight>, lying: Query<&Cell, Without<Falling>>, mut later: Later) {
    for InFlight { entity, cell, .. } in in_flight {
        if cell.height <= lying.iter().filter(|below| below.column == cell.column).count() {
            later.push(move |store| store.remove::<Falling>(entity).expect("flakes never melt"));
        }
    }
}

fn fall(mut cells: Query<&mut Cell, With<Falling>>) {
    cells.for_each(|cell| cell.height -= 1);
}

#[cfg_attr(test, test)]
fn main() -> Result<(), RunError> {
    let mut engine = Engine::default();
    let mut schedule = Schedule::new();
    schedule.add_systems((fall.after(Weather), (snow, settle).in_set(Weather)));
    for mut frame in 0..FRAMES {
        schedule.run_with(&mut engine, &mut frame)?;
    }

    let mut screen = [[' '; WIDTH]; HEIGHT];
    let mut flakes = QueryState::<(&Cell, Has<Falling>)>::new(&mut engine.store);
    let flakes = flakes.query(&engine.store);
    for (cell, falling) in flakes {
        screen[cell.height][cell.column] = if falling { '*' } else { '#' };
    }
    screen.iter().rev().for_each(|row| println!("|{}|", String::from_iter(row)));
    assert_eq!(engine.store.len(), FRAMES as usize);
    assert!(flakes.filter::<With<Falling>>().count() < HEIGHT, "the rest have landed");
    Ok(())
}
