//! Eight boxes side by side, which are tested all at once.

use std::array::from_fn;

use wide::f32x8;

use crate::Aabb;
use crate::aabb::{greater, lesser};
use crate::lanes::{LANES, Lanes};

/// The boxes of eight items, or of eight nodes on the level below. An unused lane is empty.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Node<const N: usize> {
    /// The lowest corners, and then the highest.
    pub(crate) corners: [[f32x8; N]; 2],
}

/// The boxes of a node, wherever their corners are kept.
#[derive(Clone, Copy)]
pub(crate) struct Boxes<'a, const N: usize> {
    pub(crate) min: &'a [f32x8; N],
    pub(crate) max: &'a [f32x8; N],
}

impl<const N: usize> Node<N> {
    pub(crate) const EMPTY: Self = Self {
        corners: [
            [f32x8::from_array([f32::INFINITY; LANES]); N],
            [f32x8::from_array([f32::NEG_INFINITY; LANES]); N],
        ],
    };

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bounds: &Aabb<N>) {
        self.set_corner(0, lane, &bounds.min);
        self.set_corner(1, lane, &bounds.max);
    }

    #[inline(always)]
    pub(crate) fn set_corner(&mut self, corner: usize, lane: usize, at: &[f32; N]) {
        for (axis, &x) in self.corners[corner].iter_mut().zip(at) {
            axis.as_mut_array()[lane] = x;
        }
    }

    #[inline(always)]
    pub(crate) fn boxes(&self) -> Boxes<'_, N> {
        Boxes { min: &self.corners[0], max: &self.corners[1] }
    }
}

impl<const N: usize> Boxes<'_, N> {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Aabb<N> {
        let of = |x: &f32x8| x.as_array()[lane % LANES];
        Aabb { min: from_fn(|i| of(&self.min[i])), max: from_fn(|i| of(&self.max[i])) }
    }

    /// The box around all lanes.
    #[inline(always)]
    pub(crate) fn union(&self) -> Aabb<N> {
        Aabb {
            min: from_fn(|i| reduce(self.min[i].to_array(), lesser)),
            max: from_fn(|i| reduce(self.max[i].to_array(), greater)),
        }
    }

    /// The lanes that overlap `area`, which is finite or empty.
    #[inline(always)]
    pub(crate) fn overlapping(&self, area: &Aabb<N>) -> Lanes {
        let mut meets = self.meets_along(0, area);
        for i in 1..N {
            meets &= self.meets_along(i, area);
        }
        Lanes::of(meets)
    }

    #[inline(always)]
    fn meets_along(&self, i: usize, area: &Aabb<N>) -> f32x8 {
        let (min, max) = (f32x8::splat(area.min[i]), f32x8::splat(area.max[i]));
        self.min[i].simd_le(max) & min.simd_le(self.max[i])
    }

    /// As [`Aabb::distance_squared`] for each lane. An empty lane is infinitely far away.
    #[inline(always)]
    pub(crate) fn distances_squared(&self, point: &[f32; N]) -> f32x8 {
        let mut sums = self.gaps_squared(0, point);
        for i in 1..N {
            sums += self.gaps_squared(i, point);
        }
        sums
    }

    #[inline(always)]
    fn gaps_squared(&self, i: usize, point: &[f32; N]) -> f32x8 {
        let x = f32x8::splat(point[i]);
        let gaps = x.fast_max(self.min[i]).fast_min(self.max[i]) - x;
        gaps * gaps
    }
}

/// Combines the lanes in pairs, which takes three vector steps where a fold would take seven.
#[inline(always)]
pub(crate) fn reduce<T: Copy>(x: [T; LANES], combine: impl Fn(T, T) -> T) -> T {
    let half: [T; 4] = from_fn(|lane| combine(x[lane], x[lane + 4]));
    combine(combine(half[0], half[2]), combine(half[1], half[3]))
}
