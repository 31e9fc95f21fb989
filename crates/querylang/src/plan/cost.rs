//! Comparing whole plans, and rewriting one so that rows which share an entity share work.

use super::estimate::Estimator;
use super::{Action, Nested, Step};
use crate::compile::{End, Test, Variable, VariableSet};
use crate::limits::VALUE_COST;

/// What it costs to reach a row's data at a random place, against one for the next in memory.
const SCATTERED_COST: f64 = 10.0;

/// A guess at the time that `steps` take, with the sort of their rows by the variable `first`.
pub(super) fn cost(steps: &[Step<'_>], first: Variable) -> f64 {
    let is_sorted = steps.first().is_some_and(|step| step.action.binds().contains(first));
    let rows = steps.last().map_or(1.0, |step| step.rows);
    cost_from(steps, 1.0) + rows * if is_sorted { 1.0 } else { SCATTERED_COST }
}

fn cost_from(steps: &[Step<'_>], mut rows: f64) -> f64 {
    let mut total = 0.0;
    for step in steps {
        let all = |nested: &Nested<'_>, rows| {
            nested.branches.iter().map(|it| cost_from(it, rows)).sum::<f64>()
        };
        total += rows
            + step.rows
            + match &step.action {
                Action::Follow { from: End::Target, .. } | Action::Walk { .. } => {
                    step.rows * SCATTERED_COST
                }
                Action::Filter(Test::Compare(..) | Test::Named { .. } | Test::Walk { .. })
                | Action::Assign { .. } => rows * VALUE_COST as f64,
                Action::Not(nested) | Action::Any(nested) | Action::Optional(nested) => {
                    all(nested, rows)
                }
                Action::PerTarget { nested, targets } => all(nested, *targets as f64),
                _ => 0.0,
            };
        rows = step.rows;
    }
    total
}

/// Where many rows follow a link to few targets, has the next steps run once for each target, for
/// as long as they depend on nothing else.
pub(super) fn share_by_target(steps: &mut Vec<Step<'_>>, estimator: &Estimator<'_, '_>) {
    let mut next = 0;
    while let Some(step) = steps.get(next) {
        next += 1;
        let Action::Follow { kind: Some(kind), ends: [_, target], from: End::Source } = step.action
        else {
            continue;
        };
        let (inputs, targets) = (VariableSet::of([target]), estimator.target_count(kind));
        let share = targets as f64 / step.rows;
        let mut known = inputs;
        let count = steps[next..].iter().take_while(|step| {
            // What needs no variable is looked up only once as it is, and would multiply each target.
            let depends = !step.inputs.is_empty() && (step.inputs - known).is_empty();
            known = if depends { known | step.action.binds() } else { known };
            depends
        });
        let count = count.count();
        if share <= 0.5 && count > 0 {
            let mut shared: Vec<_> = steps.drain(next..next + count).collect();
            let (span, rows) = (steps[next - 1].span.clone(), shared[count - 1].rows);
            scale_estimates(&mut shared, share);
            share_by_target(&mut shared, estimator);
            let nested = Nested { inputs, outputs: known - inputs, branches: vec![shared] };
            steps.insert(
                next,
                Step { action: Action::PerTarget { nested, targets }, inputs, span, rows },
            );
        }
    }
}

fn scale_estimates(steps: &mut [Step<'_>], factor: f64) {
    for step in steps {
        step.rows *= factor;
        if let Action::Not(nested) | Action::Any(nested) | Action::Optional(nested) =
            &mut step.action
        {
            nested.branches.iter_mut().for_each(|branch| scale_estimates(branch, factor));
        }
    }
}
