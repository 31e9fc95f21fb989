//! All that the layers know of a type once it is erased.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::any::{Any, TypeId};
use core::fmt;

use shoal_ids::Entity;

use crate::required::Required;
use crate::storage::Storage;
use crate::tracking::Tracking;
use crate::{Component, Describe, FieldColumn, StorageKind};

/// Drops a count of consecutive values. If one panics, the rest leak.
pub type DropFn = unsafe fn(*mut u8, usize);
pub(crate) type CloneFn = unsafe fn(*const u8, *mut u8, usize);
pub(crate) type DebugFn = unsafe fn(*const u8, &mut fmt::Formatter<'_>) -> fmt::Result;
pub(crate) type MapFn = unsafe fn(*mut u8, &mut dyn FnMut(Entity) -> Entity);

/// A type's name, layout and abilities.
#[derive(Clone)]
pub struct Descriptor {
    pub(crate) type_name: Cow<'static, str>,
    pub(crate) save_name: Option<Cow<'static, str>>,
    pub(crate) type_id: Option<TypeId>,
    /// Whether the component is known by its name alone. Several such may hold one Rust type.
    pub(crate) run_time: bool,
    pub(crate) as_any: Option<fn(*const u8) -> *const dyn Any>,
    pub(crate) layout: Layout,
    pub(crate) storage: StorageKind,
    pub(crate) tracked: bool,
    /// Whether `storage` and `tracked` come from the type's `Component` impl.
    pub(crate) of_component: bool,
    pub(crate) scene_tag: bool,
    /// See `Component::DISABLES`.
    pub(crate) disables: bool,
    pub(crate) copy: bool,
    pub(crate) drop: Option<DropFn>,
    pub(crate) clone: Option<CloneFn>,
    pub(crate) debug: Option<DebugFn>,
    pub(crate) map_entities: Option<MapFn>,
    pub(crate) extras: Option<Box<Extras>>,
}

/// What many types lack. It is kept apart, since a registry holds a descriptor for every scene that
/// was ever loaded.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    /// Shown in place of a type name that would tell the user little.
    pub(crate) label: Option<&'static str>,
    /// For a column of a `Fields` struct: that struct's full name, the field's number, and how many
    /// fields there are.
    pub(crate) field: Option<(&'static str, usize, usize)>,
    /// What a run-time component's values mean, where its layout does not tell.
    pub(crate) definition: Option<Arc<str>>,
    pub(crate) required: Vec<Required>,
    pub(crate) slot: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Descriptor {
    /// Describes the component `T`.
    pub fn of<T: Component>() -> Self {
        let mut descriptor = T::describe(Describe::new()).finish();
        descriptor.storage = T::Storage::KIND;
        descriptor.tracked = T::Tracking::TRACKED;
        descriptor.disables = T::DISABLES;
        descriptor.of_component = true;
        descriptor
    }

    /// Describes a component that is defined at run time, whose values are plain bytes.
    ///
    /// The size is rounded up to a multiple of the alignment.
    pub fn dynamic(
        name: impl Into<Cow<'static, str>>,
        layout: Layout,
        storage: StorageKind,
    ) -> Self {
        Self {
            type_name: name.into(),
            save_name: None,
            type_id: None,
            run_time: true,
            as_any: None,
            layout: layout.pad_to_align(),
            storage,
            tracked: false,
            of_component: false,
            scene_tag: false,
            disables: false,
            copy: true,
            drop: None,
            clone: None,
            debug: None,
            map_entities: None,
            extras: None,
        }
    }

    pub(crate) fn extras(&self) -> &Extras {
        static NONE: Extras = Extras {
            label: None,
            field: None,
            definition: None,
            required: Vec::new(),
            slot: Vec::new(),
        };
        self.extras.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// Describes the tag that a scene's entities carry, which is saved under `name`.
    #[doc(hidden)]
    pub fn scene_tag(name: impl Into<Cow<'static, str>>) -> Self {
        let tag = Self::dynamic(name, Layout::new::<()>(), StorageKind::Table);
        Self { scene_tag: true, ..tag }
    }

    /// Saves a run-time component under its name, with `entry` in the slot. Two worlds take it for
    /// one component only if they give the same `definition`.
    #[doc(hidden)]
    pub fn saved_with(mut self, definition: &str, entry: impl Any + Send + Sync) -> Self {
        assert!(self.run_time, "`{}` is not defined at run time", self.type_name);
        self.save_name = Some(self.type_name.clone());
        self.extras_mut().definition = Some(definition.into());
        self.with_slot(entry)
    }

    /// As `Describe::with_slot`.
    #[doc(hidden)]
    pub fn with_slot(mut self, entry: impl Any + Send + Sync) -> Self {
        self.extras_mut().slot.push(Arc::new(entry));
        self
    }

    /// Whether `other`, which may be of another world, describes the same component.
    pub fn is_same(&self, other: &Self) -> bool {
        let form = |it: &Self| (it.type_id, it.run_time, it.layout, it.storage);
        form(self) == form(other)
            && (!self.run_time
                || self.name() == other.name()
                    && self.extras().definition == other.extras().definition)
    }

    /// Which field this is, if it is a column of a `Fields` struct.
    pub fn field(&self) -> Option<FieldColumn> {
        let ((owner, position, count), label) = self.extras().field.zip(self.extras().label)?;
        Some(FieldColumn { owner, name: label.split_once('.')?.1, position, count })
    }

    /// Views a pointer to one value as a pointer to its Rust type, unless it is plain bytes.
    #[doc(hidden)]
    #[inline]
    pub fn as_any(&self, value: *const u8) -> Option<*const dyn Any> {
        self.as_any.map(|as_any| as_any(value))
    }

    /// Whether this is the tag that the entities of one scene carry.
    pub fn is_scene_tag(&self) -> bool {
        self.scene_tag
    }

    /// The name that orders the type among others: its save name, else its full type name.
    pub fn name(&self) -> &str {
        self.save_name.as_deref().unwrap_or(&self.type_name)
    }

    /// The full Rust name, or the name given at run time.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The name under which the type is saved, if it opts in.
    pub fn save_name(&self) -> Option<&str> {
        self.save_name.as_deref().or(self.scene_tag.then_some(&*self.type_name))
    }

    /// The Rust type of the values, unless they are plain bytes.
    #[inline]
    pub fn type_id(&self) -> Option<TypeId> {
        self.type_id
    }

    /// The Rust type with its name, for keys that outlive the descriptor.
    #[doc(hidden)]
    pub fn rust_type(&self) -> Option<(TypeId, &'static str)> {
        match self.type_name {
            Cow::Borrowed(name) => Some((self.type_id?, name)),
            Cow::Owned(_) => None,
        }
    }

    /// The size and alignment of one value.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Where the values live.
    #[inline]
    pub fn storage(&self) -> StorageKind {
        self.storage
    }

    /// Whether each row has stamps.
    #[inline]
    pub fn is_tracked(&self) -> bool {
        self.tracked
    }

    /// Whether values can be cloned or copied.
    pub fn is_cloneable(&self) -> bool {
        self.copy || self.clone.is_some()
    }

    /// Whether values are `Copy` or plain bytes, and so hold no cell to write through `&T`.
    #[doc(hidden)]
    pub fn is_copy(&self) -> bool {
        self.copy
    }

    /// Whether values can be [formatted](Self::format).
    pub fn is_debuggable(&self) -> bool {
        self.debug.is_some()
    }

    /// Whether values hold entity handles that must follow an import.
    pub fn maps_entities(&self) -> bool {
        self.map_entities.is_some()
    }

    /// What a higher layer left in the descriptor's slot under the type `X`.
    #[doc(hidden)]
    pub fn slot<X: Any>(&self) -> Option<&X> {
        self.extras().slot.iter().find_map(|entry| entry.downcast_ref())
    }

    /// The destructor, if the type has one.
    #[doc(hidden)]
    #[inline]
    pub fn drop_fn(&self) -> Option<DropFn> {
        self.drop
    }

    /// Clones `count` consecutive values. If a clone panics, those made so far leak.
    ///
    /// # Safety
    /// `from` points to `count` values of this type, and `to` to aligned, separate room for as many.
    ///
    /// # Panics
    /// Unless the type [is cloneable](Self::is_cloneable).
    #[doc(hidden)]
    pub unsafe fn clone_values(&self, from: *const u8, to: *mut u8, count: usize) {
        if self.copy {
            // SAFETY: the caller vouches for both ranges, and the type is `Copy` or plain bytes.
            return unsafe { to.copy_from_nonoverlapping(from, count * self.layout.size()) };
        }
        let clone = self.clone.unwrap_or_else(|| panic!("`{}` is not `Clone`", self.type_name));
        // SAFETY: the function was made for this type, and the caller vouches for both ranges.
        unsafe { clone(from, to, count) }
    }

    /// A clone of `value`, if this describes `T` and that [is cloneable](Self::is_cloneable).
    #[doc(hidden)]
    pub fn clone_value<T: 'static>(&self, value: &T) -> Option<T> {
        (self.type_id == Some(TypeId::of::<T>()) && self.is_cloneable()).then(|| {
            let mut clone = core::mem::MaybeUninit::<T>::uninit();
            // SAFETY: both are of the described type, and the call writes the clone.
            unsafe {
                self.clone_values(core::ptr::from_ref(value).cast(), clone.as_mut_ptr().cast(), 1);
                clone.assume_init()
            }
        })
    }

    /// Passes each entity handle within the value through `map`.
    ///
    /// # Safety
    /// `value` points to a value of this type, which nothing else refers to.
    #[doc(hidden)]
    pub unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity) {
        if let Some(map_entities) = self.map_entities {
            // SAFETY: the function was made for this type, and the caller vouches for the value.
            unsafe { map_entities(value, map) }
        }
    }

    /// Formats the value, or gives `None` if the type is not `Debug`.
    ///
    /// # Safety
    /// `value` points to a value of this type, which nothing writes meanwhile.
    #[doc(hidden)]
    pub unsafe fn format(
        &self,
        value: *const u8,
        f: &mut fmt::Formatter<'_>,
    ) -> Option<fmt::Result> {
        // SAFETY: the function was made for this type, and the caller vouches for the value.
        self.debug.map(|debug| unsafe { debug(value, f) })
    }
}

impl fmt::Debug for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Descriptor")
            .field("name", &self.name())
            .field("layout", &self.layout)
            .field("storage", &self.storage)
            .field("tracked", &self.tracked)
            .finish_non_exhaustive()
    }
}
