//! One system or set as the executor holds it, with its conditions.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::cost::Cost;
use crate::param::Argument;
use crate::system::Body;
use crate::{Access, Context, ReaderKey, Role, RunError, Setup, State};

/// A system or a condition, with its name.
pub(crate) struct BoxedSystem<S, T> {
    pub(crate) name: String,
    body: Box<dyn Body<S, T>>,
    exclusive: bool,
    /// Tells systems of one name and scope apart. It is given once, so that later additions and
    /// removals change no cursor key.
    occurrence: Option<u32>,
    /// What the parameters declared, once they are initialised.
    setup: Option<Box<Setup>>,
}

impl<S, T> BoxedSystem<S, T> {
    pub(crate) fn new(name: &str, body: Box<dyn Body<S, T>>, exclusive: bool) -> Self {
        Self { name: name.to_owned(), body, exclusive, occurrence: None, setup: None }
    }

    fn init(&mut self, state: &mut S, scope: Option<u64>, keys: &mut KeySource<'_>) -> &Setup {
        self.setup.get_or_insert_with(|| {
            let occurrence =
                *self.occurrence.get_or_insert_with(|| (keys.issue)(&self.name, scope));
            let key = keys.schedule.map(|(schedule, number)| {
                let (schedule, system) = (schedule.to_owned(), self.name.clone());
                ReaderKey { schedule, number, system, scope, occurrence, parameter: 0 }
            });
            let mut setup = Setup::new(&self.name, keys.role, key, scope);
            self.body.init(state, &mut setup);
            Box::new(setup)
        })
    }
}

/// Gives each system the stable name that its cursors are kept under.
pub(crate) struct KeySource<'a> {
    pub(crate) role: Role,
    /// The schedule's name and number, if its role has keys.
    pub(crate) schedule: Option<(&'a str, u32)>,
    /// Gives the next occurrence of a name in a scope.
    pub(crate) issue: &'a mut dyn FnMut(&str, Option<u64>) -> u32,
}

/// The parts of a node that running it changes.
struct Bodies<S> {
    /// `None` for a set.
    system: Option<BoxedSystem<S, ()>>,
    conditions: Vec<BoxedSystem<S, bool>>,
}

pub(crate) struct Node<S> {
    bodies: UnsafeCell<Bodies<S>>,
    pub(crate) cost: Cost,
    /// The sets around this node that have conditions.
    pub(crate) guards: Vec<usize>,
    /// For a set: whether its conditions held in this run.
    conditions_held: AtomicBool,
    pub(crate) name: String,
    /// For inspection: the conditions of its guards and then its own, by name.
    pub(crate) condition_names: Vec<String>,
    pub(crate) scope: Option<u64>,
    pub(crate) access: Access,
    pub(crate) is_system: bool,
    pub(crate) has_conditions: bool,
    pub(crate) exclusive: bool,
    pub(crate) deferred: bool,
    pub(crate) pinned: bool,
    pub(crate) pins_members: bool,
    /// Whether a skipped run counts as a success. It does not where the caller needs the output.
    pub(crate) skips_quietly: bool,
}

/// What ordering and drawing need to know of a node. It does not name the state's type, so their
/// code is compiled once, here, and not again in each crate that has a schedule.
pub(crate) struct Outline<'a> {
    pub(crate) name: &'a str,
    pub(crate) access: &'a Access,
    pub(crate) is_system: bool,
    pub(crate) has_conditions: bool,
    pub(crate) exclusive: bool,
    pub(crate) deferred: bool,
    pub(crate) pinned: bool,
}

// SAFETY: `Bodies` is `Send`, and through `&self` only the unsafe methods reach it, whose callers
// give each node to one thread at a time.
unsafe impl<S> Sync for Node<S> {}

impl<S> Node<S> {
    pub(crate) fn new(name: String, system: Option<BoxedSystem<S, ()>>) -> Self {
        Self {
            is_system: system.is_some(),
            exclusive: system.as_ref().is_some_and(|boxed| boxed.exclusive),
            bodies: UnsafeCell::new(Bodies { system, conditions: Vec::new() }),
            cost: Cost::default(),
            guards: Vec::new(),
            conditions_held: AtomicBool::new(false),
            name,
            condition_names: Vec::new(),
            scope: None,
            access: Access::new(),
            has_conditions: false,
            deferred: false,
            pinned: false,
            pins_members: false,
            skips_quietly: true,
        }
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        let &Self { is_system, has_conditions, exclusive, deferred, pinned, .. } = self;
        let (name, access) = (&self.name, &self.access);
        Outline { name, access, is_system, has_conditions, exclusive, deferred, pinned }
    }

    fn bodies(&mut self) -> &mut Bodies<S> {
        self.bodies.get_mut()
    }

    pub(crate) fn add_conditions(&mut self, conditions: Vec<BoxedSystem<S, bool>>) {
        self.has_conditions |= !conditions.is_empty();
        self.bodies().conditions.extend(conditions);
        self.condition_names = self.own_condition_names();
    }

    pub(crate) fn own_condition_names(&mut self) -> Vec<String> {
        self.bodies().conditions.iter().map(|boxed| boxed.name.clone()).collect()
    }

    /// Initialises the system and conditions that are not yet, and gathers what they declare.
    ///
    /// Returns `false` as soon as one of them swaps the state, since the next could swap it back.
    pub(crate) fn init(&mut self, state: &mut S, keys: &mut KeySource<'_>) -> bool
    where
        S: State,
    {
        let (bodies, id) = (self.bodies.get_mut(), state.id());
        self.access = Access::new();
        let mut gather = |setup: &Setup, state: &S| {
            self.access.merge(setup.access.clone());
            self.access.merge(setup.ordering.clone());
            self.deferred |= setup.deferred;
            self.pinned |= setup.pinned;
            state.id() == id
        };
        bodies.conditions.iter_mut().all(|boxed| gather(boxed.init(state, self.scope, keys), state))
            && bodies
                .system
                .iter_mut()
                .all(|boxed| gather(boxed.init(state, self.scope, keys), state))
    }

    /// Makes the next `init` start afresh.
    pub(crate) fn reset(&mut self) {
        let bodies = self.bodies();
        bodies.conditions.iter_mut().for_each(|boxed| boxed.setup = None);
        bodies.system.iter_mut().for_each(|boxed| boxed.setup = None);
    }

    pub(crate) fn refresh(&mut self, state: &mut S) {
        let bodies = self.bodies();
        bodies.conditions.iter_mut().for_each(|boxed| boxed.body.refresh(state));
        bodies.system.iter_mut().for_each(|boxed| boxed.body.refresh(state));
    }

    pub(crate) fn apply(&mut self, state: &mut S)
    where
        S: State,
    {
        let (scope, bodies) = (self.scope, self.bodies());
        let mut apply = |state: &mut S| {
            bodies.conditions.iter_mut().for_each(|boxed| boxed.body.apply(state));
            bodies.system.iter_mut().for_each(|boxed| boxed.body.apply(state));
        };
        match scope {
            Some(scope) => state.scoped(scope, &mut apply),
            None => apply(state),
        }
    }

    pub(crate) fn give_input(&mut self, input: &mut dyn std::any::Any) {
        self.bodies().system.iter_mut().for_each(|boxed| boxed.body.give_input(input));
    }

    pub(crate) fn discard(&mut self) {
        let bodies = self.bodies();
        bodies.conditions.iter_mut().for_each(|boxed| boxed.body.discard());
        bodies.system.iter_mut().for_each(|boxed| boxed.body.discard());
    }

    /// # Safety
    /// No other thread is using this node, and no other result of this method is alive.
    #[allow(clippy::mut_from_ref)]
    #[inline]
    unsafe fn bodies_unchecked(&self) -> &mut Bodies<S> {
        // SAFETY: the caller has sole use of the node.
        unsafe { &mut *self.bodies.get() }
    }

    /// Asks the conditions and, if they hold, runs the system.
    ///
    /// # Safety
    /// The caller has sole use of this node, and keeps the promise of [`Body::run`] for it.
    #[inline]
    pub(crate) unsafe fn run(
        &self,
        nodes: &[Self],
        context: Context<'_, S>,
    ) -> Result<(), RunError> {
        // SAFETY: passed on from the caller.
        unsafe {
            let guarded = self.has_conditions || !self.guards.is_empty();
            if guarded && !self.check_conditions(nodes, context)? {
                return Ok(());
            }
            self.call(|body| body.run(context))
        }
    }

    /// As [`run`](Self::run), for an exclusive system.
    ///
    /// # Safety
    /// As for `run`.
    pub(crate) unsafe fn run_alone(
        &self,
        nodes: &[Self],
        state: &mut S,
        argument: Argument,
    ) -> Result<(), RunError>
    where
        S: State,
    {
        // SAFETY: passed on from the caller.
        unsafe {
            if !self.check_conditions(nodes, Context { state, argument })? {
                return Ok(());
            }
            let run = |state: &mut S| self.call(|body| body.run_alone(state, argument));
            let Some(scope) = self.scope else { return run(state) };
            // `scoped` could pass another state, which the caches are not valid for.
            let (mut result, bound) = (Ok(()), (state.id(), state.epoch()));
            state.scoped(scope, &mut |state| {
                if (state.id(), state.epoch()) == bound {
                    result = run(state);
                }
            });
            result
        }
    }

    #[inline]
    unsafe fn call(
        &self,
        run: impl FnOnce(&mut dyn Body<S, ()>) -> Result<(), crate::system::Failure>,
    ) -> Result<(), RunError> {
        // SAFETY: the caller has sole use of the node.
        let Some(boxed) = &mut unsafe { self.bodies_unchecked() }.system else { return Ok(()) };
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = boxed.name.as_str()).entered();
        match run(&mut *boxed.body) {
            Err(failure) if !(self.skips_quietly && failure.is_skip()) => {
                Err(failure.into_error(&boxed.name))
            }
            _ => Ok(()),
        }
    }

    unsafe fn check_conditions(
        &self,
        nodes: &[Self],
        context: Context<'_, S>,
    ) -> Result<bool, RunError> {
        // A guarding set runs before its members, and that ordering publishes the flag.
        self.conditions_held.store(false, Relaxed);
        if !self.guards.iter().all(|&guard| nodes[guard].conditions_held.load(Relaxed)) {
            return Ok(false);
        }
        // SAFETY: the caller has sole use of the node.
        for boxed in &mut unsafe { self.bodies_unchecked() }.conditions {
            // SAFETY: the node's access, for which the caller vouches, includes its conditions'.
            match unsafe { boxed.body.run(context) } {
                Ok(true) => {}
                Err(failure) if !failure.is_skip() => return Err(failure.into_error(&boxed.name)),
                _ => return Ok(false),
            }
        }
        self.conditions_held.store(true, Relaxed);
        Ok(true)
    }
}
