//! The trait of a kind of link.

use shoal_comp::Describe;
use shoal_ids::Entity;

use crate::outgoing::Outgoing;

/// A kind of link from a source entity to a target. A value of it is one link's data. Derive it.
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

    /// Adds what else the stored links can do, such as being saved.
    #[doc(hidden)]
    fn describe(describe: Describe<Outgoing<Self>>) -> Describe<Outgoing<Self>> {
        describe
    }

    /// Replaces the handles within the data, as `MapEntities` does.
    #[doc(hidden)]
    fn map_data(&mut self, _map: &mut dyn FnMut(Entity) -> Entity) {}
}
