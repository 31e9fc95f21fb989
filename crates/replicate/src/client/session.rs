//! One attempt at being connected: the handshake, and the packets and messages that follow.

use std::hash::{BuildHasher, RandomState};

use shoal_reg::World;

use super::apply::{Applier, Pending};
use super::interpolate::Clock;
use super::parse::Parsed;
use super::predict::{Context, Prediction};
use super::replicas::Replicas;
use crate::bits::BitReader;
use crate::channel::{Channel, PacketWriter, Stamp};
use crate::error::Malformed;
use crate::limits::{MAX_BACKLOG_BYTES, MAX_WORDS, message_bytes};
use crate::packet::{CLOSING_STEPS, Packet, PacketQueue, VERSION};
use crate::protocol::{Schema, message, tag};
use crate::record::RESOURCES;
use crate::words::{WordReader, WordWriter, take_value};
use crate::{ClientId, ClientStatus, DisconnectReason};

/// More packets than this between two steps are treated as lost.
const MAX_WAITING_PACKETS: usize = 4096;
/// The bytes of events and inputs that a client sends in a step.
const BUDGET: usize = 4096;
/// A client has one peer, so its queues need no name for it.
const SERVER: ClientId = ClientId(0);

pub(super) struct Session {
    nonce: u64,
    /// The id that the server's welcome gave.
    client: Option<ClientId>,
    pub(super) channel: Channel,
    /// Why it ended, and for how many more steps the server is to be told.
    ended: Option<(DisconnectReason, u32)>,
    /// The steps since it began.
    now: u32,
    waiting: PacketQueue,
    parsed: Parsed,
    pending: Pending,
    pub(super) replicas: Replicas,
    pub(super) prediction: Prediction,
    pub(super) clock: Clock,
}

impl Session {
    pub(super) fn new(schema: &Schema) -> Self {
        let (mut channel, mut digest) = (Channel::new(0, 0), WordWriter::default());
        digest.write(&schema.digest()).expect("names and numbers can be written");
        channel.outgoing.push(&message(tag::SCHEMA, &digest.words));
        let (waiting, parsed, pending, replicas, prediction, clock) = Default::default();
        // The top bit keeps it apart from any session, which a `Close` may give in its place.
        let nonce = RandomState::new().hash_one(()) | 1 << 63;
        let (client, ended) = (None, None);
        Self {
            nonce,
            client,
            channel,
            ended,
            now: 0,
            waiting,
            parsed,
            pending,
            replicas,
            prediction,
            clock,
        }
    }

    pub(super) fn status(&self) -> ClientStatus {
        let has_joined = self.replicas.get(RESOURCES).is_some_and(|held| held.handles.is_some());
        match (&self.ended, self.client) {
            (Some((reason, _)), _) => ClientStatus::Disconnected(reason.clone()),
            (None, Some(client)) if has_joined => ClientStatus::Connected(client),
            (None, _) => ClientStatus::Connecting,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    /// Ends the session from this side, unless it has ended.
    pub(super) fn end(&mut self, reason: DisconnectReason) {
        self.ended.get_or_insert((reason, CLOSING_STEPS));
    }

    pub(super) fn receive(&mut self, packet: &[u8]) {
        if self.has_ended() {
            return;
        }
        let own_session = self.client.map(|_| self.channel.session);
        match Packet::read(packet) {
            Ok(Packet::Data { session, body }) if Some(session) == own_session => {
                if self.waiting.len() < MAX_WAITING_PACKETS {
                    self.waiting.bits.put_bytes(body);
                    self.waiting.end_packet(SERVER);
                }
            }
            Ok(Packet::Welcome { nonce, session, client })
                if nonce == self.nonce && own_session.is_none() =>
            {
                (self.client, self.channel.session) = (Some(client), session);
            }
            Ok(Packet::Close { key, reason })
                if key == self.nonce || Some(key) == own_session.map(u64::from) =>
            {
                self.ended = Some((reason, 0));
            }
            Ok(Packet::Hello { .. }) => self.end(Malformed("a server sent a hello").into()),
            // It is a late one, of the handshake or of an earlier connection.
            Ok(_) => {}
            Err(malformed) => self.end(malformed.into()),
        }
    }

    /// The prediction, and what it reads.
    pub(super) fn predicting<'a>(
        &'a mut self,
        schema: &'a Schema,
    ) -> (&'a mut Prediction, Context<'a>) {
        let client = self.client.unwrap_or(SERVER);
        (&mut self.prediction, Context { schema, replicas: &self.replicas, client })
    }

    fn applier<'a>(&'a mut self, schema: &'a Schema) -> (Applier<'a>, &'a Parsed) {
        let Self { replicas, pending, prediction, parsed, now, .. } = self;
        let (client, shown_step) = (self.client.unwrap_or(SERVER), self.clock.shown);
        (Applier { schema, replicas, pending, prediction, client, now: *now, shown_step }, parsed)
    }

    /// Applies the packets that have come, and then the messages that they completed.
    pub(super) fn apply_packets(&mut self, schema: &Schema, world: &mut World) {
        let (mut waiting, mut outcome) = (std::mem::take(&mut self.waiting), Ok(()));
        waiting.drain(|_, body| {
            if outcome.is_ok() {
                outcome = self.apply_packet(schema, world, body);
            }
        });
        self.waiting = waiting;
        let outcome = outcome.and_then(|()| self.apply_messages(schema, world));
        outcome.unwrap_or_else(|reason| self.end(reason));
    }

    fn apply_packet(
        &mut self,
        schema: &Schema,
        world: &mut World,
        body: &[u8],
    ) -> Result<(), DisconnectReason> {
        let mut bits = BitReader::new(body);
        let header = self.channel.read(&mut bits)?;
        self.apply_records(schema, world, bits, header.stamp)?;
        self.channel.accept(&header, |_, _| {});
        // The server takes an acknowledged record to be a state that this client has held.
        if !self.parsed.has_stale {
            self.channel.acknowledge(header.number);
        }
        Ok(())
    }

    fn apply_records(
        &mut self,
        schema: &Schema,
        world: &mut World,
        bits: BitReader<'_>,
        stamp: Stamp,
    ) -> Result<(), DisconnectReason> {
        if stamp.inputs > self.prediction.made {
            return Err(Malformed("it counts inputs that were never made").into());
        }
        self.parsed.read(bits, stamp.step, schema, &self.replicas)?;
        self.prediction.applied = self.prediction.applied.max(stamp.inputs);
        self.clock.newest = self.clock.newest.max(stamp.step);
        let (mut applier, parsed) = self.applier(schema);
        applier.apply(world, parsed, stamp)
    }

    fn apply_messages(
        &mut self,
        schema: &Schema,
        world: &mut World,
    ) -> Result<(), DisconnectReason> {
        while let Some(message) = self.channel.incoming.pop(message_bytes(MAX_WORDS))? {
            let (mut bits, mut words) = (BitReader::new(&message), Vec::new());
            let tag = bits.small()?;
            if tag == tag::RECORD {
                let stamp = Stamp::take(&mut bits)?;
                self.apply_records(schema, world, bits, stamp)?;
                continue;
            }
            let event = schema.server_events.get((tag - tag::FIRST_SERVER_EVENT) as usize);
            let event = event.ok_or(Malformed("a message is of no known type"))?;
            take_value(&mut bits, MAX_WORDS, &mut words)?;
            bits.finish()?;
            let mut map = |entity| self.replicas.local_or_departed(entity);
            (event.deliver)(world, SERVER, WordReader::new(&words, &mut map))
                .map_err(|error| error.received_as(&event.info.name))?;
        }
        Ok(())
    }

    /// Ends a step, and writes its packets.
    pub(super) fn send(&mut self, packets: &mut PacketQueue, timeout: u32) {
        self.now = self.now.wrapping_add(1);
        self.channel.advance(self.now, |_, _| {});
        self.replicas.forget_departed(self.now);
        if self.channel.silence() > timeout {
            self.end(DisconnectReason::TimedOut);
        } else if self.channel.outgoing.backlog() > MAX_BACKLOG_BYTES {
            self.end(DisconnectReason::TooSlow);
        }
        if self.has_ended() {
            self.send_farewell(packets);
        } else if self.client.is_none() {
            packets.push(SERVER, &Packet::Hello { version: VERSION, nonce: self.nonce });
        } else {
            let mut writer =
                PacketWriter::new(&mut self.channel, packets, SERVER, Stamp::default());
            writer.due_segments(BUDGET);
            writer.repeat_segments();
            writer.finish();
        }
    }

    pub(super) fn send_farewell(&mut self, packets: &mut PacketQueue) {
        if let (Some((reason, steps_left @ 1..)), Some(_)) = (&mut self.ended, self.client) {
            *steps_left -= 1;
            let (key, reason) = (self.channel.session.into(), reason.clone());
            packets.push(SERVER, &Packet::Close { key, reason });
        }
    }

    /// Takes all that the server sent out of the world.
    pub(super) fn clear_world(mut self, schema: &Schema, world: &mut World) {
        let resources = self.replicas.get(RESOURCES).into_iter().flat_map(|held| held.state.iter());
        for kind in resources.map(|(kind, _)| schema.kind(kind)) {
            kind.access.remove(world, shoal_ids::Entity::PLACEHOLDER);
        }
        let mut ids: Vec<_> = self.replicas.ids.values().copied().collect();
        ids.sort_unstable();
        ids.into_iter().for_each(|id| self.applier(schema).0.despawn(world, id, 0));
    }
}
