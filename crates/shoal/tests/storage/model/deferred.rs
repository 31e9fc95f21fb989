//! The steps that go through a command buffer. No entity gets two commands, so none is half edited.

use shoal_ecs::prelude::*;

use super::Model;
use super::samples::Sample;

impl Model {
    /// Inserts, removals and despawns, in runs that are long enough to be merged, or mixed.
    pub(super) fn queue_each<B: Sample>(&mut self, pick: u32, value: u32) {
        let (mut commands, run) = (CommandBuffer::new(), [1, 5, usize::MAX][value as usize % 3]);
        let mut chosen = self.choose(pick);
        if pick >> 16 & 1 == 1 {
            fastrand::Rng::with_seed(pick.into()).shuffle(&mut chosen);
        }
        let kind = |place: usize| (place / run + value as usize / 3) % 3;
        for (place, &entity) in chosen.iter().enumerate() {
            match kind(place) {
                0 => _ = self.change(entity, |row| row.insert(B::expect(entity.index()))),
                1 => _ = self.change(entity, |row| row.remove(B::expect(0))),
                _ => _ = self.rows.remove(&entity),
            }
        }
        commands.insert(Entity::PLACEHOLDER, B::make(value));
        for (place, &entity) in chosen.iter().enumerate() {
            match kind(place) {
                0 if self.unqueued => self.world.insert(entity, B::make(entity.index())).unwrap(),
                1 if self.unqueued => self.world.remove::<B>(entity).unwrap(),
                _ if self.unqueued => self.world.despawn(entity).unwrap(),
                0 => commands.insert(entity, B::make(entity.index())),
                1 => commands.remove::<B>(entity),
                _ => commands.despawn(entity),
            }
        }
        assert_eq!(self.world.apply(&mut commands).skipped(), 1);
    }

    pub(super) fn queue_bulk<B: Sample>(&mut self, pick: u32, value: u32) {
        let (mut commands, chosen) = (CommandBuffer::new(), self.choose(pick));
        for &entity in &chosen {
            match value % 4 {
                0 | 1 => _ = self.change(entity, |row| row.insert(B::expect(value))),
                2 => _ = self.change(entity, |row| row.remove(B::expect(0))),
                _ => _ = self.rows.remove(&entity),
            }
        }
        let all = commands.select_entities(&chosen);
        match value % 4 {
            0 => all.insert(B::make(value)),
            1 => all.insert_with::<(), _>(move |()| B::make(value)),
            2 => all.remove::<B>(),
            _ => all.despawn(),
        }
        self.world.apply(&mut commands);
    }

    /// One time in four, the buffer is dropped instead of applied.
    pub(super) fn queue_spawns<B: Sample>(&mut self, count: u32, value: u32) {
        let mut commands = CommandBuffer::new();
        (0..count / 2).for_each(|_| commands.spawn(B::make(value)));
        commands.spawn_batch((count / 2..count).map(|_| B::make(value)));
        if value.is_multiple_of(4) {
            return;
        }
        match self.unqueued {
            true => (0..count).for_each(|_| _ = self.world.spawn(B::make(value))),
            false => _ = self.world.apply(&mut commands),
        }
        let all = self.world.query::<Entity>().into_iter();
        let spawned: Vec<_> = all.filter(|entity| !self.rows.contains_key(entity)).collect();
        assert_eq!(spawned.len(), count as usize);
        spawned.into_iter().for_each(|entity| self.born(entity, B::expect(value)));
    }
}
