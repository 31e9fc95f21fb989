//! The two formats.

use std::path::Path;

/// The version of the layout of levels and prefabs, which a file may state.
pub(crate) const VERSION: u32 = 1;

/// A text format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Rusty Object Notation, in a `.ron` file.
    Ron,
    /// JSON, in a `.json` file.
    Json,
}

impl Format {
    /// The format that a file's extension names, in upper or lower case.
    ///
    /// ```
    /// # use shoal_text::Format;
    /// assert_eq!(Format::of("levels/ONE.RON"), Some(Format::Ron));
    /// ```
    pub fn of(file: impl AsRef<Path>) -> Option<Self> {
        match file.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "ron" => Some(Self::Ron),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}
