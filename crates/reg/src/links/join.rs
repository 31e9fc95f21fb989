//! Visiting entities together with what they link to.

use shoal_ids::Entity;
use shoal_query::{Query, QueryData, QueryFilter};
use shoal_rel::Relation;

use crate::Links;

/// Each step of a lookup is made for this many entities before the next, so that their cache misses
/// overlap.
const BATCH: usize = 64;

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
        let (mut items, mut ends) = ([const { None }; BATCH], [Entity::PLACEHOLDER; BATCH]);
        let mut found = [const { None }; BATCH];
        loop {
            let mut len = 0;
            while len < BATCH
                && let Some((source, item)) = sources.next()
            {
                let target = self.target(source).unwrap_or(Entity::PLACEHOLDER);
                targets.prefetch_address(target);
                (items[len], ends[len]) = (Some(item), target);
                len += 1;
            }
            for (found, &target) in found.iter_mut().zip(&ends[..len]) {
                *found = targets.get(target).ok();
                targets.prefetch_item(target);
            }
            for (item, found) in items[..len].iter_mut().zip(&mut found) {
                if let (Some(item), Some(target)) = (item.take(), found.take()) {
                    visit(item, target);
                }
            }
            if len < BATCH {
                return;
            }
        }
    }
}
