//! A loopback UDP socket that delays and loses what it sends. A game would use ggrs's own socket.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use shoal_rollback::ggrs::{Message, NonBlockingSocket};

pub(crate) struct BadLink {
    socket: UdpSocket,
    delay: Duration,
    loss: f64,
    rng: fastrand::Rng,
    /// Each packet that is held back, after the time at which it leaves.
    held: Vec<(Instant, SocketAddr, Vec<u8>)>,
}

impl BadLink {
    pub(crate) fn bind(delay: Duration, loss: f64, rng: fastrand::Rng) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, delay, loss, rng, held: Vec::new() })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl NonBlockingSocket<SocketAddr> for BadLink {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        if self.rng.f64() >= self.loss {
            // The delay varies by a quarter either way, so packets also overtake each other.
            let leaves = Instant::now() + self.delay.mul_f64(0.75 + self.rng.f64() / 2.0);
            self.held.push((
                leaves,
                *to,
                postcard::to_allocvec(message).expect("messages have known lengths"),
            ));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let now = Instant::now();
        for (_, to, packet) in self.held.extract_if(.., |held| held.0 <= now) {
            // One that cannot be sent is one more loss.
            _ = self.socket.send_to(&packet, to);
        }
        let (mut messages, mut packet) = (Vec::new(), [0; 4096]);
        while let Ok((len, from)) = self.socket.recv_from(&mut packet) {
            messages.extend(postcard::from_bytes(&packet[..len]).map(|message| (from, message)));
        }
        messages
    }
}
