//! The rows for a ggrs SyncTest, through the `Netplay` hook.

use std::time::Duration;

use shoal_ecs::prelude::*;
use shoal_ecs::rollback::{Netplay, session_builder};
use workload::Route;
use workload::kernel::advance;
use workload::network::sync_test::{self, DISTANCE, SyncTest};
use workload::rollback::{Visit, unit};

use crate::rollback::{Hp, Pos, Team, Vel};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

pub fn routes() -> Vec<Route> {
    sync_test::routes::<Game>("`Netplay`").into()
}

struct Game(App);

impl SyncTest for Game {
    fn new(count: usize) -> Self {
        let mut app = App::new();
        app.set_step(FRAME).add_systems(FixedUpdate, |mut units: Query<(&mut Pos, &Vel)>| {
            units.for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
        });
        let units = (0..count).map(unit);
        app.world_mut()
            .spawn_batch(units.map(|(p, v, hp, team)| (Pos(p), Vel(v), Hp(hp), Team(team))));
        let session = session_builder().with_check_distance(DISTANCE).start_synctest_session();
        let netplay = Netplay::<u8>::new(&mut app, session.unwrap(), |_, _| 0).unwrap();
        app.add_hook(netplay);
        Self(app)
    }

    fn frame(&mut self) {
        self.0.tick(FRAME).unwrap();
    }

    fn units(&mut self, visit: Visit<'_>) {
        for (pos, vel, hp, team) in self.0.world().query::<(&Pos, &Vel, &Hp, &Team)>() {
            visit(pos.0, vel.0, hp.0, team.0);
        }
    }
}
