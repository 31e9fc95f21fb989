//! Reusing the buffers of components that were removed.

use shoal_comp::Component;
use shoal_ent::EditKind;

use crate::{Resource, World};

/// A resource that keeps removed and despawned `T`s, reset, so that their buffers serve again.
///
/// Snapshots and saves leave it alone, so a reset value must behave as a new one does.
#[derive(Debug)]
pub struct Pool<T> {
    values: Vec<T>,
    limit: usize,
    reset: fn(&mut T),
}

impl<T: Component> Resource for Pool<T> {
    const TRANSIENT: bool = true;
}

impl<T> Pool<T> {
    /// A recycled value, if there is one.
    pub fn take(&mut self) -> Option<T> {
        self.values.pop()
    }

    /// Resets `value` and keeps it, or drops it if the pool is full.
    pub fn give(&mut self, mut value: T) {
        if self.values.len() < self.limit {
            (self.reset)(&mut value);
            self.values.push(value);
        }
    }

    /// How many values are kept.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

impl World {
    /// Adds a [`Pool<T>`], which from now on gets up to `limit` of the `T`s that would be dropped
    /// by removals and despawns, after observers have seen them.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component)]
    /// struct Path(Vec<u32>);
    ///
    /// let mut world = World::new();
    /// world.recycle::<Path>(64, |path| path.0.clear());
    /// let walker = world.spawn(Path(vec![1, 2, 3]));
    /// world.despawn(walker)?;
    /// let path = world.resource_mut::<Pool<Path>>().take().unwrap();
    /// assert!(path.0.is_empty() && path.0.capacity() >= 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn recycle<T: Component>(&mut self, limit: usize, reset: fn(&mut T)) {
        self.insert_resource(Pool { values: Vec::new(), limit, reset });
        let component = self.store.register::<T>();
        self.watch(component, EditKind::Removed).recycle = Some(|world, edit| {
            if let Some((pool, old)) = world.get_resource_mut::<Pool<T>>().zip(edit.take_old()) {
                pool.give(old);
            }
        });
    }
}
