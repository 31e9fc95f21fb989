//! Scenes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use shoal_ecs::prelude::*;
use shoal_ecs::{AppError, ComponentError, LinkError};

use crate::{Aim, Cell, Score, prepare, saved};

fn count(own: SceneQuery<&Cell>, mut score: ResMut<Score>) {
    score.0 += own.count() as u32;
}

/// A room starts with two cells and a score of its own; a closet with one cell.
fn app() -> App {
    let mut app = App::new();
    prepare(app.world_mut());
    app.insert_resource(Score(0)).define_scene("room", |scene| {
        scene.add_systems(FixedUpdate, count).add_systems(Startup, |mut commands: Commands| {
            commands.insert_scene_resource(Score(100));
            let room = Prefab::of(Cell(1)).child((), &Prefab::of(Cell(2)));
            room.with_fn(|own| Aim(own.slot(()).entity())).queue(&mut commands, ());
        });
    });
    app.define_scene("closet", |scene| {
        scene.add_systems(FixedUpdate, count);
        scene.add_systems(Startup, |world: &mut World| _ = world.spawn(Cell(3)));
    });
    for (path, definition) in [("a", "room"), ("a/b", "closet"), ("c", "closet")] {
        app.load_scene(path, definition).unwrap();
    }
    app
}

/// Takes a step, and gives the score that each scene sees.
fn step<const N: usize>(app: &mut App, paths: [&str; N]) -> [Option<u32>; N] {
    app.step().unwrap();
    paths.map(|path| app.world().scene_resource::<Score>(path).map(|score| score.0))
}

#[test]
fn a_scenes_systems_see_its_entities_and_the_nearest_resource() {
    let mut app = app();
    assert_eq!(step(&mut app, ["a", "a/b", "c"]), [Some(103), Some(103), Some(1)]);
    assert_eq!((app.world().resource::<Score>().0, app.world().query::<&Cell>().count()), (1, 4));
}

#[test]
fn a_scene_runs_only_while_none_around_it_is_paused() {
    let mut app = app();
    app.world_mut().pause_scene("c").unwrap();
    app.load_scene("c/d", "room").unwrap();
    let paused = app.world().snapshot().unwrap();
    assert_eq!(step(&mut app, ["c/d"]), [Some(100)]);
    app.world_mut().resume_scene("c/d").unwrap();
    assert_eq!(step(&mut app, ["c/d"]), [Some(100)]);
    app.world_mut().resume_scene("c").unwrap();
    assert_eq!(step(&mut app, ["c/d"]), [Some(102)]);
    app.world_mut().restore(&paused).unwrap();
    assert_eq!(step(&mut app, ["c/d"]), [Some(100)]);
}

#[test]
fn pausing_and_unloading_reach_nested_scenes() {
    let mut app = app();
    app.world_mut().pause_scene("a").unwrap();
    assert_eq!(step(&mut app, ["a", "c"]), [Some(100), Some(1)]);
    app.world_mut().unload_scene("a").unwrap();
    assert_eq!(step(&mut app, ["a", "a/b", "c"]), [None, None, Some(2)]);
    assert_eq!((app.world().len(), app.schedule_mut(FixedUpdate).systems().count()), (1, 1));
    app.load_scene("a", "closet").unwrap();
    assert_eq!(step(&mut app, ["a"]), [Some(4)]);
}

#[test]
fn every_way_to_spawn_lands_in_the_systems_scene() {
    fn spawn_all(mut commands: Commands, mut spawner: Spawner) {
        spawner.reserve();
        commands.spawn(Cell(0));
        commands.spawn_batch([Aim(Entity::PLACEHOLDER); 40]);
        commands.queue(|world| {
            world.factory::<()>().spawn(2, |_, ()| {});
            world.spawn_built(BundleBuilder::new().add(Cell(0))).unwrap();
        });
    }

    let mut app = App::new();
    app.define_scene("busy", |scene| _ = scene.add_systems(Update, spawn_all));
    app.add_systems(Update, spawn_all).load_scene("a", "busy").unwrap();
    app.tick(Duration::ZERO).unwrap();
    assert_eq!((app.world().scene_query::<()>("a").unwrap().count(), app.world().len()), (45, 90));
}

#[test]
fn a_scene_that_unloads_itself_leaves_nothing() {
    fn leave(mut commands: Commands, mut spawner: Spawner, scenes: Scenes) {
        commands.unload_scene(scenes.own().unwrap().path());
        commands.spawn(Cell(0));
        spawner.reserve();
    }

    let mut app = App::new();
    app.define_scene("brief", |scene| {
        scene.add_systems(Startup, |mut commands: Commands| {
            commands.insert_scene_resource(Score(0))
        });
        let late = |mut commands: Commands| commands.spawn(Cell(1));
        scene.add_systems(Update, ((leave, late), count).chain());
    });
    app.load_scene("a", "brief").unwrap();
    app.tick(Duration::ZERO).unwrap();
    assert_eq!((app.world().len(), app.world().scenes().iter().count()), (0, 0));
}

#[test]
fn a_panic_within_a_scene_does_not_capture_later_spawns() {
    let mut app = app();
    let world = app.world_mut();
    assert!(catch_unwind(AssertUnwindSafe(|| world.in_scene("a", |_| panic!()))).is_err());
    let entity = world.spawn(());
    assert_eq!(world.scene_of(entity), None);
}

#[test]
fn nothing_may_reach_across_scenes() {
    let mut app = app();
    let world = app.world_mut();
    let [inside, outside] =
        ["a", "c"].map(|path| world.scene_query::<Entity>(path).unwrap().iter().next().unwrap());
    let refusal = world.set_parent(inside, outside).unwrap_err();
    assert!(
        matches!(refusal, LinkError::AcrossScenes { from, to, .. } if [from, to] == [inside, outside])
    );

    let (tag, _) =
        world.components(outside).unwrap().find(|(_, it)| it.name().ends_with(":c")).unwrap();
    let mut builder = BundleBuilder::new();
    builder.add_by_id(tag, &[]);
    assert!(matches!(
        world.insert_built(inside, &mut builder),
        Err(ComponentError::Managed { .. })
    ));
    assert!(matches!(world.spawn_built(&mut builder), Err(ComponentError::Managed { .. })));

    world.insert(inside, Aim(outside)).unwrap();
    let mut bytes = Vec::new();
    let error = world.save_scene("a", &mut bytes).unwrap_err().to_string();
    assert!(bytes.is_empty() && error.contains("aim") && error.contains("outside scene `a`"));
}

#[test]
fn a_scene_saved_alone_is_imported_whole_under_another_path() {
    let (mut source, mut bytes) = (app(), Vec::new());
    source.step().unwrap();
    assert_eq!(source.world().save_scene("a", &mut bytes).unwrap().entities(), 3);

    let mut app = app();
    app.world_mut().unload_scene("a").unwrap();
    assert!(app.world_mut().import_scene("c", &bytes[..]).is_err());
    assert!(app.world_mut().import_scene("d", &saved(source.world())[..]).is_err());
    app.world_mut().import_scene("c/d", &bytes[..]).unwrap();
    assert_eq!(step(&mut app, ["c/d", "c/d/b"]), [Some(106); 2]);
    let world = app.world();
    let (room, aim) = world.scene_query::<(Entity, &Aim)>("c/d").unwrap().single().unwrap();
    assert_eq!((world.parent(aim.0), world.len()), (Some(room), 4));

    let mut flat = crate::world();
    let ids = flat.import(&bytes[..]).unwrap();
    assert!(ids.len() == 3 && ids.iter().all(|(_, new)| flat.scene_of(new).is_none()));
}

#[test]
fn a_patch_carries_scenes_and_their_resources() {
    let (mut source, mut replica) = (app(), App::new());
    prepare(replica.world_mut());
    replica.world_mut().load(&saved(source.world())[..]).unwrap();
    let base = source.world().snapshot().unwrap();
    source.world_mut().unload_scene("a").unwrap();
    source.load_scene("e", "room").unwrap();
    replica.world_mut().apply_patch(&source.world().patch_since(&base).unwrap()).unwrap();
    assert_eq!(replica.world().first_difference(source.world()).unwrap(), None);
    assert_eq!(replica.world().scene_resource("e"), Some(&Score(100)));
    assert!(matches!(replica.step(), Err(AppError::UndefinedScene { .. })));
}

#[test]
fn a_scene_query_works_in_a_for_loop() {
    fn double(mut own: SceneQuery<&mut Cell>, mut score: ResMut<Score>) {
        for mut cell in &mut own {
            cell.0 *= 2;
        }
        for cell in &own {
            score.0 += u32::from(cell.0);
        }
        for cell in own {
            score.0 += u32::from(cell.0) * 100;
        }
    }

    let mut app = app();
    app.define_scene("doubling", |scene| _ = scene.add_systems(Update, double));
    app.load_scene("d", "doubling").unwrap();
    app.world_mut().in_scene("d", |world| world.spawn(Cell(4))).unwrap();
    app.run_phase(Update).unwrap();
    assert_eq!(app.world().resource::<Score>().0, 808);
}
