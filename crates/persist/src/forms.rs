//! Noticing, at the speed of writing, the few values that may show something new of a shape.
//!
//! The serializer keeps a running hash of the calls that a value makes: their kinds, and the
//! addresses of their names. Each `Some`, variant and item of a collection is hashed apart from what
//! follows it, so a type has about as many of these *forms* as its shape has parts. For a type with
//! no such choices, the compiler works the hash out ahead of the loop.
//!
//! Addresses differ from run to run, but they only choose which values are looked at more closely.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

/// A recursive type has a form for each path through it, so the set is emptied at this size.
const MAX_FORMS: usize = 1 << 14;
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Adds `token` to the hash of a form.
#[inline(always)]
pub(crate) fn mix(form: u64, token: u64) -> u64 {
    (form.rotate_left(29) ^ token).wrapping_mul(MULTIPLIER)
}

/// As [`mix`] in one instruction less, for the calls that every small value makes.
#[inline(always)]
pub(crate) fn join(whole: u64, part: u64) -> u64 {
    whole.wrapping_mul(MULTIPLIER).wrapping_add(part)
}

/// The token of a name that lives as long as the program.
#[inline(always)]
pub(crate) fn name_token(name: &'static str) -> u64 {
    name.as_ptr() as u64 ^ (name.len() as u64) << 48
}

/// The forms that one type's values have had so far. The default keeps none, and picks no value.
#[derive(Default)]
pub(crate) struct Forms {
    seen: Option<HashSet<u64, BuildHasherDefault<Unchanged>>>,
    /// The form of the last whole value, or 0 if the next must be looked at whatever its form.
    last: u64,
    /// The value being written has had a form that is new.
    is_new: bool,
    /// How many of the next values are picked even if they show nothing new.
    wanted: usize,
    pub(crate) picked: Vec<Picked>,
    /// Counts the items, keys and values of collections.
    pub(crate) items: u64,
    /// A set was written in its own order, although the order was to be canonical.
    pub(crate) has_unsorted_set: bool,
}

/// A value to look at.
pub(crate) struct Picked {
    /// Its position among the values of one call of the encoder.
    pub(crate) index: usize,
    /// Where it is in the encoder's buffer.
    pub(crate) bytes: Range<usize>,
    pub(crate) is_new: bool,
    pub(crate) is_wanted: bool,
}

impl Forms {
    pub(crate) fn new() -> Self {
        Self { seen: Some(HashSet::default()), ..Self::default() }
    }

    /// Picks the next `count` values, whatever their forms.
    pub(crate) fn want(&mut self, count: usize) {
        (self.wanted, self.last) = (count, 0);
    }

    /// Takes in the form of something within a value.
    #[inline]
    pub(crate) fn add(&mut self, form: u64) {
        if self.seen.is_some() {
            self.insert(form);
        }
    }

    /// Takes in the form of a whole value.
    #[inline(always)]
    pub(crate) fn end_value(&mut self, form: u64, index: usize, bytes: Range<usize>) {
        if form != self.last {
            std::hint::cold_path();
            self.end_other_value(form, index, bytes);
        }
    }

    #[inline(never)]
    fn insert(&mut self, form: u64) {
        let Some(seen) = self.seen.as_mut().filter(|seen| !seen.contains(&form)) else { return };
        if seen.len() == MAX_FORMS {
            seen.clear();
        }
        seen.insert(form);
        (self.is_new, self.last) = (true, 0);
    }

    #[inline(never)]
    fn end_other_value(&mut self, form: u64, index: usize, bytes: Range<usize>) {
        self.insert(form);
        let (is_new, is_wanted) = (std::mem::take(&mut self.is_new), self.wanted > 0);
        self.picked.extend((is_new || is_wanted).then_some(Picked {
            index,
            bytes,
            is_new,
            is_wanted,
        }));
        self.wanted = self.wanted.saturating_sub(1);
        self.last = if self.wanted == 0 { form } else { 0 };
    }
}

/// The hasher of keys that are hashes already.
#[derive(Default)]
struct Unchanged(u64);

impl Hasher for Unchanged {
    #[inline]
    fn write_u64(&mut self, hash: u64) {
        // The table picks a bucket by the low bits, and a product's high bits are the better mixed.
        self.0 = hash ^ hash >> 32;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are `u64`s")
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
