//! Reading encoded values by their shape alone, with no Rust type.

use serde::Deserialize;
use shoal_ids::Entity;

use super::{Part, PartId, Primitive, Shape, Variant};
use crate::decode::{Budget, Decoder};
use crate::error::ValueError;

/// What a part that takes no bytes is charged, so that a shape made of such parts cannot run long.
pub(super) const EMPTY_PART: u64 = 16;

/// The value of a primitive.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scalar<'de> {
    Bool(bool),
    Unsigned(u128),
    Signed(i128),
    F32(f32),
    F64(f64),
    Char(char),
    Text(&'de str),
    Bytes(&'de [u8]),
}

impl<'de> Decoder<'de> {
    pub(crate) fn scalar(&mut self, primitive: Primitive) -> Result<Scalar<'de>, ValueError> {
        Ok(match primitive {
            Primitive::Bool => Scalar::Bool(bool::deserialize(self)?),
            Primitive::U8 => Scalar::Unsigned(u8::deserialize(self)?.into()),
            Primitive::U16 => Scalar::Unsigned(u16::deserialize(self)?.into()),
            Primitive::U32 => Scalar::Unsigned(u32::deserialize(self)?.into()),
            Primitive::U64 => Scalar::Unsigned(u64::deserialize(self)?.into()),
            Primitive::U128 => Scalar::Unsigned(u128::deserialize(self)?),
            Primitive::I8 => Scalar::Signed(i8::deserialize(self)?.into()),
            Primitive::I16 => Scalar::Signed(i16::deserialize(self)?.into()),
            Primitive::I32 => Scalar::Signed(i32::deserialize(self)?.into()),
            Primitive::I64 => Scalar::Signed(i64::deserialize(self)?.into()),
            Primitive::I128 => Scalar::Signed(i128::deserialize(self)?),
            Primitive::F32 => Scalar::F32(f32::deserialize(self)?),
            Primitive::F64 => Scalar::F64(f64::deserialize(self)?),
            Primitive::Char => Scalar::Char(char::deserialize(self)?),
            Primitive::String => Scalar::Text(Deserialize::deserialize(self)?),
            Primitive::Bytes => Scalar::Bytes(Deserialize::deserialize(self)?),
        })
    }

    /// Reads which of the recorded `variants` comes next.
    pub(crate) fn variant<'s>(
        &mut self,
        variants: &'s [Variant],
    ) -> Result<&'s Variant, ValueError> {
        let index = u32::deserialize(self)?;
        let found = variants.binary_search_by_key(&index, |variant| variant.index);
        found.map(|at| &variants[at]).map_err(|_| not_in_shape())
    }

    /// Passes over one value of the part `id`, and gives its bytes.
    pub(crate) fn skip(&mut self, shape: &Shape, id: PartId) -> Result<&'de [u8], ValueError> {
        let before = self.rest();
        self.walk(shape, id, &mut |_, _| {})?;
        Ok(&before[..before.len() - self.rest().len()])
    }

    /// Passes over one value, and reports each handle in it, with the bytes from the handle on.
    pub(crate) fn walk(
        &mut self,
        shape: &Shape,
        id: PartId,
        on_entity: &mut dyn FnMut(Entity, [&'de [u8]; 2]),
    ) -> Result<(), ValueError> {
        let (part, before) = (&shape[id], self.rest());
        let repeats = match part {
            Part::Unknown => return Err(not_in_shape()),
            Part::Irregular => return Err(ValueError::new("only its type can tell where it ends")),
            Part::Primitive(primitive) => return self.scalar(*primitive).map(drop),
            Part::Entity => {
                let entity = Entity::deserialize(&mut *self)?;
                on_entity(entity, [before, self.rest()]);
                return Ok(());
            }
            Part::Enum { variants, .. } => {
                let variant = self.variant(variants)?;
                return self.walk(shape, variant.part, on_entity);
            }
            Part::Option(_) => self.is_some()?.into(),
            Part::List(_) | Part::Set(_) | Part::Map(..) => self.count()?,
            Part::Tuple(_) | Part::TupleStruct { .. } | Part::Struct { .. } => 1,
        };
        if repeats > 0 && part.field_count() != Some(0) {
            self.nested(|decoder| {
                let mut children = (0..repeats).flat_map(|_| part.children());
                children.try_for_each(|child| decoder.walk(shape, child, on_entity))
            })?;
        }
        if self.rest().len() == before.len() {
            self.budget.charge(EMPTY_PART)?;
        }
        Ok(())
    }
}

impl Shape {
    /// Checks that `bytes` are just `count` values of this shape, and gives each to `each`.
    pub(crate) fn split<'de>(
        &self,
        bytes: &'de [u8],
        count: usize,
        budget: &mut Budget,
        mut each: impl FnMut(&'de [u8]),
    ) -> Result<(), ValueError> {
        Decoder::exactly(bytes, budget, |decoder| {
            (0..count).try_for_each(|_| decoder.skip(self, Self::ROOT).map(&mut each))
        })
    }
}

#[cold]
fn not_in_shape() -> ValueError {
    ValueError::new("a value has a part that its recorded shape lacks")
}
