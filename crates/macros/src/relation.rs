//! `#[derive(Relation)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, parse_quote};

use crate::options::{Options, reflector};
use crate::{map_entities, root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_rel")?;
    let allowed =
        ["exclusive", "acyclic", "cascade", "symmetric", "save", "renamed_from", "reflect"];
    let options = Options::parse(input, "relation", &allowed)?;
    let Options { exclusive, acyclic, cascade, symmetric, .. } = options;
    let stored = quote!(#root::Outgoing<Self>);
    // Tools see one link's data. This comes first, and so hides the reflector of the stored links.
    let reflector =
        (options.reflect || options.save.is_some()).then(|| reflector(&root, &quote!(Self)));
    let describe =
        Options { reflect: false, ..options.clone() }.describe(&root, &stored, false, "");
    let describe = quote!({ #reflector #describe });

    let maps_entities = map_entities::has_marked_field(input);
    let mapping = maps_entities.then(|| map_entities::expand(input)).transpose()?;
    let map_data = maps_entities.then(|| {
        quote!(fn map_data(&mut self, map: &mut dyn ::core::ops::FnMut(#root::Entity) -> #root::Entity) {
            #root::MapEntities::map_entities(self, map);
        })
    });

    let mut generics = structs::storable(input);
    options.bound(&root, &mut generics);
    generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::clone::Clone));
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::Relation for #name #arguments #bounds {
            const EXCLUSIVE: bool = #exclusive;
            const ACYCLIC: bool = #acyclic;
            const CASCADE: bool = #cascade;
            const SYMMETRIC: bool = #symmetric;

            fn describe(describe: #root::Describe<#stored>) -> #root::Describe<#stored> #describe
            #map_data
        }
        #mapping
    })
}
