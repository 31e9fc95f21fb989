//! The parameter through which an observer gets its event.

use std::any::{TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};

use shoal_ids::Entity;
use shoal_orch::{ArgMut, Context, ParamError, Setup, SystemParam};

use crate::event::Delayed;
use crate::{Event, World};

/// What [`On`] can watch: an [`Event`], or [`Add`](crate::Add), [`Replace`](crate::Replace),
/// [`Remove`](crate::Remove), [`Despawn`](crate::Despawn), [`Link`](crate::Link) or
/// [`Unlink`](crate::Unlink). It is not for other types to implement.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be observed",
    note = "derive `Event` for it; to watch a component, write `On<Add<T>>` or `On<Remove<T>>`"
)]
pub trait Observable: 'static {
    /// Has the world report this from now on. It is called once.
    #[doc(hidden)]
    fn watch(world: &mut World);
}

impl<E: Event> Observable for E {
    fn watch(world: &mut World) {
        // A save may hold one of these that is waiting to be triggered.
        world.store.register::<Delayed<E>>();
    }
}

/// An event on its way through its observers.
pub(crate) struct Delivery<E> {
    pub(crate) event: E,
    pub(crate) entity: Entity,
    origin: Entity,
    pub(crate) stopped: bool,
}

impl<E> Delivery<E> {
    pub(crate) fn new(entity: Entity, event: E) -> Self {
        Self { event, entity, origin: entity, stopped: false }
    }
}

/// The event that an [observer](World::add_observer) is running for. It dereferences to the event,
/// and what an observer writes to an [`Event`], later ones see.
///
/// An event with `#[event(propagate)]` goes on to the entity's parent, and so on up, until an
/// observer stops it. `propagate = R` follows the exclusive, acyclic relation `R` instead.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Armour(u32);
/// #[derive(Event)]
/// #[event(propagate)]
/// struct Hit(u32);
///
/// let mut world = World::new();
/// world.add_observer(|mut hit: On<Hit>, armour: Query<&Armour>, mut commands: Commands| {
///     match armour.get(hit.entity()) {
///         Ok(armour) if armour.0 >= hit.0 => hit.stop(),
///         Ok(armour) => hit.0 -= armour.0,
///         Err(_) => commands.despawn(hit.entity()),
///     }
/// });
/// let knight = world.spawn(());
/// let helmet = world.spawn_child(knight, Armour(5))?;
/// world.trigger(helmet, Hit(5))?;
/// assert!(world.contains(knight));
/// world.trigger(helmet, Hit(6))?;
/// assert!(!world.contains(knight));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct On<'w, E>(ArgMut<'w, Delivery<E>>);

impl<E> On<'_, E> {
    /// The entity that the event has reached. For a [broadcast](World::broadcast) it is
    /// `Entity::PLACEHOLDER`, which no query matches.
    pub fn entity(&self) -> Entity {
        self.0.entity
    }

    /// The entity that the event was aimed at, before it propagated.
    pub fn origin(&self) -> Entity {
        self.0.origin
    }

    /// Keeps the event from propagating further. The other observers of this entity still run.
    pub fn stop(&mut self) {
        self.0.stopped = true;
    }
}

impl<E> Deref for On<'_, E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.0.event
    }
}

impl<E: Event> DerefMut for On<'_, E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.0.event
    }
}

impl<E> fmt::Debug for On<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("On").field("entity", &self.entity()).finish_non_exhaustive()
    }
}

// SAFETY: the parameter is an `ArgMut` of the delivery, which declares all that it touches.
unsafe impl<E: Observable> SystemParam<World> for On<'_, E> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'w> = On<'w, E>;

    fn init(world: &mut World, setup: &mut Setup) {
        ArgMut::<Delivery<E>>::init(world, setup);
        if let Some(interests) = &mut world.observers.systems.interests {
            interests.push((TypeId::of::<E>(), E::watch));
        }
    }

    unsafe fn check(cache: &mut (), context: Context<'_, World>) -> Result<(), ParamError> {
        // SAFETY: passed on from the caller.
        unsafe { ArgMut::<Delivery<E>>::check(cache, context) }.map_err(|_| {
            let event = type_name::<E>();
            ParamError::new(format_args!("it takes `On<{event}>`; add it with `add_observer`"))
        })
    }

    unsafe fn fetch<'w>(cache: &'w mut (), context: Context<'w, World>) -> On<'w, E> {
        // SAFETY: passed on from the caller.
        On(unsafe { ArgMut::<Delivery<E>>::fetch(cache, context) })
    }
}
