//! `Debug` for the types whose parameters need not have it.

use std::fmt::{Debug, Formatter, Result};

use crate::{Context, ParamSet, Plan, Runner, State, SystemParam, Systems};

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
    [P: SystemParam<S>, S] ParamSet<'_, P, S>;
}
