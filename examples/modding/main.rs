//! A rhai script adds components to a game that was compiled without them, and drives them. They
//! rewind, hash and save like the game's own.
//!
//! ```sh
//! cargo run --example modding
//! cargo run --example modding -- my-mod.rhai
//! ```

mod script;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde::{Deserialize, Serialize};
use shoal_ecs::game::Name;
use shoal_ecs::prelude::*;
use shoal_reflect::Types;

use crate::script::Mod;

const POISON: &str = include_str!("poison.rhai");

/// Plays a few steps of a game with a mod, then rewinds it and saves it.
#[derive(Parser)]
struct Options {
    /// A script with the functions `load`, `start` and `step` [default: the built-in `poison.rhai`].
    script: Option<PathBuf>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Hp {
    now: u32,
    max: u32,
}

fn main() -> Result<()> {
    let source = match Options::parse().script {
        Some(path) => std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", path.display()))?,
        None => POISON.into(),
    };
    // rhai takes a byte order mark for a stray character.
    play(source.trim_start_matches('\u{feff}')).map(drop)
}

/// A world that knows the game's types and the mod's, as one must before it loads a save.
fn modded_world(script: &Mod) -> Result<World> {
    let mut world = World::new();
    world.register::<(Name, Hp)>();
    script.call("load", &mut world)?;
    Ok(world)
}

/// Gives the save of the game's end.
fn play(source: &str) -> Result<Vec<u8>> {
    let script = Mod::compile(source)?;
    let mut world = modded_world(&script)?;
    for (name, max) in [("snake", 3), ("knight", 20), ("squire", 8)] {
        world.spawn((Name::new(name), Hp { now: max, max }));
    }
    script.call("start", &mut world)?;

    let start = world.snapshot()?;
    let steps = |world: &mut World| (0..5).try_for_each(|_| script.call("step", world));
    steps(&mut world)?;
    describe(&world)?.iter().for_each(|line| println!("{line}"));

    let fingerprint = world.fingerprint()?;
    world.restore(&start)?;
    steps(&mut world)?;
    ensure!(world.fingerprint()? == fingerprint, "the replay differs");
    println!("a replay gives the same fingerprint, {fingerprint:016x}");

    let (mut save, mut loaded) = (Vec::new(), modded_world(&script)?);
    world.save(&mut save)?;
    loaded.load(&save[..])?;
    ensure!(loaded.fingerprint()? == fingerprint, "the loaded game differs");
    println!("so does a save of {} bytes", save.len());
    Ok(save)
}

/// A line for each entity, in the order of their handles.
fn describe(world: &World) -> Result<Vec<String>> {
    let (types, mut all) = (Types::of(world), Vec::from_iter(world.query::<Entity>().iter()));
    all.sort();
    let line = |entity| {
        let mut line = format!("{entity}:");
        for component in types.components_of(world, entity)? {
            line += &format!(" {}={}", component.name(), component.get(world, entity, "")?);
        }
        Ok(line)
    };
    all.into_iter().map(line).collect()
}

#[test]
fn a_save_loads_after_the_mod_has_gained_a_field() {
    let later = POISON.replace(r#"["steps","#, r#"["deadly", "bool", true], ["steps","#);
    let mut world = modded_world(&Mod::compile(&later).unwrap()).unwrap();
    world.load(&play(POISON).unwrap()[..]).unwrap();
    assert_eq!(
        describe(&world).unwrap()[1],
        r#"1v1: Hp=(now: 12, max: 20) Name="knight" Poison=(damage: 2, deadly: true, steps: 2, source: Some(0v1))"#
    );
}

#[test]
fn a_mistake_in_a_script_is_explained() {
    let error =
        play(&POISON.replace("\"Poison.steps\"", "\"Poison.step\"")).unwrap_err().to_string();
    assert!(error.contains("did you mean `steps`?") && error.contains("line"), "{error}");
}
