//! Asking indexes whose types are known only at run time.

use std::any::Any;

use shoal_ids::{ComponentId, Entity};

use super::AnyIndex;
use crate::WorldReader;

impl<'w> WorldReader<'w> {
    /// The [`FIELD`](crate::Index::FIELD) of each index of `component` that the world keeps.
    #[doc(hidden)]
    pub fn indexed_fields(self, component: ComponentId) -> impl Iterator<Item = &'static str> {
        self.indexes(component).filter_map(AnyIndex::field)
    }

    /// The entities that have the same key as `sample` in an index of `field`, in the order of their
    /// handles. `None` if the world keeps no such index, or if `sample` is not a `component`.
    ///
    /// ```
    /// # use shoal_reg::*;
    /// let mut world = World::new();
    /// world.add_index::<Name>();
    /// let (ann, name) = (world.spawn(Name::new("Ann")), world.component_id::<Name>());
    /// let found = WorldReader::from(&world).find_by_index(name, "", &Name::new("Ann"));
    /// assert_eq!(found, Some(vec![ann]));
    /// ```
    ///
    /// # Panics
    /// If the reader is a system's, and that has not declared `component`.
    #[doc(hidden)]
    #[track_caller]
    pub fn find_by_index(
        self,
        component: ComponentId,
        field: &str,
        sample: &dyn Any,
    ) -> Option<Vec<Entity>> {
        self.assert_declared(component);
        // The index reads values of the sample's type, so that must be the type which was declared.
        // A run-time component that holds such values declares nothing, and has no Rust type.
        if self.descriptor(component)?.rust_type()?.0 != <dyn Any>::type_id(sample) {
            return None;
        }
        let index = self.indexes(component).find(|index| index.field() == Some(field))?;
        index.find_like(&self.world.store, sample)
    }

    fn indexes(self, component: ComponentId) -> impl Iterator<Item = &'w dyn AnyIndex> {
        let of_component = self.world.indexes.0.iter().filter(move |(_, of, _)| *of == component);
        of_component.map(|(.., index)| &**index)
    }
}
