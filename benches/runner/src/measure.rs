//! Measures one row, with the libraries taking turns so that noise falls on all of them alike.

use std::time::{Duration, Instant};

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use workload::rows::{Row, Target};

use crate::verdict::SHOAL;
use crate::worker::Worker;

/// Measures every route that `workers` offer for `row`.
pub fn row(row: Row, workers: &mut [Worker], effort: Effort) -> Result<Outcome> {
    let mut entrants = Vec::new();
    for (index, worker) in workers.iter().enumerate() {
        let mut enter = |base, count, baseline| {
            entrants.extend(worker.routes(base).map(|(route, name)| {
                let name = name.to_owned();
                Entrant { worker: index, route, name, count, baseline, ..Entrant::default() }
            }));
        };
        match row.target {
            Target::Within(..) if worker.library != SHOAL => {}
            Target::Within(_, base, count) => {
                enter(base, count, true);
                enter(row.base, row.count, false);
            }
            _ => enter(row.base, row.count, false),
        }
    }
    if let Target::AtMost(_) | Target::Sends(_) | Target::Allocates(_) = row.target {
        for entrant in &mut entrants {
            let bytes = workers[entrant.worker].ask(&format!("weigh {}", entrant.route))?;
            entrant.samples.push(bytes as f64);
        }
    } else if !entrants.is_empty() {
        time(&row, &mut entrants, workers, effort)?;
    }
    let score = |entrant: Entrant| Score {
        library: workers[entrant.worker].library.clone(),
        route: entrant.name,
        value: median(entrant.samples) / entrant.count as f64,
        baseline: entrant.baseline,
        checksum: entrant.checksum,
    };
    let outcome = Outcome { row, scores: entrants.into_iter().map(score).collect() };
    if effort != Effort::Check || !outcome.agrees() {
        for Score { library, route, value, checksum, baseline } in &outcome.scores {
            let route = if *baseline { format!("{route} (baseline)") } else { route.clone() };
            eprintln!("    {library:<14}{route:<32}{value:>10.3}  {checksum:016x}");
        }
    }
    Ok(outcome)
}

/// How long to spend on a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// A few steps, for the checksums alone.
    Check,
    Quick,
    Full,
}

/// The results of one row.
pub struct Outcome {
    pub row: Row,
    pub scores: Vec<Score>,
}

impl Outcome {
    /// Whether every route ended in the same checksum. A baseline does other work, and has its own.
    pub fn agrees(&self) -> bool {
        self.scores.windows(2).all(|pair| {
            pair[0].checksum == pair[1].checksum || pair[0].baseline != pair[1].baseline
        })
    }
}

/// The result of one route.
pub struct Score {
    pub library: String,
    pub route: String,
    /// Median nanoseconds, or bytes, divided by the row's count.
    pub value: f64,
    /// Whether this is the time that a [`Target::Within`] row is compared with.
    pub baseline: bool,
    pub checksum: u64,
}

fn time(row: &Row, entrants: &mut [Entrant], workers: &mut [Worker], effort: Effort) -> Result<()> {
    for entrant in &mut *entrants {
        let request = format!("open {} {}", entrant.route, entrant.count);
        entrant.case = workers[entrant.worker].ask(&request)?;
        entrant.run(workers, 1)?;
    }
    let (turn, samples) = match effort {
        Effort::Check => (Duration::ZERO, 0),
        Effort::Quick => (Duration::from_millis(4), 10),
        Effort::Full => (Duration::from_millis(5), 16),
    };
    let mut round = Duration::ZERO;
    for entrant in &mut *entrants {
        round += entrant.calibrate(workers, turn)?;
    }
    if samples > 0 {
        sample(row, entrants, workers, round, samples);
    }
    let most_steps = entrants.iter().map(|entrant| entrant.steps_taken).max().unwrap_or(0);
    for entrant in entrants {
        let request = format!("finish {} {most_steps}", entrant.case);
        entrant.checksum = workers[entrant.worker].ask(&request)?;
    }
    Ok(())
}

/// Lets Criterion drive the rounds. One of its iterations is a turn for every entrant, and the
/// time it is told is the first library's best step, which it compares with the previous run's.
fn sample(row: &Row, entrants: &mut [Entrant], workers: &mut [Worker], round: Duration, n: u32) {
    let lead = entrants[0].worker;
    let name = workers[lead].library.clone();
    let mut criterion = Criterion::default()
        .without_plots()
        .nresamples(2000)
        .sample_size(n as usize)
        // Calibration has warmed everyone up, so one round is enough.
        .warm_up_time(Duration::from_nanos(1))
        // Aims at two or three rounds a sample; Criterion complains if it can fit only one.
        .measurement_time(round * n * 2);
    let mut rounds = 0;
    let mut play_round = || {
        for entrant in &mut *entrants {
            if rounds % entrant.period == 0 {
                // Criterion's callback cannot return an error.
                entrant.take_turn(workers).unwrap_or_else(|error| panic!("{error:#}"));
            }
        }
        rounds += 1;
        let leading = entrants.iter().filter(|entrant| entrant.worker == lead && !entrant.baseline);
        let latest = leading.filter_map(|entrant| entrant.samples.last().copied());
        Duration::from_secs_f64(latest.fold(f64::INFINITY, f64::min) / 1e9)
    };
    criterion
        .benchmark_group(row.id)
        .sampling_mode(SamplingMode::Flat)
        .bench_function(name, |bencher| {
            bencher.iter_custom(|count| (0..count).map(|_| play_round()).sum())
        });
}

/// One route's part in a row.
#[derive(Default)]
struct Entrant {
    worker: usize,
    route: usize,
    /// The number that the worker gave the route when it opened it.
    case: u64,
    name: String,
    count: usize,
    baseline: bool,
    steps_per_turn: u64,
    /// A very slow route plays only one round in this many.
    period: u32,
    steps_taken: u64,
    /// Nanoseconds per step, one for each turn.
    samples: Vec<f64>,
    checksum: u64,
}

impl Entrant {
    /// Finds how many steps fill a turn, and returns how long that turn takes.
    fn calibrate(&mut self, workers: &mut [Worker], turn: Duration) -> Result<Duration> {
        self.steps_per_turn = 1;
        loop {
            let start = Instant::now();
            let timed = Duration::from_nanos(self.run(workers, self.steps_per_turn)?);
            let spent = start.elapsed();
            // The second test bounds rows whose resets dwarf their steps.
            if timed >= turn || spent >= turn * 4 {
                self.period = (spent.div_duration_f64(turn * 8) as u32).clamp(1, 3);
                return Ok(spent);
            }
            self.steps_per_turn *= 2;
        }
    }

    fn take_turn(&mut self, workers: &mut [Worker]) -> Result<()> {
        // The other libraries have emptied the caches, which a short step would feel.
        if self.steps_per_turn > 1 {
            self.run(workers, 1)?;
        }
        let nanos = self.run(workers, self.steps_per_turn)?;
        self.samples.push(nanos as f64 / self.steps_per_turn as f64);
        Ok(())
    }

    fn run(&mut self, workers: &mut [Worker], steps: u64) -> Result<u64> {
        self.steps_taken += steps;
        workers[self.worker].ask(&format!("time {} {steps}", self.case))
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => f64::NAN,
        len => samples[(len - 1) / 2].midpoint(samples[len / 2]),
    }
}
