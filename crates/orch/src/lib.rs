//! Systems, schedules and an executor whose results do not depend on the number of threads.
//!
//! This layer knows no storage. It runs on any [`State`], which systems reach through their
//! [`SystemParam`]s. Parameters declare an [`Access`]; from that a [`Schedule`] fixes one order of
//! systems, and then overlaps only those whose order cannot be observed. A [`Plan`] leaves the order
//! to your own function.
//!
//! ```
//! use std::sync::{Mutex, MutexGuard};
//!
//! use shoal_orch::{
//!     Access, Arg, Context, Filter, IntoSystems, Key, Schedule, Setup, State, SystemParam,
//! };
//!
//! #[derive(Default)]
//! struct Plant {
//!     tanks: [Mutex<f32>; 2],
//! }
//! impl State for Plant {}
//!
//! struct Tank<'a, const N: usize>(MutexGuard<'a, f32>);
//!
//! // SAFETY: the lock guards the value. The declared access keeps the order of writes fixed.
//! unsafe impl<const N: usize> SystemParam<Plant> for Tank<'_, N> {
//!     type Cache = ();
//!     type Item<'a> = Tank<'a, N>;
//!
//!     fn init(_: &mut Plant, setup: &mut Setup) {
//!         setup.declare(Access::new().write(Key::of::<Tank<N>>("tank"), &Filter::any()));
//!     }
//!
//!     unsafe fn fetch<'a>(_: &'a mut (), context: Context<'a, Plant>) -> Tank<'a, N> {
//!         Tank(context.state().tanks[N].lock().unwrap())
//!     }
//! }
//!
//! fn fill(mut tank: Tank<0>, litres: Arg<f32>) {
//!     *tank.0 += *litres;
//! }
//!
//! fn pump(mut from: Tank<0>, mut to: Tank<1>) {
//!     *from.0 /= 2.0;
//!     *to.0 += *from.0;
//! }
//!
//! let mut plant = Plant::default();
//! let mut schedule = Schedule::new();
//! schedule.add_systems((pump.after(fill), fill));
//! schedule.run_with(&mut plant, &mut 8.0_f32)?;
//! assert_eq!(*plant.tanks[1].lock().unwrap(), 4.0);
//! # Ok::<(), shoal_orch::RunError>(())
//! ```

/// Calls a macro with each list of 0 to 16 type names and their positions.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6 P7 7 P8 8 P9 9 P10 10 P11 11
            P12 12 P13 13 P14 14 P15 15);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $each!($($done)*);
        for_tuples!($each [$($done)* $name $index] $($rest)*);
    };
}

mod access;
mod batch;
mod builtin;
mod config;
mod cost;
mod debug;
mod engine;
mod error;
mod graph;
mod inspect;
mod node;
mod param;
mod plan;
#[cfg(feature = "parallel")]
mod pool;
mod reader_key;
mod role;
mod schedule;
mod stages;
mod state;
mod system;

pub use access::{Access, Filter, Key};
pub use builtin::{Arg, ArgMut, Local, ParamSet};
pub use config::{IntoLabel, IntoSystems, SystemSet, Systems};
pub use error::{ParamError, RunError, RunErrorKind};
pub use inspect::SystemInfo;
pub use param::{Context, ParamItem, Setup, SystemParam};
pub use plan::{Module, ModuleId, Plan, Runner, SystemId};
#[doc(hidden)]
pub use reader_key::ReaderKey;
#[doc(hidden)]
pub use role::Role;
pub use schedule::Schedule;
pub use state::State;
pub use system::{IntoSystem, Outcome, System, run_system};

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use crate::SystemSet;
}
