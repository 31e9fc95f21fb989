//! Fitting a grid to some boxes, which gives each a key to sort by.

use std::array::from_fn;

use wide::f32x4;

use crate::Aabb;
use crate::aabb::greater;
use crate::curve::Curve;
use crate::lanes::LANES;

pub(crate) const KEY_BITS: u32 = 24;
/// Keys that differ only in this many low bits may share a bucket of the sort.
pub(crate) const LOW_BITS: u32 = 16;
/// The greatest key, which is that of an oversized box.
pub(crate) const OVERSIZED: u32 = apart(6);

/// The key of a group that is kept apart, which is above every place on the curve.
const fn apart(group: usize) -> u32 {
    (1 << KEY_BITS) + ((group as u32) << LOW_BITS)
}

/// Where some boxes lie, and how large they are. Lengths are halved, so that none can overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread<const N: usize> {
    /// The corners of the box around the centres.
    low: f32x4,
    high: f32x4,
    /// The sum of the sizes' bits, whose mean is close to the bits of the geometric mean.
    size_bits: u64,
    /// The bits in which any `min` differs from its `max`.
    extent_bits: u32,
}

impl<const N: usize> Default for Spread<N> {
    fn default() -> Self {
        let (low, high) = (f32x4::splat(f32::INFINITY), f32x4::splat(f32::NEG_INFINITY));
        Self { low, high, size_bits: 0, extent_bits: 0 }
    }
}

impl<const N: usize> Spread<N> {
    #[inline(always)]
    pub(crate) fn add(&mut self, bounds: &Aabb<N>) {
        let (center, size) = center_and_size(bounds);
        let extent = |i: usize| bounds.min[i].to_bits() ^ bounds.max[i].to_bits();
        let extent_bits = (0..N).fold(0, |bits, i| bits | extent(i));
        self.merge(&Self {
            low: center,
            high: center,
            size_bits: size.to_bits().into(),
            extent_bits,
        });
    }

    #[inline(always)]
    pub(crate) fn merge(&mut self, other: &Self) {
        (self.low, self.high) = (self.low.fast_min(other.low), self.high.fast_max(other.high));
        self.size_bits += other.size_bits;
        self.extent_bits |= other.extent_bits;
    }

    pub(crate) fn is_all_points(&self) -> bool {
        self.extent_bits == 0
    }

    /// Narrows the spread of `count` boxes to where most are, if a sample shows that to be a small
    /// part of it. Otherwise each order of magnitude between them would cost a sort of nearly all.
    pub(crate) fn of_bulk(mut self, count: usize, bounds_at: impl Fn(usize) -> Aabb<N>) -> Self {
        const SAMPLES: usize = 32;
        /// Cells of a much smaller grid would be too small to express.
        const MIN_SIDE: f32 = 1e-30;
        if count < 16 * SAMPLES {
            return self;
        }
        let sample: [_; SAMPLES] = from_fn(|n| {
            // Steps of the golden ratio keep in time with no pattern in the rows.
            let fraction = u64::from((n as u32 + 1).wrapping_mul(0x9e37_79b9));
            center_and_size(&bounds_at(((fraction * count as u64) >> 32) as usize)).0.to_array()
        });
        let mut middle = self;
        for i in 0..N {
            let mut along = sample.map(|center| center[i]);
            along.sort_unstable_by(f32::total_cmp);
            middle.low.as_mut_array()[i] = along[SAMPLES / 8];
            middle.high.as_mut_array()[i] = along[SAMPLES - 1 - SAMPLES / 8];
        }
        if (MIN_SIDE..self.side() / 256.0).contains(&middle.side()) {
            let margin = f32x4::splat(middle.side());
            self.low = self.low.fast_max(middle.low - margin);
            self.high = self.high.fast_min(middle.high + margin);
        }
        self
    }

    fn side(&self) -> f32 {
        longest::<N>(self.high - self.low)
    }
}

/// A box's centre and longest side, both halved.
#[inline(always)]
fn center_and_size<const N: usize>(bounds: &Aabb<N>) -> (f32x4, f32) {
    let widen = |x: &[f32; N]| f32x4::from_array(from_fn(|i| if i < N { x[i] } else { 0.0 }));
    let (min, max) = (widen(&bounds.min) * 0.25, widen(&bounds.max) * 0.25);
    (min + max, longest::<N>(max - min) * 2.0)
}

#[inline(always)]
fn longest<const N: usize>(sides: f32x4) -> f32 {
    sides.to_array()[..N].iter().fold(0.0, |most, &side| greater(side, most))
}

/// Square cells over the centres of some boxes.
pub(crate) struct Grid<const N: usize> {
    origin: f32x4,
    cells_per_unit: f32,
    max_size: f32,
}

impl<const N: usize> Grid<N> {
    const AXIS_BITS: u32 = KEY_BITS / N as u32;

    /// `count` is at least a leaf's worth.
    pub(crate) fn fitted_to(spread: &Spread<N>, count: usize) -> Self {
        let side = spread.side();
        let cells_per_unit = ((1 << Self::AXIS_BITS) - 1) as f32 / side;
        let leaf_side = side / (1 << ((count / LANES).ilog2() / N as u32)) as f32;
        let usual_size = f32::from_bits((spread.size_bits / count as u64) as u32);
        Self {
            origin: spread.low,
            cells_per_unit: if cells_per_unit.is_finite() { cells_per_unit } else { 0.0 },
            max_size: greater(leaf_side, 4.0 * usual_size),
        }
    }

    #[inline(always)]
    pub(crate) fn key(&self, bounds: &Aabb<N>) -> u32 {
        // Adding this leaves a small number, rounded, in the low bits. A cast would check its range.
        const TWO_TO_THE_23: f32 = 8_388_608.0;
        let (center, size) = center_and_size(bounds);
        let cell = ((center - self.origin) * self.cells_per_unit + TWO_TO_THE_23).to_array();
        let cell: [u32; N] = from_fn(|i| cell[i].to_bits());
        let off_grid =
            cell.iter().fold(0, |bits, x| bits | (x ^ TWO_TO_THE_23.to_bits())) >> Self::AXIS_BITS;
        let place = Curve::<N>::place(cell, Self::AXIS_BITS / Curve::<N>::STEP_BITS);
        if off_grid != 0 {
            std::hint::cold_path();
            // With a group for each side of the grid, few of their nodes reach across it.
            let offset = (center - self.origin).to_array();
            let axis = (0..N)
                .fold(0, |best, i| if offset[i].abs() > offset[best].abs() { i } else { best });
            return apart(axis + N * usize::from(offset[axis] < 0.0));
        }
        if size > self.max_size { OVERSIZED } else { place }
    }
}
