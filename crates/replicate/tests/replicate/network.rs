//! A server and its clients, joined by a link that loses, repeats, delays and reorders.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fastrand::Rng;
use shoal_app::{App, Phase};
use shoal_ids::Entity;
use shoal_reg::{Event, EventReader, ResMut, Resource, World};
use shoal_replicate::*;

pub(crate) const ANN: ClientId = ClientId(1);
pub(crate) const BEN: ClientId = ClientId(2);

pub(crate) struct Packet {
    pub(crate) client: ClientId,
    pub(crate) is_for_server: bool,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) struct Network {
    pub(crate) server: App,
    pub(crate) clients: BTreeMap<ClientId, App>,
    pub(crate) protocol: Protocol,
    pub(crate) loss: f64,
    pub(crate) duplication: f64,
    /// In steps, each way.
    pub(crate) delay: RangeInclusive<u64>,
    /// The packets that were made in the last step, lost or not.
    pub(crate) made: Vec<Packet>,
    pub(crate) rng: Rng,
    now: u64,
    in_flight: Vec<(u64, Packet)>,
}

impl Network {
    /// A perfect link, and no clients.
    pub(crate) fn new(protocol: Protocol) -> Self {
        let mut server = App::new();
        server.add_hook(Server::new(&protocol));
        listen::<ClientEvent>(&mut server);
        let (clients, made, in_flight) = Default::default();
        let (rng, delay) = (Rng::with_seed(1), 0..=0);
        Self {
            server,
            clients,
            protocol,
            loss: 0.0,
            duplication: 0.0,
            delay,
            made,
            rng,
            now: 0,
            in_flight,
        }
    }

    /// As `new`, once these clients have joined.
    pub(crate) fn with_clients(protocol: Protocol, clients: &[ClientId]) -> Self {
        let mut network = Self::new(protocol);
        clients.iter().for_each(|&client| _ = network.connect(client));
        network.run(5);
        network
    }

    pub(crate) fn connect(&mut self, client: ClientId) -> &mut App {
        let mut app = App::new();
        app.add_hook(Client::new(&self.protocol));
        self.on_server(|server| server.connect(client));
        self.clients.entry(client).insert_entry(app).into_mut()
    }

    pub(crate) fn on_server<R>(&mut self, work: impl FnOnce(&mut Server) -> R) -> R {
        self.server.with_hook(|server: &mut Server, _| work(server)).unwrap()
    }

    pub(crate) fn on_client<R>(&mut self, id: ClientId, work: impl FnOnce(&mut Client) -> R) -> R {
        self.app(id).with_hook(|client: &mut Client, _| work(client)).unwrap()
    }

    pub(crate) fn world(&mut self) -> &mut World {
        self.server.world_mut()
    }

    pub(crate) fn app(&mut self, client: ClientId) -> &mut App {
        self.clients.get_mut(&client).unwrap()
    }

    pub(crate) fn seen_by(&self, client: ClientId) -> &World {
        self.clients[&client].world()
    }

    pub(crate) fn view(&mut self, client: ClientId) -> &mut View {
        self.world().resource_mut::<Clients>().get_mut(client).unwrap()
    }

    pub(crate) fn client(&self, client: ClientId) -> &Client {
        self.clients[&client].hook().unwrap()
    }

    pub(crate) fn local(&self, client: ClientId, entity: Entity) -> Option<Entity> {
        self.client(client).local_entity(entity)
    }

    /// The client's copy of a component of the server's `entity`.
    pub(crate) fn get<T: shoal_comp::Component>(
        &self,
        client: ClientId,
        entity: Entity,
    ) -> Option<&T> {
        self.seen_by(client).get::<T>(self.local(client, entity)?)
    }

    /// The bytes that the server made for a client in the last step.
    pub(crate) fn bytes_to(&self, client: ClientId) -> usize {
        let packets = self.made.iter().filter(|it| it.client == client && !it.is_for_server);
        packets.map(|packet| packet.bytes.len()).sum()
    }

    pub(crate) fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.step());
    }

    /// One frame of the server, and then one of each client.
    pub(crate) fn step(&mut self) {
        let frame = std::time::Duration::from_secs(1) / 60;
        self.now += 1;
        self.made.clear();
        self.server.tick(frame).unwrap();
        let mut packets = Vec::new();
        self.on_server(|server| {
            server.drain_packets(|to, bytes| packets.push((to, bytes.to_vec())))
        });
        self.transmit(packets, false);
        let mut packets = Vec::new();
        for (&id, app) in &mut self.clients {
            app.tick(frame).unwrap();
            app.with_hook(|client: &mut Client, _| {
                client.drain_packets(|bytes| packets.push((id, bytes.to_vec())))
            });
        }
        self.transmit(packets, true);
    }

    fn transmit(&mut self, packets: Vec<(ClientId, Vec<u8>)>, is_for_server: bool) {
        for (client, bytes) in packets {
            assert!(bytes.len() <= MAX_PACKET_BYTES);
            for _ in 0..1 + u8::from(self.rng.f64() < self.duplication) {
                if self.rng.f64() >= self.loss {
                    let arrives = self.now + self.rng.u64(self.delay.clone());
                    self.in_flight
                        .push((arrives, Packet { client, is_for_server, bytes: bytes.clone() }));
                }
            }
            self.made.push(Packet { client, is_for_server, bytes });
        }
        let now = self.now;
        let is_due = |(arrives, it): &mut (u64, Packet)| {
            *arrives <= now && it.is_for_server == is_for_server
        };
        for (_, Packet { client, bytes, .. }) in
            Vec::from_iter(self.in_flight.extract_if(.., is_due))
        {
            if is_for_server {
                self.on_server(|server| server.receive(client, &bytes));
            } else if self.clients.contains_key(&client) {
                self.on_client(client, |client| client.receive(&bytes));
            }
        }
    }
}

struct Heard<E>(Vec<E>);

impl<E: Event> Resource for Heard<E> {
    const TRANSIENT: bool = true;
}

/// Keeps each `E` of the app from now on, for [`heard`].
pub(crate) fn listen<E: Event + Clone>(app: &mut App) {
    app.insert_resource(Heard::<E>(Vec::new()));
    app.add_systems(Phase::Render, |mut events: EventReader<E>, mut heard: ResMut<Heard<E>>| {
        heard.0.extend(events.read().cloned());
    });
}

pub(crate) fn heard<E: Event>(world: &World) -> &[E] {
    &world.resource::<Heard<E>>().0
}
