//! Putting boxes in an order in which neighbours are close.
//!
//! A radix sort orders the boxes' centres along the curve, on a grid that is fitted to them. Where
//! many share a cell, they are sorted again on a grid fitted to just those. So neither a dense
//! cluster nor a far-off point leaves the rest unsorted. Boxes far larger than their neighbours go
//! last, and are sorted among themselves, since each would swell the node that held it. So do a
//! few that lie far from all the rest.
//!
//! Every step is stable, and every total is exact in any order, so threads cannot affect the result.

use crate::Aabb;
use crate::grid::{Grid, KEY_BITS, LOW_BITS, OVERSIZED, Spread};
use crate::tasks::run_tasks;

/// A long list is first split into buckets by the high bits of the key.
const BUCKETS: usize = (OVERSIZED >> LOW_BITS) as usize + 1;
/// The entries that one task splits into buckets. A list no longer than this is one bucket.
const BLOCK: usize = 8192;
/// Up to this many boxes in one cell are left in any order.
const MAX_IN_CELL: usize = 12;

/// A box's number, and above that its key while it is being sorted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry(u64);

impl Entry {
    #[inline(always)]
    pub(crate) fn new(number: u32) -> Self {
        Self(number.into())
    }

    #[inline(always)]
    pub(crate) fn number(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn with_key(self, key: u32) -> Self {
        Self((u64::from(key) << 32) | u64::from(self.number()))
    }

    #[inline(always)]
    fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Sorts `entries`, whose boxes `bounds_of` gives and `grid` is fitted to. `scratch` is spare memory.
pub(crate) fn sort<const N: usize>(
    entries: &mut [Entry],
    scratch: &mut Vec<Entry>,
    grid: &Grid<N>,
    bounds_of: &(impl Fn(u32) -> Aabb<N> + Sync),
) {
    let count = entries.len();
    if count <= MAX_IN_CELL {
        return;
    }
    let keyed = |entry: Entry| entry.with_key(grid.key(&bounds_of(entry.number())));
    scratch.resize(count, Entry::default());
    if count <= BLOCK {
        scratch.iter_mut().zip(&*entries).for_each(|(to, &entry)| *to = keyed(entry));
        let shift = KEY_BITS - count.ilog2();
        let cells = (OVERSIZED >> shift) as usize + 1;
        let ends = distribute([&scratch[..]].into_iter(), entries, cells, |key| key >> shift);
        return refine(entries, &ends, count, bounds_of);
    }

    let mut bucket_ends = vec![Vec::new(); count.div_ceil(BLOCK)];
    let blocks = entries.chunks_mut(BLOCK).zip(scratch.chunks_mut(BLOCK)).zip(&mut bucket_ends);
    run_tasks(blocks, |((from, to), ends)| {
        from.iter_mut().for_each(|entry| *entry = keyed(*entry));
        *ends = distribute([&*from].into_iter(), to, BUCKETS, |key| key >> LOW_BITS);
    });

    let pieces_of = |bucket: usize| {
        scratch.chunks(BLOCK).zip(&bucket_ends).map(move |(block, ends)| {
            let start = bucket.checked_sub(1).map_or(0, |before| ends[before]);
            &block[start as usize..ends[bucket] as usize]
        })
    };
    let mut rest = entries;
    let buckets = (0..BUCKETS).filter_map(|bucket| {
        let len = pieces_of(bucket).map(<[Entry]>::len).sum();
        Some((bucket, rest.split_off_mut(..len).filter(|to| !to.is_empty())?))
    });
    run_tasks(buckets, |(bucket, to)| {
        let bits = to.len().ilog2().min(LOW_BITS);
        let cell = |key: u32| (key % (1 << LOW_BITS)) >> (LOW_BITS - bits);
        let ends = distribute(pieces_of(bucket), to, 1 << bits, cell);
        refine(to, &ends, count, bounds_of);
    });
}

/// A counting sort of `pieces` into `to`, by the `cell` of each key. It tells where each cell ends.
#[inline(always)]
fn distribute<'a>(
    pieces: impl Iterator<Item = &'a [Entry]> + Clone,
    to: &mut [Entry],
    cells: usize,
    cell: impl Fn(u32) -> u32,
) -> Vec<u32> {
    let mut next = vec![0_u32; cells];
    for piece in pieces.clone() {
        piece.iter().for_each(|entry| next[cell(entry.key()) as usize] += 1);
    }
    let mut total = 0;
    for next in &mut next {
        total += std::mem::replace(next, total);
    }
    for piece in pieces {
        for &entry in piece {
            let next = &mut next[cell(entry.key()) as usize];
            to[*next as usize] = entry;
            *next += 1;
        }
    }
    next
}

/// Sorts each crowded cell again. One that holds all `count` boxes of its grid cannot be split.
fn refine<const N: usize>(
    entries: &mut [Entry],
    cell_ends: &[u32],
    count: usize,
    bounds_of: &(impl Fn(u32) -> Aabb<N> + Sync),
) {
    let (mut start, mut scratch) = (0, Vec::new());
    for &end in cell_ends {
        let cell = std::mem::replace(&mut start, end as usize)..end as usize;
        if cell.len() > MAX_IN_CELL && cell.len() < count {
            let (cell, mut spread) = (&mut entries[cell], Spread::default());
            cell.iter().for_each(|entry| spread.add(&bounds_of(entry.number())));
            sort(cell, &mut scratch, &Grid::fitted_to(&spread, cell.len()), bounds_of);
        }
    }
}
