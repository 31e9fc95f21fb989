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

        let path = resolve(path)?;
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

/// The one name of the file that `path` leads to, which need not exist yet. Through a link, it is
/// the target that is replaced.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;

    let mut next = path.to_owned();
    for _ in 0..MAX_LINKS {
        // `Path` takes `saves/` and `saves/.` for `saves`, but they can only name a folder.
        let text = next.as_os_str().as_encoded_bytes();
        let name = next.file_name().filter(|name| text.ends_with(name.as_encoded_bytes()));
        let name = name.ok_or_else(|| refusal(path, "names a folder; add a file name"))?;
        let absolute = std::path::absolute(&next)?;
        let folder = absolute.parent().unwrap_or(&absolute);
        let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        match fs::read_link(folder.join(name)) {
            Ok(target) => next = folder.join(target),
            Err(_) => return Ok(fs::canonicalize(&next).unwrap_or_else(|_| folder.join(name))),
        }
    }
    Err(refusal(path, "leads through links that have no end"))
}

fn refusal(path: &Path, why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, format!("`{}` {why}", path.display()))
}

/// The bytes go to a temporary file in the same folder, which is synced and then renamed.
fn replace<R>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<R, SaveError>,
) -> Result<R, SaveError> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(refusal(path, "is not a plain file; open it, and use `save`").into());
    }
    let folder = path.parent().unwrap_or(path);
    let mut temporary = tempfile::Builder::new()
        .prefix(".shoal-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and others only to their own groups.
            let _ = fchown(temporary.as_file(), None, Some(old.gid()));
            let _ = fchown(temporary.as_file(), Some(old.uid()), None);
        }
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let mut output = BufWriter::new(temporary.as_file_mut());
    let result = write(&mut output)?;
    output.into_inner().map_err(|error| error.into_error())?.sync_all()?;
    // Unlike tempfile's `persist`, this replaces a file that is open on Windows too.
    let mut temporary = temporary.into_temp_path();
    fs::rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    // The save is in place by now, and some systems cannot sync a folder, so this may fail.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(result)
}
