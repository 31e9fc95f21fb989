//! Systems that a world keeps, to be called on demand.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, TryLockError};

use hashbrown::HashMap;
use shoal_orch::__private::{StoredSystem, TakesInput};
use shoal_orch::{IntoSystem, Outcome, RunError, RunErrorKind};

use crate::{CommandBuffer, World};

/// A system that a world [keeps](World::define_system), which takes an `I` and returns an `O`.
///
/// A handle is a number made from the name that the system was given, so components can hold it, and
/// it is the same in each run and each build of a program. With saves it has serde's traits.
pub struct SystemHandle<I = (), O = ()>(u64, PhantomData<fn(I) -> O>);

/// By handle: a name, and a `Mutex<StoredSystem<World, O>>` that is locked while it borrows the world.
#[derive(Default)]
pub(crate) struct StoredSystems(HashMap<u64, (String, Arc<dyn Any + Send + Sync>)>);

impl World {
    /// Keeps a system that takes no input under `name`, for [`call_system`](Self::call_system).
    ///
    /// Unlike with `run_system`, its `Local`s and cursors last between calls, and the cursors rewind
    /// and are saved. The system itself is code: define it as the program is set up, not in a step.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// let mut world = World::new();
    /// let tally = world.define_system("tally", |mut calls: shoal_orch::Local<u32>| {
    ///     *calls += 1;
    ///     *calls
    /// });
    /// assert_eq!([world.call_system(tally, ())?, world.call_system(tally, ())?], [1, 2]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If the name is taken, or two of its parameters conflict.
    #[track_caller]
    pub fn define_system<M, F: IntoSystem<World, M, Output: Send + 'static>>(
        &mut self,
        name: &str,
        system: F,
    ) -> SystemHandle<(), F::Output> {
        SystemHandle(self.store_system(name, StoredSystem::named(name, system)), PhantomData)
    }

    /// As [`define_system`](Self::define_system), for a system whose first parameter is an `In`.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// #[derive(Component)]
    /// struct Hp(u32);
    ///
    /// fn heal(In(amount): In<u32>, mut all: Query<&mut Hp>) -> usize {
    ///     all.for_each(|hp| hp.0 += amount);
    ///     all.count()
    /// }
    ///
    /// let mut world = World::new();
    /// let (knight, heal) = (world.spawn(Hp(1)), world.define_system_with_input("heal", heal));
    /// assert_eq!(world.call_system(heal, 5)?, 1);
    /// assert_eq!(world.get::<Hp>(knight).unwrap().0, 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn define_system_with_input<
        I,
        M: TakesInput<I>,
        F: IntoSystem<World, M, Output: Send + 'static>,
    >(
        &mut self,
        name: &str,
        system: F,
    ) -> SystemHandle<I, F::Output> {
        SystemHandle(self.define_system(name, system).0, PhantomData)
    }

    /// Drops a stored system, and tells whether the world had it.
    pub fn remove_system<I, O>(&mut self, system: SystemHandle<I, O>) -> bool {
        self.observers.stored_systems.0.remove(&system.0).is_some()
    }

    /// Runs a stored system now, applies its commands, and returns what it returned.
    ///
    /// # Errors
    /// If the world has no such system, the system calls itself, or a parameter is not available.
    pub fn call_system<I: 'static, O: Send + 'static>(
        &mut self,
        system: SystemHandle<I, O>,
        input: I,
    ) -> Result<O, RunError> {
        let stored = self.observers.stored_systems.0.get(&system.0).map(|stored| stored.1.clone());
        let Some(Ok(stored)) = stored.map(Arc::downcast::<Mutex<StoredSystem<World, O>>>) else {
            return Err(RunError::invalid_id(
                "this world keeps no such system; `define_system` it, under the name that the handle was made from",
            ));
        };
        match stored.try_lock() {
            Ok(mut system) => system.call(self, input),
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner().call(self, input),
            Err(TryLockError::WouldBlock) => Err(RunError::invalid_id(
                "a stored system called itself; use a loop, or an observer",
            )),
        }
    }

    #[track_caller]
    fn store_system<O: Send + 'static>(
        &mut self,
        name: &str,
        mut system: StoredSystem<World, O>,
    ) -> u64 {
        // This fails only if a parameter swaps the world, and each call then tries again.
        _ = system.initialize(self);
        // FNV-1a, which no release may change: saves hold its values.
        let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let systems = &mut self.observers.stored_systems.0;
        if let Some((other, _)) = systems.get(&hash) {
            panic!("this world keeps a system `{other}` already; give `{name}` another name");
        }
        systems.insert(hash, (name.to_owned(), Arc::new(Mutex::new(system))));
        hash
    }
}

/// Why a command's call of a stored system came to nothing.
#[derive(Debug, thiserror::Error)]
enum CallError {
    #[error(transparent)]
    NotRun(RunError),
    #[error("system `{0}` failed: {1}")]
    Failed(String, String),
}

impl CommandBuffer {
    /// Runs a stored system that returns `()` or `Result<(), E>`. If it cannot run or fails, the
    /// command report says so.
    pub fn call_system<I: Send + 'static, O: Outcome + Send>(
        &mut self,
        system: SystemHandle<I, O>,
        input: I,
    ) {
        self.attempt("call_system", move |world| match world.call_system(system, input) {
            Ok(outcome) => outcome.into_result().map_err(|cause| {
                let stored = world.observers.stored_systems.0.get(&system.0);
                CallError::Failed(
                    stored.map(|it| it.0.clone()).unwrap_or_default(),
                    cause.to_string(),
                )
            }),
            Err(error) if error.kind() == RunErrorKind::Skipped => Ok(()),
            Err(error) => Err(CallError::NotRun(error)),
        });
    }
}

impl<I, O> Clone for SystemHandle<I, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I, O> Copy for SystemHandle<I, O> {}

impl<I, O> PartialEq for SystemHandle<I, O> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<I, O> Eq for SystemHandle<I, O> {}

impl<I, O> fmt::Debug for SystemHandle<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SystemHandle({:#x})", self.0)
    }
}

#[cfg(feature = "persist")]
impl<I, O> serde::Serialize for SystemHandle<I, O> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

#[cfg(feature = "persist")]
impl<'de, I, O> serde::Deserialize<'de> for SystemHandle<I, O> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(|id| Self(id, PhantomData))
    }
}
