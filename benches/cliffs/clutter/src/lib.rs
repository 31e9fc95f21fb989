//! Fills an app with things that the timed operations never touch.
//!
//! Several kinds need a thousand Rust types, so this crate is built without optimisation.

use std::alloc::Layout;

use shoal_ecs::game::States;
use shoal_ecs::prelude::*;
use shoal_ecs::{Descriptor, StorageKind};

/// A function that calls `$function` for the type whose digits are those of its number.
macro_rules! numbered {
    ($function:ident) => {
        |app, n| numbered!(@next $function [] n / 100, n / 10 % 10, n % 10)(app)
    };
    (@next $function:ident [$($digit:literal)*]) => {
        $function::<Number<$($digit),*>> as fn(&mut App)
    };
    (@next $function:ident $done:tt $next:expr $(, $rest:expr)*) => {
        numbered!(@match $function $done $next, [$($rest),*] 0 1 2 3 4 5 6 7 8 9)
    };
    (@match $function:ident $done:tt $next:expr, $rest:tt $($digit:literal)*) => {
        match $next {
            $($digit => numbered!(@push $function $done $digit $rest),)*
            _ => unreachable!("there are 1,000 of each kind"),
        }
    };
    (@push $function:ident [$($done:literal)*] $digit:literal [$($rest:expr),*]) => {
        numbered!(@next $function [$($done)* $digit] $($rest),*)
    };
}

/// Each kind's name, and what adds its thing number `n`, for `n` below 1,000.
///
/// A `const` would have its functions compiled, with optimisation, in the crate that uses it.
pub static KINDS: &[(&str, fn(&mut App, usize))] = &[
    ("sparse types", |app, n| spawn_with_new_type(app, n, StorageKind::Sparse)),
    ("observers", observer),
    ("indexes", numbered!(index)),
    ("relations", numbered!(relation)),
    ("scenes", scene),
    ("event types", numbered!(event_type)),
    ("states", numbered!(state)),
    ("archetypes", |app, n| spawn_with_new_type(app, n, StorageKind::Table)),
    ("systems", system),
];

/// One of a thousand types, which serves as an event, an index, a relation and a state.
#[derive(Event, Relation, States, Clone, Debug, Default, PartialEq)]
#[event(clone)]
struct Number<const A: u8, const B: u8, const C: u8>;

impl<const A: u8, const B: u8, const C: u8> Index for Number<A, B, C> {
    type Component = Keyed;
    type Key = u32;

    fn key(keyed: &Keyed) -> u32 {
        keyed.0
    }
}

#[derive(Component, Clone)]
#[component(tracked)]
struct Keyed(u32);

fn index<I: Index>(app: &mut App) {
    app.world_mut().add_index::<I>();
}

fn relation<R: Relation + Default>(app: &mut App) {
    let world = app.world_mut();
    let (source, target) = (world.spawn(()), world.spawn(()));
    world.link(source, target, R::default()).unwrap();
}

fn event_type<E: Event + Default>(app: &mut App) {
    app.world_mut().send(E::default());
}

fn state<S: States + Default>(app: &mut App) {
    app.init_state::<S>();
}

fn spawn_with_new_type(app: &mut App, n: usize, storage: StorageKind) {
    let world = app.world_mut();
    let descriptor = Descriptor::dynamic(format!("clutter-{n}"), Layout::new::<u32>(), storage);
    let (id, entity) = (world.define_component(descriptor).unwrap(), world.spawn(()));
    world.insert_by_id(entity, id, &[0; 4]).unwrap();
}

fn observer(app: &mut App, _: usize) {
    app.world_mut().on_add::<Keyed>(|_, _, _| {});
    app.world_mut().on_remove::<Keyed>(|_, _, _, _| {});
}

fn scene(app: &mut App, n: usize) {
    if n == 0 {
        app.define_scene("room", |scene| {
            scene.add_systems(Startup, |mut commands: Commands| commands.spawn(Keyed(0)));
        });
    }
    app.load_scene(&format!("room-{n}"), "room").unwrap();
}

/// The system keeps a cursor in the world, but is in a phase that no timed operation runs.
fn system(app: &mut App, _: usize) {
    app.add_systems(Update, |_: Query<&Keyed, Changed<Keyed>>| {});
}
