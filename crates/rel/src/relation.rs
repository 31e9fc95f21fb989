//! The trait of a kind of link.

use shoal_comp::Describe;
use shoal_ids::Entity;

use crate::outgoing::Outgoing;

/// A kind of link from a source entity to a target. A value of it is one link's data. Derive it.
///
/// ```
/// # use shoal_ent::Store;
/// # use shoal_macros::Relation;
/// # use shoal_rel::Relations;
/// # let (mut store, mut relations) = (Store::new(), Relations::new());
/// #[derive(Relation, Clone)]
/// #[relation(exclusive, acyclic, cascade)]
/// struct CarriedBy;
///
/// let [sword, hero] = [store.spawn(()), store.spawn(())];
/// relations.link(&mut store, sword, hero, CarriedBy).unwrap();
/// assert!(relations.link(&mut store, hero, sword, CarriedBy).is_err());
/// relations.despawn(&mut store, hero).unwrap();
/// assert!(!store.contains(sword));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    note = "add `#[derive(Relation, Clone)]` to `{Self}`"
)]
pub trait Relation: Clone + Send + Sync + 'static {
    /// Whether a source has at most one target, so that a new link replaces the old.
    const EXCLUSIVE: bool = false;

    /// Whether a link that would close a cycle is refused.
    const ACYCLIC: bool = false;

    /// Whether a target's death despawns its sources, rather than unlinking them.
    const CASCADE: bool = false;

    /// Whether linking or unlinking two entities does so in both directions, each with a clone of
    /// the data. If the kind is also exclusive, each entity has at most one partner.
    const SYMMETRIC: bool = false;

    /// Adds what else the stored links can do, such as being saved.
    #[doc(hidden)]
    fn describe(describe: Describe<Outgoing<Self>>) -> Describe<Outgoing<Self>> {
        describe
    }

    /// Replaces the handles within the data, as `MapEntities` does.
    #[doc(hidden)]
    fn map_data(&mut self, _map: &mut dyn FnMut(Entity) -> Entity) {}
}
