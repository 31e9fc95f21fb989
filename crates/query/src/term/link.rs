//! The term that reads the entity at the other end of a link.

use core::marker::PhantomData;

use shoal_chunk::Chunk;
use shoal_comp::{Component, ComponentKey};
use shoal_ids::{ComponentId, Entity};

use super::component::{Read, Values};
use super::sealed::Sealed;
use super::{Borrow, Lends, ReadOnlyTerm, Term, View};
use crate::driver::Driver;
use crate::signature::Signature;

/// Says where a kind of link is stored, since this layer knows no relations.
pub trait LinkTarget: 'static {
    /// The component of the source that holds the link.
    type Holder: Component;

    /// The link's target.
    fn target(holder: &Self::Holder) -> Option<Entity>;
}

/// The item of `T` for the target of the entity's link `L`.
#[derive(Debug)]
pub struct Follow<L, T>(PhantomData<(L, T)>);

impl<L, T> Sealed for Follow<L, T> {}
impl<L, T> Lends<'_, '_> for Follow<L, T> {}
impl<L: LinkTarget, T: ReadOnlyTerm> ReadOnlyTerm for Follow<L, T> {}

impl<L: LinkTarget, T: ReadOnlyTerm> Follow<L, T> {
    /// The target of the entity at the chunk's `row`, with its columns and row, if it matches `T`.
    #[inline(always)]
    fn find<'w>(
        (holders, ids): <Self as Term>::Columns<'w>,
        view: View<'w>,
        entity: Entity,
        row: usize,
    ) -> Option<(T::Columns<'w>, Entity, usize)> {
        let (page, row) = holders.find(view, entity, row)?;
        // SAFETY: that row of the page holds the entity's `Holder`, whose read `describe` declares.
        let target = L::target(unsafe { &*page.row(row).cast() })?;
        let (at, chunk) = view.locate(target)?;
        let columns = T::enter(ids, view, chunk)?;
        T::accepts(columns, view, target, at.row()).then_some((columns, target, at.row()))
    }
}

impl<L: LinkTarget, T: ReadOnlyTerm> Term for Follow<L, T> {
    type Ids = (ComponentId, T::Ids);
    type Columns<'w> = (Values<'w, L::Holder>, T::Ids);
    type Item<'a> = T::Item<'a>;
    type ReadOnly = Self;

    const BY_ROW: bool = true;
    const READS_CHANGES: bool = T::READS_CHANGES;

    #[inline(always)]
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
        (Read::<L::Holder>::resolve(id_of), T::resolve(id_of))
    }

    fn describe((holder, ids): Self::Ids, signature: &mut Signature) {
        Read::<L::Holder>::describe(holder, signature);
        // `accepts` reads the holder of a row that a later term may then refuse.
        signature.linked_reads.push(holder);
        let mut target = Signature::default();
        T::describe(ids, &mut target);
        signature.watched_rows.extend(&target.watched_rows);
        signature
            .linked_reads
            .extend([target.reads, target.watched_rows, target.linked_reads].concat());
    }

    fn borrows(report: &mut dyn FnMut(Borrow)) {
        Read::<L::Holder>::borrows(report);
        T::borrows(report);
    }

    // The links' set does not drive, so adding this term leaves a query's order as it was.
    fn find_driver(_: Self::Ids, driver: &mut Driver<'_>) {
        driver.require_other();
    }

    #[inline(always)]
    fn enter<'w>(
        (holder, ids): Self::Ids,
        view: View<'w>,
        chunk: &'w Chunk,
    ) -> Option<Self::Columns<'w>> {
        Some((Values::new(holder, view, chunk)?, ids))
    }

    #[inline(always)]
    fn accepts(columns: Self::Columns<'_>, view: View<'_>, entity: Entity, row: usize) -> bool {
        Self::find(columns, view, entity, row).is_some()
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        columns: Self::Columns<'a>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> T::Item<'a> {
        let (columns, target, row) =
            Self::find(columns, view, entity, row).expect("the row is accepted");
        // SAFETY: the row is the target's and is accepted, and `describe` declares the reads for
        // every entity.
        unsafe { T::fetch(columns, view, target, row) }
    }
}
