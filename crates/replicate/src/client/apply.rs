//! Making checked records true of the client's world.

use std::collections::BTreeSet;

use shoal_ids::Entity;
use shoal_reg::World;

use super::parse::{Parsed, Update, Value, within};
use super::predict::Prediction;
use super::replicas::{Handles, Held, Replicas};
use crate::channel::Stamp;
use crate::limits::MAX_VIEW_WORDS;
use crate::protocol::{Role, Schema};
use crate::record::{Head, MAX_DELTA_WORDS, RESOURCES};
use crate::state::KindId;
use crate::words::WordReader;
use crate::{ClientId, DisconnectReason, Owner, Replica};

/// The values that differ between the replicas and the world.
#[derive(Default)]
pub(super) struct Pending {
    values: Vec<(u32, KindId)>,
    /// Links go last, when both ends are whole. Those that would close a cycle stay here, until
    /// the late record that breaks it has come.
    links: BTreeSet<(u32, KindId)>,
    scratch: Vec<u32>,
}

pub(super) struct Applier<'a> {
    pub(super) schema: &'a Schema,
    pub(super) replicas: &'a mut Replicas,
    pub(super) pending: &'a mut Pending,
    pub(super) prediction: &'a mut Prediction,
    pub(super) client: ClientId,
    /// The client's own count of steps.
    pub(super) now: u32,
    /// The server's step that interpolation is showing.
    pub(super) shown_step: f64,
}

impl Applier<'_> {
    /// Applies one packet's records. Observers of components hear of them once all are applied.
    pub(super) fn apply(
        &mut self,
        world: &mut World,
        parsed: &Parsed,
        stamp: Stamp,
    ) -> Result<(), DisconnectReason> {
        if parsed.updates.is_empty() {
            return Ok(());
        }
        if self.replicas.words + parsed.words.len() > MAX_VIEW_WORDS {
            return Err(DisconnectReason::ViewTooLarge);
        }
        // As in parsing, a short loop takes the cache misses together.
        let locals = parsed.updates.iter().filter_map(|update| update.local);
        let are_alive =
            locals.filter(|&local| local != Entity::PLACEHOLDER && !world.contains(local)).count()
                == 0;
        world.edit_together(|world| {
            for update in &parsed.updates {
                match update.head {
                    Head::Despawn => self.despawn(world, update.id, stamp.step),
                    _ => self.take_in(world, parsed, update, stamp, are_alive)?,
                }
            }
            // Only now does every handle in the packet have its local entity.
            let mut values = std::mem::take(&mut self.pending.values);
            let written =
                values.drain(..).try_for_each(|(id, kind)| self.write(world, id, kind).map(drop));
            self.pending.values = values;
            written.and_then(|()| self.write_links(world))
        })
    }

    /// Makes the packet's links, and tries again those that were refused.
    fn write_links(&mut self, world: &mut World) -> Result<(), DisconnectReason> {
        for (id, kind) in std::mem::take(&mut self.pending.links) {
            if !self.write(world, id, kind)? {
                self.pending.links.insert((id, kind));
            }
        }
        Ok(())
    }

    pub(super) fn despawn(&mut self, world: &mut World, id: u32, step: u32) {
        self.prediction.forget(id);
        if let Some(Handles { local, .. }) = self.replicas.remove(id, step, self.now) {
            self.schema.links().for_each(|kind| kind.access.detach(world, local));
            _ = world.despawn(local);
        }
    }

    #[inline(always)]
    fn note(&mut self, id: u32, kind: KindId) {
        match self.schema.kind(kind).role {
            Role::Link => _ = self.pending.links.insert((id, kind)),
            _ => self.pending.values.push((id, kind)),
        }
    }

    fn note_all(&mut self, id: u32) {
        let kinds: Vec<_> = self.replicas.get_mut(id).state.iter().map(|(kind, _)| kind).collect();
        kinds.into_iter().for_each(|kind| self.note(id, kind));
    }

    /// Changes the replica's words, and writes each value or notes that it is to be written.
    /// `are_alive` says that the game has despawned none of the packet's replicas.
    #[inline(always)]
    fn take_in(
        &mut self,
        world: &mut World,
        parsed: &Parsed,
        update: &Update,
        stamp: Stamp,
        are_alive: bool,
    ) -> Result<(), DisconnectReason> {
        let (id, values) = (update.id, within(&parsed.values, &update.values));
        let held = self.replicas.get_mut(id);
        // Only a server that gives one entity two ids in a packet gets here with a step this late.
        if held.step >= stamp.step {
            return Ok(());
        }
        held.previous.clear();
        held.previous_step = std::mem::replace(&mut held.step, stamp.step);
        let is_owned = match update.head {
            Head::Whole { is_owned, .. } => is_owned,
            _ => held.is_owned,
        };
        let local = match update.local {
            Some(local) if are_alive && update.head == Head::Update => local,
            _ => self.prepare_entity(world, update, values, stamp.step),
        };
        for value in values.iter().filter(|it| !it.is_omitted() || update.head == Head::Update) {
            let words = (!value.is_omitted()).then(|| within(&parsed.words, &value.words));
            let (about, handles) =
                (self.schema.kind(value.kind), within(&parsed.handles, &value.handles));
            if !self.set_value(id, value.kind, words, handles) {
                continue;
            }
            // Most values wait for no other entity, and need no more than an insert.
            let is_plain = about.role == Role::Component
                && !about.is_predicted
                && about.interpolator.is_none();
            if let Some(words) = words.filter(|_| is_plain && handles.is_empty()) {
                let (words, mut map) = (about.readable(words, &mut self.pending.scratch), |it| it);
                let written =
                    about.access.write(world, local, WordReader::new(words, &mut map), &|_| true);
                written.map_err(|error| error.received_as(&about.info.name))?;
            } else {
                self.note(id, value.kind);
            }
        }
        if is_owned && self.schema.predicts {
            self.prediction.hear(id, stamp.inputs);
        }
        Ok(())
    }

    /// Does all that a record asks beyond setting its values, and gives the replica.
    #[inline(never)]
    fn prepare_entity(
        &mut self,
        world: &mut World,
        update: &Update,
        values: &[Value],
        step: u32,
    ) -> Entity {
        let (id, handles) = (update.id, self.replicas.get_mut(update.id).handles);
        let server = match (update.head, handles) {
            (Head::Whole { entity, .. }, _) => entity,
            (_, handles) => handles.expect("an update was checked to have an entity").server,
        };
        // The game may have despawned the replica itself, and the server still has the last word.
        let local = handles.map(|it| it.local).filter(|&it| id == RESOURCES || world.contains(it));
        let local = local.unwrap_or_else(|| self.spawn(world, id, server, step));
        if let Head::Whole { is_owned, .. } = update.head {
            self.set_owned(world, id, is_owned);
            let kinds = self.replicas.get_mut(id).state.iter().map(|(kind, _)| kind);
            for kind in
                Vec::from_iter(kinds.filter(|&kind| values.iter().all(|it| it.kind != kind)))
            {
                self.set_value(id, kind, None, &[]);
                self.note(id, kind);
            }
        }
        local
    }

    /// Tells whether that is a change.
    #[inline(always)]
    fn set_value(
        &mut self,
        id: u32,
        kind: KindId,
        words: Option<&[u32]>,
        handles: &[Entity],
    ) -> bool {
        let Held { state, previous, .. } = self.replicas.get_mut(id);
        let old_len = state.len();
        if let Some(old) =
            state.get(kind).filter(|old| words.is_some() && old.len() <= MAX_DELTA_WORDS)
        {
            previous.push(kind, old);
        }
        let is_changed = match words {
            Some(words) => state.set(kind, words),
            None => state.remove(kind),
        };
        if is_changed {
            let new_len = state.len();
            self.replicas.words = self.replicas.words + new_len - old_len;
            self.replicas.set_named(id, kind, handles);
        }
        is_changed
    }

    fn spawn(&mut self, world: &mut World, id: u32, server: Entity, step: u32) -> Entity {
        // The entity left the view and came back, and the despawn of its old id is late.
        if let Some(&old) = self.replicas.ids.get(&server).filter(|&&old| old != id) {
            self.despawn(world, old, step);
        }
        let local =
            if id == RESOURCES { Entity::PLACEHOLDER } else { world.spawn(Replica(server)) };
        let held = self.replicas.get_mut(id);
        held.handles = Some(Handles { server, local });
        if held.is_owned {
            _ = world.insert(local, Owner(self.client));
        }
        self.replicas.ids.insert(server, id);
        self.prediction.forget(id);
        self.note_all(id);
        for (holder, kind) in Vec::from_iter(self.replicas.values_naming(server)) {
            self.note(holder, kind);
        }
        local
    }

    fn set_owned(&mut self, world: &mut World, id: u32, is_owned: bool) {
        let held = self.replicas.get_mut(id);
        let Some(Handles { local, .. }) = held.handles else { return };
        match (std::mem::replace(&mut held.is_owned, is_owned), is_owned) {
            (false, true) => _ = world.insert(local, Owner(self.client)),
            (true, false) => {
                _ = world.remove::<Owner>(local);
                // What was predicted gives way to the server's values, even those that did not change.
                self.prediction.forget(id);
                self.note_all(id);
            }
            _ => {}
        }
    }

    /// Gives the world one value of a replica, and tells whether all of it could be applied.
    #[inline(always)]
    fn write(
        &mut self,
        world: &mut World,
        id: u32,
        kind: KindId,
    ) -> Result<bool, DisconnectReason> {
        let (about, replicas) = (self.schema.kind(kind), &*self.replicas);
        let Some((held, handles)) = replicas.get(id).and_then(|held| Some((held, held.handles?)))
        else {
            return Ok(true);
        };
        let Some(words) = held.state.get(kind) else {
            if self.schema.twin(kind).is_none_or(|twin| held.state.get(twin).is_none()) {
                about.access.remove(world, handles.local);
                about.interpolator.iter().for_each(|it| it.remove(world, handles.local));
            }
            return Ok(true);
        };
        if about.is_predicted && self.prediction.covers(id, kind) {
            return Ok(true);
        }
        let mut map = |entity| replicas.local(entity);
        let reader = WordReader::new(about.readable(words, &mut self.pending.scratch), &mut map);
        let is_mutual = |target| replicas.names(target, kind, handles.server);
        let written = about.access.write(world, handles.local, reader, &is_mutual);
        let is_whole = written.map_err(|error| error.received_as(&about.info.name))?;
        if let Some(interpolator) = &about.interpolator {
            interpolator.add_sample(world, handles.local, held.step.into(), self.shown_step);
        }
        Ok(is_whole || !world.contains(handles.local))
    }
}
