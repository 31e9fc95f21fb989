//! What is wrong with a file, and where.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A level that cannot be read, spawned or written. The world has not changed.
///
/// It displays as ``camp.ron:4:31: at `entities[0].components.Hp.now`: expected u32, found "x"``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: TextErrorKind,
    message: String,
    file: Option<PathBuf>,
    position: Option<(usize, usize)>,
    path: String,
}

/// The kind of a [`TextError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextErrorKind {
    /// A file cannot be opened or watched, lies outside the root, or is of no known format.
    File,
    /// The text is malformed, or does not fit the world's types.
    Invalid,
    /// Files name one another in a cycle.
    Cycle,
    /// A limit is passed.
    Limit,
    /// The world is not the level's, its scene is gone, or it holds what text cannot.
    World,
}

impl TextError {
    #[cold]
    pub(crate) fn new(kind: TextErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { kind, message, file: None, position: None, path: String::new() }))
    }

    pub(crate) fn in_file(mut self, file: PathBuf) -> Self {
        self.0.file = Some(file);
        self
    }

    pub(crate) fn at(mut self, position: (usize, usize), path: String) -> Self {
        (self.0.position, self.0.path) = (Some(position), path);
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> TextErrorKind {
        self.0.kind
    }

    /// The file at fault, starting with the loader's root.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line and the column, both from 1. Columns count characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// The way from the top of the file to the field at fault. It may be empty.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// What is wrong, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.position()) {
            (Some(file), Some((line, column))) => {
                write!(f, "{}:{line}:{column}: ", file.display())?
            }
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, _) => {}
        }
        if !self.path().is_empty() {
            write!(f, "at `{}`: ", self.path())?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for TextError {}

/// Where something was written: in which file, and after how many other marks of the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub(crate) file: u32,
    pub(crate) mark: u32,
}

/// A fault that shows after parsing, and so has no line yet.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) kind: TextErrorKind,
    pub(crate) origin: Origin,
    /// Where it is within the value at the origin.
    pub(crate) within: shoal_value::Path,
    pub(crate) message: String,
}

impl Origin {
    #[cold]
    pub(crate) fn fault(self, kind: TextErrorKind, message: impl Display) -> Fault {
        Fault { kind, origin: self, within: shoal_value::Path::WHOLE, message: message.to_string() }
    }

    pub(crate) fn invalid(self, message: impl Display) -> Fault {
        self.fault(TextErrorKind::Invalid, message)
    }

    pub(crate) fn bad_value(self, error: shoal_value::ValueError) -> Fault {
        Fault { within: error.path().clone(), ..self.invalid(error.message()) }
    }
}
