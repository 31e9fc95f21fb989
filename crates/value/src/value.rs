//! The tree, and plain ways to make and look at one.

use std::borrow::Cow;
use std::fmt::{self, Display};

use shoal_ids::Entity;

/// A value of any type that has serde's traits.
///
/// A newtype is its content, so `Hp(3)` is `Int(3)`. Types are read and written in the form that a
/// save has, for which serde's `is_human_readable` is false.
///
/// A `Value` itself serializes as `serde_json` would show its type, but for what JSON lacks: an
/// entity is text such as `"3v1"`, as are floats that are not finite and integers beyond 64 bits,
/// and a map whose keys are compound is a list of pairs. It deserializes from any self-describing
/// format, and [`to`](Self::to) accepts all of those forms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `()`, a unit struct, or the content of a unit variant.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// Any integer. A `u128` beyond this range is a `String` of digits.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// Text, or a `char`.
    String(String),
    /// An entity handle.
    Entity(Entity),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// A list, set, array, tuple or tuple struct. A hash set is sorted.
    List(Vec<Value>),
    /// Keys with their values. A hash map is sorted.
    Map(Vec<(Value, Value)>),
    /// Named fields.
    Struct(Vec<(Cow<'static, str>, Value)>),
    /// A variant's name and its content.
    Variant(Cow<'static, str>, Box<Value>),
}

impl Value {
    /// A struct with these fields.
    pub fn from_fields<N: Into<Cow<'static, str>>, V: Into<Value>>(
        fields: impl IntoIterator<Item = (N, V)>,
    ) -> Self {
        Self::Struct(fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }

    /// What is within any number of `Some`s.
    #[inline]
    pub(crate) fn unwrapped(&self) -> &Self {
        let mut value = self;
        while let Self::Option(Some(inner)) = value {
            value = inner;
        }
        value
    }

    /// Any number, also within `Some`, as the nearest `f64`.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self.unwrapped() {
            Self::Int(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// Text or the name of a unit variant, also within `Some`.
    pub fn as_str(&self) -> Option<&str> {
        match self.unwrapped() {
            Self::String(text) => Some(text),
            Self::Variant(name, content) if **content == Self::Unit => Some(name),
            _ => None,
        }
    }

    /// A handle, also within `Some`.
    #[inline]
    pub fn as_entity(&self) -> Option<Entity> {
        match *self.unwrapped() {
            Self::Entity(entity) => Some(entity),
            _ => None,
        }
    }

    /// Replaces each handle within the value, maps' keys too, by what `map` gives for it.
    pub fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Self::Entity(entity) => *entity = map(*entity),
            Self::Option(Some(inner)) | Self::Variant(_, inner) => inner.map_entities(map),
            Self::List(items) => items.iter_mut().for_each(|item| item.map_entities(map)),
            Self::Struct(fields) => fields.iter_mut().for_each(|field| field.1.map_entities(map)),
            Self::Map(entries) => entries.iter_mut().for_each(|(key, value)| {
                key.map_entities(map);
                value.map_entities(map);
            }),
            _ => {}
        }
    }

    /// The text that stands for this as a map's key, in paths and in JSON, unless it is compound.
    pub(crate) fn key_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Bool(_) | Self::Int(_) | Self::F32(_) | Self::F64(_) | Self::Entity(_) => {
                Some(self.to_string().into())
            }
            Self::Option(_) => None,
            _ => self.as_str().map(Cow::Borrowed),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty),*;)*) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Int: u8, u16, u32, u64, i8, i16, i32, i64, i128;
    F32: f32;
    F64: f64;
    String: &str, String, char;
    Entity: Entity;
}

impl From<u128> for Value {
    fn from(value: u128) -> Self {
        value.try_into().map_or_else(|_| Self::String(value.to_string()), Self::Int)
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Unit
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        Self::Option(value.map(|value| Box::new(value.into())))
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// One line, much like RON.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::String(value) => write!(f, "{value:?}"),
            Self::Entity(value) => write!(f, "{value}"),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(value)) => write!(f, "Some({value})"),
            Self::List(items) => joined(f, ['[', ']'], items, |f, item| write!(f, "{item}")),
            Self::Map(all) => joined(f, ['{', '}'], all, |f, it| write!(f, "{}: {}", it.0, it.1)),
            Self::Struct(all) => {
                joined(f, ['(', ')'], all, |f, it| write!(f, "{}: {}", it.0, it.1))
            }
            Self::Variant(name, content) => match **content {
                Self::Unit => f.write_str(name),
                Self::Struct(_) => write!(f, "{name}{content}"),
                _ => write!(f, "{name}({content})"),
            },
        }
    }
}

fn joined<T>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    items: &[T],
    show: fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    write!(f, "{open}")?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { ", " })?;
        show(f, item)?;
    }
    write!(f, "{close}")
}
