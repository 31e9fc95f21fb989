//! The account of commands that could not be applied.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use shoal_ids::Entity;

use crate::Name;

/// The commands that were skipped because their entities were dead, or that were refused. Its
/// `Display` names the first.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// # #[derive(Component, Clone)] struct Burning;
/// let (mut world, mut commands) = (World::new(), CommandBuffer::new());
/// let rat = world.spawn(Hp(1));
/// commands.despawn(rat);
/// commands.insert(rat, Burning);
/// let report = world.apply(&mut commands);
/// assert_eq!((report.skipped(), report.first_skipped()), (1, Some(rat)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandReport {
    skipped: usize,
    first: Option<(&'static str, Option<Entity>)>,
    /// Why the first was skipped, unless its entity was dead.
    refusal: Option<String>,
    system: Option<Arc<str>>,
    /// The name of the entity that the first was aimed at, if that is alive and has one.
    pub(super) name: Option<Name>,
}

impl CommandReport {
    /// How many commands were skipped.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The entity that the first of them was aimed at.
    pub fn first_skipped(&self) -> Option<Entity> {
        self.first?.1
    }

    /// Adds the count of a `later` report, whose commands `system` recorded.
    pub(super) fn merge(&mut self, later: Self, system: Option<&Arc<str>>) {
        if self.skipped == 0 {
            *self = Self { system: system.cloned(), ..later };
        } else {
            self.skipped += later.skipped;
        }
    }

    /// Counts a command as skipped if its entity was dead.
    #[inline]
    pub(crate) fn note<E>(&mut self, command: &'static str, entity: Entity, result: Result<(), E>) {
        if result.is_err() {
            self.skipped += 1;
            self.first.get_or_insert((command, Some(entity)));
        }
    }

    /// A function that notes a `command` whose entity was dead.
    pub(super) fn skipper(&mut self, command: &'static str) -> impl FnMut(Entity) {
        move |entity| self.note(command, entity, Err(()))
    }

    /// Counts a command that was refused for another reason than a dead entity.
    pub(crate) fn refuse(&mut self, command: &'static str, on: Option<Entity>, why: &dyn Error) {
        self.skipped += 1;
        if self.first.is_none() {
            (self.first, self.refusal) = (Some((command, on)), Some(why.to_string()));
        }
    }
}

impl fmt::Display for CommandReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((command, entity)) = self.first else { return f.write_str("nothing was skipped") };
        write!(f, "{} skipped, first `{command}`", self.skipped)?;
        if let Some(system) = &self.system {
            write!(f, " of system `{system}`")?;
        }
        if let (Some(name), Some(_)) = (&self.name, &self.refusal) {
            write!(f, " on {:?}", name.as_str())?;
        }
        match (&self.refusal, entity) {
            (None, Some(entity)) => write!(
                f,
                " on entity {entity}, which was dead; order it before whatever despawns that"
            ),
            (refusal, _) => write!(f, ": {}", refusal.as_deref().unwrap_or_default()),
        }
    }
}
