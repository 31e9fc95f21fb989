//! Observers that are systems.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::prelude::*;
use crate::{Hp, Log, family, logged};

#[derive(Event, Clone)]
#[event(propagate)]
struct Hit(u32);

fn log_hit(mut hit: On<Hit>, names: Names, mut log: ResMut<Log>) {
    log.0.push(format!("{}:{}", names.get(hit.entity()).unwrap_or("none"), hit.0));
    hit.0 -= 1;
    if hit.0 == 0 {
        hit.stop();
    }
}

#[test]
fn an_event_rises_until_it_is_stopped() {
    let mut world = World::new();
    let [_, _, x, _] = family(&mut world);
    world.add_observer(log_hit);
    world.add_observer(move |hit: On<Hit>| {
        assert!([x, Entity::PLACEHOLDER].contains(&hit.origin()))
    });
    [9, 2].into_iter().for_each(|strength| world.trigger(x, Hit(strength)).unwrap());
    world.broadcast(Hit(5));
    assert_eq!(logged(&mut world), "x:9 a:8 root:7 x:2 a:1 none:5");
}

#[test]
fn a_condition_sees_the_event_and_a_removed_observer_is_silent() {
    let mut world = World::new();
    let id = world.add_observer(log_hit.run_if(|hit: On<Hit>| hit.0 > 3));
    [3, 4].into_iter().for_each(|strength| world.broadcast(Hit(strength)));
    assert!(
        !World::new().remove_observer(id)
            && world.remove_observer(id)
            && !world.remove_observer(id)
    );
    world.broadcast(Hit(5));
    assert_eq!(logged(&mut world), "none:4");
}

#[test]
fn an_entitys_own_observers_rewind_and_a_misspelt_name_is_reported() {
    let mut world = World::new();
    let [root, a, x, _] = family(&mut world);
    world.define_observer("armour", log_hit);
    let before = world.snapshot().unwrap();
    world.insert(a, ObservedBy::new("armour")).unwrap();
    world.insert(root, ObservedBy::new("armor")).unwrap();
    world.trigger(x, Hit(9)).unwrap();
    assert_eq!(logged(&mut world), "a:9");
    let report = world.take_command_report().to_string();
    assert!(report.contains(r#"on "root": it is `ObservedBy` "armor""#), "{report}");
    world.restore(&before).unwrap();
    world.trigger(x, Hit(9)).unwrap();
    assert_eq!(logged(&mut world), "");
}

#[test]
fn edits_are_observed_with_their_old_values_and_commands_wait_for_the_whole_edit() {
    let mut world = World::new();
    world.add_observer(
        |added: On<Add<Hp>>, all: Query<&Hp>, mut log: ResMut<Log>, mut commands: Commands| {
            log.0.push(format!("+{}/{}", all.get(added.entity()).unwrap().0, all.count()));
            commands.remove::<Hp>(added.entity());
        },
    );
    world.add_observer(|gone: On<Remove<Hp>>, mut log: ResMut<Log>| {
        log.0.push(format!("-{}", gone.old().0))
    });
    world.spawn_batch([Hp(1), Hp(2)]);
    assert_eq!(logged(&mut world), "+1/2 +2/2 -1 -2");

    let mut world = World::new();
    world.add_observer(|on: On<Replace<Hp>>, mut log: ResMut<Log>| {
        log.0.push(on.old().0.to_string())
    });
    let entity = world.spawn(Hp(7));
    world.insert(entity, Hp(8)).unwrap();
    assert_eq!(logged(&mut world), "7");
}

#[test]
fn every_despawn_is_observed_while_the_family_is_whole() {
    let routes: [fn(&mut World, Entity); 5] = [
        |world, root| world.despawn(root).unwrap(),
        |world, root| _ = world.select_entities(&[root]).despawn(),
        |world, _| world.clear(),
        |world, _| world.unload_scene("home").unwrap(),
        |world, root| {
            let mut commands = CommandBuffer::new();
            (0..40).for_each(|_| commands.despawn(root));
            world.apply(&mut commands);
        },
    ];
    for route in routes {
        let mut world = World::new();
        world.load_scene("home", "home").unwrap();
        let [root, ..] = world.in_scene("home", family).unwrap();
        world.add_observer(
            |on: On<Despawn<Hp>>,
             names: Names,
             mut log: ResMut<Log>,
             mut spawner: Spawner,
             mut commands: Commands| {
                log.0.push(names.path(on.entity()));
                spawner.spawn(&mut commands, Name::new("loot"));
            },
        );
        route(&mut world, root);
        world.resource_mut::<Log>().0.sort();
        assert_eq!(logged(&mut world), "root root/a root/a/x root/b");
        assert!(world.query::<&Hp>().is_empty());
    }
}

#[test]
fn links_are_observed_however_they_come_and_go() {
    let mut world = World::new();
    world.add_observer(|on: On<Link<ChildOf>>, mut log: ResMut<Log>| {
        log.0.push(format!("{}>{}", on.entity().index(), on.target().index()));
    });
    world.add_observer(|on: On<Unlink<ChildOf>>, mut log: ResMut<Log>| {
        log.0.push(format!("{}/{}", on.entity().index(), on.target().index()));
    });
    let [root, a, x, b] = family(&mut world);
    assert_eq!(logged(&mut world), "1>0 2>1 3>0");
    (0..2).for_each(|_| world.set_parent(x, b).unwrap());
    assert!(world.set_parent(root, x).is_err());
    world.remove_parent(a);
    assert_eq!(logged(&mut world), "2/1 2>3 1/0");
    world.clone_entity(x).unwrap();
    world.despawn(b).unwrap();
    assert_eq!(logged(&mut world), "4>3 3/0 2/3 4/3");
}

#[test]
fn an_endless_chain_stops_at_the_depth_and_is_named() {
    fn echo(_: On<Hit>, mut log: ResMut<Log>, mut commands: Commands) {
        log.0.push(String::new());
        commands.broadcast(Hit(0));
    }
    let mut world = World::new();
    world.add_observer(echo);
    world.set_max_observer_depth(50_000);
    for chains in 1..=2 {
        world.broadcast(Hit(0));
        assert_eq!(world.resource::<Log>().0.len(), chains * 50_001);
        let report = world.take_command_report().to_string();
        assert!(report.contains("50000 times") && report.contains("echo`"), "{report}");
    }
}

#[test]
fn a_failure_is_reported_and_a_skip_is_not() {
    #[derive(Resource)]
    struct Absent;
    let mut world = World::new();
    world.add_observer(|_: On<Hit>, _: If<Res<Absent>>| {});
    world.add_observer((|_: On<Hit>| Err("too weak")).named("judge"));
    world.broadcast(Hit(0));
    let report = world.take_command_report();
    assert_eq!(report.to_string(), "1 skipped, first `observe`: system `judge` failed: too weak");
    let error = world.run_system(log_hit).unwrap_err().to_string();
    assert!(error.contains("add it with `add_observer`"), "{error}");
}

#[test]
fn after_a_panicking_observer_no_command_is_held_back_or_late() {
    let mut world = World::new();
    world.add_observer(|hit: On<Hit>, mut commands: Commands| {
        commands.spawn(Hp(hit.0));
        assert_ne!(hit.0, 0);
    });
    assert!(catch_unwind(AssertUnwindSafe(|| world.broadcast(Hit(0)))).is_err());
    world.run_system(|mut commands: Commands| commands.spawn(Hp(1))).unwrap();
    world.broadcast(Hit(2));
    assert!(world.query::<&Hp>().iter().eq(&[Hp(1), Hp(2)]));
}

#[test]
#[should_panic(expected = "must watch one event")]
fn a_system_with_no_event_is_no_observer() {
    World::new().add_observer(|_: Query<&Hp>| {});
}

#[test]
fn an_idle_observer_does_not_reorder_the_observers_of_a_despawn() {
    for idle in [false, true] {
        let mut world = World::new();
        if idle {
            world.add_observer(|_: On<Despawn<Hp>>| {});
        }
        world.add_observer(|_: On<Despawn<Name>>, mut log: ResMut<Log>| log.0.push("name".into()));
        world.add_observer(|_: On<Despawn<Hp>>, mut log: ResMut<Log>| log.0.push("hp".into()));
        let rat = world.spawn((Hp(1), Name::new("rat")));
        world.despawn(rat).unwrap();
        assert_eq!(logged(&mut world), "name hp");
    }
}

#[test]
fn what_an_observer_spawns_lands_in_the_scene_that_set_it_off() {
    let mut world = World::new();
    world.load_scene("cave", "cave").unwrap();
    world.add_observer(|_: On<Hit>, mut spawner: Spawner, mut commands: Commands| {
        spawner.spawn(&mut commands, Tree::new(Hp(1)).child(Hp(2)));
        commands.spawn(Hp(3));
    });
    world.in_scene("cave", |world| world.broadcast(Hit(0))).unwrap();
    world.broadcast(Hit(0));
    assert_eq!((world.scene_query::<&Hp>("cave").unwrap().count(), world.len()), (3, 6));
}
