//! What one step changed, and who wrote each value.

use std::fmt;

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_persist::{SaveError, SavedValue, StateChange};
use shoal_reg::Snapshot;

use crate::desync::Plain;

/// One entity that came or went, one saved value that differs between two states, or one saved event.
///
/// Values are JSON, in the form that `SavedValue` describes, so equal ones have equal text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    entity: Option<Entity>,
    name: Option<String>,
    scene: Option<String>,
    before: Option<String>,
    after: Option<String>,
    is_event: bool,
}

impl Change {
    /// All that differs between two states: despawns, spawns, components by name, and then resources.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*, shoal_rollback::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Hp {
    ///     now: i32,
    /// }
    ///
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp { now: 10 });
    /// let before = world.snapshot()?;
    /// world.get_mut::<Hp>(knight).unwrap().now = 7;
    /// let changes = Change::between(&before, &world.snapshot()?)?;
    /// assert_eq!((changes[0].entity(), changes[0].after()), (Some(knight), Some(r#"{"now":7}"#)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a value cannot be written.
    pub fn between(before: &Snapshot, after: &Snapshot) -> Result<Vec<Self>, SaveError> {
        let mut changes = Vec::new();
        after.for_each_change(before, |change| changes.extend(Self::new(change)))?;
        Ok(changes)
    }

    /// The entity, unless this is of a resource or an event.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The save name of the component, link, resource or event, unless it is the entity that came or went.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The path of the scene whose resource this is of, if any.
    pub fn scene(&self) -> Option<&str> {
        self.scene.as_deref()
    }

    /// The earlier value, unless there was none. That of an entity itself is the JSON text `"alive"`.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// The later value, in the form of [`before`](Self::before).
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }

    /// Whether it is an event that was sent, whose value is [`after`](Self::after).
    pub fn is_event(&self) -> bool {
        self.is_event
    }

    /// How one value differs between two states, if it does.
    pub(crate) fn of_value(
        states: [&Snapshot; 2],
        entity: Option<Entity>,
        name: &str,
    ) -> Result<Option<Self>, SaveError> {
        let [before, after] = states.map(|state| state.read_saved(entity, name, json));
        let (before, after, name) = (before?, after?, Some(name.into()));
        Ok((before != after).then_some(Self {
            entity,
            name,
            scene: None,
            before,
            after,
            is_event: false,
        }))
    }

    /// The saved events that were sent from one state to a later one.
    pub(crate) fn events(before: &Snapshot, after: &Snapshot) -> Result<Vec<Self>, SaveError> {
        let mut events = Vec::new();
        after.for_each_event(before, |name, value| {
            let (name, after) = (Some(name.into()), Some(json(value)));
            events.push(Self {
                entity: None,
                name,
                scene: None,
                before: None,
                after,
                is_event: true,
            });
        })?;
        Ok(events)
    }

    fn new(change: StateChange<'_>) -> Option<Self> {
        let alive = || Some("\"alive\"".to_owned());
        let (entity, name, scene, [before, after]) = match change {
            StateChange::Spawned(entity) => (Some(entity), None, None, [None, alive()]),
            StateChange::Despawned(entity) => (Some(entity), None, None, [alive(), None]),
            StateChange::Component { entity, name, before, after, .. } => {
                (Some(entity), Some(name), None, [before, after].map(|value| value.map(json)))
            }
            StateChange::Resource { name, scene, before, after, .. } => {
                (None, Some(name), scene, [before, after].map(|value| value.map(json)))
            }
            _ => return None,
        };
        let (name, scene) = (name.map(Into::into), scene.map(Into::into));
        Some(Self { entity, name, scene, before, after, is_event: false })
    }
}

/// A value whose `Serialize` shows two forms on two calls does not fit its shape, and is given as bytes.
fn json(value: SavedValue<'_>) -> String {
    serde_json::to_string(&value).unwrap_or_else(|_| format!("{:?}", value.bytes()))
}

/// Who changed the state. It displays as the subject of a sentence.
// Recordings store the variants by position, so a new one goes last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Writer {
    /// The system of this name.
    System(String),
    /// The commands that the system of this name recorded, with the observers that they set off.
    Commands(String),
    /// The [edit](crate::define_edit) of this name.
    Edit(String),
    /// The app, in a step but outside its systems: the clock, or commands from other threads.
    App,
    /// Code that had the world between two steps.
    Outside,
}

impl Writer {
    /// The name of the system, if it or its commands wrote.
    pub fn system(&self) -> Option<&str> {
        match self {
            Self::System(name) | Self::Commands(name) => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(name) => write!(f, "system `{}`", Plain(name)),
            Self::Commands(name) => write!(f, "the commands of system `{}`", Plain(name)),
            Self::Edit(name) => write!(f, "the edit `{}`", Plain(name)),
            Self::App => f.write_str("the app's own part of the step"),
            Self::Outside => f.write_str("code outside the steps"),
        }
    }
}

/// Every change to saved state, and every saved event, from the end of one step to the end of the next, with its writer.
/// A write that leaves a value as it was is no change.
///
/// [`History::changes`](crate::History::changes) has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StepChanges(pub(crate) Vec<Writes>);

impl StepChanges {
    /// The changes in the order in which their writers ran. A value that two wrote is listed twice.
    pub fn iter(&self) -> impl Iterator<Item = (&Writer, &Change)> {
        self.0
            .iter()
            .flat_map(|writes| writes.changes.iter().map(|change| (&writes.writer, change)))
    }

    /// Who last changed a component of `entity`, or with `None` a resource, by its save name.
    pub fn writer_of(&self, entity: Option<Entity>, name: &str) -> Option<&Writer> {
        let is_wanted = |change: &Change| (change.entity(), change.name()) == (entity, Some(name));
        self.iter().filter(|(_, change)| is_wanted(change)).last().map(|(writer, _)| writer)
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = &Change> {
        self.iter().map(|(_, change)| change).filter(|change| change.is_event)
    }
}

/// Whether two runs sent the same events of each type, in the same order.
pub(crate) fn same_events<'a>(
    one: impl Iterator<Item = &'a Change>,
    other: impl Iterator<Item = &'a Change>,
) -> bool {
    let mut runs = [Vec::from_iter(one), Vec::from_iter(other)];
    runs.iter_mut().for_each(|events| events.sort_by_key(|event| event.name()));
    runs[0] == runs[1]
}

/// What one writer did in one go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Writes {
    pub(crate) writer: Writer,
    /// Rises through the step, also over systems that change nothing. It is 0 before the step.
    pub(crate) position: u32,
    /// The state's fingerprint afterwards.
    #[serde(with = "postcard::fixint::le")]
    pub(crate) fingerprint: u64,
    /// Empty if only the visiting order or the future ids changed.
    pub(crate) changes: Vec<Change>,
}
