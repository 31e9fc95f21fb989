//! The typed builder of descriptors, which cannot give one type another's functions.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use core::alloc::Layout;
use core::any::{Any, TypeId, type_name};
use core::fmt::Debug;
use core::marker::PhantomData;

use crate::{Descriptor, MapEntities, StorageKind};

/// A builder of the [`Descriptor`] of `T`.
///
/// The derives fill this in. Use it directly in a `Component` impl of your own.
///
/// ```
/// # use shoal_comp::{Component, Describe, Descriptor, storage, tracking};
/// #[derive(Clone)]
/// struct Path(Vec<u8>);
///
/// impl Component for Path {
///     type Storage = storage::Table;
///     type Tracking = tracking::Untracked;
///
///     fn describe(describe: Describe<Self>) -> Describe<Self> {
///         describe.cloneable()
///     }
/// }
/// assert!(Descriptor::of::<Path>().is_cloneable());
/// ```
#[derive(Debug)]
#[must_use]
pub struct Describe<T> {
    pub(crate) descriptor: Descriptor,
    of: PhantomData<fn(T) -> T>,
}

impl<T: Send + Sync + 'static> Describe<T> {
    /// Starts with the name, layout and destructor.
    pub fn new() -> Self {
        let mut descriptor =
            Descriptor::dynamic(type_name::<T>(), Layout::new::<T>(), StorageKind::Table);
        descriptor.type_id = Some(TypeId::of::<T>());
        descriptor.as_any = Some(|value| value.cast::<T>() as *const dyn Any);
        (descriptor.copy, descriptor.run_time) = (false, false);
        if core::mem::needs_drop::<T>() {
            descriptor.drop = Some(|values, count| {
                // Not as a slice, which would abort on a second panic.
                for index in 0..count {
                    // SAFETY: the caller of a `DropFn` gives up `count` values of this type.
                    unsafe { values.cast::<T>().add(index).drop_in_place() }
                }
            });
        }
        Self { descriptor, of: PhantomData }
    }

    /// Lets snapshots clone the values.
    pub fn cloneable(mut self) -> Self
    where
        T: Clone,
    {
        self.descriptor.clone = Some(|from, to, count| {
            for index in 0..count {
                // SAFETY: `Descriptor::clone_values` demands `count` values, and room for as many.
                unsafe { to.cast::<T>().add(index).write((*from.cast::<T>().add(index)).clone()) }
            }
        });
        self
    }

    /// Lets snapshots copy the values as bytes.
    pub fn copyable(mut self) -> Self
    where
        T: Copy,
    {
        self.descriptor.copy = true;
        self
    }

    /// Lets inspection show the values.
    pub fn debuggable(mut self) -> Self
    where
        T: Debug,
    {
        // SAFETY: `Descriptor::format` demands a value of this type that nothing writes.
        self.descriptor.debug = Some(|value, f| unsafe { &*value.cast::<T>() }.fmt(f));
        self
    }

    /// Lets presentation tell an event that a replay repeats from a new one.
    pub fn comparable(self) -> Self
    where
        T: PartialEq,
    {
        self.with_slot(Equality(|one, other| one.downcast_ref::<T>() == other.downcast_ref()))
    }

    /// Lets the handles within the values follow their entities to new ids.
    pub fn maps_entities(mut self) -> Self
    where
        T: MapEntities,
    {
        self.descriptor.map_entities = Some(|value, map| {
            // SAFETY: `Descriptor::map_entities` demands sole access to a value of this type.
            unsafe { &mut *value.cast::<T>() }.map_entities(map);
        });
        self
    }

    /// Gives the type a name that does not depend on its module.
    pub fn saved_as(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.descriptor.save_name = Some(name.into());
        self
    }

    /// Leaves `entry` in the opaque slot, for [`Descriptor::slot`] to find.
    ///
    /// Anyone can call this for any `T`, so an entry that depends on `T` must check the type.
    #[doc(hidden)]
    pub fn with_slot(mut self, entry: impl Any + Send + Sync) -> Self {
        self.descriptor.extras_mut().slot.push(Arc::new(entry));
        self
    }

    /// Describes a component that is defined at run time, and whose values are `T`s. Any number of
    /// components can share one `T`, since each is reached by its id.
    ///
    /// ```
    /// # use shoal_comp::{Describe, Registry, StorageKind};
    /// let text = |name| Describe::<String>::new().cloneable().at_run_time(name, StorageKind::Table);
    /// let mut registry = Registry::new();
    /// assert_ne!(registry.define_component(text("title"))?, registry.define_component(text("motto"))?);
    /// # Ok::<(), shoal_comp::NameTaken>(())
    /// ```
    pub fn at_run_time(self, name: &str, storage: StorageKind) -> Descriptor {
        let type_name = Cow::Owned(name.into());
        Descriptor { type_name, storage, run_time: true, ..self.descriptor }
    }

    pub(crate) fn field_of<S>(mut self, number: usize, count: usize, label: &'static str) -> Self {
        let extras = self.descriptor.extras_mut();
        (extras.field, extras.label) = (Some((type_name::<S>(), number, count)), Some(label));
        self
    }

    /// The finished descriptor.
    #[doc(hidden)]
    pub fn finish(self) -> Descriptor {
        self.descriptor
    }
}

impl<T: Send + Sync + 'static> Default for Describe<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A type's `==`, in its descriptor's slot.
struct Equality(fn(&dyn Any, &dyn Any) -> bool);

impl Descriptor {
    /// The `==` of values of the type, if it is [comparable](Describe::comparable).
    #[doc(hidden)]
    pub fn equality(&self) -> Option<fn(&dyn Any, &dyn Any) -> bool> {
        self.slot::<Equality>().map(|equality| equality.0)
    }
}

/// What a saved type must be in a build that has no saves: anything.
pub trait Saveable {}

impl<T> Saveable for T {}

/// Replaces the function that attaches serde's codec, in a build that has no saves.
pub fn saveable<T>(describe: Describe<T>, _version: u32, _renamed_from: &[&str]) -> Describe<T> {
    describe
}

/// Replaces the function that lets tools read and write a type, in a build that has no saves.
pub fn reflectable<T, V>(describe: Describe<T>) -> Describe<T> {
    let _ = PhantomData::<V>;
    describe
}

/// Detects which traits a concrete type has. Where its bound holds, an inherent function of
/// `Probe` takes precedence over the fallback in [`Lacks`].
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

macro_rules! probes {
    ($($method:ident: $bound:ident),*) => {
        /// The fallbacks of [`Probe`].
        pub trait Lacks<T> {$(
            /// Adds nothing.
            fn $method(describe: Describe<T>) -> Describe<T> {
                describe
            }
        )*}

        impl<T> Lacks<T> for Probe<T> {}

        $(impl<T: $bound + Send + Sync + 'static> Probe<T> {
            /// Adds the ability.
            pub fn $method(describe: Describe<T>) -> Describe<T> {
                describe.$method()
            }
        })*
    };
}
probes!(cloneable: Clone, copyable: Copy, debuggable: Debug, comparable: PartialEq);
