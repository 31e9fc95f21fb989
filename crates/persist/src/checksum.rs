//! A hash of saved state that neither order nor platform affects.
//!
//! Each fact (a live id, one entity's value, a resource) has a hash of its own. The checksum is
//! their sum, in which order cannot show, and in which a page's share can be kept.

use shoal_comp::Registry;
use shoal_ent::{ColumnView, Contents, TableView};
use shoal_ids::Entity;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::SaveError;
use crate::codec::{Codec, check_names};
use crate::encode::Encoder;
use crate::page_hashes::{PageHashes, Purpose};
use crate::sections::Sections;

/// Hashes the live ids, their saved values, and `sections`, which are
/// [for comparison](Sections::for_comparison).
pub fn hash_values(
    registry: &Registry,
    [tables, sparse_sets]: [&[TableView<'_>]; 2],
    sections: &Sections,
    hashes: &PageHashes,
) -> Result<u64, SaveError> {
    check_names(registry.iter().map(|(_, descriptor)| descriptor))?;
    let (mut pass, mut sum) = (hashes.start(Purpose::Checksum), hash_sections(sections));
    for chunk in tables.iter().flat_map(|table| &table.chunks) {
        let ids = chunk.entities.iter().map(|&entity| hash_entity(entity, 0));
        sum =
            sum.wrapping_add(pass.page(chunk.identify(), |_| Ok(ids.fold(0, u64::wrapping_add)))?);
    }
    for chunk in tables.iter().chain(sparse_sets).flat_map(|table| &table.chunks) {
        for column in &chunk.columns {
            let Some(codec) = Codec::of(column.descriptor())? else { continue };
            let hash = |encoder: &mut Encoder| hash_column(column, chunk.entities, codec, encoder);
            // A type that is not `Copy` may be written through `&T`, which leaves its identity.
            sum = sum.wrapping_add(match column.descriptor().is_copy() {
                true => pass.page(column.identify(), hash)?,
                false => hash(&mut pass.encoder)?,
            });
        }
    }
    pass.finish();
    Ok(sum)
}

/// The checksum with the id pool mixed in, since a patch edits that too.
pub(crate) fn state(
    contents: &Contents<'_>,
    sections: &Sections,
    hashes: &PageHashes,
) -> Result<u64, SaveError> {
    let (pool, values) =
        (contents.id_pool, hash_values(contents.registry, contents.rows(), sections, hashes)?);
    let seed = xxh3_64_with_seed(&pool.slots().to_le_bytes(), values);
    Ok(pool.free_list().iter().fold(seed, |seed, &entity| hash_entity(entity, seed)))
}

pub(crate) fn hash_sections(sections: &Sections) -> u64 {
    let entries = sections.iter().map(|(section, entry)| {
        let seed = xxh3_64_with_seed(entry.name.as_bytes(), xxh3_64(section.as_bytes()));
        xxh3_64_with_seed(&entry.bytes, seed)
    });
    entries.fold(0, u64::wrapping_add)
}

fn hash_column(
    column: &ColumnView<'_>,
    entities: &[Entity],
    codec: &Codec,
    encoder: &mut Encoder,
) -> Result<u64, SaveError> {
    let name = column.descriptor().name();
    // Two loops, since reading bytes straight after they are written stalls the processor.
    let mut ends = Vec::with_capacity(entities.len() + 1);
    ends.push(0);
    encoder.bytes.clear();
    for row in 0..entities.len() {
        codec.encode_to_hash(column, row..row + 1, encoder)?;
        ends.push(encoder.bytes.len());
    }
    let seed = xxh3_64(name.as_bytes());
    let values = ends.windows(2).zip(entities).map(|(at, &entity)| {
        xxh3_64_with_seed(&encoder.bytes[at[0]..at[1]], hash_entity(entity, seed))
    });
    Ok(values.fold(0, u64::wrapping_add))
}

#[inline]
fn hash_entity(entity: Entity, seed: u64) -> u64 {
    xxh3_64_with_seed(&entity.to_bits().to_le_bytes(), seed)
}
