//! Carrying out a plan. Each step is one loop over all the rows so far, kept as a column a variable,
//! so that choosing what to do costs nothing per row, and the cache misses of many rows overlap.

mod filter;
mod links;
mod nested;
mod order;
mod per_target;
mod sort;
mod table;
mod values;

use shoal_ids::{ComponentId, Entity};
use shoal_reflect::Value;
use shoal_reg::WorldReader;

use self::links::{Links, Walker};
pub(crate) use self::order::arrange;
pub(crate) use self::table::Table;
use crate::compile::Variable;
use crate::error::Result;
use crate::limits::{Meter, VALUE_COST};
use crate::plan::{Action, Step};

/// What one run works with.
pub(crate) struct Context<'w> {
    pub(crate) world: WorldReader<'w>,
    /// The value for each use of a parameter.
    pub(crate) parameters: Vec<&'w Value>,
    pub(crate) meter: Meter,
}

impl Context<'_> {
    pub(crate) fn run(&mut self, steps: &[Step<'_>], table: &mut Table) -> Result<()> {
        for step in steps {
            if table.len() == 0 {
                break;
            }
            self.meter.span = step.span.clone();
            self.meter.charge(table.len())?;
            self.take_step(step, table)?;
        }
        Ok(())
    }

    fn take_step(&mut self, step: &Step<'_>, table: &mut Table) -> Result<()> {
        let world = self.world;
        match step.action {
            Action::Scan { variable, ref with, ref without } => {
                self.scan(table, variable, with, without)
            }
            Action::Lookup { variable, ref entities } => table.multiply(
                variable,
                entities.iter().copied().map(Some).collect(),
                &mut self.meter,
            ),
            Action::Follow { kind, ends, from } => {
                Links::new(world, kind).follow(table, ends, from, &mut self.meter)
            }
            Action::Walk { kind, ends, from, reach } => {
                let mut walker = Walker::new(world, kind, from, reach);
                table.expand(from.other().of(ends), &mut self.meter, |table, row, found, meter| {
                    let Some(start) = table.get(from.of(ends), row) else { return Ok(()) };
                    walker.walk(start, meter, |entity| found.push(Some(entity)))
                })
            }
            Action::Assign { variable, operand } => {
                self.meter.charge(table.len().saturating_mul(VALUE_COST))?;
                let parameters = &self.parameters;
                table.expand(variable, &mut self.meter, |table, row, found, _| {
                    let named =
                        operand.read(world, parameters, table, row).and_then(|it| it.as_entity());
                    found.extend(named.filter(|&entity| world.contains(entity)).map(Some));
                    Ok(())
                })
            }
            Action::Filter(test) => self.filter(test, table),
            Action::Not(ref nested) => self.drop_matched(nested, table),
            Action::Any(ref nested) => self.join(nested, false, table),
            Action::PerTarget { ref nested, targets } => {
                self.join_per_target(nested, targets, table)
            }
            Action::Optional(ref nested) => self.join(nested, true, table),
        }
    }

    fn scan(
        &mut self,
        table: &mut Table,
        variable: Variable,
        with: &[ComponentId],
        without: &[ComponentId],
    ) -> Result<()> {
        let (world, mut runs) = (self.world, Vec::<&[Entity]>::new());
        for run in world.runs(with.first().copied()) {
            let has = |&component: &ComponentId| world.has_by_id(run[0], component);
            let matches = with.iter().skip(1).all(has) && !without.iter().any(has);
            self.meter.charge(if matches { run.len() } else { 1 })?;
            runs.extend(matches.then_some(run));
        }
        let mut found = Vec::with_capacity(runs.iter().map(|run| run.len()).sum());
        runs.iter().for_each(|run| found.extend(run.iter().copied().map(Some)));
        table.multiply(variable, found, &mut self.meter)
    }
}
