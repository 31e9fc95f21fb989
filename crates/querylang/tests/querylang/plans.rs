//! The planner starts from the most selective term, and uses indexes where they are safe.

use serde::{Deserialize, Serialize};
use shoal_macros::Component;
use shoal_querylang::{RunOptions, TextQuery};
use shoal_reg::{Index, Name, World};

use crate::game::*;

/// 3,000 ships in two archetypes, of 100 owners.
fn fleets() -> World {
    let mut world = empty_world();
    let owners = Vec::from_iter((0..100).map(|n| world.spawn(Name::new(format!("player {n}")))));
    for n in 0..3000 {
        let ship = world.spawn((Ship, Hp { now: n % 500, max: 500 }));
        world.link(ship, owners[n as usize * 7 % 100], OwnedBy).unwrap();
        if n % 3 == 0 {
            world.insert(ship, Target(None)).unwrap();
        }
    }
    world.link(owners[3], owners[4], AtWar).unwrap();
    world
}

/// The first step, the number of rows and the work.
fn plan(world: &World, text: &str, options: &RunOptions) -> (String, usize, u64) {
    let query = TextQuery::compile(world, text).unwrap();
    let (plan, rows) =
        (query.explain(world, options).unwrap(), query.run_with(world, options).unwrap());
    (plan.steps()[0].description().into(), rows.len(), rows.work())
}

#[test]
fn a_join_starts_from_its_rarest_term_however_it_is_written() {
    let world = fleets();
    let mut terms = ["Ship", "OwnedBy($this, $player)", "AtWar($player, $enemy)"];
    for _ in 0..terms.len() {
        terms.rotate_left(1);
        let (first, rows, work) = plan(&world, &terms.join(", "), &RunOptions::new());
        assert_eq!((&*first, rows), ("scan $player with AtWar", 60));
        assert!(work < 1500, "{work}");
    }
}

#[test]
fn a_join_that_keeps_most_rows_goes_forwards_and_visits_each_target_once() {
    let mut world = fleets();
    let players =
        Vec::from_iter((0..100).map(|n| world.names().find(&format!("player {n}")).unwrap()));
    for (n, &player) in players.iter().enumerate() {
        (0..n % 7).for_each(|nth| {
            world.link(player, players[99 - nth], Owes { amount: nth as i32 }).unwrap()
        });
    }
    let query =
        TextQuery::compile(&world, "OwnedBy($this, $player), Owes($player, $bank).amount != 1")
            .unwrap();
    let plan = query.explain(&world, &RunOptions::new()).unwrap();
    assert_eq!(plan.steps()[2].description(), "once for each $player", "{plan}");

    let (owned_by, owes) = (world.links::<OwnedBy>(), world.links::<Owes>());
    let mut expected = Vec::new();
    for player in players {
        for bank in owes.targets(player).filter(|&bank| owes.get(player, bank).unwrap().amount != 1)
        {
            expected.extend(owned_by.sources(player).map(|ship| [ship, player, bank]));
        }
    }
    expected.sort();
    let rows = query.run(&world).unwrap();
    assert!(rows.iter().map(|row| [row["this"], row["player"], row["bank"]]).eq(expected));
}

#[test]
fn a_bound_variable_is_the_start() {
    let world = fleets();
    let options = RunOptions::new().bind("player", world.names().find("player 9").unwrap());
    let (first, rows, work) = plan(&world, "Ship, OwnedBy($this, $player)", &options);
    assert_eq!((&*first, rows), ("follow OwnedBy backwards from $player to $this", 30));
    assert!(work < 500, "{work}");
}

#[test]
fn indexes_of_values_and_names_save_work_and_change_no_row() {
    let (mut world, options) = (fleets(), RunOptions::new());
    let texts = ["Ship, Hp.now == 7", "Ship, OwnedBy($this, \"player 5\")"];
    let before = texts.map(|text| plan(&world, text, &options));
    world.add_index::<Hp>();
    world.add_index::<Name>();
    for (text, (_, rows, work)) in texts.into_iter().zip(before) {
        let (first, indexed_rows, indexed_work) = plan(&world, text, &options);
        assert!(first.starts_with("look up") && indexed_rows == rows && rows > 0, "{first}");
        assert!(indexed_work < work / 3, "{indexed_work} against {work}");
    }
    assert!(plan(&world, "Hp.max == 7", &options).0.starts_with("scan"));
}

#[test]
fn an_index_is_passed_over_where_equal_values_could_have_other_keys() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(reflect, tracked)]
    struct Odd {
        angle: f32,
        #[serde(deserialize_with = "clamped")]
        level: u8,
    }
    fn clamped<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).map(|level| level.min(9))
    }
    struct ByAngle;
    impl Index for ByAngle {
        type Component = Odd;
        type Key = u32;
        const FIELD: Option<&'static str> = Some("angle");

        fn key(odd: &Odd) -> u32 {
            odd.angle.to_bits()
        }
    }
    impl Index for Odd {
        type Component = Self;
        type Key = u8;
        const FIELD: Option<&'static str> = Some("level");

        fn key(odd: &Self) -> u8 {
            odd.level
        }
    }

    let mut world = World::new();
    world.add_index::<ByAngle>();
    world.add_index::<Odd>();
    world.spawn((Name::new("odd"), Odd { angle: -0.0, level: 50 }));
    assert_eq!([ask(&world, "Odd.angle == 0"), ask(&world, "Odd.level == 50")], ["odd", "odd"]);
}

#[test]
fn many_rows_come_in_the_order_of_their_handles() {
    let world = fleets();
    let ships = world.query::<shoal_ids::Entity>().filter::<shoal_query::With<Ship>>();
    let owners = world.links::<OwnedBy>();
    let mut expected = Vec::from_iter(ships.iter().map(|ship| [Some(ship), owners.target(ship)]));
    assert!(!expected.is_sorted());
    expected.sort();
    for text in ["Ship, OwnedBy($this, $owner)", "OwnedBy($this, $owner), Name($owner)"] {
        let rows = TextQuery::compile(&world, text).unwrap().run(&world).unwrap();
        assert!(rows.iter().map(|row| [row.get(0), row.get(1)]).eq(expected.iter().copied()));
    }
}

#[test]
fn a_chain_of_a_hundred_thousand_links_is_walked_without_recursion() {
    let mut world = empty_world();
    let root = world.spawn((Name::new("root"), Ship));
    (0..100_000).fold(root, |parent, _| world.spawn_child(parent, ()).unwrap());
    assert_eq!(plan(&world, "Ship(up)", &RunOptions::new()).1, 100_000);
}

#[test]
fn an_explanation_shows_nested_steps_and_their_terms() {
    let text = "Ship, !Target, Docked || Hp.now < 5, ?OwnedBy($this, $owner) limit 3";
    let world = fleets();
    let plan =
        TextQuery::compile(&world, text).unwrap().explain(&world, &RunOptions::new()).unwrap();
    let lines = plan.steps().iter().map(|step| (step.depth(), step.description()));
    let expected = [
        (0, "scan $this with Ship without Target"),
        (0, "either"),
        (1, "test that $this has Docked"),
        (0, "or"),
        (1, "test that $this has Hp"),
        (1, "test Hp.now < 5"),
        (0, "optionally"),
        (1, "follow OwnedBy from $this to $owner"),
        (0, "sort by handle, and keep the first 3"),
    ];
    assert_eq!(Vec::from_iter(lines), expected);
    assert_eq!(&text[plan.steps()[1].span()], "Docked || Hp.now < 5");
}
