//! Turning functions and structs into systems.

use std::any::{Any, type_name};
use std::marker::PhantomData;

use crate::error::Cause;
use crate::label::Label;
use crate::param::Argument;
use crate::state::AbandonOnPanic;
use crate::{Context, ParamError, ParamItem, RunError, Setup, State, SystemParam};

/// A system that is a struct. Functions and closures need no such impl.
///
/// ```
/// use shoal_orch::{Arg, State, System, run_system};
///
/// struct Lab;
/// impl State for Lab {}
///
/// struct Scale(f32);
///
/// impl System<Lab> for Scale {
///     type Params = Arg<'static, f32>;
///     type Output = f32;
///
///     fn run(&mut self, length: Arg<f32>) -> f32 {
///         self.0 * *length
///     }
/// }
///
/// assert_eq!(run_system(&mut Lab, &mut 0.5_f32, Scale(4.0)).unwrap(), 2.0);
/// ```
pub trait System<S: 'static>: Send + 'static {
    /// What the system asks for: a parameter or a tuple of them, with `'static` for each lifetime.
    type Params: SystemParam<S>;
    /// `()` or a `Result`; `bool` for a condition.
    type Output;

    /// The name in messages and keys.
    fn name() -> &'static str {
        type_name::<Self>()
    }

    /// Called once, before the first run on a state.
    fn init(&mut self, _state: &mut S) {}

    /// Does the work.
    fn run(&mut self, params: ParamItem<'_, Self::Params, S>) -> Self::Output;
}

/// A function of up to 16 [`SystemParam`]s, a function of `&mut S` alone, or a [`System`].
///
/// `Marker` only keeps the impls apart, and is always inferred. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system is a `Send + 'static` function of up to 16 system parameters, or of \
            `&mut World` alone"
)]
pub trait IntoSystem<S, Marker>: Sized + 'static {
    /// What the system returns.
    type Output;
    #[doc(hidden)]
    const EXCLUSIVE: bool = false;
    #[doc(hidden)]
    fn name() -> &'static str {
        type_name::<Self>()
    }
    /// Adds the labels by which `before` and `after` can name the system.
    #[doc(hidden)]
    fn labels(labels: &mut Vec<Label>) {
        labels.push(Label::of::<Self>(""));
    }
    #[doc(hidden)]
    fn into_body<T: 'static>(
        self,
        then: impl Fn(Self::Output) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>>;
}

/// What a scheduled system may return: `()`, or `Result<(), E>` with an error or text for `E`.
/// Sealed.
#[diagnostic::on_unimplemented(message = "a scheduled system must return `()` or `Result<(), E>`")]
pub trait Outcome: Sealed + 'static {
    #[doc(hidden)]
    fn into_result(self) -> Result<(), Cause>;
}

pub trait Sealed {}

impl Sealed for () {}
impl<E> Sealed for Result<(), E> {}
impl Sealed for Never {}

impl Outcome for () {
    #[inline]
    fn into_result(self) -> Result<(), Cause> {
        Ok(())
    }
}

impl<E: Into<Cause> + 'static> Outcome for Result<(), E> {
    #[inline]
    fn into_result(self) -> Result<(), Cause> {
        self.map_err(Into::into)
    }
}

/// What a closure that only panics returns: `!`, which has no other name on stable Rust.
type Never = <fn() -> ! as Returns>::Type;

impl Outcome for Never {
    fn into_result(self) -> Result<(), Cause> {
        self
    }
}

pub trait Returns {
    type Type;
}

impl<T> Returns for fn() -> T {
    type Type = T;
}

/// Runs one system now, applies its deferred work, and returns what it returned.
///
/// The system is new each time: its `Local`s are fresh and it keeps no cursor.
///
/// # Errors
/// If a parameter is not available.
pub fn run_system<S: State, M, F: IntoSystem<S, M, Output: 'static>>(
    state: &mut S,
    argument: &mut dyn Any,
    system: F,
) -> Result<F::Output, RunError> {
    let mut body = system.into_body(Ok);
    body.init(state, &mut Setup::new(F::name(), crate::Role::Once, None, None));
    let state = &mut *AbandonOnPanic(state);
    // SAFETY: the body was just initialised on this state, and this thread owns the argument.
    let output = unsafe { body.run_alone(state, Argument::new(argument)) };
    body.apply(state);
    output.map_err(|failure| failure.into_error(F::name()))
}

/// Why one run of a body gave no value.
pub enum Failure {
    Param(ParamError),
    Failed(Cause),
}

impl Failure {
    /// Whether a parameter asked for its system to be passed over in silence.
    #[inline]
    pub(crate) fn is_skip(&self) -> bool {
        matches!(self, Self::Param(error) if error.skips)
    }

    pub(crate) fn into_error(self, system: &str) -> RunError {
        match self {
            Self::Param(error) => RunError::param(system, error),
            Self::Failed(cause) => RunError::failed(system, cause),
        }
    }
}

/// A system with its types erased. Other crates cannot name this trait, so cannot implement it.
pub trait Body<S, T>: Send {
    fn init(&mut self, _state: &mut S, _setup: &mut Setup) {}
    fn refresh(&mut self, _state: &mut S) {}
    fn apply(&mut self, _state: &mut S) {}
    fn discard(&mut self) {}
    /// Hands over the value for an `In` parameter, as a `&mut Option<T>`.
    fn give_input(&mut self, _input: &mut dyn Any) {}

    /// # Safety
    /// The latest `init` was on a state with this id, nothing that conflicts with the access it
    /// declared is in use, the argument is live, and a pinned body is on the calling thread.
    unsafe fn run(&mut self, context: Context<'_, S>) -> Result<T, Failure>;

    /// # Safety
    /// As for `run`.
    unsafe fn run_alone(&mut self, state: &mut S, argument: Argument) -> Result<T, Failure> {
        // SAFETY: passed on from the caller.
        unsafe { self.run(Context { state, argument }) }
    }
}

struct WithParams<S: 'static, Y: System<S>, Then> {
    system: Y,
    cache: Option<<Y::Params as SystemParam<S>>::Cache>,
    then: Then,
}

impl<S: 'static, T, Y, Then> Body<S, T> for WithParams<S, Y, Then>
where
    Y: System<S>,
    Then: Fn(Y::Output) -> Result<T, Cause> + Send,
{
    fn init(&mut self, state: &mut S, setup: &mut Setup) {
        self.system.init(state);
        self.cache = Some(Y::Params::init(state, setup));
    }

    fn refresh(&mut self, state: &mut S) {
        self.cache.iter_mut().for_each(|cache| Y::Params::refresh(cache, state));
    }

    fn apply(&mut self, state: &mut S) {
        self.cache.iter_mut().for_each(|cache| Y::Params::apply(cache, state));
    }

    fn discard(&mut self) {
        self.cache.iter_mut().for_each(Y::Params::discard);
    }

    fn give_input(&mut self, input: &mut dyn Any) {
        self.cache.iter_mut().for_each(|cache| Y::Params::give_input(cache, input));
    }

    unsafe fn run(&mut self, context: Context<'_, S>) -> Result<T, Failure> {
        let cache = self.cache.as_mut().expect("a system is initialised before it runs");
        // SAFETY: the caller's promise is the one that `SystemParam` asks for, and the item is
        // gone before `finish`.
        let output = unsafe {
            Y::Params::check(cache, context).map_err(Failure::Param)?;
            let output = self.system.run(Y::Params::fetch(cache, context));
            Y::Params::finish(cache, context);
            output
        };
        (self.then)(output).map_err(Failure::Failed)
    }
}

pub struct IsStruct;

impl<S: State, Y: System<S>> IntoSystem<S, IsStruct> for Y {
    type Output = Y::Output;

    fn name() -> &'static str {
        Y::name()
    }

    fn into_body<T: 'static>(
        self,
        then: impl Fn(Y::Output) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>> {
        Box::new(WithParams { system: self, cache: None, then })
    }
}

struct Exclusive<F, Then>(F, Then);

impl<S, T, R, F, Then> Body<S, T> for Exclusive<F, Then>
where
    F: FnMut(&mut S) -> R + Send,
    Then: Fn(R) -> Result<T, Cause> + Send,
{
    unsafe fn run(&mut self, _: Context<'_, S>) -> Result<T, Failure> {
        unreachable!("an exclusive system never shares the state")
    }

    unsafe fn run_alone(&mut self, state: &mut S, _: Argument) -> Result<T, Failure> {
        (self.1)((self.0)(state)).map_err(Failure::Failed)
    }
}

pub struct IsExclusive<R>(PhantomData<R>);

impl<S, R, F: FnMut(&mut S) -> R + Send + 'static> IntoSystem<S, IsExclusive<R>> for F {
    type Output = R;
    const EXCLUSIVE: bool = true;

    fn into_body<T: 'static>(
        self,
        then: impl Fn(R) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>> {
        Box::new(Exclusive(self, then))
    }
}

struct Function<F, Signature>(F, PhantomData<Signature>);

macro_rules! function_system {
    ($($P:ident $i:tt)*) => {
        impl<S: 'static, R: 'static, F, $($P: SystemParam<S> + 'static),*> System<S>
            for Function<F, fn($($P),*) -> R>
        where
            F: Send + 'static,
            for<'f, 'a> &'f mut F: FnMut($($P::Item<'a>),*) -> R,
        {
            type Params = ($($P,)*);
            type Output = R;

            #[inline]
            fn run(&mut self, _params: ParamItem<'_, Self::Params, S>) -> R {
                // A function of its own, so that the compiler calls through `&mut F`.
                #[allow(clippy::too_many_arguments, non_snake_case)]
                #[inline(always)]
                fn call<R, $($P),*>(mut function: impl FnMut($($P),*) -> R, $($P: $P),*) -> R {
                    function($($P),*)
                }
                call(&mut self.0, $(_params.$i),*)
            }
        }

        // The first bound lets the compiler infer the parameters; the second is the one called.
        // Both are on `&mut F`: on `F` itself, the bound of an `impl Fn` would shadow them.
        impl<S: State, R: 'static, F, $($P: SystemParam<S> + 'static),*>
            IntoSystem<S, fn($($P),*) -> R> for F
        where
            F: Send + 'static,
            for<'f> &'f mut F: FnMut($($P),*) -> R,
            for<'f, 'a> &'f mut F: FnMut($($P::Item<'a>),*) -> R,
        {
            type Output = R;

            fn into_body<T: 'static>(
                self,
                then: impl Fn(R) -> Result<T, Cause> + Send + 'static,
            ) -> Box<dyn Body<S, T>> {
                let system = Function(self, PhantomData::<fn($($P),*) -> R>);
                Box::new(WithParams { system, cache: None, then })
            }
        }
    };
}

for_tuples!(function_system);
