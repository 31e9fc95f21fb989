//! What differs between two states of a store, found at a cost that follows the difference.
//!
//! Patches, restores and whatever is derived from rows all read this. Pages that have the same
//! identity on both sides are skipped unread, and the rows of the others are paired by entity.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;
use shoal_ids::Entity;

use crate::{ChunkView, ColumnView, TableView};

/// Two states, each as its archetypes and its sparse sets. They need not be of one store.
#[derive(Clone, Copy, Debug)]
pub struct Delta<'a> {
    before: [&'a [TableView<'a>]; 2],
    after: [&'a [TableView<'a>]; 2],
}

/// The pages of one component that only one of the two states has.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ColumnDelta<'a> {
    /// Each page of the first state, with its entities.
    pub before: Vec<(&'a [Entity], &'a ColumnView<'a>)>,
    /// Each page of the second state, with its entities.
    pub after: Vec<(&'a [Entity], &'a ColumnView<'a>)>,
}

/// One entity's value of a component, which may differ. At least one side has it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RowDelta<'a> {
    /// The entity.
    pub entity: Entity,
    /// The column and row of its value in the first state.
    pub before: Option<(&'a ColumnView<'a>, usize)>,
    /// The column and row of its value in the second state.
    pub after: Option<(&'a ColumnView<'a>, usize)>,
}

impl<'a> Delta<'a> {
    /// Each side is `[tables, sparse_sets]`, from a state's contents.
    pub fn new(before: [&'a [TableView<'a>]; 2], after: [&'a [TableView<'a>]; 2]) -> Self {
        Self { before, after }
    }

    /// The entities that are alive only before, and those that are alive only after, each in their
    /// own state's visiting order.
    pub fn entities(&self) -> (Vec<Entity>, Vec<Entity>) {
        let ids = |tables| chunks(tables).map(|chunk| (chunk.identity, chunk.entities)).collect();
        let [before, after] = unshared([ids(self.before[0]), ids(self.after[0])]);
        let (mut despawned, mut spawned) = (Vec::new(), Vec::new());
        pair_rows(&before, &after, |entity, before, after| match (before, after) {
            (Some(_), None) => despawned.push(entity),
            (None, _) => spawned.push(entity),
            _ => {}
        });
        (despawned, spawned)
    }

    /// The components that have any page on one side only. `key` says which columns are wanted,
    /// and which are of one component: by id within one store, or by name between two.
    pub fn columns<K: Ord>(
        &self,
        mut key: impl FnMut(&'a ColumnView<'a>) -> Option<K>,
    ) -> BTreeMap<K, ColumnDelta<'a>> {
        let pages = [self.before, self.after].map(|side| {
            let mut pages = Vec::new();
            for chunk in side.into_iter().flat_map(chunks) {
                let keyed = chunk.columns.iter().filter_map(|column| Some((key(column)?, column)));
                pages.extend(
                    keyed.map(|(key, column)| (column.identity(), (key, (chunk.entities, column)))),
                );
            }
            pages
        });
        let ([before, after], mut columns) =
            (unshared(pages), BTreeMap::<K, ColumnDelta<'_>>::new());
        before
            .into_iter()
            .for_each(|(key, page)| columns.entry(key).or_default().before.push(page));
        after.into_iter().for_each(|(key, page)| columns.entry(key).or_default().after.push(page));
        columns
    }
}

impl<'a> ColumnDelta<'a> {
    /// Visits each entity of these pages once: first the rows of `after` in order, then the rows
    /// that only `before` has. Values are not compared, so most may well be equal.
    #[inline]
    pub fn for_each_row(&self, mut visit: impl FnMut(RowDelta<'a>)) {
        let [before, after] = [&self.before, &self.after]
            .map(|pages| Vec::from_iter(pages.iter().map(|page| page.0)));
        pair_rows(&before, &after, |entity, before, after| {
            let before = before.map(|(page, row)| (self.before[page].1, row));
            visit(RowDelta {
                entity,
                before,
                after: after.map(|(page, row)| (self.after[page].1, row)),
            });
        });
    }
}

fn chunks<'a>(tables: &'a [TableView<'a>]) -> impl Iterator<Item = &'a ChunkView<'a>> {
    tables.iter().flat_map(|table| &table.chunks)
}

/// Leaves out the pages whose identity is on both sides. A column's identity covers its entities,
/// since moving any row clears the identities of the whole chunk.
fn unshared<T>(sides: [Vec<(Option<u64>, T)>; 2]) -> [Vec<T>; 2] {
    let mut seen_on = HashMap::<u64, u8>::with_capacity(sides[0].len());
    for (pages, side) in sides.iter().zip([1, 2]) {
        pages
            .iter()
            .filter_map(|page| page.0)
            .for_each(|identity| *seen_on.entry(identity).or_default() |= side);
    }
    sides.map(|pages| {
        let own =
            pages.into_iter().filter(|page| page.0.is_none_or(|identity| seen_on[&identity] != 3));
        own.map(|page| page.1).collect()
    })
}

/// A page's index in its list, and a row in it.
type Place = (usize, usize);

/// Visits each entity with its place on each side. Most rows stay where they are, so pages that start
/// with the same entity are compared row by row, and only the rows left over are looked up.
#[inline]
pub(crate) fn pair_rows(
    before: &[&[Entity]],
    after: &[&[Entity]],
    mut visit: impl FnMut(Entity, Option<Place>, Option<Place>),
) {
    let (partners, moved) = match_pages(before, after);
    let mut unpaired: HashMap<Entity, Place> = moved.iter().copied().collect();
    for (page, (entities, partner)) in after.iter().zip(partners).enumerate() {
        let (old_page, old) = partner.map_or((0, &[][..]), |index| (index, before[index]));
        for (row, &entity) in entities.iter().enumerate() {
            let was = if old.get(row) == Some(&entity) {
                Some((old_page, row))
            } else {
                unpaired.remove(&entity)
            };
            visit(entity, was, Some((page, row)));
        }
    }
    for (entity, place) in moved.into_iter().filter(|(entity, _)| unpaired.contains_key(entity)) {
        visit(entity, Some(place), None);
    }
}

/// For each page of `after`, the page of `before` that starts with the same entity; and the rows
/// of `before` that are not at the same row of such a partner.
fn match_pages(
    before: &[&[Entity]],
    after: &[&[Entity]],
) -> (Vec<Option<usize>>, Vec<(Entity, Place)>) {
    let by_first: HashMap<_, _> =
        after.iter().enumerate().map(|(index, page)| (page.first(), index)).collect();
    let (mut partners, mut moved) = (alloc::vec![None; after.len()], Vec::new());
    for (page, entities) in before.iter().enumerate() {
        let partner =
            by_first.get(&entities.first()).inspect(|&&index| partners[index] = Some(page));
        let new = partner.map_or(&[][..], |&index| after[index]);
        let rows =
            entities.iter().enumerate().filter(|&(row, entity)| new.get(row) != Some(entity));
        moved.extend(rows.map(|(row, &entity)| (entity, (page, row))));
    }
    (partners, moved)
}
