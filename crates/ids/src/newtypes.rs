//! Indexes into a store's lists, each with a type of its own.

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// Wraps a position in the owner's list.
            #[inline]
            pub const fn new(index: u32) -> Self {
                Self(index)
            }

            /// The position in the owner's list.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type! {
    /// A component type within one registry. It follows registration order, so never store it.
    ComponentId
}
index_type! {
    /// An archetype's table within one store.
    TableId
}
index_type! {
    /// A chunk of rows within one store.
    ChunkId
}

impl ComponentId {
    /// Stands for a type that is not registered, and so is on no entity.
    #[doc(hidden)]
    pub const UNREGISTERED: Self = Self(u32::MAX);
}
