//! The rules of the small game: twelve kinds of system, each for five kinds of stat.
//!
//! Each unit has some of the five stats, and may be stunned, which makes 60 archetypes. The systems
//! run in one chain, and no result depends on the order in which entities are visited.

use super::SMALL;
use crate::digest::mix;

/// Enough ticks for every archetype to exist.
pub const WARM_UP: usize = 100;

/// Whether `unit` has stat number `stat`. Every unit has one, and none has all.
pub fn has_stat(unit: usize, stat: usize) -> bool {
    ((unit % 30 + 1) >> stat) & 1 == 1
}

/// The value that a stat starts with.
pub fn first_value(unit: usize, stat: usize) -> u32 {
    mix((unit * 5 + stat) as u64) as u32 % 1024
}

/// The unit that `unit` aims at.
pub fn target_of(unit: usize) -> usize {
    mix(unit as u64) as usize % SMALL.count
}

/// Whether something that happens about once in `period` happens to a stat of this value.
#[inline(always)]
pub fn happens(value: u32, period: u32) -> bool {
    value.wrapping_mul(0x9e37_79b9) < u32::MAX / period
}

/// Evaluates an expression once for each stat, with constants for its number and the next one's.
#[macro_export]
macro_rules! for_each_stat {
    (|$this:ident, $next:ident| $body:expr) => {
        [
            {
                const $this: usize = 0;
                const $next: usize = 1;
                $body
            },
            {
                const $this: usize = 1;
                const $next: usize = 2;
                $body
            },
            {
                const $this: usize = 2;
                const $next: usize = 3;
                $body
            },
            {
                const $this: usize = 3;
                const $next: usize = 4;
                $body
            },
            {
                const $this: usize = 4;
                const $next: usize = 0;
                $body
            },
        ]
    };
}
