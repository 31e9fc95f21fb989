//! Reading components that are chosen at run time, from a whole world or within a system's access.

use std::any::{Any, TypeId, type_name};

use shoal_ent::ComponentError;
use shoal_ids::{ComponentId, Entity};
use shoal_orch::{Access, Context, Filter, Key, ParamError, Setup, SystemParam};
use shoal_query::DynamicQuery;
use shoal_rel::{LinkKind, Neighbors};

use crate::World;

/// Reads a world by id. Make one from a `&World`, or get one from the parameter [`Reads`].
///
/// Which entities, components and links exist can always be read. Reading a value panics if the
/// reader is a system's, and that has not declared the component.
#[derive(Clone, Copy, Debug)]
pub struct WorldReader<'w> {
    /// It must not be handed out: other systems may be writing whatever is not declared.
    pub(crate) world: &'w World,
    /// `None` if everything may be read.
    declared: Option<&'w Declared>,
}

/// What one system may read the values of.
#[derive(Debug)]
pub struct Declared {
    /// The store whose ids these are. In another store they name other types.
    store: u64,
    components: Vec<ComponentId>,
    relations: Vec<TypeId>,
}

impl<'w> From<&'w World> for WorldReader<'w> {
    #[inline]
    fn from(world: &'w World) -> Self {
        Self { world, declared: None }
    }
}

impl<'w> WorldReader<'w> {
    /// The number of live entities.
    pub fn len(self) -> usize {
        self.world.len()
    }

    /// Whether no entity is alive.
    pub fn is_empty(self) -> bool {
        self.world.is_empty()
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(self, entity: Entity) -> bool {
        self.world.contains(entity)
    }

    /// Whether `entity` is alive and has `component`.
    #[inline]
    pub fn has_by_id(self, entity: Entity, component: ComponentId) -> bool {
        self.world.has_by_id(entity, component)
    }

    /// What the world knows of a component.
    pub fn descriptor(self, component: ComponentId) -> Option<&'w shoal_comp::Descriptor> {
        self.world.descriptor(component)
    }

    /// The entity's `component`, if it has one and that is of a Rust type.
    #[inline]
    #[track_caller]
    pub fn get_any(self, entity: Entity, component: ComponentId) -> Option<&'w dyn Any> {
        self.assert_declared(component);
        self.world.store.get_any(entity, component)
    }

    /// The entity's `component`, if it has one and that is plain bytes.
    #[inline]
    #[track_caller]
    pub fn get_by_id(self, entity: Entity, component: ComponentId) -> Option<&'w [u8]> {
        self.assert_declared(component);
        self.has_by_id(entity, component).then(|| self.world.get_by_id(entity, component).ok())?
    }

    /// The targets of `source`, in order.
    #[inline]
    pub fn targets(self, kind: &LinkKind, source: Entity) -> Neighbors<'w> {
        self.world.relations.targets_of(kind, source)
    }

    /// The sources of `target`, in order.
    #[inline]
    pub fn sources(self, kind: &LinkKind, target: Entity) -> Neighbors<'w> {
        self.world.relations.sources_of(kind, target)
    }

    /// The data of the link between a source and a target. It is declared by the component that
    /// [stores the kind](LinkKind::stored_in).
    #[track_caller]
    pub fn link_data(self, kind: &LinkKind, ends: [Entity; 2]) -> Option<&'w dyn Any> {
        if self.declared.is_some_and(|declared| !declared.relations.contains(&kind.relation())) {
            undeclared(kind.type_name());
        }
        self.world.relations.get_any(&self.world.store, kind, ends)
    }

    /// As [`DynamicQuery::new`].
    pub fn query(
        self,
        with: &[ComponentId],
        without: &[ComponentId],
    ) -> Result<DynamicQuery, ComponentError> {
        DynamicQuery::new(self.world, with, without)
    }

    /// Calls `visit` with each entity that matches `query`.
    #[track_caller]
    pub fn for_each(self, query: &mut DynamicQuery, mut visit: impl FnMut(Entity)) {
        query.for_each(self.world, |row| visit(row.entity()));
    }

    #[inline]
    #[track_caller]
    pub(crate) fn assert_declared(self, component: ComponentId) {
        if self.declared.is_some_and(|declared| !declared.components.contains(&component)) {
            undeclared(self.descriptor(component).map_or("?", |found| found.type_name()));
        }
    }
}

#[cold]
#[track_caller]
fn undeclared(name: &str) -> ! {
    panic!("the system has not declared that it reads `{name}`; add that to its `ReadSet`")
}

/// Chooses what a system reads through [`Reads`], once, when the system is set up.
pub trait ReadSet: Send + Sync + Sized + 'static {
    /// Looks up what is needed. The value is kept for as long as the system is.
    fn new(world: &mut World) -> Self;

    /// The components whose values the system reads.
    fn components(&self) -> Vec<ComponentId>;
}

/// A system parameter that reads components which are chosen at run time. The system runs beside
/// any that does not write those, which one that takes `&World` cannot.
///
/// ```
/// # use {shoal_ids::ComponentId, shoal_macros::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Hp(u32);
///
/// struct Watched(ComponentId);
///
/// impl ReadSet for Watched {
///     fn new(world: &mut World) -> Self {
///         Self(world.component_id::<Hp>())
///     }
///
///     fn components(&self) -> Vec<ComponentId> {
///         vec![self.0]
///     }
/// }
///
/// let mut world = World::new();
/// let knight = world.spawn(Hp(3));
/// let look = move |reads: Reads<Watched>| reads.reader().get_any(knight, reads.read_set().0).is_some();
/// assert!(world.run_system(look).unwrap());
/// ```
#[derive(Debug)]
pub struct Reads<'w, S> {
    reader: WorldReader<'w>,
    set: &'w S,
}

impl<'w, S> Reads<'w, S> {
    /// A reader of the declared components.
    pub fn reader(&self) -> WorldReader<'w> {
        self.reader
    }

    /// What [`ReadSet::new`] made.
    pub fn read_set(&self) -> &'w S {
        self.set
    }
}

// SAFETY: the parameter declares a read of each component whose values its reader gives. All else
// that the reader reaches changes only under `&mut World`.
unsafe impl<S: ReadSet> SystemParam<World> for Reads<'_, S> {
    #[doc(hidden)]
    type Cache = (S, Declared);
    type Item<'w> = Reads<'w, S>;

    fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
        // The system's earlier parameters hold places in this world.
        let (id, set) = (world.id, S::new(world));
        assert!(world.id == id, "building `{}` swapped the world for another", type_name::<S>());
        let declared = declare(set.components(), world, setup);
        (set, declared)
    }

    unsafe fn check(
        (_, declared): &mut Self::Cache,
        context: Context<'_, World>,
    ) -> Result<(), ParamError> {
        if declared.store == context.state().store.id() {
            return Ok(());
        }
        let set = type_name::<S>();
        Err(ParamError::new(format_args!(
            "`{set}` names components of a store that the world no longer has; add the system again"
        )))
    }

    unsafe fn fetch<'w>(
        (set, declared): &'w mut Self::Cache,
        context: Context<'w, World>,
    ) -> Reads<'w, S> {
        Reads { reader: WorldReader { world: context.state(), declared: Some(declared) }, set }
    }
}

fn declare(components: Vec<ComponentId>, world: &World, setup: &mut Setup) -> Declared {
    let mut relations = Vec::new();
    for &component in &components {
        let found = world.descriptor(component).expect("a `ReadSet` names its world's components");
        // A run-time component has no key, and needs none: only `&mut World` can write it.
        if let Some((id, name)) = found.rust_type() {
            setup.declare(Access::new().read(Key::new(id, "component", name), &Filter::any()));
            relations.extend(LinkKind::stored_in(found).map(|kind| kind.relation()));
        }
    }
    Declared { store: world.store.id(), components, relations }
}
