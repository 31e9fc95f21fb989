//! Servers and clients that talk over a simulated network, and with `renet` over loopback UDP.

mod budget;
mod distrust;
mod entities;
mod events;
mod fixture;
mod game;
mod generated;
#[cfg(feature = "renet")]
mod netcode;
mod network;
mod prediction;
