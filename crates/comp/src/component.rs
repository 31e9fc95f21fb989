//! The trait of the values that entities hold.

use core::any::TypeId;

use crate::storage::Storage;
use crate::tracking::Tracking;
use crate::{Describe, Descriptor};

/// A value that an entity can hold, one of each type. Derive it.
///
/// ```
/// # use shoal_comp::{Descriptor, StorageKind};
/// # use shoal_macros::Component;
/// #[derive(Component)]
/// struct Pos(f32, f32);
///
/// // Adding and removing this moves no row, and each value remembers when it was written.
/// #[derive(Component)]
/// #[component(sparse, tracked)]
/// struct Burning(u32);
///
/// assert_eq!(Descriptor::of::<Pos>().storage(), StorageKind::Table);
/// assert!(Descriptor::of::<Burning>().is_tracked());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to `{Self}`"
)]
pub trait Component: Send + Sync + Sized + 'static {
    /// Where the values live.
    type Storage: Storage;

    /// Whether each row remembers when it was written.
    type Tracking: Tracking;

    /// Whether `describe` names components that must come with this one.
    #[doc(hidden)]
    const REQUIRES: bool = false;

    /// Whether queries skip the entities that have this component, unless they name it.
    #[doc(hidden)]
    const DISABLES: bool = false;

    /// Adds what else the type can do, such as being cloned or saved.
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe
    }
}

/// A component type as a value, which a registry can look up or register.
#[derive(Clone, Copy, Debug)]
pub struct ComponentKey {
    type_id: TypeId,
    describe: fn() -> Descriptor,
    drop: unsafe fn(*mut u8),
}

impl ComponentKey {
    /// The key of `T`.
    #[inline]
    pub fn of<T: Component>() -> Self {
        // SAFETY: `drop_value` demands a `T` that its caller gives up.
        let drop = |value: *mut u8| unsafe { value.cast::<T>().drop_in_place() };
        Self { type_id: TypeId::of::<T>(), describe: Descriptor::of::<T>, drop }
    }

    /// The type's id.
    #[inline]
    pub fn type_id(&self) -> TypeId {
        self.type_id
    }

    /// Drops one value.
    ///
    /// # Safety
    /// `value` points to a value of this type, which the caller gives up.
    pub unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: the function was made for this type.
        unsafe { (self.drop)(value) }
    }

    /// Builds the type's descriptor.
    pub fn descriptor(&self) -> Descriptor {
        (self.describe)()
    }
}
