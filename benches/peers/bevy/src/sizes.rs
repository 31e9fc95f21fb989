//! The rows for components of other sizes, and with destructors.

use bevy_ecs::prelude::*;
use workload::Route;
use workload::sizes::{Holder, Payload};

pub fn routes() -> Vec<Route> {
    workload::size_routes!(Slots)
}

#[derive(Component)]
struct Slot<P: Payload, const N: u8>(P);

struct Slots<P: Payload> {
    world: World,
    pairs: QueryState<(&'static mut Slot<P, 0>, &'static Slot<P, 1>)>,
    all: QueryState<Entity, With<Slot<P, 0>>>,
    listed: Vec<Entity>,
}

impl<P: Payload> Slots<P> {
    fn list(&mut self) {
        self.all.iter(&self.world).for_each(|id| self.listed.push(id));
    }
}

impl<P: Payload> Holder<P> for Slots<P> {
    type Id = Entity;

    fn new() -> Self {
        let mut world = World::new();
        Self { pairs: world.query(), all: world.query_filtered(), world, listed: Vec::new() }
    }

    fn spawn(&mut self, pairs: impl ExactSizeIterator<Item = (P, P)>, ids: &mut Vec<Entity>) {
        let bundles = pairs.map(|(a, b)| (Slot::<P, 0>(a), Slot::<P, 1>(b)));
        ids.extend(self.world.spawn_batch(bundles));
    }

    fn update(&mut self) {
        let rows = self.pairs.iter_mut(&mut self.world);
        rows.for_each(|(mut a, b)| a.bypass_change_detection().0.absorb(&b.0));
    }

    fn add(&mut self, id: Entity, third: P) {
        self.world.entity_mut(id).insert(Slot::<P, 2>(third));
    }

    fn remove(&mut self, id: Entity) {
        self.world.entity_mut(id).remove::<Slot<P, 2>>();
    }

    // Last row first, here and below, so that no row has to move into a hole.
    fn add_to_all(&mut self, third: &P) {
        self.list();
        let ids = self.listed.drain(..).rev();
        self.world.insert_batch(ids.map(|id| (id, Slot::<P, 2>(third.clone()))));
    }

    fn remove_from_all(&mut self) {
        self.list();
        while let Some(id) = self.listed.pop() {
            self.remove(id);
        }
    }

    fn despawn(&mut self, id: Entity) {
        self.world.despawn(id);
    }

    fn end_frame(&mut self) {
        self.world.clear_trackers();
    }

    fn visit(&mut self, mut visit: impl FnMut(&P)) {
        let mut query = self.world.query::<(&Slot<P, 0>, &Slot<P, 1>, Option<&Slot<P, 2>>)>();
        for (a, b, c) in query.iter(&self.world) {
            [&a.0, &b.0].into_iter().chain(c.map(|c| &c.0)).for_each(&mut visit);
        }
    }
}
