//! Keeping one index in step with its component.

use std::any::Any;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shoal_ent::Store;
use shoal_ids::Entity;
use shoal_query::{Changed, QueryState};

use super::table::KeyTable;
use super::{Index, Indexed, Indexes};

/// An [`IndexState`] with its type erased.
pub(super) trait AnyIndex: Any + Send + Sync {
    fn add_to(&self, indexes: &mut Indexes, store: &mut Store);

    /// Notes that `entity` may have lost the component. No user code runs.
    fn note_removed(&mut self, entity: Entity);

    /// See [`Index::FIELD`].
    fn field(&self) -> Option<&'static str>;

    /// The entities that have the key of `sample`, if that is of the index's component.
    fn find_like(&self, store: &Store, sample: &dyn Any) -> Option<Vec<Entity>>;
}

/// Several systems may ask for an index at once, and whichever is first brings it up to date.
pub(super) struct IndexState<I: Index>(Mutex<State<I>>);

struct State<I: Index> {
    /// Shared with those who asked. None of them is left when there is a write to catch up with.
    table: Arc<KeyTable<I::Key>>,
    /// Entities whose entries may be out of date. They stay here until the table has their keys.
    outdated: Vec<Entity>,
    /// Finds the written values. Without it the table is not to be trusted, and is built afresh.
    reader: Option<QueryState<Entity, (Changed<I::Component>, crate::IncludeDisabled)>>,
    /// The store's id, and how many loads it had seen, when the reader was made.
    made_for: (u64, u64),
}

impl<I: Index> IndexState<I> {
    pub(super) fn new() -> Self {
        Self(Mutex::new(State {
            table: Arc::default(),
            outdated: Vec::new(),
            reader: None,
            made_for: (0, 0),
        }))
    }

    /// The table, once it has caught up with every write and restore.
    pub(super) fn table(&self, store: &Store) -> Arc<KeyTable<I::Key>> {
        loop {
            let mut state = self.lock();
            let old_table = state.find_outdated(store);
            if state.outdated.is_empty() && old_table.is_none() {
                return state.table.clone();
            }
            let outdated = state.outdated.clone();
            drop((state, old_table));

            // `key` runs with no lock held, since it may wait for a thread that asks for this index.
            // Threads that get here together work out the same keys, as nothing can write meanwhile.
            let keys = outdated.iter().map(|&entity| store.get::<I::Component>(entity).map(I::key));
            let keys: Vec<_> = keys.collect();

            let mut state = self.lock();
            if state.reader.is_some() && state.outdated == outdated {
                state.update(keys);
                return state.table.clone();
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<I>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<I: Index> State<I> {
    /// Takes the key of each outdated entity, or `None` if it has no value.
    fn update(&mut self, keys: Vec<Option<I::Key>>) {
        if keys.is_empty() {
            return;
        }
        // If a key's `Hash` or `Eq` panics, the reader stays out and the index starts afresh.
        let (reader, table) = (self.reader.take(), Arc::make_mut(&mut self.table));
        for (entity, key) in mem::take(&mut self.outdated).into_iter().zip(keys) {
            match key {
                Some(key) => table.insert(entity, key),
                None => table.remove(entity),
            }
        }
        self.reader = reader;
    }

    /// Adds the entities written since the last call. Gives the old table if it starts afresh.
    fn find_outdated(&mut self, store: &Store) -> Option<Arc<KeyTable<I::Key>>> {
        let now = (store.id(), store.loads());
        let afresh = mem::replace(&mut self.made_for, now) != now || self.reader.is_none();
        let old = afresh.then(|| {
            (self.reader, self.outdated) = (None, Vec::new());
            mem::take(&mut self.table)
        });
        let reader = self.reader.get_or_insert_with(QueryState::unregistered);
        self.outdated.extend(reader.query(store));
        old
    }
}

impl<I: Index> AnyIndex for IndexState<I> {
    fn add_to(&self, indexes: &mut Indexes, store: &mut Store) {
        indexes.add::<I>(store);
    }

    fn field(&self) -> Option<&'static str> {
        I::FIELD
    }

    fn find_like(&self, store: &Store, sample: &dyn Any) -> Option<Vec<Entity>> {
        let key = I::key(sample.downcast_ref()?);
        Some(Indexed::<I> { table: self.table(store), store }.get(&key).collect())
    }

    fn note_removed(&mut self, entity: Entity) {
        let state = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if state.reader.is_some() && state.table.contains(entity) {
            state.outdated.push(entity);
            // An index that nobody asks for must not grow without end.
            if state.outdated.len() > 2 * state.table.slots() + 64 {
                (state.reader, state.outdated) = (None, Vec::new());
            }
        }
    }
}
