//! Edits of the model's keys that are made by systems: stored, piped, conditional and parallel.

use shoal_ecs::game::{Condition, Fold, If, In, IntoPipe, any_with_component, not};
use shoal_ecs::prelude::*;

use crate::Cell;

/// Has a stored system add `amount` to both keys of every pair of enabled entities.
pub(crate) fn raise_pairs(world: &mut World, amount: u8, deferred: bool) {
    fn raise(In(amount): In<u8>, mut cells: Query<&mut Cell>) {
        cells.for_each_pair(|mut a, mut b| (a.0, b.0) = ((a.0 + amount) % 4, (b.0 + amount) % 4));
    }

    let (raise, mut commands) =
        (world.define_system_with_input("raise", raise), CommandBuffer::new());
    match deferred {
        true => commands.call_system(raise, amount),
        false => world.call_system(raise, amount).unwrap(),
    }
    assert_eq!(world.apply(&mut commands).skipped(), 0);
    assert!(world.remove_system(raise));
}

/// What the systems of [`take_keys`] saw. A system that did not run leaves its part `None`.
#[derive(Resource, Debug, Default, PartialEq)]
pub(crate) struct Taken {
    /// The only enabled entity with a key, if there was just one.
    pub(crate) only: Option<Entity>,
    /// How many keys were taken, if any enabled entity had a key.
    pub(crate) count: Option<usize>,
}

/// Has a parallel loop take `key` from the enabled entities that have it.
pub(crate) fn take_keys(world: &mut World, key: u8) -> Taken {
    let note_only = |If(only): If<Single<Entity, With<Cell>>>, mut taken: ResMut<Taken>| {
        taken.only = Some(*only);
    };
    let take = move |mut cells: Query<(Entity, &Cell)>, mut commands: Commands| {
        let mut count = Fold::new(0, |a, b| a + b);
        cells.par_for_each_into((&mut commands, &mut count), |(commands, count), (id, cell)| {
            if cell.0 == key {
                commands.remove::<Cell>(id);
                *count += 1;
            }
        });
        count.into_inner()
    };
    let note_count = |In(count): In<usize>, mut taken: ResMut<Taken>| taken.count = Some(count);
    let has_keys = any_with_component::<Cell>.and(not(|| false));

    let mut schedule = Schedule::new();
    schedule.add_systems((note_only, take.pipe(note_count).run_if(has_keys)).chain());
    world.insert_resource(Taken::default());
    schedule.run(world).unwrap();
    world.remove_resource().unwrap()
}
