//! The schedules of an app, by phase.

use std::any::Any;

use shoal_orch::Role;
use shoal_reg::{Schedule, World};

use crate::run::run_startup;
use crate::{App, AppError};

/// When systems run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Once, before any other phase of the app or scene. A loaded save has already started.
    Startup,
    /// Once for each fixed step that the time given to a tick covers.
    FixedUpdate,
    /// Once a tick, after the fixed steps. How often it runs changes nothing that a step reads.
    Update,
    /// Last in a tick. Its systems only present: their cursors neither rewind nor are saved.
    Render,
    /// A schedule of your own, which runs when [asked to](App::run_phase), or with the phase that it
    /// is [placed](App::add_phase_before) beside.
    Named(&'static str),
}

/// A schedule for each phase that has been named so far.
#[derive(Debug, Default)]
pub(crate) struct Phases {
    schedules: Vec<(Phase, Schedule)>,
    /// In the order placed.
    placed: Vec<Placement>,
}

/// A phase of the user's own that runs whenever `anchor` does.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Placement {
    phase: Phase,
    anchor: Phase,
    after: bool,
}

impl App {
    /// Has the [named](Phase::Named) `phase` run just before `anchor`, whenever that runs.
    ///
    /// It is then of the anchor's kind: part of each fixed step, or of each frame, or presentation.
    /// Phases with one anchor run in the order placed. Place a phase before it first runs, and
    /// after placing its anchor, if that is one of your own.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_reg::*};
    /// const INPUT: Phase = Phase::Named("input");
    ///
    /// let mut app = App::new();
    /// app.add_phase_before(INPUT, FixedUpdate);
    /// app.add_systems(FixedUpdate, |world: &World| assert_eq!(world.len(), 1));
    /// app.add_systems(INPUT, |mut commands: Commands| commands.spawn(())).step().unwrap();
    /// ```
    ///
    /// # Panics
    /// If `phase` is one of Shoal's, has another place already, or has phases placed around it.
    #[track_caller]
    pub fn add_phase_before(&mut self, phase: Phase, anchor: Phase) -> &mut Self {
        self.phases.place(Placement { phase, anchor, after: false });
        self
    }

    /// As [`add_phase_before`](Self::add_phase_before), for just after `anchor`.
    #[track_caller]
    pub fn add_phase_after(&mut self, phase: Phase, anchor: Phase) -> &mut Self {
        self.phases.place(Placement { phase, anchor, after: true });
        self
    }

    /// The phases that have been named so far with their schedules, to inspect them. They come in
    /// running order, and last are those that only run when asked to.
    ///
    /// ```
    /// # use shoal_app::{*, Phase::*};
    /// let mut app = App::new();
    /// app.add_systems(Update, || {}).add_systems(FixedUpdate, || {});
    /// app.add_phase_before(Named("input"), FixedUpdate);
    /// assert!(app.schedules().map(|(phase, _)| phase).eq([Named("input"), FixedUpdate, Update]));
    /// ```
    pub fn schedules(&self) -> impl Iterator<Item = (Phase, &Schedule)> {
        let Phases { schedules, .. } = &self.phases;
        let own = schedules.iter().map(|(phase, _)| *phase).filter(|&phase| {
            matches!(phase, Phase::Named(_)) && self.phases.root_of(phase) == phase
        });
        let roots = [Phase::Startup, Phase::FixedUpdate, Phase::Update, Phase::Render];
        let order = roots.into_iter().chain(own).flat_map(|root| self.phases.running_order(root));
        order.filter_map(|phase| {
            schedules.iter().find(|(known, _)| *known == phase).map(|(_, found)| (phase, found))
        })
    }
}

impl Phases {
    pub(crate) fn get(&mut self, phase: Phase) -> &mut Schedule {
        let index =
            self.schedules.iter().position(|(known, _)| *known == phase).unwrap_or_else(|| {
                let schedule = match phase {
                    Phase::Startup => Schedule::new().with_role(Role::Startup),
                    Phase::Render => Schedule::presentation(),
                    Phase::FixedUpdate => Schedule::named("phase:fixed-update"),
                    Phase::Update => Schedule::named("phase:update").with_role(Role::Frame),
                    Phase::Named(name) => Schedule::named(name),
                };
                self.schedules.push((phase, schedule));
                self.schedules.len() - 1
            });
        &mut self.schedules[index].1
    }

    /// Runs `phase` with those that are placed around it, up to the first that fails.
    pub(crate) fn run(
        &mut self,
        phase: Phase,
        world: &mut World,
        argument: &mut dyn Any,
    ) -> Result<(), AppError> {
        self.run_beside(phase, false, world, argument)?;
        match self.root_of(phase) {
            Phase::Startup => run_startup(self.get(phase), world, argument)?,
            _ => self.get(phase).run_with(world, argument)?,
        }
        self.run_beside(phase, true, world, argument)
    }

    fn run_beside(
        &mut self,
        anchor: Phase,
        after: bool,
        world: &mut World,
        argument: &mut dyn Any,
    ) -> Result<(), AppError> {
        for index in 0..self.placed.len() {
            let placed = self.placed[index];
            if (placed.anchor, placed.after) == (anchor, after) {
                self.run(placed.phase, world, argument)?;
            }
        }
        Ok(())
    }

    /// `phase` and those that are placed around it.
    fn running_order(&self, phase: Phase) -> Vec<Phase> {
        let beside = |after| {
            let placed =
                self.placed.iter().filter(move |it| (it.anchor, it.after) == (phase, after));
            placed.flat_map(|placed| self.running_order(placed.phase))
        };
        beside(false).chain([phase]).chain(beside(true)).collect()
    }

    /// The phase that has no anchor, of which `phase` is a part.
    pub(crate) fn root_of(&self, phase: Phase) -> Phase {
        let placed = self.placed.iter().find(|placed| placed.phase == phase);
        placed.map_or(phase, |placed| self.root_of(placed.anchor))
    }

    #[track_caller]
    fn place(&mut self, new: Placement) {
        let Phase::Named(name) = new.phase else {
            panic!("`{:?}` has its place; to add a phase, use `Phase::Named`", new.phase);
        };
        if self.placed.contains(&new) {
            return;
        }
        let is_free =
            self.placed.iter().all(|old| old.phase != new.phase && old.anchor != new.phase);
        assert!(
            is_free && new.anchor != new.phase,
            "phase `{name}` has a place, or is an anchor already; place it once, and before using it as one"
        );
        let (role, prefix) = match self.root_of(new.anchor) {
            Phase::Startup => (Role::Startup, ""),
            Phase::Update => (Role::Frame, "frame:"),
            Phase::Render => (Role::Presentation, ""),
            Phase::FixedUpdate | Phase::Named(_) => (Role::Step, ""),
        };
        self.get(new.phase).make_part_of(role, [prefix, name].concat());
        self.placed.push(new);
    }

    pub(crate) fn remove_scope(&mut self, scope: u64) {
        self.schedules.iter_mut().for_each(|(_, schedule)| schedule.remove_scope(scope));
    }
}
