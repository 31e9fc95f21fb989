//! The [`World`], which joins Shoal's layers.
//!
//! ```
//! use shoal_macros::Component;
//! use shoal_reg::World;
//!
//! #[derive(Component)]
//! struct Heat(f32);
//!
//! let mut world = World::new();
//! world.spawn_batch([Heat(10.0), Heat(200.0)]);
//! world.select::<()>().matching::<&Heat>(|heat| heat.0 > 100.0).despawn();
//! assert_eq!(world.query::<&Heat>().count(), 1);
//! ```

mod batch;
mod by_id;
mod entities;
mod select;
mod world;

pub use batch::{Factory, Spawned};
pub use select::Select;
pub use world::World;
