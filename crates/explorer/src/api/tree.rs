//! One stretch of the tree of scenes and entities.

use std::collections::BTreeSet;
use std::ops::Range;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use shoal_reflect::Types;
use shoal_reg::{Name, World};

use super::outline::{LastOutline, Node, Outline, position};
use super::{Answer, Params, at_most, page};
use crate::game::Game;
use crate::handle::Handle;

const MAX_OPEN: usize = 512;
/// An entity that is deeper than this is not revealed.
const MAX_REVEALED_DEPTH: usize = 128;
const SCENE_PREFIX: &str = "scene:";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Request {
    search: String,
    open: Vec<String>,
    reveal: Option<Handle>,
    reuse: bool,
    offset: usize,
    limit: Option<usize>,
}

pub(super) async fn tree(
    State(game): State<Game>,
    Extension(last): Extension<LastOutline>,
    Params(request): Params<Request>,
) -> Answer<Value> {
    let Request { search, open: keys, reveal, reuse, offset, limit } = request;
    let wanted = page(offset, limit)?;
    at_most("open", keys.len(), MAX_OPEN)?;
    let outline = match reuse.then(|| last.reuse(&game, search.trim())).flatten() {
        Some(outline) => outline,
        None => last.renew(&game, search.trim().into()).await?,
    };
    let above = match reveal {
        Some(entity) => game.read(move |app, _| Ok(keys_above(app.world(), entity))).await?,
        None => Vec::new(),
    };
    let node_of = |key: &String| match key.strip_prefix(SCENE_PREFIX) {
        Some(path) => outline.scene(path),
        None => Handle::parse(key).map(|handle| Node::Entity(handle.0)),
    };
    let open = BTreeSet::from_iter(keys.iter().chain(&above).filter_map(node_of));
    let Stretch { total, rows, revealed } = Stretch::of(&outline, &open, wanted, reveal);

    let revealed = revealed.map(|row| json!({ "row": row, "open": above }));
    game.read(move |app, session| {
        let rows = rows
            .into_iter()
            .map(|(depth, node)| row(app.world(), &session.types, &outline, depth, node));
        let rows = Vec::from_iter(rows);
        Ok(Json(json!({ "total": total, "offset": offset, "rows": rows, "revealed": revealed })))
    })
    .await
}

struct Stretch {
    total: usize,
    /// Each with its depth.
    rows: Vec<(usize, Node)>,
    revealed: Option<usize>,
}

impl Stretch {
    fn of(
        outline: &Outline,
        open: &BTreeSet<Node>,
        wanted: Range<usize>,
        reveal: Option<Handle>,
    ) -> Self {
        let (mut total, mut rows, mut revealed) = (0, Vec::new(), None);
        for (depth, run) in outline.runs(open) {
            let [start, end] =
                [wanted.start, wanted.end].map(|row| row.saturating_sub(total).min(run.len()));
            rows.extend(run[start..end].iter().map(|edge| (depth, edge.1)));
            let found = reveal.and_then(|handle| position(run, Node::Entity(handle.0)));
            revealed = revealed.or(found.map(|at| total + at));
            total += run.len();
        }
        Self { total, rows, revealed }
    }
}

/// The keys of the rows that must be open for the entity to show.
fn keys_above(world: &World, Handle(entity): Handle) -> Vec<String> {
    let ancestors = world.ancestors(entity).take(MAX_REVEALED_DEPTH).map(|it| it.to_string());
    let scenes =
        std::iter::successors(world.scene_of(entity), |path| Some(path.rsplit_once('/')?.0));
    ancestors.chain(scenes.map(|path| [SCENE_PREFIX, path].concat())).collect()
}

fn row(world: &World, types: &Types, outline: &Outline, depth: usize, node: Node) -> Value {
    let (key, kind, name, tags) = match node {
        Node::Entity(entity) => {
            let components = types.components_of(world, entity).unwrap_or_default().into_iter();
            let tags = components.filter(|it| it.type_name() != std::any::type_name::<Name>());
            let kind = if world.contains(entity) { "entity" } else { "gone" };
            (
                entity.to_string(),
                kind,
                world.names().get(entity),
                tags.map(|it| it.name()).collect(),
            )
        }
        Node::Scene(at) => {
            let path = &*outline.scenes[at];
            let definition = world.scenes().get(path).map(|scene| scene.definition());
            let tags =
                definition.into_iter().chain(world.scenes().is_paused(path).then_some("paused"));
            ([SCENE_PREFIX, path].concat(), "scene", Some(path), Vec::from_iter(tags))
        }
        Node::Root => unreachable!("the root is nobody's child"),
    };
    let children = outline.children(node).len();
    json!({ "key": key, "kind": kind, "name": name, "depth": depth, "children": children, "tags": tags })
}
