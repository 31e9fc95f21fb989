//! Systems ordered by the user's own function.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::batch::Batch;
use crate::config::Content;
use crate::cost::Sampler;
use crate::executor::Executor;
use crate::node::Node;
use crate::param::Argument;
use crate::state::AbandonOnPanic;
use crate::{Context, IntoSystems, RunError, RunErrorKind, State, SystemInfo};

/// Systems that your own function runs, with ordinary loops and branches.
///
/// ```
/// use shoal_orch::{Plan, State};
///
/// struct Counter(u32);
/// impl State for Counter {}
///
/// let mut plan = Plan::new();
/// let step = plan.add_system(|counter: &mut Counter| counter.0 += 1);
///
/// let mut counter = Counter(0);
/// plan.run(&mut counter, |runner| {
///     while runner.state().0 < 3 {
///         runner.run(step)?;
///     }
///     Ok(())
/// })?;
/// assert_eq!(counter.0, 3);
/// # Ok::<(), shoal_orch::RunError>(())
/// ```
pub struct Plan<S> {
    registered: Registered<S>,
    modules: Vec<RefCell<Box<dyn AnyModule<S>>>>,
}

struct Registered<S> {
    id: u64,
    executor: Executor<S>,
    samplers: Vec<Sampler>,
    /// The parallel groups that have been checked.
    groups: HashMap<Box<[SystemId]>, Batch>,
    /// The systems with deferred work, in the order in which they first ran.
    pending: Vec<usize>,
    is_pending: Vec<bool>,
}

/// A system of one [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemId(u64, usize);

/// A [`Module`] of one [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u64, usize);

/// Systems bundled with the piece of plan that runs them, and their one-time set-up.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// struct Substeps(u32);
///
/// impl Module<World> for Substeps {
///     type Ids = SystemId;
///
///     fn register(&mut self, plan: &mut Plan<World>) -> SystemId {
///         plan.add_system(|mut solved: ArgMut<u32>| *solved += 1)
///     }
///
///     fn run(&mut self, &solve: &SystemId, runner: &mut Runner<World>) -> Result<(), RunError> {
///         (0..self.0).try_for_each(|_| runner.run(solve))
///     }
/// }
///
/// let (mut plan, mut solved) = (Plan::new(), 0_u32);
/// let physics = plan.add_module(Substeps(4));
/// plan.run_with(&mut world, &mut solved, |runner| runner.run_module(physics)).unwrap();
/// assert_eq!(solved, 4);
/// ```
pub trait Module<S>: Send + 'static {
    /// The ids that [`run`](Self::run) needs.
    type Ids: Send + 'static;

    /// Adds the module's systems and inner modules.
    fn register(&mut self, plan: &mut Plan<S>) -> Self::Ids;

    /// Called once, before the plan's first run on a state.
    fn init(&mut self, _state: &mut S) {}

    /// The module's piece of the plan.
    fn run(&mut self, ids: &Self::Ids, runner: &mut Runner<'_, S>) -> Result<(), RunError>;
}

trait AnyModule<S>: Send {
    fn init(&mut self, state: &mut S);
    fn run(&mut self, runner: &mut Runner<'_, S>) -> Result<(), RunError>;
}

/// A module, its ids, and the state that it was last set up for.
impl<S: State, M: Module<S>> AnyModule<S> for (M, M::Ids, Option<u64>) {
    fn init(&mut self, state: &mut S) {
        if self.2 != Some(state.id()) {
            self.0.init(state);
            self.2 = Some(state.id());
        }
    }

    fn run(&mut self, runner: &mut Runner<'_, S>) -> Result<(), RunError> {
        self.0.run(&self.1, runner)
    }
}

impl<S: State> Plan<S> {
    /// An empty plan. It takes its name from its first system.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let registered = Registered {
            id: NEXT_ID.fetch_add(1, Relaxed),
            executor: Executor::new(None),
            samplers: Vec::new(),
            groups: HashMap::new(),
            pending: Vec::new(),
            is_pending: Vec::new(),
        };
        Self { registered, modules: Vec::new() }
    }

    /// As [`Schedule::named`](crate::Schedule::named).
    pub fn named(name: impl Into<String>) -> Self {
        let mut plan = Self::new();
        plan.registered.executor = Executor::new(Some(name.into()));
        plan
    }

    /// As [`Schedule::presentation`](crate::Schedule::presentation).
    pub fn presentation() -> Self {
        let mut plan = Self::new();
        plan.registered.executor.role = crate::Role::Presentation;
        plan
    }

    /// Registers one system, which may be named, pinned or given conditions.
    ///
    /// # Panics
    /// If it is a tuple or a set, or has an ordering constraint.
    #[track_caller]
    pub fn add_system<M>(&mut self, system: impl IntoSystems<S, M>) -> SystemId {
        let system = system.into_systems();
        let (Content::System(boxed, _), []) = (system.content, &system.rules[..]) else {
            panic!("a plan takes single systems with no constraints; order them in its function");
        };
        let mut node = Node::new(boxed.name.clone(), Some(boxed));
        node.add_conditions(system.conditions);
        (node.pinned, node.scope) = (system.pinned, system.scope);
        self.registered.samplers.push(Sampler::default());
        self.registered.is_pending.push(false);
        SystemId(self.registered.id, self.registered.executor.push(node))
    }

    /// Registers a module and its systems.
    pub fn add_module(&mut self, mut module: impl Module<S>) -> ModuleId {
        let ids = module.register(self);
        self.registered.executor.stale = true;
        self.modules.push(RefCell::new(Box::new((module, ids, None))));
        ModuleId(self.registered.id, self.modules.len() - 1)
    }

    /// Calls `steps`, then applies whatever deferred work is left, even if `steps` failed.
    ///
    /// # Panics
    /// As [`Schedule::run`](crate::Schedule::run) does.
    pub fn run(
        &mut self,
        state: &mut S,
        steps: impl FnOnce(&mut Runner<'_, S>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        self.run_with(state, &mut (), steps)
    }

    /// As [`run`](Self::run), with an argument for the systems.
    pub fn run_with(
        &mut self,
        state: &mut S,
        argument: &mut dyn Any,
        steps: impl FnOnce(&mut Runner<'_, S>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let registered = &mut self.registered;
        if registered.executor.needs_init(state) {
            self.modules.iter_mut().for_each(|module| module.get_mut().init(state));
            registered.groups.clear();
            registered.executor.init(state)?;
        }
        registered.pending.drain(..).for_each(|node| registered.is_pending[node] = false);
        registered.executor.begin(state)?;
        let state = &mut *AbandonOnPanic(state);
        let (modules, argument) = (&self.modules[..], Argument::new(argument));
        let mut runner = Runner { registered, modules, state, argument, thread: PhantomData };
        let result = steps(&mut runner);
        runner.sync()?;
        runner.registered.executor.end();
        result
    }

    /// The systems, as they were added. Their access is empty until the first run.
    pub fn systems(&self) -> impl Iterator<Item = SystemInfo<'_>> {
        self.registered.executor.nodes.iter().filter_map(|node| SystemInfo::of(node, 0))
    }
}

impl<S: State> Default for Plan<S> {
    fn default() -> Self {
        Self::new()
    }
}

/// Runs a [`Plan`]'s systems, during one run of it.
pub struct Runner<'a, S> {
    registered: &'a mut Registered<S>,
    modules: &'a [RefCell<Box<dyn AnyModule<S>>>],
    state: &'a mut S,
    argument: Argument,
    /// Pinned systems and the argument belong to the calling thread.
    thread: PhantomData<*const ()>,
}

impl<S: State> Runner<'_, S> {
    /// The state, to decide what runs next.
    pub fn state(&self) -> &S {
        self.state
    }

    /// Runs one system on this thread. An exclusive one has a [`sync`](Self::sync) before it.
    pub fn run(&mut self, system: SystemId) -> Result<(), RunError> {
        let index = self.index_of(system.0, system.1)?;
        if self.registered.executor.nodes[index].exclusive {
            self.sync()?;
        }
        self.registered.executor.revalidate(self.state)?;
        self.registered.mark_pending(index);
        let sampler = &mut self.registered.samplers[index];
        // SAFETY: the executor was just validated, `run_with` borrows the argument for as long as
        // the runner lives, and the runner cannot leave the calling thread.
        unsafe { self.registered.executor.run_alone(index, sampler, self.state, self.argument) }
    }

    /// Runs systems side by side, if they are heavy enough to gain and none is pinned.
    ///
    /// # Errors
    /// If two of them conflict, none runs. If one fails, the others still run.
    pub fn run_parallel(&mut self, systems: &[SystemId]) -> Result<(), RunError> {
        if !self.registered.groups.contains_key(systems) {
            let batch = self.check_group(systems)?;
            self.registered.groups.insert(systems.into(), batch);
        }
        let mut errors = Vec::new();
        let nodes = &self.registered.executor.nodes;
        if systems.iter().any(|system| nodes[system.1].pinned || nodes[system.1].exclusive) {
            errors.extend(systems.iter().filter_map(|&system| self.run(system).err()));
        } else {
            self.registered.executor.revalidate(self.state)?;
            systems.iter().for_each(|system| self.registered.mark_pending(system.1));
            let batch = self.registered.groups.get_mut(systems).expect("the group was checked");
            let context = Context { state: &*self.state, argument: self.argument };
            // SAFETY: the executor was just validated; the nodes are distinct, free of conflicts,
            // and neither pinned nor exclusive; the argument is live, as in `run`.
            unsafe { batch.run(&mut self.registered.executor.nodes, context, &mut errors) };
        }
        RunError::first_of(errors)
    }

    /// Runs a module's piece of the plan.
    pub fn run_module(&mut self, module: ModuleId) -> Result<(), RunError> {
        let modules = self.modules;
        match modules[self.index_of(module.0, module.1)?].try_borrow_mut() {
            Ok(mut module) => module.run(self),
            Err(_) => Err(RunError::invalid_id(
                "a module ran itself; move the shared part to another one",
            )),
        }
    }

    /// Applies deferred work, in the order in which its systems first ran since the last sync.
    pub fn sync(&mut self) -> Result<(), RunError> {
        let registered = &mut *self.registered;
        registered.executor.revalidate(self.state)?;
        registered.executor.sync(&registered.pending, self.state)?;
        registered.pending.drain(..).for_each(|node| registered.is_pending[node] = false);
        Ok(())
    }

    fn index_of(&self, plan: u64, index: usize) -> Result<usize, RunError> {
        let foreign =
            || RunError::invalid_id("this id is from another plan; use the plan that issued it");
        (plan == self.registered.id).then_some(index).ok_or_else(foreign)
    }

    fn check_group(&self, systems: &[SystemId]) -> Result<Batch, RunError> {
        let nodes = &self.registered.executor.nodes;
        let mut batch = Batch::default();
        for system in systems {
            let index = self.index_of(system.0, system.1)?;
            for &earlier in &batch.order {
                let (a, b) = (&nodes[earlier], &nodes[index]);
                let reason = match a.access.conflict(&b.access) {
                    _ if earlier == index => "they are the same system".to_owned(),
                    _ if a.exclusive || b.exclusive => "one is exclusive".to_owned(),
                    Some(key) => format!("they conflict on {} `{}`", key.role(), key.name()),
                    None => continue,
                };
                let message = format!(
                    "systems `{}` and `{}` cannot run in parallel: {reason}; run them in turn",
                    a.name, b.name
                );
                return Err(RunError::new(RunErrorKind::Conflict, message));
            }
            batch.push(Some(index));
        }
        Ok(batch)
    }
}

impl<S> Registered<S> {
    /// Remembers that a system is about to run, if it may defer work.
    fn mark_pending(&mut self, index: usize) {
        if self.executor.nodes[index].deferred && !self.is_pending[index] {
            self.is_pending[index] = true;
            self.pending.push(index);
        }
    }
}
