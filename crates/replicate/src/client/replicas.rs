//! The client's copy of its view, as words, and how the server's handles map to its own.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashMap;
use shoal_ids::Entity;

use crate::state::{KindId, State};

/// Entities are kept in pages, so that a server cannot cost much memory by naming a high id.
const PAGE: usize = 64;
/// For how many steps an event can still name an entity that has gone.
const DEPARTED_STEPS: u32 = 600;
/// About the memory that it takes to note which value holds a handle.
const WORDS_PER_HANDLE: usize = 16;

/// What the client holds under one id. It fills two cache lines.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Held {
    pub(super) state: State,
    /// The short values that the last record replaced.
    pub(super) previous: State<6>,
    pub(super) handles: Option<Handles>,
    /// The server's step of the last record. It outlasts the entity, so that older ones are refused.
    pub(super) step: u32,
    /// The step of the record before.
    pub(super) previous_step: u32,
    pub(super) is_owned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Handles {
    pub(super) server: Entity,
    pub(super) local: Entity,
}

#[derive(Default)]
pub(super) struct Replicas {
    pages: Vec<Option<Box<[Held; PAGE]>>>,
    /// The id of each of the server's entities that is here.
    pub(super) ids: HashMap<Entity, u32>,
    /// The words in all states, and a share for each handle in them.
    pub(super) words: usize,
    /// Each of the server's handles with each value that holds it, which must be written again
    /// when that entity arrives. `named` has the same, the other way round.
    naming: BTreeSet<(Entity, u32, KindId)>,
    named: HashMap<(u32, KindId), Vec<Entity>>,
    /// The local handles that entities had, and when each is to be forgotten.
    departed: HashMap<Entity, Entity>,
    departures: VecDeque<(u32, Handles)>,
}

impl Replicas {
    #[inline(always)]
    pub(super) fn get(&self, id: u32) -> Option<&Held> {
        Some(&self.pages.get(id as usize / PAGE)?.as_ref()?[id as usize % PAGE])
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, id: u32) -> &mut Held {
        let page = id as usize / PAGE;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        &mut self.pages[page].get_or_insert_with(new_page)[id as usize % PAGE]
    }

    /// The local handle of one of the server's entities, or the placeholder.
    pub(super) fn local(&self, server: Entity) -> Entity {
        let handles = self.ids.get(&server).and_then(|&id| self.get(id)?.handles);
        handles.map_or(Entity::PLACEHOLDER, |handles| handles.local)
    }

    /// As [`local`](Self::local), or else the dead handle of an entity that has lately gone.
    pub(super) fn local_or_departed(&self, server: Entity) -> Entity {
        match self.local(server) {
            Entity::PLACEHOLDER => *self.departed.get(&server).unwrap_or(&Entity::PLACEHOLDER),
            local => local,
        }
    }

    /// Notes the server's handles that one value now holds.
    #[inline(always)]
    pub(super) fn set_named(&mut self, id: u32, kind: KindId, entities: &[Entity]) {
        if !entities.is_empty() || !self.named.is_empty() {
            self.replace_named(id, kind, entities);
        }
    }

    fn replace_named(&mut self, id: u32, kind: KindId, entities: &[Entity]) {
        for old in self.named.remove(&(id, kind)).into_iter().flatten() {
            self.naming.remove(&(old, id, kind));
            self.words -= WORDS_PER_HANDLE;
        }
        self.words += entities.len() * WORDS_PER_HANDLE;
        if !entities.is_empty() {
            self.naming.extend(entities.iter().map(|&entity| (entity, id, kind)));
            self.named.insert((id, kind), entities.to_vec());
        }
    }

    /// The values that hold one of the server's handles.
    pub(super) fn values_naming(&self, server: Entity) -> impl Iterator<Item = (u32, KindId)> {
        let range = (server, 0, 0)..=(server, u32::MAX, KindId::MAX);
        self.naming.range(range).map(|&(_, id, kind)| (id, kind))
    }

    /// Whether the `kind` of the server's entity `holder` holds the handle `named`.
    pub(super) fn names(&self, holder: Entity, kind: KindId, named: Entity) -> bool {
        self.ids.get(&holder).is_some_and(|&id| self.naming.contains(&(named, id, kind)))
    }

    /// Empties an id as of the server's `step`, and gives the entity that it held.
    pub(super) fn remove(&mut self, id: u32, step: u32, now: u32) -> Option<Handles> {
        let old = std::mem::replace(self.get_mut(id), Held { step, ..Held::default() });
        self.words -= old.state.len();
        old.state.iter().for_each(|(kind, _)| self.set_named(id, kind, &[]));
        let handles = old.handles?;
        self.ids.remove(&handles.server);
        self.departed.insert(handles.server, handles.local);
        self.departures.push_back((now, handles));
        Some(handles)
    }

    pub(super) fn forget_departed(&mut self, now: u32) {
        let is_old = |departure: &mut (u32, _)| now.wrapping_sub(departure.0) > DEPARTED_STEPS;
        while let Some((_, Handles { server, local })) = self.departures.pop_front_if(is_old) {
            if self.departed.get(&server) == Some(&local) {
                self.departed.remove(&server);
            }
        }
        // Leaving a room makes all of its entities depart at once. That memory is given back.
        let len = self.departures.len();
        if len < self.departures.capacity() / 4 {
            self.departures.shrink_to(len * 2);
            self.departed.shrink_to(len * 2);
        }
    }
}

#[cold]
fn new_page() -> Box<[Held; PAGE]> {
    Box::new(std::array::from_fn(|_| Held::default()))
}

#[cfg(test)]
mod tests {
    use shoal_reg::World;

    use super::*;

    #[test]
    fn the_memory_of_many_departures_is_given_back_once_they_are_forgotten() {
        let (mut world, mut replicas) = (World::new(), Replicas::default());
        let mut depart = |now| {
            let [server, local] = [world.spawn(()), world.spawn(())];
            replicas.get_mut(0).handles = Some(Handles { server, local });
            replicas.remove(0, now, now).unwrap()
        };
        (0..1000).for_each(|_| _ = depart(0));
        let late = depart(DEPARTED_STEPS);

        replicas.forget_departed(DEPARTED_STEPS + 1);
        assert!(replicas.departures.capacity() < 16 && replicas.departed.capacity() < 16);
        assert_eq!(replicas.local_or_departed(late.server), late.local);
    }
}
