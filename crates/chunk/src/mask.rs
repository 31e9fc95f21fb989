//! A set of rows within one chunk.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use shoal_ids::CHUNK_ROWS;

const WORDS: usize = CHUNK_ROWS / 64;

/// One bit for each of a chunk's 4,096 rows.
///
/// A mask takes 512 bytes, and never allocates.
///
/// ```
/// # use shoal_chunk::RowMask;
/// let mut rows = RowMask::range(0..4);
/// rows.insert(100);
/// rows.retain(|row| row % 2 == 0);
/// assert!(rows.iter().eq([0, 2, 100]));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct RowMask([u64; WORDS]);

impl RowMask {
    /// No rows.
    pub const EMPTY: Self = Self([0; WORDS]);

    /// All of `rows`.
    pub fn range(rows: Range<usize>) -> Self {
        let below = |end: usize, word: usize| match end.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        };
        Self(core::array::from_fn(|word| below(rows.end, word) & !below(rows.start, word)))
    }

    /// Adds `row`, and tells whether it was new.
    ///
    /// # Panics
    /// If `row` is 4,096 or more.
    #[inline]
    pub fn insert(&mut self, row: usize) -> bool {
        let new = !self.contains(row);
        self.0[row / 64] |= 1 << (row % 64);
        new
    }

    /// Whether `row` is in the set.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// How many rows are in the set.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Adds the rows of `other`.
    pub fn union_with(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// Keeps only the rows that are also in `other`.
    pub fn intersect_with(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
    }

    /// Removes the rows of `other`.
    pub fn difference_with(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= !other);
    }

    /// Keeps the rows for which `keep` holds, asking in rising order.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (index, word) in self.0.iter_mut().enumerate() {
            let (mut left, mut kept) = (*word, 0);
            while left != 0 {
                let bit = left.trailing_zeros();
                // No branch on the answer, which is often as good as random.
                kept |= u64::from(keep(index * 64 + bit as usize)) << bit;
                left &= left - 1;
            }
            *word = kept;
        }
    }

    /// Adds the rows of the 64-row `group` whose bits are set, and tells how many were new.
    #[doc(hidden)]
    #[inline]
    pub fn insert_group(&mut self, group: usize, bits: u64) -> usize {
        let new = bits & !self.0[group];
        self.0[group] |= bits;
        new.count_ones() as usize
    }

    /// Replaces `rows` with the rows of the set, in rising order.
    pub(crate) fn list(&self, rows: &mut Vec<u16>) {
        rows.clear();
        for (first, mut bits) in (0..).step_by(64).zip(self.0).filter(|&(_, bits)| bits != 0) {
            rows.extend((0..bits.count_ones()).map(move |_| {
                let row = first + bits.trailing_zeros() as u16;
                bits &= bits.wrapping_sub(1);
                row
            }));
        }
    }

    /// The rows, in rising order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let (mut next_word, mut bits) = (0, 0u64);
        core::iter::from_fn(move || {
            while bits == 0 {
                bits = *self.0.get(next_word)?;
                next_word += 1;
            }
            let row = (next_word - 1) * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(row)
        })
    }
}

impl Default for RowMask {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl FromIterator<usize> for RowMask {
    fn from_iter<I: IntoIterator<Item = usize>>(rows: I) -> Self {
        let mut mask = Self::EMPTY;
        rows.into_iter().for_each(|row| _ = mask.insert(row));
        mask
    }
}

impl fmt::Debug for RowMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_exact_at_word_edges() {
        for rows in [0..0, 0..64, 63..65, 1..4096, 4095..4096] {
            assert!(RowMask::range(rows.clone()).iter().eq(rows));
        }
    }
}
