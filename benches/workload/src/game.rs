//! The rules of the whole-game row, as pure functions, so that every library plays the same game.
//!
//! Each tick, units move and wear down, a few are poisoned for a while, and the dead are replaced
//! through commands. One unit in four carries a child entity, which follows it and dies with it.

use crate::digest::mix;
use crate::rows::GAME;

/// With their children, these make the row's count. A replacement's serial is this much higher.
pub const UNITS: usize = GAME.count / 5 * 4;

/// How many ticks a poisoning lasts.
pub const POISON_TICKS: u32 = 10;

/// The health that a poisoned unit loses each tick, on top of the 1 that every unit does.
pub const POISON_DAMAGE: i32 = 3;

/// Enough ticks for poisonings to end as often as they begin.
pub const WARM_UP: u32 = 2 * POISON_TICKS;

/// The health that unit `serial` starts with. About one unit in 200 dies each tick.
pub fn health(serial: usize) -> i32 {
    // The first units are of all ages, as they would be later on.
    let (least, spread) = if serial < UNITS { (1, 256) } else { (192, 128) };
    least + (mix(serial as u64) % spread) as i32
}

/// Whether unit `serial` carries a child.
pub fn carries(serial: usize) -> bool {
    serial.is_multiple_of(4)
}

/// Whether unit `serial` is poisoned in this tick, as one in 128 is.
#[inline(always)]
pub fn bitten(serial: usize, tick: u32) -> bool {
    (serial as u32).wrapping_mul(0x9e37_79b9).wrapping_add(tick.wrapping_mul(0x85eb_ca6b)) >> 25
        == 0
}
