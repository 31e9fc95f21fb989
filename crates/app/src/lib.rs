//! What a whole game is built from: an [`App`] of [`Plugin`]s, [`Phase`]s and scenes, and
//! [`Prefab`]s.
//!
//! ```
//! use std::time::Duration;
//!
//! use shoal_app::{App, Phase, Time};
//! use shoal_macros::Resource;
//! use shoal_reg::{Res, ResMut};
//!
//! #[derive(Resource)]
//! struct Fuel(f32);
//!
//! fn burn(mut fuel: ResMut<Fuel>, time: Res<Time>) {
//!     fuel.0 -= time.delta_secs();
//! }
//!
//! let mut app = App::new();
//! app.set_step(Duration::from_millis(250)).insert_resource(Fuel(10.0));
//! app.add_systems(Phase::FixedUpdate, burn).tick(Duration::from_millis(600))?;
//! assert_eq!(app.world().resource::<Fuel>().0, 9.5);
//! # Ok::<(), shoal_app::AppError>(())
//! ```

#![forbid(unsafe_code)]

mod app;
mod error;
mod instance;
mod phase;
mod plugin;
mod prefab;
mod scene;
mod spawn;
mod time;

pub use app::App;
pub use error::AppError;
pub use instance::{HasSlot, Instance, Slot, Slots};
pub use phase::Phase;
pub use plugin::{Plugin, PluginId, Plugins};
pub use prefab::Prefab;
pub use scene::SceneBuilder;
pub use time::Time;
