//! `#[derive(SystemSet)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_orch")?;
    let variant = match &input.data {
        Data::Struct(data) if data.fields.is_empty() => None,
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            let names = data.variants.iter().map(|variant| &variant.ident);
            let texts = names.clone().map(ToString::to_string);
            Some(quote!(fn variant(&self) -> &'static str {
                match *self { #(Self::#names { .. } => #texts,)* }
            }))
        }
        _ => {
            let message = "a set is known by its type and variant alone; remove the fields";
            return Err(syn::Error::new_spanned(&input.ident, message));
        }
    };
    let generics = structs::storable(input);
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::SystemSet for #name #arguments #bounds { #variant }
    })
}
