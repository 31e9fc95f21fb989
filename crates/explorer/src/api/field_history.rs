//! One field through the timeline's steps: its values, and who wrote them.

use std::mem;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_reflect::{Path, TypeInfo, Types, Value};
use shoal_reg::{Snapshot, World};
use shoal_rollback::{Change, Writer};

use super::abridge::abridged;
use super::diff::shown;
use super::{Answer, Params};
use crate::game::{Game, aside};
use crate::handle::Handle;
use crate::refusal::{Code, Refusal};
use crate::timeline::Timeline;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    entity: Option<Handle>,
    r#type: String,
    #[serde(default)]
    path: String,
    step: Option<u64>,
}

/// A field, as snapshots know it.
struct SavedField {
    entity: Option<Entity>,
    save_name: String,
    path: Path,
}

impl SavedField {
    fn new(world: &World, types: &Types, request: &Request) -> Result<Self, Refusal> {
        let (entity, name) = (request.entity.map(|handle| handle.0), &request.r#type);
        let (info, columns): (&TypeInfo, &[_]) = match (entity, types.link(name)) {
            (None, _) => (types.resource(name)?, &[]),
            (Some(_), Ok(link)) if request.path.is_empty() => (link, &[]),
            (Some(_), _) => types.component(name).map(|it| (&**it, it.ids()))?,
        };
        let refusal =
            |reason| Refusal::new(Code::Refused, format_args!("`{}` {reason}", info.name()));
        let unsaved =
            || refusal("is not saved, so the timeline cannot read it; give it the option `save`");
        let (save_name, (path, _)) =
            (info.save_name().ok_or_else(unsaved)?, info.resolve(&request.path)?);
        let mut columns = columns.iter().filter_map(|&id| world.descriptor(id)?.save_name());
        if columns.next().is_none_or(|column| column == save_name) {
            return Ok(Self { entity, save_name: save_name.into(), path });
        }
        // Each field of a `Fields` struct is saved under a name of its own.
        let split = path.steps().split_first();
        let (field, rest) =
            split.ok_or_else(|| refusal("is stored field by field; name one of them"))?;
        let save_name = format!("{save_name}.{}", field.text());
        Ok(Self { entity, save_name, path: rest.iter().cloned().collect() })
    }

    fn read(&self, state: &Snapshot) -> Result<Option<Value>, Refusal> {
        let whole = state.read_saved(self.entity, &self.save_name, shown)?;
        Ok(whole.and_then(|whole| whole.get(&self.path).ok().cloned()))
    }

    fn within(&self, json: Option<&str>) -> Option<Value> {
        serde_json::from_str::<Value>(json?).ok()?.get(&self.path).ok().cloned()
    }
}

/// Unlike `==`, this takes a NaN to be the same as itself.
fn differs(one: &Option<Value>, other: &Option<Value>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.total_cmp(other).is_ne(),
        _ => one.is_some() != other.is_some(),
    }
}

#[derive(Serialize)]
pub(super) struct Plot {
    first: u64,
    values: Vec<Option<Value>>,
}

/// A field, and the states in which to look at it.
struct Span {
    field: SavedField,
    first: u64,
    states: Vec<Snapshot>,
}

impl Span {
    /// From the oldest held step up to the one asked for, or else up to `last`.
    async fn of(
        game: &Game,
        request: Request,
        last: fn(&Timeline) -> u64,
    ) -> Result<Self, Refusal> {
        game.read(move |app, session| {
            let timeline = session.timeline()?;
            let field = SavedField::new(app.world(), &session.types, &request)?;
            let (first, last) = (*timeline.held().start(), request.step.unwrap_or(last(timeline)));
            timeline.snapshot(last)?;
            let states = (first..=last).map(|step| timeline.snapshot(step).cloned());
            Ok(Self { field, first, states: states.collect::<Result<_, _>>()? })
        })
        .await
    }

    /// The last step in which the field changed. It lets go of the states.
    fn take_last_change(&mut self) -> Result<Option<u64>, Refusal> {
        let mut latest = None;
        for (position, state) in mem::take(&mut self.states).into_iter().enumerate().rev() {
            let value = self.field.read(&state)?;
            if differs(latest.get_or_insert_with(|| value.clone()), &value) {
                return Ok(Some(self.first + position as u64 + 1));
            }
        }
        Ok(None)
    }
}

pub(super) async fn plot(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Plot> {
    let Span { field, first, states } =
        Span::of(&game, request, |timeline| *timeline.held().end()).await?;
    let values = states.into_iter().map(move |state| Ok(field.read(&state)?.map(abridged)));
    aside(move || Ok(Json(Plot { first, values: values.collect::<Result<_, Refusal>>()? }))).await
}

#[derive(Serialize)]
pub(super) struct Writers {
    step: Option<u64>,
    first: u64,
    writes: Vec<Write>,
}

#[derive(Serialize)]
struct Write {
    by: &'static str,
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Value>,
}

pub(super) async fn writer(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Writers> {
    let mut span = Span::of(&game, request, Timeline::present).await?;
    let (step, Span { field, first, .. }) =
        aside(move || Ok((span.take_last_change()?, span))).await?;
    // A replay runs the game's systems, so it counts as a write, although it puts the state back.
    game.write(move |app, session| {
        let Some(step) = step else { return Ok(Json(Writers { step, first, writes: Vec::new() })) };
        let changes =
            session.timeline_mut(app)?.changes_to(app, step, field.entity, &field.save_name)?;
        let writes =
            changes.iter().filter_map(|(writer, change)| Write::new(&field, writer, change));
        Ok(Json(Writers { step: Some(step), first, writes: writes.collect() }))
    })
    .await
}

impl Write {
    /// `None` if it was another field of the value that changed.
    fn new(field: &SavedField, writer: &Writer, change: &Change) -> Option<Self> {
        let (by, name) = match writer {
            Writer::System(name) => ("system", Some(name)),
            Writer::Commands(name) => ("commands", Some(name)),
            Writer::Edit(name) => ("edit", Some(name)),
            Writer::Outside => ("outside", None),
            _ => ("app", None),
        };
        let (before, after) = (field.within(change.before()), field.within(change.after()));
        differs(&before, &after).then(|| Self {
            by,
            name: name.cloned(),
            before: before.map(abridged),
            after: after.map(abridged),
        })
    }
}
