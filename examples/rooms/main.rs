//! A server and its clients over loopback UDP, with players moving between rooms.
//!
//! `cargo run --release --example rooms -- --clients 8 --loss 0.2` fails if a client ends wrong.

mod game;
mod relay;

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use shoal_ecs::prelude::*;
use shoal_replicate::renet_netcode::{
    self, ClientAuthentication, ConnectToken, ServerAuthentication,
};
use shoal_replicate::*;

use crate::game::{Bat, Doors, PRECISION, Pos, Walk, Wave, WavesSeen};
use crate::relay::{Relay, loopback_socket};

/// Sets this game apart from others that use netcode.
const GAME: u64 = 0x726f_6f6d;
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// How many frames the clients get to join, and to catch up at the end.
const PATIENCE: u32 = 1800;

/// Runs a server and clients over loopback UDP, and checks that each client ends equal to its view.
#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..=256))]
    clients: u64,
    /// The share of packets that are lost, each way.
    #[arg(long, default_value_t = 0.2)]
    loss: f64,
    /// The delay each way, in milliseconds.
    #[arg(long, default_value_t = 50)]
    delay: u16,
    /// For how many steps the players walk.
    #[arg(long, default_value_t = 360)]
    steps: u32,
}

fn server(socket: UdpSocket, addresses: &[SocketAddr], private_key: [u8; 32]) -> Result<App> {
    let server = Server::new(&game::protocol());
    let secure = ServerAuthentication::Secure { private_key };
    let mut app = App::new();
    app.add_hook(NetcodeServer::new(server, socket, addresses, GAME, 256, secure)?);
    game::server(&mut app);
    Ok(app)
}

fn client(socket: UdpSocket, connect_token: ConnectToken) -> Result<App> {
    let client = Client::new(&game::protocol());
    let mut app = App::new();
    app.add_hook(NetcodeClient::new(
        client,
        socket,
        ClientAuthentication::Secure { connect_token },
    )?);
    game::client(&mut app);
    Ok(app)
}

/// A game's login service would make this, and hand it to the client over HTTPS.
fn token(client: u64, server: SocketAddr, private_key: &[u8; 32]) -> Result<ConnectToken> {
    let now = SystemTime::UNIX_EPOCH.elapsed()?;
    Ok(ConnectToken::generate(now, GAME, 300, client, 15, vec![server], None, private_key)?)
}

struct Run {
    options: Options,
    server: App,
    /// By id.
    clients: Vec<App>,
    relays: Vec<Relay>,
    rng: fastrand::Rng,
}

impl Run {
    fn new(options: Options) -> Result<Self> {
        ensure!(
            (0.0..1.0).contains(&options.loss),
            "--loss is a share of packets, from 0 to below 1"
        );
        let (socket, key) = (loopback_socket()?, renet_netcode::generate_random_bytes());
        let (mut clients, mut relays, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        for id in 0..options.clients {
            let own = loopback_socket()?;
            let relay = Relay::between(own.local_addr()?, socket.local_addr()?)?;
            clients.push(client(own, token(id, relay.address()?, &key)?)?);
            addresses.push(relay.address()?);
            relays.push(relay);
        }
        let server = server(socket, &addresses, key)?;
        Ok(Self { options, server, clients, relays, rng: fastrand::Rng::new() })
    }

    fn frame(&mut self) -> Result<()> {
        let delay = Duration::from_millis(self.options.delay.into());
        self.server.tick(FRAME)?;
        for (id, (app, relay)) in self.clients.iter_mut().zip(&mut self.relays).enumerate() {
            relay.forward(delay, self.options.loss, &mut self.rng);
            app.tick(FRAME)?;
            if let ClientStatus::Disconnected(reason) = app.world().resource() {
                bail!("client {id} was disconnected: {reason}");
            }
        }
        std::thread::sleep(FRAME);
        Ok(())
    }

    /// Runs frames until `check` passes, or gives its last complaint.
    fn wait_for(&mut self, check: fn(&Self) -> Result<()>) -> Result<()> {
        for _ in 0..PATIENCE {
            self.frame()?;
            if check(self).is_ok() {
                break;
            }
        }
        check(self)
    }

    fn check_joined(&self) -> Result<()> {
        let has_player = |app: &App| !app.world().query::<&Doors>().is_empty();
        ensure!(self.clients.iter().all(has_player), "a client could not join");
        Ok(())
    }

    fn check_views(&self) -> Result<()> {
        (0..).zip(&self.clients).try_for_each(|(id, app)| {
            check_view(self.server.world(), app.world(), ClientId(id))
                .with_context(|| format!("client {id} is wrong"))
        })
    }

    fn walk(&mut self) -> Result<()> {
        for step in 0..self.options.steps {
            for (id, app) in self.clients.iter_mut().enumerate() {
                let direction = if id % 3 == 0 { -1.0 } else { 1.0 };
                app.insert_resource(Walk(direction * (0.6 + 0.4 * self.rng.f32())));
                if step % 30 == 0 {
                    app.world_mut().send(Wave);
                }
            }
            self.frame()?;
        }
        self.clients.iter_mut().for_each(|app| _ = app.insert_resource(Walk(0.0)));
        Ok(())
    }

    fn report(&self) -> Result<()> {
        let steps = self.server.world().resource::<Time>().steps();
        for (id, view) in self.server.world().resource::<Clients>().iter() {
            let app = &self.clients[id.0 as usize];
            let (room, doors) = app.world().query::<(&Room, &Doors)>().single()?;
            println!(
                "client {id}: in room {} after {} doors; {} entities, {} waves, {} corrections, {} bytes a step",
                room.0,
                doors.0,
                app.world().len(),
                app.world().resource::<WavesSeen>().0,
                app.hook::<NetcodeClient>()
                    .context("a client has its hook")?
                    .client()
                    .corrections(),
                view.bytes_sent() / steps,
            );
        }
        Ok(())
    }
}

/// Checks that a client has just the entities of its player's room, each where the server has it.
fn check_view(server: &World, client: &World, id: ClientId) -> Result<()> {
    let players = server.query::<(&Owner, &Room, &Doors)>();
    let (_, &room, doors) =
        players.iter().find(|row| row.0.0 == id).context("it has not joined")?;
    let all = server.query::<(Entity, &Room, &Pos)>();
    let mut missing: BTreeMap<_, _> =
        all.iter().filter(|row| *row.1 == room).map(|row| (row.0, row.2)).collect();
    for (replica, pos) in &client.query::<(&Replica, &Pos)>() {
        let truth =
            missing.remove(&replica.server_entity()).context("it sees into another room")?;
        let error = (pos.0 - truth.0).abs().max((pos.1 - truth.1).abs());
        ensure!(error <= PRECISION * 0.51, "an entity is at {pos:?}, and not at {truth:?}");
    }
    ensure!(missing.is_empty(), "it lacks {} entities", missing.len());
    ensure!(client.query::<&Doors>().iter().eq([doors]), "it has the wrong counts of doors");
    Ok(())
}

fn play(options: Options) -> Result<Run> {
    let mut run = Run::new(options)?;
    run.wait_for(Run::check_joined)?;
    run.walk()?;
    // The bats land, so that the clients have a state to catch up with.
    run.server.world_mut().select::<With<Bat>>().remove::<Bat>();
    run.wait_for(Run::check_views)?;
    Ok(run)
}

fn main() -> Result<()> {
    let run = play(Options::parse())?;
    run.report()?;
    println!("every client is equal to its view");
    Ok(())
}

#[test]
fn clients_go_through_doors_and_end_equal_to_their_views() {
    let run = play(Options { clients: 3, loss: 0.2, delay: 20, steps: 80 }).unwrap();
    assert!(run.server.world().query::<&Doors>().iter().all(|doors| doors.0 > 0));
    assert!(run.clients.iter().all(|app| app.world().resource::<WavesSeen>().0 > 0));
}
