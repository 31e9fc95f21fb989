#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bits;
mod channel;
mod client;
mod components;
mod error;
mod events;
mod inputs;
mod limits;
#[cfg(feature = "renet")]
mod netcode;
mod packet;
mod pause;
mod protocol;
mod record;
mod server;
mod state;
mod words;

pub use client::{Client, ClientStatus, Interpolated};
pub use components::{ClientId, Owner, Priority, Replica, Replicated, Room};
pub use error::{DisconnectReason, EncodeError};
pub use events::{ClientEvent, FromClient, ToClient};
pub use inputs::{ClientInputs, PREDICT};
pub use limits::MAX_PACKET_BYTES;
#[cfg(feature = "renet")]
pub use netcode::{NetcodeClient, NetcodeServer};
pub use protocol::{ComponentOptions, Protocol};
#[cfg(feature = "renet")]
pub use renet_netcode;
pub use server::{Clients, Server, View};
