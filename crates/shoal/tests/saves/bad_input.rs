//! Damaged, cut, foreign and oversized files give an error, and leave the world as it was.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{Limits, LoadOptions, SaveError, SaveOptions, SaveSummary};

use crate::forge::{self, body, number, table};
use crate::game::{self, Hp, Name, both_options, bytes, refusal, save_with};

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Chain(Option<Box<Chain>>);

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Units(Vec<()>);

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Slabs(Vec<Option<[[u64; 32]; 32]>>);

#[track_caller]
fn check(body: &[u8], cause: &str) {
    let (mut world, _) = game::played(3);
    world.register::<(Chain, Units)>();
    let error = refusal(&mut world, &forge::save(body)).to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_save_cut_at_any_length_is_refused() {
    let (mut world, _) = game::played(6);
    let before = bytes(&world);
    for options in both_options() {
        let save = save_with(&world, &options).unwrap();
        for len in 0..save.len() {
            assert!(matches!(world.load(&save[..len]), Err(SaveError::Truncated)), "at {len}");
        }
    }
    assert!(bytes(&world) == before);
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    let (mut world, _) = game::played(6);
    let before = bytes(&world);
    for options in both_options() {
        let mut save = save_with(&world, &options).unwrap();
        for (at, bit) in (0..save.len()).flat_map(|at| [(at, 1), (at, 2 << (at % 7))]) {
            save[at] ^= bit;
            assert!(world.load(&save[..]).is_err() && world.import(&save[..]).is_err(), "at {at}");
            save[at] ^= bit;
        }
    }
    assert!(bytes(&world) == before);
}

#[test]
fn nonsense_with_a_right_checksum_is_refused_or_leaves_a_working_world() {
    let (save, mut rng) = (bytes(&game::played(12).0), fastrand::Rng::with_seed(1));
    let mut accepted = 0;
    for _ in 0..1500 {
        let (mut world, input) = (game::world(), forge::mutated(&save, &mut rng));
        let _ = SaveSummary::read(&input[..], Limits::new());
        let results = [world.load(&input[..]).is_ok(), world.import(&input[..]).is_ok()];
        if results == [false; 2] {
            assert!(world.is_empty());
            continue;
        }
        accepted += 1;
        assert_eq!(
            game::entities(&world).iter().filter(|&&id| world.contains(id)).count(),
            world.len()
        );
        let checksum = world.checksum().unwrap();
        assert_eq!(game::loaded(&bytes(&world)).checksum().unwrap(), checksum);
        world.select::<With<Hp>>().insert(Hp(2));
        game::step(&mut world, &mut game::schedule(), 1);
    }
    assert!((100..1400).contains(&accepted), "{accepted}");
}

#[test]
fn foreign_newer_and_overlong_files_say_so() {
    let (mut world, _) = game::played(3);
    assert!(matches!(refusal(&mut world, b"\x89PNG\r\n"), SaveError::Foreign { .. }));
    let mut save = bytes(&world);
    save.push(0);
    assert!(refusal(&mut world, &save).to_string().contains("follow its end"));
    save[8] = 3;
    assert!(matches!(refusal(&mut world, &save), SaveError::NewerFormat { found: 3, .. }));
}

#[test]
fn a_file_built_from_the_specification_loads() {
    let tables = table(&[(2, 1), (0, 7)], &[("health", &[10, 1])]);
    let mut world = game::loaded(&forge::save(&body(3, &[(1, 4)], &tables, &[])));
    let found: Vec<_> =
        world.query::<(Entity, &Hp)>().iter().map(|(id, hp)| format!("{id} {}", hp.0)).collect();
    assert_eq!(found, ["2v1 5", "0v7 -1"]);
    assert_eq!(world.spawn(()).to_string(), "1v4");
}

#[test]
fn impossible_columns_are_refused() {
    let with = |columns: &[(&str, &[u8])]| body(1, &[], &table(&[(0, 1)], columns), &[]);
    check(&with(&[("health", &[2, 2])]), "left over");
    check(&with(&[("pos", &[0; 7])]), "end too soon");
    check(&with(&[("health", &[2]), ("health", &[2])]), "twice");
    check(&with(&[("name", &number(1 << 31))]), "end too soon");
    check(&with(&[("chain", &[1; 100_000])]), "Limits::depth");
    let sparse = |columns| body(1, &[], &table(&[(0, 1)], &[]), &table(&[(0, 1)], columns));
    check(&sparse(&[("stunned", &[1]), ("frozen", &[])]), "not of one component");
    check(&sparse(&[("shoal:scene:a", &[])]), "not of one component");
    check(&with(&[("units", &number(u32::MAX.into()))]), "Limits::bytes");
}

#[test]
fn a_small_file_cannot_inflate_past_the_limits() {
    let mut world = game::world();
    let claim = forge::file(b"SHOALSAV", 0, &[0; 16], u32::MAX);
    assert!(matches!(refusal(&mut world, &claim), SaveError::TooLarge { limit: "bytes", .. }));

    let small = Limits::new().bytes(100_000);
    let too_large = |world: &mut World| {
        let save = save_with(world, &SaveOptions::new()).unwrap();
        let result = world.load_with(&save[..], &LoadOptions::new().limits(small));
        assert!(matches!(result, Err(SaveError::TooLarge { allowed: 100_000, .. })), "{result:?}");
        assert!(save_with(world, &SaveOptions::new().limits(small)).is_err());
        world.load(&save[..]).unwrap();
        world.clear();
    };
    world.spawn(Name("a".repeat(200_000)));
    too_large(&mut world);
    // A byte each in the file, but 8 KiB each in memory.
    world.spawn(Slabs(vec![None; 100]));
    too_large(&mut world);
}
