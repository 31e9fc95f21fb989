//! Which clients see each entity, kept up to date as entities move and views change.

use shoal_ids::Entity;

use super::clients::{Group, View};
use super::connection::Connection;
use super::mirror::{Mirror, RESOURCES_SLOT, Slot, slot_of};
use super::placement::Placement;
use crate::protocol::Schema;

/// The most entities of newly entered groups that wait for a client's budget. The others are not
/// even looked at yet, so joining a large world costs a step no more than joining a small one.
const MAX_WAITING: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Viewer {
    /// Its index among the server's connections.
    pub(super) connection: u32,
    /// The number under which that client knows the entity.
    pub(super) id: u32,
}

/// By slot, the clients that see an entity, in the order of their connections.
#[derive(Default)]
pub(super) struct Viewers(Vec<Vec<Viewer>>);

impl Viewers {
    pub(super) fn grow(&mut self, slots: usize) {
        self.0.resize_with(slots, Vec::new);
    }

    #[inline(always)]
    pub(super) fn of(&self, slot: Slot) -> &[Viewer] {
        &self.0[slot as usize]
    }

    pub(super) fn take(&mut self, slot: Slot) -> Vec<Viewer> {
        std::mem::take(&mut self.0[slot as usize])
    }

    fn search(&self, slot: Slot, connection: u32) -> Result<usize, usize> {
        self.of(slot).binary_search_by_key(&connection, |viewer| viewer.connection)
    }

    /// The number under which a client knows the entity in `slot`, if it sees it.
    pub(super) fn id(&self, slot: Slot, connection: u32) -> Option<u32> {
        Some(self.of(slot)[self.search(slot, connection).ok()?].id)
    }

    pub(super) fn remove(&mut self, slot: Slot, connection: u32) {
        if let Ok(at) = self.search(slot, connection) {
            let viewers = &mut self.0[slot as usize];
            viewers.remove(at);
            if viewers.capacity() > 4 * viewers.len() {
                viewers.shrink_to_fit();
            }
        }
    }
}

/// One connection, with all that it takes to change what it sees.
pub(super) struct Visibility<'a> {
    pub(super) index: u32,
    pub(super) connection: &'a mut Connection,
    pub(super) viewers: &'a mut Viewers,
    pub(super) placement: &'a Placement,
    pub(super) mirror: &'a Mirror,
}

impl Visibility<'_> {
    /// Adds the entity to the view or takes it out, as need be, and tells whether it is in.
    pub(super) fn reconsider(&mut self, slot: Slot) -> bool {
        let Connection { client, view, tracker, .. } = &mut *self.connection;
        let (place, now) = (&self.placement.places[slot as usize], self.mirror.history.now);
        let is_owner = place.owner == Some(*client);
        let is_shown = |entity: Entity| view.shown.binary_search(&entity).is_ok();
        let is_seen = is_owner
            || view.groups.contains(&place.group())
            || self.mirror.occupants[slot as usize].entity.is_some_and(is_shown);
        match (self.viewers.search(slot, self.index), is_seen) {
            (Err(at), true) => {
                let viewer =
                    Viewer { connection: self.index, id: tracker.add(slot, is_owner, now) };
                self.viewers.0[slot as usize].insert(at, viewer);
            }
            (Ok(at), true) => {
                let id = self.viewers.of(slot)[at].id;
                if tracker.entities[id as usize].baseline.is_owner != is_owner {
                    tracker.restart(id, is_owner, now);
                }
            }
            (Ok(at), false) => {
                tracker.remove(self.viewers.of(slot)[at].id, now);
                self.viewers.remove(slot, self.index);
            }
            (Err(_), false) => {}
        }
        is_seen
    }

    /// Takes on what the game has made of the view. What has left it goes at once.
    pub(super) fn read_view(&mut self, edited: &mut View) {
        let view = &mut self.connection.view;
        (view.budget, view.kicked_for) = (edited.budget, edited.kicked_for.take());
        if !std::mem::take(&mut edited.is_edited) {
            return;
        }
        let old_groups = std::mem::replace(&mut view.groups, edited.groups.clone());
        let old_shown = std::mem::replace(&mut view.shown, edited.shown.clone());
        if self.connection.tracker.entities.is_empty() {
            // The first id, which is the one that stands for the resources.
            self.reconsider(RESOURCES_SLOT);
        }
        for group in old_groups.difference(&edited.groups) {
            self.connection.entering.retain(|(entered, _)| entered != group);
            self.placement.members(group, 0).for_each(|slot| _ = self.reconsider(slot));
        }
        let entered = edited.groups.difference(&old_groups);
        self.connection.entering.extend(entered.map(|group| (group.clone(), 0)));
        for (these, others) in [(&old_shown, &edited.shown), (&edited.shown, &old_shown)] {
            let differing = these.iter().filter(|entity| others.binary_search(entity).is_err());
            let mirror = self.mirror;
            differing.filter_map(|&it| mirror.find(it)).for_each(|slot| _ = self.reconsider(slot));
        }
    }

    /// Reconsiders those of the step's new and moved entities that the client saw, or may now see.
    pub(super) fn follow_moves(&mut self) {
        let (Placement { moved, arrivals, .. }, view) = (self.placement, &self.connection.view);
        if moved.is_empty() {
            return;
        }
        let mut slots = std::mem::take(&mut self.connection.moved);
        slots.extend(view.groups.iter().filter_map(|group| arrivals.get(group)).flatten());
        slots.extend(view.shown.iter().map(|&it| slot_of(it)).filter(|slot| moved.contains(slot)));
        slots.into_iter().for_each(|slot| _ = self.reconsider(slot));
    }

    /// Goes on through the groups that the client has entered, as fast as its budget takes them.
    pub(super) fn admit_more(&mut self) {
        let waiting = (self.connection.view.budget / 8).min(MAX_WAITING);
        let mut quota = waiting.saturating_sub(self.connection.tracker.unsent);
        while let Some((group, first)) = self.connection.entering.pop_front() {
            for slot in self.placement.members(&group, first) {
                if quota == 0 {
                    return self.connection.entering.push_front((group, slot));
                }
                quota -= 1;
                self.reconsider(slot);
            }
        }
    }

    /// After inputs were applied, has each predicted entity sent even if it did not change: the
    /// client may have expected it to.
    pub(super) fn confirm_predictions(&mut self, schema: &Schema) {
        if !std::mem::take(&mut self.connection.has_new_inputs) || !schema.predicts {
            return;
        }
        for slot in self.placement.members(&Group::OwnedBy(self.connection.client), 0) {
            let mut values = self.mirror.states[slot as usize].iter();
            if values.any(|(kind, _)| schema.kind(kind).is_predicted)
                && let Some(id) = self.viewers.id(slot, self.index)
            {
                self.connection.tracker.mark(id);
            }
        }
    }
}
