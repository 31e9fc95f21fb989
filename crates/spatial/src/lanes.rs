//! Sets of a node's lanes, and listing them with no branch.

use std::array::from_fn;

use wide::f32x8;

/// How many boxes a node holds.
pub(crate) const LANES: usize = 8;

/// A set of a node's lanes, which yields them in order.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub(crate) u8);

/// The members of each set, and how many they are. Not every processor can count bits in one step.
#[repr(align(64))]
struct Table {
    members: [[u32; LANES]; 256],
    counts: [u8; 256],
}

static TABLE: Table = {
    let mut table = Table { members: [[0; LANES]; 256], counts: [0; 256] };
    let mut set = 0_usize;
    while set < 256 {
        let mut rest = set;
        while rest != 0 {
            table.members[set][table.counts[set] as usize] = rest.trailing_zeros();
            table.counts[set] += 1;
            rest &= rest - 1;
        }
        set += 1;
    }
    table
};

impl Lanes {
    /// The lanes in which a comparison held.
    #[inline(always)]
    pub(crate) fn of(comparison: f32x8) -> Self {
        Self(comparison.to_bitmask() as u8)
    }

    /// The lanes whose value is at most `limit`.
    #[inline(always)]
    pub(crate) fn at_most(values: f32x8, limit: f32) -> Self {
        Self::of(values.simd_le(f32x8::splat(limit)))
    }

    /// Writes `first` plus each lane to the start of `to`, and tells how many there are.
    ///
    /// It overwrites eight places whatever the set, since a loop over the members would end at a
    /// point that the processor cannot predict.
    #[inline(always)]
    pub(crate) fn write(self, first: u32, to: &mut [u32]) -> usize {
        let members = TABLE.members[usize::from(self.0)];
        to[..LANES].copy_from_slice(&from_fn::<_, LANES, _>(|i| first + members[i]));
        TABLE.counts[usize::from(self.0)].into()
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = std::num::NonZeroU8::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}
