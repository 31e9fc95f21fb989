//! A patch is refused if it would leave a world that a load would refuse.

use shoal_ecs::prelude::*;
use shoal_ecs::{Patch, SaveError};

use crate::forge::{self, change};
use crate::game::{self, Score, bytes};
use crate::patches::plain;

fn apply(
    world: &mut World,
    slots: u32,
    despawned: &[(u32, u32)],
    dropped: &[[&str; 2]],
    changes: &[u8],
) -> Result<(), SaveError> {
    let (before, model) = (bytes(world), plain(&world.patch_since(&world.snapshot().unwrap())?));
    let patch = Patch::from_bytes(&forge::patch(&model, slots, despawned, dropped, changes))?;
    world.apply_patch(&patch).inspect_err(|_| assert!(bytes(world) == before))?;
    assert_eq!(game::loaded(&bytes(world)).checksum()?, world.checksum()?);
    Ok(())
}

#[track_caller]
fn refused(result: Result<(), SaveError>, cause: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn links_that_break_their_rules_are_refused() {
    let mut world = game::world();
    let [a, b, c] = [(); 3].map(|()| world.spawn(()));
    world.set_parent(b, a).unwrap();
    let parents = |child, parents: &[u8]| {
        let links = parents.iter().flat_map(|&parent| [parent, 1, 0, 0]);
        let value: Vec<u8> = [parents.len() as u8].into_iter().chain(links).collect();
        change("shoal:child-of", &[], &[(child, 1)], &value)
    };
    refused(apply(&mut world, 3, &[], &[], &parents(0, &[1])), "cycle");
    refused(apply(&mut world, 3, &[], &[], &parents(2, &[0, 1])), "too many");
    refused(apply(&mut world, 3, &[], &[], &parents(2, &[9])), "9v1");
    refused(apply(&mut world, 3, &[(0, 1)], &[], &[]), "0v1");

    // The link that would close the cycle is replaced, and then goes with its target.
    apply(&mut world, 3, &[], &[], &[parents(0, &[1]), parents(1, &[2])].concat()).unwrap();
    assert!(world.ancestors(a).eq([b, c]));
    apply(&mut world, 3, &[(2, 1)], &[], &change("shoal:child-of", &[(1, 1)], &[], &[])).unwrap();
    assert!(world.ancestors(a).eq([b]));
}

#[test]
fn what_would_be_in_two_scenes_or_an_unlisted_one_is_refused() {
    let mut app = App::new();
    app.define_scene("room", |_| {});
    for path in ["a", "b"] {
        app.load_scene(path, "room").unwrap();
    }
    let world = app.world_mut();
    let hero = world.spawn(());
    let join = |path: &str| change(&format!("shoal:scene:{path}"), &[], &[(0, 1)], &[]);
    let leave = |path: &str| change(&format!("shoal:scene:{path}"), &[(0, 1)], &[], &[]);
    let table = [["resources", "shoal:scenes"]];
    world.remove_resource::<Time>();

    refused(apply(world, 1, &[], &[], &join("c")), "scenes");
    refused(apply(world, 1, &[], &[], &[join("a"), join("b")].concat()), "scenes");
    apply(world, 1, &[], &[], &join("a")).unwrap();
    refused(apply(world, 1, &[], &[], &join("b")), "scenes");
    refused(apply(world, 1, &[], &table, &[]), "scenes");
    apply(world, 1, &[], &[], &[leave("a"), join("b")].concat()).unwrap();
    assert_eq!(world.scene_of(hero), Some("b"));

    world.insert_scene_resource("a", Score(1)).unwrap();
    refused(apply(world, 1, &[], &table, &leave("b")), "scenes");
    apply(world, 1, &[], &[table[0], ["resources/a", "score"]], &leave("b")).unwrap();
}

#[test]
fn slots_cannot_go_missing() {
    let mut world = game::world();
    world.spawn_batch(vec![(); 70_000]);
    world.clear();
    refused(apply(&mut world, 70_000, &[], &[], &[]), "more entity slots");
}

#[test]
fn an_entry_of_an_unknown_section_does_not_drop_a_resource() {
    let mut world = game::world();
    world.insert_resource(Score(1));
    refused(apply(&mut world, 0, &[], &[["trophies", "score"]], &[]), "`trophies`");
}
