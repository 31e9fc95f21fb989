//! The index's copy of each link's rank in one of its two lists.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::graph::set;

/// Stands for a rank that is too large for four bytes.
const WIDE: u32 = u32::MAX;

/// By edge. A rank is one more than the last in its list, so nearly all fit in four bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranks {
    narrow: Vec<u32>,
    wide: BTreeMap<u32, u64>,
}

impl Ranks {
    #[inline]
    pub(crate) fn get(&self, edge: u32) -> Option<u64> {
        match *self.narrow.get(edge as usize)? {
            WIDE => self.wide.get(&edge).copied(),
            narrow => Some(narrow.into()),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, edge: u32, rank: u64) {
        let narrow = u32::try_from(rank).unwrap_or(WIDE);
        set(&mut self.narrow, edge, narrow);
        if narrow == WIDE {
            core::hint::cold_path();
            self.wide.insert(edge, rank);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.narrow.clear();
        self.wide.clear();
    }
}
