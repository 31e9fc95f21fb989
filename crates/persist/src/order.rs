//! The order in which the items of collections are written.

use std::any::type_name;

/// Which collections are sorted by their items' bytes. Every order but the first also has one NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    AsGiven,
    /// Maps, and sets whose order is random, so that equal values give equal bytes. A set with a
    /// fixed hasher is left as it is, since sorting it would change checksums that are in use.
    Canonical,
    /// Lists too, to compare values whose collections may have come back in another order.
    AllSorted,
}

/// Whether `I`, which a type hands to `collect_seq`, is a hash set. serde has no other sign of one.
#[inline(always)]
pub(crate) fn is_hash_set<I>() -> bool {
    type_name::<I>().starts_with("&std::collections::hash::set::HashSet<")
        || type_name::<I>().starts_with("&hashbrown::set::HashSet<")
}

/// Whether the hash set of this type name has its default hasher, or another that is seeded anew.
pub(crate) fn is_randomly_seeded(name: &str) -> bool {
    let mut depth = 0;
    let names_a_hasher = name.bytes().any(|byte| {
        depth += i32::from(b"<([".contains(&byte)) - i32::from(b">)]".contains(&byte));
        byte == b',' && depth == 1
    });
    !names_a_hasher || name.ends_with("::RandomState>")
}

/// Sorts the items that begin at `starts`, the last of which ends with `bytes`.
pub(crate) fn sort_items(bytes: &mut [u8], mut starts: Vec<usize>) {
    let [first, _, ..] = starts[..] else { return };
    starts.push(bytes.len());
    let mut items: Vec<_> = starts.windows(2).map(|at| &bytes[at[0]..at[1]]).collect();
    items.sort_unstable();
    let sorted = items.concat();
    bytes[first..].copy_from_slice(&sorted);
}
