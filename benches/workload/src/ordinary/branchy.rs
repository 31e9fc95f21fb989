//! The rules of the branchy game: what each of its seven systems does to one entity.

use crate::digest::mix;
use crate::{V3, data};

/// Every entity's life and death.
#[derive(Clone, Copy)]
pub struct Health {
    pub now: i32,
    pub max: i32,
    pub dead_for: i32,
}

/// What an entity that fights has.
#[derive(Clone, Copy)]
pub struct Arms {
    pub attack: i32,
    pub defence: i32,
}

/// What an entity that wanders has.
#[derive(Clone, Copy)]
pub struct Mind {
    pub dice: u32,
    pub patience: u32,
}

/// An entity's parts. The six archetypes differ in which of the last three they have.
pub struct Parts {
    pub pos: V3,
    pub health: Health,
    pub vel: Option<V3>,
    pub arms: Option<Arms>,
    pub mind: Option<Mind>,
}

/// The parts of entity `i`.
pub fn parts(i: usize) -> Parts {
    let (dice, kinds) = (mix(i as u64) as u32, [1, 2, 3, 5, 6, 7][i % 6]);
    let max = 50 + (dice % 200) as i32;
    let arms = Arms { attack: (dice >> 8) as i32 % 8, defence: (dice >> 16) as i32 % 4 };
    Parts {
        pos: data::pos(i),
        health: Health { now: 1 + (dice >> 4) as i32 % max, max, dead_for: 0 },
        vel: (kinds & 1 != 0).then(|| data::vel(i)),
        arms: (kinds & 2 != 0).then_some(arms),
        mind: (kinds & 4 != 0).then_some(Mind { dice: dice | 1, patience: dice % 10 }),
    }
}

/// Turns an entity back at the walls.
#[inline(always)]
pub fn bounce(pos: &V3, vel: &mut V3) {
    for axis in 0..3 {
        if pos[axis].abs() > 9.0 && pos[axis] * vel[axis] > 0.0 {
            vel[axis] = -vel[axis];
        }
    }
}

/// Rolls the entity's dice when its patience has run out.
#[inline(always)]
pub fn think(mind: &mut Mind) {
    if mind.patience == 0 {
        mind.dice = mind.dice.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        mind.patience = 10;
    }
    mind.patience -= 1;
}

/// Picks a new direction after each roll.
#[inline(always)]
pub fn wander(mind: &Mind, vel: &mut V3) {
    if mind.patience == 9 {
        vel[(mind.dice >> 20) as usize % 3] = (mind.dice >> 28) as f32 - 7.5;
    }
}

/// Hurts the living.
#[inline(always)]
pub fn fight(arms: &Arms, health: &mut Health) {
    if health.now > 0 && arms.attack > arms.defence {
        health.now = (health.now - (arms.attack - arms.defence)).max(0);
    }
}

/// Brings the dead back after a while.
#[inline(always)]
pub fn revive(health: &mut Health) {
    if health.now == 0 {
        health.dead_for += 1;
        if health.dead_for == 5 {
            (health.now, health.dead_for) = (health.max, 0);
        }
    }
}

/// Picks the character that shows an entity.
#[inline(always)]
pub fn dress(health: &Health, arms: Option<&Arms>, sprite: &mut u8) {
    *sprite = match arms {
        _ if health.now == 0 => b'+',
        Some(arms) if arms.attack > 5 => b'K',
        Some(_) => b'k',
        None => b'@',
    };
}

/// What the checksum sees of an entity.
pub fn summary(pos: &V3, health: &Health, sprite: u8) -> [V3; 2] {
    [*pos, [health.now as f32, health.dead_for as f32, sprite.into()]]
}
