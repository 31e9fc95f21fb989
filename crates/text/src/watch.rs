//! Reloading a level when one of its files is saved.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use shoal_app::{App, AppError, Hook};
use shoal_reg::World;

use crate::files::Files;
use crate::{LevelChanges, LevelInstance, TextError, TextErrorKind};

/// One save is several events, and between them the file may be missing or half written.
const QUIET: Duration = Duration::from_millis(50);

/// Keeps a [`LevelInstance`] up to date with its files, prefabs and includes too.
///
/// It watches their folders, so it also sees an editor save by renaming a new file over the old.
///
/// ```
/// # use {shoal_app::App, shoal_text::*};
/// # let folder = tempfile::tempdir()?;
/// # std::fs::write(folder.path().join("hall.ron"), "(entities: [()])")?;
/// let mut app = App::new();
/// let hall = Loader::new(folder.path()).read(app.world_mut(), "hall.ron")?.spawn(app.world_mut())?;
/// app.add_hook(Watcher::new(hall)?.into_hook(|outcome| match outcome {
///     Ok(update) => println!("reloaded: {update}"),
///     Err(error) => eprintln!("{error}"),
/// }));
/// assert_eq!(app.world().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    instance: LevelInstance,
    root: PathBuf,
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    state: Arc<Mutex<State>>,
    /// The last error that was given, so that an unchanged one is not given again.
    error: Option<TextError>,
}

/// What the thread that hears events shares with the game's.
struct State {
    /// The level's files, and each folder above them.
    paths: BTreeSet<PathBuf>,
    /// When to read the files again.
    due: Option<Instant>,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_watch(reason: impl fmt::Display) -> TextError {
    TextError::new(TextErrorKind::File, format_args!("cannot watch the level's files: {reason}"))
}

impl Watcher {
    /// Starts to watch. The first [`poll`](Self::poll) reads the files, and so finds any earlier edit.
    ///
    /// # Errors
    /// If the level did not come from a folder, or the system cannot watch files.
    pub fn new(instance: LevelInstance) -> Result<Self, TextError> {
        let Files::Folder(root) = &instance.level.shared.loader.files else {
            return Err(cannot_watch("they are in memory"));
        };
        let root = root.canonicalize().map_err(cannot_watch)?;
        let state =
            Arc::new(Mutex::new(State { paths: BTreeSet::new(), due: Some(Instant::now()) }));
        let shared = state.clone();
        let hear = move |event: notify::Result<notify::Event>| {
            let mut state = lock(&shared);
            // After an error, events may have been lost.
            if event.ok().is_none_or(|event| state.is_touched_by(&event)) {
                state.due = Some(Instant::now() + QUIET);
            }
        };
        let watcher = notify::recommended_watcher(hear).map_err(cannot_watch)?;
        Ok(Self { instance, root, watcher, folders: BTreeSet::new(), state, error: None })
    }

    /// The entities, as of the last reload.
    pub fn instance(&self) -> &LevelInstance {
        &self.instance
    }

    /// [Reloads](LevelInstance::reload) the level if a file has been saved. Call it between ticks.
    ///
    /// It gives `None` if there is no news. After an error the world is as it was, and watching goes on.
    pub fn poll(&mut self, world: &mut World) -> Option<Result<LevelChanges, TextError>> {
        lock(&self.state).due.take_if(|due| *due <= Instant::now())?;
        let mut wanted = Vec::new();
        let outcome = self.instance.reload_noting(world, &mut wanted);
        let outcome = self.watch(&wanted).and(outcome);
        let earlier = std::mem::replace(&mut self.error, outcome.clone().err());
        let is_news = earlier != self.error
            || outcome.as_ref().is_ok_and(|it| *it != LevelChanges::default());
        is_news.then_some(outcome)
    }

    /// A hook that polls at the start of each tick, and gives `report` the news.
    pub fn into_hook(
        self,
        report: impl FnMut(Result<LevelChanges, TextError>) + Send + 'static,
    ) -> impl Hook {
        Reloading(self, report)
    }

    fn watch(&mut self, files: &[PathBuf]) -> Result<(), TextError> {
        let above = files.iter().flat_map(|file| file.ancestors());
        let paths: BTreeSet<_> =
            above.map(|path| self.root.join(path).components().collect::<PathBuf>()).collect();
        let folders: BTreeSet<_> = paths.iter().filter(|path| path.is_dir()).cloned().collect();
        self.folders.difference(&folders).for_each(|old| _ = self.watcher.unwatch(old));
        // A folder may have been replaced by another of its name, so each is asked for again.
        let watch = |folder: &PathBuf| self.watcher.watch(folder, RecursiveMode::NonRecursive);
        let watched = folders.iter().try_for_each(watch).map_err(cannot_watch);

        let mut state = lock(&self.state);
        // A file that is new to the level may have been saved since it was read, unheard.
        if !paths.is_subset(&state.paths) || !folders.is_subset(&self.folders) {
            state.due = Some(Instant::now() + QUIET);
        }
        (state.paths, self.folders) = (paths, folders);
        watched
    }
}

impl State {
    fn is_touched_by(&self, event: &notify::Event) -> bool {
        // Reading a file is an event too, which must not lead to reading it again.
        let is_read = matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
        event.need_rescan() || !is_read && event.paths.iter().any(|path| self.paths.contains(path))
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("folders", &self.folders).finish_non_exhaustive()
    }
}

struct Reloading<F>(Watcher, F);

impl<F: FnMut(Result<LevelChanges, TextError>) + Send + 'static> Hook for Reloading<F> {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.0.poll(app.world_mut()).into_iter().for_each(&mut self.1);
        Ok(())
    }
}
