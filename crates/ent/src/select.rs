//! Choosing the rows of a bulk edit.

use shoal_bulk::Pick;
use shoal_chunk::{Chunk, RowMask};
use shoal_colstore::SparseSet;
use shoal_ids::{ChunkId, Entity, Location, TableId};

use crate::Store;

/// Entities chosen for one bulk edit, which uses them up. Keep it to reuse its memory.
///
/// A selection belongs to one store as it is now: using it after a structural change panics.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
/// # struct Hp(u32);
/// # let mut store = Store::new();
/// let (entities, mut selection) = ([store.spawn(Hp(1)), store.spawn(Hp(2))], Selection::new());
/// store.select_entities(&entities, &mut selection);
/// assert!(selection.entities(&store).eq(entities));
/// store.spawn(());
/// assert!(!selection.is_current(&store));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(crate) rows: shoal_bulk::Picks,
    /// The id and version of the store when the rows were chosen.
    made_at: (u64, u64),
}

impl Selection {
    /// An empty selection, of no store.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many entities are chosen.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Whether it was made from `store`, with no structural change since.
    pub fn is_current(&self, store: &Store) -> bool {
        self.made_at == (store.id(), store.version)
    }

    /// The chosen entities: by chunk in the order first named, then by row.
    #[track_caller]
    pub fn entities<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = Entity> + 'a {
        self.picks(store).iter().flat_map(|pick| {
            let entities = store.rows.arena()[pick.chunk()].entities();
            pick.mask().iter().map(move |row| entities[row])
        })
    }

    /// Lets `narrow` take rows out of each chunk's mask.
    #[doc(hidden)]
    #[track_caller]
    pub fn narrow<'a>(
        &mut self,
        store: &'a Store,
        narrow: &mut dyn FnMut(&'a Chunk, &mut RowMask),
    ) {
        self.picks(store);
        self.rows.narrow(&mut |chunk, mask| narrow(&store.rows.arena()[chunk], mask));
    }

    /// Picks of rows that are in use in the store's tables.
    #[track_caller]
    pub(crate) fn picks(&self, store: &Store) -> &[Pick] {
        assert!(
            self.is_current(store),
            "this selection is of another store, or is older than a structural change; select again"
        );
        self.rows.picks()
    }
}

impl Store {
    /// Empties `selection`, and ties it to this store as it is now.
    #[doc(hidden)]
    pub fn start_selection(&self, selection: &mut Selection) {
        selection.rows.clear();
        selection.made_at = (self.id(), self.version);
    }

    /// Makes `selection` these entities. Dead and repeated handles are ignored.
    pub fn select_entities(&self, entities: &[Entity], selection: &mut Selection) {
        self.start_selection(selection);
        self.select_more(entities, selection);
    }

    /// Adds entities to a current selection. Dead and repeated handles are ignored.
    #[doc(hidden)]
    #[track_caller]
    pub fn select_more(&self, entities: &[Entity], selection: &mut Selection) {
        selection.picks(self);
        let book = self.rows.book().view();
        // Looked up apart, so that their cache misses overlap whatever the branches after them do.
        let mut found = [Location::NOWHERE; 256];
        for block in entities.chunks(found.len()) {
            let found = &mut found[..block.len()];
            for (at, &entity) in found.iter_mut().zip(block) {
                *at = book.get(entity).unwrap_or(Location::NOWHERE);
            }
            selection.rows.extend(found.iter().copied().filter(|&at| at != Location::NOWHERE));
        }
    }

    /// As [`select_more`](Self::select_more), for the entities that `keep` accepts, given their address.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn select_where(
        &self,
        entities: &[Entity],
        selection: &mut Selection,
        mut keep: impl FnMut(Entity, Location) -> bool,
    ) {
        selection.picks(self);
        let book = self.rows.book().view();
        selection.rows.extend(
            entities.iter().filter_map(|&entity| book.get(entity).filter(|&at| keep(entity, at))),
        );
    }

    /// Adds the entities of one current selection to another.
    #[track_caller]
    #[doc(hidden)]
    pub fn select_all_of(&self, other: &Selection, selection: &mut Selection) {
        selection.picks(self);
        other
            .picks(self)
            .iter()
            .for_each(|pick| selection.rows.insert_mask(pick.chunk(), pick.mask()));
    }

    /// Adds every row of a table to a current selection.
    #[doc(hidden)]
    #[track_caller]
    pub fn select_table(&self, table: TableId, selection: &mut Selection) {
        selection.picks(self);
        for &chunk in self.rows.catalog()[table].chunks() {
            selection.rows.insert_first(chunk, self.rows.arena()[chunk].len());
        }
    }

    /// Adds rows of an archetype's chunk to a current selection. Rows not in use are ignored.
    #[doc(hidden)]
    #[track_caller]
    pub fn select_rows(&self, chunk: ChunkId, rows: &RowMask, selection: &mut Selection) {
        selection.picks(self);
        assert!(self.rows.arena()[chunk].table() != SparseSet::TABLE);
        let mut mask = RowMask::range(0..self.rows.arena()[chunk].len());
        mask.intersect_with(rows);
        selection.rows.insert_mask(chunk, &mask);
    }

    /// Makes `selection` these entities, if all are alive and it would keep them in this order.
    pub(crate) fn select_in_order(&self, entities: &[Entity], selection: &mut Selection) -> bool {
        self.start_selection(selection);
        let mut rest = entities;
        while let Some(&first) = rest.first() {
            let Some(at) = self.rows.book().get(first) else { return false };
            // Handles that were recorded by a query follow their chunk, so no address is needed.
            let ids = self.rows.arena()[at.chunk()].entities();
            let run = rest.iter().zip(&ids[at.row()..]).take_while(|(a, b)| a == b).count();
            let mut mask = RowMask::range(at.row()..at.row() + run);
            let mut last = at.row() + run - 1;
            rest = &rest[run..];
            while let Some(next) = rest.first().and_then(|&entity| self.rows.book().get(entity))
                && next.chunk() == at.chunk()
                && next.row() > last
            {
                last = next.row();
                mask.insert(last);
                rest = &rest[1..];
            }
            let chunks = selection.rows.picks().len();
            selection.rows.insert_mask(at.chunk(), &mask);
            if selection.rows.picks().len() == chunks {
                return false;
            }
        }
        true
    }
}
