//! What a server does before and after each step.

use hashbrown::HashMap;
use shoal_app::{App, AppError, Time};
use shoal_ids::Entity;
use shoal_reg::World;

use super::connection::Connection;
use super::events::ServerEvent;
use super::mirror::slot_of;
use super::send::{BATCH, Sources};
use super::visibility::{Viewer, Visibility};
use super::{Clients, Server, View};
use crate::protocol::Audience;
use crate::{ClientEvent, DisconnectReason};

impl Server {
    pub(super) fn set_up(&mut self, app: &mut App) {
        if self.watcher.set_up(app, &self.schema, &self.schema.server_events) {
            let world = app.world_mut();
            self.mirror.set_up(world);
            self.placement.set_up(world);
            self.schema.kinds().for_each(|(id, kind)| self.watcher.watch_resource(id, kind));
        }
        app.init_resource::<Clients>();
    }

    /// Hands the world what the clients have sent. Inputs wait unless a step is to follow.
    pub(super) fn before_step(&mut self, world: &mut World, takes_inputs: bool) {
        if let Some(input) = &self.schema.input {
            (input.clear)(world, false);
        }
        let mut dropped = Vec::new();
        for (&client, &index) in &self.indices {
            let connection = self.connections[index as usize].as_mut().expect("it is listed");
            let sees = |entity| {
                self.mirror.find(entity).is_some_and(|slot| self.viewers.id(slot, index).is_some())
            };
            let had_joined = connection.has_joined;
            let mut outcome = connection.read_messages(&self.schema, world, &sees);
            if outcome.is_ok() && takes_inputs {
                outcome = connection.apply_inputs(&self.schema, world);
            }
            if connection.has_joined && !had_joined {
                self.notices.push(ClientEvent::Joined(client));
            }
            dropped.extend(outcome.err().map(|reason| (client, reason)));
        }
        dropped.into_iter().for_each(|(client, reason)| self.drop_client(client, reason));

        for notice in self.notices.drain(..) {
            let views = &mut world.resource_mut::<Clients>().views;
            match notice {
                ClientEvent::Joined(client) => _ = views.insert(client, View::new(client)),
                ClientEvent::Left(client, _) => _ = views.remove(&client),
                ClientEvent::Refused(..) => {}
            }
            world.send(notice);
        }
    }

    /// Reads what the step changed, once, and writes each client's packets.
    pub(super) fn after_step(&mut self, world: &mut World) -> Result<(), AppError> {
        let now = self.mirror.history.now.checked_add(1).filter(|&now| now < u32::MAX);
        let now = now.ok_or_else(|| AppError::Hook("a server runs for under 2³² steps".into()))?;
        self.mirror.history.begin_step(now);
        self.watcher.run(world)?;
        self.placement.read(world, &mut self.mirror);
        for kind in self.watcher.found.resources.drain(..) {
            self.mirror.read_value(world, Entity::PLACEHOLDER, kind);
        }
        let events = self.watcher.found.events.drain(..);
        let events =
            events.filter_map(|it| ServerEvent::new(&self.schema, it, &mut self.mirror.error));
        let events: Vec<_> = events.collect();
        self.viewers.grow(self.mirror.states.len());
        self.sender.records.begin_step(self.mirror.states.len());
        let despawned = self.tell_viewers(now, !events.is_empty());

        let step = world.resource::<Time>().step();
        let timeout = self.timeout.div_duration_f32(step) as u32;
        let views = &mut world.resource_mut::<Clients>().views;
        let mut dropped: Vec<(_, DisconnectReason)> = Vec::new();
        for (&client, &index) in &self.indices {
            let connection = self.connections[index as usize].as_mut().expect("it is listed");
            let (schema, mirror, placement) = (&*self.schema, &self.mirror, &self.placement);
            let mut view = connection.has_joined.then(|| {
                // The game may have replaced the resource, and the client then keeps its view.
                views.entry(client).or_insert_with(|| {
                    let mut view = connection.view.clone();
                    view.groups.append(&mut View::new(client).groups);
                    view
                })
            });
            if let Some(view) = &mut view {
                let viewers = &mut self.viewers;
                let mut visibility = Visibility { index, connection, viewers, placement, mirror };
                visibility.read_view(view);
                visibility.follow_moves();
                visibility.admit_more();
                visibility.confirm_predictions(schema);
                visibility.queue_events(&events, &despawned);
                visibility.release_events();
            }
            if let Err(reason) = connection.check_limits(now, timeout) {
                dropped.push((client, reason));
            } else if connection.is_welcomed {
                let bytes = self.sender.send(connection, Sources { schema, mirror, placement });
                if let Some(view) = view {
                    view.bytes_sent += bytes as u64;
                    view.round_trip = step.mul_f32(connection.channel.round_trip());
                }
            }
        }
        dropped.into_iter().for_each(|(client, reason)| self.drop_client(client, reason));
        self.repeat_farewells();
        self.mirror.error.take()
    }

    /// Marks each changed, moved or despawned entity for its viewers. If asked, gives those of the despawned.
    fn tell_viewers(&mut self, now: u32, keeps_despawned: bool) -> HashMap<Entity, Vec<Viewer>> {
        fn of(connections: &mut [Option<Connection>], viewer: Viewer) -> &mut Connection {
            connections[viewer.connection as usize]
                .as_mut()
                .expect("a dropped client views nothing")
        }
        let mut despawned = HashMap::new();
        for &entity in &self.placement.removed {
            let viewers = self.viewers.take(slot_of(entity));
            viewers.iter().for_each(|&it| of(&mut self.connections, it).tracker.remove(it.id, now));
            if keeps_despawned {
                despawned.insert(entity, viewers);
            }
        }
        for &slot in &self.placement.moved {
            self.viewers
                .of(slot)
                .iter()
                .for_each(|&it| of(&mut self.connections, it).moved.push(slot));
        }
        for batch in self.mirror.changed.chunks(BATCH) {
            // Each list is an allocation of its own. A short loop takes their cache misses together.
            let ends = batch
                .iter()
                .map(|&(slot, _)| self.viewers.of(slot))
                .map(|it| [it.first(), it.last()]);
            std::hint::black_box(
                ends.map(|ends| ends.map(|end| end.map_or(0, |it| it.id)))
                    .map(|[a, b]| a ^ b)
                    .max(),
            );
            for &(slot, audience) in batch {
                for &viewer in self.viewers.of(slot) {
                    let tracker = &mut of(&mut self.connections, viewer).tracker;
                    if audience == Audience::All
                        || audience.includes(tracker.entities[viewer.id as usize].baseline.is_owner)
                    {
                        tracker.mark(viewer.id);
                    }
                }
            }
        }
        self.mirror.changed.clear();
        despawned
    }
}
