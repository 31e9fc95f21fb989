//! Making instances of a prefab: now or by command, singly or in bulk.

use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, ComponentKey};
use shoal_ent::BundleBuilder;
use shoal_ids::{CHUNK_ROWS, Entity};
use shoal_reg::__private::Assembly;
use shoal_reg::{CommandBuffer, Spawner, World};

use crate::prefab::Node;
use crate::{Instance, Prefab, Slots};

/// Fewer instances than this are not worth a page for each column.
const WORTH_COLUMNS: usize = 16;

/// The components of `overrides` are added to the root, or take the place of the prefab's.
/// Observers run once every entity is complete and attached. If making a value panics, no entity is left.
impl<S: Slots> Prefab<S> {
    /// Makes one instance.
    pub fn spawn<B: Bundle>(&self, world: &mut World, overrides: B) -> Instance<S> {
        self.spawn_batch(world, [overrides])[0]
    }

    /// Makes an instance for each of `overrides`, filling whole columns at a time.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let rats = Prefab::of((Hp(2), Burning)).spawn_batch(&mut world, (0..100).map(Hp));
    /// assert_eq!(world.get::<Hp>(rats[99].entity()), Some(&Hp(99)));
    /// ```
    pub fn spawn_batch<B: Bundle>(
        &self,
        world: &mut World,
        overrides: impl IntoIterator<Item = B>,
    ) -> Vec<Instance<S>> {
        // Through a filter, since `collect` would trust the iterator's promise of a length.
        let overrides: Vec<B> = overrides.into_iter().filter(|_| true).collect();
        let count = overrides.len();
        let entities = world.assemble(|world| {
            let entities = world.spawn(count * S::LEN);
            self.fill(world, &entities, overrides);
            entities
        });
        (0..count).map(|row| Instance::gather(0, &|place| entities[place * count + row])).collect()
    }

    /// Makes one instance when the commands are applied.
    pub fn queue<B: Bundle>(&self, commands: &mut CommandBuffer, overrides: B) {
        let prefab = self.clone();
        commands.queue(move |world| _ = prefab.spawn(world, overrides));
    }

    /// As [`queue`](Self::queue), but gives the handles now. If an earlier command despawns one
    /// of them, the instance is not made.
    pub fn reserve<B: Bundle>(
        &self,
        spawner: &mut Spawner<'_>,
        commands: &mut CommandBuffer,
        overrides: B,
    ) -> Instance<S> {
        let entities: Vec<Entity> = (0..S::LEN).map(|_| spawner.reserve()).collect();
        let (instance, prefab) = (Instance::gather(0, &|place| entities[place]), self.clone());
        commands.queue(move |world| {
            if entities.iter().all(|&entity| world.contains(entity)) {
                world.assemble(|world| {
                    world.adopt(&entities);
                    prefab.fill(world, &entities, vec![overrides]);
                });
            } else {
                world.select_entities(&entities).despawn();
            }
        });
        instance
    }

    fn fill<B: Bundle>(&self, world: &mut Assembly<'_>, entities: &[Entity], overrides: Vec<B>) {
        let (count, mut overridden) = (overrides.len(), Vec::new());
        B::Parts::visit(0, &mut |key, _| overridden.push(key));
        fill(&self.nodes, world, entities, &overridden);
        world.insert_each(&entities[..count], overrides);
    }
}

/// `entities` holds the first node's entity of every instance, then the second node's, and so on.
fn fill(
    nodes: &[Node],
    world: &mut Assembly<'_>,
    entities: &[Entity],
    overridden: &[ComponentKey],
) {
    let count = entities.len() / nodes.len();
    let mut builder = BundleBuilder::new();
    // Backwards, so that rows leave from the end and the rest stay in order.
    for (place, node) in nodes.iter().enumerate().rev() {
        let overridden = if place == 0 { overridden } else { &[] };
        let parts =
            node.parts.iter().filter(|part| overridden.iter().all(|key| key.type_id() != part.0));
        // A builder would also make the required values that the overrides are about to give.
        let requires = parts.clone().any(|part| part.1.requires());
        let own = &entities[place * count..];
        for (group, rows) in own[..count].chunks(CHUNK_ROWS).enumerate().rev() {
            let at = |row, place| own[place * count + group * CHUNK_ROWS + row];
            if rows.len() >= WORTH_COLUMNS || requires {
                let mut columns: Vec<_> =
                    parts.clone().map(|part| part.1.column(world, rows.len(), &at)).collect();
                if requires {
                    let keys: Vec<_> = parts
                        .clone()
                        .map(|part| part.1.key())
                        .chain(overridden.iter().copied())
                        .collect();
                    columns.extend(world.required_columns(&keys, rows.len()));
                }
                world.insert_columns(rows, columns);
                continue;
            }
            for (row, &entity) in rows.iter().enumerate() {
                parts.clone().for_each(|part| part.1.add(&mut builder, &|place| at(row, place)));
                world.insert_built(entity, &mut builder);
            }
        }
    }
    for (place, node) in nodes.iter().enumerate().skip(1) {
        for child in place * count..(place + 1) * count {
            world.set_parent(entities[child], entities[child - node.above * count]);
        }
    }
}
