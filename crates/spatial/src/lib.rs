#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod aabb;
mod build;
mod curve;
mod grid;
mod index;
mod lanes;
mod nearby;
mod nearest;
mod nearest_few;
mod nearest_many;
mod node;
mod pairs;
mod search;
mod sort;
mod tasks;
mod tree;
mod walk;

pub use aabb::Aabb;
pub use curve::sort_key;
pub use index::SpatialIndex;
pub use nearby::{Bounded, Nearby};
pub use search::Neighbor;
