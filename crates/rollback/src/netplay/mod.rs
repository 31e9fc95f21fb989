//! The hook that has a ggrs session take an app's steps.

mod session;

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::io::Write;
use std::net::SocketAddr;

use ggrs::{Config, Frame, GgrsError, GgrsEvent, GgrsRequest, InputStatus, PredictRepeatLast};
pub use session::{GgrsConfig, Session, session_builder};
use shoal_app::{App, AppError, Hook};
use shoal_reg::World;

use crate::desync::{Cause, Runs};
use crate::{Desync, Detail, History, Inputs, RollbackError};

/// As many as ggrs keeps. Older ones are dropped if the game does not take them.
const MAX_EVENTS: usize = 100;
/// A peer that is ahead sits out one step in this many, which shows less than one long pause.
const WAIT_SPACING: u32 = 6;

/// A hook that plays an app in a ggrs session: it sends the local inputs, guesses the others, and rolls
/// back when a guess was wrong. Systems read [`Inputs<T>`].
///
/// Go on calling `App::tick` in every frame. No step is taken until the session has found its peers,
/// or while it is too far ahead of one. The first desync that it detects is an error of that tick.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*, shoal_rollback::*, std::time::Duration};
/// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] #[resource(save)] struct Score(u32);
/// let mut app = App::new();
/// app.insert_resource(Score(0));
/// app.add_systems(FixedUpdate, |taps: Res<Inputs<u32>>, mut score: ResMut<Score>| {
///     score.0 += taps[0] + taps[1];
/// });
///
/// let session = session_builder().with_check_distance(7).start_synctest_session()?;
/// let netplay = Netplay::<u32>::new(&mut app, session, |_world, player| [1, 10][player])?;
/// app.add_hook(netplay);
/// for _ in 0..20 {
///     app.tick(Duration::from_secs(1) / 60)?;
/// }
/// assert_eq!(app.world().resource::<Score>().0, 220);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Netplay<T, A = SocketAddr, P = PredictRepeatLast>
where
    GgrsConfig<T, A, P>: Config,
{
    session: Session<GgrsConfig<T, A, P>>,
    history: History<T>,
    local_players: Vec<usize>,
    read_input: Box<dyn FnMut(&mut World, usize) -> T + Send>,
    /// The step that the app was at in the session's frame 0.
    first_step: u64,
    /// The last step that ggrs saved. With sparse saving it goes back there, even past final inputs.
    last_saved: Option<u64>,
    events: VecDeque<GgrsEvent<GgrsConfig<T, A, P>>>,
    /// Counts down over the steps among which some are sat out.
    waiting: u32,
    replayed: u64,
    has_desynced: bool,
}

impl<T, A, P> Netplay<T, A, P>
where
    GgrsConfig<T, A, P>: Config<Input = T>,
    T: Clone + Send + Sync + 'static,
{
    /// Starts a new session's game from the app's present state, which must be the same on all peers.
    /// `read_input` gives a local player's input, each time that a step is due.
    ///
    /// # Errors
    /// If the app does not start, or a stored type is neither `Clone` nor transient.
    pub fn new(
        app: &mut App,
        session: impl Into<Session<GgrsConfig<T, A, P>>>,
        read_input: impl FnMut(&mut World, usize) -> T + Send + 'static,
    ) -> Result<Self, RollbackError> {
        let session = session.into();
        let history = History::new(app, session.window())?;
        Ok(Self {
            local_players: session.local_players(),
            read_input: Box::new(read_input),
            first_step: history.present(),
            last_saved: None,
            events: VecDeque::new(),
            waiting: 0,
            replayed: 0,
            has_desynced: false,
            session,
            history,
        })
    }

    /// Records the confirmed steps, as [`History::record`] does.
    pub fn record(
        &mut self,
        app: &mut App,
        output: impl Write + Send + 'static,
        detail: Detail,
    ) -> Result<(), RollbackError>
    where
        T: serde::Serialize + serde::de::DeserializeOwned + PartialEq,
    {
        self.history.record(app, output, detail)
    }

    /// The steps that can still be rolled back.
    pub fn history(&self) -> &History<T> {
        &self.history
    }

    /// The session, as for its statistics.
    pub fn session(&self) -> &Session<GgrsConfig<T, A, P>> {
        &self.session
    }

    /// The session, to change its input delay or to disconnect a player. Leave advancing it to the hook.
    pub fn session_mut(&mut self) -> &mut Session<GgrsConfig<T, A, P>> {
        &mut self.session
    }

    /// Takes the session's last hundred events, such as a peer's arrival or loss. The hook has already
    /// acted on desyncs and on advice to wait.
    pub fn events(&mut self) -> impl Iterator<Item = GgrsEvent<GgrsConfig<T, A, P>>> {
        self.events.drain(..)
    }

    /// How many steps rollbacks have taken back and played again.
    pub fn replayed_steps(&self) -> u64 {
        self.replayed
    }

    /// Leaves the session, as [`History::close`] does. Take the hook out with `App::remove_hook` first.
    pub fn close(self, app: &mut App) -> Result<(), RollbackError> {
        self.history.close(app)
    }

    fn advance(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), RollbackError> {
        let sits_out = self.waiting > 0 && self.waiting.is_multiple_of(WAIT_SPACING);
        self.waiting = self.waiting.saturating_sub(1);
        if sits_out || !self.session.is_running() {
            return Ok(());
        }
        for &player in &self.local_players {
            self.session.add_input(player, (self.read_input)(app.world_mut(), player))?;
        }
        let requests = match self.session.advance() {
            Ok(requests) => requests,
            Err(GgrsError::PredictionThreshold) => Vec::new(),
            Err(GgrsError::MismatchedChecksum { mismatched_frames, .. }) => {
                let step = self.step_of(mismatched_frames.into_iter().min().unwrap_or(0));
                return Err(Desync::at(step, Runs::FirstAndReplay, Cause::Unknown).into());
            }
            Err(other) => return Err(other.into()),
        };
        // ggrs takes every request as met, so a system's failure must not stop the later ones.
        let mut outcome = Ok(());
        for request in requests {
            outcome = outcome.and(self.fulfil(app, request, argument));
        }
        let confirmed = self.first_step + self.session.confirmed_frames();
        let confirmed = self.last_saved.map_or(confirmed, |saved| saved.min(confirmed));
        outcome.and(self.history.confirm(app, confirmed))
    }

    fn fulfil(
        &mut self,
        app: &mut App,
        request: GgrsRequest<GgrsConfig<T, A, P>>,
        argument: &mut dyn Any,
    ) -> Result<(), RollbackError> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.last_saved = Some(self.step_of(frame));
                let wanted = self.session.detection_interval().is_some();
                let fingerprint = wanted.then(|| app.world().fingerprint()).transpose();
                cell.save(
                    frame,
                    None,
                    fingerprint.as_ref().ok().and_then(|&it| it).map(u128::from),
                );
                Ok(fingerprint.map(drop)?)
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                self.replayed += self.history.present().saturating_sub(self.step_of(frame));
                self.history.rewind(app, self.step_of(frame))
            }
            GgrsRequest::AdvanceFrame { inputs: given } => {
                let mut inputs = Inputs::from(Vec::from_iter(given.iter().map(|it| it.0.clone())));
                let gone =
                    given.iter().enumerate().filter(|(_, it)| it.1 == InputStatus::Disconnected);
                gone.for_each(|(player, _)| inputs.disconnect(player));
                self.history.play(app, inputs, None, argument)
            }
        }
    }

    fn handle_events(&mut self) -> Result<(), RollbackError> {
        let mut desynced = Vec::new();
        for event in self.session.take_events() {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => {
                    self.waiting = skip_frames.saturating_mul(WAIT_SPACING);
                }
                GgrsEvent::DesyncDetected { frame, .. } => desynced.push(self.step_of(frame)),
                _ => {}
            }
            self.events.push_back(event);
        }
        self.events.drain(..self.events.len().saturating_sub(MAX_EVENTS));
        // Every later fingerprint differs too, and one error is enough.
        let Some(last) = desynced.into_iter().min().filter(|_| !self.has_desynced) else {
            return Ok(());
        };
        self.has_desynced = true;
        // ggrs sends each fingerprint once, so a lost packet can hide an earlier difference.
        let interval = self.session.detection_interval().unwrap_or(1);
        let first = (last + 1).saturating_sub(interval.into()).max(self.first_step);
        Err(Desync { steps: first..=last, runs: Runs::Peers, cause: Cause::Unknown }.into())
    }

    /// The step that the app is at when `frame` begins.
    fn step_of(&self, frame: Frame) -> u64 {
        self.first_step + u64::try_from(frame).unwrap_or(0)
    }
}

impl<T, A: 'static, P: 'static> Hook for Netplay<T, A, P>
where
    GgrsConfig<T, A, P>: Config<Input = T>,
    T: Clone + Send + Sync + 'static,
{
    fn tick(&mut self, _: &mut App) -> Result<(), AppError> {
        self.session.poll();
        Ok(self.handle_events()?)
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.advance(app, argument)?;
        Ok(self.handle_events()?)
    }
}

impl<T, A, P> fmt::Debug for Netplay<T, A, P>
where
    GgrsConfig<T, A, P>: Config,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut netplay = f.debug_struct("Netplay");
        netplay
            .field("session", &self.session)
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}
