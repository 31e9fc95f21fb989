//! Components that live outside the archetypes.

use shoal_chunk::Page;
use shoal_ids::{ChunkId, Entity, Location, TableId, Tick};

use crate::slot_map::SlotMap;
use crate::{Arena, Column, Table};

/// One component's values, in a one-column table with an index by entity slot.
///
/// The set looks at slots only, so the caller checks that a handle is alive.
///
/// The index takes 4 KiB for each run of 1,024 slots in which there has been a value. Once half of
/// the runs have had one, it covers those between them too.
///
/// ```
/// # use std::alloc::Layout;
/// # use shoal_colstore::{Arena, Column, SparseSet};
/// # use shoal_comp::{Descriptor, StorageKind};
/// # use shoal_ids::{ComponentId, IdPool, Tick};
/// let flag = Descriptor::dynamic("flag", Layout::new::<()>(), StorageKind::Sparse);
/// let (mut arena, mut set) = (Arena::new(), SparseSet::new(Column::new(ComponentId::new(0), &flag)));
/// let entity = IdPool::new().allocate();
/// // SAFETY: the set uses only this arena, the entity has no row, and a flag has no bytes to write.
/// unsafe { set.push(&mut arena, entity, Tick::new(1)) };
/// assert_eq!(set.locate(entity).map(|at| at.row()), Some(0));
/// ```
#[derive(Debug)]
pub struct SparseSet {
    index: SlotMap<Location>,
    table: Table,
    column: Column,
}

impl SparseSet {
    /// The table id that the chunks of every sparse set carry.
    #[doc(hidden)]
    pub const TABLE: TableId = TableId::new(u32::MAX - 1);

    /// An empty set.
    pub fn new(column: Column) -> Self {
        Self {
            index: SlotMap::new(Location::NOWHERE),
            table: Table::new(Self::TABLE, [column]),
            column,
        }
    }

    /// The component's column.
    #[inline(always)]
    pub fn column(&self) -> &Column {
        &self.column
    }

    /// The rows.
    #[inline(always)]
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Where the value of the entity in this slot is.
    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.index.get(entity).copied().filter(|&at| at != Location::NOWHERE)
    }

    /// Where in memory [`locate`](Self::locate) looks, to prefetch it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn entry(&self, entity: Entity) -> *const u8 {
        self.index.get(entity).map_or(core::ptr::null(), |entry| core::ptr::from_ref(entry).cast())
    }

    /// The page and row of the value of the entity in this slot.
    #[inline(always)]
    pub fn find<'a>(&self, arena: &'a Arena, entity: Entity) -> Option<(&'a Page, usize)> {
        let at = self.locate(entity)?;
        Some((&arena[at.chunk()].pages()[1], at.row()))
    }

    /// Adds an unwritten row for `entity`, and gives its page and its place there.
    ///
    /// # Safety
    /// As for [`Table::push_row`]; and the entity's slot has no row yet.
    #[inline(always)]
    pub unsafe fn push<'a>(
        &mut self,
        arena: &'a mut Arena,
        entity: Entity,
        now: Tick,
    ) -> (&'a Page, usize) {
        debug_assert!(self.locate(entity).is_none());
        let slot = self.index.entry(entity);
        // SAFETY: the caller makes the same promise. The chunk is in the arena, and has the column.
        unsafe {
            let id = self.table.open_chunk(arena, 1);
            let chunk = arena.chunks_mut().get_unchecked_mut(id.index());
            let row = self.table.push_into(chunk, entity, now);
            *slot = Location::new(id, row);
            (chunk.pages().get_unchecked(1), row)
        }
    }

    /// Removes the row of `entity`, forgetting its value.
    ///
    /// # Safety
    /// `arena` is the one that the set always uses, and `at` is where `entity` is located.
    #[inline(always)]
    pub unsafe fn remove(&mut self, arena: &mut Arena, entity: Entity, at: Location, now: Tick) {
        // SAFETY: the caller makes the same promise, and that is the column's size.
        unsafe { self.remove_sized(arena, entity, at, self.column.kind().size(), now) }
    }

    /// [`remove`](Self::remove) for a caller to whom the size is a constant, which is quicker.
    ///
    /// # Safety
    /// As for `remove`; and a value takes `size` bytes.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn remove_sized(
        &mut self,
        arena: &mut Arena,
        entity: Entity,
        at: Location,
        size: usize,
        now: Tick,
    ) {
        debug_assert_eq!(self.locate(entity), Some(at));
        // SAFETY: the index holds rows of the table only.
        if let Some(moved) = unsafe { self.table.remove_only_value(arena, at, size, now) } {
            self.index.overwrite(moved, at);
        }
        self.index.overwrite(entity, Location::NOWHERE);
    }

    /// Removes every row, forgetting the values.
    ///
    /// # Safety
    /// `arena` is the one that the set always uses.
    #[doc(hidden)]
    pub unsafe fn clear(&mut self, arena: &mut Arena, now: Tick) {
        if self.index.capacity() < 8 * self.table.len() {
            self.index.clear();
        } else {
            let owners = self.table.chunks().iter().flat_map(|&id| arena[id].entities());
            owners.for_each(|&owner| self.index.overwrite(owner, Location::NOWHERE));
        }
        // SAFETY: the arena is the table's, and all of its rows and chunks go.
        unsafe { self.table.truncate(arena, self.table.len(), (0, 0), now) };
    }

    /// Appends a chunk that already has this set's pages. Its rows are indexed unless `indexed`
    /// says that [`take_chunks`](Self::take_chunks) left them so.
    #[doc(hidden)]
    pub fn append_chunk(&mut self, arena: &mut Arena, id: ChunkId, indexed: bool) {
        self.table.append_chunk(arena, id);
        for (row, &entity) in arena[id].entities().iter().enumerate().take_while(|_| !indexed) {
            *self.index.entry(entity) = Location::new(id, row);
        }
    }

    /// Empties the set, and hands its chunks to the caller with their rows. The rows of chunks that
    /// `will_return` stay in the index, so the caller appends those again before any other use.
    #[doc(hidden)]
    pub fn take_chunks(
        &mut self,
        arena: &Arena,
        will_return: &dyn Fn(ChunkId) -> bool,
    ) -> impl Iterator<Item = ChunkId> + use<> {
        let leaving = self.table.chunks().iter().filter(|&&id| !will_return(id));
        for entity in leaving.flat_map(|&id| arena[id].entities()) {
            self.index.overwrite(*entity, Location::NOWHERE);
        }
        self.table.take_chunks()
    }

    /// Returns spare memory. No row moves.
    pub fn shrink(&mut self, arena: &mut Arena) {
        self.table.shrink(arena);
        self.index.shrink();
    }
}
