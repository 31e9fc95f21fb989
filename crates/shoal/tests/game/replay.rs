//! An app with links, an index and scenes gives one outcome: on any threads, rolled back or resumed.

use std::time::Duration;

use proptest::prelude::*;
use shoal_ecs::prelude::*;

use crate::{Cell, Likes, Score, prepare, saved, seeded};

/// What the player did before one tick.
#[derive(Clone, Copy, Debug)]
struct Input {
    action: u8,
    path: &'static str,
    millis: u64,
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let paths = prop::sample::select(&["a", "a/b", "c"][..]);
    let input = (0..8u8, paths, 0..25u64);
    prop::collection::vec(
        input.prop_map(|(action, path, millis)| Input { action, path, millis }),
        24,
    )
}

fn furnish(mut commands: Commands) {
    commands.insert_scene_resource(Score(1));
    let leaf = Prefab::of(Cell(1));
    Prefab::of(Cell(0)).child((), &leaf.child((), &leaf)).queue(&mut commands, ());
}

fn grow(mut commands: Commands, mut spawner: Spawner, own: SceneQuery<Entity>, score: Res<Score>) {
    let child = spawner.reserve();
    commands.insert(child, Cell(score.0 as u8 % 7));
    if let Some(other) = own.iter().nth(score.0 as usize % 5) {
        commands.set_parent(child, other);
        commands.link(other, child, Likes(score.0 as u8));
    }
}

/// It depends on the order of the rows, and on how far it has read.
fn tally(changed: SceneQuery<&Cell, Changed<Cell>>, mut score: ResMut<Score>) {
    changed.iter().for_each(|cell| score.0 = score.0.wrapping_mul(31).wrapping_add(cell.0.into()));
}

/// Instances of it conflict, so it depends on their order.
fn stir(mut cells: Query<&mut Cell>, hierarchy: Hierarchy, score: Res<Score>) {
    hierarchy.propagate(&mut cells, |above: Option<&u8>, mut cell| {
        if above.is_some_and(|above| above % 2 == 0) {
            cell.0 = (cell.0 * 2 + score.0 as u8 % 7) % 7;
        }
        cell.0
    });
}

fn prune(mut commands: Commands, cells: Indexed<Cell>, time: Res<Time>) {
    cells.get(&(time.steps() as u8 % 14)).skip(1).take(1).for_each(|id| commands.despawn(id));
}

fn app() -> App {
    let mut app = App::new();
    prepare(app.world_mut());
    app.set_step(Duration::from_millis(10)).insert_resource(Score(0));
    app.add_systems(FixedUpdate, prune).add_systems(Update, tally).define_scene("room", |scene| {
        scene.add_systems(Startup, furnish).add_systems(FixedUpdate, (grow, tally, stir));
    });
    app
}

/// Gives the saved bytes and the visiting order.
fn play(app: &mut App, inputs: &[Input]) -> (Vec<u8>, Vec<Entity>) {
    for &Input { action, path, millis } in inputs {
        let mut commands = CommandBuffer::new();
        match action {
            0..4 => commands.load_scene(path, "room"),
            4 => commands.unload_scene(path),
            5 => commands.pause_scene(path),
            _ => commands.resume_scene(path),
        }
        app.world_mut().apply(&mut commands);
        app.tick(Duration::from_millis(millis)).unwrap();
    }
    (saved(app.world()), app.world().query::<Entity>().iter().collect())
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn threads_change_nothing(inputs in inputs()) {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| play(&mut app(), &inputs))
        };
        prop_assert!(on(1) == on(3));
    }

    #[test]
    fn a_wrong_guess_leaves_no_trace(inputs in inputs(), guess in inputs(), at in 0..20usize) {
        let mut rolled = app();
        play(&mut rolled, &inputs[..at]);
        let snapshot = rolled.world().snapshot().unwrap();
        play(&mut rolled, &guess[..10]);
        rolled.world_mut().restore(&snapshot).unwrap();
        prop_assert!(play(&mut rolled, &inputs[at..]) == play(&mut app(), &inputs));
    }

    #[test]
    fn a_resumed_save_goes_on_as_the_original_does(inputs in inputs(), at in 0..20usize) {
        let (mut original, mut resumed) = (app(), app());
        resumed.world_mut().load(&play(&mut original, &inputs[..at]).0[..]).unwrap();
        prop_assert!(play(&mut resumed, &inputs[at..]) == play(&mut original, &inputs[at..]));
    }
}
