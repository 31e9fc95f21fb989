//! A plan in words.

use std::fmt;
use std::ops::Range;

use shoal_ids::ComponentId;

use super::{Action, Step};
use crate::compile::{End, Program, Test, Variable};
use crate::error::Span;

/// The steps of a run, in order. It displays one step to a line.
///
/// The wording is for people, and may change in any release, as may the plan.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// # #[derive(Component)] struct Ship;
/// # #[derive(Component)] struct Flagship;
/// # let mut world = World::new();
/// world.spawn_batch((0..100).map(|_| Ship));
/// world.spawn((Ship, Flagship));
/// let plan = TextQuery::compile(&world, "Ship, Flagship")?.explain(&world, &RunOptions::new())?;
/// assert_eq!(plan.steps()[0].description(), "scan $this with Flagship, Ship");
/// # Ok::<(), TextQueryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation(Vec<PlanStep>);

/// One line of an [`Explanation`].
#[derive(Clone, Debug)]
pub struct PlanStep {
    depth: usize,
    description: String,
    span: Span,
    rows: f64,
}

impl Explanation {
    pub(crate) fn new(program: &Program, text: &str, steps: &[Step<'_>]) -> Self {
        let mut writer = Writer { program, text, lines: Vec::new() };
        writer.write(steps, 0);
        let mut description = String::from("sort by ");
        description += if program.order.is_empty() { "handle" } else { "the keys, then by handle" };
        let mut rows = steps.last().map_or(1.0, |step| step.rows);
        if let Some(limit) = program.limit {
            description += &format!(", and keep the first {limit}");
            rows = rows.min(limit as f64);
        }
        writer.lines.push(PlanStep { depth: 0, description, span: 0..0, rows });
        Self(writer.lines)
    }

    /// The steps. Those within a `!`, `||` or `?` follow it, at a greater depth.
    pub fn steps(&self) -> &[PlanStep] {
        &self.0
    }
}

impl PlanStep {
    /// How many other steps this one is within.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// What the step does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The bytes of the term that it serves, or `0..0` if it serves no one term.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The planner's guess at the number of rows after the step.
    pub fn estimated_rows(&self) -> f64 {
        self.rows
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|PlanStep { depth, description, rows, .. }| {
            writeln!(f, "{:indent$}{description}  (~{:.0})", "", rows.ceil(), indent = 2 * depth)
        })
    }
}

struct Writer<'a> {
    program: &'a Program,
    text: &'a str,
    lines: Vec<PlanStep>,
}

impl Writer<'_> {
    fn write(&mut self, steps: &[Step<'_>], depth: usize) {
        for step in steps {
            // A term may be written over several lines, and a step has one.
            let description = Vec::from_iter(self.describe(step).split_whitespace()).join(" ");
            let line = PlanStep { depth, description, span: step.span.clone(), rows: step.rows };
            self.lines.push(line.clone());
            if let Action::Not(nested)
            | Action::Any(nested)
            | Action::Optional(nested)
            | Action::PerTarget { nested, .. } = &step.action
            {
                for (index, branch) in nested.branches.iter().enumerate() {
                    if index > 0 {
                        self.lines.push(PlanStep { description: "or".into(), ..line.clone() });
                    }
                    self.write(branch, depth + 1);
                }
            }
        }
    }

    fn describe(&self, step: &Step<'_>) -> String {
        let term = &self.text[step.span.clone()];
        let label = |variable: Variable| &self.program.labels[variable];
        // The tag is the one type that a plan can use though the world met it after the compile.
        let type_name =
            |id: ComponentId| self.program.type_names.get(&id).map_or("Disabled", String::as_str);
        let along = |verb, kind: Option<_>, ends, from: End| {
            let name = kind.map_or("every kind of link", type_name);
            let way = if from == End::Source { "" } else { " backwards" };
            let (from, to) = (label(from.of(ends)), label(from.other().of(ends)));
            format!("{verb} {name}{way} from {from} to {to}")
        };
        match step.action {
            Action::Scan { variable, ref with, ref without } => {
                let mut words = format!("scan {}", label(variable));
                for (word, list) in [("with", with), ("without", without)] {
                    if !list.is_empty() {
                        let names = Vec::from_iter(list.iter().copied().map(type_name));
                        words += &format!(" {word} {}", names.join(", "));
                    }
                }
                words
            }
            Action::Lookup { variable, .. } => {
                format!("look up {} in an index, for {term}", label(variable))
            }
            Action::Follow { kind, ends, from } => along("follow", kind, ends, from),
            Action::Walk { kind, ends, from, .. } => along("walk", kind, ends, from),
            Action::Assign { variable, .. } => format!("take {} from {term}", label(variable)),
            Action::Filter(&Test::Enabled(variable)) => {
                format!("test that {} is enabled", label(variable))
            }
            Action::Filter(&Test::Has(variable, component)) => {
                format!("test that {} has {}", label(variable), type_name(component))
            }
            Action::Filter(_) => format!("test {term}"),
            Action::Not(_) => "drop the rows for which this finds anything".into(),
            Action::PerTarget { ref nested, .. } => {
                format!(
                    "once for each {}",
                    String::from_iter(nested.inputs.iter().map(|it| &**label(it)))
                )
            }
            Action::Any(_) => "either".into(),
            Action::Optional(_) => "optionally".into(),
        }
    }
}
