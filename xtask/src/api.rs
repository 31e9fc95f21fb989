//! Lists each crate's public items in `xtask/api/`, so that a change to them shows.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::tools::{cargo, libraries, output};

/// Traits that the compiler implements by itself, and that Shoal makes no promise about.
const INCIDENTAL: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

/// Rewrites the listing of every crate's public items.
#[derive(clap::Args)]
pub(crate) struct Api {
    /// Write nothing, and fail if the listing differs from the code.
    #[arg(long)]
    check: bool,
}

impl Api {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let (target, listings) = (root.join("target/api"), root.join("xtask/api"));
        let names: Vec<_> = libraries(root)?.into_keys().collect();
        let mut doc = cargo(root, "doc", &target);
        doc.args(["--quiet", "--no-deps", "--all-features"]);
        doc.args(names.iter().map(|name| format!("--package={name}")));
        // The format is unstable, but the toolchain is pinned.
        doc.env("RUSTC_BOOTSTRAP", "1");
        output(doc.env("RUSTDOCFLAGS", "-Z unstable-options --output-format json"))?;

        let mut current = true;
        for name in names {
            let new = list(&target.join(format!("doc/{}.json", name.replace('-', "_"))))?;
            let path = listings.join(format!("{name}.txt"));
            current &= report(&name, &fs::read_to_string(&path).unwrap_or_default(), &new);
            if !self.check {
                fs::create_dir_all(&listings)?;
                fs::write(path, new)?;
            }
        }
        ensure!(
            current || !self.check,
            "the public surface has changed. A `-` line may break users' programs; if none does, \
             run `cargo xtask api` and commit the result"
        );
        Ok(())
    }
}

/// One line for each item, without the methods of trait impls, which their traits already fix.
fn list(json: &Path) -> Result<String> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let (mut trait_impls, mut listing) = (HashSet::new(), String::new());
    for item in api.items() {
        let line = item.to_string();
        let is_impl = line.starts_with("impl") || line.starts_with("unsafe impl");
        let implemented = line.split_once(" for ").filter(|_| is_impl).map(|(head, _)| head);
        trait_impls.extend(implemented.map(|_| item.id()));
        let incidental = implemented
            .and_then(|head| head.rsplit("::").next())
            .is_some_and(|name| INCIDENTAL.contains(&name));
        let fixed = item.parent_id().is_some_and(|parent| trait_impls.contains(&parent))
            && (line.starts_with("pub fn") || line.starts_with("pub unsafe fn"));
        if !incidental && !fixed {
            listing += &(line + "\n");
        }
    }
    Ok(listing)
}

/// Prints the lines that went and came, and tells whether there were none.
fn report(name: &str, old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.lines().collect::<BTreeSet<_>>());
    old.difference(&new).for_each(|line| println!("{name}: - {line}"));
    new.difference(&old).for_each(|line| println!("{name}: + {line}"));
    old == new
}
