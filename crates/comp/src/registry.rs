//! The numbering of component types and of bundles.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cmp::Ordering;
use core::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};
use shoal_ids::ComponentId;

use crate::flat_map::FlatMap;
use crate::parts::Parts;
use crate::required::Required;
use crate::{Bundle, Component, ComponentKey, Descriptor};

/// Gives each component type and each bundle an id on first use. It never forgets one.
///
/// Finding the id of a known type takes one hash probe.
///
/// ```
/// # use shoal_comp::Registry;
/// # use shoal_macros::Component;
/// #[derive(Component)]
/// struct Pos(f32);
///
/// let mut registry = Registry::new();
/// assert_eq!(registry.id::<Pos>(), None);
/// let id = registry.register::<Pos>();
/// assert_eq!(registry.descriptor(id).short_name(), "Pos");
/// ```
#[derive(Clone, Debug)]
pub struct Registry {
    descriptors: Vec<Descriptor>,
    by_type: FlatMap<TypeId>,
    /// This table and that of bundles hold ids alone, and find their keys through them.
    by_name: HashTable<ComponentId>,
    disabled: Option<ComponentId>,
    bundles: Vec<BundleLayout>,
    bundle_by_type: FlatMap<TypeId>,
    bundle_by_parts: HashTable<BundleId>,
    hasher: DefaultHashBuilder,
}

/// A list of distinct components within one [`Registry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BundleId(u32);

impl BundleId {
    /// The bundle of no components.
    pub const EMPTY: Self = Self(0);

    /// The position in the registry's list.
    #[doc(hidden)]
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A bundle's components, and where each lies in a value of it.
#[derive(Clone, Debug)]
pub struct BundleLayout {
    /// The components, in the bundle's own order.
    pub parts: Box<[Part]>,
    /// Whether any of them is sparse.
    pub has_sparse: bool,
    /// The other components that these require.
    pub required: Box<[(ComponentId, Required)]>,
}

/// One component of a bundle.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Which component.
    pub component: ComponentId,
    /// Whether it lives outside the archetype.
    pub sparse: bool,
    /// Where its value starts.
    pub offset: usize,
}

/// A component defined at run time asked for a name that is in use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a component named `{0}` is already registered; look it up by name, or pick another")]
pub struct NameTaken(String);

impl Registry {
    /// A registry that knows no component.
    pub fn new() -> Self {
        enum Vacant {}
        let mut registry = Self {
            descriptors: Vec::new(),
            by_type: FlatMap::new(TypeId::of::<Vacant>()),
            by_name: HashTable::new(),
            disabled: None,
            bundles: Vec::new(),
            bundle_by_type: FlatMap::new(TypeId::of::<Vacant>()),
            bundle_by_parts: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        };
        registry.register_parts(&[]);
        registry
    }

    /// The id of `T`, which is registered if it is new.
    #[inline]
    pub fn register<T: Component>(&mut self) -> ComponentId {
        self.register_key(ComponentKey::of::<T>())
    }

    /// The id of the type that `key` stands for, which is registered if it is new.
    #[doc(hidden)]
    #[inline]
    pub fn register_key(&mut self, key: ComponentKey) -> ComponentId {
        self.id_of_type(key.type_id()).unwrap_or_else(|| self.push(key.descriptor()))
    }

    /// Registers a component by its descriptor. A Rust type that is known keeps its id.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use shoal_comp::{Descriptor, Registry, StorageKind};
    /// let heat = Descriptor::dynamic("heat", Layout::new::<f32>(), StorageKind::Table);
    /// let mut registry = Registry::new();
    /// let id = registry.define_component(heat.clone()).unwrap();
    /// assert_eq!(registry.id_of_name("heat"), Some(id));
    /// assert!(registry.define_component(heat).is_err());
    /// ```
    ///
    /// # Panics
    /// If the component takes 4 GiB or more, or is a Rust type that [`Descriptor::of`] did not
    /// describe.
    pub fn define_component(&mut self, descriptor: Descriptor) -> Result<ComponentId, NameTaken> {
        let own_type = descriptor.type_id.filter(|_| !descriptor.run_time);
        if let Some(id) = own_type.and_then(|type_id| self.id_of_type(type_id)) {
            return Ok(id);
        }
        let namesake = self.id_of_name(descriptor.name()).map(|id| self.descriptor(id));
        if namesake.is_some_and(|other| other.run_time || descriptor.run_time) {
            return Err(NameTaken(descriptor.name().into()));
        }
        // `Describe::finish` can describe a component's type with the wrong storage, and typed
        // access trusts the storage that the type declares.
        assert!(
            descriptor.run_time || descriptor.of_component,
            "describe the component `{}` with `Descriptor::of`",
            descriptor.type_name
        );
        Ok(self.push(descriptor))
    }

    /// The id of `T`, if it is registered.
    #[inline(always)]
    pub fn id<T: Component>(&self) -> Option<ComponentId> {
        self.id_of_type(TypeId::of::<T>())
    }

    /// The id of a Rust type, if it is registered.
    #[inline(always)]
    pub fn id_of_type(&self, type_id: TypeId) -> Option<ComponentId> {
        self.by_type.get(type_id).map(ComponentId::new)
    }

    /// The tag that hides entities from queries, once it is registered.
    #[doc(hidden)]
    #[inline(always)]
    pub fn disabled_tag(&self) -> Option<ComponentId> {
        self.disabled
    }

    /// The first component registered whose [name](Descriptor::name) is `name`.
    pub fn id_of_name(&self, name: &str) -> Option<ComponentId> {
        self.by_name
            .find(self.hasher.hash_one(name), |&id| self.descriptor(id).name() == name)
            .copied()
    }

    /// The descriptor of `id`.
    ///
    /// # Panics
    /// If this registry did not issue `id`.
    #[inline]
    pub fn descriptor(&self, id: ComponentId) -> &Descriptor {
        &self.descriptors[id.index()]
    }

    /// The descriptor of `id`, if this registry issued it.
    #[inline]
    pub fn get(&self, id: ComponentId) -> Option<&Descriptor> {
        self.descriptors.get(id.index())
    }

    /// Every component, in the order of registration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ComponentId, &Descriptor)> {
        let numbered = self.descriptors.iter().enumerate();
        numbered.map(|(index, descriptor)| (ComponentId::new(index as u32), descriptor))
    }

    /// Orders two components by name, so that the order of registration does not show.
    pub fn compare(&self, a: ComponentId, b: ComponentId) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        let (first, second) = (self.descriptor(a), self.descriptor(b));
        (first.name(), first.type_name(), a).cmp(&(second.name(), second.type_name(), b))
    }

    /// The id of the bundle `B`, which is registered, with its components, if it is new.
    ///
    /// # Panics
    /// If `B` holds a type twice.
    #[inline(always)]
    #[track_caller]
    pub fn register_bundle<B: Bundle>(&mut self) -> BundleId {
        match self.bundle_by_type.get(TypeId::of::<B::Parts>()) {
            Some(index) => BundleId(index),
            None => self.register_new_bundle::<B::Parts>(),
        }
    }

    /// The id of the bundle that has these components at these offsets.
    ///
    /// # Panics
    /// If a component is listed twice, or is not of this registry, or their requirements form a cycle.
    #[track_caller]
    pub fn register_parts(&mut self, parts: &[(ComponentId, usize)]) -> BundleId {
        let hash = hash_parts(&self.hasher, parts.iter().copied());
        let is_same = |&id: &BundleId| self.bundle(id).key().eq(parts.iter().copied());
        if let Some(&id) = self.bundle_by_parts.find(hash, is_same) {
            return id;
        }
        let mut sorted: Vec<_> = parts.iter().map(|part| part.0).collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let name = self.descriptor(pair[0]).type_name();
            panic!("a bundle holds `{name}` twice; an entity has one of each type, so remove one");
        }
        let described = parts.iter().map(|&(component, offset)| Part {
            component,
            sparse: !self.descriptor(component).storage.is_table(),
            offset,
        });
        let described: Box<[Part]> = described.collect();
        let components: Vec<_> = parts.iter().map(|part| part.0).collect();
        let required = self.required_by(&components).into();
        let id = BundleId(self.bundles.len() as u32);
        let has_sparse = described.iter().any(|part| part.sparse);
        self.bundles.push(BundleLayout { parts: described, has_sparse, required });
        let rehash = |id: &BundleId| hash_parts(&self.hasher, self.bundles[id.index()].key());
        self.bundle_by_parts.insert_unique(hash, id, rehash);
        id
    }

    /// The components of a bundle.
    #[doc(hidden)]
    #[inline]
    pub fn bundle(&self, id: BundleId) -> &BundleLayout {
        &self.bundles[id.index()]
    }

    /// Returns spare memory.
    #[doc(hidden)]
    pub fn shrink(&mut self) {
        self.descriptors.shrink_to_fit();
        self.bundles.shrink_to_fit();
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn register_new_bundle<P: Parts>(&mut self) -> BundleId {
        let mut parts = Vec::new();
        P::visit(0, &mut |key, offset| parts.push((self.register_key(key), offset)));
        let id = self.register_parts(&parts);
        self.bundle_by_type.insert(TypeId::of::<P>(), id.0);
        id
    }

    #[cold]
    fn push(&mut self, descriptor: Descriptor) -> ComponentId {
        assert!(
            u32::try_from(descriptor.layout.size()).is_ok(),
            "the component `{}` takes 4 GiB or more; keep its data in a `Box`",
            descriptor.type_name
        );
        let namesake = self.id_of_name(descriptor.name()).map(|id| self.descriptor(id));
        // A save tells components apart by name alone. A type that is not saved is found by its
        // `TypeId`, so it can live beside a namesake.
        assert!(
            descriptor.save_name().is_none() || namesake.is_none_or(|other| !other.run_time),
            "a component named `{}` is already registered at run time, so `{}` cannot have that name; rename one",
            descriptor.name(),
            descriptor.type_name
        );
        let (id, is_new_name) =
            (ComponentId::new(self.descriptors.len() as u32), namesake.is_none());
        if let Some(type_id) = descriptor.type_id.filter(|_| !descriptor.run_time) {
            self.by_type.insert(type_id, id.index() as u32);
        }
        if descriptor.disables {
            self.disabled = Some(id);
        }
        self.descriptors.push(descriptor);
        if is_new_name {
            let hash = |id: &ComponentId| self.hasher.hash_one(self.descriptors[id.index()].name());
            self.by_name.insert_unique(hash(&id), id, hash);
        }
        id
    }
}

impl BundleLayout {
    /// What [`Registry::register_parts`] was given.
    fn key(&self) -> impl Iterator<Item = (ComponentId, usize)> {
        self.parts.iter().map(|part| (part.component, part.offset))
    }
}

fn hash_parts(
    hasher: &DefaultHashBuilder,
    parts: impl Iterator<Item = (ComponentId, usize)>,
) -> u64 {
    let mut hasher = hasher.build_hasher();
    parts.for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use core::alloc::Layout;

    use super::*;
    use crate::{Describe, StorageKind, storage, tracking};

    struct Mass;

    impl Component for Mass {
        type Storage = storage::Table;
        type Tracking = tracking::Untracked;
    }

    struct Mana;

    impl Component for Mana {
        type Storage = storage::Table;
        type Tracking = tracking::Untracked;

        fn describe(describe: Describe<Self>) -> Describe<Self> {
            describe.saved_as("mana")
        }
    }

    fn bytes_named(name: &'static str) -> Descriptor {
        Descriptor::dynamic(name, Layout::new::<u64>(), StorageKind::Table)
    }

    #[test]
    #[should_panic(expected = "Mass` twice")]
    fn nesting_does_not_hide_a_repeated_type() {
        Registry::new().register_bundle::<(Mass, ((), (Mass,)))>();
    }

    #[test]
    #[should_panic(expected = "`mana` is already registered at run time")]
    fn a_saved_type_cannot_take_a_run_time_components_name() {
        let mut registry = Registry::new();
        registry.define_component(bytes_named("mana")).unwrap();
        assert!(registry.define_component(Descriptor::of::<Mana>()).is_err());
        registry.register::<Mana>();
    }

    #[test]
    fn a_type_that_is_not_saved_lives_beside_a_run_time_namesake() {
        let (mut registry, name) = (Registry::new(), core::any::type_name::<Mass>());
        let earlier = registry.define_component(bytes_named(name)).unwrap();
        assert_ne!(registry.register::<Mass>(), earlier);
        assert_eq!(registry.id_of_name(name), Some(earlier));
    }

    #[test]
    fn a_run_time_component_cannot_take_a_name_in_use() {
        let mut registry = Registry::new();
        let mass = registry.register::<Mass>();
        registry.register::<Mana>();
        for name in [core::any::type_name::<Mass>(), "mana"] {
            assert!(registry.define_component(bytes_named(name)).is_err());
        }
        assert_eq!(registry.define_component(Descriptor::of::<Mass>()), Ok(mass));
    }
}
