//! Replication's two decoders: a server that reads a client's packets, and a client a server's.
//!
//! An input is a series of packets, each after two bytes of length. A length of zero takes a step.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_replicate::*;

const STRANGER: ClientId = ClientId(1);
const HONEST: ClientId = ClientId(2);
/// The most steps in one input.
const STEPS: usize = 24;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pos(f32, f64);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
enum Plan {
    Rest,
    Follow(Entity),
    Say { text: String, then: Option<Box<Plan>> },
    Carry(Vec<u64>, std::collections::BTreeMap<i8, char>),
}

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(symmetric, exclusive)]
struct Holds(u8);

#[derive(Resource, Serialize, Deserialize)]
struct Round(u32);

#[derive(Resource, Serialize, Deserialize)]
struct Push(f32, Option<Entity>);

#[derive(Event, Serialize, Deserialize)]
struct Told(Plan);

#[derive(Event, Serialize, Deserialize)]
struct Asked(Plan);

static PROTOCOL: std::sync::LazyLock<Protocol> = std::sync::LazyLock::new(|| {
    let mut protocol = Protocol::new();
    let blend = |a: &Pos, b: &Pos, t: f32| Pos(a.0 + (b.0 - a.0) * t, b.1);
    protocol.component::<Pos>().quantize("", 0.01).predict().interpolate(blend);
    protocol.component::<Plan>();
    protocol.link::<ChildOf>().link::<Holds>().resource::<Round>().input::<Push>();
    protocol.server_event::<Told>().client_event::<Asked>();
    protocol
});

fn push(inputs: Res<ClientInputs<Push>>, mut all: Query<(&Owner, &mut Pos)>) {
    all.for_each(|(owner, pos)| inputs.of(owner.0).for_each(|push| pos.0 += push.0));
}

/// A server whose world goes through every kind of change.
struct Host {
    app: App,
    entities: [Entity; 4],
    hidden: Entity,
}

impl Host {
    fn new(clients: &[ClientId]) -> Self {
        let (mut app, mut server) = (App::new(), Server::new(&PROTOCOL));
        clients.iter().for_each(|&client| server.connect(client));
        let world = app.add_hook(server).add_systems(PREDICT, push).world_mut();
        let entities = [(); 4].map(|()| world.spawn((Replicated, Pos(1.0, 2.0))));
        let hidden = world.spawn((Replicated, Room(1)));
        world.insert(entities[0], (Owner(STRANGER), Plan::Follow(entities[3]))).unwrap();
        world.set_parent(entities[1], entities[2]).unwrap();
        app.add_systems(FixedUpdate, move |mut asked: EventReader<FromClient<Asked>>| {
            let names_hidden =
                |it: &FromClient<Asked>| matches!(it.event.0, Plan::Follow(to) if to == hidden);
            assert!(!asked.read().any(names_hidden), "an event named an entity out of view");
        });
        Self { app, entities, hidden }
    }

    fn step(&mut self, step: usize, send: impl FnMut(ClientId, &[u8])) {
        let (world, [own, child, parent, other]) = (self.app.world_mut(), self.entities);
        world.insert_resource(Round(step as u32));
        world.get_mut::<Pos>(child).unwrap().0 += 0.3;
        match step {
            4 => world.link(child, other, Holds(1)).unwrap(),
            5 => world.send(Told(Plan::Follow(other))),
            6 => world
                .insert(other, Plan::Carry(vec![u64::MAX / 3; 140], [(-1, 'é')].into()))
                .unwrap(),
            7 => world.insert(parent, Room(1)).unwrap(),
            8 => world.insert(own, Pos(9.0, 9.0)).unwrap(),
            9 => world.remove::<Room>(parent).unwrap(),
            10 => world.remove::<Plan>(other).unwrap(),
            11 => world.remove::<Owner>(own).unwrap(),
            _ => {}
        }
        self.app.step().unwrap();
        self.app.with_hook(|server: &mut Server, _| server.drain_packets(send));
    }

    fn receive(&mut self, client: ClientId, packet: &[u8]) {
        self.app.with_hook(|server: &mut Server, _| server.receive(client, packet));
    }
}

struct Guest(App);

impl Guest {
    fn new() -> Self {
        let mut app = App::new();
        app.add_hook(Client::new(&PROTOCOL)).add_systems(PREDICT, push);
        Self(app)
    }

    fn step(&mut self, step: usize, send: impl FnMut(&[u8])) {
        let world = self.0.world_mut();
        let seen = world.query::<Entity>().iter().next();
        world.insert_resource(Push(0.5, seen));
        let say = Plan::Say { text: "ahoy".into(), then: Some(Box::new(Plan::Rest)) };
        match step {
            5 => world.send(Asked(say)),
            6 => world.send(Asked(Plan::Follow(seen.unwrap_or(Entity::PLACEHOLDER)))),
            _ => {}
        }
        let frame = std::time::Duration::from_secs(1) / 60;
        self.0.tick(frame).unwrap();
        self.0.with_hook(|client: &mut Client, _| client.drain_packets(send));
    }

    fn receive(&mut self, packet: &[u8]) {
        self.0.with_hook(|client: &mut Client, _| client.receive(packet));
    }
}

/// The packets of an input, a list for each step.
fn steps(mut input: &[u8]) -> Vec<Vec<&[u8]>> {
    let mut steps = vec![Vec::new()];
    while let Some((&len, rest)) = input.split_first_chunk().filter(|_| steps.len() < STEPS) {
        let packet;
        (packet, input) = rest.split_at(rest.len().min(u16::from_le_bytes(len).into()));
        match packet {
            [] => steps.push(Vec::new()),
            _ => steps.last_mut().unwrap().push(packet),
        }
    }
    steps
}

/// Whatever one client sends, the world changes only by its inputs, and another client is served.
pub(super) fn server(input: &[u8]) -> bool {
    let (mut host, mut honest) = (Host::new(&[STRANGER, HONEST]), Guest::new());
    let mut steps = steps(input);
    steps.resize(steps.len().max(4) + 1, Vec::new());
    for (step, packets) in steps.into_iter().enumerate() {
        host.step(step, |to, packet| {
            if to == HONEST {
                honest.receive(packet)
            }
        });
        honest.step(step, |packet| host.receive(HONEST, packet));
        packets.into_iter().for_each(|packet| host.receive(STRANGER, packet));
    }
    let world = host.app.world();
    assert_eq!(honest.0.world().resource::<Round>().0, world.resource::<Round>().0);
    assert_eq!((world.len(), world.get::<Pos>(host.entities[3])), (5, Some(&Pos(1.0, 2.0))));
    assert!(!world.has::<Pos>(host.hidden));
    world.resource::<Clients>().get(STRANGER).is_some()
}

/// Whatever a server sends, the client keeps its own entities, and can clear away all of the server's.
pub(super) fn client(input: &[u8]) -> bool {
    let (mut guest, mut hello) = (Guest::new(), Vec::new());
    guest.step(0, |packet| hello = packet.to_vec());
    let own = guest.0.world_mut().spawn(Pos(7.0, 7.0));
    for (step, packets) in steps(input).into_iter().enumerate().skip(1) {
        for mut packet in packets.into_iter().map(<[u8]>::to_vec) {
            // A welcome must repeat the hello's nonce, which is new in every run.
            if packet[0] == 1 && packet.len() > 8 {
                packet[1..9].copy_from_slice(&hello[7..]);
            }
            guest.receive(&packet);
        }
        guest.step(step, |packet| assert!(packet.len() <= MAX_PACKET_BYTES));
    }
    let is_connected = matches!(guest.0.world().resource(), ClientStatus::Connected(_));
    guest.0.with_hook(|client: &mut Client, _| client.reconnect());
    guest.step(0, |_| {});
    let world = guest.0.world();
    assert_eq!((world.len(), world.get::<Pos>(own)), (1, Some(&Pos(7.0, 7.0))));
    is_connected
}

/// Both sides of an honest conversation: what the server sent, and what the client did.
fn record(steps: usize) -> [Vec<u8>; 2] {
    fn append(input: &mut Vec<u8>, packet: &[u8]) {
        input.extend((packet.len() as u16).to_le_bytes());
        input.extend(packet);
    }
    let (mut host, mut guest, mut sent) =
        (Host::new(&[STRANGER]), Guest::new(), [Vec::new(), Vec::new()]);
    for step in 0..steps {
        host.step(step, |_, packet| {
            append(&mut sent[0], packet);
            guest.receive(packet);
        });
        guest.step(step, |packet| {
            append(&mut sent[1], packet);
            host.receive(STRANGER, packet);
        });
        sent.iter_mut().for_each(|input| append(input, &[]));
    }
    sent
}

const LENGTHS: [usize; 5] = [4, 6, 8, 10, 14];

pub(super) fn from_servers() -> Vec<Vec<u8>> {
    LENGTHS.map(|steps| record(steps)[0].clone()).into()
}

pub(super) fn from_clients() -> Vec<Vec<u8>> {
    LENGTHS.map(|steps| record(steps)[1].clone()).into()
}
