//! Commands that wait for a later step.
//!
//! Each waits as data, on an entity of its own. So it rewinds and is saved like any other entity,
//! and pauses and ends with the scene that recorded it.

use std::time::Duration;

use shoal_comp::{Bundle, Component, Describe, MapEntities, storage, tracking};
use shoal_ids::Entity;
use shoal_reg::__private::{Delayed, Dispatch};
use shoal_reg::{CommandBuffer, Event, Resource, World};

use crate::Time;
use crate::saving::{is_or_was_named, saveable, serde_as};
use crate::timer::rounding_of;

/// Gives `Commands` and `CommandBuffer` the method [`after`](Self::after).
pub trait DelayCommands: sealed::Sealed {
    /// Starts a command that applies at the start of the first fixed step by which `delay` has
    /// passed. Those that are due together apply in the order of their times, and then as recorded.
    ///
    /// A waiting command is data on an entity of its own, which `World::len` counts. It rewinds, is
    /// saved (an event, if its type is), and pauses and ends with its system's scene. No closure can
    /// be saved, so to do anything else later, trigger an event and observe it.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
    /// let mut app = App::new();
    /// let spark = app.world_mut().spawn(());
    /// app.add_systems(Startup, move |mut commands: Commands| {
    ///     commands.after(Duration::from_millis(500)).despawn(spark);
    /// });
    /// (0..29).try_for_each(|_| app.step())?;
    /// assert!(app.world().contains(spark));
    /// app.step()?;
    /// assert!(app.world().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// When the command is applied, if the world is not an `App`'s.
    fn after(&mut self, delay: Duration) -> Later<'_>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for shoal_reg::CommandBuffer {}
}

impl DelayCommands for CommandBuffer {
    fn after(&mut self, delay: Duration) -> Later<'_> {
        Later { commands: self, delay }
    }
}

/// One command that will wait. If its entity is dead by then, it is dropped with no report.
#[derive(Debug)]
#[must_use = "say what is to happen later"]
pub struct Later<'a> {
    commands: &'a mut CommandBuffer,
    delay: Duration,
}

impl Later<'_> {
    /// Despawns `entity`.
    pub fn despawn(self, entity: Entity) {
        self.record(move |_| Action::Despawn(entity), ());
    }

    /// Drops the entity's `T`, if it has one.
    pub fn remove<T: Component>(self, entity: Entity) {
        let action = move |world: &mut World| {
            let id = world.component_id::<T>();
            let descriptor = world.descriptor(id);
            Action::Remove(entity, descriptor.expect("it was just registered").name().to_owned())
        };
        self.record(action, ());
    }

    /// Queues an event for its readers.
    pub fn send<E: Event>(self, event: E) {
        self.record(|_| Action::Send, Delayed(event));
    }

    /// Runs the observers of `event`, aimed at `entity`.
    pub fn trigger<E: Event>(self, entity: Entity, event: E) {
        self.record(move |_| Action::Trigger(entity), Delayed(event));
    }

    /// Runs the system observers of `event`, with no target entity.
    pub fn broadcast<E: Event>(self, event: E) {
        self.record(|_| Action::Broadcast, Delayed(event));
    }

    fn record(
        self,
        action: impl FnOnce(&mut World) -> Action + Send + 'static,
        event: impl Bundle,
    ) {
        let delay = self.delay;
        self.commands.queue(move |world| {
            let Some(&time) = world.get_resource::<Time>() else {
                panic!("a delayed command needs fixed steps; apply it to the world of an `App`");
            };
            let remaining = delay - rounding_of(delay, time.step());
            let number = world.get_resource::<DelayCount>().map_or(0, |count| count.0);
            world.insert_resource(DelayCount(number.wrapping_add(1)));
            let action = action(world);
            world.spawn((Delay { remaining, number, action }, event));
        });
    }
}

/// A waiting command.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Delay {
    /// Not a time on the clock, which would be wrong for a scene that another game imports.
    remaining: Duration,
    /// Orders those that are due at one time.
    number: u64,
    action: Action,
}

/// For the last three, the event is another component of the waiting entity.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
enum Action {
    Despawn(Entity),
    /// With the component's name, which unlike its id is the same in every world.
    Remove(Entity, String),
    Send,
    Trigger(Entity),
    Broadcast,
}

impl Action {
    fn target(&mut self) -> Option<&mut Entity> {
        match self {
            Self::Despawn(entity) | Self::Remove(entity, _) | Self::Trigger(entity) => Some(entity),
            Self::Send | Self::Broadcast => None,
        }
    }
}

/// How many commands have been delayed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DelayCount(u64);

/// Lets this step pass for each waiting command, and gives those that are due, in order.
fn find_due(world: &mut World) -> Vec<(Entity, Delay)> {
    let (step, mut running, mut due) = (world.resource::<Time>().step(), Vec::new(), Vec::new());
    for (holders, _) in world.query::<(Entity, &Delay)>().iter_chunks() {
        // A scene is part of the archetype, so one entity answers for its chunk.
        let scene = holders.first().and_then(|&holder| world.scene_of(holder));
        if !scene.is_some_and(|path| world.scenes().is_paused(path)) {
            running.extend_from_slice(holders);
        }
    }
    for holder in running {
        let delay = world.get_mut::<Delay>(holder).expect("it was just found");
        if delay.remaining <= step {
            due.push((holder, delay.clone()));
        }
        delay.remaining = delay.remaining.saturating_sub(step);
    }
    due.sort_by_key(|(_, delay)| (delay.remaining, delay.number));
    due
}

/// Applies the commands that are due at the start of this step, and tells whether there were any.
pub(crate) fn apply_due(world: &mut World) -> bool {
    let due = find_due(world);
    let any = !due.is_empty();
    for (holder, Delay { mut action, .. }) in due {
        // An earlier command may have ended this one, with its scene.
        if !world.contains(holder) {
            continue;
        }
        let mut commands = CommandBuffer::new();
        if action.target().is_none_or(|target| world.contains(*target)) {
            match action {
                Action::Despawn(entity) => commands.despawn(entity),
                Action::Remove(entity, name) => commands.queue(move |world| {
                    let mut own = world.components(entity).into_iter().flatten();
                    let id = own.find(|(_, it)| is_or_was_named(it, &name)).map(|(id, _)| id);
                    drop(own);
                    _ = id.map(|id| world.remove_by_id(entity, id));
                }),
                Action::Send => world.release_delayed(holder, Dispatch::Send, &mut commands),
                Action::Trigger(entity) => {
                    world.release_delayed(holder, Dispatch::Trigger(entity), &mut commands)
                }
                Action::Broadcast => {
                    world.release_delayed(holder, Dispatch::Broadcast, &mut commands)
                }
            }
        }
        // What the command's observers spawn belongs to the scene that recorded it.
        let scene = world.scene_of(holder).map(str::to_owned);
        _ = world.despawn(holder);
        match scene {
            Some(scene) => drop(world.in_scene(&scene, |world| world.apply(&mut commands))),
            None => drop(world.apply(&mut commands)),
        }
    }
    any
}

impl MapEntities for Delay {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.action.target().into_iter().for_each(|target| *target = map(*target));
    }
}

impl Component for Delay {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saveable(describe, 1, &[]).saved_as("shoal:delay").cloneable().debuggable().maps_entities()
    }
}

impl Resource for DelayCount {
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saveable(describe, 1, &[]).saved_as("shoal:delay-count").copyable().debuggable()
    }
}

serde_as!(DelayCount);
