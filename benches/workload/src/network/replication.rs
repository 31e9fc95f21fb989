//! Sets up and checks the rows for a server that shows its world to clients.
//!
//! Packets are handed over in memory. None is lost, and each is acknowledged before the next tick.

use super::{BYTES, BYTES_QUANTISED, CLIENT, SERVER_IDLE, SERVER_MOVED, SERVER_ROOMS};
use crate::V3;
use crate::digest::Digest;
use crate::kernel::advance;
use crate::rollback::{Visit, digest_units, unit};
use crate::route::{Case, Route};

/// The spacing of quantised positions.
pub const PRECISION: f32 = 0.01;

const UNITS: usize = 20_000;
const ROOMS: usize = 5;
/// Every entity whose number is a multiple of this moves, so that no page is spared.
const MOVER_SPACING: usize = 10;
/// The ticks over which bytes are averaged.
const WEIGHED_TICKS: u64 = 60;

/// What a row asks of a library.
#[derive(Clone, Copy)]
pub struct Setup {
    /// How many [`unit`]s the server has. All four of their components are replicated.
    pub units: usize,
    pub clients: usize,
    /// Whether a client sees only the entities of its own room.
    pub has_rooms: bool,
    /// Whether positions may be rounded to multiples of [`PRECISION`].
    pub is_quantised: bool,
}

/// The room of entity `i`. Rooms are interleaved, and a tenth of each moves.
pub fn room_of_unit(i: usize) -> usize {
    i / MOVER_SPACING % ROOMS
}

/// The room that a client is in.
pub fn room_of_client(client: usize) -> usize {
    client % ROOMS
}

/// A server and its clients, with packets of at most 1,200 bytes and no other budget.
pub trait Replication: 'static {
    /// Spawns the entities and connects the clients. Ticks follow until the clients have it all.
    fn new(setup: Setup) -> Self;

    /// Writes the position of entity `i` on the server.
    fn set_position(&mut self, i: usize, pos: V3);

    /// One tick of the server: it reads the clients' packets, and makes its own.
    fn serve(&mut self);

    /// Hands over all packets that wait, in both directions, without reading them. It returns the
    /// bytes that went to clients.
    fn exchange(&mut self) -> usize;

    /// One tick of a client: it applies the server's packets to its world, and makes its own.
    fn apply(&mut self, client: usize);

    /// Calls `visit` with the four values of every entity that a client has.
    fn units(&mut self, client: usize, visit: Visit<'_>);
}

/// The rows for the server, for a client and for bytes.
pub fn routes<R: Replication>(name: &'static str) -> Vec<Route> {
    let many = Setup { units: UNITS, clients: 16, has_rooms: false, is_quantised: false };
    let one = Setup { clients: 1, ..many };
    let serving = [
        (&SERVER_MOVED, many, true),
        (&SERVER_IDLE, many, false),
        (&SERVER_ROOMS, Setup { has_rooms: true, ..many }, true),
    ];
    let mut routes = Vec::from(serving.map(|(row, setup, moves)| {
        Route::new(row, name, move || Serving { game: Game::<R>::new(setup), moves })
    }));
    routes.push(Route::new(&CLIENT, name, move || Applying(Game::<R>::new(one))));
    routes.extend([(&BYTES, false), (&BYTES_QUANTISED, true)].map(|(row, is_quantised)| {
        Route::weighed(row, name, move || Game::<R>::new(Setup { is_quantised, ..one }).weigh())
    }));
    routes
}

/// A library's server and clients, beside the values that they should have.
struct Game<R> {
    library: R,
    setup: Setup,
    units: Vec<(V3, V3, u32, u8)>,
}

impl<R: Replication> Game<R> {
    fn new(setup: Setup) -> Self {
        let units = (0..setup.units).map(unit).collect();
        let mut game = Self { library: R::new(setup), setup, units };
        // A library may spread the first state over many ticks.
        let has_joined = (0..1000).any(|_| {
            game.tick();
            game.clients_agree()
        });
        assert!(has_joined, "the clients never got the server's world");
        (0..4).for_each(|_| _ = game.tick());
        game
    }

    fn move_units(&mut self) {
        for (i, (pos, vel, ..)) in self.units.iter_mut().enumerate().step_by(MOVER_SPACING) {
            advance(pos, vel);
            self.library.set_position(i, *pos);
        }
    }

    fn tick(&mut self) -> usize {
        self.library.serve();
        self.deliver()
    }

    /// Has the clients apply what the server made, and brings their answers back.
    fn deliver(&mut self) -> usize {
        let bytes = self.library.exchange();
        (0..self.setup.clients).for_each(|client| self.library.apply(client));
        bytes + self.library.exchange()
    }

    fn clients_agree(&mut self) -> bool {
        let Setup { has_rooms, is_quantised, clients, .. } = self.setup;
        let tolerance = if is_quantised { PRECISION * 0.51 } else { 0.0 };
        // The values that never change tell the entities apart.
        let key = |&(_, vel, hp, team): &(V3, V3, u32, u8)| (vel.map(f32::to_bits), hp, team);
        (0..clients).all(|client| {
            let sees = |&i: &usize| !has_rooms || room_of_unit(i) == room_of_client(client);
            let mut wanted: Vec<_> =
                (0..self.units.len()).filter(sees).map(|i| self.units[i]).collect();
            let mut found = Vec::new();
            self.library.units(client, &mut |pos, vel, hp, team| found.push((pos, vel, hp, team)));
            wanted.sort_unstable_by_key(key);
            found.sort_unstable_by_key(key);
            let is_near = |a: V3, b: V3| (0..3).all(|lane| (a[lane] - b[lane]).abs() <= tolerance);
            wanted.len() == found.len()
                && wanted.iter().zip(&found).all(|(a, b)| key(a) == key(b) && is_near(a.0, b.0))
        })
    }

    /// The bytes of one tick, on average.
    fn weigh(mut self) -> u64 {
        let tick = |_| {
            self.move_units();
            let bytes = self.tick() as u64;
            assert!(self.clients_agree(), "a client fell behind the server");
            bytes
        };
        (0..WEIGHED_TICKS).map(tick).sum::<u64>() / WEIGHED_TICKS
    }

    /// Libraries take different numbers of ticks, so the movers go back to their start first.
    fn checksum(&mut self) -> u64 {
        self.deliver();
        assert!(self.clients_agree(), "a client fell behind the server");
        self.units = (0..self.setup.units).map(unit).collect();
        self.move_units();
        self.tick();
        let mut digest = Digest::default();
        for client in 0..self.setup.clients {
            digest.add_bits(digest_units(|visit| self.library.units(client, visit)));
        }
        digest.finish()
    }
}

struct Serving<R> {
    game: Game<R>,
    moves: bool,
}

impl<R: Replication> Case for Serving<R> {
    fn reset(&mut self) {
        self.game.deliver();
        if self.moves {
            self.game.move_units();
        }
    }

    fn step(&mut self) {
        self.game.library.serve();
    }

    fn checksum(&mut self) -> u64 {
        self.game.checksum()
    }
}

struct Applying<R>(Game<R>);

impl<R: Replication> Case for Applying<R> {
    fn reset(&mut self) {
        self.0.library.exchange();
        self.0.move_units();
        self.0.library.serve();
        self.0.library.exchange();
    }

    fn step(&mut self) {
        self.0.library.apply(0);
    }

    fn checksum(&mut self) -> u64 {
        self.0.checksum()
    }
}
