//! What an edit can fail with.

use alloc::string::String;

use shoal_ids::{ComponentId, Entity};

/// A handle that is not alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no such entity: {0} was despawned or never spawned; test handles with `contains`")]
pub struct NoSuchEntity(Entity);

impl NoSuchEntity {
    /// The error for `entity`.
    #[inline]
    pub fn new(entity: Entity) -> Self {
        Self(entity)
    }

    /// The handle.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// A component could not be taken, or reached by its id.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ComponentError {
    /// An entity cannot be cloned, since one of its components cannot.
    #[error("entity {entity} cannot be cloned, as its `{name}` cannot; {}", how_to_clone(name))]
    #[non_exhaustive]
    NotClone {
        /// The entity.
        entity: Entity,
        /// The type's name.
        name: String,
    },
    /// The entity is not alive.
    #[error(transparent)]
    NoSuchEntity(#[from] NoSuchEntity),
    /// The entity lacks the component.
    #[error("entity {entity} has no `{name}`; test for it with `has`")]
    #[non_exhaustive]
    Missing {
        /// The entity.
        entity: Entity,
        /// The component's type name.
        name: String,
    },
    /// The id was not issued here.
    #[error("{0:?} is not registered here; ids belong to the world that issued them")]
    Unregistered(ComponentId),
    /// Only components that were defined at run time are plain bytes.
    #[error("`{name}` is a Rust type, not plain bytes; reach it by its type")]
    #[non_exhaustive]
    NotBytes {
        /// The component's type name.
        name: String,
    },
    /// A higher layer keeps the component, which is therefore not edited by id.
    #[error("`{name}` belongs to links or scenes; edit it through their methods")]
    #[non_exhaustive]
    Managed {
        /// The component's name.
        name: String,
    },
    /// The bytes given are not one value.
    #[error("a `{name}` takes {expected} bytes, but {found} were given")]
    #[non_exhaustive]
    WrongSize {
        /// The component's name.
        name: String,
        /// The component's size.
        expected: usize,
        /// The number of bytes given.
        found: usize,
    },
}

impl ComponentError {
    /// The error for the component `name`, for the layer that keeps it.
    #[doc(hidden)]
    pub fn managed(name: impl Into<String>) -> Self {
        Self::Managed { name: name.into() }
    }
}

/// Room was asked for that cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are not enough ids or memory for {0} more entities; ask for fewer")]
pub struct CapacityError(pub(crate) usize);

/// A snapshot could not be taken or restored. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// A stored type cannot be copied.
    #[error("`{name}` cannot be in a snapshot; {}, or mark it `transient`", how_to_clone(name))]
    #[non_exhaustive]
    NotClone {
        /// The type's name.
        name: String,
    },
    /// The snapshot was taken elsewhere.
    #[error("this snapshot is of another world; restore it there, or use `load_snapshot`")]
    OtherWorld,
    /// The snapshot's world and this one define a run-time component in different ways.
    #[error(transparent)]
    Component(shoal_comp::NameTaken),
}

impl SnapshotError {
    /// The error for the type `name`, for layers that keep state of their own.
    #[doc(hidden)]
    pub fn not_clone(name: impl Into<String>) -> Self {
        Self::NotClone { name: name.into() }
    }
}

/// Entities or columns that cannot be a store's. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ContentsError {
    /// Two handles, live, free or reserved, have one slot; or a sparse set lists one twice.
    #[error("the slot of entity {0} is listed twice")]
    Repeated(Entity),
    /// A handle's slot is not among those that the id pool has used.
    #[error("entity {0} is beyond the id pool's last slot")]
    Unissued(Entity),
    /// A value belongs to an entity that is not alive.
    #[error("entity {0} has a component but is not alive")]
    Dead(Entity),
    /// A chunk is empty, has more than 4,096 rows, or has columns of other lengths.
    #[error("a chunk has {0} entities, which is out of range or differs from its columns")]
    Rows(usize),
    /// A column is repeated, of the wrong type or storage, or not registered.
    #[error("the column of {0:?} is repeated, misplaced, or not of its registered type")]
    Column(ComponentId),
}

/// The derives notice `Clone` by themselves, except on a generic type.
fn how_to_clone(name: &str) -> &'static str {
    match name.contains('<') {
        true => {
            "derive `Clone` for it and for the types within it; a generic type of your own also needs `#[component(clone)]` (or `#[resource(clone)]`, or `#[event(clone)]`)"
        }
        false => "derive `Clone` for it",
    }
}
