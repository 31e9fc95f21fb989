//! Files on disk, as people save them.

use std::fs;
use std::path::Path;

use shoal_reg::World;
use shoal_text::{LevelInstance, Loader, TextError, TextErrorKind};

use crate::game::{self, Married, Owes, Rules, shown};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/text/fixtures");

fn load(root: impl AsRef<Path>, name: &str) -> Result<(World, LevelInstance), TextError> {
    let mut world = game::world();
    let level = Loader::new(root.as_ref()).read(&mut world, name)?;
    level.spawn(&mut world).map(|instance| (world, instance))
}

#[test]
fn files_of_version_1_keep_their_meaning() {
    for name in ["version-1.ron", "version-1.json"] {
        let (world, level) = load(FIXTURES, name).unwrap();
        let [chief, axe, smith, dog] = level.entities()[..] else { panic!("there are four") };
        assert_eq!(
            [chief, axe, smith, dog].map(|it| shown(&world, it)),
            [
                "Body (mass: 80.0, drag: 0.1), Boss (), Hp (now: 4, max: 30), \
                 Plan Walk(speed: 2.0, to: Some(1v1)), Pos [1.0, -2.5]",
                "Name \"cleaver\", Plan Guard(0v1)",
                "Bag (slots: [1, 2], prices: {\"iron ore\": 3}, note: \"Süß\\nand sour\", \
                 purse: (gold: 0, silver: 0)), mod.mana (now: 5.0, source: Some(PLACEHOLDER))",
                "Disabled (), Plan Guard(2v1)",
            ]
        );
        assert_eq!([axe, dog].map(|it| world.parent(it)), [Some(chief), Some(smith)]);
        assert_eq!(world.links::<Owes>().get(chief, smith), Some(&Owes(7)));
        assert_eq!(world.links::<Married>().target(smith), Some(chief));
        assert_eq!(world.resource::<Rules>(), &Rules { lives: 3, start: Some(chief) });
    }
}

#[test]
fn every_way_of_saving_gives_one_checksum() {
    fn utf_16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    }
    let forms: [(&str, fn(&str) -> Vec<u8>); 8] = [
        ("as it is", |text| text.into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("a byte order mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16, little-endian", |text| utf_16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16, big-endian", |text| utf_16(text, u16::to_be_bytes)),
        ("tabs", |text| text.replace("    ", "\t").into()),
        ("blank lines", |text| format!("\n\n{}\n", text.replace(",\n", ", \n\n")).into()),
        ("whole numbers", |text| text.replace(".0", "").into()),
    ];
    let expected = load(FIXTURES, "version-1.ron").unwrap().0.checksum().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let checksum = |name| load(&folder, name).unwrap().0.checksum().unwrap();
    for (form, save) in forms {
        for file in fs::read_dir(FIXTURES).unwrap().map(Result::unwrap) {
            let text = fs::read_to_string(file.path()).unwrap().replace("\r\n", "\n");
            fs::write(folder.path().join(file.file_name()), save(&text)).unwrap();
        }
        assert_eq!(["version-1.ron", "version-1.json"].map(checksum), [expected; 2], "{form}");
    }

    let text = fs::read_to_string(Path::new(FIXTURES).join("version-1.ron")).unwrap();
    let commented = text.replace(",\n", ", // why\n").replace("[1, 2]", "[1, /* or 3 */ 2,]");
    fs::write(folder.path().join("LOUD.RON"), format!("// A camp.\n{commented}// The end."))
        .unwrap();
    assert_eq!(checksum("LOUD.RON"), expected);
}

#[test]
fn text_in_another_encoding_is_refused_at_its_place() {
    let loader = Loader::from_memory([("a.ron", &b"(entities: [\n(label: \"caf\xe9\")])"[..])]);
    let error = loader.read(&mut game::world(), "a.ron").unwrap_err();
    assert!(error.to_string().starts_with("a.ron:2:13: expected UTF-8"), "{error}");
}

#[test]
fn names_are_relative_to_their_file_and_stay_within_the_root() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("root");
    ["levels", "things"].iter().for_each(|it| fs::create_dir_all(root.join(it)).unwrap());
    fs::write(outer.path().join("outside.ron"), "()").unwrap();
    fs::write(root.join("things/base.ron"), r#"(components: { "Boss": () })"#).unwrap();
    fs::write(root.join("things/orc.ron"), r#"(extends: "./base.ron")"#).unwrap();
    let place = |prefab: &str| {
        fs::write(root.join("levels/one.ron"), format!("(entities: [(prefab: {prefab:?})])"))
            .unwrap();
        load(&root, "levels/one.ron").map(|(world, level)| shown(&world, level.entities()[0]))
    };
    assert_eq!(place("../things/orc.ron").unwrap(), "Boss ()");
    assert_eq!(place("..\\things\\orc.ron").unwrap(), "Boss ()");

    let absolute = outer.path().join("outside.ron");
    let mut refused = vec![
        ("../../outside.ron", "outside the loader's root"),
        (absolute.to_str().unwrap(), "must be relative"),
        ("orc.ron", "cannot open"),
        ("../things", "`.ron` or `.json`"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, root.join("levels/link.ron")).unwrap();
        refused.push(("link.ron", "outside the loader's root"));
    }
    for (prefab, reason) in refused {
        let error = place(prefab).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
        assert_eq!((error.kind(), error.position()), (TextErrorKind::File, Some((1, 22))));
        assert_eq!(error.file(), Some(&*root.join("levels/one.ron")));
    }
}
