//! Names, trees, clones, disabled entities, moves between scenes, and reading a parent.

use crate::prelude::*;
use crate::{Hp, Log, family, logged};

#[test]
fn names_find_the_same_entities_with_and_without_an_index() {
    for indexed in [false, true] {
        let mut world = World::new();
        if indexed {
            world.add_index::<Name>();
        }
        let [root, a, x, b] = family(&mut world);
        let deep = world.spawn_child(b, Tree::new(Name::new("a")).child(Name::new("y"))).unwrap();
        world.insert(x, Disabled).unwrap();
        let found = ["a", "x", "root/a/x", "root/x", "", "a/"].map(|path| world.names().find(path));
        assert_eq!(found, [Some(a), Some(x), Some(x), None, None, None]);
        assert_eq!(
            world.names().find("a/y"),
            world.children(deep).next(),
            "the first `a` has no `y`"
        );
        *world.get_mut::<Name>(root).unwrap() = Name::new("new");
        assert_eq!(["root", "new"].map(|name| world.names().find(name)), [None, Some(root)]);
        assert!(
            world.inspect(root).unwrap().to_string().starts_with(&format!("entity {root} \"new\""))
        );
    }
}

#[test]
fn every_way_to_query_skips_a_disabled_entity_unless_it_names_the_tag() {
    let mut world = World::new();
    let [root, a, x, b] = family(&mut world);
    let mut kept = QueryState::<&Hp>::new(&mut world);
    world.select_tree(a).insert(Disabled);

    let query = world.query::<&Hp>();
    assert!(query.iter().eq(&[Hp(0), Hp(3)]) && kept.query(&world).count() == 2);
    assert_eq!(query.iter_chunks().flatten().count(), 2);
    assert!(!query.contains(x) && query.into_seeker().get(x).is_err());
    assert_eq!(query.iter_many([root, a, x, b].repeat(99)).count(), 198);
    assert_eq!(world.query::<Entity>().filter::<Linked<ChildOf>>().single(), Ok(b));
    assert_eq!(kept.query(&world).filter::<With<Disabled>>().count(), 2);
    assert_eq!(world.query::<Has<Disabled>>().count(), 4);
    assert_eq!(world.run_system(|all: Query<&Hp, IncludeDisabled>| all.count()).unwrap(), 4);

    let mut by_id = 0;
    DynamicQuery::new(&world, &[], &[]).unwrap().for_each(&world, |_| by_id += 1);
    assert_eq!((by_id, world.select::<()>().remove::<Hp>()), (2, 2));
    assert_eq!(world.get::<Hp>(x), Some(&Hp(2)));
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct Aims(#[entity] [Entity; 2]);
#[derive(Relation, Clone)]
struct Likes;
#[derive(Relation, Clone)]
#[relation(symmetric, exclusive)]
struct Married;

#[test]
fn a_clones_inner_references_follow_and_its_outer_ones_stay() {
    #[derive(Component)]
    #[component(transient)]
    struct Sprite;

    let mut world = World::new();
    world.load_scene("home", "home").unwrap();
    let [root, a, x, b] = world.in_scene("home", family).unwrap();
    world.insert(x, (Aims([a, b]), Sprite)).unwrap();
    [(x, a), (x, b), (b, x)]
        .into_iter()
        .for_each(|(from, to)| world.link(from, to, Likes).unwrap());
    world.link(x, b, Married).unwrap();

    let a2 = world.clone_entity(a).unwrap();
    let x2 = world.names().find_from(a2, "x").unwrap();
    assert!(world.children(root).eq([a, b, a2]) && world.scene_of(x2) == Some("home"));
    assert_eq!((world.get::<Aims>(x2), world.get::<Hp>(x2)), (Some(&Aims([a2, b])), Some(&Hp(2))));
    assert!(
        world.links::<Likes>().targets(x2).eq([a2, b]) && world.links::<Likes>().targets(b).eq([x])
    );
    assert_eq!((world.links::<Married>().target(b), world.has::<Sprite>(x2)), (Some(x), false));
}

#[test]
fn a_clone_that_cannot_be_made_names_the_component_and_changes_nothing() {
    #[derive(Component)]
    struct Unique;
    let mut world = World::new();
    let [root, _, x, _] = family(&mut world);
    world.insert(x, Unique).unwrap();
    assert!(world.clone_entity(root).unwrap_err().to_string().contains("Unique` cannot"));
    assert!(world.clone_entity(Entity::PLACEHOLDER).is_err() && world.len() == 4);
}

#[test]
fn a_long_chain_is_cloned_with_no_deep_stack() {
    let mut world = World::new();
    let root = world.spawn(Hp(0));
    (1..20_000).fold(root, |parent, n| world.spawn_child(parent, Hp(n)).unwrap());
    let copy = world.clone_entity(root).unwrap();
    assert!(world.query::<&Hp>().iter_many(world.descendants(copy)).map(|hp| hp.0).eq(1..20_000));
}

#[test]
fn a_move_between_scenes_takes_the_subtree_and_cuts_the_links_that_would_cross() {
    let mut world = World::new();
    ["old", "new"].into_iter().for_each(|path| world.load_scene(path, "level").unwrap());
    let [_, a, x, b] = world.in_scene("old", family).unwrap();
    [(x, a), (x, b), (b, x)]
        .into_iter()
        .for_each(|(from, to)| world.link(from, to, Likes).unwrap());
    assert!(world.move_to_scene(a, Some("missing")).is_err());
    world.move_to_scene(a, Some("new")).unwrap();
    assert!(
        world.links::<Likes>().targets(x).eq([a]) && world.links::<Likes>().target(b).is_none()
    );
    world.unload_scene("old").unwrap();
    assert_eq!((world.len(), world.parent(x), world.scene_of(x)), (2, Some(a), Some("new")));
}

#[test]
fn a_term_reads_the_parent_and_the_grandparent() {
    let mut world = World::new();
    family(&mut world);
    let pairs = world
        .query::<(&Hp, Option<Parent<&Hp>>)>()
        .iter()
        .map(|(own, up)| (own.0, up.map(|up| up.0)));
    assert!(pairs.eq([(0, None), (1, Some(0)), (2, Some(1)), (3, Some(0))]));
    assert_eq!(world.query::<(&Hp, Parent<Parent<&Hp>>)>().single(), Ok((&Hp(2), &Hp(0))));
}

#[test]
#[should_panic(expected = "both reads and writes component")]
fn a_read_through_a_link_conflicts_with_any_writer() {
    let system = |_: Query<Parent<&Hp>, With<Name>>, _: Query<&mut Hp, Without<Name>>| {};
    _ = World::new().run_system(system);
}

/// The link is followed before the filter is tested, so it is read on rows that the filter refuses.
#[test]
#[should_panic(expected = "both reads and writes component")]
fn following_a_link_conflicts_with_any_writer_of_the_links() {
    type Links = shoal_reg::__private::Outgoing<ChildOf>;
    type Marked = ObservedBy;
    let system = |_: Query<Parent<&Hp>, With<Marked>>, _: Query<&mut Links, Without<Marked>>| {};
    _ = World::new().run_system(system);
}

#[test]
fn a_kept_query_lists_what_it_reads_beyond_its_matches() {
    let mut world = World::new();
    let state = QueryState::<(&Name, Parent<&Hp>)>::new(&mut world);
    let [name, hp] = [world.component_id::<Name>(), world.component_id::<Hp>()];
    assert_eq!([name, hp].map(|id| state.reads().any(|read| read == id)), [true, true]);
    assert_eq!([name, hp].map(|id| state.linked_reads().any(|read| read == id)), [false, true]);
}

#[test]
fn an_entitys_path_leads_back_to_it_and_a_slash_starts_at_a_root() {
    let mut world = World::new();
    let top = world.spawn_tree(Tree::new(()).child(Tree::new(Name::new("a")).child(())));
    let root = world.spawn(Name::new("a"));
    for entity in world.descendants(top).chain([top]) {
        assert_eq!(world.names().find(&world.names().path(entity)), Some(entity));
    }
    assert_eq!(
        ["a", "/a"].map(|path| world.names().find(path)),
        [world.children(top).next(), Some(root)]
    );
}

#[test]
fn a_reserved_clone_is_in_its_originals_scene_and_is_observed_with_its_bundle() {
    let mut world = World::new();
    ["home", "away"].into_iter().for_each(|path| world.load_scene(path, "level").unwrap());
    let [root, a, ..] = world.in_scene("home", family).unwrap();
    world.add_observer(|on: On<Add<Hp>>, all: Query<&Hp>, mut log: ResMut<Log>| {
        log.0.push(all.get(on.entity()).unwrap().0.to_string());
    });
    world.add_observer(|_: On<Replace<Hp>>, mut log: ResMut<Log>| log.0.push("replaced".into()));
    let clone = move |mut spawner: Spawner, mut commands: Commands| {
        [a, Entity::PLACEHOLDER].map(|it| spawner.clone_entity_with(&mut commands, it, Hp(9)))
    };
    let [copy, failed] = world.in_scene("away", |world| world.run_system(clone)).unwrap().unwrap();
    world.unload_scene("away").unwrap();
    assert_eq!((world.parent(copy), world.contains(failed)), (Some(root), false));
    assert_eq!((logged(&mut world), world.take_command_report().skipped()), ("2 9".into(), 1));
}
