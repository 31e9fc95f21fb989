//! Checks that Shoal works for a program outside the checkout, packaged and through git.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{cargo, libraries, output, require};

const PROGRAM: &str = include_str!("../outside/main.rs");

/// Packages every crate, then runs a simulation built from the packages, and from the last commit.
#[derive(clap::Args)]
pub(crate) struct Package {}

impl Package {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        require("git", "install it, as Debian's package `git`")?;
        require("tar", "install it, as Debian's package `tar`")?;
        // In a reused target folder, cargo would verify each package against stale siblings.
        let scratch = tempfile::tempdir()?;
        let (scratch, target) = (scratch.path(), scratch.path().join("target"));
        output(cargo(root, "package", &target).args(["--workspace", "--allow-dirty"]))?;

        let mut patches = String::from("\"*\"\n\n[patch.crates-io]\n");
        for (name, version) in libraries(root)? {
            let folder = format!("{name}-{version}");
            let archive = target.join(format!("package/{folder}.crate"));
            output(Command::new("tar").current_dir(scratch).arg("-xzf").arg(archive))?;
            let readme = fs::read_to_string(scratch.join(&folder).join("README.md"));
            ensure!(readme.is_ok_and(|text| text.starts_with("# ")), "`{name}` lacks README.md");
            for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
                let packed = fs::read(scratch.join(&folder).join(file)).ok();
                ensure!(packed == Some(fs::read(root.join(file))?), "`{name}` lacks {file}");
            }
            patches += &format!("{name} = {{ path = \"../{folder}\" }}\n");
        }
        let packaged = simulate(root, &scratch.join("from-packages"), &target, &patches)?;
        println!("From the packages: {packaged}");

        let commit = output(Command::new("git").current_dir(root).args(["rev-parse", "HEAD"]))?;
        let url = format!("file://{}", root.display());
        let source = format!("{{ git = {url:?}, rev = {commit:?} }}\n");
        let cloned = simulate(root, &scratch.join("from-git"), &target, &source)?;
        println!("From {url}: {cloned}");
        ensure!(packaged == cloned, "the two builds disagree; are there uncommitted changes?");
        Ok(())
    }
}

/// Builds and runs the program in `folder`, with `source` as the value of its `shoal-ecs` line.
fn simulate(root: &Path, folder: &Path, target: &Path, source: &str) -> Result<String> {
    let manifest = format!(
        "[package]\nname = \"outside\"\nedition = \"2024\"\n\n[workspace]\n\n[dependencies]\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\nshoal-ecs = {source}"
    );
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("src/main.rs"), PROGRAM)?;
    // The versions and the compiler that the workspace is tested with.
    for file in ["Cargo.lock", "rust-toolchain.toml"] {
        fs::copy(root.join(file), folder.join(file))?;
    }
    output(&mut cargo(folder, "run", target))
}
