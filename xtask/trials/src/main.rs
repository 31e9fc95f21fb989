//! The command line of the trials, which the tasks call, and the measuring of memory.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use peak_alloc::PeakAlloc;
use trials::churn::Churn;
use trials::fuzz::Target;
use trials::portable;
use trials::scale::Size;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Start this through `cargo xtask`.
#[derive(Parser)]
enum Trial {
    Churn { percent: u64, seed: u64 },
    Scale { percent: usize },
    Portable { save: PathBuf },
    Seeds { target: String, folder: PathBuf },
}

fn main() -> Result<()> {
    match Trial::parse() {
        Trial::Churn { percent, seed } => churn(percent * 1_000_000, seed)?,
        Trial::Scale { percent } => scale(percent)?,
        Trial::Portable { save } => {
            // Never reloaded here, so the other side's load is compared with an unbroken run.
            let (mut game, checksum) = portable::simulate();
            std::fs::write(save, game.save()?)?;
            println!("{checksum:x} {:x}", game.play(10));
        }
        Trial::Seeds { target, folder } => {
            std::fs::create_dir_all(&folder)?;
            let seeds = (Target::named(&target).context("no such target")?.seeds)();
            for (number, seed) in seeds.iter().enumerate() {
                std::fs::write(folder.join(format!("seed-{number}")), seed)?;
            }
        }
    }
    Ok(())
}

fn churn(steps: u64, seed: u64) -> Result<()> {
    let (mut churn, mut first) = (Churn::new(seed), None);
    for tenth in 1..=10 {
        HEAP.reset_peak_usage();
        churn.run(steps / 10);
        churn.rest();
        let (peak, resting) = (HEAP.peak_usage_as_mb(), HEAP.current_usage_as_mb());
        let done = steps / 10 * tenth;
        println!("{done:>11} operations: {peak:5.1} MiB at most, {resting:.2} MiB when emptied");
        // The lists of free ids and ledger lines follow the largest population so far.
        ensure!(resting <= *first.get_or_insert(resting) + 4.0, "memory does not stay level");
    }
    Ok(())
}

fn scale(percent: usize) -> Result<()> {
    let [small, large] = [percent, percent * 10].map(|per_mille| {
        let (size, start) = (Size::per_mille(per_mille), Instant::now());
        HEAP.reset_peak_usage();
        size.exercise();
        let (seconds, peak) = (start.elapsed().as_secs_f32(), HEAP.peak_usage_as_mb());
        println!("{size:?}: {seconds:.2} s, {peak:.0} MiB at most");
        (seconds, peak)
    });
    // Ten times is in proportion, and anything quadratic would be a hundred. Caches blur the time.
    ensure!(large.1 <= 12.0 * small.1, "memory grows out of proportion");
    ensure!(large.0 <= 30.0 * small.0, "time grows out of proportion");
    Ok(())
}
