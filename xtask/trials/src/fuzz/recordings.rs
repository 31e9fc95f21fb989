//! The target for recordings. An input is a list of frames without their hashes, which are added here.

use std::io::{Result, Write};
use std::sync::{Arc, LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_rollback::{Detail, History, Inputs, Recording, define_edit};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HEADER: &[u8] = b"\x89SHOREC\n\x01\x00";

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Height(u8);

fn game() -> App {
    let climb = |lifts: Res<Inputs<u8>>, mut all: Query<&mut Height>| {
        all.for_each(|height| height.0 = lifts.iter().fold(height.0, |sum, lift| sum ^ lift));
    };
    let mut app = App::new();
    app.add_systems(FixedUpdate, climb.named("climb")).world_mut().spawn(Height(0));
    define_edit(&mut app, "spawn", |world, height: u8| {
        world.spawn(Height(height));
        Ok(())
    });
    app
}

#[derive(Clone, Default)]
struct SharedFile(Arc<Mutex<Vec<u8>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

fn record(detail: Detail) -> Vec<u8> {
    let (mut app, file) = (game(), SharedFile::default());
    let mut history = History::new(&mut app, 4).unwrap();
    history.record(&mut app, file.clone(), detail).unwrap();
    for step in 1..4 {
        history.edit(&mut app, "spawn", &step).unwrap();
        history.advance(&mut app, [step, 8_u8]).unwrap();
    }
    history.close(&mut app).unwrap();
    std::mem::take(&mut file.0.lock().unwrap())
}

static ORIGINAL: LazyLock<Recording> =
    LazyLock::new(|| Recording::read(&record(Detail::Changes)[..]).unwrap());

/// Each frame of the input is its kind, two bytes of length, and its payload.
pub(super) fn recording(mut input: &[u8]) -> bool {
    let (mut file, mut number) = (HEADER.to_vec(), 0);
    while let [kind, low, high, rest @ ..] = input
        && let Some((payload, rest)) =
            rest.split_at_checked(u16::from_le_bytes([*low, *high]).into())
    {
        let head = [*kind, *low, *high, 0, 0];
        let hashes = [xxh3_64_with_seed(&head, 0), xxh3_64_with_seed(payload, number)];
        let [of_head, of_payload] = hashes.map(u64::to_le_bytes);
        file.extend([&head, &of_head[..4], payload, &of_payload].concat());
        (input, number) = (rest, number + 1);
    }
    let Ok(recording) = Recording::read(&file[..]) else { return false };
    assert!(recording.steps().all(|step| recording.fingerprint(step).is_some()));
    assert!(matches!(recording.compare(&recording), Ok(None)), "a recording differs from itself");
    for desync in [recording.compare(&ORIGINAL), ORIGINAL.compare(&recording)] {
        _ = desync.map(|desync| desync.map(|desync| desync.to_string()));
    }
    recording.verify::<u8>(&mut game()).is_ok()
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let without_hashes = |file: Vec<u8>| {
        let (mut input, mut frames) = (Vec::new(), &file[HEADER.len()..]);
        while let [kind, low, high, _, _, _, _, _, _, rest @ ..] = frames {
            let (payload, rest) = rest.split_at(u16::from_le_bytes([*low, *high]).into());
            input.extend([&[*kind, *low, *high], payload].concat());
            frames = &rest[8..];
        }
        input
    };
    [Detail::Changes, Detail::Fingerprints].map(record).map(without_hashes).into()
}
