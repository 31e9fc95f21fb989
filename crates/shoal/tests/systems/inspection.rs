//! What a user can see of entities, storage and schedules.

use std::alloc::Layout;

use shoal_ecs::{Descriptor, StorageKind};

use super::*;

const AWKWARD: &str = "say \"hi\" \\ <b>&amp;</b>\n\u{1b}";

#[derive(Fields)]
struct Spark {
    heat: f32,
    owner: Opaque,
}
#[derive(Component)]
struct Opaque(#[allow(dead_code)] u8);
#[derive(Component)]
struct Wrapped<T: Send + Sync + 'static>(T);
#[derive(Component, Debug)]
#[component(transient)]
struct Sound(#[allow(dead_code)] String);

#[test]
fn an_entity_shows_each_kind_of_component() {
    let mut world = World::new();
    world.spawn((A(1), Hp(1), Sound("other".into())));
    let spark = Spark { heat: 1.25, owner: Opaque(0) };
    let parts = (A(7), Hp(3), Frozen, Stunned, Sound("pop".into()), spark, Wrapped((A(0), B(0))));
    let entity = world.spawn(parts);

    let text = world.inspect(entity).unwrap().to_string();
    let mut lines: Vec<_> = text.lines().map(str::trim).collect();
    assert_eq!(lines.remove(0), format!("entity {entity}"));
    lines.sort_unstable();
    let expected = [
        "A: A(7)",
        "Frozen",
        "Hp: Hp(3)",
        "Sound: Sound(\"pop\")",
        "Spark.heat: 1.25",
        "Spark.owner: <not Debug>",
        "Stunned",
        "Wrapped<(A, B)>: <not Debug>",
    ];
    assert_eq!(lines, expected);

    world.despawn(entity).unwrap();
    assert!(world.inspect(entity).is_err());
}

#[test]
fn a_link_shows_its_target() {
    let mut world = World::new();
    let [parent, child] = [world.spawn(()), world.spawn(())];
    world.set_parent(child, parent).unwrap();
    let text = world.inspect(child).unwrap().to_string();
    assert!(text.ends_with(&format!("Outgoing<ChildOf>: [{parent:?}]")), "{text}");
}

#[test]
fn a_run_time_component_shows_its_bytes_under_a_one_line_name() {
    let mut world = World::new();
    let descriptor = Descriptor::dynamic("mod::\"x\"\n", Layout::new::<u16>(), StorageKind::Table);
    let id = world.define_component(descriptor).unwrap();
    let entity = world.spawn(());
    world.insert_by_id(entity, id, &[1, 255]).unwrap();

    let info = world.inspect(entity).unwrap();
    assert_eq!(info.components()[0].id(), id);
    assert_eq!(info.components()[0].to_string(), r#"mod::"x"\n: [01, ff]"#);
}

#[test]
fn the_storage_table_counts_rows_chunks_and_bytes() {
    let mut world = World::new();
    world.spawn_batch((0..8192).map(|n| (A(n), Frozen)));
    world.spawn(Stunned);
    let emptied = world.spawn(B(0));
    world.despawn(emptied).unwrap();

    let storage = world.inspect_storage();
    let shape: Vec<_> =
        storage.tables().iter().map(|t| (t.rows(), t.chunks(), t.is_sparse())).collect();
    assert_eq!(shape, [(1, 1, false), (8192, 2, false), (1, 1, true)]);
    let full = &storage.tables()[1];
    assert_eq!(full.capacity(), 8192);
    assert!((8192 * 12..8192 * 13).contains(&full.bytes()), "{}", full.bytes());
    let text = storage.to_string();
    for part in ["8192       2  100%", "A, Frozen\n", "(none)\n", "Stunned (sparse)\n"] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}

fn awkward_schedule() -> Schedule {
    let write = |_: Query<(&mut A, &B)>, _: Query<&B, With<Frozen>>| {};
    let spawn = |mut commands: Commands| commands.spawn(A(0));
    schedule((
        write.named("write"),
        (|_: Query<&A>| {}).named(AWKWARD),
        (spawn.named("spawn"), (|_: &World| {}).named("look")).chain(),
        (|_: &mut World| {}).named("alone"),
    ))
}

#[test]
fn systems_show_their_access_and_time() {
    let mut schedule = awkward_schedule();
    schedule.initialize(&mut World::new()).unwrap();
    let lines: Vec<_> = schedule.systems().map(|system| system.to_string()).collect();
    assert_eq!(lines[0], "write; reads systems::B; writes systems::A");
    assert_eq!(lines[1], r#"say "hi" \ <b>&amp;</b>  ; reads systems::A"#);
    assert_eq!(lines[3..], ["look; reads everything", "alone; writes everything"]);

    schedule.run(&mut World::new()).unwrap();
    assert!(schedule.systems().all(|system| system.time().is_some()));
}

#[test]
fn dot_shows_sync_points_and_reasons_and_keeps_names_as_text() {
    let dot = awkward_schedule().to_dot(&mut World::new()).unwrap();
    let name = r#"[label="say \"hi\" \\ <b>&amp;amp;</b>\n "]"#;
    for part in [name, r#"label="sync""#, r#"[label="systems::A"]"#, "exclusive"] {
        assert!(dot.contains(part), "{part} is not in\n{dot}");
    }
}

#[cfg(feature = "tracing")]
#[test]
fn each_system_runs_in_a_span_with_its_name() {
    use std::sync::Mutex;

    use tracing::field::Field;
    use tracing::span::{Attributes, Id, Record};
    use tracing::{Metadata, Subscriber};

    #[derive(Default)]
    struct Names(Mutex<Vec<String>>);

    impl Subscriber for Names {
        fn new_span(&self, span: &Attributes<'_>) -> Id {
            span.record(&mut |_: &Field, name: &dyn std::fmt::Debug| {
                self.0.lock().unwrap().push(format!("{name:?}"));
            });
            Id::from_u64(1)
        }
        fn enabled(&self, span: &Metadata<'_>) -> bool {
            span.name() == "system"
        }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &tracing::Event<'_>) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }

    // A lone subscriber loses spans whose first use is on another test's thread, which has none.
    let _second = tracing::Dispatch::new(Names::default());
    let names = Arc::new(Names::default());
    tracing::subscriber::with_default(names.clone(), || {
        awkward_schedule().run(&mut World::new()).unwrap();
    });
    let expected = ["write", AWKWARD, "spawn", "look", "alone"].map(|name| format!("{name:?}"));
    assert_eq!(*names.0.lock().unwrap(), expected);
}
