//! Why a call about a scene was refused.

use std::fmt;

use shoal_ent::NoSuchEntity;

/// A path that does not suit the call. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneError {
    /// No scene is at this path.
    NotLoaded(String),
    /// A scene is at this path already.
    Loaded(String),
    /// The path has an empty name in it.
    BadPath(String),
    /// The entity that was to move to a scene is not alive.
    NoSuchEntity(NoSuchEntity),
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity(dead) => dead.fmt(f),
            Self::NotLoaded(path) => write!(f, "there is no scene `{path}`; load it first"),
            Self::Loaded(path) => {
                write!(f, "scene `{path}` is loaded; unload it, or pick another path")
            }
            Self::BadPath(path) => write!(f, "`{path}` is not a scene's path; join names with `/`"),
        }
    }
}

impl std::error::Error for SceneError {}
