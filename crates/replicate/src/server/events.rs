//! Choosing the clients that get an event, and holding it until they have the entities in it.

use std::sync::Arc;

use hashbrown::HashMap;
use shoal_ids::Entity;

use super::connection::HeldEvent;
use super::visibility::{Viewer, Visibility};
use crate::ClientId;
use crate::error::FirstError;
use crate::limits::MAX_WORDS;
use crate::protocol::{OutgoingEvent, Schema, message, tag};

/// An event, written once for all clients.
pub(super) struct ServerEvent {
    to: Option<ClientId>,
    held: HeldEvent,
}

impl ServerEvent {
    pub(super) fn new(
        schema: &Schema,
        event: OutgoingEvent,
        error: &mut FirstError,
    ) -> Option<Self> {
        let (kind, to) = (event.kind, event.to);
        let mut value = event.checked(&schema.server_events, MAX_WORDS, error)?;
        let mut entities = Vec::new();
        value.map_handles(|entity| *entities.push_mut(entity));
        let message = Arc::from(message(tag::FIRST_SERVER_EVENT + kind as u32, &value.words));
        Some(Self { to, held: HeldEvent { message, entities: entities.into() } })
    }
}

impl Visibility<'_> {
    /// Queues those of the step's events that are for this client. `despawned` has the viewers that
    /// this step's dead entities had, since an event often tells of such a death.
    pub(super) fn queue_events(
        &mut self,
        events: &[ServerEvent],
        despawned: &HashMap<Entity, Vec<Viewer>>,
    ) {
        let (client, index) = (self.connection.client, self.index);
        for event in events.iter().filter(|event| event.to.is_none_or(|to| to == client)) {
            let mut sees_all = true;
            for entity in event.held.entities.iter() {
                // This also brings in an entity that was waiting for its turn after a join.
                sees_all &= match self.mirror.find(*entity) {
                    Some(slot) => self.reconsider(slot),
                    None => despawned.get(entity).is_some_and(|viewers| {
                        viewers.binary_search_by_key(&index, |viewer| viewer.connection).is_ok()
                    }),
                };
            }
            if sees_all || event.to.is_some() {
                self.connection.held_bytes += event.held.message.len();
                self.connection.held_events.push_back(event.held.clone());
            }
        }
    }

    /// Moves events to the stream, up to the first that names an entity that is still on its way.
    pub(super) fn release_events(&mut self) {
        let connection = &mut *self.connection;
        let is_on_its_way = |&entity: &Entity| {
            let id = self.mirror.find(entity).and_then(|slot| self.viewers.id(slot, self.index));
            id.is_some_and(|id| connection.tracker.entities[id as usize].baseline.last == 0)
        };
        while let Some(event) =
            connection.held_events.pop_front_if(|event| !event.entities.iter().any(is_on_its_way))
        {
            connection.held_bytes -= event.message.len();
            connection.channel.outgoing.push(&event.message);
        }
    }
}
