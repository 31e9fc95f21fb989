//! What differs between two of the timeline's steps.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use shoal_persist::{SavedValue, StateChange};
use shoal_reflect::{TypeInfo, Types, Value};
use shoal_reg::{Snapshot, World};

use super::abridge::abridged;
use super::types::is_internal;
use super::{Answer, Params, page};
use crate::game::{Game, aside};
use crate::handle::{Handle, Names};
use crate::refusal::Refusal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    from: u64,
    to: u64,
    entity: Option<Handle>,
    r#type: Option<String>,
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

#[derive(Default, Serialize)]
pub(super) struct Diff {
    total: usize,
    offset: usize,
    counts: BTreeMap<String, usize>,
    changes: Vec<Change>,
    names: Names,
}

#[derive(Serialize)]
struct Change {
    entity: Option<Handle>,
    scene: Option<String>,
    r#type: String,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Value>,
}

/// By save name: the type's name, and for a column of a `Fields` struct the field's. Internal resources have none.
type Labels = HashMap<String, Option<(String, String)>>;

pub(super) async fn diff(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Diff> {
    let (wanted, steps) = (page(request.offset, request.limit)?, [request.from, request.to]);
    let (states, labels) = game
        .read(move |app, session| {
            let timeline = session.timeline()?;
            let states =
                [timeline.snapshot(steps[0])?.clone(), timeline.snapshot(steps[1])?.clone()];
            Ok((states, labels(app.world(), &session.types)))
        })
        .await?;
    let mut diff = aside(move || compare(&states, &labels, &request, wanted)).await?;
    game.read(move |app, _| {
        for Handle(entity) in diff.changes.iter().filter_map(|change| change.entity) {
            diff.names.note(app.world(), entity);
        }
        Ok(Json(diff))
    })
    .await
}

fn labels(world: &World, types: &Types) -> Labels {
    let columns = types.components().iter().flat_map(|it| it.ids().iter().map(move |&id| (it, id)));
    let columns = columns.filter_map(|(owner, id)| {
        let column = world.descriptor(id)?.save_name()?;
        let field = column.strip_prefix(owner.save_name()?)?.trim_start_matches('.');
        Some((column.into(), Some((owner.name().into(), field.into()))))
    });
    let whole = |it: &TypeInfo, is_shown: bool| {
        Some((it.save_name()?.into(), is_shown.then(|| (it.name().into(), String::new()))))
    };
    let links = types.links().iter().filter_map(|it| whole(it, true));
    let resources = types.resources().iter().filter_map(|it| whole(it, !is_internal(it)));
    columns.chain(links).chain(resources).collect()
}

fn compare(
    [earlier, later]: &[Snapshot; 2],
    labels: &Labels,
    request: &Request,
    wanted: Range<usize>,
) -> Result<Diff, Refusal> {
    let mut diff = Diff { offset: wanted.start, ..Diff::default() };
    later.for_each_change(earlier, |change| {
        let (entity, scene, name, sides) = match change {
            StateChange::Spawned(entity) => (Some(entity), None, "(spawned)", [None; 2]),
            StateChange::Despawned(entity) => (Some(entity), None, "(despawned)", [None; 2]),
            StateChange::Component { entity, name, before, after, .. } => {
                (Some(entity), None, name, [before, after])
            }
            StateChange::Resource { name, scene, before, after, .. } => {
                (None, scene, name, [before, after])
            }
            _ => return,
        };
        let (r#type, path) = match labels.get(name) {
            Some(Some((r#type, path))) => (&**r#type, &**path),
            Some(None) => return,
            None => (name, ""),
        };
        let entity = entity.map(Handle);
        if request.entity.is_some() && request.entity != entity {
            return;
        }
        *diff.counts.entry(r#type.into()).or_default() += 1;
        if request.r#type.as_ref().is_some_and(|only| only != r#type) {
            return;
        }
        if wanted.contains(&diff.total) {
            let [before, after] = sides.map(|side| side.map(shown).map(abridged));
            let (scene, r#type, path) = (scene.map(Into::into), r#type.into(), path.into());
            diff.changes.push(Change { entity, scene, r#type, path, before, after });
        }
        diff.total += 1;
    })?;
    Ok(diff)
}

/// A saved value, or in its place the reason why it cannot be shown.
pub(super) fn shown(value: SavedValue<'_>) -> Value {
    Value::of(&value).unwrap_or_else(|error| error.to_string().into())
}
