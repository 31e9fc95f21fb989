//! Parents and children, the built-in kind of link.

#[cfg(feature = "persist")]
use shoal_comp::Describe;
use shoal_ids::Entity;
use shoal_query::QueryData;
#[cfg(feature = "persist")]
use shoal_rel::__private::Outgoing;
use shoal_rel::{LinkError, Neighbors, Relation};

use crate::links::propagate;
use crate::{CommandBuffer, Links, World};

/// The link from a child to its parent: exclusive, acyclic, and despawned with its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChildOf;

impl Relation for ChildOf {
    const EXCLUSIVE: bool = true;
    const ACYCLIC: bool = true;
    const CASCADE: bool = true;

    #[cfg(feature = "persist")]
    fn describe(describe: Describe<Outgoing<Self>>) -> Describe<Outgoing<Self>> {
        let describe = shoal_persist::reflectable::<_, Self>(describe);
        shoal_persist::saveable(describe, 1, &[]).saved_as("shoal:child-of")
    }
}

#[cfg(feature = "persist")]
impl serde::Serialize for ChildOf {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

#[cfg(feature = "persist")]
impl<'de> serde::Deserialize<'de> for ChildOf {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self)
    }
}

/// Reads parents and children in a system.
pub type Hierarchy<'w> = Links<'w, ChildOf>;

impl<'w> Hierarchy<'w> {
    /// The entity's parent.
    #[inline]
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.target(child)
    }

    /// The entity's children, in the order that they were attached.
    #[inline]
    pub fn children(&self, parent: Entity) -> Neighbors<'w> {
        self.sources(parent)
    }
}

impl World {
    /// Makes `child` the last child of `parent`, unless it is one already. A cycle is an error.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// let mut world = World::new();
    /// let [ship, turret] = [(); 2].map(|()| world.spawn(()));
    /// world.set_parent(turret, ship)?;
    /// assert!(world.children(ship).eq([turret]));
    /// assert!(world.set_parent(ship, turret).is_err());
    /// world.despawn(ship)?;
    /// assert!(!world.contains(turret));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), LinkError> {
        self.link(child, parent, ChildOf)
    }

    /// Makes `child` a root, and gives the parent that it had.
    pub fn remove_parent(&mut self, child: Entity) -> Option<Entity> {
        let parent = self.parent(child)?;
        self.unlink(child, parent).map(|ChildOf| parent)
    }

    /// The entity's parent.
    #[inline]
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.links().parent(child)
    }

    /// The entity's children, in the order that they were attached.
    #[inline(always)]
    pub fn children(&self, parent: Entity) -> Neighbors<'_> {
        self.links().children(parent)
    }

    /// The entity's parent, that one's parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.links::<ChildOf>().ancestors(entity)
    }

    /// All below the entity, depth first.
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.links::<ChildOf>().descendants(entity)
    }

    /// Visits the entities that have `D`, parents first, as [`Links::propagate`] does.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component)]
    /// struct Place { local: f32, global: f32 }
    ///
    /// let mut world = World::new();
    /// let [ship, turret] = [10.0, 1.0].map(|local| world.spawn(Place { local, global: 0.0 }));
    /// world.set_parent(turret, ship)?;
    /// world.propagate::<&mut Place, f32>(|parent, place| {
    ///     place.global = parent.unwrap_or(&0.0) + place.local;
    ///     place.global
    /// });
    /// assert_eq!(world.get::<Place>(turret).unwrap().global, 11.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If `D` writes a component that it also names elsewhere.
    #[track_caller]
    pub fn propagate<D: QueryData, T>(&mut self, visit: impl FnMut(Option<&T>, D::Item<'_>) -> T) {
        let shape = self.relations.shape::<ChildOf>();
        propagate(shape, &mut self.queries.query_mut::<D>(&mut self.store), visit);
    }
}

impl CommandBuffer {
    /// Makes `child` the last child of `parent`. A cycle is skipped and reported.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.link(child, parent, ChildOf);
    }

    /// Makes `child` a root.
    pub fn remove_parent(&mut self, child: Entity) {
        self.queue(move |world| _ = world.remove_parent(child));
    }
}
