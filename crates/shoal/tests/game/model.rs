//! Random edits of links, keys, names and scenes agree with plain lists, through every kind of time travel.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use shoal_ecs::game::{Disabled, IncludeDisabled, Name, Parent, Tree};
use shoal_ecs::prelude::*;

use crate::systems::{Taken, raise_pairs, take_keys};
use crate::witness::{Fact, Told, observe, take_told};
use crate::{Cell, Leaf, Likes, Needs, Paired, reloaded, seeded, world};

const PATHS: [&str; 3] = ["a", "a/b", "c"];
const CHILD_OF: usize = 0;
const LIKES: usize = 1;
const NEEDS: usize = 2;
const PAIRED: usize = 3;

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
    RaisePairs(u8),
    TakeKeys(u8),
    SpawnTree(usize, u8),
    CloneTree(usize),
    SetDisabled(usize, bool),
    Rename(usize, u8),
    Move(usize, usize),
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
        30 => (0..4usize, pick(), pick(), key()).prop_map(|(r, a, b, v)| Step::Link(r, a, b, v)),
        4 => (0..4usize, pick()).prop_map(|(kind, link)| Step::Unlink(kind, link)),
        2 => (pick(), key()).prop_map(|(entity, key)| Step::Write(entity, key)),
        2 => (pick(), key()).prop_map(|(entity, key)| Step::Insert(entity, key)),
        1 => pick().prop_map(Step::Remove),
        1 => Just(Step::Shift),
        2 => key().prop_map(Step::RaisePairs),
        2 => key().prop_map(Step::TakeKeys),
        3 => (pick(), key()).prop_map(|(parent, key)| Step::SpawnTree(parent, key)),
        3 => pick().prop_map(Step::CloneTree),
        3 => (pick(), any::<bool>()).prop_map(|(root, to)| Step::SetDisabled(root, to)),
        5 => (pick(), 0..2u8).prop_map(|(entity, name)| Step::Rename(entity, name)),
        3 => (pick(), 0..4usize).prop_map(|(entity, scene)| Step::Move(entity, scene)),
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
    links: [Vec<(Entity, Entity, u8)>; 4],
    /// These two may also list entities that have died.
    disabled: BTreeSet<Entity>,
    names: BTreeMap<Entity, u8>,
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
        let loops =
            [CHILD_OF, NEEDS].contains(&kind) && self.below(&[kind], [from].into()).contains(&to);
        if loops || ends.is_none_or(|(a, b)| a.0 != b.0) {
            return false;
        }
        let links = &mut self.links[kind];
        if kind == PAIRED {
            links.retain(|link| [link.0, link.1].iter().all(|end| ![from, to].contains(end)));
            links.extend(BTreeSet::from([(from, to, 0), (to, from, 0)]));
            return true;
        }
        match links.iter_mut().find(|link| (link.0, link.1) == (from, to)) {
            Some(link) => link.2 = value,
            None => {
                links.retain(|link| kind != CHILD_OF || link.0 != from);
                links.push((from, to, value));
            }
        }
        true
    }

    fn born(&mut self, entity: Entity, scene: Option<&'static str>, key: Option<u8>) {
        self.spawned.push(entity);
        assert!(self.alive.insert(entity, (scene, key)).is_none());
    }

    /// The enabled entities that have a key, with their keys.
    fn keyed(&mut self) -> Vec<(Entity, &mut Option<u8>)> {
        let enabled = self.alive.iter_mut().filter(|(id, _)| !self.disabled.contains(id));
        enabled.map(|(&id, own)| (id, &mut own.1)).filter(|(_, key)| key.is_some()).collect()
    }

    fn parent(&self, child: Entity) -> Option<Entity> {
        self.links[CHILD_OF].iter().find(|link| link.0 == child).map(|link| link.1)
    }

    /// `root` and its descendants, depth first.
    fn tree(&self, root: Entity) -> Vec<Entity> {
        let children = self.links[CHILD_OF].iter().filter(|link| link.1 == root);
        [root].into_iter().chain(children.flat_map(|link| self.tree(link.0))).collect()
    }

    /// Makes `copies` stand to each other, and to the rest, as the tree of `root` does.
    fn copy_tree(&mut self, root: Entity, copies: &[Entity]) {
        let originals = self.tree(root);
        assert_eq!(originals.len(), copies.len());
        let copy_of = |id| originals.iter().position(|&it| it == id).map(|place| copies[place]);
        for (original, &copy) in originals.iter().zip(copies) {
            self.born(copy, self.alive[original].0, self.alive[original].1);
            self.disabled.extend(self.disabled.contains(original).then_some(copy));
            self.names.extend(self.names.get(original).map(|&name| (copy, name)));
        }
        for (kind, links) in self.links.clone().into_iter().enumerate() {
            for (&original, &copy) in originals.iter().zip(copies) {
                for &(_, to, value) in links.iter().filter(|link| link.0 == original) {
                    if let Some(to) = copy_of(to).or((kind != PAIRED).then_some(to)) {
                        assert!(self.link(kind, copy, to, value));
                    }
                }
            }
        }
    }

    fn move_to_scene(&mut self, entity: Entity, scene: Option<&'static str>) {
        if self.alive.get(&entity).is_some_and(|own| own.0 != scene) {
            let moving = self.below(&[CHILD_OF, NEEDS], [entity].into());
            moving.iter().for_each(|id| self.alive.get_mut(id).unwrap().0 = scene);
            for links in &mut self.links {
                links.retain(|link| moving.contains(&link.0) == moving.contains(&link.1));
            }
        }
    }

    fn facts(&self) -> BTreeSet<Fact> {
        let keyed = self.alive.iter().filter_map(|(&id, own)| own.1.map(|_| Fact::Keyed(id)));
        let linked = self.links.iter().enumerate().flat_map(|(kind, links)| {
            links.iter().map(move |link| Fact::Linked(kind, link.0, link.1))
        });
        keyed.chain(linked).collect()
    }

    /// What observers should hear of the edit that turns this model into `after`.
    fn news(&self, after: &Self) -> Told {
        let (old, new) = (self.facts(), after.facts());
        let dying =
            self.alive.iter().filter(|(id, own)| own.1.is_some() && !after.alive.contains_key(id));
        Told {
            began: new.difference(&old).copied().collect(),
            ended: old.difference(&new).copied().collect(),
            dying: dying.map(|(&id, _)| (id, self.parent(id))).collect(),
        }
    }

    /// Checks what queries see of enabled entities and their parents, and what names lead to.
    fn check_lookups(&self, world: &World) {
        let seen = world.query::<(Entity, Option<Parent<&Cell>>)>().iter();
        let seen = seen.sorted_by_key(|(id, _)| *id).map(|(id, cell)| (id, cell.map(|it| it.0)));
        let enabled = self.alive.keys().filter(|id| !self.disabled.contains(id));
        assert!(seen.eq(enabled.map(|&id| (id, self.parent(id).and_then(|up| self.alive[&up].1)))));

        let has_name = |id: &Entity, name| self.names.get(id) == Some(&name);
        let mut zeros = self.alive.keys().filter(|id| has_name(id, 0));
        assert_eq!(world.names().find("0"), zeros.clone().next().copied());
        let below = zeros.find_map(|&parent| {
            self.links[CHILD_OF].iter().find(|link| link.1 == parent && has_name(&link.0, 1))
        });
        assert_eq!(world.names().find("0/1"), below.map(|link| link.0));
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
        let linked = world.query::<Entity>().filter::<(Linked<R>, IncludeDisabled)>();
        let linked: BTreeSet<_> = linked.iter().collect();
        assert_eq!(linked, expected.iter().map(|link| link.0).collect());
    }

    fn check(&self, world: &World) {
        assert_eq!(world.len(), self.alive.len());
        self.check_kind::<ChildOf>(world, CHILD_OF);
        self.check_kind::<Likes>(world, LIKES);
        self.check_kind::<Needs>(world, NEEDS);
        self.check_kind::<Paired>(world, PAIRED);
        self.check_lookups(world);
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
            let members = self
                .alive
                .iter()
                .filter(|(id, own)| own.0 == Some(path) && !self.disabled.contains(id));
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
            model.born(entity, scene, Some(key));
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
                world.select::<IncludeDisabled>().matching::<&Cell>(|cell| cell.0 == key).despawn();
            }
            model.despawn(|_, _, own| own == Some(key));
        }
        Step::Link(kind, from, to, value) => {
            let ends = [model.pick(from), model.pick(to)];
            let made = match kind {
                CHILD_OF => link(world, deferred, ends, ChildOf),
                LIKES => link(world, deferred, ends, Likes(value)),
                NEEDS => link(world, deferred, ends, Needs),
                _ => link(world, deferred, ends, Paired),
            };
            assert_eq!(made, model.link(kind, ends[0], ends[1], value));
        }
        Step::Unlink(kind, number) if !model.links[kind].is_empty() => {
            let (from, to, value) = model.links[kind].remove(number % model.links[kind].len());
            match kind {
                CHILD_OF => assert_eq!(world.remove_parent(from), Some(to)),
                LIKES => assert_eq!(world.unlink(from, to), Some(Likes(value))),
                NEEDS => commands.unlink::<Needs>(from, to),
                _ => {
                    commands.unlink::<Paired>(from, to);
                    model.links[kind].retain(|link| link.0 != to);
                }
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
            let enabled = model.alive.iter_mut().filter(|(id, _)| !model.disabled.contains(id));
            enabled.flat_map(|(_, own)| &mut own.1).for_each(shift);
        }
        Step::RaisePairs(amount) => {
            raise_pairs(world, amount, deferred);
            let keyed = model.keyed();
            let partners = (keyed.len().saturating_sub(1) % 4) as u8;
            keyed
                .into_iter()
                .for_each(|(_, key)| *key = key.map(|it| (it + amount * partners) % 4));
        }
        Step::TakeKeys(key) => {
            let mut keyed = model.keyed();
            let only = keyed.first().filter(|_| keyed.len() == 1).map(|&(id, _)| id);
            let count =
                keyed.iter_mut().filter_map(|(_, own)| own.take_if(|it| *it == key)).count();
            let count = (!keyed.is_empty()).then_some(count);
            assert_eq!(take_keys(world, key), Taken { only, count });
        }
        Step::SpawnTree(parent, key) => {
            let parent = model.pick(parent);
            commands.spawn_child(parent, Tree::new((Leaf, Cell(key))).child(Leaf));
            world.apply(&mut commands);
            if let Some(&(scene, _)) = model.alive.get(&parent) {
                let mut above = parent;
                for key in [key, 2] {
                    let new = world.children(above).last().unwrap();
                    model.born(new, scene, Some(key));
                    assert!(model.link(CHILD_OF, new, std::mem::replace(&mut above, new), 0));
                }
            }
        }
        Step::CloneTree(root) => {
            let root = model.pick(root);
            let copy = world.clone_entity(root);
            assert_eq!(copy.is_ok(), model.alive.contains_key(&root));
            if let Ok(copy) = copy {
                model.copy_tree(
                    root,
                    &Vec::from_iter([copy].into_iter().chain(world.descendants(copy))),
                );
            }
        }
        Step::SetDisabled(root, true) => {
            commands.select_tree(model.pick(root)).insert(Disabled);
            model.disabled.extend(model.tree(model.pick(root)));
        }
        Step::SetDisabled(root, false) => {
            world.select_tree(model.pick(root)).remove::<Disabled>();
            model.tree(model.pick(root)).iter().for_each(|id| _ = model.disabled.remove(id));
        }
        Step::Rename(entity, name) => {
            commands.insert(model.pick(entity), Name::new(name.to_string()));
            model.names.insert(model.pick(entity), name);
        }
        Step::Move(entity, scene) => {
            let scene = PATHS.get(scene).copied().filter(|path| model.scenes.contains(path));
            commands.move_to_scene(model.pick(entity), scene);
            model.move_to_scene(model.pick(entity), scene);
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
        observed: bool,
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
                _ => {
                    if observed && !world.has_resource::<Told>() {
                        observe(&mut world);
                    }
                    let before = model.clone();
                    edit(&mut world, &mut model, step, *deferred);
                    assert_eq!(take_told(&mut world), observed.then(|| before.news(&model)));
                }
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
