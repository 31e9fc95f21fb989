//! The requests that only read.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shoal_app::Phase::Render;
use shoal_explorer::Explorer;
use shoal_macros::{Component, Resource};
use shoal_reg::{Disabled, Name};

use crate::each;
use crate::game::{HERO, ORC, RAT, SWORD, Sprite, hero, served};

#[test]
fn the_tree_has_scenes_and_children_and_opens_to_reveal_an_entity() {
    let mut game = served(Explorer::new());
    let orc = game.app.world().names().find("Orc").unwrap();
    game.app.world_mut().insert(orc, Disabled).unwrap();
    let closed = game.ask("tree", json!({}));
    assert_eq!(each(&closed["rows"], "key"), json!(["scene:cellar", HERO, ORC]));
    assert_eq!(each(&closed["rows"], "children"), json!([1, 1, 0]));
    assert_eq!(closed["rows"][1]["tags"], json!(["Hp", "Mood", "Pos"]));

    let open = game.ask("tree", json!({ "open": [HERO], "reveal": RAT, "offset": 1, "limit": 3 }));
    assert_eq!(each(&open["rows"], "key"), json!([RAT, HERO, SWORD]));
    assert_eq!(each(&open["rows"], "depth"), json!([1, 0, 1]));
    assert_eq!(
        (&open["total"], &open["revealed"]),
        (&json!(5), &json!({ "row": 1, "open": ["scene:cellar"] }))
    );

    let mut search = |text| each(&game.ask("tree", json!({ "search": text }))["rows"], "key");
    assert_eq!(
        [search(" OR"), search(RAT), search("elf")],
        [json!([SWORD, ORC]), json!([RAT]), json!([])]
    );
}

#[test]
fn a_reused_list_marks_what_is_gone_and_a_new_one_drops_it() {
    let mut game = served(Explorer::new());
    game.ask("tree", json!({}));
    let hero = hero(&game.app);
    game.app.world_mut().despawn(hero).unwrap();
    let mut kinds = |reuse| each(&game.ask("tree", json!({ "reuse": reuse }))["rows"], "kind");
    assert_eq!(
        [kinds(true), kinds(false)],
        [json!(["scene", "gone", "entity"]), json!(["scene", "entity"])]
    );
    game.refused("entity", json!({ "entity": HERO }), "gone");
}

#[test]
fn a_long_list_is_made_over_many_frames_and_any_stretch_of_it_can_be_read() {
    let mut game = served(Explorer::new().budget(Duration::ZERO));
    let (frames, seen) = (Arc::new(AtomicUsize::new(0)), Name::new("pebble"));
    let counted = frames.clone();
    game.app.add_systems(Render, move || _ = counted.fetch_add(1, Relaxed));
    game.app.world_mut().spawn_batch((0..25_600).map(|_| seen.clone()));
    game.app.pause();
    let tree = game.ask("tree", json!({ "offset": 25_601 }));
    assert_eq!(
        (&tree["total"], each(&tree["rows"], "key")),
        (&json!(25_603), json!(["25602v1", "25603v1"]))
    );
    assert!(frames.load(Relaxed) > 100);
}

#[test]
fn an_entity_shows_its_values_links_and_the_names_that_they_mention() {
    let mut game = served(Explorer::new());
    let orc = game.ask("entity", json!({ "entity": ORC }));
    assert_eq!(each(&orc["components"], "type"), json!(["Hp", "Mood", "Name", "Pos"]));
    assert_eq!(orc["components"][1]["value"], json!({ "Hunting": { "prey": HERO } }));
    assert_eq!(orc["links"][0]["targets"], json!([{ "entity": HERO, "value": { "gold": 3 } }]));
    assert_eq!(orc["names"], json!({ HERO: "Hero", ORC: "Orc" }));

    let hero = game.ask("entity", json!({ "entity": HERO }));
    assert_eq!(hero["components"][3]["value"]["x"], 0.1, "an `f32` keeps its short form");
    assert_eq!(each(&hero["links"], "sources"), json!([[SWORD], [ORC]]));
    let sword = game.ask("entity", json!({ "entity": SWORD }));
    assert_eq!(
        sword["components"][1],
        json!({ "type": "Sprite", "text": "Sprite(\"sword.png\")" })
    );
    assert_eq!(sword["ancestors"], json!([HERO]));
    assert_eq!(game.ask("entity", json!({ "entity": RAT }))["scene"], "cellar");
    assert_eq!(
        game.ask("resources", json!({}))["resources"],
        json!([{ "type": "Score", "value": 0 }])
    );
}

#[test]
fn a_debug_text_is_cut_short_and_one_that_panics_leaves_the_game_running() {
    #[derive(Component, Clone)]
    #[component(transient)]
    struct Cursed;
    impl fmt::Debug for Cursed {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("a planted fault")
        }
    }
    let mut game = served(Explorer::new());
    let long = game.app.world_mut().spawn(Sprite("é".repeat(100_000))).to_string();
    let cursed = game.app.world_mut().spawn(Cursed).to_string();
    game.refused("entity", json!({ "entity": cursed }), "panicked");
    let text = game.ask("entity", json!({ "entity": long }))["components"][0]["text"].take();
    assert!(text.as_str().is_some_and(|text| text.len() < 4200 && text.ends_with("é…")));
}

#[test]
fn a_huge_value_is_abridged_and_its_items_can_still_be_set() {
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(reflect)]
    struct Tiles(Vec<Vec<u8>>);

    let mut game = served(Explorer::new());
    game.app.insert_resource(Tiles(vec![vec![0; 300]; 100]));
    game.ask("edit", json!({ "op": "set", "type": "Tiles", "path": "[1][2]", "value": 7 }));
    let tiles = game.ask("resources", json!({}))["resources"][1].take();
    assert_eq!((&tiles["abridged"], &tiles["value"][1][2]), (&json!(true), &json!(7)));
    assert_eq!(
        [&tiles["value"], &tiles["value"][0]].map(|it| it.as_array().unwrap().len()),
        [16, 256]
    );
    assert_eq!(game.app.world().resource::<Tiles>().0.concat().len(), 30_000);
}

#[test]
fn a_type_comes_with_its_shape_and_an_example() {
    let types = served(Explorer::new()).ask("types", json!({}));
    let named = |name| {
        types["components"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    let shape = &named("Mood")["shape"];
    let part = |member: &Value| &shape[member["part"].as_u64().unwrap() as usize];
    assert_eq!(each(&shape[0]["members"], "name"), json!(["Calm", "Hunting"]));
    assert_eq!(part(&part(&shape[0]["members"][1])["members"][0])["kind"], "entity");
    assert_eq!(named("Hp")["example"], json!({ "now": 0, "max": 0 }));
    assert_eq!(named("Sprite")["reflected"], false);
    assert_eq!(["Hp", "Name", "Delay"].map(|name| &named(name)["internal"]), [false, false, true]);
}

#[test]
fn a_query_gives_a_page_and_a_plan_or_the_place_of_its_fault() {
    let mut game = served(Explorer::new());
    let found = game.ask("query", json!({ "query": "Hp.now > 0 order by Hp.now", "offset": 1 }));
    assert_eq!((&found["total"], &found["columns"]), (&json!(2), &json!(["Hp.now"])));
    assert_eq!(found["rows"], json!([{ "entities": [HERO], "values": [50] }]));
    assert!(found["plan"][0]["step"].as_str().unwrap().contains("Hp"));

    let error = game.request("query", r#"{"query":"Hp, Mod"}"#).json()["error"].take();
    assert_eq!((&error["span"], &error["suggestion"]), (&json!([4, 7]), &json!("Mood")));
    let completed = game.ask("complete", json!({ "query": "Hp.n" }));
    assert_eq!(completed, json!({ "span": [3, 4], "items": [{ "text": "now", "kind": "field" }] }));
    game.ask("complete", json!({ "query": "é", "cursor": 1 }));
}

#[test]
fn a_map_is_coloured_by_numbers_or_by_categories() {
    let mut game = served(Explorer::new());
    let request = |color| json!({ "query": "Name", "x": "Pos.x", "y": "Pos.y", "color": color });
    let by_hp = game.ask("map", request("Hp.now"));
    assert_eq!((&by_hp["total"], &by_hp["entities"]), (&json!(4), &json!([HERO, ORC])));
    assert_eq!((&by_hp["x"], &by_hp["color"]), (&json!([0.1, 5.0]), &json!([50, 9])));
    let by_mood = game.ask("map", request("Mood"));
    assert_eq!(
        (&by_mood["color"], &by_mood["categories"]),
        (&json!([0, 1]), &json!(["Calm", "Hunting"]))
    );
    assert!(game.refused("map", request("Hp.nov"), "refused").contains("`now`"));
}

#[test]
fn systems_come_in_order_with_their_conditions_and_conflicts() {
    let mut game = served(Explorer::new());
    game.steps(1);
    game.ask("systems", json!({}));
    game.steps(40);
    let phase = game.ask("systems", json!({}))["phases"][0].take();
    assert_eq!(each(&phase["systems"], "name"), json!(["burn", "mend", "grow", "revive", "walk"]));
    let burn = &phase["systems"][0];
    assert_eq!(burn["conditions"], json!(["explorer::game::is_even"]));
    assert!(burn["writes"] == json!(["explorer::game::Hp"]) && burn["timed_runs"] == 41);
    let conflicts = game.ask("conflicts", json!({ "phase": "FixedUpdate", "system": 0 }));
    assert_eq!(each(&conflicts["conflicts"], "system"), json!([1, 2, 3]));
    game.refused("conflicts", json!({ "phase": "FixedUpdate", "system": 5 }), "not_found");
}

#[test]
fn storage_lists_tables_by_the_names_that_queries_use() {
    let tables = served(Explorer::new()).ask("storage", json!({}))["tables"].take();
    let table = |names: Value| {
        tables.as_array().unwrap().iter().find(|it| it["components"] == names).unwrap()
    };
    assert_eq!(table(json!(["Hp", "Mood", "Name", "Pos"]))["rows"], 2);
    assert_eq!(table(json!(["Owes"]))["sparse"], true);
}
