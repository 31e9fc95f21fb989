//! What the fuzzer runs. Its inputs are wrapped in valid checksums, so that they reach the parsers.

use shoal_ecs::{Limits, LoadOptions, Patch, SaveOptions};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::{Model, Step};
use crate::portable::Game;

const LIMITS: Limits = Limits::new().bytes(1 << 22).entities(1 << 16);
/// The magic, the format's version and the compression flag.
const HEADER: usize = 11;

/// One thing to fuzz.
pub struct Target {
    /// Tries an input, panics if a promise is broken, and tells whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// `load`, `patch` or `edits`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "load" => Some(Self { run: load, seeds: saves }),
            "patch" => Some(Self { run: patch, seeds: patches }),
            "edits" => Some(Self { run: edits, seeds: steps }),
            _ => None,
        }
    }
}

fn load(records: &[u8]) -> bool {
    let (file, options) = (wrap(b"SHOALSAV", records), LoadOptions::new().limits(LIMITS));
    accepts(|game| game.world.import_with(&file[..], &options).is_ok());
    accepts(|game| game.world.load_with(&file[..], &options).is_ok())
}

fn patch(records: &[u8]) -> bool {
    let Ok(patch) = Patch::read(&wrap(b"SHOALPAT", records)[..], LIMITS) else { return false };
    accepts(|game| game.world.apply_patch_with(&patch, &LoadOptions::new().limits(LIMITS)).is_ok())
}

/// A refusal must change nothing. What is accepted must survive a save, a rollback and a `clear`.
fn accepts(change: impl FnOnce(&mut Game) -> bool) -> bool {
    let mut game = base();
    let (snapshot, before) = (game.world.snapshot().unwrap(), game.save().unwrap());
    if !change(&mut game) {
        assert!(game.save().unwrap() == before, "a refused input changed the world");
        return false;
    }
    let (world, mut copy) = (&game.world, Game::new(0));
    let listed = world.query::<shoal_ecs::Entity>().iter();
    assert_eq!(listed.filter(|&entity| world.contains(entity)).count(), world.len());
    copy.world.load(&game.save().unwrap()[..]).unwrap();
    assert_eq!(copy.play(0), game.play(0));

    game.world.spawn(());
    game.world.clear();
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(0), base().play(0));
    true
}

fn base() -> Game {
    let mut game = Game::new(6);
    game.play(3);
    game
}

fn saves() -> Vec<Vec<u8>> {
    let save = |(entities, ticks)| {
        let mut game = Game::new(entities);
        game.play(ticks);
        unwrap(&game.save().unwrap())
    };
    [(0, 0), (2, 1), (6, 5), (20, 9)].map(save).into()
}

fn patches() -> Vec<Vec<u8>> {
    let patch = |ticks| {
        let (mut game, mut file) = (base(), Vec::new());
        let snapshot = game.world.snapshot().unwrap();
        game.play(ticks);
        let patch = game.world.patch_since(&snapshot).unwrap();
        patch.write(&mut file, &SaveOptions::new().uncompressed()).unwrap();
        unwrap(&file)
    };
    [0, 1, 4, 12].map(patch).into()
}

/// An uncompressed file of one block: the header, two lengths, the records and their hash.
fn wrap(magic: &[u8; 8], records: &[u8]) -> Vec<u8> {
    let header = [&magic[..], &[1, 0, 0]].concat();
    let lengths = (records.len() as u32).to_le_bytes().repeat(2);
    let hash = xxh3_64_with_seed(records, xxh3_64_with_seed(&lengths, xxh3_64(&header)));
    [&header, &lengths, records, &hash.to_le_bytes()].concat()
}

/// The records of an uncompressed file.
fn unwrap(file: &[u8]) -> Vec<u8> {
    let (mut rest, mut records) = (&file[HEADER..], Vec::new());
    while let Some(&length) = rest.first_chunk() {
        let end = 8 + u32::from_le_bytes(length) as usize;
        records.extend_from_slice(&rest[8..end]);
        rest = &rest[end + 8..];
    }
    records
}

/// Six bytes a step. The last may say which piece of user code panics in it.
fn edits(input: &[u8]) -> bool {
    let mut model = Model::new(40);
    for &[edit, bundle, low, high, value, fuse] in input.as_chunks().0.iter().take(100) {
        let step = Step::new(edit, bundle, u16::from_le_bytes([low, high]).into(), value.into());
        model.apply_with_panic(step, fuse.saturating_sub(192).into());
        model.check();
    }
    model.finish();
    true
}

fn steps() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    (1..9).map(|n| (0..n * 30).map(|_| rng.u8(..)).collect()).collect()
}
