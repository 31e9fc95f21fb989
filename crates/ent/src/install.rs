//! Replacing all of a store's rows with those of a snapshot or a save, with no user code in between.

use alloc::vec::Vec;

use shoal_chunk::{Page, PageKind};
use shoal_colstore::{SparseSet, Table};
use shoal_ids::{ChunkId, ComponentId, Entity, TableId, Tick};

use crate::{Store, Values};

/// One chunk of the new contents.
pub(crate) struct PlannedChunk {
    /// A live chunk that has the same rows, and so needs no addresses rewritten.
    pub(crate) kept: Option<ChunkId>,
    pub(crate) len: usize,
    pub(crate) moved: Tick,
    /// The ids, then the columns in any order, each with the identity to give it.
    pub(crate) pages: Vec<(PlannedPage, u64)>,
}

pub(crate) enum PlannedPage {
    /// The kept chunk's page of this component.
    Kept(ComponentId),
    Fresh(Values),
    /// Ids that get their page only as it is installed, so that it is in cache for the addresses.
    Ids(Vec<Entity>),
}

impl PlannedPage {
    fn component(&self) -> ComponentId {
        match self {
            Self::Kept(component) => *component,
            Self::Fresh(values) => values.component(),
            Self::Ids(_) => PageKind::IDS.component(),
        }
    }
}

/// What becomes of the transient values that the store has.
#[derive(Clone, Copy)]
pub(crate) enum Transients<'a> {
    Drop,
    /// They stay on the entities that are still alive, but for these.
    KeepExcept(&'a [Entity]),
}

/// Whether the table has chunks, and they are not marked in `untouched`.
pub(crate) fn is_touched(table: &Table, untouched: &[bool]) -> bool {
    table.chunks().first().is_some_and(|first| untouched.get(first.index()) != Some(&true))
}

impl Store {
    /// Makes `plan` the contents, beside the tables whose chunks are marked `untouched`, which stay.
    ///
    /// # Safety
    /// The caller has just set the id pool. The new contents agree with that pool in the ways that
    /// [`Store::load`] checks, and their components are this store's.
    /// No chunk is kept twice, and each keeps its ids page and is not untouched.
    pub(crate) unsafe fn install(
        &mut self,
        plan: Vec<PlannedChunk>,
        untouched: &[bool],
        transients: Transients<'_>,
    ) {
        let now = self.begin_change();
        self.epoch += 1;

        // Dropped last, when the store is whole again.
        let mut to_drop = Vec::new();
        let mut kept = alloc::vec![false; self.rows.arena().chunks().len()];
        plan.iter().filter_map(|planned| planned.kept).for_each(|id| kept[id.index()] = true);

        let keep_transient = matches!(transients, Transients::KeepExcept(_));
        let has_transients = keep_transient && self.transient_sets().next().is_some();
        let (mut detached, mut maybe_dead) = (Vec::new(), Vec::new());
        for id in self
            .take_all_chunks(keep_transient, &kept, untouched)
            .into_iter()
            .filter(|id| !kept[id.index()])
        {
            let (book, arena, _) = self.rows.parts_mut();
            let len = arena[id].len();
            if arena[id].table() != SparseSet::TABLE {
                book.remove_many(arena[id].entities());
                if has_transients {
                    maybe_dead.extend_from_slice(arena[id].entities());
                }
            }
            // SAFETY: the ids page stays, and the others' rows are written and now in no table.
            unsafe {
                arena[id].edit_pages(|pages| detached.extend(pages.drain(1..)));
                arena.release(id);
                self.discard_pages(&mut detached, len, &mut to_drop);
            }
        }
        for planned in plan {
            // SAFETY: the caller vouches for the plan.
            unsafe { self.install_chunk(planned, &mut detached, &mut to_drop) };
        }
        self.len = self.rows.catalog().tables().iter().map(|table| table.len()).sum();
        if let Transients::KeepExcept(replaced) = transients {
            self.remove_transients(replaced, &maybe_dead, now);
        }
        self.recorder.to_drop.drop_all();
    }

    /// The archetypes that [are touched](is_touched), in visiting order.
    pub(crate) fn touched_archetypes(&self, untouched: &[bool]) -> Vec<TableId> {
        let catalog = self.rows.catalog();
        let touched = catalog.tables().iter().filter(|table| is_touched(table, untouched));
        let mut ids: Vec<_> = touched.map(Table::id).collect();
        catalog.sort(&self.registry, &mut ids);
        ids
    }

    fn take_all_chunks(
        &mut self,
        keep_transient: bool,
        kept: &[bool],
        untouched: &[bool],
    ) -> Vec<ChunkId> {
        let sets = self.sparse.iter().filter(|set| is_touched(set.table(), untouched));
        let mut sets: Vec<_> = sets.map(|set| set.column().component()).collect();
        sets.retain(|&component| !(keep_transient && self.is_transient(component)));

        let mut chunks = Vec::new();
        // By name, since values are dropped in this order.
        for table in self.touched_archetypes(untouched) {
            chunks.extend(self.rows.catalog_mut()[table].take_chunks());
        }
        for component in sets {
            let set = self.sparse.open(&self.registry, component);
            chunks.extend(set.take_chunks(self.rows.arena(), &|id| kept[id.index()]));
        }
        chunks
    }

    /// # Safety
    /// As for [`Self::install`], for one chunk, with every chunk that is replaced out of the way.
    unsafe fn install_chunk(
        &mut self,
        mut planned: PlannedChunk,
        detached: &mut Vec<Page>,
        to_drop: &mut Vec<Values>,
    ) {
        let components: Vec<_> =
            planned.pages[1..].iter().map(|(page, _)| page.component()).collect();
        let sparse = components
            .first()
            .copied()
            .filter(|&id| !self.registry.descriptor(id).storage().is_table());
        let (book, arena, catalog) = self.rows.parts_mut();
        let table = sparse.is_none().then(|| catalog.table_of(&self.registry, components));
        if let Some(table) = table {
            planned.pages[1..].sort_by_key(|(page, _)| catalog[table].page_of(page.component()));
        }
        let mut ids = match &planned.pages[0].0 {
            PlannedPage::Ids(entities) => Some(Values::of_entities(entities, arena.pool_mut())),
            _ => None,
        };
        let identities: Vec<u64> = planned.pages.iter().map(|&(_, identity)| identity).collect();
        let id = planned.kept.unwrap_or_else(|| arena.allocate());
        let chunk = &mut arena[id];
        let old_len = chunk.len();
        // SAFETY: the ids come first, and every page holds the planned rows, which are those in
        // use if the chunk is kept. Kept pages are there to be found, so nothing unwinds.
        unsafe {
            chunk.edit_pages(|pages| {
                detached.append(pages);
                pages.extend(planned.pages.into_iter().filter_map(|(page, _)| match page {
                    PlannedPage::Fresh(values) => Some(values.into_page()),
                    PlannedPage::Ids(_) => ids.take().map(Values::into_page),
                    PlannedPage::Kept(component) => {
                        let place =
                            detached.iter().position(|page| page.kind().component() == component);
                        place.map(|place| detached.remove(place))
                    }
                }));
            });
            chunk.set_len(planned.len, planned.moved);
        }
        chunk.clear_stale_identities();
        // SAFETY: each page was kept or cloned as the copy that its planned identity names.
        chunk
            .pages()
            .iter()
            .zip(identities)
            .for_each(|(page, identity)| unsafe { page.set_identity(identity) });
        if let Some(table) = table {
            if planned.kept.is_none() {
                book.insert_run(chunk.entities(), id, 0);
            }
            catalog[table].append_chunk(arena, id);
        } else if let Some(component) = sparse {
            let new_owners = if planned.kept.is_some() { &[] } else { arena[id].entities() };
            self.sparse.open_for(&self.registry, component, arena, new_owners).append_chunk(
                arena,
                id,
                planned.kept.is_some(),
            );
        }
        // SAFETY: the pages left over held the chunk's old rows, and are in no table.
        unsafe { self.discard_pages(detached, old_len, to_drop) };
    }

    /// # Safety
    /// Each page holds `len` values, which the caller gives up.
    unsafe fn discard_pages(
        &mut self,
        pages: &mut Vec<Page>,
        len: usize,
        to_drop: &mut Vec<Values>,
    ) {
        for page in pages.drain(..) {
            let descriptor = (page.kind() != PageKind::IDS)
                .then(|| self.registry.descriptor(page.kind().component()));
            match descriptor.filter(|descriptor| descriptor.drop_fn().is_some()) {
                // SAFETY: the page is that component's, and the caller gives up its values.
                Some(descriptor) => to_drop.push(unsafe { Values::own(page, len, descriptor) }),
                None => self.rows.arena_mut().pool_mut().give(page),
            }
        }
    }

    /// The transient components that have values.
    fn transient_sets(&self) -> impl Iterator<Item = ComponentId> {
        let occupied = self.sparse.iter().filter(|set| !set.table().is_empty());
        occupied.map(|set| set.column().component()).filter(|&id| self.is_transient(id))
    }

    /// Sets aside the transient values of `replaced`, and of those of `maybe_dead` that are dead.
    fn remove_transients(&mut self, replaced: &[Entity], maybe_dead: &[Entity], now: Tick) {
        for component in self.transient_sets().collect::<Vec<_>>() {
            let set = self.sparse.open(&self.registry, component);
            let is_dead = |&entity: &Entity| self.rows.book().get(entity).is_none();
            // Either list has every dead owner, so the shorter one is searched.
            let dead: Vec<Entity> = if set.table().len() < maybe_dead.len() {
                let owners =
                    set.table().chunks().iter().flat_map(|&id| self.rows.arena()[id].entities());
                owners.copied().filter(is_dead).collect()
            } else {
                maybe_dead.iter().copied().filter(is_dead).collect()
            };
            for &owner in replaced.iter().chain(&dead) {
                let Some(at) = set.locate(owner) else { continue };
                self.restore_marks.note_removed(component, owner);
                let value = self.rows.arena()[at.chunk()].pages()[1].row(at.row()).cast_const();
                // SAFETY: the set's index names a written row, which is removed next.
                unsafe {
                    self.recorder.to_drop.take(set.column(), 1, core::iter::once(value));
                    set.remove(self.rows.arena_mut(), owner, at, now);
                }
            }
        }
    }
}
