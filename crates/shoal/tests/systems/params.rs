//! The kinds of system, and their parameters.

use shoal_ecs::{QueryFilter, RunErrorKind};

use super::*;

#[derive(Resource, Debug, PartialEq)]
pub(crate) struct Step(pub(crate) u32);

#[test]
fn worlds_and_schedules_cross_threads() {
    fn check<W: Send + Sync + Default, S: Send, E: std::error::Error + Send + Sync + 'static>() {}
    check::<World, (Schedule, Plan, CommandBuffer), shoal_ecs::RunError>();
}

#[test]
fn a_missing_resource_is_an_error_that_names_it_and_the_system() {
    fn advance(_: Res<Step>) {}
    let mut world = World::new();
    let error = schedule(advance).run(&mut world).unwrap_err().to_string();
    assert!(error.contains("advance`") && error.contains("Step`"), "{error}");
    assert!(world.run_system(|step: Option<ResMut<Step>>| step.is_none()).unwrap());
    assert!(panic_message(|| world.resource::<Step>().0).contains("Step`"));
}

#[test]
fn a_resource_is_built_from_the_world_unless_a_double_is_there() {
    #[derive(Resource)]
    #[resource(init)]
    struct Census(usize);
    impl FromWorld for Census {
        fn from_world(world: &mut World) -> Self {
            Self(world.len())
        }
    }
    let (mut world, read) = (World::new(), |census: Res<Census>| census.0);
    world.spawn(());
    assert_eq!(world.run_system(read).unwrap(), 1);
    assert_eq!(world.insert_resource(Census(9)).map(|old| old.0), Some(1));
    assert_eq!(world.run_system(read).unwrap(), 9);
    assert!(world.remove_resource::<Census>().is_some() && !world.has_resource::<Census>());
}

#[test]
fn single_needs_exactly_one_match() {
    let mut world = World::new();
    let bump = |mut one: Single<&mut A>| one.0 += 1;
    assert_eq!(world.run_system(bump).unwrap_err().kind(), RunErrorKind::Param);
    let entity = world.spawn(A(1));
    world.run_system(bump).unwrap();
    world.spawn(A(1));
    assert!(world.run_system(bump).is_err());
    assert!(world.run_system(|one: Option<Single<&A>>| one.is_none()).unwrap());
    assert_eq!(world.get::<A>(entity), Some(&A(2)));
}

#[test]
fn a_param_set_takes_queries_as_they_are_usually_spelled() {
    fn copy(mut set: ParamSet<(Single<&A, With<Frozen>>, Query<&mut A>, Option<Res<Step>>)>) {
        let value = **set.p0();
        set.p1().for_each(|a| *a = value);
    }
    let mut world = World::new();
    let [_, other] = [world.spawn((A(3), Frozen)), world.spawn(A(0))];
    schedule((copy, |mut set: ParamSet<(Query<&mut A>, &World)>| set.p0().for_each(|a| a.0 += 1)))
        .run(&mut world)
        .unwrap();
    assert_eq!(world.get::<A>(other), Some(&A(4)));
}

#[test]
fn derived_parameters_nest_and_may_be_generic() {
    #[derive(SystemParam)]
    struct Totals<'w, 's, F: QueryFilter + 'static> {
        queries: ParamSet<
            'w,
            (Query<'static, 'static, &'static mut A, F>, Query<'static, 'static, &'static A>),
        >,
        runs: Local<'s, u32>,
    }
    #[derive(SystemParam)]
    struct All<'w>(Totals<'w, 'w, With<Frozen>>, Commands<'w>, ResMut<'w, Log>);

    fn total(All(mut totals, mut commands, mut log): All) {
        *totals.runs += 1;
        totals.queries.p0().for_each(|a| a.0 += *totals.runs);
        log.0.push(totals.queries.p1().iter().map(|a| a.0).sum());
        commands.spawn(A(100));
    }
    let (mut world, mut tick) = (World::new(), schedule(total));
    world.spawn((A(0), Frozen));
    assert_eq!([(); 2].map(|()| logged(&mut tick, &mut world)), [[1], [103]]);
}

#[test]
fn a_struct_system_is_initialised_once() {
    struct Counter(Entity);
    impl System<World> for Counter {
        type Params = (Query<'static, 'static, &'static mut A>, Arg<'static, u32>);
        type Output = Result<(), shoal_ecs::QueryError>;

        fn init(&mut self, world: &mut World) {
            self.0 = world.spawn(A(0));
        }

        fn run(
            &mut self,
            (mut query, step): shoal_ecs::ParamItem<Self::Params, World>,
        ) -> Self::Output {
            query.get_mut(self.0)?.0 += *step;
            Ok(())
        }
    }
    let (mut world, mut tick) = (World::new(), schedule(Counter(Entity::PLACEHOLDER)));
    (0..2).for_each(|_| tick.run_with(&mut world, &mut 3_u32).unwrap());
    assert_eq!(world.query::<&A>().single(), Ok(&A(6)));
    world.clear();
    let error = tick.run_with(&mut world, &mut 3_u32).unwrap_err();
    assert!(error.system().unwrap().ends_with("Counter"));
}

#[test]
fn a_per_entity_system_obeys_its_filter_and_predicate() {
    fn heal(mut hp: Mut<Hp>, bonus: Option<&A>) {
        hp.0 += bonus.map_or(1, |a| a.0);
    }
    let mut world = World::new();
    let ids = [
        world.spawn(Hp(1)),
        world.spawn((Hp(1), A(5))),
        world.spawn(Hp(9)),
        world.spawn((Hp(1), Frozen)),
    ];
    let system = per_entity(heal).filter::<Without<Frozen>>().matching::<&Hp>(|hp| hp.0 < 5);
    world.run_system(system).unwrap();
    assert_eq!(ids.map(|id| world.get::<Hp>(id).unwrap().0), [2, 6, 9, 1]);
}

#[test]
fn enum_sets_are_told_apart_by_variant() {
    #[derive(SystemSet)]
    enum Phase {
        Early,
        Late,
    }
    let mut tick = schedule((
        (|world: &mut World| world.resource_mut::<Log>().0.push(2)).in_set(Phase::Late),
        (|mut log: ResMut<Log>| log.0.push(1)).in_set(Phase::Early),
        (|mut log: ResMut<Log>| log.0.push(3)).run_if(resource_exists::<Step>),
    ));
    tick.configure_sets(
        (Phase::Early, Phase::Late.run_if(|world: &World| world.is_empty())).chain(),
    );
    assert_eq!(logged(&mut tick, &mut World::new()), [1, 2]);
}
