//! Carrying an edit of a file over to a value that the game may have changed since.

use std::cmp::Ordering;

use shoal_reflect::TypeInfo;
use shoal_value::Value;

/// What `live` becomes when the file goes from `old` to `new`, unless it stays as it is.
pub(super) fn edited(
    info: &TypeInfo,
    old: &Value,
    new: &Value,
    live: impl FnOnce() -> Option<Value>,
) -> Option<Value> {
    if is_same(old, new) {
        return None;
    }
    // With defaults filled in, leaving a field out is an edit like any other.
    let (old, new, live) = (info.normalize(old).ok()?, info.normalize(new).ok()?, live()?);
    let mut merged = live.clone();
    merge(&old, &new, &mut merged);
    // A type may have rules across its fields, which only the file's own value is known to keep.
    let merged = if info.check(&merged).is_ok() { merged } else { new };
    (!is_same(&merged, &live)).then_some(merged)
}

fn is_same(a: &Value, b: &Value) -> bool {
    a.total_cmp(b).is_eq()
}

fn merge(old: &Value, new: &Value, live: &mut Value) {
    use Value::{List, Map, Option, Struct, Variant};
    match (old, new, live) {
        _ if is_same(old, new) => {}
        (Struct(old), Struct(new), Struct(live)) => merge_entries(old, new, live, Ord::cmp),
        (Map(old), Map(new), Map(live)) => merge_entries(old, new, live, Value::total_cmp),
        (List(old), List(new), List(live)) if old.len() == new.len() && new.len() == live.len() => {
            old.iter().zip(new).zip(live).for_each(|((old, new), live)| merge(old, new, live));
        }
        (Option(Some(old)), Option(Some(new)), Option(Some(live))) => merge(old, new, live),
        (Variant(a, old), Variant(b, new), Variant(c, live)) if a == b && b == c => {
            merge(old, new, live)
        }
        (_, new, live) => *live = new.clone(),
    }
}

/// Merges by key. `live` keeps its order, and gains the new entries at its end.
fn merge_entries<K: Clone>(
    old: &[(K, Value)],
    new: &[(K, Value)],
    live: &mut Vec<(K, Value)>,
    order: fn(&K, &K) -> Ordering,
) {
    let [old_sorted, new_sorted] = [old, new].map(|entries| {
        let mut sorted: Vec<_> = entries.iter().enumerate().collect();
        sorted.sort_by(|a, b| order(&a.1.0, &b.1.0));
        sorted
    });
    let find = |sorted: &[(usize, &(K, Value))], key: &K| {
        sorted.binary_search_by(|it| order(&it.1.0, key)).ok().map(|at| sorted[at].0)
    };
    let mut is_live = vec![false; new.len()];
    live.retain_mut(|(key, value)| {
        let (before, after) = (find(&old_sorted, key), find(&new_sorted, key));
        let Some(after) = after else { return before.is_none() };
        is_live[after] = true;
        match before {
            Some(before) => merge(&old[before].1, &new[after].1, value),
            None => *value = new[after].1.clone(),
        }
        true
    });
    let is_edited = |(key, value): &(K, Value)| {
        find(&old_sorted, key).is_none_or(|at| !is_same(&old[at].1, value))
    };
    live.extend(
        new.iter()
            .zip(is_live)
            .filter(|(entry, is_live)| !is_live && is_edited(entry))
            .map(|it| it.0.clone()),
    );
}
