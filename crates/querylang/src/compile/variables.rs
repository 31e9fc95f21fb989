//! Variables by number, and sets of them.

use std::ops::{BitAnd, BitOr, Sub};

use crate::limits::MAX_VARIABLES;

pub(crate) type Variable = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VariableSet(u64);

const _: () = assert!(MAX_VARIABLES <= u64::BITS as usize);

impl VariableSet {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(variables: impl IntoIterator<Item = Variable>) -> Self {
        Self(variables.into_iter().fold(0, |bits, variable| bits | 1 << variable))
    }

    pub(crate) fn contains(self, variable: Variable) -> bool {
        self.0 >> variable & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// In rising order.
    pub(crate) fn iter(self) -> impl Iterator<Item = Variable> {
        let rests = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rests.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

impl BitOr for VariableSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for VariableSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for VariableSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
