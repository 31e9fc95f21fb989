//! Terms, filters, visiting order, and the ways to walk and seek.

use std::sync::Mutex;

use shoal_colstore::Mut;
use shoal_ent::BundleBuilder;
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_query::{
    Fold, Has, Or, QueryData, QueryError, QueryState, Ref, SingleError, StructuralFilter, With,
    Without,
};

use crate::world::World;

#[derive(Component, Clone, Debug, PartialEq)]
struct A(u32);
#[derive(Component, Clone, Debug, PartialEq)]
struct B(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct S(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct T(u32);
#[derive(Component)]
#[component(transient)]
struct Sprite;
#[derive(Component)]
struct Unused;

/// Entity number `n` has `A`, `B`, `S` and `T` as the low four bits of `n` say, each holding `n`.
fn every_combination(count: u32) -> (World, Vec<Entity>) {
    let (mut world, mut builder) = (World::new(), BundleBuilder::new());
    let spawn = |n: u32| {
        let parts: [fn(&mut BundleBuilder, u32) -> &mut BundleBuilder; 4] =
            [|b, n| b.add(A(n)), |b, n| b.add(B(n)), |b, n| b.add(S(n)), |b, n| b.add(T(n))];
        (0..4).filter(|bit| n >> bit & 1 == 1).for_each(|bit| _ = parts[bit](&mut builder, n));
        world.spawn_built(&mut builder).unwrap()
    };
    let ids = (0..count).map(spawn).collect();
    (world, ids)
}

fn bits(entity: Entity) -> [bool; 4] {
    [0, 1, 2, 3].map(|bit| entity.index() >> bit & 1 == 1)
}

/// Every way to walk or seek gives the entities for which `expected` holds, in one order.
#[track_caller]
fn check<D: QueryData, F: StructuralFilter>(expected: fn([bool; 4]) -> bool) {
    let (mut world, ids) = every_combination(400);
    let wanted: Vec<_> = ids.iter().copied().filter(|&entity| expected(bits(entity))).collect();
    let mut kept = QueryState::<(Entity, D), F>::new(&mut world);
    let order: Vec<_> = kept.query_mut(&mut world).iter_mut().map(|(entity, _)| entity).collect();
    let sorted = |mut entities: Vec<Entity>| {
        entities.sort();
        entities
    };
    assert_eq!(sorted(order.clone()), wanted);

    let mut query = world.query_mut::<(Entity, D)>().filter::<F>();
    let (mut folded, mut looped, mut parts) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
    query.iter_mut().for_each(|(entity, _)| folded.push(entity));
    query.for_each(|(entity, _)| looped.push(entity));
    query.par_for_each_with(&mut parts, |part, (entity, _)| part.push(entity));
    assert_eq!([&folded, &looped, &parts.concat()], [&order; 3]);
    let spread = Mutex::new(Vec::new());
    query.par_for_each(|(entity, _)| spread.lock().unwrap().push(entity));
    assert_eq!(sorted(spread.into_inner().unwrap()), wanted);

    assert_eq!((query.count(), query.is_empty()), (wanted.len(), wanted.is_empty()));
    assert!(query.iter_many(&ids).map(|(entity, _)| entity).eq(wanted.iter().copied()));
    // A fold over a long list takes a way of its own.
    let (long, mut picked) = ([&ids[..], &[Entity::PLACEHOLDER]].concat().repeat(4), Vec::new());
    query.iter_many(&long).for_each(|(entity, _)| picked.push(entity));
    assert_eq!(picked, wanted.repeat(4));
    let mut seeker = query.seeker();
    assert!(ids.iter().filter(|&&entity| seeker.get(entity).is_ok()).eq(&wanted));
}

#[test]
fn terms_match_what_they_require() {
    check::<(), ()>(|_| true);
    check::<(&mut A, &B), ()>(|[a, b, ..]| a && b);
    check::<(Mut<A>, &mut S), ()>(|[a, _, s, _]| a && s);
    check::<(&S, &T, Option<&mut B>), ()>(|[.., s, t]| s && t);
    check::<(Option<&Unused>, Has<S>, Option<(&A, &T)>), ()>(|_| true);
    check::<&Unused, ()>(|_| false);
}

#[test]
fn filters_match_what_they_say() {
    check::<&A, (With<S>, Without<B>)>(|[a, b, s, _]| a && s && !b);
    check::<(), (Without<S>, Without<Unused>, Without<Sprite>)>(|[_, _, s, _]| !s);
    check::<&mut T, Or<(With<A>, Without<S>)>>(|[a, _, s, t]| t && (a || !s));
    check::<(), Or<((With<A>, With<B>), Or<(With<S>, With<Unused>)>)>>(|[a, b, s, _]| a && b || s);
    check::<(), Or<()>>(|_| false);
    check::<&A, With<Sprite>>(|_| false);
}

#[test]
fn optional_terms_yield_each_entitys_own_values() {
    let (world, _) = every_combination(64);
    for (entity, b, pair, has_s) in world.query::<(Entity, Option<&B>, Option<(&A, &T)>, Has<S>)>()
    {
        let (n, [with_a, with_b, with_s, with_t]) = (entity.index(), bits(entity));
        assert_eq!((b, has_s), (with_b.then_some(&B(n)), with_s));
        assert_eq!(pair, (with_a && with_t).then_some((&A(n), &T(n))));
    }
    for (ids, b, has_a) in world.query::<(Entity, Option<&B>, Has<A>)>().iter_chunks() {
        assert_eq!([has_a, b.is_some()], bits(ids[0])[..2]);
        assert!(b.is_none_or(|b| b.iter().map(|b| b.0).eq(ids.iter().map(|id| id.index()))));
    }
}

#[test]
fn bundles_and_queries_take_sixteen_terms_and_nest() {
    #[derive(Component)]
    struct N<const I: usize>(usize);

    macro_rules! sixteen {
        ($($i:tt)*) => {
            let mut world = World::new();
            let e = world.spawn((($(N::<$i>($i),)*), A(0)));
            let mut query = world.query_mut::<(($(&mut N<$i>,)*), &A)>().filter::<($(With<N<$i>>,)*)>();
            query.for_each(|(all, _)| { $(all.$i.0 += 100;)* });
            query.for_each_chunk(|(all, _)| { $(all.$i[0].0 += 100;)* });
            $(assert_eq!(world.get::<N<$i>>(e).unwrap().0, 200 + $i);)*
        };
    }
    sixteen!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

#[test]
fn archetypes_are_visited_by_name_however_they_came_to_be() {
    let spawns: [fn(&mut World) -> Entity; 4] = [
        |world| world.spawn(()),
        |world| world.spawn(A(0)),
        |world| world.spawn((B(0), A(0))),
        |world| world.spawn(B(0)),
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let mut world = World::new();
        let mut kept = QueryState::<Entity>::new(&mut world);
        let mut ids = [Entity::PLACEHOLDER; 4];
        for (count, which) in (1..).zip(order) {
            ids[which] = spawns[which](&mut world);
            assert_eq!([kept.query(&world).count(), world.query::<Entity>().count()], [count; 2]);
        }
        assert!(kept.query(&world).iter().eq(ids) && world.query::<Entity>().iter().eq(ids));

        // Forgetting an archetype renumbers the others under both caches.
        world.despawn(ids[1]).unwrap();
        world.shrink();
        ids[1] = spawns[1](&mut world);
        assert!(kept.query(&world).iter().eq(ids) && world.query::<Entity>().iter().eq(ids));
    }
}

#[test]
fn the_smallest_sparse_set_leads_and_a_transient_one_only_alone() {
    fn order<F: StructuralFilter>(world: &World) -> Vec<u32> {
        world.query::<Entity>().filter::<F>().iter().map(Entity::index).collect()
    }
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..4).map(A)).collect();
    [2, 0, 1].into_iter().for_each(|n| world.insert(ids[n], (T(0), Sprite)).unwrap());
    [1, 0, 2].into_iter().for_each(|n| world.insert(ids[n], S(0)).unwrap());
    assert_eq!(order::<(With<A>, With<T>, With<S>)>(&world), [1, 0, 2], "ties break by name");
    world.insert(ids[3], S(0)).unwrap();
    assert_eq!(order::<(With<A>, With<S>, With<T>)>(&world), [2, 0, 1]);
    assert_eq!(order::<With<Sprite>>(&world), [2, 0, 1]);
    assert_eq!(order::<(With<Sprite>, With<A>)>(&world), [0, 1, 2]);
}

#[test]
fn parallel_loops_visit_each_row_once_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let mut world = World::new();
        world.spawn_batch((0..9_000).map(|n| (A(n), S(n))));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            world.query_mut::<&mut A>().par_for_each(|a| a.0 += 1);
            world.query_mut::<&mut A>().par_for_each_chunk(|a| a.iter_mut().for_each(|a| a.0 += 1));
            world.query_mut::<(&mut A, &mut S)>().par_for_each(|(a, s)| (a.0, s.0) = (s.0, a.0));
        });
        assert!(world.query::<(&A, &S)>().iter().map(|(a, s)| (a.0, s.0)).eq((0..9_000).zip(2..)));
    }
}

#[test]
fn threads_share_a_read_only_query_and_the_cache_behind_it() {
    fn shareable<Q: Copy + Send + Sync>(query: Q) -> Q {
        query
    }
    let (world, ids) = every_combination(160);
    let query = shareable(world.query::<(&A, Option<&S>)>());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!([query.iter().count(), world.query::<&B>().count()], [80; 2]);
                assert_eq!(query.get(ids[5]), Ok((&A(5), Some(&S(5)))));
            });
        }
    });
}

#[test]
fn a_seeker_writes_across_chunks_and_mismatches() {
    let (mut world, ids) = every_combination(8);
    let mut seeker = world.query_mut::<&mut A>().into_seeker();
    for n in [1, 5, 2, 6, 3, 1] {
        match seeker.get(ids[n]) {
            Ok(a) => a.0 += 100,
            Err(error) => assert!(n % 2 == 0 && matches!(error, QueryError::Mismatch { .. })),
        }
    }
    assert!(world.query::<&A>().iter_many(&ids).map(|a| a.0).eq([201, 103, 105, 7]));
}

#[test]
fn single_tells_none_from_several() {
    let (world, _) = every_combination(4);
    assert_eq!(world.query::<(&A, &B)>().single(), Ok((&A(3), &B(3))));
    assert!(matches!(world.query::<&A>().single(), Err(SingleError::Several { .. })));
    assert!(matches!(world.query::<&S>().single(), Err(SingleError::None { .. })));
}

#[test]
fn an_iterator_resumes_and_stays_finished() {
    let mut world = World::new();
    world.spawn_batch((0..4_100).map(A));
    let mut iter = world.query::<&A>().into_iter();
    assert_eq!(iter.nth(4_094), Some(&A(4_094)));
    assert!(iter.size_hint().0 <= 5);
    assert_eq!(iter.fold(0, |count, _| count + 1), 5);
    let mut iter = world.query::<&A>().into_iter();
    assert_eq!([iter.nth(4_100), iter.next()], [None; 2]);
}

#[test]
fn pairs_come_once_each_in_visiting_order() {
    let (mut world, _) = every_combination(40);
    let mut query = world.query_mut::<(Entity, &mut S)>().filter::<Without<B>>();
    let order: Vec<_> = query.iter().map(|(entity, _)| entity).collect();
    let mut pairs = Vec::new();
    query.for_each_pair(|(a, first), (b, second)| {
        pairs.push((a, b));
        (first.0, second.0) = (first.0 + 100, second.0 + 100);
    });
    let later = |index: usize| order[index + 1..].iter();
    let expected = order.iter().enumerate().flat_map(|(i, &a)| later(i).map(move |&b| (a, b)));
    assert!(pairs.into_iter().eq(expected));
    assert!(query.iter().all(|(_, s)| s.0 as usize / 100 == order.len() - 1));
}

#[test]
fn a_sort_keeps_equal_items_in_visiting_order() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(A));
    let mut query = world.query_mut::<&mut A>();
    query.iter_mut().sorted_by_key(|a| a.0 % 2).zip(0..).for_each(|(a, rank)| a.0 = rank);
    assert!(query.iter().map(|a| a.0).eq((0..100).map(|n| n / 2 + n % 2 * 50)));
}

#[test]
fn several_outputs_and_a_fold_are_the_same_on_any_number_of_threads() {
    let results = [1, 2, 8].map(|threads| {
        let mut world = World::new();
        world.spawn_batch((0..20_000).map(A));
        let (mut odd, mut sum) = (Vec::<Vec<u32>>::new(), Fold::new(0.0_f32, |a, b| a + b));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            world.query::<&A>().par_for_each_into((&mut odd, &mut sum), |(odd, sum), a| {
                *sum += (a.0 as f32).sqrt();
                odd.extend((a.0 % 2 == 1).then_some(a.0));
            });
        });
        assert!(odd.concat().into_iter().eq((1..20_000).step_by(2)));
        sum.into_inner()
    });
    assert!((results[0] - 1_885_547.0).abs() < 100.0, "{results:?}");
    assert_eq!(results, [results[0]; 3]);
}

#[test]
fn a_ref_tells_each_rows_own_history() {
    #[derive(Component)]
    #[component(tracked, sparse)]
    struct Hp(u32);

    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..3).map(|n| (A(n), Hp(n)))).collect();
    let mut state = QueryState::<(&A, Option<Ref<Hp>>)>::new(&mut world);
    state.query(&world);
    world.get_mut::<Hp>(ids[1]).unwrap().0 = 9;
    world.spawn((A(3), Hp(3)));
    let hp = state.query(&world).iter().filter_map(|(_, hp)| hp);
    let seen: Vec<_> = hp.map(|hp| (hp.0, hp.is_added(), hp.is_changed())).collect();
    assert_eq!(seen, [(0, false, false), (9, false, true), (2, false, false), (3, true, true)]);
}
