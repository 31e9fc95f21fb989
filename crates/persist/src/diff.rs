//! Finding what differs between two states.

use std::any::Any;
use std::collections::{HashMap, HashSet};

use shoal_comp::Descriptor;
use shoal_ent::{ColumnDelta, ColumnView, Contents, Delta, RowDelta};
use shoal_ids::{CHUNK_ROWS, Entity};

use crate::checksum::state;
use crate::codec::{Codec, check_names};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::page_hashes::PageHashes;
use crate::patch::{Batch, ColumnPatch};
use crate::sections::{Entry, Sections};
use crate::{Limits, Patch, SaveError};

/// A store's contents with its sections, which are [for comparison](Sections::for_comparison).
pub(crate) type State<'a> = (&'a Contents<'a>, &'a Sections);

impl Patch {
    /// What turns `base` into `now`. It hashes `base`, and compares the pages that the two
    /// do not share. `entry_value` gives the value in `now` of a section's entry of some name.
    #[doc(hidden)]
    pub fn between<'a>(
        base: State<'_>,
        now: State<'_>,
        hashes: &PageHashes,
        entry_value: &dyn Fn(&str, &str) -> (&'a Descriptor, &'a dyn Any),
    ) -> Result<Self, SaveError> {
        let mut patch = Self { base: state(base.0, base.1, hashes)?, ..changes(base, now, true)? };
        for ((section, name), entry) in &mut patch.sections.entries {
            let ((descriptor, value), limits) = (entry_value(section, name), Limits::new());
            let codec = Codec::of(descriptor)?.expect("an entry's type opts in to saves");
            let encoder = Encoder::canonical(limits.depth);
            let (checked, memory) = Entry::checked((descriptor, codec), &[value], limits, encoder)?;
            *entry = checked;
            patch.memory = patch.memory.saturating_add(memory);
            patch.types.insert(name.clone(), descriptor.clone());
        }
        Ok(patch)
    }
}

/// What differs. Unless it is `for_patch`, the batches list their entities but hold no values.
pub(crate) fn changes(
    (base, old): State<'_>,
    (now, new): State<'_>,
    for_patch: bool,
) -> Result<Patch, SaveError> {
    for contents in [base, now] {
        check_names(contents.registry.iter().map(|(_, descriptor)| descriptor))?;
    }
    let delta = Delta::new(base.rows(), now.rows());
    let (despawned, spawned) = delta.entities();
    let dead: HashSet<Entity> = despawned.iter().copied().collect();
    let (mut columns, mut types, mut memory) = (Vec::new(), HashMap::new(), 0u64);
    for (name, pages) in delta.columns(|column| column.descriptor().save_name()) {
        let (mut column, written) = column_changes(name, &pages, &dead)?;
        if let Some((first, _)) = written.first().filter(|_| for_patch) {
            memory = memory.saturating_add(column.encode(first.descriptor(), &written)?);
            types.insert(name.into(), first.descriptor().clone());
        }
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
        types,
        memory,
    })
}

/// One component's changes, with no values yet, and the column and row of each new value.
fn column_changes<'a>(
    name: &str,
    pages: &ColumnDelta<'a>,
    dead: &HashSet<Entity>,
) -> Result<(ColumnPatch, Vec<(&'a ColumnView<'a>, usize)>), SaveError> {
    // Two worlds may save different types under one name, so each side has its own codec.
    let [old_codec, new_codec] = [&pages.before, &pages.after]
        .map(|side| side.first().map_or(Ok(None), |(_, column)| Codec::of(column.descriptor())));
    let (old_codec, new_codec) = (old_codec?, new_codec?);

    let limits = Limits::new();
    let [mut old, mut new] = [(); 2].map(|()| Encoder::canonical(limits.depth));
    let (mut batches, mut removed, mut written) = (Vec::<Batch>::new(), Vec::new(), Vec::new());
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
            batches.push(Batch::default());
        }
        let batch = batches.last_mut().expect("one was just added");
        batch.entities.push(entity);
        written.push(after);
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
    Ok((ColumnPatch { name: name.into(), version, removed, batches }, written))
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

/// The save name of a type that holds a set whose order may differ between equal values.
pub(crate) fn find_unordered((contents, sections): State<'_>) -> Option<String> {
    let mut encoder = Encoder::canonical(Limits::new().depth);
    let chunks = contents.tables.iter().chain(&contents.sparse_sets).flat_map(|it| &it.chunks);
    let mut columns = chunks.flat_map(|chunk| chunk.columns.iter().map(|it| (it, chunk.entities)));
    let found = columns.find(|(column, entities)| {
        let Ok(Some(codec)) = Codec::of(column.descriptor()) else { return false };
        encoder.bytes.clear();
        (codec.encode_rows)(column, 0..entities.len(), &mut encoder).is_ok()
            && encoder.forms.has_unsorted_set
    });
    found
        .map(|(column, _)| column.descriptor().name().into())
        .or_else(|| sections.unordered.clone())
}
