//! A system's place in a queue, shared by the readers of events and of removals.

use std::marker::PhantomData;

use shoal_orch::Setup;

use super::queue::Queue;
use crate::World;
use crate::change::Cursor;

/// A system's place in a queue of `T`s.
pub struct Place<T> {
    slot: usize,
    cursor: Cursor,
    /// Whether a new cursor skips what the queue already holds.
    from_end: bool,
    /// During a run: the number of the next entry to read, and how many were lost.
    next: u64,
    missed: u64,
    of: PhantomData<fn() -> T>,
}

impl<T: 'static> Place<T> {
    pub(super) fn new(world: &mut World, setup: &mut Setup, slot: usize, from_end: bool) -> Self {
        let start = Self::start(world, slot, from_end);
        let of = &world.queues.slots[slot];
        let cursor =
            Cursor::in_queue(&mut world.cursors, setup, of.subject.clone(), of.transient, start);
        Self { slot, cursor, from_end, next: 0, missed: 0, of: PhantomData }
    }

    pub(super) fn refresh(&mut self, world: &mut World) {
        let start = Self::start(world, self.slot, self.from_end);
        self.cursor.refresh(&mut world.cursors, start);
    }

    fn start(world: &mut World, slot: usize, from_end: bool) -> u64 {
        let queue = world.queues.slots[slot].get_mut::<T>();
        if from_end { queue.end() } else { queue.ages.first }
    }

    #[inline]
    pub(super) fn open(&mut self, world: &World) {
        (self.next, self.missed) = (self.cursor.get(&world.cursors), 0);
    }

    /// # Safety
    /// Nothing writes the queue during `'w`.
    #[inline]
    pub(super) unsafe fn reader<'w>(&'w mut self, world: &'w World) -> Reader<'w, T> {
        // SAFETY: passed on from the caller.
        let queue = unsafe { world.queues.slots[self.slot].get::<T>() };
        self.missed += queue.ages.first.saturating_sub(self.next);
        self.next = self.next.clamp(queue.ages.first, queue.end());
        Reader { queue, next: &mut self.next, missed: self.missed }
    }

    #[inline]
    pub(super) fn close(&mut self, world: &World) {
        self.cursor.set(&world.cursors, self.next);
    }
}

pub(super) struct Reader<'w, T> {
    queue: &'w Queue<T>,
    next: &'w mut u64,
    pub(super) missed: u64,
}

impl<'w, T> Reader<'w, T> {
    #[inline]
    pub(super) fn read(&mut self) -> impl Iterator<Item = &'w T> {
        let queue = self.queue;
        let unread = queue.items.range((*self.next - queue.ages.first) as usize..);
        unread.inspect(|_| *self.next += 1)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        (self.queue.end() - *self.next) as usize
    }

    pub(super) fn clear(&mut self) {
        *self.next = self.queue.end();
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
                place.open(context.state());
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
