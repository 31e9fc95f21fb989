//! A world beside a plain map that says what it should hold. The soak and the fuzzer use it too.

mod deferred;
mod edits;
mod readers;
mod samples;
mod token;
mod travel;
mod vocabulary;

use std::alloc::Layout;
use std::collections::BTreeMap;

use shoal_ecs::prelude::*;
use shoal_ecs::{ComponentId, Descriptor, Snapshot, StorageKind};

pub(crate) use self::edits::Step;
use self::readers::Readers;
use self::samples::{BYTES, LOOSE, LOOSE_WATCHED, OWNED, Row, Values, WATCHED};
pub(crate) use self::samples::{Loose, LooseWatched, Owned, Plain, Tag, Watched};
pub(crate) use self::token::{Token, burn_fuse, light_fuse, panics};

type Everything<'a, HasTag = Has<Tag>> = (
    Option<&'a Plain>,
    Option<&'a Owned>,
    HasTag,
    Option<&'a Loose>,
    Option<&'a Watched>,
    Option<&'a LooseWatched>,
);

pub(crate) struct Model {
    world: World,
    rows: BTreeMap<Entity, Row>,
    /// Handles to pick from: every live one, and some dead.
    handles: Vec<Entity>,
    /// The most entities that one batch spawns.
    scale: u32,
    /// The most entities that were alive at once.
    most: usize,
    bytes: ComponentId,
    builder: BundleBuilder,
    readers: (Readers<Watched>, Readers<LooseWatched>),
    past: Option<(Snapshot, BTreeMap<Entity, Row>)>,
    /// Whether a panic has hidden which rows were written since that snapshot.
    lost_track: bool,
    /// Live tokens that are in neither world nor snapshot: older than it, or leaked by a panic.
    outside: usize,
    /// Whether the steps that queue single commands make the same calls on the world instead.
    pub(crate) unqueued: bool,
}

impl Model {
    pub(crate) fn new(scale: u32) -> Self {
        let mut world = World::new();
        world.register::<(Plain, Owned, Tag, Loose, Watched, LooseWatched)>();
        let bytes = Descriptor::dynamic("bytes", Layout::new::<u32>(), StorageKind::Table);
        Self {
            bytes: world.define_component(bytes).unwrap(),
            readers: (Readers::new(&mut world), Readers::new(&mut world)),
            world,
            rows: BTreeMap::new(),
            handles: vec![Entity::PLACEHOLDER],
            scale,
            most: 0,
            builder: BundleBuilder::new(),
            past: None,
            lost_track: false,
            outside: Token::live(),
            unqueued: false,
        }
    }

    /// Checks values by iteration and by seek, change filters, and that no value is lost or doubled.
    pub(crate) fn check(&mut self) {
        assert_eq!(self.observe(&self.world), self.expected());
        assert_eq!(Token::live(), self.outside + self.tokens());

        let (in_tables, in_sets) = &mut self.readers;
        let seen =
            [(WATCHED, in_tables.read(&self.world)), (LOOSE_WATCHED, in_sets.read(&self.world))];
        for (slot, [added, changed]) in seen {
            assert_eq!(added, self.those(|_, row| row.added[slot]), "added, in slot {slot}");
            assert_eq!(changed, self.those(|_, row| row.changed[slot]), "changed, in slot {slot}");
        }
        self.rows.values_mut().for_each(Row::mark_seen);

        let dead = self.handles.iter().filter(|entity| !self.rows.contains_key(entity));
        let dead: Vec<_> = dead.copied().collect();
        assert!(dead.iter().all(|&entity| !self.world.contains(entity)));
        let recent = &dead[dead.len().saturating_sub(1 + self.rows.len() / 8)..];
        self.handles = recent.iter().chain(self.rows.keys()).copied().collect();
    }

    /// Applies `step` with its `nth` piece of user code panicking, and tells whether it did.
    ///
    /// Each entity must then be as it was, or as the step would have left it.
    pub(crate) fn apply_with_panic(&mut self, step: Step, nth: usize) -> bool {
        let before = self.rows.clone();
        if !panics(nth, || self.apply(step)) {
            return false;
        }
        self.builder.clear();

        let now: BTreeMap<_, _> = self.observe(&self.world).into_iter().collect();
        for (entity, old) in &before {
            let (now, new) = (now.get(entity), self.rows.get(entity).map(|row| &row.values));
            assert!(now == Some(&old.values) || now == new, "{entity} is half edited: {now:?}");
        }
        self.handles.extend(now.keys().filter(|entity| !before.contains_key(entity)));
        self.rows = now.into_iter().map(|(e, values)| (e, Row::holding(values))).collect();
        self.outside = Token::live().checked_sub(self.tokens()).expect("no token is stored twice");
        self.forget_changes();
        self.lost_track = true;
        true
    }

    /// Despawns everything, drops the snapshot and returns spare memory.
    pub(crate) fn empty(&mut self) {
        (self.past, self.rows) = (None, BTreeMap::new());
        self.world.clear();
        self.world.shrink();
        Token::shrink_ledger();
        self.check();
    }

    #[allow(dead_code, reason = "only the soak asks")]
    pub(crate) fn most(&self) -> usize {
        self.most
    }

    /// The world, for what the model does not follow: observers, links and transient values.
    #[allow(dead_code, reason = "only the tests ask")]
    pub(crate) fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Checks, and then that dropping the world drops every value.
    pub(crate) fn finish(mut self) {
        self.check();
        let outside = self.outside;
        drop(self);
        assert_eq!(Token::live(), outside);
    }

    fn forget_changes(&mut self) {
        _ = (self.readers.0.read(&self.world), self.readers.1.read(&self.world));
    }

    fn expected(&self) -> Vec<(Entity, Values)> {
        self.rows.iter().map(|(&entity, row)| (entity, row.values)).collect()
    }

    /// What `world` holds, in the order of the ids, once iteration and seek agree on it.
    fn observe(&self, world: &World) -> Vec<(Entity, Values)> {
        let mut seen = Vec::new();
        for (entity, item) in world.query::<(Entity, Everything)>() {
            let sought = (
                world.get::<Plain>(entity),
                world.get::<Owned>(entity),
                world.has::<Tag>(entity),
                world.get::<Loose>(entity),
                world.get::<Watched>(entity),
                world.get::<LooseWatched>(entity),
            );
            let mut found = values(item);
            assert_eq!(found, values(sought), "iteration and seek disagree on {entity}");
            if world.has_by_id(entity, self.bytes) {
                let bytes = world.get_by_id(entity, self.bytes).unwrap();
                found[BYTES] = Some(u32::from_le_bytes(bytes.try_into().unwrap()));
            }
            seen.push((entity, found));
        }
        let with = |slot: usize| seen.iter().filter(|(_, values)| values[slot].is_some()).count();
        assert_eq!(world.len(), seen.len());
        assert_eq!(world.query::<&Owned>().count(), with(OWNED));
        assert_eq!(world.query::<&Loose>().count(), with(LOOSE));
        seen.sort_unstable_by_key(|&(entity, _)| entity);
        seen
    }

    fn those(&self, keep: impl Fn(Entity, &Row) -> bool) -> Vec<Entity> {
        self.rows.iter().filter(|&(&entity, row)| keep(entity, row)).map(|(&e, _)| e).collect()
    }

    fn tokens(&self) -> usize {
        let of = |row: &Row| [OWNED, LOOSE, WATCHED].into_iter().filter(|&s| row.has(s)).count();
        let past = self.past.iter().flat_map(|(_, rows)| rows.values());
        self.rows.values().chain(past).map(of).sum()
    }
}

fn values((plain, owned, tag, loose, watched, loose_watched): Everything<'_, bool>) -> Values {
    [
        plain.map(|plain| plain.0),
        owned.map(|owned| owned.0.value()),
        tag.then_some(0),
        loose.map(|loose| loose.0.value()),
        watched.map(|watched| watched.0.value()),
        loose_watched.map(|loose_watched| loose_watched.0),
        None,
    ]
}
