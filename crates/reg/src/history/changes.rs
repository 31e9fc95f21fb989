//! The values in which two snapshots differ, for tools to show.

use std::any::Any;

use shoal_ent::Delta;
use shoal_ids::Entity;
use shoal_persist::__private::{
    fingerprinted_part, visit_resource_changes, visit_row, visit_row_changes, visit_values,
};
use shoal_persist::{SaveError, SavedValue, StateChange};

use crate::Snapshot;

impl Snapshot {
    /// Calls `visit` with each entity, saved component and saved resource in which this differs from
    /// `earlier`, which may be of another world. Like a [fingerprint](Self::fingerprint), it leaves out
    /// the part of an app's `Time` that follows frames.
    ///
    /// It encodes the resources, and the rows of the pages that the two do not share.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_persist::StateChange, shoal_reg::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let mut world = World::new();
    /// let (chest, _untouched) = (world.spawn(Gold(7)), world.spawn(Gold(1)));
    /// let earlier = world.snapshot()?;
    /// world.get_mut::<Gold>(chest).unwrap().0 = 8;
    ///
    /// let mut seen = Vec::new();
    /// world.snapshot()?.for_each_change(&earlier, |change| {
    ///     if let StateChange::Component { entity, name, after: Some(value), .. } = change {
    ///         seen.push((entity, name.to_owned(), value.bytes().to_vec()));
    ///     }
    /// })?;
    /// assert_eq!(seen, [(chest, "gold".into(), vec![8])]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a value cannot be written.
    pub fn for_each_change(
        &self,
        earlier: &Snapshot,
        mut visit: impl FnMut(StateChange<'_>),
    ) -> Result<(), SaveError> {
        visit_changes([earlier, self], &mut visit)
    }

    /// Calls `visit` with the save name and the value of each saved event that was sent since `earlier`
    /// and has not expired, by type and then in order. `earlier` must be of this snapshot's own past.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    /// #[event(save)]
    /// struct Hit(u8);
    ///
    /// let mut world = World::new();
    /// world.send(Hit(1));
    /// let earlier = world.snapshot()?;
    /// world.send(Hit(2));
    /// let mut seen = Vec::new();
    /// world.snapshot()?.for_each_event(&earlier, |name, hit| seen.push((name.to_owned(), hit.bytes()[0])))?;
    /// assert_eq!(seen, [("hit".into(), 2)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If an event cannot be written.
    pub fn for_each_event(
        &self,
        earlier: &Snapshot,
        mut visit: impl FnMut(&str, SavedValue<'_>),
    ) -> Result<(), SaveError> {
        visit_values(self.subsystems.queues.sent_since(&earlier.subsystems.queues), &mut visit)
    }

    /// Gives `read` one value by its save name, if it is there: a component or kind of link of `entity`,
    /// or with `None` a resource of the root.
    ///
    /// A snapshot has no addresses, so this searches the handles of the entities that have the component.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] #[component(save)] struct Gold(u32);
    /// let mut world = World::new();
    /// let chest = world.spawn(Gold(7));
    /// let earlier = world.snapshot()?;
    /// world.despawn(chest)?;
    /// assert_eq!(earlier.read_saved(Some(chest), "gold", |gold| gold.bytes()[0])?, Some(7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the value cannot be written.
    pub fn read_saved<R>(
        &self,
        entity: Option<Entity>,
        name: &str,
        mut read: impl FnMut(SavedValue<'_>) -> R,
    ) -> Result<Option<R>, SaveError> {
        let mut found = None;
        visit_saved(self, entity, name, &mut |_, value| found = Some(read(value)))?;
        Ok(found)
    }
}

fn visit_saved(
    state: &Snapshot,
    entity: Option<Entity>,
    name: &str,
    visit: &mut dyn FnMut(&str, SavedValue<'_>),
) -> Result<(), SaveError> {
    if let Some(entity) = entity {
        return visit_row(state.store.paged_contents().rows(), (entity, name), visit);
    }
    let resources = state.subsystems.resources().into_iter();
    let named =
        resources.filter(|it| it.scene.is_none() && it.descriptor.save_name() == Some(name));
    visit_values(named.map(|it| (it.descriptor, vec![it.value])).collect(), visit)
}

fn visit_changes(
    states: [&Snapshot; 2],
    visit: &mut dyn FnMut(StateChange<'_>),
) -> Result<(), SaveError> {
    let [before, after] = states.map(|state| state.store.paged_contents());
    visit_row_changes(Delta::new(before.rows(), after.rows()), visit)?;

    let resources = states.map(|state| {
        let saved = state.subsystems.resources().into_iter();
        let saved = saved.filter(|resource| resource.descriptor.save_name().is_some());
        Vec::from_iter(saved.map(|it| (it, fingerprinted_part(it.descriptor, it.value))))
    });
    let values = resources.each_ref().map(|resources| {
        Vec::from_iter(resources.iter().map(|(resource, part)| {
            let value = part.as_deref().map_or(resource.value, |part| part as &dyn Any);
            (resource.scene, (resource.descriptor, value))
        }))
    });
    visit_resource_changes(values, visit)
}
