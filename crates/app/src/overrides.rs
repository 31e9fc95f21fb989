//! Settings that win over a plugin's, because they were made after that plugin was added.
//!
//! Plugins build late, so without this the earlier line of a program would undo the later one.

use std::any::TypeId;

use crate::{App, PluginId};

/// Stands for the setting of `set_step`, as a resource's type does for its own.
pub(crate) struct Step;
/// Stands for the setting of `set_max_steps`.
pub(crate) struct MaxSteps;

#[derive(Default)]
pub(crate) struct Overrides {
    /// Each setting, with a plugin that must leave it alone.
    all: Vec<(TypeId, PluginId)>,
    /// The settings that the plugin which is building must leave alone.
    active: Vec<TypeId>,
}

impl Overrides {
    pub(crate) fn against(&self, plugin: PluginId) -> Vec<TypeId> {
        self.all.iter().filter(|(_, other)| *other == plugin).map(|(setting, _)| *setting).collect()
    }

    /// Binds the plugins that the building one adds, as that one is bound.
    pub(crate) fn pass_on(&mut self, added: impl Iterator<Item = PluginId>) {
        self.all.extend(added.flat_map(|plugin| self.active.iter().map(move |&it| (it, plugin))));
    }
}

impl App {
    /// Whether the caller may set `T`. Outside plugins it may, and then wins over those that wait.
    pub(crate) fn may_set<T: 'static>(&mut self) -> bool {
        if !self.building {
            let waiting = self.pending.0.iter().map(|(plugin, _)| (TypeId::of::<T>(), *plugin));
            self.overrides.all.extend(waiting);
        }
        !self.overrides.active.contains(&TypeId::of::<T>())
    }

    /// Has the app and its world leave these settings alone, until this is called again.
    pub(crate) fn keep_settings(&mut self, settings: Vec<TypeId>) {
        self.world.keep_resources(settings.clone());
        self.overrides.active = settings;
    }
}
