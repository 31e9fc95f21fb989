//! Value indexes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use shoal_ecs::prelude::*;

use crate::{Aim, Cell, Score, world};

#[test]
fn a_system_sees_the_writes_of_the_one_before() {
    let (mut world, mut schedule) = (world(), Schedule::new());
    world.insert_resource(Score(0));
    world.spawn_batch([Cell(0), Cell(0), Cell(5)]);
    schedule.add_systems((
        |mut cells: Query<&mut Cell>| cells.for_each(|mut cell| cell.0 += 1),
        |cells: Indexed<Cell>, mut score: ResMut<Score>| score.0 = cells.get(&2).count() as u32,
    ));
    let scores = [(); 3].map(|()| {
        schedule.run(&mut world).unwrap();
        world.resource::<Score>().0
    });
    assert_eq!(scores, [0, 2, 0]);
}

#[test]
#[should_panic(expected = "ask for it once, or use a `ParamSet`")]
fn a_writer_beside_its_index_is_not_told_to_add_a_filter() {
    _ = world().run_system(|_: Query<&mut Cell, With<Aim>>, _: Indexed<Cell>| {});
}

#[test]
fn a_command_finds_its_entity_when_it_is_applied() {
    #[derive(Component)]
    #[component(tracked, sparse)]
    struct Name(String);

    impl Index for Name {
        type Component = Self;
        type Key = String;

        fn key(name: &Self) -> String {
            name.0.clone()
        }
    }

    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    commands.spawn(Name("door".into()));
    commands.select_key::<Name>("door".into()).insert(Cell(7));
    world.apply(&mut commands);
    let door = world.index::<Name>().first("door").unwrap();
    assert_eq!(world.get::<Cell>(door), Some(&Cell(7)));
}

#[test]
fn an_observer_of_a_bulk_despawn_finds_none_of_the_dead() {
    let mut world = world();
    world.spawn_batch([(Cell(1), Aim(Entity::PLACEHOLDER)); 3]);
    assert_eq!(world.index::<Cell>().get(&1).count(), 3);
    world.on_remove::<Aim>(|_, _, world, commands| {
        commands.spawn(Cell(2 + world.index::<Cell>().get(&1).count() as u8));
    });
    world.select::<With<Aim>>().despawn();
    assert_eq!(world.index::<Cell>().get(&2).count(), 3);
}

#[test]
fn a_key_that_panics_loses_no_other_write() {
    struct Inverse;

    impl Index for Inverse {
        type Component = Cell;
        type Key = u8;

        fn key(cell: &Cell) -> u8 {
            100 / cell.0
        }
    }

    let mut world = world();
    world.add_index::<Inverse>();
    let [bad, good] = [0, 4].map(|key| world.spawn(Cell(key)));
    assert!(catch_unwind(AssertUnwindSafe(|| world.index::<Inverse>().first(&25))).is_err());
    world.insert(bad, Cell(1)).unwrap();
    assert_eq!(world.index::<Inverse>().first(&25), Some(good));
}
