//! Where levels are read from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shoal_reflect::Types;
use shoal_reg::{ChildOf, Disabled, Name, Register, World};

use crate::document::Role;
use crate::files::Files;
use crate::grammar::Grammar;
use crate::level::Shared;
use crate::reading::Reading;
use crate::{Level, TextError, TextLimits};

/// Reads levels and prefabs from the files below one folder, its root.
///
/// A file names another by a path from its own folder, which cannot leave the root, even through a
/// symbolic link.
///
/// ```
/// # use {shoal_reg::World, shoal_text::Loader};
/// # let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("hall.json"), r#"{"entities": [{"components": {"Name": "door"}}]}"#)?;
///
/// let mut world = World::new();
/// Loader::new(folder.path()).read(&mut world, "hall.json")?.spawn(&mut world)?;
/// assert!(world.names().find("door").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    pub(crate) files: Files,
    limits: TextLimits,
}

impl Loader {
    /// A loader of the files below `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root = Some(root.into()).filter(|root| !root.as_os_str().is_empty());
        Self { files: Files::Folder(root.unwrap_or_else(|| ".".into())), limits: TextLimits::new() }
    }

    /// A loader of just these files, each a path with its bytes, as for levels built into a program.
    pub fn from_memory(
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into()));
        Self { files: Files::Memory(Arc::new(files.collect())), limits: TextLimits::new() }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: TextLimits) -> Self {
        Self { limits, ..self }
    }

    /// Reads the level at `path` from the root, and checks all of it against the types of `world`.
    ///
    /// The world must have met or [registered](Register) those types. This registers `Name`,
    /// `Disabled` and `ChildOf`, and changes nothing else. Time and memory grow with the level's size.
    pub fn read(&self, world: &mut World, path: impl AsRef<Path>) -> Result<Level, TextError> {
        self.read_as(world, path.as_ref(), Role::Level, &mut Vec::new())
    }

    /// As [`read`](Self::read), for a prefab. It gives a level whose first entity is the prefab's root.
    pub fn read_prefab(
        &self,
        world: &mut World,
        path: impl AsRef<Path>,
    ) -> Result<Level, TextError> {
        self.read_as(world, path.as_ref(), Role::Prefab, &mut Vec::new())
    }

    /// Adds to `wanted` the path of each file that it needs, also if it fails.
    pub(crate) fn read_as(
        &self,
        world: &mut World,
        path: &Path,
        role: Role,
        wanted: &mut Vec<PathBuf>,
    ) -> Result<Level, TextError> {
        world.register::<(Name, Disabled, ChildOf)>();
        let types = Types::of(world);
        let content = Reading::new(&self.files, &self.limits, &Grammar::new(&types), wanted)
            .run(path, role)?;
        Ok(Level::new(Shared { content, types, loader: self.clone(), path: path.to_owned(), role }))
    }
}
