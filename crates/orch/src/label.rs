//! The name by which a constraint refers to a set or a system.

use std::any::{TypeId, type_name};

/// A set, or every system made from one function or type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) variant: &'static str,
}

impl Label {
    pub(crate) fn of<T: 'static>(variant: &'static str) -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>(), variant }
    }
}
