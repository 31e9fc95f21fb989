//! Finding what differs between two states.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use shoal_ent::{ChunkView, ColumnView, Contents};
use shoal_ids::{CHUNK_ROWS, Entity};

use crate::checksum::state;
use crate::codec::{Codec, check_names};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::patch::{Batch, ColumnPatch};
use crate::sections::Sections;
use crate::{Limits, Patch, SaveError};

/// A store's contents with its sections, which are [for comparison](Sections::for_comparison).
pub(crate) type State<'a> = (&'a Contents<'a>, &'a Sections);

/// The first thing in which two states differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    entity: Option<Entity>,
    name: Option<String>,
}

impl Difference {
    /// The lowest entity that differs or, if none does, the first entry by section and name.
    #[doc(hidden)]
    pub fn between(one: State<'_>, other: State<'_>) -> Result<Option<Self>, SaveError> {
        let patch = changes(one, other)?;
        let lives = patch.despawned.iter().chain(&patch.spawned).map(|&entity| (entity, None));
        let values = patch.columns.iter().flat_map(|column| {
            let written = column.batches.iter().flat_map(|batch| &batch.entities);
            written.chain(&column.removed).map(|&entity| (entity, Some(&column.name)))
        });
        if let Some((entity, name)) = lives.chain(values).min() {
            return Ok(Some(Self { entity: Some(entity), name: name.cloned() }));
        }
        let first = patch.sections.entries.keys().chain(&patch.dropped).min();
        Ok(first.map(|(_, name)| Self { entity: None, name: Some(name.clone()) }))
    }

    /// The entity, unless it is a resource that differs.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The save name of the type, unless the entity is alive on one side only.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.entity, self.name()) {
            (Some(entity), Some(name)) => write!(f, "`{name}` of entity {entity} differs"),
            (Some(entity), None) => write!(f, "entity {entity} is alive on one side only"),
            (None, name) => write!(f, "`{}` differs", name.unwrap_or_default()),
        }
    }
}

impl Patch {
    /// What turns `base` into `now`. It hashes all of `base`, and compares the pages that the two
    /// do not share.
    #[doc(hidden)]
    pub fn between(base: State<'_>, now: State<'_>) -> Result<Self, SaveError> {
        Ok(Self { base: state(base.0, base.1)?, ..changes(base, now)? })
    }
}

fn changes((base, old): State<'_>, (now, new): State<'_>) -> Result<Patch, SaveError> {
    let (before, after) = (unshared_entities(base, now), unshared_entities(now, base));
    let (despawned, spawned) = (missing_from(&before, &after), missing_from(&after, &before));
    let dead: HashSet<Entity> = despawned.iter().copied().collect();

    let mut types = BTreeMap::<&str, [Vec<Page<'_>>; 2]>::new();
    for (side, contents) in [base, now].into_iter().enumerate() {
        check_names(contents.registry.iter().map(|(_, descriptor)| descriptor))?;
        let tables = contents.tables.iter().chain(&contents.sparse_sets);
        for chunk in tables.flat_map(|table| &table.chunks) {
            for column in &chunk.columns {
                if let Some(codec) = Codec::of(column.descriptor())? {
                    let pages = types.entry(column.descriptor().name()).or_default();
                    pages[side].push(Page { chunk, column, codec });
                }
            }
        }
    }
    let mut columns = Vec::new();
    for (name, [before, after]) in types {
        let column =
            column_changes(name, &before, &after, &dead).map_err(|error| error.writing(name))?;
        columns.extend(
            Some(column).filter(|column| !(column.batches.is_empty() && column.removed.is_empty())),
        );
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

/// The entities of `one`, but for those in pages that `other` shares.
fn unshared_entities(one: &Contents<'_>, other: &Contents<'_>) -> Vec<Entity> {
    let chunks = other.tables.iter().flat_map(|table| &table.chunks);
    let shared: HashSet<u64> = chunks.filter_map(|chunk| chunk.identity).collect();
    let chunks = one.tables.iter().flat_map(|table| &table.chunks);
    let unshared = chunks.filter(|chunk| chunk.identity.is_none_or(|id| !shared.contains(&id)));
    unshared.flat_map(|chunk| chunk.entities).copied().collect()
}

fn missing_from(entities: &[Entity], others: &[Entity]) -> Vec<Entity> {
    let others: HashSet<_> = others.iter().collect();
    entities.iter().filter(|entity| !others.contains(entity)).copied().collect()
}

struct Page<'a> {
    chunk: &'a ChunkView<'a>,
    column: &'a ColumnView<'a>,
    codec: &'a Codec,
}

impl Page<'_> {
    fn encode<'e>(&self, row: usize, encoder: &'e mut Encoder) -> Result<&'e [u8], ValueError> {
        encoder.bytes.clear();
        (self.codec.encode_rows)(self.column, row..row + 1, encoder)?;
        Ok(&encoder.bytes)
    }
}

fn column_changes(
    name: &str,
    before: &[Page<'_>],
    after: &[Page<'_>],
    dead: &HashSet<Entity>,
) -> Result<ColumnPatch, ValueError> {
    // A chunk whose rows stayed put is compared row by row. Only other rows are looked up.
    let ids = |pages: &[Page<'_>]| -> HashMap<u64, usize> {
        pages.iter().enumerate().filter_map(|(at, page)| Some((page.chunk.identity?, at))).collect()
    };
    let (ids_before, ids_after) = (ids(before), ids(after));
    let mut moved = HashMap::new();
    for page in before {
        if page.chunk.identity.is_none_or(|id| !ids_after.contains_key(&id)) {
            moved
                .extend(page.chunk.entities.iter().enumerate().map(|(row, &id)| (id, (page, row))));
        }
    }

    let limits = Limits::new();
    let [mut old, mut new] = [(); 2].map(|()| Encoder::canonical(limits.depth));
    let mut batches: Vec<Batch> = Vec::new();
    for page in after {
        let same_rows =
            page.chunk.identity.and_then(|id| ids_before.get(&id)).map(|&at| &before[at]);
        let identity = page.column.identity();
        if identity.is_some()
            && same_rows.is_some_and(|same_rows| same_rows.column.identity() == identity)
        {
            continue;
        }
        for (row, &entity) in page.chunk.entities.iter().enumerate() {
            let bytes = page.encode(row, &mut new)?;
            if let Some((page, row)) =
                same_rows.map(|same_rows| (same_rows, row)).or_else(|| moved.remove(&entity))
                && page.encode(row, &mut old)? == bytes
            {
                continue;
            }
            if batches.last().is_none_or(|batch| batch.entities.len() == CHUNK_ROWS) {
                // In its plain form, since a map's sorted entries need not be its own order.
                let (descriptor, mut plain) =
                    (page.column.descriptor(), Encoder::new(limits.depth));
                page.codec.read_back(descriptor, page.encode(row, &mut plain)?, &limits)?;
                batches.push(Batch::default());
            }
            let batch = batches.last_mut().expect("one was just added");
            batch.entities.push(entity);
            batch.bytes.extend_from_slice(bytes);
        }
    }
    let mut removed: Vec<_> = moved.into_keys().filter(|entity| !dead.contains(entity)).collect();
    removed.sort_unstable();
    let version = after.iter().chain(before).next().map_or(1, |page| page.codec.version);
    Ok(ColumnPatch { name: name.into(), version, removed, batches })
}
