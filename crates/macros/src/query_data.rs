//! `#[derive(QueryData)]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields, GenericParam, Ident, Lifetime};

use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_query")?;
    let fields = structs::struct_fields(input, "QueryData")?;
    if input.generics.lifetimes().count() > 1 {
        return Err(syn::Error::new_spanned(
            &input.generics,
            "a query struct takes one lifetime, for all its borrows",
        ));
    }
    let mut writes =
        fields.iter().any(|field| structs::mentions(field.ty.to_token_stream(), &["mut", "Mut"]));
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("query_data"))
    {
        attribute.parse_nested_meta(|meta| {
            writes = meta.path.is_ident("mutable");
            if writes { Ok(()) } else { Err(meta.error("expected `mutable`")) }
        })?;
    }

    let data = structs::nest(fields.iter().map(|field| &field.ty));
    if !writes {
        return Ok(implement(input, &root, fields, (&input.ident, &input.ident), &data));
    }
    let Some(lifetime) = input.generics.lifetimes().next().map(|parameter| &parameter.lifetime)
    else {
        return Err(syn::Error::new_spanned(
            &input.ident,
            "a query struct that writes needs a lifetime",
        ));
    };
    let reader = format_ident!("{}Ref", input.ident);
    let own = implement(input, &root, fields, (&input.ident, &reader), &data);
    let reading = implement(
        input,
        &root,
        fields,
        (&reader, &reader),
        &quote!(<#data as #root::QueryData>::ReadOnly),
    );

    let read_types = fields.iter().map(|syn::Field { ty, .. }| {
        quote!(<<#ty as #root::QueryData>::ReadOnly as #root::QueryData>::Item<#lifetime>)
    });
    let body = structs::mirror(fields, read_types, input.generics.where_clause.as_ref());
    let (visibility, generics, doc) =
        (&input.vis, &input.generics, format!("What reading a [`{}`] yields.", input.ident));
    Ok(quote! {
        #[doc = #doc]
        #[allow(dead_code)]
        #visibility struct #reader #generics #body
        #own #reading
    })
}

/// The impl for the struct `name`, which has the input's field names and fetches `data`.
fn implement(
    input: &DeriveInput,
    root: &TokenStream,
    fields: &Fields,
    (name, reader): (&Ident, &Ident),
    data: &TokenStream,
) -> TokenStream {
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let item = Lifetime::new("'__item", Span::call_site());
    let item_arguments = input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => item.to_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
    });
    let (members, bindings) = (fields.members(), structs::bindings(fields));
    let pattern = structs::nest(&bindings);
    let slot = if *name == input.ident { quote!(((),)) } else { quote!(((), ())) };
    let term = quote!(<#data as #root::QueryData>::Term);
    let (term, conceal) = structs::concealed(input, &input.generics, root, &slot, &term);
    quote! {
        #conceal

        #[automatically_derived]
        impl #parameters #root::QueryData for #name #arguments #bounds {
            type Item<#item> = #name<#(#item_arguments),*>;
            type ReadOnly = #reader #arguments;
            type Term = #term;

            #[inline(always)]
            fn item<#item>(raw: <Self::Term as #root::Term>::Item<#item>) -> Self::Item<#item> {
                let #pattern = <#data as #root::QueryData>::item(raw);
                #name { #(#members: #bindings),* }
            }
        }
    }
}
