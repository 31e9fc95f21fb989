//! Why a run failed.

use std::error::Error;
use std::fmt;

pub(crate) type Cause = Box<dyn Error + Send + Sync>;

/// A schedule, plan or system could not run, or a system returned an error.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// let mut schedule = Schedule::new();
/// schedule.add_systems((|| Err("no map")).named("load"));
/// let error = schedule.run(&mut world).unwrap_err();
/// assert_eq!((error.kind(), error.system()), (RunErrorKind::System, Some("load")));
/// assert_eq!(error.to_string(), "system `load` failed: no map");
/// ```
#[derive(Debug)]
pub struct RunError(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: RunErrorKind,
    system: Option<String>,
    message: String,
    cause: Option<Cause>,
    others: Vec<RunError>,
}

/// The sorts of [`RunError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RunErrorKind {
    /// The ordering constraints form a cycle. Nothing ran.
    Cycle,
    /// Two systems of a plan's parallel group conflict. None of the group ran.
    Conflict,
    /// A parameter was not available, so its system did not run.
    Param,
    /// A system returned an error, which is the [`source`](Error::source).
    System,
    /// The state was swapped for another during the run, which stopped there.
    Replaced,
    /// A plan was given another plan's id, a stored system's handle names none, or a module or
    /// stored system ran itself.
    InvalidId,
    /// A system that was called for its output was skipped by an `If` parameter.
    Skipped,
}

impl RunError {
    pub(crate) fn new(kind: RunErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, system: None, message, cause: None, others: Vec::new() }))
    }

    #[cold]
    pub(crate) fn param(system: &str, error: ParamError) -> Self {
        match error.skips {
            true => Self::of_system(RunErrorKind::Skipped, system, "was skipped", Box::new(error)),
            false => Self::of_system(RunErrorKind::Param, system, "cannot run", Box::new(error)),
        }
    }

    /// An error of the kind [`InvalidId`](RunErrorKind::InvalidId).
    #[doc(hidden)]
    pub fn invalid_id(message: impl Into<String>) -> Self {
        Self::new(RunErrorKind::InvalidId, message.into())
    }

    #[cold]
    pub(crate) fn failed(system: &str, cause: Cause) -> Self {
        Self::of_system(RunErrorKind::System, system, "failed", cause)
    }

    fn of_system(kind: RunErrorKind, system: &str, verb: &str, cause: Cause) -> Self {
        let mut error = Self::new(kind, format!("system `{system}` {verb}: {cause}"));
        error.0.system = Some(system.to_owned());
        error.0.cause = Some(cause);
        error
    }

    /// The first of `errors`, carrying the rest.
    #[inline]
    pub(crate) fn first_of(mut errors: Vec<Self>) -> Result<(), Self> {
        if errors.is_empty() {
            return Ok(());
        }
        let mut first = errors.remove(0);
        first.0.others = errors;
        Err(first)
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> RunErrorKind {
        self.0.kind
    }

    /// The name of the system that failed or could not run.
    pub fn system(&self) -> Option<&str> {
        self.0.system.as_deref()
    }

    /// The later failures of the same run, in system order.
    pub fn others(&self) -> &[RunError] {
        &self.0.others
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.0.others.iter().try_for_each(|other| write!(f, "; then {other}"))
    }
}

impl Error for RunError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// Why a parameter cannot be given to its system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParamError {
    message: Box<str>,
    /// Whether the system is passed over in silence, as `If` asks.
    pub(crate) skips: bool,
}

impl ParamError {
    /// An error whose `message` should name what is missing, and the remedy.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string().into(), skips: false }
    }
}

impl fmt::Display for ParamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for ParamError {}
