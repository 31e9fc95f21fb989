//! The systems of a schedule or plan, and what keeps them valid for the state that they run on.

use std::collections::HashMap;
use std::sync::Arc;

use crate::cost::{LapTimer, Sampler};
use crate::node::{KeySource, Node};
use crate::param::Argument;
use crate::{Role, RunError, RunErrorKind, State, SystemWork};

pub(crate) struct Executor<S> {
    pub(crate) nodes: Vec<Node<S>>,
    /// The schedule's given name, or else, from the first run on, the name of its first system.
    name: Option<String>,
    /// Whether the user gave the name.
    named: bool,
    pub(crate) role: Role,
    /// Whether a run is only a part of a step or frame, which another schedule begins.
    pub(crate) is_part: bool,
    /// Whether some node has yet to be initialised.
    pub(crate) stale: bool,
    /// Whether a run began and has not ended, as after a panic.
    running: bool,
    /// The id and epoch of the state that the nodes were made ready for.
    ready_for: Option<(u64, u64)>,
    /// How many systems of each name and scope have been given a key.
    occurrences: HashMap<(String, Option<u64>), u32>,
    /// The state holds a weak reference to this, to learn when the schedule is dropped.
    alive: Arc<()>,
}

impl<S: State> Executor<S> {
    pub(crate) fn new(name: Option<String>) -> Self {
        Self {
            nodes: Vec::new(),
            named: name.is_some(),
            name,
            role: Role::Step,
            is_part: false,
            stale: true,
            running: false,
            ready_for: None,
            occurrences: HashMap::new(),
            alive: Arc::new(()),
        }
    }

    pub(crate) fn rename(&mut self, name: String) {
        (self.name, self.named) = (Some(name), true);
    }

    pub(crate) fn push(&mut self, node: Node<S>) -> usize {
        self.stale = true;
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Takes out the nodes of `scope`. Systems that are added to that scope again get the same keys.
    pub(crate) fn remove_scope(&mut self, scope: u64) -> Vec<Node<S>> {
        self.occurrences.retain(|(_, of), _| *of != Some(scope));
        self.nodes.extract_if(.., |node| node.scope == Some(scope)).collect()
    }

    /// Whether [`init`](Self::init) is needed, which may change what the nodes declare.
    #[inline]
    pub(crate) fn needs_init(&self, state: &S) -> bool {
        self.stale || self.ready_for.is_none_or(|(id, _)| id != state.id())
    }

    pub(crate) fn init(&mut self, state: &mut S) -> Result<(), RunError> {
        self.stale = true;
        let id = state.id();
        if self.ready_for.is_none_or(|(bound, _)| bound != id) {
            self.nodes.iter_mut().for_each(Node::reset);
            self.ready_for = Some((id, state.epoch()));
        }
        let Some(first) = self.nodes.iter().find(|node| node.is_system) else {
            // Nothing can run, and there may be no name yet for the keys of sets' conditions.
            self.stale = false;
            return Ok(());
        };
        let name = self.name.get_or_insert_with(|| first.name.clone());
        let role = self.role;
        let schedule =
            role.has_keys().then(|| (&**name, state.enrol(name, &self.alive, self.named)));
        let mut issue = |name: &str, scope| {
            let count = self.occurrences.entry((name.to_owned(), scope)).or_default();
            std::mem::replace(count, *count + 1)
        };
        // A struct system's own set-up could swap the state, or panic having done so.
        let bound = self.ready_for.take();
        for node in &mut self.nodes {
            if !node.init(state, &mut KeySource { role, schedule, issue: &mut issue }) {
                return Err(state_replaced());
            }
        }
        (self.ready_for, self.stale) = (bound, false);
        Ok(())
    }

    /// Starts a run. Work that a panicked run had deferred is dropped, so that it never applies late.
    #[inline]
    pub(crate) fn begin(&mut self, state: &mut S) -> Result<(), RunError> {
        // Refreshing comes first, as initialising does, so that a replay repeats a first run.
        self.begin_call(state)?;
        match self.role {
            Role::Step | Role::Frame if self.is_part => {}
            Role::Step => state.begin_run(),
            Role::Frame => state.begin_frame(),
            Role::Startup => self.nodes.iter_mut().for_each(|node| node.refresh(state)),
            Role::Presentation | Role::Once => {}
        }
        self.revalidate(state)
    }

    /// Starts a run that the state does not hear of, as for a system that another one calls.
    #[inline]
    pub(crate) fn begin_call(&mut self, state: &mut S) -> Result<(), RunError> {
        if std::mem::replace(&mut self.running, true) {
            self.nodes.iter_mut().for_each(Node::discard);
        }
        self.revalidate(state)
    }

    #[inline]
    pub(crate) fn end(&mut self) {
        self.running = false;
    }

    /// Refreshes the parameters if the contents of the state were replaced. Call it after any code
    /// that had `&mut S`, before another system runs.
    #[inline]
    pub(crate) fn revalidate(&mut self, state: &mut S) -> Result<(), RunError> {
        let now = (state.id(), state.epoch());
        if self.ready_for != Some(now) {
            if self.ready_for.is_none_or(|(id, _)| id != now.0) {
                return Err(state_replaced());
            }
            self.nodes.iter_mut().for_each(|node| node.refresh(state));
            self.ready_for = Some(now);
        }
        Ok(())
    }

    /// Applies the deferred work of `pending`, in that order.
    pub(crate) fn sync(&mut self, pending: &[usize], state: &mut S) -> Result<(), RunError> {
        pending.iter().try_for_each(|&node| {
            self.apply(node, state);
            self.revalidate(state)
        })
    }

    /// Applies one node's deferred work. The caller revalidates afterwards.
    #[inline]
    pub(crate) fn apply(&mut self, index: usize, state: &mut S) {
        let node = &mut self.nodes[index];
        let name = state.is_watched().then(|| node.name.clone());
        let end = name.as_deref().map(|name| SystemWork::start(state, name, true));
        node.apply(state);
        end.into_iter().for_each(|end| state.watch(end));
    }

    /// Runs one node with nothing beside it. The caller revalidates afterwards.
    ///
    /// # Safety
    /// The executor is initialised and valid for `state`, the argument is live, and a pinned node is
    /// on the calling thread.
    pub(crate) unsafe fn run_alone(
        &mut self,
        index: usize,
        sampler: &mut Sampler,
        state: &mut S,
        argument: Argument,
    ) -> Result<(), RunError> {
        let watched = state.is_watched() && self.nodes[index].is_system;
        let end = watched.then(|| SystemWork::start(state, &self.nodes[index].name, false));
        let timer = sampler.due().then(LapTimer::start);
        // SAFETY: passed on from the caller; the nodes and the state are borrowed exclusively.
        let result = unsafe { self.nodes[index].run_alone(&self.nodes, state, argument) };
        if let Some(mut timer) = timer
            && self.nodes[index].cost.record(timer.lap())
        {
            sampler.sample_next_run();
        }
        end.into_iter().for_each(|end| state.watch(end));
        result
    }
}

#[cold]
fn state_replaced() -> RunError {
    let message = "the state was swapped for another while its systems ran; swap it between runs";
    RunError::new(RunErrorKind::Replaced, message.to_owned())
}
