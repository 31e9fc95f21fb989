//! A server with many clients, whose entities and players keep coming, going and changing rooms.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_replicate::{Client, ClientId, Clients, Protocol, Replica, Replicated, Room, Server};

/// How many steps a packet takes each way, and how many in a hundred are lost.
const DELAY: usize = 3;
const LOSS: u8 = 5;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Pos([f32; 3]);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Vel([f32; 3]);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Hp(u32);

/// One step's packets, each with the client that it is for or from.
type Packets = Vec<(ClientId, Vec<u8>)>;

/// There are as many rooms as clients, and each client sees one.
pub struct Crowd {
    server: App,
    clients: Vec<(App, Room)>,
    entities: Vec<Entity>,
    /// What is on its way to the clients, and to the server.
    in_flight: [VecDeque<Packets>; 2],
    rng: Rng,
}

impl Crowd {
    /// A server with this many entities, to which the clients are about to connect.
    pub fn new(clients: u64, entities: usize) -> Self {
        let mut protocol = Protocol::new();
        protocol.component::<Pos>();
        protocol.component::<Vel>();
        protocol.component::<Hp>();
        let (mut server, mut hook) = (App::new(), Server::new(&protocol));
        (0..clients).for_each(|id| hook.connect(ClientId(id)));
        server.add_hook(hook).init_resource::<Clients>();
        let client = |id| {
            let mut app = App::new();
            app.add_hook(Client::new(&protocol));
            (app, Room(id))
        };
        let in_flight = [(); 2].map(|()| vec![Packets::new(); DELAY].into());
        let clients = (0..clients).map(client).collect();
        let mut crowd =
            Self { server, clients, entities: Vec::new(), in_flight, rng: Rng::with_seed(1) };
        crowd.entities = (0..entities).map(|index| crowd.spawn(index)).collect();
        crowd
    }

    fn any_room(&mut self) -> Room {
        Room(self.rng.u64(..self.clients.len() as u64))
    }

    /// One in ten moves.
    fn spawn(&mut self, index: usize) -> Entity {
        let mut vector = |scale: f32| [(); 3].map(|()| (self.rng.f32() - 0.5) * scale);
        let (pos, vel) =
            (Pos(vector(2000.0)), Vel(vector(if index.is_multiple_of(10) { 0.2 } else { 0.0 })));
        let room = self.any_room();
        self.server.world_mut().spawn((Replicated, room, pos, vel, Hp(100)))
    }

    /// Plays a step. Gives how long the server took to replicate it, and the bytes that it sent.
    pub fn step(&mut self) -> (Duration, usize) {
        self.server.world_mut().query_mut::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| {
            pos.0 = [0, 1, 2].map(|lane| pos.0[lane] + vel.0[lane]);
        });
        // Of every 10,000 entities, one is replaced, one changes rooms and one is hurt.
        for _ in 0..self.entities.len().div_ceil(10_000) {
            let [dead, moved, hurt] = [(); 3].map(|()| self.rng.usize(..self.entities.len()));
            self.server.world_mut().despawn(self.entities[dead]).unwrap();
            self.entities[dead] = self.spawn(dead);
            let (room, hp) = (self.any_room(), Hp(self.rng.u32(..100)));
            self.server.world_mut().insert(self.entities[moved], room).unwrap();
            self.server.world_mut().insert(self.entities[hurt], hp).unwrap();
        }
        let (index, room) = (self.rng.usize(..self.clients.len() * 4), self.any_room());
        if let Some((app, own_room)) = self.clients.get_mut(index) {
            *own_room = room;
            if self.rng.u8(..20) == 0 {
                app.with_hook(|client: &mut Client, _| client.reconnect());
                self.server
                    .with_hook(|server: &mut Server, _| server.connect(ClientId(index as u64)));
            }
        }
        self.replicate()
    }

    fn replicate(&mut self) -> (Duration, usize) {
        for (id, view) in self.server.world_mut().resource_mut::<Clients>().iter_mut() {
            let (old, new) = (view.rooms().next(), self.clients[id.0 as usize].1);
            if old != Some(new) {
                view.leave(old.unwrap_or(new)).enter(new);
            }
        }
        let [for_clients, for_server] = self.in_flight.each_mut().map(|queue| {
            let mut packets = queue.pop_front().unwrap();
            packets.retain(|_| self.rng.u8(..100) >= LOSS);
            packets
        });

        let (start, mut sent) = (Instant::now(), Packets::new());
        self.server.with_hook(|server: &mut Server, _| {
            for_server.iter().for_each(|(from, packet)| server.receive(*from, packet));
        });
        self.server.step().unwrap();
        self.server.with_hook(|server: &mut Server, _| {
            server.drain_packets(|to, packet| sent.push((to, packet.to_vec())));
        });
        let cost = (start.elapsed(), sent.iter().map(|(_, packet)| packet.len()).sum());
        self.in_flight[0].push_back(sent);

        for (to, packet) in for_clients {
            self.clients[to.0 as usize]
                .0
                .with_hook(|client: &mut Client, _| client.receive(&packet));
        }
        let mut sent = Packets::new();
        for (id, (app, _)) in (0..).zip(&mut self.clients) {
            app.step().unwrap();
            app.with_hook(|client: &mut Client, _| {
                client.drain_packets(|packet| sent.push((ClientId(id), packet.to_vec())))
            });
        }
        self.in_flight[1].push_back(sent);
        cost
    }

    /// Stops the game, and panics unless each client then catches up with its room.
    pub fn settle_and_check(&mut self) {
        (0..100).for_each(|_| _ = self.replicate());
        let mut rooms = BTreeMap::<Room, BTreeMap<_, _>>::new();
        let all = self.server.world().query::<(Entity, &Room, (&Pos, &Vel, &Hp))>();
        for (id, room, values) in &all {
            rooms.entry(*room).or_default().insert(id, values);
        }
        for (app, room) in &self.clients {
            let replicas = app.world().query::<(&Replica, (&Pos, &Vel, &Hp))>();
            let found = replicas.iter().map(|(replica, values)| (replica.server_entity(), values));
            assert_eq!(BTreeMap::from_iter(found), rooms[room]);
        }
    }
}
