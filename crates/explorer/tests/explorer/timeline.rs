//! Pausing, going back, and finding who wrote a field.

use std::thread;

use serde_json::{Value, json};
use shoal_app::Phase::FixedUpdate;
use shoal_app::Time;
use shoal_explorer::Explorer;
use shoal_macros::Component;
use shoal_orch::{ArgMut, IntoSystems, Local};
use shoal_reg::{Res, ResMut};
use shoal_rollback::Inputs;

use crate::game::{HERO, Hp, ORC, Pos, STEP, Score, hero, served};
use crate::{Served, each};

fn played(steps: usize) -> Served {
    let mut game = served(Explorer::new().timeline());
    game.steps(steps);
    game
}

/// The step in which the entity's `Hp.now` last changed, and each write to it.
fn writers(game: &mut Served, entity: &str, step: Option<u64>) -> Value {
    let request = json!({ "entity": entity, "type": "Hp", "path": "now", "step": step });
    let before = game.fingerprint();
    let answer = game.ask("timeline/writer", request);
    assert_eq!(game.fingerprint(), before);
    let writes = answer["writes"].as_array().unwrap().iter();
    let writes = writes.map(|it| json!([it["by"], it["name"], it["before"], it["after"]]));
    json!([answer["step"], Vec::from_iter(writes)])
}

#[test]
fn the_writer_is_found_among_systems_that_all_may_write_the_field() {
    let mut game = played(7);
    assert_eq!(writers(&mut game, HERO, Some(1)), json!([null, []]));
    assert_eq!(writers(&mut game, HERO, Some(2)), json!([2, [["system", "burn", 50, 45]]]));
    assert_eq!(writers(&mut game, HERO, Some(3)), json!([3, [["system", "mend", 45, 46]]]));
    let both = json!([6, [["system", "burn", 41, 36], ["system", "mend", 36, 37]]]);
    assert_eq!(writers(&mut game, HERO, None), both);
    let revived = json!([4, [["system", "burn", 5, 0], ["commands", "revive", 0, 30]]]);
    assert_eq!(writers(&mut game, ORC, Some(5)), revived);

    let mut names = |request| each(&game.ask("timeline/writer", request)["writes"], "name");
    assert_eq!(names(json!({ "type": "Score" })), json!(["revive"]));
    assert_eq!(names(json!({ "entity": HERO, "type": "Pos", "path": "y" })), json!(["walk"]));
    assert_eq!(names(json!({ "entity": HERO, "type": "Pos", "path": "x" })), json!([]));
}

#[test]
fn an_edit_and_a_write_from_outside_a_step_are_reported_as_such() {
    let mut game = played(4);
    let hero = hero(&game.app);
    game.app.world_mut().get_mut::<Hp>(hero).unwrap().now = 8;
    game.steps(1);
    game.ask(
        "edit",
        json!({ "op": "set", "entity": HERO, "type": "Hp", "path": "now", "value": 9 }),
    );
    let expected = json!([5, [["outside", null, 41, 8], ["edit", "shoal:explorer-1", 8, 9]]]);
    assert_eq!(writers(&mut game, HERO, None), expected);
}

#[test]
fn a_replay_that_differs_is_reported_with_the_system_at_fault() {
    let mut game = played(0);
    let count = |mut runs: Local<u32>, mut score: ResMut<Score>| {
        *runs += 1;
        score.0 += *runs;
    };
    game.app.add_systems(FixedUpdate, count.named("count"));
    game.steps(3);
    let message = game.refused("timeline/writer", json!({ "type": "Score" }), "replay_differs");
    assert!(message.contains("`count`"), "{message}");
}

#[test]
fn a_replay_gets_the_inputs_that_the_step_got() {
    let mut game = served(Explorer::new().inputs::<u32>().timeline());
    let tap = |taps: Res<Inputs<u32>>, mut score: ResMut<Score>| score.0 += taps[0];
    game.app.add_systems(FixedUpdate, tap.named("tap"));
    for taps in [1_u32, 10, 100] {
        game.app.insert_resource(Inputs::from([taps]));
        game.steps(1);
    }
    let writes =
        game.ask("timeline/writer", json!({ "type": "Score", "step": 2 }))["writes"].take();
    assert_eq!(writes, json!([{ "by": "system", "name": "tap", "before": 1, "after": 11 }]));
}

#[test]
fn it_goes_back_and_forth_and_resumes_from_an_edited_past() {
    let mut game = played(6);
    let latest = game.fingerprint();
    let status = game.ask("timeline/seek", json!({ "step": 2 }));
    assert_eq!((&status["step"], &status["paused"]), (&json!(2), &json!(true)));
    game.steps(3);
    assert_eq!(game.fingerprint(), played(2).fingerprint());
    game.ask("timeline/seek", json!({ "step": 6 }));
    assert_eq!(game.fingerprint(), latest);
    assert!(game.refused("timeline/seek", json!({ "step": 7 }), "not_held").contains("0 to 6"));

    game.ask("timeline/seek", json!({ "step": 2 }));
    game.ask(
        "edit",
        json!({ "op": "set", "entity": HERO, "type": "Hp", "path": "now", "value": 90 }),
    );
    game.ask("resume", json!({}));
    game.steps(2);
    let plot = game.ask("timeline/plot", json!({ "entity": HERO, "type": "Hp", "path": "now" }));
    assert_eq!(plot, json!({ "first": 0, "values": [50, 50, 90, 91, 86] }));
}

#[test]
fn two_steps_are_compared_by_entity_and_type() {
    let mut game = played(4);
    game.ask("edit", json!({ "op": "spawn" }));
    let all = game.ask("timeline/diff", json!({ "from": 1, "to": 4 }));
    assert_eq!(all["counts"], json!({ "(spawned)": 1, "Hp": 2, "Pos": 2, "Score": 1 }));
    let one =
        game.ask("timeline/diff", json!({ "from": 1, "to": 4, "entity": ORC, "type": "Pos" }));
    let change = json!({ "entity": ORC, "scene": null, "type": "Pos", "path": "y", "before": 7.0, "after": 10.0 });
    assert_eq!((&one["changes"], &one["names"]), (&json!([change]), &json!({ ORC: "Orc" })));
    let unsaved =
        game.refused("timeline/plot", json!({ "entity": HERO, "type": "Sprite" }), "refused");
    assert!(unsaved.contains("not saved"), "{unsaved}");
}

#[test]
fn a_step_that_is_asked_for_gets_the_games_own_argument() {
    let mut game = served(Explorer::new());
    game.app.add_systems(FixedUpdate, |mut runs: ArgMut<u32>| *runs += 1).pause();
    let mut runs = 0_u32;
    let status = thread::scope(|scope| {
        let asking = scope.spawn(|| game.client.post("step", r#"{"count":3}"#).json());
        while !asking.is_finished() {
            game.app.tick_with(STEP * 8, &mut runs).unwrap();
        }
        asking.join().unwrap()
    });
    assert_eq!((runs, &status["step"], &status["paused"]), (3, &json!(3), &json!(true)));
}

#[test]
fn a_program_that_never_ticks_is_answered_and_can_be_paused() {
    let mut game = served(Explorer::new());
    let status = thread::scope(|scope| {
        let asking = scope.spawn(|| game.client.post("pause", "").json());
        while !asking.is_finished() {
            game.app.step().unwrap();
        }
        asking.join().unwrap()
    });
    game.app.step().unwrap();
    let steps = game.app.world().resource::<Time>().steps();
    assert_eq!(status["step"], steps);
    game.app.resume();
    game.app.step().unwrap();
    assert_eq!(game.app.world().resource::<Time>().steps(), steps + 1);
}

#[test]
fn the_timeline_keeps_to_its_caps() {
    let mut short = served(Explorer::new().timeline().timeline_limits(5, usize::MAX));
    short.steps(20);
    assert_eq!(short.ask("status", json!({}))["timeline"]["first"], 15);

    // Each step writes 8 bytes of each of these, and the whole state has 16.
    const ROWS: u64 = 8192;
    let mut small = served(Explorer::new().timeline().timeline_limits(600, 1 << 19));
    small.app.world_mut().spawn_batch((0..ROWS).map(|_| Pos { x: 0.0, y: 0.0 }));
    small.steps(40);
    let timeline = small.ask("status", json!({}))["timeline"].take();
    let [first, bytes] = ["first", "bytes"].map(|name| timeline[name].as_u64().unwrap());
    assert!(
        first < 38 && (40 - first) * 8 * ROWS + 16 * ROWS <= bytes && bytes <= 1 << 19,
        "{timeline}"
    );
}

#[test]
fn a_game_that_the_timeline_cannot_follow_goes_on_and_the_status_says_why() {
    let mut game = played(5);
    game.app.reset();
    game.steps(2);
    let status = game.ask("status", json!({}));
    assert_eq!((&status["timeline"]["first"], &status["timeline"]["last"]), (&json!(0), &json!(2)));
    assert!(status["notice"].as_str().unwrap().contains("started over"));

    #[derive(Component)]
    struct Socket;
    game.app.world_mut().spawn(Socket);
    game.steps(2);
    let status = game.ask("status", json!({}));
    assert_eq!((&status["step"], &status["timeline"]), (&json!(4), &Value::Null));
    assert!(status["notice"].as_str().unwrap().contains("Socket"));
    assert!(game.request("timeline/start", "").body.contains("Socket"));
    assert_eq!(
        game.request("timeline/seek", r#"{"step":1}"#).refusal(),
        (409, "no_timeline".into())
    );
}
