//! Room on the stack for decoding very large arrays.

use std::thread;

use crate::error::ValueError;

/// How many times over a value may lie on the stack as serde builds it and hands it back.
const COPIES: u64 = if cfg!(debug_assertions) { 64 } else { 8 };
/// What any thread is taken to have to spare.
const SPARE: u64 = 1 << 20;
const MAX_STACK: u64 = 1 << 29;

/// Runs `decode`, whose values have a part of `size` bytes that is built in place, as an array is
/// even within a `Box`. If that could overflow the stack, it runs on a thread with a larger one.
pub(crate) fn with_room_for(
    size: u64,
    decode: &mut (dyn FnMut() -> Result<(), ValueError> + Send),
) -> Result<(), ValueError> {
    let needed = size.saturating_mul(COPIES);
    if needed <= SPARE {
        return decode();
    }
    // The size is an estimate and untouched stack costs nothing, so there is a wide margin.
    let stack = needed.saturating_mul(4).clamp(8 * SPARE, MAX_STACK);
    let builder = thread::Builder::new().name("shoal-decode".into()).stack_size(stack as usize);
    let ended = thread::scope(|scope| Some(builder.spawn_scoped(scope, &mut *decode).ok()?.join()));
    match ended {
        Some(ended) => ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        // The platform has no threads.
        None => decode(),
    }
}
