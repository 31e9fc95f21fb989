//! Filling one step's packets with segments and records.

use super::stream::Progress;
use super::{Channel, Sent, Stamp};
use crate::packet::{Packet, PacketQueue};
use crate::{ClientId, MAX_PACKET_BYTES};

/// The longest record that is sure to fit in a packet of its own.
pub(crate) const MAX_RECORD_BITS: u32 = 1100 * 8;
/// The most that goes before a segment's bytes, with the flag that ends the segments.
const SEGMENT_HEAD_BYTES: usize = 14;
/// The most that the id before a record takes.
const ID_BITS: usize = 43;
/// A segment is not cut shorter than this to fit what is left of a budget.
const SHORTEST_CUT: usize = 64;

/// Writes at least one packet. Segments come first, then records by rising id.
pub(crate) struct PacketWriter<'a> {
    channel: &'a mut Channel,
    queue: &'a mut PacketQueue,
    peer: ClientId,
    stamp: Stamp,
    /// Where in the queue this step's packets start, in bytes.
    start: usize,
    /// Where in the queue the open packet would be full, in bits.
    limit: usize,
    open: Sent,
    /// The lowest id that the next record may have, once the open packet has any.
    next_id: Option<u32>,
}

impl<'a> PacketWriter<'a> {
    pub(crate) fn new(
        channel: &'a mut Channel,
        queue: &'a mut PacketQueue,
        peer: ClientId,
        stamp: Stamp,
    ) -> Self {
        let (start, open) = (queue.bits.bytes().len(), Sent::default());
        let mut writer = Self { channel, queue, peer, stamp, start, limit: 0, open, next_id: None };
        writer.open_packet(true);
        writer
    }

    fn open_packet(&mut self, acknowledges: bool) {
        let (channel, bits) = (&mut *self.channel, &mut self.queue.bits);
        self.limit = bits.len_in_bits() + MAX_PACKET_BYTES * 8;
        self.open = channel.spare.pop().unwrap_or_default();
        self.open.segments.clear();
        self.open.ids.clear();
        (self.open.number, self.open.step) = (channel.next_number, channel.now);
        channel.next_number += 1;

        Packet::Data { session: channel.session, body: &[] }.put(bits);
        bits.number(self.open.number);
        self.stamp.put(bits);
        if acknowledges { channel.received.put(bits) } else { bits.small(0) }
    }

    fn close_packet(&mut self) {
        if self.next_id.take().is_none() {
            self.queue.bits.flag(false);
        }
        self.queue.end_packet(self.peer);
        self.channel.unacknowledged.push_back(std::mem::take(&mut self.open));
    }

    #[cold]
    fn next_packet(&mut self) {
        self.close_packet();
        self.open_packet(false);
    }

    #[inline(always)]
    fn fits(&self, bits: usize) -> bool {
        self.queue.bits.len_in_bits() + bits <= self.limit
    }

    fn fits_segment(&self, index: usize) -> bool {
        self.fits((SEGMENT_HEAD_BYTES + self.channel.outgoing.segments[index].bytes.len()) * 8)
    }

    fn segment(&mut self, index: usize) -> usize {
        if !self.fits_segment(index) {
            self.next_packet();
        }
        let (stream, bits) = (&mut self.channel.outgoing, &mut self.queue.bits);
        let (number, segment) = (stream.first + index as u64, &mut stream.segments[index]);
        bits.flag(true);
        bits.number(number);
        bits.small(segment.bytes.len() as u32);
        bits.put_bytes(&segment.bytes);
        segment.progress = Progress::InFlight;
        self.open.segments.push(number);
        segment.bytes.len()
    }

    /// Writes lost segments and then new ones, until `budget` bytes are reached.
    pub(crate) fn due_segments(&mut self, mut budget: usize) {
        for index in 0.. {
            let stream = &mut self.channel.outgoing;
            if budget == 0
                || index == stream.segments.len() && !stream.cut(budget.max(SHORTEST_CUT))
            {
                break;
            }
            if stream.segments[index].progress == Progress::Due {
                budget = budget.saturating_sub(self.segment(index));
            }
        }
    }

    /// Fills the open packet with segments that are still on their way, oldest first. A lost
    /// packet then delays an input by a step, and not by a round trip.
    pub(crate) fn repeat_segments(&mut self) {
        for index in 0..self.channel.outgoing.segments.len() {
            let stream = &self.channel.outgoing;
            if stream.segments[index].progress == Progress::InFlight
                && self.fits_segment(index)
                && !self.open.segments.contains(&(stream.first + index as u64))
            {
                self.segment(index);
            }
        }
    }

    /// Writes the first `count` bits of `record`, which are at most [`MAX_RECORD_BITS`].
    #[inline(always)]
    pub(crate) fn record(&mut self, id: u32, record: &[u8], count: u32) {
        if !self.fits(ID_BITS + count as usize) {
            self.next_packet();
        }
        let lowest = self.next_id.replace(id + 1).unwrap_or_else(|| {
            self.queue.bits.flag(false);
            0
        });
        self.queue.bits.small(id - lowest);
        self.queue.bits.put_bits(record, count);
        self.open.ids.push(id);
    }

    /// Gives the bytes of all the packets.
    pub(crate) fn finish(mut self) -> usize {
        self.close_packet();
        self.queue.bits.bytes().len() - self.start
    }
}
