//! Names of entities, and finding entities by them.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;

use shoal_comp::{Component, Describe, storage, tracking};
use shoal_ids::Entity;
use shoal_orch::{Context, Setup, SystemParam};

use crate::built_in::saved_as;
use crate::serde_as;
use crate::{Hierarchy, IncludeDisabled, Index, Indexed, World};

/// What people call an entity. Names need not be unique. [`Names`] finds entities by them, and
/// inspection and command reports show them.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// let mut world = World::new();
/// let hero = world.spawn(Name::new("hero"));
/// assert_eq!(world.names().find("hero"), Some(hero));
/// assert!(world.inspect(hero)?.to_string().contains("hero"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Cow<'static, str>);

impl Name {
    /// A name. One made from a literal allocates nothing. Paths are split at `/`, so leave that out.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Component for Name {
    type Storage = storage::Table;
    type Tracking = tracking::Tracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saved_as(describe, "shoal:name").cloneable().debuggable()
    }
}

serde_as!(Name);

impl Index for Name {
    type Component = Self;
    type Key = Self;
    const FIELD: Option<&'static str> = Some("");

    fn key(name: &Self) -> Self {
        name.clone()
    }
}

/// Finds entities by [`Name`], disabled ones too. It is a system parameter, and [`World::names`].
///
/// In a system it uses an index. Elsewhere it looks at every name, unless the world has that index,
/// as after `add_index::<Name>()`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// let mut world = World::new();
/// let ship = world.spawn(Name::new("ship"));
/// let turret = world.spawn_child(ship, Name::new("turret"))?;
///
/// let names = world.names();
/// assert_eq!(names.find("turret"), Some(turret));
/// assert_eq!(names.find("ship/turret"), Some(turret));
/// assert_eq!(names.find_from(ship, "turret"), Some(turret));
/// assert_eq!(names.path(turret), "ship/turret");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Names<'w>(&'w World);

impl<'w> Names<'w> {
    /// The entity's name.
    pub fn get(&self, entity: Entity) -> Option<&'w str> {
        self.0.get::<Name>(entity).map(Name::as_str)
    }

    /// The entity that a name, or a path such as `ship/turret`, leads to.
    ///
    /// The first name may be any entity's, or after a leading `/` one that has no parent. Each later
    /// one is that of a child. An entity with no name goes by its handle, as in `3v1`. Where several
    /// entities fit, the least handle wins at the start, and then the earlier child.
    pub fn find(&self, path: &str) -> Option<Entity> {
        let (path, from_root) = path.strip_prefix('/').map_or((path, false), |rest| (rest, true));
        let (first, rest) =
            path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let mut starts: Vec<Entity> = if self.0.has_index::<Name>() {
            self.0.index::<Name>().get(first).collect()
        } else {
            let all = self.0.query::<(Entity, &Name)>().filter::<IncludeDisabled>();
            all.iter()
                .filter(|(_, name)| name.as_str() == first)
                .map(|(entity, _)| entity)
                .collect()
        };
        starts.extend(self.nameless(first));
        starts.retain(|&start| !from_root || self.0.parent(start).is_none());
        starts.sort_unstable();
        self.descend(starts, rest.into_iter().flat_map(|rest| rest.split('/')))
    }

    /// As [`find`](Self::find), where the first name is that of a child of `parent`.
    pub fn find_from(&self, parent: Entity, path: &str) -> Option<Entity> {
        self.descend(vec![parent], path.split('/'))
    }

    /// The names from the entity's root down to itself. A handle stands in for a missing name.
    pub fn path(&self, entity: Entity) -> String {
        let upwards = std::iter::once(entity).chain(self.0.ancestors(entity));
        let name = |entity| self.get(entity).map_or_else(|| entity.to_string(), str::to_owned);
        let mut names: Vec<_> = upwards.map(name).collect();
        names.reverse();
        names.join("/")
    }

    /// The live entity with no name whose handle is written as `text`.
    fn nameless(&self, text: &str) -> Option<Entity> {
        let (index, generation) = text.split_once('v')?;
        let (index, generation) = (index.parse::<u32>().ok()?, generation.parse::<u32>().ok()?);
        let entity = Entity::from_bits(u64::from(generation) << 32 | u64::from(index))?;
        (self.0.contains(entity) && self.get(entity).is_none()).then_some(entity)
    }

    fn descend<'a>(
        &self,
        mut found: Vec<Entity>,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<Entity> {
        for name in names {
            let children = found.iter().flat_map(|&parent| self.0.children(parent));
            let nameless = self.nameless(name);
            found =
                children.filter(|&it| self.get(it) == Some(name) || nameless == Some(it)).collect();
        }
        found.first().copied()
    }
}

impl World {
    /// The entities' names, to find entities by.
    pub fn names(&self) -> Names<'_> {
        Names(self)
    }
}

// SAFETY: the item reads only names, their index and the hierarchy, which those parameters declare.
unsafe impl SystemParam<World> for Names<'_> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'w> = Names<'w>;

    fn init(world: &mut World, setup: &mut Setup) {
        <(Indexed<Name>, Hierarchy)>::init(world, setup);
    }

    unsafe fn fetch<'w>(_: &'w mut (), context: Context<'w, World>) -> Names<'w> {
        Names(context.state())
    }
}
