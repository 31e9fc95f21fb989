//! A long run of mixed edits, saves and rollbacks against the model.

use crate::model::{Model, Step};

/// The steps between two checks of every entity.
const ROUND: u64 = 20_000;

/// A model that is kept across stretches of steps.
pub struct Churn(Model, fastrand::Rng);

impl Churn {
    /// An empty world, whose steps follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Model::new(6_000), fastrand::Rng::with_seed(seed))
    }

    /// Makes `steps` random steps, of which about one in a thousand edits many entities.
    pub fn run(&mut self, steps: u64) {
        for step in 1..=steps {
            let single = self.1.u32(..600) > 0;
            self.0.apply(Step::random(&mut self.1, single));
            if step % ROUND == 0 || step == steps {
                self.0.check();
            }
        }
    }

    /// The most entities that were alive at once.
    pub fn most(&self) -> usize {
        self.0.most()
    }

    /// Despawns everything and returns spare memory, so that what is left can be measured.
    pub fn rest(&mut self) {
        self.0.empty();
    }
}
