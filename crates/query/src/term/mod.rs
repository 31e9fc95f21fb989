//! The sealed terms that every query reduces to. They hold all of its unsafe fetching.

mod change;
mod component;
mod logic;

use core::any::TypeId;
use core::ops::Range;

use shoal_chunk::Chunk;
use shoal_comp::ComponentKey;
use shoal_ent::Store;
use shoal_ids::{ComponentId, Entity, Tick};
use smallvec::SmallVec;

pub(crate) use self::change::{PageWritten, RowStamped};
pub(crate) use self::component::{Absent, Guard, InTable, Present, Read, Write};
pub(crate) use self::logic::{AnyOf, Id, Maybe};
use crate::shape::Shape;
use crate::walk::Lead;

/// The store as one query sees it.
#[derive(Clone, Copy, Debug)]
pub struct View<'w> {
    pub(crate) store: &'w Store,
    /// Change filters pass writes later than this.
    pub(crate) since: Tick,
    /// The tick that the query's own writes get.
    pub(crate) now: Tick,
}

impl<'w> View<'w> {
    /// The view of a query with no change filter.
    #[inline(always)]
    pub(crate) fn of(store: &'w Store) -> Self {
        Self { store, since: Tick::ZERO, now: store.tick() }
    }
}

/// A component that a term refers to, and whether it writes it.
pub(crate) type Borrow = (TypeId, &'static str, bool);

/// One part of a query, or a combination of parts.
pub trait Term: sealed::Sealed + for<'a> Lends<'a, 'a> + 'static {
    /// The ids of its components in one store.
    type Ids: Copy + Send + Sync + 'static;
    /// What it needs to fetch from one chunk.
    type Cursor<'w>: Copy;
    /// What it yields for a row.
    type Item<'a>;
    /// The same term with no writes.
    type ReadOnly: ReadOnlyTerm<Ids = Self::Ids>;

    /// Whether some rows of a matching chunk may fail.
    const BY_ROW: bool;
    /// Whether it requires a sparse component, whose set can lead the walk.
    const LEADS: bool = false;
    /// Whether it compares ticks, and so needs a cursor.
    const READS_CHANGES: bool = false;
    /// Whether it yields write access.
    const WRITES: bool = false;
    /// Whether every value that it yields is no wider than a vector lane.
    const NARROW: bool = true;

    /// Looks up the ids.
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids;

    /// Adds what it accesses and requires.
    fn describe(ids: Self::Ids, shape: &mut Shape);

    /// Reports each reference that it yields.
    fn borrows(_report: &mut dyn FnMut(Borrow)) {}

    /// Reports what it requires, so that a sparse set can be picked to lead.
    fn lead(_ids: Self::Ids, _lead: &mut Lead<'_>) {}

    /// The cursor for an archetype's chunk, unless none of its rows can match.
    fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Cursor<'w>>;

    /// Marks the table pages that it writes without a guard.
    #[inline(always)]
    fn touch(_cursor: Self::Cursor<'_>, _view: View<'_>) {}

    /// Asks the processor to start loading the first of `rows` of the table pages that it yields.
    #[inline(always)]
    fn prefetch(_cursor: Self::Cursor<'_>, _rows: Range<usize>) {}

    /// The same for the entity's entries in the indexes of the sparse sets that it yields from.
    #[inline(always)]
    fn prefetch_index(_ids: Self::Ids, _view: View<'_>, _entity: Entity) {}

    /// A bit for each 64-row group that may hold a match.
    #[inline(always)]
    fn groups(_cursor: Self::Cursor<'_>, _view: View<'_>) -> u64 {
        u64::MAX
    }

    /// A bit for each row of the 64-row `group` that may match.
    #[inline(always)]
    fn candidates(_cursor: Self::Cursor<'_>, _view: View<'_>, _group: usize) -> u64 {
        u64::MAX
    }

    /// Whether a row of the cursor's chunk matches.
    #[inline(always)]
    fn accepts(_cursor: Self::Cursor<'_>, _view: View<'_>, _entity: Entity, _row: usize) -> bool {
        true
    }

    /// The row's item.
    ///
    /// # Safety
    /// The ids were resolved in the view's store. `row` is in use, holds `entity`, and is accepted.
    /// During `'a`, nothing else writes what the item reads, or uses what it writes.
    unsafe fn fetch<'a>(
        cursor: Self::Cursor<'a>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Self::Item<'a>;
}

/// A term that writes nothing.
#[diagnostic::on_unimplemented(
    message = "this query writes, so it needs exclusive access",
    note = "use `query_mut`, `iter_mut` or `get_mut`, or ask for `&T` in place of `&mut T`"
)]
pub trait ReadOnlyTerm: Term<ReadOnly = Self> {}

/// A term that yields no reference. Only these can filter, as no filter is checked for aliasing.
#[diagnostic::on_unimplemented(message = "a filter cannot fetch a component")]
pub trait Condition: ReadOnlyTerm {}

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
    /// What it yields for a chunk.
    type Slices<'a>;

    /// The chunk's rows.
    ///
    /// # Safety
    /// As for [`Term::fetch`], for every row of `chunk`, which is the cursor's.
    unsafe fn slices<'a>(
        cursor: Self::Cursor<'a>,
        view: View<'a>,
        chunk: &'a Chunk,
    ) -> Self::Slices<'a>;
}

/// Holds if what a query reads through a borrow `'q` of itself may live for `'a`.
///
/// It always may where the term writes nothing. Otherwise it must end before the next write.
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
                "a query writes `{name}` and also names it elsewhere; keep only the `&mut`"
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
