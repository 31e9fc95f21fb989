//! What a client sees of entities, their values and their links.

use shoal_app::AppError;
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_orch::ArgMut;
use shoal_query::{Changed, Query};
use shoal_reg::{Removed, Schedule};
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, Network};

#[test]
fn only_marked_entities_and_listed_types_arrive_beside_the_clients_own() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let own = network.app(ANN).world_mut().spawn(Hp(1));
    let shown = network.world().spawn((Replicated, Hp(2), Secret(vec![3])));
    network.world().spawn((Hp(4), Note("unmarked".into())));
    network.step();

    let (world, local) = (network.seen_by(ANN), network.local(ANN, shown).unwrap());
    assert_eq!((own, world.len()), (shown, 2));
    assert_eq!((world.get::<Hp>(own), world.get::<Hp>(local)), (Some(&Hp(1)), Some(&Hp(2))));
    assert_eq!(world.get::<Replica>(local).unwrap().server_entity(), shown);
    assert!(!world.has::<Secret>(local));
}

#[test]
fn updates_are_ordinary_edits_of_just_what_changed() {
    fn count(
        hp: Query<(), Changed<Hp>>,
        pos: Query<(), Changed<Pos>>,
        mut gone: Removed<Pos>,
        mut seen: ArgMut<[usize; 3]>,
    ) {
        *seen = [hp.count(), pos.count(), gone.read().count()];
    }
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let [a, b, _] = [(); 3].map(|()| network.world().spawn((Replicated, Hp(5), Pos([0.0; 2]))));
    let (mut schedule, mut seen) = (Schedule::new(), [0usize; 3]);
    schedule.add_systems(count);
    network.step();
    schedule.run_with(network.app(ANN).world_mut(), &mut seen).unwrap();
    assert_eq!(seen, [3, 3, 0]);

    // The observer finds the whole update done, and leaves a sign that it ran.
    network.app(ANN).world_mut().on_replace::<Hp>(|entity, old, world, commands| {
        assert!(*old == Hp(5) && !world.has::<Pos>(entity) && world.parent(entity).is_some());
        commands.spawn(Secret(Vec::new()));
    });
    network.world().insert(a, Hp(4)).unwrap();
    network.world().remove::<Pos>(a).unwrap();
    network.world().set_parent(a, b).unwrap();
    network.world().insert(b, Hp(5)).unwrap();
    network.step();
    schedule.run_with(network.app(ANN).world_mut(), &mut seen).unwrap();
    assert_eq!((seen, network.seen_by(ANN).query::<&Secret>().count()), ([1, 0, 1], 1));
}

#[test]
fn a_parent_leaves_the_view_without_its_visible_children_and_comes_back_whole() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let ship = network.world().spawn((Replicated, Room(1), Hp(9)));
    let crew = network.world().spawn((Replicated, Aim(ship)));
    network.world().set_parent(crew, ship).unwrap();
    network.step();
    let local_crew = network.local(ANN, crew).unwrap();
    assert_eq!(network.get::<Aim>(ANN, crew), Some(&Aim(Entity::PLACEHOLDER)));

    for hp in [8, 7] {
        network.world().insert(ship, Hp(hp)).unwrap();
        network.view(ANN).enter(Room(1));
        network.step();
        let local_ship = network.local(ANN, ship).unwrap();
        assert_eq!(network.get::<Hp>(ANN, ship), Some(&Hp(hp)));
        assert_eq!(network.get::<Aim>(ANN, crew), Some(&Aim(local_ship)));
        assert_eq!(network.seen_by(ANN).parent(local_crew), Some(local_ship));

        let sprite = network.app(ANN).world_mut().spawn(());
        network.app(ANN).world_mut().set_parent(sprite, local_ship).unwrap();
        network.view(ANN).leave(Room(1));
        network.step();
        let world = network.seen_by(ANN);
        assert!(world.contains(local_crew) && world.len() == 1);
    }
}

#[test]
fn an_owner_alone_gets_its_component_and_loses_it_with_the_entity() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    let chest = network.world().spawn((Replicated, Owner(ANN), Purse(vec![1])));
    let state = |network: &Network| {
        [ANN, BEN].map(|it| {
            (network.get::<Purse>(it, chest).is_some(), network.get::<Owner>(it, chest).copied())
        })
    };
    network.run(3);
    assert_eq!(state(&network), [(true, Some(Owner(ANN))), (false, None)]);
    let idle = network.bytes_to(BEN);
    network.world().insert(chest, Purse(vec![2])).unwrap();
    network.step();
    assert!(network.bytes_to(BEN) <= idle + 1, "the others can tell that it changed");

    network.world().insert(chest, Owner(BEN)).unwrap();
    network.step();
    assert_eq!(state(&network), [(false, None), (true, Some(Owner(BEN)))]);
}

#[test]
fn floats_are_rounded_field_by_field_and_the_server_keeps_its_own() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let sent = Heading { turns: 3, angle: -1.13, exact: 1.13, far: 1e12 + 6.0 };
    let ship = network.world().spawn((Replicated, sent));
    network.step();
    assert_eq!(network.get(ANN, ship), Some(&Heading { angle: -1.25, far: 1e12 + 10.0, ..sent }));
    assert_eq!(network.world().get::<Heading>(ship), Some(&sent));

    network.world().insert(ship, Heading { angle: f32::NAN, ..sent }).unwrap();
    network.step();
    assert_eq!(network.get::<Heading>(ANN, ship).unwrap().angle, 0.0);
}

#[test]
#[should_panic = "`angel` of `Heading` cannot be quantized: there is no field `angel`"]
fn a_misspelt_field_is_refused_by_name() {
    Protocol::new().component::<Heading>().quantize("angel", 1.0);
}

#[test]
fn a_value_of_many_packets_crosses_a_bad_link_while_its_entity_moves() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    (network.loss, network.delay) = (0.3, 2..=6);
    network.view(ANN).set_budget(1000);
    let cargo = Cargo((0..8000).map(|_| network.rng.u64(..)).collect());
    let ship = network.world().spawn((Replicated, Hp(0), cargo.clone()));
    for step in 1..=400 {
        network.world().insert(ship, Hp(step)).unwrap();
        network.step();
        assert!(network.local(ANN, ship).is_none() || network.get(ANN, ship) == Some(&cargo));
    }
    assert!(network.get::<Hp>(ANN, ship).unwrap().0 > 380);
    assert!(network.view(ANN).bytes_sent() < 2 * 8000 * 9, "it was sent more than once");
}

#[test]
fn a_replica_that_the_client_despawned_comes_back_with_its_next_update() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let ship = network.world().spawn((Replicated, Hp(1), Pos([1.0; 2])));
    network.run(2);
    let local = network.local(ANN, ship).unwrap();
    network.app(ANN).world_mut().despawn(local).unwrap();
    network.world().insert(ship, Hp(2)).unwrap();
    network.step();
    assert_eq!(
        (network.get(ANN, ship), network.get(ANN, ship)),
        (Some(&Hp(2)), Some(&Pos([1.0; 2])))
    );
}

#[test]
fn clients_follow_a_server_that_is_paused_or_loads_a_save() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    let (ship, mut save) = (network.world().spawn((Replicated, Hp(1))), Vec::new());
    network.world().save(&mut save).unwrap();
    network.server.pause();
    network.world().insert(ship, Hp(2)).unwrap();
    network.world().spawn(Replicated);
    network.run(700);
    assert_eq!((network.get(ANN, ship), network.seen_by(ANN).len()), (Some(&Hp(2)), 2));

    network.world().load(&save[..]).unwrap();
    network.run(2);
    assert_eq!((network.get(ANN, ship), network.seen_by(ANN).len()), (Some(&Hp(1)), 1));
}

#[test]
fn a_value_that_no_client_could_read_is_the_servers_error_and_drops_nobody() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u32),
    }
    let mut protocol = protocol();
    protocol.component::<Loose>();
    let mut network = Network::with_clients(protocol, &[ANN]);
    let ship = network.world().spawn((Replicated, Hp(1), Loose::Number(1)));
    let Err(AppError::Hook(error)) = network.server.step() else { panic!() };
    assert!(error.is::<EncodeError>() && error.to_string().contains("`Loose` cannot be sent"));
    network.step();
    assert_eq!(network.get(ANN, ship), Some(&Hp(1)));
}
