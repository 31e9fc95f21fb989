//! Copies of a store that share the pages which did not change.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use shoal_chunk::{Chunk, Page, PageKind, PagePool};
use shoal_colstore::{SparseSet, Table};
use shoal_comp::Registry;
use shoal_ids::{ChunkId, Entity, TableId, Tick};

use crate::id_copy::IdCopy;
use crate::id_state::IdState;
use crate::install::{PlannedChunk, PlannedPage, Transients, is_touched};
use crate::timeline::TimelinesCopy;
use crate::{
    ChunkView, ColumnView, Contents, PagedContents, SnapshotError, Store, TableView, Values,
};

/// A store's entities, components, stamps and id pool at one moment. Clones share everything.
#[derive(Clone, Debug)]
pub struct Snapshot {
    store: u64,
    /// Later than every stamp in it.
    next_tick: Tick,
    registry: Arc<Registry>,
    ids: Arc<IdCopy>,
    timelines: Arc<TimelinesCopy>,
    rows: Arc<RowsCopy>,
}

/// Three flat lists, so that a small table costs no allocation but those of its pages.
#[derive(Debug, Default)]
struct RowsCopy {
    /// The archetypes, then the sparse sets.
    tables: Vec<TableCopy>,
    chunks: Vec<ChunkCopy>,
    /// A copy's identity never changes.
    pages: Vec<Arc<Values>>,
}

#[derive(Debug)]
struct TableCopy {
    /// Where to look for the live table. After a `shrink` another may be there, whose pages differ.
    id: TableId,
    chunks: Range<usize>,
}

#[derive(Debug)]
struct ChunkCopy {
    moved: Tick,
    /// The ids, then the columns.
    pages: Range<usize>,
}

/// Which of a store's tables are as in one of its snapshots.
pub(crate) struct TableComparison<'a> {
    pub(crate) snapshot: &'a Snapshot,
    /// By chunk, whether its whole table is as in the snapshot.
    pub(crate) untouched: Vec<bool>,
    /// The snapshot's other tables.
    differing: Vec<&'a TableCopy>,
}

/// The copies of pages that a store's next snapshot can share with its last. They are held weakly,
/// so this keeps no page alive. It has nothing to do with links between entities.
#[derive(Debug, Default)]
pub struct SnapshotLinks {
    copies: HashMap<u64, Weak<Values>>,
    /// The snapshot whose pages those are.
    rows: Weak<RowsCopy>,
    ids: Weak<IdCopy>,
    /// Every table in visiting order, after the store and the catalog's generation that it is of.
    order: ((u64, u64), Vec<TableId>),
    /// The store that the registry was cloned from.
    registry: Option<(u64, Arc<Registry>)>,
}

impl Snapshot {
    /// A view of what it holds.
    pub fn contents(&self) -> Contents<'_> {
        self.paged_contents().with_pool(self.ids.pool())
    }

    /// As [`contents`](Self::contents), at a cost that does not grow with the free list's length.
    #[doc(hidden)]
    pub fn paged_contents(&self) -> PagedContents<'_> {
        let view = |table| self.view_table(table);
        let tables = &self.rows.tables;
        let (archetypes, sets) =
            tables.split_at(tables.partition_point(|it| it.id != SparseSet::TABLE));
        let full_pages = self.ids.full_pages.iter();
        PagedContents {
            registry: &self.registry,
            slots: self.ids.slots,
            free_pages: full_pages.map(|page| (page.identity, &*page.handles)).collect(),
            free_rest: &self.ids.last_page,
            reserved: &self.ids.reserved,
            tables: archetypes.iter().map(view).collect(),
            sparse_sets: sets.iter().map(view).collect(),
        }
    }

    /// Whether it was taken of `store`, and so can be restored there.
    pub fn is_of(&self, store: &Store) -> bool {
        self.store == store.id()
    }

    /// The bytes of the pages that it holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: Option<&Snapshot>) -> usize {
        let shared: hashbrown::HashSet<u64> =
            other.iter().flat_map(|other| other.pages()).map(|copy| copy.page.identity()).collect();
        self.pages()
            .filter(|copy| !shared.contains(&copy.page.identity()))
            .map(|copy| copy.page.bytes())
            .sum()
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn next_tick(&self) -> Tick {
        self.next_tick
    }

    fn pages(&self) -> impl Iterator<Item = &Arc<Values>> {
        self.rows.pages.iter()
    }

    fn chunks(&self, table: &TableCopy) -> &[ChunkCopy] {
        &self.rows.chunks[table.chunks.clone()]
    }

    fn pages_of(&self, chunk: &ChunkCopy) -> &[Arc<Values>] {
        &self.rows.pages[chunk.pages.clone()]
    }

    fn view_table(&self, table: &TableCopy) -> TableView<'_> {
        TableView::new(self.chunks(table).iter().map(|chunk| self.view(chunk)).collect())
    }

    fn view<'a>(&'a self, chunk: &'a ChunkCopy) -> ChunkView<'a> {
        let copies = self.pages_of(chunk);
        let pages = copies.iter().map(|copy| &copy.page);
        // SAFETY: the copies are whole, are of this registry's components, and are never written.
        unsafe { ChunkView::new(&self.registry, pages, copies[0].len, chunk.moved) }
    }
}

impl SnapshotLinks {
    /// Knows no copy yet, so the next snapshot copies every page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets the copies that no snapshot holds any more.
    #[doc(hidden)]
    pub fn shrink(&mut self) {
        self.copies.retain(|_, copy| copy.strong_count() > 0);
        self.copies.shrink_to_fit();
        self.order = Default::default();
    }

    fn remember(&mut self, snapshot: &Snapshot) {
        if self.rows.as_ptr() != Arc::as_ptr(&snapshot.rows) {
            self.copies.clear();
            self.copies
                .extend(snapshot.pages().map(|copy| (copy.page.identity(), Arc::downgrade(copy))));
            self.rows = Arc::downgrade(&snapshot.rows);
        }
        self.ids = Arc::downgrade(&snapshot.ids);
    }

    /// Brings the order of the tables up to date. Names are compared only when there is a new table.
    fn order_tables(&mut self, store: &Store) {
        let (catalog, (of, order)) = (store.rows.catalog(), &mut self.order);
        let now = (store.id(), catalog.generation());
        if core::mem::replace(of, now) != now {
            order.clear();
        }
        if order.len() < catalog.tables().len() {
            order.extend(catalog.tables()[order.len()..].iter().map(Table::id));
            catalog.sort(&store.registry, order);
        }
    }
}

impl Store {
    /// Copies the store, but for its transient components. Pages that were not written since the
    /// last snapshot or restore with these `links` are shared with that snapshot.
    pub fn snapshot(&self, links: &mut SnapshotLinks) -> Result<Snapshot, SnapshotError> {
        // The next write must have a later stamp than any here, so that a restore can tell them apart.
        self.advance_tick();
        let catalog = self.rows.catalog();
        links.order_tables(self);
        let archetypes = links.order.1.iter().map(|&id| &catalog[id]).filter(|it| !it.is_empty());
        let mut rows = RowsCopy::default();
        rows.pages.reserve(links.copies.len());
        for table in archetypes.chain(self.non_transient_sets()) {
            let first = rows.chunks.len();
            for &id in table.chunks() {
                rows.chunks.push(self.copy_chunk(
                    &self.rows.arena()[id],
                    links,
                    &mut rows.pages,
                )?);
            }
            rows.tables.push(TableCopy { id: table.id(), chunks: first..rows.chunks.len() });
        }

        let known = links.registry.take().filter(|(store, registry)| {
            *store == self.id() && registry.iter().len() == self.registry.iter().len()
        });
        let known = known.unwrap_or_else(|| (self.id(), Arc::new(self.registry.clone())));
        let snapshot = Snapshot {
            store: self.id(),
            next_tick: self.tick(),
            registry: links.registry.insert(known).1.clone(),
            ids: IdCopy::of(self.ids.get(), links.ids.upgrade()),
            timelines: Arc::new(self.ids.get().timelines.copy()),
            rows: Arc::new(rows),
        };
        links.remember(&snapshot);
        Ok(snapshot)
    }

    /// Goes back to a snapshot of this store, copying only the pages that differ.
    ///
    /// Transient values stay on the entities that are alive before and after, unless the handle
    /// was issued separately in the two timelines. Nothing goes in the journal. If a `Clone`
    /// panics, nothing has changed.
    ///
    /// ```
    /// # use shoal_ent::{SnapshotLinks, Store};
    /// let (mut store, mut links) = (Store::new(), SnapshotLinks::new());
    /// let entity = store.spawn(());
    /// let before = store.snapshot(&mut links).unwrap();
    /// store.despawn(entity).unwrap();
    /// store.restore(&before, &mut links).unwrap();
    /// assert!(store.contains(entity));
    /// ```
    pub fn restore(
        &mut self,
        snapshot: &Snapshot,
        links: &mut SnapshotLinks,
    ) -> Result<(), SnapshotError> {
        if !snapshot.is_of(self) {
            return Err(SnapshotError::OtherWorld);
        }
        let comparison = self.compare_tables(snapshot);
        let TableComparison { untouched, differing, .. } = &comparison;
        let mut by_ids: HashMap<u64, ChunkId> = HashMap::new();
        let tables = self.rows.catalog().tables().iter().chain(self.non_transient_sets());
        for &id in tables.flat_map(Table::chunks).filter(|id| !untouched[id.index()]) {
            self.rows.arena()[id].clear_stale_identities();
            by_ids.insert(self.rows.arena()[id].pages()[0].identity(), id);
        }
        let mut plan = Vec::new();
        for chunk in differing.iter().flat_map(|table| snapshot.chunks(table)) {
            let kept = by_ids.remove(&snapshot.pages_of(chunk)[0].page.identity());
            plan.push(self.plan_chunk(&snapshot.view(chunk), kept)?);
        }
        links.remember(snapshot);
        let same_clock = self.ids.get().timelines.starts_as(&snapshot.timelines);
        self.mark_restore(&comparison, same_clock);
        let replaced = self.spawned_in_other_timelines(snapshot);
        self.ids.get_mut().restore(&snapshot.ids);
        self.ids.get_mut().timelines.restore(&snapshot.timelines);
        // SAFETY: the plan and the untouched tables are a past state of this store. A chunk is kept
        // once, only with an ids page that is unchanged since, and never from an untouched table.
        unsafe { self.install(plan, untouched, Transients::KeepExcept(&replaced)) };
        Ok(())
    }

    /// The tables that differ from those of `snapshot`, which is of this store: as they are here,
    /// and as they are there. Each list has the archetypes in order, and then the sparse sets.
    #[doc(hidden)]
    pub fn tables_apart_from<'a>(&'a self, snapshot: &'a Snapshot) -> [Vec<TableView<'a>>; 2] {
        self.view_differing(&self.compare_tables(snapshot))
    }

    /// As [`tables_apart_from`](Self::tables_apart_from), for a comparison that is already made.
    pub(crate) fn view_differing<'a>(
        &'a self,
        comparison: &TableComparison<'a>,
    ) -> [Vec<TableView<'a>>; 2] {
        let TableComparison { snapshot, untouched, differing } = comparison;
        let archetypes =
            self.touched_archetypes(untouched).into_iter().map(|id| &self.rows.catalog()[id]);
        let sets = self.non_transient_sets().filter(|table| is_touched(table, untouched));
        [
            archetypes.chain(sets).map(|table| self.view_table(table)).collect(),
            differing.iter().map(|table| snapshot.view_table(table)).collect(),
        ]
    }

    fn compare_tables<'a>(&self, snapshot: &'a Snapshot) -> TableComparison<'a> {
        let mut untouched = alloc::vec![false; self.rows.arena().chunks().len()];
        let mut differing = Vec::new();
        for copy in &snapshot.rows.tables {
            match self.table_that_equals(snapshot, copy) {
                Some(table) => table.chunks().iter().for_each(|id| untouched[id.index()] = true),
                None => differing.push(copy),
            }
        }
        TableComparison { snapshot, untouched, differing }
    }

    /// The live table that `copy` was taken of, if nothing has been written to it since.
    fn table_that_equals(&self, snapshot: &Snapshot, copy: &TableCopy) -> Option<&Table> {
        let (catalog, chunks) = (self.rows.catalog(), snapshot.chunks(copy));
        let table = if copy.id == SparseSet::TABLE {
            self.sparse.get(snapshot.pages_of(&chunks[0])[1].component())?.table()
        } else {
            catalog.tables().get(copy.id.index())?
        };
        let is_same = |(&id, copy): (&ChunkId, &ChunkCopy)| {
            let chunk = &self.rows.arena()[id];
            chunk.clear_stale_identities();
            let identities = snapshot.pages_of(copy).iter().map(|copy| copy.page.identity());
            chunk.moved() == copy.moved && chunk.pages().iter().map(Page::identity).eq(identities)
        };
        let live = table.chunks();
        (live.len() == chunks.len() && live.iter().zip(chunks).all(is_same)).then_some(table)
    }

    /// The live entities whose slots were last allocated in another timeline than in `snapshot`. If
    /// such a handle is alive there too, it names another entity.
    #[doc(hidden)]
    pub fn spawned_in_other_timelines(&self, snapshot: &Snapshot) -> Vec<Entity> {
        let (mut entities, slots) = (Vec::new(), self.id_pool().slots());
        let report = |slot| entities.extend(self.rows.book().occupant(slot));
        self.ids.get().timelines.differing(&snapshot.timelines, slots, report);
        entities
    }

    /// An independent store with the same entities, ids, order and stamps, but for transient
    /// components. It watches nothing.
    pub fn fork(&self) -> Result<Store, SnapshotError> {
        let mut fork = Store::with_registry(self.registry.clone());
        fork.raise_tick(self.tick());
        let contents = self.contents();
        let chunks =
            contents.tables.iter().chain(&contents.sparse_sets).flat_map(|table| &table.chunks);
        let plan = chunks.map(|chunk| fork.plan_chunk(chunk, None)).collect::<Result<_, _>>()?;
        *fork.ids.get_mut() = IdState::new(self.id_pool().clone(), self.reserved().to_vec());
        // SAFETY: the plan is of a whole store with the same registry, and keeps nothing.
        unsafe { fork.install(plan, &[], Transients::Drop) };
        Ok(fork)
    }

    /// Appends the chunk's copies to `pages`.
    fn copy_chunk(
        &self,
        chunk: &Chunk,
        links: &SnapshotLinks,
        pages: &mut Vec<Arc<Values>>,
    ) -> Result<ChunkCopy, SnapshotError> {
        chunk.clear_stale_identities();
        let first = pages.len();
        for page in chunk.pages() {
            let identity = page.identify();
            if let Some(shared) = links.copies.get(&identity).and_then(Weak::upgrade) {
                pages.push(shared);
                continue;
            }
            let copy = if page.kind() == PageKind::IDS {
                Values::of_entities(chunk.entities(), &mut PagePool::new())
            } else {
                let descriptor = self.registry.descriptor(page.kind().component());
                // SAFETY: the chunk's rows are written, and the store stays borrowed.
                unsafe { ColumnView::new(page, chunk.len(), descriptor) }.to_values()?
            };
            // SAFETY: the copy has just been made from the page that has this identity.
            unsafe { copy.page.set_identity(identity) };
            pages.push(Arc::new(copy));
        }
        Ok(ChunkCopy { moved: chunk.moved(), pages: first..pages.len() })
    }

    /// Clones whichever of the view's pages the live chunk `kept` does not have already.
    fn plan_chunk(
        &mut self,
        view: &ChunkView<'_>,
        kept: Option<ChunkId>,
    ) -> Result<PlannedChunk, SnapshotError> {
        let mut pages = Vec::with_capacity(view.columns.len() + 1);
        let ids = match kept {
            Some(_) => PlannedPage::Kept(PageKind::IDS.component()),
            None => PlannedPage::Fresh(Values::of_entities(
                view.entities,
                self.rows.arena_mut().pool_mut(),
            )),
        };
        pages.push((ids, view.identity.unwrap_or(0)));
        for column in &view.columns {
            let live = kept.and_then(|id| self.rows.arena()[id].page(column.component()));
            let page = if live.is_some_and(|live| Some(live.identity()) == column.identity()) {
                PlannedPage::Kept(column.component())
            } else {
                PlannedPage::Fresh(column.clone_with(self.rows.arena_mut().pool_mut())?)
            };
            pages.push((page, column.identity().unwrap_or(0)));
        }
        Ok(PlannedChunk { kept, len: view.entities.len(), moved: view.moved, pages })
    }
}
