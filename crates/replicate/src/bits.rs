//! Writing and reading numbers of any width, lowest bit first.

use crate::error::Malformed;

/// The most bits in one call of `put` or `take`, which with a partly used byte fit in a `u64`.
const WIDEST: u32 = 56;

const CUT_SHORT: Malformed = Malformed("it ends too soon");
const TOO_LARGE: Malformed = Malformed("a number is too large");

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that do not fill a byte yet, and their count.
    partial: u64,
    partial_bits: u32,
}

impl BitWriter {
    /// The whole bytes so far.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(crate) fn len_in_bits(&self) -> usize {
        self.bytes.len() * 8 + self.partial_bits as usize
    }

    /// Empties the writer, and lets go of the room that a burst has left.
    pub(crate) fn clear(&mut self) {
        self.bytes.shrink_to(self.bytes.len().max(1 << 16) * 4);
        self.bytes.clear();
        (self.partial, self.partial_bits) = (0, 0);
    }

    /// Appends the low `width` bits of `value`.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: u64, width: u32) {
        debug_assert!(width <= WIDEST);
        let bits = self.partial | (value & ((1 << width) - 1)) << self.partial_bits;
        let (count, len) = (self.partial_bits + width, self.bytes.len());
        // Writing all eight bytes and taking some back needs no branch on the width.
        self.bytes.extend_from_slice(&bits.to_le_bytes());
        self.bytes.truncate(len + count as usize / 8);
        (self.partial, self.partial_bits) = (bits >> (count & !7), count & 7);
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self, flag: bool) {
        self.put(flag.into(), 1);
    }

    /// Appends the Elias gamma code of `value + 1`, in which zero takes one bit.
    #[inline(always)]
    pub(crate) fn small(&mut self, value: u32) {
        let value = u64::from(value) + 1;
        let width = value.ilog2();
        if 2 * width < WIDEST {
            self.put((value << 1 | 1) << width, 2 * width + 1);
        } else {
            self.put(1 << width, width + 1);
            self.put(value, width);
        }
    }

    /// Appends a number below 2⁶³, after six bits that give its width.
    pub(crate) fn number(&mut self, value: u64) {
        let width = u64::BITS - value.leading_zeros();
        self.put(width.into(), 6);
        self.put(value, width.min(32));
        self.put(value >> 32, width.saturating_sub(32));
    }

    /// Fills the last byte with zeros.
    pub(crate) fn align(&mut self) {
        self.put(0, self.partial_bits.wrapping_neg() & 7);
    }

    /// Appends bytes, from the next whole byte on.
    pub(crate) fn put_bytes(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend_from_slice(bytes);
    }

    /// Appends the first `count` bits of `bytes`.
    #[inline(always)]
    pub(crate) fn put_bits(&mut self, mut bytes: &[u8], mut count: u32) {
        while count > WIDEST {
            self.put(first_word(bytes), WIDEST);
            (bytes, count) = (&bytes[WIDEST as usize / 8..], count - WIDEST);
        }
        self.put(first_word(bytes), count);
    }
}

/// The first eight bytes, with zeros for any that are missing.
#[inline(always)]
fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[derive(Clone)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    /// In bits. It never passes the end.
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline(always)]
    pub(crate) fn bits_left(&self) -> usize {
        self.bytes.len() * 8 - self.position
    }

    /// Whether nothing is left but the zeros that fill the last byte.
    #[inline(always)]
    pub(crate) fn is_done(&self) -> bool {
        self.bits_left() < 8 && self.peek() == 0
    }

    pub(crate) fn finish(&self) -> Result<(), Malformed> {
        if self.is_done() { Ok(()) } else { Err(Malformed("bytes are left over")) }
    }

    #[inline(always)]
    fn peek(&self) -> u64 {
        first_word(&self.bytes[self.position / 8..]) >> (self.position % 8)
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, width: u32) -> Result<u64, Malformed> {
        debug_assert!(width <= WIDEST);
        if width as usize > self.bits_left() {
            return Err(CUT_SHORT);
        }
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        Ok(value)
    }

    /// Passes over `count` bits, and gives where they start.
    #[inline(always)]
    pub(crate) fn skip(&mut self, count: u32) -> Result<usize, Malformed> {
        if count as usize > self.bits_left() {
            return Err(CUT_SHORT);
        }
        self.position += count as usize;
        Ok(self.position - count as usize)
    }

    /// A reader of the same bytes, from a position that [`skip`](Self::skip) gave.
    #[inline(always)]
    pub(crate) fn at(&self, position: usize) -> Self {
        Self { bytes: self.bytes, position }
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.take(1)? == 1)
    }

    #[inline(always)]
    pub(crate) fn small(&mut self) -> Result<u32, Malformed> {
        let width = self.peek().trailing_zeros();
        if width > 32 {
            return Err(if self.bits_left() > 32 { TOO_LARGE } else { CUT_SHORT });
        }
        // The bit that ends the zeros is set, so it is within the bytes.
        self.position += width as usize + 1;
        u32::try_from((1 << width | self.take(width)?) - 1).map_err(|_| TOO_LARGE)
    }

    pub(crate) fn number(&mut self) -> Result<u64, Malformed> {
        let width = self.take(6)? as u32;
        Ok(self.take(width.min(32))? | self.take(width.saturating_sub(32))? << 32)
    }

    pub(crate) fn number_u32(&mut self) -> Result<u32, Malformed> {
        u32::try_from(self.number()?).map_err(|_| TOO_LARGE)
    }

    /// Takes bytes, from the next whole byte on.
    pub(crate) fn take_bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        let start = self.position.div_ceil(8);
        let bytes = self.bytes[start..].get(..count).ok_or(CUT_SHORT)?;
        self.position = (start + count) * 8;
        Ok(bytes)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        self.take_bytes(N)?.try_into().map_err(|_| CUT_SHORT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_read_back() {
        let numbers = || (0..63).flat_map(|bit| [1u64 << bit, (1 << bit) - 1, (2 << bit) - 1]);
        let mut writer = BitWriter::default();
        for number in numbers() {
            writer.number(number);
            writer.small(number as u32);
            writer.flag(number % 3 == 0);
        }
        let bits = writer.len_in_bits();
        writer.align();
        let mut shifted = BitWriter::default();
        shifted.put(5, 3);
        shifted.put_bits(writer.bytes(), bits as u32);
        shifted.align();

        let mut reader = BitReader::new(shifted.bytes());
        assert_eq!(reader.take(3), Ok(5));
        for number in numbers() {
            assert_eq!((reader.number(), reader.small()), (Ok(number), Ok(number as u32)));
            assert_eq!(reader.flag(), Ok(number % 3 == 0));
        }
        assert!(reader.is_done() && reader.take(8).is_err() && reader.small().is_err());
    }
}
