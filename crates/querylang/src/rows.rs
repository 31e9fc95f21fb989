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
    pub(crate) columns: Vec<Vec<Option<Entity>>>,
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
        (index < self.len).then_some(Row { rows: self, index })
    }

    /// Each row in turn.
    #[inline]
    pub fn iter(&self) -> RowIter<'_> {
        RowIter { rows: self, left: 0..self.len }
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
    rows: &'a Rows,
    left: Range<usize>,
}

impl<'a> Iterator for RowIter<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        self.left.next().map(|index| Row { rows: self.rows, index })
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
/// assert!(rows.get(0).unwrap().entities().eq([Some(ship), None]));
/// assert_eq!(rows.get(1).unwrap()["this"], turret);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Row<'a> {
    rows: &'a Rows,
    index: usize,
}

impl<'a> Row<'a> {
    /// The entity of one of the query's [variables](crate::TextQuery::variables), by position.
    /// `None` if there is no such column, or if an optional term found nothing for it.
    #[inline]
    pub fn get(&self, column: usize) -> Option<Entity> {
        self.rows.columns.get(column)?[self.index]
    }

    /// The entity of each variable.
    #[inline]
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Option<Entity>> + use<'a> {
        let index = self.index;
        self.rows.columns.iter().map(move |column| column[index])
    }
}

impl Index<&str> for Row<'_> {
    type Output = Entity;

    /// # Panics
    /// If the query has no such variable, or an optional term found nothing for it.
    #[track_caller]
    fn index(&self, variable: &str) -> &Entity {
        let names = &self.rows.program.column_names;
        let Some(column) = names.iter().position(|name| name == variable) else {
            panic!("the row has no variable `{variable}`; it has {names:?}");
        };
        match &self.rows.columns[column][self.index] {
            Some(entity) => entity,
            None => panic!("the optional `${variable}` has no entity in this row; use `Row::get`"),
        }
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.rows.program.column_names.iter().zip(self.entities())).finish()
    }
}
