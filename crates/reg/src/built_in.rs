//! What Shoal's own saved types have in common.

#[cfg(not(feature = "persist"))]
use shoal_comp::__private::{Saveable, saveable};
use shoal_comp::Describe;
#[cfg(feature = "persist")]
use shoal_persist::{Saveable, saveable};

/// Saves the type under `name`, in a build that has saves. The name sets its place in the visiting
/// order either way.
pub(crate) fn saved_as<T: Saveable + Send + Sync + 'static>(
    describe: Describe<T>,
    name: &'static str,
) -> Describe<T> {
    saveable(describe, 1, &[]).saved_as(name)
}

/// Implements serde's traits, with the calling crate's `persist` feature, as those of another value:
/// the struct's one field, `()` if it has none, or what two closures convert to and from.
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as {
    ($name:ident $(<$T:ident>)?) => {
        $crate::serde_as!($name $(<$T>)?, |this| this.0, Self);
    };
    (unit $name:ident) => {
        $crate::serde_as!($name, |_this| (), |()| Self);
    };
    ($name:ident $(<$T:ident>)?, |$this:ident| $field:expr, $wrap:expr $(,)?) => {
        #[cfg(feature = "persist")]
        impl$(<$T: serde::Serialize>)? serde::Serialize for $name $(<$T>)? {
            fn serialize<W: serde::Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
                let $this = self;
                serde::Serialize::serialize(&$field, serializer)
            }
        }

        #[cfg(feature = "persist")]
        impl<'de $(, $T: serde::Deserialize<'de>)?> serde::Deserialize<'de> for $name $(<$T>)? {
            fn deserialize<R: serde::Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
                serde::Deserialize::deserialize(deserializer).map($wrap)
            }
        }
    };
}
