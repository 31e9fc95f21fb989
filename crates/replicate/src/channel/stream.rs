//! Messages that arrive once and in order, cut into numbered segments.

use std::collections::{BTreeMap, VecDeque};

use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;

pub(super) const MAX_SEGMENT_BYTES: usize = 768;
/// How far a segment may be ahead of the first one that has not arrived.
const WINDOW: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// It is new, or its packet was lost.
    Due,
    InFlight,
    Acknowledged,
}

pub(super) struct Segment {
    pub(super) bytes: Box<[u8]>,
    pub(super) progress: Progress,
}

#[derive(Default)]
pub(crate) struct StreamWriter {
    /// The bytes that are in no segment yet.
    uncut: VecDeque<u8>,
    /// From the first segment that is not acknowledged, whose number is `first`.
    pub(super) segments: VecDeque<Segment>,
    pub(super) first: u64,
    pushed: u64,
    delivered: u64,
}

impl StreamWriter {
    /// Queues a message. It has arrived once [`delivered`](Self::delivered) reaches the result.
    pub(crate) fn push(&mut self, message: &[u8]) -> u64 {
        let mut len = BitWriter::default();
        len.small(message.len() as u32);
        len.align();
        for bytes in [len.bytes(), message] {
            self.uncut.extend(bytes);
            self.pushed += bytes.len() as u64;
        }
        self.pushed
    }

    /// How many bytes from the stream's start the peer is known to have.
    pub(crate) fn delivered(&self) -> u64 {
        self.delivered
    }

    pub(crate) fn backlog(&self) -> usize {
        (self.pushed - self.delivered) as usize
    }

    /// The bytes that could be sent now.
    pub(crate) fn due_bytes(&self) -> usize {
        let due = self.segments.iter().filter(|segment| segment.progress == Progress::Due);
        let room = (WINDOW - self.segments.len()) * MAX_SEGMENT_BYTES;
        due.map(|segment| segment.bytes.len()).sum::<usize>() + self.uncut.len().min(room)
    }

    /// Makes a segment of at most `len` bytes, if there are any and the window has room.
    pub(super) fn cut(&mut self, len: usize) -> bool {
        let len = len.min(self.uncut.len()).min(MAX_SEGMENT_BYTES);
        if len == 0 || self.segments.len() == WINDOW {
            return false;
        }
        let bytes = self.uncut.drain(..len).collect();
        self.segments.push_back(Segment { bytes, progress: Progress::Due });
        if self.uncut.is_empty() {
            self.uncut.shrink_to(4096);
        }
        true
    }

    /// Notes what became of a packet that held segment `number`.
    pub(super) fn settle(&mut self, number: u64, progress: Progress) {
        let index = number.checked_sub(self.first);
        if let Some(segment) = index.and_then(|index| self.segments.get_mut(index as usize))
            && segment.progress != Progress::Acknowledged
        {
            segment.progress = progress;
        }
        while let Some(done) =
            self.segments.pop_front_if(|it| it.progress == Progress::Acknowledged)
        {
            self.first += 1;
            self.delivered += done.bytes.len() as u64;
        }
    }
}

#[derive(Default)]
pub(crate) struct StreamReader {
    next: u64,
    /// The segments that have overtaken number `next`.
    early: BTreeMap<u64, Box<[u8]>>,
    /// The bytes that have arrived in order, of which the first `read` are done with.
    bytes: Vec<u8>,
    read: usize,
}

impl StreamReader {
    /// The bytes that have arrived in order and wait to be read.
    pub(crate) fn backlog(&self) -> usize {
        self.bytes.len() - self.read
    }

    pub(super) fn check(&self, number: u64, len: usize) -> Result<(), Malformed> {
        let is_sound = number < self.next + WINDOW as u64 && (1..=MAX_SEGMENT_BYTES).contains(&len);
        if is_sound { Ok(()) } else { Err(Malformed("a segment is out of bounds")) }
    }

    pub(super) fn insert(&mut self, number: u64, bytes: &[u8]) {
        if number > self.next {
            self.early.insert(number, bytes.into());
        } else if number == self.next {
            if self.read > 0 {
                self.bytes.drain(..std::mem::take(&mut self.read));
                self.bytes.shrink_to(self.bytes.len().max(4096) * 2);
            }
            self.bytes.extend_from_slice(bytes);
            self.next += 1;
            while let Some(bytes) = self.early.remove(&self.next) {
                self.bytes.extend_from_slice(&bytes);
                self.next += 1;
            }
        }
    }

    /// The next message, if all of it has arrived. One that is too long is refused by its length.
    pub(crate) fn pop(&mut self, limit: usize) -> Result<Option<Vec<u8>>, Malformed> {
        const LONGEST_LENGTH: usize = 9;
        let mut bits = BitReader::new(&self.bytes[self.read..]);
        let len = match bits.small() {
            Ok(len) if len as usize <= limit => len as usize,
            Err(_) if self.backlog() < LONGEST_LENGTH => return Ok(None),
            _ => return Err(Malformed("a message is too long")),
        };
        let Ok(message) = bits.take_bytes(len) else { return Ok(None) };
        self.read = self.bytes.len() - bits.bits_left() / 8;
        Ok(Some(message.to_vec()))
    }
}
