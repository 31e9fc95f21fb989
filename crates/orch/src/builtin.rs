//! The parameters that work on every state.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem;
use std::ops::{Deref, DerefMut};

use crate::{Access, Context, Filter, Key, ParamError, Setup, SystemParam};

/// A value that one system keeps between its runs, starting from its default.
///
/// It lives outside the state, so saves and snapshots do not hold it.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// fn count_runs(mut runs: Local<u32>, mut seen: ArgMut<u32>) {
///     *runs += 1;
///     *seen = *runs;
/// }
///
/// let (mut schedule, mut seen) = (Schedule::new(), 0_u32);
/// schedule.add_systems(count_runs);
/// for _ in 0..3 {
///     schedule.run_with(&mut world, &mut seen).unwrap();
/// }
/// assert_eq!(seen, 3);
/// ```
#[derive(Debug)]
pub struct Local<'a, T>(&'a mut T);

// SAFETY: the parameter touches nothing but its cache.
unsafe impl<S: 'static, T: Default + Send + 'static> SystemParam<S> for Local<'_, T> {
    #[doc(hidden)]
    type Cache = T;
    type Item<'a> = Local<'a, T>;

    fn init(_: &mut S, _: &mut Setup) -> T {
        T::default()
    }

    #[inline]
    unsafe fn fetch<'a>(cache: &'a mut T, _: Context<'a, S>) -> Local<'a, T> {
        Local(cache)
    }
}

/// The argument that the caller gave to `run_with`: a time step, say, or a frame of input.
///
/// If the argument has another type, the system does not run and the caller gets an error.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// let steps_a_second = |step: Arg<f32>| 1.0 / *step;
/// assert_eq!(run_system(&mut world, &mut 0.25_f32, steps_a_second).unwrap(), 4.0);
/// assert!(run_system(&mut world, &mut (), steps_a_second).is_err());
/// ```
#[derive(Debug)]
pub struct Arg<'a, T>(&'a T);

/// The caller's argument, mutably. It pins the system to the calling thread, so `T` need be
/// neither `Send` nor `Sync`.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// let mut screen = std::rc::Rc::new(String::new());
/// let draw = |mut screen: ArgMut<std::rc::Rc<String>>| *screen = String::from("*").into();
/// Schedule::new().add_systems(draw).run_with(&mut world, &mut screen).unwrap();
/// assert_eq!(*screen, "*");
/// ```
#[derive(Debug)]
pub struct ArgMut<'a, T>(&'a mut T);

fn check_argument<S, T: 'static>(context: Context<'_, S>) -> Result<(), ParamError> {
    context.argument.get::<T>().map(drop).ok_or_else(|| {
        let name = type_name::<T>();
        ParamError::new(format_args!("it needs an argument of type `{name}`; use `run_with`"))
    })
}

// SAFETY: `init` declares the read, and `T: Sync` lets any thread make it.
unsafe impl<S: 'static, T: Sync + 'static> SystemParam<S> for Arg<'_, T> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'a> = Arg<'a, T>;

    fn init(_: &mut S, setup: &mut Setup) {
        setup.declare(Access::new().read(Key::of::<T>("argument"), &Filter::any()));
    }

    unsafe fn check(_: &mut (), context: Context<'_, S>) -> Result<(), ParamError> {
        check_argument::<S, T>(context)
    }

    unsafe fn fetch<'a>(_: &'a mut (), context: Context<'a, S>) -> Arg<'a, T> {
        // SAFETY: the argument is a `T` that outlives the run, and no writer is running.
        Arg(unsafe { context.argument.get().expect("checked").as_ref() })
    }
}

// SAFETY: `init` declares the write, and pins the system to the thread that owns the argument.
unsafe impl<S: 'static, T: 'static> SystemParam<S> for ArgMut<'_, T> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'a> = ArgMut<'a, T>;

    fn init(_: &mut S, setup: &mut Setup) {
        setup.pin();
        setup.declare(Access::new().write(Key::of::<T>("argument"), &Filter::any()));
    }

    unsafe fn check(_: &mut (), context: Context<'_, S>) -> Result<(), ParamError> {
        check_argument::<S, T>(context)
    }

    unsafe fn fetch<'a>(_: &'a mut (), context: Context<'a, S>) -> ArgMut<'a, T> {
        // SAFETY: the argument is a `T` borrowed mutably for the run, and has no other user now.
        ArgMut(unsafe { context.argument.get().expect("checked").as_mut() })
    }
}

macro_rules! wrapper {
    ($($name:ident)*) => {$(
        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }
    )*};
}

wrapper!(Local Arg ArgMut);

impl<T> DerefMut for Local<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T> DerefMut for ArgMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

/// A tuple of up to eight parameters that may conflict, lent one at a time by `p0`, `p1` and so on.
pub struct ParamSet<'a, P: SystemParam<S>, S: 'static> {
    cache: &'a mut P::Cache,
    context: Context<'a, S>,
    /// A member may be pinned, so the set must not be sent to another thread.
    thread: PhantomData<*const ()>,
}

macro_rules! param_set {
    ([$($P:ident $i:tt $method:ident)*]) => {};
    ([$($done:tt)*] $P:ident $i:tt $method:ident $($rest:tt)*) => {
        param_set!(@impl $($done)* $P $i $method);
        param_set!([$($done)* $P $i $method] $($rest)*);
    };
    (@impl $($P:ident $i:tt $method:ident)*) => {
        // SAFETY: `init` declares the union of its members' access, and lends one member at a time.
        unsafe impl<S: 'static, $($P: SystemParam<S>),*> SystemParam<S>
            for ParamSet<'_, ($($P,)*), S>
        {
            #[doc(hidden)]
            type Cache = ($($P::Cache,)*);
            type Item<'a> = ParamSet<'a, ($($P,)*), S>;

            fn init(state: &mut S, setup: &mut Setup) -> Self::Cache {
                // Each member is checked against the earlier parameters, but not its siblings.
                let earlier = setup.access.clone();
                let mut union = Access::new();
                let cache = ($({
                    let cache = $P::init(state, setup);
                    union.merge(mem::replace(&mut setup.access, earlier.clone()));
                    cache
                },)*);
                setup.access = union;
                cache
            }

            fn refresh(cache: &mut Self::Cache, state: &mut S) {
                <($($P,)*)>::refresh(cache, state);
            }

            unsafe fn check(
                cache: &mut Self::Cache,
                context: Context<'_, S>,
            ) -> Result<(), ParamError> {
                // SAFETY: the caller's promise covers each member, and they take turns.
                unsafe { <($($P,)*)>::check(cache, context) }
            }

            unsafe fn fetch<'a>(
                cache: &'a mut Self::Cache,
                context: Context<'a, S>,
            ) -> Self::Item<'a> {
                ParamSet { cache, context, thread: PhantomData }
            }

            unsafe fn finish(cache: &mut Self::Cache, context: Context<'_, S>) {
                // SAFETY: as in `check`.
                unsafe { <($($P,)*)>::finish(cache, context) }
            }

            fn apply(cache: &mut Self::Cache, state: &mut S) {
                <($($P,)*)>::apply(cache, state);
            }

            fn discard(cache: &mut Self::Cache) {
                <($($P,)*) as SystemParam<S>>::discard(cache);
            }
        }

        impl<S: 'static, $($P: SystemParam<S>),*> ParamSet<'_, ($($P,)*), S> {$(
            #[doc = concat!("Lends member ", $i, ".")]
            pub fn $method(&mut self) -> $P::Item<'_> {
                // SAFETY: the set was checked and holds the member's access; the borrow of `self`
                // keeps the other members out.
                unsafe { $P::fetch(&mut self.cache.$i, self.context) }
            }
        )*}
    };
}

param_set!([] P0 0 p0 P1 1 p1 P2 2 p2 P3 3 p3 P4 4 p4 P5 5 p5 P6 6 p6 P7 7 p7);
