//! Putting boxes in an order in which neighbours are close.
//!
//! A radix sort orders the boxes' centres along the curve, on a grid that is fitted to them. Where
//! many share a cell, they are sorted again on a grid fitted to just those. So neither a dense
//! cluster nor a far-off point leaves the rest unsorted. Boxes far larger than their neighbours go
//! last, and are sorted among themselves, since each would swell the node that held it.
//!
//! Every step is stable, and every total is exact in any order, so threads cannot affect the result.

use std::array::from_fn;

use crate::Aabb;
use crate::aabb::{greater, lesser};
use crate::curve::Curve;
use crate::lanes::LANES;
use crate::tasks::run_tasks;

const KEY_BITS: u32 = 24;
/// The key of an oversized box, which is above every place on the curve.
const OVERSIZED: u32 = 1 << KEY_BITS;
/// A long list is first split into buckets by this many of the key's bits.
const BUCKET_BITS: u32 = 8;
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

/// Where some boxes lie, and how large they are. Lengths are halved, so that none can overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread<const N: usize> {
    centers: Aabb<N>,
    /// The sum of the sizes' bits, whose mean is close to the bits of the geometric mean.
    size_bits: u64,
}

impl<const N: usize> Default for Spread<N> {
    fn default() -> Self {
        Self { centers: Aabb::EMPTY, size_bits: 0 }
    }
}

impl<const N: usize> Spread<N> {
    #[inline(always)]
    pub(crate) fn add(&mut self, bounds: &Aabb<N>) {
        let (center, size) = center_and_size(bounds);
        self.merge(&Self { centers: Aabb::point(center), size_bits: size.to_bits().into() });
    }

    #[inline(always)]
    pub(crate) fn merge(&mut self, other: &Self) {
        for i in 0..N {
            self.centers.min[i] = lesser(self.centers.min[i], other.centers.min[i]);
            self.centers.max[i] = greater(self.centers.max[i], other.centers.max[i]);
        }
        self.size_bits += other.size_bits;
    }
}

/// A box's centre and longest side, both halved.
#[inline(always)]
fn center_and_size<const N: usize>(Aabb { min, max }: &Aabb<N>) -> ([f32; N], f32) {
    let size = (0..N).fold(0.0, |size, i| greater(max[i] * 0.5 - min[i] * 0.5, size));
    (from_fn(|i| min[i] * 0.25 + max[i] * 0.25), size)
}

/// Square cells over the centres of some boxes.
struct Grid<const N: usize> {
    origin: [f32; N],
    cells_per_unit: f32,
    max_size: f32,
}

impl<const N: usize> Grid<N> {
    fn fitted_to(spread: &Spread<N>, count: usize) -> Self {
        let Aabb { min, max } = spread.centers;
        let side = (0..N).fold(0.0, |side, i| greater(max[i] - min[i], side));
        let cells_per_unit = ((1 << (KEY_BITS / N as u32)) - 1) as f32 / side;
        let leaf_side = side / (1 << ((count / LANES).ilog2() / N as u32)) as f32;
        let usual_size = f32::from_bits((spread.size_bits / count as u64) as u32);
        Self {
            origin: min,
            cells_per_unit: if cells_per_unit.is_finite() { cells_per_unit } else { 0.0 },
            max_size: greater(leaf_side, 4.0 * usual_size),
        }
    }

    #[inline(always)]
    fn key(&self, bounds: &Aabb<N>) -> u32 {
        // Adding this leaves a small number, rounded, in the low bits. A cast would check its range.
        const TWO_TO_THE_23: f32 = 8_388_608.0;
        let (center, size) = center_and_size(bounds);
        let cell = |i: usize| (center[i] - self.origin[i]) * self.cells_per_unit + TWO_TO_THE_23;
        let steps = KEY_BITS / N as u32 / Curve::<N>::STEP_BITS;
        let place = Curve::<N>::place(from_fn(|i| cell(i).to_bits()), steps);
        if size > self.max_size { OVERSIZED } else { place }
    }
}

/// Sorts `entries`, whose boxes `bounds_of` gives and `spread` sums up. `scratch` is spare memory.
pub(crate) fn sort<const N: usize>(
    entries: &mut [Entry],
    scratch: &mut Vec<Entry>,
    spread: &Spread<N>,
    bounds_of: &(impl Fn(u32) -> Aabb<N> + Sync),
) {
    let count = entries.len();
    if count <= MAX_IN_CELL {
        return;
    }
    let grid = Grid::fitted_to(spread, count);
    let keyed = |entry: Entry| entry.with_key(grid.key(&bounds_of(entry.number())));
    scratch.resize(count, Entry::default());
    if count <= BLOCK {
        scratch.iter_mut().zip(&*entries).for_each(|(to, &entry)| *to = keyed(entry));
        let shift = KEY_BITS - count.ilog2();
        let cells = (OVERSIZED >> shift) as usize + 1;
        let ends = distribute([&scratch[..]].into_iter(), entries, cells, |key| key >> shift);
        return refine(entries, &ends, count, bounds_of);
    }

    const LOW_BITS: u32 = KEY_BITS - BUCKET_BITS;
    const BUCKETS: usize = (1 << BUCKET_BITS) + 1;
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
            sort(cell, &mut scratch, &spread, bounds_of);
        }
    }
}
