//! The hooks that make a type saved, which do nothing in a build that has no saves.

#[cfg(not(feature = "persist"))]
pub(crate) use shoal_comp::__private::{Saveable, saveable};
#[cfg(feature = "persist")]
pub(crate) use shoal_persist::{Saveable, saveable};
pub(crate) use shoal_reg::serde_as;

/// Whether the type has this name, or lists it in `renamed_from`.
pub(crate) fn is_or_was_named(descriptor: &shoal_comp::Descriptor, name: &str) -> bool {
    #[cfg(feature = "persist")]
    if shoal_persist::__private::save_names(descriptor).any(|known| known == name) {
        return true;
    }
    descriptor.name() == name
}
