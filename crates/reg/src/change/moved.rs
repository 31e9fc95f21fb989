//! Finding a saved cursor again after its system has moved to another module.
//!
//! A key holds type names, whose paths change when code moves, and may differ between platforms.
//! A load cannot match the keys to systems, since the world does not know its schedules. So each
//! loaded cursor waits until a system asks for it: by its exact key, or else by the key without paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::key::{self, CursorKey};
use super::table::CursorTable;

/// The cursors of the last load that no system has asked for by their exact keys.
#[derive(Clone, Debug, Default)]
pub(super) struct Unclaimed {
    /// Each has a loan if a system of another path has taken it over.
    keys: Arc<BTreeMap<CursorKey, Option<Loan>>>,
    by_short_key: Arc<BTreeMap<String, Vec<CursorKey>>>,
}

/// What undoes a takeover, in case the system of the exact key turns out to be there still.
#[derive(Clone, Debug)]
struct Loan {
    borrower: CursorKey,
    /// Where the borrower would have started.
    start: u64,
    place: u64,
}

impl CursorTable {
    /// Makes every cursor wait for its system, as after a load.
    pub(crate) fn await_readers(&mut self) {
        let (mut keys, mut by_short_key) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (subject, reader, _) in self.iter().filter(|(_, it, _)| !key::is_left_behind(it)) {
            let key = CursorKey { subject: subject.clone(), reader: reader.clone() };
            by_short_key.entry(without_paths(&key.to_string())).or_default().push(key.clone());
            keys.insert(key, None);
        }
        self.unclaimed = Unclaimed { keys: keys.into(), by_short_key: by_short_key.into() };
    }

    /// The keys of the loaded cursors that no system has taken.
    pub(crate) fn unmatched(&self) -> impl Iterator<Item = &CursorKey> {
        let waiting = self.unclaimed.keys.iter().filter(|(_, loan)| loan.is_none());
        waiting.map(|(key, _)| key).filter(|key| self.get(key).is_some())
    }

    /// Notes that a system asks for `key`. If the table lacks it, but has a waiting cursor of that
    /// system under other paths, that is moved here.
    pub(super) fn claim(&mut self, key: &CursorKey, start: u64) {
        if self.unclaimed.keys.contains_key(key) {
            let loan = Arc::make_mut(&mut self.unclaimed.keys).remove(key).flatten();
            let Some(Loan { borrower, start, place }) = loan else { return };
            self.set(key, place);
            if self.get(&borrower) == Some(place) {
                self.set(&borrower, start);
                self.take_over(&borrower, start);
            }
        } else if !self.unclaimed.keys.is_empty() && self.get(key).is_none() {
            self.take_over(key, start);
        }
    }

    /// Gives `key` the waiting cursor whose path ends most like its own, unless two are equally like.
    fn take_over(&mut self, key: &CursorKey, start: u64) -> Option<()> {
        let likeness = |other: &CursorKey| {
            let [ours, theirs] = [key, other].map(|key| key.reader.system.rsplit("::"));
            ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs).count()
        };
        let named = self.unclaimed.by_short_key.get(&without_paths(&key.to_string()))?.iter();
        let waiting = named.filter(|old| matches!(self.unclaimed.keys.get(old), Some(None)));
        let waiting = waiting.filter_map(|old| Some((likeness(old), self.get(old)?, old)));
        let (best, place, old) = waiting.clone().max_by_key(|(likeness, ..)| *likeness)?;
        if waiting.into_iter().any(|(likeness, at, _)| likeness == best && at != place) {
            return None;
        }
        let (old, loan) = (old.clone(), Loan { borrower: key.clone(), start, place });
        self.remove(&old);
        self.set(key, place);
        Arc::make_mut(&mut self.unclaimed.keys).insert(old, Some(loan));
        Some(())
    }
}

/// `text` with each path cut down to its last name. A closure keeps that of its function.
fn without_paths(text: &str) -> String {
    let mut short = String::new();
    for (index, piece) in text.split("::").enumerate() {
        if index > 0 && !piece.starts_with('{') {
            short.truncate(
                short.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len(),
            );
        }
        short += piece;
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(system: &str) -> CursorKey {
        CursorKey::parse(&format!("event:ping|tick#0/{system}#0/0")).unwrap()
    }

    /// The place of each of `systems` after a load of `saved`, and the systems left unmatched.
    fn places(saved: &[(&str, u64)], systems: &[&str]) -> (Vec<u64>, Vec<String>) {
        let mut table = CursorTable::default();
        saved.iter().for_each(|&(system, at)| table.set(&key(system), at));
        table.await_readers();
        for system in systems {
            table.claim(&key(system), 0);
            table.slot(&key(system), 0);
        }
        let unmatched: Vec<_> = table.unmatched().map(|key| key.reader.system.clone()).collect();
        assert_eq!(table.iter().count(), systems.len() + unmatched.len());
        (systems.iter().map(|system| table.get(&key(system)).unwrap()).collect(), unmatched)
    }

    #[test]
    fn paths_are_left_out_of_functions_types_and_closures() {
        assert_eq!(without_paths("a::b::sum<c::Vec3, [d::E; 2]>"), "sum<Vec3, [E; 2]>");
        assert_eq!(without_paths("a::main::{{closure}}"), "main{{closure}}");
    }

    #[test]
    fn systems_of_one_name_are_told_apart_by_the_ends_of_their_paths() {
        let saved = [("old::a::run", 1), ("old::b::run", 2)];
        assert_eq!(places(&saved, &["new::b::run", "new::a::run"]), (vec![2, 1], vec![]));
        let both = vec!["old::a::run".into(), "old::b::run".into()];
        assert_eq!(places(&saved, &["new::c::run", "new::walk"]), (vec![0, 0], both));
    }

    #[test]
    fn a_new_system_does_not_take_the_place_of_one_that_is_still_there() {
        assert_eq!(places(&[("a::run", 1)], &["b::run", "a::run"]), (vec![0, 1], vec![]));
        let saved = [("x::a::run", 1), ("c::run", 2)];
        assert_eq!(places(&saved, &["y::a::run", "x::a::run"]), (vec![2, 1], vec![]));
    }
}
