//! A hash of saved state that neither order nor platform affects.

use shoal_ent::Contents;
use shoal_ids::Entity;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::codec::{Codec, check_names};
use crate::encode::Encoder;
use crate::sections::Sections;
use crate::{Limits, SaveError};

/// Hashes the live ids, their saved values, and `sections`, which are
/// [for comparison](Sections::for_comparison).
pub fn hash_values(contents: &Contents<'_>, sections: &Sections) -> Result<u64, SaveError> {
    check_names(contents.registry.iter().map(|(_, descriptor)| descriptor))?;
    // One hash for each fact, and their sum, in which order cannot show.
    let mut sum = 0u64;
    let mut add = |hash| sum = sum.wrapping_add(hash);
    for chunk in contents.tables.iter().flat_map(|table| &table.chunks) {
        chunk.entities.iter().for_each(|&entity| add(hash_entity(entity, 0)));
    }
    let (mut encoder, mut ends) = (Encoder::canonical(Limits::new().depth), vec![0]);
    for chunk in contents.tables.iter().chain(&contents.sparse_sets).flat_map(|table| &table.chunks)
    {
        for column in &chunk.columns {
            let Some(codec) = Codec::of(column.descriptor())? else { continue };
            let name = column.descriptor().name();
            let seed = xxh3_64(name.as_bytes());
            // Two loops, since reading bytes straight after they are written stalls the processor.
            encoder.bytes.clear();
            ends.truncate(1);
            for row in 0..chunk.entities.len() {
                let encoded = (codec.encode_rows)(column, row..row + 1, &mut encoder);
                encoded.map_err(|error| error.writing(name))?;
                ends.push(encoder.bytes.len());
            }
            for (at, &entity) in ends.windows(2).zip(chunk.entities) {
                add(xxh3_64_with_seed(&encoder.bytes[at[0]..at[1]], hash_entity(entity, seed)));
            }
        }
    }
    for (section, entry) in sections.iter() {
        let seed = xxh3_64_with_seed(entry.name.as_bytes(), xxh3_64(section.as_bytes()));
        add(xxh3_64_with_seed(&entry.bytes, seed));
    }
    Ok(sum)
}

/// The checksum with the id pool mixed in, since a patch edits that too.
pub(crate) fn state(contents: &Contents<'_>, sections: &Sections) -> Result<u64, SaveError> {
    let pool = contents.id_pool;
    let seed = xxh3_64_with_seed(&pool.slots().to_le_bytes(), hash_values(contents, sections)?);
    Ok(pool.free_list().iter().fold(seed, |seed, &entity| hash_entity(entity, seed)))
}

#[inline]
fn hash_entity(entity: Entity, seed: u64) -> u64 {
    xxh3_64_with_seed(&entity.to_bits().to_le_bytes(), seed)
}
