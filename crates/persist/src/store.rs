//! Saving and loading a store that is in no world.

use std::io::{Read, Write};

use shoal_ent::Store;
use shoal_ids::EntityMap;

use crate::kept::prepare_to_keep;
use crate::loader::Loader;
use crate::read::Archive;
use crate::sections::Sections;
use crate::timeline::Timeline;
use crate::write::{Scope, write_save};
use crate::{LoadOptions, LoadReport, Migrations, SaveError, SaveOptions, SaveReport};

/// Writes the entities, the id pool and the components that opt in. If it fails, `output` holds no
/// valid save.
pub fn save(
    store: &Store,
    mut output: impl Write,
    options: &SaveOptions,
) -> Result<SaveReport, SaveError> {
    let (timeline, sections) = (Timeline::default(), Sections::default());
    write_save(&mut output, &store.contents(), Scope::Whole(&timeline), &sections, options)
}

/// Replaces the store's contents with a save's, and empties its journal. If it fails, nothing has
/// changed.
///
/// The types must be registered. What a world saves besides entities counts as unknown.
pub fn load(
    store: &mut Store,
    mut input: impl Read,
    migrations: &Migrations,
    options: &LoadOptions,
) -> Result<LoadReport, SaveError> {
    prepare_to_keep(store, options);
    let mut loader = Loader::new(store.registry(), migrations, options)?;
    let archive = Archive::read(&mut input, &mut loader)?;
    archive.sections().iter().try_for_each(|(section, _)| loader.unknown(section))?;
    let report = loader.finish();
    archive.load(store).map(|()| report)
}

/// Adds a save's entities under new ids, and ignores all else in it. If it fails, nothing has
/// changed.
///
/// A stored handle follows its entity, or becomes the placeholder if that is not in the save.
pub fn import(
    store: &mut Store,
    mut input: impl Read,
    migrations: &Migrations,
    options: &LoadOptions,
) -> Result<(EntityMap, LoadReport), SaveError> {
    prepare_to_keep(store, options);
    let mut loader = Loader::new(store.registry(), migrations, options)?;
    let archive = Archive::read(&mut input, &mut loader)?;
    let report = loader.finish();
    archive.import(store).map(|ids| (ids, report))
}

/// Hashes the live ids and their saved values, the same on every platform and in every row order.
/// It is no defence against deliberate collisions.
pub fn checksum(store: &Store) -> Result<u64, SaveError> {
    let (contents, sections) = (store.contents(), Sections::for_comparison());
    crate::checksum::hash_values(contents.registry, contents.rows(), &sections, &Default::default())
}
