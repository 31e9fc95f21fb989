//! Looking into one entity: its components, and their values where those can be shown.

use alloc::vec::Vec;
use core::fmt;

use shoal_chunk::Page;
use shoal_comp::Descriptor;
use shoal_ids::{ComponentId, Entity};

use crate::{NoSuchEntity, Store};

/// An entity's components. It displays as a list, in which `{:#}` spreads each value over lines.
#[derive(Clone, Debug)]
pub struct EntityInfo<'a> {
    entity: Entity,
    components: Vec<ComponentInfo<'a>>,
}

impl Store {
    /// The entity's components with their values, for people to read.
    pub fn inspect(&self, entity: Entity) -> Result<EntityInfo<'_>, NoSuchEntity> {
        let at = self.locate(entity)?;
        let components = self.components(entity)?.filter_map(|id| {
            let descriptor = self.registry.descriptor(id);
            let (page, row) = self.find(entity, at, id, descriptor.storage().is_table())?;
            Some(ComponentInfo { descriptor, page, row })
        });
        Ok(EntityInfo { entity, components: components.collect() })
    }
}

impl<'a> EntityInfo<'a> {
    /// The entity.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its components: those of its archetype first, then the sparse ones.
    pub fn components(&self) -> &[ComponentInfo<'a>] {
        &self.components
    }
}

impl fmt::Display for EntityInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entity {}", self.entity)?;
        for component in &self.components {
            f.write_str("\n  ")?;
            component.fmt(f)?;
        }
        Ok(())
    }
}

/// One component of one entity. It displays as its short name and its value.
#[derive(Clone, Copy)]
pub struct ComponentInfo<'a> {
    descriptor: &'a Descriptor,
    /// Holds a value of the descriptor's type in `row`, which nothing writes during `'a`.
    page: &'a Page,
    row: usize,
}

impl<'a> ComponentInfo<'a> {
    /// The component's id.
    pub fn id(&self) -> ComponentId {
        self.page.kind().component()
    }

    /// Its names, layout and storage.
    pub fn descriptor(&self) -> &'a Descriptor {
        self.descriptor
    }

    /// The value, if its type is `Debug`. A component defined at run time shows its bytes.
    pub fn value(&self) -> Option<impl fmt::Debug + use<'a>> {
        let Self { descriptor, page, row } = *self;
        let is_bytes = descriptor.type_id().is_none();
        let show = move |f: &mut fmt::Formatter<'_>| {
            if is_bytes {
                // SAFETY: the row is in use, and a run-time component's bytes are all written.
                let bytes =
                    unsafe { core::slice::from_raw_parts(page.row(row), page.kind().size()) };
                return write!(f, "{bytes:02x?}");
            }
            // SAFETY: the row holds a value of this type, and the store is still borrowed.
            unsafe { descriptor.format(page.row(row), f) }.unwrap_or(Ok(()))
        };
        (is_bytes || descriptor.is_debuggable()).then(|| fmt::from_fn(show))
    }
}

impl fmt::Display for ComponentInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.descriptor.short_name())?;
        match self.value() {
            _ if self.descriptor.layout().size() == 0 => Ok(()),
            Some(value) => f.write_str(": ").and_then(|()| fmt::Debug::fmt(&value, f)),
            None => f.write_str(": <not Debug>"),
        }
    }
}

impl fmt::Debug for ComponentInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComponentInfo")
            .field("name", &self.descriptor.name())
            .field("value", &self.value())
            .finish()
    }
}
