//! Choosing the order of a program's conditions, from how many entities and links there are now.
//!
//! The planner is greedy. It applies every condition that can only drop rows, cheapest first. Then
//! it gives entities to one more variable, by whichever condition is expected to add the fewest rows.
//! Where that leaves much to do, it is weighed against a plan that finds the rows already in order.
//! A plan decides how long a run takes, and never what it finds.

mod cost;
mod estimate;
mod explain;

use std::rc::Rc;

use shoal_ids::{ComponentId, Entity};

use self::cost::{cost, share_by_target};
use self::estimate::{Choice, Estimator};
pub use self::explain::{Explanation, PlanStep};
use crate::compile::{Condition, End, Kind, Operand, Program, Reach, Test, Variable, VariableSet};
use crate::error::{Result, Span};
use crate::run::Context;

/// A plan that is expected to cost less than this is not worth comparing with another.
const SMALL_COST: f64 = 1000.0;

pub(crate) struct Step<'p> {
    pub(crate) action: Action<'p>,
    /// The variables of earlier steps that it looks at.
    inputs: VariableSet,
    pub(crate) span: Span,
    /// How many rows are expected to be left after it.
    pub(crate) rows: f64,
}

pub(crate) enum Action<'p> {
    /// Visits the entities that have the first of `with`, or all if it is empty. Any other component
    /// here is kept in tables, as the first then is, so that one test settles a whole chunk.
    Scan {
        variable: Variable,
        with: Vec<ComponentId>,
        without: Vec<ComponentId>,
    },
    /// Takes the entities that an index listed.
    Lookup {
        variable: Variable,
        entities: Rc<[Entity]>,
    },
    /// Goes from one end of a link, which is known, to the other.
    Follow {
        kind: Kind,
        ends: [Variable; 2],
        from: End,
    },
    Walk {
        kind: Kind,
        ends: [Variable; 2],
        from: End,
        reach: Reach,
    },
    /// Takes the entity that a field, a parameter, a handle or another variable names.
    Assign {
        variable: Variable,
        operand: &'p Operand,
    },
    /// Keeps the rows that pass a test, all of whose variables are known.
    Filter(&'p Test),
    /// Drops the rows for which the steps find anything.
    Not(Nested<'p>),
    /// Joins each row with what the branches find for it.
    Any(Nested<'p>),
    /// As `Any`, but keeps a row for which nothing is found.
    Optional(Nested<'p>),
    /// As `Any`, with one input and one branch, which runs once for each of about `targets` entities.
    PerTarget {
        nested: Nested<'p>,
        targets: usize,
    },
}

/// Plans that run on a copy of some columns.
pub(crate) struct Nested<'p> {
    pub(crate) inputs: VariableSet,
    pub(crate) outputs: VariableSet,
    pub(crate) branches: Vec<Vec<Step<'p>>>,
}

impl Action<'_> {
    /// The variables that it gives entities to.
    fn binds(&self) -> VariableSet {
        match self {
            Self::Scan { variable, .. }
            | Self::Lookup { variable, .. }
            | Self::Assign { variable, .. } => VariableSet::of([*variable]),
            Self::Follow { ends, from, .. } | Self::Walk { ends, from, .. } => {
                VariableSet::of([from.other().of(*ends)])
            }
            Self::Filter(_) => VariableSet::NONE,
            Self::Not(nested)
            | Self::Any(nested)
            | Self::Optional(nested)
            | Self::PerTarget { nested, .. } => nested.outputs,
        }
    }
}

/// `bound` are the variables that the caller has given entities.
pub(crate) fn plan<'p>(
    program: &'p Program,
    context: &mut Context<'_>,
    bound: VariableSet,
) -> Result<Vec<Step<'p>>> {
    let estimator = &mut Estimator::new(context);
    let greedy = plan_from(program, estimator, Plan::new(bound, 1.0))?;
    let Some(&first) = program.columns.first().filter(|_| bound.is_empty()) else {
        return Ok(greedy);
    };
    let greedy_cost = cost(&greedy, first);
    if greedy_cost < SMALL_COST || greedy[0].action.binds().contains(first) {
        return Ok(greedy);
    }
    let in_order =
        plan_from(program, estimator, Plan { start: Some(first), ..Plan::new(bound, 1.0) })?;
    Ok(if cost(&in_order, first) < greedy_cost { in_order } else { greedy })
}

fn plan_from<'p>(
    program: &'p Program,
    estimator: &mut Estimator<'_, '_>,
    mut plan: Plan<'p>,
) -> Result<Vec<Step<'p>>> {
    plan.add_all(estimator, &program.required, program.required_variables)?;
    for optional in &program.optional {
        let branches = vec![plan.branch(estimator, &optional.conditions, optional.uses)?];
        let found = branches[0].last().map_or(plan.rows, |step| step.rows);
        let nested = Nested { inputs: optional.uses, outputs: optional.binds, branches };
        plan.push(Action::Optional(nested), optional.uses, &optional.span, found.max(plan.rows));
    }
    plan.add_all(estimator, &program.last, VariableSet::NONE)?;
    share_by_target(&mut plan.steps, estimator);
    Ok(plan.steps)
}

struct Plan<'p> {
    steps: Vec<Step<'p>>,
    bound: VariableSet,
    rows: f64,
    /// The variable that the first step has to find, if that is prescribed.
    start: Option<Variable>,
}

impl<'p> Plan<'p> {
    fn new(bound: VariableSet, rows: f64) -> Self {
        Self { steps: Vec::new(), bound, rows, start: None }
    }

    fn push(&mut self, action: Action<'p>, uses: VariableSet, span: &Span, rows: f64) {
        let inputs = uses & self.bound;
        // Long products of estimates must stay finite, or a later factor of zero would give NaN.
        (self.bound, self.rows) = (self.bound | action.binds(), rows.min(1e30));
        self.steps.push(Step { action, inputs, span: span.clone(), rows: self.rows });
    }

    /// A plan for a nested group, which sees only `inputs` of the present rows.
    fn branch(
        &self,
        estimator: &mut Estimator<'_, '_>,
        conditions: &'p [Condition],
        inputs: VariableSet,
    ) -> Result<Vec<Step<'p>>> {
        let mut branch = Plan::new(inputs, self.rows);
        branch.add_all(estimator, conditions, VariableSet::NONE)?;
        Ok(branch.steps)
    }

    /// Adds steps until every condition is applied, and each of `wanted` is known.
    fn add_all(
        &mut self,
        estimator: &mut Estimator<'_, '_>,
        conditions: &'p [Condition],
        wanted: VariableSet,
    ) -> Result<()> {
        let matters =
            |it: &&Condition| !matches!(it.test, Test::Enabled(_)) || estimator.disabled.is_some();
        let mut pending: Vec<&Condition> = conditions.iter().filter(matters).collect();
        loop {
            let (condition, choice) =
                match estimator.best(&pending, self.bound, self.start.take())? {
                    Some((index, choice)) if choice.settles => {
                        (Some(pending.remove(index)), choice)
                    }
                    Some((index, choice)) => (Some(pending[index]), choice),
                    None => {
                        // No condition can find entities for what is left, so any entity is a candidate.
                        let needed =
                            pending.iter().fold(wanted, |all, condition| all | condition.uses);
                        let Some(variable) = (needed - self.bound).iter().next() else {
                            return Ok(());
                        };
                        let first_use = pending.iter().find(|it| it.uses.contains(variable));
                        (first_use.copied(), estimator.scan(variable, None))
                    }
                };
            let Choice { mut action, mut fan_out, .. } = choice;
            match (&mut action, condition) {
                (Action::Scan { variable, with, without }, _) => {
                    fan_out *= estimator.merge_into_scan(&mut pending, *variable, with, without);
                }
                (Action::Not(nested), Some(Condition { test: Test::Not(inner), .. })) => {
                    nested.branches.push(self.branch(estimator, inner, nested.inputs)?);
                }
                (Action::Any(nested), Some(Condition { test: Test::Any(branches), .. })) => {
                    for branch in branches {
                        nested.branches.push(self.branch(estimator, branch, nested.inputs)?);
                    }
                }
                _ => {}
            }
            let (uses, span) =
                condition.map_or((VariableSet::NONE, &(0..0)), |it| (it.uses, &it.span));
            self.push(action, uses, span, self.rows * fan_out);
        }
    }
}
