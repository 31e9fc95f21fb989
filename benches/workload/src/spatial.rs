//! The rows for neighbour search. Each step rebuilds an index of moved points, and searches it.
//!
//! Coordinates are multiples of 1/256, so that nearby distances are exact in every library.

use std::array::from_fn;

use crate::digest::mix;
use crate::route::{Case, Route};
use crate::rows::Stepping::Reset;
use crate::rows::Target::Beat;
use crate::rows::{Row, rows};

rows! {
    SPATIAL:
    RADIUS_2K "spatial-radius-2k", 2000, Reset, Beat(1.0),
        "all within a radius of each of 2k points, 2D";
    RADIUS "spatial-radius", 100_000, Reset, Beat(1.0),
        "the same, 100k";
    CLUSTERED "spatial-clustered", 100_000, Reset, Beat(1.0),
        "the same, in 20 clusters with empty space between";
    FAR "spatial-far", 100_000, Reset, Beat(1.0),
        "the same, with one point in 100 up to 10^18 away";
    RADIUS_3D "spatial-radius-3d", 100_000, Reset, Beat(1.0),
        "all within a radius of each of 100k points, 3D";
    NEAREST "spatial-nearest", 100_000, Reset, Beat(1.0),
        "the nearest 8 to each of 100k points, 2D";
    NEAREST_3D "spatial-nearest-3d", 100_000, Reset, Beat(1.0),
        "the same, 3D";
    PAIRS "spatial-pairs", 100_000, Reset, Beat(1.0),
        "overlapping pairs among 100k boxes, 2D";
    MIXED "spatial-mixed", 100_000, Reset, Beat(1.0),
        "the same, with one box in 1,000 a hundred times as wide";
}

/// The 2D rows that search by [`REACH`].
pub static BY_RADIUS: [&Row; 4] = [&RADIUS_2K, &RADIUS, &CLUSTERED, &FAR];

/// A radius that holds about 7 points in two dimensions, and 14 in three.
pub const REACH: f32 = 1.5;

/// How many points a search for the nearest finds.
pub const K: usize = 8;

/// The half width of box number `i` of a row.
pub fn half_width(row: &Row, i: usize) -> f32 {
    let is_large = row.id == MIXED.id && i.is_multiple_of(1000);
    (32 + mix(i as u64) % 64) as f32 / 256.0 * if is_large { 100.0 } else { 1.0 }
}

/// Where point number `i` of a row is in this frame. There is about one to a unit of space.
fn place<const N: usize>(row: &Row, i: usize, frame: u64) -> [f32; N] {
    let random = |what: u64, axis: usize| mix(mix(i as u64 * 3 + axis as u64) ^ what);
    let clusters = if row.id == CLUSTERED.id { 20 } else { 1 };
    let side = (1..).find(|side: &u64| side.pow(N as u32) * clusters >= row.count as u64).unwrap();
    from_fn(|axis| {
        if row.id == FAR.id && i.is_multiple_of(100) {
            return (random(0, axis) as i64 >> (4 + i / 100 % 40)) as f32;
        }
        let corner = mix(i as u64 % clusters * 3 + axis as u64) % 30_000 * (clusters - 1).min(1);
        (corner * 256 + random(0, axis) % (side * 256) + random(frame + 1, axis) % 64) as f32
            / 256.0
    })
}

/// A route on which `shift` hands the library each frame's points, and `search` is timed. That
/// gives the number of points or pairs found, or the sum of the bits of the squared distances.
pub fn route<const N: usize, S: 'static>(
    row: &'static Row,
    name: &'static str,
    shift: fn(&mut Option<S>, &'static Row, &[[f32; N]]),
    search: fn(&mut S) -> u64,
) -> Route {
    Route::new(row, name, move || {
        let frames = [0, 1].map(|frame| (0..row.count).map(|i| place(row, i, frame)).collect());
        Moving { row, frames, state: None, shift, search }
    })
}

/// The `shift` of a library that takes its points from a `Vec`.
pub fn copy_points<const N: usize>(to: &mut Option<Vec<[f32; N]>>, _: &Row, points: &[[f32; N]]) {
    *to = Some(points.to_vec());
}

struct Moving<const N: usize, S> {
    row: &'static Row,
    frames: [Vec<[f32; N]>; 2],
    state: Option<S>,
    shift: fn(&mut Option<S>, &'static Row, &[[f32; N]]),
    search: fn(&mut S) -> u64,
}

impl<const N: usize, S> Case for Moving<N, S> {
    fn reset(&mut self) {
        self.frames.swap(0, 1);
        (self.shift)(&mut self.state, self.row, &self.frames[0]);
    }

    fn step(&mut self) {
        std::hint::black_box((self.search)(self.state.as_mut().unwrap()));
    }

    fn checksum(&mut self) -> u64 {
        let mut found = || {
            self.reset();
            (self.search)(self.state.as_mut().unwrap())
        };
        found() + found()
    }
}
