//! Reading and writing resources through the world.

use std::any::{TypeId, type_name};

use super::storage::count_write;
use crate::{FromWorld, Resource, SceneError, World};

impl World {
    /// Has `insert_resource` leave the values of these types in place, until this is called again.
    #[doc(hidden)]
    pub fn keep_resources(&mut self, types: Vec<std::any::TypeId>) {
        self.resources.kept = types;
    }

    /// Two results are equal only if they are of one world, and no resource of a counted type has
    /// changed in between. So one comparison stands for polling them all.
    #[doc(hidden)]
    #[inline]
    pub fn counted_changes(&self) -> (u64, u64) {
        (self.id, self.resources.counted_changes.load(std::sync::atomic::Ordering::Relaxed))
    }

    /// Stores `value`, and returns the one that it replaces.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// let mut world = World::new();
    /// assert!(world.insert_resource(Score(1)).is_none());
    /// assert_eq!(world.insert_resource(Score(2)).unwrap().0, 1);
    /// ```
    pub fn insert_resource<T: Resource>(&mut self, value: T) -> Option<T> {
        let slot = self.resources.register::<T>();
        if self.resources.kept.contains(&std::any::TypeId::of::<T>()) && self.has_resource::<T>() {
            return Some(value);
        }
        if let Some(old) = self.get_resource_mut() {
            return Some(std::mem::replace(old, value));
        }
        self.resources.replace(slot, Some(Box::new(value)), self.store.tick());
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
        let value = self.resources.take(slot)?;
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
        count_write::<T>(&self.resources.counted_changes);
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
        let Some(value) = self.get_resource() else {
            panic!("{}", absent(type_name::<T>(), T::IF_ABSENT))
        };
        value
    }

    /// The resource. This counts as a change.
    ///
    /// # Panics
    /// If it is absent; [`get_resource_mut`](Self::get_resource_mut) does not.
    #[inline]
    #[track_caller]
    pub fn resource_mut<T: Resource>(&mut self) -> &mut T {
        let Some(value) = self.get_resource_mut() else {
            panic!("{}", absent(type_name::<T>(), T::IF_ABSENT))
        };
        value
    }

    /// Gives a scene its own `T`, which its systems, and those of scenes within it, get in place
    /// of an outer one. Returns the scene's own value that it replaces.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// let mut world = World::new();
    /// world.insert_resource(Score(1));
    /// world.load_scene("bonus", "room")?;
    /// world.insert_scene_resource("bonus", Score(50))?;
    /// assert_eq!(world.scene_resource::<Score>("bonus").unwrap().0, 50);
    /// assert_eq!(world.resource::<Score>().0, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn insert_scene_resource<T: Resource>(
        &mut self,
        path: &str,
        value: T,
    ) -> Result<Option<T>, SceneError> {
        self.scene(path)?;
        let slot = self.resources.register_in::<T>(Some(path));
        let old = self.resources.replace(slot, Some(Box::new(value)), self.store.tick());
        Ok(old.and_then(|old| old.downcast().ok()).map(|old| *old))
    }

    /// The `T` that the scene's systems get: its own, or else the nearest outer one.
    pub fn scene_resource<T: Resource>(&self, path: &str) -> Option<&T> {
        self.scenes().get(path)?;
        // SAFETY: the slot is `T`'s, and whoever holds `&World` runs beside no writer.
        unsafe { self.resources.nearest(self.resources.find_in::<T>(path)?).get() }
    }

    /// As [`scene_resource`](Self::scene_resource), to write. This counts as a change.
    pub fn scene_resource_mut<T: Resource>(&mut self, path: &str) -> Option<&mut T> {
        self.scenes().get(path)?;
        count_write::<T>(&self.resources.counted_changes);
        // SAFETY: the slot is `T`'s, and the world is borrowed exclusively.
        unsafe {
            self.resources.nearest(self.resources.find_in::<T>(path)?).write(self.store.tick())
        }
    }
}

#[cold]
pub(super) fn absent(name: &str, remedy: &str) -> String {
    format!("the world has no resource `{name}`; {remedy}")
}

#[cfg(test)]
mod tests {
    use crate::{Resource, World};

    #[test]
    fn a_counted_resource_that_goes_with_its_scene_is_a_counted_change() {
        struct Weather;
        impl Resource for Weather {
            const COUNTED: bool = true;
        }
        let mut world = World::new();
        world.load_scene("field", "room").unwrap();
        world.insert_scene_resource("field", Weather).unwrap();
        let before = world.counted_changes();
        world.unload_scene("field").unwrap();
        assert_ne!(world.counted_changes(), before);
    }
}
