//! Two peers play one game, each guessing the other's late inputs and rolling back when wrong.
//!
//! Run it with `cargo run --release --example rollback`, and add `-- --help` for the flags.

mod game;
mod peer;

use anyhow::{Result, bail};
use clap::{Parser, value_parser};

use crate::game::Input;
use crate::peer::Peer;

/// Plays two peers over a slow link, and checks that they agree on every confirmed tick.
#[derive(Debug, Parser)]
#[command(name = "rollback")]
struct Flags {
    /// How many ticks to play.
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    /// The most ticks that an input takes to arrive.
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u32).range(..=600))]
    delay: u32,
    /// Decides the inputs and their delays.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// An input on its way.
struct Packet {
    arrives: usize,
    from: usize,
    tick: usize,
    input: Input,
}

fn main() -> Result<()> {
    let peers = play(&Flags::parse())?;
    for (player, peer) in peers.iter().enumerate() {
        println!("peer {player}: {} rollbacks, {} ticks replayed", peer.rollbacks, peer.replayed);
    }
    let confirmed = peers[0].confirmed();
    println!("score: {:?}", game::score(&peers[0].world));
    println!(
        "{} confirmed ticks agree; the last checksum is {:016x}",
        confirmed.len(),
        confirmed[confirmed.len() - 1]
    );
    Ok(())
}

fn play(flags: &Flags) -> Result<[Peer; 2]> {
    let (ticks, delay) = (flags.ticks as usize, flags.delay as usize);
    let mut rng = fastrand::Rng::with_seed(flags.seed);
    let mut peers = [Peer::new(), Peer::new()];
    let (mut held, mut link, mut compared) = ([Input::default(); 2], Vec::new(), 0);
    for now in 0..ticks + delay {
        for (from, input) in held.iter_mut().enumerate().filter(|_| now < ticks) {
            if rng.u8(..12) == 0 {
                *input = Input { steer: rng.i8(-1..=1), fire: rng.bool() };
            }
            peers[from].learn(from, now, *input);
            let arrives = now + rng.u32(..=flags.delay) as usize;
            link.push(Packet { arrives, from, tick: now, input: *input });
        }
        for packet in link.extract_if(.., |packet| packet.arrives == now) {
            peers[1 - packet.from].learn(packet.from, packet.tick, packet.input);
        }
        for peer in &mut peers {
            peer.advance_to(ticks.min(now + 1))?;
        }
        let [ours, theirs] = peers.each_ref().map(Peer::confirmed);
        let both = ours.len().min(theirs.len());
        if let Some(tick) = (compared..both).find(|&tick| ours[tick] != theirs[tick]) {
            bail!("the peers disagree on tick {tick}");
        }
        compared = both;
    }
    Ok(peers)
}

#[test]
fn late_inputs_give_the_same_game_as_prompt_ones() {
    let [late, _] = play(&Flags { ticks: 10_000, delay: 6, seed: 1 }).unwrap();
    assert_eq!(late.confirmed().len(), 10_000);
    assert!(late.rollbacks > 100 && game::score(&late.world).iter().all(|&hits| hits > 0));

    let mut prompt = Peer::new();
    for (tick, inputs) in late.inputs().take(1000).enumerate() {
        inputs
            .into_iter()
            .enumerate()
            .for_each(|(player, input)| prompt.learn(player, tick, input));
        prompt.advance_to(tick + 1).unwrap();
    }
    assert_eq!((prompt.rollbacks, prompt.confirmed()), (0, &late.confirmed()[..1000]));
}
