//! A world that is large in every way at once.

use std::alloc::Layout;

use shoal_ecs::prelude::*;
use shoal_ecs::{Descriptor, StorageKind};

const ENTITIES_PER_ARCHETYPE: usize = 200;
const TICKS: u32 = 5;

#[derive(Component, Default)]
struct Age(u32);
#[derive(Component)]
struct Calls(usize);

/// How much of each thing there is.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    entities: usize,
    types: usize,
    archetypes: usize,
    systems: usize,
}

impl Size {
    /// Thousandths of 10 million entities, 2,000 types, 50,000 archetypes and 1,000 systems.
    pub fn per_mille(n: usize) -> Self {
        Self { entities: 10_000 * n, types: (2 * n).max(60), archetypes: 50 * n, systems: n }
    }

    /// Builds such a world, runs a few ticks on it, and checks the outcome.
    pub fn exercise(self) {
        let mut world = World::new();
        let define = |n| {
            let descriptor =
                Descriptor::dynamic(format!("c{n}"), Layout::new::<u32>(), StorageKind::Table);
            world.define_component(descriptor).unwrap()
        };
        let types: Vec<_> = (0..self.types).map(define).collect();
        for archetype in 0..self.archetypes {
            let ids: Vec<_> =
                world.factory::<Age>().spawn(ENTITIES_PER_ARCHETYPE, |_, _| {}).collect();
            // Pairs that are less than half the list apart, so that no two are the same.
            for offset in [0, 1 + archetype / self.types] {
                let component = types[(archetype + offset) % self.types];
                world.select_entities(&ids).insert_by_id(component, &[0; 4]).unwrap();
            }
        }
        let counter = world.spawn(Calls(0));

        let mut schedule = Schedule::new();
        schedule.add_systems(|mut ages: Query<&mut Age>| ages.par_for_each(|age| age.0 += 1));
        for _ in 1..self.systems {
            schedule
                .add_systems(|mut calls: Query<&mut Calls>| calls.for_each(|calls| calls.0 += 1));
        }
        (0..TICKS).for_each(|_| schedule.run(&mut world).unwrap());

        let ages = world.query::<&Age>();
        assert_eq!(ages.iter().filter(|age| age.0 == TICKS).count(), self.entities);
        assert_eq!(ages.iter_chunks().count(), self.archetypes);
        assert_eq!(world.get::<Calls>(counter).unwrap().0, (self.systems - 1) * TICKS as usize);
    }
}
