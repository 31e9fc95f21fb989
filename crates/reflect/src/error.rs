//! Why a read or write by name is refused.

use std::fmt::{self, Display};

use shoal_value::{Step, ValueError};

/// A read or write that was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReflectError {
    kind: ReflectErrorKind,
    message: String,
    nearest: Option<String>,
}

/// The kind of a [`ReflectError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReflectErrorKind {
    /// No type has the name, or several do.
    UnknownName,
    /// The type is known, but its values cannot be read or written.
    NotReflected,
    /// The entity is not alive.
    NoSuchEntity,
    /// The component, resource or link is not there, or its value has nothing at the path.
    Absent,
    /// No value of the type could have anything at the path.
    BadPath,
    /// The value does not fit the type.
    BadValue,
    /// The world does not allow the edit, or the definition is not valid.
    Refused,
}

impl ReflectError {
    #[cold]
    pub(crate) fn new(kind: ReflectErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), nearest: None }
    }

    /// `error` is about a value of the type called `name`, unless that is empty.
    #[cold]
    pub(crate) fn of_value(kind: ReflectErrorKind, name: &str, error: ValueError) -> Self {
        let error = match name {
            "" => error,
            _ => error.within(&[Step::Name(name.to_owned().into())]),
        };
        Self { nearest: error.nearest().map(Into::into), ..Self::new(kind, error) }
    }

    /// What kind of mistake it is.
    pub fn kind(&self) -> ReflectErrorKind {
        self.kind
    }

    /// If a name is unknown, the known one that is most like it.
    pub fn nearest(&self) -> Option<&str> {
        self.nearest.as_deref()
    }
}

impl Display for ReflectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReflectError {}

impl From<shoal_ent::NoSuchEntity> for ReflectError {
    fn from(error: shoal_ent::NoSuchEntity) -> Self {
        Self::new(ReflectErrorKind::NoSuchEntity, error)
    }
}
