//! Helpers for the derives that repeat a struct's fields in other items.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Fields, Generics, Ident, Visibility, parse_quote};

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

/// `(a, (b, ()))`, which serves as a type, a value or a pattern, for any number of fields.
pub(crate) fn nest(items: impl IntoIterator<Item: ToTokens>) -> TokenStream {
    let items: Vec<_> = items.into_iter().collect();
    items.iter().rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// A variable's name for each field.
pub(crate) fn bindings(fields: &Fields) -> Vec<Ident> {
    (0..fields.len()).map(|index| format_ident!("field_{index}")).collect()
}

/// The body of a struct with the same field names and visibility, and other types.
pub(crate) fn mirror(
    fields: &Fields,
    types: impl IntoIterator<Item = TokenStream>,
    bounds: Option<&syn::WhereClause>,
) -> TokenStream {
    let mirrored = fields.iter().zip(types).map(|(field, ty)| {
        let (visibility, name) = (&field.vis, field.ident.iter());
        quote!(#[allow(missing_docs, private_interfaces)] #visibility #(#name:)* #ty)
    });
    match fields {
        Fields::Named(_) => quote!(#bounds { #(#mirrored),* }),
        _ => quote!((#(#mirrored),*) #bounds;),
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

/// The input with its own name in place of `Self` in its fields' types, which other items repeat.
pub(crate) fn without_self(input: &DeriveInput) -> syn::Result<DeriveInput> {
    fn replace(tokens: TokenStream, with: &TokenStream) -> TokenStream {
        let replaced = tokens.into_iter().map(|token| match token {
            TokenTree::Ident(ident) if ident == "Self" => with.clone(),
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace(group.stream(), with));
                inner.set_span(group.span());
                inner.into_token_stream()
            }
            token => token.into(),
        });
        replaced.collect()
    }
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let (arguments, mut output) = (arguments.as_turbofish(), input.clone());
    if let Data::Struct(data) = &mut output.data {
        for field in &mut data.fields {
            if mentions(field.ty.to_token_stream(), &["Self"]) {
                field.ty =
                    syn::parse2(replace(field.ty.to_token_stream(), &quote!(#name #arguments)))?;
            }
        }
    }
    Ok(output)
}

/// Whether any of `words` is among `tokens`, at any depth.
pub(crate) fn mentions(tokens: TokenStream, words: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => words.iter().any(|word| ident == word),
        TokenTree::Group(group) => mentions(group.stream(), words),
        _ => false,
    })
}

/// A spelling of `ty` that an impl for the input may use as an associated type, even if `ty` is
/// more private than the input; and the item that this spelling needs.
///
/// The compiler refuses a private type in an associated type, but not in a `where` clause. `slot`
/// is a type that tells one such spelling from the input's others.
pub(crate) fn concealed(
    input: &DeriveInput,
    generics: &Generics,
    root: &TokenStream,
    slot: &TokenStream,
    ty: &TokenStream,
) -> (TokenStream, TokenStream) {
    if matches!(input.vis, Visibility::Inherited) {
        return (ty.clone(), TokenStream::new());
    }
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let mut generics = generics.clone();
    generics.params.push(parse_quote!(__Type));
    generics.make_where_clause().predicates.push(parse_quote!(#ty: #root::Same<Type = __Type>));
    let (parameters, _, bounds) = generics.split_for_impl();
    let item = quote! {
        #[automatically_derived]
        #[allow(private_bounds)]
        impl #parameters #root::Concealed<#slot> for #name #arguments #bounds {
            type Type = __Type;
        }
    };
    (quote!(<#name #arguments as #root::Concealed<#slot>>::Type), item)
}
