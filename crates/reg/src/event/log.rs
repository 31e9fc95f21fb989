//! A queue's entries and windows: the part of it that rewinds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::batches::{Batch, Batches};
use super::retention::{Clock, MAX_AGE, MAX_BACKLOG, MAX_BATCH, MIN_AGE, RunStart, Windows};

/// Entries in the order sent, numbered from the start of the world.
#[derive(Debug)]
pub(super) struct Log<T> {
    pub(super) sealed: Batches<T>,
    /// What was sent since the last run began.
    open: Vec<T>,
    /// The number of the first of those.
    open_first: u64,
    /// The timeline of those. Each restore starts another.
    timeline: u64,
    pub(super) windows: Windows,
}

impl<T> Log<T> {
    /// An empty log, whose next entry gets the number `first`.
    pub(super) fn starting_at(first: u64) -> Self {
        static TIMELINES: AtomicU64 = AtomicU64::new(0);
        Self {
            sealed: Batches::new(),
            open: Vec::new(),
            open_first: first,
            timeline: TIMELINES.fetch_add(1, Relaxed),
            windows: Windows { steps: first, frames: first },
        }
    }

    /// A log of another timeline that goes on from this one. `clone` copies the open entries, which
    /// were sent at `now`; all others are shared.
    pub(super) fn branch(&self, now: Clock, clone: impl Fn(&T) -> Option<T>) -> Option<Self> {
        let mut sealed = self.sealed.share();
        if !self.open.is_empty() {
            let items = self.open.iter().map(clone).collect::<Option<_>>()?;
            sealed.push(Batch {
                first: self.open_first,
                sent: now,
                timeline: self.timeline,
                items,
            });
        }
        Some(Self { sealed, windows: self.windows, ..Self::starting_at(self.end()) })
    }

    #[inline]
    pub(super) fn push(&mut self, item: T) {
        if self.open.len() == MAX_BATCH {
            self.overflow();
        }
        self.open.push(item);
    }

    #[cold]
    fn overflow(&mut self) {
        self.open_first += MAX_BATCH as u64 / 2;
        self.windows = Windows { steps: self.open_first, frames: self.open_first };
        self.open.drain(..MAX_BATCH / 2);
        self.sealed.drop_before(self.open_first);
    }

    /// The number of the oldest entry that is still in memory, which may be in neither window.
    pub(super) fn oldest(&self) -> u64 {
        self.sealed.oldest().map_or(self.open_first, |batch| batch.first)
    }

    /// The number that the next entry will get.
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.open_first + self.open.len() as u64
    }

    /// Whether no entry is in memory.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty() && self.sealed.is_empty()
    }

    /// The sealed batch that holds entry `number`, if one does.
    #[inline]
    pub(super) fn batch_of(&self, number: u64) -> Option<&Arc<Batch<T>>> {
        if number < self.open_first {
            self.sealed.last_where(|it| it.first <= number)
        } else {
            None
        }
    }

    /// Entry `number`, and those that follow it in the same batch.
    #[inline]
    pub(super) fn rest_of_batch(&self, number: u64) -> &[T] {
        match self.batch_of(number) {
            Some(batch) => &batch.items[(number - batch.first) as usize..],
            None => &self.open[(number - self.open_first) as usize..],
        }
    }

    /// The entries from `number` on.
    pub(super) fn entries_from(&self, mut number: u64) -> impl Iterator<Item = &T> {
        let batches = std::iter::from_fn(move || {
            let rest = (number < self.end()).then(|| self.rest_of_batch(number))?;
            number += rest.len() as u64;
            Some(rest)
        });
        batches.flatten()
    }

    /// Closes the open batch, whose entries were `sent` then. Tells whether it had any.
    pub(super) fn seal(&mut self, sent: Clock) -> bool {
        let had_entries = !self.open.is_empty();
        if had_entries {
            let (first, timeline) = (self.open_first, self.timeline);
            self.open_first = self.end();
            self.open = self.sealed.push(Batch {
                first,
                sent,
                timeline,
                items: std::mem::take(&mut self.open),
            });
        }
        had_entries
    }

    /// The end of the entries that more than `age` runs have begun since, as `count` counts them.
    pub(super) fn end_of_older(&self, age: u64, now: Clock, count: fn(Clock) -> u64) -> u64 {
        let is_older = |batch: &Batch<T>| count(batch.sent).saturating_add(age) < count(now);
        self.sealed.last_where(is_older).map_or(0, |batch| batch.end())
    }

    /// Seals what was sent before this run, and moves the windows past what has expired.
    pub(super) fn begin_run(&mut self, run: &RunStart<'_>) {
        let has_grown = self.seal(run.before);
        let over_backlog = self.end().saturating_sub(MAX_BACKLOG);
        let moved = |first: u64, count: fn(Clock) -> u64, all_cursors| {
            let old = self.end_of_older(MIN_AGE, run.now, count);
            if old <= first {
                return first;
            }
            let unheld = (run.slowest)(all_cursors).max(over_backlog);
            match unheld < old {
                true => first.max(unheld).max(self.end_of_older(MAX_AGE, run.now, count)),
                false => old,
            }
        };
        let Windows { mut steps, frames: earlier } = self.windows;
        let mut frames = moved(earlier, |clock| clock.runs, true);
        if let Some(began) = run.tick_began.filter(|_| frames > earlier) {
            let before_tick = self.sealed.last_where(|batch| batch.sent.runs < began);
            frames = frames.min(before_tick.map_or(0, |batch| batch.end())).max(earlier);
        }
        if run.now.steps > run.before.steps {
            steps = moved(steps, |clock| clock.steps, false);
        } else if has_grown {
            // No step ages the entries of a paused app, so its frames must not add to them for ever.
            steps = steps.max(frames.min(over_backlog));
        }
        self.windows = Windows { steps, frames };
    }

    /// The number of the first entry that is not the very same in both logs. Entries that either
    /// has dropped count as the same.
    pub(super) fn parts_from(&self, other: &Self) -> u64 {
        let timeline =
            |log: &Self, number| log.batch_of(number).map_or(log.timeline, |it| it.timeline);
        let mut differs = self.end().min(other.end());
        let mut same = self.oldest().max(other.oldest()).min(differs);
        while same < differs {
            let middle = same.midpoint(differs);
            if timeline(self, middle) == timeline(other, middle) {
                same = middle + 1;
            } else {
                differs = middle;
            }
        }
        differs
    }
}
