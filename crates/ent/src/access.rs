//! Reading and writing the components of one entity.

use shoal_chunk::Page;
use shoal_colstore::{ColumnRef, Mut};
use shoal_comp::Component;
use shoal_comp::storage::Storage;
use shoal_comp::tracking::Tracking;
use shoal_ids::{ComponentId, Entity, Location};

use crate::{NoSuchEntity, Store};

/// Write access to a `T`: a plain `&mut T`, or a [`Mut`] if `T` is tracked.
pub type WriteAccess<'a, T> = <<T as Component>::Tracking as Tracking>::Access<'a, T, Mut<'a, T>>;

impl Store {
    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.rows.book().get(entity).is_some()
    }

    /// Whether `entity` is alive and has a `T`.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.find_typed::<T>(entity).is_some()
    }

    /// The entity's `T`.
    ///
    /// It takes constant time, and gives `None` for a dead entity.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let [hero, rock] = [store.spawn(Hp(3)), store.spawn(())];
    /// assert_eq!((store.get::<Hp>(hero), store.get::<Hp>(rock)), (Some(&Hp(3)), None));
    /// ```
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let (page, row) = self.find_typed::<T>(entity)?;
        // SAFETY: the page is `T`'s and the row is in use. Writers need `&mut self`, or have
        // promised that no reader overlaps them.
        Some(unsafe { &*page.data().cast::<T>().add(row) })
    }

    /// The entity's `T`, to write.
    ///
    /// For an untracked type the call counts as a write, so the next snapshot copies the value's
    /// page.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let hero = store.spawn(Hp(3));
    /// store.get_mut::<Hp>(hero).unwrap().0 -= 1;
    /// assert_eq!(store.get::<Hp>(hero), Some(&Hp(2)));
    /// ```
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<WriteAccess<'_, T>> {
        let (page, row) = self.find_typed::<T>(entity)?;
        let now = self.tick();
        if !T::Tracking::TRACKED {
            page.touch(now);
        }
        // SAFETY: the page is `T`'s, the row is in use, and the store is borrowed exclusively.
        let value = unsafe { &mut *page.data().cast::<T>().add(row) };
        Some(T::Tracking::access(value, |value| Mut::new(value, page, row, now)))
    }

    /// The entity's components: those of its archetype first, then the sparse ones.
    pub fn components(
        &self,
        entity: Entity,
    ) -> Result<impl Iterator<Item = ComponentId>, NoSuchEntity> {
        let chunk = &self.rows.arena()[self.locate(entity)?.chunk()];
        let in_table = chunk.pages()[1..].iter().map(|page| page.kind().component());
        // The sets are asked only if the caller reads that far.
        let in_sets = core::iter::once(entity).flat_map(|entity| self.sparse.sets_of(entity));
        Ok(in_table.chain(in_sets.map(|rank| self.sparse.components()[rank])))
    }

    /// The column and row that hold the entity's `component`, if it is alive and has one.
    #[doc(hidden)]
    #[inline]
    pub fn column_of(
        &self,
        entity: Entity,
        component: ComponentId,
    ) -> Option<(ColumnRef<'_>, usize)> {
        let (descriptor, mut at) = (self.registry.get(component)?, self.rows.book().get(entity)?);
        if !descriptor.storage().is_table() {
            at = self.sparse.get(component)?.locate(entity)?;
        }
        let chunk = &self.rows.arena()[at.chunk()];
        // SAFETY: the page is the component's, and the chunk's rows are written. Writers need
        // `&mut self`, or have promised that no reader overlaps them.
        let column =
            unsafe { ColumnRef::new(chunk.page(component)?, chunk.len(), descriptor.type_id()) };
        Some((column, at.row()))
    }

    /// The page and row that hold a registered component of a live entity.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        entity: Entity,
        at: Location,
        component: ComponentId,
        in_table: bool,
    ) -> Option<(&Page, usize)> {
        if in_table {
            debug_assert!(at.row() < self.rows.arena()[at.chunk()].len());
            // SAFETY: addresses name chunks of the arena.
            let chunk = unsafe { self.rows.arena().chunks().get_unchecked(at.chunk().index()) };
            Some((chunk.page(component)?, at.row()))
        } else {
            self.sparse.get(component)?.find(self.rows.arena(), entity)
        }
    }

    #[inline(always)]
    fn find_typed<T: Component>(&self, entity: Entity) -> Option<(&Page, usize)> {
        // The type comes first, so that a caller's loop can look it up once.
        let component = self.registry.id::<T>()?;
        self.find(entity, self.rows.book().get(entity)?, component, T::Storage::KIND.is_table())
    }
}
