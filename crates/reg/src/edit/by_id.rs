//! Components by id, for scripts and editors.

use shoal_comp::{Component, Descriptor, NameTaken};
use shoal_ent::{ComponentError, NoSuchEntity};
use shoal_ids::{ComponentId, Entity};
use shoal_rel::Relations;

use crate::World;
use crate::scene::path_of_tag;

/// Any component can be tested for and removed by id. Only those defined at run time can be read
/// and written as bytes.
impl World {
    /// Registers a component that is defined at run time, as by [`Descriptor::dynamic`].
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// use std::alloc::Layout;
    /// # use shoal_comp::{Descriptor, StorageKind};
    ///
    /// let mut world = World::new();
    /// let mana = Descriptor::dynamic("mana", Layout::new::<u16>(), StorageKind::Table);
    /// let (mana, wizard) = (world.define_component(mana)?, world.spawn(()));
    /// world.insert_by_id(wizard, mana, &[40, 0])?;
    /// assert_eq!(world.get_by_id(wizard, mana)?, [40, 0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define_component(&mut self, descriptor: Descriptor) -> Result<ComponentId, NameTaken> {
        // The names of scenes' tags are reserved, so register that tag and let the name clash.
        if let Some(path) = path_of_tag(descriptor.name()) {
            self.scene_tag(path);
        }
        self.store.define_component(descriptor)
    }

    /// The id of `T` in this world.
    pub fn component_id<T: Component>(&mut self) -> ComponentId {
        self.store.register::<T>()
    }

    /// The id of the component with this save name, or else this full type name or run-time name.
    pub fn component_named(&self, name: &str) -> Option<ComponentId> {
        self.store.registry().id_of_name(name)
    }

    /// The name, layout and storage kind of a component of this world.
    pub fn descriptor(&self, component: ComponentId) -> Option<&Descriptor> {
        self.store.registry().get(component)
    }

    /// Every component that the world has met, in that order.
    pub fn component_types(&self) -> impl ExactSizeIterator<Item = (ComponentId, &Descriptor)> {
        self.store.registry().iter()
    }

    /// The components that `entity` has.
    pub fn components(
        &self,
        entity: Entity,
    ) -> Result<impl Iterator<Item = (ComponentId, &Descriptor)>, NoSuchEntity> {
        Ok(self.store.components(entity)?.map(|id| (id, self.store.registry().descriptor(id))))
    }

    /// Whether `entity` is alive and has `component`.
    pub fn has_by_id(&self, entity: Entity, component: ComponentId) -> bool {
        self.store.has_by_id(entity, component)
    }

    /// The bytes of the entity's `component`.
    pub fn get_by_id(
        &self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<&[u8], ComponentError> {
        self.store.get_by_id(entity, component)
    }

    /// The bytes of the entity's `component`, to write.
    pub fn get_mut_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<&mut [u8], ComponentError> {
        self.store.get_mut_by_id(entity, component)
    }

    /// Gives `entity` the `component` with this value, overwriting any that it has.
    pub fn insert_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
        value: &[u8],
    ) -> Result<(), ComponentError> {
        self.check_unmanaged(component)?;
        let result = self.store.insert_by_id(entity, component, value);
        self.finish_edit(result)
    }

    /// Drops the entity's `component`, if it has one.
    pub fn remove_by_id(
        &mut self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<(), ComponentError> {
        self.check_unmanaged(component)?;
        let result = self.store.remove_by_id(entity, component);
        self.finish_edit(result)
    }

    /// Drops whichever of `components` the entity has, in one move.
    ///
    /// # Panics
    /// If a component is named twice.
    pub fn remove_by_ids(
        &mut self,
        entity: Entity,
        components: &[ComponentId],
    ) -> Result<(), ComponentError> {
        components.iter().try_for_each(|&component| self.check_unmanaged(component))?;
        let result = self.store.remove_by_ids(entity, components);
        self.finish_edit(result)
    }

    /// Refuses the components that hold links and mark scenes.
    pub(super) fn check_unmanaged(&self, component: ComponentId) -> Result<(), ComponentError> {
        let managed = |found: &&Descriptor| Relations::owns(found) || found.is_scene_tag();
        let found = self.descriptor(component).filter(managed);
        found.map_or(Ok(()), |found| Err(ComponentError::managed(found.name())))
    }
}
