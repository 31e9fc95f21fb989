//! Names that are known only at run time, as the `&'static str`s that serde asks for.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// A copy of `name` that lasts as long as the program. Each distinct name is copied once and never
/// freed, so use it for the names of types and fields, and not for data.
///
/// ```
/// assert!(std::ptr::eq(shoal_value::intern("mana"), shoal_value::intern("mana")));
/// ```
#[doc(hidden)]
pub fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let kept = &*Box::leak(Box::<str>::from(name));
        names.insert(kept);
        kept
    })
}
