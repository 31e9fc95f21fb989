//! Reading a component, resource or kind of link from a world, and writing it to one.

use std::marker::PhantomData;

use shoal_comp::Component;
use shoal_ent::ColumnView;
use shoal_ids::{ComponentId, Entity};
use shoal_orch::ArgMut;
use shoal_persist::Saveable;
use shoal_reg::{ResRef, Resource, Schedule, World};
use shoal_rel::Relation;

use super::Collected;
use crate::Replica;
use crate::error::ValueError;
use crate::state::KindId;
use crate::words::{WordReader, WordWriter};

/// The values of some entities, one after another.
#[derive(Default)]
pub(crate) struct EncodedPage {
    pub(crate) writer: WordWriter,
    /// Where each value ends.
    pub(crate) ends: Vec<u32>,
}

/// One replicated type. A resource ignores the entity that it is given.
pub(crate) trait Access: Send + Sync {
    /// The component whose pages show when values change, unless it is a resource.
    fn component_id(&self, world: &mut World) -> Option<ComponentId>;

    /// Adds a system that reports changes to a resource.
    fn watch(&self, _: KindId, _: &mut Schedule) {}

    /// Appends the entity's value, and tells whether it has one.
    fn encode(
        &self,
        world: &World,
        entity: Entity,
        to: &mut WordWriter,
    ) -> Result<bool, ValueError>;

    /// Appends a whole page, if that can be done in one go and every value can be written.
    fn encode_page(&self, _: &ColumnView<'_>, _: &mut EncodedPage) -> bool {
        false
    }

    /// Reads a value, and drops it.
    fn check(&self, from: WordReader<'_>) -> Result<(), ValueError>;

    /// Gives the entity a value, and tells whether all of it could be applied. A symmetric link is
    /// made only to a target that `is_mutual` accepts.
    fn write(
        &self,
        world: &mut World,
        entity: Entity,
        from: WordReader<'_>,
        is_mutual: &dyn Fn(Entity) -> bool,
    ) -> Result<bool, ValueError>;

    fn remove(&self, world: &mut World, entity: Entity);

    /// Cuts the links from other replicas, so that despawning `target` takes none of them along.
    fn detach(&self, _: &mut World, _target: Entity) {}
}

pub(super) struct OfComponent<T>(pub(super) PhantomData<T>);

impl<T: Component + Saveable> Access for OfComponent<T> {
    fn component_id(&self, world: &mut World) -> Option<ComponentId> {
        Some(world.component_id::<T>())
    }

    fn encode(
        &self,
        world: &World,
        entity: Entity,
        to: &mut WordWriter,
    ) -> Result<bool, ValueError> {
        world.get::<T>(entity).map_or(Ok(false), |value| to.write(value).map(|()| true))
    }

    fn encode_page(&self, column: &ColumnView<'_>, to: &mut EncodedPage) -> bool {
        let Some(values) = column.as_slice::<T>() else { return false };
        // A local writer stays in registers, which one behind a reference does not.
        let mut writer = std::mem::take(&mut to.writer);
        to.ends.resize(values.len(), 0);
        let is_whole = values.iter().zip(&mut to.ends).all(|(value, end)| {
            let written = writer.write(value).is_ok();
            *end = writer.words.len() as u32;
            written
        });
        to.writer = writer;
        is_whole && u32::try_from(to.writer.words.len()).is_ok()
    }

    fn check(&self, from: WordReader<'_>) -> Result<(), ValueError> {
        from.read::<T>().map(drop)
    }

    fn write(
        &self,
        world: &mut World,
        entity: Entity,
        from: WordReader<'_>,
        _: &dyn Fn(Entity) -> bool,
    ) -> Result<bool, ValueError> {
        Ok(world.insert(entity, from.read::<T>()?).is_ok())
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        _ = world.remove::<T>(entity);
    }
}

pub(super) struct OfResource<T>(pub(super) PhantomData<T>);

impl<T: Resource + Saveable> Access for OfResource<T> {
    fn component_id(&self, _: &mut World) -> Option<ComponentId> {
        None
    }

    fn watch(&self, kind: KindId, schedule: &mut Schedule) {
        schedule.add_systems(move |value: Option<ResRef<T>>, mut found: ArgMut<Collected>| {
            if value.is_none_or(|value| value.is_changed()) && !found.resources.contains(&kind) {
                found.resources.push(kind);
            }
        });
    }

    fn encode(&self, world: &World, _: Entity, to: &mut WordWriter) -> Result<bool, ValueError> {
        world.get_resource::<T>().map_or(Ok(false), |value| to.write(value).map(|()| true))
    }

    fn check(&self, from: WordReader<'_>) -> Result<(), ValueError> {
        from.read::<T>().map(drop)
    }

    fn write(
        &self,
        world: &mut World,
        _: Entity,
        from: WordReader<'_>,
        _: &dyn Fn(Entity) -> bool,
    ) -> Result<bool, ValueError> {
        world.insert_resource(from.read::<T>()?);
        Ok(true)
    }

    fn remove(&self, world: &mut World, _: Entity) {
        world.remove_resource::<T>();
    }
}

/// A source's links of one kind are one value: a list of targets, each with its data.
pub(super) struct OfLinks<R>(pub(super) PhantomData<R>);

/// The source's targets, but for the entities that the client has made itself.
fn replica_targets<R: Relation>(world: &World, source: Entity) -> Vec<Entity> {
    world.links::<R>().targets(source).filter(|&target| world.has::<Replica>(target)).collect()
}

impl<R: Relation + Saveable> Access for OfLinks<R> {
    fn component_id(&self, world: &mut World) -> Option<ComponentId> {
        Some(world.link_component_id::<R>())
    }

    fn encode(
        &self,
        world: &World,
        source: Entity,
        to: &mut WordWriter,
    ) -> Result<bool, ValueError> {
        let links = world.links::<R>();
        let with_data = |target| Some((target, links.get(source, target)?));
        serde::Serializer::collect_seq(to, links.targets(source).filter_map(with_data))?;
        Ok(!links.targets(source).is_empty())
    }

    fn check(&self, from: WordReader<'_>) -> Result<(), ValueError> {
        from.read::<Vec<(Entity, R)>>().map(drop)
    }

    fn write(
        &self,
        world: &mut World,
        source: Entity,
        from: WordReader<'_>,
        is_mutual: &dyn Fn(Entity) -> bool,
    ) -> Result<bool, ValueError> {
        let mut links: Vec<(Entity, R)> = from.read()?;
        let is_wanted = |replica: &Replica| !R::SYMMETRIC || is_mutual(replica.server_entity());
        links.retain(|&(target, _)| world.get::<Replica>(target).is_some_and(is_wanted));

        // A new link goes last, so the old ones can stay only as far as they are in the new order.
        let mut wanted = links.iter().map(|link| link.0).peekable();
        for target in replica_targets::<R>(world, source) {
            if wanted.next_if_eq(&target).is_none() {
                world.unlink::<R>(source, target);
            }
        }
        let refused = links.into_iter().filter_map(|(to, data)| world.link(source, to, data).err());
        Ok(refused.count() == 0)
    }

    fn remove(&self, world: &mut World, source: Entity) {
        for target in replica_targets::<R>(world, source) {
            world.unlink::<R>(source, target);
        }
    }

    fn detach(&self, world: &mut World, target: Entity) {
        let sources = world.links::<R>().sources(target);
        for source in Vec::from_iter(sources.filter(|&source| world.has::<Replica>(source))) {
            world.unlink::<R>(source, target);
        }
    }
}
