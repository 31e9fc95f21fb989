//! From the rows that a plan left, in whatever order, to the one result that every plan gives.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use shoal_reflect::Value;

use super::Context;
use super::sort::{distinct_rows, is_in_order, sort_key};
use super::table::{Table, gather};
use super::values::unwrapped;
use crate::Rows;
use crate::compile::Program;
use crate::error::Result;
use crate::limits::VALUE_COST;

pub(crate) fn arrange(
    program: &Arc<Program>,
    mut table: Table,
    mut context: Context<'_>,
    page: &Range<usize>,
) -> Result<Rows> {
    context.meter.span = 0..0;
    let columns: Vec<_> = program.columns.iter().map(|&variable| table.column(variable)).collect();
    context.meter.charge(table.len())?;
    let sorted = if is_in_order(&columns, table.len()) {
        None
    } else {
        let keys = match columns.first() {
            Some(first) => first.iter().copied().map(sort_key).collect(),
            None => vec![0; table.len()],
        };
        Some(distinct_rows(&keys, columns.get(1..).unwrap_or_default(), &mut context.meter)?)
    };
    let distinct = sorted.as_ref().map_or(table.len(), Vec::len);
    let total = program.limit.map_or(distinct, |limit| limit.min(distinct));
    let page = page.start.min(page.end).min(total)..page.end.min(total);

    let columns = if sorted.is_none() && program.order.is_empty() && page.len() == table.len() {
        program.columns.iter().map(|&variable| table.take_column(variable)).collect()
    } else {
        let mut rows = sorted.unwrap_or_else(|| (0..distinct as u32).collect());
        if !program.order.is_empty() {
            rows = first_by_keys(program, &table, &rows, page.end, &mut context)?;
        }
        context.meter.charge(page.len().saturating_mul(columns.len()))?;
        columns.iter().map(|column| gather(column, &rows[page.clone()])).collect()
    };
    Ok(Rows {
        program: program.clone(),
        columns,
        len: page.len(),
        total,
        work: context.meter.used(),
    })
}

/// The first `count` of `rows` by the query's keys. Ties keep their order.
fn first_by_keys(
    program: &Program,
    table: &Table,
    rows: &[u32],
    count: usize,
    context: &mut Context<'_>,
) -> Result<Vec<u32>> {
    let comparisons =
        rows.len().saturating_add(count.saturating_mul(count.max(1).ilog2() as usize));
    let per_key = rows.len().saturating_mul(VALUE_COST).saturating_add(comparisons);
    context.meter.charge(per_key.saturating_mul(program.order.len()))?;

    let keys = program.order.iter().map(|(operand, descending)| {
        let key = |&row: &u32| {
            let value = operand.read(context.world, &context.parameters, table, row as usize)?;
            let value = unwrapped(&value);
            // The sign of a NaN, by which it would sort, differs between processors.
            let is_missing =
                *value == Value::Option(None) || value.as_f64().is_some_and(f64::is_nan);
            (!is_missing).then(|| value.clone())
        };
        (rows.iter().map(key).collect::<Vec<_>>(), *descending)
    });
    let keys: Vec<_> = keys.collect();
    let compare = |a: &u32, b: &u32| {
        let mut by_key = keys.iter().map(|(values, descending)| {
            match (&values[*a as usize], &values[*b as usize]) {
                (Some(a), Some(b)) if *descending => b.total_cmp(a),
                (Some(a), Some(b)) => a.total_cmp(b),
                (a, b) => a.is_none().cmp(&b.is_none()),
            }
        });
        by_key.find(|&order| order != Ordering::Equal).unwrap_or(a.cmp(b))
    };
    let mut places: Vec<u32> = (0..rows.len() as u32).collect();
    if count < places.len() {
        places.select_nth_unstable_by(count, compare);
        places.truncate(count);
    }
    places.sort_unstable_by(compare);
    Ok(gather(rows, &places))
}
