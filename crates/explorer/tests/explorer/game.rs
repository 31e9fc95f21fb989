//! A small game in which three systems and a command may each write `Hp`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shoal_app::Phase::FixedUpdate;
use shoal_app::{App, Time};
use shoal_explorer::Explorer;
use shoal_ids::Entity;
use shoal_macros::{Component, Fields, Relation, Resource};
use shoal_orch::IntoSystems;
use shoal_query::Query;
use shoal_reg::{Commands, Name, Res, ResMut};

use crate::Served;

pub(crate) const STEP: Duration = Duration::from_millis(10);

pub(crate) const HERO: &str = "0v1";
pub(crate) const SWORD: &str = "1v1";
pub(crate) const ORC: &str = "2v1";
pub(crate) const RAT: &str = "3v1";

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Hp {
    pub(crate) now: i32,
    pub(crate) max: i32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) enum Mood {
    Calm,
    Hunting {
        #[entity]
        prey: Entity,
    },
}

#[derive(Fields, Clone)]
#[component(save)]
pub(crate) struct Pos {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Component, Clone, Debug)]
#[component(transient)]
pub(crate) struct Sprite(#[expect(dead_code)] pub(crate) String);

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save)]
pub(crate) struct Owes {
    pub(crate) gold: u64,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Score(pub(crate) u32);

pub(crate) fn game() -> App {
    let mut app = App::new();
    app.set_step(STEP).insert_resource(Score(0)).define_scene("room", |_| {});
    let systems = (
        burn.named("burn").run_if(is_even),
        mend.named("mend"),
        grow.named("grow"),
        revive.named("revive"),
    );
    app.add_systems(FixedUpdate, (systems.chain(), walk.named("walk")));
    app.load_scene("cellar", "room").unwrap();

    let world = app.world_mut();
    let hp = |now| Hp { now, max: 100 };
    let hero = world.spawn((Name::new("Hero"), hp(50), Pos { x: 0.1, y: 2.0 }, Mood::Calm));
    world.spawn_child(hero, (Name::new("Sword"), Sprite("sword.png".into()))).unwrap();
    let orc = world.spawn((
        Name::new("Orc"),
        hp(9),
        Pos { x: 5.0, y: 6.0 },
        Mood::Hunting { prey: hero },
    ));
    world.link(orc, hero, Owes { gold: 3 }).unwrap();
    world.in_scene("cellar", |world| world.spawn(Name::new("Rat"))).unwrap();
    app
}

pub(crate) fn served(explorer: Explorer) -> Served {
    Served::new(game(), explorer)
}

pub(crate) fn hero(app: &App) -> Entity {
    app.world().names().find("Hero").unwrap()
}

fn is_even(time: Res<Time>) -> bool {
    time.steps().is_multiple_of(2)
}

fn burn(mut all: Query<&mut Hp>) {
    all.for_each(|hp| hp.now -= 5);
}

/// It writes in every step, but only changes something in every third.
fn mend(time: Res<Time>, mut all: Query<&mut Hp>) {
    all.for_each(|hp| hp.now += i32::from(time.steps().is_multiple_of(3)));
}

/// It changes the same component in every step, but another field.
fn grow(mut all: Query<&mut Hp>) {
    all.for_each(|hp| hp.max += 1);
}

fn revive(all: Query<(Entity, &Hp)>, mut score: ResMut<Score>, mut commands: Commands) {
    for (entity, hp) in all.iter().filter(|(_, hp)| hp.now <= 0) {
        commands.insert(entity, Hp { now: 30, ..*hp });
        score.0 += 1;
    }
}

fn walk(mut all: Query<&mut Pos>) {
    all.for_each(|pos| *pos.y += 1.0);
}
