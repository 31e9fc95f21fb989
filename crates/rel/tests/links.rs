//! Links on a bare store: their order, their rules, and what despawns and restores do to them.

use std::collections::BTreeSet;

use shoal_ent::{Selection, SnapshotLinks, Store};
use shoal_ids::Entity;
use shoal_macros::Relation;
use shoal_rel::{LinkError, Relation, Relations};

#[derive(Relation, Clone, Debug, PartialEq)]
struct Likes(u32);
#[derive(Relation, Clone)]
#[relation(cascade)]
struct Needs;
#[derive(Relation, Clone)]
#[relation(exclusive, acyclic, cascade)]
struct Inside;

fn spawned<const N: usize>() -> (Store, Relations, [Entity; N]) {
    let mut store = Store::new();
    let entities = [(); N].map(|()| store.spawn(()));
    (store, Relations::new(), entities)
}

#[test]
fn lists_keep_the_order_linked_when_a_link_is_cut_or_its_data_replaced() {
    let (mut store, mut relations, [fan, a, b, c]) = spawned();
    for (target, amount) in [(c, 1), (a, 2), (b, 3), (a, 4)] {
        relations.link(&mut store, fan, target, Likes(amount)).unwrap();
    }
    assert_eq!(relations.unlink(&mut store, fan, c), Some(Likes(1)));
    let likes = relations.view::<Likes>(&store);
    assert!(likes.targets(fan).eq([a, b]));
    assert_eq!([a, b, c].map(|to| likes.get(fan, to)), [Some(&Likes(4)), Some(&Likes(3)), None]);
}

#[test]
fn an_exclusive_link_replaces_the_old_one_unless_it_closes_a_cycle() {
    let (mut store, mut relations, [coin, bag, chest]) = spawned();
    for (source, target) in [(coin, chest), (coin, bag), (bag, chest)] {
        relations.link(&mut store, source, target, Inside).unwrap();
    }
    let refused = relations.link(&mut store, bag, coin, Inside);
    assert!(matches!(refused, Err(LinkError::Cycle { .. })));
    let inside = relations.view::<Inside>(&store);
    assert!(inside.ancestors(coin).eq([bag, chest]) && inside.sources(chest).eq([bag]));
}

#[test]
fn despawning_both_targets_at_once_leaves_no_link() {
    let (mut store, mut relations, [fan, user, a, b, other]) = spawned();
    for target in [a, other, b] {
        relations.link(&mut store, fan, target, Likes(1)).unwrap();
        relations.link(&mut store, user, target, Needs).unwrap();
        relations.link(&mut store, target, fan, Likes(2)).unwrap();
    }
    let mut selection = Selection::new();
    store.select_entities(&[a, b], &mut selection);
    assert_eq!(relations.despawn_selected(&mut store, &mut selection), 2);
    let likes = relations.view::<Likes>(&store);
    assert!(likes.targets(fan).eq([other]) && likes.sources(fan).eq([other]));
    assert!(!store.contains(user) && relations.view::<Needs>(&store).sources(other).is_empty());
}

#[test]
fn a_walk_over_a_cycle_visits_each_entity_once() {
    let (mut store, mut relations, [a, b, c]) = spawned();
    for (source, target) in [(a, b), (b, c), (c, a), (a, c)] {
        relations.link(&mut store, source, target, Likes(0)).unwrap();
    }
    let reached: Vec<_> = relations.view::<Likes>(&store).ancestors(a).collect();
    assert_eq!((reached.len(), BTreeSet::from_iter(reached)), (2, BTreeSet::from([b, c])));
}

#[test]
fn a_restore_brings_back_the_lists_in_order() {
    let (mut store, mut relations, [bag, a, b, c]) = spawned();
    for item in [b, c, a] {
        relations.link(&mut store, item, bag, Inside).unwrap();
    }
    let mut shared = SnapshotLinks::new();
    let (snapshot, edition) = (store.snapshot(&mut shared).unwrap(), relations.edition());
    relations.despawn(&mut store, bag).unwrap();
    assert!(store.is_empty());
    store.restore(&snapshot, &mut shared).unwrap();
    relations.restore(&mut store, edition);
    assert!(relations.view::<Inside>(&store).sources(bag).eq([b, c, a]));
}

#[test]
fn a_rebuild_cuts_links_to_entities_that_were_despawned_behind_its_back() {
    let (mut store, mut relations, [fan, gone, stays]) = spawned();
    for target in [gone, stays] {
        relations.link(&mut store, fan, target, Likes(0)).unwrap();
    }
    store.despawn(gone).unwrap();
    relations.rebuild(&mut store);
    assert!(relations.view::<Likes>(&store).targets(fan).eq([stays]));
}

#[test]
fn a_link_changes_neither_row_order_nor_future_ids_of_any_despawn() {
    let routes: [fn(&mut Store, &mut Relations, &[Entity]); 2] = [
        |store, relations, chosen| relations.despawn_each(store, chosen, &mut |_| unreachable!()),
        |store, relations, chosen| {
            let mut selection = Selection::new();
            store.select_entities(chosen, &mut selection);
            relations.despawn_selected(store, &mut selection);
        },
    ];
    for (route, count) in routes.into_iter().flat_map(|route| [(route, 5), (route, 100)]) {
        let [plain, linked] = [false, true].map(|linked| {
            let (mut store, mut relations, entities) = spawned::<300>();
            let chosen: Vec<_> = entities.into_iter().step_by(2).take(count).collect();
            if linked {
                relations.link(&mut store, entities[1], chosen[count / 2], Likes(0)).unwrap();
            }
            route(&mut store, &mut relations, &chosen);
            (store.contents().tables[0].chunks[0].entities.to_vec(), store.id_pool().clone())
        });
        assert_eq!(plain, linked);
    }
}

#[test]
fn a_symmetric_link_comes_and_goes_in_both_directions() {
    #[derive(Relation, Clone, Debug, PartialEq)]
    #[relation(symmetric, exclusive)]
    struct Married(u32);

    let (mut store, mut relations) = (Store::new(), Relations::new());
    let all @ [a, b, c, d] = [(); 4].map(|()| store.spawn(()));
    let partners = |relations: &Relations, store: &Store| {
        all.map(|it| relations.view::<Married>(store).target(it))
    };
    relations.link(&mut store, a, b, Married(1)).unwrap();
    relations.link(&mut store, c, d, Married(2)).unwrap();
    assert_eq!(partners(&relations, &store), [b, a, d, c].map(Some));
    relations.link(&mut store, b, c, Married(3)).unwrap();
    assert_eq!(partners(&relations, &store), [None, Some(c), Some(b), None]);
    assert_eq!(relations.unlink(&mut store, c, b), Some(Married(3)));
    assert!(relations.is_empty());
}

/// Every entity's lists of one kind, and whether each link's data can be found.
fn lists<R: Relation>(
    relations: &Relations,
    store: &Store,
    entities: &[Entity],
) -> Vec<[Vec<Entity>; 2]> {
    let view = relations.view::<R>(store);
    assert!(entities.iter().all(|&from| view.target(from) == view.targets(from).next()));
    let (targeted, count) = relations.shape::<R>().targeted();
    assert_eq!(targeted.iter().filter(|&&flag| flag).count(), count);
    assert_eq!(entities.iter().filter(|&&to| !view.sources(to).is_empty()).count(), count);
    entities
        .iter()
        .map(|&entity| [view.targets(entity).collect(), view.sources(entity).collect()])
        .collect()
}

#[test]
fn an_index_mended_after_a_restore_equals_the_one_that_the_snapshot_had() {
    for seed in 0..40 {
        let (mut store, mut relations, mut shared) =
            (Store::new(), Relations::new(), SnapshotLinks::new());
        let (mut rng, mut entities, mut past) =
            (fastrand::Rng::with_seed(seed), Vec::new(), Vec::new());
        let count = if seed % 20 == 0 { 6_000 } else { 12 };
        store.spawn_batch(vec![(); count], &mut entities);
        for round in 0..12 {
            for _ in 0..if round == 0 { 4 * count } else { rng.usize(..20) } {
                let [from, to] = [(); 2].map(|()| entities[rng.usize(..entities.len())]);
                match rng.u8(..16) {
                    0 if round > 0 => {
                        _ = relations
                            .despawn(&mut store, from)
                            .map(|()| entities.push(store.spawn(())))
                    }
                    1..4 => relations
                        .view::<Likes>(&store)
                        .target(from)
                        .into_iter()
                        .for_each(|to| _ = relations.unlink::<Likes>(&mut store, from, to)),
                    4..10 => _ = relations.link(&mut store, from, to, Likes(to.index())),
                    _ => _ = relations.link(&mut store, from, to, Inside),
                }
            }
            // A replay issues some handles again.
            entities.sort();
            entities.dedup();
            let state = |relations: &Relations, store: &Store, entities: &[Entity]| {
                let likes = relations.view::<Likes>(store);
                assert!(entities.iter().all(|&from| {
                    likes.targets(from).all(|to| likes.get(from, to) == Some(&Likes(to.index())))
                }));
                (
                    lists::<Likes>(relations, store, entities),
                    lists::<Inside>(relations, store, entities),
                )
            };
            past.push((
                store.snapshot(&mut shared).unwrap(),
                relations.edition(),
                entities.clone(),
                state(&relations, &store, &entities),
            ));
            let (snapshot, edition, entities, expected) = &past[rng.usize(..past.len())];
            let changes = relations.changes_to(&store, snapshot, *edition);
            store.restore(snapshot, &mut shared).unwrap();
            relations.restore_by(&changes, *edition);
            assert!(state(&relations, &store, entities) == *expected, "seed {seed}, round {round}");
        }
    }
}

#[test]
fn a_despawn_finds_its_links_among_many_kinds() {
    #[derive(Clone)]
    struct Nth<const N: usize>;
    impl<const N: usize> Relation for Nth<N> {}

    for upkeep in 0..3 {
        let (mut store, mut relations, [bag, coin, a, b, late]) = spawned();
        relations.link(&mut store, coin, bag, Inside).unwrap();
        macro_rules! link_each {
            ($($n:literal)*) => { $(relations.link(&mut store, a, b, Nth::<$n>).unwrap();)* };
        }
        link_each!(5 1 4 2 6 3);
        relations.link(&mut store, late, coin, Needs).unwrap();
        match upkeep {
            0 => relations.shrink(),
            1 => {
                relations = Relations::new();
                relations.rebuild(&mut store);
            }
            _ => {}
        }
        relations.despawn(&mut store, bag).unwrap();
        assert_eq!((store.len(), relations.view::<Nth<4>>(&store).target(a)), (2, Some(b)));
        relations.despawn(&mut store, b).unwrap();
        assert!(relations.is_empty() && store.components(a).unwrap().count() == 0);
    }
}
