//! The component that `#[derive(Fields)]` makes of each field.

use core::fmt;

use crate::{Component, Describe, storage, tracking};

/// The place of one column within its `Fields` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldColumn {
    /// The struct's full Rust name.
    pub owner: &'static str,
    /// The field's name, or its number in a tuple struct.
    pub name: &'static str,
    /// The field's position, from 0.
    pub position: usize,
    /// How many fields the struct has.
    pub count: usize,
}

/// A struct whose field number `N` has a column of its own.
pub trait HasField<const N: usize>: Sized + 'static {
    /// The field's type.
    type Value: Send + Sync + 'static;

    /// The struct's name and the field's, joined by a dot.
    const LABEL: &'static str;

    /// How many fields the struct has.
    const COUNT: usize;

    /// As [`Component::describe`], for the field.
    fn describe(describe: Describe<Field<Self, N>>) -> Describe<Field<Self, N>>;
}

/// Field number `N` of `S`, as a component.
#[repr(transparent)]
pub struct Field<S: HasField<N>, const N: usize>(pub S::Value);

impl<S: HasField<N>, const N: usize> Field<S, N> {
    /// Views a column as the plain values.
    #[inline(always)]
    pub fn values(fields: &[Self]) -> &[S::Value] {
        // SAFETY: `Field` is transparent over its value.
        unsafe { &*(core::ptr::from_ref(fields) as *const [S::Value]) }
    }

    /// Views a column as the plain values.
    #[inline(always)]
    pub fn values_mut(fields: &mut [Self]) -> &mut [S::Value] {
        // SAFETY: `Field` is transparent over its value, and has no rules of its own.
        unsafe { &mut *(core::ptr::from_mut(fields) as *mut [S::Value]) }
    }
}

impl<S: HasField<N>, const N: usize> Component for Field<S, N> {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        S::describe(describe.field_of::<S>(N, S::COUNT, S::LABEL))
    }
}

impl<S: HasField<N, Value: Clone>, const N: usize> Clone for Field<S, N> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: HasField<N, Value: Copy>, const N: usize> Copy for Field<S, N> {}

impl<S: HasField<N, Value: fmt::Debug>, const N: usize> fmt::Debug for Field<S, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<S: HasField<N, Value: crate::MapEntities>, const N: usize> crate::MapEntities for Field<S, N> {
    fn map_entities(&mut self, map: &mut dyn FnMut(shoal_ids::Entity) -> shoal_ids::Entity) {
        self.0.map_entities(map);
    }
}

#[cfg(feature = "serde")]
impl<S: HasField<N, Value: serde::Serialize>, const N: usize> serde::Serialize for Field<S, N> {
    fn serialize<W: serde::Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.0.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, S, const N: usize> serde::Deserialize<'de> for Field<S, N>
where
    S: HasField<N, Value: serde::Deserialize<'de>>,
{
    fn deserialize<R: serde::Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        S::Value::deserialize(deserializer).map(Self)
    }
}
