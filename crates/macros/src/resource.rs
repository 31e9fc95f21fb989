//! `#[derive(Resource)]` and `#[derive(Event)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::options::Options;
use crate::{map_entities, root, structs};

const OPTIONS: [&str; 7] =
    ["transient", "save", "version", "renamed_from", "clone", "reflect", "init"];

pub(crate) fn expand_resource(input: &DeriveInput) -> syn::Result<TokenStream> {
    expand(input, "Resource", Options::parse(input, "resource", &OPTIONS)?)
}

pub(crate) fn expand_event(input: &DeriveInput) -> syn::Result<TokenStream> {
    expand(
        input,
        "Event",
        Options::parse(input, "event", &[&OPTIONS[..6], &["propagate"]].concat())?,
    )
}

fn expand(input: &DeriveInput, role: &str, options: Options) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_reg")?;
    let maps_entities = map_entities::has_marked_field(input);
    let mapping = maps_entities.then(|| map_entities::expand(input)).transpose()?;
    let describe = options.describe(&root, &quote!(Self), maps_entities, "");
    let of_event = (role == "Event").then(|| event_items(&root, &options, maps_entities));
    let describe = if role == "Event" {
        quote!({
            #[allow(unused_imports)]
            use #root::Lacks as _;
            #root::Probe::<Self>::comparable(#describe)
        })
    } else {
        describe
    };
    let (role, transient) = (format_ident!("{role}"), options.transient);
    let init = options.init.then(|| {
        quote!(fn on_first_use(world: &mut #root::World) -> ::core::option::Option<Self> {
            ::core::option::Option::Some(#root::FromWorld::from_world(world))
        })
    });

    let mut generics = structs::storable(input);
    options.bound(&root, &mut generics);
    if options.init && !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(syn::parse_quote!(Self: #root::FromWorld));
    }
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::#role for #name #arguments #bounds {
            const TRANSIENT: bool = #transient;

            fn describe(describe: #root::Describe<Self>) -> #root::Describe<Self> #describe
            #init
            #of_event
        }
        #mapping
    })
}

/// The items that only an event has. They are `inline`, so that an unused one is never compiled.
fn event_items(root: &TokenStream, options: &Options, maps_entities: bool) -> TokenStream {
    let delayed = quote!(#root::Delayed<Self>);
    let mut held = Options { reflect: false, ..options.clone() };
    held.save = options.save.as_ref().map(|name| quote!(::std::format!("shoal:delayed/{}", #name)));
    for former in &mut held.renamed_from {
        *former = syn::LitStr::new(&format!("shoal:delayed/{}", former.value()), former.span());
    }
    let describe = held.describe(root, &delayed, maps_entities, "");
    let propagate = options.propagate.as_ref().map(|relation| {
        let relation = relation.as_ref().map_or(quote!(#root::ChildOf), |relation| quote!(#relation));
        quote! {
            #[inline]
            fn next_target(world: &#root::World, entity: #root::Entity) -> ::core::option::Option<#root::Entity> {
                const {
                    ::core::assert!(
                        <#relation as #root::Relation>::EXCLUSIVE && <#relation as #root::Relation>::ACYCLIC,
                        "an event can propagate only along an exclusive, acyclic relation",
                    )
                };
                world.links::<#relation>().target(entity)
            }
        }
    });
    quote! {
        #[inline]
        fn describe_delayed(describe: #root::Describe<#delayed>) -> #root::Describe<#delayed> #describe
        #propagate
    }
}
