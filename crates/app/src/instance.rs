//! The entities of one spawned prefab, found through slots that the compiler checks.

use std::fmt;
use std::marker::PhantomData;

use shoal_ids::Entity;

use self::sealed::{Further, Here};

/// The entities of one spawned [`Prefab`](crate::Prefab), which has the slots `S`.
#[derive(Clone, Copy, Debug)]
pub struct Instance<S = ()> {
    entity: Entity,
    slots: S,
}

impl<S: Slots> Instance<S> {
    /// The root.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The child in the slot `name`. Asking for one that the prefab lacks does not build:
    ///
    /// ```compile_fail,E0277
    /// # use shoal_app::Prefab;
    /// struct Weapon;
    /// struct Shield;
    /// let knight = Prefab::new().child(Weapon, &Prefab::new());
    /// knight.spawn(&mut shoal_reg::World::new(), ()).slot(Shield);
    /// ```
    pub fn slot<Name, Place>(&self, _name: Name) -> Instance<S::Child>
    where
        S: HasSlot<Name, Place>,
    {
        self.slots.child()
    }

    /// Gathers the entities, given each by its place: a parent's comes before its children's.
    pub(crate) fn gather(first: usize, at: &dyn Fn(usize) -> Entity) -> Self {
        Self { entity: at(first), slots: S::gather(first, at) }
    }
}

/// The slot `Name`, added after the slots `Earlier`, whose child has the slots `Child`.
///
/// A prefab that was given a `Weapon` and then a `Shield` is a `Prefab<Slot<Shield, Slot<Weapon>>>`.
pub struct Slot<Name, Earlier = (), Child = ()> {
    earlier: Earlier,
    child: Instance<Child>,
    name: PhantomData<fn() -> Name>,
}

/// A prefab's slots: `()` or a [`Slot`]. Sealed.
pub trait Slots: sealed::Sealed + Copy + Send + Sync + 'static {
    /// How many entities an instance has, with its root.
    #[doc(hidden)]
    const LEN: usize;

    #[doc(hidden)]
    fn gather(root: usize, at: &dyn Fn(usize) -> Entity) -> Self;
}

impl Slots for () {
    const LEN: usize = 1;

    fn gather(_: usize, _: &dyn Fn(usize) -> Entity) {}
}

impl<Name: 'static, Earlier: Slots, Child: Slots> Slots for Slot<Name, Earlier, Child> {
    const LEN: usize = Earlier::LEN + Child::LEN;

    fn gather(root: usize, at: &dyn Fn(usize) -> Entity) -> Self {
        let child = Instance::gather(root + Earlier::LEN, at);
        Self { earlier: Earlier::gather(root, at), child, name: PhantomData }
    }
}

/// Holds for slots that include `Name`. `Place` says where, and is inferred.
#[diagnostic::on_unimplemented(
    message = "this prefab has no slot `{Name}`",
    note = "add one with `Prefab::child`"
)]
pub trait HasSlot<Name, Place>: Slots {
    /// The slots of the child in it.
    type Child: Slots;

    /// The child's place among an instance's entities.
    #[doc(hidden)]
    const PLACE: usize;

    #[doc(hidden)]
    fn child(&self) -> Instance<Self::Child>;
}

impl<Name: 'static, Earlier: Slots, Child: Slots> HasSlot<Name, Here>
    for Slot<Name, Earlier, Child>
{
    type Child = Child;
    const PLACE: usize = Earlier::LEN;

    fn child(&self) -> Instance<Child> {
        self.child
    }
}

impl<Name, Place, Other: 'static, Earlier: HasSlot<Name, Place>, Child: Slots>
    HasSlot<Name, Further<Place>> for Slot<Other, Earlier, Child>
{
    type Child = Earlier::Child;
    const PLACE: usize = Earlier::PLACE;

    fn child(&self) -> Instance<Self::Child> {
        self.earlier.child()
    }
}

impl<Name, Earlier: Copy, Child: Copy> Clone for Slot<Name, Earlier, Child> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Name, Earlier: Copy, Child: Copy> Copy for Slot<Name, Earlier, Child> {}

impl<Name, Earlier: fmt::Debug, Child: fmt::Debug> fmt::Debug for Slot<Name, Earlier, Child> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(std::any::type_name::<Name>())
            .field(&self.earlier)
            .field(&self.child)
            .finish()
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for () {}
    impl<Name, Earlier, Child> Sealed for super::Slot<Name, Earlier, Child> {}

    pub struct Here;
    pub struct Further<Place>(Place);
}
