//! `#[derive(SystemParam)]`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, GenericParam, Generics};

use crate::{root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_reg")?;
    let fields = structs::struct_fields(input, "SystemParam")?;
    let lifetimes: Vec<_> = input.generics.lifetimes().map(|l| &l.lifetime.ident).collect();
    let with = |tokens, name| with_lifetimes(tokens, &lifetimes, name);

    let nested = with(structs::nest(fields.iter().map(|field| &field.ty)), "static");
    let param = quote!(<#nested as #root::SystemParam<#root::World>>);
    let context = quote!(#root::Context<'_, #root::World>);

    let mut generics = input.generics.clone();
    let types: Vec<_> = input.generics.type_params().map(|parameter| &parameter.ident).collect();
    for ty in &types {
        generics.make_where_clause().predicates.push(syn::parse_quote!(#ty: 'static));
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let item = with(quote!(#name #arguments), "__item");

    let is_not_lifetime =
        |parameter: &GenericParam| !matches!(parameter, GenericParam::Lifetime(_));
    let params =
        generics.params.iter().filter(|parameter| is_not_lifetime(parameter)).cloned().collect();
    let cache_generics = Generics { params, ..generics.clone() };
    let (cache_parameters, cache_arguments, _) = cache_generics.split_for_impl();
    let cache_bounds = with(bounds.to_token_stream(), "static");

    let (members, bindings) = (fields.members(), structs::bindings(fields));
    let pattern = structs::nest(&bindings);
    // Sound because every method goes to the tuple of the fields, which are parameters themselves.
    Ok(quote! {
        const _: () = {
            // A wrapper, so that the types of private fields stay out of the public impl.
            pub struct __Cache #cache_parameters (
                #param::Cache,
                ::core::marker::PhantomData<fn() -> (#(#types,)*)>,
            ) #cache_bounds;

            #[automatically_derived]
            unsafe impl #parameters #root::SystemParam<#root::World> for #name #arguments #bounds {
                #[doc(hidden)]
                type Cache = __Cache #cache_arguments;
                type Item<'__item> = #item;

                fn init(world: &mut #root::World, setup: &mut #root::Setup) -> Self::Cache {
                    __Cache(#param::init(world, setup), ::core::marker::PhantomData)
                }

                fn refresh(cache: &mut Self::Cache, world: &mut #root::World) {
                    #param::refresh(&mut cache.0, world)
                }

                #[inline]
                unsafe fn check(cache: &mut Self::Cache, context: #context)
                    -> ::core::result::Result<(), #root::ParamError>
                {
                    unsafe { #param::check(&mut cache.0, context) }
                }

                #[inline]
                unsafe fn fetch<'__item>(
                    cache: &'__item mut Self::Cache,
                    context: #root::Context<'__item, #root::World>,
                ) -> Self::Item<'__item> {
                    let #pattern = unsafe { #param::fetch(&mut cache.0, context) };
                    #name { #(#members: #bindings),* }
                }

                #[inline]
                unsafe fn finish(cache: &mut Self::Cache, context: #context) {
                    unsafe { #param::finish(&mut cache.0, context) }
                }

                fn apply(cache: &mut Self::Cache, world: &mut #root::World) {
                    #param::apply(&mut cache.0, world)
                }

                fn discard(cache: &mut Self::Cache) {
                    #param::discard(&mut cache.0)
                }
            }
        };
    })
}

/// `tokens`, with the lifetime `name` in place of each of `lifetimes`.
fn with_lifetimes(tokens: TokenStream, lifetimes: &[&Ident], name: &str) -> TokenStream {
    let mut after_quote = false;
    let replace = |token| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (std::mem::replace(&mut after_quote, is_quote), token) {
            (true, TokenTree::Ident(ident)) if lifetimes.contains(&&ident) => {
                Ident::new(name, ident.span()).into()
            }
            (_, TokenTree::Group(group)) => {
                let inner = with_lifetimes(group.stream(), lifetimes, name);
                Group::new(group.delimiter(), inner).into()
            }
            (_, token) => token,
        }
    };
    tokens.into_iter().map(replace).collect()
}
