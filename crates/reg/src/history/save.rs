//! The ways to save a world.

use std::io::{self, Write};
use std::path::Path;

use crossbeam_channel::{Receiver, TryRecvError};
use hashbrown::HashSet;
use shoal_ids::Entity;
use shoal_persist::__private::{FileTurn, Scope, Sections, write_save};
use shoal_persist::{SaveError, SaveOptions, SaveReport};

use super::{StateView, names};
use crate::World;

/// Only the types that opt in are saved, and the report names the others. A save fails if a type
/// would not read back, if two types share a name, or if the writer fails.
impl World {
    /// Writes the world, with the default options.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let (mut world, mut file) = (World::new(), Vec::new());
    /// let chest = world.spawn(Gold(7));
    /// world.save(&mut file)?;
    ///
    /// let mut later = World::new();
    /// later.register::<Gold>();
    /// later.load(&file[..])?;
    /// assert_eq!(later.get::<Gold>(chest).unwrap().0, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, output: impl Write) -> Result<SaveReport, SaveError> {
        self.save_with(output, &SaveOptions::new())
    }

    /// Writes the world.
    pub fn save_with(
        &self,
        mut output: impl Write,
        options: &SaveOptions,
    ) -> Result<SaveReport, SaveError> {
        StateView::of_world(self)?.save(&mut output, options)
    }

    /// Writes the world to a file, which is replaced in one step or not at all.
    ///
    /// Saves to one file land in the order of the calls, so this waits for any in the background.
    pub fn save_file(&self, path: impl AsRef<Path>) -> Result<SaveReport, SaveError> {
        self.save_file_with(path, &SaveOptions::new())
    }

    /// As [`save_file`](Self::save_file), with options.
    pub fn save_file_with(
        &self,
        path: impl AsRef<Path>,
        options: &SaveOptions,
    ) -> Result<SaveReport, SaveError> {
        FileTurn::take(path.as_ref())?.replace(|output| self.save_with(output, options))
    }

    /// Takes a [snapshot](Self::snapshot), and writes that to a file on a thread of its own.
    ///
    /// The file is what [`save_file_with`](Self::save_file_with) would write now.
    pub fn save_in_background(
        &self,
        path: impl AsRef<Path>,
        options: &SaveOptions,
    ) -> Result<BackgroundSave, SaveError> {
        self.check_save_names()?;
        let snapshot = self.snapshot().map_err(SaveError::no_snapshot)?;
        let (turn, options) = (FileTurn::take(path.as_ref())?, *options);
        let (sender, receiver) = crossbeam_channel::bounded(1);
        std::thread::Builder::new().name("shoal-save".into()).spawn(move || {
            let view = StateView::of_snapshot(&snapshot);
            // Nobody need be listening.
            let _ = sender.send(turn.replace(|output| view.save(output, &options)));
        })?;
        Ok(BackgroundSave(Some(receiver)))
    }

    /// Writes some entities alone, for [`import`](Self::import). Dead and repeated ids are ignored.
    pub fn save_entities(
        &self,
        entities: &[Entity],
        mut output: impl Write,
        options: &SaveOptions,
    ) -> Result<SaveReport, SaveError> {
        let chosen: HashSet<Entity> =
            entities.iter().copied().filter(|&id| self.contains(id)).collect();
        let is_saved = |entity| chosen.contains(&entity);
        let (view, sections) = (StateView::of_world(self)?, Sections::default());
        write_save(&mut output, &view.contents, Scope::Only(&is_saved), &sections, options)
    }
}

impl StateView<'_> {
    fn save(&self, output: &mut dyn Write, options: &SaveOptions) -> Result<SaveReport, SaveError> {
        let mut sections = self.with_resources(Sections::for_save(options))?;
        self.add_kept_entries(&mut sections, |section| section != names::EVENTS);
        let timeline = self.save_progress(&mut sections)?;
        write_save(output, &self.contents, Scope::Whole(&timeline), &sections, options)
    }
}

/// A save that another thread is writing. It goes on if this is dropped, but not past `main`.
#[derive(Debug)]
#[must_use = "it tells whether the save succeeded"]
pub struct BackgroundSave(Option<Receiver<Result<SaveReport, SaveError>>>);

impl BackgroundSave {
    /// The outcome, the first time that this is called after the save has ended.
    pub fn poll(&mut self) -> Option<Result<SaveReport, SaveError>> {
        let outcome = match self.0.as_ref()?.try_recv() {
            Ok(outcome) => outcome,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(panicked()),
        };
        self.0 = None;
        Some(outcome)
    }

    /// Waits for the outcome.
    ///
    /// # Panics
    /// If [`poll`](Self::poll) has given it already.
    #[track_caller]
    pub fn wait(self) -> Result<SaveReport, SaveError> {
        let receiver = self.0.expect("`poll` has given this save's outcome already");
        receiver.recv().unwrap_or_else(|_| Err(panicked()))
    }
}

fn panicked() -> SaveError {
    io::Error::other("a type's serde code panicked on the saving thread").into()
}
