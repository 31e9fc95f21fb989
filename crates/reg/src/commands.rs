//! The edits that a command buffer can record, and how a world applies them.

use std::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use shoal_comp::__private::Parts;
use shoal_comp::Bundle;
use shoal_ids::Entity;

use crate::buffer::{Command, Target, Values};
use crate::{CommandBuffer, Event, Resource, World};

/// Fewer spawns in a row than this are not worth staging as a batch.
const WORTH_A_BATCH: usize = 32;

/// Each of these records what the [`World`] method of the same name does. A command aimed at an
/// entity that is dead by then is skipped and [reported](CommandReport).
impl CommandBuffer {
    /// Spawns an entity, which gets its id when this is applied. A [`Spawner`](crate::Spawner)
    /// gives an id at once.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) {
        self.push::<Spawn<B>>(bundle, &[]);
    }

    /// Spawns an entity for each bundle. The iterator is consumed now.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) {
        bundles.into_iter().for_each(|bundle| self.spawn(bundle));
    }

    /// Gives `entity` the components of `bundle`.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.push::<Insert<B>>(bundle, &[entity]);
    }

    /// Drops whichever components of `B` the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.push::<Remove<B>>((), &[entity]);
    }

    /// Despawns `entity`.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.push::<Despawn>((), &[entity]);
    }

    /// Stores a resource, dropping any that it replaces.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.queue(|world| drop(world.insert_resource(value)));
    }

    /// Drops a resource, if the world holds it.
    pub fn remove_resource<T: Resource>(&mut self) {
        self.queue(|world| drop(world.remove_resource::<T>()));
    }

    /// Queues an event for its readers.
    pub fn send<E: Event>(&mut self, event: E) {
        self.queue(|world| world.send(event));
    }

    /// Runs the observers of `event`, aimed at `entity`.
    pub fn trigger<E: Event>(&mut self, entity: Entity, event: E) {
        self.push::<Trigger<E>>(event, &[entity]);
    }

    /// Calls `command` with the world.
    #[inline]
    pub fn queue<F: FnOnce(&mut World) + Send + 'static>(&mut self, command: F) {
        self.push::<Closure<F>>(command, &[]);
    }

    /// Calls `command` with the world, and reports its error under `name`.
    pub(crate) fn attempt<E: Error + 'static, F>(&mut self, name: &'static str, command: F)
    where
        F: FnOnce(&mut World) -> Result<(), E> + Send + 'static,
    {
        self.push::<Attempt<F>>((name, command), &[]);
    }
}

impl World {
    /// Applies the buffer's commands in the order recorded, and empties it.
    ///
    /// Long runs of one kind of command are applied as bulk edits, with the same meaning.
    ///
    /// # Panics
    /// If a command does. Those after it are dropped, and the buffer is left empty.
    pub fn apply(&mut self, buffer: &mut CommandBuffer) -> CommandReport {
        let mut report = CommandReport::default();
        self.spawn_reserved();
        if !buffer.is_empty() {
            buffer.replay(self, &mut report);
        }
        report
    }

    /// What was skipped of the commands of systems, observers and outside threads since this was
    /// last called.
    pub fn take_command_report(&mut self) -> CommandReport {
        std::mem::take(&mut self.report)
    }

    /// Applies commands that have no caller to report to.
    #[inline]
    pub(crate) fn apply_for(&mut self, system: Option<&Arc<str>>, buffer: &mut CommandBuffer) {
        let report = self.apply(buffer);
        if report.skipped > 0 {
            if self.report.skipped == 0 {
                self.report = CommandReport { skipped: 0, system: system.cloned(), ..report };
            }
            self.report.skipped += report.skipped;
        }
    }
}

/// The commands that were skipped because their entities were dead, or that were refused. Its
/// `Display` names the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandReport {
    skipped: usize,
    first: Option<(&'static str, Option<Entity>)>,
    /// Why the first was skipped, unless its entity was dead.
    refusal: Option<String>,
    system: Option<Arc<str>>,
}

impl CommandReport {
    /// How many commands were skipped.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The entity that the first of them was aimed at.
    pub fn first_skipped(&self) -> Option<Entity> {
        self.first?.1
    }

    #[inline]
    pub(crate) fn note<E>(&mut self, command: &'static str, entity: Entity, result: Result<(), E>) {
        if result.is_err() {
            self.skipped += 1;
            self.first.get_or_insert((command, Some(entity)));
        }
    }

    pub(crate) fn refuse(&mut self, command: &'static str, on: Option<Entity>, why: &dyn Error) {
        self.skipped += 1;
        if self.first.is_none() {
            (self.first, self.refusal) = (Some((command, on)), Some(why.to_string()));
        }
    }
}

impl fmt::Display for CommandReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((command, entity)) = self.first else { return f.write_str("nothing was skipped") };
        write!(f, "{} skipped, first `{command}`", self.skipped)?;
        if let Some(system) = &self.system {
            write!(f, " of system `{system}`")?;
        }
        match (&self.refusal, entity) {
            (None, Some(entity)) => write!(
                f,
                " on entity {entity}, which was dead; order it before whatever despawns that"
            ),
            (refusal, _) => write!(f, ": {}", refusal.as_deref().unwrap_or_default()),
        }
    }
}

struct Spawn<B>(PhantomData<B>);
struct Insert<B>(PhantomData<B>);
struct Remove<B>(PhantomData<B>);
struct Despawn;
struct Trigger<E>(PhantomData<E>);
struct Closure<F>(PhantomData<F>);
struct Attempt<F>(PhantomData<F>);

// An observer could tell a bulk edit from single ones, so with observers runs go one by one. So do
// inserts and removals of tracked types: the choice changes row order, and must not depend on
// whether a presentation system happens to watch them.

impl<B: Bundle> Command for Spawn<B> {
    type Value = B;

    fn apply(bundles: Values<'_, B>, Target { world, .. }: Target<'_>) {
        if bundles.len() >= WORTH_A_BATCH && !world.observers.ordered {
            world.spawn_batch(bundles);
        } else {
            bundles.for_each(|bundle| _ = world.spawn(bundle));
        }
    }
}

impl<B: Bundle> Command for Insert<B> {
    type Value = B;

    fn apply(mut bundles: Values<'_, B>, Target { world, entities, report, .. }: Target<'_>) {
        if !(B::Parts::PLAIN && world.store.insert_each(entities, &mut bundles)) {
            for (&entity, bundle) in entities.iter().zip(bundles) {
                report.note("insert", entity, world.insert(entity, bundle));
            }
        }
    }
}

impl<B: Bundle> Command for Remove<B> {
    type Value = ();

    fn apply(_: Values<'_, ()>, Target { world, entities, report, .. }: Target<'_>) {
        if !(B::Parts::PLAIN && world.store.remove_each::<B>(entities)) {
            entities.iter().for_each(|&e| report.note("remove", e, world.remove::<B>(e)));
        }
    }
}

impl Command for Despawn {
    type Value = ();

    fn apply(_: Values<'_, ()>, Target { world, entities, report, .. }: Target<'_>) {
        let plain = !world.observers.ordered && world.relations.is_empty();
        if plain && world.store.despawn_each(entities) {
            return world.edited(());
        }
        entities.iter().for_each(|&entity| report.note("despawn", entity, world.despawn(entity)));
    }
}

impl<E: Event> Command for Trigger<E> {
    type Value = E;

    fn apply(events: Values<'_, E>, Target { world, entities, report, .. }: Target<'_>) {
        for (&entity, event) in entities.iter().zip(events) {
            report.note("trigger", entity, world.trigger(entity, event));
        }
    }
}

impl<F: FnOnce(&mut World) + Send + 'static> Command for Closure<F> {
    type Value = F;

    fn apply(closures: Values<'_, F>, on: Target<'_>) {
        closures.for_each(|closure| closure(on.world));
    }
}

impl<E: Error, F: FnOnce(&mut World) -> Result<(), E> + Send + 'static> Command for Attempt<F> {
    type Value = (&'static str, F);

    fn apply(closures: Values<'_, Self::Value>, on: Target<'_>) {
        for (name, closure) in closures {
            if let Err(error) = closure(on.world) {
                on.report.refuse(name, None, &error);
            }
        }
    }
}
