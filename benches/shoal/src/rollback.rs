//! The rows for a frame of rollback, and for hashes and restores that cost what changed.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{SaveError, Snapshot};
use workload::kernel::advance;
use workload::rollback::{Game, frame_routes, unit};
use workload::{Case, Route, V3, rows};

pub fn routes() -> Vec<Route> {
    let mut routes = Vec::from(frame_routes::<Units>("restore, snapshot, fingerprint"));
    for (row, hash, writes_all) in [
        (&rows::CHECKSUM_ONE, World::checksum as Hash, false),
        (&rows::CHECKSUM_ALL, World::checksum, true),
        (&rows::FINGERPRINT_ONE, World::fingerprint, false),
        (&rows::FINGERPRINT_ALL, World::fingerprint, true),
    ] {
        routes.push(Route::new(row, "hash", move || Hashing {
            units: Units::new(row.count),
            hash,
            writes_all,
        }));
    }
    let rewinds: [(_, fn(&mut Units), fn(&mut Units), fn(&Units)); 6] = [
        (&rows::REWIND_TRACKED, with_net_ids, write_net_id, |_| {}),
        (&rows::REWIND_INDEX, with_index, write_net_id, ask_index),
        (&rows::REWIND_FAMILY, in_families, write_hp, |_| {}),
        (&rows::REWIND_PARENT, in_families, change_parent, |_| {}),
        (&rows::REWIND_FRESH, |_| {}, spawn_one, |_| {}),
        (&rows::REWIND_DEAD, after_a_million, spawn_one, |_| {}),
    ];
    routes.extend(rewinds.map(|(row, set_up, edit, ask)| {
        Route::new(row, "restore", move || {
            let mut units = Units::new(row.count);
            set_up(&mut units);
            Rewind { snapshot: units.snapshot(), units, edit, ask }
        })
    }));
    for (row, reads) in [(&rows::SNAPSHOT_EVENTS, false), (&rows::SNAPSHOT_EVENTS_READ, true)] {
        routes.push(Route::new(row, "step, snapshot", move || Sending::new(row.count, reads)));
    }
    routes
}

workload::columns!([#[derive(Component, Serialize, Deserialize)] #[component(save)]] V3: Pos Vel);
workload::columns!([#[derive(Component, Serialize, Deserialize)] #[component(save)]] u32: Hp);
workload::columns!([#[derive(Component, Serialize, Deserialize)] #[component(save)]] u8: Team);
workload::columns!([#[derive(Component)] #[component(tracked)]] u32: NetId);

impl Index for NetId {
    type Component = Self;
    type Key = u32;

    fn key(id: &Self) -> u32 {
        id.0
    }
}

struct Units {
    world: World,
    ids: Vec<Entity>,
}

impl Units {
    fn middle(&self) -> Entity {
        self.ids[self.ids.len() / 2 + 1]
    }
}

impl Game for Units {
    type Snapshot = Snapshot;

    fn new(count: usize) -> Self {
        let mut world = World::new();
        let units =
            (0..count).map(unit).map(|(p, v, hp, team)| (Pos(p), Vel(v), Hp(hp), Team(team)));
        let ids = world.spawn_batch(units).collect();
        Self { world, ids }
    }

    fn step(&mut self) {
        self.world
            .query_mut::<(&mut Pos, &Vel)>()
            .for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    }

    fn snapshot(&mut self) -> Snapshot {
        self.world.snapshot().unwrap()
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.world.restore(snapshot).unwrap();
    }

    fn hash(&mut self) -> u64 {
        self.world.fingerprint().unwrap()
    }

    fn units(&mut self, visit: &mut dyn FnMut(V3, V3, u32, u8)) {
        for (pos, vel, hp, team) in self.world.query::<(&Pos, &Vel, &Hp, &Team)>() {
            visit(pos.0, vel.0, hp.0, team.0);
        }
    }
}

type Hash = fn(&World) -> Result<u64, SaveError>;

struct Hashing {
    units: Units,
    hash: Hash,
    writes_all: bool,
}

impl Case for Hashing {
    fn reset(&mut self) {
        let (entity, world) = (self.units.middle(), &mut self.units.world);
        if self.writes_all {
            // Asking for the columns counts as writing them.
            world.query_mut::<(&mut Pos, &mut Vel, &mut Hp, &mut Team)>().for_each_chunk(|_| {});
        }
        world.get_mut::<Pos>(entity).unwrap().0[0] += 1.0;
    }

    fn step(&mut self) {
        std::hint::black_box((self.hash)(&self.units.world).unwrap());
    }

    fn checksum(&mut self) -> u64 {
        let (entity, world) = (self.units.middle(), &mut self.units.world);
        world.get_mut::<Pos>(entity).unwrap().0[0] = 0.0;
        (self.hash)(world).unwrap()
    }
}

/// Makes one edit, restores, and then asks what the row asks.
struct Rewind {
    units: Units,
    snapshot: Snapshot,
    edit: fn(&mut Units),
    ask: fn(&Units),
}

impl Case for Rewind {
    fn step(&mut self) {
        (self.edit)(&mut self.units);
        self.units.restore(&self.snapshot);
        (self.ask)(&self.units);
    }

    fn checksum(&mut self) -> u64 {
        let (world, entity) = (&self.units.world, self.units.middle());
        assert!(
            world.parent(entity).is_none_or(|parent| parent.index() == entity.index() / 10 * 10)
        );
        world.checksum().unwrap()
    }
}

fn with_net_ids(units: &mut Units) {
    units.world.select::<()>().insert_with::<Entity, _>(|entity| NetId(entity.index()));
}

fn with_index(units: &mut Units) {
    with_net_ids(units);
    units.world.add_index::<NetId>();
    ask_index(units);
}

fn in_families(Units { world, ids }: &mut Units) {
    for family in ids.chunks(10) {
        family[1..].iter().for_each(|&child| world.set_parent(child, family[0]).unwrap());
    }
}

fn after_a_million(units: &mut Units) {
    units.world.spawn_batch((0..1_000_000).map(|_| Pos::default()));
    units.world.select::<Without<Vel>>().despawn();
}

fn write_net_id(units: &mut Units) {
    units.world.get_mut::<NetId>(units.middle()).unwrap().0 = u32::MAX;
}

fn write_hp(units: &mut Units) {
    units.world.get_mut::<Hp>(units.middle()).unwrap().0 = 0;
}

fn change_parent(units: &mut Units) {
    units.world.set_parent(units.middle(), units.ids[0]).unwrap();
}

fn spawn_one(units: &mut Units) {
    units.world.spawn((Pos::default(), Vel::default(), Hp(1), Team(0)));
}

fn ask_index(units: &Units) {
    assert_eq!(units.world.index::<NetId>().first(&units.middle().index()), Some(units.middle()));
}

#[derive(Event, Clone)]
struct Hit(u32);

/// Sends events at every step, to a reader that runs or never does.
struct Sending {
    app: App,
    /// Kept until the next, so that each can share with the one before.
    latest: Option<Snapshot>,
}

impl Sending {
    fn new(count: usize, reads: bool) -> Self {
        let send = move |mut hits: EventWriter<Hit>| hits.send_batch((0..count as u32).map(Hit));
        let read = |mut hits: EventReader<Hit>| {
            _ = std::hint::black_box(hits.read().map(|hit| hit.0).max())
        };
        let mut app = App::new();
        app.add_systems(FixedUpdate, (send, read.run_if(move || reads)).chain());
        let mut sending = Self { app, latest: None };
        // Long enough for the backlog to reach its limit.
        (0..1500).for_each(|_| sending.step());
        sending
    }
}

impl Case for Sending {
    fn step(&mut self) {
        self.app.step().unwrap();
        self.latest = Some(self.app.world().snapshot().unwrap());
    }

    fn checksum(&mut self) -> u64 {
        self.app.world().len() as u64
    }
}
