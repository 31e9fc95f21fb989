//! `#[derive(MapEntities)]`, which `#[entity]` on a component's field implies.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Field, Fields};

use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_comp")?;
    // A type with no handles derives it too, so that it can sit beside one in a map or a tuple.
    let mut fields = variants(input).into_iter().flat_map(|(_, fields)| fields);
    let has_handles =
        fields.any(|field| structs::mentions(field.ty.to_token_stream(), &["Entity"]));
    if has_handles && !has_marked_field(input) {
        return Err(syn::Error::new_spanned(
            &input.ident,
            "mark each field that holds entities with `#[entity]`",
        ));
    }
    let arms = variants(input).into_iter().map(|(path, fields)| {
        let all = fields.iter().zip(fields.members()).zip(structs::bindings(fields));
        let (members, bindings): (Vec<_>, Vec<_>) =
            all.filter(|((field, _), _)| is_marked(field)).map(|((_, member), binding)| (member, binding)).unzip();
        quote!(#path { #(#members: #bindings,)* .. } => { #(#root::MapEntities::map_entities(#bindings, map);)* })
    });
    let body = has_marked_field(input).then(|| quote!(match self { #(#arms)* }));
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables)]
        impl #parameters #root::MapEntities for #name #arguments #bounds {
            fn map_entities(&mut self, map: &mut dyn ::core::ops::FnMut(#root::Entity) -> #root::Entity) {
                #body
            }
        }
    })
}

pub(crate) fn has_marked_field(input: &DeriveInput) -> bool {
    variants(input).into_iter().flat_map(|(_, fields)| fields).any(is_marked)
}

pub(crate) fn is_marked(field: &Field) -> bool {
    field.attrs.iter().any(|attribute| attribute.path().is_ident("entity"))
}

fn variants(input: &DeriveInput) -> Vec<(TokenStream, &Fields)> {
    match &input.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields))
            .collect(),
        Data::Union(_) => Vec::new(),
    }
}
