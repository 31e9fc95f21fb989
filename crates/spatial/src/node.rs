//! Eight boxes side by side, which are tested all at once.
//!
//! The loops here have a fixed length and no branch, so that the compiler turns them into vector
//! instructions.

use std::array::from_fn;

use crate::Aabb;
use crate::aabb::{gap_squared, greater, lesser};

/// How many boxes a node holds.
pub(crate) const LANES: usize = 8;

/// The boxes of eight items, or of eight nodes on the level below. An unused lane is empty.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Node<const N: usize> {
    min: [[f32; LANES]; N],
    max: [[f32; LANES]; N],
}

impl<const N: usize> Node<N> {
    pub(crate) const EMPTY: Self =
        Self { min: [[f32::INFINITY; LANES]; N], max: [[f32::NEG_INFINITY; LANES]; N] };

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Aabb<N> {
        let lane = lane % LANES;
        Aabb { min: from_fn(|i| self.min[i][lane]), max: from_fn(|i| self.max[i][lane]) }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bounds: &Aabb<N>) {
        for i in 0..N {
            (self.min[i][lane], self.max[i][lane]) = (bounds.min[i], bounds.max[i]);
        }
    }

    /// The box around all lanes.
    #[inline(always)]
    pub(crate) fn union(&self) -> Aabb<N> {
        Aabb {
            min: from_fn(|i| reduce(self.min[i], lesser)),
            max: from_fn(|i| reduce(self.max[i], greater)),
        }
    }

    /// The lanes that overlap `area`, which is finite or empty.
    #[inline(always)]
    pub(crate) fn overlapping(&self, area: &Aabb<N>) -> Lanes {
        let mut meets = [true; LANES];
        for i in 0..N {
            for (lane, meets) in meets.iter_mut().enumerate() {
                *meets &= (self.min[i][lane] <= area.max[i]) & (area.min[i] <= self.max[i][lane]);
            }
        }
        Lanes::of(meets)
    }

    /// As [`Aabb::distance_squared`] for each lane. An empty lane is infinitely far away.
    #[inline(always)]
    pub(crate) fn distances_squared(&self, point: &[f32; N]) -> [f32; LANES] {
        let gap = |i: usize, lane| gap_squared(point[i], self.min[i][lane], self.max[i][lane]);
        let mut sums: [f32; LANES] = from_fn(|lane| gap(0, lane));
        for i in 1..N {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += gap(i, lane);
            }
        }
        sums
    }
}

/// Combines the lanes in pairs, which takes three vector steps where a fold would take seven.
#[inline(always)]
pub(crate) fn reduce<T: Copy>(x: [T; LANES], combine: impl Fn(T, T) -> T) -> T {
    let half: [T; 4] = from_fn(|lane| combine(x[lane], x[lane + 4]));
    combine(combine(half[0], half[2]), combine(half[1], half[3]))
}

/// A set of a node's lanes, which yields them in order.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub(crate) u32);

impl Lanes {
    #[inline(always)]
    pub(crate) fn of(members: [bool; LANES]) -> Self {
        Self((0..LANES).fold(0, |bits, lane| bits | (u32::from(members[lane]) << lane)))
    }

    /// The lanes whose value is at most `limit`.
    #[inline(always)]
    pub(crate) fn at_most(values: [f32; LANES], limit: f32) -> Self {
        Self::of(from_fn(|lane| values[lane] <= limit))
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = std::num::NonZeroU32::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize % LANES)
    }
}
