//! What the caller gives to one run of a query.

use std::ops::Range;

use shoal_ids::Entity;
use shoal_reflect::{Value, nearest};

use crate::compile::{Program, Variable};
use crate::error::{Result, TextQueryError, TextQueryErrorKind};
use crate::limits::DEFAULT_WORK_LIMIT;

/// Entities for variables, values for parameters, a page of rows and a limit of work.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// # let mut world = World::new();
/// let fleet = world.spawn(());
/// let ships = [(); 3].map(|()| world.spawn_child(fleet, ()).unwrap());
///
/// let query = TextQuery::compile(&world, "ChildOf($this, $fleet)")?;
/// let rows = query.run_with(&world, &RunOptions::new().bind("fleet", fleet).page(2..4))?;
/// assert_eq!((rows.total(), rows.len()), (3, 1));
/// assert_eq!(rows.get(0).unwrap()["this"], ships[2]);
/// # Ok::<(), TextQueryError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RunOptions {
    entities: Vec<(String, Entity)>,
    values: Vec<(String, Value)>,
    pub(crate) page: Range<usize>,
    pub(crate) work_limit: u64,
}

impl RunOptions {
    /// Nothing bound, every row, and a limit of 50 million units of work.
    pub fn new() -> Self {
        let (entities, values) = Default::default();
        Self { entities, values, page: 0..usize::MAX, work_limit: DEFAULT_WORK_LIMIT }
    }

    /// Makes `$variable`, named without its `$`, stand for `entity` alone. A dead one gives no rows.
    pub fn bind(mut self, variable: &str, entity: Entity) -> Self {
        self.entities.retain(|(name, _)| name != variable);
        self.entities.push((variable.into(), entity));
        self
    }

    /// Gives `:parameter`, named without its `:`, a value. Text stays a value, and is never parsed.
    pub fn set(mut self, parameter: &str, value: impl Into<Value>) -> Self {
        self.values.retain(|(name, _)| name != parameter);
        self.values.push((parameter.into(), value.into()));
        self
    }

    /// Keeps only these rows of the result, counted after its `order by` and `limit`.
    pub fn page(mut self, rows: Range<usize>) -> Self {
        self.page = rows;
        self
    }

    /// Stops the run with an error after this much work.
    ///
    /// Looking at an entity or copying a handle is one unit, and reading a value is eight. The limit
    /// caps memory too, in proportion. Any limit above 2³² − 1 counts as that.
    pub fn work_limit(mut self, units: u64) -> Self {
        // Rows are numbered in 32 bits, and each costs at least a unit.
        self.work_limit = units.min(u32::MAX.into());
        self
    }

    pub(crate) fn bindings(&self, program: &Program) -> Result<Vec<(Variable, Entity)>> {
        let names = &program.column_names;
        let bind = |(name, entity): &(String, Entity)| {
            let Some(column) = names.iter().position(|known| known == name) else {
                return Err(unknown("variable", name, names.iter().map(String::as_str)));
            };
            if !program.required_variables.contains(program.columns[column]) {
                let message =
                    format!("`${name}` occurs only in optional terms, so it cannot be bound");
                return Err(TextQueryError::new(TextQueryErrorKind::Binding, 0..0, message));
            }
            Ok((program.columns[column], *entity))
        };
        self.entities.iter().map(bind).collect()
    }

    /// The value for each use of a parameter.
    pub(crate) fn parameters(&self, program: &Program) -> Result<Vec<&Value>> {
        let names = program.parameters.iter().map(|parameter| parameter.name.as_str());
        let is_unknown = |given: &str| names.clone().all(|name| name != given);
        if let Some((name, _)) = self.values.iter().find(|(name, _)| is_unknown(name)) {
            return Err(unknown("parameter", name, names));
        }
        let values = program.parameters.iter().map(|parameter| {
            let Some((_, value)) = self.values.iter().find(|(name, _)| *name == parameter.name)
            else {
                let message =
                    format!("`:{}` has no value; give one by `RunOptions::set`", parameter.name);
                return Err(TextQueryError::new(
                    TextQueryErrorKind::Binding,
                    parameter.span.clone(),
                    message,
                ));
            };
            parameter.compared_with.check_value(value, &parameter.span).map(|()| value)
        });
        values.collect()
    }
}

impl Default for RunOptions {
    fn default() -> Self {
        Self::new()
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> TextQueryError {
    let message = format!("the query has no {what} called `{}`", name.escape_debug());
    let error = TextQueryError::new(TextQueryErrorKind::Binding, 0..0, message);
    error.offering(nearest(name, known).map(Into::into))
}
