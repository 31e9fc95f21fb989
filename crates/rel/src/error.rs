//! Why a link is refused.

use shoal_ent::NoSuchEntity;
use shoal_ids::Entity;

/// A link that cannot exist. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// One end is not alive.
    #[error(transparent)]
    NoSuchEntity(#[from] NoSuchEntity),
    /// The link would close a cycle, which its kind forbids.
    #[error("a `{relation}` link from {from} to {to} closes a cycle; unlink the way back first")]
    #[non_exhaustive]
    Cycle {
        /// The kind's type name.
        relation: &'static str,
        /// The source.
        from: Entity,
        /// The target.
        to: Entity,
    },
    /// Stored links name one target twice, or several where the kind allows one.
    #[error("entity {from} has a `{relation}` link too many; the data is damaged")]
    #[non_exhaustive]
    Surplus {
        /// The kind's type name.
        relation: &'static str,
        /// The source.
        from: Entity,
    },
    /// A stored link of a symmetric kind has no link back.
    #[error(
        "`{relation}` is symmetric, but its link from {from} to {to} has none back; the data is damaged, or older than that rule"
    )]
    #[non_exhaustive]
    OneWay {
        /// The kind's type name.
        relation: &'static str,
        /// The source.
        from: Entity,
        /// The target.
        to: Entity,
    },
    /// The ends are in different scenes.
    #[error("entities {from} and {to} are in different scenes; link only within one")]
    #[non_exhaustive]
    AcrossScenes {
        /// The source.
        from: Entity,
        /// The target.
        to: Entity,
    },
}

impl LinkError {
    /// The error for these ends, for the layer that knows of scenes.
    #[doc(hidden)]
    pub fn across_scenes(from: Entity, to: Entity) -> Self {
        Self::AcrossScenes { from, to }
    }
}
