//! The list in `#[require(..)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{DeriveInput, Expr, Token, TypePath};

/// An expression for each required component's value.
pub(crate) fn values(input: &DeriveInput) -> syn::Result<Vec<TokenStream>> {
    let mut values = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("require")) {
        let list = attribute.parse_args_with(Punctuated::<Value, Token![,]>::parse_terminated)?;
        values.extend(list.into_iter().map(|value| value.0));
    }
    Ok(values)
}

struct Value(TokenStream);

impl Parse for Value {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ahead = input.fork();
        if let Ok(ty) = ahead.parse::<TypePath>() {
            if ahead.parse::<Option<Token![=]>>()?.is_some() {
                input.advance_to(&ahead);
                let value: Expr = input.parse()?;
                return Ok(Self(quote!(::core::convert::identity::<#ty>(#value))));
            }
            // `Team::Red` is a value, and `physics::Mass` a type.
            let owner = ty.path.segments.iter().nth_back(1);
            let is_value =
                owner.is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase));
            if !is_value && (ahead.is_empty() || ahead.peek(Token![,])) {
                input.advance_to(&ahead);
                return Ok(Self(quote!(<#ty as ::core::default::Default>::default())));
            }
        }
        input.parse::<Expr>().map(|value| Self(quote!(#value)))
    }
}
