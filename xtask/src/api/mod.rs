//! Lists each crate's public items in `xtask/api/`, so that a change to them shows, and checks that
//! every item in `xtask/api/floor/`, the listing of the last release, is still there.

mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::listing::{Docs, Listing};
use crate::tools::{cargo, libraries, output};

/// Rewrites the listing of every crate's public items. Fails if a released item is gone.
#[derive(clap::Args)]
pub(crate) struct Api {
    /// Write nothing, and fail if the listing differs from the code.
    #[arg(long)]
    check: bool,
}

impl Api {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let (folder, mut docs) = (root.join("xtask/api"), document(root)?);
        let listings = listing::list(&docs)?;
        let floor = read_listings(&folder.join("floor"))?;

        let gone = missing(&floor, &listings);
        gone.iter().for_each(|line| println!("released, and gone: {line}"));
        ensure!(gone.is_empty(), "programs that use these released items would stop compiling");
        plant_removal(&mut docs, &floor)?;

        let recorded = read_listings(&folder)?;
        let (removed, added) = (missing(&recorded, &listings), missing(&listings, &recorded));
        removed.iter().for_each(|line| println!("- {line}"));
        added.iter().for_each(|line| println!("+ {line}"));
        if self.check {
            ensure!(
                removed.is_empty() && added.is_empty(),
                "no released item is gone, but the public surface has changed; if that is meant, \
                 run `cargo xtask api` and commit the result"
            );
            return Ok(());
        }
        for (name, listing) in listings {
            let text: String = listing.into_iter().map(|line| line + "\n").collect();
            fs::write(folder.join(format!("{name}.txt")), text)?;
        }
        Ok(())
    }
}

/// Runs rustdoc on every library.
fn document(root: &Path) -> Result<Docs> {
    let target = root.join("target/api");
    // The command has no library.
    let names: Vec<_> = libraries(root)?.into_keys().filter(|name| name != "shoal-cli").collect();
    let mut doc = cargo(root, "doc", &target);
    // The gate's own run of rustdoc picks the same, so the crates are checked once for both.
    doc.args(["--quiet", "--package=shoal-*", "--lib", "--no-deps", "--all-features"]);
    // The format is unstable, but the toolchain is pinned.
    doc.env("RUSTC_BOOTSTRAP", "1");
    output(doc.env("RUSTDOCFLAGS", "-Z unstable-options --output-format json"))?;

    let read = |name: String| {
        let json = fs::read(target.join(format!("doc/{}.json", name.replace('-', "_"))))?;
        Ok((name, serde_json::from_slice(&json)?))
    };
    names.into_iter().map(read).collect()
}

fn read_listings(folder: &Path) -> Result<BTreeMap<String, Listing>> {
    let mut listings = BTreeMap::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {folder:?}"))? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".txt") {
            let lines = fs::read_to_string(entry.path())?.lines().map(String::from).collect();
            listings.insert(name.to_owned(), lines);
        }
    }
    Ok(listings)
}

/// The lines of `wanted` that the same crate's listing in `found` lacks.
fn missing(wanted: &BTreeMap<String, Listing>, found: &BTreeMap<String, Listing>) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, listing) in wanted {
        let found = found.get(name).into_iter().flatten();
        let found: BTreeSet<_> = found.map(|line| without_private_fields(line)).collect();
        let lacks = |line: &&String| !found.contains(without_private_fields(line));
        lines.extend(listing.iter().filter(lacks).map(|line| format!("{name}: {line}")));
    }
    lines
}

/// Users cannot tell whether a struct's private fields have names.
fn without_private_fields(line: &str) -> &str {
    line.strip_suffix("(_)").filter(|_| line.starts_with("pub struct ")).unwrap_or(line)
}

/// Proves that the check can fail, by taking one released method out of rustdoc's output.
fn plant_removal(docs: &mut Docs, floor: &BTreeMap<String, Listing>) -> Result<()> {
    let items = docs.get_mut("shoal-ids").and_then(|json| json["index"].as_object_mut());
    items.context("`shoal-ids` has no items")?.retain(|_, item| item["name"] != "to_bits");
    let gone = missing(floor, &listing::list(docs)?);
    ensure!(
        gone.iter().any(|line| line.contains("shoal_ids::Entity::to_bits")),
        "the check of released items missed a planted removal of `Entity::to_bits`"
    );
    Ok(())
}
