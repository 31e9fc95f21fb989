//! The steps of a random run. Each is made in the map first, so that a panic finds it complete.

use shoal_ecs::prelude::*;
use shoal_ecs::{DynamicQuery, Select};

use super::samples::{
    BYTES, LOOSE, LOOSE_WATCHED, OWNED, PLAIN, Row, Sample, TAG, Values, WATCHED, either, only,
};
use super::{Loose, LooseWatched, Model, Owned, Plain, Tag, Token, Watched, burn_fuse};

/// One edit. Any numbers make a valid one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    edit: Edit,
    bundle: u8,
    /// Picks the entity, the selection or the count.
    pick: u32,
    value: u32,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Spawn,
    SpawnBuilt,
    Insert,
    InsertBuilt,
    InsertById,
    Remove,
    RemoveById,
    Take,
    Write,
    Despawn,
    Batch,
    Factory,
    InsertAll,
    InsertEach,
    InsertAllById,
    RemoveAll,
    RemoveAllById,
    ExchangeFrom,
    ExchangeTo,
    WriteAll,
    SortAll,
    DespawnAll,
    InsertIfNew,
    CloneEntity,
    SpawnRequiring,
    InsertRequiring,
    Reserve,
    Shrink,
    Clear,
    Snapshot,
    Restore,
    Fork,
    Reload,
    Import,
    Patch,
    QueueEach,
    QueueBulk,
    QueueSpawns,
}

use Edit::*;

/// The 13 edits of one entity come first. Repeats make an edit more frequent.
#[rustfmt::skip]
const EDITS: [Edit; 48] = [
    Spawn, Spawn, SpawnBuilt, Insert, Insert, InsertBuilt, InsertById, Remove, RemoveById, Take,
    Write, Despawn, Despawn,
    Batch, Batch, Batch, Factory, InsertAll, InsertAll, InsertEach, InsertAllById, RemoveAll,
    RemoveAll, RemoveAllById, ExchangeFrom, ExchangeTo, WriteAll, SortAll, DespawnAll, DespawnAll,
    InsertIfNew, CloneEntity, SpawnRequiring, InsertRequiring,
    Reserve, Shrink, Clear, Snapshot, Restore, Restore, Fork, Reload, Import, Patch,
    QueueEach, QueueEach, QueueBulk, QueueSpawns,
];

impl Step {
    /// A random step, which edits one entity if `single`.
    pub(crate) fn random(rng: &mut fastrand::Rng, single: bool) -> Self {
        let edits = if single { 13 } else { EDITS.len() as u8 };
        Self::new(rng.u8(..edits), rng.u8(..), rng.u32(..), rng.u32(..))
    }

    /// A random step that goes through a command buffer.
    #[allow(dead_code, reason = "only the tests ask")]
    pub(crate) fn queued(rng: &mut fastrand::Rng) -> Self {
        Self::new(EDITS.len() as u8 - rng.u8(1..=4), rng.u8(..), rng.u32(..), rng.u32(..))
    }

    pub(crate) fn new(edit: u8, bundle: u8, pick: u32, value: u32) -> Self {
        Self { edit: EDITS[usize::from(edit) % EDITS.len()], bundle: bundle % 10, pick, value }
    }
}

impl Model {
    pub(crate) fn apply(&mut self, step: Step) {
        match step.bundle {
            0 => self.edit::<Plain>(step),
            1 => self.edit::<Owned>(step),
            2 => self.edit::<Tag>(step),
            3 => self.edit::<Loose>(step),
            4 => self.edit::<Watched>(step),
            5 => self.edit::<LooseWatched>(step),
            6 => self.edit::<(Plain, Owned)>(step),
            7 => self.edit::<((Tag, Loose), (Watched, Plain))>(step),
            8 => self.edit::<((LooseWatched, ()), (Owned, Watched))>(step),
            _ => self.edit::<()>(step),
        }
    }

    fn edit<B: Sample>(&mut self, Step { edit, pick, value, .. }: Step) {
        let entity = self.handles[pick as usize % self.handles.len()];
        let (values, bytes, id) = (B::expect(value), value.to_le_bytes(), self.bytes);
        let (as_bytes, count) = (only(BYTES, value), pick % self.scale);
        match edit {
            Spawn => {
                let entity = self.world.spawn(B::make(value));
                self.born(entity, values);
            }
            SpawnBuilt => {
                self.builder.add_by_id(id, &bytes).add(B::make(value));
                let entity = self.world.spawn_built(&mut self.builder).unwrap();
                self.born(entity, either(values, as_bytes));
            }
            Insert => {
                let alive = self.change(entity, |row| row.insert(values));
                assert_eq!(self.world.insert(entity, B::make(value)).is_ok(), alive);
            }
            InsertBuilt => {
                let alive = self.change(entity, |row| row.insert(either(values, as_bytes)));
                self.builder.add(B::make(value)).add_by_id(id, &bytes);
                assert_eq!(self.world.insert_built(entity, &mut self.builder).is_ok(), alive);
                self.builder.clear();
            }
            InsertById => {
                let alive = self.change(entity, |row| row.insert(as_bytes));
                assert_eq!(self.world.insert_by_id(entity, id, &bytes).is_ok(), alive);
            }
            Remove => {
                let alive = self.change(entity, |row| row.remove(values));
                assert_eq!(self.world.remove::<B>(entity).is_ok(), alive);
            }
            RemoveById => {
                let (id, values) = self.some_id(value);
                let alive = self.change(entity, |row| row.remove(values));
                assert_eq!(self.world.remove_by_id(entity, id).is_ok(), alive);
            }
            Take => {
                let expected = self.take(entity, values);
                assert_eq!(self.world.take::<B>(entity).ok().map(|taken| taken.read()), expected);
            }
            Write => self.write(entity, value),
            Despawn => {
                let alive = self.rows.remove(&entity).is_some();
                assert_eq!(self.world.despawn(entity).is_ok(), alive);
            }
            Batch => {
                // A filter hides the length, so that the pages are sized by guessing.
                let numbers = (0..count).map(|n| value ^ n);
                let spawned: Vec<_> = match value % 2 {
                    0 => self.world.spawn_batch(numbers.map(B::make)).collect(),
                    _ => self.world.spawn_batch(numbers.map(B::make).filter(|_| true)).collect(),
                };
                assert_eq!(spawned.len(), count as usize);
                (0..).zip(spawned).for_each(|(n, entity)| self.born(entity, B::expect(value ^ n)));
            }
            Factory => {
                let mut spawned = Vec::new();
                self.world.factory::<B>().spawn(count as usize, |ids, _| {
                    burn_fuse();
                    spawned.extend_from_slice(ids);
                });
                assert_eq!(spawned.len(), count as usize);
                spawned.into_iter().for_each(|entity| self.born(entity, B::expect(0)));
            }
            InsertAll => {
                self.bulk(pick, &|_, row| row.insert(values), &|all| all.insert(B::make(value)));
            }
            InsertEach => self.bulk(pick, &|e, row| row.insert(B::expect(e.index())), &|all| {
                all.insert_with::<Entity, _>(|entity| B::make(entity.index()))
            }),
            InsertAllById => self.bulk(pick, &|_, row| row.insert(as_bytes), &|all| {
                all.insert_by_id(id, &bytes).unwrap()
            }),
            RemoveAll => self.bulk(pick, &|_, row| row.remove(values), &|all| all.remove::<B>()),
            RemoveAllById => {
                let (id, values) = self.some_id(value);
                self.bulk(pick, &|_, row| row.remove(values), &|all| all.remove_by_id(id).unwrap());
            }
            ExchangeFrom => self.exchange::<B, (Watched, Loose)>(pick, value),
            ExchangeTo => self.exchange::<(Owned, (Tag, LooseWatched)), B>(pick, value),
            WriteAll => self.write_all(value),
            SortAll => self.bulk(pick, &|_, _| {}, &|all| {
                all.sort_by_key::<Entity, _>(|entity| {
                    burn_fuse();
                    entity.index().wrapping_mul(value) % 1000
                })
            }),
            DespawnAll => {
                let chosen = self.choose(pick);
                chosen.iter().for_each(|entity| _ = self.rows.remove(entity));
                assert_eq!(self.select(pick).despawn(), chosen.len());
            }
            InsertIfNew => self.insert_if_new::<B>(entity, value),
            CloneEntity => self.clone_entity(entity),
            SpawnRequiring => self.spawn_requiring::<B>(count, value),
            InsertRequiring => self.insert_requiring(pick, value),
            Reserve => self.world.reserve::<B>(count as usize).unwrap(),
            Clear if pick % 4 == 0 => {
                self.rows.clear();
                self.world.clear();
            }
            Shrink | Clear => self.world.shrink(),
            Snapshot => self.snapshot(),
            Restore => self.restore(),
            Fork => self.fork(),
            #[cfg(feature = "persist")]
            Reload => self.reload(value),
            #[cfg(feature = "persist")]
            Import => self.import(pick, value),
            #[cfg(feature = "persist")]
            Patch => self.patch::<B>(pick, value),
            #[cfg(not(feature = "persist"))]
            Reload | Import | Patch => self.snapshot(),
            QueueEach => self.queue_each::<B>(pick, value),
            QueueBulk => self.queue_bulk::<B>(pick, value),
            QueueSpawns => self.queue_spawns::<B>(count, value),
        }
    }

    pub(super) fn born(&mut self, entity: Entity, values: Values) {
        let mut row = Row::default();
        row.insert(values);
        assert!(self.rows.insert(entity, row).is_none(), "{entity} was issued twice");
        self.handles.push(entity);
        self.most = self.most.max(self.rows.len());
    }

    pub(super) fn change(&mut self, entity: Entity, change: impl FnOnce(&mut Row)) -> bool {
        self.rows.get_mut(&entity).map(change).is_some()
    }

    fn take(&mut self, entity: Entity, wanted: Values) -> Option<Values> {
        let row = self.rows.get_mut(&entity)?;
        let taken: Values = std::array::from_fn(|slot| wanted[slot].and(row.values[slot]));
        (taken.map(|value| value.is_some()) == wanted.map(|value| value.is_some())).then(|| {
            row.remove(wanted);
            taken
        })
    }

    fn some_id(&mut self, value: u32) -> (shoal_ecs::ComponentId, Values) {
        match value % 3 {
            0 => (self.bytes, only(BYTES, 0)),
            1 => (self.world.component_id::<Owned>(), only(OWNED, 0)),
            _ => (self.world.component_id::<Loose>(), only(LOOSE, 0)),
        }
    }

    fn write(&mut self, entity: Entity, value: u32) {
        let present = self.rows.get(&entity).is_some_and(|row| row.has(WATCHED));
        assert_eq!(self.world.get_mut::<Watched>(entity).is_some(), present);
        if present {
            self.change(entity, |row| row.insert(only(WATCHED, value)));
            let token = Token::new(value);
            self.world.get_mut::<Watched>(entity).unwrap().0 = token;
        }
    }

    /// Writes through a query that a sparse set leads, to half of its matches.
    fn write_all(&mut self, value: u32) {
        let chosen = |entity: Entity| (entity.index() ^ value).is_multiple_of(2);
        for entity in self.those(|e, row| chosen(e) && row.has(PLAIN) && row.has(LOOSE_WATCHED)) {
            self.change(entity, |row| row.insert(<(Plain, LooseWatched)>::expect(value)));
        }
        let mut query = self.world.query_mut::<(Entity, &mut Plain, &mut LooseWatched)>();
        query.for_each(|(entity, plain, mut watched)| {
            burn_fuse();
            if chosen(entity) {
                (plain.0, watched.0) = (value, value);
            }
        });
    }

    fn exchange<R: Sample, B: Sample>(&mut self, pick: u32, value: u32) {
        let change = |_, row: &mut Row| {
            row.remove(R::expect(0));
            row.insert(B::expect(value));
        };
        self.bulk(pick, &change, &|all| all.exchange::<R, B>(B::make(value)));
    }

    fn bulk(
        &mut self,
        pick: u32,
        change: &dyn Fn(Entity, &mut Row),
        edit: &dyn Fn(Select<'_>) -> usize,
    ) {
        let chosen = self.choose(pick);
        chosen.iter().for_each(|&entity| _ = self.change(entity, |row| change(entity, row)));
        assert_eq!(edit(self.select(pick)), chosen.len());
    }

    /// The entities that [`Self::select`] should select.
    pub(super) fn choose(&self, pick: u32) -> Vec<Entity> {
        self.those(|entity, row| match pick % 8 {
            0 => true,
            1 => row.has(OWNED),
            2 => row.has(LOOSE) && !row.has(TAG),
            3 => row.has(TAG) || row.has(LOOSE_WATCHED),
            4 => row.has(BYTES) && !row.has(LOOSE),
            5 => row.has(PLAIN) && in_stripe(entity, pick),
            _ => in_stripe(entity, pick),
        })
    }

    fn select(&mut self, pick: u32) -> Select<'_> {
        let world = &mut self.world;
        match pick % 8 {
            0 => world.select::<()>(),
            1 => world.select::<With<Owned>>(),
            2 => world.select::<(With<Loose>, Without<Tag>)>(),
            3 => world.select::<Or<(With<Tag>, With<LooseWatched>)>>(),
            4 => {
                let loose = world.component_id::<Loose>();
                let mut query = DynamicQuery::new(world, &[self.bytes], &[loose]).unwrap();
                world.select_dynamic(&mut query)
            }
            5 => world.select::<()>().matching::<(Entity, &Plain)>(|(entity, _)| {
                burn_fuse();
                in_stripe(entity, pick)
            }),
            6 => {
                let twice = self.handles.iter().rev().chain(&self.handles).copied();
                world.select_entities(&twice.filter(|&e| in_stripe(e, pick)).collect::<Vec<_>>())
            }
            _ => {
                let mut picked = PickedRows::new();
                world.query::<Entity>().pick_rows(&mut picked, |ids, rows| {
                    *rows = (0..ids.len()).filter(|&row| in_stripe(ids[row], pick)).collect();
                });
                world.select_rows(&picked)
            }
        }
    }
}

/// Stripes from 1 to 4,096 slots wide, which give scattered rows, long runs and whole chunks.
fn in_stripe(entity: Entity, pick: u32) -> bool {
    let (width, period) = ((pick >> 3) % 5 * 3, (pick >> 8) % 4 + 2);
    (entity.index() >> width).is_multiple_of(period) == (pick >> 12).is_multiple_of(2)
}
