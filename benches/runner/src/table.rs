//! Lays the results out as one Markdown table.

use workload::rows::Target;

use crate::build::Build;
use crate::measure::Outcome;
use crate::verdict::{Verdict, best, figure};

const NONE: &str = "–";

/// The table, with a column for each of `libraries` that took part, and its legend.
pub fn render(outcomes: &[Outcome], libraries: &[String], build: Build) -> String {
    let took_part = |name: &&String| {
        outcomes.iter().flat_map(|outcome| &outcome.scores).any(|score| score.library == **name)
    };
    let libraries: Vec<_> = libraries.iter().filter(took_part).cloned().collect();
    let mut header = vec!["Workload".to_owned()];
    header.extend_from_slice(&libraries);
    header.extend(["Against", "Ratio", "Target", "Result"].map(String::from));
    let mut lines = vec![header];
    lines.extend(outcomes.iter().map(|outcome| cells(outcome, &libraries, build)));
    format!(
        "{}\nMedian nanoseconds per entity, or bytes where marked B, by each library's fastest \
         route.\n",
        markdown(&lines, libraries.len())
    )
}

fn cells(outcome: &Outcome, libraries: &[String], build: Build) -> Vec<String> {
    let verdict = Verdict::new(outcome, build);
    let show = |value| match outcome.row.target {
        Target::AtMost(_) | Target::Sends(_) => figure(value) + " B",
        Target::Allocates(_) => format!("{value} calls"),
        _ => figure(value),
    };
    let mut cells = vec![outcome.row.title.to_owned()];
    cells.extend(libraries.iter().map(|name| {
        let score = best(outcome, |score| score.library == *name && !score.baseline);
        score.map_or(NONE.into(), |score| show(score.value))
    }));
    cells.push(verdict.against.as_deref().unwrap_or(NONE).to_owned());
    cells.push(verdict.ratio.map_or(NONE.into(), |ratio| figure(ratio) + "×"));
    cells.push(verdict.goal.clone());
    cells.push(
        match (verdict.met, verdict.speedup) {
            _ if !outcome.agrees() => "**checksums differ**",
            (Some(true), _) => "met",
            (Some(false), Some(..0.95)) => "**missed: a loss**",
            (Some(false), Some(..1.05)) => "**missed: a tie**",
            (Some(false), _) => "**missed**",
            (None, _) => NONE,
        }
        .to_owned(),
    );
    cells
}

/// Pads the cells, so that the table also reads well on a terminal.
fn markdown(lines: &[Vec<String>], libraries: usize) -> String {
    let width = |column: usize| {
        lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).max(3)
    };
    let is_text = |column| [0, libraries + 1, libraries + 4].contains(&column);
    let join = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let pad = |(column, cell): (usize, &String)| match width(column) {
        width if is_text(column) => format!("{cell:<width$}"),
        width => format!("{cell:>width$}"),
    };
    let rule = |column| "-".repeat(width(column) - 1) + if is_text(column) { "-" } else { ":" };
    let mut text: Vec<_> =
        lines.iter().map(|line| join(line.iter().enumerate().map(pad).collect())).collect();
    text.insert(1, join((0..lines[0].len()).map(rule).collect()));
    text.concat()
}
