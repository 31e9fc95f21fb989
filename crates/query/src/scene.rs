//! Narrowing a query by a tag that is known only at run time, and widening it by the entity.

use shoal_ids::{ComponentId, Entity};

use crate::data::QueryData;
use crate::filter::QueryFilter;
use crate::query::Query;
use crate::term::SceneTag;

/// The filter of a query that is limited to one scene. Named on its own, it passes everything.
#[derive(Debug)]
pub struct InScene(());

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// The same query, of only the archetypes that have `tag`, if one is given.
    #[doc(hidden)]
    #[inline]
    pub fn tagged(self, tag: Option<ComponentId>) -> Query<'w, 's, D, (F, InScene)> {
        Query { view: self.view, ids: (self.ids.0, ((self.ids.1.0, tag), ())), tables: self.tables }
    }

    /// The same query, with each item's entity.
    #[doc(hidden)]
    #[inline]
    pub fn with_entity(self) -> Query<'w, 's, (Entity, D), F> {
        Query { view: self.view, ids: (((), self.ids.0), self.ids.1), tables: self.tables }
    }
}

impl QueryFilter for InScene {
    type Term = SceneTag;
}
