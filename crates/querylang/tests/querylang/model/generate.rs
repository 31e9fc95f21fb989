//! Random edits and random queries.

use fastrand::Rng;
use shoal_ids::Entity;
use shoal_reg::{Disabled, Name, World};

use super::query::{Query, Subject, Term};
use crate::game::*;

fn pick<T: Copy>(options: &[T], rng: &mut Rng) -> T {
    options[rng.usize(..options.len())]
}

/// Keeps about six entities alive. `handles` also holds those that have died.
pub(super) fn edit(world: &mut World, handles: &mut Vec<Entity>, edits: usize, rng: &mut Rng) {
    for _ in 0..edits {
        while world.len() < 6 {
            handles.push(world.spawn(()));
        }
        let alive = Vec::from_iter(handles.iter().copied().filter(|&it| world.contains(it)));
        let (a, b) = (pick(&alive, rng), pick(&alive, rng));
        let modes = [Mode::Idle, Mode::Fleeing, Mode::Moving { speed: rng.u8(..2) }];
        match rng.u8(..40) {
            0 => world.despawn(a).unwrap(),
            1 => world.insert(a, Disabled).unwrap(),
            2..4 => _ = (world.remove::<Disabled>(a), world.remove::<Hp>(b)),
            4..7 => world.insert(a, Ship).unwrap(),
            7..9 => world.insert(a, Docked).unwrap(),
            9..15 => world.insert(a, Hp { now: rng.i32(0..3), max: rng.i32(0..3) }).unwrap(),
            15..18 => world.insert(a, pick(&modes, rng)).unwrap(),
            18..21 => world.insert(a, Target((rng.u8(..4) > 0).then_some(b))).unwrap(),
            21..26 => world.insert(a, Name::new(pick(&["x", "y", "xy"], rng))).unwrap(),
            // Few owners, so that plans come to share the work on each.
            26..29 => world.link(a, alive[rng.usize(..2)], OwnedBy).unwrap(),
            29..31 => world.link(a, b, AtWar).unwrap(),
            31..36 => world.link(a, b, Owes { amount: rng.i32(0..3) }).unwrap(),
            // A cycle is refused, and leaves the world as it was.
            _ => _ = world.set_parent(a, b),
        }
    }
}

pub(super) fn query(handles: &[Entity], rng: &mut Rng) -> Query {
    let mut generator = Generator { handles, rng };
    let required = generator.terms(3, 2);
    let optional = (0..pick(&[0, 0, 1, 2], generator.rng)).map(|_| generator.terms(2, 1)).collect();
    let limit = (rng.u8(..4) == 0).then(|| rng.usize(1..9));
    let mut query = Query { required, optional, order: Vec::new(), limit };
    let keys = query
        .columns()
        .into_iter()
        .map(|variable| (rng.u8(..4) == 0).then(|| (variable, rng.bool())));
    query.order = keys.flatten().collect();
    query.order.reverse();
    query
}

struct Generator<'a> {
    handles: &'a [Entity],
    rng: &'a mut Rng,
}

impl Generator<'_> {
    fn terms(&mut self, most: usize, depth: usize) -> Vec<Term> {
        (0..self.rng.usize(1..=most)).map(|_| self.term(depth)).collect()
    }

    fn term(&mut self, depth: usize) -> Term {
        let (a, b, variable) = (self.subject(), self.subject(), self.variable());
        // A comparison has no spelling for `_`.
        let named = if let Subject::Wildcard = b { Subject::Variable(1) } else { b };
        let rng = &mut *self.rng;
        let component = pick(&["Ship", "Ship", "Docked", "Hp", "Mode", "Name"], rng);
        let link = pick(&["OwnedBy", "AtWar", "Owes", "ChildOf"], rng);
        let (operator, number) =
            (pick(&["==", "==", "!=", "<", "<=", ">", ">="], rng), rng.i32(0..3));
        match rng.u8(..if depth > 0 { 42 } else { 30 }) {
            0..6 => Term::Has(component, a),
            6 => Term::Has("Disabled", a),
            7..13 => Term::Link(link, "", a, b),
            13..16 => Term::Link(link, pick(&["+", "*"], rng), a, b),
            16 => Term::Link("*", pick(&["", "", "+"], rng), a, b),
            17..19 => Term::Up(component, link, a, b),
            19..22 => Term::HpIs(a, operator, number),
            22 => Term::HpAgainst(a, operator, b),
            23 => Term::ModeIs(a, pick(&["Idle", "Moving"], rng)),
            24 => Term::Owes(a, b, operator, number),
            25..27 => Term::Targets(a, named),
            27 => Term::Is(variable, true, named),
            // `!=` with a name is spelt as a `!`, which the next arms cover.
            28 if !matches!(named, Subject::Name(_)) => Term::Is(variable, false, named),
            28..30 => Term::NameStartsWith(variable, "x"),
            30..36 => Term::Not(self.terms(2, depth - 1)),
            _ => Term::Any((0..self.rng.usize(2..=3)).map(|_| self.terms(2, depth - 1)).collect()),
        }
    }

    fn variable(&mut self) -> usize {
        pick(&[0, 0, 0, 0, 1, 1, 1, 2, 2, 3], self.rng)
    }

    fn subject(&mut self) -> Subject {
        match self.rng.u8(..14) {
            0 | 1 => Subject::Wildcard,
            2 => Subject::Name(pick(&["x", "y", "x/y"], self.rng)),
            3 => Subject::Handle(pick(self.handles, self.rng)),
            _ => Subject::Variable(self.variable()),
        }
    }
}
