//! What names a cursor: its subject and its reader.

use std::collections::BTreeSet;
use std::fmt;

use shoal_comp::Descriptor;
use shoal_orch::ReaderKey;

/// Saves hold the names of systems and types, with their modules. These modules' items are named
/// as format 1 named them, wherever they are now.
const SAVED_PATHS: [(&str, &str); 2] = [
    ("shoal_reg::resource::param::", "shoal_reg::res::"),
    ("shoal_reg::event::recycle::", "shoal_reg::pool::"),
];

/// No scene has this scope, since they are numbered from one.
const NO_SCENE: u64 = 0;

/// What a cursor is a place in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    /// The writes to the components and resources of these names. The cursor is a tick, and a save
    /// keeps its order only against those types' stamps.
    Changes(BTreeSet<String>),
    /// The queue of the event of this name. The cursor is the number of the next entry.
    Events(String),
    /// The same for the removals of the component of this name.
    Removals(String),
}

impl Subject {
    /// The writes to some components.
    pub(crate) fn components<'a>(watched: impl Iterator<Item = &'a Descriptor>) -> Self {
        Self::Changes(watched.map(|component| component.name().to_owned()).collect())
    }

    /// The writes to one resource.
    pub(crate) fn resource(resource: &Descriptor) -> Self {
        Self::Changes([Self::resource_name(resource)].into())
    }

    /// A resource's name in [`Self::Changes`], which cannot be a component's.
    pub(crate) fn resource_name(resource: &Descriptor) -> String {
        format!("resource:{}", with_saved_paths(resource.name()))
    }
}

/// Names one cursor. Saves hold its text, so the form that `Display` writes is fixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CursorKey {
    pub(crate) subject: Subject,
    pub(crate) reader: ReaderKey,
}

impl CursorKey {
    pub(super) fn new(subject: Subject, mut reader: ReaderKey) -> Self {
        reader.system = with_saved_paths(&reader.system);
        Self { subject, reader }
    }

    /// For a reader of events in a scene of `definition`: the key under which its place stays when
    /// the scene is unloaded.
    pub(super) fn left_by(&self, definition: &str) -> Option<Self> {
        matches!(self.subject, Subject::Events(_)).then(|| {
            let system = format!("{definition}/{}", self.reader.system);
            let reader = ReaderKey { system, scope: Some(NO_SCENE), ..self.reader.clone() };
            Self { subject: self.subject.clone(), reader }
        })
    }

    /// Reads what `Display` wrote.
    #[cfg(feature = "persist")]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (subject, reader) = text.rsplit_once('|')?;
        let subject = if let Some(names) = subject.strip_prefix("tick\n") {
            Subject::Changes(names.split_terminator('\n').map(str::to_owned).collect())
        } else if let Some(name) = subject.strip_prefix("event:") {
            Subject::Events(name.to_owned())
        } else {
            Subject::Removals(subject.strip_prefix("removed:")?.to_owned())
        };
        Some(Self { subject, reader: ReaderKey::parse(reader)? })
    }
}

impl fmt::Display for CursorKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Subject::Changes(names) => {
                writeln!(f, "tick")?;
                names.iter().try_for_each(|name| writeln!(f, "{name}"))?;
            }
            Subject::Events(name) => write!(f, "event:{name}")?,
            Subject::Removals(name) => write!(f, "removed:{name}")?,
        }
        write!(f, "|{}", self.reader)
    }
}

/// Whether this is the place that an unloaded scene's reader [left](CursorKey::left_by).
pub(super) fn is_left_behind(reader: &ReaderKey) -> bool {
    reader.scope == Some(NO_SCENE)
}

/// Whether the reader's schedule runs once a frame. The name says so, because a server that loads a
/// client's save must know without ever running that schedule.
pub(super) fn runs_by_frames(reader: &ReaderKey) -> bool {
    reader.schedule == "phase:update" || reader.schedule.starts_with("frame:")
}

fn with_saved_paths(name: &str) -> String {
    SAVED_PATHS.iter().fold(name.to_owned(), |name, (now, saved)| name.replace(now, saved))
}

#[cfg(test)]
mod tests {
    use std::any::{type_name, type_name_of_val};

    use super::*;
    use crate::{Pool, resource_changed};

    #[derive(shoal_macros::Component)]
    struct Path;

    #[test]
    fn our_own_conditions_keep_the_names_that_saves_hold() {
        let name = with_saved_paths(type_name_of_val(&resource_changed::<Pool<Path>>));
        let path = type_name::<Path>();
        assert_eq!(
            name,
            format!("shoal_reg::res::resource_changed<shoal_reg::pool::Pool<{path}>>")
        );
    }

    #[test]
    #[cfg(feature = "persist")]
    fn each_kind_of_key_reads_back() {
        for subject in ["tick\nhp\nresource:gold\n", "event:a|b", "removed:hp"] {
            let text = format!("{subject}|phase:update#0/game::reap@3#1/2");
            assert_eq!(CursorKey::parse(&text).unwrap().to_string(), text);
        }
        assert_eq!(CursorKey::parse("other:hp|tick#0/reap#0/0"), None);
    }
}
