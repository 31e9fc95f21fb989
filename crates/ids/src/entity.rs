//! The handle by which an entity is known.

use core::cmp::Ordering;
use core::fmt;
use core::num::NonZeroU64;

/// A handle to an entity: a slot index, and the generation that tells its occupants apart.
///
/// It takes 8 bytes, and so does `Option<Entity>`. Handles order by index, then generation.
///
/// ```
/// # use shoal_ids::Entity;
/// let entity = Entity::from_bits(2 << 32 | 7).unwrap();
/// assert_eq!((entity.index(), entity.generation()), (7, 2));
/// assert_eq!(entity.to_string(), "7v2");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub struct Entity {
    /// One word, since a handle that is stored in halves and loaded whole stalls the processor.
    /// The high half, the generation, is never zero.
    bits: NonZeroU64,
}

/// The difference between one occupant of a slot and the next.
const GENERATION: NonZeroU64 = NonZeroU64::new(1 << 32).unwrap();

impl Entity {
    /// A handle that is never alive, for fields that are filled in later.
    pub const PLACEHOLDER: Self = Self { bits: NonZeroU64::MAX };

    /// The first occupant of slot `index`.
    #[inline]
    #[doc(hidden)]
    pub fn first(index: u32) -> Self {
        Self { bits: GENERATION | u64::from(index) }
    }

    /// The next occupant of this slot, unless its generations have run out.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { bits: self.bits.checked_add(GENERATION.get())? })
    }

    /// [`Self::successor`] for a generation below 2³¹, where the sum needs no check.
    #[inline]
    pub(crate) fn successor_without_overflow(self) -> Self {
        Self { bits: GENERATION.saturating_add(self.bits.get() & u64::MAX >> 1) }
    }

    /// The slot. No two live entities share one, but a dead entity's slot is reused.
    #[inline]
    pub const fn index(self) -> u32 {
        self.bits.get() as u32
    }

    /// Which occupant of the slot this is, counting from 1.
    #[inline]
    pub const fn generation(self) -> u32 {
        (self.bits.get() >> 32) as u32
    }

    /// Packs the handle: the generation in the high half, the index in the low.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.bits.get()
    }

    /// Undoes [`to_bits`](Self::to_bits). No handle has generation zero, which gives `None`.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(bits) if bits.get() >= GENERATION.get() => Some(Self { bits }),
            _ => None,
        }
    }
}

impl Ord for Entity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_bits().rotate_left(32).cmp(&other.to_bits().rotate_left(32))
    }
}

impl PartialOrd for Entity {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PLACEHOLDER {
            return f.write_str("PLACEHOLDER");
        }
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
mod saved {
    use core::fmt;
    use core::num::{NonZeroU32, NonZeroU64};

    use serde::de::{Error, SeqAccess, Visitor};
    use serde::ser::SerializeTupleStruct;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Entity, GENERATION};

    /// By this name a save's shapes tell a handle from any other pair of numbers.
    const NAME: &str = "ShoalEntity";

    /// A pair of index and generation, so that small handles stay small in varint formats.
    impl Serialize for Entity {
        #[inline]
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut pair = serializer.serialize_tuple_struct(NAME, 2)?;
            pair.serialize_field(&self.index())?;
            pair.serialize_field(&self.generation())?;
            pair.end()
        }
    }

    impl<'de> Deserialize<'de> for Entity {
        #[inline]
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_tuple_struct(NAME, 2, Pair)
        }
    }

    struct Pair;

    impl<'de> Visitor<'de> for Pair {
        type Value = Entity;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an entity's index and generation")
        }

        #[inline]
        fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Entity, A::Error> {
            let missing = |len| A::Error::invalid_length(len, &self);
            let index: u32 = pair.next_element()?.ok_or_else(|| missing(0))?;
            let generation: NonZeroU32 = pair.next_element()?.ok_or_else(|| missing(1))?;
            let high = NonZeroU64::from(generation).saturating_mul(GENERATION);
            Ok(Entity { bits: high | u64::from(index) })
        }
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
    fn handles_order_by_index_before_generation() {
        let reused = Entity::first(1).successor().unwrap();
        assert!(Entity::first(1) < reused && reused < Entity::first(2));
        assert_eq!((reused.index(), reused.generation()), (1, 2));
    }

    #[test]
    fn bits_round_trip_and_generation_zero_is_refused() {
        let entity = Entity::first(7);
        assert_eq!(entity.to_bits(), 1 << 32 | 7);
        assert_eq!(Entity::from_bits(entity.to_bits()), Some(entity));
        assert_eq!(Entity::from_bits(7), None);
    }
}
