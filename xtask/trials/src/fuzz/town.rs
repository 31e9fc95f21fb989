//! A tiny app with every kind of saved state. Its systems accept any value that a file may hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[derive(Fields, Clone)]
#[component(save)]
struct Body {
    x: f32,
    age: u8,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, tracked, version = 2)]
struct Hp(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Hurt;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, sparse, tracked)]
struct Grudge(#[entity] Entity, Cause);

#[derive(Clone, Serialize, Deserialize)]
enum Cause {
    Said(String),
    Heard(Option<Box<Cause>>),
}

/// A struct, so that a changed shape can reorder, drop and widen fields.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Trade {
    #[serde(alias = "skill")]
    rank: i32,
    #[serde(default)]
    tools: Vec<[u16; 2]>,
    wage: Option<f64>,
}

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save)]
struct Owes(u8);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Died(Entity);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Tally(BTreeMap<u8, u8>);

/// The town, before anything has run.
pub(super) fn town() -> App {
    let mut app = App::new();
    app.world_mut().register::<(Body, Hp, Hurt, Grudge, Trade, Owes, Died, Tally)>();
    app.world_mut().migrate::<Hp, bool, _>(1, |alive| Hp(alive.into()));
    app.insert_resource(Tally::default()).add_systems(Startup, settle);
    app.add_systems(FixedUpdate, (mourn, wear, reap).chain()).define_scene("inn", |scene| {
        scene.add_systems(Startup, |mut commands: Commands| {
            commands.insert_scene_resource(Tally::default());
            commands.queue(settle);
        });
    });
    app
}

fn settle(world: &mut World) {
    let [ann, bob] = [3, 2].map(|hp| world.spawn((Hp(hp), Body { x: 0.5, age: hp })));
    let cause = Cause::Heard(Some(Box::new(Cause::Said("no".into()))));
    let cy = world.spawn((Hurt, Grudge(ann, cause)));
    world.insert(ann, Trade { rank: -2, tools: vec![[1, 300]; 2], wage: Some(0.5) }).unwrap();
    world.set_parent(cy, bob).unwrap();
    world.link(ann, bob, Owes(1)).unwrap();
    world.link(ann, cy, Owes(2)).unwrap();
}

/// The world of another build, in which the town's types differ, and which has some of its own.
pub(super) fn other_build() -> World {
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Hp {
        alive: bool,
    }
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Trade {
        wage: Option<f32>,
        guild: (String, Cause),
        tools: Vec<[u8; 2]>,
        skill: u8,
    }
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Pet(BTreeMap<char, Entity>, std::collections::HashSet<u128>);
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save)]
    struct Feeds;
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(save)]
    struct Season(u8);
    #[derive(Event, Serialize, Deserialize)]
    #[event(save)]
    struct Barked(Entity);

    let mut world = World::new();
    let guild = ("smiths".into(), Cause::Heard(None));
    let ann = world.spawn((
        Hp { alive: true },
        Trade { wage: Some(1.0), guild, tools: vec![[1, 2]], skill: 3 },
    ));
    let dog = world.spawn(Pet([('a', ann)].into(), [1 << 70].into()));
    world.link(ann, dog, Feeds).unwrap();
    world.insert_resource(Season(1));
    world.send(Barked(dog));
    world
}

fn mourn(
    mut died: EventReader<Died>,
    mut calmed: Removed<Grudge>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) {
    for entity in died.read().map(|died| died.0).chain(calmed.read()) {
        tally.0.insert(entity.index() as u8, entity.generation() as u8);
        commands.spawn(Hp(9));
    }
}

fn wear(mut query: Query<&mut Hp, With<Body>>) {
    query.for_each(|mut hp| hp.0 = hp.0.saturating_sub(1));
}

fn reap(
    worn: Query<(Entity, &Hp), Changed<Hp>>,
    mut died: EventWriter<Died>,
    mut commands: Commands,
) {
    for (entity, _) in worn.iter().filter(|(_, hp)| hp.0 == 0) {
        died.send(Died(entity));
        commands.despawn(entity);
    }
}

/// Checks that seek finds what iteration does, and that links are alive and agree at both ends.
pub(super) fn check(world: &World) {
    let mut count = 0;
    for (entity, hp, grudge) in world.query::<(Entity, Option<&Hp>, Has<Grudge>)>() {
        assert!(world.contains(entity) && world.has::<Grudge>(entity) == grudge);
        assert_eq!(hp.map(std::ptr::from_ref), world.get::<Hp>(entity).map(std::ptr::from_ref));
        assert!(world.ancestors(entity).nth(world.len()).is_none(), "{entity} is in a cycle");
        check_links::<ChildOf>(world, entity);
        check_links::<Owes>(world, entity);
        count += 1;
    }
    assert_eq!(count, world.len());
}

fn check_links<R: Relation>(world: &World, entity: Entity) {
    let links = world.links::<R>();
    for target in links.targets(entity) {
        assert!(world.contains(target) && links.sources(target).any(|source| source == entity));
    }
    for source in links.sources(entity) {
        assert!(world.contains(source) && links.get(source, entity).is_some());
    }
}
