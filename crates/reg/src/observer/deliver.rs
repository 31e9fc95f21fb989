//! Running the observers of one event, and holding their commands back until all have run.

use std::any::TypeId;
use std::mem;
use std::sync::{Arc, TryLockError};

use shoal_ids::Entity;

use super::{Delivery, Observable, ObservedBy, Observer};
use crate::{CommandBuffer, Event, World};

/// The state of a chain of observers, each set off by the commands of the last.
pub(crate) struct Chain {
    /// While an observer runs: where its commands go, in place of being applied.
    pub(crate) held: Option<CommandBuffer>,
    /// The last system observer that has recorded commands in this chain.
    pub(crate) last: Option<Arc<str>>,
    pub(crate) max_depth: u32,
}

impl Default for Chain {
    fn default() -> Self {
        Self { held: None, last: None, max_depth: 1_000_000 }
    }
}

/// Why an observer's work was not done.
#[derive(Debug, thiserror::Error)]
enum Refusal<'a> {
    #[error("an observer was set off from within its own run; make the edit by a command")]
    Reentered,
    #[error("it is `ObservedBy` {0:?}, which names no observer; add one with `define_observer`")]
    Undefined(&'a str),
    #[error(
        "observers have set each other off {1} times in a chain, and the commands of `{0}` were \
         dropped; end the cycle, or raise `set_max_observer_depth`"
    )]
    TooDeep(&'a str, u32),
}

impl World {
    /// Runs the system observers of `E` now, with no target entity. Readers do not see it.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// #[derive(Event)]
    /// struct Dawn;
    /// #[derive(Resource)]
    /// struct Day(u32);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Day(1));
    /// world.add_observer(|_: On<Dawn>, mut day: ResMut<Day>| day.0 += 1);
    /// world.broadcast(Dawn);
    /// assert_eq!(world.resource::<Day>().0, 2);
    /// ```
    pub fn broadcast<E: Event>(&mut self, event: E) {
        let mut delivery = Delivery::new(Entity::PLACEHOLDER, event);
        self.observing(|world, commands| world.deliver(&mut delivery, commands));
    }

    /// Sets how many times observers may set each other off in a chain. The default is a million.
    ///
    /// A chain in which a system observer has recorded commands stops there, and the
    /// [command report](Self::take_command_report) names that observer.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Event)] struct Shout;
    /// fn echo(_: On<Shout>, mut commands: Commands) {
    ///     commands.broadcast(Shout);
    /// }
    ///
    /// let mut world = World::new();
    /// world.add_observer(echo);
    /// world.set_max_observer_depth(10);
    /// world.broadcast(Shout);
    /// assert!(world.take_command_report().to_string().contains("echo"));
    /// ```
    pub fn set_max_observer_depth(&mut self, depth: u32) {
        self.observers.systems.chain.max_depth = depth;
    }

    /// Runs the system observers of the entity that the delivery has reached.
    pub(crate) fn deliver<E: Observable>(
        &mut self,
        delivery: &mut Delivery<E>,
        commands: &mut CommandBuffer,
    ) {
        if let Some(observers) = self.observers.systems.by_event.get(&TypeId::of::<E>()).cloned() {
            self.run_observers(&observers, delivery.entity, delivery, commands);
        }
    }

    fn run_observers(
        &mut self,
        observers: &[Arc<Observer>],
        entity: Entity,
        delivery: &mut dyn std::any::Any,
        commands: &mut CommandBuffer,
    ) {
        /// Hands the held commands back, also after a panic.
        struct Holding<'a> {
            world: &'a mut World,
            commands: &'a mut CommandBuffer,
            outer: Option<CommandBuffer>,
        }

        impl Drop for Holding<'_> {
            fn drop(&mut self) {
                let held = &mut self.world.observers.systems.chain.held;
                *self.commands = mem::replace(held, self.outer.take()).unwrap_or_default();
            }
        }

        let outer = self.observers.systems.chain.held.replace(mem::take(commands));
        let Holding { world, .. } = &mut Holding { world: self, commands, outer };
        for observer in observers {
            let attached =
                |name| world.get::<ObservedBy>(entity).is_some_and(|by| by.contains(name));
            if !observer.name.as_deref().is_none_or(attached) {
                continue;
            }
            let mut system = match observer.system.try_lock() {
                Ok(system) => system,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => {
                    world.report_refusal("observe", entity, &Refusal::Reentered);
                    continue;
                }
            };
            if let Err(error) = system.call(world, delivery) {
                world.report_refusal("observe", entity, &error);
            }
        }
    }

    /// Reports a name in the entity's [`ObservedBy`] that no observer has, as a misspelt one.
    pub(crate) fn check_observed_by(&mut self, entity: Entity) {
        let mut names = self.get::<ObservedBy>(entity).into_iter().flat_map(|by| &by.0);
        if let Some(name) =
            names.find(|name| !self.observers.systems.names.contains(*name)).cloned()
        {
            self.report_refusal("trigger", entity, &Refusal::Undefined(&name));
        }
    }

    /// Whether a chain must stop before it applies the commands of this `depth`. If so, reports it.
    pub(crate) fn is_chain_too_deep(&mut self, depth: u64) -> bool {
        let Chain { last, max_depth, .. } = &self.observers.systems.chain;
        let Some(observer) = last.clone().filter(|_| depth > u64::from(*max_depth)) else {
            return false;
        };
        self.report_refusal(
            "observe",
            Entity::PLACEHOLDER,
            &Refusal::TooDeep(&observer, *max_depth),
        );
        true
    }

    /// Takes the commands of `system` if it is an observer, to apply when all observers have run.
    pub(crate) fn hold_commands(&mut self, system: &Arc<str>, buffer: &mut CommandBuffer) -> bool {
        let chain = &mut self.observers.systems.chain;
        let Some(held) = &mut chain.held else { return false };
        let (system, mut buffer) = (chain.last.insert(system.clone()).clone(), mem::take(buffer));
        held.queue(move |world| world.apply_for(Some(&system), &mut buffer));
        true
    }
}

impl CommandBuffer {
    /// Runs the system observers of `event`, with no target entity.
    pub fn broadcast<E: Event>(&mut self, event: E) {
        self.queue(|world| world.broadcast(event));
    }
}
