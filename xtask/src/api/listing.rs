//! Turns rustdoc's JSON into one line for each public item, with the paths that users write.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use public_api::tokens::Token;
use public_api::{PublicApi, PublicItem};
use serde_json::Value;

/// Rustdoc's JSON, by package.
pub(super) type Docs = BTreeMap<String, Value>;
/// One crate's lines. They are sorted, so the order of the source does not show.
pub(super) type Listing = BTreeSet<String>;

/// Traits that the compiler implements by itself, and that Shoal makes no promise about.
const INCIDENTAL: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

/// The listing of each package.
pub(super) fn list(docs: &Docs) -> Result<BTreeMap<String, Listing>> {
    let (mut apis, mut paths) = (Vec::new(), PublicPaths::default());
    for (name, json) in docs {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, json.to_string())?;
        let builder = public_api::Builder::from_rustdoc_json(file.path());
        let api = builder.omit_blanket_impls(true).build()?;
        paths.learn(&api, json);
        apis.push((name, api));
    }
    Ok(apis.into_iter().map(|(name, api)| (name.clone(), lines(&api, &paths))).collect())
}

/// One line for each item, without the methods of trait impls, which their traits already fix.
fn lines(api: &PublicApi, paths: &PublicPaths) -> Listing {
    let (mut trait_impls, mut listing) = (HashSet::new(), Listing::new());
    for item in api.items() {
        let mut line = paths.render(item);
        // These bounds only steer inference. The tests of spellings say which functions pass them.
        if line.contains(" shoal_orch::IntoSystem<S, fn(") {
            line.truncate(line.find(" where ").unwrap_or(line.len()));
        }
        let is_impl = line.starts_with("impl") || line.starts_with("unsafe impl");
        let implemented = line.split_once(" for ").filter(|_| is_impl).map(|(head, _)| head);
        trait_impls.extend(implemented.map(|_| item.id()));
        let incidental = implemented
            .and_then(|head| head.rsplit("::").next())
            .is_some_and(|name| INCIDENTAL.contains(&name));
        let fixed = item.parent_id().is_some_and(|parent| trait_impls.contains(&parent))
            && (line.starts_with("pub fn") || line.starts_with("pub unsafe fn"));
        let subject = line.split_once(" for ").map(|(_, ty)| ty).or(line.strip_prefix("pub type "));
        let hidden = subject
            .and_then(|subject| subject.split_once("::"))
            .is_some_and(|(krate, rest)| krate.starts_with("shoal_") && rest.starts_with('_'));
        if !incidental && !fixed && !hidden {
            listing.insert(line);
        }
    }
    listing
}

/// The public path for each path that rustdoc may give a type, trait or function. Rustdoc names
/// another crate's item by the module that defines it, which is often private.
#[derive(Default)]
struct PublicPaths(HashMap<String, String>);

impl PublicPaths {
    fn learn(&mut self, api: &PublicApi, json: &Value) {
        for item in api.items() {
            let defined = json["paths"][item.id().0.to_string()]["path"].as_array();
            let exported = pieces(item).into_iter().find(|piece| piece.starts_with("shoal_"));
            let Some(exported) = exported else { continue };
            if item.to_string().starts_with("pub use ") {
                self.0.insert(exported.clone(), exported);
                continue;
            }
            let Some(defined) = defined else { continue };
            let defined: Vec<_> = defined.iter().filter_map(Value::as_str).collect();
            let shortest = self.0.entry(defined.join("::")).or_insert(exported.clone());
            if exported.len() < shortest.len() {
                shortest.clone_from(&exported);
            }
            self.0.insert(exported.clone(), exported);
        }
    }

    fn render(&self, item: &PublicItem) -> String {
        let mut line = String::new();
        for piece in pieces(item) {
            let is_path = piece.contains("::") && !piece.starts_with(':') && !piece.ends_with(':');
            // A bound on an associated type arrives with nothing between the two.
            if is_path && line.ends_with(char::is_alphanumeric) {
                line += ": ";
            }
            // The members of a hidden trait are hidden too.
            if line.ends_with("::_>") && piece.starts_with("::") {
                line += "::_";
                continue;
            }
            line += &if is_path { self.public(&piece) } else { piece };
        }
        line
    }

    fn public(&self, path: &str) -> String {
        let segments: Vec<_> = path.split("::").collect();
        match segments[..] {
            ["core" | "alloc" | "std", module, .., name] => {
                format!("{}::{module}::{name}", segments[0])
            }
            [krate, ..] if krate.starts_with("shoal_") => {
                // What follows the first type or trait in a path is a member of it.
                let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
                let end = segments.iter().position(is_type).map_or(segments.len(), |at| at + 1);
                // Users cannot name a hidden item, so its name is no part of the promise.
                let hidden = format!("{krate}::_");
                let item = self.0.get(&segments[..end].join("::")).unwrap_or(&hidden);
                [&[item.as_str()], &segments[end..]].concat().join("::")
            }
            _ => path.to_owned(),
        }
    }
}

/// The text of an item's tokens, with each path joined into one piece.
fn pieces(item: &PublicItem) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    let mut after_name = false;
    for token in item.tokens() {
        let is_name = matches!(token, Token::Identifier(_) | Token::Type(_) | Token::Function(_));
        match pieces.last_mut() {
            Some(last) if after_name && token.text() == "::" => *last += "::",
            Some(last) if is_name && last.ends_with("::") => *last += token.text(),
            _ => pieces.push(token.text().to_owned()),
        }
        after_name = is_name;
    }
    pieces
}
