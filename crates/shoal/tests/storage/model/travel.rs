//! The steps that take the world to another moment: snapshots, restores, and a save and load.

use super::Model;

impl Model {
    /// The earlier snapshot lives until the new one is made, so that they share pages.
    pub(super) fn snapshot(&mut self) {
        let snapshot = self.world.snapshot().unwrap();
        drop(self.past.replace((snapshot, self.rows.clone())));
    }

    pub(super) fn restore(&mut self) {
        let Some((snapshot, rows)) = self.past.clone() else { return };
        self.rows = rows;
        self.arrive();
        self.world.restore(&snapshot).unwrap();
    }

    /// Without saves, a snapshot stands in.
    pub(super) fn reload(&mut self) {
        #[cfg(feature = "persist")]
        {
            let (mut file, checksum) = (Vec::new(), self.world.checksum().unwrap());
            self.world.save(&mut file).unwrap();
            // The run-time component is not saved.
            self.rows.values_mut().for_each(|row| row.values[super::BYTES] = None);
            self.arrive();
            self.world.load(&file[..]).unwrap();
            assert_eq!(self.world.checksum().unwrap(), checksum);
        }
        #[cfg(not(feature = "persist"))]
        self.snapshot();
    }

    /// Kept queries now see everything as new.
    fn arrive(&mut self) {
        self.handles.extend(self.rows.keys());
        for row in self.rows.values_mut() {
            let present = row.values.map(|value| value.is_some());
            (row.added, row.changed) = (present, present);
        }
    }
}
