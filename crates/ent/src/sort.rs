//! Sorting selected rows by a key.

use alloc::vec::Vec;

use shoal_bulk::Pick;
use shoal_chunk::{Chunk, RowMask};
use shoal_ids::Location;

use crate::{Selection, Store};

/// Takes the keys of one table's selected rows, in order.
#[derive(Debug)]
pub struct SortKeys<K>(Vec<(K, u32)>);

impl<K> SortKeys<K> {
    /// Adds the keys of the next rows.
    #[inline]
    pub fn extend(&mut self, keys: impl Iterator<Item = K>) {
        let first = self.0.len();
        self.0.extend(keys.enumerate().map(|(n, key)| (key, (first + n) as u32)));
    }
}

impl Store {
    /// Within each table, puts the selected entities in the order of their keys, in the rows that
    /// they hold between them. Equal keys keep their order. It gives the number selected.
    ///
    /// # Panics
    /// Unless `add_keys` adds one key for each of the rows that it is given. Nothing has moved then.
    #[doc(hidden)]
    #[track_caller]
    pub fn sort_selected<K: Ord>(
        &mut self,
        selection: &Selection,
        mut add_keys: impl FnMut(&Store, &Chunk, &RowMask, &mut SortKeys<K>),
    ) -> usize {
        let mut keys = SortKeys(Vec::new());
        self.reorder_selected(selection, &mut |store, picks| {
            for pick in picks {
                add_keys(store, &store.rows.arena()[pick.chunk()], pick.mask(), &mut keys);
            }
            sorted_numbers(core::mem::take(&mut keys.0))
        })
    }

    /// `order_of` is given one table's picks in visiting order. It numbers their rows from zero, and
    /// lists each number once, in the order wanted.
    #[track_caller]
    fn reorder_selected(
        &mut self,
        selection: &Selection,
        order_of: &mut dyn FnMut(&Store, &[&Pick]) -> Vec<u32>,
    ) -> usize {
        let (arena, catalog) = (self.rows.arena(), self.rows.catalog());
        let table_of = |pick: &Pick| arena[pick.chunk()].table();
        let mut by_chunk: Vec<&Pick> = selection.picks(self).iter().collect();
        by_chunk.sort_unstable_by_key(|pick| pick.chunk().index());
        let mut tables: Vec<_> = by_chunk.iter().map(|pick| table_of(pick)).collect();
        // Users' keys are asked for in visiting order, since table ids are not repeatable.
        catalog.sort(&self.registry, &mut tables);
        tables.dedup();

        // All user code runs before the first move, so that a panic in it changes nothing.
        let mut plans = Vec::new();
        for table in tables {
            let pick_of = |chunk: usize| {
                let found = by_chunk.binary_search_by_key(&chunk, |pick| pick.chunk().index());
                Some(by_chunk[found.ok()?])
            };
            let chunks = catalog[table].chunks().iter();
            let picks: Vec<_> = chunks.filter_map(|chunk| pick_of(chunk.index())).collect();
            let mut rows = Vec::with_capacity(picks.iter().map(|pick| pick.count()).sum());
            for pick in &picks {
                rows.extend(pick.mask().iter().map(|row| Location::new(pick.chunk(), row)));
            }
            let order = order_of(self, &picks);
            assert!(order.len() == rows.len(), "a sort needs one key for each selected entity");
            let moves = order.into_iter().zip(&rows).map(|(n, &to)| (rows[n as usize], to));
            plans.push(moves.filter(|(from, to)| from != to).collect::<Vec<_>>());
        }

        let now = self.tick();
        self.version += 1;
        for moves in plans {
            // SAFETY: the selection is current, so these are distinct rows in use of one table. The
            // order holds each number once, whatever the keys' `Ord` did, since only `SortKeys`
            // makes numbers, no one else can make a `SortKeys`, and sorting only moves them.
            unsafe { self.rows.permute(&moves, now) };
        }
        selection.len()
    }
}

/// The numbers of `items`, in the order of their keys and then of the numbers themselves.
///
/// One pass sets aside both of every two neighbours that are out of order, which leaves the rest
/// sorted. That is at most twice the fewest that would do, so a nearly sorted list costs little more
/// than that pass and a merge.
fn sorted_numbers<K: Ord>(items: Vec<(K, u32)>) -> Vec<u32> {
    let mut numbers = Vec::with_capacity(items.len());
    let (mut ascending, mut strays) = (Vec::with_capacity(items.len()), Vec::new());
    for item in items {
        match ascending.pop_if(|last: &mut (K, u32)| item.0 < last.0) {
            Some(last) => strays.extend([last, item]),
            None => ascending.push(item),
        }
    }
    strays.sort_unstable();
    let mut strays = strays.iter().peekable();
    for item in &ascending {
        while let Some(stray) = strays.next_if(|&stray| stray < item) {
            numbers.push(stray.1);
        }
        numbers.push(item.1);
    }
    numbers.extend(strays.map(|stray| stray.1));
    numbers
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;
    use core::cmp::Ordering;

    use super::*;

    struct Counted<'a>(u32, &'a Cell<usize>);

    impl Ord for Counted<'_> {
        fn cmp(&self, other: &Self) -> Ordering {
            self.1.set(self.1.get() + 1);
            self.0.cmp(&other.0)
        }
    }

    impl PartialOrd for Counted<'_> {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl PartialEq for Counted<'_> {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    impl Eq for Counted<'_> {}

    #[test]
    fn a_nearly_sorted_list_takes_few_comparisons_and_sorts_stably() {
        let key = |n: u32| if n % 100 == 7 { n * 7919 % 5000 } else { n / 2 };
        let comparisons = Cell::new(0);
        let order =
            sorted_numbers((0..10_000).map(|n| (Counted(key(n), &comparisons), n)).collect());
        let mut expected: Vec<u32> = (0..10_000).collect();
        expected.sort_by_key(|&n| key(n));
        assert_eq!(order, expected);
        assert!(comparisons.get() < 25_000, "{comparisons:?}");
    }
}
