//! Reacting to edits and to aimed events, once the operation behind them is complete.

use std::any::{Any, TypeId};
use std::mem;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use shoal_comp::{Bundle, Component};
use shoal_ent::{Edit, EditKind, Journal, NoSuchEntity};
use shoal_ids::{ComponentId, Entity};

use crate::history::OutsideHistory;
use crate::observer::{Delivery, ObserverSystems};
use crate::system::StoredSystems;
use crate::{CommandBuffer, Event, World};

/// The lock is never contended: it lets an observer be `FnMut` while it is lent the world.
type EditObserver = Mutex<Box<dyn FnMut(&Edit<'_>, &World, &mut CommandBuffer) + Send>>;
type EventObserver = Mutex<Box<dyn FnMut(Entity, &dyn Any, &World, &mut CommandBuffer) + Send>>;
type DeliverEdit = fn(&mut World, &Edit<'_>, &mut CommandBuffer);

#[derive(Default)]
pub(crate) struct Observers {
    /// Indexed by component.
    watchers: Vec<Watchers>,
    of_events: HashMap<TypeId, Vec<EventObserver>>,
    /// Whether anything that watches edits can tell the order of edits of different components.
    ordered: bool,
    /// What observers have recorded, and an empty buffer to take its place.
    queued: CommandBuffer,
    spare: CommandBuffer,
    journal: Journal,
    /// Whether an outer call is applying `queued`.
    applying: bool,
    /// Whether edits wait in the journal for the end of `World::edit_together`.
    pub(crate) holds_reports: bool,
    /// Whether a system observer watches despawns or links, which the journal does not record.
    sees_despawns: bool,
    pub(crate) systems: ObserverSystems,
    /// Like observers, these are code that a program registers, and stay with the observers.
    pub(crate) stored_systems: StoredSystems,
}

impl OutsideHistory for Observers {}

impl Observers {
    /// Whether an observer could tell a bulk edit from the same edits made one by one.
    pub(crate) fn see_order(&self) -> bool {
        self.ordered
    }

    #[inline(always)]
    pub(crate) fn sees_despawns(&self) -> bool {
        self.sees_despawns
    }

    pub(crate) fn watch_despawns(&mut self) {
        (self.sees_despawns, self.ordered) = (true, true);
    }

    /// Takes out the buffer that observers record into, so that a panic in one drops its commands.
    pub(crate) fn take_commands(&mut self) -> CommandBuffer {
        mem::take(&mut self.queued)
    }

    pub(crate) fn put_commands(&mut self, commands: CommandBuffer) {
        self.queued = commands;
    }
}

/// What follows an edit of one component, in this order.
#[derive(Default)]
pub(super) struct Watchers {
    observers: Vec<(EditKind, EditObserver)>,
    /// For each kind of edit that system observers watch, the function that runs them.
    deliveries: Vec<(EditKind, DeliverEdit)>,
    pub(super) recycle: Option<fn(&mut World, &mut Edit<'_>)>,
}

/// Observers of one thing run in the order added, when the whole operation is complete, and so see
/// the world as it is after it. Their commands apply next, followed by the commands of the
/// observers that those set off, and so on, all before the operation returns.
impl World {
    /// Calls `observer` for each entity that gains a `T`, by a spawn or an insert.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// world.on_add::<Burning>(|entity, _, commands| commands.insert(entity, Hp(1)));
    /// let log = world.spawn(Burning);
    /// assert_eq!(world.get::<Hp>(log), Some(&Hp(1)));
    /// ```
    pub fn on_add<T: Component>(
        &mut self,
        mut observer: impl FnMut(Entity, &World, &mut CommandBuffer) + Send + 'static,
    ) {
        self.on_edit::<T>(EditKind::Added, move |edit, world, commands| {
            observer(edit.entity(), world, commands);
        });
    }

    /// Calls `observer` with the old value for each entity whose `T` an insert overwrites.
    pub fn on_replace<T: Component>(
        &mut self,
        observer: impl FnMut(Entity, &T, &World, &mut CommandBuffer) + Send + 'static,
    ) {
        self.on_edit::<T>(EditKind::Replaced, with_old_value(observer));
    }

    /// Calls `observer` with the old value for each entity that loses its `T`. After a despawn the
    /// entity is already dead.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// let mut world = World::new();
    /// world.on_remove::<Hp>(|_, hp, _, commands| commands.insert_resource(Score(hp.0 as u32)));
    /// let knight = world.spawn(Hp(7));
    /// world.despawn(knight)?;
    /// assert_eq!(world.resource::<Score>().0, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_remove<T: Component>(
        &mut self,
        observer: impl FnMut(Entity, &T, &World, &mut CommandBuffer) + Send + 'static,
    ) {
        self.on_edit::<T>(EditKind::Removed, with_old_value(observer));
    }

    /// Calls `observer` for each `E` that is [triggered](Self::trigger).
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Event, Clone)] struct Hit(u32);
    /// let mut world = World::new();
    /// world.observe::<Hit>(|target, _, _, commands| commands.despawn(target));
    /// let vase = world.spawn(());
    /// world.trigger(vase, Hit(1))?;
    /// assert!(!world.contains(vase));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn observe<E: Event>(
        &mut self,
        mut observer: impl FnMut(Entity, &E, &World, &mut CommandBuffer) + Send + 'static,
    ) {
        let observers = self.observers.of_events.entry(TypeId::of::<E>()).or_default();
        observers.push(Mutex::new(Box::new(move |entity, event, world, commands| {
            observer(entity, event.downcast_ref().expect("filed by type"), world, commands);
        })));
    }

    /// Runs the observers of `E` now, with `event` aimed at `entity`. Readers do not see it.
    ///
    /// An event that [propagates](crate::On) then goes on to other entities.
    pub fn trigger<E: Event>(&mut self, entity: Entity, event: E) -> Result<(), NoSuchEntity> {
        if !self.contains(entity) {
            return Err(NoSuchEntity::new(entity));
        }
        let mut delivery = Delivery::new(entity, event);
        self.observing(|world, commands| {
            loop {
                for observer in
                    world.observers.of_events.get(&TypeId::of::<E>()).into_iter().flatten()
                {
                    lock(observer)(delivery.entity, &delivery.event, world, commands);
                }
                world.check_observed_by(delivery.entity);
                world.deliver(&mut delivery, commands);
                match E::next_target(world, delivery.entity) {
                    Some(next) if !delivery.stopped => delivery.entity = next,
                    _ => break,
                }
            }
        });
        Ok(())
    }

    /// Swaps the observers of two worlds, whose components must have the same ids if they are used.
    #[doc(hidden)]
    pub fn swap_observers(&mut self, other: &mut World) {
        mem::swap(&mut self.observers, &mut other.observers);
    }

    fn on_edit<T: Component>(
        &mut self,
        kind: EditKind,
        observer: impl FnMut(&Edit<'_>, &World, &mut CommandBuffer) + Send + 'static,
    ) {
        let component = self.store.register::<T>();
        self.watch(component, kind).observers.push((kind, Mutex::new(Box::new(observer))));
        self.observers.ordered = true;
    }

    /// Has `deliver` called for each such edit of a `T`, after its closure observers.
    pub(crate) fn deliver_edits<T: Component>(&mut self, kind: EditKind, deliver: DeliverEdit) {
        let component = self.store.register::<T>();
        self.watch(component, kind).deliveries.push((kind, deliver));
        self.observers.ordered = true;
    }

    /// Calls `run`, which runs observers, and then applies the commands that they record.
    pub(crate) fn observing(&mut self, run: impl FnOnce(&mut World, &mut CommandBuffer)) {
        let mut commands = self.observers.take_commands();
        run(self, &mut commands);
        self.observers.put_commands(commands);
        self.apply_queued();
    }

    /// Has the store record such edits, and gives the list of what is to follow them.
    pub(super) fn watch(&mut self, component: ComponentId, kind: EditKind) -> &mut Watchers {
        self.store.watch(component, kind);
        let watchers = &mut self.observers.watchers;
        watchers.resize_with(watchers.len().max(component.index() + 1), Watchers::default);
        &mut watchers[component.index()]
    }

    /// Passes the journal's edits to whatever watches them.
    #[inline(never)]
    pub(crate) fn report_edits(&mut self) {
        if !self.observers.holds_reports {
            self.report_edits_with(());
        }
    }

    /// As [`report_edits`](Self::report_edits) after a `take`, whose result stands in for the old values.
    pub(crate) fn report_edits_with<B: Bundle>(&mut self, taken: B) -> B {
        // The journal and the commands are held here, so that a panic in an observer drops both.
        let mut journal = mem::take(&mut self.observers.journal);
        let mut commands = mem::take(&mut self.observers.queued);
        self.store.swap_journal(&mut journal);
        // Logs and indexes hear of every removal first, so that a panicking observer hides none.
        for (entity, component) in journal.removals() {
            self.indexes.removed(entity, component);
            self.queues.log_removal(entity, component);
        }
        let taken = journal.drain_taken(taken, |edit| self.report_edit(edit, &mut commands));
        (self.observers.journal, self.observers.queued) = (journal, commands);
        self.apply_queued();
        taken
    }

    fn report_edit(&mut self, edit: &mut Edit<'_>, commands: &mut CommandBuffer) {
        let removed = edit.kind() == EditKind::Removed;
        let Some(watchers) = self.observers.watchers.get(edit.component().index()) else { return };
        for (_, observer) in watchers.observers.iter().filter(|(kind, _)| *kind == edit.kind()) {
            lock(observer)(edit, self, commands);
        }
        let recycle = watchers.recycle.filter(|_| removed);
        if let Some(&(_, deliver)) =
            watchers.deliveries.iter().find(|(kind, _)| *kind == edit.kind())
        {
            deliver(self, edit, commands);
        }
        if let Some(recycle) = recycle {
            recycle(self, edit);
        }
    }

    /// Applies observers' commands in rounds, so that a long chain of them needs no deep stack.
    fn apply_queued(&mut self) {
        struct Applying<'w>(&'w mut World);

        impl Drop for Applying<'_> {
            fn drop(&mut self) {
                self.0.observers.applying = false;
                self.0.observers.systems.chain.last = None;
                self.0.observers.queued.clear();
            }
        }

        if self.observers.queued.is_empty() || mem::replace(&mut self.observers.applying, true) {
            return;
        }
        let Applying(world) = &mut Applying(self);
        let mut round = mem::take(&mut world.observers.spare);
        for depth in 1.. {
            if world.observers.queued.is_empty() || world.is_chain_too_deep(depth) {
                break;
            }
            mem::swap(&mut round, &mut world.observers.queued);
            world.apply_for(None, &mut round);
        }
        world.observers.spare = round;
    }
}

fn with_old_value<T: Component>(
    mut observer: impl FnMut(Entity, &T, &World, &mut CommandBuffer),
) -> impl FnMut(&Edit<'_>, &World, &mut CommandBuffer) {
    move |edit, world, commands| {
        // The value is missing only if a panic kept a `take` from reporting it in time.
        if let Some(old) = edit.old() {
            observer(edit.entity(), old, world, commands);
        }
    }
}

fn lock<T>(observer: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    observer.lock().unwrap_or_else(PoisonError::into_inner)
}
