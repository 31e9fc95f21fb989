//! The tables, chunks and addresses of one store, and moves of single rows.

use alloc::vec::Vec;

use shoal_addr::Book;
use shoal_arch::{Catalog, EdgeId};
use shoal_chunk::{Moves, Page};
use shoal_colstore::Arena;
use shoal_ids::{Entity, Location, TableId, Tick};

/// Every entity's row, and the address of each.
///
/// Values move as bytes, and are never dropped here: take out those that a move leaves behind
/// before making it, and write the columns that it adds after.
#[derive(Debug, Default)]
pub struct Rows {
    pub(crate) book: Book,
    pub(crate) arena: Arena,
    pub(crate) catalog: Catalog,
    /// Tables that wait for [`Self::finish`].
    pub(crate) tables_to_merge: Vec<TableId>,
    pub(crate) moves: Moves,
    pub(crate) detached_pages: Vec<Page>,
}

impl Rows {
    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The addresses.
    #[inline(always)]
    pub fn book(&self) -> &Book {
        &self.book
    }

    /// The chunks.
    #[inline(always)]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The tables.
    #[inline(always)]
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The addresses, chunks and tables, to change.
    ///
    /// The unsafe functions here all require that the three still agree.
    #[doc(hidden)]
    #[inline(always)]
    pub fn parts_mut(&mut self) -> (&mut Book, &mut Arena, &mut Catalog) {
        (&mut self.book, &mut self.arena, &mut self.catalog)
    }

    /// The chunks, to change. See [`Self::parts_mut`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    /// The tables, to change. The unsafe functions here require that no row was added or removed so.
    #[inline(always)]
    pub fn catalog_mut(&mut self) -> &mut Catalog {
        &mut self.catalog
    }

    /// Gives `entity` an unwritten row at the end of `table`.
    ///
    /// # Safety
    /// The entity's slot has no row, and the caller writes the new one before any read.
    #[inline(always)]
    pub unsafe fn push_row(&mut self, table: TableId, entity: Entity, now: Tick) -> Location {
        debug_assert!(self.book.occupant(entity.index()).is_none());
        // SAFETY: the arena is the catalog's own, and the caller writes the row.
        let at = unsafe { self.catalog[table].push_row(&mut self.arena, entity, now) };
        self.book.insert(entity, at);
        at
    }

    /// Moves a row along `edge`, and gives its new location.
    ///
    /// # Safety
    /// `at` is the address of `entity`, in the edge's source table. The caller writes the added
    /// columns before any read.
    #[inline(always)]
    pub unsafe fn move_row(
        &mut self,
        entity: Entity,
        at: Location,
        edge: EdgeId,
        now: Tick,
    ) -> Location {
        let (transition, tables) = self.catalog.transition_and_tables(edge);
        debug_assert_eq!(self.book.get(entity), Some(at));
        debug_assert_eq!(self.arena[at.chunk()].table(), transition.source());
        if transition.source() == transition.target() {
            return at;
        }
        let ends = [transition.source().index(), transition.target().index()];
        // SAFETY: a transition's tables exist, and differ here. Its destinations are the target's
        // pages of the source's columns. `at` is a row of the source.
        let (to, moved) = unsafe {
            let [source, target] = tables.get_disjoint_unchecked_mut(ends);
            source.move_row(&mut self.arena, at, target, transition.destinations(), now)
        };
        if let Some(moved) = moved {
            self.book.relocate(moved, at);
        }
        self.book.relocate(entity, to);
        to
    }

    /// Removes the row and address of `entity`.
    ///
    /// # Safety
    /// `at` is the address of `entity`.
    #[inline(always)]
    pub unsafe fn remove_row(&mut self, entity: Entity, at: Location, now: Tick) {
        debug_assert_eq!(self.book.get(entity), Some(at));
        self.book.remove(entity);
        let table = &mut self.catalog[self.arena[at.chunk()].table()];
        // SAFETY: the row is in use, in the table that its chunk names.
        if let Some(moved) = unsafe { table.remove_row(&mut self.arena, at, now) } {
            self.book.relocate(moved, at);
        }
    }

    /// Returns spare memory, and forgets empty tables. No row moves.
    pub fn shrink(&mut self) {
        self.catalog.shrink(&mut self.arena);
        self.book.shrink();
        self.arena.shrink();
        self.moves = Moves::default();
    }
}
