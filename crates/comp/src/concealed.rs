//! Lets a derive name a private type in the impl of a public one.

/// Holds for every type, with itself as `Type`.
pub trait Same {
    /// `Self`.
    type Type;
}

impl<T> Same for T {
    type Type = T;
}

/// A type that belongs to `Self`, and whose impl binds it in a `where` clause, by [`Same`].
pub trait Concealed<Slot> {
    /// The type, which may be private.
    type Type;
}
