//! The example is right, repeatable, and clear about bad flags.

use std::collections::BTreeSet;
use std::process::Command;

use clap::Parser;
use shoal_ecs::SimdLevel;
use shoal_ecs::prelude::*;

use crate::simulation::{Contacts, Half, Hit, Pos, Simulation, find_contacts};
use crate::{Flags, run};

/// Enough boxes for three chunks.
fn checksum(seed: u64) -> u64 {
    let mut simulation = Simulation::new(9_000, seed);
    (0..12).for_each(|_| _ = simulation.tick());
    simulation.checksum()
}

#[test]
fn the_checksum_is_the_same_on_1_2_and_8_threads_and_follows_the_seed() {
    let sums = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| checksum(1))
    });
    assert_eq!(sums, [sums[0]; 3]);
    assert_ne!(checksum(2), sums[0]);
}

/// The level is read once a process, so this test starts itself again for each.
#[test]
fn the_checksum_is_the_same_at_every_simd_level() {
    let report = |level| format!("{level:?} gives {:x}", checksum(1));
    if std::env::var_os("COLLISIONS_TEST_CHILD").is_some() {
        return println!("{}", report(SimdLevel::current()));
    }
    let levels = [
        ("baseline", SimdLevel::Baseline),
        ("avx2", SimdLevel::Avx2),
        ("avx512", SimdLevel::Avx512),
    ];
    for (name, level) in levels.into_iter().filter(|(_, level)| *level <= SimdLevel::current()) {
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["the_checksum_is_the_same_at_every_simd_level", "--nocapture"])
            .envs([("COLLISIONS_TEST_CHILD", "1"), ("SHOAL_SIMD", name)])
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&child.stdout);
        assert!(printed.contains(&report(level)), "at {name}: {printed}");
    }
}

#[test]
fn the_index_finds_exactly_the_pairs_that_brute_force_does() {
    for (entities, seed) in [(1, 1), (2, 2), (40, 3), (600, 4), (2_200, 5)] {
        // Fresh boxes lie at random, so that far more overlap than after a tick.
        let mut world = Simulation::new(entities, seed).world;
        world.run_system(find_contacts).unwrap();
        let Contacts(contacts) = world.resource();
        let mut found: Vec<_> = contacts.iter().map(|&[a, b]| (a.min(b), a.max(b))).collect();
        found.sort();

        let boxes: Vec<_> = world.query::<(Entity, &Pos, &Half)>().iter().collect();
        let mut expected = Vec::new();
        for (index, &(a, pos_a, half_a)) in boxes.iter().enumerate() {
            for &(b, pos_b, half_b) in &boxes[index + 1..] {
                let meet = |n: usize| (pos_a.0[n] - pos_b.0[n]).abs() < half_a.0[n] + half_b.0[n];
                if meet(0) && meet(1) {
                    expected.push((a.min(b), a.max(b)));
                }
            }
        }
        expected.sort();
        assert_eq!(found, expected, "with {entities} boxes");
        assert!(entities < 600 || expected.len() > 20);
    }
}

#[test]
fn the_tag_is_on_the_boxes_that_collided_and_the_dead_are_replaced() {
    let mut simulation = Simulation::new(500, 7);
    let first: Vec<_> = simulation.world.query::<Entity>().iter().collect();
    for _ in 0..100 {
        simulation.tick();
        let (world, Contacts(contacts)) = (&simulation.world, simulation.world.resource());
        let collided = contacts.as_flattened().iter().copied();
        let collided: BTreeSet<_> = collided.filter(|&entity| world.contains(entity)).collect();
        assert_eq!(collided, world.query::<Entity>().filter::<With<Hit>>().iter().collect());
        assert_eq!(world.len(), 500);
    }
    assert!(first.iter().any(|&entity| !simulation.world.contains(entity)));
}

#[test]
fn a_bad_flag_is_named() {
    for [flag, value] in
        [["--entities", "0"], ["--ticks", "many"], ["--seed", "1.5"], ["--fps", "9"]]
    {
        let error = Flags::try_parse_from(["collisions", flag, value]).unwrap_err();
        assert!(error.to_string().contains(flag), "{error}");
    }
}

#[test]
fn the_picture_is_written_or_its_path_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let flags = |name| Flags {
        entities: 9,
        ticks: 1,
        seed: 1,
        window: false,
        png: Some(folder.path().join(name)),
    };
    run(&flags("boxes.png")).unwrap();
    assert!(std::fs::read(folder.path().join("boxes.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(run(&flags("missing/boxes.png")).unwrap_err().to_string().contains("missing"));
}
