//! The steps that go through a copy of the world: snapshots, forks, saves, imports and patches.

use super::Model;
#[cfg(feature = "persist")]
use super::{BYTES, Row, samples::Sample};

impl Model {
    /// The earlier snapshot lives until the new one is made, so that they share pages.
    pub(super) fn snapshot(&mut self) {
        let snapshot = self.world.snapshot().unwrap();
        drop(self.past.replace((snapshot, self.rows.clone())));
        self.lost_track = false;
    }

    pub(super) fn restore(&mut self) {
        let Some((snapshot, rows)) = self.past.clone() else { return };
        self.rows =
            rows.into_iter().map(|(id, row)| (id, row.restored_over(self.rows.get(&id)))).collect();
        self.handles.extend(self.rows.keys());
        self.world.restore(&snapshot).unwrap();
        if std::mem::take(&mut self.lost_track) {
            self.rows.values_mut().for_each(super::Row::mark_seen);
            self.forget_changes();
        }
    }

    pub(super) fn fork(&mut self) {
        let fork = self.world.fork().unwrap();
        assert_eq!(self.observe(&fork), self.expected());
    }
}

/// The run-time component is not saved.
#[cfg(feature = "persist")]
impl Model {
    pub(super) fn reload(&mut self, value: u32) {
        let (mut file, checksum) = (Vec::new(), self.world.checksum().unwrap());
        self.world.save_with(&mut file, &options(value)).unwrap();
        // To kept queries, a load adds every value anew.
        for row in self.rows.values_mut() {
            row.values[BYTES] = None;
            let values = std::mem::replace(row, Row::holding([None; 7])).values;
            row.insert(values);
        }
        self.world.load(&file[..]).unwrap();
        assert_eq!(self.world.checksum().unwrap(), checksum);
    }

    /// Copies some entities through a save.
    pub(super) fn import(&mut self, pick: u32, value: u32) {
        let (mut file, mut chosen) = (Vec::new(), self.choose(pick));
        chosen.truncate(self.scale as usize);
        self.world.save_entities(&chosen, &mut file, &options(value)).unwrap();
        let ids = self.world.import(&file[..]).unwrap();
        assert_eq!(ids.len(), chosen.len());
        for entity in chosen {
            let mut values = self.rows[&entity].values;
            values[BYTES] = None;
            self.born(ids.get(entity).unwrap(), values);
        }
    }

    /// Inserts into some entities of a fork, and follows it by a patch.
    pub(super) fn patch<B: Sample>(&mut self, pick: u32, value: u32) {
        let (chosen, new) = (self.choose(pick), B::expect(value));
        for &entity in &chosen {
            // A patch holds only the values that differ.
            self.change(entity, |row| {
                let old = row.values;
                row.insert(std::array::from_fn(|at| new[at].filter(|_| new[at] != old[at])));
            });
        }
        let mut source = self.world.fork().unwrap();
        let base = source.snapshot().unwrap();
        source.select_entities(&chosen).insert(B::make(value));
        self.world.apply_patch(&source.patch_since(&base).unwrap()).unwrap();
    }
}

#[cfg(feature = "persist")]
fn options(value: u32) -> shoal_ecs::SaveOptions {
    let options = shoal_ecs::SaveOptions::new();
    if value.is_multiple_of(4) { options } else { options.uncompressed() }
}
