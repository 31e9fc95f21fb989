//! The steps that add only what an entity lacks, and the step that clones an entity.

use shoal_ecs::prelude::*;

use super::samples::{Row, Sample, Values};
use super::{Loose, Model, Owned, Watched};

/// Brings a value of each kind of storage. The step removes it again, so the model need not know it.
#[derive(Component, Clone)]
#[require(Owned, InnerKit)]
struct Kit;

#[derive(Component, Clone, Default)]
#[require(Loose, Watched)]
struct InnerKit;

fn required() -> Values {
    <(Owned, (Loose, Watched))>::expect(0)
}

fn insert_missing(row: &mut Row, values: Values) {
    row.insert(std::array::from_fn(|slot| values[slot].filter(|_| !row.has(slot))));
}

impl Model {
    pub(super) fn insert_if_new<B: Sample>(&mut self, entity: Entity, value: u32) {
        let alive = self.change(entity, |row| insert_missing(row, B::expect(value)));
        assert_eq!(self.world.insert_if_new(entity, B::make(value)).is_ok(), alive);
    }

    pub(super) fn clone_entity(&mut self, entity: Entity) {
        let (values, copy) = (self.rows.get(&entity), self.world.clone_entity(entity));
        assert_eq!(copy.is_ok(), values.is_some());
        if let Some((copy, values)) = copy.ok().zip(values.map(|row| row.values)) {
            self.born(copy, values);
        }
    }

    /// Has `B` given to new entities, beside a component that requires some of the same types.
    pub(super) fn spawn_requiring<B: Sample>(&mut self, count: u32, value: u32) {
        let bundles = (0..count).map(|_| (Kit, B::make(value)));
        let spawned: Vec<_> = self.world.spawn_batch(bundles).collect();
        let values = super::samples::either(B::expect(value), required());
        spawned.iter().for_each(|&entity| self.born(entity, values));
        self.world.select_entities(&spawned).remove::<(Kit, InnerKit)>();
    }

    /// Inserts a component that has requirements: in bulk, one by one, or by commands.
    pub(super) fn insert_requiring(&mut self, pick: u32, value: u32) {
        let (chosen, mut commands) = (self.choose(pick), CommandBuffer::new());
        for &entity in &chosen {
            self.change(entity, |row| insert_missing(row, required()));
        }
        match value % 3 {
            0 => _ = self.world.select_entities(&chosen).insert(Kit),
            1 => chosen.iter().for_each(|&entity| self.world.insert(entity, Kit).unwrap()),
            _ => chosen.iter().for_each(|&entity| commands.insert(entity, Kit)),
        }
        self.world.apply(&mut commands);
        self.world.select_entities(&chosen).remove::<(Kit, InnerKit)>();
    }
}
