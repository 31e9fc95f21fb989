//! `!`, `||` and `?`: running other plans for all the rows at once, and merging what they find.

use super::Context;
use super::sort::distinct_rows;
use super::table::{Column, Table, gather};
use crate::error::Result;
use crate::plan::{Nested, Step};

impl Context<'_> {
    /// Drops the rows for which the nested plan finds anything.
    pub(super) fn drop_matched(&mut self, nested: &Nested<'_>, table: &mut Table) -> Result<()> {
        // A plan that looks at no variable gives one answer for every row.
        let asked = if nested.inputs.is_empty() { 1 } else { table.len() };
        let found = self.run_branch(&nested.branches[0], nested, table, asked)?;
        let is_matched = marked(found.origins(), asked);
        table.retain(&mut self.meter, |_, row, _| Ok(!is_matched[row.min(asked - 1)]))
    }

    /// Replaces each row by one for each distinct thing that the branches find for it.
    pub(super) fn join(
        &mut self,
        nested: &Nested<'_>,
        keeps_unmatched: bool,
        table: &mut Table,
    ) -> Result<()> {
        let (mut origins, mut outputs) = (Vec::new(), vec![Column::new(); nested.outputs.len()]);
        for branch in &nested.branches {
            let found = self.run_branch(branch, nested, table, table.len())?;
            self.meter.charge(found.len().saturating_mul(outputs.len() + 1))?;
            origins.extend_from_slice(found.origins());
            for (column, variable) in outputs.iter_mut().zip(nested.outputs.iter()) {
                column.extend_from_slice(found.column(variable));
            }
        }
        if keeps_unmatched {
            let is_matched = marked(&origins, table.len());
            origins.extend((0..table.len() as u32).filter(|&row| !is_matched[row as usize]));
            self.meter.charge(table.len().saturating_mul(outputs.len()))?;
            outputs.iter_mut().for_each(|column| column.resize(origins.len(), None));
        }
        let columns: Vec<_> = outputs.iter().map(Vec::as_slice).collect();
        let rows = distinct_rows(&origins, &columns, &mut self.meter)?;
        table.select(&gather(&origins, &rows), &mut self.meter)?;
        for (column, variable) in outputs.iter().zip(nested.outputs.iter()) {
            table.set_column(variable, gather(column, &rows));
        }
        Ok(())
    }

    fn run_branch(
        &mut self,
        steps: &[Step<'_>],
        nested: &Nested<'_>,
        table: &Table,
        rows: usize,
    ) -> Result<Table> {
        let (mut found, span) =
            (table.nested(nested.inputs, rows, &mut self.meter)?, self.meter.span.clone());
        self.run(steps, &mut found)?;
        self.meter.span = span;
        Ok(found)
    }
}

/// For each of `len` rows, whether it is listed.
fn marked(rows: &[u32], len: usize) -> Vec<bool> {
    let mut marks = vec![false; len];
    rows.iter().for_each(|&row| marks[row as usize] = true);
    marks
}
