//! The deserializer that reads a value from words, with bounds on depth, memory and time.

use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};
use shoal_ids::Entity;

use super::{ENTITY, entity_from, variant_word};
use crate::error::ValueError;
use crate::limits::MAX_DEPTH;

/// The items of a value's collections may take this much memory, and more for each of its words.
const BASE_MEMORY: usize = 16 << 10;
const MEMORY_PER_WORD: usize = 256;
/// Even an empty item is charged this much, so that a huge count of them ends soon.
const SMALLEST_ITEM: usize = 32;

/// Reads one value. Each handle in it but the placeholder goes through a map.
pub(crate) struct WordReader<'a> {
    words: &'a [u32],
    map: &'a mut dyn FnMut(Entity) -> Entity,
    depth_left: u32,
    memory_left: usize,
}

impl<'a> WordReader<'a> {
    #[inline]
    pub(crate) fn new(words: &'a [u32], map: &'a mut dyn FnMut(Entity) -> Entity) -> Self {
        let memory_left = BASE_MEMORY + words.len() * MEMORY_PER_WORD;
        Self { words, map, depth_left: MAX_DEPTH, memory_left }
    }

    /// The value, which must use up the words.
    #[inline]
    pub(crate) fn read<T: DeserializeOwned>(mut self) -> Result<T, ValueError> {
        let value = T::deserialize(&mut self)?;
        if !self.words.is_empty() {
            return Err(ValueError::new("it is read as shorter than it was written"));
        }
        Ok(value)
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u32; N], ValueError> {
        let (first, rest) = self.words.split_first_chunk().ok_or_else(too_short)?;
        self.words = rest;
        Ok(*first)
    }

    #[inline(always)]
    fn word(&mut self) -> Result<u32, ValueError> {
        self.take().map(|[word]| word)
    }

    #[inline(always)]
    fn two_words(&mut self) -> Result<u64, ValueError> {
        self.take().map(|[low, high]| u64::from(high) << 32 | u64::from(low))
    }

    fn four_words(&mut self) -> Result<u128, ValueError> {
        Ok(u128::from(self.two_words()?) | u128::from(self.two_words()?) << 64)
    }

    #[inline(always)]
    fn flag(&mut self) -> Result<bool, ValueError> {
        narrow(self.word()?)
    }

    fn bytes(&mut self) -> Result<Vec<u8>, ValueError> {
        let len = self.word()? as usize;
        let (words, rest) = self.words.split_at_checked(len.div_ceil(4)).ok_or_else(too_short)?;
        self.words = rest;
        Ok(words.iter().flat_map(|word| word.to_le_bytes()).take(len).collect())
    }

    #[inline(always)]
    fn nested<R>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<R, ValueError>,
    ) -> Result<R, ValueError> {
        let depth = self.depth_left;
        let too_deep = || ValueError::new("it nests more than 128 levels deep");
        self.depth_left = depth.checked_sub(1).ok_or_else(too_deep)?;
        let value = inner(self);
        self.depth_left = depth;
        value
    }

    /// One item of a collection, charged for the memory that it takes there.
    #[inline(always)]
    fn item<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ValueError> {
        let left = self.memory_left.checked_sub(size_of::<S::Value>().max(SMALLEST_ITEM));
        let too_large = || ValueError::new("its collections take far more memory than words");
        self.memory_left = left.ok_or_else(too_large)?;
        seed.deserialize(self)
    }

    fn entity<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, ValueError> {
        let [index, generation] = self.take()?;
        let mut entity = entity_from(index, generation).ok_or_else(out_of_range)?;
        if entity != Entity::PLACEHOLDER {
            entity = (self.map)(entity);
        }
        visitor.visit_seq(SeqDeserializer::new([entity.index(), entity.generation()].into_iter()))
    }
}

#[cold]
fn too_short() -> ValueError {
    ValueError::new("it is read as longer than it was written")
}

#[cold]
fn out_of_range() -> ValueError {
    ValueError::new("a number is out of range")
}

#[inline(always)]
fn narrow<T: TryFrom<W>, W>(word: W) -> Result<T, ValueError> {
    T::try_from(word).map_err(|_| out_of_range())
}

macro_rules! primitives {
    ($reader:ident: $($method:ident $visit:ident $value:expr;)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            let $reader = self;
            visitor.$visit($value)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut WordReader<'_> {
    type Error = ValueError;

    primitives! { from:
        deserialize_bool visit_bool from.flag()?;
        deserialize_char visit_char narrow(from.word()?)?;
        deserialize_u8 visit_u8 narrow(from.word()?)?;
        deserialize_u16 visit_u16 narrow(from.word()?)?;
        deserialize_u32 visit_u32 from.word()?;
        deserialize_u64 visit_u64 from.two_words()?;
        deserialize_u128 visit_u128 from.four_words()?;
        deserialize_i8 visit_i8 narrow(from.word()? as i32)?;
        deserialize_i16 visit_i16 narrow(from.word()? as i32)?;
        deserialize_i32 visit_i32 from.word()? as i32;
        deserialize_i64 visit_i64 from.two_words()? as i64;
        deserialize_i128 visit_i128 from.four_words()? as i128;
        deserialize_f32 visit_f32 f32::from_bits(from.word()?);
        deserialize_f64 visit_f64 f64::from_bits(from.two_words()?);
        deserialize_bytes visit_byte_buf from.bytes()?;
        deserialize_byte_buf visit_byte_buf from.bytes()?;
        deserialize_str visit_string String::from_utf8(from.bytes()?).map_err(ValueError::new)?;
        deserialize_string visit_string String::from_utf8(from.bytes()?).map_err(ValueError::new)?;
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ValueError> {
        Err(ValueError::new("it needs a self-describing format, as `untagged` and `flatten` do"))
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        if self.flag()? {
            self.nested(|from| visitor.visit_some(from))
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_unit()
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.nested(|from| visitor.visit_newtype_struct(from))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let left = self.word()? as usize;
        self.nested(|from| visitor.visit_seq(Items::<true> { from, left }))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let left = self.word()? as usize;
        self.nested(|from| visitor.visit_map(Items::<true> { from, left }))
    }

    #[inline(always)]
    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.nested(|from| visitor.visit_seq(Items::<false> { from, left }))
    }

    #[inline(always)]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        if name == ENTITY && len == 2 {
            return self.entity(visitor);
        }
        self.deserialize_tuple(len, visitor)
    }

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let word = self.word()?;
        let name = variants.iter().find(|name| variant_word(name) == word);
        let name = name.ok_or_else(|| ValueError::new("an enum has no such variant"))?;
        visitor.visit_enum(Variant { from: self, name })
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of a struct or, if the words give their number (`COUNTED`), a collection's items.
struct Items<'r, 'a, const COUNTED: bool> {
    from: &'r mut WordReader<'a>,
    left: usize,
}

impl<'de, const COUNTED: bool> de::SeqAccess<'de> for Items<'_, '_, COUNTED> {
    type Error = ValueError;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        Ok(Some(if COUNTED { self.from.item(seed)? } else { seed.deserialize(&mut *self.from)? }))
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_, true> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.from.item(seed)
    }
}

struct Variant<'r, 'a> {
    from: &'r mut WordReader<'a>,
    name: &'static str,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self), ValueError> {
        Ok((seed.deserialize(IntoDeserializer::<ValueError>::into_deserializer(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = ValueError;

    fn unit_variant(self) -> Result<(), ValueError> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.from.nested(|from| seed.deserialize(from))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        de::Deserializer::deserialize_tuple(self.from, len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.tuple_variant(fields.len(), visitor)
    }
}
