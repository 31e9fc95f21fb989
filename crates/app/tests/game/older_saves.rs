//! Saves with states and delayed commands, loaded by a build whose types have changed.

use std::time::Duration;

use crate::prelude::*;
use crate::saved;

fn older_save() -> (Vec<u8>, Entity) {
    #[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[states(save)]
    struct Floor(u8);
    #[derive(Event, Clone, Serialize, Deserialize)]
    #[event(save)]
    struct Rain(u32);
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Stun;
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Hero;

    let (mut app, mut commands, soon) =
        (App::new(), CommandBuffer::new(), Duration::from_millis(50));
    app.insert_state(Floor(1)).step().unwrap();
    let world = app.world_mut();
    let hero = world.spawn((Hero, Stun));
    world.spawn(DespawnOnExit(Floor(1)));
    world.resource_mut::<NextState<Floor>>().set(Floor(2));
    commands.after(soon).broadcast(Rain(2));
    commands.after(soon).remove::<Stun>(hero);
    world.apply(&mut commands);
    (saved(world), hero)
}

#[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[states(save, version = 2, renamed_from = "floor")]
struct Level(String);
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save, version = 3)]
struct Rain(u32);
#[derive(Component, Default, Serialize, Deserialize)]
#[component(save, renamed_from = "stun")]
struct Dazed;
#[derive(Component, Serialize, Deserialize)]
#[component(save)]
#[require(Dazed)]
struct Hero;
#[derive(Resource, Default, Serialize, Deserialize)]
#[resource(save)]
struct Puddle(u32);

fn newer(app: &mut App) {
    #[derive(Deserialize)]
    struct OldFloor(u8);

    app.insert_state(Level("0".into())).init_resource::<Puddle>();
    app.migrate_state::<Level, OldFloor, _>(1, |old| Level(old.0.to_string()));
    app.add_observer(|rain: On<Rain>, mut puddle: ResMut<Puddle>| puddle.0 += rain.0);
    let world = app.world_mut();
    world.register::<Hero>();
    world.migrate::<Rain, Rain, _>(1, |old| Rain(old.0 * 10));
    world.migrate::<Rain, Rain, _>(2, |old| Rain(old.0 + 1));
}

#[test]
fn migrations_and_former_names_reach_states_and_delayed_commands() {
    let ((file, hero), mut app) = (older_save(), App::new());
    let report = app.add_plugins(newer).load(&file[..]).unwrap();
    assert_eq!(report.removed_resources(), ["puddle"]);
    assert_eq!(app.world().resource::<State<Level>>().0, "1");
    assert!(app.world().has::<Dazed>(hero));

    app.init_resource::<Puddle>();
    (0..3).for_each(|_| app.step().unwrap());
    let world = app.world();
    assert_eq!((&*world.resource::<State<Level>>().0, world.resource::<Puddle>().0), ("2", 21));
    assert!(world.len() == 1 && !world.has::<Dazed>(hero));
}
