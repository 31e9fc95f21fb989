//! Systems and sets, with the constraints and conditions put on them before they are added.

use std::marker::PhantomData;

use crate::label::Label;
use crate::node::BoxedSystem;
use crate::{IntoSystem, Outcome, State};

/// A name for a group of systems that share constraints and conditions.
pub trait SystemSet: 'static {
    /// Tells the values of one type apart; for an enum, the variant's name.
    fn variant(&self) -> &'static str {
        ""
    }
}

/// What `before` and `after` take: a [`SystemSet`], or a system, which stands for every copy of it.
/// Sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a system nor a `SystemSet`")]
pub trait IntoLabel<S, Marker> {
    #[doc(hidden)]
    fn label(&self) -> Label;
}

pub struct IsSet;
pub struct IsSystem<M>(PhantomData<M>);
pub struct IsTuple<M>(PhantomData<M>);

impl<S, T: SystemSet> IntoLabel<S, IsSet> for T {
    fn label(&self) -> Label {
        Label::of::<T>(self.variant())
    }
}

impl<S, M, F: IntoSystem<S, M>> IntoLabel<S, IsSystem<M>> for F {
    fn label(&self) -> Label {
        Label::of::<F>("")
    }
}

/// Systems or sets with their constraints, ready for a [`Schedule`](crate::Schedule).
#[must_use = "systems do nothing until they are added to a schedule"]
pub struct Systems<S> {
    pub(crate) content: Content<S>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) conditions: Vec<BoxedSystem<S, bool>>,
    pub(crate) pinned: bool,
    pub(crate) scope: Option<u64>,
}

pub(crate) enum Content<S> {
    System(BoxedSystem<S, ()>, Vec<Label>),
    Set(Label),
    Group { members: Vec<Systems<S>>, chained: bool },
}

pub(crate) enum Rule {
    Before(Label),
    After(Label),
    In(Label),
}

impl<S> Systems<S> {
    pub(crate) fn new(content: Content<S>) -> Self {
        Self { content, rules: Vec::new(), conditions: Vec::new(), pinned: false, scope: None }
    }

    fn edit(mut self, edit: impl FnOnce(&mut Self)) -> Self {
        edit(&mut self);
        self
    }
}

impl<S: State> Systems<S> {
    /// Panics if a system is among what was given to `configure_sets`.
    #[doc(hidden)]
    #[track_caller]
    pub fn assert_only_sets(&self) {
        match &self.content {
            Content::Set(_) => {}
            Content::System(boxed, _) => panic!(
                "`configure_sets` takes sets, but `{}` is a system; add it with `add_systems`",
                boxed.name
            ),
            Content::Group { members, .. } => {
                for member in members {
                    member.assert_only_sets();
                }
            }
        }
    }

    /// Gives every system, set and tuple within its own `condition`, asked before any other.
    #[doc(hidden)]
    pub fn each_if<M>(
        mut self,
        condition: &(impl IntoSystem<S, M, Output = bool> + Clone),
    ) -> Self {
        if let Content::Group { members, .. } = &mut self.content {
            *members = members.drain(..).map(|member| member.each_if(condition)).collect();
        }
        self.run_if(condition.clone()).edit(|this| this.conditions.rotate_right(1))
    }
}

/// A system, a set, or a tuple or `Vec` of them, and the ways to constrain it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system, a set or a tuple of them",
    note = "a system is a `Send + 'static` function of up to 16 system parameters, or of \
            `&mut World` alone, that returns `()` or `Result<(), E>`"
)]
pub trait IntoSystems<S: State, Marker>: Sized {
    /// Erases the type, so that different systems fit in one list.
    fn into_systems(self) -> Systems<S>;

    /// Runs before `other`, which sees the commands recorded here. `other` may be absent, as for
    /// [`after`](Self::after).
    fn before<M>(self, other: impl IntoLabel<S, M>) -> Systems<S> {
        self.into_systems().edit(|this| this.rules.push(Rule::Before(other.label())))
    }

    /// Runs after `other`, and sees its commands.
    ///
    /// `other` need not be in the schedule. It then acts as an empty set, so what is ordered before
    /// it still runs before what is ordered after it.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// type Log = Vec<&'static str>;
    /// fn aim(mut log: ArgMut<Log>) {
    ///     log.push("aim");
    /// }
    /// fn fire(mut log: ArgMut<Log>) {
    ///     log.push("fire");
    /// }
    ///
    /// let (mut schedule, mut log) = (Schedule::new(), Log::new());
    /// schedule.add_systems((fire.after(aim), aim));
    /// schedule.run_with(&mut world, &mut log).unwrap();
    /// assert_eq!(log, ["aim", "fire"]);
    /// ```
    fn after<M>(self, other: impl IntoLabel<S, M>) -> Systems<S> {
        self.into_systems().edit(|this| this.rules.push(Rule::After(other.label())))
    }

    /// Joins `set`, taking on its constraints and conditions.
    fn in_set<T: SystemSet>(self, set: T) -> Systems<S> {
        let label = Label::of::<T>(set.variant());
        self.into_systems().edit(|this| this.rules.push(Rule::In(label)))
    }

    /// Runs each member of a tuple after the one before it.
    ///
    /// Each member sees the commands of those before it.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// type Log = Vec<&'static str>;
    /// fn aim(mut log: ArgMut<Log>) {
    ///     log.push("aim");
    /// }
    /// fn fire(mut log: ArgMut<Log>) {
    ///     log.push("fire");
    /// }
    ///
    /// let (mut schedule, mut log) = (Schedule::new(), Log::new());
    /// schedule.add_systems((aim, fire, fire).chain());
    /// schedule.run_with(&mut world, &mut log).unwrap();
    /// assert_eq!(log, ["aim", "fire", "fire"]);
    /// ```
    fn chain(self) -> Systems<S> {
        self.into_systems().edit(|this| {
            if let Content::Group { chained, .. } = &mut this.content {
                *chained = true;
            }
        })
    }

    /// Runs only if `condition` returns true. For a tuple or set it is asked once a run, after
    /// whatever all the members are ordered after.
    /// Several conditions are asked in turn, up to the first that fails.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// type Log = Vec<&'static str>;
    /// fn aim(mut log: ArgMut<Log>) {
    ///     log.push("aim");
    /// }
    /// fn fire(mut log: ArgMut<Log>) {
    ///     log.push("fire");
    /// }
    ///
    /// let (mut schedule, mut log) = (Schedule::new(), Log::new());
    /// schedule.add_systems((aim, fire.run_if(|log: Arg<Log>| log.len() > 5)));
    /// schedule.run_with(&mut world, &mut log).unwrap();
    /// assert_eq!(log, ["aim"]);
    /// ```
    fn run_if<M, C: IntoSystem<S, M, Output = bool>>(self, condition: C) -> Systems<S> {
        const { assert!(!C::EXCLUSIVE, "a condition cannot take `&mut World`; take `&World`") };
        let boxed = BoxedSystem::new(C::name(), condition.into_body(Ok), false);
        self.into_systems().edit(|this| this.conditions.push(boxed))
    }

    /// Keeps these systems on the thread that runs the schedule, with nothing running beside them.
    fn pinned(self) -> Systems<S> {
        self.into_systems().edit(|this| this.pinned = true)
    }

    /// Renames a single system. Cursors are saved under its name, so this keeps them across a
    /// renaming of the function.
    ///
    /// # Panics
    /// If `self` is a tuple or a set.
    #[track_caller]
    fn named(self, name: impl Into<String>) -> Systems<S> {
        let mut this = self.into_systems();
        let Content::System(boxed, _) = &mut this.content else {
            panic!("`{}` can name only a single system; name each one", name.into());
        };
        boxed.name = name.into();
        this
    }

    /// Hands `scope` to these systems' parameters, whose state gives it a meaning. What is said
    /// of a set within a scope binds only its members of that scope.
    #[doc(hidden)]
    fn in_scope(self, scope: u64) -> Systems<S> {
        self.into_systems().edit(|this| this.scope = Some(scope))
    }
}

impl<S: State> IntoSystems<S, ()> for Systems<S> {
    fn into_systems(self) -> Self {
        self
    }
}

impl<S: State> IntoSystems<S, ()> for Vec<Systems<S>> {
    fn into_systems(self) -> Systems<S> {
        Systems::new(Content::Group { members: self, chained: false })
    }
}

impl<S: State, M, F: IntoSystem<S, M, Output: Outcome>> IntoSystems<S, IsSystem<M>> for F {
    fn into_systems(self) -> Systems<S> {
        let boxed = BoxedSystem::new(F::name(), self.into_body(Outcome::into_result), F::EXCLUSIVE);
        let mut labels = Vec::new();
        F::labels(&mut labels);
        Systems::new(Content::System(boxed, labels))
    }
}

impl<S: State, T: SystemSet> IntoSystems<S, IsSet> for T {
    fn into_systems(self) -> Systems<S> {
        Systems::new(Content::Set(Label::of::<T>(self.variant())))
    }
}

macro_rules! tuple_systems {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $T:ident $M:ident $i:tt $($rest:tt)*) => {
        tuple_systems!(@impl $($done)* $T $M $i);
        tuple_systems!([$($done)* $T $M $i] $($rest)*);
    };
    (@impl $($T:ident $M:ident $i:tt)*) => {
        impl<S: State, $($M, $T: IntoSystems<S, $M>),*> IntoSystems<S, IsTuple<($($M,)*)>>
            for ($($T,)*)
        {
            fn into_systems(self) -> Systems<S> {
                vec![$(self.$i.into_systems()),*].into_systems()
            }
        }
    };
}

tuple_systems!([] T0 M0 0 T1 M1 1 T2 M2 2 T3 M3 3 T4 M4 4 T5 M5 5 T6 M6 6 T7 M7 7 T8 M8 8 T9 M9 9
    T10 M10 10 T11 M11 11 T12 M12 12 T13 M13 13 T14 M14 14 T15 M15 15);
