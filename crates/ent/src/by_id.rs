//! Edits by component id, for scripts and editors.

use alloc::vec::Vec;
use core::any::Any;

use shoal_colstore::{ColumnMut, ColumnRef};
use shoal_comp::{BundleId, Descriptor};
use shoal_ids::{ComponentId, Entity};

use crate::edit::RemovedValues;
use crate::{ComponentError, Selection, Store};

const PLAIN_BYTES: &str = "`find_bytes` gives a row in use of a run-time component";

/// Any component can be tested for and removed by id. Only those defined at run time can be read
/// and written as bytes, since a Rust type may have padding and rules of its own.
impl Store {
    /// Whether `entity` is alive and has `component`.
    pub fn has_by_id(&self, entity: Entity, component: ComponentId) -> bool {
        self.column_of(entity, component).is_some()
    }

    /// The entity's `component`, if it is alive and has one, and that is of a Rust type.
    ///
    /// ```
    /// # #[derive(shoal_macros::Component, Debug, PartialEq)] struct Hp(u32);
    /// # let mut store = shoal_ent::Store::new();
    /// let (entity, hp) = (store.spawn(Hp(3)), store.register::<Hp>());
    /// assert_eq!(store.get_any(entity, hp).unwrap().downcast_ref(), Some(&Hp(3)));
    /// ```
    #[inline]
    pub fn get_any(&self, entity: Entity, component: ComponentId) -> Option<&dyn Any> {
        let (column, row) = self.column_of(entity, component)?;
        let value = self.registry.descriptor(component).as_any(column.page().row(row))?;
        // SAFETY: the row is in use, and of the descriptor's type. Writers need `&mut self`, or
        // have promised that no reader overlaps them.
        Some(unsafe { &*value })
    }

    /// The bytes of the entity's `component`.
    pub fn get_by_id(
        &self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<&[u8], ComponentError> {
        let (column, row) = self.find_bytes(entity, component)?;
        Ok(column.bytes(row..row + 1).expect(PLAIN_BYTES))
    }

    /// The bytes of the entity's `component`, to write.
    pub fn get_mut_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<&mut [u8], ComponentError> {
        let (column, row) = self.find_bytes(entity, component)?;
        column.page().mark_changed(row, self.tick());
        // SAFETY: the store is borrowed exclusively for as long as the result lives.
        Ok(unsafe { ColumnMut::new(column) }.into_bytes(row..row + 1).expect(PLAIN_BYTES))
    }

    /// Gives `entity` the `component` with this value, overwriting any that it has.
    ///
    /// It costs what [`insert`](Self::insert) does, and a hash lookup.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use shoal_comp::{Descriptor, StorageKind};
    /// # let mut store = shoal_ent::Store::new();
    /// let heat = Descriptor::dynamic("heat", Layout::new::<u8>(), StorageKind::Table);
    /// let (heat, entity) = (store.define_component(heat).unwrap(), store.spawn(()));
    /// store.insert_by_id(entity, heat, &[20]).unwrap();
    /// assert_eq!(store.get_by_id(entity, heat), Ok(&[20][..]));
    /// assert!(store.insert_by_id(entity, heat, &[1, 2]).is_err());
    /// ```
    pub fn insert_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
        value: &[u8],
    ) -> Result<(), ComponentError> {
        self.check_bytes(component, value)?;
        let at = self.locate(entity)?;
        let bundle = self.bundle_of(component)?;
        // SAFETY: `at` is the entity's address, and `value` is one whole value of plain bytes.
        unsafe { self.insert_raw(entity, at, bundle, value.as_ptr()) };
        Ok(())
    }

    /// Drops the entity's `component`, if it has one.
    pub fn remove_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<(), ComponentError> {
        let bundle = self.bundle_of(component)?;
        Ok(self.remove_bundle(entity, bundle, RemovedValues::Drop)?)
    }

    /// Drops whichever of `components` the entity has, in one move.
    ///
    /// # Panics
    /// If a component is named twice.
    pub fn remove_by_ids(
        &mut self,
        entity: Entity,
        components: &[ComponentId],
    ) -> Result<(), ComponentError> {
        let part =
            |&id| self.registry.get(id).map(|_| (id, 0)).ok_or(ComponentError::Unregistered(id));
        let parts = components.iter().map(part).collect::<Result<Vec<_>, _>>()?;
        let bundle = self.registry.register_parts(&parts);
        Ok(self.remove_bundle(entity, bundle, RemovedValues::Drop)?)
    }

    /// Gives each selected entity the `component` with this value, and tells how many there were.
    #[track_caller]
    pub fn insert_selected_by_id(
        &mut self,
        selection: &mut Selection,
        component: ComponentId,
        value: &[u8],
    ) -> Result<usize, ComponentError> {
        self.check_bytes(component, value)?;
        let bundle = self.bundle_of(component)?;
        let mut new_values = self.new_values_for(selection, bundle);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            for page in new_values.give_up(group).iter().flatten() {
                for row in 0..pick.count() {
                    // SAFETY: the page has room for the pick, and `value` is one value's size.
                    unsafe { shoal_chunk::copy_value(value.as_ptr(), page.row(row), value.len()) };
                }
            }
        }
        // SAFETY: the selection is current, and every group is full.
        Ok(unsafe { self.apply_to_selection(selection, BundleId::EMPTY, bundle, new_values) })
    }

    /// Drops `component` from each selected entity, and tells how many were selected.
    #[track_caller]
    pub fn remove_selected_by_id(
        &mut self,
        selection: &mut Selection,
        component: ComponentId,
    ) -> Result<usize, ComponentError> {
        let bundle = self.bundle_of(component)?;
        Ok(self.remove_bundle_selected(selection, bundle))
    }

    /// The descriptor of `component`, if it was defined at run time.
    fn describe_bytes(&self, component: ComponentId) -> Result<&Descriptor, ComponentError> {
        let descriptor =
            self.registry.get(component).ok_or(ComponentError::Unregistered(component))?;
        match descriptor.type_id() {
            None => Ok(descriptor),
            Some(_) => Err(ComponentError::NotBytes { name: descriptor.type_name().into() }),
        }
    }

    pub(crate) fn check_bytes(
        &self,
        component: ComponentId,
        value: &[u8],
    ) -> Result<(), ComponentError> {
        let descriptor = self.describe_bytes(component)?;
        let (expected, found) = (descriptor.layout().size(), value.len());
        if expected == found {
            return Ok(());
        }
        Err(ComponentError::WrongSize { name: descriptor.name().into(), expected, found })
    }

    fn bundle_of(&mut self, component: ComponentId) -> Result<BundleId, ComponentError> {
        self.registry.get(component).ok_or(ComponentError::Unregistered(component))?;
        Ok(self.registry.register_parts(&[(component, 0)]))
    }

    fn find_bytes(
        &self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<(ColumnRef<'_>, usize), ComponentError> {
        let descriptor = self.describe_bytes(component)?;
        self.locate(entity)?;
        self.column_of(entity, component)
            .ok_or_else(|| ComponentError::Missing { entity, name: descriptor.name().into() })
    }
}
