//! Recordings hold the explorer's edits, and every later release plays them.

use std::fs::{self, File};

use serde_json::json;
use shoal_explorer::Explorer;
use shoal_rollback::{Detail, Recording};

use crate::editing::edits;
use crate::game::{HERO, game, served};

/// What `record` wrote when the edits were named `shoal:explorer-1`. Neither it nor its game may change.
const FORMAT_1: &[u8] = include_bytes!("fixtures/edits-1.recording");

/// Makes an edit before each step. Gives the recording, and the fingerprint at its end.
fn record() -> (Vec<u8>, u64) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut game =
        served(Explorer::new().record(File::create(&file).unwrap(), Detail::Fingerprints));
    for edit in edits() {
        game.ask("edit", edit);
        game.steps(1);
    }
    game.ask("timeline/writer", json!({ "entity": HERO, "type": "Hp" }));
    game.ask("timeline/seek", json!({ "step": 3 }));
    assert!(game.refused("resume", json!({}), "refused").contains("recording"));
    assert!(game.refused("edit", json!({ "op": "spawn" }), "refused").contains("recording"));
    game.ask("timeline/seek", json!({ "step": 10 }));
    game.ask("timeline/stop", json!({}));
    (fs::read(&file).unwrap(), game.fingerprint())
}

#[test]
fn a_game_with_no_explorer_plays_the_edits_of_a_new_recording_and_of_the_fixture() {
    let (new, end) = record();
    for bytes in [&new[..], FORMAT_1] {
        let (recording, mut app) = (Recording::read(bytes).unwrap(), game());
        Explorer::define_edits(&mut app);
        assert!(recording.is_complete() && recording.verify::<()>(&mut app).unwrap().is_none());
        assert_eq!(app.world().fingerprint().unwrap(), end);
    }
}
