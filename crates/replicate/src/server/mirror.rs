//! The server's copy of all that it replicates, as words. It is kept once, for all clients.

use std::sync::Arc;

use hashbrown::HashMap;
use shoal_ent::{ColumnView, Contents, PageCursor};
use shoal_ids::{ComponentId, Entity};
use shoal_reg::World;

use super::history::{ChangeRef, History};
use crate::error::{FirstError, ValueError};
use crate::limits::MAX_WORDS;
use crate::protocol::{Audience, EncodedPage, Schema};
use crate::record::MAX_DELTA_WORDS;
use crate::state::{KindId, State};
use crate::words::WordReader;

/// An entity's place in the server's lists: its index plus one.
pub(super) type Slot = u32;
/// The slot that holds the resources, under the placeholder's handle.
pub(super) const RESOURCES_SLOT: Slot = 0;

#[inline(always)]
pub(super) fn slot_of(entity: Entity) -> Slot {
    entity.index().wrapping_add(1)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Occupant {
    pub(super) entity: Option<Entity>,
    pub(super) latest_change: ChangeRef,
    /// The step in which it came. No client can have an earlier state, so that step has no history.
    since: u32,
    /// The last step in which a value for every viewer changed.
    changed_for_all: u32,
}

/// The pages of one kind.
struct Source {
    kind: KindId,
    component: ComponentId,
    is_sparse: bool,
    cursor: PageCursor,
}

pub(super) struct Mirror {
    schema: Arc<Schema>,
    /// These two are by slot.
    pub(super) occupants: Vec<Occupant>,
    pub(super) states: Vec<State>,
    pub(super) history: History,
    /// When each value that is too long for the history's differences last changed.
    pub(super) long_values: HashMap<(Slot, KindId), u32>,
    /// The entities that changed in this step, and for which of their viewers.
    pub(super) changed: Vec<(Slot, Audience)>,
    pub(super) error: FirstError,
    sources: Vec<Source>,
    page: EncodedPage,
}

impl Mirror {
    pub(super) fn new(schema: Arc<Schema>) -> Self {
        Self {
            schema,
            occupants: vec![Occupant { entity: Some(Entity::PLACEHOLDER), ..Occupant::default() }],
            states: vec![State::default()],
            history: History::new(),
            long_values: HashMap::new(),
            changed: Vec::new(),
            error: FirstError::default(),
            sources: Vec::new(),
            page: EncodedPage::default(),
        }
    }

    pub(super) fn set_up(&mut self, world: &mut World) {
        for (kind, about) in self.schema.kinds() {
            if let Some(component) = about.access.component_id(world) {
                let is_sparse =
                    world.descriptor(component).is_some_and(|it| !it.storage().is_table());
                self.sources.push(Source { kind, component, is_sparse, cursor: PageCursor::new() });
            }
        }
    }

    /// The entity's slot, if it is replicated.
    #[inline]
    pub(super) fn find(&self, entity: Entity) -> Option<Slot> {
        let slot = slot_of(entity);
        (self.occupants.get(slot as usize)?.entity == Some(entity)).then_some(slot)
    }

    /// Starts on an entity. The values in its archetype follow with their pages, which are new too.
    pub(super) fn add(&mut self, world: &World, entity: Entity) {
        let slot = slot_of(entity) as usize;
        if slot >= self.states.len() {
            self.states.resize_with(slot + 1, State::default);
            self.occupants.resize_with(slot + 1, Occupant::default);
        }
        self.occupants[slot] =
            Occupant { entity: Some(entity), since: self.history.now, ..Occupant::default() };
        for index in 0..self.sources.len() {
            if self.sources[index].is_sparse {
                self.read_value(world, entity, self.sources[index].kind);
            }
        }
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        self.occupants[slot as usize].entity = None;
        for (kind, value) in std::mem::take(&mut self.states[slot as usize]).iter() {
            if value.len() > MAX_DELTA_WORDS {
                self.long_values.remove(&(slot, kind));
            }
        }
    }

    /// Compares the values in the pages that were written, of the archetypes that have `marker`.
    pub(super) fn read_pages(
        &mut self,
        world: &World,
        contents: &Contents<'_>,
        marker: ComponentId,
    ) {
        for index in 0..self.sources.len() {
            let Source { kind, component, is_sparse, ref mut cursor } = self.sources[index];
            let changes = cursor.advance(contents, component, Some(marker));
            for entity in changes.removed {
                self.find(entity).into_iter().for_each(|slot| self.remove_value(slot, kind));
            }
            for (entities, column) in changes.written {
                // A sparse set also holds entities that are not replicated, which are not to be read.
                if is_sparse || !self.read_page(entities, &column, kind) {
                    entities.iter().for_each(|&entity| self.read_value(world, entity, kind));
                }
            }
        }
    }

    fn read_page(&mut self, entities: &[Entity], column: &ColumnView<'_>, kind: KindId) -> bool {
        let (schema, mut page) = (self.schema.clone(), std::mem::take(&mut self.page));
        page.writer.clear();
        let about = schema.kind(kind);
        let is_encoded = about.access.encode_page(column, &mut page);
        if is_encoded {
            let mut start = 0;
            for (&entity, &end) in entities.iter().zip(&page.ends) {
                let value = &mut page.writer.words[start..end as usize];
                start = end as usize;
                about.quantizer.round(value);
                self.set_value(slot_of(entity), kind, value);
            }
        }
        self.page = page;
        is_encoded
    }

    /// Compares one value, if the entity is replicated. The placeholder stands for the resources.
    pub(super) fn read_value(&mut self, world: &World, entity: Entity, kind: KindId) {
        let Some(slot) = self.find(entity) else { return };
        let (about, mut writer) = (self.schema.kind(kind), std::mem::take(&mut self.page.writer));
        writer.clear();
        match about.access.encode(world, entity, &mut writer) {
            Ok(true) => {
                about.quantizer.round(&mut writer.words);
                self.set_value(slot, kind, &writer.words);
            }
            Ok(false) => self.remove_value(slot, kind),
            Err(reason) => self.error.note(&about.info.name, reason),
        }
        self.page.writer = writer;
    }

    #[inline(always)]
    fn set_value(&mut self, slot: Slot, kind: KindId, new: &[u32]) {
        // Values are short, so a loop beats the call that `==` on slices makes.
        let is_same =
            |old: &[u32]| old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a == b);
        if !self.states[slot as usize].get(kind).is_some_and(is_same) {
            self.change_value(slot, kind, new);
        }
    }

    #[inline(never)]
    fn change_value(&mut self, slot: Slot, kind: KindId, new: &[u32]) {
        let (about, state) = (self.schema.kind(kind), &self.states[slot as usize]);
        let old_len = state.get(kind).map_or(0, <[u32]>::len);
        if state.len() - old_len + new.len() >= MAX_WORDS {
            let reason = "with it an entity, or all resources together, would take a million words";
            return self.error.note(&about.info.name, ValueError::new(reason));
        }
        // A value that no client can read is the server's mistake, and is not to drop them all.
        if about.fixed_len != Some(new.len()) {
            let (mut scratch, mut unmapped) = (Vec::new(), |entity| entity);
            let reader = WordReader::new(about.readable(new, &mut scratch), &mut unmapped);
            if let Err(reason) = about.access.check(reader) {
                return self.error.note(&about.info.name, reason);
            }
        }
        if new.len() > MAX_DELTA_WORDS {
            self.long_values.insert((slot, kind), self.history.now);
        } else if old_len > MAX_DELTA_WORDS {
            self.long_values.remove(&(slot, kind));
        }
        self.note_change(slot, kind, new);
        self.states[slot as usize].set(kind, new);
    }

    fn remove_value(&mut self, slot: Slot, kind: KindId) {
        if self.states[slot as usize].remove(kind) {
            self.long_values.remove(&(slot, kind));
            self.note_change(slot, kind, &[]);
        }
    }

    #[inline(always)]
    fn note_change(&mut self, slot: Slot, kind: KindId, new: &[u32]) {
        let (occupant, now) = (&mut self.occupants[slot as usize], self.history.now);
        if occupant.since == now {
            return;
        }
        let old = self.states[slot as usize].get(kind).unwrap_or_default();
        self.history.push(&mut occupant.latest_change, kind, old, new);
        if occupant.changed_for_all != now {
            let audience = self.schema.kind(kind).audience;
            self.changed.push((slot, audience));
            if audience == Audience::All {
                occupant.changed_for_all = now;
            }
        }
    }
}
