//! bevy_ggrs's routes: components are rolled back by `Copy`, and hashed with a few instructions each.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, RollbackFrameCount};
use workload::V3;
use workload::kernel::advance;
use workload::network::sync_test::{self, DISTANCE, SyncTest};
use workload::rollback::{Visit, unit};

fn main() {
    workload::serve(sync_test::routes::<Game>("`Copy`, a cheap hasher"));
}

type Config = GgrsConfig<u8>;

workload::columns!([#[derive(Component)]] V3: Pos Vel);
workload::columns!([#[derive(Component)]] u32: Hp);
workload::columns!([#[derive(Component)]] u8: Team);

struct Game(App);

impl SyncTest for Game {
    fn new(count: usize) -> Self {
        let session = SessionBuilder::<Config>::new().with_check_distance(DISTANCE);
        let frame = Duration::from_nanos(1_000_000_000 / 60);
        let mut app = App::new();
        app.add_plugins((TimePlugin, GgrsPlugin::<Config>::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
            .insert_resource(Session::SyncTest(session.start_synctest_session().unwrap()))
            .rollback_component_with_copy::<Pos>()
            .rollback_component_with_copy::<Vel>()
            .rollback_component_with_copy::<Hp>()
            .rollback_component_with_copy::<Team>()
            .checksum_component::<Pos>(|pos| fold(pos.0))
            .checksum_component::<Vel>(|vel| fold(vel.0))
            .checksum_component::<Hp>(|hp| hp.0.into())
            .checksum_component::<Team>(|team| team.0.into())
            .add_systems(ReadInputs, read_inputs)
            .add_systems(GgrsSchedule, step)
            .add_observer(fail);
        for (pos, vel, hp, team) in (0..count).map(unit) {
            app.world_mut().spawn((Pos(pos), Vel(vel), Hp(hp), Team(team), Rollback));
        }
        app.finish();
        // No time passes in the first update.
        app.update();
        assert_eq!(app.world().resource::<RollbackFrameCount>().0, 0);
        Self(app)
    }

    fn frame(&mut self) {
        self.0.update();
    }

    fn units(&mut self, visit: Visit<'_>) {
        let world = self.0.world_mut();
        for (pos, vel, hp, team) in world.query::<(&Pos, &Vel, &Hp, &Team)>().iter(world) {
            visit(pos.0, vel.0, hp.0, team.0);
        }
    }
}

fn fold(value: V3) -> u64 {
    let [x, y, z] = value.map(|lane| u64::from(lane.to_bits()));
    x ^ (y << 16) ^ (z << 32)
}

fn read_inputs(mut commands: Commands) {
    commands.insert_resource(LocalInputs::<Config>([(0, 0), (1, 0)].into_iter().collect()));
}

fn step(mut units: Query<(&mut Pos, &Vel)>) {
    units
        .iter_mut()
        .for_each(|(mut pos, vel)| advance(&mut pos.bypass_change_detection().0, &vel.0));
}

fn fail(mismatch: On<SyncTestMismatch>) {
    panic!("checksums differ in frames {:?}", mismatch.mismatched_frames);
}
