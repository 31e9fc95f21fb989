//! Systems that run with no sync point between them, and the choice of threads for them.

use std::sync::atomic::AtomicU32;

use crate::cost::{LapTimer, Sampler};
use crate::node::Node;
use crate::{Context, RunError, State, SystemWork};

/// Overlap must save this many nanoseconds to pay for waking the pool.
const WORTH_THE_POOL: u64 = 100_000;

/// Tasks in their fixed order, with edges wherever that order can be observed.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) tasks: Vec<Task>,
    /// The nodes of the tasks that have one.
    pub(crate) order: Vec<usize>,
    pub(crate) sampler: Sampler,
    /// The nanoseconds that unlimited threads would save.
    gain: u64,
}

pub(crate) struct Task {
    /// `None` for the start or end of a set, which only passes order on.
    pub(crate) node: Option<usize>,
    pub(crate) successors: Vec<usize>,
    pub(crate) predecessors: u32,
    /// Predecessors that have not finished in this run.
    #[cfg_attr(not(feature = "parallel"), allow(dead_code))]
    pub(crate) waiting: AtomicU32,
    pub(crate) cost: u64,
    /// When the task could start, given unlimited threads.
    start: u64,
}

impl Batch {
    pub(crate) fn push(&mut self, node: Option<usize>) -> usize {
        self.order.extend(node);
        let (successors, waiting) = (Vec::new(), AtomicU32::new(0));
        self.tasks.push(Task { node, successors, predecessors: 0, waiting, cost: 0, start: 0 });
        self.tasks.len() - 1
    }

    /// Makes the newest task wait for an earlier one.
    pub(crate) fn wait_for(&mut self, earlier: usize) {
        let newest = self.tasks.len() - 1;
        if earlier != newest && self.tasks[earlier].successors.last() != Some(&newest) {
            self.tasks[earlier].successors.push(newest);
            self.tasks[newest].predecessors += 1;
        }
    }

    #[inline]
    pub(crate) fn wants_pool(&self) -> bool {
        #[cfg(feature = "parallel")]
        let threads = rayon::current_num_threads;
        #[cfg(not(feature = "parallel"))]
        let threads = || 1;
        self.gain > WORTH_THE_POOL && threads() > 1
    }

    /// Runs every task, adding failures to `errors` in task order.
    ///
    /// # Safety
    /// The nodes are initialised on this state, and nothing else uses either. No node is listed
    /// twice or is exclusive, conflicting ones have an edge between them, and the argument is live. A pinned node
    /// is alone in its batch, and this is then the calling thread.
    pub(crate) unsafe fn run<S: State>(
        &mut self,
        nodes: &mut [Node<S>],
        context: Context<'_, S>,
        errors: &mut Vec<RunError>,
    ) {
        if context.state.is_watched() {
            // SAFETY: passed on from the caller.
            return unsafe { self.run_watched(nodes, context, errors) };
        }
        #[cfg(feature = "parallel")]
        if self.wants_pool() {
            // SAFETY: passed on from the caller; a batch of one node never gains from the pool.
            unsafe { crate::parallel::run(&mut self.tasks, nodes, context, errors) };
            return self.estimate(nodes);
        }
        let mut timer = self.sampler.due().then(LapTimer::start);
        for &index in &self.order {
            // SAFETY: passed on from the caller, and the nodes run one at a time.
            if let Err(error) = unsafe { nodes[index].run(nodes, context) } {
                errors.push(error);
            }
            if let Some(timer) = &mut timer
                && nodes[index].cost.record(timer.lap())
            {
                self.sampler.sample_next_run();
            }
        }
        if timer.is_some() {
            self.estimate(nodes);
        }
    }

    /// Runs the tasks one at a time, and tells the state of each system.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[cold]
    unsafe fn run_watched<S: State>(
        &self,
        nodes: &[Node<S>],
        context: Context<'_, S>,
        errors: &mut Vec<RunError>,
    ) {
        for node in self.order.iter().map(|&index| &nodes[index]) {
            let end = node.is_system.then(|| SystemWork::start(context.state, &node.name, false));
            // SAFETY: passed on from the caller. The nodes run one at a time, and the watcher reads the
            // state only while none does.
            errors.extend(unsafe { node.run(nodes, context) }.err());
            end.into_iter().for_each(|end| context.state.watch(end));
        }
    }

    /// Sets the gain to the total time less the longest path.
    fn estimate<S>(&mut self, nodes: &[Node<S>]) {
        let (mut total, mut longest) = (0, 0);
        for index in 0..self.tasks.len() {
            let (done, later) = self.tasks.split_at_mut(index + 1);
            let task = &mut done[index];
            task.cost = task.node.and_then(|node| nodes[node].cost.estimate()).unwrap_or(0);
            let end = std::mem::take(&mut task.start) + task.cost;
            for successor in &task.successors {
                let start = &mut later[successor - index - 1].start;
                *start = end.max(*start);
            }
            total += task.cost;
            longest = end.max(longest);
        }
        self.gain = total - longest;
    }
}
