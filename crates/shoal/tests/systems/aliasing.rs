//! Conflicts within one system and between two.

use shoal_ecs::RunErrorKind;

use super::*;

fn refusal<M>(system: impl IntoSystems<World, M>) -> String {
    panic_message(|| schedule(system).run(&mut World::new()))
}

fn conflict<M, N>(a: impl IntoSystems<World, M>, b: impl IntoSystems<World, N>) -> bool {
    let mut plan = Plan::new();
    let group = [plan.add_system(a), plan.add_system(b)];
    let result = plan.run(&mut World::new(), |runner| runner.run_parallel(&group));
    result.is_err_and(|error| error.kind() == RunErrorKind::Conflict)
}

#[test]
fn a_conflict_names_the_system_the_component_and_the_fix() {
    fn reap(_: Query<&mut Hp>, _: Query<&Hp>) {}
    let message = refusal(reap);
    for part in ["reap", "Hp`", "Without", "ParamSet"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn options_and_alternatives_do_not_separate_queries() {
    type Rest<'w> = Query<'w, 'w, &'static mut B, Without<A>>;
    fn optional(_: Query<(&mut B, Option<&A>)>, _: Rest) {}
    fn either(_: Query<&mut B, Or<(With<A>, With<Frozen>)>>, _: Rest) {}
    fn apart(_: Query<&mut B, With<A>>, _: Rest) {}
    assert!(refusal(optional).contains("::B`"));
    assert!(refusal(either).contains("::B`"));
    World::new().run_system(apart).unwrap();
}

#[test]
fn every_way_to_alias_is_refused() {
    assert!(refusal(|_: Query<(&mut A, &A)>| {}).contains("::A`"));
    assert!(refusal(|_: Single<&mut A>, _: Query<&A>| {}).contains("::A`"));
    assert!(refusal(|_: &World, _: Query<&mut A>| {}).contains("::A`"));
    assert!(refusal(|_: ResMut<Log>, _: Option<Res<Log>>| {}).contains("Log`"));
    assert!(refusal(|_: EventWriter<Ping>, _: EventReader<Ping>| {}).contains("Ping`"));
    assert!(refusal(|_: Spawner, _: Spawner| {}).contains("pool"));
    assert!(refusal(per_entity(|_: &mut A, _: &A| {})).contains("::A`"));
}

#[test]
fn a_change_filter_never_runs_beside_a_writer() {
    assert!(conflict(|_: Query<Entity, Changed<Hp>>| {}, |_: Query<&mut Hp>| {}));
    assert!(!conflict(|_: Query<Entity, With<Hp>>| {}, |_: Query<&mut Hp>| {}));
    // Rows that a sparse tag tells apart still share their page's mark.
    assert!(conflict(
        |_: Query<Entity, (ChunkChanged<A>, With<Stunned>)>| {},
        |_: Query<&mut A, Without<Stunned>>| {},
    ));
    // A written row may come to match later, and then its stamp is compared with the cursor.
    type Watcher<'w> = Query<'w, 'w, Entity, (Changed<Hp>, With<Frozen>)>;
    type Writer<'w> = Query<'w, 'w, &'static mut Hp, Without<Frozen>>;
    assert!(conflict(|_: Watcher| {}, |_: Writer| {}));
    World::new().run_system(|_: Watcher, _: Writer| {}).unwrap();
}

#[test]
fn a_schedule_moves_between_worlds_that_number_types_differently() {
    let mut sum = schedule(|query: Query<&A>, mut log: ResMut<Log>| {
        log.0.extend(query.iter().map(|a| a.0));
    });
    let (mut first, mut second) = (World::new(), World::new());
    first.spawn((A(1), B(2)));
    second.insert_resource(params::Step(9));
    second.spawn((B(3), A(4)));
    for _ in 0..2 {
        assert_eq!(logged(&mut sum, &mut first), [1]);
        assert_eq!(logged(&mut sum, &mut second), [4]);
    }
}

#[test]
fn a_command_that_swaps_the_world_stops_the_run() {
    let swap = |mut commands: Commands| commands.queue(|world| *world = World::new());
    let result = schedule((swap, |_: ResMut<Log>| {}).chain()).run(&mut World::new());
    assert_eq!(result.unwrap_err().kind(), RunErrorKind::Replaced);
}
