//! The storage behind commands: runs of like values, which are applied or dropped exactly once.

use std::any::TypeId;
use std::ops::Range;
use std::{fmt, mem, ptr, slice};

use shoal_chunk::Blob;
use shoal_ids::Entity;
use shoal_query::{PickedRows, Split};

use crate::{CommandReport, World};

/// Edits recorded now, for [`World::apply`] to make later. It allocates nothing once warm.
///
/// Systems get one each through [`Commands`](crate::Commands).
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let (mut world, mut commands) = (World::new(), CommandBuffer::new());
/// world.spawn_batch([Hp(0), Hp(5)]);
/// for (entity, _) in world.query::<(Entity, &Hp)>().iter().filter(|(_, hp)| hp.0 == 0) {
///     commands.despawn(entity);
/// }
/// world.apply(&mut commands);
/// assert_eq!(world.len(), 1);
/// ```
#[derive(Default)]
pub struct CommandBuffer {
    runs: Vec<Run>,
    /// The kind of the last run. Only that one can grow, so the others need not say theirs.
    last_kind: Option<TypeId>,
    /// The commands' values, which are `Send`. Nothing reads them through `&self`, so they need
    /// not be `Sync`.
    values: Blob,
    targets: Vec<Entity>,
    /// Buffers lent to parallel loops; the first `lent` hold commands.
    children: Vec<CommandBuffer>,
    lent: usize,
    /// Rows picked for deferred edits; the first `picks_used` are in use.
    picks: Vec<PickedRows>,
    picks_used: usize,
}

/// One kind of command, applied a run at a time.
pub(crate) trait Command: 'static {
    /// What each command carries, besides its targets.
    type Value: Send + 'static;

    /// Has the effect of each command of the run in turn.
    fn apply(values: Values<'_, Self::Value>, on: Target<'_>);
}

/// What a run of commands is applied to.
pub(crate) struct Target<'a> {
    pub(crate) world: &'a mut World,
    /// The entities that the run's commands named, in order.
    pub(crate) entities: &'a [Entity],
    pub(crate) report: &'a mut CommandReport,
    pub(crate) picks: &'a [PickedRows],
    children: &'a mut [CommandBuffer],
}

/// Consecutive commands of one kind, whose values lie side by side.
struct Run {
    /// Applies the values, or drops them if there is no target.
    consume: unsafe fn(*mut u8, usize, Option<Target<'_>>),
    offset: usize,
    count: usize,
    first_target: usize,
}

/// # Safety
/// `start` points to `count` values of `C::Value`, which the caller gives up.
unsafe fn consume<C: Command>(start: *mut u8, count: usize, target: Option<Target<'_>>) {
    // SAFETY: passed on from the caller.
    let values = unsafe { slice::from_raw_parts_mut(start.cast(), count) };
    let values = Values(values.iter_mut());
    if let Some(target) = target {
        C::apply(values, target);
    }
}

impl CommandBuffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing is recorded.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Drops what is recorded, and keeps the memory.
    pub fn clear(&mut self) {
        drop(Replay { buffer: self, next: 0 });
    }

    #[inline(always)]
    pub(crate) fn push<C: Command>(&mut self, value: C::Value, targets: &[Entity]) {
        let offset = self.values.push(value);
        let kind = Some(TypeId::of::<C>());
        match self.runs.last_mut() {
            Some(run) if self.last_kind == kind => {
                debug_assert_eq!(offset, run.offset + run.count * size_of::<C::Value>());
                run.count += 1;
            }
            _ => self.start_run::<C>(offset),
        }
        self.targets.extend_from_slice(targets);
    }

    /// Kept apart, so that what is inlined into a system's loop stays small.
    #[inline(never)]
    fn start_run<C: Command>(&mut self, offset: usize) {
        let first_target = self.targets.len();
        self.runs.push(Run { consume: consume::<C>, offset, count: 1, first_target });
        self.last_kind = Some(TypeId::of::<C>());
    }

    /// Lends `count` empty buffers, whose commands apply at this point, in the order of the slice.
    fn lend(&mut self, count: usize) -> &mut [CommandBuffer] {
        let range = self.lent..self.lent + count;
        self.lent = range.end;
        self.children.resize_with(self.children.len().max(range.end), Self::new);
        self.push::<Children>(range.clone(), &[]);
        &mut self.children[range]
    }

    /// Applies every command. If one panics, the rest are dropped.
    pub(super) fn replay(&mut self, world: &mut World, report: &mut CommandReport) {
        let mut replay = Replay { buffer: self, next: 0 };
        let CommandBuffer { runs, values, targets, picks, children, .. } = &mut *replay.buffer;
        while let Some(run) = runs.get(replay.next) {
            replay.next += 1;
            let end = runs.get(replay.next).map_or(targets.len(), |next| next.first_target);
            let entities = &targets[run.first_target..end];
            let target = Target { world, entities, report, picks, children };
            // SAFETY: the run holds `count` values of its type, and `next` has moved past it.
            unsafe { (run.consume)(values.at(run.offset), run.count, Some(target)) };
        }
    }

    /// Lends room for picked rows, and gives its index in [`Target::picks`].
    pub(super) fn next_pick(&mut self) -> (usize, &mut PickedRows) {
        self.picks_used += 1;
        self.picks.resize_with(self.picks.len().max(self.picks_used), PickedRows::new);
        (self.picks_used - 1, &mut self.picks[self.picks_used - 1])
    }
}

/// A parallel loop records into a buffer per chunk, and they apply in the chunks' order.
impl Split for CommandBuffer {
    type Part = Self;

    fn split(&mut self, count: usize) -> &mut [Self] {
        self.lend(count)
    }
}

/// Drops the runs from `next` on and empties the buffer, also when unwinding.
struct Replay<'a> {
    buffer: &'a mut CommandBuffer,
    next: usize,
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        let CommandBuffer { runs, values, targets, children, lent, picks_used, .. } = self.buffer;
        // The buffer is emptied first, so that a panicking destructor only leaks. Clearing the blob
        // leaves its bytes in place.
        let mut lent_out = mem::take(children);
        runs.drain(..self.next);
        let unapplied = runs.drain(..);
        values.clear();
        targets.clear();
        *picks_used = 0;
        let lent = mem::take(lent);
        for run in unapplied {
            // SAFETY: the run was never applied, and it is no longer in the buffer.
            unsafe { (run.consume)(values.at(run.offset), run.count, None) };
        }
        lent_out[..lent].iter_mut().for_each(CommandBuffer::clear);
        *children = lent_out;
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        self.clear();
    }
}

impl fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommandBuffer").field("runs", &self.runs.len()).finish_non_exhaustive()
    }
}

/// The values of a run, by value. Those not taken are dropped.
pub(crate) struct Values<'a, T>(slice::IterMut<'a, T>);

impl<T> Iterator for Values<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the iterator owns the values, and passes each once.
        self.0.next().map(|value| unsafe { ptr::read(value) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> ExactSizeIterator for Values<'_, T> {}

impl<T> Drop for Values<'_, T> {
    fn drop(&mut self) {
        if mem::needs_drop::<T>() {
            self.for_each(drop);
        }
    }
}

/// Applies the buffers that [`CommandBuffer::lend`] lent.
struct Children;

impl Command for Children {
    type Value = Range<usize>;

    fn apply(ranges: Values<'_, Range<usize>>, on: Target<'_>) {
        ranges.flatten().for_each(|child| on.children[child].replay(on.world, on.report));
    }
}
