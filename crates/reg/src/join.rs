//! Visiting entities together with what they link to.

use shoal_query::{Query, QueryData, QueryFilter};
use shoal_rel::Relation;

use crate::Links;

/// Each step of the lookup is made for this many entities in turn, so that its misses overlap.
const BLOCK: usize = 64;

impl<R: Relation> Links<'_, R> {
    /// Visits each entity of `sources` whose target is in `targets`, with the items of both, in the
    /// order of `sources`. In a large world it is several times quicker than a `get` for each.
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
        let (mut items, mut ends) = ([const { None }; BLOCK], [None; BLOCK]);
        let mut found = [const { None }; BLOCK];
        let mut len = BLOCK;
        while len == BLOCK {
            len = 0;
            while len < BLOCK
                && let Some((source, item)) = sources.next()
            {
                (items[len], ends[len]) = (Some(item), self.target(source));
                len += 1;
            }
            for at in 0..len {
                found[at] = ends[at].and_then(|target| targets.get(target).ok());
            }
            for at in 0..len {
                if let (Some(item), Some(target)) = (items[at].take(), found[at].take()) {
                    visit(item, target);
                }
            }
        }
    }
}
