//! The resources and events of unknown types, which a load was asked to keep for the next save.
//!
//! Components of unknown types are not here: they stay with their entities, in the store.

use shoal_ent::{SnapshotError, Store};

use super::TimeTravel;

/// What the last load kept. Nothing changes it, so snapshots and forks share it.
#[derive(Clone, Default)]
pub(crate) struct KeptEntries(#[cfg(feature = "persist")] Option<std::sync::Arc<saved::Kept>>);

impl TimeTravel for KeptEntries {
    type Captured = Self;
    type Incoming = Self;

    fn capture(&self) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    fn prepare_restore(&self, captured: &Self) -> Result<Self, SnapshotError> {
        Ok(captured.clone())
    }

    fn prepare_foreign(&mut self, captured: &Self, _: &Store) -> Result<Self, SnapshotError> {
        Ok(captured.clone())
    }

    fn commit(&mut self, incoming: &mut Self, _: &mut Store) {
        std::mem::swap(self, incoming);
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    #[cfg(feature = "persist")]
    fn save<'a>(source: super::Source<'a, Self>, view: &mut super::StateView<'a>) {
        let (super::Source::Live(kept) | super::Source::Captured(kept)) = source;
        view.kept = kept.clone();
    }

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut super::Loaded) -> Self {
        std::mem::take(&mut loaded.kept)
    }
}

#[cfg(feature = "persist")]
mod saved {
    use hashbrown::{HashMap, HashSet};
    use shoal_persist::__private::{Sections, save_names};

    use super::KeptEntries;
    use crate::SceneInfo;
    use crate::event::SavedQueue;
    use crate::history::{StateView, names};
    use crate::scene::SceneTable;

    pub(super) struct Kept {
        entries: Sections,
        queues: Vec<SavedQueue>,
        /// The scope of each scene at the load. A later scene at the same path is another one.
        scopes: HashMap<String, u64>,
    }

    impl KeptEntries {
        pub(crate) fn new(
            entries: Sections,
            queues: Vec<SavedQueue>,
            scenes: &[SceneInfo],
        ) -> Self {
            let scopes = scenes.iter().map(|scene| (scene.path().to_owned(), scene.scope()));
            let is_empty = entries.iter().next().is_none() && queues.is_empty();
            Self((!is_empty).then(|| Kept { entries, queues, scopes: scopes.collect() }.into()))
        }
    }

    impl StateView<'_> {
        /// Adds the kept entries of the sections that `is_wanted` accepts. Left out are those of
        /// scenes that have gone, and of types that have been registered and given values since.
        pub(crate) fn add_kept_entries(
            &self,
            sections: &mut Sections,
            is_wanted: impl Fn(&str) -> bool,
        ) {
            let Some(kept) = &self.kept.0 else { return };
            let tables =
                self.resources.iter().filter_map(|it| it.value.downcast_ref::<SceneTable>());
            let scenes = tables.flat_map(SceneTable::scenes);
            let same = scenes.filter(|scene| kept.scopes.get(scene.path()) == Some(&scene.scope()));
            let same: HashSet<_> = same.map(SceneInfo::path).collect();
            let real = self.resources.iter();
            let real: HashSet<_> = real
                .flat_map(|it| save_names(it.descriptor).map(|name| (it.scene, name)))
                .collect();
            for (section, entry) in kept.entries.iter().filter(|(section, _)| is_wanted(section)) {
                let scene = names::scene_of_section(section);
                if scene.is_none_or(|path| same.contains(path))
                    && !real.contains(&(scene, entry.name()))
                {
                    sections.add_kept(section, entry);
                }
            }
        }

        /// Adds the kept events and their queues, but for types that have `queues` of their own by now.
        pub(crate) fn add_kept_events(
            &self,
            sections: &mut Sections,
            queues: &mut Vec<SavedQueue>,
        ) {
            let Some(kept) = &self.kept.0 else { return };
            let real: HashSet<_> = queues.iter().map(|queue| queue.1.clone()).collect();
            queues.extend(kept.queues.iter().filter(|queue| !real.contains(&queue.1)).cloned());
            queues.sort_unstable();
            for (section, entry) in kept.entries.iter() {
                if section == names::EVENTS && !real.contains(entry.name()) {
                    sections.add_kept(section, entry);
                }
            }
        }
    }
}
