//! One component of each kind, and what the model knows of an entity.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use super::Token;

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
pub(crate) struct Plain(pub(crate) u32);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
pub(crate) struct Owned(pub(crate) Token);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
pub(crate) struct Tag;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
#[component(sparse)]
pub(crate) struct Loose(pub(crate) Token);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
#[component(tracked)]
pub(crate) struct Watched(pub(crate) Token);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", component(save))]
#[component(sparse, tracked)]
pub(crate) struct LooseWatched(pub(crate) u32);

pub(super) const PLAIN: usize = 0;
pub(super) const OWNED: usize = 1;
pub(super) const TAG: usize = 2;
pub(super) const LOOSE: usize = 3;
pub(super) const WATCHED: usize = 4;
pub(super) const LOOSE_WATCHED: usize = 5;
/// The component that is defined at run time.
pub(super) const BYTES: usize = 6;

/// An entity's value of each component. A tag's is zero.
pub(super) type Values = [Option<u32>; 7];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub(super) values: Values,
    /// Which components were added, and which written, since the last check.
    pub(super) added: [bool; 7],
    pub(super) changed: [bool; 7],
    /// Numbers for the insert that added each component, and for its last write.
    writes: [(u64, u64); 7],
}

fn next_write() -> u64 {
    static WRITES: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    WRITES.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

impl Row {
    /// A row with these values, of whose writes nothing is known.
    pub(super) fn holding(values: Values) -> Self {
        Self { values, ..Self::default() }
    }

    pub(super) fn mark_seen(&mut self) {
        (self.added, self.changed) = Default::default();
    }

    /// The row as a restore brings it back in place of `live`. Only what differs is news.
    pub(super) fn restored_over(mut self, live: Option<&Row>) -> Self {
        for slot in 0..self.values.len() {
            let (ours, live) = (self.writes[slot], live.filter(|live| live.has(slot)));
            let is_added =
                live.is_none_or(|live| live.added[slot] || live.writes[slot].0 != ours.0);
            let is_changed =
                live.is_none_or(|live| live.changed[slot] || live.writes[slot] != ours);
            (self.added[slot], self.changed[slot]) =
                (self.has(slot) && is_added, self.has(slot) && is_changed);
        }
        self
    }

    pub(super) fn has(&self, slot: usize) -> bool {
        self.values[slot].is_some()
    }

    pub(super) fn insert(&mut self, values: Values) {
        for slot in (0..values.len()).filter(|&slot| values[slot].is_some()) {
            let write = next_write();
            self.writes[slot] = (if self.has(slot) { self.writes[slot].0 } else { write }, write);
            self.added[slot] |= !self.has(slot);
            self.changed[slot] = true;
            self.values[slot] = values[slot];
        }
    }

    pub(super) fn remove(&mut self, values: Values) {
        for slot in (0..values.len()).filter(|&slot| values[slot].is_some()) {
            (self.values[slot], self.added[slot], self.changed[slot]) = (None, false, false);
        }
    }
}

/// `value` in one slot, and nothing in the others.
pub(super) fn only(slot: usize, value: u32) -> Values {
    std::array::from_fn(|at| (at == slot).then_some(value))
}

pub(super) fn either(a: Values, b: Values) -> Values {
    std::array::from_fn(|slot| a[slot].or(b[slot]))
}

/// A bundle that can be made from a number. Its default is the one made from zero.
pub(super) trait Sample: Bundle + Clone + Default {
    fn make(value: u32) -> Self;
    /// What `make` would give, with no user code run.
    fn expect(value: u32) -> Values;
    fn read(&self) -> Values;
}

macro_rules! samples {
    ($($name:ident $slot:ident: $make:expr, $read:expr;)*) => {$(
        impl Sample for $name {
            fn make(value: u32) -> Self {
                Self($make(value))
            }
            fn expect(value: u32) -> Values {
                only($slot, value)
            }
            fn read(&self) -> Values {
                only($slot, $read(&self.0))
            }
        }
    )*};
}

samples! {
    Plain PLAIN: u32::from, u32::clone;
    Owned OWNED: Token::new, Token::value;
    Loose LOOSE: Token::new, Token::value;
    Watched WATCHED: Token::new, Token::value;
    LooseWatched LOOSE_WATCHED: u32::from, u32::clone;
}

macro_rules! valueless {
    ($($name:ty: $values:expr;)*) => {$(
        impl Sample for $name {
            fn make(_: u32) -> Self {
                Self::default()
            }
            fn expect(_: u32) -> Values {
                $values
            }
            fn read(&self) -> Values {
                $values
            }
        }
    )*};
}

valueless! {
    Tag: only(TAG, 0);
    (): Values::default();
}

impl<A: Sample, B: Sample> Sample for (A, B) {
    fn make(value: u32) -> Self {
        (A::make(value), B::make(value))
    }

    fn expect(value: u32) -> Values {
        either(A::expect(value), B::expect(value))
    }

    fn read(&self) -> Values {
        either(self.0.read(), self.1.read())
    }
}
