//! Where files come from, keeping within the root, and turning their bytes into text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::{TextError, TextErrorKind};

#[derive(Clone, Debug)]
pub(crate) enum Files {
    /// The files below this folder.
    Folder(PathBuf),
    Memory(Arc<BTreeMap<PathBuf, Vec<u8>>>),
}

fn cannot_open(name: &Path, reason: impl std::fmt::Display) -> TextError {
    TextError::new(TextErrorKind::File, format_args!("cannot open `{}`: {reason}", name.display()))
}

const OUTSIDE: &str = "it lies outside the loader's root";

/// The path from the root that `name` stands for, when it is written in a file in `folder`.
pub(crate) fn join(folder: &Path, name: &Path) -> Result<PathBuf, TextError> {
    let mut joined = folder.to_owned();
    for part in name.components() {
        match part {
            Component::CurDir => {}
            Component::Normal(part) => joined.push(part),
            Component::ParentDir if joined.pop() => {}
            Component::ParentDir => return Err(cannot_open(name, OUTSIDE)),
            _ => return Err(cannot_open(name, "the path must be relative")),
        }
    }
    Ok(joined)
}

impl Files {
    /// `path` as a person would look for it.
    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        match self {
            Self::Folder(root) if root != Path::new(".") => root.join(path),
            _ => path.to_owned(),
        }
    }

    /// The one name of the file at `path`, once symbolic links are followed. Both are from the root.
    pub(crate) fn identify(&self, path: &Path) -> Result<PathBuf, TextError> {
        let Self::Folder(root) = self else { return Ok(path.to_owned()) };
        let real =
            |it: &Path| it.canonicalize().map_err(|error| cannot_open(&self.shown(path), error));
        let within = real(&root.join(path))?.strip_prefix(real(root)?).map(Path::to_owned);
        within.map_err(|_| cannot_open(path, OUTSIDE))
    }

    /// Reads a file that has been identified, and takes its size off `bytes_left`.
    pub(crate) fn read(&self, path: &Path, bytes_left: &mut u64) -> Result<String, TextError> {
        let failed = |error| cannot_open(&self.shown(path), error);
        let too_large = || {
            let message = "the level's files are too large; raise `TextLimits::bytes` to allow it";
            TextError::new(TextErrorKind::Limit, message)
        };
        let mut read = Vec::new();
        let bytes = match self {
            Self::Memory(files) => {
                files.get(path).ok_or_else(|| cannot_open(path, "no such file"))?
            }
            Self::Folder(root) => {
                // Opening a named pipe would wait for ever.
                let found = root.join(path).metadata().map_err(failed)?;
                if !found.is_file() {
                    return Err(cannot_open(&self.shown(path), "it is not a file"));
                } else if found.len() > *bytes_left {
                    return Err(too_large());
                }
                let file = File::open(root.join(path)).map_err(failed)?;
                file.take(bytes_left.saturating_add(1)).read_to_end(&mut read).map_err(failed)?;
                &read
            }
        };
        *bytes_left = bytes_left.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        decode(bytes).map_err(|error| error.in_file(self.shown(path)))
    }
}

fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or("");
        let column = before.rsplit('\n').next().unwrap_or("").chars().count() + 1;
        let message = "expected UTF-8, or UTF-16 with a byte order mark; save the file as UTF-8";
        let error = TextError::new(TextErrorKind::Invalid, message);
        return Err(error.at((before.matches('\n').count() + 1, column), String::new()));
    }
    // A string in RON may span lines, and must not depend on how those end.
    Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() })
}
