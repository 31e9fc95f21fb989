//! The path by which derived code reaches Shoal.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Path};

/// The `__private` module of the facade, or else of the crate `layer`.
pub(crate) fn private_module(input: &DeriveInput, layer: &str) -> syn::Result<TokenStream> {
    let mut given: Option<Path> = None;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("shoal")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error("expected `crate = path`"));
            }
            given = Some(meta.value()?.parse()?);
            Ok(())
        })?;
    }
    if let Some(path) = given {
        return Ok(quote!(#path::__private));
    }
    let name = format_ident!("{}", if depends_on("shoal-ecs") { "shoal_ecs" } else { layer });
    Ok(quote!(::#name::__private))
}

/// Where the hooks of saved types are: under `root`, unless `shoal-persist` is used directly.
pub(crate) fn saving(root: &TokenStream) -> TokenStream {
    if !depends_on("shoal-ecs") && depends_on("shoal-persist") {
        return quote!(::shoal_persist::__private);
    }
    root.clone()
}

/// A search of the text, because a TOML parser would add seconds to every user's clean build.
fn depends_on(package: &str) -> bool {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR").and_then(|folder| {
        std::fs::read_to_string(std::path::Path::new(&folder).join("Cargo.toml")).ok()
    });
    manifest.is_none_or(|manifest| {
        manifest
            .lines()
            .filter_map(|line| line.split('#').next())
            .any(|line| line.contains(package))
    })
}
