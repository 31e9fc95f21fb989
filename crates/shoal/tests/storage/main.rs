//! Storage, queries and bulk edits, through the facade.

mod spellings;
