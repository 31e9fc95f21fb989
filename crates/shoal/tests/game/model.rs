//! Random edits of links, keys and scenes agree with plain lists, through every kind of time travel.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use shoal_ecs::prelude::*;

use crate::{Cell, Likes, Needs, reloaded, seeded, world};

const PATHS: [&str; 3] = ["a", "a/b", "c"];
const CHILD_OF: usize = 0;
const LIKES: usize = 1;
const NEEDS: usize = 2;

/// Numbers that stand for entities pick among all that were ever spawned.
#[derive(Clone, Debug)]
enum Step {
    Spawn(usize, u8),
    Despawn(usize),
    DespawnKey(u8),
    Link(usize, usize, usize, u8),
    Unlink(usize, usize),
    Write(usize, u8),
    Insert(usize, u8),
    Remove(usize),
    Shift,
    Load(usize),
    Unload(usize),
    Snapshot,
    Restore,
    Reload,
    Fork,
}

fn step() -> impl Strategy<Value = Step> {
    let (pick, key) = (|| 0..64usize, || 0..4u8);
    prop_oneof![
        10 => (0..8usize, key()).prop_map(|(scene, key)| Step::Spawn(scene, key)),
        2 => pick().prop_map(Step::Despawn),
        1 => key().prop_map(Step::DespawnKey),
        30 => (0..3usize, pick(), pick(), key()).prop_map(|(r, a, b, v)| Step::Link(r, a, b, v)),
        4 => (0..3usize, pick()).prop_map(|(kind, link)| Step::Unlink(kind, link)),
        2 => (pick(), key()).prop_map(|(entity, key)| Step::Write(entity, key)),
        2 => (pick(), key()).prop_map(|(entity, key)| Step::Insert(entity, key)),
        1 => pick().prop_map(Step::Remove),
        1 => Just(Step::Shift),
        3 => (0..3usize).prop_map(Step::Load),
        1 => (0..3usize).prop_map(Step::Unload),
        2 => Just(Step::Snapshot),
        2 => Just(Step::Restore),
        1 => Just(Step::Reload),
        1 => Just(Step::Fork),
    ]
}

#[derive(Clone, Default)]
struct Model {
    spawned: Vec<Entity>,
    /// The scene and key of each live entity.
    alive: BTreeMap<Entity, (Option<&'static str>, Option<u8>)>,
    /// By kind, in the order made.
    links: [Vec<(Entity, Entity, u8)>; 3],
    scenes: Vec<&'static str>,
}

impl Model {
    fn pick(&self, number: usize) -> Entity {
        // Recent ones, which are mostly alive.
        self.spawned
            .iter()
            .rev()
            .take(10)
            .cycle()
            .nth(number)
            .copied()
            .unwrap_or(Entity::PLACEHOLDER)
    }

    /// `start`, and all that reach it by links of these kinds.
    fn below(&self, kinds: &[usize], mut start: BTreeSet<Entity>) -> BTreeSet<Entity> {
        let links = || kinds.iter().flat_map(|&kind| &self.links[kind]);
        while let Some(link) = links().find(|l| start.contains(&l.1) && !start.contains(&l.0)) {
            start.insert(link.0);
        }
        start
    }

    fn despawn(&mut self, chosen: impl Fn(Entity, Option<&str>, Option<u8>) -> bool) {
        let chosen = self.alive.iter().filter(|&(&id, &(scene, key))| chosen(id, scene, key));
        let dead = self.below(&[CHILD_OF, NEEDS], chosen.map(|(&id, _)| id).collect());
        self.alive.retain(|id, _| !dead.contains(id));
        for links in &mut self.links {
            links.retain(|link| !dead.contains(&link.0) && !dead.contains(&link.1));
        }
    }

    fn link(&mut self, kind: usize, from: Entity, to: Entity, value: u8) -> bool {
        let ends = self.alive.get(&from).zip(self.alive.get(&to));
        let loops = kind != LIKES && self.below(&[kind], [from].into()).contains(&to);
        if loops || ends.is_none_or(|(a, b)| a.0 != b.0) {
            return false;
        }
        let links = &mut self.links[kind];
        match links.iter_mut().find(|link| (link.0, link.1) == (from, to)) {
            Some(link) => link.2 = value,
            None => {
                links.retain(|link| kind != CHILD_OF || link.0 != from);
                links.push((from, to, value));
            }
        }
        true
    }

    fn check_kind<R: Relation>(&self, world: &World, kind: usize) {
        let (links, expected) = (world.links::<R>(), &self.links[kind]);
        for &id in &self.spawned {
            assert!(links.targets(id).eq(expected.iter().filter(|l| l.0 == id).map(|l| l.1)));
            assert!(links.sources(id).eq(expected.iter().filter(|l| l.1 == id).map(|l| l.0)));
            let mut walked: Vec<_> = links.descendants(id).chain([id]).collect();
            walked.sort_unstable();
            assert!(walked.into_iter().eq(self.below(&[kind], [id].into())));
        }
        let linked: BTreeSet<_> = world.query::<Entity>().filter::<Linked<R>>().iter().collect();
        assert_eq!(linked, expected.iter().map(|link| link.0).collect());
    }

    fn check(&self, world: &World) {
        assert_eq!(world.len(), self.alive.len());
        self.check_kind::<ChildOf>(world, CHILD_OF);
        self.check_kind::<Likes>(world, LIKES);
        self.check_kind::<Needs>(world, NEEDS);
        for &(from, to, value) in &self.links[LIKES] {
            assert_eq!(world.links().get(from, to), Some(&Likes(value)));
        }
        for key in 0..4 {
            let expected = self.alive.iter().filter(|(_, own)| own.1 == Some(key));
            assert!(world.index::<Cell>().get(&key).eq(expected.map(|(&id, _)| id)));
        }
        assert!(world.scenes().iter().map(|scene| scene.path()).eq(self.scenes.iter().copied()));
        self.alive.iter().for_each(|(&id, own)| assert_eq!(world.scene_of(id), own.0));
        for &path in &self.scenes {
            let members = self.alive.values().filter(|own| own.0 == Some(path));
            assert_eq!(world.scene_query::<Entity>(path).unwrap().count(), members.count());
        }
    }
}

fn link<R: Relation>(world: &mut World, deferred: bool, ends: [Entity; 2], data: R) -> bool {
    if !deferred {
        return world.link(ends[0], ends[1], data).is_ok();
    }
    let mut commands = CommandBuffer::new();
    commands.link(ends[0], ends[1], data);
    world.apply(&mut commands).skipped() == 0
}

fn edit(world: &mut World, model: &mut Model, step: &Step, deferred: bool) {
    let mut commands = CommandBuffer::new();
    match *step {
        Step::Spawn(scene, key) => {
            let scene = PATHS.get(scene).copied().filter(|path| model.scenes.contains(path));
            let entity = match scene {
                Some(path) => world.in_scene(path, |world| world.spawn(Cell(key))).unwrap(),
                None => world.spawn(Cell(key)),
            };
            model.spawned.push(entity);
            model.alive.insert(entity, (scene, Some(key)));
        }
        Step::Despawn(entity) => {
            let entity = model.pick(entity);
            if deferred {
                commands.despawn(entity)
            } else {
                _ = world.despawn(entity)
            }
            model.despawn(|id, _, _| id == entity);
        }
        Step::DespawnKey(key) => {
            if deferred {
                commands.select_key::<Cell>(key).despawn();
            } else {
                world.select::<()>().matching::<&Cell>(|cell| cell.0 == key).despawn();
            }
            model.despawn(|_, _, own| own == Some(key));
        }
        Step::Link(kind, from, to, value) => {
            let ends = [model.pick(from), model.pick(to)];
            let made = match kind {
                CHILD_OF => link(world, deferred, ends, ChildOf),
                LIKES => link(world, deferred, ends, Likes(value)),
                _ => link(world, deferred, ends, Needs),
            };
            assert_eq!(made, model.link(kind, ends[0], ends[1], value));
        }
        Step::Unlink(kind, number) if !model.links[kind].is_empty() => {
            let (from, to, value) = model.links[kind].remove(number % model.links[kind].len());
            match kind {
                CHILD_OF => assert_eq!(world.remove_parent(from), Some(to)),
                LIKES => assert_eq!(world.unlink(from, to), Some(Likes(value))),
                _ => commands.unlink::<Needs>(from, to),
            }
        }
        Step::Write(entity, key) => {
            let entity = model.pick(entity);
            if let Some(mut cell) = world.get_mut::<Cell>(entity) {
                cell.0 = key;
                model.alive.get_mut(&entity).unwrap().1 = Some(key);
            }
        }
        Step::Insert(entity, key) => {
            commands.insert(model.pick(entity), Cell(key));
            model.alive.entry(model.pick(entity)).and_modify(|own| own.1 = Some(key));
        }
        Step::Remove(entity) => {
            commands.remove::<Cell>(model.pick(entity));
            model.alive.entry(model.pick(entity)).and_modify(|own| own.1 = None);
        }
        Step::Shift => {
            let shift = |key: &mut u8| *key = (*key + 1) % 4;
            let mut cells = world.query_mut::<&mut Cell>();
            cells.for_each_chunk(|cells| cells.iter_mut().for_each(|cell| shift(&mut cell.0)));
            model.alive.values_mut().flat_map(|own| &mut own.1).for_each(shift);
        }
        Step::Load(scene) => {
            let placed = scene != 1 || model.scenes.contains(&"a");
            let fits = placed && !model.scenes.contains(&PATHS[scene]);
            assert_eq!(world.load_scene(PATHS[scene], "room").is_ok(), fits);
            model.scenes.extend(fits.then_some(PATHS[scene]));
        }
        Step::Unload(scene) => {
            commands.unload_scene(PATHS[scene]);
            model.scenes.retain(|path| !path.starts_with(PATHS[scene]));
            model.despawn(|_, own, _| own.is_some_and(|path| path.starts_with(PATHS[scene])));
        }
        _ => {}
    }
    world.apply(&mut commands);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_world_and_a_patched_replica_follow_the_model(
        steps in prop::collection::vec((step(), any::<bool>()), 1..120),
    ) {
        let (mut world, mut replica, mut model) = (world(), world(), Model::default());
        let (mut kept, mut base) = (None, world.snapshot().unwrap());
        for (number, (step, deferred)) in steps.iter().enumerate() {
            match step {
                Step::Snapshot => kept = Some((world.snapshot().unwrap(), model.clone())),
                Step::Restore => if let Some((snapshot, then)) = &kept {
                    world.restore(snapshot).unwrap();
                    model = then.clone();
                },
                Step::Reload | Step::Fork => {
                    replica.apply_patch(&world.patch_since(&base).unwrap()).unwrap();
                    world = if let Step::Fork = step { world.fork().unwrap() } else { reloaded(&world) };
                    (kept, base) = (None, world.snapshot().unwrap());
                }
                _ => edit(&mut world, &mut model, step, *deferred),
            }
            model.check(&world);
            if number % 8 == 7 {
                replica.apply_patch(&world.patch_since(&base).unwrap()).unwrap();
                base = world.snapshot().unwrap();
                model.check(&replica);
            }
        }
    }
}
