//! Change detection, events, cursors and observers, as systems see them, with no facade.

mod changes;
mod copies;
mod cursors;
mod observers;
mod presentation;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use shoal_ids::Entity;
use shoal_macros::*;
use shoal_orch::{Arg, ArgMut, IntoSystems, Local};
use shoal_query::*;
use shoal_reg::*;

#[derive(Resource)]
struct Step(u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct A(u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct B(u32);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(tracked)]
struct Hp(u32);
#[derive(Component, Clone)]
struct Frozen;
/// Counts its live copies in the `Arc`.
#[derive(Component, Clone)]
struct Counted(#[allow(dead_code)] Arc<()>);
#[derive(Event, Clone, Debug, PartialEq)]
struct Ping(u32);
#[derive(Resource, Default)]
#[resource(init)]
struct Log(Vec<u32>);

fn schedule<M>(systems: impl IntoSystems<World, M>) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add_systems(systems);
    schedule
}

/// Runs the schedule, and takes what it logged.
fn logged(schedule: &mut Schedule, world: &mut World) -> Vec<u32> {
    schedule.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else { panic!("it did not panic") };
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap()
}
