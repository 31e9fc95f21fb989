//! The world's types, with their shapes.

use std::collections::BTreeMap;
use std::ops::Deref;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use serde_json::json;
use shoal_reflect::shape::{Part, PartId, Primitive, Shape};
use shoal_reflect::{TypeInfo, Value};

use super::Answer;
use crate::game::{Game, aside};

#[derive(Serialize)]
pub(super) struct Types {
    components: Vec<Type>,
    resources: Vec<Type>,
    links: Vec<Type>,
}

#[derive(Serialize)]
struct Type {
    name: String,
    type_name: String,
    reflected: bool,
    saved: bool,
    internal: bool,
    shape: Vec<serde_json::Value>,
    example: Option<Value>,
}

pub(super) async fn types(State(game): State<Game>) -> Answer<Types> {
    let types = game.read(|_, session| Ok(session.types.clone())).await?;
    aside(move || {
        let (components, resources) = (describe(types.components()), describe(types.resources()));
        Ok(Json(Types { components, resources, links: describe(types.links()) }))
    })
    .await
}

fn describe(types: &[impl Deref<Target = TypeInfo>]) -> Vec<Type> {
    let describe = |info: &TypeInfo| Type {
        name: info.name().into(),
        type_name: info.type_name().into(),
        reflected: info.is_reflected(),
        saved: info.save_name().is_some(),
        internal: is_internal(info),
        shape: parts(info.shape()),
        example: info.example(),
    };
    types.iter().map(|info| describe(info)).collect()
}

/// Whether it is a type in which Shoal keeps its own books, and not one that it offers to games.
pub(super) fn is_internal(info: &TypeInfo) -> bool {
    const OFFERED: [&str; 7] =
        ["Name", "Disabled", "ChildOf", "State", "NextState", "DespawnOnExit", "Timer"];
    let path = info.type_name().split('<').next().unwrap_or_default();
    path.starts_with("shoal_")
        && !path.rsplit("::").next().is_some_and(|name| OFFERED.contains(&name))
}

/// The parts of a shape, which refer to each other by position, since a type may contain itself.
fn parts(shape: &Shape) -> Vec<serde_json::Value> {
    let (mut order, mut positions) = (vec![Shape::ROOT], BTreeMap::from([(Shape::ROOT, 0)]));
    let mut parts = Vec::new();
    while let Some(&next) = order.get(parts.len()) {
        let mut position = |id: &PartId| {
            *positions.entry(*id).or_insert_with(|| {
                order.push(*id);
                order.len() - 1
            })
        };
        parts.push(part(&shape[next], &mut position));
    }
    parts
}

fn part(part: &Part, position: &mut impl FnMut(&PartId) -> usize) -> serde_json::Value {
    let mut member = |name: &str, part| json!({ "name": name, "part": position(part) });
    match part {
        Part::Struct { fields, .. } => {
            let members = Vec::from_iter(fields.iter().map(|it| member(&it.name, &it.part)));
            json!({ "kind": "struct", "members": members })
        }
        Part::Enum { variants, .. } => {
            let members = Vec::from_iter(variants.iter().map(|it| member(&it.name, &it.part)));
            json!({ "kind": "enum", "members": members })
        }
        Part::Tuple(items) | Part::TupleStruct { fields: items, .. } if items.is_empty() => {
            json!({ "kind": "unit" })
        }
        Part::TupleStruct { fields, .. } if fields.len() == 1 => {
            json!({ "kind": "newtype", "item": position(&fields[0]) })
        }
        Part::Tuple(items) | Part::TupleStruct { fields: items, .. } => {
            json!({ "kind": "tuple", "items": Vec::from_iter(items.iter().map(position)) })
        }
        Part::Option(item) => json!({ "kind": "option", "item": position(item) }),
        Part::List(item) => json!({ "kind": "list", "item": position(item) }),
        Part::Set(item) => json!({ "kind": "set", "item": position(item) }),
        Part::Map(key, item) => {
            json!({ "kind": "map", "key": position(key), "item": position(item) })
        }
        Part::Entity => json!({ "kind": "entity" }),
        Part::Primitive(Primitive::Bool) => json!({ "kind": "bool" }),
        Part::Primitive(Primitive::F32 | Primitive::F64) => json!({ "kind": "float" }),
        Part::Primitive(Primitive::Char | Primitive::String) => json!({ "kind": "text" }),
        Part::Primitive(primitive) if *primitive != Primitive::Bytes => {
            json!({ "kind": "integer" })
        }
        _ => json!({ "kind": "unknown" }),
    }
}
