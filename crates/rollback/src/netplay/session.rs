//! The three kinds of ggrs session, behind one set of calls.

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use ggrs::{
    Config, DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, InputPredictor, P2PSession,
    PredictRepeatLast, SessionBuilder, SessionState, SpectatorSession, SyncTestSession,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Peers compare fingerprints at every step that is a multiple of this.
const DETECTION_INTERVAL: u32 = 10;

/// The ggrs configuration for inputs of type `T`, peers at addresses of type `A`, and the predictor `P`.
pub struct GgrsConfig<T, A = SocketAddr, P = PredictRepeatLast>(PhantomData<fn() -> (T, A, P)>);

impl<T, A, P> Config for GgrsConfig<T, A, P>
where
    T: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static,
    A: Clone + Eq + Hash + Debug + Send + Sync + 'static,
    P: InputPredictor<T> + 'static,
{
    type Input = T;
    type InputPredictor = P;
    /// The states are in the history, so ggrs holds only their fingerprints.
    type State = ();
    type Address = A;
}

impl<T, A, P> Debug for GgrsConfig<T, A, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GgrsConfig")
    }
}

/// A ggrs builder for two players whose inputs are `T`s, with desync detection on at every tenth step.
///
/// [`Netplay`](crate::Netplay) has an example. If the app does not take 60 steps a second, call `with_fps`.
pub fn session_builder<T, A>() -> SessionBuilder<GgrsConfig<T, A>>
where
    GgrsConfig<T, A>: Config,
{
    let detection = DesyncDetection::On { interval: DETECTION_INTERVAL };
    SessionBuilder::new().with_desync_detection_mode(detection)
}

/// Any ggrs session. Each kind converts into it.
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "an app has one")]
pub enum Session<C: Config> {
    /// Plays against remote peers, and may host spectators.
    P2P(P2PSession<C>),
    /// Plays alone, and rolls back in every step to check that replays agree.
    SyncTest(SyncTestSession<C>),
    /// Watches a host's game.
    Spectator(SpectatorSession<C>),
}

impl<C: Config> Session<C> {
    /// Whether it has found its peers, so that steps can be taken.
    pub fn is_running(&self) -> bool {
        match self {
            Self::P2P(session) => session.current_state() == SessionState::Running,
            Self::SyncTest(_) => true,
            Self::Spectator(session) => session.current_state() == SessionState::Running,
        }
    }

    /// The players whose inputs come from this machine, in rising order.
    pub fn local_players(&self) -> Vec<usize> {
        let mut players = match self {
            Self::P2P(session) => session.local_player_handles(),
            Self::SyncTest(session) => (0..session.num_players()).collect(),
            Self::Spectator(_) => Vec::new(),
        };
        players.sort_unstable();
        players
    }

    /// The most steps that it can roll back.
    pub(super) fn window(&self) -> usize {
        match self {
            Self::P2P(session) => session.max_prediction(),
            Self::SyncTest(session) => session.check_distance(),
            Self::Spectator(_) => 0,
        }
    }

    /// How many steps lie between two whose fingerprints it compares, if it does.
    pub(super) fn detection_interval(&self) -> Option<u32> {
        match self {
            Self::P2P(session) => match session.desync_detection() {
                DesyncDetection::On { interval } => Some(interval),
                DesyncDetection::Off => None,
            },
            Self::SyncTest(_) => Some(1),
            Self::Spectator(_) => None,
        }
    }

    /// How many of its frames, counted from the first, have final inputs.
    pub(super) fn confirmed_frames(&self) -> u64 {
        let frames = match self {
            Self::P2P(session) => session.confirmed_frame() + 1,
            Self::SyncTest(session) => session.current_frame() - session.check_distance() as i32,
            Self::Spectator(session) => session.current_frame() + 1,
        };
        frames.try_into().unwrap_or(0)
    }

    pub(super) fn poll(&mut self) {
        match self {
            Self::P2P(session) => session.poll_remote_clients(),
            Self::SyncTest(_) => {}
            Self::Spectator(session) => session.poll_remote_clients(),
        }
    }

    pub(super) fn take_events(&mut self) -> Vec<GgrsEvent<C>> {
        match self {
            Self::P2P(session) => session.events().collect(),
            Self::SyncTest(_) => Vec::new(),
            Self::Spectator(session) => session.events().collect(),
        }
    }

    pub(super) fn add_input(&mut self, player: usize, input: C::Input) -> Result<(), GgrsError> {
        match self {
            Self::P2P(session) => session.add_local_input(player, input),
            Self::SyncTest(session) => session.add_local_input(player, input),
            Self::Spectator(_) => Ok(()),
        }
    }

    pub(super) fn advance(&mut self) -> Result<Vec<GgrsRequest<C>>, GgrsError> {
        match self {
            Self::P2P(session) => session.advance_frame(),
            Self::SyncTest(session) => session.advance_frame(),
            Self::Spectator(session) => session.advance_frame(),
        }
    }
}

impl<C: Config> From<P2PSession<C>> for Session<C> {
    fn from(session: P2PSession<C>) -> Self {
        Self::P2P(session)
    }
}

impl<C: Config> From<SyncTestSession<C>> for Session<C> {
    fn from(session: SyncTestSession<C>) -> Self {
        Self::SyncTest(session)
    }
}

impl<C: Config> From<SpectatorSession<C>> for Session<C> {
    fn from(session: SpectatorSession<C>) -> Self {
        Self::Spectator(session)
    }
}

impl<C: Config> Debug for Session<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::P2P(_) => "P2P(..)",
            Self::SyncTest(_) => "SyncTest(..)",
            Self::Spectator(_) => "Spectator(..)",
        })
    }
}
