//! Why a connection ends, and why a value cannot be sent.

use shoal_app::AppError;

/// Why a connection ended. The side that ends it tells the other, as far as packets get through.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// One side, or the transport, closed the connection.
    #[error("the connection was closed")]
    Closed,
    /// The server's game [dropped the client](crate::View::kick), with this text.
    #[error("the server dropped the client: {0}")]
    Kicked(String),
    /// The peer acknowledged nothing, or did not finish the handshake, within the timeout.
    #[error("the peer did not answer in time")]
    TimedOut,
    /// The two sides differ in the wire format's version or in their types. The text says how.
    #[error("the client does not match the server: {0}")]
    Mismatch(String),
    /// A packet broke the wire format or one of its limits. The text says how.
    #[error("a packet was malformed: {0}")]
    Malformed(String),
    /// The client went on sending more than a server takes in a step.
    #[error("the client kept sending more than 64 packets or 256 messages a step")]
    Flood,
    /// Events were sent for longer than the link or the budget could carry them.
    #[error("more than 8 MiB of events were waiting; send fewer, or raise the budget")]
    TooSlow,
    /// The client was shown more than it may hold.
    #[error("the view has more than 2²⁰ entities or 256 MiB of values; narrow it")]
    ViewTooLarge,
}

/// A value that could not be sent. The step that met it did all the rest of its work, and gives
/// this inside [`AppError::Hook`].
#[derive(Debug, thiserror::Error)]
#[error("a value of `{name}` cannot be sent: {reason}")]
pub struct EncodeError {
    name: String,
    reason: ValueError,
}

/// Keeps the first value that fails in a step.
#[derive(Default)]
pub(crate) struct FirstError(Option<EncodeError>);

impl FirstError {
    #[cold]
    pub(crate) fn note(&mut self, name: &str, reason: ValueError) {
        self.0.get_or_insert_with(|| EncodeError { name: name.into(), reason });
    }

    pub(crate) fn take(&mut self) -> Result<(), AppError> {
        self.0.take().map_or(Ok(()), |error| Err(AppError::Hook(Box::new(error))))
    }
}

/// What is wrong with a packet. It is small, since the hottest loops return it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Malformed(pub(crate) &'static str);

impl From<Malformed> for DisconnectReason {
    #[cold]
    fn from(Malformed(what): Malformed) -> Self {
        Self::Malformed(what.into())
    }
}

/// Why serde could not write or read a value.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ValueError(Box<str>);

impl ValueError {
    #[cold]
    pub(crate) fn new(reason: impl std::fmt::Display) -> Self {
        Self(reason.to_string().into())
    }

    /// The reason to drop a peer that sent such a value of the type `name`.
    #[cold]
    pub(crate) fn received_as(self, name: &str) -> DisconnectReason {
        DisconnectReason::Malformed(format!("a value of `{name}` cannot be read: {self}"))
    }
}

impl serde::ser::Error for ValueError {
    fn custom<T: std::fmt::Display>(reason: T) -> Self {
        Self::new(reason)
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: std::fmt::Display>(reason: T) -> Self {
        Self::new(reason)
    }
}
