//! How large a query may be, and how much work one run may do.

use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};

/// The most bytes in a query's text.
#[doc(hidden)]
pub const MAX_LENGTH: usize = 4096;
/// How deeply `(`, `!` and `?` may nest.
#[doc(hidden)]
pub const MAX_DEPTH: usize = 16;
/// The most terms in a query. Each name, handle and field that a term mentions counts as one more.
#[doc(hidden)]
pub const MAX_TERMS: usize = 256;
/// The most variables in a query. A name, handle or `up` in place of an entity counts as one.
#[doc(hidden)]
pub const MAX_VARIABLES: usize = 64;
/// The work that a run may do, unless [`work_limit`](crate::RunOptions::work_limit) says otherwise.
pub(crate) const DEFAULT_WORK_LIMIT: u64 = 50_000_000;

/// The units of work that reading one value through serde counts as. Looking at one entity, or
/// copying one handle, is one unit.
pub(crate) const VALUE_COST: usize = 8;

/// Counts a run's work. Work is charged before memory is taken for it, so the limit caps both.
pub(crate) struct Meter {
    used: u64,
    limit: u64,
    /// The term that is being worked on, for the error to point at.
    pub(crate) span: Span,
}

impl Meter {
    pub(crate) fn new(limit: u64) -> Self {
        Self { used: 0, limit, span: 0..0 }
    }

    pub(crate) fn used(&self) -> u64 {
        self.used
    }

    #[inline]
    pub(crate) fn charge(&mut self, units: usize) -> Result<()> {
        self.used = self.used.saturating_add(units as u64);
        if self.used > self.limit { Err(self.exceeded()) } else { Ok(()) }
    }

    #[cold]
    fn exceeded(&self) -> TextQueryError {
        let message = format!(
            "the query was stopped at its limit of {} units of work; narrow it, join its variables \
             by links, or raise `work_limit`",
            self.limit
        );
        TextQueryError::new(TextQueryErrorKind::TooMuchWork, self.span.clone(), message)
    }
}
