//! `#[derive(Fields)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Fields};

use crate::options::Options;
use crate::{bundle, map_entities, root, structs};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let root = root::private_module(input, "shoal_query")?;
    let fields = structs::struct_fields(input, "Fields")?;
    if fields.is_empty() || !input.generics.params.is_empty() {
        let message = "`Fields` needs a struct with at least one field and no generics; derive `Component` instead";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    let options =
        Options::parse(input, "component", &["save", "version", "renamed_from", "reflect"])?;
    let (name, count) = (&input.ident, fields.len());
    let columns: Vec<_> =
        (0..fields.len()).map(|index| quote!(#root::Field<#name, #index>)).collect();

    let described = fields.iter().zip(fields.members()).zip(&columns).enumerate();
    let described = described.map(|(index, ((field, member), column))| {
        let (ty, member) = (&field.ty, member.to_token_stream().to_string());
        let suffix = format!(".{}", member.trim_start_matches("r#"));
        let describe = options.describe(&root, column, map_entities::is_marked(field), &suffix);
        let label = format!("{name}{suffix}");
        let (ty, conceal) =
            structs::concealed(input, &input.generics, &root, &quote!([(); #index]), &quote!(#ty));
        quote! {
            #conceal

            #[automatically_derived]
            impl #root::HasField<#index> for #name {
                type Value = #ty;
                const LABEL: &'static str = #label;
                const COUNT: usize = #count;

                fn describe(describe: #root::Describe<#column>) -> #root::Describe<#column> #describe
            }
        }
    });
    let bundle = bundle::implement(input, &root, fields, &columns, &quote!(#root::Field));
    let [read, write] = [false, true].map(|writes| proxies(input, &root, fields, &columns, writes));
    let (key, by_ref, by_mut) =
        (&columns[0], format_ident!("{name}Ref"), format_ident!("{name}Mut"));
    Ok(quote! {
        #(#described)* #bundle #read #write

        #[automatically_derived]
        impl #root::Stored for #name {
            type Ref<'a> = #by_ref<'a>;
            type Mut<'a> = #by_mut<'a>;
            type Key = #key;

            #[inline]
            fn get(store: &#root::Store, entity: #root::Entity) -> ::core::option::Option<#by_ref<'_>> {
                #root::fetch::<&Self>(store, entity)
            }

            #[inline]
            fn get_mut(store: &mut #root::Store, entity: #root::Entity) -> ::core::option::Option<#by_mut<'_>> {
                #root::fetch_mut::<&mut Self>(store, entity)
            }
        }
    })
}

/// The structs that `&T`, or `&mut T` if `writes`, yields per entity and per chunk, and its impls.
fn proxies(
    input: &DeriveInput,
    root: &TokenStream,
    fields: &Fields,
    columns: &[TokenStream],
    writes: bool,
) -> TokenStream {
    let (name, visibility) = (&input.ident, &input.vis);
    let (item, slices, values, mutable) = match writes {
        false => (format_ident!("{name}Ref"), format_ident!("{name}Slices"), quote!(values), None),
        true => (
            format_ident!("{name}Mut"),
            format_ident!("{name}SlicesMut"),
            quote!(values_mut),
            Some(quote!(mut)),
        ),
    };
    let types = || fields.iter().map(|field| &field.ty);
    let item_body = structs::mirror(fields, types().map(|ty| quote!(&'a #mutable #ty)), None);
    let slices_body = structs::mirror(fields, types().map(|ty| quote!(&'a #mutable [#ty])), None);
    let item_doc = format!("The fields of one entity's [`{name}`].");
    let slices_doc = format!("The fields of one chunk's [`{name}`]s, as a slice each.");
    let copy = (!writes).then(|| quote!(#[derive(Clone, Copy)]));

    let data = structs::nest(columns.iter().map(|column| quote!(&'static #mutable #column)));
    let (members, bindings): (Vec<_>, _) = (fields.members().collect(), structs::bindings(fields));
    let pattern = structs::nest(&bindings);
    quote! {
        #[doc = #item_doc]
        #[allow(dead_code)]
        #copy
        #visibility struct #item<'a> #item_body

        #[doc = #slices_doc]
        #[allow(dead_code)]
        #copy
        #visibility struct #slices<'a> #slices_body

        #[automatically_derived]
        impl #root::QueryData for &#mutable #name {
            type Item<'a> = #item<'a>;
            type ReadOnly = &'static #name;
            type Term = <#data as #root::QueryData>::Term;

            #[inline(always)]
            fn item<'a>(#pattern: <Self::Term as #root::Term>::Item<'a>) -> Self::Item<'a> {
                #item { #(#members: &#mutable #bindings.0),* }
            }
        }

        #[automatically_derived]
        impl #root::ChunkData for &#mutable #name {
            type Slices<'a> = #slices<'a>;

            #[inline(always)]
            fn slices<'a>(#pattern: <Self::Term as #root::ChunkTerm>::Slices<'a>) -> Self::Slices<'a> {
                #slices { #(#members: #root::Field::#values(#bindings)),* }
            }
        }
    }
}
