//! Events in both directions.

use std::time::Duration;

use shoal_app::Phase;
use shoal_ids::Entity;
use shoal_query::Query;
use shoal_reg::EventReader;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, Network, heard, listen};

fn orders(network: &mut Network) -> Vec<(ClientId, Order)> {
    heard::<FromClient<Order>>(network.world())
        .iter()
        .map(|it| (it.client, it.event.clone()))
        .collect()
}

#[test]
fn events_arrive_once_in_order_and_after_the_entities_that_they_name() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    // 100 ms each way, give or take.
    (network.loss, network.duplication, network.delay) = (0.2, 0.1, 4..=8);
    network.view(ANN).set_budget(400);
    listen::<Hit>(network.app(ANN));
    listen::<FromClient<Order>>(&mut network.server);
    network.app(ANN).add_systems(
        Phase::FixedUpdate,
        |mut hits: EventReader<Hit>, hp: Query<&Hp>| {
            hits.read().for_each(|hit| assert_eq!(hp.get(hit.0).unwrap().0, hit.1 as u32));
        },
    );
    for number in 0..200 {
        let cargo = Cargo(vec![u64::MAX / 3; if number % 50 == 0 { 400 } else { 2 }]);
        let target = network.world().spawn((Replicated, Hp(number), cargo));
        network.world().send(Hit(target, number.into()));
        network
            .app(ANN)
            .world_mut()
            .send(Order(Entity::PLACEHOLDER, "x".repeat(number as usize * 9)));
        network.step();
    }
    network.run(200);
    assert!(heard::<Hit>(network.seen_by(ANN)).iter().map(|hit| hit.1).eq(0..200));
    assert!(orders(&mut network).iter().map(|(_, order)| order.1.len() / 9).eq(0..200));
}

#[test]
fn an_event_goes_only_to_those_who_see_its_entities_even_as_they_die() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    [ANN, BEN].into_iter().for_each(|client| listen::<Hit>(network.app(client)));
    network.view(ANN).enter(Room(1));
    let rat = network.world().spawn((Replicated, Room(1)));
    network.run(2);
    let local = network.local(ANN, rat).unwrap();
    network.world().send(Hit(rat, 1));
    network.world().send(ToClient(BEN, Hit(rat, 2)));
    network.step();
    network.world().send(Hit(rat, 3));
    network.world().despawn(rat).unwrap();
    network.run(2);
    assert_eq!(heard::<Hit>(network.seen_by(ANN)), [Hit(local, 1), Hit(local, 3)]);
    assert_eq!(heard::<Hit>(network.seen_by(BEN)), [Hit(Entity::PLACEHOLDER, 2)]);
}

#[test]
fn a_clients_event_has_its_sender_and_is_discarded_if_it_names_what_has_left_the_view() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    listen::<FromClient<Order>>(&mut network.server);
    let own = network.app(BEN).world_mut().spawn(());
    let rat = network.world().spawn(Replicated);
    network.step();
    let local = network.local(BEN, rat).unwrap();
    network.app(BEN).world_mut().send(Order(local, "seen".into()));
    network.app(BEN).world_mut().send(Order(own, "own".into()));
    network.run(2);

    network.world().insert(rat, Room(1)).unwrap();
    network.app(BEN).world_mut().send(Order(local, "late".into()));
    network.run(3);
    let expected = [Order(rat, "seen".into()), Order(Entity::PLACEHOLDER, "own".into())];
    assert_eq!(orders(&mut network), expected.map(|order| (BEN, order)));
    assert_eq!(network.client(BEN).status(), ClientStatus::Connected(BEN));
}

#[test]
fn an_event_outlasts_many_frames_between_two_steps() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    listen::<FromClient<Order>>(&mut network.server);
    network.app(ANN).world_mut().send(Order(Entity::PLACEHOLDER, "quick".into()));
    (0..50).for_each(|_| network.app(ANN).tick(Duration::from_micros(10)).unwrap());
    network.run(2);
    assert_eq!(orders(&mut network).len(), 1);
}
