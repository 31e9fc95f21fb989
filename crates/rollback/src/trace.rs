//! Watching an app's systems, and keeping a snapshot after each one that changed the state or sent an event.
//!
//! Snapshots share their pages, so a trace is cheap beside the text of its changes. That is only
//! worked out when someone asks.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shoal_ids::Entity;
use shoal_orch::{State as _, SystemWork};
use shoal_reg::{Snapshot, Watch, World};

use crate::changes::Writes;
use crate::{Change, RollbackError, StepChanges, Writer};

/// While an app is paused, an `Update` system could add a mark in every frame. Past this many, what
/// it writes is put down to [`Writer::Outside`].
const MAX_MARKS_BETWEEN_STEPS: usize = 64;

/// A state, and each later one with who caused it.
pub(crate) struct Trace {
    base: Snapshot,
    marks: Vec<Mark>,
}

struct Mark {
    writer: Writer,
    position: u32,
    fingerprint: u64,
    snapshot: Snapshot,
    events: Vec<Change>,
}

impl Trace {
    /// The fingerprint of the last state.
    pub(crate) fn fingerprint(&self) -> Result<u64, RollbackError> {
        Ok(self.last().fingerprint()?)
    }

    pub(crate) fn writers(&self) -> impl Iterator<Item = &Writer> {
        self.marks.iter().map(|mark| &mark.writer)
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = &Change> {
        self.marks.iter().flat_map(|mark| &mark.events)
    }

    pub(crate) fn changes(&self) -> Result<StepChanges, RollbackError> {
        let mut before = &self.base;
        let writes = self.marks.iter().map(|mark| {
            let mut changes =
                Change::between(mem::replace(&mut before, &mark.snapshot), &mark.snapshot)?;
            changes.extend_from_slice(&mark.events);
            let Mark { position, fingerprint, .. } = *mark;
            Ok(Writes { writer: mark.writer.clone(), position, fingerprint, changes })
        });
        writes.collect::<Result<_, _>>().map(StepChanges)
    }

    /// The changes of one value alone. The rest of the state is not compared.
    pub(crate) fn changes_to(
        &self,
        entity: Option<Entity>,
        name: &str,
    ) -> Result<StepChanges, RollbackError> {
        let mut before = &self.base;
        let writes = self.marks.iter().map(|mark| {
            let states = [mem::replace(&mut before, &mark.snapshot), &mark.snapshot];
            let changes = Vec::from_iter(Change::of_value(states, entity, name)?);
            let Mark { position, fingerprint, .. } = *mark;
            Ok(Writes { writer: mark.writer.clone(), position, fingerprint, changes })
        });
        writes.collect::<Result<_, _>>().map(StepChanges)
    }

    fn last(&self) -> &Snapshot {
        self.marks.last().map_or(&self.base, |mark| &mark.snapshot)
    }
}

/// Traces a world for as long as it lives.
pub(crate) struct Tracer {
    state: Arc<Mutex<State>>,
    _watch: Watch,
}

struct State {
    trace: Trace,
    /// Of the trace's last state.
    fingerprint: u64,
    /// The world's, when it was last seen. A restore changes it.
    epoch: u64,
    /// The work that has begun and not ended, outermost first. A system can run others.
    running: Vec<Writer>,
    /// How often the watcher was called in this step, or `None` between steps.
    position: Option<u32>,
    is_suspended: bool,
    /// The watcher cannot return an error, so the first one waits here.
    error: Option<RollbackError>,
}

impl Tracer {
    pub(crate) fn new(world: &mut World) -> Result<Self, RollbackError> {
        let state = Arc::new(Mutex::new(State::new(world)?));
        let shared = Arc::clone(&state);
        let _watch = world.watch_systems(move |world, work| lock(&shared).see(world, work));
        Ok(Self { state, _watch })
    }

    /// Puts all that changed since the last mark down to `writer`.
    pub(crate) fn mark(&self, world: &World, writer: Writer) {
        lock(&self.state).mark(world, writer);
    }

    pub(crate) fn begin_step(&self, world: &World) {
        let mut state = lock(&self.state);
        state.mark(world, Writer::Outside);
        // A system that panicked never reported its end.
        state.running.clear();
        state.position = Some(0);
    }

    /// Ends the trace at the present state, and starts the next one there.
    pub(crate) fn take(&self, world: &World) -> Result<Trace, RollbackError> {
        let mut state = lock(&self.state);
        let writer = state.present_writer();
        state.mark(world, writer);
        let ended = mem::replace(&mut *state, State::new(world)?);
        ended.error.map_or(Ok(ended.trace), Err)
    }

    /// Drops the trace, and starts one at the present state, as is needed after a restore.
    pub(crate) fn restart(&self, world: &World) -> Result<(), RollbackError> {
        *lock(&self.state) = State::new(world)?;
        Ok(())
    }

    /// Ignores the systems that run until the result is dropped. The caller must have put the state
    /// back by then.
    pub(crate) fn suspend(&self) -> Suspended<'_> {
        lock(&self.state).is_suspended = true;
        Suspended(self)
    }
}

pub(crate) struct Suspended<'a>(&'a Tracer);

impl Drop for Suspended<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).is_suspended = false;
    }
}

impl State {
    fn new(world: &World) -> Result<Self, RollbackError> {
        Ok(Self {
            trace: Trace { base: world.snapshot()?, marks: Vec::new() },
            fingerprint: world.fingerprint()?,
            epoch: world.epoch(),
            running: Vec::new(),
            position: None,
            is_suspended: false,
            error: None,
        })
    }

    fn see(&mut self, world: &World, work: SystemWork<'_>) {
        if self.is_suspended {
            return;
        }
        self.position = self.position.map(|position| position.saturating_add(1));
        if self.position.is_some() || self.trace.marks.len() < MAX_MARKS_BETWEEN_STEPS {
            self.mark(world, self.present_writer());
        }
        if work.is_done() {
            self.running.pop();
        } else {
            let writer = if work.is_deferred() { Writer::Commands } else { Writer::System };
            self.running.push(writer(work.name().into()));
        }
    }

    fn present_writer(&self) -> Writer {
        let idle = if self.position.is_some() { Writer::App } else { Writer::Outside };
        self.running.last().cloned().unwrap_or(idle)
    }

    fn mark(&mut self, world: &World, writer: Writer) {
        if let Err(error) = self.try_mark(world, writer) {
            self.error.get_or_insert(error);
        }
    }

    fn try_mark(&mut self, world: &World, writer: Writer) -> Result<(), RollbackError> {
        let was_restored = mem::replace(&mut self.epoch, world.epoch()) != self.epoch;
        if was_restored && writer == Writer::App {
            // An inner hook, such as the self-check, is playing the step again. Only that run counts.
            self.trace.marks.retain(|mark| mark.position == 0);
            (self.position, self.fingerprint) = (Some(1), self.trace.fingerprint()?);
        }
        let (fingerprint, snapshot) = (world.fingerprint()?, world.snapshot()?);
        let events = Change::events(self.trace.last(), &snapshot)?;
        if mem::replace(&mut self.fingerprint, fingerprint) != fingerprint || !events.is_empty() {
            let position = self.position.unwrap_or(0);
            self.trace.marks.push(Mark { writer, position, fingerprint, snapshot, events });
        }
        Ok(())
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
