//! Rewinding, replaying and confirming.

use std::time::Duration;

use shoal_app::Phase::{FixedUpdate, Render, Update};
use shoal_app::{App, Time};
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_orch::{ArgMut, IntoSystems, Local};
use shoal_reg::{Confirmed, Res, ResMut};
use shoal_rollback::{Detail, History, RollbackError, Writer};

use crate::game::{Hit, Hp, Input, Score, game, inputs, ship};
use crate::{Tape, desync_in, fingerprint};

fn played(steps: u64, capacity: usize) -> (App, History<Input>) {
    let mut app = game();
    let mut history = History::new(&mut app, capacity).unwrap();
    (1..=steps).for_each(|step| history.advance(&mut app, inputs(step)).unwrap());
    (app, history)
}

#[test]
fn wrong_guesses_once_corrected_leave_the_game_of_the_right_inputs() {
    let (_, right) = played(120, 120);
    for seed in 0..4 {
        let (mut rng, tape) = (fastrand::Rng::with_seed(seed), Tape::default());
        let (mut app, mut history) = played(0, 12);
        let detail = [Detail::Fingerprints, Detail::Changes][seed as usize % 2];
        history.record(&mut app, tape.clone(), detail).unwrap();
        for step in 1..=120 {
            history.advance(&mut app, [inputs(step)[0], Input::default()]).unwrap();
            app.run_phase(Update).unwrap();
            let from = history.confirmed() + 1;
            if rng.u8(..4) == 0 || step - from == 10 || step == 120 {
                let known = if step == 120 { step } else { rng.u64(from..=step) };
                let correct = |step, given: &mut shoal_rollback::Inputs<_>| {
                    given[1] = inputs(known.min(step))[1];
                };
                history.replay(&mut app, from, correct).unwrap();
                history.confirm(&mut app, known).unwrap();
            }
        }
        let recording = tape.read();
        for step in 0..=120 {
            let expected = right.snapshot(step).unwrap().fingerprint().unwrap();
            assert_eq!(recording.fingerprint(step), Some(expected), "seed {seed}, step {step}");
        }
        assert_eq!(recording.verify::<Input>(&mut game()).unwrap(), None);
    }
}

#[test]
fn it_goes_back_to_step_0_and_forward_again_and_leaves_the_frame_clock_alone() {
    let (mut app, mut history) = played(30, 30);
    let end = fingerprint(&app);
    app.tick(Duration::from_millis(8)).unwrap();
    app.pause();
    let fraction = app.world().resource::<Time>().fraction();

    history.rewind(&mut app, 0).unwrap();
    let time = app.world().resource::<Time>();
    assert_eq!((time.steps(), time.fraction(), time.is_paused()), (0, fraction, true));
    assert_eq!(app.world().len(), 2, "startup's ships are there");
    history.rewind(&mut app, 30).unwrap();
    assert_eq!(fingerprint(&app), end);
    history.replay(&mut app, 1, |_, _| {}).unwrap();
    assert_eq!(fingerprint(&app), end);
}

#[test]
fn a_step_after_a_rewind_drops_the_later_ones() {
    let (mut app, mut history) = played(10, 8);
    history.rewind(&mut app, 5).unwrap();
    assert_eq!(history.steps(), 2..=10);
    history.advance(&mut app, inputs(99)).unwrap();
    assert_eq!((history.steps(), &history.inputs(6).unwrap()[..]), (2..=6, &inputs(99)[..]));
}

#[test]
fn steps_that_are_not_held_are_refused_and_nothing_changes() {
    let (mut app, mut history) = played(10, 4);
    let before = fingerprint(&app);
    let error = history.rewind(&mut app, 5).unwrap_err();
    assert_eq!(error.to_string(), "the history holds steps 6 to 10, and so cannot reach step 5");
    for from in [0, 6, 11] {
        assert!(matches!(
            history.replay(&mut app, from, |_, _| {}),
            Err(RollbackError::NotHeld { .. })
        ));
    }
    assert_eq!((fingerprint(&app), history.confirmed()), (before, 6));
}

#[test]
fn a_step_taken_behind_its_back_is_reported() {
    let (mut app, mut history) = played(3, 4);
    app.step().unwrap();
    let error = history.advance(&mut app, inputs(4)).unwrap_err();
    assert!(matches!(error, RollbackError::OutOfStep { expected: 3, found: 4, .. }), "{error}");
    history.rewind(&mut app, 3).unwrap();
    history.advance(&mut app, inputs(4)).unwrap();
    assert_eq!(fingerprint(&app), fingerprint(&played(4, 0).0));
}

#[test]
fn a_step_in_which_a_system_fails_still_counts() {
    let (mut app, mut history) = played(2, 4);
    app.add_systems(
        FixedUpdate,
        |time: Res<Time>| if time.steps() == 3 { Err("no") } else { Ok(()) },
    );
    assert!(matches!(history.advance(&mut app, inputs(3)), Err(RollbackError::App(_))));
    history.advance(&mut app, inputs(4)).unwrap();
    assert!(history.replay(&mut app, 2, |_, _| {}).is_err());
    assert_eq!(fingerprint(&app), fingerprint(&played(4, 0).0));
}

#[test]
fn a_type_that_cannot_be_copied_is_named() {
    #[derive(Component)]
    struct Socket;
    let mut app = game();
    app.world_mut().spawn(Socket);
    assert!(History::<Input>::new(&mut app, 4).unwrap_err().to_string().contains("Socket"));
}

#[test]
fn edits_are_made_again_in_a_replay_and_a_refused_one_is_not_kept() {
    let (mut app, mut history) = played(3, 8);
    let hero = ship(&app, 0);
    history.edit(&mut app, "heal", &(hero, 77)).unwrap();
    history.edit(&mut app, "load storm", &"extra").unwrap();
    let refused = history.edit(&mut app, "heal", &(Entity::PLACEHOLDER, 1)).unwrap_err();
    assert_eq!(refused.to_string(), "the edit `heal` failed: that is no ship");
    assert!(matches!(
        history.edit(&mut app, "heal", &"all"),
        Err(RollbackError::EditFailed { .. })
    ));
    assert!(matches!(history.edit(&mut app, "hael", &()), Err(RollbackError::UnknownEdit { .. })));
    history.advance(&mut app, inputs(4)).unwrap();
    let rival = ship(&app, 1);
    history.edit(&mut app, "heal", &(rival, 5)).unwrap();

    let end = fingerprint(&app);
    history.replay(&mut app, 1, |_, _| {}).unwrap();
    assert_eq!((fingerprint(&app), app.world().get::<Hp>(hero).unwrap().0), (end, 77));
    history.rewind(&mut app, 2).unwrap();
    assert_eq!(app.world().get::<Hp>(hero).unwrap().0, 1000);
}

#[test]
fn confirmed_readers_hear_each_final_event_once_and_no_guessed_one() {
    let mut app = game();
    app.add_systems(Render, |mut hits: Confirmed<Hit>, mut heard: ArgMut<usize>| {
        *heard += hits.read().count()
    });
    let (mut history, mut heard) = (History::new(&mut app, 40).unwrap(), 0usize);
    for _ in 0..30 {
        history.advance(&mut app, [Input { steer: 0, fire: true }; 2]).unwrap();
        app.run_phase_with(Render, &mut heard).unwrap();
    }
    assert!(heard == 0 && app.world().resource::<Score>().hits > 40);

    history.replay(&mut app, 1, |step, given| given.copy_from_slice(&inputs(step))).unwrap();
    history.advance(&mut app, inputs(31)).unwrap();
    history.confirm(&mut app, 30).unwrap();
    app.run_phase_with(Render, &mut heard).unwrap();
    assert!(heard > 0);
    assert_eq!(heard, app.world().resource::<Score>().hits);
}

#[test]
fn each_change_is_put_down_to_its_system_commands_edit_or_outsider() {
    let (mut app, mut history) = played(4, 8);
    let [hero, rival] = [0, 1].map(|player| ship(&app, player));
    history.edit(&mut app, "heal", &(hero, 77)).unwrap();
    app.world_mut().get_mut::<Hp>(rival).unwrap().0 = 9;
    history.advance(&mut app, [Input { steer: 1, fire: true }, Input::default()]).unwrap();
    history.advance(&mut app, inputs(6)).unwrap();

    let present = fingerprint(&app);
    let changes = history.changes(&mut app, 5).unwrap();
    assert_eq!((fingerprint(&app), history.present()), (present, 6));
    let pilot = "rollback::game::pilot";
    assert_eq!(changes.writer_of(Some(hero), "hp"), Some(&Writer::Edit("heal".into())));
    assert_eq!(changes.writer_of(Some(rival), "hp"), Some(&Writer::Outside));
    assert_eq!(changes.writer_of(Some(hero), "pos"), Some(&Writer::System(pilot.into())));
    assert_eq!(changes.writer_of(Some(rival), "pos"), None, "it was written, but not changed");
    assert_eq!(changes.writer_of(None, "shoal:time"), Some(&Writer::App));
    let spawners =
        changes.iter().filter(|(_, change)| change.name().is_none() && change.after().is_some());
    let spawners: Vec<_> = spawners.map(|(writer, _)| writer).collect();
    assert_eq!((spawners.len(), spawners[0]), (2, &Writer::Commands(pilot.into())));
    assert!(spawners[1].system().unwrap().contains("closure"), "the scene's startup");
}

#[test]
fn one_value_is_followed_from_snapshot_to_snapshot_and_no_edit_is_blamed_for_an_outsider() {
    let (mut app, mut history) = played(4, 8);
    let [hero, rival] = [0, 1].map(|player| ship(&app, player));
    app.world_mut().get_mut::<Hp>(rival).unwrap().0 = 9;
    history.edit(&mut app, "heal", &(hero, 77)).unwrap();
    history.edit(&mut app, "heal", &(rival, 8)).unwrap();
    history.advance(&mut app, [Input { steer: 1, fire: false }, Input::default()]).unwrap();

    let present = fingerprint(&app);
    let mut writes = |step, entity, name| {
        let changes = history.changes_to(&mut app, step, entity, name).unwrap();
        Vec::from_iter(changes.iter().map(|(by, it)| (by.clone(), it.after().unwrap().to_owned())))
    };
    let heal = Writer::Edit("heal".into());
    assert_eq!(writes(4, Some(rival), "hp"), [(Writer::Outside, "9".into()), (heal, "8".into())]);
    assert_eq!(writes(5, Some(rival), "pos"), []);
    assert_eq!(writes(5, Some(hero), "pos")[0].0.system(), Some("rollback::game::pilot"));
    assert_eq!(writes(5, None, "shoal:time")[0].0, Writer::App);
    assert_eq!(fingerprint(&app), present);
}

#[test]
fn a_step_that_does_not_repeat_itself_is_reported_in_place_of_its_changes() {
    let (mut app, mut history) = played(0, 8);
    let count = |mut runs: Local<usize>, mut score: ResMut<Score>| {
        *runs += 1;
        score.hits += *runs;
    };
    app.add_systems(FixedUpdate, count.named("count"));
    history.advance(&mut app, inputs(1)).unwrap();
    let desync = desync_in(history.changes(&mut app, 1).unwrap_err());
    assert_eq!(desync.writer().unwrap().system(), Some("count"));
    assert_eq!(app.world().resource::<Score>().hits, 1);
}

#[test]
fn memory_follows_the_capacity() {
    let (mut app, mut history) = played(200, 100);
    let large = history.bytes();
    history.set_capacity(&mut app, 10).unwrap();
    assert_eq!((history.steps(), history.confirmed()), (190..=200, 190));
    assert!(history.bytes() > 0 && history.bytes() < large / 5);
}
