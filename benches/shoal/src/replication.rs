//! The routes for a server and its clients, with packets handed over in memory.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::replicate::{Client, ClientId, Clients, Protocol, Replicated, Room, Server};
use workload::network::replication::{
    self, PRECISION, Replication, Setup, room_of_client, room_of_unit,
};
use workload::rollback::{Visit, unit};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    replication::routes::<Game>("packets in memory")
}

#[derive(Component, Serialize, Deserialize)]
struct Pos(V3);
#[derive(Component, Serialize, Deserialize)]
struct Vel(V3);
#[derive(Component, Serialize, Deserialize)]
struct Hp(u32);
#[derive(Component, Serialize, Deserialize)]
struct Team(u8);

struct Game {
    server: App,
    clients: Vec<App>,
    units: Vec<Entity>,
    /// The packets that were handed over and are not yet read.
    for_server: Vec<(ClientId, Vec<u8>)>,
    for_clients: Vec<Vec<Vec<u8>>>,
}

impl Replication for Game {
    fn new(setup: Setup) -> Self {
        let mut protocol = Protocol::new();
        let pos = protocol.component::<Pos>();
        if setup.is_quantised {
            pos.quantize("", PRECISION.into());
        }
        protocol.component::<Vel>();
        protocol.component::<Hp>();
        protocol.component::<Team>();

        let (mut server, mut hook) = (App::new(), Server::new(&protocol));
        let connect = |number| {
            hook.connect(ClientId(number as u64));
            let mut client = App::new();
            client.add_hook(Client::new(&protocol));
            client
        };
        let clients = (0..setup.clients).map(connect).collect();
        let world = server.add_hook(hook).world_mut();
        let spawn = |i| {
            let (pos, vel, hp, team) = unit(i);
            let bundle = (Replicated, Pos(pos), Vel(vel), Hp(hp), Team(team));
            match setup.has_rooms {
                true => world.spawn((bundle, Room(room_of_unit(i) as u64))),
                false => world.spawn(bundle),
            }
        };
        let units = (0..setup.units).map(spawn).collect();
        let (for_server, for_clients) = (Vec::new(), vec![Vec::new(); setup.clients]);
        let mut game = Self { server, clients, units, for_server, for_clients };

        while game.server.world_mut().init_resource::<Clients>().len() < setup.clients {
            (0..setup.clients).for_each(|client| game.apply(client));
            game.exchange();
            game.serve();
        }
        for (id, view) in game.server.world_mut().resource_mut::<Clients>().iter_mut() {
            view.enter(Room(room_of_client(id.0 as usize) as u64)).set_budget(usize::MAX);
        }
        game
    }

    fn set_position(&mut self, i: usize, pos: V3) {
        self.server.world_mut().get_mut::<Pos>(self.units[i]).unwrap().0 = pos;
    }

    fn serve(&mut self) {
        self.server.with_hook(|server: &mut Server, _| {
            self.for_server.drain(..).for_each(|(from, packet)| server.receive(from, &packet));
        });
        self.server.step().unwrap();
    }

    fn exchange(&mut self) -> usize {
        let mut bytes = 0;
        self.server.with_hook(|server: &mut Server, _| {
            server.drain_packets(|to, packet| {
                bytes += packet.len();
                self.for_clients[to.0 as usize].push(packet.to_vec());
            });
        });
        for (id, app) in (0..).map(ClientId).zip(&mut self.clients) {
            app.with_hook(|client: &mut Client, _| {
                client.drain_packets(|packet| self.for_server.push((id, packet.to_vec())));
            });
        }
        bytes
    }

    fn apply(&mut self, client: usize) {
        let (app, packets) = (&mut self.clients[client], self.for_clients[client].drain(..));
        app.with_hook(|client: &mut Client, _| packets.for_each(|packet| client.receive(&packet)));
        app.step().unwrap();
    }

    fn units(&mut self, client: usize, visit: Visit<'_>) {
        let units = self.clients[client].world().query::<(&Pos, &Vel, &Hp, &Team)>();
        units.iter().for_each(|(pos, vel, hp, team)| visit(pos.0, vel.0, hp.0, team.0));
    }
}
