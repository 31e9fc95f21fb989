//! The rows so far, as one column of entities for each variable that is known.

use shoal_ids::Entity;

use crate::compile::{Variable, VariableSet};
use crate::error::Result;
use crate::limits::Meter;

/// `None` is where an optional term found nothing.
pub(super) type Column = Vec<Option<Entity>>;

pub(crate) struct Table {
    len: usize,
    known: VariableSet,
    /// By variable. Empty for one that is not known.
    columns: Vec<Column>,
    /// In a nested table: for each row, the row of the enclosing table that it came from.
    origins: Option<Vec<u32>>,
}

impl Table {
    /// One row, which holds the bindings if `is_possible`, or else no row.
    pub(crate) fn new(
        variables: usize,
        bindings: &[(Variable, Entity)],
        is_possible: bool,
    ) -> Self {
        let (len, columns) = (usize::from(is_possible), vec![Vec::new(); variables]);
        let mut table = Self { len, known: VariableSet::NONE, columns, origins: None };
        for &(variable, entity) in bindings {
            table.set_column(variable, vec![Some(entity); len]);
        }
        table
    }

    /// A copy of some columns of the first `len` rows, which remembers where each row came from.
    pub(super) fn nested(
        &self,
        inputs: VariableSet,
        len: usize,
        meter: &mut Meter,
    ) -> Result<Self> {
        meter.charge(len.saturating_mul(inputs.len() + 1))?;
        let mut columns = vec![Vec::new(); self.columns.len()];
        inputs
            .iter()
            .for_each(|variable| columns[variable] = self.columns[variable][..len].to_vec());
        Ok(Self { len, known: inputs, columns, origins: Some((0..len as u32).collect()) })
    }

    /// A nested table of just `column`, each of whose rows is its own origin.
    pub(super) fn nested_of(&self, variable: Variable, column: Column) -> Self {
        let (len, columns) = (column.len(), vec![Vec::new(); self.columns.len()]);
        let origins = Some((0..len as u32).collect());
        let mut nested = Self { len, known: VariableSet::NONE, columns, origins };
        nested.set_column(variable, column);
        nested
    }

    pub(super) fn take_column(&mut self, variable: Variable) -> Column {
        std::mem::take(&mut self.columns[variable])
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, variable: Variable, row: usize) -> Option<Entity> {
        self.columns[variable][row]
    }

    #[inline]
    pub(super) fn column(&self, variable: Variable) -> &[Option<Entity>] {
        &self.columns[variable]
    }

    pub(super) fn origins(&self) -> &[u32] {
        self.origins.as_deref().unwrap_or_default()
    }

    pub(super) fn set_column(&mut self, variable: Variable, column: Column) {
        debug_assert_eq!(column.len(), self.len);
        self.columns[variable] = column;
        self.known = self.known | VariableSet::of([variable]);
    }

    /// Replaces the rows by those listed, which may repeat.
    pub(super) fn select(&mut self, rows: &[u32], meter: &mut Meter) -> Result<()> {
        meter.charge(rows.len().saturating_mul(self.known.len()))?;
        for variable in self.known.iter() {
            self.columns[variable] = gather(&self.columns[variable], rows);
        }
        self.origins = self.origins.as_ref().map(|origins| gather(origins, rows));
        self.len = rows.len();
        Ok(())
    }

    /// Keeps the rows that pass.
    #[inline]
    pub(super) fn retain(
        &mut self,
        meter: &mut Meter,
        mut passes: impl FnMut(&Self, usize, &mut Meter) -> Result<bool>,
    ) -> Result<()> {
        let (mut rows, mut kept) = (vec![0; self.len], 0);
        for row in 0..self.len {
            // Writing every row, and counting only those that pass, needs no branch.
            rows[kept] = row as u32;
            kept += usize::from(passes(self, row, meter)?);
        }
        if kept == self.len { Ok(()) } else { self.select(&rows[..kept], meter) }
    }

    /// Replaces each row by one for every entity that `find` pushes for it, as `variable`.
    #[inline]
    pub(super) fn expand(
        &mut self,
        variable: Variable,
        meter: &mut Meter,
        mut find: impl FnMut(&Self, usize, &mut Column, &mut Meter) -> Result<()>,
    ) -> Result<()> {
        let (mut rows, mut found) = (Vec::with_capacity(self.len), Vec::with_capacity(self.len));
        for row in 0..self.len {
            find(self, row, &mut found, meter)?;
            meter.charge(found.len() - rows.len())?;
            rows.resize(found.len(), row as u32);
        }
        self.select(&rows, meter)?;
        self.set_column(variable, found);
        Ok(())
    }

    /// Replaces each row by one for every entity of `entities`, as `variable`.
    pub(super) fn multiply(
        &mut self,
        variable: Variable,
        mut entities: Column,
        meter: &mut Meter,
    ) -> Result<()> {
        if self.len == 1 && self.known.is_empty() && self.origins.is_none() {
            self.len = entities.len();
        } else {
            meter.charge(self.len.saturating_mul(entities.len()))?;
            let repeated = |row| std::iter::repeat_n(row, entities.len());
            let rows: Vec<u32> = (0..self.len as u32).flat_map(repeated).collect();
            entities = entities.repeat(self.len);
            self.select(&rows, meter)?;
        }
        self.set_column(variable, entities);
        Ok(())
    }
}

pub(super) fn gather<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}
