//! Visiting entities together with what they link to.

use shoal_chunk::prefetch_values;
use shoal_ids::Entity;
use shoal_query::{Query, QueryData, QueryFilter};
use shoal_rel::Relation;

use crate::Links;

/// Each step of a lookup is made this many entities after the last, whose miss is over by then.
const LAG: usize = 16;
const RING: usize = 4 * LAG;

impl<R: Relation> Links<'_, R> {
    /// Visits each entity of `sources` whose target is in `targets`, with the items of both, in the
    /// order of `sources`. In a large world it is quicker than a `get` for each.
    ///
    /// It does not build unless `R` is exclusive.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// #[derive(Component)]
    /// struct Damage(i32);
    /// #[derive(Relation, Clone)]
    /// #[relation(exclusive)]
    /// struct Aims;
    ///
    /// fn fit(aims: Links<Aims>, mut guns: Query<&mut Damage>, targets: Query<&Hp>) {
    ///     aims.join(&mut guns, &targets, |damage, hp| damage.0 = hp.0);
    /// }
    ///
    /// let mut world = World::new();
    /// let (gun, ogre) = (world.spawn(Damage(0)), world.spawn(Hp(40)));
    /// world.link(gun, ogre, Aims)?;
    /// world.run_system(fit)?;
    /// assert_eq!(world.get::<Damage>(gun).unwrap().0, 40);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn join<D: QueryData, F: QueryFilter, E: QueryData, G: QueryFilter>(
        &self,
        sources: &mut Query<'_, '_, D, F>,
        targets: &Query<'_, '_, E, G>,
        mut visit: impl FnMut(D::Item<'_>, <E::ReadOnly as QueryData>::Item<'_>),
    ) {
        const { assert!(R::EXCLUSIVE, "only an exclusive kind has one target for each source") };
        let mut sources = sources.reborrow().with_entity().into_iter();
        // An entry of `ends` is a source at first, and its target from the second stage on.
        let (mut items, mut ends) = ([const { None }; RING], [Entity::PLACEHOLDER; RING]);
        let (mut step, mut last) = (RING, usize::MAX);
        while step <= last {
            let [new, linked, found, due] = [0, 1, 2, 3].map(|stage| (step - stage * LAG) % RING);
            if let Some((source, item)) = sources.next() {
                prefetch_values(self.1.entry(source), 1);
                (items[new], ends[new]) = (Some(item), source);
            } else {
                last = last.min(step + 3 * LAG);
            }
            ends[linked] = self.target(ends[linked]).unwrap_or(Entity::PLACEHOLDER);
            targets.prefetch_address(ends[linked]);
            targets.prefetch_item(ends[found]);
            if let Some(item) = items[due].take()
                && let Ok(target) = targets.get(ends[due])
            {
                visit(item, target);
            }
            step += 1;
        }
    }
}
