//! Spawning one entity, and adding and removing its components.

use core::iter::once;
use core::mem::ManuallyDrop;

use shoal_arch::{Catalog, EdgeId};
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, BundleId};
use shoal_ids::{ComponentId, Entity, Location, Tick};

use crate::insert::{Destination, Insert};
use crate::{ComponentError, EditKind, NoSuchEntity, Store};

impl Store {
    /// Makes an entity with the components of `bundle`.
    ///
    /// It takes constant time: one row is appended to the table of these components.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let entity = store.spawn((Hp(3), Frozen));
    /// assert!(store.has::<Frozen>(entity));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let id = self.registry.register_bundle::<B>();
        if B::Parts::REQUIRES {
            return self.with_builder(bundle, Self::spawn_built);
        }
        let parts = ManuallyDrop::new(bundle.into_parts());
        // SAFETY: the id was registered from these parts, which are not dropped here.
        unsafe {
            if B::Parts::PLAIN && !self.recorder.watches_bundle(&self.registry, id) {
                let (entity, row_to_write) = self.spawn_unwritten(id);
                row_to_write.fill(ManuallyDrop::into_inner(parts));
                return entity;
            }
            // A copy, so that the fast path above does not have to put the parts in memory.
            let copy = ManuallyDrop::new(ManuallyDrop::into_inner(parts));
            self.spawn_raw(id, (&raw const copy).cast())
        }
    }

    /// Gives `entity` the components of `bundle` in one move, overwriting those that it has.
    ///
    /// A new table component moves the row, which costs a copy for each column. Overwriting, or a
    /// sparse component, moves nothing.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// store.insert(entity, (Hp(5), Frozen)).unwrap();
    /// assert_eq!(store.get::<Hp>(entity), Some(&Hp(5)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[inline]
    #[track_caller]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), NoSuchEntity> {
        if B::Parts::REQUIRES {
            self.locate(entity)?;
            self.with_builder(bundle, |store, builder| store.insert_built(entity, builder));
            return Ok(());
        }
        if B::Parts::COUNT == 1 && B::Parts::SPARSE {
            let component = self.only_component::<B::Parts>();
            self.locate(entity)?;
            let (parts, now) = (ManuallyDrop::new(bundle.into_parts()), self.begin_change());
            let mut value = (&raw const parts).cast::<u8>();
            B::Parts::visit(0, &mut |_, offset| value = value.wrapping_add(offset));
            // SAFETY: the entity is alive, and its one sparse component is not dropped here. It
            // is all that the parts hold, so it has their size.
            unsafe { self.insert_sparse(entity, component, value, size_of::<B::Parts>(), now) };
            self.recorder.to_drop.drop_all();
            return Ok(());
        }
        let id = self.registry.register_bundle::<B>();
        let at = self.locate(entity)?;
        let parts = ManuallyDrop::new(bundle.into_parts());
        // SAFETY: `at` is the entity's address, and the id is of these parts, not dropped here.
        unsafe {
            match B::Parts::PLAIN.then(|| self.move_unwritten(entity, at, id)).flatten() {
                Some(row_to_write) => row_to_write.fill(ManuallyDrop::into_inner(parts)),
                None => {
                    let copy = ManuallyDrop::new(ManuallyDrop::into_inner(parts));
                    self.insert_raw(entity, at, id, (&raw const copy).cast());
                }
            }
        }
        Ok(())
    }

    /// Drops whichever components of `B` the entity has.
    ///
    /// Removing a table component moves the row, which costs a copy for each column.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// store.remove::<(Hp, Frozen)>(entity).unwrap();
    /// assert!(store.contains(entity) && !store.has::<Hp>(entity));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[inline]
    #[track_caller]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        if B::Parts::COUNT == 1 && B::Parts::SPARSE {
            let component = self.only_component::<B::Parts>();
            self.locate(entity)?;
            let now = self.begin_change();
            if !core::mem::needs_drop::<B::Parts>() && !self.recorder.watches_component(component) {
                if let Some(set) = self.sparse.get_mut(component)
                    && let Some(at) = set.locate(entity)
                {
                    // SAFETY: that is the entity's row, and the component is all the parts hold.
                    unsafe {
                        set.remove_sized(
                            self.rows.arena_mut(),
                            entity,
                            at,
                            size_of::<B::Parts>(),
                            now,
                        )
                    };
                }
                return Ok(());
            }
            self.remove_sparse(entity, component, RemovedValues::Drop, now);
            self.recorder.to_drop.drop_all();
            return Ok(());
        }
        let id = self.registry.register_bundle::<B>();
        if B::Parts::PLAIN
            && !core::mem::needs_drop::<B::Parts>()
            && !self.recorder.watches_bundle(&self.registry, id)
        {
            return self.forget_columns(entity, id);
        }
        self.remove_bundle(entity, id, RemovedValues::Drop)
    }

    /// Removes the components of `B` and returns them. If any is missing, nothing changes.
    ///
    /// It costs what [`remove`](Self::remove) does.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// assert!(store.take::<(Hp, Frozen)>(entity).is_err());
    /// assert_eq!(store.take::<Hp>(entity), Ok(Hp(3)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    pub fn take<B: Bundle>(&mut self, entity: Entity) -> Result<B, ComponentError> {
        let id = self.registry.register_bundle::<B>();
        let at = self.locate(entity)?;
        let parts = &self.registry.bundle(id).parts;
        let mut values = parts.iter().map(|part| {
            let found = self.find(entity, at, part.component, !part.sparse);
            found.map(|(page, row)| page.row(row)).ok_or(part.component)
        });
        if let Some(missing) = values.clone().find_map(Result::err) {
            let name = self.registry.descriptor(missing).type_name().into();
            return Err(ComponentError::Missing { entity, name });
        }
        let columns =
            B::Parts::columns(&mut || values.next().and_then(Result::ok).expect("checked"));
        // SAFETY: each pointer is to the entity's value of that part, which storage forgets next.
        let taken = ManuallyDrop::new(unsafe { B::Parts::read(columns, 0) });
        self.remove_bundle(entity, id, RemovedValues::Taken)?;
        Ok(B::from_parts(ManuallyDrop::into_inner(taken)))
    }

    /// # Safety
    /// Each component of the bundle has a value at its offset from `values`, which is given up.
    pub(crate) unsafe fn spawn_raw(&mut self, bundle: BundleId, values: *const u8) -> Entity {
        let now = self.begin_change();
        let edge =
            self.rows.catalog_mut().edge(&self.registry, Catalog::ROOT, BundleId::EMPTY, bundle);
        let table = self.rows.catalog().transition(edge).target();
        let entity = self.ids.get_mut().allocate();
        // SAFETY: a fresh handle's slot has no row, and `write_bundle` writes every column of the new one.
        unsafe {
            let at = self.rows.push_row(table, entity, now);
            self.len += 1;
            self.write_bundle(entity, at, edge, values, now);
        }
        entity
    }

    /// # Safety
    /// As for [`Self::spawn_raw`]; and `at` is the address of `entity`.
    pub(crate) unsafe fn insert_raw(
        &mut self,
        entity: Entity,
        at: Location,
        bundle: BundleId,
        values: *const u8,
    ) {
        let now = self.begin_change();
        let table = self.rows.arena()[at.chunk()].table();
        let edge = self.rows.catalog_mut().edge(&self.registry, table, BundleId::EMPTY, bundle);
        // SAFETY: the edge starts at the entity's table, and `write_bundle` writes the columns it adds.
        unsafe {
            let at = self.rows.move_row(entity, at, edge, now);
            self.write_bundle(entity, at, edge, values, now);
        }
    }

    /// Removes the bundle's table components, with no destructor run and nothing reported.
    fn forget_columns(&mut self, entity: Entity, bundle: BundleId) -> Result<(), NoSuchEntity> {
        let at = self.locate(entity)?;
        let now = self.begin_change();
        let table = self.rows.arena()[at.chunk()].table();
        let edge = self.rows.catalog_mut().edge(&self.registry, table, bundle, BundleId::EMPTY);
        // SAFETY: the edge starts at the entity's table, and adds no column.
        unsafe { self.rows.move_row(entity, at, edge, now) };
        Ok(())
    }

    pub(crate) fn remove_bundle(
        &mut self,
        entity: Entity,
        bundle: BundleId,
        values: RemovedValues,
    ) -> Result<(), NoSuchEntity> {
        let at = self.locate(entity)?;
        let now = self.begin_change();
        let table = self.rows.arena()[at.chunk()].table();
        let edge = self.rows.catalog_mut().edge(&self.registry, table, bundle, BundleId::EMPTY);
        let table = &self.rows.catalog()[table];
        if table.needs_drop() || self.recorder.watches_any() {
            for page in self.rows.catalog().transition(edge).removed() {
                let column = &table.columns()[page - 1];
                let value = self.rows.arena()[at.chunk()].pages()[page].row(at.row());
                let (recorder, kind) = (&mut self.recorder, EditKind::Removed);
                match values {
                    // SAFETY: the page is the column's, and the move below leaves the value behind.
                    RemovedValues::Drop => unsafe {
                        recorder.discard_removed(&self.registry, column, entity, value)
                    },
                    RemovedValues::Taken => {
                        recorder.note(&self.registry, kind, column.component(), [entity])
                    }
                }
            }
        }
        // SAFETY: the edge starts at the entity's table, and adds no column.
        unsafe { self.rows.move_row(entity, at, edge, now) };
        if self.registry.bundle(bundle).has_sparse {
            self.remove_sparse_parts(entity, bundle, values, now);
        }
        self.recorder.to_drop.drop_all();
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn remove_sparse_parts(
        &mut self,
        entity: Entity,
        bundle: BundleId,
        values: RemovedValues,
        now: Tick,
    ) {
        for index in 0..self.registry.bundle(bundle).parts.len() {
            self.remove_sparse(
                entity,
                self.registry.bundle(bundle).parts[index].component,
                values,
                now,
            );
        }
    }

    /// Does nothing unless the live `entity` has `component` in a sparse set.
    #[inline(always)]
    pub(crate) fn remove_sparse(
        &mut self,
        entity: Entity,
        component: ComponentId,
        values: RemovedValues,
        now: Tick,
    ) {
        let Some(set) = self.sparse.get_mut(component) else { return };
        let Some(at) = set.locate(entity) else { return };
        let (recorder, kind) = (&mut self.recorder, EditKind::Removed);
        // SAFETY: the set's index names a written row of its one column, which is removed next.
        unsafe {
            match values {
                RemovedValues::Taken => recorder.note(&self.registry, kind, component, [entity]),
                RemovedValues::Drop if set.column().needs_drop() || recorder.watches_any() => {
                    let value = self.rows.arena()[at.chunk()].pages()[1].row(at.row());
                    recorder.discard_removed(&self.registry, set.column(), entity, value);
                }
                RemovedValues::Drop => {}
            }
            set.remove(self.rows.arena_mut(), entity, at, now);
        }
    }

    /// Writes the values that `edge` adds to the row that has just followed it.
    ///
    /// # Safety
    /// As for [`Self::insert_raw`], with the edge's added bundle, and `at` in its target table.
    unsafe fn write_bundle(
        &mut self,
        entity: Entity,
        at: Location,
        edge: EdgeId,
        values: *const u8,
        now: Tick,
    ) {
        for index in 0..self.rows.catalog().transition(edge).placements().len() {
            let placement = self.rows.catalog().transition(edge).placements()[index];
            let (value, size) = (values.wrapping_add(placement.offset), placement.size as usize);
            let Some(number) = placement.page.map(|page| page.get() as usize) else {
                // SAFETY: the entity is alive, and the caller gives up the value.
                unsafe { self.insert_sparse(entity, placement.component, value, size, now) };
                continue;
            };
            let chunk = &self.rows.arena()[at.chunk()];
            let column = &self.rows.catalog()[chunk.table()].columns()[number - 1];
            let to = Destination { column, page: &chunk.pages()[number], size };
            let case = if placement.replaces { Insert::Overwrite } else { Insert::Add };
            // SAFETY: the row kept its value of this column if the placement replaces one, and has
            // otherwise just moved. The caller gives up the new value.
            unsafe {
                self.recorder.insert(&self.registry, case, to, once((entity, at.row(), value)), now)
            };
        }
        self.recorder.to_drop.drop_all();
    }

    #[inline(always)]
    fn only_component<P: Parts>(&mut self) -> ComponentId {
        let mut only = ComponentId::UNREGISTERED;
        P::visit(0, &mut |key, _| only = self.registry.register_key(key));
        only
    }
}

/// What becomes of the values that a removal leaves behind.
#[derive(Clone, Copy)]
pub(crate) enum RemovedValues {
    /// The values are dropped, or go to the journal if they are watched.
    Drop,
    /// The caller has moved the values out already.
    Taken,
}
