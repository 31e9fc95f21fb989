//! The command line of the trials, which the tasks call, and the measuring of memory.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use peak_alloc::PeakAlloc;
use shoal_ecs::Entity;
use trials::churn::Churn;
use trials::crowd::Crowd;
use trials::scale::Size;
use trials::{portable, replay};

/// What an emptied world and its model may hold for their types and archetypes, in bytes.
const EMPTY: usize = 128 << 10;
/// And for each entity of its largest population: the slot's next handle, and a byte towards the
/// headers of the chunks that it needed, which are kept for reuse.
const PER_SLOT: usize = size_of::<Entity>() + 1;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Start this through `cargo xtask`.
#[derive(Parser)]
enum Trial {
    Churn { percent: u64, seed: u64 },
    Scale { percent: usize },
    Crowd { percent: u64 },
    Portable { save: PathBuf },
    Record { file: PathBuf },
    Replay { file: PathBuf },
}

fn main() -> Result<()> {
    match Trial::parse() {
        Trial::Churn { percent, seed } => churn(percent * 1_000_000, seed)?,
        Trial::Scale { percent } => scale(percent)?,
        Trial::Crowd { percent } => crowd(percent * 100)?,
        Trial::Portable { save } => {
            // Never reloaded here, so the other side's load is compared with an unbroken run.
            let (mut game, checksum) = portable::simulate();
            std::fs::write(save, game.save()?)?;
            println!("{checksum:x} {:x}", game.play(10));
        }
        Trial::Record { file } => {
            replay::record(std::fs::File::create(file)?)?;
            println!("{}", replay::STEPS);
        }
        Trial::Replay { file } => {
            let file = std::fs::read(file)?;
            let agreeing = |is_planted| replay::agreeing_steps(&file, is_planted);
            println!("{} {}", agreeing(false)?, agreeing(true)?);
        }
    }
    Ok(())
}

fn churn(steps: u64, seed: u64) -> Result<()> {
    let mut churn = Churn::new(seed);
    for tenth in 1..=10 {
        HEAP.reset_peak_usage();
        churn.run(steps / 10);
        churn.rest();
        let (peak, resting, most) = (HEAP.peak_usage_as_mb(), HEAP.current_usage(), churn.most());
        println!(
            "{:>9} operations: {peak:5.1} MiB at most, {} KiB when emptied, {most} entities at most",
            steps / 10 * tenth,
            resting / 1024,
        );
        ensure!(resting <= EMPTY + most * PER_SLOT, "memory does not stay level");
    }
    Ok(())
}

fn crowd(steps: u64) -> Result<()> {
    let (mut crowd, mut peaks) = (Crowd::new(256, 100_000), Vec::new());
    for tenth in 1..=10 {
        HEAP.reset_peak_usage();
        let (mut times, bytes): (Vec<_>, Vec<_>) = (0..steps / 10).map(|_| crowd.step()).unzip();
        times.sort();
        peaks.push(HEAP.peak_usage_as_mb());
        println!(
            "{:>5} steps: {:.1?} a step of the server, {:.1?} at the 99th percentile, {} bytes a client, {:.1} MiB at most",
            steps / 10 * tenth,
            times[times.len() / 2],
            times[times.len() * 99 / 100],
            bytes.iter().sum::<usize>() / bytes.len() / 256,
            peaks[peaks.len() - 1],
        );
    }
    crowd.settle_and_check();
    // A shorter run ends before every client has changed rooms, and so before its buffers are grown.
    ensure!(steps < 10_000 || peaks[9] <= 1.03 * peaks[4], "memory does not stay level");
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
