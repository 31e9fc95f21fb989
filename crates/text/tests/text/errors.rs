//! Each mistake is refused, with its place and what was expected.

use shoal_text::{Loader, TextErrorKind};

use crate::game::{self, load};

/// The error of a level in which `entity` is alone on the second line.
fn error(extension: &str, entity: &str) -> String {
    let (open, close) =
        if extension == "ron" { ("(entities: [", "])") } else { ("{\"entities\": [", "]}") };
    let files = [
        (&*format!("a.{extension}"), &*format!("{open}\n{entity}\n{close}")),
        ("orc.ron", "(label: \"orc\")"),
    ];
    load(&files).map(|_| ()).unwrap_err().to_string()
}

#[test]
fn an_error_has_the_file_line_column_and_path() {
    for (extension, entity, expected) in [
        (
            "ron",
            r#"(components: {"Hp": (now: 300)})"#,
            "a.ron:2:30: at `entities[0].components.Hp.now`: expected u8, found 300",
        ),
        (
            "json",
            r#"{"components": {"Hp": {"now": "é"}}}"#,
            "a.json:2:33: at `entities[0].components.Hp.now`: expected u8, found \"é\"",
        ),
        (
            "ron",
            r#"(components: {"Bag": (purse: (gold: 1))})"#,
            "a.ron:2:30: at `entities[0].components.Bag.purse`: the field `silver` is missing, and has no default",
        ),
        (
            "json",
            r#"{"components": {"Hp": {}}}"#,
            "a.json:2:23: at `entities[0].components.Hp`: the field `now` is missing, and has no default",
        ),
        (
            "ron",
            r#"(label: "hero", children: [(components: {"Plan": Guard("hreo")})])"#,
            "a.ron:2:56: at `entities[0].children[0].components.Plan.Guard`: there is no entity labelled `hreo`; did you mean `hero`?",
        ),
        (
            "json",
            r#"{"label": "a"}, {"label": "a"}"#,
            "a.json:2:27: at `entities[1].label`: the label `a` is used twice",
        ),
    ] {
        assert_eq!(error(extension, entity), expected);
    }
}

#[test]
fn no_mistake_is_passed_over() {
    for (entity, reason) in [
        (r#"(compnents: {})"#, "did you mean `components`?"),
        (r#"(components: {"Hpp": (now: 1)})"#, "did you mean `Hp`?"),
        (r#"(components: {"Hp": (now: 1, mxa: 2)})"#, "did you mean `max`?"),
        (r#"(components: {"Hp.mxa": 2})"#, "did you mean `max`?"),
        (r#"(components: {"Plan": Rset})"#, "did you mean `Rest`?"),
        (r#"(components: {"mod.mana": (nwo: 1)})"#, "did you mean `now`?"),
        (r#"(links: {"Owse": {}})"#, "did you mean `Owes`?"),
        (r#"(components: {"Secret": ()})"#, "not reflected"),
        (r#"(components: {"Boss": (), "boss": ()})"#, "given twice"),
        (r#"(components: {"Hp": (now: 1, now: 2)})"#, "given twice"),
        (r#"(components: {"Bag": (prices: {"a": 1, "a": 2})})"#, "given twice"),
        (r#"(label: "a", label: "b")"#, "given twice"),
        (r#"(label: "a", links: {"Owes": {"a": (1), "a": (2)}})"#, "given twice"),
        (r#"(components: {"Hp": (now: 1.5)})"#, "expected u8, found 1.5"),
        (r#"(components: {"Pos": ((1, 2, 3))})"#, "expected 2 items, found more"),
        (r#"(components: {"Pos": ((1, 1e40))})"#, "expected f32"),
        (r#"(components: {"Body": (mass: 1)})"#, "`drag` is missing"),
        (r#"(components: {"Bag.slots[2]": 1})"#, "has 0 items"),
        (r#"(label: "a/b")"#, "expected a label"),
        (r#"(label: "a", links: {"Owes": ["a"]})"#, "expected u32"),
        (r#"(links: {"Married": ["nobody"]})"#, "no entity labelled `nobody`"),
        (r#"(links: {"Married": ["-"]})"#, "an entity to link to"),
        (
            r#"(label: "a"), (links: {"Married": ["a"]}), (links: {"Married": ["a"]})"#,
            "only one `Married`",
        ),
        (r#"(links: {"ChildOf": ["b"]}, children: [(label: "b")])"#, "form a cycle"),
        (r#"(label: "a"), (children: [(links: {"ChildOf": ["a"]})])"#, "only one `ChildOf`"),
        (r#"(prefab: "orc.ron", remove: ["Hp"])"#, "no prefab gives"),
        (r#"(prefab: "orc.ron", overrides: {"ork": {}})"#, "did you mean `orc`?"),
        (r#"(overrides: {"orc": {}})"#, "with a `prefab`"),
        (r#"(components: {"Hp": (now: 1 max: 2)})"#, "expected comma"),
    ] {
        let error = error("ron", entity);
        assert!(error.starts_with("a.ron:2:") && error.contains(reason), "{entity}: {error}");
    }
}

#[test]
fn a_fault_in_a_prefab_is_placed_in_the_prefab() {
    let error = load(&[
        ("a.json", r#"{"entities": [{"prefab": "orc.ron", "components": {"Hp": {"max": 1}}}]}"#),
        ("orc.ron", "(\ncomponents: {\"Hp\": (now: -1)})"),
    ]);
    assert!(error.unwrap_err().to_string().starts_with("orc.ron:2:28: at `components.Hp.now`"));
}

#[test]
fn a_later_version_and_an_unfinished_file_are_refused() {
    assert!(load(&[("a.ron", "(version: 2)")]).unwrap_err().message().contains("version 1"));
    for (name, text) in [
        ("a.ron", r#"(entities: [(label: "a")])"#),
        ("a.json", r#"{"entities": [{"label": "a"}]}"#),
    ] {
        for end in 0..text.len() {
            assert_eq!(load(&[(name, &text[..end])]).unwrap_err().position().unwrap().0, 1);
        }
    }
}

#[test]
fn a_level_spawns_in_a_fork_but_not_in_another_world() {
    let mut world = game::world();
    let loader = Loader::from_memory([("a.ron", r#"(entities: [(components: {"Boss": ()})])"#)]);
    let level = loader.read(&mut world, "a.ron").unwrap();
    assert!(world.is_empty() && level.spawn(&mut world.fork().unwrap()).is_ok());

    let mut other = shoal_reg::World::new();
    assert_eq!(level.spawn(&mut other).unwrap_err().kind(), TextErrorKind::World);
    assert!(other.is_empty());
}
