//! The hashes of pages that were seen lately, so that only written pages are hashed again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::encode::Encoder;
use crate::{Limits, SaveError};

/// Hashes by page identity. A world and its snapshots share one, from any threads.
#[derive(Default)]
pub struct PageHashes(Mutex<Known>);

/// Entries that are used move to `recent`. When that outgrows the state, `older` is forgotten.
#[derive(Default)]
struct Known {
    recent: HashMap<(Purpose, u64), u64>,
    older: HashMap<(Purpose, u64), u64>,
    /// Kept for its buffer.
    encoder: Option<Encoder>,
}

/// The two hashes treat a page differently.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Checksum,
    Fingerprint,
}

/// One hash of a whole state, in progress.
pub(crate) struct Pass<'a> {
    hashes: &'a PageHashes,
    purpose: Purpose,
    pages: usize,
    pub(crate) encoder: Encoder,
}

impl PageHashes {
    pub(crate) fn start(&self, purpose: Purpose) -> Pass<'_> {
        let encoder =
            self.lock().encoder.take().unwrap_or_else(|| Encoder::canonical(Limits::new().depth));
        Pass { hashes: self, purpose, pages: 0, encoder }
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pass<'_> {
    /// The hash of the page with this identity. If it is not known, `hash` works it out with an
    /// empty encoder, and with no lock held, since it runs users' `Serialize` impls.
    pub(crate) fn page(
        &mut self,
        identity: u64,
        hash: impl FnOnce(&mut Encoder) -> Result<u64, SaveError>,
    ) -> Result<u64, SaveError> {
        self.pages += 1;
        let (key, known) = ((self.purpose, identity), self.hashes.lock());
        if let Some(&hash) = known.recent.get(&key) {
            return Ok(hash);
        }
        let older = known.older.get(&key).copied();
        drop(known);
        self.encoder.bytes.clear();
        let hash = older.map_or_else(|| hash(&mut self.encoder), Ok)?;
        self.hashes.lock().recent.insert(key, hash);
        Ok(hash)
    }

    pub(crate) fn finish(mut self) {
        /// A larger buffer is freed, so that one page of large values is not paid for for ever.
        const MAX_KEPT_BYTES: usize = 1 << 20;

        let known = &mut *self.hashes.lock();
        // Room for both purposes, and for the states that a rollback goes back and forth between.
        if known.recent.len() > 8 * self.pages + 64 {
            std::mem::swap(&mut known.recent, &mut known.older);
            known.recent.clear();
        }
        self.encoder.bytes.clear();
        known.encoder =
            (self.encoder.bytes.room(0).len() <= MAX_KEPT_BYTES).then_some(self.encoder);
    }
}
