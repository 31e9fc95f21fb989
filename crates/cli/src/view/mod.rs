//! Saves as text. This part knows no file or terminal, so that the fuzzer can drive it too.

mod diff;
mod json;
mod show;

use std::fmt::Display;
use std::io;

pub(crate) use diff::{Save, diff};
use shoal_persist::{SaveError, SavedColumn};
pub(crate) use show::{Filter, Wanted, show};

/// Why a command ended early.
#[derive(Debug)]
pub(crate) enum Failure {
    File(SaveError),
    Damaged(String),
    /// The save lacks the entity or type that this names.
    NoMatch(String),
    Output(io::Error),
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        Self::File(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Whether a terminal might obey the character, or reorder or break the line at it.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with its control characters escaped.
pub(crate) fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        match needs_escape(character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

/// Whether the values cannot be told apart, as their shape is missing or irregular.
fn is_raw(column: &SavedColumn) -> bool {
    column.count() > 0 && column.value(0).is_none()
}
