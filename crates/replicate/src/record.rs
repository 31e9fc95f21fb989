//! The parts of a record that the server's writer and the client's reader must agree on.
//!
//! A record tells one client of one entity. A changed number goes as its low bits alone, and the
//! client takes the number with those bits that is nearest to its own guess. The server sends
//! enough bits for every state that the client may hold, so no lost packet holds up a later one,
//! and clients that have acknowledged the same steps get the very same bits.

use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;
use crate::words::entity_from;
use shoal_ids::Entity;

/// The longest value that can go as low bits. A mask has a bit for each of its words.
pub(crate) const MAX_DELTA_WORDS: usize = 32;

/// The number under which a client is told of the resources, as if they were one entity.
pub(crate) const RESOURCES: u32 = 0;

/// How a record starts. Except after `Despawn`, its values follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Head {
    /// The values that changed.
    Update,
    /// Every value, of this entity of the server.
    Whole {
        entity: Entity,
        is_owned: bool,
    },
    Despawn,
}

impl Head {
    #[inline]
    pub(crate) fn put(self, bits: &mut BitWriter) {
        match self {
            Self::Update => bits.put(0b1, 1),
            Self::Despawn => bits.put(0b00, 2),
            Self::Whole { entity, is_owned } => {
                bits.put(0b10, 2);
                bits.flag(is_owned);
                bits.number(entity.index().into());
                bits.number(entity.generation().into());
            }
        }
    }

    #[inline(always)]
    pub(crate) fn take(bits: &mut BitReader<'_>) -> Result<Self, Malformed> {
        if bits.flag()? {
            return Ok(Self::Update);
        }
        if !bits.flag()? {
            return Ok(Self::Despawn);
        }
        let is_owned = bits.flag()?;
        let entity = entity_from(bits.number_u32()?, bits.number_u32()?);
        Ok(Self::Whole { entity: entity.ok_or(Malformed("a handle has no generation"))?, is_owned })
    }
}

/// The two bits that say how a value is given.
pub(crate) mod form {
    /// In an update the value is removed. In a whole record it stays as the client has it.
    pub(crate) const OMITTED: u64 = 0;
    pub(crate) const WHOLE: u64 = 1;
    /// Low bits, to be completed from the client's last value.
    pub(crate) const NEAR_LAST: u64 = 2;
    /// Low bits, to be completed from the line through the client's last two values.
    pub(crate) const NEAR_LINE: u64 = 3;
}

/// How many low bits pick a word out of all those within `distance` of a guess.
#[inline]
pub(crate) fn width_for(distance: u64) -> u32 {
    if distance == 0 { 0 } else { (distance.ilog2() + 2).min(32) }
}

/// The word nearest to `guess` whose low `width` bits are those of `low_bits`.
#[inline(always)]
pub(crate) fn nearest(guess: u32, low_bits: u32, width: u32) -> u32 {
    let shift = 32 - width;
    // In 64 bits, so that a width of zero shifts everything out.
    let offset = i64::from((u64::from(low_bits.wrapping_sub(guess)) << shift) as i32) >> shift;
    guess.wrapping_add(offset as u32)
}

/// Where a word is after `ahead` more steps, if it took `behind` steps from `before` to `last`.
#[inline(always)]
pub(crate) fn extrapolate(before: u32, last: u32, behind: u32, ahead: u32) -> u32 {
    let moved = i64::from(last.wrapping_sub(before) as i32);
    let more = if ahead == behind { moved } else { moved * i64::from(ahead) / i64::from(behind) };
    last.wrapping_add(more as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_recovered_from_any_guess_within_the_distance() {
        for distance in (0..32).flat_map(|bit| [(1u32 << bit) - 1, 1 << bit]) {
            for word in [0, 5, 1 << 31, u32::MAX] {
                let width = width_for(distance.into());
                let low_bits = (u64::from(word) & ((1 << width) - 1)) as u32;
                for guess in [word.wrapping_sub(distance), word, word.wrapping_add(distance)] {
                    assert_eq!(nearest(guess, low_bits, width), word);
                }
            }
        }
    }
}
