//! The values that entities start with, as pure functions of their number.

use crate::V3;
use crate::digest::mix;

/// The value of the component that the add and remove rows attach.
pub const EXTRA: V3 = [1.0, 2.0, 3.0];

/// The position of entity `i`.
pub fn pos(i: usize) -> V3 {
    vector(i, 0)
}

/// The velocity of entity `i`.
pub fn vel(i: usize) -> V3 {
    vector(i, 1)
}

/// The acceleration of entity `i`.
pub fn acc(i: usize) -> V3 {
    vector(i, 2)
}

/// The rotation of entity `i`.
pub fn rot(i: usize) -> V3 {
    vector(i, 3)
}

/// Each lane lies in `-8.0..8.0`.
fn vector(i: usize, column: u64) -> V3 {
    let bits = mix(i as u64 * 4 + column);
    [0, 16, 32].map(|shift| f32::from((bits >> shift) as i16) / 4096.0)
}

/// The input of the spawn rows, made beforehand so that making it is not timed.
#[derive(Clone, Default)]
pub struct Columns {
    pub pos: Vec<V3>,
    pub vel: Vec<V3>,
    pub acc: Vec<V3>,
    pub rot: Vec<V3>,
}

impl Columns {
    /// The values of entities `0..count`.
    pub fn new(count: usize) -> Self {
        let [pos, vel, acc, rot] =
            [pos, vel, acc, rot].map(|value| (0..count).map(value).collect());
        Self { pos, vel, acc, rot }
    }

    /// The same values, entity by entity.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (V3, V3, V3, V3)> + Clone {
        let zipped = self.pos.iter().zip(&self.vel).zip(&self.acc).zip(&self.rot);
        zipped.map(|(((pos, vel), acc), rot)| (*pos, *vel, *acc, *rot))
    }
}

/// Puts `items` in the random order that `seed` stands for.
pub fn shuffle<T>(items: &mut [T], seed: u64) {
    fastrand::Rng::with_seed(seed).shuffle(items);
}

/// The numbers of the one entity in a thousand that the change detection row writes.
pub fn written(count: usize) -> Vec<usize> {
    let mut all: Vec<usize> = (0..count).collect();
    shuffle(&mut all, 0);
    all[..count / 1000].to_vec()
}
