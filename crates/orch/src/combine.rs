//! Systems made of other systems: pipes, and the logic of conditions.

use std::any::Any;
use std::marker::PhantomData;
use std::mem;

use crate::error::Cause;
use crate::input::TakesInput;
use crate::label::Label;
use crate::system::{Body, Failure};
use crate::{Context, IntoSystem, Setup, State};

/// Gives every system [`pipe`](Self::pipe).
pub trait IntoPipe<S, Marker>: IntoSystem<S, Marker> {
    /// One system that runs this one, and hands its output to the [`In`](crate::In) of `next`.
    ///
    /// The two may use the same data, since they take turns. The commands of both apply afterwards.
    /// The pipe has this system's name, and `before` and `after` find it by either half. Neither
    /// half can take `&mut World`.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// fn parse(text: Arg<&'static str>) -> Option<u32> {
    ///     text.parse().ok()
    /// }
    /// fn or_zero(In(number): In<Option<u32>>) -> u32 {
    ///     number.unwrap_or(0)
    /// }
    /// assert_eq!(run_system(&mut world, &mut "12", parse.pipe(or_zero)).unwrap(), 12);
    /// ```
    fn pipe<M: TakesInput<Self::Output>, B: IntoSystem<S, M>>(self, next: B) -> Pipe<Self, B, S> {
        Pipe(self, next, PhantomData)
    }
}

impl<S, M, A: IntoSystem<S, M>> IntoPipe<S, M> for A {}

/// Gives every condition [`and`](Self::and) and [`or`](Self::or).
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// let above = |limit: u32| move |level: Arg<u32>| *level > limit;
/// let outside = not(above(2)).or(above(8).and(above(5)));
/// assert!(run_system(&mut world, &mut 9_u32, outside).unwrap());
/// ```
pub trait Condition<S, Marker>: IntoSystem<S, Marker, Output = bool> {
    /// Holds if both do. If this condition is false, `other` is not asked.
    fn and<M, B: Condition<S, M>>(self, other: B) -> Logic<Self, B, S> {
        Logic { first: self, second: other, decisive: false, state: PhantomData }
    }

    /// Holds if either does. If this condition is true, `other` is not asked.
    fn or<M, B: Condition<S, M>>(self, other: B) -> Logic<Self, B, S> {
        Logic { first: self, second: other, decisive: true, state: PhantomData }
    }
}

impl<S, M, C: IntoSystem<S, M, Output = bool>> Condition<S, M> for C {}

/// A condition that holds where `condition` does not. See [`Condition`] for an example.
pub fn not<C>(condition: C) -> Not<C> {
    Not(condition)
}

/// What [`IntoPipe::pipe`] makes.
pub struct Pipe<A, B, S>(A, B, PhantomData<fn(S)>);

/// What [`Condition::and`] and [`Condition::or`] make.
pub struct Logic<A, B, S> {
    first: A,
    second: B,
    /// The answer of `first` that settles the matter.
    decisive: bool,
    state: PhantomData<fn(S)>,
}

/// What [`not`] makes.
pub struct Not<C>(C);

/// The marker of a system that is made of systems with these markers.
pub struct IsCombined<A, B>(PhantomData<(A, B)>);

impl<T, A: TakesInput<T>, B> TakesInput<T> for IsCombined<A, B> {}

impl<S: State, MA, MB, A, B> IntoSystem<S, IsCombined<MA, MB>> for Pipe<A, B, S>
where
    A: IntoSystem<S, MA, Output: 'static>,
    B: IntoSystem<S, MB>,
{
    type Output = B::Output;

    fn name() -> &'static str {
        A::name()
    }

    fn labels(labels: &mut Vec<Label>) {
        A::labels(labels);
        B::labels(labels);
    }

    fn into_body<T: 'static>(
        self,
        then: impl Fn(B::Output) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>> {
        const { assert!(!A::EXCLUSIVE && !B::EXCLUSIVE, "a pipe cannot take `&mut World`") };
        let (first, second) = (self.0.into_body(Ok), self.1.into_body(then));
        Box::new(InTurn(
            first,
            second,
            |first: &mut dyn Body<S, _>, second: &mut dyn Body<S, T>, context: Context<'_, S>| {
                // SAFETY: `InTurn` calls this under the promise of `Body::run` for both, in turn.
                unsafe {
                    second.give_input(&mut Some(first.run(context)?));
                    second.run(context)
                }
            },
        ))
    }
}

impl<S: State, MA, MB, A, B> IntoSystem<S, IsCombined<MA, MB>> for Logic<A, B, S>
where
    A: Condition<S, MA>,
    B: Condition<S, MB>,
{
    type Output = bool;

    fn name() -> &'static str {
        A::name()
    }

    fn into_body<T: 'static>(
        self,
        then: impl Fn(bool) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>> {
        const { assert!(!A::EXCLUSIVE && !B::EXCLUSIVE, "a condition cannot take `&mut World`") };
        let (first, second) = (self.first.into_body(Ok), self.second.into_body(Ok));
        let decisive = self.decisive;
        Box::new(InTurn(
            first,
            second,
            move |first: &mut dyn Body<S, bool>,
                  second: &mut dyn Body<S, bool>,
                  context: Context<'_, S>| {
                // SAFETY: `InTurn` calls this under the promise of `Body::run` for both, in turn.
                let ask =
                    |condition: &mut dyn Body<S, bool>| match unsafe { condition.run(context) } {
                        Err(failure) if failure.is_skip() => Ok(false),
                        answer => answer,
                    };
                let answer = if ask(first)? == decisive { decisive } else { ask(second)? };
                then(answer).map_err(Failure::Failed)
            },
        ))
    }
}

impl<S: State, M, C: Condition<S, M>> IntoSystem<S, IsCombined<M, ()>> for Not<C> {
    type Output = bool;

    fn name() -> &'static str {
        C::name()
    }

    fn into_body<T: 'static>(
        self,
        then: impl Fn(bool) -> Result<T, Cause> + Send + 'static,
    ) -> Box<dyn Body<S, T>> {
        // `or` turns a skipped condition into false, so that its negation is true.
        let never: fn() -> bool = || false;
        let answer = Logic { first: self.0, second: never, decisive: true, state: PhantomData };
        IntoSystem::<S, IsCombined<M, fn() -> bool>>::into_body(answer, move |holds| then(!holds))
    }
}

/// Two bodies that never run at once, and the function that runs them.
struct InTurn<S, A, B, F>(Box<dyn Body<S, A>>, Box<dyn Body<S, B>>, F);

impl<S: State, A, B, T, F> Body<S, T> for InTurn<S, A, B, F>
where
    F: Fn(&mut dyn Body<S, A>, &mut dyn Body<S, B>, Context<'_, S>) -> Result<T, Failure> + Send,
{
    fn init(&mut self, state: &mut S, setup: &mut Setup) {
        // Both halves' caches must be of the one state that they run on. Each half is checked, since
        // the second could swap back what the first had swapped.
        let id = state.id();
        let assert_same = |state: &S, setup: &Setup| {
            let system = setup.system_name();
            assert!(state.id() == id, "initialising `{system}` swapped the state for another");
        };
        self.0.init(state, setup);
        assert_same(state, setup);
        // The halves may conflict with each other, since they take turns.
        let first = mem::take(&mut setup.access);
        self.1.init(state, setup);
        assert_same(state, setup);
        setup.access.merge(first);
    }

    fn refresh(&mut self, state: &mut S) {
        self.0.refresh(state);
        self.1.refresh(state);
    }

    fn apply(&mut self, state: &mut S) {
        self.0.apply(state);
        self.1.apply(state);
    }

    fn discard(&mut self) {
        self.0.discard();
        self.1.discard();
    }

    fn give_input(&mut self, input: &mut dyn Any) {
        self.0.give_input(input);
    }

    unsafe fn run(&mut self, context: Context<'_, S>) -> Result<T, Failure> {
        (self.2)(&mut *self.0, &mut *self.1, context)
    }
}
