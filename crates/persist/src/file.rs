//! Replacing a file in one step.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::SaveError;

/// A place in the queue for one file, so that a slow save cannot replace a later one.
#[derive(Debug)]
pub struct FileTurn {
    path: PathBuf,
    /// Each is set when that turn is over.
    previous: Option<Arc<OnceLock<()>>>,
    own: Arc<OnceLock<()>>,
}

impl FileTurn {
    /// Joins the queue for `path`, behind this process's other saves to it.
    pub fn take(path: &Path) -> io::Result<Self> {
        static LAST: Mutex<BTreeMap<PathBuf, Arc<OnceLock<()>>>> = Mutex::new(BTreeMap::new());

        // Through a link, it is the target that is replaced.
        let path = std::path::absolute(path)?;
        let in_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let path = fs::canonicalize(&path).ok().or_else(in_folder).unwrap_or(path);
        let (own, mut last) = (Arc::default(), LAST.lock().unwrap_or_else(PoisonError::into_inner));
        last.retain(|_, turn| turn.get().is_none());
        Ok(Self { previous: last.insert(path.clone(), Arc::clone(&own)), path, own })
    }

    /// Gives the file the bytes that `write` writes, or leaves it whole if that fails.
    pub fn replace<R>(
        self,
        write: impl FnOnce(&mut dyn Write) -> Result<R, SaveError>,
    ) -> Result<R, SaveError> {
        self.wait();
        replace(&self.path, write)
    }

    fn wait(&self) {
        self.previous.iter().for_each(|previous| *previous.wait());
    }
}

impl Drop for FileTurn {
    fn drop(&mut self) {
        self.wait();
        self.own.get_or_init(|| ());
    }
}

/// The bytes go to a temporary file in the same folder, which is synced and then renamed.
fn replace<R>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<R, SaveError>,
) -> Result<R, SaveError> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        let reason = format!("`{}` is not a plain file; open it, and use `save`", path.display());
        return Err(io::Error::new(io::ErrorKind::InvalidInput, reason).into());
    }
    let folder = path.parent().unwrap_or(path);
    let mut temporary = tempfile::Builder::new()
        .prefix(".shoal-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let mut output = BufWriter::new(temporary.as_file_mut());
    let result = write(&mut output)?;
    output.into_inner().map_err(|error| error.into_error())?.sync_all()?;
    temporary.persist(path).map_err(|error| error.error)?;
    // The save is in place by now, and some systems cannot sync a folder, so this may fail.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(result)
}
