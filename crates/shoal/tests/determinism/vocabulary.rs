//! Rules that are made of the names in `shoal_ecs::game`.

use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shoal_ecs::game::{State, *};
use shoal_ecs::prelude::*;

use crate::game::{Bell, Frozen, Hp, Input, Likes, Pos, Tally};
use crate::rules::{add, picks};

/// Up to `count` entities that this step's input picks.
fn some(input: &Input, all: &Query<Entity>, count: usize) -> Vec<Entity> {
    all.iter().filter(|id| picks(input, id.to_bits() + count as u64, 7)).take(count).collect()
}

pub(crate) fn change_states(app: &mut App, rng: &mut Rng) {
    #[derive(States, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[states(save)]
    struct Level(u64);
    #[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[states(save)]
    struct Paused(bool);
    #[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[states(save)]
    struct InGame;

    fn enter(
        input: Res<Input>,
        mut bells: EventReader<Bell>,
        hp: Query<(), Changed<Hp>>,
        mut commands: Commands,
    ) {
        let seen = (bells.read().count() + hp.count()) as u64;
        commands.spawn_tree(Tree::new((Pos(input.0), DespawnOnExit(InGame))).child(Hp(seen)));
    }
    app.init_state::<Level>();
    app.add_computed_state(|level: Res<State<Level>>| (level.0 > 0).then_some(InGame));
    app.add_sub_state(InGame, Paused(false)).on_enter(InGame, enter);
    app.on_exit(Paused(true), |mut bells: EventWriter<Bell>| bells.send(Bell(2)));
    app.on_transition(Level(1), Level(2), |mut tally: ResMut<Tally>| tally.add(12));
    add(
        app,
        rng,
        |input: Res<Input>,
         mut level: ResMut<NextState<Level>>,
         mut paused: ResMut<NextState<Paused>>| {
            match input.0 % 7 {
                0..3 => level.set(Level(input.0 % 3)),
                other => paused.set(Paused(other > 4)),
            }
        },
    );
    let is_noted = in_state(Paused(true)).or(state_changed::<Level>.and(not(in_state(InGame))));
    add(app, rng, (|mut tally: ResMut<Tally>| tally.add(13)).run_if(is_noted));
}

pub(crate) fn keep_time(app: &mut App, rng: &mut Rng) {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Fuse(Timer, Stopwatch);

    fn light(input: Res<Input>, all: Query<Entity>, mut commands: Commands) {
        let delay = Duration::from_millis(input.0 % 200);
        for (n, id) in some(&input, &all, 4).into_iter().enumerate() {
            match n {
                0 => commands
                    .insert(id, Fuse(Timer::new(delay, TimerMode::Repeating), Stopwatch::new())),
                1 => commands.after(delay).despawn(id),
                2 => commands.after(delay).remove::<Frozen>(id),
                _ => commands.after(delay).send(Bell(3)),
            }
        }
    }
    fn burn(time: Res<Time>, mut fuses: Query<&mut Fuse>, mut tally: ResMut<Tally>) {
        for Fuse(timer, watch) in &mut fuses {
            tally.add(timer.tick(time.delta()).times_finished_this_tick().into());
            tally.add(watch.tick(time.delta()).elapsed().as_nanos() as u64);
        }
    }
    const LATE: Phase = Phase::Named("late");
    app.add_phase_after(LATE, FixedUpdate).add_systems(LATE, burn).world_mut().register::<Fuse>();
    add(app, rng, light);
    add(
        app,
        rng,
        (|mut tally: ResMut<Tally>| tally.add(14)).run_if(on_timer(Duration::from_millis(70))),
    );
    add(app, rng, (|mut tally: ResMut<Tally>| tally.add(15)).run_if(run_once));
    let is_noted = at_time(Duration::from_millis(300))
        .or(on_event::<Bell>.and(any_component_removed::<Hp>))
        .or(not(any_match_filter::<Added<Hp>>));
    add(app, rng, (|mut tally: ResMut<Tally>| tally.add(18)).run_if(is_noted));
}

/// A scene's system, whose delayed commands wait while the scene is paused.
pub(crate) fn ring_later(input: Res<Input>, mut commands: Commands) {
    commands.after(Duration::from_millis(input.0 % 90)).broadcast(Bell(input.0 % 4));
}

pub(crate) fn grow_trees(app: &mut App, rng: &mut Rng) {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    #[require(Pos, Hp(4), Name::new("ship"))]
    struct Ship;
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save, symmetric, exclusive)]
    struct Docked;

    fn grow(
        input: Res<Input>,
        all: Query<Entity>,
        names: Names,
        mut spawner: Spawner,
        mut commands: Commands,
    ) {
        let ship =
            spawner.spawn(&mut commands, Tree::new(Ship).child((Name::new("gun"), Pos(input.0))));
        if let Some(gun) = names.find("ship/gun") {
            commands.clone_entity_with(gun, Pos(1));
            spawner.clone_entity(&mut commands, gun);
        }
        commands.spawn_batch(vec![Ship; input.0 as usize % 40]);
        for (n, id) in some(&input, &all, 6).into_iter().enumerate() {
            match n {
                0 => commands.link(id, ship, Docked),
                1 => commands.select_tree(id).insert(Disabled),
                2 => commands.insert_if_new(id, (Ship, Hp(1))),
                3 => commands.move_to_scene(id, (input.0 % 2 == 1).then_some("level")),
                4 => commands.select_tree(id).insert(Ship),
                _ => commands.spawn_child(id, Ship),
            }
        }
        if input.0.is_multiple_of(5) {
            commands.select::<With<Disabled>>().remove::<Disabled>();
        }
    }
    app.world_mut().register::<(Ship, Docked)>();
    add(app, rng, grow);
}

pub(crate) fn observe(app: &mut App, rng: &mut Rng) {
    #[derive(Event, Clone, Serialize, Deserialize)]
    #[event(save, propagate)]
    struct Hit(u64);

    let world = app.world_mut();
    world.add_observer(|hit: On<Hit>, mut all: Query<&mut Hp>| {
        all.get_mut(hit.entity()).into_iter().for_each(|mut hp| hp.0 += hit.0 % 3);
    });
    world.add_observer(
        |_: On<Hit>, moved: Query<Entity, Changed<Hp>>, mut tally: ResMut<Tally>| {
            tally.add_entities(moved)
        },
    );
    world.define_observer("shield", |mut hit: On<Hit>| hit.stop());
    world.add_observer(|dying: On<Despawn<Frozen>>, all: Query<&Pos>, mut commands: Commands| {
        all.get(dying.entity())
            .into_iter()
            .take(dying.entity().index() as usize % 2)
            .for_each(|pos| commands.spawn(*pos));
    });
    world.add_observer(|_: On<Despawn<Frozen>>, mut tally: ResMut<Tally>| tally.add(16));
    world.add_observer(|_: On<Despawn<Hp>>, mut tally: ResMut<Tally>| tally.add(17));
    world.add_observer(|on: On<Add<Frozen>>, mut tally: ResMut<Tally>| {
        tally.add_entities([on.entity()])
    });
    world.add_observer(|on: On<Replace<Pos>>, mut tally: ResMut<Tally>| tally.add(on.old().0));
    world.add_observer(|on: On<Remove<Hp>>, mut tally: ResMut<Tally>| tally.add(on.old().0));
    world.add_observer(|on: On<Link<ChildOf>>, mut tally: ResMut<Tally>| {
        tally.add_entities([on.target()])
    });
    let hatch = |bell: On<Bell>, mut spawner: Spawner, mut commands: Commands| {
        spawner.spawn(&mut commands, Pos(bell.0));
    };
    world.add_observer(hatch.run_if(|bell: On<Bell>| bell.0 > 0));
    world.add_observer(|cut: On<Unlink<Likes>>, mut tally: ResMut<Tally>| {
        tally.add_entities([cut.entity(), cut.target()])
    });
    add(app, rng, |input: Res<Input>, all: Query<Entity>, mut commands: Commands| {
        for (n, id) in some(&input, &all, 5).into_iter().enumerate() {
            match n {
                0 => commands.insert(id, ObservedBy::new("shield")),
                1 => commands.after(Duration::from_millis(50)).trigger(id, Hit(1)),
                _ => commands.trigger(id, Hit(input.0)),
            }
        }
    });
}

pub(crate) fn call_systems(app: &mut App, rng: &mut Rng) {
    let note = app.world_mut().define_system_with_input(
        "note",
        |In(salt): In<u64>, new: Query<Entity, Added<Hp>>, mut tally: ResMut<Tally>| {
            tally.add(salt + new.count() as u64);
        },
    );
    let count = |If(only): If<Single<&Pos, With<Frozen>>>| only.0 % 9;
    add(app, rng, count.pipe(|In(value): In<u64>, mut tally: ResMut<Tally>| tally.add(value)));
    add(app, rng, move |input: Res<Input>, mut commands: Commands| {
        commands.call_system(note, input.0 % 9)
    });
}

pub(crate) fn query(app: &mut App, rng: &mut Rng) {
    fn survey(
        mut all: Query<(Entity, Ref<Hp>, Option<Parent<&Pos>>)>,
        mut bells: EventWriter<Bell>,
        mut commands: Commands,
        mut tally: ResMut<Tally>,
    ) {
        let mut sum = Fold::new(0.0_f32, |a, b| a + b);
        all.par_for_each_into(
            (&mut bells, &mut commands, &mut sum),
            |(bells, commands, sum), (id, hp, above)| {
                *sum += (above.map_or(hp.0, |pos| pos.0 % 1000) as f32).sqrt();
                if hp.is_changed() && !hp.is_added() && id.index().is_multiple_of(50) {
                    bells.push(Bell(1));
                    commands.insert(id, Frozen);
                }
            },
        );
        tally.add(sum.into_inner().to_bits().into());
        tally.add_entities(all.iter().sorted_by_key(|(_, hp, _)| hp.0).take(5).map(|(id, ..)| id));
    }
    add(app, rng, survey);
    add(app, rng, |mut shielded: Query<&mut Pos, With<ObservedBy>>| {
        shielded.for_each_pair(|a, b| a.0 ^= b.0 % 4);
    });
}
