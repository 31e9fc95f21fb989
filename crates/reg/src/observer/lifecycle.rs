//! The events that edits of components and links set off.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ptr::NonNull;

use shoal_comp::Component;
use shoal_ent::{Edit, EditKind};
use shoal_ids::{ComponentId, Entity};
use shoal_rel::__private::AnyLink;
use shoal_rel::Relation;

use super::{Delivery, Observable};
use crate::{CommandBuffer, World};

/// What despawns and edits of links must report. These do not go through the store's journal.
#[derive(Default)]
pub(super) struct Hooks {
    /// By the components' names, so that an observer which only one peer has cannot reorder the rest.
    despawns: Vec<(ComponentId, fn(&mut World, Entity, &mut CommandBuffer))>,
    links: Vec<LinkHook>,
    unlinks: Vec<LinkHook>,
}

/// A kind of link, and the function that delivers its event.
type LinkHook = (TypeId, fn(&mut World, [Entity; 2], &mut CommandBuffer));

/// For [`On`](crate::On): an entity has gained a `T`, by a spawn or an insert.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// world.add_observer(|added: On<Add<Hp>>, mut all: Query<&mut Hp>| {
///     all.get_mut(added.entity()).unwrap().0 *= 2;
/// });
/// let troll = world.spawn(Hp(10));
/// assert_eq!(world.get::<Hp>(troll).unwrap().0, 20);
/// ```
#[derive(Debug)]
pub struct Add<T>(PhantomData<T>);

impl<T: Component> Observable for Add<T> {
    fn watch(world: &mut World) {
        world.deliver_edits::<T>(EditKind::Added, |world, edit, commands| {
            world.deliver(&mut Delivery::new(edit.entity(), Self(PhantomData)), commands);
        });
    }
}

/// For [`On`](crate::On): an insert has overwritten an entity's `T`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Hat(&'static str);
///
/// let mut world = World::new();
/// world.add_observer(|swap: On<Replace<Hat>>, mut commands: Commands| {
///     commands.spawn(Name::new(swap.old().0));
/// });
/// let wizard = world.spawn(Hat("cap"));
/// world.insert(wizard, Hat("cone"))?;
/// assert!(world.names().find("cap").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Replace<T>(NonNull<T>);

/// For [`On`](crate::On): an entity has lost its `T`. After a despawn the entity is already dead.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Gold(u32);
/// #[derive(Resource)]
/// struct Lost(u32);
///
/// let mut world = World::new();
/// world.insert_resource(Lost(0));
/// world.add_observer(|gone: On<Remove<Gold>>, mut lost: ResMut<Lost>| lost.0 += gone.old().0);
/// let miser = world.spawn(Gold(7));
/// world.despawn(miser)?;
/// assert_eq!(world.resource::<Lost>().0, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Remove<T>(NonNull<T>);

macro_rules! with_old_value {
    ($($name:ident: $kind:ident),*) => {$(
        impl<T> $name<T> {
            /// The value that the entity had.
            pub fn old(&self) -> &T {
                // SAFETY: `self` exists only during one delivery, for which the edit keeps the value
                // borrowed. Observers are lent `&Self` alone, so cannot keep it.
                unsafe { self.0.as_ref() }
            }
        }

        impl<T: Component> Observable for $name<T> {
            fn watch(world: &mut World) {
                world.deliver_edits::<T>(EditKind::$kind, |world, edit: &Edit<'_>, commands| {
                    // The value is missing if it has moved to another world, or after a panic.
                    if let Some(old) = edit.old::<T>() {
                        world.deliver(&mut Delivery::new(edit.entity(), Self(old.into())), commands);
                    }
                });
            }
        }
    )*};
}
with_old_value!(Replace: Replaced, Remove: Removed);

/// For [`On`](crate::On): an entity that has a `T` is about to be despawned.
///
/// The entity, its links and all else that the despawn takes are still whole. What it takes along
/// is reported after it, level by level. The observer's commands apply after the despawn. Every
/// despawn counts, also that of a scene's unloading, a state's end or `clear`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Goblin;
/// #[derive(Component, Clone, Copy)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Coin;
///
/// fn drop_loot(dying: On<Despawn<Goblin>>, places: Query<&Pos>, mut commands: Commands) {
///     commands.spawn((Coin, *places.get(dying.entity()).unwrap()));
/// }
///
/// let mut world = World::new();
/// world.add_observer(drop_loot);
/// let goblin = world.spawn((Goblin, Pos(4.0)));
/// world.despawn(goblin)?;
/// assert_eq!(world.query::<(&Coin, &Pos)>().single()?.1.0, 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Despawn<T>(PhantomData<T>);

impl<T: Component> Observable for Despawn<T> {
    fn watch(world: &mut World) {
        let component = world.store.register::<T>();
        world.observers.watch_despawns();
        let (registry, hooks) =
            (world.store.registry(), &mut world.observers.systems.hooks.despawns);
        hooks.push((component, |world, entity, commands| {
            world.deliver(&mut Delivery::new(entity, Self(PhantomData)), commands);
        }));
        hooks.sort_by_key(|&(component, _)| registry.descriptor(component).name());
    }
}

/// For [`On`](crate::On): a link of kind `R` has been made. The event's entity is its source.
///
/// Links that an import or a move from another world brings are not reported.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Crew(u32);
///
/// let mut world = World::new();
/// world.add_observer(|boarded: On<Link<ChildOf>>, mut ships: Query<&mut Crew>| {
///     ships.get_mut(boarded.target()).unwrap().0 += 1;
/// });
/// let ship = world.spawn(Crew(0));
/// world.spawn_child(ship, ())?;
/// assert_eq!(world.get::<Crew>(ship).unwrap().0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Link<R>(Entity, PhantomData<R>);

/// For [`On`](crate::On): a link of kind `R` has been cut, or replaced, or has lost an end to a
/// despawn. The event's entity is its source. Either end may be dead.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// let mut world = World::new();
/// world.add_observer(|left: On<Unlink<ChildOf>>, mut commands: Commands| {
///     commands.insert(left.target(), Name::new("empty nest"));
/// });
/// let nest = world.spawn(());
/// let chick = world.spawn_child(nest, ())?;
/// world.despawn(chick)?;
/// assert_eq!(world.names().get(nest), Some("empty nest"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Unlink<R>(Entity, PhantomData<R>);

macro_rules! of_link {
    ($($name:ident: $hooks:ident),*) => {$(
        impl<R> $name<R> {
            /// The link's target.
            pub fn target(&self) -> Entity {
                self.0
            }
        }

        impl<R: Relation> Observable for $name<R> {
            fn watch(world: &mut World) {
                world.observers.watch_despawns();
                let hooks = &mut world.observers.systems.hooks.$hooks;
                hooks.push((TypeId::of::<R>(), |world, [source, target], commands| {
                    world.deliver(&mut Delivery::new(source, Self(target, PhantomData)), commands);
                }));
            }
        }
    )*};
}
of_link!(Link: links, Unlink: unlinks);

impl World {
    /// Whether an observer watches links of kind `R`.
    #[inline]
    pub(crate) fn observes_links<R: Relation>(&self) -> bool {
        self.observes_links_of(TypeId::of::<R>())
    }

    #[inline]
    pub(crate) fn observes_links_of(&self, relation: TypeId) -> bool {
        let Hooks { links, unlinks, .. } = &self.observers.systems.hooks;
        self.observers.sees_despawns() && links.iter().chain(unlinks).any(|hook| hook.0 == relation)
    }

    /// Calls `despawn`, which despawns `entities`, between the observers of before and after.
    #[cold]
    pub(crate) fn despawn_observed<R>(
        &mut self,
        entities: &[Entity],
        despawn: impl FnOnce(&mut World) -> R,
    ) -> R {
        let mut dying = self.relations.with_dependents(entities);
        dying.retain(|&entity| self.contains(entity));
        let mut commands = self.observers.take_commands();
        for &entity in &dying {
            for index in 0..self.observers.systems.hooks.despawns.len() {
                let (component, deliver) = self.observers.systems.hooks.despawns[index];
                if self.store.has_by_id(entity, component) {
                    deliver(self, entity, &mut commands);
                }
            }
        }
        let mut cut = Vec::new();
        if !self.observers.systems.hooks.unlinks.is_empty() {
            cut.extend(self.relations.links_of(&dying).into_iter().map(|(link, _)| link));
        }
        let result = despawn(self);
        self.observers.put_commands(commands);
        self.finish_link_edit(&cut, &[]);
        result
    }

    /// As `finish_edit`, for an edit that has also cut and made these links.
    pub(crate) fn finish_link_edit(&mut self, cut: &[AnyLink], made: &[AnyLink]) {
        if cut.is_empty() && made.is_empty() && !self.observers.sees_despawns() {
            return self.finish_edit(());
        }
        let mut commands = self.observers.take_commands();
        let links =
            cut.iter().map(|link| (link, false)).chain(made.iter().map(|link| (link, true)));
        for (link, is_made) in links {
            let Hooks { links, unlinks, .. } = &self.observers.systems.hooks;
            let hooks = if is_made { links } else { unlinks };
            if let Some(&(_, deliver)) = hooks.iter().find(|hook| hook.0 == link.kind) {
                deliver(self, link.ends, &mut commands);
            }
        }
        self.observers.put_commands(commands);
        self.report_edits();
    }
}
