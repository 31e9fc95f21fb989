//! Queries written as text: a rule that acts on their rows, and a watcher that changes their plans.

use fastrand::Rng;
use shoal_ecs::game::Name;
use shoal_ecs::prelude::*;
use shoal_ecs::querylang::{Matches, QueryText, RunOptions, TextQuery, TextQueryError};

use crate::game::*;
use crate::rules::add;

const TEXTS: [&str; 3] = [
    "Hp == :hp, !Frozen, ?Likes($this, $friend)",
    "Likes($this, $friend) >= :hp, Stunned($friend) || Pos(up of $friend) > 9 order by Pos desc limit 40",
    "ChildOf+($part, $this), Hp($part) != :hp, $this == \"ship\" || Bag",
];

struct Text<const N: usize>;

impl<const N: usize> QueryText for Text<N> {
    fn compile(world: &mut World) -> Result<TextQuery, TextQueryError> {
        world.register::<(Name, ChildOf)>();
        TextQuery::compile(world, TEXTS[N])
    }
}

/// Only a client has this index, so its plans are not the server's.
struct ExactHp;

impl Index for ExactHp {
    type Component = Hp;
    type Key = u64;
    const FIELD: Option<&'static str> = Some("");

    fn key(hp: &Hp) -> u64 {
        hp.0
    }
}

pub(crate) fn act_on_rows(app: &mut App, rng: &mut Rng) {
    add(app, rng, (tally::<0>, tally::<1>, tally::<2>).chain());
}

fn tally<const N: usize>(
    query: Matches<Text<N>>,
    input: Res<Input>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) {
    let rows = query.run_with(&RunOptions::new().set("hp", input.0 % 6)).unwrap();
    tally.add_entities(rows.iter().flat_map(|row| row.entities()).flatten());
    rows.iter().take(2).for_each(|row| commands.insert(row["this"], Frozen));
}

pub(crate) fn watch(app: &mut App, _: &mut Rng) {
    app.world_mut().add_index::<ExactHp>();
    app.add_systems(Render, |query: Matches<Text<0>>| {
        query.run_with(&RunOptions::new().set("hp", 3)).unwrap();
    });
}
