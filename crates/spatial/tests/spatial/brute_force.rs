//! Every search finds exactly what a look at every box does.

use std::array::from_fn;

use fastrand::Rng;
use shoal_spatial::{Aabb, SpatialIndex};

#[derive(Clone, Copy, Debug)]
enum Layout {
    Uniform,
    Clustered,
    MixedSizes,
    FarFlung,
    EveryMagnitude,
    Lattice,
    Line,
    Coincident,
}
use Layout::*;

fn boxes<const N: usize>(layout: Layout, count: usize, rng: &mut Rng) -> Vec<Aabb<N>> {
    let side = 2.0 * (count as f32).powf(1.0 / N as f32);
    let mut one = |n: usize| {
        let unit: [f32; N] = from_fn(|_| rng.f32());
        let (spread, half) = (unit.map(|x| x * side), rng.f32());
        let (center, half) = match layout {
            Clustered => (spread.map(|x| x * 1e-3 + (n % 5) as f32 * 100.0), half * 1e-3),
            MixedSizes if n.is_multiple_of(40) => (spread, half * half * side),
            FarFlung if n.is_multiple_of(97) => (unit.map(|x| (x - 0.5) * 2.0 * 3e38), half),
            EveryMagnitude => (unit.map(|x| f32::from_bits((x * 2.1e9) as u32)), 0.0),
            Lattice => (spread.map(|x| (x / 2.0).floor()), (n % 2) as f32 * 0.5),
            Line => (from_fn(|i| if i == 0 { unit[0] * count as f32 } else { -0.0 }), half),
            Coincident if n.is_multiple_of(20) => ([7.0; N], 0.0),
            _ => (spread, half),
        };
        Aabb::around(center, [half; N])
    };
    (0..count).map(&mut one).collect()
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

fn check<const N: usize>(layout: Layout, count: usize) {
    let rng = &mut Rng::with_seed(count as u64);
    let boxes = boxes::<N>(layout, count, rng);
    let index: SpatialIndex<N, usize> = boxes.iter().copied().enumerate().collect();
    let case = format!("{layout:?}, {count} boxes in {N} dimensions");
    assert!(index.iter().all(|(n, bounds)| boxes[n] == bounds), "{case}");
    assert!(sorted(index.iter().map(|(n, _)| n)).into_iter().eq(0..count), "{case}");

    let pairs = index.pairs();
    for _ in 0..count.min(12) {
        let (one, reach) = (rng.usize(..count), [0.0, 0.003, 3.0, 1e30][rng.usize(..4)]);
        let point = boxes[one].min;
        let overlapping = |area: Aabb<N>| sorted((0..count).filter(|&n| boxes[n].overlaps(&area)));

        let area = Aabb::around(point, [reach; N]);
        assert_eq!(sorted(index.overlapping(area)), overlapping(area), "{case}");

        let with_one = pairs.iter().filter(|pair| pair.contains(&one));
        let partners = with_one.map(|[a, b]| a ^ b ^ one).chain([one]);
        assert_eq!(sorted(partners), overlapping(boxes[one]), "{case}");

        let distance = |n: usize| boxes[n].distance_squared(point);
        let expected = (0..count).filter(|&n| distance(n) <= reach * reach);
        let found = index.within(point, reach);
        let found = found.inspect(|near| assert_eq!(near.distance_squared, distance(near.item)));
        assert_eq!(sorted(found.map(|near| near.item)), sorted(expected), "{case}");

        let k = [1, 5, 70, count + 1][rng.usize(..4)];
        let mut expected = sorted((0..count).map(|n| distance(n).to_bits()));
        expected.truncate(k);
        let found: Vec<_> = index.nearest(point, k).collect();
        assert!(found.iter().map(|near| near.distance_squared.to_bits()).eq(expected), "{case}");
        assert!(found.iter().all(|near| near.distance_squared == distance(near.item)), "{case}");
        assert!(sorted(found.iter().map(|near| near.item)).is_sorted_by(|a, b| a < b), "{case}");
    }

    // Brute force over all pairs is too slow for a long list, but box searches were checked above.
    let later = |a: usize| -> Vec<usize> {
        match count {
            ..600 => (a + 1..count).filter(|&b| boxes[a].overlaps(&boxes[b])).collect(),
            _ => sorted(index.overlapping(boxes[a]).filter(|&b| b > a)),
        }
    };
    let expected = (0..count).flat_map(|a| later(a).into_iter().map(move |b| [a, b]));
    let found = sorted(pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
    assert!(found.into_iter().eq(expected), "{case}");
}

#[test]
fn searches_agree_with_brute_force_on_every_layout() {
    for layout in
        [Uniform, Clustered, MixedSizes, FarFlung, EveryMagnitude, Lattice, Line, Coincident]
    {
        for count in [0, 1, 2, 8, 9, 13, 64, 65, 513] {
            check::<2>(layout, count);
            check::<3>(layout, count);
        }
    }
}

#[test]
fn searches_agree_with_brute_force_where_the_work_is_split_into_tasks() {
    check::<2>(Uniform, 8_193);
    check::<2>(FarFlung, 9_000);
    check::<3>(Clustered, 9_000);
}

/// A walk from item to item in the index's order is short only if every part of it was sorted.
#[test]
fn neither_outliers_nor_large_boxes_nor_clusters_leave_the_rest_unsorted() {
    for (layout, unit) in [(Uniform, 1.0), (FarFlung, 1.0), (MixedSizes, 1.0), (Clustered, 1e-3)] {
        for count in [2_000, 10_000] {
            let boxes = boxes::<2>(layout, count, &mut Rng::with_seed(1));
            let index: SpatialIndex<2, _> = boxes.into_iter().map(|bounds| ((), bounds)).collect();
            let order: Vec<_> = index.iter().map(|((), bounds)| bounds).collect();
            let steps = order.windows(2).map(|two| two[0].distance_squared(two[1].min).sqrt());
            let long_steps = steps.filter(|&step| step > 15.0 * unit).count();
            assert!(long_steps < count / 25, "{layout:?}, {count}: {long_steps}");

            let is_large = |bounds: &&Aabb<2>| bounds.max[0] - bounds.min[0] > 30.0;
            assert_eq!(order[..count * 9 / 10].iter().find(is_large), None);
        }
    }
}

#[test]
fn boxes_that_are_not_finite_or_not_ordered_are_skipped() {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let index = SpatialIndex::from_iter([
        (0, Aabb::point([nan, 0.0])),
        (1, Aabb::point([f32::MAX, f32::MIN])),
        (2, Aabb::point([0.0, infinity])),
        (3, Aabb { min: [-infinity, 0.0], max: [0.0, 0.0] }),
        (4, Aabb { min: [1.0, 0.0], max: [0.0, 0.0] }),
        (5, Aabb { min: [f32::MIN; 2], max: [f32::MAX; 2] }),
    ]);
    assert_eq!((index.skipped(), index.pairs()), (&[0, 2, 3, 4][..], vec![[1, 5]]));
}

#[test]
fn a_search_may_be_infinitely_wide_but_finds_nothing_around_nan_or_infinity() {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let index = SpatialIndex::from_iter((0..70).map(|n| (n, Aabb::point([n as f32, 0.0]))));
    assert_eq!(index.within([0.0; 2], infinity).count(), 70);
    assert_eq!(index.overlapping(Aabb::around([0.0; 2], [infinity; 2])).count(), 70);
    assert_eq!(index.nearest([0.0; 2], usize::MAX).len(), 70);
    assert_eq!(index.nearest([0.0; 2], 0).len(), 0);
    for bad in [nan, infinity, -infinity] {
        assert_eq!(index.within([bad, 0.0], infinity).count(), 0);
        assert_eq!(index.nearest([bad, 0.0], 3).len(), 0);
        assert_eq!(index.overlapping(Aabb::point([bad, 0.0])).count(), 0);
    }
    assert_eq!(index.within([0.0; 2], nan).chain(index.within([0.0; 2], -2.0)).count(), 0);
    assert_eq!(SpatialIndex::<2>::new().within([0.0; 2], infinity).count(), 0);
}
