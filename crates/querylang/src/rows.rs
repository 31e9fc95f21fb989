//! The result of a run.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::{Index, Range};
use std::sync::Arc;

use shoal_ids::Entity;

use crate::compile::Program;

/// The rows that a query found, each with an entity for every variable. No two are equal.
///
/// They are in the order of the query's keys, and then of their handles, from the first column to
/// the last. They borrow nothing, so the world can be edited while they are read.
#[derive(Clone)]
pub struct Rows {
    pub(crate) program: Arc<Program>,
    /// Row by row.
    pub(crate) entities: Vec<Option<Entity>>,
    pub(crate) len: usize,
    pub(crate) total: usize,
    pub(crate) work: u64,
}

impl Rows {
    /// How many rows there are. A query with no variables has one if it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many there are on all [pages](crate::RunOptions::page) together.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The units of [work](crate::RunOptions::work_limit) that the run took.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The row at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Row<'_>> {
        let names = &self.program.column_names[..];
        let row = || Row { names, entities: &self.entities[index * names.len()..][..names.len()] };
        (index < self.len).then(row)
    }

    /// Each row in turn.
    #[inline]
    pub fn iter(&self) -> RowIter<'_> {
        RowIter { names: &self.program.column_names, entities: &self.entities, left: 0..self.len }
    }
}

impl<'a> IntoIterator for &'a Rows {
    type Item = Row<'a>;
    type IntoIter = RowIter<'a>;

    #[inline]
    fn into_iter(self) -> RowIter<'a> {
        self.iter()
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// An iterator over [`Rows`].
#[derive(Clone, Debug)]
pub struct RowIter<'a> {
    names: &'a [String],
    entities: &'a [Option<Entity>],
    left: Range<usize>,
}

impl<'a> Iterator for RowIter<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        self.left.next()?;
        let entities = self.entities.split_off(..self.names.len())?;
        Some(Row { names: self.names, entities })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl ExactSizeIterator for RowIter<'_> {}
impl FusedIterator for RowIter<'_> {}

/// One way to satisfy a query. Index it by a variable's name, without the `$`.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// # let mut world = World::new();
/// let ship = world.spawn(());
/// let turret = world.spawn_child(ship, ())?;
/// let rows = TextQuery::compile(&world, "?ChildOf($this, $parent)")?.run(&world)?;
/// assert_eq!(rows.get(0).unwrap().entities(), [Some(ship), None]);
/// assert_eq!(rows.get(1).unwrap()["this"], turret);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Row<'a> {
    names: &'a [String],
    entities: &'a [Option<Entity>],
}

impl<'a> Row<'a> {
    /// The entity of one of the query's [variables](crate::TextQuery::variables), by position.
    /// `None` if there is no such column, or if an optional term found nothing for it.
    #[inline]
    pub fn get(&self, column: usize) -> Option<Entity> {
        *self.entities.get(column)?
    }

    /// The entity of each variable.
    #[inline]
    pub fn entities(&self) -> &'a [Option<Entity>] {
        self.entities
    }
}

impl Index<&str> for Row<'_> {
    type Output = Entity;

    /// # Panics
    /// If the query has no such variable, or an optional term found nothing for it.
    #[track_caller]
    fn index(&self, variable: &str) -> &Entity {
        let Some(column) = self.names.iter().position(|name| name == variable) else {
            panic!("the row has no variable `{variable}`; it has {:?}", self.names);
        };
        match &self.entities[column] {
            Some(entity) => entity,
            None => panic!("the optional `${variable}` has no entity in this row; use `Row::get`"),
        }
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.names.iter().zip(self.entities)).finish()
    }
}
