//! UDP, through renet and renet_netcode, which bring connections, encryption and connect tokens.

use std::any::Any;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant, SystemTime};
use std::{io, mem};

use renet::{ChannelConfig, ConnectionConfig, RenetClient, RenetServer, SendType, ServerEvent};
use renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeDisconnectReason, NetcodeServerTransport,
    NetcodeTransportError, ServerAuthentication, ServerConfig,
};
use shoal_app::{App, AppError, Hook};

use crate::{Client, ClientId, DisconnectReason, Server};

/// Replication does its own acknowledging and budgeting, so one unreliable channel carries it all.
const CHANNEL: u8 = 0;
/// netcode's own limit, past which it panics.
const MAX_CLIENTS: usize = 1024;

fn connection_config() -> ConnectionConfig {
    let channel = |max_memory_usage_bytes| {
        vec![ChannelConfig {
            channel_id: CHANNEL,
            max_memory_usage_bytes,
            send_type: SendType::Unreliable,
        }]
    };
    ConnectionConfig {
        available_bytes_per_tick: u64::MAX,
        server_channels_config: channel(4 << 20),
        client_channels_config: channel(256 << 10),
    }
}

/// Connect tokens expire by this clock.
fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn since(last: &mut Instant) -> Duration {
    let now = Instant::now();
    now - mem::replace(last, now)
}

/// A hook that runs a [`Server`] on a UDP socket. Add it in place of the server.
///
/// ```
/// # use {shoal_app::*, shoal_replicate::*, std::net::UdpSocket};
/// use renet_netcode::ServerAuthentication;
///
/// let socket = UdpSocket::bind("127.0.0.1:0")?;
/// let (address, private_key) = (socket.local_addr()?, renet_netcode::generate_random_bytes());
/// let authentication = ServerAuthentication::Secure { private_key };
/// let server = Server::new(&Protocol::new());
/// let mut app = App::new();
/// app.add_hook(NetcodeServer::new(server, socket, &[address], 7, 64, authentication)?).step()?;
/// assert!(app.world().resource::<Clients>().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct NetcodeServer {
    server: Server,
    renet: RenetServer,
    transport: NetcodeServerTransport,
    last_update: Instant,
}

impl NetcodeServer {
    /// Serves up to `max_clients` on `socket`, which they reach at one of `public_addresses`.
    ///
    /// `game` is any number that sets this game apart from others: netcode's protocol id. With
    /// `Unsecure` authentication a client picks its own id, so use `Secure` outside of development.
    ///
    /// # Errors
    /// If `max_clients` is above 1,024, or the socket cannot be made non-blocking.
    pub fn new(
        server: Server,
        socket: UdpSocket,
        public_addresses: &[SocketAddr],
        game: u64,
        max_clients: usize,
        authentication: ServerAuthentication,
    ) -> io::Result<Self> {
        if max_clients > MAX_CLIENTS {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "netcode serves at most 1,024 clients",
            ));
        }
        let config = ServerConfig {
            current_time: unix_time(),
            max_clients,
            protocol_id: game,
            public_addresses: public_addresses.to_vec(),
            authentication,
        };
        let (renet, transport) =
            (RenetServer::new(connection_config()), NetcodeServerTransport::new(config, socket)?);
        Ok(Self { server, renet, transport, last_update: Instant::now() })
    }

    /// The transport, which knows each client's address and the user data of its token.
    pub fn transport(&self) -> &NetcodeServerTransport {
        &self.transport
    }

    fn around(
        &mut self,
        work: impl FnOnce(&mut Server) -> Result<(), AppError>,
    ) -> Result<(), AppError> {
        let Self { server, renet, transport, last_update } = self;
        let elapsed = since(last_update);
        renet.update(elapsed);
        let received =
            transport.update(elapsed, renet).map_err(|error| AppError::Hook(error.into()));
        while let Some(event) = renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => server.connect(ClientId(client_id)),
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    server.disconnect(ClientId(client_id))
                }
            }
        }
        for id in renet.clients_id() {
            while let Some(packet) = renet.receive_message(id, CHANNEL) {
                server.receive(ClientId(id), &packet);
            }
            if !server.has_client(ClientId(id)) {
                renet.disconnect(id);
            }
        }

        let worked = work(server);
        server.drain_packets(|ClientId(id), packet| {
            if renet.is_connected(id) {
                renet.send_message(id, CHANNEL, packet.to_vec());
            }
        });
        transport.send_packets(renet);
        worked.and(received)
    }
}

impl Hook for NetcodeServer {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.around(|server| server.tick(app))
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.around(|server| server.step(app, argument))
    }
}

/// Tells the clients, so that they need not wait for a timeout.
impl Drop for NetcodeServer {
    fn drop(&mut self) {
        self.transport.disconnect_all(&mut self.renet);
    }
}

/// A hook that runs a [`Client`] on a UDP socket. Add it in place of the client.
///
/// ```
/// # use {shoal_app::*, shoal_replicate::*, std::net::UdpSocket};
/// # let server = UdpSocket::bind("127.0.0.1:0")?;
/// # let server_addr = server.local_addr()?;
/// use renet_netcode::ClientAuthentication::Unsecure;
///
/// let authentication = Unsecure { protocol_id: 7, client_id: 1, server_addr, user_data: None };
/// let (client, socket) = (Client::new(&Protocol::new()), UdpSocket::bind("127.0.0.1:0")?);
/// let mut app = App::new();
/// app.add_hook(NetcodeClient::new(client, socket, authentication)?).step()?;
/// assert_eq!(app.world().resource::<ClientStatus>(), &ClientStatus::Connecting);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct NetcodeClient {
    client: Client,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    last_update: Instant,
}

impl NetcodeClient {
    /// Connects from `socket` to the server that `authentication` names.
    ///
    /// # Errors
    /// If the token is unusable, or the socket cannot be made non-blocking.
    pub fn new(
        client: Client,
        socket: UdpSocket,
        authentication: ClientAuthentication,
    ) -> io::Result<Self> {
        let (renet, transport) = Self::open(socket, authentication)?;
        Ok(Self { client, renet, transport, last_update: Instant::now() })
    }

    fn open(
        socket: UdpSocket,
        authentication: ClientAuthentication,
    ) -> io::Result<(RenetClient, NetcodeClientTransport)> {
        let transport = NetcodeClientTransport::new(unix_time(), authentication, socket);
        Ok((RenetClient::new(connection_config()), transport.map_err(io::Error::other)?))
    }

    /// The client within.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Ends the connection, and tells the server.
    pub fn disconnect(&mut self) {
        self.client.disconnect();
        // The transport says so too, but only once.
        self.send();
        self.transport.disconnect();
    }

    /// [Starts afresh](Client::reconnect) on a new connection. A connect token is good for one.
    ///
    /// # Errors
    /// As [`new`](Self::new). The old connection is then left as it was.
    pub fn reconnect(
        &mut self,
        socket: UdpSocket,
        authentication: ClientAuthentication,
    ) -> io::Result<()> {
        let opened = Self::open(socket, authentication)?;
        self.disconnect();
        self.client.reconnect();
        (self.renet, self.transport) = opened;
        self.last_update = Instant::now();
        Ok(())
    }

    fn send(&mut self) {
        let renet = &mut self.renet;
        self.client.drain_packets(|packet| {
            if renet.is_connected() {
                renet.send_message(CHANNEL, packet.to_vec());
            }
        });
        // A packet that cannot be sent is one more loss. If that lasts, the connection times out.
        _ = self.transport.send_packets(renet);
    }

    fn around(
        &mut self,
        work: impl FnOnce(&mut Client) -> Result<(), AppError>,
    ) -> Result<(), AppError> {
        use NetcodeDisconnectReason::*;
        let elapsed = since(&mut self.last_update);
        self.renet.update(elapsed);
        let received = self.transport.update(elapsed, &mut self.renet);
        while let Some(packet) = self.renet.receive_message(CHANNEL) {
            self.client.receive(&packet);
        }
        match (self.transport.disconnect_reason(), received) {
            (_, Err(NetcodeTransportError::Renet(error))) => {
                self.client.end(DisconnectReason::Malformed(error.to_string()));
            }
            (
                Some(ConnectionTimedOut | ConnectionResponseTimedOut | ConnectionRequestTimedOut),
                _,
            ) => {
                self.client.end(DisconnectReason::TimedOut);
            }
            (Some(reason @ (ConnectTokenExpired | ConnectionDenied)), _) => {
                self.client.end(DisconnectReason::Kicked(reason.to_string()));
            }
            (Some(_), _) => self.client.end(DisconnectReason::Closed),
            (None, _) => {}
        }
        let worked = work(&mut self.client);
        self.send();
        worked
    }
}

impl Hook for NetcodeClient {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.around(|client| client.tick(app))
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.around(|client| client.step(app, argument))
    }
}

/// Tells the server, so that it need not wait for a timeout.
impl Drop for NetcodeClient {
    fn drop(&mut self) {
        self.disconnect();
    }
}
