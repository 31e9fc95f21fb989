//! Refusing the serde attributes with which a value would not read back from a save.

use proc_macro2::{Ident, TokenTree};
use syn::{Attribute, Data, DeriveInput, Fields};

const TAGGED: &str =
    "a save holds no names within its values, so this could be written but not read";
const SHIFTS: &str = "a save holds values by position, so this would shift those that follow";

/// Checks the type itself. The types of its fields are checked by reading a sample back.
pub(crate) fn check(input: &DeriveInput) -> syn::Result<()> {
    if options(&input.attrs).any(|option| option == "into") {
        return Ok(());
    }
    refuse(input, &input.attrs, &["untagged", "tag"], TAGGED)?;
    match &input.data {
        Data::Struct(data) => check_fields(input, &data.fields),
        Data::Enum(data) => {
            let skipped =
                |variant: &&syn::Variant| options(&variant.attrs).any(|name| name == "skip");
            // Skipped variants at the end shift nothing.
            data.variants.iter().rev().skip_while(skipped).try_for_each(|variant| {
                refuse(input, &variant.attrs, &["untagged"], TAGGED)?;
                refuse(input, &variant.attrs, &["skip", "skip_deserializing"], SHIFTS)?;
                check_fields(input, &variant.fields)
            })
        }
        Data::Union(_) => Ok(()),
    }
}

fn check_fields(input: &DeriveInput, fields: &Fields) -> syn::Result<()> {
    const ONE_WAY: [&str; 2] = ["skip_serializing", "skip_deserializing"];
    fields.iter().try_for_each(|field| {
        refuse(input, &field.attrs, &["flatten"], TAGGED)?;
        refuse(input, &field.attrs, &["skip_serializing_if"], SHIFTS)?;
        let both_ways = ONE_WAY.iter().all(|way| options(&field.attrs).any(|name| name == way));
        if both_ways { Ok(()) } else { refuse(input, &field.attrs, &ONE_WAY, SHIFTS) }
    })
}

fn refuse(
    input: &DeriveInput,
    attributes: &[Attribute],
    bad: &[&str],
    why: &str,
) -> syn::Result<()> {
    let Some(option) = options(attributes).find(|option| bad.iter().any(|bad| option == bad))
    else {
        return Ok(());
    };
    let message =
        format!("`{}` cannot be saved with `#[serde({option})]`: {why}; remove it", input.ident);
    Err(syn::Error::new(option.span(), message))
}

/// The names within `#[serde(..)]`. Their values are literals or groups, and so are passed over.
fn options(attributes: &[Attribute]) -> impl Iterator<Item = Ident> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let tokens =
        lists.filter_map(|list| list.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    tokens.filter_map(|token| match token {
        TokenTree::Ident(name) => Some(name),
        _ => None,
    })
}
