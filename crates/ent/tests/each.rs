//! Editing a list at once leaves exactly what single edits leave: rows, chunks, stamps and ids.

use std::sync::Arc;

use fastrand::Rng;
use shoal_ent::{EditKind, Journal, Selection, Store};
use shoal_ids::{Entity, Tick};
use shoal_macros::Component;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Plain(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(tracked)]
struct Owned(u32, Arc<()>);
#[derive(Component, Clone)]
struct Tag;
#[derive(Component, Clone)]
#[component(sparse)]
struct Sparse;

/// All that can be seen of a store. Ticks show as whether they are after `since`.
fn state(store: &mut Store, since: Tick) -> impl PartialEq + use<> {
    let (mut journal, mut edits) = (Journal::default(), Vec::new());
    store.swap_journal(&mut journal);
    journal.drain(|edit| {
        edits.push((
            edit.component(),
            edit.kind(),
            edit.entity(),
            edit.old::<Owned>().map(|old| old.0),
        ))
    });
    edits.sort_by_key(|edit| edit.0);
    let contents = store.contents();
    let chunks =
        contents.tables.iter().chain(&contents.sparse_sets).flat_map(|table| &table.chunks);
    let chunks = chunks.map(|chunk| {
        let columns = chunk.columns.iter().map(|column| {
            let (plain, owned) = (column.as_slice::<Plain>(), column.as_slice::<Owned>());
            // Iteration and seek agree.
            assert!(
                plain
                    .into_iter()
                    .flatten()
                    .zip(chunk.entities)
                    .all(|(value, &id)| store.get(id) == Some(value))
            );
            let stamps: Vec<_> = (0..).map_while(|row| column.stamps(row)).collect();
            let changed = column.written().max(chunk.moved) > since;
            (
                column.component(),
                plain.map(<[_]>::to_vec),
                owned.map(<[_]>::to_vec),
                stamps,
                changed,
            )
        });
        (chunk.entities.to_vec(), chunk.moved, columns.collect::<Vec<_>>())
    });
    (store.len(), store.id_pool().clone(), edits, chunks.collect::<Vec<_>>())
}

/// A list as a query would record it, or one that is shuffled, or has repeats and dead handles.
fn list(store: &Store, rng: &mut Rng) -> Vec<Entity> {
    let contents = store.contents();
    let (tables, chunks, rows) = (rng.u8(..2), rng.u8(..3), [0, 0, 2, 9][rng.usize(..4)]);
    let mut entities = Vec::new();
    for table in &contents.tables {
        if rng.u8(..=tables) == 0 {
            for chunk in &table.chunks {
                if chunks == 0 || rng.u8(..=chunks) != 0 {
                    entities.extend(chunk.entities.iter().filter(|_| rng.u8(..=rows) == 0));
                }
            }
        }
    }
    match rng.u8(..6) {
        0 => rng.shuffle(&mut entities),
        1 => entities.reverse(),
        2 => entities.extend_from_within(..),
        3 if !entities.is_empty() => (0..8).for_each(|n| {
            let extra = [Entity::PLACEHOLDER, entities[rng.usize(..entities.len())]][n % 2];
            entities.insert(rng.usize(..entities.len()), extra);
        }),
        _ => {}
    }
    entities
}

/// Makes one edit to each of `entities`, and gives those that were dead.
fn edit(
    store: &mut Store,
    kind: u8,
    entities: &[Entity],
    at_once: bool,
    token: &Arc<()>,
) -> Vec<Entity> {
    let mut dead = Vec::new();
    macro_rules! insert {
        ($make:expr) => {{
            let mut values = (0..).map($make);
            match at_once {
                true => store.insert_each(entities, &mut values, &mut |entity| dead.push(entity)),
                false => dead.extend(
                    entities
                        .iter()
                        .filter(|&&entity| store.insert(entity, values.next().unwrap()).is_err()),
                ),
            }
        }};
    }
    macro_rules! remove {
        ($bundle:ty) => {
            match at_once {
                true => store.remove_each::<$bundle>(entities, &mut |entity| dead.push(entity)),
                false => dead.extend(
                    entities.iter().filter(|&&entity| store.remove::<$bundle>(entity).is_err()),
                ),
            }
        };
    }
    match kind {
        0 => insert!(|_| Tag),
        1 => insert!(|n| Owned(n, token.clone())),
        2 => insert!(|n| (Plain(n), Tag, Owned(n, token.clone()))),
        3 => insert!(|n| (Sparse, Plain(n))),
        4 => remove!(Tag),
        5 => remove!((Owned, Tag)),
        6 => remove!(Plain),
        _ if at_once => store.despawn_each(entities, &mut |entity| dead.push(entity)),
        _ => dead.extend(entities.iter().filter(|&&entity| store.despawn(entity).is_err())),
    }
    dead
}

#[test]
fn a_list_edited_at_once_equals_the_same_edits_one_by_one() {
    for seed in 0..24 {
        let (mut rng, token) = (Rng::with_seed(seed), Arc::new(()));
        let mut stores = [Store::new(), Store::new()];
        for store in &mut stores {
            let (_, owned) = (store.register::<Plain>(), store.register::<Owned>());
            let (_, _) = (store.register::<Tag>(), store.register::<Sparse>());
            let kinds = [EditKind::Added, EditKind::Replaced, EditKind::Removed];
            kinds.into_iter().filter(|_| seed % 2 == 0).for_each(|kind| store.watch(owned, kind));
        }
        let scale = [150, 1_000, 9_000][seed as usize % 3];
        for round in 0..12 {
            let (count, thinned) = (rng.u32(..scale), list(&stores[0], &mut rng));
            for store in &mut stores {
                if store.len() < scale as usize {
                    store.spawn_batch((0..count).map(Plain), &mut Vec::new());
                }
                // A selection leaves inner chunks that are not full.
                let mut selection = Selection::new();
                store.select_entities(&thinned[..thinned.len() / 7 * (round % 2)], &mut selection);
                store.despawn_selected(&mut selection);
            }
            let (kind, entities) = (rng.u8(..8), list(&stores[0], &mut rng));
            let [at_once, singly] = [0, 1].map(|side| {
                let since = stores[side].advance_tick();
                (
                    edit(&mut stores[side], kind, &entities, side == 0, &token),
                    state(&mut stores[side], since),
                )
            });
            assert!(at_once == singly, "seed {seed}, round {round}, edit {kind}");
        }
        drop(stores);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_whole_table_in_visiting_order_moves_with_no_value_copied() {
    let (mut store, mut entities) = (Store::new(), Vec::new());
    store.spawn_batch((0..9_000).map(Plain), &mut entities);
    let addresses = |store: &Store| {
        Vec::from_iter(entities.iter().map(|&id| store.get::<Plain>(id).map(std::ptr::from_ref)))
    };
    let before = addresses(&store);
    store.insert_each(&entities, &mut std::iter::repeat(Tag), &mut |_| unreachable!());
    assert!(addresses(&store) == before && store.has::<Tag>(entities[8_999]));
}
