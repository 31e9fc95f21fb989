//! Players walk through a ring of rooms, in each of which some bats fly about.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_replicate::{
    ClientEvent, ClientInputs, Clients, FromClient, Owner, PREDICT, Protocol, Replicated, Room,
};

const ROOMS: u64 = 4;
pub(crate) const PRECISION: f32 = 0.01;
const BATS: u64 = 200;
/// The doors are this far to either side of a room's middle.
const DOOR: f32 = 5.0;
const SPEED: f32 = 8.0;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pos(pub(crate) f32, pub(crate) f32);

/// How many doors a player has gone through. Only that player is told.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Doors(pub(crate) u32);

/// How fast a bat circles. It never leaves the server.
#[derive(Component)]
pub(crate) struct Bat(f32);

/// A client's input: how hard it is walking to the right, from -1 to 1.
#[derive(Resource, Serialize, Deserialize)]
pub(crate) struct Walk(pub(crate) f32);

/// From a client: its player waves.
#[derive(Event, Serialize, Deserialize)]
pub(crate) struct Wave;

/// From the server, to those who see this player.
#[derive(Event, Serialize, Deserialize)]
struct Waved(Entity);

/// How many waves a client has seen.
#[derive(Resource, Default)]
#[resource(init)]
pub(crate) struct WavesSeen(pub(crate) usize);

pub(crate) fn protocol() -> Protocol {
    let blend = |a: &Pos, b: &Pos, t: f32| Pos(a.0 + (b.0 - a.0) * t, a.1 + (b.1 - a.1) * t);
    let mut protocol = Protocol::new();
    protocol.component::<Pos>().quantize("", PRECISION.into()).predict().interpolate(blend);
    protocol.component::<Doors>().owner_only();
    protocol.component::<Room>();
    protocol.input::<Walk>().client_event::<Wave>().server_event::<Waved>();
    protocol
}

pub(crate) fn server(app: &mut App) {
    let bat = |n: u64| {
        (Replicated, Room(n % ROOMS), Pos(1.0 + n as f32 / 50.0, 0.0), Bat(n as f32 / 99.0))
    };
    app.world_mut().spawn_batch((0..BATS).map(bat));
    app.add_systems(PREDICT, walk).add_systems(FixedUpdate, (greet, use_doors, fly, pass_on_waves));
}

pub(crate) fn client(app: &mut App) {
    app.add_systems(PREDICT, walk).add_systems(Update, count_waves);
}

/// The one system that both sides run. A client's word is never taken for its speed.
fn walk(inputs: Res<ClientInputs<Walk>>, time: Res<Time>, mut players: Query<(&Owner, &mut Pos)>) {
    for (owner, pos) in &mut players {
        for walk in inputs.of(owner.0).filter(|walk| walk.0.abs() <= 1.0) {
            pos.0 += walk.0 * SPEED * time.delta_secs();
        }
    }
}

fn greet(
    mut events: EventReader<ClientEvent>,
    mut clients: ResMut<Clients>,
    players: Query<(Entity, &Owner)>,
    mut commands: Commands,
) {
    for event in events.read() {
        match *event {
            ClientEvent::Joined(client) => {
                let room = Room(client.0 % ROOMS);
                if let Some(view) = clients.get_mut(client) {
                    view.enter(room);
                }
                commands.spawn((Replicated, Owner(client), room, Pos::default(), Doors(0)));
            }
            ClientEvent::Left(client, _) => {
                let own = players.iter().filter(|(_, owner)| owner.0 == client);
                own.for_each(|(player, _)| commands.despawn(player));
            }
            _ => {}
        }
    }
}

/// Clients do not predict doors, so each one that they go through is a correction.
fn use_doors(
    mut players: Query<(&Owner, &mut Pos, &mut Room, &mut Doors)>,
    mut clients: ResMut<Clients>,
) {
    for (owner, pos, room, doors) in &mut players {
        if pos.0.abs() > DOOR {
            let next = Room((room.0 + if pos.0 > 0.0 { 1 } else { ROOMS - 1 }) % ROOMS);
            if let Some(view) = clients.get_mut(owner.0) {
                view.leave(*room).enter(next);
            }
            (*room, pos.0, doors.0) = (next, -pos.0.signum() * (DOOR - 1.0), doors.0 + 1);
        }
    }
}

fn fly(time: Res<Time>, mut bats: Query<(&mut Pos, &Bat)>) {
    for (pos, bat) in &mut bats {
        let (sin, cos) = (bat.0 * time.delta_secs()).sin_cos();
        *pos = Pos(pos.0 * cos - pos.1 * sin, pos.0 * sin + pos.1 * cos);
    }
}

fn pass_on_waves(
    mut waves: EventReader<FromClient<Wave>>,
    players: Query<(Entity, &Owner)>,
    mut waved: EventWriter<Waved>,
) {
    for wave in waves.read() {
        let own = players.iter().filter(|(_, owner)| owner.0 == wave.client);
        waved.send_batch(own.map(|(player, _)| Waved(player)));
    }
}

fn count_waves(mut waved: EventReader<Waved>, mut seen: ResMut<WavesSeen>) {
    seen.0 += waved.read().count();
}
