#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod compile;
mod complete;
mod error;
mod limits;
mod options;
mod param;
mod plan;
mod query;
mod rows;
mod run;
mod syntax;

pub use compile::ShownField;
pub use complete::{Completion, CompletionKind, Completions, complete};
pub use error::{TextQueryError, TextQueryErrorKind};
pub use limits::{MAX_DEPTH, MAX_LENGTH, MAX_TERMS, MAX_VARIABLES};
pub use options::RunOptions;
pub use param::{Matches, QueryText};
pub use plan::{Explanation, PlanStep};
pub use query::TextQuery;
pub use rows::{Row, RowIter, Rows};
