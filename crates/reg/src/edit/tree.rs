//! Spawning an entity together with its children, and selecting one with its descendants.

use shoal_comp::Bundle;
use shoal_ent::{BundleBuilder, NoSuchEntity};
use shoal_ids::Entity;

use crate::command::{Chooser, chooser};
use crate::{CommandBuffer, DeferredSelect, Select, Spawner, World};

/// An entity and its children, written inline. A bundle converts into a tree with no children.
///
/// Observers run once every entity is complete and attached. To spawn one tree many times, or to
/// get the children's handles, use a `Prefab`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// let mut world = World::new();
/// let ship = world.spawn_tree(
///     Tree::new(Name::new("ship"))
///         .child(Tree::new(Name::new("engine")).child(Name::new("flame")))
///         .children((1..=2).map(|n| Name::new(format!("turret {n}")))),
/// );
/// assert_eq!(world.children(ship).count(), 3);
/// assert!(world.names().find("ship/engine/flame").is_some());
/// ```
#[derive(Debug)]
#[must_use = "a tree does nothing until it is spawned"]
pub struct Tree {
    /// Each parent before its children, with how many places before it its own parent is.
    nodes: Vec<(usize, BundleBuilder)>,
}

impl Tree {
    /// A tree whose root has the components of `bundle`.
    pub fn new<B: Bundle>(bundle: B) -> Self {
        let mut builder = BundleBuilder::new();
        builder.add(bundle);
        Self { nodes: vec![(0, builder)] }
    }

    /// Gives the root one more child: a bundle, or a tree of its own.
    pub fn child(mut self, child: impl Into<Tree>) -> Self {
        let mut nodes = child.into().nodes;
        nodes[0].0 = self.nodes.len();
        self.nodes.append(&mut nodes);
        self
    }

    /// Gives the root each of `children` in turn.
    pub fn children(self, children: impl IntoIterator<Item: Into<Tree>>) -> Self {
        children.into_iter().fold(self, Self::child)
    }

    /// Spawns the entities, but for a `root` that exists already, and attaches them.
    #[track_caller]
    fn spawn(self, world: &mut World, root: Option<Entity>, parent: Option<Entity>) -> Entity {
        world.assemble(|world| {
            let mut entities: Vec<Entity> = Vec::with_capacity(self.nodes.len());
            for (place, (above, mut builder)) in self.nodes.into_iter().enumerate() {
                let parent = if place == 0 { parent } else { Some(entities[place - above]) };
                let entity = match root.filter(|_| place == 0) {
                    Some(root) => {
                        world.adopt(&[root]);
                        world.insert_built(root, &mut builder);
                        root
                    }
                    None => world.spawn_built(&mut builder, parent),
                };
                entities.push(entity);
            }
            entities[0]
        })
    }
}

impl<B: Bundle> From<B> for Tree {
    fn from(bundle: B) -> Self {
        Self::new(bundle)
    }
}

impl World {
    /// Spawns an entity with its children, and gives its handle. See [`Tree`].
    #[track_caller]
    pub fn spawn_tree(&mut self, tree: Tree) -> Entity {
        tree.spawn(self, None, None)
    }

    /// Spawns a bundle or a [`Tree`] as the last child of `parent`, in that entity's scene.
    #[track_caller]
    pub fn spawn_child(
        &mut self,
        parent: Entity,
        child: impl Into<Tree>,
    ) -> Result<Entity, NoSuchEntity> {
        if !self.contains(parent) {
            return Err(NoSuchEntity::new(parent));
        }
        Ok(child.into().spawn(self, None, Some(parent)))
    }

    /// Selects `root` and all its descendants, disabled ones too, for a bulk edit.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// let mut world = World::new();
    /// let menu = world.spawn_tree(Tree::new(()).children([(), ()]));
    /// assert_eq!(world.select_tree(menu).insert(Disabled), 3);
    /// assert!(world.query::<Entity>().is_empty());
    /// assert_eq!(world.select_tree(menu).remove::<Disabled>(), 3);
    /// ```
    pub fn select_tree(&mut self, root: Entity) -> Select<'_> {
        let entities: Vec<_> = std::iter::once(root).chain(self.descendants(root)).collect();
        self.select_entities(&entities)
    }
}

impl CommandBuffer {
    /// Spawns an entity with its children. [`Spawner::spawn`] also gives its handle at once.
    pub fn spawn_tree(&mut self, tree: Tree) {
        self.queue(|world| _ = world.spawn_tree(tree));
    }

    /// Spawns a bundle or a [`Tree`] as the last child of `parent`.
    pub fn spawn_child(&mut self, parent: Entity, child: impl Into<Tree>) {
        let child = child.into();
        self.attempt("spawn_child", move |world| world.spawn_child(parent, child).map(drop));
    }

    /// Selects `root` and all its descendants when the command is applied.
    pub fn select_tree(&mut self, root: Entity) -> DeferredSelect<'_, impl Chooser + use<>> {
        DeferredSelect::new(self, chooser(move |world, _, _| world.select_tree(root)))
    }
}

impl Spawner<'_> {
    /// Records the spawn of a bundle or a [`Tree`], and gives the root's handle now.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// fn launch(mut spawner: Spawner, mut commands: Commands) -> Entity {
    ///     spawner.spawn(&mut commands, Tree::new(Name::new("ship")).child(Name::new("turret")))
    /// }
    ///
    /// let mut world = World::new();
    /// let ship = world.run_system(launch)?;
    /// assert!(world.names().find_from(ship, "turret").is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn(&mut self, commands: &mut CommandBuffer, tree: impl Into<Tree>) -> Entity {
        let (tree, root) = (tree.into(), self.reserve());
        commands.attempt("spawn", move |world| match world.contains(root) {
            true => {
                tree.spawn(world, Some(root), None);
                Ok(())
            }
            false => Err(NoSuchEntity::new(root)),
        });
        root
    }
}
