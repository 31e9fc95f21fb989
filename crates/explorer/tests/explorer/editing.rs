//! Edits, which do the same whether or not the timeline is on.

use serde_json::{Value, json};
use shoal_explorer::Explorer;
use shoal_reg::Name;

use crate::game::{HERO, Hp, ORC, Owes, RAT, SWORD, Score, hero, served};

/// One of each kind. The recording among the fixtures holds them, so they must not change.
pub(crate) fn edits() -> [Value; 10] {
    [
        json!({ "op": "set", "entity": HERO, "type": "Hp", "path": "now", "value": 77 }),
        json!({ "op": "set", "type": "Score", "value": 5 }),
        json!({ "op": "spawn", "parent": HERO }),
        json!({ "op": "insert", "entity": "4v1", "type": "Name", "value": "<b>\"Shield\"</b>" }),
        json!({ "op": "link", "entity": HERO, "type": "Owes", "target": "4v1", "value": { "gold": 1 } }),
        json!({ "op": "set", "entity": HERO, "type": "Owes", "target": "4v1", "path": "gold", "value": u64::MAX }),
        json!({ "op": "unlink", "entity": ORC, "type": "Owes", "target": HERO }),
        json!({ "op": "remove", "entity": ORC, "type": "Hp" }),
        json!({ "op": "despawn", "entity": SWORD }),
        json!({ "op": "insert", "type": "Score", "value": 6 }),
    ]
}

#[test]
fn each_kind_of_edit_reaches_the_world() {
    let fingerprints = [Explorer::new(), Explorer::new().timeline()].map(|explorer| {
        let mut game = served(explorer);
        let spawned = edits().map(|edit| game.ask("edit", edit)["entity"].take());
        assert_eq!(Vec::from_iter(spawned.iter().flat_map(Value::as_str)), ["4v1"]);

        let (world, hero) = (game.app.world(), hero(&game.app));
        let [shield] = Vec::from_iter(world.children(hero))[..] else {
            panic!("one child is left")
        };
        let orc = world.names().find("Orc").unwrap();
        assert_eq!(world.get::<Hp>(hero), Some(&Hp { now: 77, max: 100 }));
        assert_eq!(world.get::<Name>(shield).unwrap().as_str(), "<b>\"Shield\"</b>");
        assert_eq!(world.links::<Owes>().get(hero, shield).unwrap().gold, u64::MAX);
        assert!(world.links::<Owes>().target(orc).is_none() && !world.has::<Hp>(orc));
        assert_eq!(world.resource::<Score>().0, 6);
        game.fingerprint()
    });
    assert_eq!(fingerprints[0], fingerprints[1]);
}

#[test]
fn the_resource_of_a_scene_is_shown_and_set_apart_from_the_root_s() {
    let mut game = served(Explorer::new());
    game.app.world_mut().insert_scene_resource("cellar", Score(1)).unwrap();
    game.ask("edit", json!({ "op": "set", "scene": "cellar", "type": "Score", "value": 2 }));
    let both = json!([{ "type": "Score", "value": 0 }, { "scene": "cellar", "type": "Score", "value": 2 }]);
    assert_eq!(game.ask("resources", json!({}))["resources"], both);
}

#[test]
fn a_bad_edit_changes_nothing_and_says_why() {
    for explorer in [Explorer::new(), Explorer::new().timeline()] {
        let mut game = served(explorer);
        let set = |kind, path, value: Value| json!({ "op": "set", "entity": HERO, "type": kind, "path": path, "value": value });
        for (edit, code, cause) in [
            (set("Hp", "now", json!("much")), "refused", "i32"),
            (set("Hp", "now", json!(1_u64 << 40)), "refused", "i32"),
            (set("Hp", "nov", json!(1)), "refused", "`now`"),
            (set("Mod", "", json!("Calm")), "refused", "`Mood`"),
            (set("Sprite", "", json!("x")), "refused", "Sprite"),
            (json!({ "op": "despawn", "entity": "9v1" }), "gone", "9v1"),
            (json!({ "op": "spawn", "parent": "0v2" }), "gone", "0v2"),
            (
                json!({ "op": "link", "entity": HERO, "type": "ChildOf", "target": SWORD }),
                "refused",
                "cycle",
            ),
            (
                json!({ "op": "unlink", "entity": HERO, "type": "Owes", "target": RAT }),
                "refused",
                "no such link",
            ),
        ] {
            let message = game.refused("edit", edit, code);
            assert!(message.contains(cause), "{message}");
        }
    }
}
