//! Despawning one entity.

use shoal_bulk::Rows;
use shoal_ids::{Entity, Location, Tick};

use crate::edit::RemovedValues;
use crate::{NoSuchEntity, Store};

/// With up to this many sparse sets, asking each for every entity is quicker than listing the values.
const MAX_SETS_TO_ASK: usize = 4;

impl Store {
    /// Removes `entity` and drops its components. Its handle stays dead.
    ///
    /// The table's last row moves into the gap, and so does that of each sparse set that has
    /// the entity.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// store.despawn(entity).unwrap();
    /// assert!(store.despawn(entity).is_err());
    /// ```
    pub fn despawn(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        let at = self.locate(entity)?;
        let now = self.begin_change();
        // SAFETY: `at` is the entity's address, and its row is forgotten as soon as it is given up.
        unsafe {
            if self.recorder.watches_any() {
                self.discard_row(entity, at);
            } else if self.rows.catalog()[self.rows.arena()[at.chunk()].table()].needs_drop() {
                DespawnGuard { store: self, entity, at, now }.drop_row();
            }
            self.forget_row(entity, at, now);
        }
        self.recorder.to_drop.drop_all();
        Ok(())
    }

    /// Despawns those that are alive, one by one. No destructor runs until all are gone.
    #[doc(hidden)]
    pub fn despawn_one_by_one(&mut self, entities: &[Entity]) {
        for &entity in entities {
            let Ok(at) = self.locate(entity) else { continue };
            let now = self.begin_change();
            // SAFETY: `at` is the entity's address, and its row is forgotten once it is given up.
            unsafe {
                self.discard_row(entity, at);
                self.forget_row(entity, at, now);
            }
        }
        self.recorder.to_drop.drop_all();
    }

    /// Hands the values of the entity's table row to the recorder.
    ///
    /// # Safety
    /// `at` is the address of `entity`, and [`Self::forget_row`] is called next.
    #[inline(always)]
    unsafe fn discard_row(&mut self, entity: Entity, at: Location) {
        let chunk = &self.rows.arena()[at.chunk()];
        let table = &self.rows.catalog()[chunk.table()];
        if table.needs_drop() || self.recorder.watches_any() {
            for (page, column) in chunk.pages()[1..].iter().zip(table.columns()) {
                let value = page.row(at.row());
                // SAFETY: the page is the column's, and the caller forgets the row.
                unsafe { self.recorder.discard_removed(&self.registry, column, entity, value) };
            }
        }
    }

    /// Removes the entity. Its table row is forgotten, and its sparse values go to the recorder.
    ///
    /// # Safety
    /// `at` is the address of `entity`.
    #[inline(always)]
    unsafe fn forget_row(&mut self, entity: Entity, at: Location, now: Tick) {
        if self.sparse.may_have_any(entity) {
            self.remove_all_sparse(entity, now);
        }
        // SAFETY: the caller makes the same promise.
        unsafe { self.rows.remove_row(entity, at, now) };
        self.ids.get_mut().release(entity);
        self.len -= 1;
    }

    #[inline(never)]
    fn remove_all_sparse(&mut self, entity: Entity, now: Tick) {
        let remove = |store: &mut Self, rank: usize| {
            store.remove_sparse(entity, store.sparse.components()[rank], RemovedValues::Drop, now);
        };
        // A few sets are all tried, which is quicker than listing those that have the entity.
        match self.sparse.components().len() {
            sets @ ..=MAX_SETS_TO_ASK => (0..sets).for_each(|rank| remove(self, rank)),
            _ => self.sparse.sets_of(entity).for_each(|rank| remove(self, rank)),
        }
        self.sparse.forget_owner(entity);
    }

    /// Removes every sparse value of some entities: set by set in order of name, and within a set in
    /// the order given. `entities` lends them a slice at a time.
    pub(crate) fn remove_sparse_of_all(
        &mut self,
        now: Tick,
        entities: &dyn Fn(&Rows, &mut dyn FnMut(&[Entity])),
    ) {
        let sets = self.sparse.components().len();
        if sets == 0 {
            return;
        }
        let mut values = core::mem::take(&mut self.sparse_values);
        if sets <= MAX_SETS_TO_ASK {
            entities(&self.rows, &mut |some| values.extend(some.iter().map(|&it| (0, 0, it))));
            for rank in 0..sets {
                let component = self.sparse.components()[rank];
                for &(.., entity) in &values {
                    if self.sparse.get(component).is_none_or(|set| set.table().is_empty()) {
                        break;
                    }
                    self.remove_sparse(entity, component, RemovedValues::Drop, now);
                }
            }
            values.clear();
        } else {
            entities(&self.rows, &mut |some| {
                for &entity in some.iter().filter(|&&entity| self.sparse.may_have_any(entity)) {
                    self.sparse
                        .sets_of(entity)
                        .for_each(|rank| values.push((rank as u32, values.len() as u32, entity)));
                }
            });
        }
        values.sort_unstable_by_key(|&(rank, order, _)| (rank, order));
        for (rank, _, entity) in values.drain(..) {
            self.remove_sparse(
                entity,
                self.sparse.components()[rank as usize],
                RemovedValues::Drop,
                now,
            );
            self.sparse.forget_owner(entity);
        }
        self.sparse_values = values;
    }
}

/// An entity whose row is being dropped where it lies, which is quicker than setting it aside.
///
/// The guard is dropped only if a destructor panics. It then removes the entity, and the other
/// values leak.
struct DespawnGuard<'a> {
    store: &'a mut Store,
    entity: Entity,
    at: Location,
    now: Tick,
}

impl DespawnGuard<'_> {
    /// # Safety
    /// `at` is the address of `entity`, and on return [`Store::forget_row`] is called next.
    #[inline(always)]
    unsafe fn drop_row(self) {
        let rows = &self.store.rows;
        let chunk = &rows.arena()[self.at.chunk()];
        for (page, column) in chunk.pages()[1..].iter().zip(rows.catalog()[chunk.table()].columns())
        {
            // SAFETY: the page is the column's. No destructor can reach the borrowed store, and
            // the row is forgotten before anything else can: by the caller, or else by `drop`.
            unsafe { column.drop_values(page.row(self.at.row()), 1) };
        }
        core::mem::forget(self);
    }
}

impl Drop for DespawnGuard<'_> {
    #[cold]
    fn drop(&mut self) {
        // SAFETY: only `drop_row` lets the guard drop, and its caller vouches for the address.
        unsafe { self.store.forget_row(self.entity, self.at, self.now) };
        self.store.recorder.to_drop.forget_all();
    }
}
