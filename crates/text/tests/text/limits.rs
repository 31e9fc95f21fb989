//! Levels that hold too much.

use serde::{Deserialize, Serialize};
use shoal_macros::Component;
use shoal_reg::Register;
use shoal_text::{Format, Loader, TextErrorKind, TextLimits, Writer};

use crate::game;

#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Tree(Vec<Tree>);

#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Data(serde_json::Value);

/// Reads the first of `files`, and gives the message of the limit that it passes.
fn refusal(files: Vec<(String, String)>, limits: TextLimits) -> Option<String> {
    let (mut world, first) = (game::world(), files[0].0.clone());
    world.register::<(Tree, Data)>();
    let error = Loader::from_memory(files).limits(limits).read(&mut world, first).err()?;
    assert_eq!(error.kind(), TextErrorKind::Limit, "{error}");
    Some(error.message().into())
}

/// A level of one prefab, each of whose `depth` levels places the next `width` times.
fn nested(depth: usize, width: usize, leaf: &str) -> Vec<(String, String)> {
    let placing = |next: usize| format!("(prefab: \"{next}.ron\"),");
    let prefabs = (0..depth).map(|at| {
        (format!("{at}.ron"), format!("(children: [{}])", placing(at + 1).repeat(width)))
    });
    let level = ("level.ron".into(), format!("(entities: [{}])", placing(0)));
    [level].into_iter().chain(prefabs).chain([(format!("{depth}.ron"), leaf.into())]).collect()
}

#[test]
fn each_limit_allows_just_what_it_says() {
    let files = || nested(2, 3, "()");
    let bytes = files().iter().map(|file| file.1.len() as u64).sum();
    let enough = TextLimits::new().entities(13).files(4).bytes(bytes);
    assert_eq!(refusal(files(), enough), None);
    for (limits, named) in [
        (enough.entities(12), "TextLimits::entities"),
        (enough.files(3), "TextLimits::files"),
        (enough.bytes(bytes - 1), "TextLimits::bytes"),
        (enough.values(50), "TextLimits::values"),
    ] {
        assert!(refusal(files(), limits).unwrap().contains(named));
    }
}

#[test]
fn prefabs_that_multiply_are_refused_before_they_expand() {
    assert!(refusal(nested(20, 10, "()"), TextLimits::new()).unwrap().contains("entities"));
    let heavy = format!("(components: {{\"Name\": \"{}\"}})", "x".repeat(100_000));
    assert!(refusal(nested(5, 10, &heavy), TextLimits::new()).unwrap().contains("values"));
    assert!(refusal(nested(40, 1, "()"), TextLimits::new()).unwrap().contains("deep"));
}

#[test]
fn deep_nesting_is_refused_in_both_formats() {
    for (name, start, again) in [
        ("a.ron", "(entities: [", "(children: ["),
        ("a.json", r#"{"entities": ["#, r#"{"children": ["#),
        ("a.ron", r#"(entities: [(components: {"Tree": "#, "(["),
        ("a.json", r#"{"entities": [{"components": {"Tree": "#, "["),
        ("a.ron", r#"(entities: [(components: {"Data": ("#, "Some("),
        ("a.json", r#"{"entities": [{"components": {"Data": "#, "["),
    ] {
        let files = vec![(name.into(), start.to_owned() + &again.repeat(100_000))];
        assert!(refusal(files, TextLimits::new()).unwrap().contains("deep"));
    }
}

#[test]
fn whatever_depth_is_written_can_be_read() {
    for format in [Format::Ron, Format::Json] {
        let is_written = |&depth: &usize| {
            let mut world = game::world();
            world.spawn((0..depth).fold(Tree(Vec::new()), |inner, _| Tree(vec![inner])));
            let Ok(text) = Writer::world(&world).write(format) else { return false };
            assert_eq!(refusal(vec![(format!("a.{format:?}"), text)], TextLimits::new()), None);
            true
        };
        assert_eq!((28..36).filter(is_written).max(), Some(31));
    }
}
