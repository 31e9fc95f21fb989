//! `#[derive(Bundle)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Fields, parse_quote};

use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_comp")?;
    let fields = structs::struct_fields(input, "Bundle")?;
    let types: Vec<_> = fields.iter().map(|field| field.ty.to_token_stream()).collect();
    Ok(implement(input, &root, fields, &types, &TokenStream::new()))
}

/// The impl for a struct whose fields, each passed to the constructor `wrap`, have these `types`.
pub(crate) fn implement(
    input: &DeriveInput,
    root: &TokenStream,
    fields: &Fields,
    types: &[TokenStream],
    wrap: &TokenStream,
) -> TokenStream {
    let (members, bindings): (Vec<_>, _) = (fields.members().collect(), structs::bindings(fields));
    let wrapped = bindings
        .iter()
        .map(|binding| if wrap.is_empty() { quote!(#binding) } else { quote!(#wrap(#binding)) });
    // A flat tuple where one fits, so that a factory yields one slice per field.
    let (tuple, values) = match types.len() {
        0..=16 => (quote!((#(#types,)*)), quote!((#(#wrapped,)*))),
        _ => (structs::nest(types), structs::nest(wrapped)),
    };
    let mut generics = structs::storable(input);
    for ty in types.iter().filter(|_| !input.generics.params.is_empty()) {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #root::Bundle));
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let parts = quote!(<#tuple as #root::Bundle>::Parts);
    let (parts, conceal) = structs::concealed(input, &generics, root, &quote!(()), &parts);
    quote! {
        #conceal

        #[automatically_derived]
        impl #parameters #root::DerivedBundle for #name #arguments #bounds {}

        #[automatically_derived]
        impl #parameters #root::Bundle for #name #arguments #bounds {
            type Parts = #parts;

            #[inline]
            fn into_parts(self) -> Self::Parts {
                let Self { #(#members: #bindings),* } = self;
                <#tuple as #root::Bundle>::into_parts(#values)
            }

            #[inline]
            fn from_parts(parts: Self::Parts) -> Self {
                let #values = <#tuple as #root::Bundle>::from_parts(parts);
                Self { #(#members: #bindings),* }
            }
        }
    }
}
