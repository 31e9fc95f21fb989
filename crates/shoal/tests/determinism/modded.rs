//! A mod's components, edits by name, and a prefab from text.

use fastrand::Rng;
use shoal_ecs::prelude::*;
use shoal_ecs::reflect::{Definition, FieldType, Types, Value};

use crate::game::*;
use crate::rules::{add, picks};

pub(crate) fn play_mod(app: &mut App, rng: &mut Rng) {
    let heat = Definition::new("heat").field("now", FieldType::U64, 1);
    if rng.bool() { heat.sparse() } else { heat }.define(app.world_mut()).unwrap();
    let grudge = Definition::new("grudge").field("against", FieldType::Entity, ());
    grudge.field("since", FieldType::String, "ever").define(app.world_mut()).unwrap();

    let mut types = Types::of(app.world());
    add(app, rng, move |world: &mut World| {
        // A client may move to a world that met its types in another order.
        types.refresh(world);
        let input = *world.resource::<Input>();
        let [heat, grudge] = ["heat", "grudge"].map(|name| types.component(name).unwrap());
        let (now, hp) = (heat.number::<u64>("now").unwrap(), types.field("Hp").unwrap());
        let all = world.query::<Entity>();
        let some: Vec<_> = all.iter().filter(|id| picks(&input, id.to_bits(), 5)).take(8).collect();
        for pair in some.windows(2) {
            heat.insert(world, pair[0], ()).unwrap();
            grudge.insert(world, pair[0], Value::from_fields([("against", pair[1])])).unwrap();
            // Some have no `Hp`.
            _ = hp.set(world, pair[1], input.0 % 50);
        }
        some.first().into_iter().for_each(|&id| grudge.remove(world, id).unwrap());
        let mut tally = 0u64;
        let warm = |id: Entity, mut row: shoal_ecs::reflect::NumberRow<'_>| {
            row.set(now, row.get(now) + input.0 % 7);
            tally = tally.wrapping_mul(31).wrapping_add(id.to_bits() ^ row.get(now));
        };
        heat.for_each_mut(world, warm).unwrap();
        world.resource_mut::<Tally>().add(tally);
    });
}

#[cfg(feature = "text")]
pub(crate) fn spawn_from_text(app: &mut App, rng: &mut Rng) {
    let text = r#"(label: "a", components: {"Pos": (3)}, children: [(components: {"Hp": (2)}, links: {"Likes": {"a": (1)}})])"#;
    let loader = shoal_ecs::text::Loader::from_memory([("pair.ron", text)]);
    let mut pair = loader.read_prefab(app.world_mut(), "pair.ron").unwrap();
    add(app, rng, move |world: &mut World| {
        if pair.spawn(world).is_err() {
            pair = loader.read_prefab(world, "pair.ron").unwrap();
            pair.spawn(world).unwrap();
        }
    });
}
