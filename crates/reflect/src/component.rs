//! One type of component, to read and write on any entity.

use std::ops::Deref;
use std::sync::Arc;

use shoal_comp::Descriptor;
use shoal_ent::{BundleBuilder, NoSuchEntity};
use shoal_ids::{ComponentId, Entity};
use shoal_reg::{World, WorldReader};
use shoal_value::Value;

use crate::{Field, ReflectError, ReflectErrorKind, TypeInfo};

/// A type of component in one world. It is cheap to clone.
///
/// A write is an ordinary insert of a whole new value, which change filters, indexes and observers
/// see. That value is built by serde, so a field that serde skips goes back to its default.
///
/// ```
/// # use {shoal_macros::Component, shoal_reflect::*, shoal_reg::*};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// #[component(reflect)]
/// struct Bag {
///     slots: Vec<u8>,
/// }
///
/// let mut world = World::new();
/// world.register::<Bag>();
/// let (types, hero) = (Types::of(&world), world.spawn(()));
///
/// let bag = types.component("Bag")?;
/// bag.insert(&mut world, hero, Value::from_fields([("slots", [1, 2])]))?;
/// bag.set(&mut world, hero, "slots[1]", 9)?;
/// assert_eq!(world.get::<Bag>(hero).unwrap().slots, [1, 9]);
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ComponentType(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    info: TypeInfo,
    ids: Vec<ComponentId>,
    /// Of each column, to notice a world in which the ids stand for other components.
    descriptors: Vec<Descriptor>,
}

impl Deref for ComponentType {
    type Target = TypeInfo;

    #[inline]
    fn deref(&self) -> &TypeInfo {
        &self.0.info
    }
}

impl ComponentType {
    pub(crate) fn new(info: TypeInfo, ids: Vec<ComponentId>, world: &World) -> Self {
        let descriptors = ids.iter().filter_map(|&id| world.descriptor(id).cloned()).collect();
        Self(Arc::new(Shared { info, ids, descriptors }))
    }

    /// The id to query by. For a `Fields` struct, it is that of the first column.
    #[inline]
    pub fn id(&self) -> ComponentId {
        self.0.ids[0]
    }

    /// The id of each column. Only a `Fields` struct has several.
    #[inline]
    pub fn ids(&self) -> &[ComponentId] {
        &self.0.ids
    }

    /// Checks `path` once, for many reads and writes.
    pub fn field(&self, path: &str) -> Result<Field, ReflectError> {
        self.resolve(path).map(|(path, part)| Field::new(self.clone(), path, part))
    }

    /// What lies at `path` in the entity's component. The empty path gives all of it.
    pub fn get<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        entity: Entity,
        path: &str,
    ) -> Result<Value, ReflectError> {
        self.field(path)?.get(world, entity)
    }

    /// Replaces what lies at `path` in the entity's component.
    pub fn set(
        &self,
        world: &mut World,
        entity: Entity,
        path: &str,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        self.field(path)?.set(world, entity, value)
    }

    /// Gives `entity` the component, overwriting any that it has.
    pub fn insert(
        &self,
        world: &mut World,
        entity: Entity,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        let mut builder = BundleBuilder::new();
        self.add_to(&mut builder, &value.into())?;
        self.insert_built(world, entity, &mut builder)
    }

    /// Adds the component to `builder`, so that several can be spawned or inserted in one move.
    /// After an error, the builder may hold some fields of a `Fields` struct, so clear it.
    pub fn add_to(&self, builder: &mut BundleBuilder, value: &Value) -> Result<(), ReflectError> {
        self.check_reflected()?;
        let added = self
            .check_unknown_parts(value)
            .and_then(|()| self.form.add(value, self.ids(), builder));
        added.map_err(|error| self.error(ReflectErrorKind::BadValue, error))
    }

    /// Drops the entity's component, if it has one. The type need not be reflected.
    pub fn remove(&self, world: &mut World, entity: Entity) -> Result<(), ReflectError> {
        self.check_entity((&*world).into(), entity)?;
        world
            .remove_by_ids(entity, self.ids())
            .map_err(|error| ReflectError::new(ReflectErrorKind::Refused, error))
    }

    pub(crate) fn insert_built(
        &self,
        world: &mut World,
        entity: Entity,
        builder: &mut BundleBuilder,
    ) -> Result<(), ReflectError> {
        self.check_entity((&*world).into(), entity)?;
        world
            .insert_built(entity, builder)
            .map_err(|error| ReflectError::new(ReflectErrorKind::Refused, error))
    }

    pub(crate) fn check_entity(
        &self,
        world: WorldReader<'_>,
        entity: Entity,
    ) -> Result<(), ReflectError> {
        self.check_world(world)?;
        if world.contains(entity) { Ok(()) } else { Err(NoSuchEntity::new(entity).into()) }
    }

    /// Whether the ids stand for this component in `world`, as they do in its own and in a fork.
    pub fn is_of<'w>(&self, world: impl Into<WorldReader<'w>>) -> bool {
        let (world, mut columns) = (world.into(), self.0.ids.iter().zip(&self.0.descriptors));
        columns.all(|(&id, own)| world.descriptor(id).is_some_and(|found| found.is_same(own)))
    }

    pub(crate) fn check_world(&self, world: WorldReader<'_>) -> Result<(), ReflectError> {
        if self.is_of(world) {
            return Ok(());
        }
        let message =
            format!("`{}` was looked up in another world; use this one's `Types`", self.name());
        Err(ReflectError::new(ReflectErrorKind::Refused, message))
    }
}
