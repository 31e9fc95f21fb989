//! A save and a patch of each format, written in the middle of an app's game.
//!
//! The save keys each reader's cursor by its system's type name. So this module and its systems
//! keep their names, and the library's conditions must keep matching the names that they had.

use serde::{Deserialize, Serialize};
use shoal_ecs::Patch;
use shoal_ecs::prelude::*;

const SAVES: [&[u8]; 2] = [
    include_bytes!("fixtures/format-1-mid-game.shoal"),
    include_bytes!("fixtures/format-2-mid-game.shoal"),
];
const PATCHES: [&[u8]; 2] = [
    include_bytes!("fixtures/format-1-mid-game.patch"),
    include_bytes!("fixtures/format-2-mid-game.patch"),
];

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, tracked)]
struct Life(u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Purse {
    coins: u32,
    owner: String,
}

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
struct Owes(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Paid(u32);

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Weather(u32);

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Tax(u32);

/// A scene's own sum of the payments that it has heard of.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Till(u32);

/// What each of the app's readers has seen. A reader that loses its cursor counts twice.
#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(save, init)]
struct Seen {
    paid: u32,
    paid_in_update: u32,
    added: usize,
    changed: usize,
    removed: usize,
    chunks: usize,
    weathers: u32,
    taxes: u32,
}

fn count_paid(mut paid: EventReader<Paid>, mut seen: ResMut<Seen>) {
    seen.paid += paid.read().map(|paid| paid.0).sum::<u32>();
}

fn show_paid(mut paid: EventReader<Paid>, mut seen: ResMut<Seen>) {
    seen.paid_in_update += paid.read().map(|paid| paid.0).sum::<u32>();
}

fn count_lives(
    added: Query<(), Added<Life>>,
    changed: Query<(), Changed<Life>>,
    mut removed: Removed<Life>,
    mut seen: ResMut<Seen>,
) {
    seen.added += added.count();
    seen.changed += changed.count();
    seen.removed += removed.read().count();
}

fn count_purses(purses: Query<(), ChunkChanged<Purse>>, mut seen: ResMut<Seen>) {
    seen.chunks += purses.count();
}

fn count_weather(mut seen: ResMut<Seen>) {
    seen.weathers += 1;
}

fn count_tax(mut seen: ResMut<Seen>) {
    seen.taxes += 1;
}

fn reward(_: &Life, purse: &mut Purse) {
    purse.coins += 1;
}

fn open_shop(mut commands: Commands) {
    commands.insert_scene_resource(Till(0));
    commands.spawn(Life(50));
}

fn ring_up(mut paid: EventReader<Paid>, mut till: ResMut<Till>) {
    till.0 += paid.read().map(|paid| paid.0).sum::<u32>();
}

fn restock(mut till: ResMut<Till>) {
    till.0 += 1000;
}

fn app() -> App {
    let mut app = App::new();
    app.world_mut().register::<(Life, Purse, Owes, Paid, Weather, Tax, Till, Seen)>();
    app.add_systems(
        FixedUpdate,
        (
            count_paid,
            count_lives,
            per_entity(reward).filter::<Changed<Life>>(),
            count_purses,
            count_weather.run_if(resource_changed::<Weather>),
            count_tax.run_if(resource_changed::<Tax>),
        )
            .chain(),
    );
    app.add_systems(Update, show_paid);
    app.define_scene("shop", |scene| {
        scene.add_systems(Startup, open_shop);
        scene.add_systems(FixedUpdate, (ring_up, restock.run_if(resource_changed::<Weather>)));
    });
    app
}

fn loaded(save: &[u8]) -> App {
    let mut app = app();
    app.world_mut().load(save).unwrap();
    app
}

fn owned_by(world: &World, name: &str) -> Entity {
    let purses = world.query::<(Entity, &Purse)>();
    purses.iter().find(|(_, purse)| purse.owner == name).unwrap().0
}

fn frame(app: &mut App) {
    app.step().unwrap();
    app.run_phase(Update).unwrap();
}

/// The game up to the save. It ends with edits that no system has seen.
fn played() -> App {
    let mut app = app();
    app.insert_resource(Weather(1)).insert_resource(Tax(1));
    let world = app.world_mut();
    let [ada, bo, cy] = ["Ada", "Bo", "Cy"]
        .map(|owner| world.spawn((Life(10), Purse { coins: 0, owner: owner.into() })));
    let crowd: Vec<_> = world.spawn_batch((0..8).map(Life)).collect();
    world.spawn(Purse { coins: 99, owner: "the bank".into() });
    world.set_parent(cy, ada).unwrap();
    world.set_parent(bo, ada).unwrap();
    world.link(bo, ada, Owes(5)).unwrap();
    world.link(bo, cy, Owes(6)).unwrap();
    app.load_scene("town", "shop").unwrap();
    app.load_scene("town/cellar", "shop").unwrap();
    frame(&mut app);
    app.world_mut().send(Paid(1));
    app.world_mut().despawn(crowd[0]).unwrap();
    frame(&mut app);
    app.world_mut().pause_scene("town/cellar").unwrap();
    app.world_mut().send(Paid(20));
    app.step().unwrap();

    let world = app.world_mut();
    world.send(Paid(300));
    world.get_mut::<Life>(bo).unwrap().0 -= 1;
    world.spawn(Life(70));
    world.despawn(crowd[1]).unwrap();
    world.remove::<Life>(crowd[2]).unwrap();
    world.resource_mut::<Tax>().0 += 1;
    app
}

/// The game from the save to the end of the patch.
fn play_on(app: &mut App) {
    frame(app);
    let world = app.world_mut();
    let [ada, bo, cy] = ["Ada", "Bo", "Cy"].map(|name| owned_by(world, name));
    world.resume_scene("town/cellar").unwrap();
    world.send(Paid(4000));
    world.link(ada, bo, Owes(7)).unwrap();
    world.despawn(cy).unwrap();
    world.spawn((Life(1), Purse { coins: 8, owner: "Di".into() }));
    world.remove_resource::<Tax>();
    frame(app);
}

fn tills(world: &World) -> [u32; 2] {
    ["town", "town/cellar"].map(|path| world.scene_resource::<Till>(path).unwrap().0)
}

/// The checksums that the release worked out, at the save and at the end of the patch.
const AT_SAVE: u64 = 0x419a_22a6_279d_98c4;
const AT_END: u64 = 0xc280_dcaa_d761_eac0;

#[test]
fn the_save_holds_its_scenes_and_links() {
    for app in SAVES.map(loaded) {
        let world = app.world();
        let [ada, bo, cy] = ["Ada", "Bo", "Cy"].map(|name| owned_by(world, name));
        assert_eq!((world.checksum().unwrap(), tills(world)), (AT_SAVE, [1021, 1001]));
        assert!(world.scenes().is_paused("town/cellar") && !world.scenes().is_paused("town"));
        assert!(world.links::<ChildOf>().sources(ada).eq([cy, bo]));
        assert!(world.links::<Owes>().targets(bo).eq([ada, cy]));
        assert_eq!(world.links::<Owes>().get(bo, cy), Some(&Owes(6)));
    }
}

#[test]
fn each_reader_goes_on_from_its_saved_place() {
    for mut app in SAVES.map(loaded).into_iter().chain([played()]) {
        frame(&mut app);
        let expected = Seen {
            paid: 321,
            paid_in_update: 321,
            added: 14,
            changed: 15,
            removed: 3,
            chunks: 7,
            weathers: 1,
            taxes: 2,
        };
        assert_eq!((app.world().resource(), tills(app.world())), (&expected, [1321, 1001]));
        assert_eq!(app.world().checksum().unwrap(), 0xddae_7806_ab65_079f);
        assert_eq!(app.world().unmatched_readers(), [""; 0]);
    }
}

#[test]
fn the_game_ends_as_it_did_in_the_release() {
    for mut app in SAVES.map(loaded).into_iter().chain([played()]) {
        play_on(&mut app);
        assert_eq!((app.world().checksum().unwrap(), tills(app.world())), (AT_END, [5321, 5321]));
    }
}

#[test]
fn the_patch_takes_the_save_to_the_end_of_the_game() {
    for (save, patch) in SAVES.into_iter().zip(PATCHES) {
        let (mut replica, mut original) = (loaded(save), played());
        replica.world_mut().apply_patch(&Patch::from_bytes(patch).unwrap()).unwrap();
        play_on(&mut original);
        assert_eq!(replica.world().first_difference(original.world()).unwrap(), None);
        assert_eq!(replica.world().checksum().unwrap(), AT_END);
        assert_eq!(replica.world_mut().spawn(()), original.world_mut().spawn(()));
    }
}
