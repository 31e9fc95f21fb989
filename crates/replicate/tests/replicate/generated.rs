//! Generated games over bad networks. Set `SHOAL_SEEDS` to play more than every test run does.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use shoal_app::App;
use shoal_ids::Entity;
use shoal_reg::{ChildOf, Snapshot, World};
use shoal_rel::Relation;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{Network, heard, listen};

const STEPS: u64 = 160;
const CLIENTS: u64 = 3;
/// The low half of each value that is looked for in packets. The high half is a serial number.
const MARK: u32 = 0xc0ff_ee11;

/// Edits a server's world. What it does depends on the seed alone.
struct Editor {
    rng: Rng,
    entities: Vec<Entity>,
    marks: u32,
    hits: u64,
    snapshot: Option<Snapshot>,
}

/// What an entity's `Hp` is whenever it has this `Pos`. The two always change together.
fn hp_at(pos: Pos) -> Hp {
    Hp(pos.0[0].to_bits().wrapping_mul(3) ^ pos.0[1].to_bits() >> 9)
}

impl Editor {
    fn new(seed: u64, app: &mut App) -> Self {
        app.define_scene("cave", |_| {}).load_scene("cave", "cave").unwrap();
        Self { rng: Rng::with_seed(seed), entities: Vec::new(), marks: 0, hits: 0, snapshot: None }
    }

    /// New marks. Their count varies, so most go whole, in a form that a search can find.
    fn marks(&mut self) -> Vec<u64> {
        self.marks += 1;
        let count = if self.rng.u8(..40) == 0 { 300 } else { self.rng.usize(1..20) };
        vec![u64::from(self.marks | 1 << 30) << 32 | u64::from(MARK); count]
    }

    fn step(&mut self, world: &mut World) {
        let wobble = self.rng.f32();
        world.query_mut::<(Entity, &mut Pos, &mut Hp)>().for_each(|(id, mut pos, mut hp)| {
            let speed = [0.0, 0.0, 0.013, -7.0, wobble, (wobble * 9.0).floor() / 8.0]
                [id.index() as usize % 6];
            if speed != 0.0 {
                pos.0 = [pos.0[0] + speed, pos.0[1] * 0.99 + 0.5];
                *hp = hp_at(*pos);
            }
        });
        for _ in 0..self.rng.u8(..6) {
            self.entities.retain(|&entity| world.contains(entity));
            match self.entities.len() {
                0..12 => self.spawn(world),
                len => {
                    let [one, other] = [(); 2].map(|()| self.entities[self.rng.usize(..len)]);
                    self.edit(world, one, other);
                }
            }
        }
    }

    fn spawn(&mut self, world: &mut World) {
        let pos = Pos([self.rng.f32() * 20.0 - 10.0, self.rng.f32()]);
        let bundle = (Replicated, pos, hp_at(pos), Cargo(self.marks()), Secret(self.marks()));
        self.entities.push(match self.rng.u8(..6) {
            0 => world.in_scene("cave", |world| world.spawn(bundle)).unwrap(),
            1 => world.spawn((bundle, Room(self.rng.u64(..3)))),
            _ => world.spawn(bundle),
        });
    }

    fn edit(&mut self, world: &mut World, one: Entity, other: Entity) {
        let number = self.rng.u32(..1000);
        match self.rng.u8(..32) {
            0..3 => self.spawn(world),
            3 => _ = world.despawn(one),
            4 => _ = world.remove::<Replicated>(one),
            5 | 6 => _ = world.insert(one, Replicated),
            7 | 8 => {
                _ = world
                    .insert(one, [Room(0), Room(1), Room(2), Room::PRIVATE][number as usize % 4])
            }
            9 => _ = world.remove::<Room>(one),
            10 => {
                _ = world.insert(
                    one,
                    (Owner(ClientId(u64::from(number) % CLIENTS)), Purse(self.marks())),
                )
            }
            11 => _ = world.remove::<Owner>(one),
            12 => _ = world.insert(one, Purse(self.marks())),
            13 | 14 => _ = world.insert(one, Cargo(self.marks())),
            15 => _ = world.remove::<(Cargo, Note, Aim)>(one),
            16 => _ = world.insert(one, Note("é".repeat(number as usize % 90))),
            17 => _ = world.insert(one, Aim(other)),
            18 | 19 => _ = world.set_parent(one, other),
            20 => {
                // Turning a link round makes a cycle on a client that hears of it out of order.
                world
                    .remove_parent(one)
                    .into_iter()
                    .for_each(|parent| _ = world.set_parent(parent, one));
            }
            21 | 22 => _ = world.link(one, other, Likes(number)),
            23 => _ = world.links::<Likes>().target(one).map(|to| world.unlink::<Likes>(one, to)),
            24 | 25 => _ = world.link(one, other, Married),
            26 if number.is_multiple_of(4) => _ = world.remove_resource::<Score>(),
            26 => _ = world.insert_resource(Score(number.into())),
            27 => _ = world.move_to_scene(one, number.is_multiple_of(2).then_some("cave")),
            28 => _ = world.insert(one, Priority(number as u8)),
            29 if number < 300 => match self.snapshot.take() {
                None => self.snapshot = Some(world.snapshot().unwrap()),
                Some(snapshot) => world.restore(&snapshot).unwrap(),
            },
            _ => {
                self.hits += 1;
                let to = ClientId(u64::from(number) % CLIENTS);
                world.send(ToClient(to, Hit(one, self.hits * CLIENTS + to.0)));
            }
        }
    }
}

/// What the test has let one client see.
#[derive(Default)]
struct Granted {
    rooms: BTreeSet<Room>,
    is_in_cave: bool,
    shown: Vec<Entity>,
    /// Every mark that has been in its view, on any connection.
    marks: BTreeSet<u64>,
}

impl Granted {
    fn entities(&self, world: &World, client: ClientId) -> BTreeSet<Entity> {
        let all = world.query::<(Entity, &Replicated, Option<&Room>, Option<&Owner>)>();
        let seen = all.iter().filter(|&(entity, _, room, owner)| {
            let is_near = match room {
                Some(room) => self.rooms.contains(room),
                None => self.is_in_cave || world.scene_of(entity).is_none(),
            };
            is_near || owner == Some(&Owner(client)) || self.shown.contains(&entity)
        });
        seen.map(|row| row.0).collect()
    }

    fn edit(&mut self, view: &mut View, rng: &mut Rng, entities: &[Entity]) {
        match rng.u8(..30) {
            0..3 => _ = self.rooms.insert(Room(rng.u64(..3))),
            3..6 => _ = self.rooms.remove(&Room(rng.u64(..3))),
            6 => self.is_in_cave ^= true,
            7 => self.shown = entities.iter().copied().filter(|_| rng.u8(..4) == 0).collect(),
            8 => _ = view.set_budget([300, 1500, 20_000][rng.usize(..3)]),
            _ => {}
        }
        self.apply(view);
    }

    fn apply(&self, view: &mut View) {
        for room in (0..3).map(Room) {
            if self.rooms.contains(&room) {
                view.enter(room)
            } else {
                view.leave(room)
            };
        }
        if self.is_in_cave {
            view.enter_scene("cave")
        } else {
            view.leave_scene("cave")
        };
        view.show(self.shown.iter().copied());
    }
}

/// All that is replicated of an entity, with the server's handles. `seen` gives those that are in view.
fn describe(
    world: &World,
    entity: Entity,
    is_owned: bool,
    seen: &dyn Fn(Entity) -> Option<Entity>,
) -> String {
    fn links<R: Relation>(
        world: &World,
        source: Entity,
        seen: &dyn Fn(Entity) -> Option<Entity>,
    ) -> Vec<(Entity, R)> {
        let links = world.links::<R>();
        links
            .targets(source)
            .filter_map(|to| Some((seen(to)?, links.get(source, to)?.clone())))
            .collect()
    }
    let values = (world.get::<Pos>(entity), world.get::<Hp>(entity), world.get::<Note>(entity));
    let owned = is_owned.then(|| (world.get::<Owner>(entity), world.get::<Purse>(entity)));
    let aim = world.get::<Aim>(entity).map(|aim| seen(aim.0));
    let links = (
        links::<ChildOf>(world, entity, seen),
        links::<Likes>(world, entity, seen),
        links::<Married>(world, entity, seen),
    );
    format!(
        "{values:?} {:?} {:?} {aim:?} {links:?}",
        world.get::<Cargo>(entity),
        owned.unwrap_or_default()
    )
}

/// The marks in a packet, at any offset in bits. A word of full width follows two set bits.
fn marks_in(packet: &[u8]) -> Vec<u64> {
    let (mut window, mut found) = (0u128, Vec::new());
    for &byte in packet.iter().chain(&[0; 16]) {
        window = window >> 8 | u128::from(byte) << 120;
        let mut shift = 0;
        while shift < 8 {
            if (window >> shift) as u32 == MARK && (window >> (shift + 32)) & 3 == 3 {
                found.push(((window >> (shift + 34)) as u64) << 32 | u64::from(MARK));
            }
            shift += 1;
        }
    }
    found
}

struct Play {
    network: Network,
    editor: Editor,
    granted: BTreeMap<ClientId, Granted>,
    marks_found: usize,
}

impl Play {
    fn connect(&mut self, client: ClientId) {
        let app = self.network.connect(client);
        listen::<Hit>(app);
        app.world_mut().spawn(Note("the client's own".into()));
        app.world_mut().on_replace::<Hp>(|entity, _, world, _| {
            assert_eq!(
                world.get::<Pos>(entity).copied().map(hp_at).as_ref(),
                world.get::<Hp>(entity)
            );
        });
    }

    fn come_and_go(&mut self) {
        let client = ClientId(self.network.rng.u64(..CLIENTS));
        match (self.network.rng.u8(..60), self.network.clients.contains_key(&client)) {
            (0..10, false) | (0, true) => self.connect(client),
            (1, true) => {
                self.network.on_client(client, Client::reconnect);
                self.network.on_server(|server| server.connect(client));
            }
            (2, true) => {
                self.network.clients.remove(&client);
                self.network.on_server(|server| server.disconnect(client));
            }
            _ => {}
        }
    }

    fn step(&mut self) {
        let Network { server, rng, .. } = &mut self.network;
        for (client, view) in server.world_mut().resource_mut::<Clients>().iter_mut() {
            self.granted.entry(client).or_default().edit(view, rng, &self.editor.entities);
        }
        self.watch_step();
    }

    /// Ten steps in which views stay as granted.
    fn step_without_edits(&mut self) {
        for (client, view) in self.network.server.world_mut().resource_mut::<Clients>().iter_mut() {
            self.granted.entry(client).or_default().apply(view);
        }
        (0..10).for_each(|_| self.watch_step());
    }

    /// Takes a step, and checks what every packet held and what every client has.
    fn watch_step(&mut self) {
        self.network.step();
        let world = self.network.server.world();
        for client in (0..CLIENTS).map(ClientId) {
            let granted = self.granted.entry(client).or_default();
            for entity in granted.entities(world, client) {
                let is_owner = world.get::<Owner>(entity) == Some(&Owner(client));
                granted.marks.extend(world.get::<Cargo>(entity).map(|cargo| cargo.0[0]));
                granted.marks.extend(
                    world.get::<Purse>(entity).filter(|_| is_owner).map(|purse| purse.0[0]),
                );
            }
        }
        for packet in self.network.made.iter().filter(|packet| !packet.is_for_server) {
            // A mark that a segment's end has cut in two has a false serial number.
            let is_issued = |mark: &u64| ((mark >> 32) as u32 ^ 1 << 30) <= self.editor.marks;
            for mark in marks_in(&packet.bytes).into_iter().filter(is_issued) {
                assert!(
                    self.granted[&packet.client].marks.contains(&mark),
                    "a hidden value was sent"
                );
                self.marks_found += 1;
            }
        }
        for world in self.network.clients.values().map(App::world) {
            assert!(world.query::<(&Pos, &Hp)>().iter().all(|(pos, hp)| hp_at(*pos) == *hp));
            let hits = heard::<Hit>(world);
            assert!(hits.is_sorted_by(|a, b| a.1 < b.1), "an event came twice or out of order");
        }
    }

    /// The first way in which a client differs from its view.
    fn difference(&self) -> Option<String> {
        let server = self.network.server.world();
        self.network.clients.iter().find_map(|(&client, app)| {
            let (world, wanted) = (app.world(), self.granted[&client].entities(server, client));
            let expected = wanted.iter().map(|&entity| {
                let is_owned = server.get::<Owner>(entity) == Some(&Owner(client));
                (entity, describe(server, entity, is_owned, &|it| wanted.get(&it).copied()))
            });
            let to_server =
                |local| world.get::<Replica>(local).map(|replica| replica.server_entity());
            let replicas = world.query::<(Entity, &Replica)>();
            let found = replicas
                .iter()
                .map(|(local, it)| (it.server_entity(), describe(world, local, true, &to_server)));
            let (expected, found) = (BTreeSet::from_iter(expected), BTreeSet::from_iter(found));
            let is_right = found == expected
                && world.len() == wanted.len() + 1
                && world.get_resource::<Score>() == server.get_resource::<Score>()
                && world.resource::<ClientStatus>() == &ClientStatus::Connected(client);
            (!is_right).then(|| format!("{client}: {:#?}", found.symmetric_difference(&expected)))
        })
    }
}

fn play(seed: u64, protocol: Protocol) {
    let mut network = Network::new(protocol);
    network.rng = Rng::with_seed(!seed);
    network.loss = [0.0, 0.1, 0.3, 0.5][seed as usize % 4];
    (network.duplication, network.delay) = (0.1, 0..=[0, 3, 12][seed as usize % 3]);
    let mut unwatched = App::new();
    let mut twin = Editor::new(seed, &mut unwatched);
    let editor = Editor::new(seed, &mut network.server);
    network.server.init_resource::<Clients>();
    let mut play = Play { network, editor, granted: BTreeMap::new(), marks_found: 0 };

    for step in 0..STEPS {
        play.come_and_go();
        play.editor.step(play.network.world());
        play.step();
        twin.step(unwatched.world_mut());
        unwatched.step().unwrap();
        if step % 16 == 15 {
            let prints =
                [&unwatched, &play.network.server].map(|app| app.world().fingerprint().unwrap());
            assert_eq!(prints[0], prints[1], "seed {seed}: watching changed the server");
        }
    }

    // The game stops, and the network stays as bad as it was.
    play.connect(ClientId(seed % CLIENTS));
    let mut calm_rounds = 0;
    for _ in 0..150 {
        play.step_without_edits();
        calm_rounds = if play.difference().is_none() { calm_rounds + 1 } else { 0 };
        if calm_rounds == 3 {
            break;
        }
    }
    assert_eq!(play.difference(), None, "seed {seed}");
    assert!(play.marks_found > 0, "seed {seed}: the search for hidden values finds nothing");
    for event in heard::<ClientEvent>(play.network.world()) {
        if let ClientEvent::Left(_, reason) | ClientEvent::Refused(_, reason) = event {
            assert_eq!(
                *reason,
                DisconnectReason::Closed,
                "seed {seed}: an honest client was dropped"
            );
        }
    }
}

#[test]
fn every_client_ends_equal_to_its_view_and_is_sent_nothing_else() {
    let seeds = std::env::var("SHOAL_SEEDS").map_or(4, |count| count.parse().unwrap());
    (0..seeds).for_each(|seed| play(seed, protocol()));
}

#[test]
#[should_panic = "a hidden value was sent"]
fn a_planted_leak_of_a_server_only_type_is_caught() {
    let mut protocol = protocol();
    protocol.component::<Secret>();
    play(0, protocol);
}
