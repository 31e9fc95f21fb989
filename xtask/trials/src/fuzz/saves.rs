//! The targets that read files. A refusal must change nothing, and what is accepted must work.

use std::cell::Cell;
use std::time::Duration;

use shoal_ecs::prelude::*;
use shoal_ecs::{Limits, LoadOptions, Patch, SaveOptions, SaveSummary};

use super::file;
use super::town::{check, other_build, town};

pub(super) const LIMITS: Limits = Limits::new().bytes(1 << 20).entities(1 << 12);
const TICK: Duration = Duration::from_millis(20);

/// The ways to read a save.
const LOAD: u8 = 0;
const IMPORT: u8 = 1;
const IMPORT_SCENE: u8 = 2;
/// Added to a way, it keeps unknown types.
const KEEP: u8 = 8;

thread_local! {
    /// The app and its save, kept for as long as inputs are refused, which most are.
    static UNTOUCHED: Cell<Option<(App, Vec<u8>)>> = const { Cell::new(None) };
}

/// The first byte picks the way to read, and the options.
pub(super) fn load(input: &[u8]) -> bool {
    let Some((&way, input)) = input.split_first() else { return false };
    let (file, options) = (&file::build(b"SHOALSAV", input)[..], options(way));
    match way % 4 {
        LOAD => accepts(|world| world.load_with(file, &options).is_ok()),
        IMPORT => accepts(|world| world.import_with(file, &options).is_ok()),
        // This call takes no limits, so the summary applies them.
        IMPORT_SCENE => {
            SaveSummary::read(file, LIMITS).is_ok()
                && accepts(|world| world.import_scene("a/new", file).is_ok())
        }
        _ => SaveSummary::read(file, LIMITS).is_ok(),
    }
}

/// The first byte picks the options.
pub(super) fn patch(input: &[u8]) -> bool {
    let Some((&way, input)) = input.split_first() else { return false };
    Patch::read(&file::build(b"SHOALPAT", input)[..], LIMITS)
        .is_ok_and(|patch| accepts(|world| world.apply_patch_with(&patch, &options(way)).is_ok()))
}

fn options(way: u8) -> LoadOptions {
    let options = LoadOptions::new().limits(LIMITS);
    let choices = [
        (4, LoadOptions::skip_unknown as fn(_) -> _),
        (KEEP, LoadOptions::keep_unknown),
        (16, LoadOptions::drop_unmatched_fields),
    ];
    choices
        .iter()
        .fold(options, |options, (bit, set)| if way & bit == 0 { options } else { set(options) })
}

fn accepts(change: impl FnOnce(&mut World) -> bool) -> bool {
    let (mut app, before) = UNTOUCHED.take().unwrap_or_else(|| {
        let app = base();
        let before = save(app.world());
        (app, before)
    });
    let accepted = change(app.world_mut());
    if accepted {
        exercise(app);
    } else {
        assert!(save(app.world()) == before, "a refused input changed the world");
        UNTOUCHED.set(Some((app, before)));
    }
    accepted
}

/// The world must survive a save and load, a tick, a `reset` and a rollback.
fn exercise(mut app: App) {
    check(app.world());
    let (snapshot, checksum) = (app.world().snapshot().unwrap(), app.world().checksum().unwrap());
    let file = save(app.world());
    // A file may name a scene that has no definition, or lack a resource.
    _ = app.tick(TICK);
    check(app.world());
    app.reset();
    assert!(app.world().is_empty());

    let world = app.world_mut();
    if checksum.is_multiple_of(2) {
        world.restore(&snapshot).unwrap();
    } else {
        world.load_with(&file[..], &LoadOptions::new().keep_unknown()).unwrap();
    }
    assert_eq!(world.checksum().unwrap(), checksum);
}

pub(super) fn save(world: &World) -> Vec<u8> {
    let mut file = Vec::new();
    world.save_with(&mut file, &SaveOptions::new().uncompressed()).unwrap();
    file
}

/// The world that inputs are applied to.
pub(super) fn base() -> App {
    let mut app = town();
    app.load_scene("a", "inn").unwrap();
    app.step().unwrap();
    app
}

/// Each stage of a short life, in which scenes come and go and entities die.
fn story(mut visit: impl FnMut(&World, &Snapshot)) {
    let mut app = base();
    let start = app.world().snapshot().unwrap();
    visit(app.world(), &start);
    app.step().unwrap();
    visit(app.world(), &start);
    app.load_scene("a/b", "inn").unwrap();
    app.world_mut().pause_scene("a/b").unwrap();
    app.step().unwrap();
    visit(app.world(), &start);
    app.world_mut().unload_scene("a").unwrap();
    visit(app.world(), &start);
}

pub(super) fn saves() -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    story(|world, _| {
        let [mut whole, mut part, mut scene] = [const { Vec::new() }; 3];
        let some: Vec<_> = world.query::<Entity>().iter().skip(1).collect();
        world.save(&mut whole).unwrap();
        world.save_entities(&some, &mut part, &SaveOptions::new()).unwrap();
        all.extend(seeds(LOAD, &whole).into_iter().chain(seeds(IMPORT, &part)));
        if world.scenes().get("a").is_some() {
            world.save_scene("a", &mut scene).unwrap();
            all.extend(seeds(IMPORT_SCENE, &scene));
        }
    });
    let mut other = Vec::new();
    other_build().save(&mut other).unwrap();
    all.extend([LOAD, IMPORT].into_iter().flat_map(|way| seeds(way | KEEP, &other)));
    all
}

pub(super) fn patches() -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    story(|world, start| {
        all.extend(seeds(0, &world.patch_since(start).unwrap().to_bytes().unwrap()));
    });
    all
}

fn seeds(way: u8, file: &[u8]) -> [Vec<u8>; 4] {
    file::inputs(file).map(|input| [&[way], &input[..]].concat())
}
