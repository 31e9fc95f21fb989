//! Runs the libraries' programs side by side and prints one table of the results.

mod build;
mod build_time;
mod chart;
mod measure;
mod page;
mod provenance;
mod table;
mod verdict;
mod worker;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use workload::rows::Row;
use workload::variants::Table;

use crate::build::Build;
use crate::measure::{Effort, Outcome};
use crate::worker::Worker;

/// Measures benchmark programs that are already built. `cargo xtask bench` builds and calls this.
#[derive(Parser)]
struct Args {
    /// Run only the rows that one of these picks.
    filters: Vec<String>,
    /// The folder that holds the `bench-*` programs.
    #[arg(long)]
    programs: PathBuf,
    /// The libraries to measure, in the table's order.
    #[arg(long, required = true, value_delimiter = ',')]
    libraries: Vec<String>,
    /// How the programs were compiled, which decides some targets.
    #[arg(long, value_enum, default_value = "release")]
    build: Build,
    /// Run the extra rows.
    #[arg(long)]
    extra: bool,
    /// Take fewer and shorter samples.
    #[arg(long)]
    quick: bool,
    /// Only check that the checksums agree.
    #[arg(long)]
    check: bool,
    /// Time clean builds, and run no row.
    #[arg(long)]
    build_time: bool,
    /// Time the core operations beside unrelated things, and run no row.
    #[arg(long)]
    cliffs: bool,
    /// Write the results into this Markdown page, and the chart beside it.
    #[arg(long)]
    write: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.build_time {
        let table = build_time::measure()?;
        print!("\n{table}");
        let Some(page) = &args.write else { return Ok(()) };
        let note = provenance::note("--build-time", Build::NoLto, &["shoal", "bevy"])?;
        return page::replace(page, "build-time", &format!("{table}\n{note}"));
    }

    if args.cliffs {
        let output =
            Command::new(args.programs.join(format!("bench-cliffs{EXE_SUFFIX}"))).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let table = String::from_utf8(output.stdout)?;
        print!("\n{table}");
        let Some(page) = &args.write else { return Ok(()) };
        let note = provenance::note("--cliffs", args.build, &["shoal"])?;
        return page::replace(page, "cliffs", &format!("{table}\n{note}"));
    }

    let chosen = args.choose()?;
    let effort = match (args.check, args.quick) {
        (true, _) => Effort::Check,
        (_, true) => Effort::Quick,
        _ => Effort::Full,
    };
    let mut outcomes = Vec::new();
    for (done, &(table, row)) in chosen.iter().enumerate() {
        eprintln!("[{}/{}] {}: {}", done + 1, chosen.len(), row.id, row.title);
        let libraries = args.libraries.iter().filter(|library| enters(library, table));
        // New processes for each row, so that no row inherits the heap of another.
        let workers = libraries.map(|library| Worker::start(&args.programs, library));
        outcomes.push(measure::row(row, &mut workers.collect::<Result<Vec<_>>>()?, effort)?);
    }
    if !args.check {
        print!("\n{}", table::render(&outcomes, &args.libraries, args.build));
    }
    let wrong: Vec<_> = outcomes.iter().filter(|o| !o.agrees()).map(|o| o.row.id).collect();
    ensure!(wrong.is_empty(), "checksums differ on {}", wrong.join(", "));
    eprintln!("All checksums agree.");
    args.write.as_ref().map_or(Ok(()), |page| args.publish(page, chosen[0].0, &outcomes))
}

/// Beyond the main table, the slower peers would cost minutes and decide nothing.
fn enters(library: &str, table: Table) -> bool {
    table == Table::Main || !["flecs", "legion", "shipyard"].contains(&library)
}

impl Args {
    /// A filter picks the main rows whose id contains it, and other rows whose id starts with it.
    fn choose(&self) -> Result<Vec<(Table, Row)>> {
        let picks = |filter: &str, (table, row): &(Table, Row)| match table {
            Table::Main => row.id.contains(filter),
            _ => row.id.starts_with(filter),
        };
        let tagged = |table: Table| table.rows().into_iter().map(move |row| (table, row));
        let mut rows: Vec<_> = [
            Table::Main,
            Table::Extra,
            Table::Ordinary,
            Table::Spatial,
            Table::Levels,
            Table::Network,
            Table::Sweep,
        ]
        .into_iter()
        .flat_map(tagged)
        .collect();
        if let Some(filter) = self.filters.iter().find(|f| !rows.iter().any(|row| picks(f, row))) {
            let ids: Vec<_> = rows.iter().map(|(_, row)| row.id).collect();
            bail!("no row matches `{filter}`; the rows are {}", ids.join(", "));
        }
        rows.retain(|row| match &self.filters[..] {
            [] => row.0 == if self.extra { Table::Extra } else { Table::Main },
            filters => filters.iter().any(|filter| picks(filter, row)),
        });
        let mixed = rows.iter().any(|row| row.0 != rows[0].0);
        ensure!(
            !(mixed && self.write.is_some() && self.build == Build::Release),
            "`--write` fills one table, but these filters pick rows of several"
        );
        Ok(rows)
    }

    /// Replaces the page's section for this build or, in the usual build, for this table.
    fn publish(&self, page: &Path, table: Table, outcomes: &[Outcome]) -> Result<()> {
        let section = self.build.flag().unwrap_or(match table {
            Table::Main => "main",
            Table::Extra => "extra",
            Table::Sweep => "sweep",
            Table::Ordinary => "ordinary",
            Table::Spatial => "spatial",
            Table::Levels => "levels",
            Table::Network => "network",
        });
        let switches = [self.extra.then_some("extra"), self.quick.then_some("quick")];
        let flags = switches.into_iter().chain([self.build.flag()]).flatten();
        let mut words = self.filters.clone();
        words.extend(flags.map(|flag| format!("--{flag}")));
        let scores = outcomes.iter().flat_map(|outcome| &outcome.scores);
        let libraries: Vec<_> = scores.map(|score| &*score.library).collect();

        let mut text = String::new();
        if section == "main" {
            page::write(&page.with_file_name(CHART), &chart::render(outcomes, self.build))?;
            text = format!("![Shoal's speed relative to the best peer, row by row]({CHART})\n\n");
        }
        text += &table::render(outcomes, &self.libraries, self.build);
        text += &format!("\n{}", provenance::note(&words.join(" "), self.build, &libraries)?);
        page::replace(page, section, &text)
    }
}

const CHART: &str = "performance.svg";
