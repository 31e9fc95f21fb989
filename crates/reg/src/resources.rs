//! Values of which a world holds one each.

use std::any::{Any, TypeId, type_name};
use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;
use shoal_comp::{Describe, Descriptor};
use shoal_ids::Tick;

use crate::World;

/// A value of which a world holds at most one. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to `{Self}`"
)]
pub trait Resource: Send + Sync + Sized + 'static {
    /// Whether snapshots and saves leave it alone.
    const TRANSIENT: bool = false;

    /// Adds what else the type can do, such as being cloned or saved.
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe
    }

    /// Builds the value when a system that asks for it is first run and it is absent.
    /// `#[resource(init)]` makes this call [`FromWorld`].
    fn on_first_use(_world: &mut World) -> Option<Self> {
        None
    }
}

/// A value that can be built from what a world holds. Every `Default` type is one.
pub trait FromWorld {
    /// Builds the value.
    fn from_world(world: &mut World) -> Self;
}

impl<T: Default> FromWorld for T {
    fn from_world(_: &mut World) -> Self {
        Self::default()
    }
}

/// A slot for each resource type met so far. Slots are never removed or reordered.
#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) slots: Vec<ResourceSlot>,
    /// The slots of scenes, by type and path.
    pub(crate) by_scene: HashMap<TypeId, HashMap<String, usize>>,
    pub(crate) by_type: HashMap<TypeId, usize>,
}

pub(crate) struct ResourceSlot {
    pub(crate) descriptor: Arc<Descriptor>,
    pub(crate) clone: fn(&Descriptor, &dyn Any) -> Option<Box<dyn Any + Send + Sync>>,
    pub(crate) transient: bool,
    /// Always of the descriptor's type.
    pub(crate) value: UnsafeCell<Option<Box<dyn Any + Send + Sync>>>,
    /// The tick of the last write, or zero if there has never been a value.
    pub(crate) changed: AtomicU64,
    /// The path of the scene whose value this is, unless it is the root's.
    pub(crate) scene: Option<Arc<str>>,
    /// The slot of the same type that stands in while this one is empty.
    pub(crate) outer: Option<usize>,
}

// SAFETY: the value is `Send + Sync`. It is written through `&self` only by a system that has
// declared the write, beside which the executor runs nothing that reads it.
unsafe impl Sync for ResourceSlot {}

impl ResourceSlot {
    /// # Safety
    /// The slot is `T`'s, and nothing writes the value while the result lives.
    #[inline]
    pub(crate) unsafe fn get<T: 'static>(&self) -> Option<&T> {
        debug_assert_eq!(Descriptor::type_id(&self.descriptor), Some(TypeId::of::<T>()));
        // SAFETY: the caller vouches for the type, and that there is no writer.
        unsafe { (*self.value.get()).as_deref().map(|value| &*(&raw const *value).cast()) }
    }

    /// # Safety
    /// The slot is `T`'s, and nothing else uses the value while the result lives.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn get_mut<T: 'static>(&self) -> Option<&mut T> {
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
    pub(crate) unsafe fn write<T: 'static>(&self, now: Tick) -> Option<&mut T> {
        // SAFETY: passed on from the caller.
        unsafe { self.get_mut() }.inspect(|_| self.touch(now))
    }

    #[inline]
    pub(crate) fn touch(&self, now: Tick) {
        self.changed.store(now.get(), Relaxed);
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
                value: UnsafeCell::new(None),
                changed: AtomicU64::new(0),
                scene: None,
                outer: None,
            });
            self.slots.len() - 1
        })
    }

    /// The slot of `T` in a scene, or in the root.
    pub(crate) fn register_in<T: Resource>(&mut self, path: Option<&str>) -> usize {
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
                self.slots.push(ResourceSlot {
                    descriptor: self.slots[root].descriptor.clone(),
                    value: UnsafeCell::new(None),
                    changed: AtomicU64::new(0),
                    scene: Some(path[..end].into()),
                    outer: Some(outer),
                    ..self.slots[root]
                });
                self.slots.len() - 1
            })
        })
    }

    /// The innermost slot of `T` that exists for a scene.
    pub(crate) fn find_in<T: Resource>(&self, path: &str) -> Option<usize> {
        let paths = self.by_scene.get(&TypeId::of::<T>());
        let mut outwards = std::iter::successors(Some(path), |path| crate::scenes::outer(path));
        let own = outwards.find_map(|path| paths?.get(path));
        own.or_else(|| self.by_type.get(&TypeId::of::<T>())).copied()
    }

    /// The first slot from `slot` outwards that holds a value, or else the root's.
    ///
    /// # Safety
    /// Nothing is writing a resource of that type.
    #[inline]
    pub(crate) unsafe fn nearest(&self, slot: usize) -> &ResourceSlot {
        let mut slot = &self.slots[slot];
        // SAFETY: the caller vouches that there is no writer.
        while let Some(outer) = slot.outer.filter(|_| unsafe { (*slot.value.get()).is_none() }) {
            slot = &self.slots[outer];
        }
        slot
    }

    #[inline]
    fn slot<T: Resource>(&self) -> Option<&ResourceSlot> {
        self.by_type.get(&TypeId::of::<T>()).map(|&slot| &self.slots[slot])
    }
}

impl World {
    /// Each resource slot, with its value unless that is absent or transient.
    pub(crate) fn lasting_resources(
        &self,
    ) -> impl Iterator<Item = (&ResourceSlot, Option<&dyn Any>)> {
        self.resources.slots.iter().map(|slot| {
            // SAFETY: whoever holds `&World` runs beside no writer.
            let value = unsafe { &*slot.value.get() }.as_deref().filter(|_| !slot.transient);
            (slot, value.map(|value| value as &dyn Any))
        })
    }

    /// Stores `value`, and returns the one that it replaces.
    pub fn insert_resource<T: Resource>(&mut self, value: T) -> Option<T> {
        let slot = self.resources.register::<T>();
        if let Some(old) = self.get_resource_mut() {
            return Some(std::mem::replace(old, value));
        }
        let slot = &mut self.resources.slots[slot];
        slot.touch(self.store.tick());
        *slot.value.get_mut() = Some(Box::new(value));
        None
    }

    /// The resource, which is first built from the world if it is absent.
    pub fn init_resource<T: Resource + FromWorld>(&mut self) -> &T {
        if !self.has_resource::<T>() {
            let value = T::from_world(self);
            self.insert_resource(value);
        }
        self.resource()
    }

    /// Takes the resource out of the world.
    pub fn remove_resource<T: Resource>(&mut self) -> Option<T> {
        let slot = *self.resources.by_type.get(&TypeId::of::<T>())?;
        let value = self.resources.slots[slot].value.get_mut().take()?;
        value.downcast().ok().map(|value| *value)
    }

    /// Whether the world holds a `T`.
    pub fn has_resource<T: Resource>(&self) -> bool {
        self.get_resource::<T>().is_some()
    }

    /// The resource, if the world holds it.
    #[inline]
    pub fn get_resource<T: Resource>(&self) -> Option<&T> {
        // SAFETY: the slot is `T`'s, and whoever holds `&World` runs beside no writer.
        unsafe { self.resources.slot::<T>()?.get() }
    }

    /// The resource, if the world holds it. This counts as a change.
    #[inline]
    pub fn get_resource_mut<T: Resource>(&mut self) -> Option<&mut T> {
        // SAFETY: the slot is `T`'s, and the world is borrowed exclusively.
        unsafe { self.resources.slot::<T>()?.write(self.store.tick()) }
    }

    /// The resource.
    ///
    /// # Panics
    /// If it is absent; [`get_resource`](Self::get_resource) does not.
    #[inline]
    #[track_caller]
    pub fn resource<T: Resource>(&self) -> &T {
        let Some(value) = self.get_resource() else { panic!("{}", absent(type_name::<T>())) };
        value
    }

    /// The resource. This counts as a change.
    ///
    /// # Panics
    /// If it is absent; [`get_resource_mut`](Self::get_resource_mut) does not.
    #[inline]
    #[track_caller]
    pub fn resource_mut<T: Resource>(&mut self) -> &mut T {
        let Some(value) = self.get_resource_mut() else { panic!("{}", absent(type_name::<T>())) };
        value
    }
}

#[cold]
pub(crate) fn absent(name: &str) -> String {
    format!("the world has no resource `{name}`; add one with `insert_resource`")
}
