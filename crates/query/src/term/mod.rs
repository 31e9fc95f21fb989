//! The sealed terms that every query reduces to. They hold all of its unsafe fetching.

mod change;
mod component;
mod link;
mod logic;
mod marker;
mod stamped;

use core::any::TypeId;
use core::ops::Range;

use shoal_addr::Addresses;
use shoal_chunk::Chunk;
use shoal_comp::ComponentKey;
use shoal_ent::Store;
use shoal_ids::{ComponentId, Entity, Location, Tick};
use smallvec::SmallVec;

pub(crate) use self::change::{PageWritten, RowStamped};
pub(crate) use self::component::{Guard, HasComponent, InTable, LacksComponent, Read, Write};
pub use self::link::{Follow, LinkTarget};
pub(crate) use self::logic::{AnyOf, EntityTerm, Optional};
pub(crate) use self::marker::{Enabled, SceneTag, WideVectors};
pub(crate) use self::stamped::ReadStamped;
pub use self::stamped::Ref;
use crate::driver::Driver;
use crate::signature::Signature;

/// The store as one query sees it.
#[derive(Clone, Copy, Debug)]
pub struct View<'w> {
    pub(crate) store: &'w Store,
    /// The store's addresses and chunks. A loop that writes would load them from `store` for each seek.
    pub(crate) addresses: Addresses<'w>,
    pub(crate) chunks: &'w [Chunk],
    /// Change filters pass writes later than this.
    pub(crate) since: Tick,
    /// The tick that the query's own writes get.
    pub(crate) now: Tick,
    /// The tag whose entities the query skips, or `UNREGISTERED` if it skips none.
    pub(crate) skipped: ComponentId,
    /// Whether change filters also pass what restores have changed since. It is set only if any has.
    pub(crate) after_restore: bool,
}

impl<'w> View<'w> {
    /// The view of a query with no change filter.
    #[inline(always)]
    pub(crate) fn of(store: &'w Store) -> Self {
        Self::between(store, Tick::ZERO, store.tick())
    }

    #[inline(always)]
    pub(crate) fn between(store: &'w Store, since: Tick, now: Tick) -> Self {
        let (addresses, chunks) = (store.rows().book().view(), store.rows().arena().chunks());
        let skipped = ComponentId::UNREGISTERED;
        Self { store, addresses, chunks, since, now, skipped, after_restore: false }
    }

    /// The address and chunk of a live entity.
    #[inline(always)]
    pub(crate) fn locate(self, entity: Entity) -> Option<(Location, &'w Chunk)> {
        let at = self.addresses.get(entity)?;
        debug_assert!(at.row() < self.chunks[at.chunk().index()].len());
        // SAFETY: addresses name chunks of the arena.
        Some((at, unsafe { self.chunks.get_unchecked(at.chunk().index()) }))
    }

    /// The same view without disabled entities, unless `T` names their tag.
    #[inline(always)]
    pub(crate) fn for_terms<T: Term>(mut self) -> Self {
        if !T::NAMES_DISABLED
            && let Some(tag) = self.store.registry().disabled_tag()
            && !self.store.rows().catalog().tables_with(tag).is_empty()
        {
            self.skipped = tag;
        }
        self
    }
}

/// A component that a term refers to, and whether it writes it.
pub(crate) type Borrow = (TypeId, &'static str, bool);

/// One part of a query, or a combination of parts.
pub trait Term: sealed::Sealed + for<'a> Lends<'a, 'a> + 'static {
    /// The ids of the term's components in one store.
    type Ids: Copy + Send + Sync + 'static;
    /// Pointers to the term's values in one chunk.
    type Columns<'w>: Copy;
    /// What the term yields for a row.
    type Item<'a>;
    /// The same term with no writes.
    type ReadOnly: ReadOnlyTerm<Ids = Self::Ids>;

    /// Whether some rows of a matching chunk may fail.
    const BY_ROW: bool;
    /// 0 without `BY_ROW`; 1 if a row need only be in one sparse set, which can drive; else more.
    const ROW_TESTS: usize = if Self::BY_ROW { 2 } else { 0 };
    /// Whether the term requires a sparse component, whose set can drive the iteration.
    const HAS_DRIVER: bool = false;
    /// Whether the term compares ticks, and so needs a change cursor.
    const READS_CHANGES: bool = false;
    /// Whether the term yields write access.
    const WRITES: bool = false;
    /// Whether every value that the term yields is no wider than a vector lane.
    const NARROW: bool = true;
    /// Whether the term names the tag of disabled entities, so that its query sees them.
    const NAMES_DISABLED: bool = false;
    /// Whether the query asks for AVX-512 even if it is not `NARROW`.
    const USE_AVX512: bool = false;

    /// Looks up the ids.
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids;

    /// Adds what the term accesses and requires.
    fn describe(ids: Self::Ids, signature: &mut Signature);

    /// Reports each reference that the term yields.
    fn borrows(_report: &mut dyn FnMut(Borrow)) {}

    /// Reports what the term requires, so that a sparse set can be picked to drive the iteration.
    fn find_driver(_ids: Self::Ids, _driver: &mut Driver<'_>) {}

    /// Finds the columns of an archetype's chunk, unless none of its rows can match.
    fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>>;

    /// Marks the table pages that the term writes without a guard.
    #[inline(always)]
    fn touch(_columns: Self::Columns<'_>, _view: View<'_>) {}

    /// Prefetches the first of `rows` of the table pages that the term yields.
    #[inline(always)]
    fn prefetch(_columns: Self::Columns<'_>, _rows: Range<usize>) {}

    /// Prefetches the entity's entries in the indexes of the sparse sets that the term yields from.
    #[inline(always)]
    fn prefetch_index(_ids: Self::Ids, _view: View<'_>, _entity: Entity) {}

    /// A bit for each 64-row group that may hold a match.
    #[inline(always)]
    fn groups(_columns: Self::Columns<'_>, _view: View<'_>) -> u64 {
        u64::MAX
    }

    /// A bit for each row of the 64-row `group` that may match.
    #[inline(always)]
    fn candidates(_columns: Self::Columns<'_>, _view: View<'_>, _group: usize) -> u64 {
        u64::MAX
    }

    /// Whether a row of the chunk of `columns` matches.
    #[inline(always)]
    fn accepts(_columns: Self::Columns<'_>, _view: View<'_>, _entity: Entity, _row: usize) -> bool {
        true
    }

    /// The row's item.
    ///
    /// # Safety
    /// The ids were resolved in the view's store. `row` is in use, holds `entity`, and is accepted.
    /// During `'a`, nothing else writes what the item reads, or uses what it writes.
    unsafe fn fetch<'a>(
        columns: Self::Columns<'a>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Self::Item<'a>;
}

/// A term that writes nothing.
#[diagnostic::on_unimplemented(
    message = "this query writes, so it needs exclusive access",
    note = "use `query_mut`, `iter_mut` or `get_mut`, or ask for `&T` in place of `&mut T`, as `Parent` and `Related` must"
)]
pub trait ReadOnlyTerm: Term<ReadOnly = Self> {}

/// A term that yields no reference. Only these can filter, as no filter is checked for aliasing.
#[diagnostic::on_unimplemented(message = "a filter cannot fetch a component")]
pub trait FilterTerm: ReadOnlyTerm {}

/// A term that compares no ticks.
#[diagnostic::on_unimplemented(
    message = "a change filter needs a declared reader",
    note = "put it in the filter of a system's `Query` or of a kept `QueryState`"
)]
pub trait Structural: Term {}

/// A term that takes all of a chunk's rows or none, and can yield them as slices.
#[diagnostic::on_unimplemented(
    message = "a chunk loop cannot take sparse components or row filters",
    note = "loop per entity with `for_each`, or use `ChunkChanged` in place of `Changed`"
)]
pub trait ChunkTerm: Term {
    /// What the term yields for a chunk.
    type Slices<'a>;

    /// The chunk's rows.
    ///
    /// # Safety
    /// As for [`Term::fetch`], for every row of `chunk`, which `columns` came from.
    unsafe fn slices<'a>(
        columns: Self::Columns<'a>,
        view: View<'a>,
        chunk: &'a Chunk,
    ) -> Self::Slices<'a>;
}

/// Holds if what a query reads through a borrow `'q` of itself may live for `'a`.
///
/// This always holds for a term that writes nothing. Otherwise the read must end before the next write.
pub trait Lends<'q, 'a> {}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// Panics if `T` would yield a write and another reference to one component.
#[inline]
#[track_caller]
pub(crate) fn refuse_aliasing<T: Term>() {
    #[track_caller]
    fn check(borrows: fn(&mut dyn FnMut(Borrow))) {
        let mut all = SmallVec::<[Borrow; 16]>::new();
        borrows(&mut |borrow| all.push(borrow));
        for (index, &(type_id, name, writes)) in all.iter().enumerate() {
            let aliases =
                all[..index].iter().any(|other| other.0 == type_id && (writes || other.2));
            assert!(
                !aliases,
                "a query writes `{name}` and also names it elsewhere; keep only the `&mut`, or to read a parent's, use `propagate`"
            );
        }
    }
    if T::WRITES {
        check(T::borrows);
    }
}

/// Looks up `T`'s ids without registering anything.
#[inline(always)]
pub(crate) fn lookup<T: Term>(store: &Store) -> T::Ids {
    T::resolve(&mut |key| {
        store.registry().id_of_type(key.type_id()).unwrap_or(ComponentId::UNREGISTERED)
    })
}
