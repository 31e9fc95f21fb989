//! Neighbour search as kiddo does it, built and searched on all cores. It holds no boxes.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;
use workload::Route;
use workload::rows::Row;
use workload::spatial::*;

type Metric = SquaredEuclidean<f32>;

fn main() {
    let radius = BY_RADIUS.into_iter().flat_map(within::<2>).chain(within::<3>(&RADIUS_3D));
    workload::serve(radius.chain(nearest::<2>(&NEAREST)).chain(nearest::<3>(&NEAREST_3D)));
}

fn tree<const N: usize>(points: &[[f32; N]]) -> ImmutableKdTree<f32, N> {
    ImmutableKdTree::new_from_slice_parallel(points).unwrap()
}

fn within<const N: usize>(row: &'static Row) -> [Route; 2] {
    [
        route(row, "visit", copy_points::<N>, |points| {
            let tree = tree(points);
            let count = |point| {
                let mut found = 0;
                tree.query(point).within::<Metric>(REACH * REACH).unsorted().visit(|_| found += 1);
                found
            };
            points.par_iter().map(count).sum()
        }),
        route(row, "query_batch", copy_points::<N>, |points| {
            let tree = tree(points);
            let all = tree.query_batch(points).within::<Metric>(REACH * REACH).unsorted().execute();
            all.iter().map(|found| found.len() as u64).sum()
        }),
    ]
}

fn nearest<const N: usize>(row: &'static Row) -> [Route; 2] {
    const COUNT: NonZero<usize> = NonZero::new(K).unwrap();
    [
        route(row, "nearest_n", copy_points::<N>, |points| {
            let tree = tree(points);
            let sum = |point| -> u64 {
                let found = tree.query(point).nearest_n::<Metric>(COUNT).execute();
                found.iter().map(|near| u64::from(near.distance.to_bits())).sum()
            };
            points.par_iter().map(sum).sum()
        }),
        route(row, "query_batch", copy_points::<N>, |points| {
            let tree = tree(points);
            let all = tree.query_batch(points).nearest_n::<Metric>(COUNT).execute();
            all.iter().flatten().map(|near| u64::from(near.distance.to_bits())).sum()
        }),
    ]
}
