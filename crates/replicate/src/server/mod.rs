//! The server: its connections, and the bytes that it takes and gives.
//!
//! ```text
//! written pages ──> mirror ──> history of changes ──> records, shared ──> each client's packets
//!              └──> placement ──> viewers of each entity ──> tracker of each client ──┘
//! ```

mod clients;
mod connection;
mod events;
mod history;
mod mirror;
mod placement;
mod records;
mod send;
mod step;
mod tracker;
mod visibility;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use clients::{Clients, View};
use shoal_app::{App, AppError, Hook};

use self::connection::Connection;
use self::mirror::Mirror;
use self::placement::Placement;
use self::send::Sender;
use self::visibility::Viewers;
use crate::limits::DEFAULT_TIMEOUT;
use crate::packet::{CLOSING_STEPS, Packet, VERSION};
use crate::pause::PausedTime;
use crate::protocol::{Schema, Watcher};
use crate::{ClientEvent, ClientId, DisconnectReason, Protocol};

/// A hook that shows an app's world to clients. It takes and gives bytes, so any transport fits.
///
/// Before each step it hands the world what the clients have sent, and after it makes their
/// packets. The transport may lose, repeat, delay and reorder packets. It must deliver each one
/// intact or not at all, and say truly which client it came from.
///
/// ```
/// # use {shoal_app::*, shoal_replicate::*};
/// let (protocol, id) = (Protocol::new(), ClientId(1));
/// let (mut server, mut client) = (App::new(), App::new());
/// server.add_hook(Server::new(&protocol)).world_mut().spawn(Replicated);
/// client.add_hook(Client::new(&protocol));
///
/// server.with_hook(|server: &mut Server, _| server.connect(id));
/// for _ in 0..4 {
///     server.step()?;
///     client.step()?;
///     server.with_hook(|server: &mut Server, _| {
///         client.with_hook(|client: &mut Client, _| {
///             client.drain_packets(|packet| server.receive(id, packet));
///             server.drain_packets(|_to, packet| client.receive(packet));
///         })
///     });
/// }
/// assert_eq!(client.world().query::<&Replica>().count(), 1);
/// # Ok::<(), AppError>(())
/// ```
pub struct Server {
    schema: Arc<Schema>,
    watcher: Watcher,
    mirror: Mirror,
    placement: Placement,
    viewers: Viewers,
    sender: Sender,
    /// Viewers name a connection by its index here, so none moves.
    connections: Vec<Option<Connection>>,
    indices: BTreeMap<ClientId, u32>,
    /// The clients that are being told that they were dropped, and for how many more steps.
    farewells: BTreeMap<ClientId, (Packet<'static>, u32)>,
    /// What the game is to hear at the start of the next step.
    notices: Vec<ClientEvent>,
    sessions: u32,
    timeout: Duration,
    paused_time: PausedTime,
}

impl Server {
    /// A server with no clients.
    ///
    /// # Panics
    /// If two of the protocol's types have one name, or it has more than 1,024.
    #[track_caller]
    pub fn new(protocol: &Protocol) -> Self {
        let schema = Arc::new(Schema::new(protocol));
        Self {
            watcher: Watcher::new(),
            mirror: Mirror::new(schema.clone()),
            schema,
            placement: Placement::new(),
            viewers: Viewers::default(),
            sender: Sender::default(),
            connections: Vec::new(),
            indices: BTreeMap::new(),
            farewells: BTreeMap::new(),
            notices: Vec::new(),
            sessions: 0,
            timeout: DEFAULT_TIMEOUT,
            paused_time: PausedTime::default(),
        }
    }

    /// Drops a client that has acknowledged nothing for this long, in place of ten seconds. The
    /// time is counted in steps.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Says that the transport has a new connection. An earlier one of that id is closed.
    pub fn connect(&mut self, client: ClientId) {
        self.disconnect(client);
        self.farewells.remove(&client);
        self.sessions = self.sessions.wrapping_add(1);
        let index = self.connections.iter().position(Option::is_none).unwrap_or_else(|| {
            self.connections.push(None);
            self.connections.len() - 1
        });
        self.connections[index] =
            Some(Connection::new(client, self.sessions, self.mirror.history.now));
        self.indices.insert(client, index as u32);
    }

    /// Closes a connection, if there is one.
    pub fn disconnect(&mut self, client: ClientId) {
        self.drop_client(client, DisconnectReason::Closed);
    }

    /// Whether the client is connected, or is still being told that it was dropped. Once it is
    /// not, the transport can let go of it.
    pub fn has_client(&self, client: ClientId) -> bool {
        self.indices.contains_key(&client) || self.farewells.contains_key(&client)
    }

    /// Takes one packet. It is ignored unless the client is [connected](Self::connect). If it is
    /// malformed, that client is dropped.
    pub fn receive(&mut self, client: ClientId, packet: &[u8]) {
        let Some(&index) = self.indices.get(&client) else { return };
        let connection = self.connections[index as usize].as_mut().expect("it is listed");
        if !connection.admit_packet() {
            return;
        }
        let own_session = connection.channel.session;
        match Packet::read(packet) {
            Ok(Packet::Data { session, body }) if session == own_session => {
                if let Err(malformed) = connection.receive_data(body) {
                    self.drop_client(client, malformed.into());
                }
            }
            Ok(Packet::Hello { version: VERSION, nonce }) if !connection.is_welcomed => {
                let welcome = Packet::Welcome { nonce, session: own_session, client };
                self.sender.packets.push(client, &welcome);
            }
            Ok(Packet::Hello { version, nonce }) if !connection.is_welcomed => {
                let text =
                    format!("the server has wire format {VERSION}, and the client {version}");
                self.drop_with_key(client, DisconnectReason::Mismatch(text), Some(nonce));
            }
            Ok(Packet::Close { key, reason }) if key == own_session.into() => {
                // The game is not to be told that it kicked a client, just because that says so.
                let is_own = matches!(reason, DisconnectReason::Kicked(_));
                self.drop_client(client, if is_own { DisconnectReason::Closed } else { reason });
            }
            Ok(Packet::Welcome { .. }) => {
                self.drop_client(
                    client,
                    DisconnectReason::Malformed("a client sent a welcome".into()),
                );
            }
            // It is a late one, of the handshake or of an earlier connection.
            Ok(_) => {}
            Err(malformed) => self.drop_client(client, malformed.into()),
        }
    }

    /// Calls `send` with each packet that was made since the last call, and the client that it is for.
    pub fn drain_packets(&mut self, send: impl FnMut(ClientId, &[u8])) {
        self.sender.packets.drain(send);
    }

    fn drop_client(&mut self, client: ClientId, reason: DisconnectReason) {
        self.drop_with_key(client, reason, None);
    }

    fn drop_with_key(&mut self, client: ClientId, reason: DisconnectReason, key: Option<u64>) {
        let Some(index) = self.indices.remove(&client) else { return };
        let connection = self.connections[index as usize].take().expect("it was listed");
        connection.tracker.slots().for_each(|slot| self.viewers.remove(slot, index));
        let notice = if connection.has_joined { ClientEvent::Left } else { ClientEvent::Refused };
        self.notices.push(notice(client, reason.clone()));
        let key = key.unwrap_or(connection.channel.session.into());
        self.farewells.insert(client, (Packet::Close { key, reason }, CLOSING_STEPS));
    }

    fn repeat_farewells(&mut self) {
        self.farewells.retain(|&client, (packet, steps_left)| {
            self.sender.packets.push(client, packet);
            *steps_left -= 1;
            *steps_left > 0
        });
    }
}

impl Hook for Server {
    /// While the app is paused, its ticks keep the clients up to date, and their inputs wait.
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.set_up(app);
        if !self.paused_time.is_exchange_due(app) {
            return self.watcher.run(app.world_mut());
        }
        self.before_step(app.world_mut(), false);
        self.after_step(app.world_mut())
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.set_up(app);
        self.before_step(app.world_mut(), true);
        let stepped = app.step_with(argument);
        app.init_resource::<Clients>();
        stepped.and(self.after_step(app.world_mut()))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("clients", &self.indices.keys()).finish_non_exhaustive()
    }
}
