//! One client on the server: taking in its packets, messages and inputs.

use std::collections::VecDeque;
use std::sync::Arc;

use shoal_ids::Entity;
use shoal_reg::World;

use super::clients::{Group, View};
use super::mirror::Slot;
use super::tracker::Tracker;
use crate::bits::BitReader;
use crate::channel::Channel;
use crate::error::Malformed;
use crate::limits::*;
use crate::protocol::{Digest, Schema, tag};
use crate::words::{WordReader, take_value};
use crate::{ClientId, DisconnectReason};

/// While this much of a client's stream is unread, its packets are not taken.
const MAX_UNREAD_BYTES: usize = 256 << 10;
/// A client earns inputs a little faster than steps pass, in case its clock runs fast. It can save
/// some up while its packets are late, but can never move faster for long.
const INPUTS_PER_STEP: f32 = 1.0625;
const MAX_SAVED_INPUTS: f32 = 64.0;

/// An event that waits until the client has the entities in it.
#[derive(Clone)]
pub(super) struct HeldEvent {
    pub(super) message: Arc<[u8]>,
    pub(super) entities: Arc<[Entity]>,
}

pub(super) struct Connection {
    pub(super) client: ClientId,
    pub(super) channel: Channel,
    pub(super) connected_at: u32,
    /// Whether a data packet has come, which shows that the client has its welcome.
    pub(super) is_welcomed: bool,
    pub(super) has_joined: bool,

    /// The view as the server last read it.
    pub(super) view: View,
    /// The groups that it has entered and is not yet told all of, each with the slot to go on from.
    pub(super) entering: VecDeque<(Group, Slot)>,
    /// The entities in its view that have changed group or owner in this step.
    pub(super) moved: Vec<Slot>,
    pub(super) tracker: Tracker,
    /// The records in the stream: where each ends, its id and its step.
    pub(super) streaming: VecDeque<(u64, u32, u32)>,
    pub(super) held_events: VecDeque<HeldEvent>,
    pub(super) held_bytes: usize,
    /// What is left of the budget. It is negative after a step that overshot.
    pub(super) credit: isize,

    /// Each input that waits, unless it was discarded.
    inputs: VecDeque<Option<Vec<u32>>>,
    input_allowance: f32,
    pub(super) inputs_applied: u64,
    /// Whether inputs were applied since the last records were chosen.
    pub(super) has_new_inputs: bool,

    packets_in_step: u32,
    is_flooding: bool,
    flooded_steps: u32,
}

impl Connection {
    pub(super) fn new(client: ClientId, session: u32, now: u32) -> Self {
        let mut view = View::new(client);
        view.groups.clear();
        Self {
            client,
            channel: Channel::new(session, now),
            connected_at: now,
            is_welcomed: false,
            has_joined: false,
            view,
            entering: VecDeque::new(),
            moved: Vec::new(),
            tracker: Tracker::default(),
            streaming: VecDeque::new(),
            held_events: VecDeque::new(),
            held_bytes: 0,
            credit: 0,
            inputs: VecDeque::new(),
            input_allowance: 0.0,
            inputs_applied: 0,
            has_new_inputs: false,
            packets_in_step: 0,
            is_flooding: false,
            flooded_steps: 0,
        }
    }

    /// Counts a packet, and tells whether to read it. To an honest client, one that is not read is
    /// merely lost.
    pub(super) fn admit_packet(&mut self) -> bool {
        self.packets_in_step = self.packets_in_step.saturating_add(1);
        let is_excess = self.packets_in_step > MAX_PACKETS_PER_STEP
            || self.channel.incoming.backlog() > MAX_UNREAD_BYTES;
        self.is_flooding |= is_excess;
        !is_excess
    }

    pub(super) fn receive_data(&mut self, body: &[u8]) -> Result<(), Malformed> {
        let mut bits = BitReader::new(body);
        let header = self.channel.read(&mut bits)?;
        if !bits.is_done() {
            return Err(Malformed("a client cannot send records"));
        }
        self.is_welcomed = true;
        let tracker = &mut self.tracker;
        self.channel
            .accept(&header, |step, ids| ids.iter().for_each(|&id| tracker.note_arrived(id, step)));
        self.channel.acknowledge(header.number);

        let delivered = self.channel.outgoing.delivered();
        while let Some((_, id, step)) = self.streaming.pop_front_if(|record| record.0 <= delivered)
        {
            let tracked = &mut tracker.entities[id as usize];
            tracked.is_streaming &= step < tracked.since;
            tracker.note_arrived(id, step);
        }
        Ok(())
    }

    /// Reads a step's worth of messages. `sees` tells whether the client may name an entity.
    pub(super) fn read_messages(
        &mut self,
        schema: &Schema,
        world: &mut World,
        sees: &dyn Fn(Entity) -> bool,
    ) -> Result<(), DisconnectReason> {
        let mut count = 0;
        while count < MAX_MESSAGES_PER_STEP
            && let Some(message) = self.channel.incoming.pop(message_bytes(MAX_CLIENT_WORDS))?
        {
            count += 1;
            let (mut bits, mut words) = (BitReader::new(&message), Vec::new());
            let tag = bits.small()?;
            take_value(&mut bits, MAX_CLIENT_WORDS, &mut words)?;
            bits.finish()?;
            if !self.has_joined {
                // The rest waits a step, so that the game hears of the client before its events.
                return self.join(schema, tag, &words);
            }
            self.read_message(schema, world, sees, tag, words)?;
        }
        self.is_flooding |= count == MAX_MESSAGES_PER_STEP && self.channel.incoming.backlog() > 0;
        Ok(())
    }

    fn join(&mut self, schema: &Schema, tag: u32, words: &[u32]) -> Result<(), DisconnectReason> {
        let digest = WordReader::new(words, &mut |entity| entity).read::<Digest>().ok();
        let digest = digest.filter(|_| tag == tag::SCHEMA);
        let digest = digest.ok_or(Malformed("the first message is not a list of types"))?;
        schema.compare(&digest).map_err(DisconnectReason::Mismatch)?;
        self.has_joined = true;
        Ok(())
    }

    fn read_message(
        &mut self,
        schema: &Schema,
        world: &mut World,
        sees: &dyn Fn(Entity) -> bool,
        tag: u32,
        words: Vec<u32>,
    ) -> Result<(), DisconnectReason> {
        let mut is_in_view = true;
        let mut note_entity = |entity| {
            is_in_view &= sees(entity);
            entity
        };
        let reader = WordReader::new(&words, &mut note_entity);
        let index = tag.checked_sub(tag::FIRST_CLIENT_EVENT);
        if let Some(event) = index.and_then(|index| schema.client_events.get(index as usize)) {
            let blame = |error: crate::error::ValueError| error.received_as(&event.info.name);
            (event.check)(reader).map_err(blame)?;
            if is_in_view {
                (event.deliver)(world, self.client, WordReader::new(&words, &mut |it| it))
                    .map_err(blame)?;
            }
        } else if let Some(input) = schema.input.as_ref().filter(|_| tag == tag::INPUT) {
            (input.check)(reader).map_err(|error| error.received_as(&input.info.name))?;
            if self.inputs.len() as u64 >= MAX_UNAPPLIED_INPUTS {
                return Err(DisconnectReason::Flood);
            }
            self.inputs.push_back(is_in_view.then_some(words));
        } else {
            return Err(Malformed("a message is of no known type").into());
        }
        Ok(())
    }

    /// Hands the world those of the waiting inputs that the client has earned.
    pub(super) fn apply_inputs(
        &mut self,
        schema: &Schema,
        world: &mut World,
    ) -> Result<(), DisconnectReason> {
        let Some(input) = &schema.input else { return Ok(()) };
        self.input_allowance = (self.input_allowance + INPUTS_PER_STEP).min(MAX_SAVED_INPUTS);
        while self.input_allowance >= 1.0
            && let Some(words) = self.inputs.pop_front()
        {
            self.input_allowance -= 1.0;
            self.inputs_applied += 1;
            self.has_new_inputs = true;
            if let Some(words) = words {
                (input.deliver)(world, self.client, WordReader::new(&words, &mut |it| it))
                    .map_err(|error| error.received_as(&input.info.name))?;
            }
        }
        Ok(())
    }

    /// Ends a step's count of packets, and says why the client must go, if it must.
    pub(super) fn check_limits(&mut self, now: u32, timeout: u32) -> Result<(), DisconnectReason> {
        self.packets_in_step = 0;
        self.flooded_steps = match std::mem::take(&mut self.is_flooding) {
            true => self.flooded_steps + 1,
            false => self.flooded_steps.saturating_sub(1),
        };
        let silence =
            if self.has_joined { self.channel.silence() } else { now - self.connected_at };
        if self.flooded_steps > MAX_FLOODED_STEPS {
            Err(DisconnectReason::Flood)
        } else if silence > timeout {
            Err(DisconnectReason::TimedOut)
        } else if self.held_bytes + self.channel.outgoing.backlog() > MAX_BACKLOG_BYTES {
            Err(DisconnectReason::TooSlow)
        } else if self.tracker.entities.len() > MAX_ENTITIES as usize {
            Err(DisconnectReason::ViewTooLarge)
        } else {
            self.view.kicked_for.take().map_or(Ok(()), |text| Err(DisconnectReason::Kicked(text)))
        }
    }
}
