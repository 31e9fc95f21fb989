//! Sets up and checks the rows for a frame of rollback.

use crate::digest::Digest;
use crate::route::{Case, Route};
use crate::rows::{FRAME_2K, FRAME_100K};
use crate::{V3, data};

/// Entity `i`: a position, a velocity, hit points and a team.
pub fn unit(i: usize) -> (V3, V3, u32, u8) {
    (data::pos(i), data::vel(i), 100 + i as u32 % 900, i as u8 % 4)
}

/// Takes the four values of one entity.
pub type Visit<'a> = &'a mut dyn FnMut(V3, V3, u32, u8);

/// A checksum of the entities that `units` visits.
pub(crate) fn digest_units(units: impl FnOnce(Visit<'_>)) -> u64 {
    let mut digest = Digest::default();
    units(&mut |pos, vel, hp, team| digest.add(&[pos, vel, [hp as f32, team.into(), 0.0]]));
    digest.finish()
}

/// A world of [`unit`]s that can go back to an earlier state, and hash its own.
pub trait Game: 'static {
    type Snapshot;

    fn new(count: usize) -> Self;

    /// Runs [`advance`](crate::kernel::advance) on every entity.
    fn step(&mut self);

    fn snapshot(&mut self) -> Self::Snapshot;

    fn restore(&mut self, snapshot: &Self::Snapshot);

    /// A hash of every entity's handle and four values.
    fn hash(&mut self) -> u64;

    /// Calls `visit` with the four values of every entity.
    fn units(&mut self, visit: Visit<'_>);
}

/// The rows for a frame.
pub fn frame_routes<G: Game>(name: &'static str) -> [Route; 2] {
    [&FRAME_2K, &FRAME_100K].map(|row| {
        Route::new(row, name, move || {
            let mut game = G::new(row.count);
            let (confirmed, first_hash) = (game.snapshot(), game.hash());
            Frame { game, confirmed, latest: None, hashes: [first_hash; 2] }
        })
    })
}

struct Frame<G: Game> {
    game: G,
    confirmed: G::Snapshot,
    /// Each frame drops the snapshot of the one before, as a ring of them would.
    latest: Option<G::Snapshot>,
    /// Of the confirmed state, and of the latest.
    hashes: [u64; 2],
}

impl<G: Game> Case for Frame<G> {
    fn step(&mut self) {
        self.game.restore(&self.confirmed);
        (0..8).for_each(|_| self.game.step());
        self.latest = Some(self.game.snapshot());
        self.hashes[1] = self.game.hash();
    }

    fn checksum(&mut self) -> u64 {
        // The libraries' hashes differ, so each is checked to follow its own state.
        self.step();
        assert_ne!(self.hashes[0], self.hashes[1]);
        for (snapshot, hash) in
            [Some(&self.confirmed), self.latest.as_ref()].into_iter().flatten().zip(self.hashes)
        {
            self.game.restore(snapshot);
            assert_eq!(self.game.hash(), hash);
        }
        digest_units(|visit| self.game.units(visit))
    }
}
