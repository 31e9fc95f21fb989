//! A quick hash of all that decides a simulation's future: values, visiting order and ids to come.
//!
//! Each page is encoded and hashed whole, and the pages' hashes are chained in visiting order.

use std::any::Any;
use std::collections::HashSet;

use shoal_comp::{Describe, Descriptor, Registry, StorageKind};
use shoal_ent::{ColumnView, PagedContents, TableView};
use shoal_ids::Entity;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::SaveError;
use crate::checksum::hash_sections;
use crate::codec::{AnyValue, Codec};
use crate::encode::Encoder;
use crate::page_hashes::{PageHashes, Pass, Purpose};
use crate::sections::Sections;

/// Hashes `contents` and `sections`, which are [for comparison](Sections::for_comparison). The
/// caller has checked that no two types share a save name.
///
/// The names of unsaved types are never hashed, since they may differ between compilers.
pub fn fingerprint(
    contents: &PagedContents<'_>,
    sections: &Sections,
    hashes: &PageHashes,
) -> Result<u64, SaveError> {
    let mut chain =
        Chain { pass: hashes.start(Purpose::Fingerprint), hash: hash_sections(sections) };
    chain.add(contents.slots.into());
    for &(identity, free) in &contents.free_pages {
        chain.add_ids(identity, free)?;
    }
    for ids in [contents.free_rest, contents.reserved] {
        let hash = hash_ids(ids, &mut chain.pass.encoder);
        chain.add(hash);
    }
    let is_saved = |column: &ColumnView<'_>| column.descriptor().save_name().is_some();
    let sets = contents.sparse_sets.iter().flat_map(|set| &set.chunks);
    let sets = sets.filter(|chunk| chunk.columns.iter().any(is_saved));
    for chunk in contents.tables.iter().flat_map(|table| &table.chunks).chain(sets) {
        chain.add_ids(chunk.identify(), chunk.entities)?;
        for column in &chunk.columns {
            chain.add_column(column, chunk.entities.len())?;
        }
    }
    chain.pass.finish();
    Ok(chain.hash)
}

struct Chain<'a> {
    pass: Pass<'a>,
    hash: u64,
}

impl Chain<'_> {
    fn add(&mut self, hash: u64) {
        self.hash = xxh3_64_with_seed(&hash.to_le_bytes(), self.hash);
    }

    fn add_ids(&mut self, identity: u64, ids: &[Entity]) -> Result<(), SaveError> {
        self.pass.page(identity, |encoder| Ok(hash_ids(ids, encoder))).map(|hash| self.add(hash))
    }

    fn add_column(&mut self, column: &ColumnView<'_>, rows: usize) -> Result<(), SaveError> {
        let Some(codec) = Codec::of(column.descriptor())? else { return Ok(()) };
        let name = column.descriptor().name();
        let hash = self.pass.page(column.identify(), |encoder| {
            codec.encode_to_hash(column, 0..rows, encoder)?;
            Ok(xxh3_64_with_seed(name.as_bytes(), xxh3_64(&encoder.bytes)))
        });
        hash.map(|hash| self.add(hash))
    }
}

fn hash_ids(ids: &[Entity], encoder: &mut Encoder) -> u64 {
    encoder.bytes.clear();
    let bytes = &mut encoder.bytes.room(ids.len() * 8)[..ids.len() * 8];
    for (to, id) in bytes.as_chunks_mut().0.iter_mut().zip(ids) {
        *to = id.to_bits().to_le_bytes();
    }
    xxh3_64(bytes)
}

/// Fails, naming the type, if anything that a simulation can read is hidden from a fingerprint.
/// `resources` are those that have a value and are not transient.
pub fn check_all_saved<'a>(
    registry: &'a Registry,
    rows: [&'a [TableView<'a>]; 2],
    resources: impl Iterator<Item = &'a Descriptor>,
) -> Result<(), SaveError> {
    let mut names = HashSet::new();
    let components = registry.iter().map(|(_, descriptor)| descriptor);
    let mut simulated =
        components.filter(|descriptor| descriptor.storage() != StorageKind::Transient);
    if let Some(second) = simulated.find(|descriptor| !names.insert(descriptor.type_name())) {
        return Err(SaveError::SameTypeName { name: second.type_name().into() });
    }
    let stored = rows.into_iter().flatten().flat_map(|table| &table.components);
    let mut types = stored.map(|&id| registry.descriptor(id)).chain(resources);
    match types.find(|descriptor| descriptor.save_name().is_none()) {
        Some(unsaved) => Err(SaveError::NotSaved { name: unsaved.type_name().into() }),
        None => Ok(()),
    }
}

/// Takes from a resource the part that the simulation depends on.
struct SimulatedPart(Box<dyn Fn(&dyn Any) -> Option<AnyValue> + Send + Sync>);

/// Has fingerprints cover `part` of a resource's value, in place of all of it.
pub fn fingerprint_only<T: Send + Sync + 'static>(
    describe: Describe<T>,
    part: fn(&T) -> T,
) -> Describe<T> {
    describe.with_slot(SimulatedPart(Box::new(move |value| {
        Some(Box::new(part(value.downcast_ref()?)))
    })))
}

/// What a fingerprint covers of a resource, if that is not the whole `value`.
pub fn fingerprinted_part(descriptor: &Descriptor, value: &dyn Any) -> Option<AnyValue> {
    descriptor.slot::<SimulatedPart>().and_then(|part| part.0(value))
}
