//! The two ways to read a component's changes, which must agree: by filters, and by `Ref`.

use shoal_ecs::game::Ref;
use shoal_ecs::prelude::*;
use shoal_ecs::tracking::Tracked;

pub(super) struct Readers<T: Component<Tracking = Tracked>> {
    added: QueryState<Entity, Added<T>>,
    changed: QueryState<Entity, Changed<T>>,
    each: QueryState<(Entity, Ref<'static, T>)>,
}

impl<T: Component<Tracking = Tracked>> Readers<T> {
    pub(super) fn new(world: &mut World) -> Self {
        let (added, changed) = (QueryState::new(world), QueryState::new(world));
        Self { added, changed, each: QueryState::new(world) }
    }

    /// The entities whose `T` was added since the last call, and those whose `T` changed, in order.
    pub(super) fn read(&mut self, world: &World) -> [Vec<Entity>; 2] {
        let added = Vec::from_iter(self.added.query(world).iter().sorted_by_key(|&id| id));
        let changed = Vec::from_iter(self.changed.query(world).iter().sorted_by_key(|&id| id));
        for (id, value) in self.each.query(world) {
            assert_eq!(value.is_added(), added.binary_search(&id).is_ok(), "{id}");
            assert_eq!(value.is_changed(), changed.binary_search(&id).is_ok(), "{id}");
        }
        [added, changed]
    }
}
