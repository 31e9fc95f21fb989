//! The functions that turn one Rust type into a `Value` and back, as its descriptor carries them.

use std::any::{Any, TypeId};

use shoal_comp::Descriptor;
use shoal_ent::BundleBuilder;
use shoal_ids::ComponentId;
use shoal_value::{Path, Value, ValueError};

use crate::Saveable;
use crate::codec::AnyValue;
use crate::shape::Shape;

/// Reads and builds the values of a saved or [reflected](crate::reflectable) type.
///
/// ```
/// # use {shoal_comp::Descriptor, shoal_macros::Component, shoal_persist::Reflector, shoal_value::*};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// #[component(reflect)]
/// struct Hp(u32);
///
/// let reflector = Reflector::of(&Descriptor::of::<Hp>()).unwrap();
/// let built = reflector.build(&Value::Int(3))?;
/// assert_eq!(reflector.read(&*built, &Path::WHOLE)?, Some(Value::Int(3)));
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reflector {
    type_id: TypeId,
    shape: fn() -> Shape,
    read: fn(&dyn Any, &Path) -> Result<Option<Value>, ValueError>,
    build: fn(&Value) -> Result<AnyValue, ValueError>,
    add: fn(&Value, ComponentId, &mut BundleBuilder) -> Result<(), ValueError>,
}

impl Reflector {
    pub(crate) fn new<T: Saveable>() -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            shape: Shape::of::<T>,
            read: |value, path| match value.downcast_ref::<T>() {
                Some(value) => Value::of_part(value, path),
                None => Err(ValueError::new("the value is not of the reflected type")),
            },
            build: |value| Ok(Box::new(value.to::<T>()?)),
            add: |value, id, builder| value.to().map(|value| _ = builder.add_as::<T>(id, value)),
        }
    }

    /// The reflector of the described type. For a component that holds links, it is the relation's.
    pub fn of(descriptor: &Descriptor) -> Option<Self> {
        descriptor.slot().copied()
    }

    /// The type that this reads and builds.
    pub fn value_type(&self) -> TypeId {
        self.type_id
    }

    /// Traces the type's shape.
    pub fn shape(&self) -> Shape {
        (self.shape)()
    }

    /// What lies at `path` within `value`, if anything does.
    #[inline]
    pub fn read(&self, value: &dyn Any, path: &Path) -> Result<Option<Value>, ValueError> {
        (self.read)(value, path)
    }

    /// Makes a value of the type.
    pub fn build(&self, value: &Value) -> Result<Box<dyn Any + Send + Sync>, ValueError> {
        (self.build)(value)
    }

    /// Makes a value of the type, and adds it to `builder` as `component`.
    pub fn add(
        &self,
        value: &Value,
        component: ComponentId,
        builder: &mut BundleBuilder,
    ) -> Result<(), ValueError> {
        (self.add)(value, component, builder)
    }
}
