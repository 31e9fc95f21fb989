//! Prediction of a client's own entities, and interpolation of the others.

use serde::{Deserialize, Serialize};
use shoal_app::{App, Time};
use shoal_ids::Entity;
use shoal_macros::Resource;
use shoal_query::Query;
use shoal_reg::Res;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, Network};

#[derive(Resource, Serialize, Deserialize)]
struct Steer(f32);

/// A server-only limit on how far right anyone gets.
#[derive(Resource)]
struct Wall(f32);

fn advanced(pos: Pos, steer: f32, seconds: f32) -> Pos {
    Pos([pos.0[0] + steer * seconds, pos.0[1] * 0.9 + steer])
}

fn steer(
    inputs: Res<ClientInputs<Steer>>,
    time: Res<Time>,
    wall: Option<Res<Wall>>,
    mut players: Query<(&Owner, &mut Pos)>,
) {
    for (owner, mut pos) in &mut players {
        for steer in inputs.of(owner.0) {
            let next = advanced(*pos, steer.0, time.delta_secs());
            if wall.as_ref().is_none_or(|wall| next.0[0] <= wall.0) {
                *pos = next;
            }
        }
    }
}

const START: Pos = Pos([0.123, 0.456]);

/// Two clients at 100 ms each way with 20% loss, and some entities of the first.
fn game(entities: usize) -> (Network, Vec<Entity>) {
    let mut protocol = Protocol::new();
    let blend = |a: &Pos, b: &Pos, t: f32| Pos([0, 1].map(|i| a.0[i] + (b.0[i] - a.0[i]) * t));
    protocol.component::<Pos>().quantize("", 0.01).predict().interpolate(blend);
    protocol.input::<Steer>();
    let mut network = Network::with_clients(protocol, &[ANN, BEN]);
    network
        .clients
        .values_mut()
        .chain([&mut network.server])
        .for_each(|app: &mut App| _ = app.add_systems(PREDICT, steer));
    let own =
        (0..entities).map(|_| network.world().spawn((Replicated, Owner(ANN), START))).collect();
    network.run(3);
    (network.loss, network.delay) = (0.2, 6..=6);
    (network, own)
}

/// Makes an input, and gives where it takes `pos`.
fn press(network: &mut Network, steer: f32, pos: Pos) -> Pos {
    network.app(ANN).insert_resource(Steer(steer));
    network.step();
    advanced(pos, steer, network.seen_by(ANN).resource::<Time>().step().as_secs_f32())
}

#[test]
fn an_input_shows_in_the_same_step_and_a_right_prediction_is_never_corrected() {
    let (mut network, own) = game(3);
    let mut expected = START;
    for _ in 0..400 {
        let steer = network.rng.f32() * 20.0 - 9.0;
        expected = press(&mut network, steer, expected);
        assert!(own.iter().all(|&entity| network.get(ANN, entity) == Some(&expected)));
        assert_eq!(**network.get::<Interpolated<Pos>>(ANN, own[0]).unwrap(), expected);
    }
    network.app(ANN).world_mut().remove_resource::<Steer>();
    network.run(60);
    assert_eq!(network.world().get::<Pos>(own[0]), Some(&expected));
    assert_eq!(network.client(ANN).corrections(), 0);
    let rounded = Pos(expected.0.map(|it| ((f64::from(it) / 0.01).round() * 0.01) as f32));
    assert_eq!(network.get(BEN, own[0]), Some(&rounded));
}

#[test]
fn a_wrong_prediction_is_replayed_from_the_servers_state_with_the_unapplied_inputs() {
    let (mut network, own) = game(2);
    let mut untouched = START;
    (0..50).for_each(|_| untouched = press(&mut network, 6.0, untouched));

    // The server moves one entity. It has applied as many inputs as took that one to where it was.
    let step = network.seen_by(ANN).resource::<Time>().step().as_secs_f32();
    let applied = (network.world().get::<Pos>(own[0]).unwrap().0[0] - START.0[0]) / (6.0 * step);
    let mut moved = Pos([500.0, -3.0]);
    network.world().insert(own[0], moved).unwrap();
    assert!((30..46).contains(&(applied.round() as u32)));
    (applied.round() as u32..50).for_each(|_| moved = advanced(moved, 6.0, step));

    for number in 0..40 {
        let steer = number as f32;
        untouched = press(&mut network, steer, untouched);
        moved = advanced(moved, steer, step);
        let has_heard = network.client(ANN).corrections() > 0;
        assert_eq!(network.get(ANN, own[0]), Some(if has_heard { &moved } else { &untouched }));
        assert_eq!(network.get(ANN, own[1]), Some(&untouched));
    }
    assert_eq!(network.client(ANN).corrections(), 1);
}

#[test]
fn a_move_that_the_server_did_not_make_is_taken_back() {
    let (mut network, own) = game(1);
    network.server.insert_resource(Wall(0.0));
    (0..20).for_each(|_| _ = press(&mut network, 5.0, START));
    assert_ne!(network.get(ANN, own[0]), Some(&START));
    network.app(ANN).world_mut().remove_resource::<Steer>();
    network.run(60);
    assert_eq!(network.get(ANN, own[0]), Some(&START));
}

#[test]
fn an_entity_that_changes_hands_gives_up_its_prediction() {
    let (mut network, own) = game(1);
    (0..30).for_each(|_| _ = press(&mut network, 5.0, START));
    network.world().insert(own[0], Owner(BEN)).unwrap();
    network.run(80);
    let truth = *network.world().get::<Pos>(own[0]).unwrap();
    assert_eq!(network.get(BEN, own[0]), Some(&truth));
    assert!((network.get::<Pos>(ANN, own[0]).unwrap().0[0] - truth.0[0]).abs() <= 0.005);
}

#[test]
fn a_client_whose_clock_races_gains_a_sixteenth_at_most() {
    let (mut network, own) = game(1);
    (network.loss, network.delay) = (0.0, 0..=0);
    for _ in 0..400 {
        press(&mut network, 60.0, START);
        (0..2).for_each(|_| network.app(ANN).step().unwrap());
    }
    let inputs = network.world().get::<Pos>(own[0]).unwrap().0[0];
    assert!((400.0..400.0 * 17.0 / 16.0 + 64.0).contains(&inputs), "{inputs}");
    assert_eq!(network.client(ANN).status(), ClientStatus::Connected(ANN));
}

#[test]
fn others_move_smoothly_through_lost_packets_and_come_to_rest_in_the_right_place() {
    let (mut network, _) = game(0);
    let ball = network.world().spawn((Replicated, Pos([0.0; 2])));
    network.run(100);
    let shown = |network: &Network| network.get::<Interpolated<Pos>>(BEN, ball).unwrap().0[0];
    let mut jumps = 0;
    for step in 1..=300 {
        let before = [shown(&network), network.get::<Pos>(BEN, ball).unwrap().0[0]];
        network.world().insert(ball, Pos([step as f32, 0.0])).unwrap();
        network.step();
        if step > 30 {
            assert!((0.8..1.2).contains(&(shown(&network) - before[0])), "step {step}");
            jumps += u32::from(network.get::<Pos>(BEN, ball).unwrap().0[0] - before[1] > 1.5);
        }
    }
    assert!(jumps > 20 && (285.0..291.0).contains(&shown(&network)));
    network.run(60);
    assert_eq!(shown(&network), 300.0);
}
