//! A query as a system parameter, with its access declared.

use std::fmt;
use std::marker::PhantomData;

use shoal_ids::ComponentId;
use shoal_macros::SystemParam;
use shoal_reg::{ReadSet, Reads, World};

use crate::{Rows, RunOptions, TextQuery, TextQueryError};

/// A type that stands for one query in a system's signature. See [`Matches`].
pub trait QueryText: 'static {
    /// Called once for each system, before its first run. It may register the types that the text
    /// names, or take the text from a resource.
    fn compile(world: &mut World) -> Result<TextQuery, TextQueryError>;
}

/// A system parameter that runs the query `Q`.
///
/// It counts as reading the components whose values the query compares or orders by. Testing for a
/// component and following links need no access, so other systems can write those meanwhile.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// #[component(reflect)]
/// struct Hp(i32);
///
/// struct Dead;
///
/// impl QueryText for Dead {
///     fn compile(world: &mut World) -> Result<TextQuery, TextQueryError> {
///         world.register::<Hp>();
///         TextQuery::compile(world, "Hp <= 0")
///     }
/// }
///
/// fn bury(dead: Matches<Dead>, mut commands: Commands) -> Result<(), TextQueryError> {
///     dead.run()?.iter().for_each(|row| commands.despawn(row["this"]));
///     Ok(())
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([Hp(0), Hp(5)]);
/// world.run_system(bury)??;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(SystemParam)]
pub struct Matches<'w, Q: QueryText> {
    reads: Reads<'w, Compiled<Q>>,
}

struct Compiled<Q>(Result<TextQuery, TextQueryError>, PhantomData<fn() -> Q>);

impl<Q: QueryText> ReadSet for Compiled<Q> {
    fn new(world: &mut World) -> Self {
        Self(Q::compile(world), PhantomData)
    }

    fn components(&self) -> Vec<ComponentId> {
        self.0.as_ref().map_or(Vec::new(), |query| query.reads().to_vec())
    }
}

impl<Q: QueryText> Matches<'_, Q> {
    /// As [`TextQuery::run`]. If the query did not compile, each run gives that error.
    pub fn run(&self) -> Result<Rows, TextQueryError> {
        self.run_with(&RunOptions::new())
    }

    /// As [`TextQuery::run_with`].
    pub fn run_with(&self, options: &RunOptions) -> Result<Rows, TextQueryError> {
        self.reads
            .read_set()
            .0
            .as_ref()
            .map_err(Clone::clone)?
            .run_with(self.reads.reader(), options)
    }
}

impl<Q: QueryText> fmt::Debug for Matches<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Matches").field(&self.reads.read_set().0).finish()
    }
}
