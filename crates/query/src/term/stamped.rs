//! The term that reads a value together with its row's stamps.

use core::marker::PhantomData;
use core::ops::Deref;

use shoal_chunk::Chunk;
use shoal_comp::storage::Storage;
use shoal_comp::{Component, ComponentKey};
use shoal_ids::{ComponentId, Entity};

use super::change::RowStamped;
use super::component::{Read, Values, requires_component};
use super::sealed::Sealed;
use super::{Borrow, Lends, ReadOnlyTerm, Term, View};
use crate::driver::Driver;
use crate::signature::{Requirement, Signature};

/// Reads a tracked `T`, and tells whether it was added or written since the reader last ran.
///
/// It visits every entity that has a `T`; to visit only the changed ones, filter by `Changed`. The
/// reader is a system or a `QueryState`. To `World::query`, which remembers nothing, all is new.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Hp(9));
/// let mut bars = QueryState::<Ref<Hp>>::new(&mut world);
/// assert!(bars.query(&world).single().unwrap().is_added());
///
/// world.get_mut::<Hp>(hero).unwrap().0 = 4;
/// let hp = bars.query(&world).single().unwrap();
/// assert_eq!((hp.0, hp.is_added(), hp.is_changed()), (4, false, true));
/// ```
#[derive(Debug)]
pub struct Ref<'a, T> {
    value: &'a T,
    added: bool,
    changed: bool,
}

impl<'a, T> Ref<'a, T> {
    /// Whether the entity gained the value since the reader last ran.
    #[inline]
    pub fn is_added(&self) -> bool {
        self.added
    }

    /// Whether the value was added or written since the reader last ran.
    #[inline]
    pub fn is_changed(&self) -> bool {
        self.changed
    }

    /// The value, for as long as the query's item lives.
    #[inline]
    pub fn into_inner(self) -> &'a T {
        self.value
    }
}

impl<T> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

/// `Ref<T>`.
pub struct ReadStamped<T>(PhantomData<T>);

impl<T> Sealed for ReadStamped<T> {}
impl<T> Lends<'_, '_> for ReadStamped<T> {}
impl<T: Component> ReadOnlyTerm for ReadStamped<T> {}

impl<T: Component> Term for ReadStamped<T> {
    type Item<'a> = Ref<'a, T>;
    type ReadOnly = Self;
    const READS_CHANGES: bool = true;
    const NARROW: bool = false;
    // Watching the rows counts as reading the component.
    requires_component!(watched_rows);

    fn borrows(report: &mut dyn FnMut(Borrow)) {
        Read::<T>::borrows(report);
    }

    #[inline(always)]
    fn enter<'w>(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Values<'w, T>> {
        Values::new(id, view, chunk)
    }

    #[inline(always)]
    fn accepts(values: Values<'_, T>, _: View<'_>, entity: Entity, _: usize) -> bool {
        values.has(entity)
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        values: Values<'a, T>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Ref<'a, T> {
        Ref {
            // SAFETY: the row is accepted, so it has a `T`, and the caller rules out writers.
            value: unsafe { Read::<T>::fetch(values, view, entity, row) },
            added: RowStamped::<T, true>::accepts(values, view, entity, row),
            changed: RowStamped::<T, false>::accepts(values, view, entity, row),
        }
    }
}
