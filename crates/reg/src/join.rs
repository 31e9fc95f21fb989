//! Visiting entities together with what they link to.

use shoal_chunk::prefetch;
use shoal_ids::Entity;
use shoal_query::{Query, QueryData, QueryFilter};
use shoal_rel::Relation;

use crate::Links;

/// Each step of the lookup is made for this many entities in turn, so that its misses overlap.
const BLOCK: usize = 64;

impl<R: Relation> Links<'_, R> {
    /// Visits each entity of `sources` whose target is in `targets`, with the items of both, in the
    /// order of `sources`. In a large world it is quicker than a `get` for each.
    ///
    /// It does not build unless `R` is exclusive.
    #[inline]
    pub fn join<D: QueryData, F: QueryFilter, E: QueryData, G: QueryFilter>(
        &self,
        sources: &mut Query<'_, '_, D, F>,
        targets: &Query<'_, '_, E, G>,
        mut visit: impl FnMut(D::Item<'_>, <E::ReadOnly as QueryData>::Item<'_>),
    ) {
        const { assert!(R::EXCLUSIVE, "only an exclusive kind has one target for each source") };
        let mut sources = sources.reborrow().with_entity().into_iter();
        let (mut items, mut ends) = ([const { None }; BLOCK], [Entity::PLACEHOLDER; BLOCK]);
        let mut len = BLOCK;
        while len == BLOCK {
            len = 0;
            while len < BLOCK
                && let Some((source, item)) = sources.next()
            {
                prefetch(self.1.entry(source));
                (items[len], ends[len]) = (Some(item), source);
                len += 1;
            }
            for end in &mut ends[..len] {
                *end = self.target(*end).unwrap_or(Entity::PLACEHOLDER);
            }
            targets.prefetch(&ends[..len]);
            for at in 0..len {
                if let (Some(item), Ok(target)) = (items[at].take(), targets.get(ends[at])) {
                    visit(item, target);
                }
            }
        }
    }
}
