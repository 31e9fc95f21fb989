//! One type of resource, to read and write.

use std::any::{Any, TypeId};
use std::ops::Deref;
use std::sync::Arc;

use shoal_reg::World;
use shoal_value::{Path, Value};

use crate::{ReflectError, ReflectErrorKind, TypeInfo};

/// A type of resource. It is cheap to clone.
///
/// ```
/// # use {shoal_macros::Resource, shoal_reflect::*, shoal_reg::*};
/// #[derive(Resource, serde::Serialize, serde::Deserialize)]
/// #[resource(reflect)]
/// struct Weather {
///     wind: f32,
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Weather { wind: 0.0 });
/// Types::of(&world).resource("Weather")?.set(&mut world, "wind", 3)?;
/// assert_eq!(world.resource::<Weather>().wind, 3.0);
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ResourceType {
    info: Arc<TypeInfo>,
    type_id: TypeId,
    scene: Option<Arc<str>>,
}

impl Deref for ResourceType {
    type Target = TypeInfo;

    fn deref(&self) -> &TypeInfo {
        &self.info
    }
}

impl ResourceType {
    pub(crate) fn new(info: TypeInfo, type_id: TypeId) -> Self {
        Self { info: info.into(), type_id, scene: None }
    }

    /// A handle to the own value of the scene at `path`, in place of the root's.
    pub fn in_scene(&self, path: &str) -> Self {
        Self { scene: Some(path.into()), ..self.clone() }
    }

    /// Whether the world has a value.
    pub fn exists(&self, world: &World) -> bool {
        world.get_resource_any(self.type_id, self.scene.as_deref()).is_some()
    }

    /// What lies at `path` in the resource. The empty path gives all of it.
    pub fn get(&self, world: &World, path: &str) -> Result<Value, ReflectError> {
        let (path, _) = self.resolve(path)?;
        self.info.get(self.value(world)?, &path)
    }

    /// Replaces what lies at `path` in the resource. A field that serde skips goes back to its default.
    pub fn set(
        &self,
        world: &mut World,
        path: &str,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        let (path, _) = self.resolve(path)?;
        let whole = self.info.get(self.value(world)?, &Path::WHOLE)?;
        self.insert(world, self.replaced(whole, &path, value.into())?)
    }

    /// Stores the resource, overwriting any that there is.
    pub fn insert(&self, world: &mut World, value: impl Into<Value>) -> Result<(), ReflectError> {
        world.insert_resource_any(self.build(&value.into())?, self.scene.as_deref()).map_err(|_| {
            let reason =
                match self.scene.as_deref().filter(|path| world.scenes().get(path).is_none()) {
                    Some(path) => format!("the scene `{path}` is not loaded"),
                    None => format!("this world has not registered `{}`", self.name()),
                };
            ReflectError::new(ReflectErrorKind::Refused, reason)
        })
    }

    /// Drops the resource, and tells whether there was one.
    pub fn remove(&self, world: &mut World) -> bool {
        world.remove_resource_any(self.type_id, self.scene.as_deref())
    }

    fn value<'w>(&self, world: &'w World) -> Result<&'w dyn Any, ReflectError> {
        let absent = || {
            ReflectError::new(
                ReflectErrorKind::Absent,
                format_args!("there is no value of the resource `{}`", self.name()),
            )
        };
        world.get_resource_any(self.type_id, self.scene.as_deref()).ok_or_else(absent)
    }
}
