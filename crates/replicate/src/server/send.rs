//! Spending one client's budget for a step on records and events.

use std::cmp::Reverse;

use super::connection::Connection;
use super::mirror::Mirror;
use super::placement::Placement;
use super::records::{Record, Records};
use super::tracker::{LEAVING, Tracked};
use crate::bits::BitWriter;
use crate::channel::{MAX_RECORD_BITS, PacketWriter, Stamp};
use crate::packet::PacketQueue;
use crate::protocol::{Schema, tag};

/// What a record's id and its share of the headers are taken to cost, in bits. The true cost is
/// charged afterwards.
const OVERHEAD_BITS: isize = 10;
/// No long record joins a stream that has this much waiting, so that it is fresh when its turn comes.
const MAX_STREAM_BYTES: usize = 64 << 10;

/// How many entities are fetched together.
pub(super) const BATCH: usize = 128;

/// What all connections share as they send.
#[derive(Default)]
pub(super) struct Sender {
    pub(super) records: Records,
    pub(super) packets: PacketQueue,
    /// The records for one client, by rising id.
    chosen: Vec<(u32, Record)>,
    /// A batch of the entities that are due a record.
    due: Vec<(u32, Tracked)>,
    ranked: Vec<(Reverse<u64>, u32)>,
}

/// The server's state, to read.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) schema: &'a Schema,
    pub(super) mirror: &'a Mirror,
    pub(super) placement: &'a Placement,
}

impl Sender {
    /// Writes the step's packets, and gives their bytes.
    pub(super) fn send(&mut self, connection: &mut Connection, from: Sources<'_>) -> usize {
        let stamp = Stamp { step: from.mirror.history.now, inputs: connection.inputs_applied };
        let Connection { channel, tracker, credit, view, .. } = connection;
        channel.advance(stamp.step, |step, ids| {
            ids.iter().for_each(|&id| tracker.note_lost(id, step))
        });
        *credit = (*credit).min(0) + view.budget as isize;
        if *credit <= 0 {
            return 0;
        }

        // The stream and the records each get at least half, so that neither starves the other.
        let bytes = *credit as usize;
        let allowance = 8 * (bytes - channel.outgoing.due_bytes().min(bytes / 2)) as isize;
        self.chosen.clear();
        if tracker.may_be_dirty && !self.choose_all(connection, from, allowance) {
            self.choose_by_rank(connection, from, allowance, stamp);
        }

        let Connection { client, channel, tracker, credit, .. } = connection;
        let mut writer = PacketWriter::new(channel, &mut self.packets, *client, stamp);
        let record_bits = self.chosen.iter().map(|(_, record)| record.bits as usize).sum::<usize>();
        writer.due_segments(bytes.saturating_sub(record_bits / 8).max(bytes.div_ceil(2)));
        for &(id, record) in &self.chosen {
            writer.record(id, self.records.bytes(record), record.bits);
            tracker.note_sent(id, stamp.step);
        }
        let sent = writer.finish();
        *credit -= sent as isize;
        sent
    }

    #[inline(always)]
    fn record(records: &mut Records, from: Sources<'_>, tracked: &Tracked) -> Record {
        match tracked.slot {
            LEAVING => Record::DESPAWN,
            slot => records.get(from.schema, from.mirror, slot, tracked.baseline),
        }
    }

    /// Chooses every record that is due, unless they do not fit in `allowance` bits or one is long.
    fn choose_all(
        &mut self,
        connection: &mut Connection,
        from: Sources<'_>,
        mut allowance: isize,
    ) -> bool {
        let tracker = &mut connection.tracker;
        let mut ids = tracker.dirty.ones();
        loop {
            // In a loop this short the cache misses overlap, where the next would meet them one by one.
            self.due.clear();
            self.due.extend(ids.by_ref().take(BATCH).map(|id| (id as u32, tracker.entities[id])));
            if self.due.is_empty() {
                break;
            }
            for (id, tracked) in &self.due {
                if tracked.is_streaming {
                    return false;
                }
                let record = Self::record(&mut self.records, from, tracked);
                allowance -= record.bits as isize + OVERHEAD_BITS;
                if allowance < 0 || record.bits > MAX_RECORD_BITS {
                    return false;
                }
                self.chosen.push((*id, record));
            }
        }
        tracker.may_be_dirty = false;
        true
    }

    /// Chooses by the time since an entity's last record, times its priority. An entity that waits
    /// thus overtakes every other in the end.
    fn choose_by_rank(
        &mut self,
        connection: &mut Connection,
        from: Sources<'_>,
        mut allowance: isize,
        stamp: Stamp,
    ) {
        let Connection { tracker, channel, streaming, .. } = connection;
        self.chosen.clear();
        self.ranked.clear();
        for id in tracker.dirty.ones().filter(|&id| !tracker.entities[id].is_streaming) {
            let Tracked { slot, sent, since, .. } = tracker.entities[id];
            let place = from.placement.places.get(slot as usize);
            let priority = place.map_or(1, |place| place.priority.max(1));
            let waited = stamp.step - if sent == 0 { since } else { sent } + 1;
            self.ranked.push((Reverse(u64::from(waited) * u64::from(priority)), id as u32));
        }
        let most = (allowance / OVERHEAD_BITS) as usize + 1;
        if self.ranked.len() > most {
            self.ranked.select_nth_unstable(most);
        }
        let most = most.min(self.ranked.len());
        let (first, rest) = self.ranked.split_at_mut(most);
        first.sort_unstable();

        // Long records that must wait use none of the allowance, so it can outlast the first ones.
        for &(_, id) in first.iter().chain(&*rest) {
            if allowance <= 0 {
                break;
            }
            let record = Self::record(&mut self.records, from, &tracker.entities[id as usize]);
            if record.bits <= MAX_RECORD_BITS {
                allowance -= record.bits as isize + OVERHEAD_BITS;
                self.chosen.push((id, record));
            } else if channel.outgoing.backlog() < MAX_STREAM_BYTES {
                let mut message = BitWriter::default();
                message.small(tag::RECORD);
                stamp.put(&mut message);
                message.small(id);
                message.put_bits(self.records.bytes(record), record.bits);
                message.align();
                streaming.push_back((channel.outgoing.push(message.bytes()), id, stamp.step));
                tracker.entities[id as usize].is_streaming = true;
                tracker.note_sent(id, stamp.step);
            }
        }
        self.chosen.sort_unstable_by_key(|&(id, _)| id);
    }
}
