//! Following links, one step or many.

use hashbrown::HashSet;
use shoal_ids::Entity;
use shoal_reg::WorldReader;
use shoal_rel::{LinkIndex, Neighbors};

use super::table::{Column, Table};
use crate::compile::{End, Kind, Reach, Variable};
use crate::error::Result;
use crate::limits::Meter;

/// The links of one kind, or of every kind.
pub(super) struct Links<'w>(Vec<LinkIndex<'w>>);

impl<'w> Links<'w> {
    pub(super) fn new(world: WorldReader<'w>, kind: Kind) -> Self {
        let index = |component| world.link_index(component);
        Self(match kind {
            Some(component) => vec![index(component)],
            None => world.link_components().map(index).filter(|links| !links.is_empty()).collect(),
        })
    }

    #[inline]
    pub(super) fn contains(&self, source: Entity, target: Entity) -> bool {
        self.0.iter().any(|links| links.contains(source, target))
    }

    /// What is at the other end of each link that has `entity` at `end`. Two kinds may repeat one.
    #[inline]
    pub(super) fn neighbors(&self, entity: Entity, end: End) -> impl Iterator<Item = Entity> {
        self.0.iter().flat_map(move |&links| neighbors(links, entity, end))
    }

    /// Gives the variable at the far end each entity that is linked to the one at `from`.
    pub(super) fn follow(
        &self,
        table: &mut Table,
        ends: [Variable; 2],
        from: End,
        meter: &mut Meter,
    ) -> Result<()> {
        let (known, unknown) = (from.of(ends), from.other().of(ends));
        match self.0[..] {
            [links] if from == End::Source && links.is_exclusive() => {
                let targets: Column =
                    table.column(known).iter().map(|&it| links.target(it?)).collect();
                let is_complete = targets.iter().all(Option::is_some);
                meter.charge(targets.len())?;
                table.set_column(unknown, targets);
                if is_complete {
                    return Ok(());
                }
                table.retain(meter, |table, row, _| Ok(table.get(unknown, row).is_some()))
            }
            [links] => follow_lists(links, table, ends, from, meter),
            // Rows that repeat are merged when the result is sorted.
            _ => table.expand(unknown, meter, |table, row, found, _| {
                if let Some(entity) = table.get(known, row) {
                    found.extend(self.neighbors(entity, from).map(Some));
                }
                Ok(())
            }),
        }
    }
}

/// Takes one link at a time from each of several rows' lists. A step along one list has to wait for
/// the one before, whereas the cache misses of different lists overlap.
fn follow_lists(
    links: LinkIndex<'_>,
    table: &mut Table,
    ends: [Variable; 2],
    from: End,
    meter: &mut Meter,
) -> Result<()> {
    const LISTS_AT_ONCE: usize = 32;
    let (mut rows, mut found, mut lists) = (Vec::new(), Column::new(), Vec::new());
    for (block, first) in
        table.column(from.of(ends)).chunks(LISTS_AT_ONCE).zip((0_u32..).step_by(LISTS_AT_ONCE))
    {
        let list =
            |(entity, row): (&Option<Entity>, u32)| Some((row, neighbors(links, (*entity)?, from)));
        lists.extend(block.iter().zip(first..).filter_map(list));
        while !lists.is_empty() {
            lists.retain_mut(|(row, list)| {
                let Some(entity) = list.next() else { return false };
                rows.push(*row);
                found.push(Some(entity));
                true
            });
            meter.charge(lists.len())?;
        }
    }
    table.select(&rows, meter)?;
    table.set_column(from.other().of(ends), found);
    Ok(())
}

#[inline]
fn neighbors(links: LinkIndex<'_>, entity: Entity, end: End) -> Neighbors<'_> {
    if end == End::Source { links.targets(entity) } else { links.sources(entity) }
}

/// Finds all that an entity reaches along links, or all that reach it.
pub(super) struct Walker<'w> {
    world: WorldReader<'w>,
    links: Links<'w>,
    from: End,
    reach: Reach,
    to_expand: Vec<Entity>,
    seen: HashSet<Entity>,
}

impl<'w> Walker<'w> {
    /// The units of work that one link of a walk counts as, since it takes a hash lookup.
    const LINK_COST: usize = 4;

    pub(super) fn new(world: WorldReader<'w>, kind: Kind, from: End, reach: Reach) -> Self {
        let links = Links::new(world, kind);
        Self { world, links, from, reach, to_expand: Vec::new(), seen: HashSet::new() }
    }

    /// Calls `found` once with each entity at the far end of a walk from `start`.
    pub(super) fn walk(
        &mut self,
        start: Entity,
        meter: &mut Meter,
        mut found: impl FnMut(Entity),
    ) -> Result<()> {
        // Clearing costs the set's capacity, which one long walk must not leave to many short ones.
        self.seen.clear();
        self.seen.shrink_to(64);
        match (self.reach, self.from) {
            (Reach::AnyNumber, _) => {
                self.seen.insert(start);
                found(start);
            }
            (Reach::Nearest(held), End::Target) if !self.world.has_by_id(start, held) => {
                return Ok(());
            }
            _ => {}
        }
        self.to_expand.push(start);
        while let Some(entity) = self.to_expand.pop() {
            for next in self.links.neighbors(entity, self.from) {
                meter.charge(Self::LINK_COST)?;
                if !self.seen.insert(next) {
                    continue;
                }
                let (is_found, goes_on) = match self.reach {
                    Reach::Nearest(held) => {
                        let is_holder = self.world.has_by_id(next, held);
                        (is_holder || self.from == End::Target, !is_holder)
                    }
                    Reach::OnceOrMore | Reach::AnyNumber => (true, true),
                };
                if is_found {
                    found(next);
                }
                self.to_expand.extend(goes_on.then_some(next));
            }
        }
        Ok(())
    }
}
