//! Indexing links that arrived as stored values, which may have come from a damaged file.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashSet;
use shoal_comp::Registry;
use shoal_ent::{NoSuchEntity, OwnedChunk, Store};
use shoal_ids::{ComponentId, Entity};

use crate::graph::{IN, OUT};
use crate::outgoing::{CutData, Kind, StoredLink};
use crate::{LinkError, Relations};

impl Relations {
    /// Indexes the store's links afresh. Any that break their kind's rules are cut.
    ///
    /// This sorts all links.
    ///
    /// ```
    /// # use shoal_ent::Store;
    /// # use shoal_macros::Relation;
    /// # use shoal_rel::Relations;
    /// # let (mut store, mut relations) = (Store::new(), Relations::new());
    /// # #[derive(Relation, Clone, Debug, PartialEq)]
    /// # struct Owes(u32);
    /// let [ann, bob] = [store.spawn(()), store.spawn(())];
    /// relations.link(&mut store, ann, bob, Owes(5)).unwrap();
    /// let (mut fork, mut forked) = (store.fork().unwrap(), Relations::new());
    /// forked.rebuild(&mut fork);
    /// assert_eq!(forked.view::<Owes>(&fork).target(ann), Some(bob));
    /// ```
    pub fn rebuild(&mut self, store: &mut Store) {
        self.reindex(store, true);
        self.start_edition();
    }

    /// Follows the store back to a snapshot of that [`edition`](Self::edition). It costs nothing
    /// if no link has changed since.
    pub fn restore(&mut self, store: &mut Store, edition: u64) {
        if core::mem::replace(&mut self.edition, edition) != edition {
            self.reindex(store, false);
        }
    }

    fn reindex(&mut self, store: &mut Store, check: bool) {
        self.kinds.iter_mut().for_each(|of_kind| of_kind.graph.clear());
        let mut cut_data = CutData::new();
        for (component, kind) in kinds(store.registry()) {
            let chunks = store.sparse_sets().get(component).map(|set| set.table().chunks());
            let chunks = chunks.into_iter().flatten().map(|&id| &store.rows().arena()[id]);
            let sources: Vec<Entity> = chunks.flat_map(|chunk| chunk.entities()).copied().collect();
            self.index(store, kind, &sources, check.then_some(&mut cut_data));
        }
    }

    /// As [`rebuild`](Self::rebuild), for new entities whose links name only each other.
    pub fn adopt(&mut self, store: &mut Store, entities: &[Entity]) {
        let mut cut_data = CutData::new();
        for (_, kind) in kinds(store.registry()) {
            self.index(store, kind, entities, Some(&mut cut_data));
        }
        self.start_edition();
    }

    /// Finds the first link that breaks its kind's rules, in chunks that are about to be loaded.
    /// A target outside the chunks breaks them only if they are `complete`.
    #[doc(hidden)]
    pub fn check(
        registry: &Registry,
        chunks: &mut [OwnedChunk],
        complete: bool,
    ) -> Result<(), LinkError> {
        for (component, kind) in kinds(registry) {
            let mut records = Vec::new();
            for OwnedChunk { entities, columns, .. } in &mut *chunks {
                for column in columns.iter_mut().filter(|column| column.component() == component) {
                    (kind.read_column)(column, entities, &mut records);
                }
            }
            let listed =
                chunks.iter().filter(|_| (complete || kind.symmetric) && !records.is_empty());
            let alive: HashSet<Entity> =
                listed.flat_map(|chunk| &chunk.entities).copied().collect();
            let violations =
                violations(kind, &mut records, &|end| !complete || alive.contains(&end));
            // The way back from a target outside the chunks cannot be among them.
            let counts = |error: &LinkError| !matches!(error, LinkError::OneWay { to, .. } if !alive.contains(to));
            violations.into_iter().map(|(_, error)| error).find(counts).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Given `cut_data`, this first cuts the links that break the rules.
    fn index(
        &mut self,
        store: &mut Store,
        kind: Kind,
        sources: &[Entity],
        cut_data: Option<&mut CutData>,
    ) {
        let mut records = Vec::new();
        (kind.read)(store, sources, &mut records);
        if let Some(cut_data) = cut_data
            && let mut violations = violations(kind, &mut records, &|end| store.contains(end))
            && !violations.is_empty()
        {
            // From the last position down, so that no cut moves a link that is still to be cut.
            violations.sort_by_key(|(link, _)| core::cmp::Reverse(link.position));
            for (link, _) in violations {
                (kind.cut)(store, link.ends[OUT], link.position, cut_data);
            }
            records.clear();
            (kind.read)(store, sources, &mut records);
        }
        if !records.is_empty() {
            let index = self.open(kind);
            self.extend(index, &records);
        }
    }
}

/// The kinds that the registry knows, by name.
fn kinds(registry: &Registry) -> Vec<(ComponentId, Kind)> {
    let found = registry.iter().filter_map(|(id, descriptor)| Some((id, *descriptor.slot()?)));
    let mut kinds: Vec<(ComponentId, Kind)> = found.collect();
    kinds.sort_by_key(|(_, kind)| kind.name);
    kinds
}

/// The links without which the rest obey the kind's rules.
fn violations(
    kind: Kind,
    records: &mut Vec<StoredLink>,
    alive: &dyn Fn(Entity) -> bool,
) -> Vec<(StoredLink, LinkError)> {
    let (relation, mut violations) = (kind.name, Vec::new());
    records.sort_unstable_by_key(|link| (link.ends, link.position));
    let mut last = None::<[Entity; 2]>;
    records.retain(|&link| {
        let [from, to] = link.ends;
        let violation = if !alive(to) {
            NoSuchEntity::new(to).into()
        } else if last.is_some_and(|last| last[OUT] == from && (kind.exclusive || last[IN] == to)) {
            LinkError::Surplus { relation, from }
        } else {
            last = Some(link.ends);
            return true;
        };
        violations.push((link, violation));
        false
    });
    if kind.symmetric {
        for &link @ StoredLink { ends: [from, to], .. } in records.iter() {
            if records.binary_search_by_key(&[to, from], |link| link.ends).is_err() {
                violations.push((link, LinkError::OneWay { relation, from, to }));
            }
        }
    }
    if kind.acyclic {
        back_links(records, |link @ StoredLink { ends: [from, to], .. }| {
            violations.push((link, LinkError::Cycle { relation, from, to }));
        });
    }
    violations
}

/// Reports a link of every cycle, by a depth-first search of links that are sorted by source.
fn back_links(records: &[StoredLink], mut report: impl FnMut(StoredLink)) {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        OnPath,
        Done,
    }

    // A source is known by the index of its first link.
    let leaves = |at: usize, source| records.get(at).filter(|link| link.ends[OUT] == source);
    let mut visits = vec![Visit::NotYet; records.len()];
    let mut path = Vec::new();
    for start in 0..records.len() {
        let is_first = start == 0 || leaves(start - 1, records[start].ends[OUT]).is_none();
        if is_first && visits[start] == Visit::NotYet {
            visits[start] = Visit::OnPath;
            path.push((start, start));
        }
        while let Some((source, next)) = path.pop() {
            let Some(&link) = leaves(next, records[source].ends[OUT]) else {
                visits[source] = Visit::Done;
                continue;
            };
            path.push((source, next + 1));
            let target = records.partition_point(|other| other.ends[OUT] < link.ends[IN]);
            match leaves(target, link.ends[IN]).map(|_| visits[target]) {
                Some(Visit::OnPath) => report(link),
                Some(Visit::NotYet) => {
                    visits[target] = Visit::OnPath;
                    path.push((target, target));
                }
                Some(Visit::Done) | None => {}
            }
        }
    }
}
