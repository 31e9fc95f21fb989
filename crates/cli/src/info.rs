//! `shoal info`: a save's format and types.

use std::io::Write;

use shoal_persist::{SaveSummary, SavedType};

use crate::input::Input;
use crate::view::{Failure, printable};

pub(crate) fn print(input: &Input, out: &mut dyn Write) -> Result<(), Failure> {
    let start = input.read()?;
    let (format, is_selection) = (start.format(), start.is_selection());
    let compression = if start.is_compressed() { "zstd" } else { "uncompressed" };
    drop(start);
    let summary = SaveSummary::read(input.bytes()?, input.limits)?;
    let scope = if is_selection { "a selection, for import" } else { "a whole world" };
    writeln!(out, "format {format}, {compression}, {} bytes", input.len())?;
    writeln!(out, "{} entities: {scope}\n", summary.entities())?;

    let width = |text: fn(&SavedType) -> &str| {
        summary.types().iter().map(|it| text(it).chars().count()).max().unwrap_or(0).clamp(7, 40)
    };
    let (first, second) = (width(|it| &it.section), width(|it| &it.name));
    let mut row = |[section, name, version, values, bytes, shape]: [String; 6]| {
        let numbers = format!("{version:>7} {values:>10} {bytes:>12}");
        writeln!(out, "{section:<first$}  {name:<second$} {numbers}  {shape}")
    };
    row(["section", "name", "version", "values", "bytes", "shape"].map(str::to_owned))?;
    for SavedType { section, name, version, values, bytes, shape, .. } in summary.types() {
        let shape = shape.as_ref().map_or("not recorded".into(), printable);
        let [version, values, bytes] =
            [u64::from(*version), *values, *bytes].map(|it| it.to_string());
        row([printable(section), printable(name), version, values, bytes, shape])?;
    }
    Ok(())
}
