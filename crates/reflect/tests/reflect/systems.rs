//! What systems see of writes by name, and reading by name within a system.

use serde::{Deserialize, Serialize};
use shoal_ids::{ComponentId, Entity};
use shoal_macros::{Component, Resource};
use shoal_query::{Added, Changed, Query};
use shoal_reflect::{Field, Types};
use shoal_reg::{Index, On, ReadSet, Reads, Replace, ResMut, Schedule, World};

#[derive(Component, Serialize, Deserialize)]
#[component(reflect, tracked)]
struct Team(u8);

impl Index for Team {
    type Component = Self;
    type Key = u8;

    fn key(team: &Self) -> u8 {
        team.0
    }
}

#[test]
fn change_filters_indexes_and_observers_see_a_write() {
    #[derive(Resource, Default)]
    struct Seen {
        changed: Vec<Entity>,
        added: usize,
        replaced: usize,
    }
    fn look(
        changed: Query<Entity, Changed<Team>>,
        added: Query<(), Added<Team>>,
        mut seen: ResMut<Seen>,
    ) {
        (seen.changed, seen.added) = (changed.iter().collect(), added.iter().count());
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.add_index::<Team>();
    world.init_resource::<Seen>();
    world.add_observer(|_: On<Replace<Team>>, mut seen: ResMut<Seen>| seen.replaced += 1);
    let [_, turncoat] = [1, 1].map(|team| world.spawn(Team(team)));
    schedule.add_systems(look).run(&mut world).unwrap();
    assert_eq!(world.index::<Team>().first(&2), None);

    Types::of(&world).field("Team.0").unwrap().set(&mut world, turncoat, 2).unwrap();
    schedule.run(&mut world).unwrap();
    let seen = world.resource::<Seen>();
    assert_eq!((&seen.changed[..], seen.added, seen.replaced), (&[turncoat][..], 0, 1));
    assert_eq!(world.index::<Team>().first(&2), Some(turncoat));
}

struct TeamField<const DECLARES: bool>(Field);

impl<const DECLARES: bool> ReadSet for TeamField<DECLARES> {
    fn new(world: &mut World) -> Self {
        Self(Types::of(world).field("Team").unwrap())
    }

    fn components(&self) -> Vec<ComponentId> {
        if DECLARES { self.0.columns().to_vec() } else { Vec::new() }
    }
}

fn total<const DECLARES: bool>(reads: Reads<TeamField<DECLARES>>) -> f64 {
    let (reader, field, mut sum) = (reads.reader(), &reads.read_set().0, 0.0);
    let mut query = reader.query(field.columns(), &[]).unwrap();
    reader.for_each(&mut query, |it| sum += field.read(reader, it).unwrap().as_f64().unwrap());
    sum
}

fn teams() -> World {
    let mut world = World::new();
    world.spawn_batch([1, 2, 4].map(Team));
    world
}

#[test]
fn a_system_reads_what_it_declares() {
    assert_eq!(teams().run_system(total::<true>).unwrap(), 7.0);
}

#[test]
#[should_panic = "has not declared that it reads"]
fn a_system_cannot_read_what_it_has_not_declared() {
    _ = teams().run_system(total::<false>);
}

#[test]
#[should_panic = "Team"]
fn a_declared_read_conflicts_with_a_write() {
    _ = teams().run_system(|_: Reads<TeamField<true>>, _: Query<&mut Team>| ());
}
