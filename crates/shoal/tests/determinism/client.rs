//! A client: it watches, draws at any rate, guesses inputs, rolls back, and moves to new apps.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use shoal_ecs::prelude::*;

use crate::game::{Fired, Game};
use crate::watchers::{Screen, WATCHERS, draw};

pub(crate) struct Client {
    game: Game,
    rng: Rng,
    app: App,
    threads: rayon::ThreadPool,
    /// The snapshots that a rollback may go back to, each with its step. The last is of the present.
    past: VecDeque<(u64, Snapshot)>,
    /// The last step before this app's screen began to listen.
    listening_after: u64,
    /// How often each shot was fired in any one playing of its step.
    most_fired: BTreeMap<u64, usize>,
}

impl Client {
    pub(crate) fn new(game: Game) -> Self {
        let mut rng = Rng::with_seed(!game.seed);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(rng.usize(1..4)).build().unwrap();
        let mut app = watched(game, &mut rng);
        if rng.bool() {
            let unbuilt = app.world().snapshot().unwrap();
            app.build().unwrap();
            app.world_mut().restore(&unbuilt).unwrap();
        }
        let (past, most_fired) = Default::default();
        let mut client = Self { game, rng, app, threads, past, listening_after: 0, most_fired };
        client.start_history(0);
        client
    }

    pub(crate) fn world(&self) -> &World {
        self.app.world()
    }

    /// Gets to the end of `step` with the right inputs, by some detour.
    pub(crate) fn advance_to(&mut self, step: u64) {
        match self.rng.u8(..16) {
            0..5 => self.guess_and_roll_back(step),
            5 if self.rng.bool() => self.move_to_a_new_app(step - 1),
            _ => {}
        }
        self.play(step, self.game.input(step));
        self.draw_frames(u8::from(step.is_multiple_of(3)));
        if self.past.len() > 12 {
            self.past.pop_front();
            self.app.world_mut().confirm(&self.past[0].1).unwrap();
        }
    }

    /// Plays on with wrong inputs, goes back to any kept step, and replays up to `step`.
    fn guess_and_roll_back(&mut self, step: u64) {
        let kept = self.past.len();
        for ahead in step..step + self.rng.u64(..4) {
            let guess = self.game.input(ahead) ^ self.rng.u64(..3) << self.rng.u32(..12);
            self.play(ahead, guess);
            self.draw_frames(0);
        }
        self.past.truncate(self.rng.usize(1..=kept));
        let (from, snapshot) = self.past.back().unwrap().clone();
        match self.rng.bool() {
            true => self.app.restore(&snapshot).unwrap(),
            false => self.app.world_mut().restore(&snapshot).unwrap(),
        }
        let draws = self.rng.bool();
        for replayed in from + 1..step {
            if draws {
                self.draw_frames(u8::from(replayed.is_multiple_of(3)));
            }
            self.play(replayed, self.game.input(replayed));
        }
        self.draw_frames(1);
    }

    fn move_to_a_new_app(&mut self, step: u64) {
        let mut app = watched(self.game, &mut self.rng);
        match self.rng.u8(..3) {
            0 => app.load_snapshot(&self.app.snapshot().unwrap()).unwrap(),
            1 => *app.world_mut() = self.world().fork().unwrap(),
            _ => {
                let mut file = Vec::new();
                self.world().save(&mut file).unwrap();
                app.build().unwrap();
                app.world_mut().load(&file[..]).unwrap();
            }
        }
        self.app = app;
        self.start_history(step);
    }

    fn start_history(&mut self, step: u64) {
        self.past = [(step, self.app.snapshot().unwrap())].into();
        self.app.world_mut().confirm(&self.past[0].1).unwrap();
        self.listening_after = step;
        self.draw_frames(1);
    }

    fn play(&mut self, step: u64, input: u64) {
        let before = self.world().resource::<Fired>().0.len();
        let Self { game, app, threads, .. } = self;
        threads.install(|| game.step(app, input));
        for (shot, count) in counts(&self.app.world().resource::<Fired>().0[before..]) {
            let most = self.most_fired.entry(shot).or_default();
            *most = count.max(*most);
        }
        self.past.push_back((step, self.app.snapshot().unwrap()));
    }

    /// Up to two frames, and one more if `least` is 1. Each takes too little time for a step.
    fn draw_frames(&mut self, least: u8) {
        for _ in 0..least + self.rng.u8(..3) {
            match self.rng.u8(..3) {
                0 => self.app.run_phase(Render).unwrap(),
                _ => self.app.tick(Duration::from_micros(self.rng.u64(..5))).unwrap(),
            }
        }
    }

    /// Checks the shots that the screen heard against those that were truly fired.
    pub(crate) fn check_what_it_heard(&mut self, server: &World) {
        self.app.world_mut().confirm_all();
        self.draw_frames(1);
        let since = |shots: &[u64]| {
            Vec::from_iter(shots.iter().copied().filter(|shot| shot / 10 > self.listening_after))
        };
        let (screen, fired) =
            (self.world().resource::<Screen>(), since(&server.resource::<Fired>().0));
        assert_eq!(since(&screen.confirmed_shots), fired, "seed {}", self.game.seed);
        let heard = counts(&since(&screen.shots));
        for (shot, count) in counts(&fired) {
            assert!(heard.get(&shot) >= Some(&count), "seed {}: {shot} was missed", self.game.seed);
        }
        for (shot, count) in heard {
            assert!(
                count <= self.most_fired[&shot],
                "seed {}: {shot} was repeated",
                self.game.seed
            );
        }
    }
}

/// The game with a screen and some other watchers.
fn watched(game: Game, rng: &mut Rng) -> App {
    let mut app = game.app();
    app.add_systems(Render, draw);
    for watcher in WATCHERS {
        if rng.bool() {
            watcher(&mut app, rng);
        }
    }
    app
}

fn counts(shots: &[u64]) -> BTreeMap<u64, usize> {
    let mut counts = BTreeMap::new();
    shots.iter().for_each(|&shot| *counts.entry(shot).or_default() += 1);
    counts
}
