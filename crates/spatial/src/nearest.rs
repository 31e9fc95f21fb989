//! Finding the items nearest to a point.

use crate::{Neighbor, SpatialIndex, nearest_few, nearest_many};

impl<const N: usize, T: Copy> SpatialIndex<N, T> {
    /// The `k` items whose boxes are nearest to `point`, nearest first, or all if there are fewer.
    ///
    /// Among equally distant items the choice is arbitrary, but repeatable. If `point` is not
    /// finite, nothing is found. A search around an item finds that item too, so ask for one more.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let index = SpatialIndex::from_iter((0..9).map(|x| (x, Aabb::point([x as f32, 0.0]))));
    /// assert!(index.nearest([4.2, 1.0], 3).map(|found| found.item).eq([4, 5, 3]));
    /// ```
    pub fn nearest<P: Into<[f32; N]>>(
        &self,
        point: P,
        k: usize,
    ) -> impl ExactSizeIterator<Item = Neighbor<T>> + use<'_, N, T, P> {
        let point = point.into();
        let k = if point.iter().all(|x| x.is_finite()) { k.min(self.len()) } else { 0 };
        let (mut few, mut many) = ([0; nearest_few::MAX], Vec::new());
        if k > 0 && !nearest_few::find(&self.tree, point, k, &mut few) {
            many = nearest_many::find(&self.tree, self.len(), point, k);
        }
        (0..k).map(move |rank| {
            let found = many.get(rank).copied().unwrap_or(few[rank % nearest_few::MAX]);
            Neighbor {
                item: self.items[found as u32 as usize],
                distance_squared: f32::from_bits((found >> 32) as u32),
            }
        })
    }
}
