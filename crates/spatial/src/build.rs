//! Filling an index: gathering the items, sorting them, and stacking nodes on top.

use shoal_query::{Query, QueryFilter, ReadOnlyQueryData, ReadQuery, Split};

use crate::lanes::LANES;
use crate::node::Node;
use crate::sort::{Entry, Spread, sort};
use crate::tasks::run_tasks;
use crate::tree::enclose;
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

        entries.clear();
        for (first, part) in (0..).step_by(PART_LEN).zip(&*parts) {
            entries.extend((first..first + part.items.len() as u32).map(Entry::new));
        }
        let parts: Vec<&[(T, Aabb<N>)]> = parts.iter().map(|part| &part.items[..]).collect();
        let parts = &parts[..];
        let numbered = move |n: u32| &parts[n as usize / PART_LEN][n as usize % PART_LEN];
        sort(entries, scratch, &spread, &move |number| numbered(number).1);

        match entries.first() {
            Some(first) => self.items.resize(count, numbered(first.number()).0),
            None => self.items.clear(),
        }
        let [leaves, parents] = self.tree.resize(count);
        let items = entries.chunks(PART_LEN).zip(self.items.chunks_mut(PART_LEN));
        let nodes =
            leaves.chunks_mut(PART_LEN / LANES).zip(parents.chunks_mut(PART_LEN / LANES / LANES));
        run_tasks(items.zip(nodes), |((entries, items), (leaves, parents))| {
            let groups = entries.chunks(LANES).zip(items.chunks_mut(LANES));
            for (leaf, (entries, items)) in leaves.iter_mut().zip(groups) {
                if entries.len() < LANES {
                    *leaf = Node::EMPTY;
                }
                for (lane, (entry, item)) in (0..LANES).zip(entries.iter().zip(items)) {
                    let (value, bounds) = numbered(entry.number());
                    *item = *value;
                    leaf.set(lane, bounds);
                }
            }
            enclose(leaves, parents);
        });
        self.tree.enclose_parents();
    }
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
