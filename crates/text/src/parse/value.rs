//! Values, read by their type's shape. RON needs that to tell a variant from a struct.

use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};
use shoal_reflect::shape::{Part, PartId, Primitive};
use shoal_value::{Step, Value, ValueError};

use super::scalar::Scalar;
use super::unknown::Unknown;
use super::{Identifier, Parser};
use crate::Format;
use crate::content::Entry;
use crate::grammar::Syntax;
use crate::limits::{MAX_VALUE_DEPTH, Size};

/// Reads the value of a component, resource or link, and notes where it is.
pub(super) struct EntrySeed<'p, 'g> {
    pub(super) parser: &'p mut Parser<'g>,
    pub(super) of_type: u32,
    pub(super) syntax: &'g Syntax,
    pub(super) part: Option<PartId>,
}

impl<'de> DeserializeSeed<'de> for EntrySeed<'_, '_> {
    type Value = Entry;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Entry, D::Error> {
        let Self { parser, of_type, syntax, part } = self;
        let (origin, references) = (parser.mark()?, parser.document.references.len());
        let value = match part {
            Some(id) => Guided { parser, place: Place { syntax, id, depth: 0, is_key: false } }
                .deserialize(from),
            None => Unknown { parser, depth: 0 }.deserialize(from),
        }?;
        Ok(Entry {
            of_type,
            value,
            has_references: parser.document.references.len() > references,
            origin,
        })
    }
}

impl Parser<'_> {
    /// Call it before each value that is `depth` levels within its component.
    #[inline]
    pub(super) fn enter_value<E: Error>(&mut self, depth: u32) -> Result<(), E> {
        if depth > MAX_VALUE_DEPTH {
            return Err(
                self.over_limit(format_args!("a value nests more than {MAX_VALUE_DEPTH} deep"))
            );
        }
        self.check_goal().and_then(|()| self.count(1))
    }
}

/// How a key of a map shows in a path.
pub(super) fn key_step(key: &Value) -> Step {
    Step::Name(key.as_str().map_or_else(|| key.to_string(), str::to_owned).into())
}

#[derive(Clone, Copy)]
struct Place<'g> {
    syntax: &'g Syntax,
    id: PartId,
    depth: u32,
    is_key: bool,
}

impl<'g> Place<'g> {
    #[inline]
    fn part(self) -> &'g Part {
        &self.syntax.shape[self.id]
    }

    #[inline]
    fn inner<'p>(self, parser: &'p mut Parser<'g>, id: PartId) -> Guided<'p, 'g> {
        Guided { parser, place: Self { id, depth: self.depth + 1, ..self } }
    }
}

/// Reads one part of a shape.
struct Guided<'p, 'g> {
    parser: &'p mut Parser<'g>,
    place: Place<'g>,
}

impl<'de> DeserializeSeed<'de> for Guided<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let Place { syntax, id, depth, is_key } = self.place;
        let (is_json, name) = (self.parser.format == Format::Json, || syntax.names(id).own);
        self.parser.enter_value(depth)?;
        match self.place.part() {
            &Part::Primitive(primitive) if primitive != Primitive::Bytes => {
                let scalar = Scalar { primitive, is_key };
                match primitive {
                    Primitive::String => {
                        let text = from.deserialize_str(scalar)?;
                        self.parser.count(text.as_str().map_or(0, Size::of_text)).map(|()| text)
                    }
                    // Asked for any number, ron would take `-0` for an integer, and lose its sign.
                    Primitive::F32 | Primitive::F64 if !is_json => from.deserialize_f64(scalar),
                    _ => from.deserialize_any(scalar),
                }
            }
            Part::Entity => {
                let reference = self.parser.word(from, "an entity's label")?;
                Ok(self.parser.refer(reference).into())
            }
            Part::Option(_) => from.deserialize_option(self),
            Part::List(_) | Part::Set(_) => from.deserialize_seq(self),
            Part::Map(key, _) if is_json && !syntax.is_text(*key) => from.deserialize_seq(self),
            Part::Map(..) => from.deserialize_map(self),
            Part::TupleStruct { fields, .. } if fields.len() == 1 => {
                from.deserialize_newtype_struct(name(), self)
            }
            // In JSON, `null` and `{}` both stand for no fields.
            Part::Struct { .. } if is_json => from.deserialize_any(self),
            _ if is_json && syntax.is_unit(id) => from.deserialize_any(self),
            _ if syntax.is_unit(id) => from.deserialize_unit_struct(name(), self),
            Part::Tuple(items) => from.deserialize_tuple(items.len(), self),
            Part::TupleStruct { fields, .. } => {
                from.deserialize_tuple_struct(name(), fields.len(), self)
            }
            Part::Struct { .. } => from.deserialize_struct(name(), &[], self),
            Part::Enum { .. } => from.deserialize_enum(name(), &[], self),
            _ => from.deserialize_any(Unknown { parser: self.parser, depth }),
        }
    }
}

impl<'de> Visitor<'de> for Guided<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.part() {
            Part::Struct { name, .. } => write!(f, "the fields of `{name}`"),
            Part::Enum { name, .. } => write!(f, "a variant of `{name}`"),
            _ if self.place.syntax.is_unit(self.place.id) => f.write_str("no fields"),
            Part::Tuple(items) | Part::TupleStruct { fields: items, .. } => {
                write!(f, "{} items", items.len())
            }
            Part::Map(key, _) if !self.place.syntax.is_text(*key) => {
                f.write_str("keys, each with its value")
            }
            Part::Map(..) => f.write_str("a map"),
            _ => f.write_str("a list"),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        let is_struct = matches!(self.place.part(), Part::Struct { .. });
        Ok(if is_struct { Value::Struct(Vec::new()) } else { Value::Unit })
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let &Part::Option(inner) = self.place.part() else {
            return Err(Error::invalid_type(Unexpected::Option, &self));
        };
        if self.parser.format == Format::Json && self.place.syntax.can_be_null(inner) {
            return from.deserialize_seq(self);
        }
        self.place.inner(self.parser, inner).deserialize(from).map(|value| Some(value).into())
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        match self.place.part() {
            Part::TupleStruct { fields, .. } => {
                self.place.inner(self.parser, fields[0]).deserialize(from)
            }
            _ => Err(Error::invalid_type(Unexpected::NewtypeStruct, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Value, A::Error> {
        match self.place.part() {
            Part::List(item) | Part::Set(item) => {
                let mut all = Vec::new();
                while let Some(value) = self.item(&mut items, all.len(), *item)? {
                    all.push(value);
                }
                Ok(Value::List(all))
            }
            Part::Tuple(parts) | Part::TupleStruct { fields: parts, .. } if !parts.is_empty() => {
                self.exactly(items, parts).map(Value::List)
            }
            Part::Option(inner) => Ok(self.exactly(items, &[*inner])?.pop().into()),
            &Part::Map(key, value) => {
                let mut all = Vec::new();
                while let Some(entry) = items.next_element_seed(Pair(
                    self.place.inner(self.parser, self.place.id),
                    [key, value],
                ))? {
                    all.push(entry);
                }
                Ok(Value::Map(all))
            }
            _ => Err(Error::invalid_type(Unexpected::Seq, &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let place @ Place { syntax, id, .. } = self.place;
        match place.part() {
            Part::Struct { fields, .. } => {
                let (names, mut all) =
                    (&syntax.names(id).members, Vec::with_capacity(fields.len()));
                while let Some(name) = map.next_key_seed(Identifier)? {
                    let at = member(place, "field", &name)?;
                    if all.iter().any(|(given, _)| given == names[at]) {
                        return Err(Error::custom(format_args!(
                            "the field `{name}` is given twice"
                        )));
                    }
                    let read = |it: &mut _| map.next_value_seed(place.inner(it, fields[at].part));
                    all.push((
                        names[at].into(),
                        self.parser.within(Step::Name(names[at].into()), read)?,
                    ));
                }
                Ok(Value::Struct(all))
            }
            &Part::Map(key, value) => {
                let (mut all, of_key) =
                    (Vec::new(), Place { is_key: self.parser.format == Format::Json, ..place });
                while let Some(key) = map.next_key_seed(of_key.inner(self.parser, key))? {
                    let value = self
                        .parser
                        .within(key_step(&key), |it| map.next_value_seed(place.inner(it, value)))?;
                    all.push((key, value));
                }
                Ok(Value::Map(all))
            }
            _ if syntax.is_unit(id) && map.next_key_seed(Identifier)?.is_none() => Ok(Value::Unit),
            _ => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        let place @ Place { syntax, id, .. } = self.place;
        let Part::Enum { variants, .. } = place.part() else {
            return Err(Error::invalid_type(Unexpected::Enum, &self));
        };
        let (name, content) = access.variant_seed(Identifier)?;
        let at = member(place, "variant", &name)?;
        let (name, part) = (syntax.names(id).members[at], variants[at].part);
        let content = self.parser.within(Step::Name(name.into()), |parser| {
            let fields = place.inner(parser, part);
            match fields.place.part() {
                _ if syntax.is_unit(part) => content.unit_variant().map(|()| Value::Unit),
                Part::TupleStruct { fields: parts, .. } if let [only] = parts[..] => {
                    content.newtype_variant_seed(fields.place.inner(fields.parser, only))
                }
                Part::TupleStruct { fields: parts, .. } => {
                    content.tuple_variant(parts.len(), fields)
                }
                Part::Struct { .. } => content.struct_variant(&[], fields),
                _ => content.newtype_variant_seed(fields),
            }
        })?;
        Ok(Value::Variant(name.into(), content.into()))
    }
}

/// The position of a field or variant within its part.
#[inline]
fn member<E: Error>(
    Place { syntax, id, .. }: Place<'_>,
    what: &str,
    name: &str,
) -> Result<usize, E> {
    let unknown =
        || E::custom(ValueError::unknown(what, name, syntax.names(id).members.iter().copied()));
    syntax.shape.position(id, name).ok_or_else(unknown)
}

impl Guided<'_, '_> {
    #[inline]
    fn item<'de, A: SeqAccess<'de>>(
        &mut self,
        items: &mut A,
        index: usize,
        part: PartId,
    ) -> Result<Option<Value>, A::Error> {
        let place = self.place;
        self.parser.within(Step::Index(index), |it| items.next_element_seed(place.inner(it, part)))
    }

    /// Reads one item for each of `parts`, and sees that no more follow.
    fn exactly<'de, A: SeqAccess<'de>>(
        &mut self,
        mut items: A,
        parts: &[PartId],
    ) -> Result<Vec<Value>, A::Error> {
        let too_few =
            |found| A::Error::custom(format_args!("expected {} items, found {found}", parts.len()));
        let mut all = Vec::with_capacity(parts.len());
        for (index, &part) in parts.iter().enumerate() {
            all.push(self.item(&mut items, index, part)?.ok_or_else(|| too_few(index))?);
        }
        items.next_element_seed(Surplus(parts.len())).map(|_| all)
    }
}

/// Refuses an item that comes after this many.
struct Surplus(usize);

impl<'de> DeserializeSeed<'de> for Surplus {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, _: D) -> Result<(), D::Error> {
        Err(Error::custom(format_args!("expected {} items, found more", self.0)))
    }
}

/// Reads a key and its value from a JSON list of two.
struct Pair<'p, 'g>(Guided<'p, 'g>, [PartId; 2]);

impl<'de> DeserializeSeed<'de> for Pair<'_, '_> {
    type Value = (Value, Value);

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Pair<'_, '_> {
    type Value = (Value, Value);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of a key and its value")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, items: A) -> Result<Self::Value, A::Error> {
        let both: [Value; 2] =
            self.0.exactly(items, &self.1)?.try_into().expect("two were asked for");
        Ok(both.into())
    }
}
