//! Running a client's own entities ahead of the server, and replaying inputs when that was wrong.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};

use shoal_app::{App, AppError};
use shoal_ids::Entity;
use shoal_reg::World;

use super::replicas::Replicas;
use crate::error::FirstError;
use crate::limits::{MAX_CLIENT_WORDS, MAX_UNAPPLIED_INPUTS, MAX_WORDS};
use crate::protocol::{InputKind, Schema, checked};
use crate::state::{KindId, State};
use crate::words::{WordReader, WordWriter};
use crate::{ClientId, PREDICT, Replica};

/// How many inputs can be replayed. It is more than can be unapplied, since a record may be late.
const KEPT_INPUTS: usize = 2 * MAX_UNAPPLIED_INPUTS as usize;

/// The predicted values of one entity, with the server's handles in them.
struct Track {
    /// The number of the input after which the first state held. There is one for each input since.
    first: u64,
    states: VecDeque<State>,
}

#[derive(Default)]
pub(super) struct Prediction {
    /// How many inputs were made, and the words of the last ones.
    pub(super) made: u64,
    inputs: VecDeque<Vec<u32>>,
    /// How many the server has applied.
    pub(super) applied: u64,
    tracks: BTreeMap<u32, Track>,
    /// The owned entities that had records in this step, each with the inputs that it reflects.
    heard: BTreeMap<u32, u64>,
}

/// The client's state, to read.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) schema: &'a Schema,
    pub(super) replicas: &'a Replicas,
    pub(super) client: ClientId,
}

/// Replaces local handles by the server's. One of the client's own entities has none.
pub(super) fn map_to_server(world: &World, value: &mut WordWriter) {
    value.map_handles(|local| world.get::<Replica>(local).map_or(Entity::PLACEHOLDER, |it| it.0));
}

impl Prediction {
    pub(super) fn hear(&mut self, id: u32, inputs: u64) {
        self.heard.insert(id, inputs);
    }

    pub(super) fn forget(&mut self, id: u32) {
        self.tracks.remove(&id);
        self.heard.remove(&id);
    }

    /// Whether the world's value is a prediction, which a record must not simply overwrite.
    pub(super) fn covers(&self, id: u32, kind: KindId) -> bool {
        let latest = self.tracks.get(&id).and_then(|track| track.states.back());
        latest.is_some_and(|state| state.get(kind).is_some())
    }

    /// Makes this step's input and gives its words, unless the server is too far behind.
    pub(super) fn make_input(
        &mut self,
        world: &mut World,
        context: Context<'_>,
        error: &mut FirstError,
    ) -> Option<&[u32]> {
        let (input, mut value) = (context.schema.input.as_ref()?, WordWriter::default());
        if self.made - self.applied >= MAX_UNAPPLIED_INPUTS {
            return None;
        }
        let value = match (input.encode)(world, &mut value) {
            Ok(false) => return None,
            encoded => encoded.and_then(|_| checked(value, input.check, MAX_CLIENT_WORDS)),
        };
        let mut value = value.map_err(|reason| error.note(&input.info.name, reason)).ok()?;
        map_to_server(world, &mut value);
        context.give_input(world, input, &value.words, false);
        self.made += 1;
        if self.inputs.len() == KEPT_INPUTS {
            self.inputs.pop_front();
        }
        self.inputs.push_back(value.words);
        self.inputs.back().map(Vec::as_slice)
    }

    /// Remembers what the step's input has led to.
    pub(super) fn record(&mut self, world: &World, context: Context<'_>) {
        for (&id, track) in &mut self.tracks {
            track.states.push_back(context.capture(world, id));
            if track.states.len() > self.inputs.len() + 1 {
                track.states.pop_front();
                track.first += 1;
            }
        }
    }

    /// Compares this step's records with what was predicted for them, and replays if any differs.
    /// Tells whether a prediction was wrong.
    pub(super) fn reconcile(
        &mut self,
        app: &mut App,
        argument: &mut dyn Any,
        context: Context<'_>,
    ) -> Result<bool, AppError> {
        let (oldest, mut start, mut was_wrong) =
            (self.made - self.inputs.len() as u64, None, false);
        for (id, inputs) in std::mem::take(&mut self.heard) {
            let (mut truth, held) = (<State>::default(), context.replicas.get(id));
            for (kind, value) in held.iter().flat_map(|held| held.state.iter()) {
                if context.schema.kind(kind).is_predicted {
                    truth.set(kind, value);
                }
            }
            if truth.len() == 0 {
                self.tracks.remove(&id);
                continue;
            }
            let is_new = !self.tracks.contains_key(&id);
            let track = self.tracks.entry(id).or_insert_with(|| {
                let first = inputs.max(oldest);
                Track {
                    first,
                    states: vec![State::default(); (self.made - first) as usize + 1].into(),
                }
            });
            track.states.drain(..inputs.saturating_sub(track.first) as usize);
            track.first = track.first.max(inputs);
            if track.states[0] != truth {
                track.states[0] = truth;
                start = Some(track.first.min(start.unwrap_or(u64::MAX)));
                was_wrong |= !is_new;
            }
        }
        start.map_or(Ok(()), |start| self.replay(app, argument, context, start)).map(|()| was_wrong)
    }

    /// Puts every predicted entity back to how it was after input `start`, and applies the later ones.
    fn replay(
        &mut self,
        app: &mut App,
        argument: &mut dyn Any,
        context: Context<'_>,
        start: u64,
    ) -> Result<(), AppError> {
        for number in start..=self.made {
            app.world_mut().edit_together(|world| {
                for (&id, track) in &mut self.tracks {
                    let state = &mut track.states[number.saturating_sub(track.first) as usize];
                    // An entity that the server has told of for a later input takes that state then.
                    if number == start || number == track.first {
                        context.restore(world, id, state);
                    } else if number > track.first {
                        *state = context.capture(world, id);
                    }
                }
            });
            if let Some(input) = context.schema.input.as_ref().filter(|_| number < self.made) {
                let words = &self.inputs[self.inputs.len() - (self.made - number) as usize];
                context.give_input(app.world_mut(), input, words, true);
                app.rerun_phase_with(PREDICT, argument)?;
            }
        }
        Ok(())
    }
}

impl Context<'_> {
    fn local(self, id: u32) -> Entity {
        let handles = self.replicas.get(id).and_then(|held| held.handles);
        handles.map_or(Entity::PLACEHOLDER, |handles| handles.local)
    }

    /// The input is read from its words, so that it is just what the server gets.
    fn give_input(self, world: &mut World, input: &InputKind, words: &[u32], is_replay: bool) {
        (input.clear)(world, is_replay);
        // The words have read back once already.
        _ = (input.deliver)(
            world,
            self.client,
            WordReader::new(words, &mut |it| self.replicas.local(it)),
        );
    }

    fn capture(self, world: &World, id: u32) -> State {
        let (mut state, mut value) = (State::default(), WordWriter::default());
        for (kind, about) in self.schema.kinds().filter(|(_, about)| about.is_predicted) {
            value.clear();
            // A value that cannot be written differs from the server's, and so is corrected.
            if matches!(about.access.encode(world, self.local(id), &mut value), Ok(true))
                && value.words.len() <= MAX_WORDS
            {
                map_to_server(world, &mut value);
                state.set(kind, &value.words);
            }
        }
        state
    }

    fn restore(self, world: &mut World, id: u32, state: &State) {
        let (local, mut map) = (self.local(id), |entity| self.replicas.local(entity));
        for (kind, about) in self.schema.kinds().filter(|(_, about)| about.is_predicted) {
            match state.get(kind) {
                Some(words) => {
                    _ = about
                        .access
                        .write(world, local, WordReader::new(words, &mut map), &|_| true)
                }
                None => about.access.remove(world, local),
            }
        }
    }
}
