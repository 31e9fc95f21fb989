//! Adapts the manual's Markdown to rustdoc, where each page is a module and not a file.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::LitStr;

pub(crate) fn expand(path: &LitStr) -> syn::Result<TokenStream> {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let page = std::fs::read_to_string(Path::new(&package).join(path.value()));
    let page = page.map_err(|error| syn::Error::new(path.span(), error))?;
    Ok(adapt_links(&page).into_token_stream())
}

/// Points links to other pages at their modules. A link to any other file becomes its text.
fn adapt_links(mut page: &str) -> String {
    let mut adapted = String::new();
    while let Some((before, rest)) = page.split_once("](")
        && let Some((before, text)) = before.rsplit_once('[')
        && let Some((target, rest)) = rest.split_once(')')
    {
        adapted += &match target.split_once(".md") {
            Some((name, fragment)) if !name.contains('/') => {
                format!("{before}[{text}](../{}/index.html{fragment})", name.replace('-', "_"))
            }
            _ if target.starts_with('#') || target.contains("://") => {
                format!("{before}[{text}]({target})")
            }
            _ => format!("{}{text}", before.trim_end_matches('!')),
        };
        page = rest;
    }
    adapted + page
}

#[test]
fn links_to_pages_follow_them_and_others_become_text() {
    assert_eq!(
        adapt_links("[a](bulk-edits.md#x), [b](../README.md), ![c](c.svg), [d](#top)."),
        "[a](../bulk_edits/index.html#x), b, c, [d](#top)."
    );
}
