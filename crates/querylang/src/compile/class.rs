//! What sort of value an operand has, as far as comparisons care.

use std::fmt;

use shoal_reflect::Value;
use shoal_reflect::shape::{Part, PartId, Primitive, Shape};

use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};
use crate::syntax::spell_name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Class {
    Integer,
    Float,
    Bool,
    Text,
    Entity,
    /// An enum, with the names of its variants.
    Enum(Vec<String>),
    /// A struct, list or map.
    Compound,
    Optional(Box<Class>),
    /// Only a value can tell.
    Unknown,
}

impl Class {
    /// The part within any options and newtypes, and whether there was an option among them.
    pub(crate) fn innermost(shape: &Shape, mut part: PartId) -> (PartId, bool) {
        let mut is_optional = false;
        // A type may hold nothing but an `Option` of itself, so the unwrapping needs a bound.
        for _ in 0..32 {
            match &shape[part] {
                Part::Option(inner) => (part, is_optional) = (*inner, true),
                Part::TupleStruct { fields, .. } if fields.len() == 1 => part = fields[0],
                _ => break,
            }
        }
        (part, is_optional)
    }

    pub(crate) fn of_part(shape: &Shape, part: Option<PartId>) -> Self {
        let Some(part) = part else { return Self::Unknown };
        let (part, is_optional) = Self::innermost(shape, part);
        let class = match &shape[part] {
            Part::Primitive(Primitive::Bool) => Self::Bool,
            Part::Primitive(Primitive::F32 | Primitive::F64) => Self::Float,
            Part::Primitive(Primitive::Char | Primitive::String) => Self::Text,
            Part::Primitive(Primitive::Bytes) => Self::Compound,
            Part::Primitive(_) => Self::Integer,
            Part::Entity => Self::Entity,
            Part::Enum { variants, .. } => {
                Self::Enum(variants.iter().map(|variant| variant.name.clone()).collect())
            }
            Part::Unknown | Part::Irregular => return Self::Unknown,
            _ => Self::Compound,
        };
        if is_optional { Self::Optional(Box::new(class)) } else { class }
    }

    pub(crate) fn of_value(value: &Value) -> Self {
        match value {
            Value::Int(_) => Self::Integer,
            Value::F32(_) | Value::F64(_) => Self::Float,
            Value::Bool(_) => Self::Bool,
            Value::String(_) => Self::Text,
            Value::Entity(_) => Self::Entity,
            Value::Variant(name, _) => Self::Enum(vec![name.to_string()]),
            Value::Option(Some(inner)) => Self::of_value(inner),
            Value::Option(None) => Self::Optional(Box::new(Self::Unknown)),
            _ => Self::Compound,
        }
    }

    /// The class of what is there when the value is not `none`.
    pub(crate) fn unwrapped(&self) -> &Self {
        if let Self::Optional(inner) = self { inner } else { self }
    }

    /// Refuses to compare with `other`, if the two could never be equal.
    pub(crate) fn check_against(&self, other: &Self, span: &Span) -> Result<()> {
        let fits = match (self.unwrapped(), other.unwrapped()) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Compound, _) | (_, Self::Compound) => false,
            (Self::Integer | Self::Float, Self::Integer | Self::Float) => true,
            (Self::Enum(_), Self::Enum(_) | Self::Text) | (Self::Text, Self::Enum(_)) => true,
            (this, other) => this == other,
        };
        if fits {
            return Ok(());
        }
        let has_parts = [self, other].iter().any(|class| *class.unwrapped() == Self::Compound);
        let advice = if has_parts { "; name one of its fields" } else { "" };
        Err(TextQueryError::mismatch(span, format!("cannot compare {self} with {other}{advice}")))
    }

    /// Refuses to compare with `value`, if no value of this class equals it.
    pub(crate) fn check_value(&self, value: &Value, span: &Span) -> Result<()> {
        match (self.unwrapped(), value) {
            (_, Value::Option(None)) if !matches!(self, Self::Optional(_) | Self::Unknown) => {
                Err(TextQueryError::mismatch(span, format!("{self} is never `none`")))
            }
            (Self::Enum(variants), Value::String(name)) if !variants.contains(name) => {
                let nearest = shoal_reflect::nearest(name, variants.iter().map(String::as_str));
                let message = format!("there is no variant `{}`", name.escape_debug());
                let error =
                    TextQueryError::new(TextQueryErrorKind::UnknownName, span.clone(), message);
                Err(error.offering(nearest.map(spell_name)))
            }
            _ => self.check_against(&Self::of_value(value), span),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.unwrapped() {
            Self::Integer | Self::Float => "a number",
            Self::Bool => "a boolean",
            Self::Text => "text",
            Self::Entity => "an entity",
            Self::Enum(_) => "an enum",
            Self::Compound => "a struct or collection",
            Self::Optional(_) | Self::Unknown => "a value",
        })
    }
}
