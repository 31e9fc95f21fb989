//! Sets up, resets and checks the rows for components of other sizes, and with destructors.

use std::sync::LazyLock;

use crate::data;
use crate::digest::{Digest, mix};
use crate::route::{Case, Route};
use crate::rows::{Row, Stepping, Target};

/// A world whose entities have two components that wrap a `P`, and sometimes a third.
pub trait Holder<P: Payload>: 'static {
    type Id: Copy;

    fn new() -> Self;

    /// Spawns an entity for each pair, in one batch, and appends the ids.
    fn spawn(&mut self, pairs: impl ExactSizeIterator<Item = (P, P)>, ids: &mut Vec<Self::Id>);

    /// Has every first component [`absorb`](Payload::absorb) the second.
    fn update(&mut self);

    fn add(&mut self, id: Self::Id, third: P);

    fn remove(&mut self, id: Self::Id);

    fn add_to_all(&mut self, third: &P);

    fn remove_from_all(&mut self);

    fn despawn(&mut self, id: Self::Id);

    /// Ends a step, for a library whose logs would otherwise grow for ever.
    fn end_frame(&mut self) {}

    /// Visits every component of every entity.
    fn visit(&mut self, visit: impl FnMut(&P));
}

/// What a component holds.
pub trait Payload: Clone + Send + Sync + 'static {
    fn new(i: usize) -> Self;

    fn absorb(&mut self, other: &Self);

    fn bits(&self) -> u64;
}

/// Every `size-*` route of a library, given its generic [`Holder`].
#[macro_export]
macro_rules! size_routes {
    ($holder:ident) => {
        $crate::size_routes!($holder: 0 u8, 1 [f32; 1], 2 [f32; 16], 3 [f32; 50], 4 Box<u8>)
    };
    ($holder:ident: $($kind:literal $payload:ty),+) => {
        [$($crate::sizes::routes::<$payload, $holder<$payload>>($kind)),+]
            .into_iter()
            .flatten()
            .collect()
    };
}

/// The ids and titles of the payloads, in the order of [`size_routes`].
const KINDS: [(&str, &str); 5] = [
    ("1b", "1 byte"),
    ("4b", "4 bytes"),
    ("64b", "64 bytes"),
    ("200b", "200 bytes"),
    ("drop", "a `Box`"),
];

const OPERATIONS: [(Timed, &str, &str, Stepping); 5] = [
    (Timed::Update, "update", "iterate", Stepping::Cumulative),
    (Timed::Spawn, "batch", "batch spawn", Stepping::Reset),
    (Timed::Toggle, "toggle", "add then remove one by one", Stepping::Repeated),
    (Timed::Bulk, "bulk", "add to all, then remove", Stepping::Repeated),
    (Timed::Despawn, "despawn", "despawn one by one", Stepping::Reset),
];

const COUNT: usize = 10_000;

pub(crate) static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows_of = |(kind, payload): (&str, &str)| {
        OPERATIONS.map(|(_, name, title, stepping)| {
            let id = &*format!("size-{kind}-{name}").leak();
            let title = format!("components of {payload}: {title}, 10k").leak();
            Row { id, base: id, title, count: COUNT, stepping, target: Target::Beat(1.0) }
        })
    };
    KINDS.into_iter().flat_map(rows_of).collect()
});

/// The routes for payload number `kind`.
pub fn routes<P: Payload, H: Holder<P>>(kind: usize) -> Vec<Route> {
    let rows = ROWS[kind * OPERATIONS.len()..].iter().zip(OPERATIONS);
    let route =
        |(row, (timed, name, _, _))| Route::new(row, name, move || Held::<P, H>::new(timed));
    rows.map(route).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Timed {
    Update,
    Spawn,
    Toggle,
    Bulk,
    Despawn,
}

struct Held<P: Payload, H: Holder<P>> {
    world: H,
    ids: Vec<H::Id>,
    input: Vec<(P, P)>,
    third: P,
    timed: Timed,
}

impl<P: Payload, H: Holder<P>> Held<P, H> {
    fn new(timed: Timed) -> Self {
        let input = (0..COUNT).map(|i| (P::new(i), P::new(COUNT + i))).collect();
        let mut case = Self { world: H::new(), ids: Vec::new(), input, third: P::new(0), timed };
        if timed != Timed::Despawn {
            case.spawn();
        }
        case
    }

    fn spawn(&mut self) {
        self.world.spawn(self.input.iter().cloned(), &mut self.ids);
    }

    fn despawn(&mut self) {
        self.ids.drain(..).for_each(|id| self.world.despawn(id));
    }

    fn add(&mut self) {
        match self.timed {
            Timed::Toggle => self.ids.iter().for_each(|&id| self.world.add(id, self.third.clone())),
            _ => self.world.add_to_all(&self.third),
        }
    }
}

impl<P: Payload, H: Holder<P>> Case for Held<P, H> {
    fn reset(&mut self) {
        if self.timed == Timed::Spawn {
            self.despawn();
        } else {
            self.spawn();
            data::shuffle(&mut self.ids, 0);
        }
    }

    fn step(&mut self) {
        match self.timed {
            Timed::Update => self.world.update(),
            Timed::Spawn => self.spawn(),
            Timed::Toggle => {
                self.add();
                self.ids.iter().for_each(|&id| self.world.remove(id));
            }
            Timed::Bulk => {
                self.add();
                self.world.remove_from_all();
            }
            Timed::Despawn => self.despawn(),
        }
        self.world.end_frame();
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        self.world.visit(|value| digest.add_bits(value.bits()));
        self.add();
        self.world.visit(|value| digest.add_bits(value.bits()));
        digest.finish()
    }
}

impl Payload for u8 {
    fn new(i: usize) -> Self {
        mix(i as u64) as u8
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self) {
        *self = self.wrapping_add(*other);
    }

    fn bits(&self) -> u64 {
        u64::from(*self)
    }
}

impl<const N: usize> Payload for [f32; N] {
    fn new(i: usize) -> Self {
        std::array::from_fn(|lane| data::pos(i * N + lane)[0])
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self) {
        self.iter_mut().zip(other).for_each(|(lane, other)| *lane += other);
    }

    fn bits(&self) -> u64 {
        self.iter().fold(0, |hash, lane| mix(hash ^ u64::from(lane.to_bits())))
    }
}

impl Payload for Box<u8> {
    fn new(i: usize) -> Self {
        Box::new(u8::new(i))
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self) {
        u8::absorb(self, other);
    }

    fn bits(&self) -> u64 {
        u8::bits(self)
    }
}
