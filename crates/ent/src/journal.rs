//! The record of edits to watched components.

use alloc::vec::Vec;
use core::any::TypeId;

use shoal_colstore::OldValues;
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, Component};
use shoal_ids::{ComponentId, Entity};

/// What happened to a component of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EditKind {
    /// The entity gained it, by a spawn or an insert.
    Added,
    /// An insert overwrote it.
    Replaced,
    /// The entity lost it, by a removal or a despawn.
    Removed,
}

/// Edits in the order that they happened. The journal owns the old values until they are reported.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
/// # struct Hp(u32);
/// # let mut store = Store::new();
/// let (entity, hp) = (store.spawn(Hp(3)), store.register::<Hp>());
/// store.watch(hp, EditKind::Removed);
/// store.despawn(entity).unwrap();
///
/// let (mut journal, mut removed) = (Journal::default(), Vec::new());
/// store.swap_journal(&mut journal);
/// journal.drain(|edit| removed.push((edit.entity(), edit.take_old::<Hp>())));
/// assert_eq!(removed, [(entity, Some(Hp(3)))]);
/// ```
#[derive(Debug, Default)]
pub struct Journal {
    pub(crate) entries: Vec<Entry>,
    pub(crate) values: OldValues,
    /// How many entries were reported already.
    reported: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) kind: EditKind,
    pub(crate) entity: Entity,
    pub(crate) component: ComponentId,
    pub(crate) type_id: Option<TypeId>,
    /// The old value's run in `Journal::values`.
    pub(crate) old: Option<usize>,
}

/// One edit, as a sink sees it.
#[derive(Debug)]
pub struct Edit<'a> {
    entry: Entry,
    values: &'a mut OldValues,
    /// A value of the entry's type, which lives as long as the edit.
    old: Option<*const u8>,
}

impl Journal {
    /// Whether no edit waits to be reported.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.entries.len() == self.reported
    }

    /// The entity and the component of each removal that waits to be reported.
    #[doc(hidden)]
    #[inline]
    pub fn removals(&self) -> impl Iterator<Item = (Entity, ComponentId)> {
        let removals =
            self.entries[self.reported..].iter().filter(|it| it.kind == EditKind::Removed);
        removals.map(|entry| (entry.entity, entry.component))
    }

    /// Reports each edit to `sink`, once even if it panics, and then drops the old values.
    pub fn drain(&mut self, mut sink: impl FnMut(&mut Edit<'_>)) {
        self.report(&mut |_| None, &mut sink);
    }

    /// [`drain`](Self::drain) after a `take`: its result stands in for the old values, which the
    /// journal does not have, and is handed back.
    #[doc(hidden)]
    pub fn drain_taken<B: Bundle>(&mut self, taken: B, mut sink: impl FnMut(&mut Edit<'_>)) -> B {
        let parts = taken.into_parts();
        let base = (&raw const parts).cast::<u8>();
        let mut lend = |wanted| {
            let mut found = None;
            B::Parts::visit(0, &mut |key, offset| {
                if key.type_id() == wanted {
                    found = Some(base.wrapping_add(offset));
                }
            });
            found
        };
        self.report(&mut lend, &mut sink);
        B::from_parts(parts)
    }

    fn report(
        &mut self,
        lend: &mut dyn FnMut(TypeId) -> Option<*const u8>,
        sink: &mut dyn FnMut(&mut Edit<'_>),
    ) {
        while let Some(&entry) = self.entries.get(self.reported) {
            self.reported += 1;
            let old = match entry.old {
                Some(run) => {
                    Some(self.values.base().wrapping_add(self.values.offset(run)).cast_const())
                }
                None if entry.kind == EditKind::Removed => entry.type_id.and_then(&mut *lend),
                None => None,
            };
            sink(&mut Edit { entry, values: &mut self.values, old });
        }
        self.entries.clear();
        self.reported = 0;
        self.values.drop_all();
    }
}

impl Edit<'_> {
    /// What happened.
    pub fn kind(&self) -> EditKind {
        self.entry.kind
    }

    /// The entity, which is dead by now if it was despawned.
    pub fn entity(&self) -> Entity {
        self.entry.entity
    }

    /// The component.
    pub fn component(&self) -> ComponentId {
        self.entry.component
    }

    /// The value that was overwritten or removed, if it is a `T` and is still here.
    pub fn old<T: Component>(&self) -> Option<&T> {
        let old = self.old.filter(|_| self.entry.type_id == Some(TypeId::of::<T>()))?;
        // SAFETY: `old` points to a live, aligned value of the entry's type, which is `T`.
        Some(unsafe { &*old.cast::<T>() })
    }

    /// Takes the old value, which is then not dropped. One that `take` returned cannot be taken.
    pub fn take_old<T: Component>(&mut self) -> Option<T> {
        let (old, run) = (core::ptr::from_ref(self.old::<T>()?), self.entry.old?);
        // SAFETY: the journal owns the value, and gives it up before any other code runs.
        let value = unsafe { old.read() };
        self.old = None;
        self.values.forget(run);
        Some(value)
    }
}
