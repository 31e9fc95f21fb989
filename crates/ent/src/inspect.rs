//! Looking into one entity: its components, and their values where those can be shown.

use alloc::vec::Vec;
use core::fmt;

use shoal_colstore::ColumnRef;
use shoal_comp::Descriptor;
use shoal_ids::{ComponentId, Entity};

use crate::{NoSuchEntity, Store};

/// An entity's components. It displays as a list, in which `{:#}` spreads each value over lines.
#[derive(Clone, Debug)]
pub struct EntityInfo<'a> {
    entity: Entity,
    name: Option<&'a str>,
    components: Vec<ComponentInfo<'a>>,
}

impl Store {
    /// The entity's components with their values, for people to read.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// assert_eq!(store.inspect(entity).unwrap().to_string(), "entity 0v1\n  Hp: Hp(3)");
    /// ```
    pub fn inspect(&self, entity: Entity) -> Result<EntityInfo<'_>, NoSuchEntity> {
        let components = self.components(entity)?.filter_map(|id| {
            let descriptor = self.registry.descriptor(id);
            let (column, row) = self.column_of(entity, id)?;
            Some(ComponentInfo { descriptor, column, row })
        });
        Ok(EntityInfo { entity, name: None, components: components.collect() })
    }
}

impl<'a> EntityInfo<'a> {
    /// Shows `name` beside the handle.
    #[doc(hidden)]
    pub fn named(self, name: Option<&'a str>) -> Self {
        Self { name, ..self }
    }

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
        self.name.iter().try_for_each(|name| write!(f, " {name:?}"))?;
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
    column: ColumnRef<'a>,
    row: usize,
}

impl<'a> ComponentInfo<'a> {
    /// The component's id.
    pub fn id(&self) -> ComponentId {
        self.column.page().kind().component()
    }

    /// Its names, layout and storage.
    pub fn descriptor(&self) -> &'a Descriptor {
        self.descriptor
    }

    /// The value, if its type is `Debug`. A component defined at run time shows its bytes.
    pub fn value(&self) -> Option<impl fmt::Debug + use<'a>> {
        self.column.debug(self.descriptor, self.row)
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
