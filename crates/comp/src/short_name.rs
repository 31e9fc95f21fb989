//! The name by which a type is shown to people.

use alloc::string::String;

use crate::Descriptor;

impl Descriptor {
    /// The type's name without module paths, or `Struct.field` for a column of a `Fields` struct.
    ///
    /// It is one line, with control characters escaped, and need not be unique.
    pub fn short_name(&self) -> String {
        let mut short = String::new();
        let mut rest = self.label.unwrap_or(&self.type_name);
        while let Some((path, after)) = rest.split_once("::").filter(|_| self.type_id.is_some()) {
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
}
