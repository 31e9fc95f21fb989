//! The rows for neighbour search, and the `collisions` example on one thread and on two.

#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../../examples/collisions/simulation.rs"]
mod collisions;

use rayon::ThreadPoolBuilder;
use shoal_ecs::prelude::*;
use shoal_ecs::spatial::{Aabb, SpatialIndex};
use workload::ordinary::{ONE_THREAD, THREADS_1M, THREADS_100K};
use workload::rows::Row;
use workload::spatial::*;
use workload::{Route, Steps};

pub fn routes() -> Vec<Route> {
    let mut routes = Vec::from(BY_RADIUS.map(within::<2>));
    routes.extend([within::<3>(&RADIUS_3D), nearest::<2>(&NEAREST), nearest::<3>(&NEAREST_3D)]);
    routes.extend([&PAIRS, &MIXED].map(pairs));
    routes.extend([(&THREADS_100K, 2), (&THREADS_1M, 2), (&ONE_THREAD, 1)].map(collide));
    routes
}

#[derive(Component)]
struct At<const N: usize>([f32; N]);

#[derive(Component)]
struct Half(f32);

/// The rows stay in the order spawned, which is random in space, as the peers' points are.
struct Crowd<const N: usize> {
    world: World,
    index: SpatialIndex<N>,
}

impl<const N: usize> Crowd<N> {
    fn shift(crowd: &mut Option<Self>, row: &Row, points: &[[f32; N]]) {
        let Self { world, .. } = crowd.get_or_insert_with(|| {
            let mut world = World::new();
            world.spawn_batch((0..row.count).map(|i| (At([0.0; N]), Half(half_width(row, i)))));
            Self { world, index: SpatialIndex::new() }
        });
        world.query_mut::<&mut At<N>>().into_iter().zip(points).for_each(|(at, to)| at.0 = *to);
    }

    fn search_around_each(
        &mut self,
        search: impl Fn(&SpatialIndex<N>, [f32; N]) -> u64 + Sync,
    ) -> u64 {
        let (all, mut sums) = (self.world.query::<(Entity, &At<N>)>(), Vec::<u64>::new());
        self.index.rebuild(all, |(entity, at)| (entity, Aabb::point(at.0)));
        all.par_for_each_with(&mut sums, |sum, (_, at)| *sum += search(&self.index, at.0));
        sums.iter().sum()
    }
}

fn within<const N: usize>(row: &'static Row) -> Route {
    route(row, "within", Crowd::<N>::shift, |crowd| {
        crowd.search_around_each(|index, at| index.within(at, REACH).count() as u64)
    })
}

fn nearest<const N: usize>(row: &'static Row) -> Route {
    route(row, "nearest", Crowd::<N>::shift, |crowd| {
        crowd.search_around_each(|index, at| {
            index.nearest(at, K).map(|near| u64::from(near.distance_squared.to_bits())).sum()
        })
    })
}

fn pairs(row: &'static Row) -> Route {
    route(row, "pairs", Crowd::<2>::shift, |Crowd { world, index }| {
        index.rebuild(world.query::<(Entity, &At<2>, &Half)>(), |(entity, at, half)| {
            (entity, Aabb::around(at.0, [half.0; 2]))
        });
        index.pairs().len() as u64
    })
}

fn collide((row, threads): (&'static Row, usize)) -> Route {
    Route::sized(row, "tick", move |count| Steps {
        state: (
            ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
            collisions::Simulation::new(count, 1),
        ),
        step: |(pool, simulation)| _ = pool.install(|| simulation.tick()),
        checksum: |(_, simulation)| simulation.world.len() as u64,
    })
}
