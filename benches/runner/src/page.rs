//! Writes results between a page's `<!-- begin NAME -->` and `<!-- end NAME -->` markers.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces one section of the page at `path`, and leaves the rest as it is.
pub fn replace(path: &Path, section: &str, text: &str) -> Result<()> {
    let name = path.display();
    let page = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let page = splice(&page, section, text)
        .with_context(|| format!("{name} has no pair of markers for `{section}`"))?;
    write(path, &page)
}

/// Writes a whole file, and says so.
pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}

fn splice(page: &str, section: &str, text: &str) -> Option<String> {
    let (begin, end) = (format!("<!-- begin {section} -->"), format!("<!-- end {section} -->"));
    let (before, rest) = page.split_once(&begin)?;
    let (_, after) = rest.split_once(&end)?;
    Some(format!("{before}{begin}\n\n{}\n\n{end}{after}", text.trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_section_changes() {
        let page = "<!-- begin a -->1<!-- end a --> <!-- begin b -->2<!-- end b -->.";
        let expected = "<!-- begin a -->1<!-- end a --> <!-- begin b -->\n\n3\n\n<!-- end b -->.";
        assert_eq!(splice(page, "b", "3\n").unwrap(), expected);
        assert_eq!(splice(expected, "b", "3\n").unwrap(), expected);
        assert_eq!(splice("<!-- end a --><!-- begin a -->", "a", ""), None);
    }
}
