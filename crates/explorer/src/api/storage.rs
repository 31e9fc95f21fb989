//! The world's tables, with their chunks and memory.

use std::collections::HashMap;

use axum::Json;
use axum::extract::State;
use serde::Serialize;

use super::Answer;
use crate::game::Game;

#[derive(Serialize)]
pub(super) struct Storage {
    tables: Vec<Table>,
    pooled_bytes: usize,
}

#[derive(Serialize)]
struct Table {
    components: Vec<String>,
    sparse: bool,
    rows: usize,
    chunks: usize,
    capacity: usize,
    bytes: usize,
}

pub(super) async fn storage(State(game): State<Game>) -> Answer<Storage> {
    game.read(|app, session| {
        let (world, types) = (app.world(), &session.types);
        // Columns go by the names that the other views and queries use.
        let components =
            types.components().iter().flat_map(|it| it.ids().iter().map(|&id| (id, it.name())));
        let known = components.chain(types.links().iter().map(|it| (it.id(), it.name())));
        let names: HashMap<_, _> =
            known.filter_map(|(id, name)| Some((world.descriptor(id)?.name(), name))).collect();

        let storage = world.inspect_storage();
        let tables = storage.tables().iter().map(|table| {
            let mut components = Vec::from_iter(table.components().iter().map(|column| {
                names
                    .get(column.name())
                    .map_or_else(|| column.short_name(), |&name| name.to_owned())
            }));
            components.sort();
            components.dedup();
            let (rows, chunks, capacity) = (table.rows(), table.chunks(), table.capacity());
            Table {
                components,
                sparse: table.is_sparse(),
                rows,
                chunks,
                capacity,
                bytes: table.bytes(),
            }
        });
        Ok(Json(Storage { tables: tables.collect(), pooled_bytes: storage.pooled_bytes() }))
    })
    .await
}
