//! One owned, aligned allocation.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ptr::NonNull;

/// Unwritten bytes that are freed on drop. An empty block allocates nothing but is still aligned.
#[derive(Debug)]
pub(crate) struct Block {
    data: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its bytes, and gives out only a raw pointer to them.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    pub(crate) fn new(layout: Layout) -> Self {
        let data = if layout.size() == 0 {
            core::ptr::without_provenance_mut(layout.align())
        } else {
            // SAFETY: the size is not zero.
            unsafe { alloc(layout) }
        };
        Self { data: NonNull::new(data).unwrap_or_else(|| handle_alloc_error(layout)), layout }
    }

    pub(crate) fn into_raw(self) -> NonNull<u8> {
        core::mem::ManuallyDrop::new(self).data
    }

    /// # Safety
    /// `data` is from `into_raw` on a block of this layout, and is not used for another.
    pub(crate) unsafe fn from_raw(data: NonNull<u8>, layout: Layout) -> Self {
        Self { data, layout }
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> *mut u8 {
        self.data.as_ptr()
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: `new` allocated `data` with this layout.
            unsafe { dealloc(self.data(), self.layout) }
        }
    }
}

/// Ends the program with `message`, as running out of memory does.
///
/// Room runs out in the middle of row moves, where unwinding would leave values with two owners.
#[cold]
pub fn abort_out_of_memory(message: &str) -> ! {
    extern "C" fn without_unwinding(message: &&str) -> ! {
        panic!("{message}")
    }
    without_unwinding(&message)
}
