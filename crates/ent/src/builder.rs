//! Bundles that are put together at run time.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::any::TypeId;
use core::mem::ManuallyDrop;

use shoal_chunk::Blob;
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, BundleId, ComponentKey};
use shoal_ids::{ComponentId, Entity};

use crate::{ComponentError, NoSuchEntity, Store};

/// Components gathered one at a time, to be spawned or inserted in one move.
///
/// Doing so empties the builder, and keeps its memory. Of two values of one type, the one
/// added last wins.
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
    /// Each component, with the offset of its value, which the builder owns.
    parts: Vec<(Source, usize)>,
    resolved: Vec<(ComponentId, usize)>,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Typed(ComponentKey),
    Bytes(ComponentId, usize),
    /// A value of this Rust type, with its destructor.
    ById(ComponentId, TypeId, unsafe fn(*mut u8)),
}

impl Source {
    fn id(self) -> Option<ComponentId> {
        match self {
            Self::Bytes(component, _) | Self::ById(component, ..) => Some(component),
            Self::Typed(_) => None,
        }
    }

    /// # Safety
    /// `value` points to this part's value, which the caller gives up.
    unsafe fn drop_value(self, value: *mut u8) {
        match self {
            // SAFETY: the key is of the value's type.
            Self::Typed(key) => unsafe { key.drop_value(value) },
            // SAFETY: the function was made for the value's type.
            Self::ById(_, _, drop) => unsafe { drop(value) },
            Self::Bytes(..) => {}
        }
    }

    fn is_same_component(self, other: Self) -> bool {
        match (self, other) {
            (Self::Typed(a), Self::Typed(b)) => a.type_id() == b.type_id(),
            _ => self.id() == other.id(),
        }
    }
}

impl BundleBuilder {
    /// A builder with no components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the components of `bundle`.
    pub fn add<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        let start = self.values.push(ManuallyDrop::new(bundle.into_parts()));
        let earlier = self.parts.len();
        B::Parts::visit(start, &mut |key, offset| self.parts.push((Source::Typed(key), offset)));
        self.drop_replaced(earlier);
        self
    }

    /// Adds a component that was defined at run time. The value is checked when it is used.
    pub fn add_by_id(&mut self, component: ComponentId, value: &[u8]) -> &mut Self {
        let offset = self.values.allocate(Layout::for_value(value));
        // SAFETY: the room was just made, for exactly these bytes.
        unsafe { self.values.at(offset).copy_from_nonoverlapping(value.as_ptr(), value.len()) };
        self.parts.push((Source::Bytes(component, value.len()), offset));
        self.drop_replaced(self.parts.len() - 1);
        self
    }

    /// Adds `value` as the component with this id, for code that has no [`Bundle`] bound, and for
    /// components [defined at run time](shoal_comp::Describe::at_run_time).
    ///
    /// Using the builder panics if that component's values are not `T`s, or if it was also
    /// [added](Self::add) by type.
    pub fn add_as<T: Send + Sync + 'static>(
        &mut self,
        component: ComponentId,
        value: T,
    ) -> &mut Self {
        let offset = self.values.push(ManuallyDrop::new(value));
        // SAFETY: `Source::drop_value` demands a `T` that its caller gives up.
        let drop = |value: *mut u8| unsafe { value.cast::<T>().drop_in_place() };
        self.parts.push((Source::ById(component, TypeId::of::<T>(), drop), offset));
        self.drop_replaced(self.parts.len() - 1);
        self
    }

    /// The components that were added by id.
    #[doc(hidden)]
    pub fn added_by_id(&self) -> impl Iterator<Item = ComponentId> {
        self.parts.iter().filter_map(|(source, _)| source.id())
    }

    /// Drops the components.
    pub fn clear(&mut self) {
        self.values.clear();
        for (source, offset) in self.parts.drain(..) {
            // SAFETY: the bytes are still there, and the entry is gone from the list.
            unsafe { source.drop_value(self.values.at(offset)) };
        }
    }

    /// Drops each of the first `earlier` components that one of the rest replaces.
    fn drop_replaced(&mut self, mut earlier: usize) {
        for index in (0..earlier).rev() {
            let source = self.parts[index].0;
            if self.parts[earlier..].iter().any(|later| later.0.is_same_component(source)) {
                earlier -= 1;
                self.drop_part(index);
            }
        }
    }

    fn drop_part(&mut self, index: usize) {
        let (source, offset) = self.parts.remove(index);
        // SAFETY: the builder owned the value, and its entry is gone from the list.
        unsafe { source.drop_value(self.values.at(offset)) };
    }

    /// Registers the components, and adds those that they require and that `entity` lacks.
    #[track_caller]
    fn resolve(
        &mut self,
        store: &mut Store,
        entity: Option<Entity>,
    ) -> Result<BundleId, ComponentError> {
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
                Source::ById(component, type_id, _) => {
                    let found = store.registry.get(component);
                    let found = found.ok_or(ComponentError::Unregistered(component))?;
                    assert!(
                        found.type_id() == Some(type_id),
                        "`add_as` was given a value of another type than `{}`",
                        found.type_name()
                    );
                    component
                }
            };
            self.resolved.push((component, offset));
        }
        let bundle = store.registry.register_parts(&self.resolved);
        entity.map(|entity| store.locate(entity)).transpose()?;
        for (component, required) in &store.registry.bundle(bundle).required {
            if entity.is_none_or(|entity| !store.has_by_id(entity, *component)) {
                let offset = self.values.allocate(store.registry.descriptor(*component).layout());
                // SAFETY: the room was just made, for a value of that component.
                unsafe { required.write(self.values.at(offset)) };
                self.parts.push((Source::Typed(required.key()), offset));
                self.resolved.push((*component, offset));
            }
        }
        let is_complete = self.resolved.len() == store.registry.bundle(bundle).parts.len();
        Ok(if is_complete { bundle } else { store.registry.register_parts(&self.resolved) })
    }

    /// Gives up the values, which stay readable until more are added.
    fn give_up(&mut self) -> *const u8 {
        self.parts.clear();
        self.values.clear();
        self.values.at(0)
    }
}

impl Drop for BundleBuilder {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Store {
    /// Gives `entity` those components of `bundle` that it lacks, in one move, and drops the others.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let entity = store.spawn(Hp(3));
    /// store.insert_if_new(entity, Hp(9)).unwrap();
    /// assert_eq!(store.get::<Hp>(entity), Some(&Hp(3)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    pub fn insert_if_new<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), NoSuchEntity> {
        let id = self.registry.register_bundle::<B>();
        self.locate(entity)?;
        self.with_builder(bundle, |store, builder| {
            for (index, part) in store.registry.bundle(id).parts.iter().enumerate().rev() {
                if store.has_by_id(entity, part.component) {
                    builder.drop_part(index);
                }
            }
            store.insert_built(entity, builder)
        });
        Ok(())
    }

    /// Lends `edit` a builder that holds `bundle`. The edit must be of a live entity, or a spawn.
    #[track_caller]
    pub(crate) fn with_builder<B: Bundle, R>(
        &mut self,
        bundle: B,
        edit: impl FnOnce(&mut Store, &mut BundleBuilder) -> Result<R, ComponentError>,
    ) -> R {
        // Out of the store, so that a panic drops its values.
        let mut builder = core::mem::take(&mut self.builder);
        let result = edit(self, builder.add(bundle));
        self.builder = builder;
        result.expect("the entity is alive, and no component is plain bytes")
    }

    /// Makes an entity with the builder's components. On an error the builder keeps them.
    #[track_caller]
    pub fn spawn_built(&mut self, builder: &mut BundleBuilder) -> Result<Entity, ComponentError> {
        let bundle = builder.resolve(self, None)?;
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
        let bundle = builder.resolve(self, Some(entity))?;
        let at = self.locate(entity)?;
        // SAFETY: as for `spawn_built`; and `at` is the entity's address.
        unsafe { self.insert_raw(entity, at, bundle, builder.give_up()) };
        Ok(())
    }
}
