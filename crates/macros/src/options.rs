//! The options of `#[component(..)]`, and the descriptor code that follows from them.

use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, LitInt, LitStr, Token, parse_quote};

use crate::{root, serde_rules};

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) sparse: bool,
    pub(crate) transient: bool,
    pub(crate) tracked: bool,
    pub(crate) clone: bool,
    pub(crate) reflect: bool,
    pub(crate) init: bool,
    pub(crate) exclusive: bool,
    pub(crate) acyclic: bool,
    pub(crate) cascade: bool,
    pub(crate) symmetric: bool,
    /// An expression for the save name.
    pub(crate) save: Option<TokenStream>,
    /// The relation that a triggered event follows.
    pub(crate) propagate: Option<Option<syn::Type>>,
    pub(crate) version: Option<u32>,
    pub(crate) renamed_from: Vec<LitStr>,
}

impl Options {
    /// Reads `#[attribute(..)]`, refusing any option that is not `allowed`.
    pub(crate) fn parse(
        input: &DeriveInput,
        attribute: &str,
        allowed: &[&str],
    ) -> syn::Result<Self> {
        let mut options = Self::default();
        for attribute in input.attrs.iter().filter(|found| found.path().is_ident(attribute)) {
            attribute.parse_nested_meta(|meta| {
                match allowed.iter().copied().find(|option| meta.path.is_ident(option)) {
                    Some("sparse") => options.sparse = true,
                    Some("transient") => options.transient = true,
                    Some("tracked") => options.tracked = true,
                    Some("init") => options.init = true,
                    Some("exclusive") => options.exclusive = true,
                    Some("acyclic") => options.acyclic = true,
                    Some("cascade") => options.cascade = true,
                    Some("symmetric") => options.symmetric = true,
                    Some("propagate") => {
                        let relation = meta.input.peek(Token![=]).then(|| meta.value()?.parse());
                        options.propagate = Some(relation.transpose()?);
                    }
                    Some("reflect") => options.reflect = true,
                    Some("clone") => options.clone = true,
                    Some("save") if meta.input.peek(Token![=]) => {
                        options.save =
                            Some(meta.value()?.parse::<syn::Expr>()?.into_token_stream());
                    }
                    Some("save") if input.generics.params.is_empty() => {
                        options.save = Some(
                            input.ident.unraw().to_string().to_kebab_case().into_token_stream(),
                        );
                    }
                    Some("save") => {
                        return Err(meta.error(
                            "each instance of a generic type needs its own name: `save = T::NAME`",
                        ));
                    }
                    Some("version") => match meta.value()?.parse::<LitInt>()?.base10_parse()? {
                        0 => return Err(meta.error("versions count from 1")),
                        version => options.version = Some(version),
                    },
                    Some("renamed_from") => options.renamed_from.push(meta.value()?.parse()?),
                    _ => {
                        return Err(
                            meta.error(format!("expected one of `{}`", allowed.join("`, `")))
                        );
                    }
                }
                Ok(())
            })?;
        }
        let refuse = |message| Err(syn::Error::new_spanned(&input.ident, message));
        if options.save.is_some() && options.transient {
            return refuse("a `transient` type is never saved; remove `save` or `transient`");
        }
        if options.save.is_none() && (options.version.is_some() || !options.renamed_from.is_empty())
        {
            return refuse("`version` and `renamed_from` describe a saved form; add `save`");
        }
        if options.symmetric && options.acyclic {
            return refuse("a `symmetric` link is a cycle of two; remove `symmetric` or `acyclic`");
        }
        if options.save.is_some() {
            serde_rules::check(input)?;
        }
        Ok(options)
    }

    /// Adds the bounds that the options need of a generic type.
    pub(crate) fn bound(&self, root: &TokenStream, generics: &mut Generics) {
        let saved = (self.save.is_some() || self.reflect) && !generics.params.is_empty();
        let bounds = &mut generics.make_where_clause().predicates;
        if self.clone {
            bounds.push(parse_quote!(Self: ::core::clone::Clone));
        }
        if saved {
            let saving = root::saving(root);
            bounds.push(parse_quote!(Self: #saving::Saveable));
        }
    }

    /// An expression that adds the abilities of `ty` to the `Describe` named `describe`.
    ///
    /// `suffix` follows the save name, as for one field of a struct.
    pub(crate) fn describe(
        &self,
        root: &TokenStream,
        ty: &TokenStream,
        maps_entities: bool,
        suffix: &str,
    ) -> TokenStream {
        let clone = self.clone.then(|| quote!(.cloneable()));
        let maps_entities = maps_entities.then(|| quote!(.maps_entities()));
        let name = self.save.as_ref().map(|name| match suffix {
            "" => quote!(.saved_as(#name)),
            _ => quote!(.saved_as([#name, #suffix].concat())),
        });
        let codec = self.save.is_some().then(|| {
            let (saving, version) = (root::saving(root), self.version.unwrap_or(1));
            let hook = if suffix.is_empty() { quote!(saveable) } else { quote!(saveable_field) };
            let former = self.renamed_from.iter().map(|name| name.value() + suffix);
            quote!(let describe = #saving::#hook(describe, #version, &[#(#former),*]);)
        });
        let reflector = (self.reflect && self.save.is_none()).then(|| reflector(root, ty));
        quote!({
            #reflector
            #codec
            #[allow(unused_imports)]
            use #root::Lacks as _;
            let describe = #root::Probe::<#ty>::cloneable(describe);
            let describe = #root::Probe::<#ty>::copyable(describe);
            #root::Probe::<#ty>::debuggable(describe) #clone #maps_entities #name
        })
    }
}

/// A statement that lets tools read and write what `describe` describes, as values of `ty`.
pub(crate) fn reflector(root: &TokenStream, ty: &TokenStream) -> TokenStream {
    let saving = root::saving(root);
    quote!(let describe = #saving::reflectable::<_, #ty>(describe);)
}
