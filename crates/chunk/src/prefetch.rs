//! Asking for memory before it is needed.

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
