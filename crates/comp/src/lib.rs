#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bundle;
mod component;
mod concealed;
mod describe;
mod descriptor;
mod field;
mod flat_map;
mod map_entities;
mod parts;
mod registry;
mod required;
mod short_name;
pub mod storage;
pub mod tracking;

pub use bundle::Bundle;
pub use component::Component;
#[doc(hidden)]
pub use component::ComponentKey;
pub use describe::Describe;
pub use descriptor::Descriptor;
pub use field::FieldColumn;
pub use map_entities::MapEntities;
pub use registry::{BundleId, NameTaken, Registry};
pub use short_name::short_type_name;
pub use storage::StorageKind;

/// Items that the derives and the sibling crates need. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use shoal_ids::Entity;

    pub use crate::bundle::DerivedBundle;
    pub use crate::concealed::{Concealed, Same};
    pub use crate::describe::{
        Lacks, Probe, Saveable, reflectable, saveable, saveable as saveable_field,
    };
    pub use crate::descriptor::DropFn;
    pub use crate::field::{Field, HasField};
    pub use crate::flat_map::FlatMap;
    pub use crate::parts::{One, Parts, Projection, Projections};
    pub use crate::registry::{BundleLayout, Part};
    pub use crate::required::Required;
    pub use crate::{Bundle, Component, Describe, MapEntities, storage, tracking};
}

/// Calls `$apply` once for each tuple length from 0 to 16, with a type name and index per place.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $crate::for_each_tuple!(@ $apply [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
    };
    (@ $apply:ident [$($done:tt)*]) => { $apply!($($done)*); };
    (@ $apply:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $apply!($($done)*);
        $crate::for_each_tuple!(@ $apply [$($done)* $name $index] $($rest)*);
    };
}
