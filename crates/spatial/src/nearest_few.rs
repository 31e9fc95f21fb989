//! Finding a few nearest items with no heap and few branches.
//!
//! The items around the point in the index's order give a distance within which there are enough.
//! A walk lists all that lie within it, and each is slid into a sorted array.

use std::array::from_fn;

use wide::f64x2;

use crate::Aabb;
use crate::aabb::greater;
use crate::lanes::{LANES, Lanes};
use crate::node::reduce;
use crate::search::Ball;
use crate::tree::{Tree, first_child};
use crate::walk::{Queue, list_nodes};

/// The most items that are a few.
pub(crate) const MAX: usize = 16;

/// Puts the nearest `k` in `found`, in order: the bits of each squared distance above the item's
/// number. It fails if they are more than a few, or if too much lies about as near as they do.
pub(crate) fn find<const N: usize>(
    tree: &Tree<N>,
    point: [f32; N],
    k: usize,
    found: &mut [u64; MAX],
) -> bool {
    match k {
        ..=2 => find_with::<N, 1>(tree, point, k, found),
        3..=8 => find_with::<N, 4>(tree, point, k, found),
        9..=MAX => find_with::<N, { MAX / 2 }>(tree, point, k, found),
        _ => None,
    }
    .is_some()
}

fn find_with<const N: usize, const PAIRS: usize>(
    tree: &Tree<N>,
    point: [f32; N],
    k: usize,
    found: &mut [u64; MAX],
) -> Option<()> {
    let (mut queue, mut best) = ([0; _], Best::<PAIRS>::new());
    let home = leaf_near(tree, point, &mut queue)?;
    let start = home.saturating_sub(1);
    let around = start..tree.leaves().len().min(start + 3);
    for leaf in around.clone() {
        let distances = tree.leaves().node(leaf).distances_squared(&point).to_array();
        for (lane, distance) in distances.into_iter().enumerate() {
            best.insert(distance, (leaf * LANES + lane) as u32);
        }
    }
    let limit = f32::from_bits((best.sorted()[k - 1] >> 32) as u32);
    // Unused lanes are within an infinite distance.
    if limit == f32::INFINITY {
        return None;
    }

    let listed = list_nodes(tree, &Ball { center: point, limit }, &mut queue)?;
    for leaves in queue[listed].chunks(16) {
        let (mut distances, mut near, mut len) = ([[0.0; LANES]; 16], [0; 16 * LANES], 0);
        for (place, &number) in leaves.iter().enumerate() {
            let (leaf, first) = tree.leaf(number)?;
            let is_new = !around.contains(&(first as usize / LANES));
            let to_leaf = leaf.distances_squared(&point);
            distances[place] = to_leaf.to_array();
            let lanes = Lanes(Lanes::at_most(to_leaf, limit).0 * u8::from(is_new));
            len += lanes.write((place * LANES) as u32, &mut near[len..]);
        }
        for &place in &near[..len] {
            let first = (leaves[place as usize / LANES] - tree.first_leaf) * LANES as u32;
            best.insert(distances.as_flattened()[place as usize], first + place % LANES as u32);
        }
    }
    *found = best.sorted();
    Some(())
}

/// A leaf whose items are likely to be near `point`, counted among the leaves.
#[inline(always)]
fn leaf_near<const N: usize>(tree: &Tree<N>, point: [f32; N], queue: &mut Queue) -> Option<usize> {
    // Boxes overlap, so going down just one that holds the point could end far from it.
    let holders = list_nodes(tree, &Aabb::point(point), queue)?;
    if holders.is_empty() {
        let mut number = queue[holders.end - 1];
        while let Some(branch) = tree.branch(number) {
            let distances = branch.distances_squared(&point).to_array();
            let keys = from_fn(|lane| (distances[lane].to_bits() & !7) | lane as u32);
            number = first_child(number) + reduce(keys, u32::min) % LANES as u32;
        }
        return Some(tree.leaf(number)?.1 as usize / LANES);
    }
    let mut tightest = u64::MAX;
    for &number in &queue[holders] {
        let (leaf, first) = tree.leaf(number)?;
        let farthest = reduce(leaf.distances_squared(&point).to_array(), greater);
        tightest = tightest.min((u64::from(farthest.to_bits()) << 32) | u64::from(first));
    }
    Some(tightest as u32 as usize / LANES)
}

/// The nearest items so far, in order.
///
/// Each is held as the `f64` with its bits, since those order alike, and every processor has a
/// vector minimum for floats. The first half of the order is in the low lanes, the rest in the high.
struct Best<const PAIRS: usize>([f64x2; PAIRS]);

/// Added to the bits, so that none is a subnormal number, which a processor may treat as zero.
const BIAS: u64 = 1 << 52;

impl<const PAIRS: usize> Best<PAIRS> {
    #[inline(always)]
    fn new() -> Self {
        let bits = u64::from(f32::INFINITY.to_bits()) << 32;
        Self([f64x2::splat(f64::from_bits(bits + BIAS)); PAIRS])
    }

    /// Each place keeps its item, or takes the new one or the one before, whichever is in the middle.
    #[inline(always)]
    fn insert(&mut self, distance: f32, item: u32) {
        let bits = (u64::from(distance.to_bits()) << 32) | u64::from(item);
        let new = f64x2::splat(f64::from_bits(bits + BIAS));
        let mut before = f64x2::from_array([0.0, self.0[PAIRS - 1].to_array()[0]]);
        for pair in &mut self.0 {
            (before, *pair) = (*pair, pair.fast_min(before.fast_max(new)));
        }
    }

    #[inline(always)]
    fn sorted(&self) -> [u64; MAX] {
        from_fn(|rank| self.0[rank % PAIRS].to_array()[rank / PAIRS % 2].to_bits() - BIAS)
    }
}
