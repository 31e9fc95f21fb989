//! Resources in snapshots, forks and saves.

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use shoal_ent::{SnapshotError, Store};

use super::storage::{AnyValue, ResourceSlot, Resources};
use crate::history::TimeTravel;
#[cfg(feature = "persist")]
use crate::history::{Loaded, Source, StateView};

type SharedValue = Arc<dyn Any + Send + Sync>;

/// One slot in a snapshot.
pub(crate) struct ResourceCopy {
    /// An empty slot of the same type and scene.
    slot: ResourceSlot,
    /// `None` if the resource is absent or transient.
    value: Option<SharedValue>,
    changed: u64,
}

/// What a restore or load is about to put in one slot.
pub(crate) struct IncomingResource {
    slot: usize,
    value: Option<AnyValue>,
    changed: u64,
    /// The snapshot's copy that `value` was cloned from.
    copy: Option<SharedValue>,
}

/// The latest snapshot copy of a slot's value, with the tick of the last write before it. Snapshots
/// share that copy until the next write.
#[derive(Default)]
pub(super) struct LastCopy(Mutex<Option<(u64, Weak<dyn Any + Send + Sync>)>>);

impl ResourceSlot {
    /// The copy that equals the value, if a snapshot still holds one.
    fn current_copy(&self) -> Option<SharedValue> {
        let last = self.last_copy.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.as_ref().filter(|(changed, _)| *changed == self.changed.load(Relaxed))?.1.upgrade()
    }

    /// Whether `copy` equals the value.
    fn is_current_copy(&self, copy: &SharedValue) -> bool {
        let last = self.last_copy.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.as_ref().is_some_and(|(changed, last)| {
            *changed == self.changed.load(Relaxed)
                && std::ptr::addr_eq(last.as_ptr(), Arc::as_ptr(copy))
        })
    }

    fn set_current_copy(&self, copy: Option<&SharedValue>) {
        let last = copy.map(|copy| (self.changed.load(Relaxed), Arc::downgrade(copy)));
        *self.last_copy.0.lock().unwrap_or_else(PoisonError::into_inner) = last;
    }

    /// The value, unless it is absent or transient.
    fn recorded_value(&self) -> Option<&dyn Any> {
        // SAFETY: only `TimeTravel` calls this, through `&World`, beside which no writer runs.
        let value = unsafe { &*self.value.get() }.as_deref().filter(|_| !self.transient);
        value.map(|value| value as &dyn Any)
    }

    fn clone_value(&self, value: &dyn Any) -> Result<AnyValue, SnapshotError> {
        let clone = (self.clone)(&self.descriptor, value);
        clone.ok_or_else(|| SnapshotError::not_clone(self.descriptor.type_name()))
    }

    fn capture(&self) -> Result<ResourceCopy, SnapshotError> {
        let copy = |value| match self.current_copy() {
            Some(shared) => Ok(shared),
            None => {
                self.clone_value(value).map(Arc::from).inspect(|it| self.set_current_copy(Some(it)))
            }
        };
        let value = self.recorded_value().map(copy).transpose()?;
        Ok(ResourceCopy { slot: self.empty_twin(), value, changed: self.changed.load(Relaxed) })
    }
}

impl TimeTravel for Resources {
    /// By slot. Slots that were added after the snapshot are past the end.
    type Captured = Vec<ResourceCopy>;
    type Incoming = Vec<IncomingResource>;

    fn capture(&self) -> Result<Self::Captured, SnapshotError> {
        let mut copies = Vec::with_capacity(self.slots.len());
        for slot in &self.slots {
            copies.push(slot.capture()?);
        }
        Ok(copies)
    }

    fn prepare_restore(&self, copies: &Self::Captured) -> Result<Self::Incoming, SnapshotError> {
        let mut incoming = Vec::new();
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| !slot.transient) {
            let (copy, changed) =
                copies.get(index).map_or((None, 0), |it| (it.value.as_ref(), it.changed));
            if !copy
                .is_some_and(|copy| slot.recorded_value().is_some() && slot.is_current_copy(copy))
            {
                let value = copy.map(|value| slot.clone_value(&**value)).transpose()?;
                incoming.push(IncomingResource {
                    slot: index,
                    value,
                    changed,
                    copy: copy.cloned(),
                });
            }
        }
        Ok(incoming)
    }

    fn prepare_foreign(
        &mut self,
        copies: &Self::Captured,
        _: &Store,
    ) -> Result<Self::Incoming, SnapshotError> {
        let emptied = |slot| IncomingResource { slot, value: None, changed: 0, copy: None };
        let mut incoming: Vec<_> = (0..self.slots.len()).map(emptied).collect();
        for ResourceCopy { slot, value, changed } in copies.iter().filter(|it| !it.slot.transient) {
            let type_id = shoal_comp::Descriptor::type_id(&slot.descriptor)
                .expect("a resource is a Rust type");
            // A type's slot in the root comes first, so the twin of one that is new here is a root's.
            let root = *self.by_type.entry(type_id).or_insert_with(|| {
                self.slots.push(slot.empty_twin());
                self.slots.len() - 1
            });
            let own = slot.scene.as_deref().map_or(root, |path| self.in_scene(root, path));
            incoming.extend((incoming.len()..self.slots.len()).map(emptied));
            incoming[own].value =
                value.as_deref().map(|value| slot.clone_value(value)).transpose()?;
            incoming[own].changed = *changed;
        }
        incoming.retain(|incoming| !self.slots[incoming.slot].transient);
        Ok(incoming)
    }

    fn commit(&mut self, incoming: &mut Self::Incoming, store: &mut Store) {
        for IncomingResource { slot, value, changed, copy } in incoming {
            let slot = &mut self.slots[*slot];
            let was_or_is = slot.value.get_mut().is_some() || value.is_some();
            std::mem::swap(slot.value.get_mut(), value);
            *self.counted_changes.get_mut() += u64::from(slot.counted && was_or_is);
            *slot.changed.get_mut() = *changed;
            slot.restored = store.tick().get();
            slot.set_current_copy(copy.as_ref());
        }
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        let slots = self.slots.iter().map(|slot| {
            let mut twin = slot.empty_twin();
            *twin.value.get_mut() =
                slot.recorded_value().map(|it| slot.clone_value(it)).transpose()?;
            *twin.changed.get_mut() = if slot.transient { 0 } else { slot.changed.load(Relaxed) };
            Ok(twin)
        });
        let slots = slots.collect::<Result<_, SnapshotError>>()?;
        Ok(Self {
            slots,
            by_scene: self.by_scene.clone(),
            by_type: self.by_type.clone(),
            ..Self::default()
        })
    }

    #[cfg(feature = "persist")]
    fn save<'a>(source: Source<'a, Self>, view: &mut StateView<'a>) {
        view.resources = Self::views(source);
    }

    /// Resources that do not opt in to saves stay as they are.
    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut Loaded) -> Self::Incoming {
        let LoadedResources { values, stamps } = std::mem::take(&mut loaded.resources);
        let place = |(root, scene, value): (usize, Option<String>, AnyValue)| {
            (scene.map_or(root, |path| self.in_scene(root, &path)), value)
        };
        let mut values: hashbrown::HashMap<_, _> = values.into_iter().map(place).collect();
        let stamps: hashbrown::HashMap<_, _> = stamps.into_iter().collect();
        let saved =
            self.slots.iter().enumerate().filter(|it| it.1.descriptor.save_name().is_some());
        let incoming = saved.map(|(index, slot)| {
            let mut names = shoal_persist::__private::save_names(&slot.descriptor);
            let stamp = names.find_map(|name| stamps.get(&stamp_name(name, slot.scene.as_deref())));
            let value = values.remove(&index);
            let changed = value.as_ref().map_or(0, |_| stamp.map_or(1, |&stamp| stamp.max(1)));
            IncomingResource { slot: index, value, changed: changed.into(), copy: None }
        });
        incoming.collect()
    }
}

#[cfg(feature = "persist")]
impl Resources {
    /// The slot and save name of each saved resource that the root has a value of.
    pub(crate) fn saved_in_root(&self) -> impl Iterator<Item = (usize, &str)> {
        let slots = self.slots.iter().enumerate();
        let filled = slots.filter(|(_, it)| it.scene.is_none() && it.recorded_value().is_some());
        filled.filter_map(|(index, slot)| Some((index, slot.descriptor.save_name()?)))
    }

    pub(crate) fn views<'a>(source: Source<'a, Self>) -> Vec<ResourceView<'a>> {
        let mut views = Vec::new();
        let mut add = |slot: &'a ResourceSlot, value: Option<&'a dyn Any>, changed| {
            let (descriptor, scene) = (&*slot.descriptor, slot.scene.as_deref());
            let changed = shoal_ids::Tick::new(changed);
            views.extend(value.map(|value| ResourceView { descriptor, value, changed, scene }));
        };
        match source {
            Source::Live(live) => {
                live.slots
                    .iter()
                    .for_each(|it| add(it, it.recorded_value(), it.changed.load(Relaxed)));
            }
            Source::Captured(copies) => {
                for copy in copies {
                    add(&copy.slot, copy.value.as_deref().map(|value| value as _), copy.changed);
                }
            }
        }
        views
    }
}

/// A resource that has a value and is not transient, in a world or in a snapshot.
#[cfg(feature = "persist")]
#[derive(Clone, Copy)]
pub(crate) struct ResourceView<'a> {
    pub(crate) descriptor: &'a shoal_comp::Descriptor,
    pub(crate) value: &'a dyn Any,
    pub(crate) changed: shoal_ids::Tick,
    /// The path of the scene whose value this is, unless it is the root's.
    pub(crate) scene: Option<&'a str>,
}

#[cfg(feature = "persist")]
impl ResourceView<'_> {
    /// The name under which the tick of its last write is saved.
    pub(crate) fn stamp_name(&self) -> String {
        stamp_name(self.descriptor.name(), self.scene)
    }
}

/// The resources of a save, decoded and checked.
#[cfg(feature = "persist")]
#[derive(Default)]
pub(crate) struct LoadedResources {
    /// Each value, after its type's slot in the root and its scene's path. It is of that type.
    pub(crate) values: Vec<(usize, Option<String>, AnyValue)>,
    /// The ticks of last writes, by [stamp name](ResourceView::stamp_name).
    pub(crate) stamps: Vec<(String, u32)>,
}

#[cfg(feature = "persist")]
fn stamp_name(name: &str, scene: Option<&str>) -> String {
    scene.map_or_else(|| name.into(), |path| format!("{name}\n{path}"))
}
