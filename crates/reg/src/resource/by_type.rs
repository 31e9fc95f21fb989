//! Resources whose type is known only at run time, for tools.

use std::any::{Any, TypeId};

use shoal_comp::Descriptor;

use crate::World;
use crate::scene::SceneTable;

/// Each of these reaches the root's value or, given the path of a `scene`, that scene's own.
impl World {
    /// Every type of resource that the world has met, in that order, whether or not it has a value.
    pub fn resource_types(&self) -> impl Iterator<Item = &Descriptor> {
        let roots = self.resources.slots.iter().filter(|slot| slot.scene.is_none());
        let is_open =
            |found: &&Descriptor| Descriptor::type_id(found) != Some(TypeId::of::<SceneTable>());
        roots.map(|slot| &*slot.descriptor).filter(is_open)
    }

    /// The resource of this type.
    #[doc(hidden)]
    pub fn get_resource_any(&self, resource: TypeId, scene: Option<&str>) -> Option<&dyn Any> {
        let slot = &self.resources.slots[self.resource_slot(resource, scene)?];
        // SAFETY: whoever holds `&World` runs beside no writer.
        Some(unsafe { &*slot.value.get() }.as_deref()?)
    }

    /// Stores `value`. It gives the value back if its type is not among the
    /// [`resource_types`](Self::resource_types), or the scene is not loaded.
    #[doc(hidden)]
    pub fn insert_resource_any(
        &mut self,
        value: Box<dyn Any + Send + Sync>,
        scene: Option<&str>,
    ) -> Result<(), Box<dyn Any + Send + Sync>> {
        let resource = (*value).type_id();
        let slot = match (self.resource_slot(resource, None), scene) {
            (Some(_), None)
                if self.resources.kept.contains(&resource)
                    && self.get_resource_any(resource, None).is_some() =>
            {
                return Ok(());
            }
            (Some(root), None) => root,
            (Some(root), Some(path)) if self.scene(path).is_ok() => {
                self.resources.in_scene(root, path)
            }
            _ => return Err(value),
        };
        self.resources.replace(slot, Some(value), self.store.tick());
        Ok(())
    }

    /// Drops the resource of this type, and tells whether there was one.
    #[doc(hidden)]
    pub fn remove_resource_any(&mut self, resource: TypeId, scene: Option<&str>) -> bool {
        let slot = self.resource_slot(resource, scene);
        slot.is_some_and(|slot| self.resources.take(slot).is_some())
    }

    /// The table of scenes is out of reach, since entities' tags must agree with it.
    fn resource_slot(&self, resource: TypeId, scene: Option<&str>) -> Option<usize> {
        match scene {
            _ if resource == TypeId::of::<SceneTable>() => None,
            Some(path) => {
                self.resources.by_scene.get(&resource)?.get(self.scene(path).ok()?.path()).copied()
            }
            None => self.resources.by_type.get(&resource).copied(),
        }
    }
}
