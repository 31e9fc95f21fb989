//! The `shoal` command: what a save holds, with none of the game's code.

#![forbid(unsafe_code)]

mod check;
mod info;
mod input;
mod view;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shoal_persist::{Limits, SaveError};

use crate::input::Input;
use crate::view::{Failure, Filter, Save, Wanted, printable};

/// Shows, compares and checks saves of the Shoal ECS, with none of the game's code.
#[derive(Parser)]
#[command(
    name = "shoal",
    version,
    after_help = "\
Examples:
  shoal info slot.shoal
  shoal show slot.shoal --entity 3v1
  shoal diff before.shoal after.shoal
  shoal check saves/*.shoal

A FILE may be `-`, for standard input.

Exit codes:
  0  Done: the saves are the same, or the files are whole
  1  The saves differ, a file is not whole, or `show` found no such entity or type
  2  The arguments are wrong, or a file could not be read"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Refuse a file that takes more than this when it is decompressed
    #[arg(long, global = true, value_name = "BYTES", default_value_t = 2 << 30)]
    max_bytes: u64,
    /// Refuse a file with more entity slots than this
    #[arg(long, global = true, value_name = "COUNT", default_value_t = 1 << 26)]
    max_entities: u32,
    /// Refuse a value that nests deeper than this
    #[arg(long, global = true, value_name = "LEVELS", default_value_t = 128)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1024))]
    max_depth: u32,
}

#[derive(Subcommand)]
enum Command {
    /// List a save's format, and each type's version, count, size and shape
    #[command(after_help = "\
In a shape, `_` is a part that no saved value has, and `?` one that only the type can read.

Example:
  shoal info slot.shoal")]
    Info { file: PathBuf },

    /// Print a save as JSON
    #[command(after_help = r#"Output, with a line for each entity and entry:
  {"format": 2,
   "entities": [{"id": "3v1", "components": {"health": {"now": 7}}}],
   "sections": {"events": {"hit": ["3v1"]}, "resources": {"score": 42}},
   "raw": []}

Values that have no shape, as in format 1, are listed under "raw" as hexadecimal postcard, a chunk at
a time. Their entities name them under "raw" too. The file is checked before anything is printed.

Examples:
  shoal show slot.shoal --entity 3v1 --entity 12
  shoal show slot.shoal --type health | jq '.entities[].components.health.now'"#)]
    Show {
        file: PathBuf,
        /// Only this entity: a handle such as `3v1`, or an index. It may be repeated
        #[arg(short, long, value_name = "ID")]
        entity: Vec<Wanted>,
        /// Only the type of this save name. It may be repeated
        #[arg(short, long = "type", value_name = "NAME")]
        types: Vec<String>,
    },

    /// List what differs between two saves, by entity and field
    #[command(after_help = "\
Output:
  - 4v1                        an entity that only OLD has
  + 3v1 frozen: null           a value that only NEW has
  ~ 3v1 health.now: 7 -> 6     a field that differs
  ~ resources score: 42 -> 43

The order of rows, change ticks and free ids are not compared. A type that has no shape, as in
format 1, is compared as a whole. Both saves are held in memory.

Example:
  shoal diff before.shoal after.shoal")]
    Diff { old: PathBuf, new: PathBuf },

    /// Tell whether saves or patches are whole
    #[command(after_help = "\
It checks each block's hash and every record. In a save it also checks the ids, and each value
against its shape. It cannot tell whether the game's types will accept the values.

Example:
  shoal check saves/*.shoal || echo 'restore a backup'")]
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

const YES: u8 = 0;
const NO: u8 = 1;
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    let Arguments { command, max_bytes, max_entities, max_depth } = Arguments::parse();
    let limits = Limits::new().bytes(max_bytes).entities(max_entities).depth(max_depth);
    let out = &mut BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let open = |path: &Path| Input::open(path, limits);
    ExitCode::from(match command {
        Command::Info { file } => {
            let printed = open(&file).and_then(|input| info::print(&input, out));
            conclude(&file, printed, out, YES)
        }
        Command::Show { file, entity, types } => {
            let filter = Filter { entities: entity, types };
            let printed = open(&file).and_then(|mut input| {
                // A bar would get in the way of the lines.
                input.shows_progress = !io::stdout().is_terminal();
                view::show(&|| input.read(), &filter, out)
            });
            conclude(&file, printed, out, YES)
        }
        Command::Diff { old, new } => {
            let read = |path: &Path| {
                let save = open(path).and_then(|input| Ok(Save::read(input.read()?)?));
                save.map_err(|failure| complain(path, &failure)).ok()
            };
            match read(&old).and_then(|old| Some((old, read(&new)?))) {
                Some((one, other)) => match view::diff(&one, &other, out) {
                    Ok(0) => YES,
                    printed => conclude(&new, printed.map(drop).map_err(Failure::Output), out, NO),
                },
                None => TROUBLE,
            }
        }
        Command::Check { files } => {
            let check = |file: &PathBuf| match open(file).and_then(|input| check::check(&input)) {
                Ok(found) => {
                    let printed = writeln!(out, "{}: {found}", printable(file.display()));
                    conclude(file, printed.map_err(Failure::Output), out, YES)
                }
                Err(failure) => {
                    complain(file, &failure);
                    if check::is_verdict(&failure) { NO } else { TROUBLE }
                }
            };
            files.iter().map(check).max().unwrap_or(YES)
        }
    })
}

/// The exit code of a command that has written to `out`, which is `code` if nothing went wrong.
fn conclude(file: &Path, result: Result<(), Failure>, out: &mut dyn Write, code: u8) -> u8 {
    match result.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => code,
        // Whoever reads the output has seen enough, as `head` does.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => code,
        Err(failure) => {
            complain(file, &failure);
            if matches!(failure, Failure::NoMatch(_)) { NO } else { TROUBLE }
        }
    }
}

/// Says in one line what went wrong.
fn complain(file: &Path, failure: &Failure) {
    let file = file.display();
    let line = match failure {
        Failure::Output(error) => format!("the output could not be written: {error}"),
        Failure::NoMatch(what) => format!("{file}: it has no {what}"),
        Failure::Damaged(why) => format!("{file}: the data is damaged: {why}"),
        Failure::File(SaveError::Io(error)) => format!("{file}: {error}"),
        // The library's remedies name its own options.
        Failure::File(error) => format!("{file}: {error}").replace("`Limits::", "`--max-"),
    };
    let _ = writeln!(io::stderr(), "shoal: {}", printable(line));
}
