//! The queue through which the server's thread has work done on the game's.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{mem, panic};

use shoal_app::App;
use shoal_reg::World;
use tokio::sync::oneshot;

use crate::refusal::{Code, Refusal};
use crate::session::Session;

/// A game that takes no turn for this long is reported as stopped.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_WAITING: usize = 64;
/// How many items are worked through between two readings of the clock.
const SLICE: usize = 256;

/// The game, as the server's handlers see it.
#[derive(Clone)]
pub(crate) struct Game(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    is_read_only: bool,
    title: String,
    /// Tells this run of the program from others.
    run: String,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    /// How often the game has looked for jobs.
    turns: u64,
    is_serving: bool,
}

struct Job {
    /// Is given the time by which to stop, and says whether it has finished.
    work: Box<dyn FnMut(&mut App, &mut Session, Instant) -> bool + Send>,
    /// Dangles once nobody waits for the answer.
    waiter: Weak<()>,
}

impl Game {
    pub(crate) fn new(is_read_only: bool, title: String, run: String) -> Self {
        Self(Arc::new(Shared { queue: Mutex::default(), is_read_only, title, run }))
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.0.is_read_only
    }

    pub(crate) fn title(&self) -> &str {
        &self.0.title
    }

    pub(crate) fn run(&self) -> &str {
        &self.0.run
    }

    /// Calls `work` between two steps.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App, &Session) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let mut work = Some(work);
        self.read_until(move |app, session, _| Some(work.take()?(app, session))).await
    }

    /// Calls `work` once a turn, with the time by which to stop, until it gives an answer.
    pub(crate) async fn read_until<T: Send + 'static>(
        &self,
        mut work: impl FnMut(&App, &Session, Instant) -> Option<Result<T, Refusal>> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(move |app, session, deadline| {
            // Looking must not bring the game down, even if a `Debug` or `Serialize` of its own panics.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(app, session, deadline)));
            outcome.unwrap_or_else(|_| Some(Err(Refusal::panicked())))
        })
        .await
    }

    /// Maps and filters `items` over as many turns as the budget makes it take.
    pub(crate) async fn filter_map<I: Send + 'static, T: Send + 'static>(
        &self,
        items: Vec<I>,
        mut work: impl FnMut(&World, I) -> Option<T> + Send + 'static,
    ) -> Result<Vec<T>, Refusal> {
        let (mut done, mut items) = (Vec::with_capacity(items.len()), items.into_iter());
        self.read_until(move |app, _, deadline| {
            loop {
                done.extend(items.by_ref().take(SLICE).filter_map(|item| work(app.world(), item)));
                if items.len() == 0 {
                    return Some(Ok(mem::take(&mut done)));
                } else if Instant::now() >= deadline {
                    return None;
                }
            }
        })
        .await
    }

    /// Has the next runs of every phase timed. That changes no state, so read-only mode allows it.
    pub(crate) async fn time_systems(&self, runs: u32) -> Result<(), Refusal> {
        self.submit(move |app, _, _| {
            for phase in Vec::from_iter(app.schedules().map(|(phase, _)| phase)) {
                app.schedule_mut(phase).time_next_runs(runs);
            }
            Some(Ok(()))
        })
        .await
    }

    /// The only way in which a request gets to change the game, and so where read-only mode is kept.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut App, &mut Session) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        if self.is_read_only() {
            return Err(Refusal::new(Code::ReadOnly, "the explorer is read-only"));
        }
        let mut work = Some(work);
        self.submit(move |app, session, _| Some(work.take()?(app, session))).await
    }

    async fn submit<T: Send + 'static>(
        &self,
        mut work: impl FnMut(&mut App, &mut Session, Instant) -> Option<Result<T, Refusal>>
        + Send
        + 'static,
    ) -> Result<T, Refusal> {
        let (sender, mut answer) = oneshot::channel();
        let (mut sender, waiter) = (Some(sender), Arc::new(()));
        let work = Box::new(move |app: &mut App, session: &mut Session, deadline| {
            let Some(outcome) = work(app, session, deadline) else { return false };
            _ = sender.take().map(|sender| sender.send(outcome));
            true
        });
        let mut turns = self.push(Job { work, waiter: Arc::downgrade(&waiter) })?;
        loop {
            if let Ok(outcome) = tokio::time::timeout(PATIENCE, &mut answer).await {
                return outcome.unwrap_or_else(|_| Err(Refusal::panicked()));
            }
            let queue = self.queue();
            if mem::replace(&mut turns, queue.turns) == queue.turns && !queue.is_serving {
                // Dropped under the lock, so that an edit which is reported as not made never is.
                drop(waiter);
                let message =
                    "the game has stopped taking steps, so the request was not carried out";
                return answer
                    .try_recv()
                    .unwrap_or_else(|_| Err(Refusal::new(Code::Stopped, message)));
            }
        }
    }

    /// Gives the number of turns so far.
    fn push(&self, job: Job) -> Result<u64, Refusal> {
        let mut queue = self.queue();
        queue.jobs.retain(Job::is_awaited);
        if queue.jobs.len() >= MAX_WAITING {
            let message = format!("{MAX_WAITING} requests are already waiting for the game");
            return Err(Refusal::new(Code::TooMany, message));
        }
        queue.jobs.push_back(job);
        Ok(queue.turns)
    }

    /// Notes that the game is alive, and says whether it has anything to do.
    pub(crate) fn take_turn(&self) -> bool {
        let mut queue = self.queue();
        queue.turns += 1;
        !queue.jobs.is_empty()
    }

    /// Gives each waiting job one go until the deadline passes. The first gets its go whatever the time.
    pub(crate) fn serve(&self, app: &mut App, session: &mut Session, deadline: Instant) {
        let count = {
            let mut queue = self.queue();
            queue.is_serving = true;
            queue.jobs.len()
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for _ in 0..count {
                let Some(mut job) = self.queue().jobs.pop_front() else { break };
                session.types.refresh(app.world());
                if job.is_awaited() && !(job.work)(app, session, deadline) {
                    self.queue().jobs.push_back(job);
                }
                if Instant::now() >= deadline {
                    break;
                }
            }
        }));
        let mut queue = self.queue();
        (queue.is_serving, queue.turns) = (false, queue.turns + 1);
        drop(queue);
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic));
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Job {
    fn is_awaited(&self) -> bool {
        self.waiter.strong_count() > 0
    }
}

/// Does long work that needs no game, and holds up neither the game nor other requests.
pub(crate) async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Refusal::panicked()))
}
