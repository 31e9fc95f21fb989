//! How a client's bytes are shared out.

use shoal_ids::Entity;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, Network, heard, listen};

#[test]
fn under_a_tight_budget_every_entity_updates_within_the_bound_and_priorities_count() {
    const BUDGET: usize = 300;
    const STEPS: usize = 400;
    let mut network = Network::with_clients(protocol(), &[ANN]);
    network.view(ANN).set_budget(BUDGET);
    let priority = |index: usize| if index < 20 { 4 } else { 1 };
    let spawn = |index| network.world().spawn((Replicated, Hp(0), Priority(priority(index))));
    let entities: Vec<Entity> = (0..300).map(spawn).collect();
    network.run(40);

    let (mut last, mut updates, mut bytes) = (vec![(Hp(0), 0); 300], vec![0; 300], 0);
    // A record of one random word and its id take at most 10 bytes, and a header 20.
    let round = (300 * 10usize).div_ceil(BUDGET - 20);
    for step in 1..=STEPS {
        let Network { server, rng, .. } = &mut network;
        server.world_mut().query_mut::<&mut Hp>().for_each(|mut hp| hp.0 = rng.u32(..));
        network.step();
        bytes += network.bytes_to(ANN);
        for (index, &entity) in entities.iter().enumerate() {
            let hp = *network.get::<Hp>(ANN, entity).unwrap();
            if hp != last[index].0 {
                (last[index], updates[index]) = ((hp, step), updates[index] + 1);
            }
            let bound = round * (1 + 4 / usize::from(priority(index)));
            assert!(
                step - last[index].1 <= bound,
                "entity {index} has waited since step {}",
                last[index].1
            );
        }
    }
    assert!((BUDGET * STEPS * 9 / 10..=BUDGET * (STEPS + 1)).contains(&bytes), "{bytes} bytes");
    assert!(updates[0] > 3 * updates[299] && updates[299] < STEPS / 4, "{updates:?}");
}

#[test]
fn with_loss_and_a_tight_budget_long_values_events_and_short_values_all_get_through() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    (network.loss, network.delay) = (0.2, 6..=6);
    network.view(ANN).set_budget(600);
    listen::<Hit>(network.app(ANN));
    let entities: Vec<_> = (0..100).map(|_| network.world().spawn((Replicated, Hp(0)))).collect();
    for step in 1..=600 {
        network.world().query_mut::<&mut Hp>().for_each(|mut hp| hp.0 = step);
        entities[97..]
            .iter()
            .for_each(|&it| _ = network.world().insert(it, Cargo(vec![!u64::from(step); 400])));
        network.world().send(Hit(Entity::PLACEHOLDER, 0));
        network.step();
    }
    assert!(entities.iter().all(|&entity| network.get::<Hp>(ANN, entity).unwrap().0 > 450));
    assert!(heard::<Hit>(network.seen_by(ANN)).len() > 450);
}

#[test]
fn a_late_client_gets_its_own_entity_first_and_a_large_world_a_budget_at_a_time() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    network.world().spawn_batch((0..6000).map(|hp| (Replicated, Room(1), Hp(hp))));
    let own = network.world().spawn((Replicated, Room(1), Owner(BEN)));
    network.connect(BEN);
    network.run(4);
    assert!(network.local(BEN, own).is_some());
    network.view(BEN).enter(Room(1)).set_budget(4000);
    let mut steps = 0;
    while network.seen_by(BEN).len() < 6001 {
        network.step();
        steps += 1;
        assert!(network.bytes_to(BEN) < 4400 && steps < 30);
    }
    assert!(steps > 10 && network.seen_by(ANN).is_empty());
}

#[test]
fn steady_motion_takes_a_few_bits_and_rest_takes_none() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    network.delay = 6..=6;
    network.world().spawn_batch((0..200).map(|n| (Replicated, Pos([n as f32 + 300.0, 300.0]))));
    for _ in 0..60 {
        network
            .world()
            .query_mut::<&mut Pos>()
            .for_each(|mut pos| pos.0 = pos.0.map(|it| it + 0.0371));
        network.step();
    }
    assert!(network.bytes_to(ANN) < 200 * 3, "{} bytes", network.bytes_to(ANN));
    network.run(30);
    assert!(network.bytes_to(ANN) < 16);
    assert!(
        network.seen_by(ANN).query::<&Pos>().iter().eq(network
            .server
            .world()
            .query::<&Pos>()
            .iter())
    );
}
