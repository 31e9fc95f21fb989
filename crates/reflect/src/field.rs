//! One field of a component, to read and write on many entities.

use std::any::Any;

use shoal_ent::BundleBuilder;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::shape::PartId;
use shoal_reg::{World, WorldReader};
use shoal_value::{Path, Value};

use crate::form::{Form, Place};
use crate::{ComponentType, ReflectError, ReflectErrorKind};

/// A component and a path within it, which has been checked against the component's shape.
///
/// ```
/// # use {shoal_macros::Component, shoal_reflect::*, shoal_reg::*};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// #[component(reflect)]
/// struct Pos(glam::Vec2);
///
/// let mut world = World::new();
/// let all = [1.0, 2.0].map(|y| world.spawn(Pos(glam::vec2(0.0, y))));
///
/// let height = Types::of(&world).field("Pos.y")?;
/// assert_eq!(all.map(|it| height.read(&world, it).unwrap()), [Value::F32(1.0), Value::F32(2.0)]);
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Field {
    component: ComponentType,
    path: Path,
    part: Option<PartId>,
    place: Place,
}

impl Field {
    pub(crate) fn new(component: ComponentType, path: Path, part: Option<PartId>) -> Self {
        Self { place: component.form.place(&path), component, path, part }
    }

    /// The component that the field is in.
    pub fn component(&self) -> &ComponentType {
        &self.component
    }

    /// The path within the component's [`Value`].
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The field's part of the component's shape, unless it lies within an unknown part.
    pub fn part(&self) -> Option<PartId> {
        self.part
    }

    /// The columns that [`read`](Self::read) looks at, for a system to declare.
    pub fn columns(&self) -> &[ComponentId] {
        match (&self.component.form, self.place.member) {
            (Form::Columns(_), Some(at)) => &self.component.ids()[at..=at],
            _ => self.component.ids(),
        }
    }

    /// The field's value, if the entity has the component and that has something at the path.
    ///
    /// The rest of the component is passed over, so reading a number allocates nothing.
    #[inline]
    pub fn read<'w>(&self, world: impl Into<WorldReader<'w>>, entity: Entity) -> Option<Value> {
        self.component.form.read(world.into(), entity, self.component.ids(), &self.place).ok()?
    }

    /// As [`read`](Self::read), with an error that says why there is no value.
    pub fn get<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        entity: Entity,
    ) -> Result<Value, ReflectError> {
        let world = world.into();
        self.get_at(world, entity, &self.place, &self.path)
    }

    /// Replaces the field's value. The path may end in a new key of a map.
    pub fn set(
        &self,
        world: &mut World,
        entity: Entity,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        let (component, mut builder) = (&self.component, BundleBuilder::new());
        let whole = self.replaced((&*world).into(), entity, value.into())?;
        match self.column_of(&whole)? {
            // The other columns are left alone, so that they do not count as changed.
            Some((reflector, part)) => {
                let added = reflector.add(part, self.columns()[0], &mut builder);
                added.map_err(|error| component.error(ReflectErrorKind::BadValue, error))?;
            }
            None => component.add_to(&mut builder, &whole)?,
        }
        component.insert_built(world, entity, &mut builder)
    }

    /// The Rust value that [`set`](Self::set) would store, with nothing changed. It is refused for a
    /// run-time component, and for all of a `Fields` struct.
    #[doc(hidden)]
    pub fn sample<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        entity: Entity,
        value: impl Into<Value>,
    ) -> Result<Box<dyn Any + Send + Sync>, ReflectError> {
        let whole = self.replaced(world.into(), entity, value.into())?;
        match self.column_of(&whole)? {
            Some((reflector, part)) => reflector
                .build(part)
                .map_err(|error| self.component.error(ReflectErrorKind::BadValue, error)),
            None => self.component.build(&whole),
        }
    }

    fn get_at(
        &self,
        world: WorldReader<'_>,
        entity: Entity,
        place: &Place,
        path: &Path,
    ) -> Result<Value, ReflectError> {
        let component = &self.component;
        component.check_entity(world, entity)?;
        if !world.has_by_id(entity, component.id()) {
            return Err(ReflectError::new(
                ReflectErrorKind::Absent,
                format_args!("entity {entity} has no `{}`", component.name()),
            ));
        }
        let found = component.form.read(world, entity, component.ids(), place);
        component
            .or_explain(found, path, || self.get_at(world, entity, &Place::WHOLE, &Path::WHOLE))
    }

    /// The entity's whole component, with `value` in this field.
    fn replaced(
        &self,
        world: WorldReader<'_>,
        entity: Entity,
        value: Value,
    ) -> Result<Value, ReflectError> {
        let whole = self.get_at(world, entity, &Place::WHOLE, &Path::WHOLE)?;
        self.component.replaced(whole, &self.path, value)
    }

    /// If the field is within one column of a `Fields` struct: that column, and its part of `whole`.
    fn column_of<'v>(
        &self,
        whole: &'v Value,
    ) -> Result<Option<(shoal_persist::Reflector, &'v Value)>, ReflectError> {
        let (Form::Columns(columns), Some(at)) = (&self.component.form, self.place.member) else {
            return Ok(None);
        };
        let to_column =
            &self.path.steps()[..self.path.steps().len() - self.place.rest.steps().len()];
        let part = self
            .component
            .check(whole)
            .and_then(|()| whole.get(&to_column.iter().cloned().collect()));
        let part = part.map_err(|error| self.component.error(ReflectErrorKind::BadValue, error))?;
        Ok(Some((columns[at].reflector, part)))
    }
}
