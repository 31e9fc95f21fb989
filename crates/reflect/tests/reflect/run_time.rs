//! Components that are defined at run time.

use shoal_ids::Entity;
use shoal_persist::LoadOptions;
use shoal_reflect::{ComponentType, Definition, FieldType, ReflectErrorKind, Types, Value};
use shoal_reg::{Disabled, Name, World};

use crate::json;

fn mana() -> Definition {
    Definition::new("Mana").field("now", FieldType::F32, 10).field("lit", FieldType::Bool, ())
}

fn quest() -> Definition {
    let guards = "[entity]".parse().unwrap();
    Definition::new("my.quest").field("title", FieldType::String, "new").field("guards", guards, ())
}

fn with(definitions: &[Definition]) -> (World, Vec<ComponentType>) {
    let mut world = World::new();
    let types = definitions.iter().map(|it| it.define(&mut world).unwrap()).collect();
    (world, types)
}

/// A guard, and a wizard that has both components.
fn populated() -> (World, Vec<ComponentType>, [Entity; 2]) {
    let (mut world, types) = with(&[mana(), quest()]);
    let [guard, wizard] = [(); 2].map(|()| world.spawn(()));
    types[0].insert(&mut world, wizard, json(r#"{"now": 2.5, "lit": true}"#)).unwrap();
    types[1].insert(&mut world, wizard, Value::from_fields([("guards", [guard])])).unwrap();
    (world, types, [guard, wizard])
}

fn shown(world: &World, entity: Entity) -> String {
    let types = Types::of(world);
    let components = types.components_of(world, entity).unwrap();
    components.iter().map(|it| it.get(world, entity, "").unwrap().to_string()).collect()
}

fn saved(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes).unwrap();
    bytes
}

const WIZARD: &str = r#"(now: 2.5, lit: true)(title: "new", guards: [Some(0v1)])"#;

#[test]
fn fields_have_types_defaults_and_a_shape() {
    let (mut world, types, [_, wizard]) = populated();
    assert_eq!(shown(&world, wizard), WIZARD);
    assert_eq!(
        types[1].shape().to_string(),
        "my.quest { title: String, guards: [Option<Entity>] }"
    );
    assert_eq!(
        types[0].set(&mut world, wizard, "lit", 3).unwrap_err().kind(),
        ReflectErrorKind::BadValue
    );
    assert_eq!(
        types[0].insert(&mut world, wizard, json(r#"{"nwo": 1}"#)).unwrap_err().nearest(),
        Some("now")
    );
    assert_eq!(shown(&world, wizard), WIZARD);

    let first_guard = Types::of(&world).field("my.quest.guards[0]").unwrap();
    first_guard.set(&mut world, wizard, wizard).unwrap();
    assert_eq!(first_guard.read(&world, wizard).unwrap().as_entity(), Some(wizard));
}

#[test]
fn they_are_saved_hashed_patched_and_rewound() {
    let (mut world, types, [guard, wizard]) = populated();
    let (mut replica, _) = with(&[quest(), mana()]);
    replica.load(&saved(&world)[..]).unwrap();
    assert_eq!(shown(&replica, wizard), WIZARD);
    assert_eq!(replica.fingerprint().unwrap(), world.fingerprint().unwrap());

    let (start, now) = (world.snapshot().unwrap(), types[0].number::<f32>("now").unwrap());
    let edits: [&dyn Fn(&mut World); 4] = [
        &|world| types[0].for_each_mut(world, |_, mut row| row.set(now, 1.0)).unwrap(),
        &|world| types[1].set(world, wizard, "title", "old").unwrap(),
        &|world| types[0].insert(world, guard, ()).unwrap(),
        &|world| types[1].remove(world, wizard).unwrap(),
    ];
    for edit in edits {
        let (base, checksum) = (world.snapshot().unwrap(), world.checksum().unwrap());
        edit(&mut world);
        assert_ne!(world.checksum().unwrap(), checksum);
        replica.apply_patch(&world.patch_since(&base).unwrap()).unwrap();
        assert_eq!(shown(&replica, wizard), shown(&world, wizard));
        assert_eq!(replica.checksum().unwrap(), world.checksum().unwrap());
    }
    world.restore(&start).unwrap();
    assert_eq!(shown(&world.fork().unwrap(), wizard), WIZARD);
    assert_eq!(world.fingerprint().unwrap(), start.fingerprint().unwrap());
}

#[test]
fn entity_fields_follow_an_import() {
    let (mut world, types, [guard, wizard]) = populated();
    let ids = world.import(&saved(&world)[..]).unwrap();
    let copied = types[1].get(&world, ids.get(wizard).unwrap(), "guards[0]").unwrap();
    assert_eq!(copied.as_entity(), ids.get(guard));
}

#[test]
fn a_save_loads_after_a_field_is_added_or_dropped() {
    let (world, _, [_, wizard]) = populated();
    let load = |definitions: &[Definition], options: LoadOptions| {
        let (mut later, _) = with(definitions);
        later.load_with(&saved(&world)[..], &options).map(|_| shown(&later, wizard))
    };
    let gained =
        [mana().field("school", FieldType::String, "ice"), quest().field("xp", FieldType::U8, 5)];
    assert_eq!(
        load(&gained, LoadOptions::new()).unwrap(),
        r#"(now: 2.5, lit: true, school: "ice")(title: "new", guards: [Some(0v1)], xp: 5)"#
    );
    let lost =
        [Definition::new("Mana").field("lit", FieldType::Bool, ()), Definition::new("my.quest")];
    assert_eq!(load(&lost, LoadOptions::new()).unwrap(), "(lit: true)()");

    // Both at once could be a rename, so the load must be told.
    let both = [lost[0].clone().field("max", FieldType::U8, 9), lost[1].clone()];
    assert!(load(&both, LoadOptions::new()).is_err());
    assert_eq!(
        load(&both, LoadOptions::new().drop_unmatched_fields()).unwrap(),
        "(lit: true, max: 9)()"
    );
}

#[test]
fn a_loop_visits_every_row_that_is_not_disabled() {
    for definition in [mana(), mana().sparse()] {
        let (mut world, types) = with(&[definition]);
        let (mana, all) = (&types[0], world.spawn_batch(vec![(); 5000]).collect::<Vec<_>>());
        all.iter().for_each(|&entity| mana.insert(&mut world, entity, ()).unwrap());
        world.insert(all[7], Disabled).unwrap();

        let now = mana.number::<f32>("now").unwrap();
        mana.for_each_mut(&mut world, |it, mut row| row.set(now, row.get(now) + it.index() as f32))
            .unwrap();
        let read = mana.field("now").unwrap();
        for entity in all {
            let expected = if entity.index() == 7 { 10 } else { 10 + entity.index() };
            assert_eq!(read.read(&world, entity), Some(Value::F32(expected as f32)));
        }
        assert!(mana.number::<u32>("now").is_err());
    }
}

#[test]
fn a_bad_definition_is_refused() {
    let (mut world, types) = with(&[mana()]);
    world.spawn(Name::new("taken"));
    assert_eq!(mana().define(&mut world).unwrap().id(), types[0].id());
    let known = world.component_types().len();
    for (definition, reason) in [
        (mana().field("max", FieldType::F32, 1), "has that name"),
        (Definition::new("Name"), "has that name"),
        (Definition::new(""), "printable"),
        (Definition::new("shoal:scene/a"), "reserved"),
        (quest().field("title", FieldType::U8, 0), "twice"),
        (quest().field("a b", FieldType::U8, 0), "letters"),
        (quest().field("xp", FieldType::U8, 300), "expected u8"),
        (quest().field("boss", FieldType::Entity, Entity::PLACEHOLDER), "entity"),
    ] {
        let error = definition.define(&mut world).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert_eq!(world.component_types().len(), known);
    assert_eq!("[strng]".parse::<FieldType>().unwrap_err().nearest(), Some("string"));
}
