//! The target for queries written as text. Indexes must not change what one finds.

use serde::{Deserialize, Serialize};
use shoal_ecs::game::{Disabled, Name};
use shoal_ecs::prelude::*;
use shoal_querylang::{Rows, RunOptions, TextQuery, TextQueryError, TextQueryErrorKind, complete};

#[derive(Component)]
struct Ship;

#[derive(Component, Serialize, Deserialize)]
#[component(reflect, tracked)]
struct Hp {
    now: i8,
    scars: Vec<f32>,
}

impl Index for Hp {
    type Component = Self;
    type Key = i8;
    const FIELD: Option<&'static str> = Some("now");

    fn key(hp: &Self) -> i8 {
        hp.now
    }
}

#[derive(Component, Serialize, Deserialize)]
#[component(reflect, sparse)]
enum Mode {
    Idle,
    Chase(Option<Entity>),
    Say { text: String, loud: bool },
}

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(reflect)]
struct Owes(u8);

fn world(has_indexes: bool) -> World {
    let mut world = World::new();
    let spawn = |n: i8| {
        world.spawn((
            Hp { now: n % 3, scars: vec![0.5, f32::NAN] },
            Name::new(["a", "b"][n as usize % 2]),
        ))
    };
    let all = [0, 1, 2, 3, 4, 5].map(spawn);
    world.insert(all[0], (Ship, Mode::Idle)).unwrap();
    world.insert(all[1], (Ship, Mode::Chase(Some(all[2])))).unwrap();
    world.insert(all[2], Mode::Say { text: "hi".into(), loud: true }).unwrap();
    world.insert(all[5], (Disabled, Mode::Chase(None))).unwrap();
    for n in 1..all.len() {
        world.set_parent(all[n], all[n / 2]).unwrap();
        world.link(all[n], all[n * 2 % 5], Owes(n as u8)).unwrap();
    }
    if has_indexes {
        world.add_index::<Hp>();
        world.add_index::<Name>();
    }
    world
}

thread_local! {
    static WORLDS: [World; 2] = [world(false), world(true)];
}

/// The input is the text of a query.
pub(super) fn query(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    WORLDS.with(|worlds| {
        for cursor in [text.len() / 2, text.len()] {
            assert!(text.get(complete(&worlds[0], text, cursor).span()).is_some());
        }
        match worlds.each_ref().map(|world| run(world, text)) {
            [Ok(plain), Ok(indexed)] => {
                let [mut rows, others] = [plain, indexed].map(|rows| {
                    Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.entities())))
                });
                assert_eq!(rows, others, "an index changed the rows");
                rows.sort();
                assert!(rows.is_sorted_by(|a, b| a < b), "a row repeats");
                true
            }
            results => {
                let errors = results.map(Result::err);
                for error in errors.iter().flatten() {
                    assert!(
                        text.get(error.span()).is_some()
                            && error.to_string().starts_with(error.message())
                    );
                }
                let is_stopped =
                    errors.iter().flatten().all(|it| it.kind() == TextQueryErrorKind::TooMuchWork);
                assert!(is_stopped || errors[0] == errors[1]);
                false
            }
        }
    })
}

fn run(world: &World, text: &str) -> Result<Rows, TextQueryError> {
    let (query, mut options) =
        (TextQuery::compile(world, text)?, RunOptions::new().work_limit(50_000));
    if text.contains(":p") {
        options = options.set("p", 1);
    }
    assert!(
        query.explain(world, &options)?.steps().iter().all(|step| text.get(step.span()).is_some())
    );
    query.run_with(world, &options)
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "Ship, !Mode, Hp.now < 20, Owes($this, $x), ChildOf($x, $y)",
        "(Ship, Hp.now == 1) || !(Owes($this, $x), Ship($x)) || Disabled",
        "?Mode.Chase == $prey, ?(Owes($prey, $b), Ship($b)), !Hp($b) // why\n",
        "Mode == Idle || Mode.Chase != none || Mode.Say.loud == true || Mode.Say.text ~= \"h*\\\"\"",
        "ChildOf+($a, \"a/b\"), ChildOf*(#1v1, _), *($a, $b), $a != $b, $b ~= \"*b\"",
        "Ship(up), `Hp`(up Owes of $x as $holder).scars[0] >= -1.5e3, Owes($x, _) > :p",
        "Hp.now == Hp($o).now, $o == \"b\" order by Hp.scars[1] desc, Name asc, $o limit 7",
    ];
    texts.map(Vec::from).into()
}
