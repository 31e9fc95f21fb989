//! An allocator that can count live bytes and calls, for the memory rows.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64, Ordering::Relaxed};

/// How many heap bytes the result of `build` holds.
pub fn held_by<T>(build: impl FnOnce() -> T) -> u64 {
    LIVE.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let _built = std::hint::black_box(build());
    COUNTING.store(false, Relaxed);
    LIVE.load(Relaxed).max(0) as u64
}

/// The most heap bytes that `work` holds at one time.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> u64 {
    PEAK.store(0, Relaxed);
    held_by(work);
    PEAK.load(Relaxed) as u64
}

/// How many times `work` allocates or reallocates, on any thread.
pub fn allocations_in(work: impl FnOnce()) -> u64 {
    CALLS.store(0, Relaxed);
    held_by(work);
    CALLS.load(Relaxed)
}

// Off during timings, which then pay one predictable branch for each allocation.
static COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static CALLS: AtomicU64 = AtomicU64::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

fn count(bytes: isize, calls: u64) {
    if COUNTING.load(Relaxed) {
        PEAK.fetch_max(LIVE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        CALLS.fetch_add(calls, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        // SAFETY: as in `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize, 1);
        // SAFETY: as in `alloc`; `block` came from `System`, as all of ours do.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize), 0);
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
