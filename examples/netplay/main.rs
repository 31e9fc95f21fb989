//! Two ggrs peers play one game over loopback UDP, with delay and loss, each with a screen of its own.
//!
//! Run it with `cargo run --release --example netplay`, and add `-- --help` for the flags.

mod game;
mod link;
mod screen;

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, value_parser};
use shoal_ecs::prelude::*;
use shoal_rollback::ggrs::PlayerType;
use shoal_rollback::{Detail, Netplay, Recording, RollbackError, session_builder};

use crate::game::{Input, Score};
use crate::link::BadLink;
use crate::screen::Screen;

/// How long the peers may go without confirming a step.
const PATIENCE: Duration = Duration::from_secs(30);
const REACH: i32 = 2;

/// Plays two peers against each other, and fails if they desync.
#[derive(Debug, Parser)]
#[command(name = "netplay")]
struct Flags {
    /// How many steps to play.
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u64).range(1..))]
    steps: u64,
    /// How many steps are due in a second.
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u32).range(1..=1000))]
    rate: u32,
    /// The milliseconds that a packet takes, on average.
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(..=1000))]
    delay: u64,
    /// The share of packets that are lost, from 0 to 0.5.
    #[arg(long, default_value_t = 0.1, value_parser = share)]
    loss: f64,
    /// Decides the players' inputs, and which packets are lost.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Give the second peer another constant, to see how a desync is reported.
    #[arg(long)]
    desync: bool,
    /// Keep both peers' recordings in this folder.
    #[arg(long, value_name = "FOLDER")]
    record: Option<PathBuf>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|loss| (0.0..=0.5).contains(loss))
        .ok_or("expected a number from 0 to 0.5")
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    for (player, app) in play(&flags)?.iter().enumerate() {
        let Screen { frames, sprites_made, sparks, scoreboard } = app.world().resource();
        println!(
            "peer {player}: {} steps replayed; drew {frames} frames, {sprites_made} sprites and {sparks} \
             sparks; score {scoreboard:?}",
            netplay(app).replayed_steps(),
        );
    }
    println!("{} steps with no desync", flags.steps);
    Ok(())
}

fn play(flags: &Flags) -> Result<Vec<App>> {
    let scratch = tempfile::tempdir()?;
    let folder = flags.record.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let files = [0, 1].map(|player| folder.join(format!("peer-{player}.recording")));

    let mut rng = fastrand::Rng::with_seed(flags.seed);
    let mut bind = || BadLink::bind(Duration::from_millis(flags.delay), flags.loss, rng.fork());
    let links = [bind()?, bind()?];
    let addresses = [links[0].address()?, links[1].address()?];
    let peers = links.into_iter().enumerate();
    let peers = peers.map(|(me, link)| join(flags, me, link, addresses[1 - me], &files[me]));
    let mut peers = peers.collect::<Result<Vec<_>>>()?;

    let detected = match run(flags, &mut peers) {
        Ok(()) => None,
        Err(error) => match error.downcast()? {
            RollbackError::Desync(desync) => Some(desync),
            other => return Err(other.into()),
        },
    };
    // The session compares every tenth step. The recordings have all of them, and say what went wrong.
    let recordings =
        [Recording::read(File::open(&files[0])?)?, Recording::read(File::open(&files[1])?)?];
    if let Some(desync) = recordings[0].compare(&recordings[1])?.or(detected.map(|desync| *desync))
    {
        bail!(desync);
    }
    for (peer, recording) in peers.iter().zip(recordings) {
        let mut replay = game::new(REACH);
        recording.verify::<Input>(&mut replay)?.map_or(Ok(()), Err)?;
        let (shown, real) =
            (peer.world().resource::<Screen>().scoreboard, replay.world().resource::<Score>().0);
        ensure!(shown == real, "a scoreboard shows {shown:?}, but the score is {real:?}");
    }
    Ok(peers)
}

/// Sets up one peer, whose player changes its input now and then.
fn join(flags: &Flags, me: usize, link: BadLink, other: SocketAddr, file: &Path) -> Result<App> {
    let mut app = game::new(if flags.desync && me == 1 { REACH + 2 } else { REACH });
    screen::add_to(app.set_step(Duration::from_secs(1) / flags.rate));

    let session = session_builder()
        .with_fps(flags.rate as usize)?
        .with_disconnect_timeout(PATIENCE * 2)
        .add_player(PlayerType::Local, me)?
        .add_player(PlayerType::Remote(other), 1 - me)?
        .start_p2p_session(link)?;
    let (mut rng, mut held) =
        (fastrand::Rng::with_seed(flags.seed ^ (me as u64 + 1)), Input::default());
    let mut netplay = Netplay::new(&mut app, session, move |_, _| {
        if rng.u8(..8) == 0 {
            held = Input { steer: rng.i8(-1..=1), fire: rng.u8(..4) > 0 };
        }
        held
    })?;
    let output = File::create(file).with_context(|| format!("cannot create {}", file.display()))?;
    netplay.record(&mut app, output, Detail::Changes)?;
    app.add_hook(netplay);
    Ok(app)
}

/// Ticks in real time until both peers have confirmed enough steps. One draws a frame for every
/// two steps, and the other more than two frames a step.
fn run(flags: &Flags, peers: &mut [App]) -> Result<()> {
    let step = Duration::from_secs(1) / flags.rate;
    let (frame_times, mut last_frames) = ([step * 2, step * 2 / 5], [Instant::now(); 2]);
    let (mut confirmed, mut last_progress) = (0, Instant::now());
    while confirmed < flags.steps {
        for ((app, last), frame_time) in peers.iter_mut().zip(&mut last_frames).zip(frame_times) {
            let delta = last.elapsed();
            if delta >= frame_time {
                *last += delta;
                app.tick(delta).map_err(RollbackError::from)?;
            }
        }
        let both = peers.iter().map(|app| netplay(app).history().confirmed()).min().unwrap_or(0);
        if both > confirmed {
            (confirmed, last_progress) = (both, Instant::now());
        }
        ensure!(last_progress.elapsed() < PATIENCE, "the peers are stuck at step {confirmed}");
        std::thread::sleep(step / 10);
    }
    Ok(())
}

fn netplay(app: &App) -> &Netplay<Input> {
    app.hook().expect("each peer has the hook")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quickly(more: &[&str]) -> Result<Vec<App>> {
        play(&Flags::parse_from([&["netplay", "--rate=400", "--delay=10"], more].concat()))
    }

    #[test]
    fn six_hundred_steps_with_delay_and_loss_agree() {
        for peer in quickly(&[]).unwrap() {
            let Screen { scoreboard, .. } = peer.world().resource();
            assert!(netplay(&peer).replayed_steps() > 0 && scoreboard.iter().sum::<u32>() > 0);
        }
    }

    #[test]
    fn another_constant_fails_and_its_system_is_named() {
        let report = quickly(&["--desync"]).unwrap_err().to_string();
        assert!(report.contains("`strike`"), "{report}");
    }
}
