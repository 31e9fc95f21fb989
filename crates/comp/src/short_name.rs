//! The name by which a type is shown to people.

use alloc::string::String;

use crate::Descriptor;

impl Descriptor {
    /// The type's name without module paths, or `Struct.field` for a column of a `Fields` struct.
    ///
    /// It is one line, with control characters escaped, and need not be unique.
    pub fn short_name(&self) -> String {
        shorten(self.extras().label.unwrap_or(&self.type_name), !self.run_time)
    }
}

/// A Rust type's name without module paths, as [`Descriptor::short_name`] gives it.
///
/// ```
/// assert_eq!(shoal_comp::short_type_name("core::option::Option<game::Hp>"), "Option<Hp>");
/// ```
#[doc(hidden)]
pub fn short_type_name(type_name: &str) -> String {
    shorten(type_name, true)
}

fn shorten(mut rest: &str, has_paths: bool) -> String {
    let mut short = String::new();
    while let Some((path, after)) = rest.split_once("::").filter(|_| has_paths) {
        short += path.trim_end_matches(|c: char| c.is_alphanumeric() || "_{}".contains(c));
        rest = after;
    }
    for c in rest.chars() {
        match c.is_control() {
            true => short.extend(c.escape_default()),
            false => short.push(c),
        }
    }
    short
}
