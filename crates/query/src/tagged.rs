//! Narrowing a query by a tag that is known only at run time, and widening it by the entity.

use shoal_chunk::Chunk;
use shoal_comp::ComponentKey;
use shoal_ids::{ComponentId, Entity};

use crate::shape::Shape;
use crate::term::sealed::Sealed;
use crate::term::{ChunkTerm, Condition, Lends, ReadOnlyTerm, Structural, Term, View};
use crate::{Query, QueryData, QueryFilter};

/// The filter of a query that is limited to one scene. Named on its own, it passes everything.
#[derive(Debug)]
pub struct InScene(());

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// The same query, of only the archetypes that have `tag`, if one is given.
    #[doc(hidden)]
    #[inline]
    pub fn tagged(self, tag: Option<ComponentId>) -> Query<'w, 's, D, (F, InScene)> {
        Query { view: self.view, ids: (self.ids.0, (self.ids.1, tag)), tables: self.tables }
    }

    /// The same query, with each item's entity.
    #[doc(hidden)]
    #[inline]
    pub fn with_entity(self) -> Query<'w, 's, (Entity, D), F> {
        Query { view: self.view, ids: (((), self.ids.0), self.ids.1), tables: self.tables }
    }
}

impl QueryFilter for InScene {
    type Term = Tag;
}

/// [`InScene`].
pub struct Tag;

impl Sealed for Tag {}
impl Lends<'_, '_> for Tag {}
impl ReadOnlyTerm for Tag {}
impl Structural for Tag {}
impl Condition for Tag {}

impl Term for Tag {
    type Ids = Option<ComponentId>;
    type Cursor<'w> = ();
    type Item<'a> = ();
    type ReadOnly = Self;

    const BY_ROW: bool = false;

    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
        None
    }

    // Matches are shared by type, so they cannot depend on the tag.
    fn describe(_: Self::Ids, _: &mut Shape) {}

    #[inline(always)]
    fn enter<'w>(tag: Self::Ids, _: View<'w>, chunk: &'w Chunk) -> Option<Self::Cursor<'w>> {
        tag.is_none_or(|tag| chunk.page(tag).is_some()).then_some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>((): Self::Cursor<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
}

impl ChunkTerm for Tag {
    type Slices<'a> = ();

    #[inline(always)]
    unsafe fn slices<'a>((): Self::Cursor<'a>, _: View<'a>, _: &'a Chunk) -> Self::Slices<'a> {}
}
