//! Finding what differs between two states.

use std::collections::HashSet;

use shoal_ent::{ColumnDelta, ColumnView, Contents, Delta, RowDelta};
use shoal_ids::{CHUNK_ROWS, Entity};

use crate::checksum::state;
use crate::codec::{Codec, check_names};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::page_hashes::PageHashes;
use crate::patch::{Batch, ColumnPatch};
use crate::sections::Sections;
use crate::{Limits, Patch, SaveError};

/// A store's contents with its sections, which are [for comparison](Sections::for_comparison).
pub(crate) type State<'a> = (&'a Contents<'a>, &'a Sections);

impl Patch {
    /// What turns `base` into `now`. It hashes `base`, and compares the pages that the two
    /// do not share.
    #[doc(hidden)]
    pub fn between(
        base: State<'_>,
        now: State<'_>,
        hashes: &PageHashes,
    ) -> Result<Self, SaveError> {
        Ok(Self { base: state(base.0, base.1, hashes)?, ..changes(base, now)? })
    }
}

pub(crate) fn changes((base, old): State<'_>, (now, new): State<'_>) -> Result<Patch, SaveError> {
    for contents in [base, now] {
        check_names(contents.registry.iter().map(|(_, descriptor)| descriptor))?;
    }
    let delta = Delta::new(base.rows(), now.rows());
    let (despawned, spawned) = delta.entities();
    let dead: HashSet<Entity> = despawned.iter().copied().collect();
    let mut columns = Vec::new();
    for (name, pages) in delta.columns(|column| column.descriptor().save_name()) {
        let column = column_changes(name, &pages, &dead)?;
        if !(column.batches.is_empty() && column.removed.is_empty()) {
            columns.push(column);
        }
    }

    let mut sections = Sections::for_comparison();
    let changed = new.entries.iter().filter(|(key, entry)| old.entries.get(key) != Some(entry));
    sections.entries.extend(changed.map(|(key, entry)| (key.clone(), entry.clone())));
    let dropped = old.entries.keys().filter(|key| !new.entries.contains_key(key));

    let free = now.id_pool.free_list();
    let kept =
        free.iter().zip(base.id_pool.free_list()).take_while(|(now, base)| now == base).count();
    Ok(Patch {
        base: 0,
        slots: now.id_pool.slots(),
        free_kept: kept,
        free_added: free[kept..].into(),
        reserved: now.reserved.into(),
        despawned,
        spawned,
        columns,
        sections,
        dropped: dropped.cloned().collect(),
    })
}

fn column_changes(
    name: &str,
    pages: &ColumnDelta<'_>,
    dead: &HashSet<Entity>,
) -> Result<ColumnPatch, SaveError> {
    // Two worlds may save different types under one name, so each side has its own codec.
    let [old_codec, new_codec] = [&pages.before, &pages.after]
        .map(|side| side.first().map_or(Ok(None), |(_, column)| Codec::of(column.descriptor())));
    let (old_codec, new_codec) = (old_codec?, new_codec?);

    let limits = Limits::new();
    let [mut old, mut new] = [(); 2].map(|()| Encoder::canonical(limits.depth));
    let (mut batches, mut removed) = (Vec::<Batch>::new(), Vec::new());
    let mut compare = |RowDelta { entity, before, after, .. }| {
        let Some((codec, after)) = new_codec.zip(after) else {
            removed.extend(Some(entity).filter(|entity| !dead.contains(entity)));
            return Ok(());
        };
        let bytes = encode(codec, after, &mut new)?;
        if let Some((codec, before)) = old_codec.zip(before)
            && encode(codec, before, &mut old)? == bytes
        {
            return Ok(());
        }
        if batches.last().is_none_or(|batch| batch.entities.len() == CHUNK_ROWS) {
            // In its plain form, since a map's sorted entries need not be its own order.
            let mut plain = Encoder::new(limits.depth);
            codec.read_back(after.0.descriptor(), encode(codec, after, &mut plain)?, &limits)?;
            batches.push(Batch::default());
        }
        let batch = batches.last_mut().expect("one was just added");
        batch.entities.push(entity);
        batch.bytes.extend_from_slice(bytes);
        Ok(())
    };
    let mut outcome: Result<(), ValueError> = Ok(());
    pages.for_each_row(|row| {
        if outcome.is_ok() {
            outcome = compare(row);
        }
    });
    outcome.map_err(|error| error.writing(name))?;
    removed.sort_unstable();
    let version = new_codec.or(old_codec).map_or(1, |codec| codec.version);
    Ok(ColumnPatch { name: name.into(), version, removed, batches })
}

fn encode<'e>(
    codec: &Codec,
    (column, row): (&ColumnView<'_>, usize),
    encoder: &'e mut Encoder,
) -> Result<&'e [u8], ValueError> {
    encoder.bytes.clear();
    (codec.encode_rows)(column, row..row + 1, encoder)?;
    Ok(&encoder.bytes)
}
