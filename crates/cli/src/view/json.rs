//! JSON that is safe to print at a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use shoal_persist::SavedColumn;

use super::needs_escape;

/// Writes `value` on one line.
pub(super) fn write(out: &mut impl Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Escaping))?)
}

/// JSON itself asks only for the first 32 control characters to be escaped.
struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        while let Some((at, control)) = text.char_indices().find(|&(_, it)| needs_escape(it)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(control))?;
            text = &text[at + control.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// An entry whose shape is known: its one value, or a list if it is of events or has several.
pub(super) struct Entry<'a> {
    pub(super) section: &'a str,
    pub(super) column: &'a SavedColumn,
}

impl Serialize for Entry<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.column.count() {
            1 if self.section != "events" => self.column.value(0).serialize(to),
            count => to.collect_seq((0..count).map(|row| self.column.value(row))),
        }
    }
}
