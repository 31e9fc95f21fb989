//! The values of one entity, and those of the resources.

use std::fmt::{self, Write};

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_reflect::{ComponentType, LinkType, ReflectError, TypeInfo, Value};
use shoal_reg::World;

use super::abridge::abridge;
use super::types::is_internal;
use super::{Answer, Params};
use crate::game::Game;
use crate::handle::{Handle, Names};

/// How many links of one kind and direction are listed. A query lists them all.
const MAX_LINKS: usize = 20;
const MAX_ANCESTORS: usize = 64;
const MAX_DEBUG_BYTES: usize = 4096;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    entity: Handle,
}

#[derive(Serialize)]
pub(super) struct Details {
    entity: Handle,
    ancestors: Vec<Handle>,
    scene: Option<String>,
    components: Vec<Held>,
    links: Vec<LinkList>,
    names: Names,
}

/// A component or resource: its value if that can be read, or else whatever text there is about it.
#[derive(Serialize)]
struct Held {
    r#type: String,
    #[serde(flatten)]
    value: Option<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Serialize)]
struct Shown {
    value: Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    abridged: bool,
}

#[derive(Serialize)]
struct LinkList {
    r#type: String,
    targets: Vec<Target>,
    more_targets: bool,
    sources: Vec<Handle>,
    more_sources: bool,
}

#[derive(Serialize)]
struct Target {
    entity: Handle,
    #[serde(flatten)]
    value: Option<Shown>,
}

#[derive(Serialize)]
pub(super) struct Resources {
    resources: Vec<HeldResource>,
    names: Names,
}

#[derive(Serialize)]
struct HeldResource {
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    #[serde(flatten)]
    held: Held,
}

pub(super) async fn entity(
    State(game): State<Game>,
    Params(request): Params<Request>,
) -> Answer<Details> {
    game.read(move |app, session| {
        let (world, types, mut names) = (app.world(), &session.types, Names::default());
        let entity = request.entity.alive(world)?;
        let component = |it: &ComponentType| match it.is_reflected() {
            true => Held::new(it, it.get(world, entity, ""), world, &mut names),
            false => Held::opaque(it, debug_text(world, entity, it)),
        };
        let components = types.components_of(world, entity)?.into_iter().map(component).collect();
        let links =
            types.links().iter().filter_map(|kind| link_list(world, entity, kind, &mut names));
        let links = links.collect();
        let ancestors = world.ancestors(entity).take(MAX_ANCESTORS);
        let ancestors = ancestors.map(|ancestor| names.note(world, ancestor)).collect();
        let (scene, entity) = (world.scene_of(entity).map(Into::into), names.note(world, entity));
        Ok(Json(Details { entity, ancestors, scene, components, links, names }))
    })
    .await
}

pub(super) async fn resources(State(game): State<Game>) -> Answer<Resources> {
    game.read(|app, session| {
        let (world, mut names) = (app.world(), Names::default());
        let mut resources = Vec::new();
        let scenes = world.scenes().iter().map(|scene| Some(scene.path()));
        for scene in [None].into_iter().chain(scenes) {
            let types = session.types.resources().iter().filter(|it| !is_internal(it));
            let types = types.map(|it| scene.map_or_else(|| it.clone(), |path| it.in_scene(path)));
            resources.extend(types.filter(|it| it.exists(world)).map(|it| {
                let held = match it.is_reflected() {
                    true => Held::new(&it, it.get(world, ""), world, &mut names),
                    false => Held::opaque(&it, None),
                };
                HeldResource { scene: scene.map(Into::into), held }
            }));
        }
        Ok(Json(Resources { resources, names }))
    })
    .await
}

impl Held {
    fn new(
        of: &TypeInfo,
        read: Result<Value, ReflectError>,
        world: &World,
        names: &mut Names,
    ) -> Self {
        match read {
            Ok(value) => {
                Self { value: Some(Shown::new(value, world, names)), ..Self::opaque(of, None) }
            }
            Err(error) => Self::opaque(of, Some(error.to_string())),
        }
    }

    fn opaque(of: &TypeInfo, text: Option<String>) -> Self {
        Self { r#type: of.name().into(), value: None, text }
    }
}

impl Shown {
    fn new(mut value: Value, world: &World, names: &mut Names) -> Self {
        let abridged = abridge(&mut value);
        Self { value: names.note_within(world, value), abridged }
    }
}

fn link_list(
    world: &World,
    entity: Entity,
    kind: &LinkType,
    names: &mut Names,
) -> Option<LinkList> {
    let (mut outgoing, mut incoming) = (kind.targets(world, entity), kind.sources(world, entity));
    let targets = Vec::from_iter(outgoing.by_ref().take(MAX_LINKS).map(|target| {
        let value = kind.get(world, entity, target, "").ok();
        let value = value.map(|value| Shown::new(value, world, names));
        Target { entity: names.note(world, target), value }
    }));
    // The sources of a symmetric kind are its targets again.
    let wanted = if kind.is_symmetric() { 0 } else { MAX_LINKS };
    let sources =
        Vec::from_iter(incoming.by_ref().take(wanted).map(|source| names.note(world, source)));
    let (more_targets, more_sources) =
        (outgoing.next().is_some(), wanted > 0 && incoming.next().is_some());
    let is_linked = !targets.is_empty() || !sources.is_empty();
    is_linked.then(|| LinkList {
        r#type: kind.name().into(),
        targets,
        more_targets,
        sources,
        more_sources,
    })
}

fn debug_text(world: &World, entity: Entity, of: &ComponentType) -> Option<String> {
    let info = world.inspect(entity).ok()?;
    let columns = info.components().iter().filter(|column| of.ids().contains(&column.id()));
    let (mut text, mut values) = (Capped(String::new()), columns.filter_map(|it| it.value()));
    if values.try_for_each(|value| writeln!(text, "{value:?}")).is_err() {
        text.0.push('…');
    }
    Some(text.0.trim_end().to_owned()).filter(|text| !text.is_empty())
}

/// Text that fails to grow past a limit, which stops the formatting of a huge value early.
struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = text.floor_char_boundary(MAX_DEBUG_BYTES.saturating_sub(self.0.len()));
        self.0.push_str(&text[..end]);
        if end == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
