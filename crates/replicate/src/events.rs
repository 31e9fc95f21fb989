//! The events by which a server's systems deal with single clients. All of them are transient.

use shoal_reg::Event;

use crate::{ClientId, DisconnectReason};

/// Tells a server's systems, at the start of a step, of a client that has come or gone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The client passed the handshake, and has a view in [`Clients`](crate::Clients).
    Joined(ClientId),
    /// A client that had joined is gone. Its entities stay until the game despawns them.
    Left(ClientId, DisconnectReason),
    /// A connection ended before it had joined.
    Refused(ClientId, DisconnectReason),
}

impl Event for ClientEvent {
    const TRANSIENT: bool = true;
}

/// A [client's event](crate::Protocol::client_event), as the server's systems read it.
///
/// Each handle in it is the placeholder, or an entity that the client could see a step ago. The
/// rest of it is whatever the client chose to send.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FromClient<E> {
    /// The connection that it came over.
    pub client: ClientId,
    /// What was sent.
    pub event: E,
}

impl<E: Event> Event for FromClient<E> {
    const TRANSIENT: bool = true;
}

/// Sends a [server's event](crate::Protocol::server_event) to one client, which reads a plain `E`.
///
/// An entity in it that the client does not see arrives as a dead handle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToClient<E>(pub ClientId, pub E);

impl<E: Event> Event for ToClient<E> {
    const TRANSIENT: bool = true;
}
