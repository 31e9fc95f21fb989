//! Recordings that are cut short, damaged, forged or of another kind.

use std::io::{self, Read};

use shoal_rollback::{Detail, Recording, RollbackError};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::game::{Input, game};
use crate::record;

const HEADER: usize = 10;

/// Each frame's kind and payload, found as the specification says.
pub(crate) fn frames(file: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let (mut rest, mut frames) = (&file[HEADER..], Vec::new());
    while let [kind, a, b, c, d, _, _, _, _, body @ ..] = rest {
        let (payload, after) = body.split_at(u32::from_le_bytes([*a, *b, *c, *d]) as usize);
        frames.push((*kind, payload.to_vec()));
        rest = &after[8..];
    }
    frames
}

/// A file of these frames, with right checksums.
fn forge(frames: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"\x89SHOREC\n\x01\x00".to_vec();
    for ((kind, payload), index) in frames.iter().zip(0..) {
        let head = [&[*kind][..], &(payload.len() as u32).to_le_bytes()].concat();
        file.extend([&head[..], &xxh3_64(&head).to_le_bytes()[..4], payload].concat());
        file.extend(xxh3_64_with_seed(payload, index).to_le_bytes());
    }
    file
}

fn refusal(file: &[u8]) -> String {
    Recording::read(file).unwrap_err().to_string()
}

#[test]
fn one_cut_at_any_byte_plays_up_to_its_last_whole_step() {
    let file = record(game(), 6, Detail::Fingerprints).bytes();
    let all = frames(&file);
    assert_eq!(forge(&all), file);
    let ends: Vec<_> = (1..all.len()).map(|count| forge(&all[..count]).len()).collect();
    for len in 1..file.len() {
        let Some(whole) = ends.iter().rposition(|&end| end <= len) else {
            assert!(refusal(&file[..len]).contains("cut short"), "{len} bytes");
            continue;
        };
        let recording = Recording::read(&file[..len]).unwrap();
        assert_eq!((recording.steps(), recording.is_complete()), (0..=whole as u64, false));
        if len % 16 == 0 {
            assert_eq!(recording.verify::<Input>(&mut game()).unwrap(), None);
        }
    }
}

#[test]
fn zeros_that_a_power_cut_left_at_the_end_are_no_damage() {
    let all = frames(&record(game(), 6, Detail::Fingerprints).bytes());
    let four_steps = forge(&all[..5]).len();
    for kept in [0, 3, 20] {
        let mut file = forge(&all)[..four_steps + kept].to_vec();
        file.resize(four_steps + 4096, 0);
        assert_eq!(Recording::read(&file[..]).unwrap().steps(), 0..=4);
    }
}

#[test]
fn a_flipped_bit_anywhere_is_refused() {
    let file = record(game(), 3, Detail::Fingerprints).bytes();
    for at in 0..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= if damaged[at] == 1 { 2 } else { 1 };
        assert!(Recording::read(&damaged[..]).is_err(), "byte {at}");
    }
    let mut damaged = file.clone();
    damaged[forge(&frames(&file)[..2]).len() + 12] ^= 4;
    assert_eq!(refusal(&damaged), "the recording is damaged: step 2 fails its checksum");
}

#[test]
fn a_missing_step_and_data_after_the_end_are_refused() {
    let file = record(game(), 4, Detail::Fingerprints).bytes();
    let [one, two] = [2, 3].map(|count| forge(&frames(&file)[..count]).len());
    assert!(refusal(&[&file[..one], &file[two..]].concat()).contains("step 2"));
    assert!(refusal(&[&file[..], &file[..]].concat()).contains("follows its end"));
}

#[test]
fn other_files_and_newer_formats_are_told_apart() {
    let mut save = Vec::new();
    game().world().save(&mut save).unwrap();
    for file in [&b""[..], b"{}", &save] {
        assert_eq!(refusal(file), "the data is not a Shoal recording");
    }
    assert!(matches!(Recording::read(io::repeat(7)), Err(RollbackError::Foreign)));
    let newer = Recording::read(b"\x89SHOREC\n\x02\x00".chain(io::repeat(7)));
    assert!(matches!(newer, Err(RollbackError::NewerFormat { found: 2, .. })));
}

#[test]
fn forged_frames_with_right_checksums_never_panic() {
    let original = record(game(), 8, Detail::Changes);
    let (all, mut rng, mut refused) = (frames(&original.bytes()), fastrand::Rng::with_seed(5), 0);
    let original = original.read();
    for _ in 0..400 {
        let mut forged = all.clone();
        let (kind, payload) = &mut forged[rng.usize(..all.len() - 1)];
        let reach = [12, 80, payload.len()][rng.usize(..3)].min(payload.len());
        let at = rng.usize(..reach);
        match rng.u8(..8) {
            0 => *kind = rng.u8(..5),
            1 => payload.truncate(at),
            2 => drop(payload.splice(at..at, [0xff; 9].into_iter().chain([1]))),
            _ => payload[at] = rng.u8(..),
        }
        let outcome = Recording::read(&forge(&forged)[..]).and_then(|recording| {
            let reports = [recording.compare(&original)?, recording.verify::<Input>(&mut game())?];
            Ok(reports.iter().flatten().map(ToString::to_string).collect::<String>())
        });
        refused += usize::from(outcome.is_err());
        let message = outcome.unwrap_or_else(|error| error.to_string());
        assert!(!message.contains(char::is_control), "{message:?}");
    }
    assert!((100..400).contains(&refused), "{refused}");
}
