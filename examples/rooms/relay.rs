//! A loopback relay that delays and loses packets between one client and the server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

pub(crate) fn loopback_socket() -> io::Result<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
}

pub(crate) struct Relay {
    socket: UdpSocket,
    /// The client's address and the server's.
    ends: [SocketAddr; 2],
    /// Each packet that is held back, after the time at which it leaves and its address.
    held: Vec<(Instant, SocketAddr, Vec<u8>)>,
}

impl Relay {
    pub(crate) fn between(client: SocketAddr, server: SocketAddr) -> io::Result<Self> {
        let socket = loopback_socket()?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, ends: [client, server], held: Vec::new() })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) fn forward(&mut self, delay: Duration, loss: f64, rng: &mut fastrand::Rng) {
        let (now, mut packet) = (Instant::now(), [0; 1500]);
        while let Ok((len, from)) = self.socket.recv_from(&mut packet) {
            if let Some(end) = self.ends.iter().position(|&end| end == from)
                && rng.f64() >= loss
            {
                // The delay varies by a quarter either way, so packets also overtake each other.
                let leaves = now + delay.mul_f64(0.75 + rng.f64() / 2.0);
                self.held.push((leaves, self.ends[1 - end], packet[..len].to_vec()));
            }
        }
        for (_, to, packet) in self.held.extract_if(.., |held| held.0 <= now) {
            // One that cannot be sent is one more loss.
            _ = self.socket.send_to(&packet, to);
        }
    }
}
