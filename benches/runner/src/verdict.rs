//! Judges the results of one row against its target.

use workload::rows::Target;

use crate::build::Build;
use crate::measure::{Outcome, Score};

pub const SHOAL: &str = "shoal";
const FLOOR: &str = "vec";
const SPARSE_PEER: &str = "shipyard";

/// How Shoal did on a row. A field is `None` if a figure that it needs was not measured.
pub struct Verdict {
    /// What Shoal's figure is compared with.
    pub against: Option<String>,
    /// The best peer's figure over Shoal's; or, on a `Within` row, Shoal's over its baseline.
    pub ratio: Option<f64>,
    /// The ratio, if it is between times or packets of Shoal and of a peer.
    pub speedup: Option<f64>,
    /// The speed-up to reach, if that is the target.
    pub needed: Option<f64>,
    /// The target, in words.
    pub goal: String,
    pub met: Option<bool>,
}

impl Verdict {
    pub fn new(outcome: &Outcome, build: Build) -> Self {
        let target = outcome.row.target;
        let tables_only = matches!(target, Target::BeatTables(_));
        let shoal = best(outcome, |s| s.library == SHOAL && !s.baseline).map(|s| s.value);
        let rival = best(outcome, |score| match &*score.library {
            SHOAL | FLOOR => false,
            SPARSE_PEER => !tables_only,
            _ => true,
        });
        let among = if tables_only { " (of table peers)" } else { "" };
        let against = rival.map(|rival| format!("{}, {}{among}", rival.library, rival.route));
        let ratio = shoal.zip(rival).map(|(shoal, rival)| rival.value / shoal);

        let at_least = |needed: f64| {
            let (goal, met) = (format!("{needed}×"), ratio.map(|ratio| ratio >= needed));
            Self {
                against: against.clone(),
                ratio,
                speedup: ratio,
                needed: Some(needed),
                goal,
                met,
            }
        };
        let at_most = |value: Option<f64>, limit: f64, goal: String| {
            let met = value.map(|value| value <= limit);
            Self { against: against.clone(), ratio, speedup: None, needed: None, goal, met }
        };
        match target {
            Target::BeatBySimd(_) if build == Build::Native => at_least(1.0),
            Target::Beat(_) | Target::BeatBySimd(_) | Target::BeatTables(_)
                if build == Build::Debug =>
            {
                at_least(1.0)
            }
            Target::Beat(goal) | Target::BeatBySimd(goal) | Target::BeatTables(goal) => {
                at_least(goal)
            }
            Target::Sends(goal) => at_least(goal),
            Target::AtMost(bytes) => at_most(shoal, bytes, format!("≤ {bytes:.0} B")),
            Target::Allocates(calls) => at_most(shoal, calls, format!("{calls} calls")),
            Target::Within(limit, ..) => {
                let baseline = best(outcome, |score| score.baseline).map(|score| score.value);
                let ratio = shoal.zip(baseline).map(|(shoal, baseline)| shoal / baseline);
                let against = baseline.map(|baseline| format!("itself, {}", figure(baseline)));
                Self { against, ratio, ..at_most(ratio, limit, format!("≤ {limit}×")) }
            }
        }
    }
}

/// The lowest of the scores that count.
pub fn best(outcome: &Outcome, counts: impl Fn(&Score) -> bool) -> Option<&Score> {
    outcome.scores.iter().filter(|score| counts(score)).min_by(|a, b| a.value.total_cmp(&b.value))
}

/// About three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}
