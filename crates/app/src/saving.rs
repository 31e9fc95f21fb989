//! The hooks that make a type saved, which do nothing in a build that has no saves.

#[cfg(not(feature = "persist"))]
pub(crate) use shoal_comp::__private::{Saveable, saveable};
#[cfg(feature = "persist")]
pub(crate) use shoal_persist::{Saveable, saveable};
pub(crate) use shoal_reg::serde_as;
