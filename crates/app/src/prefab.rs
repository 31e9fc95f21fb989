//! Immutable definitions of an entity and its children.

use std::any::{TypeId, type_name};
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use shoal_comp::__private::{Parts, Projection, Projections};
use shoal_comp::{Bundle, Component, ComponentKey};
use shoal_ent::{BundleBuilder, Values};
use shoal_ids::Entity;
use shoal_reg::__private::Assembly;

use crate::{HasSlot, Instance, Slot, Slots};

/// The components of an entity, and the children in its slots `S`.
///
/// Each builder method returns a variant and leaves its base as it was. Cloning is cheap.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let rat = Prefab::of(Hp(2));
/// let giant_rat = rat.with(Hp(20));
///
/// let mut world = World::new();
/// let [small, giant] = [rat, giant_rat].map(|prefab| prefab.spawn(&mut world, ()).entity());
/// assert_eq!([small, giant].map(|rat| world.get::<Hp>(rat).unwrap().0), [2, 20]);
/// ```
#[must_use = "a prefab never changes; this is a new one"]
pub struct Prefab<S = ()> {
    /// Each parent before its children.
    pub(crate) nodes: Arc<[Node]>,
    slots: PhantomData<S>,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    /// How many places before this one its parent is, which nesting does not change.
    pub(crate) above: usize,
    pub(crate) parts: Vec<(TypeId, Arc<dyn Part>)>,
}

/// Makes one component of a node.
pub(crate) trait Part: Send + Sync {
    fn key(&self) -> ComponentKey;

    /// Whether the component requires others.
    fn requires(&self) -> bool;

    /// `at` gives the instance's entities by their places after the node's own.
    fn add(&self, builder: &mut BundleBuilder, at: &dyn Fn(usize) -> Entity);

    /// The same for `rows` instances, with the instance as the first argument of `at`.
    fn column(
        &self,
        world: &mut Assembly<'_>,
        rows: usize,
        at: &dyn Fn(usize, usize) -> Entity,
    ) -> Values;
}

impl<T: Component, F: Fn(&dyn Fn(usize) -> Entity) -> T + Send + Sync> Part for F {
    fn key(&self) -> ComponentKey {
        ComponentKey::of::<T>()
    }

    fn requires(&self) -> bool {
        T::REQUIRES
    }

    fn add(&self, builder: &mut BundleBuilder, at: &dyn Fn(usize) -> Entity) {
        builder.add(self(at));
    }

    fn column(
        &self,
        world: &mut Assembly<'_>,
        rows: usize,
        at: &dyn Fn(usize, usize) -> Entity,
    ) -> Values {
        let (mut values, mut next) = (world.column::<T>(rows), 0);
        let Ok(()) = values.try_extend(rows, || {
            next += 1;
            Ok::<T, Infallible>(self(&|place| at(next - 1, place)))
        });
        values
    }
}

/// Turns a bundle into a part for each of its components, so that a variant can replace any one.
struct Clones<B> {
    bundle: Arc<B>,
    parts: Vec<(TypeId, Arc<dyn Part>)>,
    twice: Option<&'static str>,
}

impl<B: Bundle + Clone> Projections<B> for Clones<B> {
    fn add<C: Component>(&mut self, way: impl Projection<B, C>) {
        if self.parts.iter().any(|part| part.0 == TypeId::of::<C>()) {
            self.twice = Some(type_name::<C>());
        }
        let bundle = self.bundle.clone();
        let part = move |_: &dyn Fn(usize) -> Entity| way(B::clone(&bundle));
        self.parts.push((TypeId::of::<C>(), Arc::new(part)));
    }
}

impl Prefab {
    /// A prefab with no components and no children.
    pub fn new() -> Self {
        Self::from_nodes(vec![Node::default()])
    }

    /// A prefab whose instances, and those of its variants, are found by the tags in `kind`.
    #[track_caller]
    pub fn of<B: Bundle + Clone>(kind: B) -> Self {
        Self::new().with(kind)
    }
}

impl<S: Slots> Prefab<S> {
    /// A variant whose root starts with a clone of `bundle`, in place of others of its types.
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    pub fn with<B: Bundle + Clone>(&self, bundle: B) -> Self {
        let mut clones = Clones { bundle: Arc::new(bundle), parts: Vec::new(), twice: None };
        B::Parts::project(B::into_parts, &mut clones);
        if let Some(name) = clones.twice {
            panic!("a bundle holds `{name}` twice; an entity has one of each type, so remove one");
        }
        let parts = clones.parts.into_iter();
        parts.fold(self.clone(), |prefab, (type_id, part)| prefab.with_part(type_id, part))
    }

    /// A variant whose root starts with what `make` returns, given each instance's own entities.
    pub fn with_fn<T: Component>(
        &self,
        make: impl Fn(Instance<S>) -> T + Send + Sync + 'static,
    ) -> Self {
        let part = move |at: &dyn Fn(usize) -> Entity| make(Instance::gather(0, at));
        self.with_part(TypeId::of::<T>(), Arc::new(part))
    }

    /// A variant whose root has no `T`.
    pub fn without<T: Component>(&self) -> Self {
        Self::from_nodes(self.nodes_without(TypeId::of::<T>()))
    }

    /// A variant with one more child, in a slot that is named by the type of `_name`.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// struct Weapon;
    ///
    /// let mut world = World::new();
    /// let knight = Prefab::of(Hp(10)).child(Weapon, &Prefab::of(Burning)).spawn(&mut world, ());
    /// assert_eq!(world.parent(knight.slot(Weapon).entity()), Some(knight.entity()));
    /// ```
    pub fn child<Name: 'static, C: Slots>(
        &self,
        _name: Name,
        child: &Prefab<C>,
    ) -> Prefab<Slot<Name, S, C>> {
        let mut nodes = [&self.nodes[..], &child.nodes[..]].concat();
        nodes[S::LEN].above = S::LEN;
        Prefab::from_nodes(nodes)
    }

    /// A variant with another child in the slot `_name`, which has the same slots as the old one.
    pub fn replace_child<Name, Place>(&self, _name: Name, child: &Prefab<S::Child>) -> Self
    where
        S: HasSlot<Name, Place>,
    {
        let mut nodes = self.nodes.to_vec();
        nodes[S::PLACE..][..child.nodes.len()].clone_from_slice(&child.nodes);
        nodes[S::PLACE].above = S::PLACE;
        Self::from_nodes(nodes)
    }

    fn with_part(&self, type_id: TypeId, part: Arc<dyn Part>) -> Self {
        let mut nodes = self.nodes_without(type_id);
        nodes[0].parts.push((type_id, part));
        Self::from_nodes(nodes)
    }

    fn nodes_without(&self, type_id: TypeId) -> Vec<Node> {
        let mut nodes = self.nodes.to_vec();
        nodes[0].parts.retain(|part| part.0 != type_id);
        nodes
    }

    fn from_nodes(nodes: Vec<Node>) -> Self {
        Self { nodes: nodes.into(), slots: PhantomData }
    }
}

impl Default for Prefab {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for Prefab<S> {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone(), slots: PhantomData }
    }
}

impl<S> fmt::Debug for Prefab<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("entities", &self.nodes.len()).finish_non_exhaustive()
    }
}
