//! Sparse values are found and removed alike beside any number of other sparse types.

use std::alloc::Layout;
use std::collections::BTreeSet;

use shoal_comp::{Descriptor, StorageKind};
use shoal_ent::{EditKind, Journal, Selection, SnapshotLinks, Store};
use shoal_ids::Entity;

#[test]
fn every_route_finds_an_entitys_sparse_values_in_order_of_name() {
    for seed in 0..30 {
        let (mut store, mut rng, mut entities) =
            (Store::new(), fastrand::Rng::with_seed(seed), Vec::new());
        let ids = (0..70).map(|n| {
            let id = store
                .define_component(Descriptor::dynamic(
                    format!("{n:02}"),
                    Layout::new::<u8>(),
                    StorageKind::Sparse,
                ))
                .unwrap();
            // An unwatched set can be emptied at once.
            (n % 2 == 0).then(|| store.watch(id, EditKind::Removed));
            id
        });
        let ids: Vec<_> = ids.collect();
        store.spawn_batch([(); 3_000], &mut entities);
        entities.retain(|entity| entity.index() % 20 == 0);
        let (mut values, mut past, mut links) = (BTreeSet::new(), None, SnapshotLinks::new());
        for _ in 0..60 {
            rng.shuffle(&mut entities);
            let (id, some) =
                (ids[rng.usize(..ids.len())], &entities[..[1, 40, 150][rng.usize(..3)]]);
            let (mut selection, mut journal) = (Selection::new(), Journal::default());
            store.select_entities(some, &mut selection);
            let route = rng.u8(..14);
            match route {
                0 => some.iter().for_each(|&entity| store.despawn(entity).unwrap()),
                1 => _ = store.despawn_selected(&mut selection),
                2 => store.despawn_each(some, &mut |_| unreachable!()),
                3 => _ = store.extract_selected(&mut selection),
                4..7 => {
                    let id = values.first().map_or(id, |&(_, id)| id);
                    store.remove_selected_by_id(&mut selection, id).unwrap();
                    values.retain(|&(owner, other)| other != id || !some.contains(&owner));
                }
                7 => {
                    past = Some((
                        store.snapshot(&mut links).unwrap(),
                        values.clone(),
                        entities.clone(),
                    ))
                }
                8 => {
                    if let Some((snapshot, old_values, old_entities)) = past.clone() {
                        store.restore(&snapshot, &mut links).unwrap();
                        (values, entities) = (old_values, old_entities);
                    }
                    store.shrink();
                }
                _ => {
                    store.insert_selected_by_id(&mut selection, id, &[0]).unwrap();
                    values.extend(some.iter().map(|&entity| (entity, id)));
                }
            }
            store.swap_journal(&mut journal);
            if route < 4 {
                let (dead, alive): (BTreeSet<_>, _) =
                    values.iter().partition(|(owner, _)| !store.contains(*owner));
                let mut heard = BTreeSet::new();
                journal.drain(|edit| assert!(heard.insert((edit.entity(), edit.component()))));
                assert!(heard.iter().eq(dead.iter().filter(|(_, id)| id.index() % 2 == 0)));
                values = alive;
                entities.retain(|&entity| store.contains(entity));
                store.spawn_batch(vec![(); 150 - entities.len()], &mut entities);
            }
            let found =
                |&entity: &Entity| store.components(entity).unwrap().map(move |id| (entity, id));
            let stored: usize = store
                .inspect_storage()
                .tables()
                .iter()
                .filter(|it| it.is_sparse())
                .map(|it| it.rows())
                .sum();
            let found: Vec<_> =
                BTreeSet::from_iter(entities.iter().copied()).iter().flat_map(found).collect();
            assert!(found.iter().eq(&values) && stored == values.len(), "seed {seed}");
        }
    }
}
