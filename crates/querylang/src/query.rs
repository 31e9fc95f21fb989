//! A compiled query.

use std::fmt;
use std::sync::Arc;

use shoal_ids::{ComponentId, Entity};
use shoal_reflect::Types;
use shoal_reg::{World, WorldReader};

use crate::compile::{Program, ShownField, Variable, VariableSet, compile};
use crate::error::{Result, TextQueryError, TextQueryErrorKind};
use crate::limits::Meter;
use crate::plan::{Explanation, Step, plan};
use crate::run::{Context, Table, arrange};
use crate::{Rows, RunOptions};

/// A query that was written as text. Compile it once, and run it as often as you like.
///
/// Neither compiling nor running changes the world. Each run is planned afresh, from how many
/// entities and links there are then. A clone shares the compiled form.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Ship;
/// #[derive(Relation, Clone)]
/// struct OwnedBy;
///
/// let mut world = World::new();
/// let (ship, ann) = (world.spawn(Ship), world.spawn(()));
/// world.link(ship, ann, OwnedBy)?;
///
/// let query = TextQuery::compile(&world, "Ship, OwnedBy($this, $owner)")?;
/// let rows = query.run(&world)?;
/// assert!(rows.iter().map(|row| (row["this"], row["owner"])).eq([(ship, ann)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TextQuery {
    text: Arc<str>,
    program: Arc<Program>,
    world: u64,
}

impl TextQuery {
    /// Parses `text`, and looks its names up among the types that `world` has met or registered.
    pub fn compile(world: &World, text: &str) -> Result<Self, TextQueryError> {
        let program = compile(&Types::of(world), text).map_err(|error| error.within(text))?;
        let world = WorldReader::from(world).world_id();
        Ok(Self { text: text.into(), program: Arc::new(program), world })
    }

    /// The text that was compiled.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names, without `$`, of the columns of a row: `this`, and then the others as first written.
    pub fn variables(&self) -> &[String] {
        &self.program.column_names
    }

    /// The values that the query names and that a row's entities may have, for a tool to show.
    pub fn fields(&self) -> &[ShownField] {
        &self.program.shown
    }

    /// Finds the rows. `world` is a `&World`, or a system's reader.
    ///
    /// # Errors
    /// If the run passes the limit of work, if the query has a parameter, or if `world` is not the
    /// one that it was compiled for. A fork is another world.
    pub fn run<'w>(&self, world: impl Into<WorldReader<'w>>) -> Result<Rows, TextQueryError> {
        self.run_with(world, &RunOptions::new())
    }

    /// As [`run`](Self::run), with bound variables, parameters, a page or another limit of work.
    pub fn run_with<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        options: &RunOptions,
    ) -> Result<Rows, TextQueryError> {
        self.find_rows(world.into(), options).map_err(|error| error.within(&self.text))
    }

    /// The steps that a run would take now.
    pub fn explain<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        options: &RunOptions,
    ) -> Result<Explanation, TextQueryError> {
        let (.., steps) =
            self.prepare(world.into(), options).map_err(|error| error.within(&self.text))?;
        Ok(Explanation::new(&self.program, &self.text, &steps))
    }

    /// The components whose values a run reads.
    pub(crate) fn reads(&self) -> &[ComponentId] {
        &self.program.reads
    }

    fn find_rows(&self, world: WorldReader<'_>, options: &RunOptions) -> Result<Rows> {
        let (mut context, bindings, steps) = self.prepare(world, options)?;
        let are_alive = bindings.iter().all(|&(_, entity)| world.contains(entity));
        let mut table = Table::new(self.program.labels.len(), &bindings, are_alive);
        context.run(&steps, &mut table)?;
        arrange(&self.program, table, context, &options.page)
    }

    /// Checks the options, and plans.
    fn prepare<'w>(
        &self,
        world: WorldReader<'w>,
        options: &'w RunOptions,
    ) -> Result<(Context<'w>, Vec<(Variable, Entity)>, Vec<Step<'_>>)> {
        if world.world_id() != self.world {
            let message = "this query was compiled for another world; compile its text again";
            return Err(TextQueryError::new(TextQueryErrorKind::OtherWorld, 0..0, message));
        }
        let (bindings, parameters) =
            (options.bindings(&self.program)?, options.parameters(&self.program)?);
        let mut context = Context { world, parameters, meter: Meter::new(options.work_limit) };
        let bound = VariableSet::of(bindings.iter().map(|&(variable, _)| variable));
        let steps = plan(&self.program, &mut context, bound)?;
        Ok((context, bindings, steps))
    }
}

impl fmt::Debug for TextQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextQuery").field(&self.text).finish()
    }
}
