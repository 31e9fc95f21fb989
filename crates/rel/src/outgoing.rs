//! The component in which a source keeps its links, and the erased functions that reach it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId, type_name};
use core::fmt;

use shoal_comp::{Component, Describe, MapEntities, storage, tracking};
use shoal_ent::{ColumnDelta, ColumnView, Store, Values};
use shoal_ids::{Entity, EntityMap};
use smallvec::SmallVec;

use crate::by_id::ById;
use crate::erased::copy_link;
use crate::{Relation, Relations};

/// One source's links of one kind, in no particular order.
#[derive(Clone)]
pub struct Outgoing<R>(pub(crate) SmallVec<[Link<R>; 1]>);

#[derive(Clone)]
pub(crate) struct Link<R> {
    pub(crate) target: Entity,
    /// The link's sort keys: among its source's links, and among its target's.
    pub(crate) ranks: [u64; 2],
    pub(crate) data: R,
}

impl<R: Relation> Component for Outgoing<R> {
    type Storage = storage::Sparse;
    type Tracking = tracking::Untracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        R::describe(describe).cloneable().debuggable().maps_entities().with_slot(Kind::of::<R>())
    }
}

impl<R: Relation> MapEntities for Outgoing<R> {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        for link in &mut self.0 {
            link.target = map(link.target);
            link.data.map_data(map);
        }
    }
}

/// Shows the targets alone, since the data need not be `Debug`.
impl<R> fmt::Debug for Outgoing<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|link| link.target)).finish()
    }
}

/// A stored link without its data.
#[derive(Clone, Copy)]
pub(crate) struct StoredLink {
    /// The source and the target.
    pub(crate) ends: [Entity; 2],
    pub(crate) ranks: [u64; 2],
    /// Its index in the source's component.
    pub(crate) position: u32,
}

/// The data of links that were cut, kept until the edit is complete in case a destructor panics.
pub(crate) type CutData = Vec<Box<dyn Any>>;

/// A [`Relation`] with its type erased.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    pub(crate) type_id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) exclusive: bool,
    pub(crate) acyclic: bool,
    pub(crate) cascade: bool,
    pub(crate) symmetric: bool,
    pub(crate) by_id: ById,
    /// See [`copy_link`].
    pub(crate) copy: fn(&mut Relations, &mut Store, [Entity; 2], &EntityMap) -> Option<()>,
    /// Does what [`take`] does, but moves the data to the list.
    pub(crate) cut: fn(&mut Store, Entity, u32, &mut CutData) -> Option<Entity>,
    /// Appends the links of these sources, and removes any component that holds none.
    pub(crate) read: fn(&mut Store, &[Entity], &mut Vec<StoredLink>),
    /// Appends the links in a column that belongs to these sources.
    pub(crate) read_column: fn(&mut Values, &[Entity], &mut Vec<StoredLink>),
    /// The links that are only in the first of two states, and those only in the second.
    pub(crate) differences: fn(&ColumnDelta<'_>) -> [Vec<StoredLink>; 2],
}

impl Kind {
    pub(crate) fn of<R: Relation>() -> Self {
        Self {
            type_id: TypeId::of::<R>(),
            name: type_name::<R>(),
            exclusive: R::EXCLUSIVE,
            acyclic: R::ACYCLIC,
            cascade: R::CASCADE,
            symmetric: R::SYMMETRIC,
            by_id: ById::of::<R>(),
            copy: copy_link::<R>,
            cut: |store, source, position, cut_data| {
                let (data, moved) = take::<R>(store, source, position)?;
                if core::mem::needs_drop::<R>() {
                    cut_data.push(Box::new(data));
                }
                moved
            },
            read: |store, sources, records| {
                for &source in sources {
                    match store.get::<Outgoing<R>>(source) {
                        Some(links) if links.0.is_empty() => {
                            _ = store.remove::<Outgoing<R>>(source);
                        }
                        Some(links) => links.record(source, records),
                        None => {}
                    }
                }
            },
            differences: differences::<R>,
            read_column: |values, sources, records| {
                let column = values.as_mut_slice::<Outgoing<R>>().unwrap_or_default();
                column.iter().zip(sources).for_each(|(links, &from)| links.record(from, records));
            },
        }
    }
}

impl<R> Outgoing<R> {
    /// The target, if the kind is exclusive.
    #[inline]
    pub fn only_target(&self) -> Option<Entity> {
        self.0.first().map(|link| link.target)
    }

    fn record(&self, source: Entity, records: &mut Vec<StoredLink>) {
        let numbered = self.0.iter().zip(0..);
        records.extend(numbered.map(|(link, position)| StoredLink {
            ends: [source, link.target],
            ranks: link.ranks,
            position,
        }));
    }
}

/// A link counts as the same only at the same position, since the index records that.
fn differences<R: Relation>(pages: &ColumnDelta<'_>) -> [Vec<StoredLink>; 2] {
    fn links<'a, R: Relation>(side: Option<(&ColumnView<'a>, usize)>) -> &'a [Link<R>] {
        let stored = side.and_then(|(column, row)| column.as_slice::<Outgoing<R>>()?.get(row));
        stored.map_or(&[], |stored| &stored.0)
    }

    let mut found = [Vec::new(), Vec::new()];
    pages.for_each_row(|row| {
        let sides = [links::<R>(row.before), links::<R>(row.after)];
        for position in 0..sides[0].len().max(sides[1].len()) {
            let pair = sides.map(|links| links.get(position).map(|link| (link.target, link.ranks)));
            if pair[0] != pair[1] {
                for (list, link) in found.iter_mut().zip(pair) {
                    list.extend(link.map(|(target, ranks)| StoredLink {
                        ends: [row.entity, target],
                        ranks,
                        position: position as u32,
                    }));
                }
            }
        }
    });
    found
}

/// Takes a link out of its source. Gives its data, and the target of the link that took its position.
pub(crate) fn take<R: Relation>(
    store: &mut Store,
    source: Entity,
    position: u32,
) -> Option<(R, Option<Entity>)> {
    let links = &mut store.get_mut::<Outgoing<R>>(source)?.0;
    let link = links.swap_remove(position as usize);
    let moved = links.get(position as usize).map(|link| link.target);
    if links.is_empty() {
        store.remove::<Outgoing<R>>(source).ok()?;
    }
    Some((link.data, moved))
}

#[cfg(feature = "serde")]
mod saved {
    use core::fmt;
    use core::marker::PhantomData;

    use serde::de::{Error, SeqAccess, Visitor};
    use serde::ser::SerializeStruct;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Link, Outgoing, SmallVec, Vec};

    /// By this name a save's shapes tell a link from other data.
    const NAME: &str = "ShoalLink";

    impl<R: Serialize> Serialize for Outgoing<R> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            // Sorted, so that the order in which other links were cut does not show.
            let mut links: SmallVec<[&Link<R>; 4]> = self.0.iter().collect();
            links.sort_unstable_by_key(|link| (link.ranks[0], link.target));
            serializer.collect_seq(links)
        }
    }

    impl<'de, R: Deserialize<'de>> Deserialize<'de> for Outgoing<R> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Ok(Self(Vec::<Link<R>>::deserialize(deserializer)?.into_iter().collect()))
        }
    }

    impl<R: Serialize> Serialize for Link<R> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut link = serializer.serialize_struct(NAME, 3)?;
            link.serialize_field("target", &self.target)?;
            link.serialize_field("ranks", &self.ranks)?;
            link.serialize_field("data", &self.data)?;
            link.end()
        }
    }

    impl<'de, R: Deserialize<'de>> Deserialize<'de> for Link<R> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_struct(NAME, &["target", "ranks", "data"], Fields(PhantomData))
        }
    }

    struct Fields<R>(PhantomData<R>);

    impl<'de, R: Deserialize<'de>> Visitor<'de> for Fields<R> {
        type Value = Link<R>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a link's target, ranks and data")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Link<R>, A::Error> {
            let missing = |len| A::Error::invalid_length(len, &self);
            Ok(Link {
                target: fields.next_element()?.ok_or_else(|| missing(0))?,
                ranks: fields.next_element()?.ok_or_else(|| missing(1))?,
                data: fields.next_element()?.ok_or_else(|| missing(2))?,
            })
        }
    }
}
