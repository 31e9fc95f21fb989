//! The game's status, and the requests that edit it or move it in time.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use shoal_app::App;

use super::{Answer, Params, at_most};
use crate::game::Game;
use crate::handle::Handle;
use crate::refusal::{Code, Refusal};
use crate::session::{Session, clock};

const MAX_STEPS: usize = 10_000;

fn status_of(game: &Game, app: &App, session: &Session) -> Json<Value> {
    let timeline = session.timeline.as_ref().map(|timeline| {
        json!({
            "first": timeline.held().start(),
            "last": timeline.held().end(),
            "bytes": timeline.bytes(),
            "max_bytes": timeline.max_bytes(),
            "recording": timeline.is_recording(),
        })
    });
    Json(json!({
        "version": 1,
        "title": game.title(),
        "run": game.run(),
        "step": clock(app).steps(),
        "entities": app.world().len(),
        "paused": clock(app).is_paused(),
        "read_only": game.is_read_only(),
        "notice": session.notice,
        "timeline": timeline,
    }))
}

/// Does `work`, and answers with the status that it leaves.
async fn control(
    game: Game,
    work: impl FnOnce(&mut App, &mut Session) -> Result<(), Refusal> + Send + 'static,
) -> Answer<Value> {
    let same = game.clone();
    game.write(move |app, session| work(app, session).map(|()| status_of(&same, app, session)))
        .await
}

pub(super) async fn status(State(game): State<Game>) -> Answer<Value> {
    let same = game.clone();
    game.read(move |app, session| Ok(status_of(&same, app, session))).await
}

pub(super) async fn edit(State(game): State<Game>, Params(edit): Params<Value>) -> Answer<Value> {
    let spawned = game.write(move |app, session| crate::edit::make(app, session, &edit)).await?;
    Ok(Json(json!({ "entity": spawned.map(Handle) })))
}

pub(super) async fn pause(State(game): State<Game>) -> Answer<Value> {
    control(game, |app, session| {
        session.pause(app);
        Ok(())
    })
    .await
}

pub(super) async fn resume(State(game): State<Game>) -> Answer<Value> {
    control(game, |app, session| session.resume(app, 0)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepRequest {
    count: Option<usize>,
}

pub(super) async fn step(
    State(game): State<Game>,
    Params(request): Params<StepRequest>,
) -> Answer<Value> {
    let count = at_most("count", request.count.unwrap_or(1), MAX_STEPS)? as u64;
    if count == 0 {
        return Err(Refusal::new(Code::BadRequest, "`count` must be at least 1"));
    }
    game.write(move |app, session| {
        // Steps that are asked for while others are still due come on top of those.
        session.resume(app, session.steps_left + count)
    })
    .await?;
    let same = game.clone();
    game.read_until(move |app, session, _| {
        // The game may pause by itself before it has taken them all.
        let is_over = session.steps_left == 0 || clock(app).is_paused();
        is_over.then(|| Ok(status_of(&same, app, session)))
    })
    .await
}

pub(super) async fn start_timeline(State(game): State<Game>) -> Answer<Value> {
    control(game, |app, session| Ok(session.start_timeline(app)?)).await
}

pub(super) async fn stop_timeline(State(game): State<Game>) -> Answer<Value> {
    control(game, |app, session| Ok(session.stop_timeline(app)?)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SeekRequest {
    step: u64,
}

pub(super) async fn seek(
    State(game): State<Game>,
    Params(request): Params<SeekRequest>,
) -> Answer<Value> {
    control(game, move |app, session| {
        session.timeline_mut(app)?.seek(app, request.step)?;
        session.pause(app);
        Ok(())
    })
    .await
}
