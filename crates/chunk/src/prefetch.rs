//! Asking for memory before it is needed.

/// Enough for the processor to notice a stream. More would stall on its buffers for misses.
const MAX_BYTES: usize = 256;

/// Starts loading the cache line at `address`, which may be any. Off x86-64 it does nothing.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is on, and a prefetch neither reads nor faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast())
    };
    let _ = address;
}

/// [`prefetch`] for the start of `count` values. Even one small value can lie on two lines.
#[inline(always)]
pub fn prefetch_values<T>(first: *const T, count: usize) {
    let (start, len) = (first.cast::<u8>(), (count * size_of::<T>()).min(MAX_BYTES));
    let mut offset = 0;
    while offset < len {
        prefetch(start.wrapping_add(offset));
        offset += 64;
    }
    if len > 0 {
        prefetch(start.wrapping_add(len - 1));
    }
}
