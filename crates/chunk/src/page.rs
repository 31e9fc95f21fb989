//! One column of one chunk.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::ops::Range;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_ids::{ComponentId, Entity, Tick};

use crate::block::{Block, abort_out_of_memory};
use crate::stamps::{Stamps, raise};

/// Every page starts on a cache line, which is also the widest SIMD register.
const PAGE_ALIGN: usize = 64;

pub(crate) const TOO_LARGE: &str = "values outgrew the address space; keep large ones in a `Box`";

/// A number that was never given out before, in any store of the process. It is not zero.
pub fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// What a page holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageKind {
    component: ComponentId,
    size: u32,
    align_log2: u8,
    stamped: bool,
}

impl PageKind {
    /// The page of entity handles, with which every chunk starts.
    pub const IDS: Self = Self::new(ComponentId::new(u32::MAX - 1), Layout::new::<Entity>(), false);

    /// Values of `component` with `layout`, and with row stamps if `stamped`.
    ///
    /// # Panics
    /// If a value takes 4 GiB or more.
    pub const fn new(component: ComponentId, layout: Layout, stamped: bool) -> Self {
        let size = layout.pad_to_align().size();
        assert!(size <= u32::MAX as usize, "a value must take less than 4 GiB");
        Self { component, size: size as u32, align_log2: layout.align().ilog2() as u8, stamped }
    }

    /// The component whose values these are.
    #[inline(always)]
    pub fn component(self) -> ComponentId {
        self.component
    }

    /// The bytes in one value.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.size as usize
    }

    /// Whether rows have stamps.
    #[inline(always)]
    pub fn is_stamped(self) -> bool {
        self.stamped
    }

    /// Whether a row has neither bytes nor stamps, and so nothing to move.
    #[doc(hidden)]
    #[inline]
    pub fn is_tag(self) -> bool {
        self.size == 0 && !self.stamped
    }

    /// The layout of `rows` values in a row.
    #[doc(hidden)]
    #[inline]
    pub fn array(self, rows: usize) -> Layout {
        let size = self.size().checked_mul(rows);
        let layout = size.and_then(|size| Layout::from_size_align(size, 1 << self.align_log2).ok());
        layout.unwrap_or_else(|| abort_out_of_memory(TOO_LARGE))
    }

    #[inline]
    fn page_layout(self, rows: usize) -> Layout {
        let layout = self.array(rows).align_to(PAGE_ALIGN);
        layout.unwrap_or_else(|_| abort_out_of_memory(TOO_LARGE)).pad_to_align()
    }
}

/// Room for one component's values in one chunk, with the ticks of writes to them.
///
/// A page does not know which rows are written, and drops none.
///
/// ```
/// # use std::alloc::Layout;
/// # use shoal_chunk::{PageKind, PagePool};
/// # use shoal_ids::{ComponentId, Tick};
/// let kind = PageKind::new(ComponentId::new(0), Layout::new::<u32>(), true);
/// let page = PagePool::new().take(kind, 8);
/// page.mark_added(0..8, Tick::new(1));
/// page.mark_changed(3, Tick::new(2));
/// assert_eq!(page.written(), Tick::new(2));
/// assert_eq!(page.stamps().unwrap().changed(4), Tick::new(1));
/// ```
#[derive(Debug)]
#[repr(C)]
pub struct Page {
    kind: PageKind,
    pub(crate) capacity: u32,
    /// A block of the layout that `kind` and `capacity` give, which is not stored to save room.
    data: NonNull<u8>,
    written: AtomicU64,
    /// Pages with the same identity hold the same rows. Any write sets it to zero, for none.
    pub(crate) identity: AtomicU64,
    pub(crate) stamps: Option<Box<Stamps>>,
}

// SAFETY: a page owns its bytes, and gives out only a raw pointer to them.
unsafe impl Send for Page {}
// SAFETY: as for `Send`.
unsafe impl Sync for Page {}

impl Drop for Page {
    fn drop(&mut self) {
        drop(self.take_block());
    }
}

impl Page {
    /// A page of `capacity` rows, in the block that `allocate` makes for their layout.
    pub(crate) fn new(
        kind: PageKind,
        capacity: usize,
        allocate: impl FnOnce(Layout) -> Block,
    ) -> Self {
        let (layout, written, identity) =
            (kind.page_layout(capacity), AtomicU64::new(0), AtomicU64::new(0));
        let block = allocate(layout);
        assert!(block.layout() == layout);
        Self {
            kind,
            capacity: capacity as u32,
            data: block.into_raw(),
            written,
            identity,
            stamps: None,
        }
    }

    /// Takes the memory, and leaves room for no rows.
    pub(crate) fn take_block(&mut self) -> Block {
        let layout = self.kind.page_layout(self.capacity());
        let data =
            core::mem::replace(&mut self.data, Block::new(self.kind.page_layout(0)).into_raw());
        self.capacity = 0;
        // SAFETY: `data` came from a block of this layout, and the page no longer has it.
        unsafe { Block::from_raw(data, layout) }
    }

    /// What the page holds.
    #[inline(always)]
    pub fn kind(&self) -> PageKind {
        self.kind
    }

    /// How many rows fit.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    /// The bytes allocated, stamps included.
    pub fn bytes(&self) -> usize {
        self.kind.page_layout(self.capacity()).size() + self.stamps().map_or(0, Stamps::bytes)
    }

    /// The first row. It is aligned to 64 bytes, or to the component if that asks for more.
    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        self.data.as_ptr()
    }

    /// The address of `row`.
    #[inline(always)]
    pub fn row(&self, row: usize) -> *mut u8 {
        debug_assert!(row <= self.capacity());
        self.data().wrapping_add(row * self.kind.size())
    }

    /// The row stamps, if the component is tracked.
    #[inline(always)]
    pub fn stamps(&self) -> Option<&Stamps> {
        self.stamps.as_deref()
    }

    /// A tick no earlier than the last write.
    #[inline(always)]
    pub fn written(&self) -> Tick {
        Tick::new(self.written.load(Relaxed))
    }

    /// Notes that some row is written at `now`.
    #[inline(always)]
    pub fn touch(&self, now: Tick) {
        raise(&self.written, now);
        self.identity.store(0, Relaxed);
    }

    /// Notes that `row` is written at `now`.
    #[inline(always)]
    pub fn mark_changed(&self, row: usize, now: Tick) {
        self.identity.store(0, Relaxed);
        if self.stamps().is_none_or(|stamps| stamps.set_changed(row, now)) {
            raise(&self.written, now);
        }
    }

    /// Notes that all of `rows` are written at `now`.
    #[inline]
    pub fn mark_all_changed(&self, rows: Range<usize>, now: Tick) {
        self.touch(now);
        if let Some(stamps) = self.stamps() {
            stamps.set_run(rows, false, now);
        }
    }

    /// Notes that `rows` get their first values at `now`.
    #[inline]
    pub fn mark_added(&self, rows: Range<usize>, now: Tick) {
        self.touch(now);
        if let Some(stamps) = self.stamps() {
            stamps.set_run(rows, true, now);
        }
    }

    /// Gives `row` the stamps that it had elsewhere. An unstamped page ignores them.
    #[doc(hidden)]
    #[inline]
    pub fn set_stamps(&self, row: usize, added: Tick, changed: Tick) {
        if let Some(stamps) = self.stamps() {
            stamps.set_added(row, added);
            if stamps.set_changed(row, changed) {
                raise(&self.written, changed);
            }
        }
    }

    /// Gives `row` the stamps of row `from` of `source`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn copy_stamps(&self, row: usize, source: &Page, from: usize) {
        if let Some(stamps) = source.stamps() {
            self.set_stamps(row, stamps.added(from), stamps.changed(from));
        }
    }

    /// A number that only pages with these same rows have, or zero if the page has none.
    #[doc(hidden)]
    #[inline]
    pub fn identity(&self) -> u64 {
        self.identity.load(Relaxed)
    }

    /// The page's identity, which is made if it has none. It lasts until the next write.
    #[doc(hidden)]
    pub fn identify(&self) -> u64 {
        match self.identity() {
            0 => {
                // Of two threads that get here together, both use the first one's number.
                let new = new_identity();
                self.identity.compare_exchange(0, new, Relaxed, Relaxed).err().unwrap_or(new)
            }
            known => known,
        }
    }

    /// Gives the page the identity of the page that it was copied from.
    ///
    /// # Safety
    /// `identity` is zero, or that of a page with these same rows: a restore does not compare them.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn set_identity(&self, identity: u64) {
        self.identity.store(identity, Relaxed);
    }

    /// Says that the values are of `component`, as when they go to another store.
    #[doc(hidden)]
    pub fn set_component(&mut self, component: ComponentId) {
        self.kind.component = component;
    }

    /// Sets the last-write tick, even to an earlier one, as when a page is restored.
    #[doc(hidden)]
    pub fn set_written(&mut self, tick: Tick) {
        *self.written.get_mut() = tick.get();
    }

    /// Copies the bytes and stamps of the rows `from` of `source` to the rows from `row` on.
    ///
    /// # Safety
    /// The pages are of one kind, the ranges are within capacity and do not overlap, and nothing
    /// else uses either meanwhile.
    #[inline]
    pub unsafe fn copy_run(&self, row: usize, source: &Page, from: Range<usize>) {
        debug_assert!(self.kind == source.kind);
        debug_assert!(row + from.len() <= self.capacity() && from.end <= source.capacity());
        let bytes = from.len() * self.kind.size();
        // SAFETY: both ranges are within their pages, and do not overlap.
        unsafe { self.row(row).copy_from_nonoverlapping(source.row(from.start), bytes) };
        if self.kind.stamped {
            from.enumerate().for_each(|(at, from)| self.copy_stamps(row + at, source, from));
        }
    }
}
