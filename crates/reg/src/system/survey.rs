//! What a query planner asks of a [`WorldReader`]: counts, scans and the indexes of links.

use shoal_colstore::Table;
use shoal_ids::{ComponentId, Entity};
use shoal_rel::{LinkIndex, LinkKind, Relations};

use super::WorldReader;

/// None of these reads a value, so none needs declared access.
impl<'w> WorldReader<'w> {
    /// A number that no other world has, a fork included. Component ids hold for as long as it does.
    #[doc(hidden)]
    pub fn world_id(self) -> u64 {
        self.world.store.id()
    }

    /// The id of [`Disabled`](crate::Disabled), if the world has met it.
    #[doc(hidden)]
    pub fn disabled_tag(self) -> Option<ComponentId> {
        self.world.store.registry().disabled_tag()
    }

    /// How many entities have `component`, disabled ones too. It costs a little per archetype.
    pub fn count(self, component: ComponentId) -> usize {
        self.tables(Some(component)).map(Table::len).sum()
    }

    /// The entities that have `component`, or else all, disabled ones too, in no promised order.
    ///
    /// No run is empty. Unless `component` is sparse, the entities of one run have one archetype.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// # #[derive(Component)] struct Ship;
    /// let mut world = World::new();
    /// let (ship, _rock, id) = (world.spawn(Ship), world.spawn(()), world.component_id::<Ship>());
    /// let reader = WorldReader::from(&world);
    /// assert!(reader.runs(Some(id)).eq([[ship]]));
    /// assert_eq!((reader.count(id), reader.runs(None).count()), (1, 2));
    /// ```
    #[doc(hidden)]
    pub fn runs(self, component: Option<ComponentId>) -> impl Iterator<Item = &'w [Entity]> {
        let (chunks, arena) =
            (self.tables(component).flat_map(Table::chunks), self.world.store.rows().arena());
        chunks.map(move |&chunk| arena[chunk].entities()).filter(|run| !run.is_empty())
    }

    /// The components that [store a kind of link](LinkKind::stored_in), in no promised order.
    #[doc(hidden)]
    pub fn link_components(self) -> impl Iterator<Item = ComponentId> {
        let components = self.world.store.registry().iter();
        components.filter(|(_, descriptor)| Relations::owns(descriptor)).map(|(id, _)| id)
    }

    /// The index of the links that `component` stores.
    ///
    /// # Panics
    /// Unless it is one of the [`link_components`](Self::link_components).
    #[doc(hidden)]
    #[track_caller]
    pub fn link_index(self, component: ComponentId) -> LinkIndex<'w> {
        let kind = self.descriptor(component).and_then(LinkKind::stored_in);
        self.world.relations.link_index(&kind.expect("the component does not store links"))
    }

    fn tables(self, component: Option<ComponentId>) -> impl Iterator<Item = &'w Table> {
        let (store, catalog) = (&self.world.store, self.world.store.rows().catalog());
        let (all, listed, set) = match component {
            Some(id) => (&[][..], catalog.tables_with(id), store.sparse_sets().get(id)),
            None => (catalog.tables(), &[][..], None),
        };
        all.iter()
            .chain(listed.iter().map(move |&id| &catalog[id]))
            .chain(set.map(|set| set.table()))
    }
}
