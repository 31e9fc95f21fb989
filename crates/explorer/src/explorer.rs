//! The settings, and adding the explorer to an app.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use std::{env, fmt};

use serde::Serialize;
use serde::de::DeserializeOwned;
use shoal_app::App;
use shoal_rollback::Detail;

use crate::game::Game;
use crate::guard::Guard;
use crate::hook::ExplorerHook;
use crate::server::Server;
use crate::session::Session;
use crate::steps::new_history;
use crate::timeline::Settings;

/// Tried first, so that an open page finds a restarted game.
const USUAL_PORT: u16 = 7462;
const MIN_TOKEN_LENGTH: usize = 16;

/// Serves a page and a JSON interface that look into an [`App`], on the loopback address.
///
/// ```
/// # use {shoal_app::App, shoal_explorer::Explorer};
/// let mut app = App::new();
/// let address = Explorer::new().port(0).read_only().attach(&mut app)?;
/// assert!(address.contains("/?token="));
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "nothing is served until it is attached"]
pub struct Explorer {
    port: Option<u16>,
    token: Option<String>,
    is_read_only: bool,
    budget: Duration,
    starts_timeline: bool,
    timeline: Settings,
}

impl Explorer {
    /// An explorer that may edit, with a random token and the timeline off.
    pub fn new() -> Self {
        let timeline = Settings {
            max_steps: 600,
            max_bytes: 256 << 20,
            new_history: new_history::<()>,
            recording: None,
        };
        let budget = Duration::from_millis(4);
        Self {
            port: None,
            token: None,
            is_read_only: false,
            budget,
            starts_timeline: false,
            timeline,
        }
    }

    /// Listens on this port, or with 0 on any free one. Otherwise it takes 7462 if that is free.
    pub fn port(mut self, port: u16) -> Self {
        self.port = Some(port);
        self
    }

    /// Uses this token in place of a new random one, so that the address outlasts a restart.
    ///
    /// Whoever knows it controls the game, so make it at random and keep it out of the source. It must
    /// be at least 16 ASCII letters, digits, `-` or `_`.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// Refuses every request that would edit the world, pause it, rewind it or play a step again.
    pub fn read_only(mut self) -> Self {
        self.is_read_only = true;
        self
    }

    /// The time that one frame gives to requests. It is 4 ms unless set.
    ///
    /// Long lists are made over several frames. Work that cannot be split, such as a query, may overrun,
    /// and a running game is then left alone for three times the excess.
    pub fn budget(mut self, budget: Duration) -> Self {
        self.budget = budget;
        self
    }

    /// Keeps the recent steps from the first tick on. Otherwise the page turns that on when it is wanted.
    pub fn timeline(mut self) -> Self {
        self.starts_timeline = true;
        self
    }

    /// How far back the timeline reaches: 600 steps and 256 MiB unless set, whichever is less.
    ///
    /// The bytes are those of components' pages, without resources or what values point to. The present
    /// step is kept even if it is larger.
    pub fn timeline_limits(mut self, steps: usize, bytes: usize) -> Self {
        (self.timeline.max_steps, self.timeline.max_bytes) = (steps, bytes);
        self
    }

    /// Keeps the resource [`Inputs<T>`](shoal_rollback::Inputs) with each step of the timeline, so that a
    /// replay gets what the step got.
    pub fn inputs<T>(mut self) -> Self
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.timeline.new_history = new_history::<T>;
        self
    }

    /// Starts the timeline, and writes a [recording](shoal_rollback::Recording) of every step and edit until
    /// the timeline stops. An app that plays it needs [`define_edits`](Self::define_edits).
    pub fn record(mut self, output: impl Write + Send + 'static, detail: Detail) -> Self {
        self.timeline.recording = Some((Box::new(output), detail));
        self.timeline()
    }

    /// Starts the server on a thread of its own, and adds the [hook](shoal_app::Hook) that answers it
    /// between steps. Prints the page's address, and returns it. The server ends with the app.
    ///
    /// # Errors
    /// If the port is taken, the token is unfit, or the system gives no thread or no random bytes.
    pub fn attach(self, app: &mut App) -> io::Result<String> {
        let token = self.token.map_or_else(random_text, check_token)?;
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match self.port {
            Some(port) => bind(port).map_err(|error| {
                let message = format!("the explorer cannot listen on port {port}: {error}");
                io::Error::new(error.kind(), message)
            })?,
            None => bind(USUAL_PORT).or_else(|_| bind(0))?,
        };
        let address = format!("http://{}/?token={token}", listener.local_addr()?);

        let game = Game::new(self.is_read_only, program_name(), random_text()?);
        let server = Server::start(listener, Guard::new(token), game.clone())?;
        Self::define_edits(app);
        let session = Session::new(app, self.timeline, self.starts_timeline);
        app.add_hook(ExplorerHook::new(game, session, self.budget, server));
        println!("Shoal explorer: {address}");
        Ok(address)
    }
}

impl Default for Explorer {
    fn default() -> Self {
        Self::new()
    }
}

/// It leaves out the token, which would otherwise end up in logs.
impl fmt::Debug for Explorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut explorer = f.debug_struct("Explorer");
        explorer.field("port", &self.port).field("read_only", &self.is_read_only);
        explorer.finish_non_exhaustive()
    }
}

fn random_text() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn check_token(token: String) -> io::Result<String> {
    let is_plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && token.len() >= MIN_TOKEN_LENGTH {
        return Ok(token);
    }
    let message = format!(
        "the explorer's token must be at least {MIN_TOKEN_LENGTH} ASCII letters, digits, `-` or `_`"
    );
    Err(io::Error::new(io::ErrorKind::InvalidInput, message))
}

fn program_name() -> String {
    let path = env::current_exe().unwrap_or_default();
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
