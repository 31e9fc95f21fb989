//! bevy_replicon's routes. Its apps have no plugin that it can do without, and no transport.

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use serde::{Deserialize, Serialize};
use workload::V3;
use workload::network::replication::{self, Replication, Setup, room_of_client, room_of_unit};
use workload::rollback::{Visit, unit};

fn main() {
    workload::serve(replication::routes::<Game>("messages in memory"));
}

#[derive(Component, Serialize, Deserialize)]
struct Pos(V3);
#[derive(Component, Serialize, Deserialize)]
struct Vel(V3);
#[derive(Component, Serialize, Deserialize)]
struct Hp(u32);
#[derive(Component, Serialize, Deserialize)]
struct Team(u8);

/// A filter is evaluated when it is inserted, so a tick only looks up the result.
#[derive(Component, PartialEq)]
#[component(immutable)]
struct Room(usize);

impl VisibilityFilter for Room {
    type ClientComponent = Self;
    type Scope = Entity;

    fn is_visible(&self, _client: Entity, room: Option<&Self>) -> bool {
        room == Some(self)
    }
}

struct Game {
    server: App,
    clients: Vec<App>,
    units: Vec<Entity>,
}

fn app(setup: Setup) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))));
    app.replicate::<Pos>().replicate::<Vel>().replicate::<Hp>().replicate::<Team>();
    if setup.has_rooms {
        app.add_visibility_filter::<Room>();
    }
    app.finish();
    app
}

impl Replication for Game {
    fn new(setup: Setup) -> Self {
        let mut server = app(setup);
        let connect = |number| {
            let mut client = app(setup);
            server.connect_client(&mut client);
            if setup.has_rooms {
                let entity = **client.world().resource::<TestClientEntity>();
                server.world_mut().entity_mut(entity).insert(Room(room_of_client(number)));
            }
            client
        };
        let clients = (0..setup.clients).map(connect).collect();
        let spawn = |i| {
            let (pos, vel, hp, team) = unit(i);
            let bundle = (Replicated, Pos(pos), Vel(vel), Hp(hp), Team(team));
            let mut entity = server.world_mut().spawn(bundle);
            if setup.has_rooms {
                entity.insert(Room(room_of_unit(i)));
            }
            entity.id()
        };
        let units = (0..setup.units).map(spawn).collect();
        Self { server, clients, units }
    }

    fn set_position(&mut self, i: usize, pos: V3) {
        self.server.world_mut().get_mut::<Pos>(self.units[i]).unwrap().0 = pos;
    }

    fn serve(&mut self) {
        self.server.update();
    }

    fn exchange(&mut self) -> usize {
        let sent = self.server.world().resource::<ServerMessages>().iter_sent();
        let bytes = sent.map(|(.., message)| message.len()).sum();
        self.clients.iter_mut().for_each(|client| self.server.exchange_with_client(client));
        bytes
    }

    fn apply(&mut self, client: usize) {
        self.clients[client].update();
    }

    fn units(&mut self, client: usize, visit: Visit<'_>) {
        let world = self.clients[client].world_mut();
        for (pos, vel, hp, team) in world.query::<(&Pos, &Vel, &Hp, &Team)>().iter(world) {
            visit(pos.0, vel.0, hp.0, team.0);
        }
    }
}
