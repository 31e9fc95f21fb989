//! Which entities are replicated, and the room, scene, owner and priority of each.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use shoal_comp::Component;
use shoal_ent::{Contents, PageCursor};
use shoal_ids::{ComponentId, Entity};
use shoal_reg::World;

use super::clients::Group;
use super::mirror::{Mirror, Slot, slot_of};
use crate::{ClientId, Owner, Priority, Replicated, Room};

#[derive(Default)]
pub(super) struct Place {
    room: Option<Room>,
    scene: Option<Arc<str>>,
    pub(super) owner: Option<ClientId>,
    pub(super) priority: u8,
}

impl Place {
    pub(super) fn group(&self) -> Group {
        let scene = || self.scene.clone().map(Group::Scene);
        self.room.map(Group::Room).or_else(scene).unwrap_or_default()
    }

    fn groups(&self) -> impl Iterator<Item = Group> + use<> {
        [self.group()].into_iter().chain(self.owner.map(Group::OwnedBy))
    }
}

pub(super) struct Placement {
    /// By slot.
    pub(super) places: Vec<Place>,
    members: HashMap<Group, BTreeSet<Slot>>,
    /// In this step: the entities that came, or changed group or owner. They are in no group's list
    /// until all of their components are read.
    pub(super) moved: BTreeSet<Slot>,
    /// The same entities, by the groups that they are now in.
    pub(super) arrivals: HashMap<Group, Vec<Slot>>,
    /// In this step: the entities that are no longer replicated.
    pub(super) removed: Vec<Entity>,
    /// The components `Replicated`, `Room`, `Owner` and `Priority`, once there is a world.
    sources: Option<[(ComponentId, PageCursor); 4]>,
}

impl Placement {
    pub(super) fn new() -> Self {
        let (members, moved, arrivals, removed) = Default::default();
        Self { places: vec![Place::default()], members, moved, arrivals, removed, sources: None }
    }

    pub(super) fn set_up(&mut self, world: &mut World) {
        let components = [
            world.component_id::<Replicated>(),
            world.component_id::<Room>(),
            world.component_id::<Owner>(),
            world.component_id::<Priority>(),
        ];
        self.sources = Some(components.map(|id| (id, PageCursor::new())));
    }

    /// A group's entities from slot `first` on.
    pub(super) fn members(
        &self,
        group: &Group,
        first: Slot,
    ) -> impl Iterator<Item = Slot> + use<'_> {
        self.members.get(group).into_iter().flat_map(move |slots| slots.range(first..).copied())
    }

    /// Brings this and the mirror up to date with the world's pages.
    pub(super) fn read(&mut self, world: &World, mirror: &mut Mirror) {
        let mut sources = self.sources.take().expect("the server is set up before it reads");
        let [(marker, marked), rooms, owners, priorities] = &mut sources;
        let (contents, marker) = (world.contents(), *marker);
        self.moved.clear();
        self.arrivals.clear();
        self.removed.clear();

        let changes = marked.advance(&contents, marker, None);
        for entity in changes.removed {
            let slot = slot_of(entity);
            self.leave_groups(slot);
            self.places[slot as usize] = Place::default();
            mirror.remove(slot);
            self.removed.push(entity);
        }
        for (entities, _) in changes.written {
            // A scene's tag is part of the archetype, so one entity tells for its whole chunk.
            let scene = entities.first().and_then(|&first| world.scene_of(first)).map(Arc::from);
            entities.iter().for_each(|&entity| self.see(world, mirror, entity, &scene));
        }

        let pages = (&contents, marker, &*mirror);
        visit_changes(pages, rooms, |slot, room: Option<&Room>| {
            if self.places[slot as usize].room != room.copied() {
                self.edit(slot).room = room.copied();
            }
        });
        visit_changes(pages, owners, |slot, owner: Option<&Owner>| {
            if self.places[slot as usize].owner != owner.map(|owner| owner.0) {
                self.edit(slot).owner = owner.map(|owner| owner.0);
            }
        });
        visit_changes(pages, priorities, |slot, priority: Option<&Priority>| {
            self.places[slot as usize].priority = priority.map_or(0, |priority| priority.0);
        });
        for &slot in &self.moved {
            for group in self.places[slot as usize].groups() {
                self.arrivals.entry(group.clone()).or_default().push(slot);
                self.members.entry(group).or_default().insert(slot);
            }
        }
        self.sources = Some(sources);
        mirror.read_pages(world, &contents, marker);
    }

    /// Notes that a marked entity is in `scene`, whether or not it is new.
    #[inline]
    fn see(
        &mut self,
        world: &World,
        mirror: &mut Mirror,
        entity: Entity,
        scene: &Option<Arc<str>>,
    ) {
        let slot = slot_of(entity);
        if mirror.find(entity).is_none() {
            mirror.add(world, entity);
            self.places.resize_with(mirror.states.len(), Place::default);
            self.moved.insert(slot);
        }
        if self.places[slot as usize].scene != *scene {
            self.edit(slot).scene.clone_from(scene);
        }
    }

    fn edit(&mut self, slot: Slot) -> &mut Place {
        if self.moved.insert(slot) {
            self.leave_groups(slot);
        }
        &mut self.places[slot as usize]
    }

    fn leave_groups(&mut self, slot: Slot) {
        for group in self.places[slot as usize].groups() {
            if self
                .members
                .get_mut(&group)
                .is_some_and(|slots| slots.remove(&slot) && slots.is_empty())
            {
                self.members.remove(&group);
            }
        }
    }
}

/// Visits each replicated entity whose `T` may have changed, with its value if it still has one.
fn visit_changes<T: Component>(
    (contents, marker, mirror): (&Contents<'_>, ComponentId, &Mirror),
    (component, cursor): &mut (ComponentId, PageCursor),
    mut visit: impl FnMut(Slot, Option<&T>),
) {
    let changes = cursor.advance(contents, *component, Some(marker));
    changes.removed.iter().filter_map(|&it| mirror.find(it)).for_each(|slot| visit(slot, None));
    for (entities, column) in changes.written {
        let rows = entities.iter().zip(column.as_slice::<T>().unwrap_or_default());
        rows.for_each(|(&entity, value)| visit(slot_of(entity), Some(value)));
    }
}
