//! `#[derive(Resource)]` and `#[derive(Event)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::options::Options;
use crate::{map_entities, root, structs};

const OPTIONS: [&str; 6] = ["transient", "save", "version", "renamed_from", "clone", "init"];

pub(crate) fn expand_resource(input: &DeriveInput) -> syn::Result<TokenStream> {
    expand(input, "Resource", Options::parse(input, "resource", &OPTIONS)?)
}

pub(crate) fn expand_event(input: &DeriveInput) -> syn::Result<TokenStream> {
    expand(input, "Event", Options::parse(input, "event", &OPTIONS[..5])?)
}

fn expand(input: &DeriveInput, role: &str, options: Options) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_reg")?;
    let maps_entities = map_entities::has_marked_field(input);
    let mapping = maps_entities.then(|| map_entities::expand(input)).transpose()?;
    let describe = options.describe(&root, &quote!(Self), maps_entities, "");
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
        }
        #mapping
    })
}
