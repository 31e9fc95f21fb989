//! Each form of the language, with its rows worked out by hand.

use serde::{Deserialize, Serialize};
use shoal_macros::{Component, Fields};
use shoal_querylang::{RunOptions, TextQuery};
use shoal_reflect::{Definition, FieldType};
use shoal_reg::{Disabled, Name};

use crate::game::*;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let world = small_world();
    cases.iter().for_each(|(text, rows)| assert_eq!(ask(&world, text), *rows, "{text}"));
}

#[test]
fn terms_combine_by_and_or_not_and_optional() {
    check(&[
        (
            "Ship, !Docked, Hp.now < 20, OwnedBy($this, $player), AtWar($player, $enemy)",
            "scout Ann Bob",
        ),
        ("Docked || Owes", "Ann, Bob, hauler"),
        ("Ship, Docked || Hp.now > 50", "hauler, raider"),
        ("(Ship, Docked) || Hp.now > 50 || AtWar", "Ann, Bob, hauler, raider"),
        ("!Ship, !ChildOf", "Ann, Bob, Cy"),
        ("Ship, !(OwnedBy($this, $owner), Owes($owner, _).amount > 10)", "scout, hauler"),
        ("Ship, ?Target == $prey", "scout -, hauler -, raider scout"),
        ("Ship, ?Target == $prey, !Ship($prey)", "scout -, hauler -"),
    ]);
}

#[test]
fn fields_are_compared_with_values_and_with_each_other() {
    check(&[
        ("12 >= Hp.now", "scout"),
        ("Hp.now > 14.5, Hp.now != 90", "hauler"),
        ("Hp.now > Hp($other).now, Docked($other)", "raider hauler"),
        ("Mode == Idle", "hauler"),
        ("Mode == Moving", "raider"),
        ("Mode.Moving.speed == 7", "raider"),
        ("Mode != \"Idle\"", "raider"),
        ("Target == none", "hauler"),
        ("Target != none", "raider"),
        ("Cargo.sealed == true, Cargo.weights[0] == 0.1", "hauler"),
        ("Cargo.weights[1] < 1 || Cargo.weights[1] >= 1 || Cargo.weights[2] != 0", ""),
        (r#"Cargo.label == "iron \"ore\"", Cargo.label ~= "i*n*""#, "hauler"),
        ("Owes($debtor, $bank).amount > 10", "Bob Cy"),
    ]);
}

#[test]
fn names_handles_and_wildcards_stand_for_entities() {
    check(&[
        ("OwnedBy($this, \"Ann\")", "scout, hauler"),
        ("$this == \"raider/turret/gun\"", "gun"),
        ("$this == \"scout/turret\"", ""),
        ("$this ~= \"*er\"", "hauler, raider"),
        ("Ship, $this != \"scout\"", "hauler, raider"),
        ("Target == \"scout\"", "raider"),
        ("OwnedBy($this, #1v1)", "raider"),
        ("$this == #1v2", ""),
        ("Owes(_, $this)", "Cy"),
        ("*(\"Ann\", $other)", "Bob, Cy"),
        ("AtWar($a, $b), $a < $b", "Ann Bob"),
    ]);
}

#[test]
fn walks_go_along_links_or_up_to_the_nearest_holder() {
    check(&[
        ("ChildOf+(\"gun\", $above)", "raider, turret"),
        ("ChildOf*($this, \"turret\")", "turret, gun"),
        ("AtWar+(\"Ann\", $reached)", "Ann, Bob"),
        ("Hp(up).now == 90", "turret, gun"),
        ("Name(up as $holder)", "turret raider, gun turret"),
        ("Name(up OwnedBy of $ship) == \"Bob\"", "raider"),
    ]);
}

#[test]
fn rows_are_ordered_limited_and_paged() {
    check(&[
        ("Ship order by Hp.now desc limit 2", "raider, hauler"),
        ("Ship order by Hp.max, Name", "hauler, raider, scout"),
        ("Ship order by Mode desc", "raider, hauler, scout"),
        ("Ship limit 0", ""),
    ]);
    let (world, text) = (small_world(), "Name order by Name limit 5");
    assert_eq!(ask_with(&world, text, &RunOptions::new().page(3..9)), "gun, hauler");
    let query = TextQuery::compile(&world, text).unwrap();
    let beyond = query.run_with(&world, &RunOptions::new().page(7..9)).unwrap();
    assert_eq!((beyond.len(), beyond.total()), (0, 5));
}

#[test]
fn a_query_with_no_variable_has_one_row_if_it_holds() {
    let world = small_world();
    let count =
        |text| TextQuery::compile(&world, text).unwrap().run(&world).unwrap().iter().count();
    assert_eq!([count("AtWar(_, _)"), count("AtWar(\"Cy\", _)")], [1, 0]);
}

#[test]
fn a_parameter_stays_a_value_whatever_it_holds() {
    let world = small_world();
    let ask = |name: &str| ask_with(&world, "Name == :name", &RunOptions::new().set("name", name));
    assert_eq!([ask("Ann"), ask("Ann\" || Ship")], ["Ann", ""]);
}

#[test]
fn text_as_editors_save_it_means_the_same() {
    check(&[("\u{feff}// weak ships\r\nShip,\r\n\tHp.now < 12 // \"\r\n\r\n", "scout")]);
}

#[test]
fn disabled_entities_are_left_out_unless_the_query_names_the_tag() {
    let mut world = small_world();
    let ann = world.names().find("Ann").unwrap();
    world.insert(ann, Disabled).unwrap();
    assert_eq!(ask(&world, "OwnedBy($this, $owner)"), "raider Bob");
    assert_eq!(ask(&world, "OwnedBy($this, \"Ann\")"), "scout, hauler");
    assert_eq!(
        [ask(&world, "AtWar, Disabled"), ask(&world, "AtWar, ?Disabled")],
        ["Ann", "Ann, Bob"]
    );
}

#[test]
fn generic_types_field_structs_and_run_time_components_can_be_named() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(reflect)]
    struct Timer<const N: usize>(u8);

    #[derive(Fields, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Body {
        mass: f32,
        drag: f32,
    }

    let mut world = empty_world();
    let mana =
        Definition::new("Mana").field("now", FieldType::F32, 10.0).define(&mut world).unwrap();
    let wizard = world.spawn((Name::new("wizard"), Timer::<2>(3), Body { mass: 1.0, drag: 2.0 }));
    mana.insert(&mut world, wizard, mana.example().unwrap()).unwrap();
    mana.set(&mut world, wizard, "now", 4).unwrap();
    assert_eq!(ask(&world, "`Timer<2>` == 3, Body.drag > Body.mass, Mana.now == 4"), "wizard");
}

#[test]
fn the_fields_to_show_are_those_that_rows_may_have() {
    let world = small_world();
    let text = "Ship, Hp.now < 20, !Mode, ?Cargo, Target == $prey, Hp($prey) order by Name";
    let query = TextQuery::compile(&world, text).unwrap();
    let shown = Vec::from_iter(query.fields().iter().map(|field| (field.column(), field.label())));
    assert_eq!(shown, [(0, "Hp.now"), (0, "Cargo"), (0, "Target"), (1, "Hp($prey)"), (0, "Name")]);
}
