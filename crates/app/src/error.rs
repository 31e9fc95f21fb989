//! Why an app cannot be built or run.

use shoal_ent::SnapshotError;
use shoal_orch::RunError;
use shoal_reg::SceneError;

/// A fault in an app's plugins or scenes, or the failure of a phase.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AppError {
    /// A plugin was added twice.
    #[error("plugin `{0}` was added twice; add it once, and have others name it in `needs`")]
    DuplicatePlugin(&'static str),
    /// A plugin needs one that was not added.
    #[error("plugin `{plugin}` needs `{needs}`; add that too")]
    #[non_exhaustive]
    MissingPlugin {
        /// The one that was added.
        plugin: &'static str,
        /// The one that was not.
        needs: &'static str,
    },
    /// Each of these plugins needs the next, and the last needs the first.
    #[error("plugins `{}` need each other in a cycle; move what they share to another", .0.join("`, `"))]
    PluginCycle(Vec<&'static str>),
    /// A loaded scene names a definition that the app lacks.
    #[error("scene `{path}` is a `{definition}`, which is not defined; add it with `define_scene`")]
    #[non_exhaustive]
    UndefinedScene {
        /// The scene's path.
        path: String,
        /// The definition's name.
        definition: String,
    },
    /// A state has systems or sub-states, but was never added.
    #[error("state `{0}` is used, but the app does not have it; add it with `init_state`")]
    UndefinedState(&'static str),
    /// A scene's path does not suit the call.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A snapshot could not be taken or restored.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// A save could not be loaded.
    #[cfg(feature = "persist")]
    #[error(transparent)]
    Load(shoal_persist::SaveError),
    /// A [`Hook`](crate::Hook) failed, with an error of its own type.
    #[error(transparent)]
    Hook(Box<dyn std::error::Error + Send + Sync>),
    /// A system failed, or a phase cannot be ordered.
    #[error(transparent)]
    Run(#[from] RunError),
}
