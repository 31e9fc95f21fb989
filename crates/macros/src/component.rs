//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::options::Options;
use crate::{map_entities, require, root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_comp")?;
    let allowed =
        ["sparse", "transient", "tracked", "save", "version", "renamed_from", "clone", "reflect"];
    let options = Options::parse(input, "component", &allowed)?;
    let storage = match (options.transient, options.sparse) {
        (true, _) => "Transient",
        (_, true) => "Sparse",
        _ => "Table",
    };
    let storage = format_ident!("{storage}");
    let tracking = format_ident!("{}", if options.tracked { "Tracked" } else { "Untracked" });

    let maps_entities = map_entities::has_marked_field(input);
    let mapping = maps_entities.then(|| map_entities::expand(input)).transpose()?;
    let describe = options.describe(&root, &quote!(Self), maps_entities, "");
    let required = require::values(input)?;
    let requires = !required.is_empty();
    if requires && options.transient {
        let message = "a `transient` component cannot `require` others, since showing an entity must not change it";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }

    let mut generics = structs::storable(input);
    options.bound(&root, &mut generics);
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::Component for #name #arguments #bounds {
            type Storage = #root::storage::#storage;
            type Tracking = #root::tracking::#tracking;

            const REQUIRES: bool = #requires;

            fn describe(describe: #root::Describe<Self>) -> #root::Describe<Self> {
                #(let describe = describe.requires(|| #required);)*
                #describe
            }
        }
        #mapping
    })
}
