//! A system that has moved to another module keeps its place in events and changes.

use shoal_ecs::prelude::*;

use crate::game::{self, Hit, Hp, Score, bytes};

macro_rules! systems {
    ($($module:ident)*) => {$(
        mod $module {
            use super::*;

            /// Stands for a type whose path differs by platform, as a SIMD vector's does.
            pub(super) struct Vector;

            pub(super) fn count<T>(
                mut hits: EventReader<Hit>,
                hurt: Query<(), Changed<Hp>>,
                mut score: ResMut<Score>,
            ) {
                let _ = size_of::<T>();
                score.0 += (hits.read().count() + 100 * hurt.count()) as u32;
            }
        }
    )*};
}
systems!(old new);

/// A save in which `old::count` has seen one hit and one change, and has a second hit to come.
fn save() -> Vec<u8> {
    let (mut world, mut schedule) = (game::world(), Schedule::new());
    let hero = world.spawn(Hp(1));
    world.send(Hit(hero));
    schedule.add_systems(old::count::<old::Vector>).run(&mut world).unwrap();
    world.send(Hit(hero));
    bytes(&world)
}

fn score_after<M>(systems: impl IntoSystems<World, M>) -> (u32, Vec<String>) {
    let (mut world, mut schedule) = (game::loaded(&save()), Schedule::new());
    let start = world.snapshot().unwrap();
    schedule.add_systems(systems).run(&mut world).unwrap();
    let first = bytes(&world);
    world.restore(&start).unwrap();
    schedule.run(&mut world).unwrap();
    assert!(bytes(&world) == first, "a replay from the load went another way");
    (world.resource::<Score>().0, world.unmatched_readers())
}

#[test]
fn a_moved_system_reads_nothing_twice() {
    assert_eq!(score_after(new::count::<old::Vector>), (102, vec![]));
    assert_eq!(score_after(old::count::<new::Vector>), (102, vec![]));
}

#[test]
fn a_new_system_of_the_same_name_sees_everything() {
    let both = (new::count::<old::Vector>, old::count::<old::Vector>).chain();
    // The unnamed schedule goes by its first system, so the old one has moved too.
    assert_eq!(score_after(both), (102 + 102, vec![]));
}

#[test]
fn a_reader_with_no_match_is_reported() {
    let name = std::any::type_name_of_val(&old::count::<old::Vector>);
    assert_eq!(score_after(new::count::<u8>), (101 + 102, vec![name.into()]));
}
