//! Keeping the rows that pass a test. A variable that stands for no entity has nothing.

use shoal_ids::Entity;
use shoal_reg::Name;

use super::Context;
use super::links::{Links, Walker};
use super::table::Table;
use super::values::{fits_pattern, holds};
use crate::compile::{End, Test};
use crate::error::Result;
use crate::limits::VALUE_COST;

impl Context<'_> {
    pub(super) fn filter(&mut self, test: &Test, table: &mut Table) -> Result<()> {
        let (world, parameters, meter) = (self.world, &self.parameters, &mut self.meter);
        let has = |entity: Option<Entity>, id| entity.is_some_and(|it| world.has_by_id(it, id));
        let both = |table: &Table, [source, target]: [usize; 2], row| {
            table.get(source, row).zip(table.get(target, row))
        };
        match *test {
            Test::Has(variable, id) => {
                table.retain(meter, |table, row, _| Ok(has(table.get(variable, row), id)))
            }
            Test::Lacks(variable, id) => {
                table.retain(meter, |table, row, _| Ok(!has(table.get(variable, row), id)))
            }
            Test::Enabled(variable) => {
                let Some(tag) = world.disabled_tag() else { return Ok(()) };
                table.retain(meter, |table, row, _| Ok(!has(table.get(variable, row), tag)))
            }
            Test::Named { variable, component, ref text, is_pattern } => {
                meter.charge(table.len().saturating_mul(VALUE_COST))?;
                let fits = |name: &Name| {
                    if is_pattern { fits_pattern(name, text) } else { name.as_str() == text }
                };
                table.retain(meter, |table, row, _| {
                    let name = table.get(variable, row).and_then(|it| world.get_any(it, component));
                    Ok(name.and_then(|name| name.downcast_ref()).is_some_and(fits))
                })
            }
            Test::Link { kind, ends } => {
                let links = Links::new(world, kind);
                table.retain(meter, |table, row, _| {
                    Ok(both(table, ends, row).is_some_and(|(from, to)| links.contains(from, to)))
                })
            }
            Test::Linked { kind, variable, end } => {
                let links = Links::new(world, kind);
                table.retain(meter, |table, row, _| {
                    Ok(table
                        .get(variable, row)
                        .is_some_and(|it| links.neighbors(it, end).next().is_some()))
                })
            }
            Test::Walk { kind, ends, reach } => {
                let mut walker = Walker::new(world, kind, End::Source, reach);
                table.retain(meter, |table, row, meter| {
                    let Some((from, to)) = both(table, ends, row) else { return Ok(false) };
                    let mut arrives = false;
                    walker.walk(from, meter, |entity| arrives |= entity == to)?;
                    Ok(arrives)
                })
            }
            Test::Compare(ref left, operator, ref right) => {
                meter.charge(table.len().saturating_mul(VALUE_COST))?;
                table.retain(meter, |table, row, _| {
                    let [left, right] =
                        [left, right].map(|it| it.read(world, parameters, table, row));
                    Ok(left.zip(right).is_some_and(|(left, right)| holds(&left, operator, &right)))
                })
            }
            Test::Not(_) | Test::Any(_) => {
                unreachable!("the planner gives these steps of their own")
            }
        }
    }
}
