//! Finding the first write in which two runs of one step differ.
//!
//! The runs may be of different code, in which systems were renamed, split or reordered. So the
//! values that each component took are compared, and systems' names only serve to report.

use std::collections::BTreeMap;

use shoal_ids::Entity;

use crate::changes::Writes;
use crate::desync::Cause;
use crate::{Change, StepChanges};

/// What a change is of. An entity's own coming and going sorts before its components.
type Key<'a> = (Option<Entity>, Option<&'a str>, Option<&'a str>);
type Write<'a> = (&'a Writes, &'a Change);

/// Why two runs that started in one state ended in two, or sent other events.
pub(crate) fn explain(one: &StepChanges, other: &StepChanges) -> Cause {
    let agreed = one
        .0
        .iter()
        .zip(&other.0)
        .take_while(|(a, b)| (a.fingerprint, &a.changes) == (b.fingerprint, &b.changes));
    let agreed = agreed.count();
    let rest = [one, other].map(|run| &run.0[agreed..]);
    let next = rest.map(<[Writes]>::first);
    let Some(earliest) = next.into_iter().flatten().min_by_key(|writes| writes.position) else {
        return Cause::Unknown;
    };
    // Another order makes later systems write other values, so it is looked for first.
    let same_values = matches!(next, [Some(a), Some(b)] if a.changes == b.changes);
    let order = || Cause::Order(earliest.writer.clone());
    if same_values || earliest.changes.is_empty() {
        return order();
    }
    first_value(rest).unwrap_or_else(order)
}

fn first_value(runs: [&[Writes]; 2]) -> Option<Cause> {
    let mut by_key = BTreeMap::<Key<'_>, [Vec<Write<'_>>; 2]>::new();
    for (side, run) in runs.into_iter().enumerate() {
        for writes in run {
            for change in &writes.changes {
                let key = (change.entity(), change.name(), change.scene());
                by_key.entry(key).or_default()[side].push((writes, change));
            }
        }
    }
    let pairs = by_key.values().filter_map(first_unequal).map(drop_later_writer);
    let pair =
        pairs.min_by_key(|pair| pair.iter().flatten().map(|write| write.0.position).min())?;
    let (writes, change) = pair.into_iter().flatten().next()?;
    // The run in which the writer left the value alone still has what the other run started from.
    let values = pair.map(|write| write.map_or(change.before(), |write| write.1.after()));
    let values = values.map(|value| value.map(str::to_owned));
    Some(Cause::Value { writer: writes.writer.clone(), change: change.clone(), values })
}

/// Of two runs' writes to one value, the first two that leave it different.
fn first_unequal<'a>(runs: &[Vec<Write<'a>>; 2]) -> Option<[Option<Write<'a>>; 2]> {
    let nth = |index| runs.each_ref().map(|writes| writes.get(index).copied());
    let result = |write: Option<Write<'a>>| write.map(|write| write.1.after());
    (0..runs[0].len().max(runs[1].len())).map(nth).find(|&[a, b]| result(a) != result(b))
}

/// If two writers made these writes, the runs already differed after the earlier one.
fn drop_later_writer(mut pair: [Option<Write<'_>>; 2]) -> [Option<Write<'_>>; 2] {
    if let [Some((a, _)), Some((b, _))] = pair
        && a.writer != b.writer
        && a.position != b.position
    {
        pair[usize::from(a.position < b.position)] = None;
    }
    pair
}
