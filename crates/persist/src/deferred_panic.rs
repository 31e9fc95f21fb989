//! Finishing an edit of many steps although an old value's destructor panics.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::SaveError;

/// Holds the first panic among the steps of an edit until all have run. Each step drops old values
/// last, so the store is consistent when one panics.
#[derive(Default)]
pub(crate) struct DeferredPanic(Option<Box<dyn Any + Send>>);

impl DeferredPanic {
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
