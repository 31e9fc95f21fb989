//! A system's place in a queue, shared by the readers of events and of removals.

use std::sync::{Arc, Mutex};

use shoal_orch::{Role, Setup};

use super::audience::Audience;
use super::log::Log;
use super::queue::{Queue, lock};
use crate::World;
use crate::change::Cursor;

/// Which of a queue's entries a reader asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Those that are buffered at its first run, and all later ones.
    Buffered,
    /// Those that come after its first run.
    Later,
    /// As `Buffered`, but each only once its step is confirmed.
    Confirmed,
}

/// A system's place in a queue of `T`s.
pub struct Place<T> {
    slot: usize,
    wanted: Wanted,
    keeper: Keeper<T>,
    /// During a run: the number of the next entry to read, and how many were lost.
    next: u64,
    missed: u64,
    /// During a run: the numbers of the entries that a replay repeated, in order.
    withheld: Vec<u64>,
}

/// What keeps a reader's place between runs.
enum Keeper<T> {
    /// A cursor in the steps' window.
    Step(Cursor),
    /// A cursor in the frames' window.
    Frame(Cursor),
    Presentation(Arc<Mutex<Audience<T>>>),
}

impl<T: Send + Sync + 'static> Place<T> {
    pub(super) fn new(world: &mut World, setup: &mut Setup, slot: usize, wanted: Wanted) -> Self {
        let keeper = if setup.role() == Role::Presentation || wanted == Wanted::Confirmed {
            world.queues.activate(slot, super::storage::Activity::UntilEmpty);
            let queue = world.queues.slots[slot].get_mut();
            Keeper::Presentation(queue.add_audience(wanted == Wanted::Confirmed))
        } else {
            let scene = setup.scope().and_then(|scope| world.scenes().with_scope(scope));
            let (of, definition) = (&world.queues.slots[slot], scene.map(|it| it.definition()));
            let cursor = Cursor::in_queue(setup, of.subject.clone(), of.transient, definition);
            if setup.role() == Role::Frame { Keeper::Frame(cursor) } else { Keeper::Step(cursor) }
        };
        let mut place = Self { slot, wanted, keeper, next: 0, missed: 0, withheld: Vec::new() };
        place.refresh(world);
        place
    }

    pub(super) fn refresh(&mut self, world: &mut World) {
        let log = &world.queues.slots[self.slot].get_mut::<T>().log;
        let (cursor, oldest) = match &mut self.keeper {
            Keeper::Step(cursor) => (cursor, log.windows.steps),
            Keeper::Frame(cursor) => (cursor, log.windows.frames),
            // The queue has moved it already.
            Keeper::Presentation(_) => return,
        };
        let start = if self.wanted == Wanted::Later { log.end() } else { oldest };
        cursor.find(&mut world.cursors, start);
    }

    /// Starts a run.
    ///
    /// # Safety
    /// Nothing writes the queue meanwhile.
    #[inline]
    pub(super) unsafe fn open(&mut self, world: &World) {
        let slot = &world.queues.slots[self.slot];
        // SAFETY: passed on from the caller.
        let log = &unsafe { slot.get::<T>() }.log;
        let (place, oldest) = match &self.keeper {
            Keeper::Step(cursor) => (cursor.get(&world.cursors), log.windows.steps),
            Keeper::Frame(cursor) => (cursor.get(&world.cursors), log.windows.frames),
            Keeper::Presentation(audience) => {
                let mut audience = lock(audience);
                let oldest = if audience.is_awaited { log.oldest() } else { log.windows.frames };
                let (place, step) = (audience.next, world.queues.clock_of(slot).steps);
                audience.begin_reading(log, oldest, step, &slot.descriptor, &mut self.withheld);
                (place, oldest)
            }
        };
        (self.next, self.missed) = (place.clamp(oldest, log.end()), oldest.saturating_sub(place));
    }

    /// # Safety
    /// Nothing writes the queue during `'w`.
    #[inline]
    pub(super) unsafe fn reader<'w>(&'w mut self, world: &'w World) -> Reader<'w, T> {
        // SAFETY: passed on from the caller.
        let Queue { log, confirmed, .. } = unsafe { world.queues.slots[self.slot].get::<T>() };
        // A writer in the same `ParamSet` may have overflowed the queue since the run began.
        self.missed += log.oldest().saturating_sub(self.next);
        self.next = self.next.max(log.oldest());
        let confirmed = confirmed.filter(|_| self.wanted == Wanted::Confirmed);
        let end = confirmed.map_or(log.end(), |end| end.clamp(self.next, log.end()));
        let withheld = &self.withheld[..self.withheld.partition_point(|&number| number < end)];
        Reader { log, next: &mut self.next, end, withheld, missed: self.missed }
    }

    #[inline]
    pub(super) fn close(&mut self, world: &World) {
        match &mut self.keeper {
            Keeper::Step(cursor) | Keeper::Frame(cursor) => cursor.set(&world.cursors, self.next),
            Keeper::Presentation(audience) => {
                let mut audience = lock(audience);
                let step = world.queues.clock_of(&world.queues.slots[self.slot]).steps;
                audience.end_reading(self.next, step);
                audience.is_awaited = self.wanted == Wanted::Confirmed;
            }
        }
    }
}

pub(super) struct Reader<'w, T> {
    log: &'w Log<T>,
    next: &'w mut u64,
    end: u64,
    withheld: &'w [u64],
    pub(super) missed: u64,
}

impl<'w, T> Reader<'w, T> {
    #[inline]
    pub(super) fn read(&mut self) -> Unread<'_, 'w, T> {
        Unread { reader: self, stretch: [].iter() }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        (self.end - *self.next) as usize - self.withheld_ahead().len()
    }

    pub(super) fn clear(&mut self) {
        *self.next = self.end;
    }

    #[inline]
    fn withheld_ahead(&self) -> &'w [u64] {
        &self.withheld[self.withheld.partition_point(|number| number < self.next)..]
    }

    /// The next entries to give that lie side by side. None are left if it is empty.
    fn next_stretch(&mut self) -> &'w [T] {
        let mut withheld = self.withheld_ahead();
        while let [first, rest @ ..] = withheld
            && first == self.next
        {
            (*self.next, withheld) = (first + 1, rest);
        }
        let wanted = (withheld.first().unwrap_or(&self.end) - *self.next) as usize;
        let batch = self.log.rest_of_batch(*self.next);
        &batch[..batch.len().min(wanted)]
    }
}

/// The entries that a reader has yet to read. Each counts as read when it is yielded.
pub(super) struct Unread<'r, 'w, T> {
    reader: &'r mut Reader<'w, T>,
    stretch: std::slice::Iter<'w, T>,
}

impl<'w, T> Iterator for Unread<'_, 'w, T> {
    type Item = &'w T;

    #[inline]
    fn next(&mut self) -> Option<&'w T> {
        if self.stretch.len() == 0 && *self.reader.next < self.reader.end {
            self.stretch = self.reader.next_stretch().iter();
        }
        self.stretch.next().inspect(|_| *self.reader.next += 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.reader.len(), Some(self.reader.len()))
    }
}

/// The methods and the parameter impl of a type that wraps a [`Reader`] and has a `place` function.
macro_rules! reader {
    ($name:ident<$T:ident: $bound:path> of $item:ty) => {
        impl<$T: $bound> $name<'_, $T> {
            /// How many are unread. They stay so.
            #[inline]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether none is unread.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Marks all as read.
            pub fn clear(&mut self) {
                self.0.clear();
            }

            /// How many were dropped unread since this system last ran.
            pub fn missed(&self) -> u64 {
                self.0.missed
            }
        }

        // SAFETY: the parameter touches only its own cursor and its queue, whose writers `place` keeps away.
        unsafe impl<$T: $bound> SystemParam<World> for $name<'_, $T> {
            #[doc(hidden)]
            type Cache = Place<$item>;
            type Item<'w> = $name<'w, $T>;

            fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
                Self::place(world, setup)
            }

            fn refresh(place: &mut Self::Cache, world: &mut World) {
                place.refresh(world);
            }

            #[inline]
            unsafe fn check(
                place: &mut Self::Cache,
                context: Context<'_, World>,
            ) -> Result<(), shoal_orch::ParamError> {
                // SAFETY: no writer of the queue runs beside this system.
                unsafe { place.open(context.state()) };
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'w>(
                place: &'w mut Self::Cache,
                context: Context<'w, World>,
            ) -> Self::Item<'w> {
                // SAFETY: no writer of the queue runs beside this system.
                $name(unsafe { place.reader(context.state()) }, PhantomData)
            }

            #[inline]
            unsafe fn finish(place: &mut Self::Cache, context: Context<'_, World>) {
                place.close(context.state());
            }
        }
    };
}
pub(super) use reader;
