//! The simulation's features. A game takes most of them, in a random order.

use fastrand::Rng;
use shoal_ecs::prelude::*;

use crate::game::*;
use crate::vocabulary;

pub(crate) const RULES: &[fn(&mut App, &mut Rng)] = &[
    |app, rng| add(app, rng, hatch),
    |app, rng| add(app, rng, reap),
    |app, rng| add(app, rng, wander),
    |app, rng| add(app, rng, hurt),
    |app, rng| add(app, rng, freeze),
    |app, rng| add(app, rng, stun),
    |app, rng| add(app, rng, pack),
    |app, rng| add(app, rng, befriend),
    |app, rng| add(app, rng, raise_families),
    |app, rng| add(app, rng, edit_directly),
    |app, rng| add(app, rng, shoot),
    |app, rng| add(app, rng, read_events),
    |app, rng| add(app, rng, read_changes),
    |app, rng| add(app, rng, read_removals),
    |app, rng| add(app, rng, read_index),
    |app, rng| {
        add(app, rng, (|mut tally: ResMut<Tally>| tally.add(7)).run_if(resource_changed::<Fired>))
    },
    observe,
    change_scenes,
    vocabulary::change_states,
    vocabulary::keep_time,
    vocabulary::grow_trees,
    vocabulary::observe,
    vocabulary::call_systems,
    vocabulary::query,
    #[cfg(feature = "replicate")]
    crate::replication::mark,
    #[cfg(feature = "querylang")]
    crate::text_queries::act_on_rows,
    #[cfg(feature = "reflect")]
    crate::modded::play_mod,
    #[cfg(feature = "text")]
    crate::modded::spawn_from_text,
];

/// Adds systems that run in every step, in some, or only late, so that their readers fall behind.
pub(crate) fn add<M>(app: &mut App, rng: &mut Rng, systems: impl IntoSystems<World, M>) {
    let (period, from) = ([1, 1, 2, 11][rng.usize(..4)], [0, 0, 0, 25][rng.usize(..4)]);
    let is_due = move |time: Res<Time>| time.steps() >= from && time.steps().is_multiple_of(period);
    app.add_systems(FixedUpdate, systems.run_if(is_due));
}

/// Whether this step's input picks `value`, which it does for one in `odds`.
pub(crate) fn picks(input: &Input, value: u64, odds: u64) -> bool {
    ((input.0 ^ value).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 33).is_multiple_of(odds)
}

fn hatch(input: Res<Input>, mut commands: Commands, mut spawner: Spawner) {
    commands.spawn_batch((0..input.0 % 70).map(|n| (Pos(input.0 ^ n), Hp(n))));
    let egg = spawner.reserve();
    commands.insert(egg, Pos(egg.to_bits()));
}

fn reap(input: Res<Input>, all: Query<(Entity, &Pos)>, mut commands: Commands) {
    let odds = 3 + input.0 % 20;
    all.iter()
        .filter(|(_, pos)| picks(&input, pos.0, odds))
        .for_each(|(id, _)| commands.despawn(id));
}

fn wander(
    input: Res<Input>,
    mut all: Query<(Entity, &mut Pos), Without<Frozen>>,
    mut commands: Commands,
) {
    let input = *input;
    all.par_for_each_with(&mut commands, |commands, (id, pos)| {
        pos.0 = pos.0.wrapping_add(input.0 % 9);
        if picks(&input, !pos.0, 3) {
            commands.insert(id, Frozen);
        }
    });
}

fn hurt(input: Res<Input>, mut all: Query<(&Pos, &mut Hp)>) {
    all.iter_mut().filter(|(pos, _)| picks(&input, pos.0, 7)).for_each(|(_, mut hp)| hp.0 += 1);
}

fn freeze(input: Res<Input>, frozen: Query<Entity, With<Frozen>>, mut commands: Commands) {
    let input = *input;
    frozen.iter().step_by(2).for_each(|id| commands.remove::<Frozen>(id));
    commands.select::<()>().matching::<&Pos>(move |pos| picks(&input, pos.0 + 1, 4)).insert(Frozen);
}

fn stun(input: Res<Input>, all: Query<(Entity, &Pos, Has<Stunned>)>, mut commands: Commands) {
    for (id, pos, is_stunned) in all.iter().filter(|(_, pos, _)| picks(&input, pos.0 / 2, 5)) {
        if is_stunned {
            commands.remove::<(Stunned, Hp)>(id)
        } else {
            commands.insert(id, (Stunned(pos.0), Hp(3)))
        }
    }
}

fn pack(input: Res<Input>, all: Query<Entity, Without<Bag>>, mut commands: Commands) {
    all.iter().step_by(3).for_each(|id| commands.insert(id, Bag(vec![input.0; 2])));
    if input.0.is_multiple_of(4) {
        commands.select::<With<Frozen>>().remove::<Bag>();
    }
}

fn befriend(
    input: Res<Input>,
    all: Query<Entity>,
    likes: Links<Likes>,
    mut commands: Commands,
    mut tally: ResMut<Tally>,
) {
    let some: Vec<_> = all.iter().filter(|id| picks(&input, id.to_bits(), 9)).take(12).collect();
    for pair in some.windows(2) {
        tally.add_entities(likes.sources(pair[0]));
        commands.link(pair[0], pair[1], Likes(input.0));
        commands.set_parent(pair[1], pair[0]);
        likes.sources(pair[1]).take(1).for_each(|fan| commands.unlink::<Likes>(fan, pair[1]));
    }
}

fn raise_families(input: Res<Input>, mut commands: Commands) {
    Prefab::of((Pos(input.0), Hp(9)))
        .child((), &Prefab::of(Pos(!input.0)))
        .queue(&mut commands, ());
}

fn edit_directly(world: &mut World) {
    let input = *world.resource::<Input>();
    let some: Vec<_> =
        world.query::<Entity>().iter().filter(|id| picks(&input, id.to_bits(), 13)).collect();
    for &id in some.iter().take(3) {
        _ = world.take::<Hp>(id);
    }
    world.select_entities(some.get(3..).unwrap_or_default()).despawn();
    let buffered = world.run_system(|bells: EventReader<Bell>| bells.len()).unwrap();
    world.resource_mut::<Tally>().add(buffered as u64);
}

/// Few values, so that a wrong guess often fires some of the right shots, and a step repeats one.
fn shoot(
    input: Res<Input>,
    time: Res<Time>,
    mut events: (EventWriter<Shot>, EventWriter<Bell>),
    mut fired: ResMut<Fired>,
) {
    for n in 0..input.0 % 4 {
        let shot = time.steps() * 10 + (input.0 >> (8 + n)) % 2;
        fired.0.push(shot);
        events.0.send(Shot(shot));
        events.1.send(Bell(shot));
    }
}

fn read_events(
    mut shots: EventReader<Shot>,
    mut bells: EventReader<Bell>,
    mut tally: ResMut<Tally>,
) {
    tally.add(shots.missed() + bells.missed());
    shots.read().for_each(|shot| tally.add(shot.0));
    bells.read().take(2).for_each(|bell| tally.add(bell.0));
}

fn read_changes(
    changed: Query<Entity, Changed<Hp>>,
    added: Query<Entity, Added<Stunned>>,
    in_written_chunks: Query<Entity, ChunkChanged<Pos>>,
    mut tally: ResMut<Tally>,
) {
    tally.add_entities(changed.iter().chain(added.iter()).chain(in_written_chunks.iter()));
}

fn read_removals(mut hp: Removed<Hp>, mut stunned: Removed<Stunned>, mut tally: ResMut<Tally>) {
    tally.add_entities(hp.read().chain(stunned.read()));
}

fn read_index(input: Res<Input>, index: Indexed<Hp>, mut tally: ResMut<Tally>) {
    tally.add_entities(index.get(&(input.0 % 5)));
}

fn observe(app: &mut App, _: &mut Rng) {
    app.world_mut().on_remove::<Bag>(|id, bag, _, commands| {
        if id.index().is_multiple_of(4) {
            commands.spawn(Pos(bag.0[0]));
        }
    });
}

fn change_scenes(app: &mut App, rng: &mut Rng) {
    fn furnish(
        input: Res<Input>,
        time: Res<Time>,
        mut bells: EventReader<Bell>,
        hp: Removed<Hp>,
        mut commands: Commands,
    ) {
        let seen = bells.read().count() + hp.len() + time.delta().as_nanos() as usize;
        commands.spawn((Pos(input.0), Hp(seen as u64)));
        commands.insert_scene_resource(Tally(time.elapsed().as_nanos() as u64));
    }
    fn restart(mut shots: EventReader<Shot>, mut commands: Commands) {
        if shots.read().filter(|shot| shot.0 % 30 == 1).count() > 0 {
            commands.unload_scene("level");
            commands.load_scene("level", "room");
        }
    }
    app.define_scene("room", |scene| {
        scene.add_systems(Startup, furnish);
        scene.add_systems(FixedUpdate, (read_events, read_changes, read_removals, hatch, restart));
        scene.add_systems(FixedUpdate, vocabulary::ring_later);
        scene.add_systems(Update, |mut bells: EventReader<Bell>| _ = bells.read().next());
        scene.add_systems(Render, |_: Res<Tally>, _: EventReader<Shot>| {});
    });
    add(app, rng, |input: Res<Input>, mut commands: Commands| match input.0 % 12 {
        0..3 => commands.load_scene("level", "room"),
        3 => commands.load_scene("level/cellar", "room"),
        4 => commands.unload_scene("level"),
        5 => commands.pause_scene("level"),
        6..9 => commands.resume_scene("level"),
        _ => {}
    });
}
