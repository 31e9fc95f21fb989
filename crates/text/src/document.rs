//! What one file says, before its prefabs and labels are looked up.

use shoal_value::Path;

use crate::content::{Entry, Link};
use crate::error::Origin;
use crate::limits::Size;

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Level,
    /// One entity, with its children.
    Prefab,
}

/// A label, or the name of a file.
#[derive(Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) origin: Origin,
}

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub(crate) includes: Vec<Word>,
    pub(crate) resources: Vec<Entry>,
    /// Each comes before its children.
    pub(crate) entities: Vec<EntityText>,
    /// Each label that refers to an entity. A numbered handle in this file is a position here.
    pub(crate) references: Vec<Word>,
    pub(crate) size: Size,
}

#[derive(Debug, Default)]
pub(crate) struct EntityText {
    pub(crate) parent: Option<u32>,
    pub(crate) label: Option<Word>,
    pub(crate) settings: Settings,
    pub(crate) links: Vec<Link>,
    pub(crate) placement: Option<Box<Placement>>,
}

/// What is said of an entity's components.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) whole: Vec<Entry>,
    /// Those whose key has a path after the component's name.
    pub(crate) fields: Vec<(Path, Entry)>,
}

/// What only an entity that starts from a prefab has.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    pub(crate) prefab: Option<Word>,
    /// Which of the level's prefabs that is, once it has been read.
    pub(crate) template: usize,
    /// The positions of the types to leave out.
    pub(crate) removed: Vec<(u32, Origin)>,
    /// For the entities within the prefab, by label.
    pub(crate) overrides: Vec<(Word, Settings)>,
    /// The kinds of link that are given, even if with no target, and so replace the prefab's.
    pub(crate) link_kinds: Vec<u32>,
}
