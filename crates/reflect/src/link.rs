//! One kind of link, to follow, make and cut.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use shoal_ids::{ComponentId, Entity};
use shoal_persist::shape::PartId;
use shoal_reg::{World, WorldReader};
use shoal_rel::{LinkError, LinkKind, Neighbors};
use shoal_value::{Path, Value};

use crate::{ReflectError, ReflectErrorKind, TypeInfo};

/// A kind of link, whose shape is that of one link's data. It is cheap to clone.
///
/// Links can be followed and cut whether or not the relation is reflected.
///
/// ```
/// # use {shoal_macros::Relation, shoal_reflect::*, shoal_reg::*};
/// #[derive(Relation, Clone, serde::Serialize, serde::Deserialize)]
/// #[relation(reflect)]
/// struct Owes(u32);
///
/// let mut world = World::new();
/// world.register::<Owes>();
/// let (types, [ann, bob]) = (Types::of(&world), [(); 2].map(|()| world.spawn(())));
///
/// let owes = types.link("Owes")?;
/// owes.link(&mut world, ann, bob, 30)?;
/// assert!(owes.sources(&world, bob).eq([ann]));
/// assert_eq!(owes.get(&world, ann, bob, "")?, Value::Int(30));
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinkType(Arc<(TypeInfo, LinkKind, ComponentId)>);

impl Deref for LinkType {
    type Target = TypeInfo;

    fn deref(&self) -> &TypeInfo {
        &self.0.0
    }
}

impl LinkType {
    pub(crate) fn new(info: TypeInfo, kind: LinkKind, id: ComponentId) -> Self {
        Self(Arc::new((info, kind, id)))
    }

    /// The kind, as the world's methods take it.
    #[inline]
    pub fn kind(&self) -> &LinkKind {
        &self.0.1
    }

    /// The sparse component that every source has, to query by and for a system to declare.
    pub fn id(&self) -> ComponentId {
        self.0.2
    }

    /// Whether a source has at most one target.
    pub fn is_exclusive(&self) -> bool {
        self.kind().is_exclusive()
    }

    /// Whether a link that would close a cycle is refused.
    pub fn is_acyclic(&self) -> bool {
        self.kind().is_acyclic()
    }

    /// Whether a link always comes with its reverse.
    pub fn is_symmetric(&self) -> bool {
        self.kind().is_symmetric()
    }

    /// The targets of `source`, in order.
    pub fn targets<'w>(&self, world: impl Into<WorldReader<'w>>, source: Entity) -> Neighbors<'w> {
        world.into().targets(self.kind(), source)
    }

    /// The sources of `target`, in order.
    pub fn sources<'w>(&self, world: impl Into<WorldReader<'w>>, target: Entity) -> Neighbors<'w> {
        world.into().sources(self.kind(), target)
    }

    /// Whether `source` links to `target`. A system must have declared [`id`](Self::id).
    pub fn contains<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        source: Entity,
        target: Entity,
    ) -> bool {
        world.into().link_data(self.kind(), [source, target]).is_some()
    }

    /// Checks `path` once, for many reads.
    pub fn field(&self, path: &str) -> Result<LinkField, ReflectError> {
        self.resolve(path).map(|(path, part)| LinkField { link: self.clone(), path, part })
    }

    /// What lies at `path` in a link's data. The empty path gives all of it.
    pub fn get<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        source: Entity,
        target: Entity,
        path: &str,
    ) -> Result<Value, ReflectError> {
        let (path, _) = self.resolve(path)?;
        self.0.0.get(self.data(world.into(), [source, target])?, &path)
    }

    /// Replaces what lies at `path` in a link's data.
    pub fn set(
        &self,
        world: &mut World,
        source: Entity,
        target: Entity,
        path: &str,
        value: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        let (path, _) = self.resolve(path)?;
        let whole = self.get(&*world, source, target, "")?;
        self.link(world, source, target, self.replaced(whole, &path, value.into())?)
    }

    /// Links `source` to `target`, as [`World::link`] does. For a relation with no fields, `data` is `()`.
    pub fn link(
        &self,
        world: &mut World,
        source: Entity,
        target: Entity,
        data: impl Into<Value>,
    ) -> Result<(), ReflectError> {
        let data = self.build(&data.into())?;
        world.link_any(self.kind(), [source, target], &*data).map_err(|error| match error {
            LinkError::NoSuchEntity(dead) => dead.into(),
            other => ReflectError::new(ReflectErrorKind::Refused, other),
        })
    }

    /// Cuts the link from `source` to `target`, and tells whether there was one.
    pub fn unlink(&self, world: &mut World, source: Entity, target: Entity) -> bool {
        world.unlink_any(self.kind(), [source, target])
    }

    fn data<'w>(
        &self,
        world: WorldReader<'w>,
        ends: [Entity; 2],
    ) -> Result<&'w dyn Any, ReflectError> {
        world.link_data(self.kind(), ends).ok_or_else(|| {
            let message =
                format!("there is no `{}` link from {} to {}", self.name(), ends[0], ends[1]);
            ReflectError::new(ReflectErrorKind::Absent, message)
        })
    }
}

/// A kind of link and a path within its data, which has been checked against the shape.
#[derive(Clone, Debug)]
pub struct LinkField {
    link: LinkType,
    path: Path,
    part: Option<PartId>,
}

impl LinkField {
    /// The field's part of the relation's shape, unless it lies within an unknown part.
    pub fn part(&self) -> Option<PartId> {
        self.part
    }

    /// The field's value, if there is such a link and its data has something at the path.
    pub fn read<'w>(
        &self,
        world: impl Into<WorldReader<'w>>,
        source: Entity,
        target: Entity,
    ) -> Option<Value> {
        let data = world.into().link_data(self.link.kind(), [source, target])?;
        self.link.read(data, &self.path).ok()?
    }
}
