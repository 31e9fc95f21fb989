//! The index against brute force, and in a world.

mod brute_force;
mod in_a_world;
