//! Telling a world of types before it meets any value of them, as a load needs.

use shoal_comp::__private::{DerivedBundle, Parts};
use shoal_comp::{Component, ComponentKey};
use shoal_rel::{Relation, Relations};

use crate::{Event, Resource, World};

/// Gives [`World`] the methods that take a component, a resource or an event alike.
///
/// `Role` says which, and is inferred.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// # #[derive(Event, Clone)] struct Hit(u32);
/// let mut world = World::new();
/// world.register::<(Hp, Score, Hit)>();
/// assert!(world.component_named(std::any::type_name::<Hp>()).is_some());
/// assert!(!world.has_resource::<Score>());
/// ```
pub trait Register<Role>: sealed::Sealed {
    /// Makes `T` and what it requires known, so that a save which holds it can be loaded. It adds no value.
    fn register<T: Registrable<Role>>(&mut self);

    /// Registers `T`, and says how its saved values go from version `from` to the next.
    ///
    /// `Old` is a type that decodes as version `from` did. Steps chain: each gives the `Old` of the
    /// next, and the last gives `T`.
    ///
    /// # Panics
    /// Unless `T` is one type that opts in to saves.
    #[cfg(feature = "persist")]
    #[track_caller]
    fn migrate<T: Registrable<Role>, Old: shoal_persist::Readable, New: Send + Sync + 'static>(
        &mut self,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    );
}

impl<Role> Register<Role> for World {
    fn register<T: Registrable<Role>>(&mut self) {
        T::register(self);
    }

    #[cfg(feature = "persist")]
    fn migrate<T: Registrable<Role>, Old: shoal_persist::Readable, New: Send + Sync + 'static>(
        &mut self,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        let Some(name) = T::register(self) else {
            panic!(
                "`{}` has no save name to migrate; add `save`, or use `migrate_named` for a field",
                std::any::type_name::<T>()
            );
        };
        self.migrate_named(&name, from, convert);
    }
}

/// A component, resource, event, relation or derived bundle, or a tuple of up to 16 of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component, bundle, resource or event",
    note = "add `#[derive(Component)]`, `#[derive(Resource)]` or `#[derive(Event)]` to it"
)]
pub trait Registrable<Role>: sealed::Roles<Role> {}

impl<T: sealed::Roles<Role>, Role> Registrable<Role> for T {}

mod sealed {
    pub trait Sealed {}

    impl Sealed for crate::World {}

    pub trait Roles<Role> {
        /// Gives the save name, if this is one type and has one.
        fn register(world: &mut crate::World) -> Option<String>;
    }

    pub struct AsComponent;
    pub struct AsBundle;
    pub struct AsResource;
    pub struct AsEvent;
    pub struct AsRelation;
}

impl<T: Component> sealed::Roles<sealed::AsComponent> for T {
    fn register(world: &mut World) -> Option<String> {
        let id = world.store.register_with_required(ComponentKey::of::<T>());
        world.store.registry().descriptor(id).save_name().map(Into::into)
    }
}

impl<T: DerivedBundle> sealed::Roles<sealed::AsBundle> for T {
    fn register(world: &mut World) -> Option<String> {
        T::Parts::visit(0, &mut |key, _| _ = world.store.register_with_required(key));
        None
    }
}

impl<T: Resource> sealed::Roles<sealed::AsResource> for T {
    fn register(world: &mut World) -> Option<String> {
        let slot = world.resources.register::<T>();
        world.resources.descriptor(slot).save_name().map(Into::into)
    }
}

impl<T: Event> sealed::Roles<sealed::AsEvent> for T {
    fn register(world: &mut World) -> Option<String> {
        world.store.register::<crate::event::Delayed<T>>();
        let slot = world.queues.event_slot::<T>();
        world.queues.descriptor(slot).save_name().map(Into::into)
    }
}

impl<T: Relation> sealed::Roles<sealed::AsRelation> for T {
    fn register(world: &mut World) -> Option<String> {
        Relations::register::<T>(&mut world.store);
        // Its stored form is private, so no migration could make one.
        None
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_role:ident $($name:ident $role:ident)*) => {
        impl<$first: sealed::Roles<$first_role>, $first_role, $($name: sealed::Roles<$role>, $role),*>
            sealed::Roles<($first_role, $($role,)*)> for ($first, $($name,)*)
        {
            fn register(world: &mut World) -> Option<String> {
                $first::register(world);
                $($name::register(world);)*
                None
            }
        }
        tuples!($($name $role)*);
    };
}
tuples!(A Ra B Rb C Rc D Rd E Re F Rf G Rg H Rh I Ri J Rj K Rk L Rl M Rm N Rn O Ro P Rp);
