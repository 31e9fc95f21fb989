//! Putting a decoded save into a store, in place of its contents or beside them.

use shoal_ent::{ContentsError, Journal, OwnedChunk, Store};
use shoal_ids::{Entity, EntityMap, Tick};

use crate::SaveError;
use crate::deferred_panic::DeferredPanic;
use crate::read::Archive;

impl Archive {
    /// Replaces the contents of `store`, whose registry the save was read with, and empties its
    /// journal. If it fails, nothing has changed.
    pub fn load(mut self, store: &mut Store) -> Result<(), SaveError> {
        // A component that was sparse when saved joins its table afterwards.
        let joins_table = |chunk: &OwnedChunk| {
            store.registry().descriptor(chunk.columns[0].component()).storage().is_table()
        };
        if self.chunks[self.tables..].iter().any(joins_table) {
            self.map_ids(self.entities())?;
        }
        let once_sparse: Vec<_> =
            self.chunks.extract_if(self.tables.., |chunk| joins_table(chunk)).collect();
        let (pool, reserved) = self.ids.ok_or(SaveError::Partial)?;
        // Saved ticks have 32 bits, and every write from now on must be later.
        store.raise_tick(Tick::new(1 << 32));
        let mut panics = DeferredPanic::default();
        panics.step(|| store.load(pool, reserved, self.chunks))?;
        for chunk in once_sparse {
            panics.step(|| store.insert_values(&chunk.entities, chunk.columns))?;
        }
        store.swap_journal(&mut Journal::default());
        panics.resume();
        Ok(())
    }

    /// Adds the entities to `store`, whose registry the save was read with, under new ids.
    ///
    /// A stored handle follows its entity, or becomes [`Entity::PLACEHOLDER`] if that is not in the
    /// save. If it fails, nothing has changed.
    pub fn import(mut self, store: &mut Store) -> Result<EntityMap, SaveError> {
        let (count, available) = (self.entities().count(), store.id_pool().available());
        if count > available {
            return Err(SaveError::TooLarge { limit: "entities", allowed: available as u64 });
        }
        // The new ids come from a copy of the pool, so that the user's mapping code runs before
        // anything changes.
        let mut pool = store.id_pool().clone();
        let map = self.map_ids(std::iter::repeat_with(|| pool.allocate()))?;
        let mut follow = |old| map.get(old).unwrap_or(Entity::PLACEHOLDER);
        for chunk in &mut self.chunks {
            chunk.entities.iter_mut().for_each(|entity| *entity = follow(*entity));
            for values in &mut chunk.columns {
                values.map_entities(store.registry().descriptor(values.component()), &mut follow);
            }
        }
        for (index, chunk) in self.chunks.into_iter().enumerate() {
            for &expected in chunk.entities.iter().take_while(|_| index < self.tables) {
                let spawned = store.spawn(());
                debug_assert_eq!(spawned, expected);
            }
            store.insert_values(&chunk.entities, chunk.columns).map_err(SaveError::damaged)?;
        }
        Ok(map)
    }

    /// Pairs each entity with one of `new`, and checks that no entity is repeated and that
    /// every sparse value has a listed owner.
    fn map_ids(&self, new: impl Iterator<Item = Entity>) -> Result<EntityMap, SaveError> {
        let map: EntityMap = self.entities().zip(new).collect();
        let old = || map.iter().map(|(old, _)| old);
        if let Some((_, again)) = old().zip(old().skip(1)).find(|(a, b)| a.index() == b.index()) {
            return Err(SaveError::damaged(ContentsError::Repeated(again)));
        }
        let mut owners = self.chunks[self.tables..].iter().flat_map(|chunk| &chunk.entities);
        match owners.find(|&&owner| map.get(owner).is_none()) {
            Some(&dead) => Err(SaveError::damaged(ContentsError::Dead(dead))),
            None => Ok(map),
        }
    }
}
