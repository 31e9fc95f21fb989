//! Observers that are systems.
//!
//! An observer is a system with an [`On`] parameter. It is code, as a scheduled system is, so time
//! travel leaves it alone. Which entities a named observer watches is state, in [`ObservedBy`].

mod deliver;
mod lifecycle;
mod observed_by;
mod on;

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};
use shoal_orch::__private::Callable;
use shoal_orch::IntoSystems;

pub(crate) use self::deliver::Chain;
use self::lifecycle::Hooks;
pub use self::lifecycle::{Add, Despawn, Link, Remove, Replace, Unlink};
pub use self::observed_by::ObservedBy;
pub(crate) use self::on::Delivery;
pub use self::on::{Observable, On};
use crate::World;

/// An observer that [`World::add_observer`] added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObserverId {
    world: u64,
    number: u64,
}

struct Observer {
    id: ObserverId,
    /// If it has a name, it watches only the entities that are [`ObservedBy`] that name.
    name: Option<Cow<'static, str>>,
    /// Locked while it runs, which lets it borrow the world that holds it.
    system: Mutex<Callable<World>>,
}

/// An event type that an `On` parameter asks for, and the function that has the world report it.
type Interest = (TypeId, fn(&mut World));

#[derive(Default)]
pub(crate) struct ObserverSystems {
    /// In the order added. A delivery holds its list, so changing one replaces it.
    by_event: HashMap<TypeId, Arc<Vec<Arc<Observer>>>>,
    names: HashSet<Cow<'static, str>>,
    added: u64,
    /// While an observer is being added: what its parameters have asked for.
    interests: Option<Vec<Interest>>,
    hooks: Hooks,
    pub(crate) chain: Chain,
}

impl World {
    /// Runs `observer`, a system with an [`On`] parameter, whenever that event happens.
    ///
    /// It takes any other parameters, may have `run_if` conditions, and runs at once, on the calling
    /// thread, after the closure observers of the same event. Its commands apply once every observer
    /// of the operation has run. If it fails, the [command report](Self::take_command_report) says so.
    ///
    /// Like a scheduled system it is code, which snapshots and saves do not hold. To switch one on
    /// and off as a game goes, use a condition or [`define_observer`](Self::define_observer).
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// #[derive(Component)]
    /// struct Hp(u32);
    /// #[derive(Event)]
    /// struct Hit(u32);
    ///
    /// fn take_damage(hit: On<Hit>, mut victims: Query<&mut Hp>) -> Result<(), QueryError> {
    ///     victims.get_mut(hit.entity())?.0 -= hit.0;
    ///     Ok(())
    /// }
    ///
    /// let mut world = World::new();
    /// world.add_observer(take_damage);
    /// let knight = world.spawn(Hp(10));
    /// world.trigger(knight, Hit(3))?;
    /// assert_eq!(world.get::<Hp>(knight).unwrap().0, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Unless it is a single system whose `On` parameters, with its conditions', name one event.
    #[track_caller]
    pub fn add_observer<M>(&mut self, observer: impl IntoSystems<World, M>) -> ObserverId {
        self.push_observer(None, Callable::new(observer.into_systems(), "an observer"))
    }

    /// As [`add_observer`](Self::add_observer), for only the entities that are [`ObservedBy`]
    /// `name`. Several observers may share a name. `ObservedBy` has an example.
    #[track_caller]
    pub fn define_observer<M>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        observer: impl IntoSystems<World, M>,
    ) -> ObserverId {
        self.push_observer(Some(name.into()), Callable::new(observer.into_systems(), "an observer"))
    }

    /// Drops an observer, and tells whether this world had it.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Event)] struct Hatch;
    /// let mut world = World::new();
    /// let id = world.add_observer(|_: On<Hatch>, mut commands: Commands| commands.spawn(()));
    /// assert!(world.remove_observer(id));
    /// world.broadcast(Hatch);
    /// assert!(world.is_empty());
    /// ```
    pub fn remove_observer(&mut self, id: ObserverId) -> bool {
        self.observers.systems.by_event.values_mut().any(|observers| {
            let index = observers.iter().position(|observer| observer.id == id);
            index.map(|index| Arc::make_mut(observers).remove(index)).is_some()
        })
    }

    #[track_caller]
    fn push_observer(
        &mut self,
        name: Option<Cow<'static, str>>,
        mut system: Callable<World>,
    ) -> ObserverId {
        // A parameter may add observers of its own as it is built.
        let outer = self.observers.systems.interests.replace(Vec::new());
        let ready = system.initialize(self);
        let interests = std::mem::replace(&mut self.observers.systems.interests, outer);
        let mut interests = interests.unwrap_or_default();
        interests.dedup_by_key(|(event, _)| *event);
        let (Ok(()), &[(event, watch)]) = (ready, &interests[..]) else {
            panic!(
                "observer `{}` must watch one event; give it one `On<..>` parameter",
                system.name()
            );
        };
        if !self.observers.systems.by_event.contains_key(&event) {
            watch(self);
        }
        let systems = &mut self.observers.systems;
        systems.added += 1;
        systems.names.extend(name.clone());
        let id = ObserverId { world: self.id, number: systems.added };
        let observer = Arc::new(Observer { id, name, system: Mutex::new(system) });
        Arc::make_mut(systems.by_event.entry(event).or_default()).push(observer);
        id
    }
}
