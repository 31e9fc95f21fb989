//! Judges the results against their targets and lays them out as one Markdown table.

use workload::rows::Target;

use crate::measure::{Outcome, Score};

const SHOAL: &str = "shoal";
const FLOOR: &str = "vec";
const SPARSE_PEER: &str = "shipyard";
const NONE: &str = "–";

/// The table, with a column for each of `libraries`, and its legend.
pub fn render(outcomes: &[Outcome], libraries: &[String], native: bool) -> String {
    let mut header = vec!["Workload".to_owned()];
    header.extend_from_slice(libraries);
    header.extend(["Best peer", "Ratio", "Target", "Result"].map(String::from));
    let mut lines = vec![header];
    lines.extend(outcomes.iter().map(|outcome| cells(outcome, libraries, native)));
    let build = if native { " Built with `target-cpu=native`." } else { "" };
    format!(
        "{}\nMedian nanoseconds per entity, or bytes where marked B, by each library's fastest \
         route. The ratio is the best peer's figure divided by Shoal's.{build}\n",
        markdown(&lines, libraries.len())
    )
}

fn cells(outcome: &Outcome, libraries: &[String], native: bool) -> Vec<String> {
    let target = outcome.row.target;
    let tables_only = matches!(target, Target::BeatTables(_));
    let unit = if matches!(target, Target::AtMost(_)) { " B" } else { "" };
    let shoal = best(outcome, |library| library == SHOAL);
    let rival = best(outcome, |library| match library {
        SHOAL | FLOOR => false,
        SPARSE_PEER => !tables_only,
        _ => true,
    });
    let ratio = shoal.zip(rival).map(|(shoal, rival)| rival.value / shoal.value);
    let at_least = |goal: f64| (format!("{goal}×"), ratio.map(|ratio| ratio >= goal));
    let (goal, met) = match target {
        Target::BeatBySimd(_) if native => at_least(1.0),
        Target::Beat(goal) | Target::BeatBySimd(goal) | Target::BeatTables(goal) => at_least(goal),
        Target::AtMost(bytes) => (format!("≤ {bytes:.0} B"), shoal.map(|s| s.value <= bytes)),
    };
    let result = match met {
        _ if !outcome.agrees() => "**checksums differ**",
        Some(true) => "met",
        Some(false) => "**missed**",
        None => NONE,
    };

    let mut cells = vec![outcome.row.title.to_owned()];
    cells.extend(libraries.iter().map(|name| {
        let score = best(outcome, |library| library == name);
        score.map_or(NONE.into(), |score| figure(score.value) + unit)
    }));
    let among = if tables_only { " (of table peers)" } else { "" };
    cells.push(rival.map_or(NONE.into(), |s| format!("{}, {}{among}", s.library, s.route)));
    cells.push(ratio.map_or(NONE.into(), |ratio| figure(ratio) + "×"));
    cells.extend([goal, result.to_owned()]);
    cells
}

fn best(outcome: &Outcome, counts: impl Fn(&str) -> bool) -> Option<&Score> {
    let scores = outcome.scores.iter().filter(|score| counts(&score.library));
    scores.min_by(|a, b| a.value.total_cmp(&b.value))
}

/// About three significant digits.
fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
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
