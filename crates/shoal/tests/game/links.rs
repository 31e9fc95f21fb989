//! Links and the hierarchy.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{LinkError, SaveOptions};

use crate::{Aim, Cell, Likes, Paired, reloaded, saved, spawn, world};

#[test]
fn a_cycle_is_refused_by_call_and_by_command() {
    let mut world = world();
    let [a, b, c] = spawn(&mut world);
    world.set_parent(b, a).unwrap();
    world.set_parent(c, b).unwrap();
    assert!(matches!(world.set_parent(a, c), Err(LinkError::Cycle { .. })));
    assert!(matches!(world.set_parent(a, a), Err(LinkError::Cycle { .. })));

    let mut commands = CommandBuffer::new();
    commands.set_parent(a, c);
    commands.set_parent(c, a);
    let report = world.apply(&mut commands);
    assert!(report.skipped() == 1 && report.to_string().contains("cycle"), "{report}");
    assert!(world.children(a).eq([b, c]) && world.ancestors(c).eq([a]));
}

#[test]
fn a_file_that_breaks_a_kinds_rules_is_refused() {
    /// Saved as the hierarchy is, but with none of its rules.
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save = "shoal:child-of")]
    struct Lawless;

    for (pairs, fault) in [([(0, 1), (1, 0)], "cycle"), ([(0, 1), (0, 2)], "too many")] {
        let mut source = World::new();
        let ids: [_; 3] = spawn(&mut source);
        pairs.iter().for_each(|&(from, to)| source.link(ids[from], ids[to], Lawless).unwrap());
        let (bytes, mut world) = (saved(&source), world());
        world.spawn(Cell(1));
        let before = saved(&world);
        assert!(world.load(&bytes[..]).unwrap_err().to_string().contains(fault));
        assert!(world.import(&bytes[..]).unwrap_err().to_string().contains(fault));
        assert_eq!(saved(&world), before);
    }
}

#[test]
fn half_a_symmetric_link_is_refused_unless_its_other_end_was_left_out() {
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save = "paired")]
    struct Fancies;

    let (mut older, mut world) = (World::new(), world());
    let [a, b, c] = spawn(&mut older);
    [(a, b), (b, a), (c, a)].into_iter().for_each(|(x, y)| older.link(x, y, Fancies).unwrap());
    let error = world.load(&saved(&older)[..]).unwrap_err().to_string();
    assert!(error.contains("from 2v1 to 0v1 has none back"), "{error}");
    assert!(world.import(&saved(&older)[..]).unwrap_err().to_string().contains("none back"));

    let mut file = Vec::new();
    older.save_entities(&[b], &mut file, &SaveOptions::new()).unwrap();
    let single = world.import(&file[..]).unwrap().get(b).unwrap();
    assert_eq!(world.links::<Paired>().target(single), None);
}

#[test]
fn a_deep_chain_needs_no_deep_stack() {
    const DEPTH: usize = 100_000;
    let mut world = world();
    let ids: Vec<_> = world.spawn_batch(vec![(); DEPTH]).collect();
    ids.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    assert!(world.set_parent(ids[0], ids[DEPTH - 1]).is_err());
    assert_eq!(world.descendants(ids[0]).count(), DEPTH - 1);

    let (mut copy, mut deepest) = (reloaded(&world.fork().unwrap()), 0);
    copy.propagate::<(), usize>(|above, ()| {
        deepest = above.map_or(1, |depth| depth + 1);
        deepest
    });
    assert_eq!(deepest, DEPTH);
    copy.despawn(ids[0]).unwrap();
    assert!(copy.is_empty());
}

#[test]
fn targets_split_no_archetype() {
    let mut world = world();
    let ids: Vec<_> = world.spawn_batch((0..50).map(Cell)).collect();
    ids.windows(2).for_each(|pair| world.link(pair[0], pair[1], Likes(0)).unwrap());
    assert_eq!(world.query::<&Cell>().iter_chunks().count(), 1);
    assert!(world.query::<Entity>().filter::<Unlinked<Likes>>().iter().eq([ids[49]]));
}

#[test]
fn propagation_visits_roots_and_stops_at_a_mismatch() {
    let mut world = world();
    let [root, child, leaf, hidden, lone] = [1, 2, 3, 4, 5].map(|key| world.spawn(Cell(key)));
    let gap = world.spawn(());
    for (below, above) in [(leaf, child), (gap, root), (child, root), (hidden, gap)] {
        world.set_parent(below, above).unwrap();
    }
    world.propagate::<&mut Cell, u8>(|above, mut cell| {
        cell.0 += above.unwrap_or(&10);
        cell.0
    });
    let cells = [root, child, leaf, hidden, lone].map(|id| world.get::<Cell>(id).unwrap().0);
    assert_eq!(cells, [11, 13, 16, 4, 15]);
}

#[test]
fn propagation_reaches_each_match_once_wherever_its_parent_is_stored() {
    for seed in 0..40 {
        let (mut world, mut rng) = (world(), fastrand::Rng::with_seed(seed));
        let mut ids: Vec<_> = (0..60).map(|_| world.spawn(Cell(0))).collect();
        rng.shuffle(&mut ids);
        for _ in 0..120 {
            let [child, parent] = [(); 2].map(|()| ids[rng.usize(..ids.len())]);
            match rng.u8(..20) {
                0 => _ = world.remove::<Cell>(child),
                1 => _ = world.remove_parent(child),
                2 => _ = world.despawn(child).map(|()| ids.push(world.spawn(Cell(0)))),
                _ => _ = world.set_parent(child, parent),
            }
        }
        let mut visits = Vec::new();
        world.propagate::<(Entity, &Cell), Entity>(|above, (entity, _)| {
            visits.push((entity, above.copied()));
            entity
        });
        let reached =
            |&id: &Entity| world.ancestors(id).chain([id]).all(|id| world.has::<Cell>(id));
        let parent = |id| world.links::<ChildOf>().targets(id).next();
        assert!(ids.iter().all(|&id| world.parent(id) == parent(id)));
        let mut expected: Vec<_> =
            ids.iter().copied().filter(reached).map(|id| (id, parent(id))).collect();
        expected.sort();
        visits.sort();
        assert_eq!(visits, expected);
    }
}

#[test]
fn a_join_visits_in_order_the_sources_whose_target_matches() {
    for count in 0..200 {
        let mut world = world();
        let parents = [world.spawn(Aim(Entity::PLACEHOLDER)), world.spawn(())];
        world.insert(parents[0], Aim(parents[0])).unwrap();
        let ids: Vec<_> = world.spawn_batch((0..count).map(Cell)).collect();
        for (at, &id) in ids.iter().enumerate().filter(|(at, _)| at % 3 < 2) {
            world.set_parent(id, parents[at % 3]).unwrap();
        }
        let join = |tree: Hierarchy, mut cells: Query<&mut Cell>, aims: Query<&Aim>| {
            let mut seen = Vec::new();
            tree.join(&mut cells, &aims, |mut cell, aim| {
                seen.push((cell.0, aim.0));
                cell.0 = u8::MAX;
            });
            seen
        };
        let expected: Vec<_> = (0..count).step_by(3).map(|at| (at, parents[0])).collect();
        assert_eq!(world.run_system(join).unwrap(), expected);
        let written = world.query::<&Cell>().iter().filter(|cell| cell.0 == u8::MAX).count();
        assert_eq!(written, expected.len());
    }
}

#[test]
fn a_destructor_that_panics_leaves_no_part_of_a_family() {
    #[derive(Component)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in a destructor");
        }
    }

    // Small families die one by one, and larger ones in bulk.
    for children in [1, 15, 16] {
        let mut world = world();
        let parent = world.spawn(Bomb);
        for _ in 0..children {
            let child = world.spawn(Cell(0));
            world.set_parent(child, parent).unwrap();
        }
        assert!(catch_unwind(AssertUnwindSafe(|| world.despawn(parent))).is_err());
        assert!(world.is_empty() && reloaded(&world).is_empty());
    }
}

#[test]
fn an_import_keeps_inner_links_and_cuts_the_rest() {
    let mut world = world();
    let [outside, parent, first, second] = spawn(&mut world);
    for (child, above) in [(parent, outside), (second, parent), (first, parent)] {
        world.set_parent(child, above).unwrap();
    }
    let mut bytes = Vec::new();
    world.save_entities(&[parent, first, second], &mut bytes, &SaveOptions::new()).unwrap();
    let ids = world.import(&bytes[..]).unwrap();
    let [parent, first, second] = [parent, first, second].map(|old| ids.get(old).unwrap());
    assert!(world.children(parent).eq([second, first]));
    assert_eq!((world.parent(parent), world.children(outside).count()), (None, 1));
}

#[test]
fn a_move_takes_children_along_and_maps_references() {
    #[derive(Relation, Clone, Debug, PartialEq)]
    struct Via(#[entity] Entity);

    let (mut from, mut to) = (world(), World::new());
    let [stays, parent] = spawn(&mut from);
    let child = from.spawn((Aim(parent), Cell(3)));
    from.insert(parent, Aim(stays)).unwrap();
    from.set_parent(child, parent).unwrap();
    from.link(stays, child, Likes(1)).unwrap();
    from.link(child, stays, Likes(2)).unwrap();
    from.link(parent, child, Via(parent)).unwrap();
    let _: [_; 5] = spawn(&mut to);

    let ids = from.move_entities(&[parent], &mut to).unwrap();
    let (parent, child) = (ids[&parent], ids[&child]);
    assert_eq!((from.len(), to.len(), to.parent(child)), (1, 7, Some(parent)));
    assert_eq!(to.get::<Aim>(child), Some(&Aim(parent)));
    assert_eq!(to.get::<Aim>(parent), Some(&Aim(Entity::PLACEHOLDER)));
    assert_eq!(to.links().get(parent, child), Some(&Via(parent)));
    assert!(to.links::<Likes>().targets(child).is_empty());
    assert_eq!(from.query::<()>().filter::<Linked<Likes>>().count(), 0);
    assert_eq!(from.index::<Cell>().first(&3), None);
}

#[test]
fn stored_links_cannot_be_removed_by_id() {
    let mut world = world();
    let [child, parent] = spawn(&mut world);
    world.set_parent(child, parent).unwrap();
    let (stored, _) = world.components(child).unwrap().next().unwrap();
    assert!(world.remove_by_id(child, stored).is_err());
    assert!(world.select::<()>().remove_by_id(stored).is_err());
    assert_eq!(world.parent(child), Some(parent));
}

#[test]
fn a_panic_in_dropping_link_data_leaves_the_links_whole() {
    #[derive(Relation, Clone)]
    struct Bomb(bool);

    impl Drop for Bomb {
        fn drop(&mut self) {
            assert!(!self.0);
        }
    }

    let mut world = world();
    let [a, b, doomed, other] = spawn(&mut world);
    for (from, to, armed) in [(a, doomed, true), (b, doomed, false), (a, other, false)] {
        world.link(from, to, Bomb(armed)).unwrap();
    }
    assert!(catch_unwind(AssertUnwindSafe(|| world.despawn(doomed))).is_err());
    let links = world.links::<Bomb>();
    assert!(!world.contains(doomed) && links.targets(a).eq([other]) && links.target(b).is_none());
    assert!(!world.link_mut::<Bomb>(a, other).unwrap().0);
}

#[test]
fn a_long_run_of_deferred_despawns_takes_children_along() {
    let (mut world, mut commands) = (world(), CommandBuffer::new());
    let parents: Vec<_> = world.spawn_batch((0..200).map(Cell)).collect();
    for parent in parents {
        let child = world.spawn(());
        world.set_parent(child, parent).unwrap();
        commands.despawn(parent);
    }
    assert_eq!((world.apply(&mut commands).skipped(), world.len()), (0, 0));
}
