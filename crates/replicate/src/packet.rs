//! The four kinds of packet, and the buffer in which packets wait for the transport.

use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;
use crate::{ClientId, DisconnectReason, MAX_PACKET_BYTES};

/// The version of the wire format. `Hello` and `Close` keep their layouts in every version.
pub(crate) const VERSION: u16 = 1;
const MAGIC: [u8; 4] = *b"SHRP";
/// A longer text in a `Close` is cut.
const MAX_TEXT_BYTES: usize = 1000;
/// For how many steps a `Close` is repeated, since nothing acknowledges it.
pub(crate) const CLOSING_STEPS: u32 = 30;

pub(crate) enum Packet<'a> {
    /// A client asks to join. The nonce tells this attempt from earlier ones.
    Hello {
        version: u16,
        nonce: u64,
    },
    Welcome {
        nonce: u64,
        session: u32,
        client: ClientId,
    },
    /// The session tells this connection's packets from late ones of an earlier connection.
    Data {
        session: u32,
        body: &'a [u8],
    },
    /// The key is the session or, where a `Hello` is refused, its nonce.
    Close {
        key: u64,
        reason: DisconnectReason,
    },
}

impl<'a> Packet<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        if bytes.len() > MAX_PACKET_BYTES {
            return Err(Malformed("it is longer than 1,190 bytes"));
        }
        let mut bits = BitReader::new(bytes);
        let rest = |bits: &mut BitReader<'a>| bits.take_bytes(bits.bits_left() / 8);
        Ok(match bits.array()? {
            [0] if bits.array()? == MAGIC => Self::Hello {
                version: u16::from_le_bytes(bits.array()?),
                nonce: u64::from_le_bytes(bits.array()?),
            },
            [1] => Self::Welcome {
                nonce: u64::from_le_bytes(bits.array()?),
                session: u32::from_le_bytes(bits.array()?),
                client: ClientId(u64::from_le_bytes(bits.array()?)),
            },
            [2] => {
                Self::Data { session: u32::from_le_bytes(bits.array()?), body: rest(&mut bits)? }
            }
            [3] => {
                let (key, [code]) = (u64::from_le_bytes(bits.array()?), bits.array()?);
                let text = String::from_utf8_lossy(rest(&mut bits)?).into_owned();
                Self::Close { key, reason: reason_from(code, text) }
            }
            _ => return Err(Malformed("it is not a packet of Shoal's replication")),
        })
    }

    pub(crate) fn put(&self, bits: &mut BitWriter) {
        let mut put = |fields: &[&[u8]]| fields.iter().for_each(|field| bits.put_bytes(field));
        match self {
            Self::Hello { version, nonce } => {
                put(&[&[0], &MAGIC, &version.to_le_bytes(), &nonce.to_le_bytes()]);
            }
            Self::Welcome { nonce, session, client } => {
                put(&[&[1], &nonce.to_le_bytes(), &session.to_le_bytes(), &client.0.to_le_bytes()]);
            }
            Self::Data { session, body } => put(&[&[2], &session.to_le_bytes(), body]),
            Self::Close { key, reason } => {
                let (code, text) = code_and_text(reason);
                let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
                put(&[&[3], &key.to_le_bytes(), &[code], text.as_bytes()]);
            }
        }
    }
}

fn code_and_text(reason: &DisconnectReason) -> (u8, &str) {
    match reason {
        DisconnectReason::Closed => (0, ""),
        DisconnectReason::Kicked(text) => (1, text),
        DisconnectReason::TimedOut => (2, ""),
        DisconnectReason::Mismatch(text) => (3, text),
        DisconnectReason::Malformed(text) => (4, text),
        DisconnectReason::Flood => (5, ""),
        DisconnectReason::TooSlow => (6, ""),
        DisconnectReason::ViewTooLarge => (7, ""),
    }
}

fn reason_from(code: u8, text: String) -> DisconnectReason {
    // A peer's text ends up in logs, where a line break or an escape sequence could pass for more.
    let text = text.replace(char::is_control, " ");
    match code {
        1 => DisconnectReason::Kicked(text),
        2 => DisconnectReason::TimedOut,
        3 => DisconnectReason::Mismatch(text),
        4 => DisconnectReason::Malformed(text),
        5 => DisconnectReason::Flood,
        6 => DisconnectReason::TooSlow,
        7 => DisconnectReason::ViewTooLarge,
        _ => DisconnectReason::Closed,
    }
}

/// Packets, one after another, each with its peer.
#[derive(Default)]
pub(crate) struct PacketQueue {
    /// The finished packets, and then the one that is being written.
    pub(crate) bits: BitWriter,
    ends: Vec<(ClientId, usize)>,
}

impl PacketQueue {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn push(&mut self, peer: ClientId, packet: &Packet<'_>) {
        packet.put(&mut self.bits);
        self.end_packet(peer);
    }

    pub(crate) fn end_packet(&mut self, peer: ClientId) {
        self.bits.align();
        self.ends.push((peer, self.bits.bytes().len()));
    }

    pub(crate) fn drain(&mut self, mut visit: impl FnMut(ClientId, &[u8])) {
        let mut start = 0;
        for &(peer, end) in &self.ends {
            visit(peer, &self.bits.bytes()[std::mem::replace(&mut start, end)..end]);
        }
        self.ends.clear();
        self.bits.clear();
    }
}
