//! One peer's presentation: sprites, sparks and a scoreboard. It counts what a real one would draw.

use shoal_ecs::Confirmed;
use shoal_ecs::prelude::*;

use crate::game::{Hit, Pos};

#[derive(Component)]
#[component(transient)]
struct Sprite;

#[derive(Resource, Default)]
#[resource(transient)]
pub(crate) struct Screen {
    pub(crate) frames: u32,
    pub(crate) sprites_made: u32,
    /// Shown at once, so a few are of hits that a rollback then takes back.
    pub(crate) sparks: u32,
    /// Counts only the hits that are final.
    pub(crate) scoreboard: [u32; 2],
}

pub(crate) fn add_to(app: &mut App) {
    app.insert_resource(Screen::default())
        .add_systems(Render, (give_sprites, show_hits, draw).chain());
}

/// An entity that a rollback took away and a replay spawned again is `Added` again.
fn give_sprites(
    new: Query<Entity, Added<Pos>>,
    mut commands: Commands,
    mut screen: ResMut<Screen>,
) {
    for entity in &new {
        commands.insert(entity, Sprite);
        screen.sprites_made += 1;
    }
}

fn show_hits(
    mut guessed: EventReader<Hit>,
    mut certain: Confirmed<Hit>,
    mut screen: ResMut<Screen>,
) {
    screen.sparks += guessed.read().count() as u32;
    certain.read().for_each(|hit| screen.scoreboard[hit.by] += 1);
}

fn draw(
    bare: Query<(), (With<Pos>, Without<Sprite>)>,
    mut screen: ResMut<Screen>,
) -> Result<(), &'static str> {
    screen.frames += 1;
    if bare.count() == 0 { Ok(()) } else { Err("an entity has no sprite") }
}
