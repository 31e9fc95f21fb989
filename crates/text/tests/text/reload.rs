//! Updating live entities from an edited level.

use shoal_ids::Entity;
use shoal_reg::World;
use shoal_text::{Format, LevelChanges, LevelInstance, Loader, Writer};

use crate::game::{Bag, Boss, Hp, Married, Owes, Plan, Pos, Rules, load, shown};

fn start(text: &str) -> (World, LevelInstance) {
    load(&[("a.ron", text)]).unwrap()
}

fn update(world: &mut World, live: &mut LevelInstance, text: &str) -> LevelChanges {
    let level = Loader::from_memory([("a.ron", text)]).read(world, "a.ron").unwrap();
    live.update(world, &level).unwrap()
}

#[test]
fn only_what_the_edit_touched_changes() {
    let (mut world, mut live) = start(
        r#"(resources: {"Rules": (lives: 3)}, entities: [(components: {
            "Hp": (now: 9, max: 20), "Pos": ((0, 0)), "Boss": (), "Bag": (prices: {"a": 1, "b": 2})})])"#,
    );
    let hero = live.entities()[0];
    world.get_mut::<Hp>(hero).unwrap().now = 2;
    world.get_mut::<Pos>(hero).unwrap().0.x = 50.0;
    world.get_mut::<Bag>(hero).unwrap().prices.insert("loot".into(), 7);
    world.resource_mut::<Rules>().start = Some(hero);

    let edited = r#"(resources: {"Rules": (lives: 5)}, entities: [(components: {
        "Hp": (now: 9), "Pos": ((0, 4)), "Plan": Rest, "Bag": (prices: {"b": 3, "c": 4})})])"#;
    assert_eq!(
        update(&mut world, &mut live, edited).to_string(),
        "6 edited, 0 spawned, 0 despawned"
    );
    assert_eq!(
        shown(&world, hero),
        "Bag (slots: [], prices: {\"b\": 3, \"c\": 4, \"loot\": 7}, note: \"\", purse: (gold: 0, silver: 0)), \
         Hp (now: 2, max: 10), Plan Rest, Pos [50.0, 4.0]"
    );
    assert_eq!(world.resource::<Rules>(), &Rules { lives: 5, start: Some(hero) });

    let before = world.fingerprint().unwrap();
    let respelt = edited.replace("(now: 9)", "(max: 10, now: 9.0)");
    assert_eq!(update(&mut world, &mut live, &respelt), LevelChanges::default());
    assert_eq!(world.fingerprint().unwrap(), before);
}

#[test]
fn entities_without_labels_keep_their_handles() {
    let level = |all: &[u8]| {
        let entities: String =
            all.iter().map(|hp| format!(r#"(components: {{"Hp": (now: {hp})}}),"#)).collect();
        format!("(entities: [{entities}])")
    };
    // For each new entity, the position of the old one whose handle it must have.
    for (before, after, kept) in [
        (&[1, 2, 3][..], &[0, 1, 2, 3][..], &[None, Some(0), Some(1), Some(2)][..]),
        (&[1, 2, 3], &[1, 3], &[Some(0), Some(2)]),
        (&[1, 2, 3], &[3, 1, 2], &[Some(2), Some(0), Some(1)]),
        (&[1, 2, 3], &[1, 9, 3], &[Some(0), Some(1), Some(2)]),
        (&[1, 1, 1, 1], &[9, 1, 1, 8], &[Some(0), Some(1), Some(2), Some(3)]),
    ] {
        let (mut world, mut live) = start(&level(before));
        let old = live.entities().to_vec();
        update(&mut world, &mut live, &level(after));
        let found: Vec<_> =
            live.entities().iter().map(|new| old.iter().position(|it| it == new)).collect();
        assert_eq!((&found[..], world.len()), (kept, after.len()));
        assert!(live.entities().iter().map(|&it| &world.get::<Hp>(it).unwrap().now).eq(after));
    }
}

#[test]
fn a_labelled_child_outlives_its_parent_and_links_follow() {
    let (mut world, mut live) = start(
        r#"(entities: [(label: "old", children: [(label: "kid"), ()]),
            (label: "ann", components: {"Plan": Guard("old")}, links: {"Owes": {"kid": (1)}, "Married": ["kid"]})])"#,
    );
    let [old, kid, _, ann] = live.entities()[..] else { panic!("there are four") };
    let report = update(
        &mut world,
        &mut live,
        r#"(entities: [(label: "ann", components: {"Plan": Guard("new")}, links: {"Owes": {"kid": (2)}},
            children: [(label: "new", components: {"Boss": ()}), (label: "kid", links: {"Married": ["ann"]})])])"#,
    );
    let new = live.entity("new").unwrap();
    assert_eq!((report.spawned, report.despawned, world.contains(old)), (1, 2, false));
    assert!(world.children(ann).eq([new, kid]));
    assert_eq!(world.get::<Plan>(ann), Some(&Plan::Guard(new)));
    assert_eq!(world.links::<Owes>().get(ann, kid), Some(&Owes(2)));
    assert_eq!(world.links::<Married>().target(ann), Some(kid));
}

#[test]
fn what_the_game_removed_stays_removed() {
    let level = |hp, extra| {
        format!(
            r#"(entities: [(label: "a", children: [{extra}]), (label: "b", components: {{"Hp": (now: {hp})}})])"#
        )
    };
    let (mut world, mut live) = start(&level(1, ""));
    let [a, b] = live.entities()[..] else { panic!("there are two") };
    world.despawn(a).unwrap();
    world.remove::<Hp>(b).unwrap();
    world.insert(b, Boss).unwrap();
    assert_eq!(update(&mut world, &mut live, &level(2, "(), ()")), LevelChanges::default());
    assert_ne!(live.entities()[1], live.entities()[2], "they could be the keys of one map");
    assert_eq!((world.len(), shown(&world, b)), (1, "Boss ()".into()));
}

#[test]
fn an_edited_prefab_reaches_each_placement_but_not_what_that_overrides() {
    let level = (
        "a.ron",
        r#"(entities: [(prefab: "orc.ron"), (prefab: "orc.ron", components: {"Hp.now": 1})])"#,
    );
    let (mut world, mut live) =
        load(&[level, ("orc.ron", r#"(components: {"Hp": (now: 5)}, children: [()])"#)]).unwrap();
    let old = live.entities().to_vec();
    let orc = ("orc.ron", r#"(components: {"Hp": (now: 6), "Boss": ()}, children: [()])"#);
    let edited = Loader::from_memory([level, orc]).read(&mut world, "a.ron").unwrap();
    live.update(&mut world, &edited).unwrap();
    assert_eq!(live.entities(), old);
    assert_eq!(
        [old[0], old[2]].map(|it| shown(&world, it)),
        ["Boss (), Hp (now: 6, max: 10)", "Boss (), Hp (now: 1, max: 10)"]
    );
}

/// A list of entities, some with labels from `free`, which may refer to the entity `anchor`.
fn generated(rng: &mut fastrand::Rng, free: &mut Vec<u8>, depth: u8) -> String {
    let entity = |_| {
        let label =
            free.pop_if(|_| rng.bool()).map_or(String::new(), |it| format!("label: \"l{it}\","));
        let parts = [
            format!("\"Hp\": (now: {}),", rng.u8(..3)),
            "\"Boss\": (),".into(),
            "\"Plan\": Guard(\"anchor\"),".into(),
        ];
        let components: String = parts.into_iter().filter(|_| rng.bool()).collect();
        let links = if rng.bool() {
            format!("\"Owes\": {{\"anchor\": ({})}}", rng.u8(..2))
        } else {
            String::new()
        };
        let children = if depth > 0 { generated(rng, free, depth - 1) } else { String::new() };
        format!(
            "({label} components: {{{components}}}, links: {{{links}}}, children: [{children}]),"
        )
    };
    (0..depth + 1).map(entity).collect()
}

#[test]
fn an_update_of_an_untouched_world_gives_what_a_fresh_load_does() {
    let mut rng = fastrand::Rng::with_seed(16);
    let mut level = || {
        let (mut free, depth) = ((0..6).collect::<Vec<_>>(), rng.u8(..3));
        rng.shuffle(&mut free);
        format!(
            "(entities: [(label: \"anchor\", children: [{}])])",
            generated(&mut rng, &mut free, depth)
        )
    };
    let written = |world: &World, root: Option<Entity>| {
        assert_eq!(world.descendants(root.unwrap()).count() + 1, world.len());
        Writer::world(world).write(Format::Ron).unwrap()
    };
    let (mut world, mut live) = start(&level());
    for _ in 0..150 {
        let text = level();
        assert_eq!(update(&mut world, &mut live, &text).refused_links, 0);
        let (fresh, loaded) = start(&text);
        assert_eq!(
            written(&world, live.entity("anchor")),
            written(&fresh, loaded.entity("anchor"))
        );
    }
}
