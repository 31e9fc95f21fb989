//! One end of a connection: it numbers packets, learns which arrived, and carries a reliable stream.
//!
//! Time is counted in steps. A lost record is never sent again as it was: the channel only names the
//! entities, so that their newest state can go.

mod received;
mod stream;
mod writer;

use std::collections::VecDeque;

use smallvec::SmallVec;
pub(crate) use writer::{MAX_RECORD_BITS, PacketWriter};

use self::received::{Ranges, Received};
use self::stream::{Progress, StreamReader, StreamWriter};
use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;

/// For how many steps a packet is remembered, in case its acknowledgement is only late.
const MEMORY_STEPS: u32 = 256;
/// The round trip that is assumed until one is measured, in steps.
const FIRST_ROUND_TRIP: f32 = 12.0;

/// The moment of the server that a packet's records show. A client's packets have zeros here.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub(crate) step: u32,
    /// How many of this client's inputs had been applied.
    pub(crate) inputs: u64,
}

impl Stamp {
    pub(crate) fn put(self, bits: &mut BitWriter) {
        bits.number(self.step.into());
        bits.number(self.inputs);
    }

    pub(crate) fn take(bits: &mut BitReader<'_>) -> Result<Self, Malformed> {
        Ok(Self { step: bits.number_u32()?, inputs: bits.number()? })
    }
}

/// All of a data packet that comes before its records.
pub(crate) struct Header<'a> {
    pub(crate) number: u64,
    pub(crate) stamp: Stamp,
    acknowledged: Ranges,
    segments: SmallVec<[(u64, &'a [u8]); 4]>,
}

/// What one packet held.
#[derive(Default)]
struct Sent {
    number: u64,
    step: u32,
    segments: Vec<u64>,
    /// The entities that it had records of, by the numbers under which the client knows them.
    ids: Vec<u32>,
}

pub(crate) struct Channel {
    pub(crate) session: u32,
    pub(crate) outgoing: StreamWriter,
    pub(crate) incoming: StreamReader,
    received: Received,
    next_number: u64,
    /// By rising number. Those before `first_in_flight` are taken for lost.
    unacknowledged: VecDeque<Sent>,
    first_in_flight: u64,
    /// Emptied entries, kept for their buffers.
    spare: Vec<Sent>,
    now: u32,
    /// The last step in which a packet was newly acknowledged.
    last_progress: u32,
    /// The mean and the mean deviation, in steps, once there is a measurement.
    round_trip: Option<[f32; 2]>,
}

impl Channel {
    pub(crate) fn new(session: u32, now: u32) -> Self {
        Self {
            session,
            outgoing: StreamWriter::default(),
            incoming: StreamReader::default(),
            received: Received::default(),
            next_number: 0,
            unacknowledged: VecDeque::new(),
            first_in_flight: 0,
            spare: Vec::new(),
            now,
            last_progress: now,
            round_trip: None,
        }
    }

    /// In steps.
    pub(crate) fn round_trip(&self) -> f32 {
        self.round_trip.map_or(FIRST_ROUND_TRIP, |[mean, _]| mean)
    }

    /// For how many steps the peer has acknowledged nothing new.
    pub(crate) fn silence(&self) -> u32 {
        self.now.wrapping_sub(self.last_progress)
    }

    /// Reads and checks a header, and changes nothing.
    pub(crate) fn read<'a>(&self, bits: &mut BitReader<'a>) -> Result<Header<'a>, Malformed> {
        let (number, stamp) = (bits.number()?, Stamp::take(bits)?);
        let acknowledged = Received::take(bits, self.next_number)?;
        let mut segments = SmallVec::new();
        while bits.flag()? {
            let (number, len) = (bits.number()?, bits.small()? as usize);
            self.incoming.check(number, len)?;
            segments.push((number, bits.take_bytes(len)?));
        }
        Ok(Header { number, stamp, acknowledged, segments })
    }

    /// Takes in a header. `arrived` gets the step and the ids of each newly acknowledged packet.
    pub(crate) fn accept(&mut self, header: &Header<'_>, mut arrived: impl FnMut(u32, &[u32])) {
        header.segments.iter().for_each(|&(number, bytes)| self.incoming.insert(number, bytes));
        let mut newest = None;
        for range in header.acknowledged.iter().rev() {
            let [start, end] = [range.start, range.end]
                .map(|bound| self.unacknowledged.partition_point(|sent| sent.number < bound));
            for sent in self.unacknowledged.drain(start..end) {
                for &number in &sent.segments {
                    self.outgoing.settle(number, Progress::Acknowledged);
                }
                arrived(sent.step, &sent.ids);
                newest = Some(sent.step);
                self.spare.push(sent);
            }
        }
        if let Some(step) = newest {
            self.last_progress = self.now;
            let sample = self.now.wrapping_sub(step) as f32 + 1.0;
            let [mean, deviation] = self.round_trip.unwrap_or([sample, sample / 2.0]);
            let error = sample - mean;
            self.round_trip =
                Some([mean + error / 8.0, deviation + (error.abs() - deviation) / 4.0]);
        }
    }

    /// Tells the peer, from the next packet on, that packet `number` has arrived.
    pub(crate) fn acknowledge(&mut self, number: u64) {
        self.received.insert(number);
    }

    /// Moves on to step `now`. `lost` gets the step and the ids of each packet that is overdue.
    pub(crate) fn advance(&mut self, now: u32, mut lost: impl FnMut(u32, &[u32])) {
        self.now = now;
        let [mean, deviation] = self.round_trip.unwrap_or([FIRST_ROUND_TRIP; 2]);
        let patience = ((mean + 2.0 * deviation) as u32 + 2).min(MEMORY_STEPS);
        let age = |sent: &Sent| now.wrapping_sub(sent.step);
        let first = self.unacknowledged.partition_point(|sent| sent.number < self.first_in_flight);
        for sent in self.unacknowledged.range(first..).take_while(|sent| age(sent) >= patience) {
            sent.segments.iter().for_each(|&number| self.outgoing.settle(number, Progress::Due));
            lost(sent.step, &sent.ids);
            self.first_in_flight = sent.number + 1;
        }
        while let Some(sent) = self.unacknowledged.pop_front_if(|sent| age(sent) > MEMORY_STEPS) {
            self.spare.push(sent);
        }
        self.spare.truncate(64);
    }
}
