//! The ordinary row that writes with change detection.

use bevy_ecs::prelude::*;
use workload::digest::Digest;
use workload::ordinary::TRACKED;
use workload::{Route, Steps, data};

use crate::store::Pos;

pub fn routes() -> Vec<Route> {
    vec![Route::new(&TRACKED, "get_mut", tracked)]
}

fn tracked() -> Steps<(World, QueryState<&'static mut Pos>, Vec<Entity>)> {
    let mut world = World::new();
    let mut ids: Vec<_> = (0..TRACKED.count).map(|i| world.spawn(Pos(data::pos(i))).id()).collect();
    data::shuffle(&mut ids, 0);
    let state = world.query();
    Steps {
        state: (world, state, ids),
        step: |(world, state, ids)| {
            let mut query = state.query_mut(world);
            for &id in &*ids {
                query.get_mut(id).unwrap().0[0] += 1.0;
            }
        },
        checksum: |(world, state, _)| {
            let mut digest = Digest::default();
            state.iter(world).for_each(|pos| digest.add(&[pos.0]));
            digest.finish()
        },
    }
}
