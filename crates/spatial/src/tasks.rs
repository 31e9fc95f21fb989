//! Running independent tasks, on the current rayon pool if there is one.

/// Calls `work` for each task. One task alone runs on the calling thread.
pub(crate) fn run_tasks<T: Send>(tasks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    let mut tasks = tasks.peekable();
    let Some(first) = tasks.next() else { return };
    #[cfg(feature = "parallel")]
    if tasks.peek().is_some() && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;

        let tasks: Vec<T> = std::iter::once(first).chain(tasks).collect();
        // Each task can be stolen alone, so that no thread waits for another to finish a long run.
        return tasks.into_par_iter().with_max_len(1).for_each(&work);
    }
    work(first);
    tasks.for_each(work);
}
