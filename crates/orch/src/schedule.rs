//! Systems ordered by constraints.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::{fmt, mem};

use crate::config::{Content, Label, Rule};
use crate::engine::Engine;
use crate::graph::{Constraints, Graph};
use crate::node::Node;
use crate::param::Argument;
use crate::stages::{self, Stage};
use crate::{Context, IntoSystems, Role, RunError, State, SystemInfo, Systems, inspect};

/// Systems that run in one fixed order, overlapping where nobody could tell.
///
/// The order obeys `before`, `after` and `chain`; otherwise conflicting systems keep the order in
/// which they were added. Deferred work is applied before any system that is ordered after its
/// source, before an exclusive system, and at the end of the run.
///
/// Light work stays on the calling thread. Heavy work goes to the current rayon pool, which is
/// entered once a run, and once more after each pinned system.
pub struct Schedule<S> {
    engine: Engine<S>,
    constraints: Constraints,
    sets: HashMap<Label, usize>,
    /// For a set and a scope: the set within it that holds the members of that scope.
    parts: BTreeMap<(usize, u64), usize>,
    /// Each system, with the label that stands for its function.
    labels: Vec<(usize, Label)>,
    /// `None` until the order has been worked out.
    stages: Option<Vec<Stage>>,
}

impl<S: State> Schedule<S> {
    /// An empty schedule. It takes its name from its first system.
    pub fn new() -> Self {
        Self {
            engine: Engine::new(None),
            constraints: Constraints::default(),
            sets: HashMap::new(),
            parts: BTreeMap::new(),
            labels: Vec::new(),
            stages: None,
        }
    }

    /// An empty schedule whose systems keep their cursors under `name`.
    ///
    /// If it takes the place of a dropped schedule of that name, it goes on with those cursors.
    pub fn named(name: impl Into<String>) -> Self {
        Self { engine: Engine::new(Some(name.into())), ..Self::new() }
    }

    /// An empty schedule that only shows the state: its systems keep their own cursors, which do
    /// not rewind, and its runs do not count as simulation ticks.
    pub fn presentation() -> Self {
        Self::new().with_role(Role::Presentation)
    }

    /// Gives a schedule that has not run yet another role.
    #[doc(hidden)]
    pub fn with_role(mut self, role: Role) -> Self {
        self.engine.role = role;
        self
    }

    /// Adds a system, or a tuple of them.
    pub fn add_systems<M>(&mut self, systems: impl IntoSystems<S, M>) -> &mut Self {
        self.add(systems.into_systems(), None);
        self
    }

    /// Adds constraints and conditions to sets, as in `(Input, Physics.run_if(playing)).chain()`.
    pub fn configure_sets<M>(&mut self, sets: impl IntoSystems<S, M>) -> &mut Self {
        self.add_systems(sets)
    }

    /// Drops all that was added in `scope`, with its constraints.
    #[doc(hidden)]
    pub fn remove_scope(&mut self, scope: u64) {
        let (nodes, mut kept) = (self.engine.nodes.iter(), 0..);
        let places: Vec<_> =
            nodes.map(|node| if node.scope == Some(scope) { None } else { kept.next() }).collect();
        // Held to the end, so that the schedule is whole when systems' destructors run.
        let removed = self.engine.remove_scope(scope);
        if !removed.is_empty() {
            self.renumber(&places);
        }
    }

    /// Puts the nodes of no scope first, and then each scope's. Conflicting systems so keep their
    /// order if a scope is removed and added again.
    fn sort_by_scope(&mut self) {
        let nodes = &mut self.engine.nodes;
        if nodes.is_sorted_by_key(|node| node.scope) {
            return;
        }
        let mut order: Vec<_> = (0..nodes.len()).collect();
        order.sort_by_key(|&node| nodes[node].scope);
        let mut places = vec![None; nodes.len()];
        order.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        nodes.sort_by_key(|node| node.scope);
        self.renumber(&places);
    }

    /// Follows the nodes to their new places, and drops what names one that has none.
    fn renumber(&mut self, places: &[Option<usize>]) {
        self.stages = None;
        let renumber = |node: &mut usize| places[*node].map(|place| *node = place).is_some();
        for pairs in [&mut self.constraints.order, &mut self.constraints.membership] {
            pairs.retain_mut(|(a, b)| renumber(a) && renumber(b));
        }
        self.sets.retain(|_, set| renumber(set));
        self.labels.retain_mut(|(system, _)| renumber(system));
        let parts = mem::take(&mut self.parts).into_iter();
        let moved = |((set, scope), part): ((usize, u64), usize)| {
            Some(((places[set]?, scope), places[part]?))
        };
        self.parts = parts.filter_map(moved).collect();
    }

    fn add(&mut self, systems: Systems<S>, scope: Option<u64>) -> usize {
        (self.stages, self.engine.stale) = (None, true);
        let scope = systems.scope.or(scope);
        let index = match systems.content {
            Content::Set(label) => self.part(label, scope),
            Content::System(unit, label) => {
                let index = self.engine.push(Node::new(unit.name.clone(), Some(unit)));
                self.labels.push((index, label));
                index
            }
            Content::Group { members, chained } => {
                let group = self.engine.push(Node::new(String::new(), None));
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
        let node = &mut self.engine.nodes[index];
        node.add_conditions(systems.conditions);
        node.pinned |= systems.pinned;
        node.pins_members |= systems.pinned;
        node.scope = scope;
        for rule in systems.rules {
            let other = match rule {
                Rule::Before(label) | Rule::After(label) => self.set(label),
                Rule::In(label) => self.part(label, scope),
            };
            match rule {
                Rule::Before(_) => self.constraints.order.push((index, other)),
                Rule::After(_) => self.constraints.order.push((other, index)),
                Rule::In(_) => self.constraints.membership.push((index, other)),
            }
        }
        index
    }

    fn set(&mut self, label: Label) -> usize {
        *self.sets.entry(label).or_insert_with(|| {
            let separator = if label.variant.is_empty() { "" } else { "::" };
            self.engine.push(Node::new([label.name, separator, label.variant].concat(), None))
        })
    }

    /// The part of a set that belongs to `scope`, or the whole if there is none.
    fn part(&mut self, label: Label, scope: Option<u64>) -> usize {
        let set = self.set(label);
        let Some(scope) = scope else { return set };
        *self.parts.entry((set, scope)).or_insert_with(|| {
            let mut node = Node::new(self.engine.nodes[set].name.clone(), None);
            node.scope = Some(scope);
            let part = self.engine.push(node);
            self.constraints.membership.push((part, set));
            part
        })
    }

    /// The constraints as they were given, and those that follow from them.
    fn graph(&self) -> Graph {
        let mut constraints = self.constraints.clone();
        let named = |(system, label): &(usize, Label)| Some((*system, *self.sets.get(label)?));
        constraints.membership.extend(self.labels.iter().filter_map(named));
        if !self.parts.is_empty() {
            // A scope's parts nest as their sets do.
            let whole = Graph::new(&self.engine.nodes, &constraints);
            for (&(set, scope), &part) in &self.parts {
                let outer = whole.sets_around(set).filter_map(|set| self.parts.get(&(set, scope)));
                constraints.membership.extend(outer.map(|&outer| (part, outer)));
            }
        }
        Graph::new(&self.engine.nodes, &constraints)
    }

    /// Initialises new systems and works out the order, as the next run otherwise would.
    ///
    /// # Errors
    /// If the constraints form a cycle, which the error lists.
    ///
    /// # Panics
    /// If two parameters of one system conflict.
    #[inline]
    pub fn initialize(&mut self, state: &mut S) -> Result<(), RunError> {
        if self.stages.is_some() && !self.engine.needs_init(state) {
            return Ok(());
        }
        self.rebuild(state)
    }

    fn rebuild(&mut self, state: &mut S) -> Result<(), RunError> {
        self.stages = None;
        self.sort_by_scope();
        self.engine.init(state)?;
        let (graph, nodes) = (self.graph(), &mut self.engine.nodes);
        let order = graph.sort(nodes)?;
        for index in order.iter().filter_map(|&vertex| graph.runs_at(vertex)) {
            nodes[index].gates = graph.gates(nodes, index);
            let pinned = graph.sets_around(index).any(|set| nodes[set].pins_members);
            nodes[index].pinned |= pinned;
        }
        self.stages = Some(stages::build(nodes, &graph, &order));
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
        self.engine.begin(state)?;
        let argument = Argument::new(argument);
        let (engine, mut errors) = (&mut self.engine, Vec::new());
        let mut rest = self.stages.as_deref_mut().unwrap_or_default();
        while !rest.is_empty() {
            // A pinned system is a span of its own, which never leaves this thread.
            let pinned = |s: &Stage| matches!(s, Stage::Alone(n, _) if engine.nodes[*n].pinned);
            let length = rest.iter().position(pinned).unwrap_or(rest.len()).max(1);
            let span;
            (span, rest) = rest.split_at_mut(length);
            let heavy = span.iter().any(|s| matches!(s, Stage::Batch(b) if b.wants_pool()));
            // SAFETY: the stages were built from these nodes, `begin` and each span leave the
            // engine valid, and the argument is borrowed until this function returns.
            let run = || unsafe { run_span(span, engine, state, argument, &mut errors) };
            if let Err(error) = in_pool_if(heavy, run) {
                errors.push(error);
                return RunError::first_of(errors);
            }
        }
        engine.end();
        RunError::first_of(errors)
    }

    /// The systems in running order; none until the schedule has been initialised or run.
    pub fn systems(&self) -> impl Iterator<Item = SystemInfo<'_>> {
        let order = self.stages.iter().flatten().flat_map(|stage| match stage {
            Stage::Batch(batch) => &batch.order[..],
            Stage::Alone(node, _) => std::slice::from_ref(node),
            Stage::Sync(_) => &[],
        });
        order.filter_map(|&node| SystemInfo::of(&self.engine.nodes[node]))
    }

    /// Draws the schedule in Graphviz's DOT language, with its sync points and the reason for each
    /// link. Fails as [`initialize`](Self::initialize) does.
    pub fn to_dot(&mut self, state: &mut S) -> Result<String, RunError> {
        self.initialize(state)?;
        Ok(inspect::dot(&self.engine.nodes, self.stages.as_deref().unwrap_or_default()))
    }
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
/// The stages were built from the engine's nodes, the engine is valid for `state`, the argument is
/// live, and if a node is pinned this is the calling thread.
unsafe fn run_span<S: State>(
    span: &mut [Stage],
    engine: &mut Engine<S>,
    state: &mut S,
    argument: Argument,
    errors: &mut Vec<RunError>,
) -> Result<(), RunError> {
    for stage in span {
        match stage {
            // SAFETY: `stages::build` links conflicts, and keeps exclusive and pinned nodes out.
            Stage::Batch(batch) => unsafe {
                batch.run(&mut engine.nodes, Context { state, argument }, errors);
            },
            Stage::Alone(node, sampler) => {
                // SAFETY: passed on from the caller.
                errors.extend(unsafe { engine.run_alone(*node, sampler, state, argument) }.err());
                engine.revalidate(state)?;
            }
            Stage::Sync(pending) => engine.sync(pending, state)?,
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
        let systems = self.engine.nodes.iter().filter(|node| node.is_system);
        f.debug_list().entries(systems.map(|node| &node.name)).finish()
    }
}
