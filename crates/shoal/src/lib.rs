//! Shoal is an entity component system for games and simulations. Its goals, ranked:
//!
//! 1. **Sound.** No safe call can cause undefined behaviour.
//! 2. **Fast** at iteration, structural change and scheduling.
//! 3. **Deterministic** on any number of threads, after a rollback, and after a save and load.
//! 4. **Small to learn.** A feature costs nothing until it is used.
//!
//! ```
//! use shoal_ecs::prelude::*;
//!
//! #[derive(Component)]
//! struct Pos(f32);
//! #[derive(Component)]
//! struct Vel(f32);
//!
//! let mut world = World::new();
//! let ball = world.spawn((Pos(0.0), Vel(2.0)));
//! world.query_mut::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| pos.0 += vel.0);
//! assert_eq!(world.get::<Pos>(ball).unwrap().0, 2.0);
//! ```

#![forbid(unsafe_code)]

pub use shoal_chunk::RowMask;
pub use shoal_colstore::Mut;
pub use shoal_comp::{
    Bundle, Component, Describe, Descriptor, MapEntities, NameTaken, StorageKind, storage, tracking,
};
pub use shoal_ent::{BundleBuilder, CapacityError, ComponentError, NoSuchEntity, WriteAccess};
pub use shoal_ids::{ComponentId, Entity};
pub use shoal_macros::{Bundle, Component, Fields, MapEntities, QueryData};
pub use shoal_query::{
    Added, Changed, ChunkChanged, ChunkData, ChunkFilter, ChunkIter, DynamicQuery, DynamicRow, Has,
    Iter, Or, PickedRows, Query, QueryData, QueryError, QueryFilter, QueryState, ReadOnlyQueryData,
    ReadQuery, Seeker, SimdLevel, SingleError, Split, Stored, StructuralFilter, With, Without,
};
pub use shoal_reg::{Factory, Select, Spawned, World};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        Added, Bundle, BundleBuilder, Changed, ChunkChanged, Component, Entity, Fields, Has,
        MapEntities, Mut, Or, PickedRows, Query, QueryData, QueryState, ReadQuery, With, Without,
        World,
    };
}

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_query::__private::*;
}

/// Runs the code in the manual's pages as doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*};
    }

    pages! {}
}
