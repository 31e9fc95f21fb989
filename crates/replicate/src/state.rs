//! All that is replicated of one entity, as words.

use std::ops::Range;

use smallvec::SmallVec;

/// A replicated type's place in the protocol.
pub(crate) type KindId = u16;

/// The low bits of a header hold the length of its value, and the others its kind.
const LEN_BITS: u32 = 20;

/// One value for each of some kinds. Up to `INLINE` words need no allocation, which by default
/// is a typical entity in one cache line.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State<const INLINE: usize = 14> {
    /// By rising kind: a header, and then the value.
    words: SmallVec<[u32; INLINE]>,
}

impl<const INLINE: usize> State<INLINE> {
    /// The words held, counting one more for each value.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (KindId, &[u32])> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let (kind, len) = split_header(*rest.first()?);
            let value;
            (value, rest) = rest[1..].split_at(len);
            Some((kind, value))
        })
    }

    /// Where the value of `kind` is, or else where its header would go.
    #[inline(always)]
    fn find(words: &[u32], kind: KindId) -> Result<Range<usize>, usize> {
        let mut at = 0;
        while let Some(&header) = words.get(at) {
            let (found, len) = split_header(header);
            if found >= kind {
                return if found == kind { Ok(at + 1..at + 1 + len) } else { Err(at) };
            }
            at += 1 + len;
        }
        Err(at)
    }

    #[inline(always)]
    pub(crate) fn get(&self, kind: KindId) -> Option<&[u32]> {
        let words = &self.words[..];
        words.get(Self::find(words, kind).ok()?)
    }

    /// Stores a value of fewer than 2²⁰ words, and tells whether that is a change.
    #[inline(always)]
    pub(crate) fn set(&mut self, kind: KindId, value: &[u32]) -> bool {
        let words = &mut self.words[..];
        match Self::find(words, kind) {
            Ok(old) if old.len() == value.len() => {
                let pairs = words[old].iter_mut().zip(value);
                pairs.fold(false, |differs, (old, &new)| {
                    differs | (std::mem::replace(old, new) != new)
                })
            }
            _ => {
                self.insert(kind, value);
                true
            }
        }
    }

    fn insert(&mut self, kind: KindId, value: &[u32]) {
        self.remove(kind);
        let at = Self::find(&self.words, kind).map_or_else(|at| at, |old| old.start);
        self.words.insert_from_slice(at, &[header(kind, value)]);
        self.words.insert_from_slice(at + 1, value);
    }

    /// Whether there was such a value.
    pub(crate) fn remove(&mut self, kind: KindId) -> bool {
        let Ok(old) = Self::find(&self.words, kind) else { return false };
        self.words.drain(old.start - 1..old.end);
        if self.words.capacity() > 4 * self.words.len() {
            self.words.shrink_to_fit();
        }
        true
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.words.clear();
    }

    /// Adds a value whose kind is higher than any here.
    #[inline(always)]
    pub(crate) fn push(&mut self, kind: KindId, value: &[u32]) {
        self.words.push(header(kind, value));
        value.iter().for_each(|&word| self.words.push(word));
    }
}

#[inline(always)]
fn header(kind: KindId, value: &[u32]) -> u32 {
    u32::from(kind) << LEN_BITS | value.len() as u32
}

#[inline(always)]
fn split_header(header: u32) -> (KindId, usize) {
    ((header >> LEN_BITS) as KindId, header as usize & ((1 << LEN_BITS) - 1))
}
