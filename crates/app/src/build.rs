//! Building plugins, so that a world's state goes through each plugin's set-up exactly once.

use std::mem;
use std::sync::Arc;

use shoal_orch::State;

use crate::app::Finally;
use crate::{App, AppError, Plugin, PluginId};

pub(crate) struct BuiltPlugin {
    id: PluginId,
    plugin: Arc<dyn Plugin>,
    /// The id of the world that it built on.
    world: u64,
}

impl App {
    /// Builds the plugins that were added, each after those that it needs, and otherwise by name.
    /// Call it before a load, since plugins register the types.
    ///
    /// # Errors
    /// If one is added twice or is missing, or they form a cycle. One whose need is missing waits
    /// for the others to build, since they may add it. On any other error, none of that round builds.
    pub fn build(&mut self) -> Result<(), AppError> {
        if self.building || (self.pending.0.is_empty() && !self.is_before_last_build()) {
            return Ok(());
        }
        self.building = true;
        let Finally(app, _) = &mut Finally(self, |app| {
            app.building = false;
            app.keep_settings(Vec::new());
        });
        app.set_up_again();
        // Those that a plugin adds build after its own round.
        while !app.pending.0.is_empty() {
            let built: Vec<_> = app.built.iter().map(|built| built.id).collect();
            let ordered = app.pending.ordered(&built)?;
            app.pending.0.retain(|(id, _)| ordered.0.iter().all(|(ready, _)| ready != id));
            let world = app.world.id();
            app.built.extend(ordered.0.iter().cloned().map(|(id, plugin)| BuiltPlugin {
                id,
                plugin,
                world,
            }));
            ordered.0.iter().for_each(|(id, plugin)| app.build_plugin(*id, &**plugin));
        }
        Ok(())
    }

    /// If the world is a fork of one on which the plugin has built, the plugin still adds its
    /// systems, types and observers, but its edits to the state are undone.
    fn build_plugin(&mut self, id: PluginId, plugin: &dyn Plugin) {
        self.keep_settings(self.overrides.against(id));
        let id = id.type_id();
        let state = self.world.is_set_up(id).then(|| self.world.snapshot().ok()).flatten();
        if state.is_some() {
            // The plugin may load a scene that the state has already.
            self.unload_scenes();
        }
        self.world.mark_set_up(id);
        plugin.build(self);
        if let Some(state) = state {
            // A plugin that swapped the world for another has left nothing to undo.
            let _ = self.world.restore(&state);
        }
    }

    /// Whether the world has been restored to a snapshot from before a plugin built.
    fn is_before_last_build(&self) -> bool {
        self.built.last().is_some_and(|last| self.lacks_set_up(last))
    }

    fn lacks_set_up(&self, built: &BuiltPlugin) -> bool {
        built.world == self.world.id() && !self.world.is_set_up(built.id.type_id())
    }

    /// Repeats the edits of the plugins whose builds a restore has undone. They build on a stand-in
    /// that borrows the world, since this app has their systems and observers already.
    fn set_up_again(&mut self) {
        let undone = self.built.iter().filter(|built| self.lacks_set_up(built));
        let undone: Vec<_> = undone.map(|built| (built.id, built.plugin.clone())).collect();
        if undone.is_empty() {
            return;
        }
        let mut loan = Loan { stand_in: App { building: true, ..App::new() }, owner: self };
        loan.swap();
        for (id, plugin) in undone {
            loan.stand_in.keep_settings(loan.owner.overrides.against(id));
            loan.stand_in.world.mark_set_up(id.type_id());
            plugin.build(&mut loan.stand_in);
        }
    }
}

/// An app's world, without its observers, on loan to another app. Dropping this gives it back.
struct Loan<'a> {
    owner: &'a mut App,
    stand_in: App,
}

impl Loan<'_> {
    fn swap(&mut self) {
        mem::swap(&mut self.owner.world, &mut self.stand_in.world);
        self.owner.world.swap_observers(&mut self.stand_in.world);
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.swap();
    }
}
