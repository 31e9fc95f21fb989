//! The rows for components of other sizes, and with destructors.

use hecs::{Entity, PreparedQuery, World};
use workload::Route;
use workload::sizes::{Holder, Payload};

pub fn routes() -> Vec<Route> {
    workload::size_routes!(Slots)
}

struct Slot<P, const N: u8>(P);

struct Slots<P: Payload> {
    world: World,
    pairs: PreparedQuery<(&'static mut Slot<P, 0>, &'static Slot<P, 1>)>,
    listed: Vec<Entity>,
}

impl<P: Payload> Slots<P> {
    /// Edits the last row first, so that no row has to move into a hole.
    fn backwards(&mut self, edit: impl Fn(&mut Self, Entity)) {
        self.listed.extend(self.world.query_mut::<Entity>());
        while let Some(id) = self.listed.pop() {
            edit(self, id);
        }
    }
}

impl<P: Payload> Holder<P> for Slots<P> {
    type Id = Entity;

    fn new() -> Self {
        Self { world: World::new(), pairs: PreparedQuery::new(), listed: Vec::new() }
    }

    fn spawn(&mut self, pairs: impl ExactSizeIterator<Item = (P, P)>, ids: &mut Vec<Entity>) {
        let mut types = hecs::ColumnBatchType::new();
        types.add::<Slot<P, 0>>().add::<Slot<P, 1>>();
        let batch = types.into_batch(pairs.len() as u32);
        {
            let (mut first, mut second) = (batch.writer().unwrap(), batch.writer().unwrap());
            for (a, b) in pairs {
                // `build` reports a column of the wrong length.
                let _ = (first.push(Slot::<P, 0>(a)), second.push(Slot::<P, 1>(b)));
            }
        }
        ids.extend(self.world.spawn_column_batch(batch.build().unwrap()));
    }

    fn update(&mut self) {
        self.pairs.query_mut(&mut self.world).for_each(|(a, b)| a.0.absorb(&b.0));
    }

    fn add(&mut self, id: Entity, third: P) {
        self.world.insert_one(id, Slot::<P, 2>(third)).unwrap();
    }

    fn remove(&mut self, id: Entity) {
        self.world.remove_one::<Slot<P, 2>>(id).unwrap();
    }

    fn add_to_all(&mut self, third: &P) {
        self.backwards(|slots, id| slots.add(id, third.clone()));
    }

    fn remove_from_all(&mut self) {
        self.backwards(Self::remove);
    }

    fn despawn(&mut self, id: Entity) {
        self.world.despawn(id).unwrap();
    }

    fn visit(&mut self, mut visit: impl FnMut(&P)) {
        for (a, b, c) in self.world.query_mut::<(&Slot<P, 0>, &Slot<P, 1>, Option<&Slot<P, 2>>)>() {
            [&a.0, &b.0].into_iter().chain(c.map(|c| &c.0)).for_each(&mut visit);
        }
    }
}
