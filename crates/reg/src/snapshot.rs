//! Copies of a whole world in memory: snapshots to go back to, and forks.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard, PoisonError, Weak};
use std::{fmt, mem};

use shoal_comp::Descriptor;
use shoal_ent::{Journal, SnapshotError, SnapshotLinks, Store};

use crate::World;
use crate::cursors::Cursors;
use crate::queue::{Ages, AnyQueue, QueueSlot, Subject};
use crate::resources::ResourceSlot;

type AnyValue = Box<dyn Any + Send + Sync>;

/// A world at one moment, which [`World::restore`] goes back to as often as needed.
///
/// It shares whatever was not written with the snapshot before it, and all with its own clones.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) store: shoal_ent::Snapshot,
    pub(crate) rest: Arc<Rest>,
}

/// What a snapshot holds besides the store. The lists go by slot.
pub(crate) struct Rest {
    pub(crate) resources: Vec<ResourceCopy>,
    pub(crate) queues: Vec<QueueCopy>,
    pub(crate) cursors: Cursors,
    pub(crate) runs: u64,
    link_edition: u64,
}

pub(crate) struct ResourceCopy {
    #[cfg_attr(not(feature = "persist"), expect(dead_code, reason = "only saves read it"))]
    pub(crate) descriptor: Arc<Descriptor>,
    pub(crate) value: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) changed: u64,
    #[cfg(feature = "persist")]
    pub(crate) scene: Option<Arc<str>>,
}

pub(crate) struct QueueCopy {
    pub(crate) descriptor: Arc<Descriptor>,
    /// `None` if it is transient.
    pub(crate) queue: Option<Box<dyn AnyQueue>>,
}

/// The copies that a world's next snapshot can share.
#[derive(Default)]
pub(crate) struct Links {
    pages: SnapshotLinks,
    /// By slot: a copy that is good while the resource's last write is at that tick.
    resources: Vec<(u64, Option<Weak<dyn Any + Send + Sync>>)>,
}

impl Links {
    fn copy_of(&self, index: usize, slot: &ResourceSlot) -> Option<Arc<dyn Any + Send + Sync>> {
        let (changed, copy) = self.resources.get(index)?;
        copy.as_ref().filter(|_| *changed == slot.changed.load(Relaxed))?.upgrade()
    }

    fn follow(&mut self, copies: &[ResourceCopy]) {
        self.resources.clear();
        let link = |copy: &ResourceCopy| (copy.changed, copy.value.as_ref().map(Arc::downgrade));
        self.resources.extend(copies.iter().map(link));
    }
}

impl Snapshot {
    /// The bytes of the component pages that it holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: Option<&Snapshot>) -> usize {
        self.store.bytes_apart_from(other.map(|other| &other.store))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("runs", &self.rest.runs).finish_non_exhaustive()
    }
}

impl World {
    /// Copies all that a replay needs: entities, the id pool, components, resources, pending
    /// events, and how far each simulation system has read. Transient types are left out.
    ///
    /// It copies only the pages and resources written since the last snapshot or restore.
    ///
    /// # Errors
    /// If a stored type is neither `Clone` nor `transient`.
    pub fn snapshot(&self) -> Result<Snapshot, SnapshotError> {
        let mut links = self.copies();
        let resources = self.lasting_resources().enumerate().map(|(index, (slot, value))| {
            let copy = |value| match links.copy_of(index, slot) {
                Some(shared) => Ok(shared),
                None => clone_resource(slot, value).map(Arc::from),
            };
            let (descriptor, changed) = (slot.descriptor.clone(), slot.changed.load(Relaxed));
            Ok(ResourceCopy {
                descriptor,
                value: value.map(copy).transpose()?,
                changed,
                #[cfg(feature = "persist")]
                scene: slot.scene.clone(),
            })
        });
        let queues = self.all_queues().map(|(slot, queue)| {
            let queue = (!slot.transient).then(|| clone_queue(&slot.descriptor, queue));
            Ok(QueueCopy { descriptor: slot.descriptor.clone(), queue: queue.transpose()? })
        });
        let rest = Rest {
            resources: resources.collect::<Result<_, SnapshotError>>()?,
            queues: queues.collect::<Result<_, SnapshotError>>()?,
            cursors: self.cursors.clone(),
            runs: self.queues.runs,
            link_edition: self.relations.edition(),
        };
        let store = self.store.snapshot(&mut links.pages)?;
        // The next write to a resource must show as later than its copy.
        self.store.advance_tick();
        links.follow(&rest.resources);
        Ok(Snapshot { store, rest: Arc::new(rest) })
    }

    /// Goes back to a snapshot, copying only what differs. Call it between runs of schedules.
    ///
    /// Transient resources stay, and so do transient components on entities that are alive both
    /// before and after. No observer fires.
    ///
    /// # Errors
    /// If the snapshot is of another world.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        if !snapshot.store.is_of(&self.store) {
            return Err(SnapshotError::OtherWorld);
        }
        // Everything is cloned before anything changes, in case a `Clone` panics.
        let (rest, links) = (&*snapshot.rest, self.copies());
        let mut resources = Vec::new();
        for (index, (slot, live)) in self.lasting_resources().enumerate() {
            let copy = rest.resources.get(index);
            let value = copy.and_then(|copy| copy.value.as_ref());
            let linked = live.and(links.copy_of(index, slot));
            if slot.transient || value.zip(linked).is_some_and(|(a, b)| Arc::ptr_eq(a, &b)) {
                continue;
            }
            let value = value.map(|value| clone_resource(slot, &**value)).transpose()?;
            resources.push((index, value, copy.map_or(0, |copy| copy.changed)));
        }
        let mut queues = Vec::new();
        for (index, copy) in rest.queues.iter().enumerate() {
            if let Some(queue) = &copy.queue {
                queues.push((index, clone_queue(&copy.descriptor, &**queue)?));
            }
        }
        drop(links);

        let links = self.links.get_mut().unwrap_or_else(PoisonError::into_inner);
        let panic = replace_rows(&mut self.store, |store| {
            store.restore(&snapshot.store, &mut links.pages)
        })?;
        self.store.swap_journal(&mut Journal::default());
        self.relations.restore(&mut self.store, rest.link_edition);
        self.travel(resources, queues, rest.cursors.clone(), rest.runs);
        self.copies().follow(&rest.resources);
        panic.map_or(Ok(()), |panic| resume_unwind(panic))
    }

    /// An independent world that goes on as this one would, given the same schedules.
    ///
    /// Transient values and observers are not copied.
    ///
    /// # Errors
    /// If a stored type is neither `Clone` nor `transient`.
    pub fn fork(&self) -> Result<World, SnapshotError> {
        let mut fork = Self::with_store((self.copies(), self.store.fork()).1?);
        for (slot, value) in self.lasting_resources() {
            let changed = if slot.transient { 0 } else { slot.changed.load(Relaxed) };
            fork.resources.slots.push(ResourceSlot {
                descriptor: slot.descriptor.clone(),
                value: UnsafeCell::new(value.map(|value| clone_resource(slot, value)).transpose()?),
                changed: changed.into(),
                scene: slot.scene.clone(),
                ..*slot
            });
        }
        fork.resources.by_scene = self.resources.by_scene.clone();
        fork.relations = self.relations.clone();
        fork.stage.used = self.stage.used;
        self.indexes.add_to(&mut fork);
        fork.resources.by_type = self.resources.by_type.clone();
        for (slot, queue) in self.all_queues() {
            let queue = match slot.transient {
                true => queue.with(Vec::new(), Ages::default()),
                false => clone_queue(&slot.descriptor, queue)?,
            };
            let (descriptor, prefix) = (slot.descriptor.clone(), slot.prefix.clone());
            let queue = UnsafeCell::new(queue);
            fork.queues.slots.push(QueueSlot { descriptor, prefix, queue, ..*slot });
        }
        fork.queues.by_subject = self.queues.by_subject.clone();
        fork.queues.runs = self.queues.runs;
        for subject in self.queues.by_subject.keys() {
            if let Subject::Removed(component) = *subject {
                fork.removal_slot(component);
            }
        }
        fork.cursors = self.cursors.clone();
        for slot in self.queues.slots.iter().filter(|slot| slot.transient) {
            self.cursors.starting_with(&slot.prefix).for_each(|(key, _)| fork.cursors.set(key, 0));
        }
        #[cfg(feature = "persist")]
        fork.saves.clone_from(&self.saves);
        Ok(fork)
    }

    /// Replaces what is outside the store. The lasting queues that are not listed are emptied.
    pub(crate) fn travel(
        &mut self,
        mut resources: Vec<(usize, Option<AnyValue>, u64)>,
        mut queues: Vec<(usize, Box<dyn AnyQueue>)>,
        cursors: Cursors,
        runs: u64,
    ) {
        // The old values are swapped into the lists, to be dropped when the world is whole again.
        for (index, value, changed) in &mut resources {
            let slot = &mut self.resources.slots[*index];
            mem::swap(slot.value.get_mut(), value);
            *slot.changed.get_mut() = *changed;
        }
        self.copies().resources.clear();
        let old = mem::replace(&mut self.cursors, cursors);
        let mut listed = vec![false; self.queues.slots.len()];
        queues.iter().for_each(|(index, _)| listed[*index] = true);
        for (index, slot) in self.queues.slots.iter_mut().enumerate() {
            let queue = slot.queue.get_mut();
            if slot.transient {
                old.starting_with(&slot.prefix).for_each(|(key, at)| self.cursors.set(key, at));
                for (run, _) in &mut queue.ages_mut().marks {
                    *run = runs.saturating_sub(self.queues.runs.saturating_sub(*run));
                }
            } else if !listed[index] {
                queues.push((index, queue.with(Vec::new(), Ages::default())));
            }
        }
        for (index, queue) in &mut queues {
            mem::swap(self.queues.slots[*index].queue.get_mut(), queue);
        }
        self.queues.runs = runs;
        self.stage.reserved = Default::default();
        self.tag_scenes();
    }

    /// Whoever reads or sets the pages' links holds this, since several may hold `&World`.
    pub(crate) fn copies(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `replace`. A panic that comes once the rows are replaced, from an old value's destructor,
/// is given back, for the caller to resume when the rest of the world has followed.
pub(crate) fn replace_rows<E>(
    store: &mut Store,
    replace: impl FnOnce(&mut Store) -> Result<(), E>,
) -> Result<Option<Box<dyn Any + Send>>, E> {
    let epoch = store.epoch();
    match catch_unwind(AssertUnwindSafe(|| replace(store))) {
        Ok(result) => result.map(|()| None),
        Err(panic) if store.epoch() == epoch => resume_unwind(panic),
        Err(panic) => Ok(Some(panic)),
    }
}

fn clone_resource(slot: &ResourceSlot, value: &dyn Any) -> Result<AnyValue, SnapshotError> {
    let clone = (slot.clone)(&slot.descriptor, value);
    clone.ok_or_else(|| SnapshotError::not_clone(slot.descriptor.type_name()))
}

fn clone_queue(
    descriptor: &Descriptor,
    queue: &dyn AnyQueue,
) -> Result<Box<dyn AnyQueue>, SnapshotError> {
    queue.copy(descriptor).ok_or_else(|| SnapshotError::not_clone(descriptor.type_name()))
}
