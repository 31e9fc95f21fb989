//! Types that an entity can be asked for as a whole.

use shoal_comp::Component;
use shoal_ent::{Store, WriteAccess};
use shoal_ids::Entity;

/// A component, or a struct that derives `Fields`. It is not implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` or `#[derive(Fields)]` to `{Self}`"
)]
pub trait Stored: 'static {
    /// Read access: `&Self` for a component.
    type Ref<'a>;

    /// Write access: `&mut Self` for a component, or `Mut<Self>` if it is tracked.
    type Mut<'a>;

    /// The component whose presence stands for the type's.
    #[doc(hidden)]
    type Key: Component;

    #[doc(hidden)]
    fn get(store: &Store, entity: Entity) -> Option<Self::Ref<'_>>;

    #[doc(hidden)]
    fn get_mut(store: &mut Store, entity: Entity) -> Option<Self::Mut<'_>>;
}

impl<T: Component> Stored for T {
    type Ref<'a> = &'a T;
    type Mut<'a> = WriteAccess<'a, T>;
    type Key = T;

    #[inline(always)]
    fn get(store: &Store, entity: Entity) -> Option<&T> {
        store.get(entity)
    }

    #[inline(always)]
    fn get_mut(store: &mut Store, entity: Entity) -> Option<WriteAccess<'_, T>> {
        store.get_mut::<T>(entity)
    }
}
