//! What a type's values look like to serde: field names, variant names and primitive types.
//!
//! A save records the [`Shape`] of each type, so that it can be read without the type, and so that
//! a load notices when the type has been edited. A shape is a graph of [`Part`]s, since a type may
//! contain itself.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use shoal_ids::Entity;
//! use shoal_persist::shape::{Part, Shape};
//!
//! #[derive(Serialize, Deserialize)]
//! struct Squad {
//!     leader: Entity,
//!     scores: Vec<u16>,
//! }
//!
//! let shape = Shape::of::<Squad>();
//! assert_eq!(shape.to_string(), "Squad { leader: Entity, scores: [u16] }");
//! let Part::Struct { fields, .. } = &shape[Shape::ROOT] else { panic!() };
//! assert_eq!((&*fields[0].name, &shape[fields[0].part]), ("leader", &Part::Entity));
//!
//! // A value shows only what it holds.
//! let empty = Squad { leader: Entity::PLACEHOLDER, scores: Vec::new() };
//! assert_eq!(Shape::of_value(&empty)?.to_string(), "Squad { leader: Entity, scores: [_] }");
//! # Ok::<(), shoal_persist::SaveError>(())
//! ```

mod display;
pub(crate) mod guide;
pub(crate) mod guided;
pub(crate) mod observe;
mod request;
pub(crate) mod stored;
mod trace;
pub(crate) mod walk;

use std::ops::Index;

pub use crate::primitive::Primitive;

/// The name under which an `Entity` shows itself to serde, as a tuple struct.
const ENTITY: &str = "ShoalEntity";
/// The most parts in one shape.
const MAX_PARTS: usize = 1 << 16;

/// The form of one type's values. Index it by a [`PartId`], starting from [`Shape::ROOT`].
///
/// It displays much like Rust, with `_` for an unknown part, `?` for an irregular one, and `..`
/// where a very large shape is cut short. `==` also compares how the parts are numbered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    parts: Vec<Part>,
    /// Other names of fields and variants: of which part, and at which position in it. Only
    /// [`Shape::of`] finds any.
    aliases: Vec<(PartId, &'static str, usize)>,
}

/// The place of a [`Part`] within its [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId(u32);

/// The form of a whole value, or of something within it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Nothing has shown it, as with the items of an empty list.
    Unknown,
    /// Hand-written serde code gives it several forms, or reads it in another form than it writes.
    /// Only the type itself can tell where such a value ends.
    Irregular,
    /// A number, a `bool`, or text.
    Primitive(Primitive),
    /// An entity handle.
    Entity,
    /// An `Option` of this part.
    Option(PartId),
    /// Any number of this part, in order.
    List(PartId),
    /// Any number of this part, in an order that means nothing: a `HashSet`.
    Set(PartId),
    /// Any number of keys, each with a value.
    Map(PartId, PartId),
    /// A tuple or an array. `()` has no elements.
    Tuple(Vec<PartId>),
    /// A struct or variant with unnamed fields. A newtype has one, and a unit struct none.
    #[non_exhaustive]
    TupleStruct {
        /// The name of the type or variant.
        name: String,
        /// Its fields, in order.
        fields: Vec<PartId>,
    },
    /// A struct or variant with named fields.
    #[non_exhaustive]
    Struct {
        /// The name of the type or variant.
        name: String,
        /// Its fields, in order.
        fields: Vec<Field>,
    },
    /// An enum.
    #[non_exhaustive]
    Enum {
        /// The name of the type.
        name: String,
        /// The variants that are known, by rising index.
        variants: Vec<Variant>,
    },
}

/// A named field of a [`Part::Struct`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name, after any serde `rename`.
    pub name: String,
    /// Its form.
    pub part: PartId,
}

/// One variant of a [`Part::Enum`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variant {
    /// The number that stands for it in a value.
    pub index: u32,
    /// Its name, after any serde `rename`.
    pub name: String,
    /// Its fields: a [`Part::Struct`] or a [`Part::TupleStruct`], unless they are irregular.
    pub part: PartId,
}

impl Part {
    /// The parts directly within this one.
    fn children(&self) -> impl DoubleEndedIterator<Item = PartId> {
        let (mut few, mut ids, mut named, mut cases) = ([None; 2], &[][..], &[][..], &[][..]);
        match self {
            Self::Option(item) | Self::List(item) | Self::Set(item) => few[0] = Some(*item),
            Self::Map(key, value) => few = [Some(*key), Some(*value)],
            Self::Tuple(fields) | Self::TupleStruct { fields, .. } => ids = fields,
            Self::Struct { fields, .. } => named = fields,
            Self::Enum { variants, .. } => cases = variants,
            Self::Unknown | Self::Irregular | Self::Primitive(_) | Self::Entity => {}
        }
        let unnamed = few.into_iter().flatten().chain(ids.iter().copied());
        unnamed.chain(named.iter().map(|it| it.part)).chain(cases.iter().map(|it| it.part))
    }

    fn replace_child(&mut self, old: PartId, new: PartId) {
        self.map_children(|child| if child == old { new } else { child });
    }

    fn map_children(&mut self, map: impl Fn(PartId) -> PartId) {
        let replace = |child: &mut PartId| *child = map(*child);
        match self {
            Self::Option(item) | Self::List(item) | Self::Set(item) => replace(item),
            Self::Map(key, value) => [key, value].into_iter().for_each(replace),
            Self::Tuple(fields) | Self::TupleStruct { fields, .. } => {
                fields.iter_mut().for_each(replace)
            }
            Self::Struct { fields, .. } => fields.iter_mut().for_each(|it| replace(&mut it.part)),
            Self::Enum { variants, .. } => variants.iter_mut().for_each(|it| replace(&mut it.part)),
            _ => {}
        }
    }

    /// How many fields it has, if its bytes are just those of its fields: a tuple or a struct.
    fn field_count(&self) -> Option<usize> {
        match self {
            Self::Tuple(fields) | Self::TupleStruct { fields, .. } => Some(fields.len()),
            Self::Struct { fields, .. } => Some(fields.len()),
            _ => None,
        }
    }
}

impl PartId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Shape {
    /// The part that stands for a whole value.
    pub const ROOT: PartId = PartId(0);

    /// The shape of a struct with these fields. If the first is called `0`, it is a tuple struct.
    pub fn of_fields<'a>(
        name: &str,
        fields: impl IntoIterator<Item = (&'a str, &'a Shape)>,
    ) -> Self {
        let mut whole = Self::unknown();
        let append = |(name, shape): (&str, &Shape)| {
            let first = whole.parts.len() as u32;
            let moved = |id: PartId| PartId(first + id.0);
            whole.parts.extend(shape.parts.iter().cloned().map(|mut part| {
                part.map_children(moved);
                part
            }));
            whole.aliases.extend(shape.aliases.iter().map(|&(id, name, at)| (moved(id), name, at)));
            Field { name: name.into(), part: PartId(first) }
        };
        let (name, fields): (String, Vec<_>) =
            (name.into(), fields.into_iter().map(append).collect());
        whole.parts[0] = match fields.first().is_some_and(|first| first.name == "0") {
            true => Part::TupleStruct { name, fields: fields.iter().map(|it| it.part).collect() },
            false => Part::Struct { name, fields },
        };
        whole
    }

    /// The position, within a struct or enum, of the field or variant that has this name or alias.
    pub fn position(&self, id: PartId, name: &str) -> Option<usize> {
        let own = match &self[id] {
            Part::Struct { fields, .. } => fields.iter().position(|it| it.name == name),
            Part::Enum { variants, .. } => variants.iter().position(|it| it.name == name),
            _ => None,
        };
        own.or_else(|| Some(self.aliases.iter().find(|it| (it.0, it.1) == (id, name))?.2))
    }

    /// Whether no part is unknown or irregular.
    pub fn is_complete(&self) -> bool {
        !self.parts.iter().any(|part| matches!(part, Part::Unknown | Part::Irregular))
    }

    /// The shape of which nothing is known.
    pub fn unknown() -> Self {
        Self { parts: vec![Part::Unknown], aliases: Vec::new() }
    }

    fn push(&mut self, part: Part) -> PartId {
        self.parts.push(part);
        PartId(self.parts.len() as u32 - 1)
    }

    /// Whether some part is irregular, so that values cannot be told apart without their type.
    pub(crate) fn is_irregular(&self) -> bool {
        self.parts.contains(&Part::Irregular)
    }
}

impl Index<PartId> for Shape {
    type Output = Part;

    /// # Panics
    /// May panic if `id` is of another shape.
    fn index(&self, id: PartId) -> &Part {
        &self.parts[id.index()]
    }
}
