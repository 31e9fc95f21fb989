//! A conversation in version 1 of the wire format, which every later release must still follow.
//!
//! The file has a line for each step: the server's packets in hex, a bar, and the client's.

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::Resource;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, Network, heard, listen};

const FIXTURE: &str = include_str!("fixtures/wire-1.txt");
const STEPS: usize = 16;

#[derive(Resource, Serialize, Deserialize)]
enum Key {
    Held(Option<i8>),
}

fn start() -> Network {
    let mut protocol = protocol();
    protocol.input::<Key>();
    let mut network = Network::new(protocol);
    listen::<FromClient<Order>>(&mut network.server);
    listen::<Hit>(network.connect(ANN).insert_resource(Key::Held(Some(-2))));
    let heading = Heading { turns: 200, angle: 0.3, exact: -0.3, far: 44.0 };
    let ship =
        network.world().spawn((Replicated, Pos([100.0, 0.0]), heading, Note("ship".into()), Hp(9)));
    let crew = network.world().spawn((Replicated, Owner(ANN), Purse(vec![1 << 40]), Aim(ship)));
    network.world().spawn((Replicated, Cargo(vec![u64::MAX / 3; 150])));
    network.world().set_parent(crew, ship).unwrap();
    network.world().link(ship, crew, Likes(70_000)).unwrap();
    network
}

/// The server's entities are the first three of its world.
fn entity(index: u64) -> Entity {
    Entity::from_bits(1 << 32 | index).unwrap()
}

fn edit(network: &mut Network, step: usize) {
    let world = network.world();
    world.get_mut::<Pos>(entity(0)).unwrap().0[0] += 0.37;
    world.insert_resource(Score(step as u64));
    match step {
        8 => world.send(Hit(entity(0), 5)),
        9 => world.remove::<Hp>(entity(0)).unwrap(),
        10 => network.app(ANN).world_mut().send(Order(Entity::PLACEHOLDER, "ahoy".into())),
        12 => world.despawn(entity(2)).unwrap(),
        _ => {}
    }
}

/// Each step's packets from the server, and from the client.
fn recorded() -> Vec<[Vec<Vec<u8>>; 2]> {
    let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap();
    let packets = |side: &str| {
        side.split_whitespace().map(|hex| hex.as_bytes().chunks(2).map(byte).collect()).collect()
    };
    FIXTURE
        .lines()
        .map(|line| <[&str; 2]>::from(line.split_once('|').unwrap()).map(packets))
        .collect()
}

#[test]
fn a_client_follows_a_server_of_version_1() {
    let (mut network, mut nonce) = (start(), Vec::new());
    network.loss = 1.0;
    for (step, [from_server, _]) in recorded().into_iter().enumerate() {
        for mut packet in from_server {
            // A welcome repeats the hello's nonce, which is new in every run.
            if packet[0] == 1 {
                packet[1..9].copy_from_slice(&nonce);
            }
            network.on_client(ANN, |client| client.receive(&packet));
        }
        edit(&mut network, step);
        network.step();
        if step == 0 {
            nonce = network.made[0].bytes[7..].to_vec();
        }
    }
    let [ship, crew] = [0, 1].map(|index| network.local(ANN, entity(index)).unwrap());
    let world = network.seen_by(ANN);
    assert_eq!((world.len(), world.resource::<Score>()), (2, &Score(15)));
    assert_eq!(world.get::<Pos>(ship), network.server.world().get::<Pos>(entity(0)));
    assert_eq!(
        world.get::<Heading>(ship),
        Some(&Heading { turns: 200, angle: 0.25, exact: -0.3, far: 40.0 })
    );
    assert_eq!(
        (world.get::<Note>(ship), world.get::<Hp>(ship)),
        (Some(&Note("ship".into())), None)
    );
    assert_eq!(
        (world.get::<Aim>(crew), world.get::<Purse>(crew)),
        (Some(&Aim(ship)), Some(&Purse(vec![1 << 40])))
    );
    assert_eq!(
        (world.parent(crew), world.links().get(ship, crew)),
        (Some(ship), Some(&Likes(70_000)))
    );
    assert_eq!(heard::<Hit>(world), [Hit(ship, 5)]);
}

#[test]
fn a_server_follows_a_client_of_version_1() {
    let (mut network, mut inputs) = (start(), 0);
    network.loss = 1.0;
    for (step, [_, from_client]) in recorded().into_iter().enumerate() {
        edit(&mut network, step);
        network.step();
        let keys = network.world().resource::<ClientInputs<Key>>().of(ANN);
        inputs += keys.filter(|key| matches!(key, Key::Held(Some(-2)))).count();
        from_client
            .iter()
            .for_each(|packet| network.on_server(|server| server.receive(ANN, packet)));
    }
    assert_eq!(
        (heard::<ClientEvent>(network.world()), inputs),
        (&[ClientEvent::Joined(ANN)][..], 13)
    );
    assert_eq!(heard::<FromClient<Order>>(network.world())[0].event.1, "ahoy");
}

#[test]
#[ignore = "it prints the fixture for a new version; an old one is never rewritten"]
fn print_a_fixture() {
    let mut network = start();
    for step in 0..STEPS {
        edit(&mut network, step);
        network.step();
        let [from_server, from_client] = [false, true].map(|is_for_server| {
            let packets =
                network.made.iter().filter(|packet| packet.is_for_server == is_for_server);
            let hex =
                |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            packets.map(|packet| hex(&packet.bytes)).collect::<Vec<_>>().join(" ")
        });
        println!("{from_server}|{from_client}");
    }
}
