//! From the rows that a plan left, in whatever order, to the one result that every plan gives.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use shoal_reflect::Value;

use super::Context;
use super::sort::distinct_rows;
use super::table::{Table, gather};
use super::values::unwrapped;
use crate::Rows;
use crate::compile::Program;
use crate::error::Result;
use crate::limits::VALUE_COST;

pub(crate) fn arrange(
    program: &Arc<Program>,
    table: &Table,
    mut context: Context<'_>,
    page: &Range<usize>,
) -> Result<Rows> {
    context.meter.span = 0..0;
    let columns: Vec<_> = program.columns.iter().map(|&variable| table.column(variable)).collect();
    // Live entities are in different slots, so the slot alone orders them as their handles do.
    let slots: Vec<u32> = match columns.first() {
        Some(first) => first.iter().map(|it| it.map_or(0, |entity| entity.index() + 1)).collect(),
        None => vec![0; table.len()],
    };
    let mut rows = distinct_rows(&slots, columns.get(1..).unwrap_or_default(), &mut context.meter)?;

    let total = program.limit.map_or(rows.len(), |limit| limit.min(rows.len()));
    let end = page.end.min(total);
    if !program.order.is_empty() {
        rows = first_by_keys(program, table, &rows, end, &mut context)?;
    }
    let rows = &rows[page.start.min(end)..end];

    context.meter.charge(rows.len().saturating_mul(columns.len()))?;
    let mut entities = vec![None; rows.len() * columns.len()];
    for (index, column) in columns.iter().enumerate() {
        for (cells, &row) in entities.chunks_exact_mut(columns.len()).zip(rows) {
            cells[index] = column[row as usize];
        }
    }
    Ok(Rows {
        program: program.clone(),
        entities,
        len: rows.len(),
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
