//! Queries as text: their results, their plans, and completing them.

use std::time::Instant;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::json;
use shoal_querylang::{RunOptions, TextQuery};
use shoal_reflect::Value;

use super::abridge::abridged;
use super::{Answer, Params, page};
use crate::game::Game;
use crate::handle::{Handle, Names};

/// A query runs in one go, so this is what bounds the time for which it can hold up the game.
const WORK_LIMIT: u64 = 20_000_000;

pub(super) fn run_options() -> RunOptions {
    RunOptions::new().work_limit(WORK_LIMIT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    query: String,
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Results {
    total: usize,
    offset: usize,
    variables: Vec<String>,
    columns: Vec<String>,
    rows: Vec<Row>,
    plan: Vec<serde_json::Value>,
    seconds: f64,
    names: Names,
}

#[derive(Serialize)]
struct Row {
    entities: Vec<Option<Handle>>,
    values: Vec<Option<Value>>,
}

pub(super) async fn query(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Results> {
    let options = run_options().page(page(request.offset, request.limit)?);
    game.read(move |app, _| {
        let (world, mut names) = (app.world(), Names::default());
        let (query, start) = (TextQuery::compile(world, &request.query)?, Instant::now());
        let found = query.run_with(world, &options)?;
        let seconds = start.elapsed().as_secs_f64();

        let rows = Vec::from_iter(found.iter().map(|row| {
            let entities = (0..query.variables().len()).map(|column| Some(names.note(world, row.get(column)?)));
            let entities = entities.collect();
            let values = query.fields().iter().map(|shown| {
                let value = shown.field().read(world, row.get(shown.column())?)?;
Some(names.note_within(world, abridged(value)))
            });
            Row { entities, values: values.collect() }
        }));
        let explanation = query.explain(world, &options)?;
        let plan = explanation.steps().iter().map(|step| {
            json!({ "depth": step.depth(), "step": step.description(), "rows": step.estimated_rows() })
        });
        Ok(Json(Results {
            total: found.total(),
            offset: request.offset,
            variables: query.variables().to_vec(),
            columns: query.fields().iter().map(|shown| shown.label().into()).collect(),
            rows,
            plan: plan.collect(),
            seconds,
            names,
        }))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CompleteRequest {
    query: String,
    cursor: Option<usize>,
}

pub(super) async fn complete(
    State(game): State<Game>,
    Params(CompleteRequest { query, cursor }): Params<CompleteRequest>,
) -> Answer<serde_json::Value> {
    game.read(move |app, _| {
        let cursor = query.floor_char_boundary(cursor.unwrap_or(usize::MAX));
        let found = shoal_querylang::complete(app.world(), &query, cursor);
        let items = found.items().iter().map(|item| {
            json!({ "text": item.text(), "kind": format!("{:?}", item.kind()).to_lowercase() })
        });
        Ok(Json(json!({ "span": [found.span().start, found.span().end], "items": Vec::from_iter(items) })))
    })
    .await
}
