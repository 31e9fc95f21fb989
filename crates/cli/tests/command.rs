//! The command, run as a user runs it.

use std::collections::HashMap;
use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shoal_ent::Store;
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_persist::SaveOptions;

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Hero {
    name: String,
    bag: Vec<Item>,
    ranks: HashMap<u8, u8>,
}

#[derive(Serialize, Deserialize)]
enum Item {
    Rope,
    Gold(u64),
}

#[derive(Component, Serialize, Deserialize)]
#[component(save = "aim\u{1b}[2J", sparse)]
struct Aim(Entity);

fn hero(name: &str, bag: Vec<Item>) -> Hero {
    Hero { name: name.into(), bag, ranks: (0..9).map(|n| (n, n)).collect() }
}

fn party() -> (Store, [Entity; 2]) {
    let mut store = Store::new();
    let ada = store.spawn(hero("Ada\u{7}\u{9b}\u{202e}", vec![Item::Rope, Item::Gold(u64::MAX)]));
    let bo = store.spawn((hero("Bo", Vec::new()), Aim(ada)));
    (store, [ada, bo])
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn save(&self, name: &str, store: &Store) -> PathBuf {
        let path = self.0.path().join(name);
        shoal_persist::save(store, fs::File::create(&path).unwrap(), &SaveOptions::new()).unwrap();
        path
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shoal"));
        command.current_dir(&self.0).args(arguments);
        command
    }

    /// The exit code, the output and the complaints. Neither text may hold a control character.
    fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let is_unsafe = |it: char| it != '\n' && it.is_control() || it == '\u{202e}';
        assert!(!out.contains(is_unsafe) && !err.contains(is_unsafe), "{out:?} {err:?}");
        (output.status.code().unwrap(), out, err)
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        let (code, out, err) = self.run(arguments);
        assert_eq!((code, &*err), (0, ""));
        serde_json::from_str(&out).unwrap()
    }
}

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn info_lists_types_with_their_counts_and_shapes() {
    let folder = Folder::new();
    folder.save("a", &party().0);
    let (code, out, _) = folder.run(&["info", "a"]);
    let lines: Vec<_> =
        out.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(
        code == 0 && lines[0].starts_with("format 2, zstd, ") && lines[1].starts_with("2 entities")
    );
    assert_eq!(lines[4], r"sparse aim\u{1b}[2J 1 1 2 Aim(Entity)");
    let shape = "Hero { name: String, bag: [Item { Rope | Gold(u64) }], ranks: Map<u8, u8> }";
    assert_eq!(lines[5], format!("tables hero 1 2 65 {shape}"));
    assert!(folder.run(&["info", &fixture("format-1.shoal")]).1.contains("not recorded"));
}

#[test]
fn show_gives_all_of_a_save_or_some_entities_or_types() {
    let folder = Folder::new();
    folder.save("a", &party().0);
    let all = folder.json(&["show", "a"]);
    let [ada, bo] = [0, 1].map(|at| &all["entities"][at]);
    assert_eq!(ada["components"]["hero"]["name"], "Ada\u{7}\u{9b}\u{202e}");
    assert_eq!(ada["components"]["hero"]["bag"], json!(["Rope", {"Gold": u64::MAX}]));
    assert_eq!((&bo["id"], &bo["components"]["aim\u{1b}[2J"]), (&json!("1v1"), &ada["id"]));

    for id in ["1", "1v1"] {
        assert_eq!(folder.json(&["show", "a", "--entity", id])["entities"], json!([bo]));
    }
    let aims = json!([{"id": "1v1", "components": {"aim\u{1b}[2J": "0v1"}}]);
    assert_eq!(folder.json(&["show", "a", "--type", "aim\u{1b}[2J"])["entities"], aims);
    assert_eq!(
        folder.run(&["show", "a", "-e", "1v2"]),
        (1, "".into(), "shoal: a: it has no entity 1v2\n".into())
    );
    assert_eq!(folder.run(&["show", "a", "-t", "her"]).0, 1);
    assert_eq!(folder.run(&["show", "a", "-e", "first"]).0, 2);
}

#[test]
fn show_gives_a_worlds_resources_events_and_links() {
    let all = Folder::new().json(&["show", &fixture("format-2-mid-game.shoal")]);
    assert_eq!(all["sections"]["resources"]["tax"], 2);
    assert_eq!(all["sections"]["resources/town"], json!({"till": 1021}));
    assert_eq!(all["sections"]["events"]["paid"], json!([1, 20, 300]));
    let bo = all["entities"].as_array().unwrap().iter().find(|it| it["id"] == "1v1").unwrap();
    assert_eq!(bo["components"]["shoal:child-of"][0]["target"], "0v1");
    assert_eq!(all["raw"], json!([]));
}

#[test]
fn show_gives_the_names_entities_and_bytes_of_format_1() {
    let folder = Folder::new();
    let all = folder.json(&["show", &fixture("format-1-zstd.shoal")]);
    assert_eq!((&all["format"], all["entities"].as_array().unwrap().len()), (&json!(1), 100));
    let names = folder.json(&["show", &fixture("format-1.shoal"), "--type", "name"]);
    assert_eq!(names["entities"][0]["raw"], json!(["name"]));
    assert_eq!(names["raw"][0]["entities"], json!([names["entities"][0]["id"]]));
    assert_eq!(names["raw"][0]["bytes"], "03416461");
}

#[test]
fn diff_names_each_entity_and_field() {
    let (folder, (mut store, [ada, bo])) = (Folder::new(), party());
    folder.save("a", &store);
    // Its maps come in another order.
    folder.save("same", &party().0);
    assert_eq!(folder.run(&["diff", "a", "same"]), (0, "".into(), "".into()));

    let changed = store.get_mut::<Hero>(ada).unwrap();
    changed.bag[1] = Item::Gold(u64::MAX - 1);
    changed.bag.push(Item::Rope);
    changed.ranks.remove(&3);
    store.spawn(Aim(ada));
    store.despawn(bo).unwrap();
    folder.save("b", &store);
    let expected = r#"~ 0v1 hero.bag[1].Gold: 18446744073709551615 -> 18446744073709551614
+ 0v1 hero.bag[2]: "Rope"
- 0v1 hero.ranks.3: 3
- 1v1
+ 2v1
+ 2v1 aim\u{1b}[2J: "0v1"
"#;
    assert_eq!(folder.run(&["diff", "a", "b"]), (1, expected.into(), "".into()));
}

#[test]
fn diff_compares_types_with_no_shape_as_a_whole() {
    let [plain, packed, other] =
        ["", "-zstd", "-mid-game"].map(|it| fixture(&format!("format-1{it}.shoal")));
    assert_eq!(Folder::new().run(&["diff", &plain, &packed]).0, 0);
    let (code, out, _) = Folder::new().run(&["diff", &plain, &other]);
    assert!(code == 1 && out.contains("- resources score: (not shown)\n"), "{out}");
}

#[test]
fn a_bad_file_gets_one_line_and_no_output() {
    let folder = Folder::new();
    let whole = fs::read(folder.save("whole", &party().0)).unwrap();
    let mut flipped = whole.clone();
    flipped[30] ^= 1;
    for (name, bytes) in [("cut", &whole[..40]), ("flipped", &flipped), ("foreign", b"\x89PNG")] {
        fs::write(folder.0.path().join(name), bytes).unwrap();
    }
    let cases = [
        (&["cut"][..], "cut short", 1),
        (&["flipped"], "fails its checksum", 1),
        (&["foreign"], "not a Shoal save", 1),
        (&["none"], "shoal: none: ", 2),
        (&["."], "shoal: .: ", 2),
        (&["whole", "--max-bytes=10"], "raise `--max-bytes`", 2),
    ];
    for (arguments, cause, verdict) in cases {
        for (command, expected) in [("info", 2), ("show", 2), ("diff", 2), ("check", verdict)] {
            let other = if command == "diff" { &["whole"][..] } else { &[] };
            let (code, out, err) = folder.run(&[&[command], arguments, other].concat());
            assert_eq!((code, &*out, err.lines().count()), (expected, "", 1), "{command}: {err}");
            assert!(err.contains(cause), "{command}: {err}");
        }
    }
}

#[test]
fn check_goes_through_every_file() {
    let folder = Folder::new();
    folder.save("a", &party().0);
    fs::write(folder.0.path().join("empty"), "").unwrap();
    let (code, out, _) = folder.run(&["check", "a", &fixture("format-1-mid-game.patch")]);
    assert!(code == 0 && out.starts_with("a: a whole save of format 2, with 2 entities\n"));
    assert!(out.ends_with(": a whole patch\n"));
    let (code, out, err) = folder.run(&["check", "empty", "a"]);
    assert_eq!((code, out.lines().count(), err.lines().count()), (1, 1, 1));
}

#[test]
fn a_save_can_come_from_a_pipe_and_a_closed_pipe_is_no_error() {
    let (folder, mut store) = (Folder::new(), Store::new());
    store.spawn_batch((0..5000).map(|_| hero("Cy", Vec::new())), &mut Vec::new());
    let file = fs::read(folder.save("many", &store)).unwrap();
    let mut command = folder.command(&["show", "-"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&file).unwrap();
    let mut start = [0; 13];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (&start, output.status.code(), &*output.stderr),
        (b"{\"format\": 2,", Some(0), &b""[..])
    );
}
