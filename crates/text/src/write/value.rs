//! Writing a value by its type's shape, in just the form that the parser asks for.

use std::borrow::Cow;

use serde::ser::{
    Error, Serialize, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleVariant, Serializer,
};
use shoal_reflect::shape::{Part, PartId, Primitive};
use shoal_value::{Value, intern};

use super::layout::LevelText;
use crate::Format;
use crate::grammar::{ENTITY_KEY, FLOAT_KEY, PAIRS_KEY, Syntax};
use crate::limits::MAX_VALUE_DEPTH;

/// ron insists on a type's name, though it writes none.
const UNNAMED: &str = "_";

#[derive(Clone, Copy)]
pub(super) struct ValueText<'a> {
    pub(super) level: LevelText<'a>,
    pub(super) syntax: &'a Syntax,
    /// `None` within a part that the shape does not know.
    pub(super) part: Option<PartId>,
    pub(super) value: &'a Value,
    pub(super) depth: u32,
}

impl Serialize for ValueText<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.depth > MAX_VALUE_DEPTH {
            return Err(Error::custom(format_args!(
                "a `{}` nests more than {MAX_VALUE_DEPTH} deep",
                self.syntax.name
            )));
        }
        let Some(id) = self.part else { return self.unknown(to) };
        let (syntax, is_json) = (self.syntax, self.level.format == Format::Json);
        match (&syntax.shape[id], self.value) {
            (Part::Unknown | Part::Irregular | Part::Primitive(Primitive::Bytes), _) => {
                self.unknown(to)
            }
            (Part::TupleStruct { fields, .. }, value) if let [only] = fields[..] => {
                to.serialize_newtype_struct(UNNAMED, &self.inner(only, value))
            }
            (Part::Primitive(Primitive::Char), Value::String(text))
                if let Some(letter) = text.chars().find(|c| !c.is_control()) =>
            {
                to.serialize_char(letter)
            }
            (Part::Primitive(_), Value::F32(_) | Value::F64(_)) => match float(self.value) {
                number if is_json && !number.is_finite() => to.serialize_str(float_name(number)),
                number => to.serialize_f64(number),
            },
            (Part::Primitive(_), scalar @ (Value::Bool(_) | Value::Int(_) | Value::String(_))) => {
                scalar.serialize(to)
            }
            (Part::Entity, Value::Entity(entity)) => {
                to.serialize_str(&self.level.outline.reference(*entity))
            }
            (Part::Option(_), Value::Option(None)) => to.serialize_none(),
            (&Part::Option(inner), Value::Option(Some(value))) => {
                match is_json && syntax.can_be_null(inner) {
                    true => to.collect_seq([self.inner(inner, value)]),
                    false => to.serialize_some(&self.inner(inner, value)),
                }
            }
            (&Part::List(item) | &Part::Set(item), Value::List(items)) => {
                to.collect_seq(items.iter().map(|it| self.inner(item, it)))
            }
            (&Part::Map(of_key, of_value), Value::Map(entries)) => {
                let mut entries: Vec<_> = entries.iter().collect();
                // Handles change when a level is read, and the order of the items does not.
                if syntax.shape[of_key] == Part::Entity {
                    entries.sort_by(|a, b| a.0.total_cmp(&b.0));
                }
                let as_pairs = is_json && !syntax.is_text(of_key);
                let outer = Self { depth: self.depth + u32::from(as_pairs), ..*self };
                let entries = entries
                    .into_iter()
                    .map(|(key, value)| (outer.inner(of_key, key), outer.inner(of_value, value)));
                if as_pairs { to.collect_seq(entries) } else { to.collect_map(entries) }
            }
            _ if syntax.is_unit(id) => to.serialize_unit(),
            (Part::Tuple(parts) | Part::TupleStruct { fields: parts, .. }, Value::List(items))
                if parts.len() == items.len() =>
            {
                let mut tuple = to.serialize_tuple(items.len())?;
                parts
                    .iter()
                    .zip(items)
                    .try_for_each(|(&part, it)| tuple.serialize_element(&self.inner(part, it)))?;
                tuple.end()
            }
            (Part::Struct { .. }, Value::Struct(given)) => {
                let mut fields = to.serialize_struct(UNNAMED, given.len())?;
                self.fields(id, given, |name, value| fields.serialize_field(name, value))?;
                fields.end()
            }
            (Part::Enum { variants, .. }, Value::Variant(name, content))
                if let Some(at) = syntax.shape.position(id, name) =>
            {
                self.inner(variants[at].part, content).variant(variants[at].part, lasting(name), to)
            }
            _ => Err(self.mismatch()),
        }
    }
}

impl<'a> ValueText<'a> {
    fn inner(&self, part: PartId, value: &'a Value) -> Self {
        Self { part: Some(part), value, depth: self.depth + 1, ..*self }
    }

    fn mismatch<E: Error>(&self) -> E {
        E::custom(format_args!(
            "`{}` is written in another form than it is read in",
            self.syntax.name
        ))
    }

    fn fields<E: Error>(
        &self,
        id: PartId,
        given: &'a [(Cow<'static, str>, Value)],
        mut write: impl FnMut(&'static str, &Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let Part::Struct { fields, .. } = &self.syntax.shape[id] else {
            return Err(self.mismatch());
        };
        given.iter().try_for_each(|(name, value)| {
            let at = self.syntax.shape.position(id, name).ok_or_else(|| self.mismatch())?;
            write(lasting(name), &self.inner(fields[at].part, value))
        })
    }

    /// Writes this, whose part is `id`, as the content of the variant called `name`.
    fn variant<S: Serializer>(
        &self,
        id: PartId,
        name: &'static str,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match (&self.syntax.shape[id], self.value) {
            _ if self.syntax.is_unit(id) => to.serialize_unit_variant(UNNAMED, 0, name),
            (Part::TupleStruct { fields, .. }, value) if let [only] = fields[..] => {
                to.serialize_newtype_variant(UNNAMED, 0, name, &self.inner(only, value))
            }
            (Part::TupleStruct { fields: parts, .. }, Value::List(items))
                if parts.len() == items.len() =>
            {
                let mut tuple = to.serialize_tuple_variant(UNNAMED, 0, name, items.len())?;
                parts
                    .iter()
                    .zip(items)
                    .try_for_each(|(&part, it)| tuple.serialize_field(&self.inner(part, it)))?;
                tuple.end()
            }
            (Part::Struct { .. }, Value::Struct(given)) => {
                let mut fields = to.serialize_struct_variant(UNNAMED, 0, name, given.len())?;
                self.fields(id, given, |name, value| fields.serialize_field(name, value))?;
                fields.end()
            }
            _ => to.serialize_newtype_variant(UNNAMED, 0, name, self),
        }
    }

    /// Writes plain data, in one form for both formats.
    fn unknown<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let deeper = |levels| {
            move |value: &'a Value| Self { part: None, value, depth: self.depth + levels, ..*self }
        };
        let inner = deeper(1);
        match self.value {
            Value::Unit | Value::Option(None) => to.serialize_none(),
            Value::Option(Some(value)) => inner(value).serialize(to),
            Value::F32(_) | Value::F64(_) => match float(self.value) {
                number if number.is_finite() => to.serialize_f64(number),
                number => to.collect_map([(FLOAT_KEY, float_name(number))]),
            },
            Value::Entity(entity) => {
                to.collect_map([(ENTITY_KEY, self.level.outline.reference(*entity))])
            }
            Value::List(items) => to.collect_seq(items.iter().map(inner)),
            Value::Map(entries)
                if entries
                    .iter()
                    .all(|it| it.0.as_str().is_some_and(|key| !key.starts_with('$'))) =>
            {
                to.collect_map(entries.iter().map(|(key, value)| (inner(key), inner(value))))
            }
            Value::Map(entries) => {
                let pairs: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| vec![deeper(3)(key), deeper(3)(value)])
                    .collect();
                to.collect_map([(PAIRS_KEY, pairs)])
            }
            Value::Struct(fields) => {
                to.collect_map(fields.iter().map(|(name, value)| (name, inner(value))))
            }
            Value::Variant(name, content) if **content != Value::Unit => {
                to.collect_map([(name, inner(content))])
            }
            plain => plain.serialize(to),
        }
    }
}

#[expect(clippy::ptr_arg, reason = "a borrowed name lasts already")]
fn lasting(name: &Cow<'static, str>) -> &'static str {
    if let Cow::Borrowed(name) = name { name } else { intern(name) }
}

/// The `f64` to write for a float. For an `f32` it is the one of fewest digits that reads back as that.
fn float(value: &Value) -> f64 {
    match *value {
        Value::F32(narrow) if narrow.is_nan() => f64::NAN.copysign(1f32.copysign(narrow).into()),
        // Rounding twice, to an `f64` and then to an `f32`, can land on the neighbour.
        Value::F32(narrow) => format!("{narrow:e}")
            .parse()
            .ok()
            .filter(|&short: &f64| short as f32 == narrow)
            .unwrap_or(narrow.into()),
        _ => value.as_f64().unwrap_or(0.0),
    }
}

fn float_name(number: f64) -> &'static str {
    match (number.is_nan(), number.is_sign_negative()) {
        (true, false) => "NaN",
        (true, true) => "-NaN",
        (false, false) => "inf",
        (false, true) => "-inf",
    }
}
