//! The slots in which a world keeps its resources and its scenes'.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;
use shoal_comp::{Describe, Descriptor};
use shoal_ids::Tick;

use super::history::LastCopy;
use crate::Resource;

/// A resource or an event, with its type erased.
pub(crate) type AnyValue = Box<dyn Any + Send + Sync>;

/// A slot for each resource type met so far. Slots are never removed or reordered.
#[derive(Default)]
pub(crate) struct Resources {
    /// While a plugin builds: the types that the app was given later than that plugin.
    pub(super) kept: Vec<TypeId>,
    pub(super) slots: Vec<ResourceSlot>,
    /// The slots of scenes, by type and path.
    pub(super) by_scene: HashMap<TypeId, HashMap<String, usize>>,
    pub(super) by_type: HashMap<TypeId, usize>,
    /// How often a value of a [counted](Resource::COUNTED) type was written, replaced or removed.
    pub(super) counted_changes: AtomicU64,
}

pub(super) struct ResourceSlot {
    pub(super) descriptor: Arc<Descriptor>,
    pub(super) clone: fn(&Descriptor, &dyn Any) -> Option<AnyValue>,
    pub(super) transient: bool,
    pub(super) counted: bool,
    /// Always of the descriptor's type.
    pub(super) value: UnsafeCell<Option<AnyValue>>,
    /// The tick of the last write, or zero if there has never been a value.
    pub(super) changed: AtomicU64,
    /// The tick at which a restore last replaced the value. Only presentation counts that as a write.
    pub(super) restored: u64,
    /// The path of the scene whose value this is, unless it is the root's.
    pub(super) scene: Option<Arc<str>>,
    /// The slot of the same type that stands in while this one is empty.
    pub(super) outer: Option<usize>,
    pub(super) last_copy: LastCopy,
}

// SAFETY: the value is `Send + Sync`. It is written through `&self` only by a system that has
// declared the write, beside which the executor runs nothing that reads it.
unsafe impl Sync for ResourceSlot {}

impl ResourceSlot {
    /// A slot of the same type and scene that has never held a value.
    pub(super) fn empty_twin(&self) -> Self {
        Self {
            descriptor: self.descriptor.clone(),
            value: UnsafeCell::new(None),
            changed: AtomicU64::new(0),
            restored: 0,
            scene: self.scene.clone(),
            last_copy: LastCopy::default(),
            ..*self
        }
    }

    /// # Safety
    /// The slot is `T`'s, and nothing writes the value while the result lives.
    #[inline]
    pub(super) unsafe fn get<T: 'static>(&self) -> Option<&T> {
        debug_assert_eq!(Descriptor::type_id(&self.descriptor), Some(TypeId::of::<T>()));
        // SAFETY: the caller vouches for the type, and that there is no writer.
        unsafe { (*self.value.get()).as_deref().map(|value| &*(&raw const *value).cast()) }
    }

    /// # Safety
    /// The slot is `T`'s, and nothing else uses the value while the result lives.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub(super) unsafe fn get_mut<T: 'static>(&self) -> Option<&mut T> {
        debug_assert_eq!(Descriptor::type_id(&self.descriptor), Some(TypeId::of::<T>()));
        // SAFETY: the caller vouches for the type, and for sole access.
        unsafe { (*self.value.get()).as_deref_mut().map(|value| &mut *(&raw mut *value).cast()) }
    }

    /// As [`get_mut`](Self::get_mut), and the value counts as changed if there is one.
    ///
    /// # Safety
    /// As for `get_mut`.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub(super) unsafe fn write<T: 'static>(&self, now: Tick) -> Option<&mut T> {
        // SAFETY: passed on from the caller.
        unsafe { self.get_mut() }.inspect(|_| self.touch(now))
    }

    #[inline]
    pub(super) fn touch(&self, now: Tick) {
        self.changed.store(now.get(), Relaxed);
    }
}

/// Notes in [`Resources::counted_changes`] that a `T` is about to be written in place.
#[inline]
pub(super) fn count_write<T: Resource>(counted_changes: &AtomicU64) {
    if T::COUNTED {
        counted_changes.fetch_add(1, Relaxed);
    }
}

impl Resources {
    pub(crate) fn register<T: Resource>(&mut self) -> usize {
        *self.by_type.entry(TypeId::of::<T>()).or_insert_with(|| {
            self.slots.push(ResourceSlot {
                descriptor: Arc::new(T::describe(Describe::new()).finish()),
                clone: |descriptor, value| {
                    Some(Box::new(descriptor.clone_value::<T>(value.downcast_ref()?)?))
                },
                transient: T::TRANSIENT,
                counted: T::COUNTED,
                value: UnsafeCell::new(None),
                changed: AtomicU64::new(0),
                restored: 0,
                scene: None,
                outer: None,
                last_copy: LastCopy::default(),
            });
            self.slots.len() - 1
        })
    }

    /// The slot of `T` in a scene, or in the root.
    pub(super) fn register_in<T: Resource>(&mut self, path: Option<&str>) -> usize {
        let root = self.register::<T>();
        path.map_or(root, |path| self.in_scene(root, path))
    }

    /// The slot in a scene of the type whose slot in the root is `root`.
    pub(crate) fn in_scene(&mut self, root: usize, path: &str) -> usize {
        let type_id =
            Descriptor::type_id(&self.slots[root].descriptor).expect("a resource is a Rust type");
        let paths = self.by_scene.entry(type_id).or_default();
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        ends.fold(root, |outer, end| {
            *paths.entry_ref(&path[..end]).or_insert_with(|| {
                let (scene, outer) = (Some(path[..end].into()), Some(outer));
                self.slots.push(ResourceSlot { scene, outer, ..self.slots[root].empty_twin() });
                self.slots.len() - 1
            })
        })
    }

    /// The innermost slot of `T` that exists for a scene.
    pub(super) fn find_in<T: Resource>(&self, path: &str) -> Option<usize> {
        let paths = self.by_scene.get(&TypeId::of::<T>());
        let mut outwards = std::iter::successors(Some(path), |path| crate::scene::outer(path));
        let own = outwards.find_map(|path| paths?.get(path));
        own.or_else(|| self.by_type.get(&TypeId::of::<T>())).copied()
    }

    /// The first slot from `slot` outwards that holds a value, or else the root's.
    ///
    /// # Safety
    /// Nothing is writing a resource of that type.
    #[inline]
    pub(super) unsafe fn nearest(&self, slot: usize) -> &ResourceSlot {
        let mut slot = &self.slots[slot];
        // SAFETY: the caller vouches that there is no writer.
        while let Some(outer) = slot.outer.filter(|_| unsafe { (*slot.value.get()).is_none() }) {
            slot = &self.slots[outer];
        }
        slot
    }

    #[inline]
    pub(super) fn slot<T: Resource>(&self) -> Option<&ResourceSlot> {
        self.by_type.get(&TypeId::of::<T>()).map(|&slot| &self.slots[slot])
    }

    /// The type of a slot.
    pub(crate) fn descriptor(&self, slot: usize) -> &Descriptor {
        &self.slots[slot].descriptor
    }

    /// The type of each slot. A type's slot in the root comes before those in scenes.
    #[cfg(feature = "persist")]
    pub(crate) fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.slots.iter().map(|slot| &*slot.descriptor)
    }

    /// Stores `value` as a write at `now`, and gives the value that it replaces.
    ///
    /// # Panics
    /// If the value is not of the slot's type, since slots are read with no check of that.
    pub(crate) fn replace(
        &mut self,
        slot: usize,
        value: Option<AnyValue>,
        now: Tick,
    ) -> Option<AnyValue> {
        let slot = &mut self.slots[slot];
        let expected = Descriptor::type_id(&slot.descriptor);
        assert!(value.as_deref().is_none_or(|value| Some(value.type_id()) == expected));
        slot.touch(now);
        *self.counted_changes.get_mut() += u64::from(slot.counted);
        std::mem::replace(slot.value.get_mut(), value)
    }

    /// Takes out the value of a slot.
    pub(super) fn take(&mut self, slot: usize) -> Option<AnyValue> {
        let slot = &mut self.slots[slot];
        let value = slot.value.get_mut().take()?;
        *self.counted_changes.get_mut() += u64::from(slot.counted);
        Some(value)
    }

    /// Takes out the values of the scene at `path`, and of the scenes within it.
    pub(crate) fn take_within(&mut self, path: &str) -> Vec<AnyValue> {
        let is_within = |scene: &str| crate::scene::is_within(scene, path);
        let slots = 0..self.slots.len();
        slots
            .filter_map(|slot| {
                self.slots[slot].scene.as_deref().is_some_and(is_within).then(|| self.take(slot))?
            })
            .collect()
    }
}
