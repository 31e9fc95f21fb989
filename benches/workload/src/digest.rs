//! Checksums that see every bit of every entity, but not the order in which entities are visited.

use crate::V3;

/// A running checksum over entities.
#[derive(Default)]
pub struct Digest(u64);

impl Digest {
    /// Counts one entity with these component values.
    pub fn add(&mut self, values: &[V3]) {
        let lanes = values.as_flattened().iter();
        let hash = lanes.fold(0, |hash, lane| mix(hash ^ u64::from(lane.to_bits())));
        self.0 = self.0.wrapping_add(hash);
    }

    /// Counts one entity by a number that stands for its values.
    pub fn add_bits(&mut self, bits: u64) {
        self.0 = self.0.wrapping_add(mix(bits));
    }

    /// The checksum so far.
    pub fn finish(self) -> u64 {
        self.0
    }
}

/// Folds a value that a timed loop has read into `sum`, as cheaply as possible.
#[inline(always)]
pub fn tally(sum: u64, value: &V3) -> u64 {
    sum.wrapping_add(u64::from(value[0].to_bits()))
}

/// Spreads every bit of `value` over the result, as SplitMix64 does.
pub(crate) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
