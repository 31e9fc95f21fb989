//! How a world applies each kind of command.

use std::error::Error;
use std::marker::PhantomData;
use std::sync::Arc;

use shoal_comp::Bundle;
use shoal_ids::Entity;

use super::{Command, Target, Values};
use crate::{CommandBuffer, CommandReport, Event, Name, World};

/// A run of fewer commands than this is quicker to apply one by one.
const MIN_RUN: usize = 32;

impl World {
    /// Applies the buffer's commands in the order recorded, and empties it.
    ///
    /// The result is exactly that of the same calls on the world, row order and future ids included.
    /// Long runs of one kind of command move their rows column by column, which is quicker.
    ///
    /// # Panics
    /// If a command does. Those after it are dropped, and the buffer is left empty.
    pub fn apply(&mut self, buffer: &mut CommandBuffer) -> CommandReport {
        let mut report = CommandReport::default();
        self.spawn_reserved();
        if !buffer.is_empty() {
            buffer.replay(self, &mut report);
            report.name =
                report.first_skipped().and_then(|entity| self.get::<Name>(entity).cloned());
        }
        report
    }

    /// What was skipped of the commands of systems, observers and outside threads since this was
    /// last called.
    pub fn take_command_report(&mut self) -> CommandReport {
        std::mem::take(&mut self.commands.report)
    }

    /// Whether the store may take a run of spawns, inserts or removals of `B` whole.
    #[inline]
    fn can_edit_run<B: Bundle>(&mut self, commands: usize) -> bool {
        commands >= MIN_RUN && !(self.observers.see_order() && self.store.watches::<B>())
    }

    /// Notes in the world's report that an observer's work was not done.
    #[cold]
    pub(crate) fn report_refusal(&mut self, what: &'static str, entity: Entity, why: &dyn Error) {
        let mut report = CommandReport::default();
        report.refuse(what, Some(entity).filter(|&entity| entity != Entity::PLACEHOLDER), why);
        report.name = self.get::<Name>(entity).cloned();
        self.commands.report.merge(report, None);
    }

    /// Applies commands that have no caller to report to.
    #[inline]
    pub(crate) fn apply_for(&mut self, system: Option<&Arc<str>>, buffer: &mut CommandBuffer) {
        let report = self.apply(buffer);
        if report.skipped() > 0 {
            self.commands.report.merge(report, system);
        }
    }
}

pub(super) struct Spawn<B>(PhantomData<B>);
pub(super) struct Insert<B>(PhantomData<B>);
pub(super) struct Remove<B>(PhantomData<B>);
pub(super) struct Despawn;
pub(super) struct Trigger<E>(PhantomData<E>);
pub(super) struct Closure<F>(PhantomData<F>);
pub(super) struct Attempt<F>(PhantomData<F>);

// A run gives the same rows and ids whether the store takes it whole or one command at a time. It
// goes one at a time only where an observer must see the world after each command.

impl<B: Bundle> Command for Spawn<B> {
    type Value = B;

    fn apply(bundles: Values<'_, B>, Target { world, .. }: Target<'_>) {
        if world.can_edit_run::<B>(bundles.len()) {
            world.spawn_batch(bundles);
        } else {
            bundles.for_each(|bundle| _ = world.spawn(bundle));
        }
    }
}

impl<B: Bundle> Command for Insert<B> {
    type Value = B;

    fn apply(mut bundles: Values<'_, B>, Target { world, entities, report, .. }: Target<'_>) {
        if world.can_edit_run::<B>(entities.len()) {
            world.store.insert_each(entities, &mut bundles, &mut report.skipper("insert"));
            return world.finish_edit(());
        }
        for (&entity, bundle) in entities.iter().zip(bundles) {
            report.note("insert", entity, world.insert(entity, bundle));
        }
    }
}

impl<B: Bundle> Command for Remove<B> {
    type Value = ();

    fn apply(_: Values<'_, ()>, Target { world, entities, report, .. }: Target<'_>) {
        if world.can_edit_run::<B>(entities.len()) {
            world.store.remove_each::<B>(entities, &mut report.skipper("remove"));
            return world.finish_edit(());
        }
        entities.iter().for_each(|&e| report.note("remove", e, world.remove::<B>(e)));
    }
}

impl Command for Despawn {
    type Value = ();

    fn apply(_: Values<'_, ()>, Target { world, entities, report, .. }: Target<'_>) {
        if entities.len() >= MIN_RUN && !world.observers.see_order() {
            world.relations.despawn_each(
                &mut world.store,
                entities,
                &mut report.skipper("despawn"),
            );
            return world.finish_edit(());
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
