//! One player's copy of the game, which runs ahead on guesses.

use std::collections::VecDeque;

use anyhow::Result;
use shoal_ecs::prelude::*;

use crate::game::{self, Input, Inputs};

pub(crate) struct Peer {
    pub(crate) world: World,
    schedule: Schedule,
    /// By tick and player, as far as they have arrived.
    known: Vec<[Option<Input>; 2]>,
    /// The ticks that were played on guesses, oldest first.
    guessed: VecDeque<Played>,
    /// The checksum after each tick that is sure.
    confirmed: Vec<u64>,
    pub(crate) rollbacks: usize,
    pub(crate) replayed: usize,
}

struct Played {
    before: Snapshot,
    inputs: [Input; 2],
    checksum: u64,
}

impl Peer {
    pub(crate) fn new() -> Self {
        let (world, schedule) = game::start();
        let (known, guessed, confirmed) = Default::default();
        Self { world, schedule, known, guessed, confirmed, rollbacks: 0, replayed: 0 }
    }

    pub(crate) fn learn(&mut self, player: usize, tick: usize, input: Input) {
        self.known.resize(self.known.len().max(tick + 1), [None; 2]);
        self.known[tick][player] = Some(input);
    }

    /// Plays until `ticks` are done, first going back to the earliest wrong guess.
    pub(crate) fn advance_to(&mut self, ticks: usize) -> Result<()> {
        let sure = self.confirmed.len();
        let mut played = self.guessed.iter().zip(sure..);
        if let Some(wrong) = played.position(|(played, tick)| played.inputs != self.guess(tick)) {
            self.world.restore(&self.guessed[wrong].before)?;
            self.rollbacks += 1;
            self.replayed += self.guessed.drain(wrong..).count();
        }
        for tick in sure + self.guessed.len()..ticks {
            let (before, inputs) = (self.world.snapshot()?, self.guess(tick));
            self.world.insert_resource(Inputs(inputs));
            self.schedule.run(&mut self.world)?;
            self.guessed.push_back(Played { before, inputs, checksum: self.world.checksum()? });
        }
        while let Some([Some(_), Some(_)]) = self.known.get(self.confirmed.len())
            && let Some(played) = self.guessed.pop_front()
        {
            self.confirmed.push(played.checksum);
        }
        Ok(())
    }

    pub(crate) fn confirmed(&self) -> &[u64] {
        &self.confirmed
    }

    #[cfg(test)]
    pub(crate) fn inputs(&self) -> impl Iterator<Item = [Input; 2]> {
        (0..self.known.len()).map(|tick| self.guess(tick))
    }

    /// A player is taken to hold the last input that is known.
    fn guess(&self, tick: usize) -> [Input; 2] {
        let so_far = self.known[..=tick].iter().rev();
        [0, 1].map(|player| so_far.clone().find_map(|known| known[player]).unwrap_or_default())
    }
}
