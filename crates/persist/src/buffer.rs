//! The growing bytes that records and values are written to.

use std::ops::{Deref, DerefMut};

/// Bytes whose spare room is initialised too, so that a loop can fill it as a plain slice.
#[derive(Default)]
pub(crate) struct Buffer {
    all: Vec<u8>,
    len: usize,
}

impl Buffer {
    /// All the spare room after the written bytes, grown to at least `least` bytes.
    #[inline]
    pub(crate) fn room(&mut self, least: usize) -> &mut [u8] {
        if self.all.len() - self.len < least {
            self.grow(least);
        }
        &mut self.all[self.len..]
    }

    /// Counts the first bytes of the spare room as written.
    #[inline]
    pub(crate) fn advance(&mut self, written: usize) {
        self.len += written;
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.advance(bytes.len());
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn into_vec(mut self) -> Vec<u8> {
        self.all.truncate(self.len);
        self.all
    }

    #[cold]
    fn grow(&mut self, least: usize) {
        let needed = self.len.saturating_add(least);
        self.all.resize(needed.saturating_add(needed / 2).saturating_add(256), 0);
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.all[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.all[..self.len]
    }
}
