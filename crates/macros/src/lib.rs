//! Shoal's derives.
//!
//! Their code refers to `shoal_ecs` if the manifest names `shoal-ecs`, and else to the lowest layer
//! that has the trait. If the crate has another name, or the facade is only a dev-dependency, say
//! which to use with `#[shoal(crate = path)]`.
//!
//! ```
//! use shoal_comp::{Descriptor, StorageKind};
//! use shoal_macros::Component;
//!
//! #[derive(Component, Clone)]
//! #[component(sparse)]
//! struct Stunned;
//!
//! let stunned = Descriptor::of::<Stunned>();
//! assert_eq!(stunned.storage(), StorageKind::Sparse);
//! assert!(stunned.is_cloneable());
//! ```

#![forbid(unsafe_code)]

mod bundle;
mod component;
mod fields;
mod map_entities;
mod options;
mod query_data;
mod relation;
mod resource;
mod root;
mod serde_rules;
mod shape;
mod system_param;
mod system_set;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Makes a type a component. It notices `Clone`, `Copy` and `Debug` by itself.
///
/// | In `#[component(..)]` | Meaning |
/// |---|---|
/// | `sparse` | Lives outside the archetype, so it is cheap to add and remove. |
/// | `transient` | Sparse, and left alone by snapshots and saves. |
/// | `tracked` | Has row stamps, for `Changed` and `Added`. |
/// | `save`, `save = "name"` | Is saved, under its own name in kebab-case or the one given. |
/// | `version = 2` | The version of its saved form. The default is 1. |
/// | `renamed_from = "old"` | An earlier save name. It may be given several times. |
/// | `clone` | For a generic type, whose `Clone` cannot be noticed. |
///
/// Fields marked `#[entity]` follow their entities to new ids. A generic type that is saved gives
/// each instance its own name, with any expression: `save = T::NAME`.
#[proc_macro_derive(Component, attributes(component, entity, shoal))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand(input, component::expand)
}

/// Makes a struct whose fields are all bundles a bundle.
#[proc_macro_derive(Bundle, attributes(shoal))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    expand(input, bundle::expand)
}

/// Stores each field of a struct in a column of its own.
///
/// For `Particle` it also makes `ParticleRef` and `ParticleMut`, which queries yield per entity,
/// and `ParticleSlices` and `ParticleSlicesMut`, which they yield per chunk. It takes `save`,
/// `version` and `renamed_from` in `#[component(..)]`; a field is saved as `particle.x`.
#[proc_macro_derive(Fields, attributes(component, entity, shoal))]
pub fn derive_fields(input: TokenStream) -> TokenStream {
    expand(input, fields::expand)
}

/// Lets a query yield a struct, whose one lifetime is that of its borrows.
///
/// Each field has the type that its term yields, so write access to a tracked type is `Mut<'a, T>`.
/// For a `Mover` that writes, it also makes `MoverRef`, which reading yields. If only a nested
/// struct writes, add `#[query_data(mutable)]`.
#[proc_macro_derive(QueryData, attributes(query_data, shoal))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    expand(input, query_data::expand)
}

/// Implements `MapEntities` by mapping each field that is marked `#[entity]`.
#[proc_macro_derive(MapEntities, attributes(entity, shoal))]
pub fn derive_map_entities(input: TokenStream) -> TokenStream {
    expand(input, map_entities::expand)
}

/// Makes a type a resource. It notices `Clone`, `Copy` and `Debug` by itself.
///
/// `#[resource(..)]` takes `transient`, `save`, `version`, `renamed_from` and `clone` as
/// `#[component(..)]` does. With `init`, the first run of a system that asks for the resource
/// builds it by `FromWorld` or `Default`, if it is absent.
#[proc_macro_derive(Resource, attributes(resource, entity, shoal))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    expand(input, resource::expand_resource)
}

/// Makes a type an event. `#[event(..)]` takes the options of `#[resource(..)]`, except `init`.
#[proc_macro_derive(Event, attributes(event, entity, shoal))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    expand(input, resource::expand_event)
}

/// Makes a `Clone` type a kind of link, whose values are the links' data.
///
/// | In `#[relation(..)]` | Meaning |
/// |---|---|
/// | `exclusive` | A source has at most one target: a new link replaces the old. |
/// | `acyclic` | A link that would close a cycle is refused. |
/// | `cascade` | A target's death despawns its sources, rather than unlinking them. |
/// | `save`, `renamed_from` | As in `#[component(..)]`. |
#[proc_macro_derive(Relation, attributes(relation, entity, shoal))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    expand(input, relation::expand)
}

/// Makes a unit struct, or each variant of a plain enum, the name of a set of systems.
#[proc_macro_derive(SystemSet, attributes(shoal))]
pub fn derive_system_set(input: TokenStream) -> TokenStream {
    expand(input, system_set::expand)
}

/// Makes a struct whose fields are all system parameters a system parameter.
///
/// Lifetimes within a query's terms or a `ParamSet`'s members are `'static`, as in
/// `Query<'w, 'w, &'static Pos>`.
#[proc_macro_derive(SystemParam, attributes(shoal))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    expand(input, system_param::expand)
}

fn expand(
    input: TokenStream,
    derive: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input)
        .and_then(|input| derive(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
