//! The hook that gives requests their share of the game's time.

use std::any::Any;
use std::mem;
use std::time::{Duration, Instant};

use shoal_app::{App, AppError, Hook};

use crate::game::Game;
use crate::server::Server;
use crate::session::{Session, clock};

/// After an overrun, a running game is left alone for this many times the excess.
const REST_FACTOR: u32 = 3;

pub(crate) struct ExplorerHook {
    game: Game,
    session: Session,
    budget: Duration,
    rests_until: Instant,
    /// Whether a tick has had the turn that would otherwise come before the next step.
    has_had_turn: bool,
    _server: Server,
}

impl ExplorerHook {
    pub(crate) fn new(game: Game, session: Session, budget: Duration, _server: Server) -> Self {
        Self { game, session, budget, rests_until: Instant::now(), has_had_turn: false, _server }
    }

    fn take_turn(&mut self, app: &mut App) -> Result<(), AppError> {
        self.session.start(app)?;
        if !self.game.take_turn() {
            return Ok(());
        }
        let start = Instant::now();
        if start >= self.rests_until || clock(app).is_paused() {
            // No request lasts an hour, and a longer budget could overflow the clock.
            let deadline = start + self.budget.min(Duration::from_secs(3600));
            self.game.serve(app, &mut self.session, deadline);
            let end = Instant::now();
            let is_running = !clock(app).is_paused();
            self.rests_until = end + (end - deadline) * if is_running { REST_FACTOR } else { 0 };
        }
        Ok(())
    }
}

impl Hook for ExplorerHook {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.has_had_turn = true;
        self.take_turn(app)
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        // A program that calls `App::step` itself may never tick.
        if !mem::take(&mut self.has_had_turn) {
            self.take_turn(app)?;
        }
        self.session.step(app, argument)
    }
}
