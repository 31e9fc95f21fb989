//! The report of two runs that differ, and its wording.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use shoal_ids::Entity;

use crate::{Change, Writer};

/// Where two runs of one game first differ. It displays as a sentence, with what to do next.
///
/// It comes from [`Recording::compare`](crate::Recording::compare),
/// [`Recording::verify`](crate::Recording::verify), a [`SelfCheck`](crate::SelfCheck) or a session.
/// The first three have examples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    pub(crate) steps: RangeInclusive<u64>,
    pub(crate) runs: Runs,
    pub(crate) cause: Cause,
}

/// Which two runs were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    Recordings,
    RecordingAndProgram,
    FirstAndReplay,
    #[cfg(feature = "ggrs")]
    Peers,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Only the fingerprints are known.
    Unknown,
    /// The runs differ from the first state that both have.
    Start,
    /// The runs were given other inputs or edits.
    Inputs,
    /// `change` names the value, and `values` is what each run had after `writer`.
    Value { writer: Writer, change: Change, values: [Option<String>; 2] },
    /// The values agree, but not the visiting order or the future ids.
    Order(Writer),
    /// A system that no step runs wrote to the simulation.
    BetweenSteps { writer: Writer, change: Option<Change> },
}

impl Desync {
    pub(crate) fn at(step: u64, runs: Runs, cause: Cause) -> Self {
        Self { steps: step..=step, runs, cause }
    }

    /// The steps among which the runs first differ. It is one step, unless only some were compared.
    pub fn steps(&self) -> RangeInclusive<u64> {
        self.steps.clone()
    }

    /// Who first made the runs differ, if their changes are known.
    pub fn writer(&self) -> Option<&Writer> {
        match &self.cause {
            Cause::Value { writer, .. }
            | Cause::Order(writer)
            | Cause::BetweenSteps { writer, .. } => Some(writer),
            Cause::Unknown | Cause::Start | Cause::Inputs => None,
        }
    }

    /// The entity, if it is one or its component that differs.
    pub fn entity(&self) -> Option<Entity> {
        self.change()?.entity()
    }

    /// The save name of the component, resource or event that differs.
    pub fn name(&self) -> Option<&str> {
        self.change()?.name()
    }

    /// What each run had after the writer, in the form of [`Change::after`]. The first is that of
    /// the recording whose method was called, or of the first run.
    pub fn values(&self) -> Option<[Option<&str>; 2]> {
        let Cause::Value { values, .. } = &self.cause else { return None };
        Some(values.each_ref().map(Option::as_deref))
    }

    fn change(&self) -> Option<&Change> {
        match &self.cause {
            Cause::Value { change, .. } => Some(change),
            Cause::BetweenSteps { change, .. } => change.as_ref(),
            _ => None,
        }
    }
}

impl Runs {
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Recordings => ["the first recording", "the second"],
            Self::RecordingAndProgram => ["the recording", "this program"],
            Self::FirstAndReplay => ["the first run", "the replay"],
            #[cfg(feature = "ggrs")]
            Self::Peers => ["this peer", "another"],
        }
    }

    fn how_to_learn_more(self) -> &'static str {
        match self {
            Self::Recordings | Self::RecordingAndProgram => "record with `Detail::Changes`",
            Self::FirstAndReplay => "add the `SelfCheck` hook",
            #[cfg(feature = "ggrs")]
            Self::Peers => "record both with `Detail::Changes`, and use `Recording::compare`",
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([one, other], first, last) = (self.runs.names(), self.steps.start(), self.steps.end());
        match first == last {
            true => write!(f, "desync at step {first}: ")?,
            false => write!(f, "desync in steps {first} to {last}: ")?,
        }
        match &self.cause {
            Cause::Unknown => write!(
                f,
                "the fingerprints of {one} and {other} differ; to find the value and the system, {}",
                self.runs.how_to_learn_more()
            )?,
            Cause::Start => {
                write!(f, "{one} and {other} differ from the start; compare their saves")?
            }
            Cause::Inputs => write!(f, "{one} and {other} were given other inputs or edits")?,
            Cause::Value { writer, change, values } => {
                let missing = if change.name().is_some() { "absent" } else { "not alive" };
                let [a, b] =
                    values.each_ref().map(|value| Plain(value.as_deref().unwrap_or(missing)));
                write!(
                    f,
                    "after {writer}, {} is {a} in {one}, but {b} in {other}",
                    Subject(change)
                )?;
            }
            Cause::Order(writer) => write!(
                f,
                "after {writer}, {one} and {other} have the same values, but another visiting \
                 order or other future ids"
            )?,
            Cause::BetweenSteps { writer, change } => {
                match change {
                    Some(change) if change.is_event() => {
                        write!(f, "{writer} sent {}", Subject(change))?
                    }
                    Some(change) => write!(f, "{writer} changed {}", Subject(change))?,
                    None => write!(f, "{writer} changed the visiting order or the future ids")?,
                }
                f.write_str(
                    " between steps; move it to `FixedUpdate`, or make the type transient",
                )?;
            }
        }
        match (self.runs, &self.cause) {
            (Runs::FirstAndReplay, Cause::Value { .. } | Cause::Order(_)) => f.write_str(
                "; look there for a `Local`, captured or global state, or the order of a hash map",
            ),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Desync {}

/// What a change is of, in words.
struct Subject<'a>(&'a Change);

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Plain(self.0.name().unwrap_or_default());
        if self.0.is_event() {
            return write!(f, "the event `{name}`");
        }
        match (self.0.entity(), self.0.name(), self.0.scene()) {
            (Some(entity), None, _) => write!(f, "entity {entity}"),
            (Some(entity), ..) => write!(f, "`{name}` of entity {entity}"),
            (None, _, Some(scene)) => {
                write!(f, "the resource `{name}` of scene `{}`", Plain(scene))
            }
            (None, _, None) => write!(f, "the resource `{name}`"),
        }
    }
}

/// Text that may come from a file, shown with its control characters escaped.
pub(crate) struct Plain<'a>(pub(crate) &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|char| match char.is_control() {
            true => write!(f, "{}", char.escape_default()),
            false => f.write_char(char),
        })
    }
}
