//! The first thing in which two states differ, for people to read.

use std::fmt;

use shoal_ent::{Contents, TableView};
use shoal_ids::Entity;

use crate::SaveError;
use crate::diff::{State, changes};

/// The first thing in which two states differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    kind: Kind,
    entity: Option<Entity>,
    name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Value,
    Order,
    FutureIds,
}

impl Difference {
    /// The lowest entity that differs or, if none does, the first entry by section and name.
    #[doc(hidden)]
    pub fn between(one: State<'_>, other: State<'_>) -> Result<Option<Self>, SaveError> {
        let patch = changes(one, other, false)?;
        let lives = patch.despawned.iter().chain(&patch.spawned).map(|&entity| (entity, None));
        let values = patch.columns.iter().flat_map(|column| {
            let written = column.batches.iter().flat_map(|batch| &batch.entities);
            written.chain(&column.removed).map(|&entity| (entity, Some(&column.name)))
        });
        if let Some((entity, name)) = lives.chain(values).min() {
            return Ok(Some(Self { kind: Kind::Value, entity: Some(entity), name: name.cloned() }));
        }
        let first = patch.sections.entries.keys().chain(&patch.dropped).min();
        Ok(first.map(|(_, name)| Self {
            kind: Kind::Value,
            entity: None,
            name: Some(name.clone()),
        }))
    }

    /// For two states with the same values: the first difference in what only a fingerprint covers.
    #[doc(hidden)]
    pub fn in_order_or_ids(one: &Contents<'_>, other: &Contents<'_>) -> Option<Self> {
        let misplaced = visits(one).zip(visits(other)).find(|(one, other)| one != other);
        if let Some(((name, entity, _), _)) = misplaced {
            return Some(Self {
                kind: Kind::Order,
                entity: Some(entity),
                name: name.map(Into::into),
            });
        }
        let same_ids = (one.id_pool, one.reserved) == (other.id_pool, other.reserved);
        (!same_ids).then_some(Self { kind: Kind::FutureIds, entity: None, name: None })
    }

    /// The entity, unless it is a resource or the future ids that differ.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The save name of the type, if the difference is in one type's values or sparse set.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// Each row in visiting order: its saved sparse set if it is in one, its entity, and its row.
fn visits<'a>(
    contents: &'a Contents<'a>,
) -> impl Iterator<Item = (Option<&'a str>, Entity, usize)> {
    let name =
        |set: &'a TableView<'a>| set.chunks.first()?.columns.first()?.descriptor().save_name();
    let sets = contents.sparse_sets.iter().filter_map(move |set| Some((Some(name(set)?), set)));
    let tables = contents.tables.iter().map(|table| (None, table)).chain(sets);
    tables.flat_map(|(name, table)| {
        let rows = table.chunks.iter().flat_map(|chunk| chunk.entities.iter().enumerate());
        rows.map(move |(row, &entity)| (name, entity, row))
    })
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.entity, self.name()) {
            (Kind::FutureIds, ..) => f.write_str("the ids that later spawns will get differ"),
            (Kind::Order, Some(entity), Some(name)) => {
                write!(f, "entity {entity} has another place in the visiting order of `{name}`")
            }
            (Kind::Order, Some(entity), None) => {
                write!(f, "entity {entity} has another place in the visiting order")
            }
            (_, Some(entity), Some(name)) => write!(f, "`{name}` of entity {entity} differs"),
            (_, Some(entity), None) => write!(f, "entity {entity} is alive on one side only"),
            (_, None, name) => write!(f, "`{}` differs", name.unwrap_or_default()),
        }
    }
}
