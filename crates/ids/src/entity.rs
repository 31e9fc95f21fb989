//! The handle by which an entity is known.

use core::fmt;
use core::num::NonZeroU32;

/// A handle to an entity: a slot index, and the generation that tells its occupants apart.
///
/// It takes 8 bytes, and so does `Option<Entity>`. Handles order by index, then generation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, align(8))]
pub struct Entity {
    index: u32,
    generation: NonZeroU32,
}

impl Entity {
    /// A handle that is never alive, for fields that are filled in later.
    pub const PLACEHOLDER: Self = Self { index: u32::MAX, generation: NonZeroU32::MAX };

    /// The first occupant of slot `index`.
    #[inline]
    pub(crate) const fn first(index: u32) -> Self {
        Self { index, generation: NonZeroU32::MIN }
    }

    /// The next occupant of this slot, unless its generations have run out.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { index: self.index, generation: self.generation.checked_add(1)? })
    }

    /// [`Self::successor`] with no branch, for handles that are known to have one.
    #[inline]
    pub(crate) fn saturating_successor(self) -> Self {
        Self { index: self.index, generation: self.generation.saturating_add(1) }
    }

    /// The slot. No two live entities share one, but a dead entity's slot is reused.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Which occupant of the slot this is, counting from 1.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation.get()
    }

    /// Packs the handle: the generation in the high half, the index in the low.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.index as u64
    }

    /// Undoes [`to_bits`](Self::to_bits). No handle has generation zero, which gives `None`.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self { index: bits as u32, generation }),
            None => None,
        }
    }
}

impl core::hash::Hash for Entity {
    #[inline]
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PLACEHOLDER {
            return f.write_str("PLACEHOLDER");
        }
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A pair of index and generation, so that small handles stay small in varint formats.
#[cfg(feature = "serde")]
impl serde::Serialize for Entity {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.index, self.generation).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Entity {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (index, generation) = serde::Deserialize::deserialize(deserializer)?;
        Ok(Self { index, generation })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_optional_handle_costs_nothing_more() {
        assert_eq!(size_of::<Option<Entity>>(), 8);
    }

    #[test]
    fn bits_round_trip_and_generation_zero_is_refused() {
        let entity = Entity::first(7);
        assert_eq!(entity.to_bits(), 1 << 32 | 7);
        assert_eq!(Entity::from_bits(entity.to_bits()), Some(entity));
        assert_eq!(Entity::from_bits(7), None);
    }
}
