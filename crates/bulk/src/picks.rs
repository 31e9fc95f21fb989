//! A set of rows, grouped by chunk.

use alloc::vec::Vec;

use shoal_chunk::RowMask;
use shoal_colstore::Arena;
use shoal_ids::{ChunkId, Entity, Location};

/// Rows in the order that their chunks were first named, and by row within a chunk.
///
/// Each row is held at most once. Any structural change makes the picks stale.
///
/// Each chunk that has a selected row takes 520 bytes.
///
/// ```
/// # use shoal_bulk::Picks;
/// # use shoal_ids::{ChunkId, Location};
/// let (mut picks, chunk) = (Picks::new(), ChunkId::new(3));
/// picks.extend([9, 2, 9].map(|row| Location::new(chunk, row)));
/// assert!(picks.picks()[0].mask().iter().eq([2, 9]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Picks {
    picks: Vec<Pick>,
    /// For each chunk id, one more than the place of its pick, or zero.
    places: Vec<u32>,
}

/// The selected rows of one chunk, of which there is at least one.
#[derive(Clone, Debug)]
pub struct Pick {
    chunk: ChunkId,
    count: u32,
    mask: RowMask,
}

impl Pick {
    /// The chunk.
    #[inline]
    pub fn chunk(&self) -> ChunkId {
        self.chunk
    }

    /// How many rows are selected.
    #[inline]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// Lends the selected entities in order: all at once if the chunk is selected whole.
    #[doc(hidden)]
    #[inline]
    pub fn for_each_run(&self, arena: &Arena, mut visit: impl FnMut(&[Entity])) {
        let entities = arena[self.chunk].entities();
        match self.count() == entities.len() {
            true => visit(entities),
            false => self.mask.iter().for_each(|row| visit(&entities[row..=row])),
        }
    }

    /// Which rows are selected.
    #[inline]
    pub fn mask(&self) -> &RowMask {
        &self.mask
    }
}

impl Picks {
    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The selected rows, by chunk.
    #[inline]
    pub fn picks(&self) -> &[Pick] {
        &self.picks
    }

    /// How many rows are selected.
    pub fn len(&self) -> usize {
        self.picks.iter().map(Pick::count).sum()
    }

    /// Whether no row is selected.
    pub fn is_empty(&self) -> bool {
        self.picks.is_empty()
    }

    pub(crate) fn has_rows_of(&self, chunk: ChunkId) -> bool {
        self.places.get(chunk.index()).is_some_and(|&place| place != 0)
    }

    /// Selects one row, and tells whether it was new.
    #[inline]
    pub fn insert(&mut self, at: Location) -> bool {
        let pick = self.pick(at.chunk());
        let new = pick.mask.insert(at.row());
        pick.count += u32::from(new);
        new
    }

    /// Selects each of these rows. It is fastest where they come in storage order.
    #[inline]
    pub fn extend(&mut self, rows: impl IntoIterator<Item = Location>) {
        // The bits of one group gather in a register.
        let (mut group, mut bits) = ((ChunkId::new(0), 0), 0);
        for at in rows {
            if (at.chunk(), at.row() / 64) != group {
                self.insert_group(group, bits);
                (group, bits) = ((at.chunk(), at.row() / 64), 0);
            }
            bits |= 1 << (at.row() % 64);
        }
        self.insert_group(group, bits);
    }

    /// Selects the first `len` rows of `chunk`.
    #[doc(hidden)]
    pub fn insert_first(&mut self, chunk: ChunkId, len: usize) {
        self.insert_mask(chunk, &RowMask::range(0..len));
    }

    /// Selects the rows of `chunk` that are in `mask`.
    pub fn insert_mask(&mut self, chunk: ChunkId, mask: &RowMask) {
        if *mask != RowMask::EMPTY {
            let pick = self.pick(chunk);
            pick.mask.union_with(mask);
            pick.count = pick.mask.count() as u32;
        }
    }

    /// Lets `narrow` take rows out of each chunk's mask. Rows that it adds are ignored.
    #[doc(hidden)]
    pub fn narrow(&mut self, narrow: &mut dyn FnMut(ChunkId, &mut RowMask)) {
        // Every step leaves the selection whole, in case `narrow` panics.
        let mut narrowed: Vec<Pick> = core::mem::take(&mut self.picks);
        narrowed.iter().for_each(|pick| self.places[pick.chunk.index()] = 0);
        narrowed.retain_mut(|pick| {
            let mut mask = pick.mask.clone();
            narrow(pick.chunk, &mut mask);
            pick.mask.intersect_with(&mask);
            pick.count = pick.mask.count() as u32;
            pick.count > 0
        });
        (1..).zip(&narrowed).for_each(|(place, pick)| self.places[pick.chunk.index()] = place);
        self.picks = narrowed;
    }

    /// Selects nothing, and keeps the memory.
    pub fn clear(&mut self) {
        self.picks.iter().for_each(|pick| self.places[pick.chunk.index()] = 0);
        self.picks.clear();
    }

    #[inline]
    fn insert_group(&mut self, (chunk, group): (ChunkId, usize), bits: u64) {
        if bits != 0 {
            let pick = self.pick(chunk);
            pick.count += pick.mask.insert_group(group, bits) as u32;
        }
    }

    #[inline]
    fn pick(&mut self, chunk: ChunkId) -> &mut Pick {
        let place = match self.places.get(chunk.index()) {
            None | Some(0) => self.start_pick(chunk),
            Some(&place) => place,
        };
        &mut self.picks[place as usize - 1]
    }

    #[inline(never)]
    fn start_pick(&mut self, chunk: ChunkId) -> u32 {
        if self.places.len() <= chunk.index() {
            self.places.resize(chunk.index() + 1, 0);
        }
        self.picks.push(Pick { chunk, count: 0, mask: RowMask::EMPTY });
        self.places[chunk.index()] = self.picks.len() as u32;
        self.picks.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_counts_once_and_narrowing_cannot_add_one() {
        let [a, b] = [7, 2].map(ChunkId::new);
        let mut selection = Picks::new();
        selection.insert_first(a, 3);
        assert!(selection.insert(Location::new(b, 9)));
        assert!(!selection.insert(Location::new(a, 2)));
        assert_eq!(selection.len(), 4);
        selection.narrow(&mut |_, mask| *mask = RowMask::range(5..100));
        assert_eq!((selection.len(), selection.picks()[0].chunk()), (1, b));
        assert!(selection.picks()[0].mask().iter().eq([9]));
    }
}
