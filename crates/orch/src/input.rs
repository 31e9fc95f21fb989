//! The value that a pipe or a caller hands to a system.

use std::any::{Any, type_name};
use std::ops::{Deref, DerefMut};

use crate::{Context, ParamError, Setup, SystemParam};

/// A system's input, from the system [piped](crate::IntoPipe::pipe) into it or from the caller of
/// a stored system. It must be the first parameter.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// let double = |In(n): In<u32>| n * 2;
/// assert_eq!(run_system(&mut world, &mut (), (|| 21).pipe(double)).unwrap(), 42);
/// ```
#[derive(Debug)]
pub struct In<T>(pub T);

impl<T> Deref for In<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for In<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

// SAFETY: the parameter touches nothing but its cache.
unsafe impl<S: 'static, T: Send + 'static> SystemParam<S> for In<T> {
    #[doc(hidden)]
    type Cache = Option<T>;
    type Item<'a> = In<T>;

    fn init(_: &mut S, _: &mut Setup) -> Option<T> {
        None
    }

    unsafe fn check(input: &mut Option<T>, _: Context<'_, S>) -> Result<(), ParamError> {
        input.as_ref().map(drop).ok_or_else(|| {
            let name = type_name::<T>();
            ParamError::new(format_args!("it needs an input of type `{name}`; `pipe` one into it, or keep it by `define_system_with_input`"))
        })
    }

    unsafe fn fetch<'a>(input: &'a mut Option<T>, _: Context<'a, S>) -> In<T> {
        In(input.take().expect("checked"))
    }

    fn give_input(cache: &mut Option<T>, input: &mut dyn Any) {
        *cache = input.downcast_mut().and_then(Option::take);
    }
}

/// Holds for the marker of a system whose first parameter is an [`In<T>`].
#[diagnostic::on_unimplemented(
    message = "this system does not take an input of type `{T}`",
    note = "make `In<{T}>` its first parameter"
)]
pub trait TakesInput<T> {}

macro_rules! takes_input {
    ($($P:ident $i:tt)*) => {
        impl<T, R, $($P),*> TakesInput<T> for fn(In<T>, $($P),*) -> R {}
    };
}
for_tuples!(takes_input);
