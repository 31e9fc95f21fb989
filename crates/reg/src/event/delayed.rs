//! An event that waits on an entity of its own, until the layer above says that it is due.

use shoal_comp::{Component, Describe, storage, tracking};
use shoal_ids::Entity;

use crate::serde_as;
use crate::{CommandBuffer, Event, World};

/// A waiting event. As a component it rewinds, and is saved if the event is.
#[derive(Clone, Debug)]
pub struct Delayed<E>(pub E);

/// What becomes of a waiting event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// It goes to readers.
    Send,
    /// It goes to the observers of this entity.
    Trigger(Entity),
    /// It goes to observers, with no target.
    Broadcast,
}

/// In the descriptor of each `Delayed` type: takes the event off its entity, and records its dispatch.
struct Release(fn(&mut World, Entity, Dispatch, &mut CommandBuffer));

impl<E: Event> Component for Delayed<E> {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        E::describe_delayed(describe).with_slot(Release(|world, holder, dispatch, commands| {
            let Ok(Self(event)) = world.take(holder) else { return };
            match dispatch {
                Dispatch::Send => commands.send(event),
                Dispatch::Trigger(target) => commands.trigger(target, event),
                Dispatch::Broadcast => commands.broadcast(event),
            }
        }))
    }
}

impl<E: shoal_comp::MapEntities> shoal_comp::MapEntities for Delayed<E> {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0.map_entities(map);
    }
}

serde_as!(Delayed<E>);

impl World {
    /// Takes the waiting event off `holder`, whatever its type, and records its dispatch.
    #[doc(hidden)]
    pub fn release_delayed(
        &mut self,
        holder: Entity,
        dispatch: Dispatch,
        commands: &mut CommandBuffer,
    ) {
        let mut components = self.components(holder).into_iter().flatten();
        let release = components.find_map(|(_, descriptor)| Some(descriptor.slot::<Release>()?.0));
        drop(components);
        release.into_iter().for_each(|release| release(self, holder, dispatch, commands));
    }
}
