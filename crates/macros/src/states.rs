//! `#[derive(States)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::options::Options;
use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_app")?;
    let options = Options::parse(input, "states", &["save", "version", "renamed_from"])?;
    let saved = options.save.as_ref().map(|name| {
        let version = options.version.unwrap_or(1);
        let former = ["state", "next-state", "despawn-on-exit"].map(|role| {
            let names =
                options.renamed_from.iter().map(|old| format!("shoal:{role}/{}", old.value()));
            quote!(&[#(#names),*])
        });
        quote!(const SAVED: ::core::option::Option<#root::SavedState<Self>> =
            ::core::option::Option::Some(#root::SavedState::new(#name, #version, [#(#former),*]));)
    });
    let mut generics = structs::storable(input);
    options.bound(&root, &mut generics);
    let supertraits =
        syn::parse_quote!(Self: ::core::clone::Clone + ::core::fmt::Debug + ::core::cmp::PartialEq);
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(supertraits);
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::States for #name #arguments #bounds { #saved }
    })
}
