//! The list of the world's subsystems, and each step of time travel applied to all of them.

use shoal_ent::{SnapshotError, Store};
use shoal_query::QueryCache;

use super::TimeTravel;
#[cfg(feature = "persist")]
use super::{Loaded, Source, StateView};
use crate::World;

macro_rules! subsystems {
    ($($field:ident: $Subsystem:ty,)*) => {
        /// What a snapshot holds besides the store.
        pub(super) struct Captured {
            $(pub(super) $field: <$Subsystem as TimeTravel>::Captured,)*
        }

        /// The new state of every subsystem. After the commit it holds the old values.
        pub(super) struct Incoming {
            $($field: <$Subsystem as TimeTravel>::Incoming,)*
        }

        impl World {
            pub(super) fn capture_subsystems(&self) -> Result<Captured, SnapshotError> {
                // With no `..`, so that a new field of `World` must be listed to compile.
                let World { id: _, store: _, queries: _, history: _, $($field),* } = self;
                Ok(Captured { $($field: $field.capture()?),* })
            }

            pub(super) fn prepare_restore(&self, from: &Captured) -> Result<Incoming, SnapshotError> {
                Ok(Incoming { $($field: self.$field.prepare_restore(&from.$field)?),* })
            }

            pub(super) fn prepare_foreign(&mut self, from: &Captured) -> Result<Incoming, SnapshotError> {
                Ok(Incoming { $($field: self.$field.prepare_foreign(&from.$field, &self.store)?),* })
            }

            pub(super) fn commit_subsystems(&mut self, incoming: &mut Incoming) {
                $(self.$field.commit(&mut incoming.$field, &mut self.store);)*
            }

            pub(super) fn compare_rows(&self, incoming: &mut Incoming, with: &shoal_ent::Snapshot) {
                $(self.$field.compare_rows(&mut incoming.$field, &self.store, with);)*
            }

            /// A world of this one's subsystems around `store`, which is a fork of its store.
            pub(super) fn fork_around(&self, mut store: Store) -> Result<World, SnapshotError> {
                Ok(World {
                    $($field: self.$field.fork(&mut store)?,)*
                    id: store.id(),
                    queries: QueryCache::new(&store),
                    history: self.history.fork(),
                    store,
                })
            }

            #[cfg(feature = "persist")]
            pub(super) fn save_subsystems<'a>(&'a self, view: &mut StateView<'a>) {
                $(<$Subsystem>::save(Source::Live(&self.$field), view);)*
            }

            #[cfg(feature = "persist")]
            pub(super) fn prepare_load(&mut self, loaded: &mut Loaded) -> Incoming {
                Incoming { $($field: self.$field.prepare_load(loaded)),* }
            }
        }

        #[cfg(feature = "persist")]
        impl Captured {
            pub(super) fn save<'a>(&'a self, view: &mut StateView<'a>) {
                $(<$Subsystem>::save(Source::Captured(&self.$field), view);)*
            }
        }
    };
}

subsystems! {
    relations: shoal_rel::Relations,
    resources: crate::resource::Resources,
    kept: super::KeptEntries,
    queues: crate::event::Queues,
    cursors: crate::change::Cursors,
    observers: crate::event::Observers,
    indexes: crate::index::Indexes,
    membership: crate::scene::Membership,
    setups: crate::setup::Setups,
    commands: crate::command::CommandState,
    edit_buffers: crate::edit::EditBuffers,
    watchers: crate::system::Watchers,
}

#[cfg(feature = "persist")]
impl Captured {
    /// The resources alone, which is all that a hash needs besides the store.
    pub(super) fn resources(&self) -> Vec<crate::resource::ResourceView<'_>> {
        crate::resource::Resources::views(Source::Captured(&self.resources))
    }
}
