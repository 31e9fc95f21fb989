//! Filling an index: gathering the items, sorting them, and stacking nodes on top.

use shoal_chunk::prefetch_values;
use shoal_query::{Query, QueryFilter, ReadOnlyQueryData, ReadQuery, Split};

use crate::grid::{Grid, Spread};
use crate::lanes::LANES;
use crate::node::Node;
use crate::sort::{Entry, sort};
use crate::tasks::run_tasks;
use crate::tree::Level;
use crate::{Aabb, SpatialIndex};

/// The most items in a part, which is the most rows in a chunk.
const PART_LEN: usize = 4096;

/// The memory that a rebuild works in, which is kept for the next.
pub(crate) struct Workspace<const N: usize, T> {
    parts: Vec<Part<N, T>>,
    entries: Vec<Entry>,
    scratch: Vec<Entry>,
}

impl<const N: usize, T> Default for Workspace<N, T> {
    fn default() -> Self {
        Self { parts: Vec::new(), entries: Vec::new(), scratch: Vec::new() }
    }
}

/// The items of one chunk, in visiting order. It has cache lines of its own, since threads fill
/// neighbouring parts at once.
#[repr(align(128))]
pub(crate) struct Part<const N: usize, T> {
    items: Vec<(T, Aabb<N>)>,
    spread: Spread<N>,
    skipped: Vec<T>,
}

impl<const N: usize, T> Part<N, T> {
    fn new() -> Self {
        Self { items: Vec::new(), spread: Spread::default(), skipped: Vec::new() }
    }

    #[inline(always)]
    fn push(&mut self, (item, bounds): (T, Aabb<N>)) {
        if bounds.is_indexable() {
            self.spread.add(&bounds);
            self.items.push((item, bounds));
        } else {
            std::hint::cold_path();
            self.skipped.push(item);
        }
    }
}

impl<const N: usize, T: Send> Split for Workspace<N, T> {
    type Part = Part<N, T>;

    fn split(&mut self, count: usize) -> &mut [Part<N, T>] {
        self.parts.resize_with(count, Part::new);
        for part in &mut self.parts {
            part.items.clear();
            part.skipped.clear();
            part.spread = Spread::default();
        }
        &mut self.parts
    }
}

impl<const N: usize, T: Copy + Send + Sync> SpatialIndex<N, T> {
    /// Replaces the contents with an item and its box for each match of `query`.
    ///
    /// The time is in proportion to the matches, and is less if rows that are close in space are
    /// close in storage too. The work is spread over the current rayon pool. If `locate` panics,
    /// the index keeps what it held.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::Component, shoal_reg::World, shoal_spatial::*};
    /// #[derive(Component)]
    /// struct Pos([f32; 2]);
    /// #[derive(Component)]
    /// struct Radius(f32);
    ///
    /// let mut world = World::new();
    /// let rock = world.spawn((Pos([0.0, 0.0]), Radius(2.0)));
    ///
    /// let mut index = SpatialIndex::new();
    /// index.rebuild(world.query::<(Entity, &Pos, &Radius)>(), |(entity, pos, radius)| {
    ///     (entity, Aabb::around(pos.0, [radius.0; 2]))
    /// });
    /// assert!(index.overlapping(Aabb::point([1.5, 0.0])).eq([rock]));
    /// ```
    pub fn rebuild<'w, D: ReadOnlyQueryData, F: QueryFilter>(
        &mut self,
        query: Query<'w, '_, D, F>,
        locate: impl Fn(D::Item<'w>) -> (T, Aabb<N>) + Sync,
    ) {
        query.par_for_each_with(&mut self.workspace, |part, row| part.push(locate(row)));
        self.build();
    }

    fn build(&mut self) {
        let Workspace { parts, entries, scratch } = &mut self.workspace;
        let (mut count, mut spread) = (0, Spread::default());
        self.skipped.clear();
        for part in &*parts {
            count += part.items.len();
            spread.merge(&part.spread);
            self.skipped.extend(&part.skipped);
        }
        let numbers_fit = u32::try_from(parts.len() * PART_LEN).is_ok();
        assert!(numbers_fit, "a spatial index holds fewer than 2^32 items");

        entries.resize(count, Entry::default());
        let mut rest = &mut entries[..];
        let runs = parts.iter().filter_map(|part| rest.split_off_mut(..part.items.len()));
        run_tasks((0..).step_by(PART_LEN).zip(runs), |(first, run)| {
            run.iter_mut().zip(first..).for_each(|(entry, number)| *entry = Entry::new(number));
        });
        let parts: Vec<&[(T, Aabb<N>)]> = parts.iter().map(|part| &part.items[..]).collect();
        let parts = &parts[..];
        let numbered = move |n: u32| &parts[n as usize / PART_LEN][n as usize % PART_LEN];
        let bounds_of = move |number| numbered(number).1;
        if count > LANES {
            let bulk = spread.of_bulk(count, |place| bounds_of(entries[place].number()));
            sort(entries, scratch, &Grid::fitted_to(&bulk, count), &bounds_of);
        }

        match entries.first() {
            Some(first) => self.items.resize(count, numbered(first.number()).0),
            None => self.items.clear(),
        }
        let packed = if spread.is_all_points() { count - count % PART_LEN } else { 0 };
        let [leaves, parents] = self.tree.resize(count, packed);
        let (points, boxes) = leaves.split_at_mut(packed / LANES / 2);
        let leaves =
            points.chunks_mut(PART_LEN / LANES / 2).chain(boxes.chunks_mut(PART_LEN / LANES));
        let items = entries.chunks(PART_LEN).zip(self.items.chunks_mut(PART_LEN));
        let nodes = leaves.zip(parents.chunks_mut(PART_LEN / LANES / LANES));
        run_tasks(items.zip(nodes), |((entries, items), (leaves, parents))| {
            fill_leaves(entries, numbered, items, leaves, parents);
        });
        self.tree.enclose_parents();
    }
}

/// Copies out `entries`, packing the boxes if `leaves` are too few, and encloses each leaf.
fn fill_leaves<'a, const N: usize, T: Copy + 'a>(
    entries: &[Entry],
    numbered: impl Fn(u32) -> &'a (T, Aabb<N>),
    items: &mut [T],
    leaves: &mut [Node<N>],
    parents: &mut [Node<N>],
) {
    /// How many entries ahead the loads start, since sorted neighbours can lie anywhere in memory.
    const AHEAD: usize = 64;
    let count = entries.len().div_ceil(LANES);
    let packed = 2 * (count - leaves.len());
    if !entries.len().is_multiple_of(LANES) {
        leaves[count - 1] = Node::EMPTY;
    }
    for (place, (entry, item)) in entries.iter().zip(items).enumerate() {
        if let Some(later) = entries.get(place + AHEAD) {
            prefetch_values(numbered(later.number()), 1);
        }
        let (value, bounds) = numbered(entry.number());
        *item = *value;
        let (leaf, lane) = (place / LANES, place % LANES);
        if packed > 0 {
            leaves[leaf / 2].set_corner(leaf % 2, lane, &bounds.min);
        } else {
            leaves[leaf].set(lane, bounds);
        }
    }
    Level { nodes: leaves, packed }.enclose(parents);
}

/// An index of any items, with no world.
///
/// ```
/// # use shoal_spatial::*;
/// let towns = [("Ash", [0.0, 0.0]), ("Elm", [7.0, 1.0])];
/// let index: SpatialIndex<2, _> = towns.into_iter().map(|(t, at)| (t, Aabb::point(at))).collect();
/// assert_eq!(index.nearest([5.0, 5.0], 1).next().unwrap().item, "Elm");
/// ```
impl<const N: usize, T: Copy + Send + Sync> FromIterator<(T, Aabb<N>)> for SpatialIndex<N, T> {
    fn from_iter<I: IntoIterator<Item = (T, Aabb<N>)>>(items: I) -> Self {
        let (mut index, mut items) = (Self::new(), items.into_iter().peekable());
        while items.peek().is_some() {
            let mut part = Part::new();
            items.by_ref().take(PART_LEN).for_each(|item| part.push(item));
            index.workspace.parts.push(part);
        }
        index.build();
        index.workspace = Workspace::default();
        index
    }
}
