#![doc = include_str!("../README.md")]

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
mod callable;
mod combine;
mod config;
mod constraints;
mod cost;
mod debug;
mod error;
mod executor;
mod graph;
mod input;
mod inspect;
mod label;
mod node;
#[cfg(feature = "parallel")]
mod parallel;
mod param;
mod plan;
mod reader_key;
mod role;
mod schedule;
mod segments;
mod skip;
mod state;
mod system;
mod watch;

pub use access::{Access, Filter, Key};
pub use builtin::{Arg, ArgMut, Local, ParamSet};
pub use combine::{Condition, IntoPipe, Logic, Not, Pipe, not};
pub use config::{IntoLabel, IntoSystems, SystemSet, Systems};
pub use error::{ParamError, RunError, RunErrorKind};
pub use input::In;
pub use inspect::SystemInfo;
pub use param::{Context, ParamItem, Setup, SystemParam};
pub use plan::{Module, ModuleId, Plan, Runner, SystemId};
#[doc(hidden)]
pub use reader_key::ReaderKey;
#[doc(hidden)]
pub use role::Role;
pub use schedule::Schedule;
pub use skip::If;
pub use state::State;
pub use system::{IntoSystem, Outcome, System, run_system};
pub use watch::SystemWork;

/// Plumbing for the derives and the sibling crates. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use crate::SystemSet;
    pub use crate::callable::{Callable, StoredSystem};
    pub use crate::input::TakesInput;
}
