//! The systems of each phase, and their conflicts.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use shoal_app::Phase;
use shoal_orch::{Key, SystemInfo};

use super::{Answer, Params};
use crate::game::Game;
use crate::refusal::{Code, Refusal};

/// Enough to last until a page asks again.
const TIMED_RUNS: u32 = 300;

pub(super) async fn systems(State(game): State<Game>) -> Answer<Value> {
    game.time_systems(TIMED_RUNS).await?;
    game.read(|app, _| {
        let phases = app.schedules().filter_map(|(phase, schedule)| {
            let systems = Vec::from_iter(schedule.systems().map(describe));
            (!systems.is_empty()).then(|| json!({ "name": name_of(phase), "systems": systems }))
        });
        Ok(Json(json!({ "phases": Vec::from_iter(phases) })))
    })
    .await
}

fn name_of(phase: Phase) -> String {
    if let Phase::Named(name) = phase { name.into() } else { format!("{phase:?}") }
}

fn describe(system: SystemInfo<'_>) -> Value {
    let writes = names(system.access().writes());
    let mut reads = names(system.access().reads());
    reads.retain(|name| !writes.contains(name));
    json!({
        "name": system.name(),
        "stage": system.stage(),
        "timed_runs": system.timed_runs(),
        "total_seconds": system.total_time().as_secs_f64(),
        "exclusive": system.is_exclusive(),
        "reads_all": system.access().reads_all(),
        "reads": reads,
        "writes": writes,
        "conditions": Vec::from_iter(system.conditions().map(condition_name)),
    })
}

/// The app gives each scene's systems a closure of its own as a condition.
fn condition_name(name: &str) -> &str {
    if name.starts_with("shoal_app::scene::") { "its scene is not paused" } else { name }
}

fn names(keys: impl Iterator<Item = Key>) -> Vec<&'static str> {
    let mut names = Vec::from_iter(keys.map(|key| key.name()));
    names.sort_unstable();
    names.dedup();
    names
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    phase: String,
    system: usize,
}

pub(super) async fn conflicts(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Value> {
    game.read(move |app, _| {
        let schedule = app.schedules().find(|(phase, _)| name_of(*phase) == request.phase);
        let systems = Vec::from_iter(schedule.iter().flat_map(|(_, schedule)| schedule.systems()));
        let own = systems.get(request.system).ok_or_else(|| {
            let Request { phase, system } = &request;
            Refusal::new(Code::NotFound, format_args!("phase `{phase}` has no system {system}"))
        })?;
        let others = systems.iter().enumerate().filter(|(position, _)| *position != request.system);
        let conflicts = others.filter_map(|(position, other)| {
            let over = own.access().conflict(other.access()).map(|key| key.name());
            let conflicts = over.is_some() || own.is_exclusive() || other.is_exclusive();
            conflicts.then(|| json!({ "system": position, "over": over }))
        });
        Ok(Json(json!({ "conflicts": Vec::from_iter(conflicts) })))
    })
    .await
}
