//! The numbers of the packets that have arrived, and how they are acknowledged.

use std::ops::Range;

use smallvec::SmallVec;

use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;

/// With these two, the acknowledgements take at most a third of a packet.
const MAX_RANGES: usize = 48;
const MAX_AGE: u64 = 1 << 15;
/// A range that has stopped growing is sent this often. If all of those are lost, the peer only
/// sends some things again.
const REPEATS: u8 = 12;

/// Ranges of packet numbers, newest first.
pub(super) type Ranges = SmallVec<[Range<u64>; 4]>;

#[derive(Default)]
pub(super) struct Received {
    /// Newest first, with gaps between them. Each has a count of the times that it was sent.
    ranges: Vec<(Range<u64>, u8)>,
}

impl Received {
    pub(super) fn insert(&mut self, number: u64) {
        let at = self.ranges.partition_point(|(range, _)| range.start > number + 1);
        let mut merged = number..number + 1;
        let touching =
            self.ranges[at..].iter().take_while(|(range, _)| range.end >= number).count();
        for (range, _) in self.ranges.drain(at..at + touching) {
            merged = merged.start.min(range.start)..merged.end.max(range.end);
        }
        self.ranges.insert(at, (merged, 0));

        let oldest = self.ranges[0].0.end.saturating_sub(MAX_AGE);
        self.ranges.truncate(MAX_RANGES);
        self.ranges.retain_mut(|(range, _)| {
            range.start = range.start.max(oldest);
            range.start < range.end
        });
    }

    pub(super) fn put(&mut self, bits: &mut BitWriter) {
        bits.small(self.ranges.len() as u32);
        let mut above = None;
        for (range, times_sent) in &mut self.ranges {
            match above.replace(range.start) {
                None => bits.number(range.end - 1),
                Some(above) => bits.small((above - range.end - 1) as u32),
            }
            bits.small((range.end - range.start - 1) as u32);
            *times_sent += 1;
        }
        self.ranges.retain(|&(_, times_sent)| times_sent < REPEATS);
    }

    /// Reads what a peer acknowledges, of the packets before number `sent`.
    pub(super) fn take(bits: &mut BitReader<'_>, sent: u64) -> Result<Ranges, Malformed> {
        const UNSENT: Malformed = Malformed("it acknowledges a packet that was never sent");
        let mut ranges = Ranges::new();
        for _ in 0..bits.small()? {
            let end = match ranges.last() {
                None => Some(bits.number()? + 1).filter(|&end| end <= sent),
                Some(above) => above.start.checked_sub(u64::from(bits.small()?) + 1),
            };
            let end = end.ok_or(UNSENT)?;
            ranges.push(end.checked_sub(u64::from(bits.small()?) + 1).ok_or(UNSENT)?..end);
        }
        Ok(ranges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_any_order_become_ranges() {
        let (mut received, mut bits) = (Received::default(), BitWriter::default());
        [5, 0, 9, 3, 4, 4, 10, 7].into_iter().for_each(|number| received.insert(number));
        received.put(&mut bits);
        bits.align();
        let read = |sent| Received::take(&mut BitReader::new(bits.bytes()), sent);
        assert_eq!(read(11).unwrap()[..], [9..11, 7..8, 3..6, 0..1]);
        assert!(read(10).is_err());
    }
}
