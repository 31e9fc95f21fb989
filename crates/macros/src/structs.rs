//! Helpers that lay a struct's fields out as nested pairs, which have no limit on their number.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Fields, Generics, Ident, parse_quote};

/// The fields of a struct, or an error that says `derive` takes structs only.
pub(crate) fn struct_fields<'a>(input: &'a DeriveInput, derive: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(syn::Error::new_spanned(
            &input.ident,
            format!("`{derive}` can only be derived for a struct"),
        )),
    }
}

/// `(a, (b, ()))`, which serves as a type, a value or a pattern.
pub(crate) fn nest(items: impl IntoIterator<Item: ToTokens>) -> TokenStream {
    let items: Vec<_> = items.into_iter().collect();
    items.iter().rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// A variable's name for each field.
pub(crate) fn bindings(fields: &Fields) -> Vec<Ident> {
    (0..fields.len()).map(|index| format_ident!("field_{index}")).collect()
}

/// The body of a struct with the same field names and visibility, and other types.
pub(crate) fn mirror(fields: &Fields, types: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let mirrored = fields.iter().zip(types).map(|(field, ty)| {
        let (visibility, name) = (&field.vis, field.ident.iter());
        quote!(#[allow(missing_docs)] #visibility #(#name:)* #ty)
    });
    match fields {
        Fields::Named(_) => quote!({ #(#mirrored),* }),
        _ => quote!((#(#mirrored),*);),
    }
}

/// The input's generics, bounded so that it can be stored in a world.
pub(crate) fn storable(input: &DeriveInput) -> Generics {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}
