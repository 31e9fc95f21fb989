//! The resource through which a step gets its players' inputs.

use std::ops::{Deref, DerefMut};

use shoal_reg::Resource;

/// Each player's input for the step that is running, as a slice by the player's number.
///
/// A [`History`](crate::History), a session or a playback sets it before each step. It is
/// transient, so snapshots, saves and fingerprints leave it out. It does not say whether an input is
/// a guess, since peers differ in that.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*, shoal_rollback::*};
/// # #[derive(Resource, Clone)] struct Score(u32);
/// let mut app = App::new();
/// app.add_systems(FixedUpdate, |taps: Res<Inputs<u32>>, mut score: ResMut<Score>| {
///     score.0 += taps.iter().sum::<u32>();
/// });
/// app.insert_resource(Score(0)).insert_resource(Inputs::from([1u32, 2])).step()?;
/// assert_eq!(app.world().resource::<Score>().0, 3);
/// # Ok::<(), AppError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs<T> {
    values: Vec<T>,
    /// The players who have left, in rising order.
    disconnected: Vec<usize>,
}

impl<T> Inputs<T> {
    /// Whether the player takes part in this step. The input of one who has left is a default.
    pub fn is_connected(&self, player: usize) -> bool {
        player < self.values.len() && !self.disconnected.contains(&player)
    }

    /// Marks a player as having left.
    ///
    /// ```
    /// let mut inputs = shoal_rollback::Inputs::from([1, 0]);
    /// inputs.disconnect(1);
    /// assert!(inputs.is_connected(0) && !inputs.is_connected(1));
    /// ```
    pub fn disconnect(&mut self, player: usize) {
        if let Err(place) = self.disconnected.binary_search(&player) {
            self.disconnected.insert(place, player);
        }
    }
}

/// No players.
impl<T> Default for Inputs<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Inputs<T> {
    fn from(values: Vec<T>) -> Self {
        Self { values, disconnected: Vec::new() }
    }
}

impl<T, const N: usize> From<[T; N]> for Inputs<T> {
    fn from(values: [T; N]) -> Self {
        Vec::from(values).into()
    }
}

impl<T> Deref for Inputs<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T> DerefMut for Inputs<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<T: Send + Sync + 'static> Resource for Inputs<T> {
    const TRANSIENT: bool = true;
}
