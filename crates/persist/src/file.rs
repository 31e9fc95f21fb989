//! Replacing a file in one step.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::SaveError;

/// Gives the file at `path` the bytes that `write` writes, or leaves it whole if that fails.
///
/// The bytes go to a temporary file in the same folder, which is synced and then renamed. A process
/// that is killed meanwhile may leave that file behind; its name starts with `.shoal-`.
pub fn write_atomically<R>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<R, SaveError>,
) -> Result<R, SaveError> {
    // Through a link, it is the target that is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut temporary = tempfile::Builder::new()
        .prefix(".shoal-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path)
        && old.is_file()
    {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let mut output = BufWriter::new(temporary.as_file_mut());
    let result = write(&mut output)?;
    output.into_inner().map_err(|error| error.into_error())?.sync_all()?;
    temporary.persist(&path).map_err(|error| error.error)?;
    // The save is in place by now, and some systems cannot sync a folder, so this may fail.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(result)
}
