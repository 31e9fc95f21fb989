//! Replication: the rule that marks entities for it, and the watcher that serves them to a spectator.

use std::any::Any;
use std::collections::BTreeMap;

use fastrand::Rng;
use shoal_ecs::game::IncludeDisabled;
use shoal_ecs::prelude::*;
use shoal_ecs::replicate::*;
use shoal_ecs::{AppError, Hook};

use crate::game::*;
use crate::rules::{add, picks};

const SPECTATOR: ClientId = ClientId(1);

pub(crate) fn mark(app: &mut App, rng: &mut Rng) {
    app.world_mut().register::<(Replicated, Room)>();
    add(app, rng, |input: Res<Input>, all: Query<(Entity, &Pos)>, mut commands: Commands| {
        for (id, pos) in all.iter().take(200).filter(|(_, pos)| picks(&input, pos.0, 4)) {
            match pos.0 % 4 {
                0 => commands.remove::<Replicated>(id),
                room => commands.insert(id, (Replicated, Room(room))),
            }
        }
    });
}

pub(crate) fn serve(app: &mut App, _: &mut Rng) {
    let mut protocol = Protocol::new();
    protocol.component::<Pos>();
    protocol.component::<Hp>();
    protocol.component::<Stunned>();
    protocol.link::<ChildOf>().link::<Likes>().resource::<Tally>().server_event::<Shot>();
    let (mut server, mut spectator) = (Server::new(&protocol), App::new());
    server.connect(SPECTATOR);
    spectator.add_hook(Client::new(&protocol));
    app.add_hook(Serving { server, spectator });
}

struct Serving {
    server: Server,
    spectator: App,
}

impl Hook for Serving {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.server.tick(app)
    }

    /// Whatever the step or a rollback before it did, the spectator has it afterwards.
    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        let clients = app.world_mut().get_resource_mut::<Clients>();
        let view = clients.and_then(|clients| clients.get_mut(SPECTATOR));
        let is_watching =
            view.map(|view| view.enter(Room(1)).enter(Room(2)).set_budget(1 << 20)).is_some();
        let Self { server, spectator } = self;
        server.step(app, argument)?;
        spectator.with_hook(|client: &mut Client, _| {
            server.drain_packets(|_, packet| client.receive(packet))
        });
        spectator.step()?;
        spectator.with_hook(|client: &mut Client, _| {
            client.drain_packets(|packet| server.receive(SPECTATOR, packet))
        });

        if is_watching {
            let (world, seen) = (app.world(), spectator.world());
            let rooms =
                world.query::<(Entity, &Room)>().filter::<(With<Replicated>, IncludeDisabled)>();
            let expected =
                rooms.iter().filter(|(_, room)| room.0 < 3).map(|(id, _)| (id, values(world, id)));
            let replicas = seen.query::<(Entity, &Replica)>();
            let found =
                replicas.iter().map(|(id, replica)| (replica.server_entity(), values(seen, id)));
            assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(expected));
            assert_eq!(seen.resource::<Tally>().0, world.resource::<Tally>().0);
        }
        Ok(())
    }
}

fn values(world: &World, id: Entity) -> (Option<&Pos>, Option<&Hp>, Option<&Stunned>) {
    (world.get::<Pos>(id), world.get::<Hp>(id), world.get::<Stunned>(id))
}
