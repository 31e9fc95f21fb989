//! Finishing an edit of many steps although an old value's destructor panics.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::SaveError;

/// The first panic of some steps, each of which drops old values only when the store is whole.
#[derive(Default)]
pub(crate) struct Postponed(Option<Box<dyn Any + Send>>);

impl Postponed {
    pub(crate) fn step<E: std::fmt::Display>(
        &mut self,
        step: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), SaveError> {
        catch_unwind(AssertUnwindSafe(step))
            .unwrap_or_else(|panic| {
                self.0.get_or_insert(panic);
                Ok(())
            })
            .map_err(SaveError::damaged)
    }

    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }
}
