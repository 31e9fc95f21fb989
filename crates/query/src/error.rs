//! What a query can fail with.

use shoal_ent::NoSuchEntity;
use shoal_ids::Entity;

/// An entity could not be reached through a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The entity is not alive.
    #[error(transparent)]
    NoSuchEntity(#[from] NoSuchEntity),
    /// The entity lacks a component, or fails a filter.
    #[error(
        "entity {entity} does not match the query `{query}`; test for that with `contains`, and reach a `Disabled` one by `IncludeDisabled`"
    )]
    #[non_exhaustive]
    Mismatch {
        /// The entity.
        entity: Entity,
        /// The query's data and filter.
        query: &'static str,
    },
    /// Write access to one entity was asked for twice.
    #[error("entity {entity} is asked for twice at once; pass distinct entities")]
    #[non_exhaustive]
    Repeated {
        /// The entity.
        entity: Entity,
    },
}

/// A query that should match exactly one entity does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SingleError {
    /// It matches none.
    #[error("no entity matches `{query}`, where one was expected; spawn one, or iterate")]
    #[non_exhaustive]
    None {
        /// The query's data and filter.
        query: &'static str,
    },
    /// It matches more.
    #[error("several entities match `{query}`, where one was expected; add a filter, or iterate")]
    #[non_exhaustive]
    Several {
        /// The query's data and filter.
        query: &'static str,
    },
}
