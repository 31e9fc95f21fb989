//! Definitions of scenes, and keeping their systems in step with the scenes that are loaded.

use std::any::Any;
use std::collections::BTreeMap;

use shoal_orch::{IntoSystems, Role};
use shoal_reg::{SceneInfo, Scenes, Schedule, Systems, World};

use crate::phase::Phases;
use crate::run::run_startup;
use crate::{AppError, Phase};

/// Gathers the systems of one instance of a scene.
#[derive(Debug)]
pub struct SceneBuilder(Vec<(Phase, Systems)>);

impl SceneBuilder {
    /// Adds systems that run in `phase` for as long as the scene is loaded.
    pub fn add_systems<M>(
        &mut self,
        phase: Phase,
        systems: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.0.push((phase, systems.into_systems()));
        self
    }

    /// Adds constraints and conditions to sets of a phase. They bind only this scene's own systems
    /// in those sets, though a set named in `before` or `after` is the whole set.
    #[track_caller]
    pub fn configure_sets<M>(
        &mut self,
        phase: Phase,
        sets: impl IntoSystems<World, M>,
    ) -> &mut Self {
        let sets = sets.into_systems();
        sets.assert_only_sets();
        self.add_systems(phase, sets)
    }
}

#[derive(Default)]
pub(crate) struct SceneSystems {
    pub(crate) definitions: BTreeMap<String, Box<dyn Fn(&mut SceneBuilder) + Send>>,
    /// The scenes whose systems are in the schedules, in the order loaded.
    installed: Vec<Installed>,
    /// The edition of the list of scenes, if all of them are installed and started.
    settled: Option<u64>,
}

struct Installed {
    scene: SceneInfo,
    startup: Schedule,
}

impl SceneSystems {
    /// Installs the systems of the scenes that are loaded, and starts the scenes that are new.
    pub(crate) fn start_new(
        &mut self,
        world: &mut World,
        phases: &mut Phases,
        argument: &mut dyn Any,
    ) -> Result<(), AppError> {
        while self.settled != Some(world.scenes().edition()) {
            self.install(world.scenes(), phases)?;
            let Some(new) = world.scenes().iter().position(|scene| !scene.is_started()) else {
                self.settled = Some(world.scenes().edition());
                break;
            };
            let Installed { scene, startup } = &mut self.installed[new];
            world.mark_scene_started(scene.path())?;
            run_startup(startup, world, argument)?;
        }
        Ok(())
    }

    /// Makes the schedules follow loads, unloads and restores. It changes nothing in the world.
    pub(crate) fn install(
        &mut self,
        scenes: Scenes<'_>,
        phases: &mut Phases,
    ) -> Result<(), AppError> {
        if self.settled == Some(scenes.edition()) {
            return Ok(());
        }
        self.settled = None;
        let is_same = |a: &SceneInfo, b: &SceneInfo| {
            (a.scope(), a.path(), a.definition()) == (b.scope(), b.path(), b.definition())
        };
        // A scene that a restore brings back goes before later ones, so those are added again.
        let mut wanted = scenes.iter().peekable();
        self.installed.retain(|Installed { scene, .. }| {
            let stays = wanted.next_if(|next| is_same(next, scene)).is_some();
            if !stays {
                phases.remove_scope(scene.scope());
            }
            stays
        });
        for scene in wanted {
            let mut builder = SceneBuilder(Vec::new());
            self.definition(scene.path(), scene.definition())?(&mut builder);
            let mut startup = Schedule::new().with_role(Role::Startup);
            for (phase, systems) in builder.0 {
                let presents = phases.root_of(phase) == Phase::Render;
                let (schedule, pauses) = match phase {
                    Phase::Startup => (&mut startup, false),
                    _ => (phases.get(phase), !presents),
                };
                let runs = move |scenes: Scenes| {
                    scenes.own().is_some_and(|own| own.is_started() && !(pauses && own.is_halted()))
                };
                schedule.add_systems(systems.each_if(&runs).in_scope(scene.scope()));
            }
            self.installed.push(Installed { scene: scene.clone(), startup });
        }
        Ok(())
    }

    pub(crate) fn definition(
        &self,
        path: &str,
        name: &str,
    ) -> Result<&dyn Fn(&mut SceneBuilder), AppError> {
        match self.definitions.get(name) {
            Some(definition) => Ok(definition),
            None => Err(AppError::UndefinedScene { path: path.into(), definition: name.into() }),
        }
    }
}
