//! Planted desyncs, each of which must be traced to its system.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shoal_app::Phase::{FixedUpdate, Render, Update};
use shoal_app::{App, Time};
use shoal_ids::Entity;
use shoal_macros::{Component, Event, Resource};
use shoal_orch::{IntoSystems, Local};
use shoal_query::{Query, With};
use shoal_reg::{Commands, EventReader, EventWriter, Res, ResMut, World};
use shoal_rollback::{Desync, Detail, History, Inputs, RollbackError, SelfCheck, Writer};

use crate::game::{Hp, Input, Score, game, game_with_damage, inputs, ship};
use crate::{Tape, desync_in, fingerprint, record};

fn self_check(mut app: App, check: SelfCheck) -> Desync {
    app.add_hook(check);
    let error =
        (1..=60).find_map(|step| app.insert_resource(Inputs::from(inputs(step))).step().err());
    desync_in(error.expect("the self-check found nothing"))
}

/// The reports from two recordings, and from the first one and the second game's code.
fn traced(one: impl Fn() -> App, other: impl Fn() -> App) -> [Desync; 2] {
    let [ours, theirs] = [one(), other()].map(|app| record(app, 40, Detail::Changes).read());
    [ours.compare(&theirs), ours.verify::<Input>(&mut other())].map(|found| found.unwrap().unwrap())
}

fn system(desync: &Desync) -> &str {
    desync.writer().and_then(Writer::system).unwrap_or_else(|| panic!("{desync}"))
}

/// Heals in every tenth run, which a replay shifts.
fn game_with_a_local() -> App {
    let regenerate = |mut runs: Local<u32>, mut all: Query<&mut Hp>| {
        *runs += 1;
        if runs.is_multiple_of(10) {
            all.for_each(|mut hp| hp.0 += 1);
        }
    };
    let mut app = game();
    app.add_systems(FixedUpdate, regenerate.named("regenerate"));
    app
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Rank(usize);

fn game_with_ranks<M>(planted: impl IntoSystems<World, M>) -> App {
    let mut app = game();
    app.world_mut().spawn_batch((0..40).map(Rank));
    app.add_systems(FixedUpdate, planted.run_if(|time: Res<Time>| time.steps() == 12));
    app
}

#[test]
fn a_sound_game_passes_both_self_checks_and_plays_as_without() {
    let expected = record(game(), 45, Detail::Fingerprints).read().fingerprint(45);
    for check in [SelfCheck::new(), SelfCheck::through_saves()] {
        let mut app = game();
        app.add_hook(check).add_systems(Update, |_: Res<Score>| {});
        for step in 1..=45 {
            app.insert_resource(Inputs::from(inputs(step)))
                .tick(Duration::from_secs(1) / 60)
                .unwrap();
        }
        assert_eq!(Some(fingerprint(&app)), expected);
        app.reset();
        app.step().unwrap();
    }
}

#[test]
fn a_local_is_traced_to_its_system_by_the_self_check() {
    let desync = self_check(game_with_a_local(), SelfCheck::new());
    assert_eq!(
        desync.to_string(),
        "desync at step 5: after system `regenerate`, `hp` of entity 0v1 is 1000 in the first run, but \
         1001 in the replay; look there for a `Local`, captured or global state, or the order of a hash map",
    );
}

#[test]
fn a_local_is_traced_to_its_system_from_the_recording_of_a_peer_that_rolled_back() {
    let (mut app, tape) = (game_with_a_local(), Tape::default());
    let mut history = History::new(&mut app, 4).unwrap();
    history.record(&mut app, tape.clone(), Detail::Changes).unwrap();
    for step in 1..=20 {
        history.advance(&mut app, inputs(step)).unwrap();
        if step == 4 {
            history.replay(&mut app, 2, |_, _| {}).unwrap();
        }
    }
    let other = record(game_with_a_local(), 20, Detail::Changes).read();
    let ours = tape.read();
    for desync in [ours.compare(&other), ours.verify::<Input>(&mut game_with_a_local())] {
        let desync = desync.unwrap().unwrap();
        assert_eq!(
            (desync.steps(), system(&desync), desync.name()),
            (7..=7, "regenerate", Some("hp"))
        );
        assert_eq!(desync.values(), Some([Some("998"), Some("997")]));
    }
}

#[test]
fn hash_order_is_traced_to_its_system() {
    let rank = |mut all: Query<(Entity, &mut Rank)>| {
        let set: HashSet<Entity> = all.iter_mut().map(|(entity, _)| entity).collect();
        set.into_iter()
            .enumerate()
            .for_each(|(rank, entity)| all.get_mut(entity).unwrap().1.0 = rank);
    };
    let game = || game_with_ranks(rank.named("rank"));
    for desync in traced(game, game).into_iter().chain([self_check(game(), SelfCheck::new())]) {
        assert_eq!(
            (desync.steps(), system(&desync), desync.name()),
            (12..=12, "rank", Some("rank"))
        );
        let [one, other] = desync.values().unwrap();
        assert!(one.is_some() && other.is_some() && one != other);
    }
}

#[test]
fn hash_order_that_changes_only_future_ids_is_traced_to_its_commands() {
    let cull = |all: Query<Entity, With<Rank>>, mut commands: Commands| {
        all.iter().collect::<HashSet<_>>().into_iter().for_each(|entity| commands.despawn(entity));
    };
    let game = || game_with_ranks(cull.named("cull"));
    for desync in traced(game, game).into_iter().chain([self_check(game(), SelfCheck::new())]) {
        assert_eq!(
            (desync.writer(), desync.values()),
            (Some(&Writer::Commands("cull".into())), None)
        );
        assert!(desync.to_string().contains("other future ids"), "{desync}");
    }
}

#[test]
fn the_order_of_a_stored_hash_map_is_traced_by_replaying_through_saves() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[resource(save)]
    struct Bids(HashMap<u8, usize>);
    let auction = |bids: Res<Bids>, mut score: ResMut<Score>| {
        score.hits = bids.0.values().fold(0, |mixed, bid| (mixed * 41 + bid) % 1_000_003);
    };
    let mut app = game_with_ranks(auction.named("auction"));
    app.insert_resource(Bids((0..40).zip(0..).collect()));
    let desync = self_check(app, SelfCheck::through_saves());
    assert_eq!((system(&desync), desync.entity(), desync.name()), ("auction", None, Some("score")));
}

#[test]
fn a_changed_constant_is_traced_to_its_system() {
    let mut app = game();
    let mut history = History::new(&mut app, 0).unwrap();
    let first_hit = (1..).find(|&step| {
        history.advance(&mut app, inputs(step)).unwrap();
        app.world().resource::<Score>().hits > 0
    });
    for desync in traced(game, || game_with_damage(4)) {
        assert_eq!((Some(*desync.steps().start()), system(&desync)), (first_hit, "hurt"));
        assert_eq!(
            (desync.name(), desync.values()),
            (Some("hp"), Some([Some("997"), Some("996")]))
        );
        assert_eq!(app.world().get::<Hp>(desync.entity().unwrap()).unwrap().0, 997);
    }
}

/// The system at fault only sends an event, which another reads in the next step.
fn game_with_a_toll(toll: impl Fn(u32) -> u32 + Send + Sync + 'static) -> App {
    #[derive(Event, Clone, Serialize, Deserialize)]
    #[event(save)]
    struct Toll(u32);
    let pay = |mut tolls: EventReader<Toll>, mut score: ResMut<Score>| {
        score.hits += tolls.read().map(|toll| toll.0 as usize).sum::<usize>();
    };
    let charge = move |mut runs: Local<u32>, mut tolls: EventWriter<Toll>| {
        *runs += 1;
        tolls.send(Toll(toll(*runs)));
    };
    let mut app = game();
    app.add_systems(FixedUpdate, (pay, charge.named("charge")).chain());
    app
}

#[test]
fn a_difference_that_travels_in_an_event_is_traced_to_the_sender() {
    let from_constants = traced(|| game_with_a_toll(|_| 1), || game_with_a_toll(|_| 2));
    let from_a_local = self_check(game_with_a_toll(|runs| runs), SelfCheck::new());
    for desync in from_constants.into_iter().chain([from_a_local]) {
        assert_eq!(
            (desync.steps(), system(&desync), desync.name()),
            (1..=1, "charge", Some("toll"))
        );
        assert_eq!(desync.values(), Some([Some("1"), Some("2")]));
    }
}

#[test]
fn a_recording_made_under_the_self_check_holds_each_step_once() {
    let mut checked = game();
    checked.add_hook(SelfCheck::new());
    let [checked, plain] = [checked, game()].map(|app| record(app, 25, Detail::Changes).read());
    assert!((1..=25).all(|step| checked.changes(step) == plain.changes(step)));
}

#[test]
fn the_first_wrong_write_is_named_though_later_ones_hide_and_spread_it() {
    let game = |wind: usize, is_reordered: bool| {
        let blow = move |mut all: Query<&mut Rank>| all.for_each(|rank| rank.0 += wind);
        let sum = |all: Query<&Rank>, mut hp: Query<&mut Hp>| {
            hp.for_each(|mut hp| hp.0 += all.iter().map(|rank| rank.0 as i32).sum::<i32>());
        };
        let calm = |mut all: Query<&mut Rank>| all.for_each(|rank| rank.0 = 0);
        let (weather, other) =
            ((blow.named("blow"), sum, calm).chain(), |mut score: ResMut<Score>| score.hits += 1);
        match is_reordered {
            true => game_with_ranks((other.named("renamed"), weather).chain()),
            false => game_with_ranks((weather, other).chain()),
        }
    };
    for (wind, is_reordered) in [(2, false), (2, true), (0, false)] {
        for desync in traced(|| game(1, false), || game(wind, is_reordered)) {
            assert_eq!((system(&desync), desync.name()), ("blow", Some("rank")), "{desync}");
            assert_eq!(desync.values(), Some([Some("1"), Some(&*wind.to_string())]));
        }
    }
    let recording = record(game(1, false), 20, Detail::Changes).read();
    assert_eq!(recording.verify::<Input>(&mut game(1, true)).unwrap(), None);
}

#[test]
fn fingerprints_alone_give_the_step_and_say_how_to_learn_more() {
    let [ours, theirs] =
        [3, 4].map(|damage| record(game_with_damage(damage), 40, Detail::Fingerprints).read());
    let [expected, _] = traced(game, || game_with_damage(4));
    for desync in [ours.compare(&theirs), ours.verify::<Input>(&mut game_with_damage(4))] {
        let desync = desync.unwrap().unwrap();
        assert_eq!((desync.steps(), desync.writer()), (expected.steps(), None));
        assert!(desync.to_string().ends_with("record with `Detail::Changes`"), "{desync}");
    }
}

#[test]
fn other_starts_other_inputs_and_unnamed_edits_are_not_blamed_on_a_system() {
    let usual = record(game(), 10, Detail::Changes).read();
    let mut crowded = game();
    crowded.world_mut().spawn(Rank(0));
    let report = usual.compare(&record(crowded, 10, Detail::Changes).read()).unwrap().unwrap();
    assert!(report.to_string().contains("differ from the start"), "{report}");

    let meddled = |meddle: fn(&mut App, &mut [Input; 2])| {
        let (mut app, tape) = (game(), Tape::default());
        let mut history = History::new(&mut app, 0).unwrap();
        history.record(&mut app, tape.clone(), Detail::Changes).unwrap();
        for step in 1..=10 {
            let mut inputs = inputs(step);
            if step == 4 {
                meddle(&mut app, &mut inputs);
            }
            history.advance(&mut app, inputs).unwrap();
        }
        usual.compare(&tape.read()).unwrap().unwrap()
    };
    let report = meddled(|_, inputs| inputs[1].fire ^= true);
    assert!(report.steps() == (4..=4) && report.to_string().contains("other inputs"), "{report}");
    let report = meddled(|app, _| {
        let hero = ship(app, 0);
        app.world_mut().get_mut::<Hp>(hero).unwrap().0 = 1;
    });
    assert_eq!(
        (report.writer(), report.values()),
        (Some(&Writer::Outside), Some([Some("1000"), Some("1")]))
    );
}

#[test]
fn the_self_check_names_an_update_or_render_system_that_writes_to_the_simulation() {
    for phase in [Update, Render] {
        let mut app = game();
        app.add_systems(phase, (|mut score: ResMut<Score>| score.hits += 1).named("cheer"));
        app.add_hook(SelfCheck::new()).insert_resource(Inputs::from(inputs(1)));
        let error = (0..2).find_map(|_| app.tick(Duration::from_millis(20)).err()).unwrap();
        assert_eq!(
            error.to_string(),
            "desync at step 1: system `cheer` changed the resource `score` between steps; move it to \
             `FixedUpdate`, or make the type transient",
        );
    }
}

#[test]
fn the_self_check_names_a_type_that_it_cannot_compare() {
    #[derive(Component, Clone)]
    struct Mana;
    let mut app = game();
    app.world_mut().spawn(Mana);
    let error =
        app.add_hook(SelfCheck::new()).insert_resource(Inputs::from(inputs(1))).step().unwrap_err();
    assert!(error.to_string().contains("Mana"), "{error}");
    assert!(matches!(error.into(), RollbackError::Save(_)));
}
