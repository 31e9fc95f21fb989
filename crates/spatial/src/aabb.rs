//! The boxes that an index holds and is searched by.

use std::array::from_fn;

/// An axis-aligned box in `N` dimensions. Its faces belong to it, so boxes that touch overlap.
///
/// ```
/// # use shoal_spatial::Aabb;
/// let crate_box = Aabb::around([5.0, 5.0], [1.0, 2.0]);
/// assert_eq!(crate_box, Aabb { min: [4.0, 3.0], max: [6.0, 7.0] });
/// assert!(crate_box.overlaps(&Aabb::point([6.0, 7.0])));
/// assert_eq!(crate_box.distance_squared([9.0, 5.0]), 9.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<const N: usize> {
    /// The lowest coordinate on each axis.
    pub min: [f32; N],
    /// The highest coordinate on each axis.
    pub max: [f32; N],
}

impl<const N: usize> Aabb<N> {
    /// Overlaps no finite box, and leaves a union as it was.
    pub(crate) const EMPTY: Self = Self { min: [f32::INFINITY; N], max: [f32::NEG_INFINITY; N] };

    /// The box of no size at `at`.
    #[inline]
    pub fn point(at: impl Into<[f32; N]>) -> Self {
        let at = at.into();
        Self { min: at, max: at }
    }

    /// The box that reaches `half_size` to either side of `center`.
    #[inline]
    pub fn around(center: impl Into<[f32; N]>, half_size: impl Into<[f32; N]>) -> Self {
        let (center, half) = (center.into(), half_size.into());
        Self { min: from_fn(|i| center[i] - half[i]), max: from_fn(|i| center[i] + half[i]) }
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = (0..N).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i]);
        meet && self.is_ordered() && other.is_ordered()
    }

    /// The square of the distance from `point` to the nearest point of the box, exactly as
    /// searches work it out. It is zero inside the box, and NaN if `point` has a NaN.
    #[inline]
    pub fn distance_squared(&self, point: impl Into<[f32; N]>) -> f32 {
        let point = point.into();
        (0..N).fold(0.0, |sum, i| sum + gap_squared(point[i], self.min[i], self.max[i]))
    }

    /// Whether no `min` is above its `max`, and no coordinate is NaN.
    #[inline]
    pub(crate) fn is_ordered(&self) -> bool {
        (0..N).all(|i| self.min[i] <= self.max[i])
    }

    /// Whether an index can hold the box: it is ordered and finite.
    #[inline]
    pub(crate) fn is_indexable(&self) -> bool {
        (0..N).fold(true, |all, i| {
            all & (f32::MIN <= self.min[i])
                & (self.min[i] <= self.max[i])
                & (self.max[i] <= f32::MAX)
        })
    }
}

/// The square of the distance from `x` to the range from `min` to `max`.
#[inline(always)]
fn gap_squared(x: f32, min: f32, max: f32) -> f32 {
    let gap = x - lesser(greater(x, min), max);
    gap * gap
}

// These two are one instruction each, where `f32::min` and `f32::max` take three to handle NaN.

#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
