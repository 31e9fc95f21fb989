//! Components of unknown types, which stay with their entities as bytes until the next save.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use shoal_comp::{Component, Describe, MapEntities, Registry, storage, tracking};
use shoal_ent::{Contents, OwnedChunk, Store, Values};
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity, Tick};

use crate::buffer::Buffer;
use crate::codec::save_names;
use crate::decode::{Budget, Decoder};
use crate::error::ValueError;
use crate::shape::stored::ShapeUpdate;
use crate::shape::{Part, PartId, Shape};
use crate::tables::StoredType;
use crate::{Limits, LoadOptions, SaveError};

/// The name under which a link shows itself to serde, as a struct that starts with its target.
const LINK: &str = "ShoalLink";
/// What a kept value is charged besides its bytes.
pub(crate) const KEPT_VALUE: u64 = 96;

/// One entity's values of unknown types, sorted by name. As a component, they go when the entity
/// does, and are rewound, forked and moved with it.
#[derive(Clone)]
pub(crate) struct Kept(Vec<KeptValue>);

#[derive(Clone)]
pub(crate) struct KeptValue {
    pub(crate) of: Arc<StoredType>,
    /// One value of that type's shape.
    pub(crate) bytes: Box<[u8]>,
}

impl Component for Kept {
    type Storage = storage::Sparse;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe.cloneable().debuggable().maps_entities()
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|value| &value.of.name)).finish()
    }
}

impl MapEntities for Kept {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        for KeptValue { of, bytes } in &mut self.0 {
            let (mut mapped, mut rest) = (Buffer::default(), &bytes[..]);
            let walked = Decoder::exactly(bytes, &mut Budget::unlimited(), |decoder| {
                decoder.walk(&of.shape, Shape::ROOT, &mut |old, [from, after]| {
                    let new = map(old);
                    mapped.put(&rest[..rest.len() - from.len()]);
                    mapped.number(new.index().into());
                    mapped.number(new.generation().into());
                    rest = after;
                })
            });
            walked.expect("the value was checked when it was loaded");
            mapped.put(rest);
            *bytes = mapped.into_vec().into();
        }
    }
}

/// Lets `store` hold the values of unknown types, if the options ask to keep them.
pub fn prepare_to_keep(store: &mut Store, options: &LoadOptions) {
    if options.keep_unknown {
        store.register::<Kept>();
    }
}

/// Gathers the values that a load has kept into chunks of [`Kept`], which is `component`.
pub(crate) fn into_chunks(
    mut values: Vec<(Entity, KeptValue)>,
    component: ComponentId,
    registry: &Registry,
) -> Result<Vec<OwnedChunk>, SaveError> {
    values.sort_by(|(a, one), (b, other)| (a, &one.of.name).cmp(&(b, &other.of.name)));
    let mut rows: Vec<(Entity, Kept)> = Vec::new();
    for (entity, value) in values {
        match rows.last_mut().filter(|(last, _)| *last == entity) {
            Some((_, Kept(own))) if own.last().is_some_and(|it| it.of.name == value.of.name) => {
                return Err(SaveError::damaged(format_args!("entity {entity} has a type twice")));
            }
            Some((_, Kept(own))) => own.push(value),
            None => rows.push((entity, Kept(vec![value]))),
        }
    }
    let chunk = |rows: &mut [(Entity, Kept)]| {
        let mut column = Values::new(component, registry.descriptor(component), rows.len());
        for (_, Kept(own)) in &mut *rows {
            let Ok(()) = column
                .try_extend(1, || Ok::<_, std::convert::Infallible>(Kept(std::mem::take(own))));
        }
        OwnedChunk::new(rows.iter().map(|row| row.0).collect(), vec![column], Tick::ZERO)
    };
    Ok(rows.chunks_mut(CHUNK_ROWS).map(chunk).collect())
}

/// The kept values of one name, version and shape, to be saved as a sparse set.
pub(crate) struct KeptSet<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: u32,
    /// An encoded update, which has a load check every value: which ones show the shape is lost.
    pub(crate) shape: Vec<u8>,
    pub(crate) rows: Vec<(Entity, Vec<u8>)>,
}

/// The kept values of the entities that `is_saved` accepts. They are walked as a load will walk
/// them, within `limits`, and what that is charged is added to `memory`.
pub(crate) fn sets<'a>(
    contents: &Contents<'a>,
    is_saved: &dyn Fn(Entity) -> bool,
    limits: &Limits,
    memory: &mut u64,
) -> Result<Vec<KeptSet<'a>>, SaveError> {
    let mut by_type = HashMap::<*const StoredType, (&StoredType, Vec<_>)>::new();
    for chunk in contents.sparse_sets.iter().flat_map(|set| &set.chunks) {
        let kept = chunk.columns[0].as_slice::<Kept>().unwrap_or_default();
        for (&entity, Kept(own)) in chunk.entities.iter().zip(kept).filter(|row| is_saved(*row.0)) {
            for KeptValue { of, bytes } in own {
                by_type.entry(Arc::as_ptr(of)).or_insert((of, Vec::new())).1.push((entity, bytes));
            }
        }
    }
    let live = OnceCell::<HashSet<Entity>>::new();
    let all = || contents.tables.iter().flat_map(|table| &table.chunks).flat_map(|it| it.entities);
    let is_alive = |entity| live.get_or_init(|| all().copied().collect()).contains(&entity);
    let (mut sets, mut budget) = (BTreeMap::<_, Vec<_>>::new(), Budget::new(limits));
    for (StoredType { name, version, shape, .. }, rows) in by_type.into_values() {
        let replaced = owners_of(name, contents);
        let set = sets.entry((&**name, *version, ShapeUpdate::encode(shape, u32::MAX, None)));
        let set = set.or_default();
        for (entity, bytes) in rows.into_iter().filter(|(entity, _)| !replaced.contains(entity)) {
            let bytes = Decoder::exactly(bytes, &mut budget, |decoder| match link_part(shape) {
                Some(link) => live_links(decoder, shape, link, &is_alive),
                None => decoder.skip(shape, Shape::ROOT).map(|bytes| Some(bytes.to_vec())),
            });
            set.extend(bytes.map_err(|error| error.writing(name))?.map(|bytes| (entity, bytes)));
        }
    }
    *memory += budget.spent();
    let sets = sets.into_iter().filter(|(_, rows)| !rows.is_empty());
    let set = |((name, version, shape), mut rows): (_, Vec<_>)| {
        rows.sort_unstable();
        KeptSet { name, version, shape, rows }
    };
    Ok(sets.map(set).collect())
}

/// The entities that have a real value of this name, its type having been registered since the load.
fn owners_of(name: &str, contents: &Contents<'_>) -> HashSet<Entity> {
    let known = contents.registry.iter().find(|(_, it)| save_names(it).any(|known| known == name));
    let Some((id, _)) = known else { return HashSet::new() };
    let tables = contents.tables.iter().chain(&contents.sparse_sets);
    let chunks = tables.filter(|table| table.components.contains(&id)).flat_map(|it| &it.chunks);
    chunks.flat_map(|chunk| chunk.entities).copied().collect()
}

/// The part of one link, if this is the shape of a source's links.
fn link_part(shape: &Shape) -> Option<PartId> {
    let Part::List(link) = shape[Shape::ROOT] else { return None };
    matches!(&shape[link], Part::Struct { name, .. } if name == LINK).then_some(link)
}

/// A list of links without those whose target has died, which no load would accept.
fn live_links(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
    link: PartId,
    is_alive: &dyn Fn(Entity) -> bool,
) -> Result<Option<Vec<u8>>, ValueError> {
    let mut live = Vec::new();
    for _ in 0..decoder.count()? {
        let (before, mut target) = (decoder.rest(), None);
        decoder
            .nested(|it| it.walk(shape, link, &mut |entity, _| _ = target.get_or_insert(entity)))?;
        let bytes = &before[..before.len() - decoder.rest().len()];
        live.extend(target.is_some_and(is_alive).then_some(bytes));
    }
    let mut bytes = Buffer::default();
    bytes.number(live.len() as u64);
    live.iter().for_each(|link| bytes.put(link));
    Ok((!live.is_empty()).then(|| bytes.into_vec()))
}
