//! Neighbour search as rstar does it: loaded in bulk on one core, and searched on all.

use std::ops::ControlFlow;

use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};
use workload::Route;
use workload::rows::Row;
use workload::spatial::*;

fn main() {
    let others = [within::<3>(&RADIUS_3D), nearest::<2>(&NEAREST), nearest::<3>(&NEAREST_3D)];
    let pairs = [&PAIRS, &MIXED].map(pairs);
    workload::serve(BY_RADIUS.map(within::<2>).into_iter().chain(others).chain(pairs));
}

fn tree<const N: usize>(points: &[[f32; N]]) -> RTree<GeomWithData<[f32; N], u32>> {
    RTree::bulk_load(points.iter().zip(0..).map(|(&at, n)| GeomWithData::new(at, n)).collect())
}

fn within<const N: usize>(row: &'static Row) -> Route {
    route(row, "locate_within_distance", copy_points::<N>, |points| {
        let tree = tree(points);
        let count = |&point| tree.locate_within_distance(point, REACH * REACH).count() as u64;
        points.par_iter().map(count).sum()
    })
}

fn nearest<const N: usize>(row: &'static Row) -> Route {
    route(row, "nearest_neighbor_iter", copy_points::<N>, |points| {
        let tree = tree(points);
        let sum = |&point| -> u64 {
            let found = tree.nearest_neighbor_iter_with_distance_2(point).take(K);
            found.map(|(_, distance)| u64::from(distance.to_bits())).sum()
        };
        points.par_iter().map(sum).sum()
    })
}

type Boxed = GeomWithData<Rectangle<[f32; 2]>, usize>;

fn pairs(row: &'static Row) -> Route {
    fn shift(boxes: &mut Option<Vec<Boxed>>, row: &Row, points: &[[f32; 2]]) {
        let boxed = |(i, at): (usize, &[f32; 2])| {
            let half = half_width(row, i);
            Boxed::new(Rectangle::from_corners(at.map(|x| x - half), at.map(|x| x + half)), i)
        };
        *boxes = Some(points.iter().enumerate().map(boxed).collect());
    }
    route(row, "intersecting", shift, |boxes| {
        let tree = RTree::bulk_load(boxes.clone());
        let later = |one: &Boxed| {
            let mut found = 0;
            _ = tree.locate_in_envelope_intersecting_int(one.envelope(), |other| {
                found += u64::from(other.data > one.data);
                ControlFlow::<()>::Continue(())
            });
            found
        };
        boxes.par_iter().map(later).sum()
    })
}
