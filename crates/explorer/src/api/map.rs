//! A query's results as points.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use shoal_querylang::TextQuery;
use shoal_reflect::Value;

use super::Params;
use super::query::run_options;
use crate::game::{Game, aside};
use crate::handle::Handle;
use crate::refusal::Refusal;

/// Of more results than this, an even sample is taken.
const MAX_POINTS: usize = 200_000;
const MAX_CATEGORIES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    query: String,
    x: String,
    y: String,
    color: Option<String>,
}

#[derive(Default, Serialize)]
struct Points {
    total: usize,
    entities: Vec<Handle>,
    x: Vec<Value>,
    y: Vec<Value>,
    color: Vec<Option<Value>>,
    categories: Option<Vec<String>>,
}

pub(super) async fn map(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Result<Response, Refusal> {
    let is_colored = request.color.is_some();
    let (rows, x, y, color) = game
        .read(move |app, session| {
            let query = TextQuery::compile(app.world(), &request.query)?;
            let (x, y) = (session.types.field(&request.x)?, session.types.field(&request.y)?);
            let color = request.color.map(|color| session.types.field(&color)).transpose()?;
            Ok((query.run_with(app.world(), &run_options())?, x, y, color))
        })
        .await?;
    let total = rows.len();
    let sample = (0..total).step_by(total.div_ceil(MAX_POINTS).max(1)).collect();
    let found = game
        .filter_map(sample, move |world, row| {
            let entity = rows.get(row)?.get(0)?;
            let (x, y) = (
                x.read(world, entity).filter(is_finite)?,
                y.read(world, entity).filter(is_finite)?,
            );
            Some((Handle(entity), x, y, color.as_ref().and_then(|color| color.read(world, entity))))
        })
        .await?;

    // The text is large, so it is also written aside.
    aside(move || {
        let mut points = Points { total, ..Points::default() };
        let mut colors = Vec::new();
        for (entity, x, y, color) in found {
            points.entities.push(entity);
            points.x.push(x);
            points.y.push(y);
            colors.extend(is_colored.then_some(color));
        }
        (points.color, points.categories) = colors_of(colors);
        Ok(Json(points).into_response())
    })
    .await
}

fn is_finite(value: &Value) -> bool {
    // JSON has no number for a larger integer, which would be written as text.
    let is_huge = matches!(value, Value::Int(whole) if i64::try_from(*whole).is_err() && u64::try_from(*whole).is_err());
    !is_huge && value.as_f64().is_some_and(f64::is_finite)
}

/// Numbers stay as they are. Other values become positions in a sorted list of categories.
fn colors_of(values: Vec<Option<Value>>) -> (Vec<Option<Value>>, Option<Vec<String>>) {
    let is_numeric = |value: &Value| value.as_f64().is_some() || *value == Value::Option(None);
    if values.iter().flatten().all(is_numeric) {
        return (values.into_iter().map(|value| value.filter(is_finite)).collect(), None);
    }
    let labels = Vec::from_iter(values.into_iter().map(|value| value.map(label)));
    let mut positions = BTreeMap::from_iter(labels.iter().flatten().map(|label| (label, 0)));
    positions.values_mut().enumerate().for_each(|(at, position)| *position = at);
    let position = |label: &String| Some(positions[label]).filter(|&at| at < MAX_CATEGORIES);
    let colors = labels.iter().map(|label| Some(Value::Int(position(label.as_ref()?)? as i128)));
    (
        colors.collect(),
        Some(positions.keys().take(MAX_CATEGORIES).map(|&label| label.clone()).collect()),
    )
}

fn label(value: Value) -> String {
    match value {
        Value::Option(Some(inner)) => label(*inner),
        Value::Variant(name, _) => name.into(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
