//! The rows for components of other sizes, and with destructors.

use shoal_ecs::prelude::*;
use workload::Route;
use workload::sizes::{Holder, Payload};

pub fn routes() -> Vec<Route> {
    workload::size_routes!(Slots)
}

#[derive(Component, Clone)]
#[component(clone)]
struct Slot<P: Payload, const N: u8>(P);

struct Slots<P: Payload> {
    world: World,
    pairs: QueryState<(&'static mut Slot<P, 0>, &'static Slot<P, 1>), ()>,
}

impl<P: Payload> Holder<P> for Slots<P> {
    type Id = Entity;

    fn new() -> Self {
        let mut world = World::new();
        Self { pairs: QueryState::new(&mut world), world }
    }

    fn spawn(&mut self, pairs: impl ExactSizeIterator<Item = (P, P)>, ids: &mut Vec<Entity>) {
        let bundles = pairs.map(|(a, b)| (Slot::<P, 0>(a), Slot::<P, 1>(b)));
        ids.extend(self.world.spawn_batch(bundles));
    }

    fn update(&mut self) {
        self.pairs.query_mut(&mut self.world).for_each(|(a, b)| a.0.absorb(&b.0));
    }

    fn add(&mut self, id: Entity, third: P) {
        self.world.insert(id, Slot::<P, 2>(third)).unwrap();
    }

    fn remove(&mut self, id: Entity) {
        self.world.remove::<Slot<P, 2>>(id).unwrap();
    }

    fn add_to_all(&mut self, third: &P) {
        self.world.select::<With<Slot<P, 0>>>().insert(Slot::<P, 2>(third.clone()));
    }

    fn remove_from_all(&mut self) {
        self.world.select::<With<Slot<P, 2>>>().remove::<Slot<P, 2>>();
    }

    fn despawn(&mut self, id: Entity) {
        self.world.despawn(id).unwrap();
    }

    fn visit(&mut self, mut visit: impl FnMut(&P)) {
        for (a, b, c) in self.world.query::<(&Slot<P, 0>, &Slot<P, 1>, Option<&Slot<P, 2>>)>() {
            [&a.0, &b.0].into_iter().chain(c.map(|c| &c.0)).for_each(&mut visit);
        }
    }
}
