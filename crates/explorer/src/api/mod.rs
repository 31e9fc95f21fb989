//! The JSON interface, which `docs/explorer-api.md` specifies.

mod abridge;
mod control;
mod diff;
mod entity;
mod field_history;
mod map;
mod outline;
mod query;
mod storage;
mod systems;
mod tree;
mod types;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Request};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::de::DeserializeOwned;

use crate::game::Game;
use crate::refusal::{Code, Refusal};

const MAX_BODY_BYTES: usize = 1 << 20;
/// The most rows in one answer, and how many it has unless the request says.
const MAX_ROWS: usize = 1000;
const USUAL_ROWS: usize = 100;

type Answer<T> = Result<Json<T>, Refusal>;

pub(crate) fn routes(game: Game) -> Router {
    Router::new()
        .route("/status", get(control::status).post(control::status))
        .route("/types", get(types::types).post(types::types))
        .route("/resources", get(entity::resources).post(entity::resources))
        .route("/systems", get(systems::systems).post(systems::systems))
        .route("/storage", get(storage::storage).post(storage::storage))
        .route("/tree", post(tree::tree))
        .route("/entity", post(entity::entity))
        .route("/query", post(query::query))
        .route("/complete", post(query::complete))
        .route("/map", post(map::map))
        .route("/conflicts", post(systems::conflicts))
        .route("/edit", post(control::edit))
        .route("/pause", post(control::pause))
        .route("/resume", post(control::resume))
        .route("/step", post(control::step))
        .route("/timeline/start", post(control::start_timeline))
        .route("/timeline/stop", post(control::stop_timeline))
        .route("/timeline/seek", post(control::seek))
        .route("/timeline/diff", post(diff::diff))
        .route("/timeline/plot", post(field_history::plot))
        .route("/timeline/writer", post(field_history::writer))
        .method_not_allowed_fallback(async || Refusal::new(Code::BadMethod, "use POST"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(Extension(outline::LastOutline::default()))
        .with_state(game)
}

/// A request's body, as JSON whatever type it claims. An empty body is an object with no fields.
struct Params<T>(T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let body =
            Bytes::from_request(request, state).await.map_err(|error| match error.status() {
                StatusCode::PAYLOAD_TOO_LARGE => Refusal::new(
                    Code::TooLarge,
                    format_args!("a request may have {MAX_BODY_BYTES} bytes"),
                ),
                _ => Refusal::new(Code::BadRequest, error.body_text()),
            })?;
        Ok(Self(serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })?))
    }
}

/// Refuses a number of things that is past its limit.
fn at_most(what: &str, count: usize, limit: usize) -> Result<usize, Refusal> {
    if count <= limit {
        return Ok(count);
    }
    Err(Refusal::new(
        Code::BadRequest,
        format_args!("`{what}` may be at most {limit}, not {count}"),
    ))
}

/// The rows that a request asks for.
fn page(offset: usize, limit: Option<usize>) -> Result<std::ops::Range<usize>, Refusal> {
    Ok(offset..offset.saturating_add(at_most("limit", limit.unwrap_or(USUAL_ROWS), MAX_ROWS)?))
}
