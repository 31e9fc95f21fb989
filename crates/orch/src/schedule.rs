//! Systems ordered by constraints.

use std::any::Any;
use std::fmt;

use crate::config::{Content, Rule};
use crate::constraints::Constraints;
use crate::executor::Executor;
use crate::label::Label;
use crate::node::{Node, Outline};
use crate::param::Argument;
use crate::segments::{self, Segment};
use crate::state::AbandonOnPanic;
use crate::{Context, IntoSystems, Role, RunError, State, SystemInfo, Systems, inspect};

/// Systems that run in one fixed order, overlapping where nobody could tell.
///
/// The order obeys `before`, `after` and `chain`; otherwise conflicting systems keep the order in
/// which they were added. Deferred work is applied before any system that is ordered after its
/// source, before an exclusive system, and at the end of the run.
///
/// Light work stays on the calling thread. Heavy work goes to the current rayon pool, which is
/// entered once a run, and once more after each pinned system.
///
/// The order is worked out at the first run, and again only after a change. A run then costs a few
/// nanoseconds for each system.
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
/// schedule.add_systems((aim, fire));
/// schedule.run_with(&mut world, &mut log).unwrap();
/// assert_eq!(log, ["aim", "fire"]);
/// ```
pub struct Schedule<S> {
    executor: Executor<S>,
    constraints: Constraints,
    /// `None` until the order has been worked out.
    segments: Option<Vec<Segment>>,
}

impl<S: State> Schedule<S> {
    /// An empty schedule. It takes its name from its first system.
    pub fn new() -> Self {
        Self { executor: Executor::new(None), constraints: Constraints::default(), segments: None }
    }

    /// An empty schedule whose systems keep their cursors under `name`.
    ///
    /// If it takes the place of a dropped schedule of that name, it goes on with those cursors.
    pub fn named(name: impl Into<String>) -> Self {
        Self { executor: Executor::new(Some(name.into())), ..Self::new() }
    }

    /// An empty schedule that only shows the state: its systems keep their own cursors, which do
    /// not rewind, and its runs do not count as simulation ticks.
    pub fn presentation() -> Self {
        Self::new().with_role(Role::Presentation)
    }

    /// Makes a schedule that has not run yet a part of another's steps or frames, under a new name.
    #[doc(hidden)]
    pub fn make_part_of(&mut self, role: Role, name: String) {
        self.executor.rename(name);
        (self.executor.role, self.executor.is_part) = (role, true);
    }

    /// Gives a schedule that has not run yet another role.
    #[doc(hidden)]
    pub fn with_role(mut self, role: Role) -> Self {
        self.executor.role = role;
        self
    }

    /// Adds a system, or a tuple of them.
    pub fn add_systems<M>(&mut self, systems: impl IntoSystems<S, M>) -> &mut Self {
        self.add(systems.into_systems(), None);
        self
    }

    /// Adds constraints and conditions to sets, as in `(Input, Physics.run_if(playing)).chain()`.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// #[derive(shoal_macros::SystemSet)]
    /// enum Stage {
    ///     Input,
    ///     Combat,
    /// }
    ///
    /// type Log = Vec<&'static str>;
    /// fn aim(mut log: ArgMut<Log>) {
    ///     log.push("aim");
    /// }
    /// fn fire(mut log: ArgMut<Log>) {
    ///     log.push("fire");
    /// }
    ///
    /// let (mut schedule, mut log) = (Schedule::new(), Log::new());
    /// schedule.configure_sets((Stage::Input, Stage::Combat).chain());
    /// schedule.add_systems((fire.in_set(Stage::Combat), aim.in_set(Stage::Input)));
    /// schedule.run_with(&mut world, &mut log).unwrap();
    /// assert_eq!(log, ["aim", "fire"]);
    /// ```
    ///
    /// # Panics
    /// If it is given a system.
    #[track_caller]
    pub fn configure_sets<M>(&mut self, sets: impl IntoSystems<S, M>) -> &mut Self {
        let sets = sets.into_systems();
        sets.assert_only_sets();
        self.add_systems(sets)
    }

    /// Drops all that was added in `scope`, with its constraints.
    #[doc(hidden)]
    pub fn remove_scope(&mut self, scope: u64) {
        let (nodes, mut kept) = (self.executor.nodes.iter(), 0..);
        let new_indices: Vec<_> =
            nodes.map(|node| if node.scope == Some(scope) { None } else { kept.next() }).collect();
        // Held to the end, so that the schedule is whole when systems' destructors run.
        let removed = self.executor.remove_scope(scope);
        if !removed.is_empty() {
            self.renumber(&new_indices);
        }
    }

    /// Puts the nodes of no scope first, and then each scope's. Conflicting systems then keep their
    /// order if a scope is removed and added again.
    fn sort_by_scope(&mut self) {
        let nodes = &mut self.executor.nodes;
        if nodes.is_sorted_by_key(|node| node.scope) {
            return;
        }
        let new_indices = places_by_scope(nodes.iter().map(|node| node.scope).collect());
        let mut places = new_indices.clone();
        for node in 0..nodes.len() {
            // Each swap takes one node to its place.
            while let Some(place) = places[node].filter(|&place| place != node) {
                nodes.swap(node, place);
                places.swap(node, place);
            }
        }
        self.renumber(&new_indices);
    }

    fn renumber(&mut self, new_indices: &[Option<usize>]) {
        self.segments = None;
        self.constraints.renumber(new_indices);
    }

    fn add(&mut self, systems: Systems<S>, scope: Option<u64>) -> usize {
        (self.segments, self.executor.stale) = (None, true);
        let scope = systems.scope.or(scope);
        let index = match systems.content {
            Content::Set(label) => self.set(label, scope),
            Content::System(boxed, labels) => {
                let index = self.executor.push(Node::new(boxed.name.clone(), Some(boxed)));
                self.constraints.labels.extend(labels.into_iter().map(|label| (index, label)));
                index
            }
            Content::Group { members, chained } => {
                let group = self.executor.push(Node::new(String::new(), None));
                let mut previous = None;
                for member in members {
                    let member = self.add(member, scope);
                    self.constraints.membership.push((member, group));
                    if let Some(previous) = previous.replace(member).filter(|_| chained) {
                        self.constraints.order.push((previous, member));
                    }
                }
                group
            }
        };
        let node = &mut self.executor.nodes[index];
        node.add_conditions(systems.conditions);
        node.pinned |= systems.pinned;
        node.pins_members |= systems.pinned;
        node.scope = scope;
        for rule in systems.rules {
            let other = match rule {
                Rule::Before(label) | Rule::After(label) => self.set(label, None),
                Rule::In(label) => self.set(label, scope),
            };
            match rule {
                Rule::Before(_) => self.constraints.order.push((index, other)),
                Rule::After(_) => self.constraints.order.push((other, index)),
                Rule::In(_) => self.constraints.membership.push((index, other)),
            }
        }
        index
    }

    fn set(&mut self, label: Label, scope: Option<u64>) -> usize {
        self.constraints.set(label, scope, &mut |name, scope| {
            let mut node = Node::new(name, None);
            node.scope = scope;
            self.executor.push(node)
        })
    }

    fn outlines(&self) -> Vec<Outline<'_>> {
        self.executor.nodes.iter().map(Node::outline).collect()
    }

    /// Initialises new systems and works out the order, as the next run otherwise would.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// fn egg() {}
    /// fn hen() {}
    ///
    /// let mut schedule = Schedule::new();
    /// schedule.add_systems((egg.after(hen), hen.after(egg)));
    /// assert_eq!(schedule.initialize(&mut world).unwrap_err().kind(), RunErrorKind::Cycle);
    /// ```
    ///
    /// # Errors
    /// If the constraints form a cycle, which the error lists.
    ///
    /// # Panics
    /// If two parameters of one system conflict.
    #[inline]
    pub fn initialize(&mut self, state: &mut S) -> Result<(), RunError> {
        if self.segments.is_some() && !self.executor.needs_init(state) {
            return Ok(());
        }
        self.rebuild(state)
    }

    fn rebuild(&mut self, state: &mut S) -> Result<(), RunError> {
        self.segments = None;
        self.sort_by_scope();
        self.executor.init(state)?;
        let outlines = self.outlines();
        let graph = self.constraints.graph(&outlines);
        let (order, nodes) = (graph.sort(&outlines)?, &mut self.executor.nodes);
        for index in order.iter().filter_map(|&vertex| graph.runs_at(vertex)) {
            let mut guards = graph.sets_around(index);
            nodes[index].pinned |= guards.iter().any(|&set| nodes[set].pins_members);
            guards.retain(|&set| nodes[set].has_conditions);
            let owners = guards.iter().chain([&index]);
            let names = owners.flat_map(|&node| nodes[node].own_condition_names()).collect();
            (nodes[index].guards, nodes[index].condition_names) = (guards, names);
        }
        self.segments = Some(segments::build(&self.outlines(), &graph, &order));
        Ok(())
    }

    /// Runs every system once.
    ///
    /// # Errors
    /// If the constraints form a cycle, nothing runs. If a system fails or lacks a parameter, the
    /// others still run, so that the outcome does not depend on which had already started.
    ///
    /// # Panics
    /// If two parameters of one system conflict, or a system panics. Work that was deferred and
    /// not yet applied is then dropped.
    pub fn run(&mut self, state: &mut S) -> Result<(), RunError> {
        self.run_with(state, &mut ())
    }

    /// As [`run`](Self::run), with an argument for [`Arg`](crate::Arg) and
    /// [`ArgMut`](crate::ArgMut) parameters.
    pub fn run_with(&mut self, state: &mut S, argument: &mut dyn Any) -> Result<(), RunError> {
        self.initialize(state)?;
        self.executor.begin(state)?;
        let (state, argument) = (&mut *AbandonOnPanic(state), Argument::new(argument));
        let (executor, mut errors) = (&mut self.executor, Vec::new());
        let mut rest = self.segments.as_deref_mut().unwrap_or_default();
        while !rest.is_empty() {
            // A pinned system is run apart from the others, so that it never leaves this thread.
            let pinned =
                |s: &Segment| matches!(s, Segment::Alone(n, _) if executor.nodes[*n].pinned);
            let length = rest.iter().position(pinned).unwrap_or(rest.len()).max(1);
            let current;
            (current, rest) = rest.split_at_mut(length);
            let heavy = current.iter().any(|s| matches!(s, Segment::Batch(b) if b.wants_pool()));
            // SAFETY: the segments were built from these nodes, `begin` and `run_segments` leave the
            // executor valid, and the argument is borrowed until this function returns.
            let run = || unsafe { run_segments(current, executor, state, argument, &mut errors) };
            if let Err(error) = in_pool_if(heavy, run) {
                errors.push(error);
                return RunError::first_of(errors);
            }
        }
        executor.end();
        RunError::first_of(errors)
    }

    /// The systems in running order; none until the schedule has been initialised or run.
    ///
    /// ```
    /// # use shoal_orch::*;
    /// # struct World;
    /// # impl State for World {}
    /// # let mut world = World;
    /// let mut schedule = Schedule::new();
    /// schedule.add_systems((|_: Arg<f32>| {}).named("physics")).initialize(&mut world).unwrap();
    /// assert_eq!(schedule.systems().next().unwrap().to_string(), "physics; reads f32");
    /// ```
    pub fn systems(&self) -> impl Iterator<Item = SystemInfo<'_>> {
        let stages = self.segments.iter().flatten().filter_map(|segment| match segment {
            Segment::Batch(batch) => Some(&batch.order[..]),
            Segment::Alone(node, _) => Some(std::slice::from_ref(node)),
            Segment::Sync(_) => None,
        });
        stages.enumerate().flat_map(move |(stage, order)| {
            order.iter().filter_map(move |&node| SystemInfo::of(&self.executor.nodes[node], stage))
        })
    }

    /// Times the systems in each of the next `runs` runs, and not just in a sample of them, which can
    /// miss a system that works now and then. [`SystemInfo::total_time`] has the sum. The request is
    /// forgotten when systems are added or removed.
    pub fn time_next_runs(&mut self, runs: u32) {
        for segment in self.segments.iter_mut().flatten() {
            match segment {
                Segment::Batch(batch) => batch.sampler.sample_next_runs(runs),
                Segment::Alone(_, sampler) => sampler.sample_next_runs(runs),
                Segment::Sync(_) => {}
            }
        }
    }

    /// Draws the schedule in Graphviz's DOT language, with its sync points and the reason for each
    /// edge. Fails as [`initialize`](Self::initialize) does.
    pub fn to_dot(&mut self, state: &mut S) -> Result<String, RunError> {
        self.initialize(state)?;
        Ok(inspect::dot(&self.outlines(), self.segments.as_deref().unwrap_or_default()))
    }
}

/// Where each node goes, if they are sorted by scope and otherwise keep their order.
fn places_by_scope(scopes: Vec<Option<u64>>) -> Vec<Option<usize>> {
    let mut order: Vec<_> = (0..scopes.len()).collect();
    order.sort_by_key(|&node| scopes[node]);
    let mut places = vec![None; scopes.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
    places
}

#[cfg_attr(not(feature = "parallel"), allow(unused_variables))]
fn in_pool_if<R: Send>(heavy: bool, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "parallel")]
    if heavy {
        return rayon::scope(|_| work());
    }
    work()
}

/// Systems' failures go to `errors`; an `Err` ends the run.
///
/// # Safety
/// The segments were built from the executor's nodes, the executor is valid for `state`, the argument is
/// live, and if a node is pinned this is the calling thread.
unsafe fn run_segments<S: State>(
    segments: &mut [Segment],
    executor: &mut Executor<S>,
    state: &mut S,
    argument: Argument,
    errors: &mut Vec<RunError>,
) -> Result<(), RunError> {
    for segment in segments {
        match segment {
            // SAFETY: `segments::build` orders conflicts, and keeps exclusive and pinned nodes out.
            Segment::Batch(batch) => unsafe {
                batch.run(&mut executor.nodes, Context { state, argument }, errors);
            },
            Segment::Alone(node, sampler) => {
                // SAFETY: passed on from the caller.
                errors.extend(unsafe { executor.run_alone(*node, sampler, state, argument) }.err());
                executor.revalidate(state)?;
            }
            Segment::Sync(pending) => executor.sync(pending, state)?,
        }
    }
    Ok(())
}

impl<S: State> Default for Schedule<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Schedule<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let systems = self.executor.nodes.iter().filter(|node| node.is_system);
        f.debug_list().entries(systems.map(|node| &node.name)).finish()
    }
}
