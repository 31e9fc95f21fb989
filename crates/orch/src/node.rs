//! One system or set as the executor holds it, with its conditions.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::cost::Cost;
use crate::param::Argument;
use crate::system::Body;
use crate::{Access, Context, ReaderKey, Role, RunError, Setup, State};

/// A system or a condition, with its name.
pub(crate) struct Unit<S, T> {
    pub(crate) name: String,
    body: Box<dyn Body<S, T>>,
    exclusive: bool,
    /// Its number among units of its name and scope. It is given once, so that later additions and
    /// removals leave its cursor keys alone.
    occurrence: Option<u32>,
    /// What its parameters declared, once they are initialised.
    setup: Option<Box<Setup>>,
}

impl<S, T> Unit<S, T> {
    pub(crate) fn new(name: &str, body: Box<dyn Body<S, T>>, exclusive: bool) -> Self {
        Self { name: name.to_owned(), body, exclusive, occurrence: None, setup: None }
    }

    fn init(&mut self, state: &mut S, scope: Option<u64>, keys: &mut Keys<'_>) -> &Setup {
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

/// Where systems get their stable names.
pub(crate) struct Keys<'a> {
    pub(crate) role: Role,
    /// The schedule's name and number, if its role has keys.
    pub(crate) schedule: Option<(&'a str, u32)>,
    /// Gives the next occurrence of a name in a scope.
    pub(crate) issue: &'a mut dyn FnMut(&str, Option<u64>) -> u32,
}

/// The parts of a node that running it changes.
struct Work<S> {
    /// `None` for a set.
    system: Option<Unit<S, ()>>,
    conditions: Vec<Unit<S, bool>>,
}

pub(crate) struct Node<S> {
    work: UnsafeCell<Work<S>>,
    pub(crate) cost: Cost,
    /// The sets around it that have conditions.
    pub(crate) gates: Vec<usize>,
    /// For a set: whether its conditions held in this run.
    open: AtomicBool,
    pub(crate) name: String,
    pub(crate) scope: Option<u64>,
    pub(crate) access: Access,
    pub(crate) is_system: bool,
    pub(crate) has_conditions: bool,
    pub(crate) exclusive: bool,
    pub(crate) deferred: bool,
    pub(crate) pinned: bool,
    pub(crate) pins_members: bool,
}

// SAFETY: `Work` is `Send`, and through `&self` only the unsafe methods reach it, whose callers
// give each node to one thread at a time.
unsafe impl<S> Sync for Node<S> {}

impl<S> Node<S> {
    pub(crate) fn new(name: String, system: Option<Unit<S, ()>>) -> Self {
        Self {
            is_system: system.is_some(),
            exclusive: system.as_ref().is_some_and(|unit| unit.exclusive),
            work: UnsafeCell::new(Work { system, conditions: Vec::new() }),
            cost: Cost::default(),
            gates: Vec::new(),
            open: AtomicBool::new(false),
            name,
            scope: None,
            access: Access::new(),
            has_conditions: false,
            deferred: false,
            pinned: false,
            pins_members: false,
        }
    }

    fn work(&mut self) -> &mut Work<S> {
        self.work.get_mut()
    }

    pub(crate) fn add_conditions(&mut self, conditions: Vec<Unit<S, bool>>) {
        self.has_conditions |= !conditions.is_empty();
        self.work().conditions.extend(conditions);
    }

    /// Initialises whatever is not yet, and gathers what it declares.
    ///
    /// It gives `false` as soon as one part swaps the state, since the next could swap it back.
    pub(crate) fn init(&mut self, state: &mut S, keys: &mut Keys<'_>) -> bool
    where
        S: State,
    {
        let (work, id) = (self.work.get_mut(), state.id());
        self.access = Access::new();
        let mut gather = |setup: &Setup, state: &S| {
            self.access.merge(setup.access.clone());
            self.access.merge(setup.ordering.clone());
            self.deferred |= setup.deferred;
            self.pinned |= setup.pinned;
            state.id() == id
        };
        work.conditions.iter_mut().all(|unit| gather(unit.init(state, self.scope, keys), state))
            && work.system.iter_mut().all(|unit| gather(unit.init(state, self.scope, keys), state))
    }

    /// Makes the next `init` start afresh.
    pub(crate) fn forget(&mut self) {
        let work = self.work();
        work.conditions.iter_mut().for_each(|unit| unit.setup = None);
        work.system.iter_mut().for_each(|unit| unit.setup = None);
    }

    pub(crate) fn refresh(&mut self, state: &mut S) {
        let work = self.work();
        work.conditions.iter_mut().for_each(|unit| unit.body.refresh(state));
        work.system.iter_mut().for_each(|unit| unit.body.refresh(state));
    }

    pub(crate) fn apply(&mut self, state: &mut S)
    where
        S: State,
    {
        let (scope, work) = (self.scope, self.work());
        let mut apply = |state: &mut S| {
            work.conditions.iter_mut().for_each(|unit| unit.body.apply(state));
            work.system.iter_mut().for_each(|unit| unit.body.apply(state));
        };
        match scope {
            Some(scope) => state.scoped(scope, &mut apply),
            None => apply(state),
        }
    }

    pub(crate) fn discard(&mut self) {
        let work = self.work();
        work.conditions.iter_mut().for_each(|unit| unit.body.discard());
        work.system.iter_mut().for_each(|unit| unit.body.discard());
    }

    /// # Safety
    /// No other thread is using this node, and no other result of this method is alive.
    #[allow(clippy::mut_from_ref)]
    #[inline]
    unsafe fn work_unchecked(&self) -> &mut Work<S> {
        // SAFETY: the caller has sole use of the node.
        unsafe { &mut *self.work.get() }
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
            let guarded = self.has_conditions || !self.gates.is_empty();
            if guarded && !self.admit(nodes, context)? {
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
            if !self.admit(nodes, Context { state, argument })? {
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
        run: impl FnOnce(&mut dyn Body<S, ()>) -> Result<(), crate::system::Fault>,
    ) -> Result<(), RunError> {
        // SAFETY: the caller has sole use of the node.
        let Some(unit) = &mut unsafe { self.work_unchecked() }.system else { return Ok(()) };
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = unit.name.as_str()).entered();
        run(&mut *unit.body).map_err(|fault| fault.of(&unit.name))
    }

    unsafe fn admit(&self, nodes: &[Self], context: Context<'_, S>) -> Result<bool, RunError> {
        // A gate runs before its members, and that ordering publishes the flag.
        self.open.store(false, Relaxed);
        if !self.gates.iter().all(|&gate| nodes[gate].open.load(Relaxed)) {
            return Ok(false);
        }
        // SAFETY: the caller has sole use of the node.
        for unit in &mut unsafe { self.work_unchecked() }.conditions {
            // SAFETY: the node's access, for which the caller vouches, includes its conditions'.
            if !unsafe { unit.body.run(context) }.map_err(|fault| fault.of(&unit.name))? {
                return Ok(false);
            }
        }
        self.open.store(true, Relaxed);
        Ok(true)
    }
}
