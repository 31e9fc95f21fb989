//! The component that attaches named observers to one entity.

use std::borrow::Cow;

use shoal_comp::{Component, Describe, storage, tracking};

use crate::built_in::saved_as;
use crate::serde_as;

/// The names of the [defined observers](crate::World::define_observer) that watch this entity.
///
/// It is a sparse component, so it rewinds, is saved and cloned, and can be part of a prefab. Remove
/// it to stop them. It is gone once the entity is, so watch a despawn with `On<Despawn<T>>`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Event)]
/// struct Opened;
///
/// let mut world = World::new();
/// world.define_observer("trapped", |on: On<Opened>, mut commands: Commands| {
///     commands.despawn(on.entity());
/// });
/// let (chest, mimic) = (world.spawn(()), world.spawn(ObservedBy::new("trapped")));
/// world.trigger(chest, Opened)?;
/// world.trigger(mimic, Opened)?;
/// assert!(world.contains(chest) && !world.contains(mimic));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObservedBy(pub(super) Vec<Cow<'static, str>>);

impl ObservedBy {
    /// Attaches the observers of one name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(vec![name.into()])
    }

    /// Attaches those of another name too.
    #[must_use]
    pub fn and(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(name.into());
        self
    }

    /// Whether the observers of `name` are attached.
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|attached| attached == name)
    }

    /// Detaches the observers of `name`.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|attached| attached != name);
    }
}

impl Component for ObservedBy {
    type Storage = storage::Sparse;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saved_as(describe, "shoal:observed-by").cloneable().debuggable()
    }
}

serde_as!(ObservedBy);
