//! Looping over a run-time component of plain numbers, straight along its column.

use std::marker::PhantomData;

use shoal_ids::{ComponentId, Entity};
use shoal_query::DynamicQuery;
use shoal_reg::World;
use shoal_value::ValueError;

use super::Schema;
use crate::form::Form;
use crate::{ComponentType, FieldType, ReflectError, ReflectErrorKind};

/// The Rust type of a run-time field that is a number or a `bool`.
pub trait Number: sealed::Bytes {}

pub(super) mod sealed {
    pub trait Bytes: Copy {
        const TYPE: crate::FieldType;

        /// Reads from the start of `bytes`.
        fn read(bytes: &[u8]) -> Self;

        /// Writes to the start of `bytes`.
        fn write(self, bytes: &mut [u8]);
    }
}

macro_rules! numbers {
    ($($variant:ident $type:ident),*) => {$(
        impl Number for $type {}

        impl sealed::Bytes for $type {
            const TYPE: FieldType = FieldType::$variant;

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(*bytes.first_chunk().expect("the field is within its row"))
            }

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                *bytes.first_chunk_mut().expect("the field is within its row") = self.to_le_bytes();
            }
        }
    )*};
}
numbers!(U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64);

impl Number for bool {}

impl sealed::Bytes for bool {
    const TYPE: FieldType = FieldType::Bool;

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    #[inline]
    fn write(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }
}

/// Where one field lies in each [`NumberRow`] of its component.
#[derive(Clone, Copy, Debug)]
pub struct NumberField<T> {
    component: ComponentId,
    offset: usize,
    of: PhantomData<T>,
}

/// One entity's value of a run-time component whose fields are all numbers or booleans.
///
/// Its methods panic if they are given a field of another component.
#[derive(Debug)]
pub struct NumberRow<'w> {
    component: ComponentId,
    bytes: &'w mut [u8],
}

impl NumberRow<'_> {
    /// The value of a field.
    #[inline]
    pub fn get<T: Number>(&self, field: NumberField<T>) -> T {
        T::read(&self.bytes[self.offset(field)..])
    }

    /// Writes a field.
    #[inline]
    pub fn set<T: Number>(&mut self, field: NumberField<T>, value: T) {
        let offset = self.offset(field);
        value.write(&mut self.bytes[offset..]);
    }

    #[inline]
    fn offset<T>(&self, field: NumberField<T>) -> usize {
        assert!(field.component == self.component, "the field is of another component");
        field.offset
    }
}

/// Not inlined, so that the compiler knows that `bytes` hold nothing that `visit` has captured. It
/// can then read and check each field's place once, and not for every row.
#[inline(never)]
fn visit_run(
    component: ComponentId,
    entities: &[Entity],
    mut bytes: &mut [u8],
    size: usize,
    visit: &mut impl FnMut(Entity, NumberRow<'_>),
) {
    // `visit` is called from one place only, so the compiler inlines it whatever its size.
    for &entity in entities {
        let Some(bytes) = bytes.split_off_mut(..size) else { return };
        visit(entity, NumberRow { component, bytes });
    }
}

/// These are for a [defined](crate::Definition) component whose fields are all numbers or booleans.
impl ComponentType {
    /// The field called `name`, which must be a `T`.
    pub fn number<T: Number>(&self, name: &str) -> Result<NumberField<T>, ReflectError> {
        let (schema, _) = self.plain()?;
        let error = match schema.position(name).map(|at| &schema.members[at]) {
            Some(member) if member.of_type == T::TYPE => {
                return Ok(NumberField {
                    component: self.id(),
                    offset: member.offset,
                    of: PhantomData,
                });
            }
            Some(member) => {
                ValueError::new(format_args!("`{name}` is {}, not {}", member.of_type, T::TYPE))
            }
            None => ValueError::unknown("field", name, schema.names.iter().copied()),
        };
        Err(self.error(ReflectErrorKind::BadPath, error))
    }

    /// Calls `visit` for each entity that has the component and is not disabled, in storage order.
    ///
    /// ```
    /// # use {shoal_reflect::*, shoal_reg::World};
    /// let mut world = World::new();
    /// let heat = Definition::new("Heat").field("now", FieldType::F32, 80).define(&mut world)?;
    /// let oven = world.spawn(());
    /// heat.insert(&mut world, oven, ())?;
    ///
    /// let now = heat.number::<f32>("now")?;
    /// heat.for_each_mut(&mut world, |_, mut row| row.set(now, row.get(now) / 2.0))?;
    /// assert_eq!(heat.get(&world, oven, "now")?, Value::F32(40.0));
    /// # Ok::<(), ReflectError>(())
    /// ```
    #[inline]
    pub fn for_each_mut(
        &self,
        world: &mut World,
        mut visit: impl FnMut(Entity, NumberRow<'_>),
    ) -> Result<(), ReflectError> {
        let (component, (_, size)) = (self.id(), self.plain()?);
        self.check_world((&*world).into())?;
        let mut query = DynamicQuery::new(world, &[component], &[]).expect("the world was checked");
        query.for_each_run_mut(world, component, |entities, bytes| {
            visit_run(component, entities, bytes, size, &mut visit);
        });
        Ok(())
    }

    /// The schema, with the size of a row.
    fn plain(&self) -> Result<(&Schema, usize), ReflectError> {
        match &self.form {
            Form::RunTime(schema) if let Some(size) = schema.size => Ok((schema, size)),
            _ => Err(ReflectError::new(
                ReflectErrorKind::Refused,
                format_args!(
                    "`{}` is not a run-time component of numbers alone; use `field`",
                    self.name()
                ),
            )),
        }
    }
}
