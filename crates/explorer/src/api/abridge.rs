//! Cutting a large value, such as a tile map, down to what a page can show many times a second.

use shoal_reflect::Value;

const MAX_ITEMS: usize = 256;
/// Lists and maps end early once a value has had this many parts.
const MAX_PARTS: usize = 4096;

/// Drops the later items of long lists and maps, and says whether it dropped any.
pub(super) fn abridge(value: &mut Value) -> bool {
    let mut left = MAX_PARTS;
    cut(value, &mut left)
}

pub(super) fn abridged(mut value: Value) -> Value {
    abridge(&mut value);
    value
}

fn cut(value: &mut Value, left: &mut usize) -> bool {
    *left = left.saturating_sub(1);
    match value {
        Value::List(items) => cut_items(items, left, |item| item),
        Value::Map(entries) => cut_items(entries, left, |entry| &mut entry.1),
        Value::Struct(fields) => {
            fields.iter_mut().fold(false, |is_cut, it| cut(&mut it.1, left) | is_cut)
        }
        Value::Option(Some(inner)) | Value::Variant(_, inner) => cut(inner, left),
        _ => false,
    }
}

fn cut_items<T>(items: &mut Vec<T>, left: &mut usize, value_of: fn(&mut T) -> &mut Value) -> bool {
    let (mut kept, mut is_cut) = (0, false);
    while kept < items.len().min(MAX_ITEMS) && *left > 0 {
        is_cut |= cut(value_of(&mut items[kept]), left);
        kept += 1;
    }
    is_cut |= kept < items.len();
    items.truncate(kept);
    items.shrink_to_fit();
    is_cut
}
