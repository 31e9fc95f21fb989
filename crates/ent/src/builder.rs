//! Bundles that are put together at run time.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::ManuallyDrop;

use shoal_chunk::Blob;
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, BundleId, ComponentKey};
use shoal_ids::{ComponentId, Entity};

use crate::{ComponentError, Store};

/// Components gathered one at a time, to be spawned or inserted in one move.
///
/// Doing so empties the builder, and keeps its memory. It panics if a type was added twice.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
/// # struct Hp(u32);
/// # #[derive(Component, Clone)]
/// # struct Frozen;
/// # let mut store = Store::new();
/// let mut builder = BundleBuilder::new();
/// builder.add(Hp(3)).add(Frozen);
/// let entity = store.spawn_built(&mut builder).unwrap();
/// assert!(store.has::<Hp>(entity) && store.has::<Frozen>(entity));
/// ```
#[derive(Debug, Default)]
pub struct BundleBuilder {
    values: Blob,
    parts: Vec<(Source, usize)>,
    /// The destructor and offset of each bundle added.
    owned: Vec<(unsafe fn(*mut u8), usize)>,
    resolved: Vec<(ComponentId, usize)>,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Typed(ComponentKey),
    Bytes(ComponentId, usize),
}

impl BundleBuilder {
    /// A builder with no components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the components of `bundle`.
    pub fn add<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        let start = self.values.push(ManuallyDrop::new(bundle.into_parts()));
        // SAFETY: `clear` calls this once, with the address of the parts just pushed.
        self.owned.push((|parts| unsafe { parts.cast::<B::Parts>().drop_in_place() }, start));
        B::Parts::visit(start, &mut |key, offset| self.parts.push((Source::Typed(key), offset)));
        self
    }

    /// Adds a component that was defined at run time. The value is checked when it is used.
    pub fn add_by_id(&mut self, component: ComponentId, value: &[u8]) -> &mut Self {
        let offset = self.values.allocate(Layout::for_value(value));
        // SAFETY: the room was just made, for exactly these bytes.
        unsafe { self.values.at(offset).copy_from_nonoverlapping(value.as_ptr(), value.len()) };
        self.parts.push((Source::Bytes(component, value.len()), offset));
        self
    }

    /// The components that were added by id.
    #[doc(hidden)]
    pub fn added_by_id(&self) -> impl Iterator<Item = ComponentId> {
        self.parts.iter().filter_map(|(source, _)| match *source {
            Source::Bytes(component, _) => Some(component),
            Source::Typed(_) => None,
        })
    }

    /// Drops the components.
    pub fn clear(&mut self) {
        self.parts.clear();
        self.values.clear();
        for (drop, offset) in self.owned.drain(..) {
            // SAFETY: the bytes are still there, and the entry is gone from the list.
            unsafe { drop(self.values.at(offset)) };
        }
    }

    #[track_caller]
    fn resolve(&mut self, store: &mut Store) -> Result<BundleId, ComponentError> {
        self.resolved.clear();
        for &(source, offset) in &self.parts {
            let component = match source {
                Source::Typed(key) => store.registry.register_key(key),
                Source::Bytes(component, len) => {
                    // SAFETY: `add_by_id` wrote that many bytes there.
                    let value = unsafe { core::slice::from_raw_parts(self.values.at(offset), len) };
                    store.check_bytes(component, value)?;
                    component
                }
            };
            self.resolved.push((component, offset));
        }
        Ok(store.registry.register_parts(&self.resolved))
    }

    /// Gives up the values, which stay readable until more are added.
    fn give_up(&mut self) -> *const u8 {
        self.owned.clear();
        self.clear();
        self.values.at(0)
    }
}

impl Drop for BundleBuilder {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Store {
    /// Makes an entity with the builder's components. On an error the builder keeps them.
    #[track_caller]
    pub fn spawn_built(&mut self, builder: &mut BundleBuilder) -> Result<Entity, ComponentError> {
        let bundle = builder.resolve(self)?;
        // SAFETY: the id was registered from the builder's offsets, and it gives up the values.
        Ok(unsafe { self.spawn_raw(bundle, builder.give_up()) })
    }

    /// Gives `entity` the builder's components. On an error the builder keeps them.
    #[track_caller]
    pub fn insert_built(
        &mut self,
        entity: Entity,
        builder: &mut BundleBuilder,
    ) -> Result<(), ComponentError> {
        let bundle = builder.resolve(self)?;
        let at = self.locate(entity)?;
        // SAFETY: as for `spawn_built`; and `at` is the entity's address.
        unsafe { self.insert_raw(entity, at, bundle, builder.give_up()) };
        Ok(())
    }
}
