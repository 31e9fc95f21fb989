//! `Debug` for the types whose parameters need not have it.

use std::fmt::{Debug, Formatter, Result};

use crate::{Context, Logic, Not, ParamSet, Pipe, Plan, Runner, State, SystemParam, Systems};

impl<S: State> Debug for Plan<S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_list().entries(self.systems().map(|system| system.name())).finish()
    }
}

macro_rules! opaque {
    ($([$($parameters:tt)*] $name:ident<$($arguments:tt),*>;)*) => {$(
        impl<$($parameters)*> Debug for $name<$($arguments),*> {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque! {
    [S] Context<'_, S>;
    [S] Runner<'_, S>;
    [S] Systems<S>;
    [A, B, S] Pipe<A, B, S>;
    [A, B, S] Logic<A, B, S>;
    [C] Not<C>;
    [P: SystemParam<S>, S] ParamSet<'_, P, S>;
}
