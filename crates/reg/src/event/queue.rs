//! One queue: its log, which rewinds, and its presentation readers, which do not.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use shoal_comp::Descriptor;
use shoal_ids::Entity;

use super::audience::Audience;
use super::log::Log;
use super::retention::{Clock, MAX_AGE, MAX_BACKLOG, RunStart, Windows};

pub(super) struct Queue<T> {
    pub(super) log: Log<T>,
    audiences: Vec<Weak<Mutex<Audience<T>>>>,
    /// The end of the entries that no rollback will undo, if the world's steps await confirmation.
    pub(super) confirmed: Option<u64>,
}

/// How a queue's log comes to be replaced.
#[derive(Clone, Copy)]
pub(super) enum Replacement {
    /// By a restore, which sets the clock from one time to another.
    Restore { from: Clock, to: Clock },
    /// By a log that is unrelated, and so all new to presentation.
    Load,
}

impl<T: Send + Sync + 'static> Queue<T> {
    pub(super) fn new(log: Log<T>) -> Self {
        Self { log, audiences: Vec::new(), confirmed: None }
    }

    /// Adds a reader that does not rewind.
    pub(super) fn add_audience(&mut self, confirmed_only: bool) -> Arc<Mutex<Audience<T>>> {
        let unconfirmed = self.confirmed.filter(|_| confirmed_only).unwrap_or(u64::MAX);
        let start = self.log.windows.frames.min(unconfirmed).max(self.log.oldest());
        let audience = Arc::new(Mutex::new(Audience::new(start, confirmed_only)));
        self.audiences.retain(|audience| audience.strong_count() > 0);
        self.audiences.push(Arc::downgrade(&audience));
        audience
    }

    fn each_audience(
        audiences: &[Weak<Mutex<Audience<T>>>],
        mut visit: impl FnMut(&mut Audience<T>),
    ) {
        audiences.iter().filter_map(Weak::upgrade).for_each(|audience| visit(&mut lock(&audience)));
    }
}

/// The lock is never contended: a queue takes it only while the world is borrowed exclusively.
pub(super) fn lock<T>(audience: &Mutex<Audience<T>>) -> MutexGuard<'_, Audience<T>> {
    audience.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A [`Queue`] of any type.
pub(super) trait AnyQueue: Any + Send + Sync {
    /// Drops what has expired, and tells whether any entry is left.
    fn begin_run(&mut self, run: &RunStart<'_>) -> bool;

    /// A queue with the same log at `now`, unless it has events that `descriptor` cannot clone.
    fn branch(&self, descriptor: &Descriptor, now: Clock) -> Option<Box<dyn AnyQueue>>;

    /// The number of the next entry, if that is all there is to a restore: the log is empty, and
    /// there is no presentation reader to tell.
    fn quiet_end(&self) -> Option<u64>;

    /// Adds an entry, which is of this queue's type.
    fn push_any(&mut self, entry: Box<dyn Any>);

    /// An empty queue of this type.
    fn emptied(&self) -> Box<dyn AnyQueue>;

    /// Swaps logs with `other`, which is of this type, and tells the presentation readers.
    fn replace_log(&mut self, other: &mut dyn AnyQueue, how: Replacement);

    /// Has the entries wait for the presentation readers' next runs, however long a replay is.
    fn await_audiences(&mut self);

    /// Confirms the entries that `past` shares with this queue, or none yet if it is absent.
    fn confirm(&mut self, past: Option<&dyn AnyQueue>);

    /// Counts every entry as confirmed, from now on.
    fn confirm_all(&mut self);

    /// Takes every entry out of the readers' reach, and gives the number of the next.
    fn discard(&mut self, now: Clock) -> u64;

    #[cfg(feature = "persist")]
    fn saved(&self) -> &dyn super::save::SavedLog;
}

impl<T: Send + Sync + 'static> AnyQueue for Queue<T> {
    fn begin_run(&mut self, run: &RunStart<'_>) -> bool {
        if self.log.is_empty() {
            return false;
        }
        self.log.begin_run(run);
        // Entries outside both windows stay while a presentation reader may need them: to read, or
        // to know a replayed event for one that it was given.
        let Windows { steps, frames } = self.log.windows;
        let mut needed = self.confirmed.unwrap_or(u64::MAX);
        Self::each_audience(&self.audiences, |audience| {
            needed = needed.min(if audience.is_awaited { audience.next } else { u64::MAX });
            needed = needed.min(self.confirmed.or(run.may_rewind.then_some(0)).unwrap_or(u64::MAX));
        });
        if needed < steps.min(frames) {
            let too_old = self.log.end_of_older(MAX_AGE, run.now, |clock| clock.steps);
            needed = needed.max(too_old).max(self.log.end().saturating_sub(MAX_BACKLOG));
        }
        self.log.sealed.drop_before(needed.min(steps).min(frames));
        !self.log.is_empty()
    }

    fn quiet_end(&self) -> Option<u64> {
        (self.log.is_empty() && self.audiences.is_empty()).then(|| self.log.end())
    }

    fn push_any(&mut self, entry: Box<dyn Any>) {
        self.log.push(*entry.downcast().expect("a slot keeps its type"));
    }

    fn branch(&self, descriptor: &Descriptor, now: Clock) -> Option<Box<dyn AnyQueue>> {
        if let Some(removals) = (self as &dyn Any).downcast_ref::<Queue<Entity>>() {
            return Some(Box::new(Queue::new(removals.log.branch(now, |entity| Some(*entity))?)));
        }
        // Sealed events are shared, not cloned. A snapshot that failed only between two runs would
        // hide the mistake, so a pending event of any age needs `Clone`.
        if !descriptor.is_cloneable() && self.log.end() > self.log.windows.frames {
            return None;
        }
        Some(Box::new(Self::new(self.log.branch(now, |event| descriptor.clone_value(event))?)))
    }

    fn emptied(&self) -> Box<dyn AnyQueue> {
        Box::new(Self::new(Log::starting_at(0)))
    }

    fn replace_log(&mut self, other: &mut dyn AnyQueue, how: Replacement) {
        let other: &mut Self =
            (other as &mut dyn Any).downcast_mut().expect("a slot keeps its type");
        std::mem::swap(&mut self.log, &mut other.log);
        let (new, old) = (&self.log, &mut other.log);
        match how {
            Replacement::Restore { .. }
                if self.audiences.is_empty() && self.confirmed.is_none() => {}
            Replacement::Restore { from, to } => {
                old.seal(from);
                let fork = new.parts_from(old);
                self.confirmed = self.confirmed.map(|confirmed| confirmed.min(fork));
                Self::each_audience(&self.audiences, |audience| {
                    audience.rewind(old, fork, to.steps)
                });
            }
            Replacement::Load => {
                self.confirmed = self.confirmed.map(|_| new.end());
                Self::each_audience(&self.audiences, |audience| {
                    *audience = Audience::new(new.windows.frames, audience.is_awaited);
                });
            }
        }
    }

    fn await_audiences(&mut self) {
        Self::each_audience(&self.audiences, |audience| audience.is_awaited = true);
    }

    fn confirm(&mut self, past: Option<&dyn AnyQueue>) {
        let past = past.and_then(|past| (past as &dyn Any).downcast_ref::<Self>());
        let shared = past.map_or(0, |past| self.log.parts_from(&past.log));
        self.confirmed = self.confirmed.max(Some(shared));
    }

    fn confirm_all(&mut self) {
        self.confirmed = None;
    }

    fn discard(&mut self, now: Clock) -> u64 {
        let end = self.log.end();
        self.log.seal(now);
        self.log.windows = Windows { steps: end, frames: end };
        Self::each_audience(&self.audiences, |audience| {
            *audience = Audience::new(end, audience.is_awaited)
        });
        self.log.sealed.drop_before(end);
        end
    }

    #[cfg(feature = "persist")]
    fn saved(&self) -> &dyn super::save::SavedLog {
        &self.log
    }
}
