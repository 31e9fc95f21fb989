//! Sets up and checks the rows that join three links, by a query that is written as text.

use std::collections::HashMap;
use std::hint::black_box;

use crate::digest::{Digest, mix};
use crate::route::{Case, Route};
use crate::rows::{JOIN_CROWDED, JOIN_SCATTERED};

const FACTIONS: usize = 32;

/// Entities by number, and links as the numbers of their source and target.
pub struct Galaxy {
    /// The ships come first, then the planets, then the factions.
    pub entities: usize,
    pub ships: usize,
    /// From each ship to one planet.
    pub docked_at: Vec<[usize; 2]>,
    /// From each planet to one faction.
    pub ruled_by: Vec<[usize; 2]>,
    /// From each faction to no other, one or two.
    pub at_war: Vec<[usize; 2]>,
}

impl Galaxy {
    fn new(ships: usize, planets: usize) -> Self {
        let (first_faction, entities) = (ships + planets, ships + planets + FACTIONS);
        let pick = |seed: usize, count: usize| (mix(seed as u64) % count as u64) as usize;
        let wars = |faction: usize| {
            let enemy = move |nth| first_faction + (faction + nth) % FACTIONS;
            (1..=faction % 3).map(move |nth| [first_faction + faction, enemy(nth)])
        };
        Self {
            entities,
            ships,
            docked_at: (0..ships).map(|ship| [ship, ships + pick(ship, planets)]).collect(),
            ruled_by: (ships..first_faction)
                .map(|it| [it, first_faction + pick(it, FACTIONS)])
                .collect(),
            at_war: (0..FACTIONS).flat_map(wars).collect(),
        }
    }
}

/// A world that holds a [`Galaxy`], and a compiled query of it.
pub trait Join: 'static {
    /// The id of each entity, by its number.
    fn ids(&self) -> Vec<u64>;

    /// Visits each ship with its planet, that planet's faction, and each enemy of the faction.
    fn for_each(&mut self, visit: impl FnMut([u64; 4]));
}

/// The two join rows.
pub fn routes<J: Join>(
    name: &'static str,
    open: impl Fn(&Galaxy) -> J + Copy + 'static,
) -> [Route; 2] {
    [(&JOIN_CROWDED, 100), (&JOIN_SCATTERED, 5)].map(|(row, per_planet)| {
        Route::new(row, name, move || {
            JoinCase(open(&Galaxy::new(row.count, row.count / per_planet)))
        })
    })
}

struct JoinCase<J>(J);

impl<J: Join> Case for JoinCase<J> {
    fn step(&mut self) {
        let mut sum = 0_u64;
        self.0.for_each(|[ship, planet, faction, enemy]| {
            sum = sum.wrapping_add(ship ^ planet ^ faction ^ enemy);
        });
        black_box(sum);
    }

    fn checksum(&mut self) -> u64 {
        let numbers: HashMap<u64, u64> = self.0.ids().into_iter().zip(0..).collect();
        let mut digest = Digest::default();
        self.0.for_each(|row| {
            digest.add_bits(row.iter().fold(0, |hash, id| mix(hash ^ numbers[id])))
        });
        digest.finish()
    }
}
