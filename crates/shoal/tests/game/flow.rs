//! Random changes of state, timers and delayed commands agree with plain counting, through time travel.

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

use crate::{saved, seeded};

#[derive(States, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[states(save)]
struct Level(u8);

/// It exists in every level but 0.
#[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[states(save)]
struct InGame;

#[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[states(save)]
struct Paused(bool);

/// A repeating timer, and how often it has finished.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Clock(Timer, u32);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Entered(Vec<u8>);

fn tick(time: Res<Time>, mut clocks: Query<&mut Clock>) {
    clocks.for_each(|clock| clock.1 += clock.0.tick(time.delta()).times_finished_this_tick());
}

fn app() -> App {
    let mut app = App::new();
    app.init_state::<Level>().init_resource::<Entered>().world_mut().register::<Clock>();
    app.add_computed_state(|level: Res<State<Level>>| (level.0 > 0).then_some(InGame));
    app.add_sub_state(InGame, Paused(false));
    for level in 0..3 {
        app.on_enter(Level(level), move |mut entered: ResMut<Entered>| entered.0.push(level));
    }
    app.add_systems(FixedUpdate, tick.run_if(in_state(Paused(false))));
    app
}

#[derive(Clone, Debug)]
enum Action {
    Step,
    SetLevel(u8),
    SetPaused(bool),
    /// A clock's level, and its period and life in steps.
    Spawn(u8, u32, u32),
    Snapshot,
    Restore,
    Reload,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        20 => Just(Action::Step),
        3 => (0..3u8).prop_map(Action::SetLevel),
        3 => any::<bool>().prop_map(Action::SetPaused),
        6 => (0..3u8, 1..7u32, 1..30u32).prop_map(|(a, b, c)| Action::Spawn(a, b, c)),
        2 => Just(Action::Snapshot),
        1 => Just(Action::Restore),
        1 => Just(Action::Reload),
    ]
}

#[derive(Clone)]
struct CountedClock {
    entity: Entity,
    level: u8,
    period: u32,
    steps_left: u32,
    ticks: u32,
}

#[derive(Clone, Default)]
struct Model {
    level: u8,
    paused: Option<bool>,
    next_level: Option<u8>,
    next_paused: Option<bool>,
    entered: Vec<u8>,
    clocks: Vec<CountedClock>,
}

impl Model {
    fn step(&mut self) {
        self.clocks.iter_mut().for_each(|clock| clock.steps_left -= 1);
        self.clocks.retain(|clock| clock.steps_left > 0);
        if let Some(level) = self.next_level.take().filter(|&level| level != self.level) {
            self.clocks.retain(|clock| clock.level != self.level);
            self.entered.push(level);
            self.level = level;
        }
        let paused = self.next_paused.take().or(self.paused).unwrap_or(false);
        self.paused = (self.level > 0).then_some(paused);
        let runs = self.paused == Some(false);
        self.clocks.iter_mut().for_each(|clock| clock.ticks += u32::from(runs));
    }

    fn check(&self, world: &World) {
        assert_eq!(world.resource::<State<Level>>().0, self.level);
        assert_eq!(world.get_resource::<State<Paused>>().map(|state| state.0), self.paused);
        assert_eq!(world.resource::<Entered>().0, self.entered);
        assert_eq!(world.query::<&Clock>().count(), self.clocks.len());
        for clock in &self.clocks {
            assert_eq!(world.get::<Clock>(clock.entity).unwrap().1, clock.ticks / clock.period);
        }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn states_timers_and_delays_follow_the_model(actions in prop::collection::vec(action(), 1..150)) {
        let (mut game, mut model) = (app(), Model { entered: vec![0], ..Model::default() });
        let mut kept = (game.snapshot().unwrap(), model.clone());
        for action in actions {
            match action {
                Action::Step => {
                    game.step().unwrap();
                    model.step();
                }
                Action::SetLevel(level) => {
                    game.world_mut().resource_mut::<NextState<Level>>().set(Level(level));
                    model.next_level = Some(level);
                }
                Action::SetPaused(paused) => {
                    game.world_mut().resource_mut::<NextState<Paused>>().set(Paused(paused));
                    model.next_paused = Some(paused);
                }
                Action::Spawn(level, period, steps_left) => {
                    let (world, mut commands) = (game.world_mut(), CommandBuffer::new());
                    let timer = Timer::from_seconds(period as f32 / 60.0, TimerMode::Repeating);
                    let entity = world.spawn((Clock(timer, 0), DespawnOnExit(Level(level))));
                    commands.after(std::time::Duration::from_secs(steps_left.into()) / 60).despawn(entity);
                    world.apply(&mut commands);
                    model.clocks.push(CountedClock { entity, level, period, steps_left, ticks: 0 });
                }
                Action::Snapshot => kept = (game.snapshot().unwrap(), model.clone()),
                Action::Restore => {
                    game.restore(&kept.0).unwrap();
                    model = kept.1.clone();
                }
                Action::Reload => {
                    let file = saved(game.world());
                    game = app();
                    game.world_mut().load(&file[..]).unwrap();
                    kept = (game.snapshot().unwrap(), model.clone());
                }
            }
            model.check(game.world());
        }
    }
}
