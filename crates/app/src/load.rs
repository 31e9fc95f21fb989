//! Loading a save into an app, whose plugins must have made the types known.

use std::io::Read;
use std::path::Path;

use shoal_persist::LoadReport;

use crate::{App, AppError};

impl App {
    /// Builds the app, and [loads](shoal_reg::World::load) a save of `app.world()` into it.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*};
    /// #[derive(Resource, Default, serde::Serialize, serde::Deserialize)]
    /// #[resource(save)]
    /// struct Day(u32);
    ///
    /// fn calendar(app: &mut App) {
    ///     app.init_resource::<Day>().add_systems(FixedUpdate, |mut day: ResMut<Day>| day.0 += 1);
    /// }
    ///
    /// let (mut old, mut new, mut file) = (App::new(), App::new(), Vec::new());
    /// old.add_plugins(calendar).step()?;
    /// old.world().save(&mut file)?;
    /// new.add_plugins(calendar).load(&file[..])?;
    /// assert_eq!(new.world().resource::<Day>().0, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&mut self, input: impl Read) -> Result<LoadReport, AppError> {
        self.build()?;
        self.world.load(input).map_err(AppError::Load)
    }

    /// [`load`](Self::load), from a file.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<LoadReport, AppError> {
        self.build()?;
        self.world.load_file(path).map_err(AppError::Load)
    }
}
