//! Writing, playing, seeking and verifying.

use std::io::{self, Write};
use std::time::Duration;

use shoal_app::{App, Time};
use shoal_macros::Component;
use shoal_rollback::{Detail, History, Inputs, RollbackError};

use crate::game::{Input, game, inputs, ship};
use crate::{Tape, fingerprint, record};

#[test]
fn seeking_in_any_order_gives_the_recorded_states() {
    let (recording, mut app) = (record(game(), 100, Detail::Fingerprints).read(), game());
    assert!(recording.is_complete() && recording.steps() == (0..=100));
    let mut playback = recording.play::<Input>(&mut app).unwrap();
    for step in [7, 100, 0, 64, 63, 33, 99, 99, 6] {
        playback.seek(&mut app, step).unwrap();
        assert_eq!(Some(fingerprint(&app)), recording.fingerprint(step), "step {step}");
    }
    assert!(matches!(playback.seek(&mut app, 101), Err(RollbackError::NotHeld { .. })));

    app.add_hook(playback);
    (0..100).for_each(|_| app.tick(Duration::from_millis(25)).unwrap());
    assert_eq!(Some(fingerprint(&app)), recording.fingerprint(100));
}

#[test]
fn one_begun_in_mid_game_holds_its_edits_and_only_confirmed_steps() {
    let (mut app, tape) = (game(), Tape::default());
    let mut history = History::new(&mut app, 50).unwrap();
    let hero = ship(&app, 0);
    for step in 1..=40 {
        history.advance(&mut app, inputs(step)).unwrap();
        match step {
            24 | 26 | 33 => history.edit(&mut app, "heal", &(hero, step)).unwrap(),
            30 => history.edit(&mut app, "load storm", &"extra").unwrap(),
            _ => {}
        }
        if step == 28 {
            history.confirm(&mut app, 26).unwrap();
            history.record(&mut app, tape.clone(), Detail::Changes).unwrap();
        }
    }
    history.confirm(&mut app, 35).unwrap();
    let error = history.replay(&mut app, 35, |_, _| {}).unwrap_err();
    assert!(matches!(error, RollbackError::AlreadyRecorded { step: 35, .. }), "{error}");
    history.changes(&mut app, 38).unwrap();
    history.advance(&mut app, inputs(41)).unwrap();
    history.confirm(&mut app, 41).unwrap();
    history.advance(&mut app, inputs(42)).unwrap();
    drop(history);

    let recording = tape.read();
    assert!(recording.is_complete() && recording.steps() == (26..=41));
    assert_eq!(recording.verify::<Input>(&mut game()).unwrap(), None);
    let healer = recording.changes(34).unwrap().iter().next().unwrap().0.to_string();
    assert_eq!(healer, "the edit `heal`");
    let clocks = recording
        .changes(41)
        .unwrap()
        .iter()
        .filter(|it| it.1.name() == Some("shoal:time"))
        .count();
    assert_eq!(clocks, 1, "looking at step 38 left nothing in the trace");

    let mut stranger = App::new();
    let error = recording.play::<Input>(&mut stranger).unwrap_err();
    assert_eq!(error.to_string(), "the app has no edit called `heal`; add it with `define_edit`");
}

#[test]
fn recording_changes_alters_no_step() {
    let [plain, full] =
        [Detail::Fingerprints, Detail::Changes].map(|detail| record(game(), 60, detail).read());
    assert_eq!(plain.compare(&full).unwrap(), None);
    assert!(plain.changes(1).is_none() && full.changes(1).is_some());
}

#[test]
fn one_made_while_paused_plays() {
    let (mut paused, mut app) = (game(), game());
    paused.pause();
    let playback = record(paused, 5, Detail::Fingerprints).read().play::<Input>(&mut app).unwrap();
    app.add_hook(playback).tick(Duration::from_millis(40)).unwrap();
    assert_eq!(app.world().resource::<Time>().steps(), 2);
}

#[test]
fn inputs_of_another_type_are_refused_before_the_app_changes() {
    let (recording, mut app) = (record(game(), 5, Detail::Fingerprints).read(), game());
    app.insert_resource(Inputs::from(inputs(1))).step().unwrap();
    let before = fingerprint(&app);
    let error = recording.play::<u8>(&mut app).unwrap_err().to_string();
    assert!(error.starts_with("the inputs of step 1 are not of type `u8`"), "{error}");
    assert_eq!(fingerprint(&app), before);
}

#[test]
fn floats_are_exact_and_an_input_that_would_not_read_back_is_refused() {
    let (mut app, tape) = (App::new(), Tape::default());
    let mut history = History::<f64>::new(&mut app, 0).unwrap();
    history.record(&mut app, tape.clone(), Detail::Fingerprints).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let floats = (0..2000).map(|_| f64::from_bits(rng.u64(..))).filter(|float| float.is_finite());
    history.advance(&mut app, Vec::from_iter(floats)).unwrap();

    let error = history.advance(&mut app, [f64::NAN]).unwrap_err().to_string();
    assert!(error.contains("in step 2") && error.contains("NaN"), "{error}");
    history.advance(&mut app, [0.0]).unwrap();
    assert!(!tape.read().is_complete() && tape.read().steps() == (0..=1));
}

#[test]
fn a_type_that_the_save_would_lack_is_named_before_anything_is_written() {
    #[derive(Component, Clone)]
    struct Mana;
    let (mut app, tape) = (game(), Tape::default());
    app.world_mut().spawn(Mana);
    let mut history = History::<Input>::new(&mut app, 0).unwrap();
    let error = history.record(&mut app, tape.clone(), Detail::Fingerprints).unwrap_err();
    assert!(error.to_string().contains("Mana") && tape.bytes().is_empty(), "{error}");
}

#[test]
fn a_full_disk_ends_the_recording_but_not_the_game() {
    struct Disk(Tape, usize);
    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let room = self.1 - self.0.bytes().len();
            self.0.write(&bytes[..bytes.len().min(room)])
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (mut app, tape) = (game(), Tape::default());
    let mut history = History::new(&mut app, 0).unwrap();
    let room = record(game(), 10, Detail::Fingerprints).bytes().len();
    history.record(&mut app, Disk(tape.clone(), room), Detail::Fingerprints).unwrap();
    let failed: Vec<_> =
        (1..=20).filter(|&step| history.advance(&mut app, inputs(step)).is_err()).collect();
    assert_eq!((failed, history.confirmed(), tape.read().steps()), (vec![11], 20, 0..=10));
}
