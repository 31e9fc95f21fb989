//! Runs a batch on the current rayon pool, each task as soon as its predecessors are done.

use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Mutex, PoisonError};

use rayon::Scope;

use crate::batch::Task;
use crate::cost::LapTimer;
use crate::node::Node;
use crate::{Context, RunError};

/// A task of fewer nanoseconds than this is not worth handing to another thread.
const WORTH_A_THREAD: u64 = 2_000;

/// # Safety
/// As for [`Batch::run`](crate::batch::Batch::run), and no node is pinned.
pub(crate) unsafe fn run<S: Sync>(
    tasks: &mut [Task],
    nodes: &[Node<S>],
    context: Context<'_, S>,
    errors: &mut Vec<RunError>,
) {
    for task in &mut *tasks {
        debug_assert!(task.node.is_none_or(|node| !nodes[node].pinned));
        *task.waiting.get_mut() = task.predecessors;
    }
    let run = Run { tasks, nodes, context, errors: Mutex::default() };
    rayon::scope(|scope| {
        let roots = (0..run.tasks.len()).filter(|&task| run.tasks[task].predecessors == 0);
        run.work_through(scope, roots.collect());
    });
    let mut failures = run.errors.into_inner().unwrap_or_else(PoisonError::into_inner);
    failures.sort_by_key(|&(task, _)| task);
    errors.extend(failures.into_iter().map(|(_, error)| error));
}

struct Run<'a, S> {
    tasks: &'a [Task],
    nodes: &'a [Node<S>],
    context: Context<'a, S>,
    errors: Mutex<Vec<(usize, RunError)>>,
}

impl<S: Sync> Run<'_, S> {
    /// Runs the `ready` tasks and those that they free. No thread ever blocks on another here.
    fn work_through<'s>(&'s self, scope: &Scope<'s>, mut ready: Vec<usize>) {
        while let Some(index) = ready.pop() {
            let task = &self.tasks[index];
            // Light tasks may free heavy ones, so this thread keeps only its last heavy task.
            if task.cost >= WORTH_A_THREAD && !ready.is_empty() {
                scope.spawn(move |scope| self.work_through(scope, vec![index]));
                continue;
            }
            if let Some(node) = task.node {
                let node = &self.nodes[node];
                let mut timer = LapTimer::start();
                // SAFETY: a task becomes ready once, after every task that conflicts with it and
                // comes earlier; later ones wait for it. The caller of `run` vouches for the rest.
                let result = unsafe { node.run(self.nodes, self.context) };
                node.cost.record(timer.lap());
                if let Err(error) = result {
                    self.errors.lock().unwrap_or_else(PoisonError::into_inner).push((index, error));
                }
            }
            let freed = |&&next: &&usize| self.tasks[next].waiting.fetch_sub(1, AcqRel) == 1;
            ready.extend(task.successors.iter().filter(freed));
        }
    }
}
