//! Plugins, groups of them, and the order in which they build.

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use crate::{App, AppError};

/// A part of an app, which adds its types, resources, systems and scenes as a unit.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// struct Scoring;
///
/// impl Plugin for Scoring {
///     fn build(&self, app: &mut App) {
///         app.insert_resource(Score(0));
///         app.add_systems(FixedUpdate, |mut score: ResMut<Score>| score.0 += 1);
///     }
/// }
///
/// let mut app = App::new();
/// app.add_plugins(Scoring).step()?;
/// assert_eq!(app.world().resource::<Score>().0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Plugin: Send + Sync + 'static {
    /// Adds the part. Every plugin that it needs has built by now. It must not run a phase.
    ///
    /// It is called again, for its edits to the world alone, if the world is restored to a snapshot
    /// from before the first call.
    fn build(&self, app: &mut App);

    /// The plugins that must be added too, and build first.
    fn needs(&self) -> Vec<PluginId> {
        Vec::new()
    }
}

/// A function is a plugin that needs no other.
///
/// ```
/// # use {shoal_app::*, shoal_macros::*};
/// #[derive(Resource, Default)]
/// struct Score(u32);
///
/// fn scoring(app: &mut App) {
///     app.init_resource::<Score>();
/// }
///
/// let mut app = App::new();
/// app.add_plugins(scoring).build().unwrap();
/// assert!(app.world().has_resource::<Score>());
/// ```
impl<F: Fn(&mut App) + Send + Sync + 'static> Plugin for F {
    fn build(&self, app: &mut App) {
        self(app);
    }
}

/// A plugin's type, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PluginId {
    type_id: TypeId,
    name: &'static str,
}

impl PluginId {
    /// The id of `P`.
    pub fn of<P: Plugin>() -> Self {
        Self { type_id: TypeId::of::<P>(), name: type_name::<P>() }
    }

    /// The id of a plugin whose type has no name to write, such as a function.
    pub fn of_val<P: Plugin>(_plugin: &P) -> Self {
        Self::of::<P>()
    }

    pub(crate) fn type_id(self) -> TypeId {
        self.type_id
    }
}

/// A group of plugins. Cloning it is cheap, so one group can serve many apps.
#[derive(Clone, Default)]
#[must_use]
pub struct Plugins(pub(crate) Vec<(PluginId, Arc<dyn Plugin>)>);

impl Plugins {
    /// An empty group.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a plugin, or the members of a group.
    pub fn with(mut self, plugins: impl Into<Plugins>) -> Self {
        self.0.append(&mut plugins.into().0);
        self
    }

    /// Leaves out the member `P`.
    ///
    /// # Panics
    /// If it is not a member.
    #[track_caller]
    pub fn without<P: Plugin>(mut self) -> Self {
        self.0.remove(self.position(PluginId::of::<P>()));
        self
    }

    /// Has `plugin` stand in for the member `P`, also for those that need `P`.
    ///
    /// # Panics
    /// If `P` is not a member.
    #[track_caller]
    pub fn replace<P: Plugin>(mut self, plugin: impl Plugin) -> Self {
        let index = self.position(PluginId::of::<P>());
        self.0[index].1 = Arc::new(plugin);
        self
    }

    #[track_caller]
    fn position(&self, id: PluginId) -> usize {
        let Some(index) = self.0.iter().position(|member| member.0 == id) else {
            panic!("plugin `{}` is not in this group; add it with `with` first", id.name);
        };
        index
    }

    /// The members that can build now, each after those that it needs, and otherwise by name.
    pub(crate) fn ordered(&self, built: &[PluginId]) -> Result<Self, AppError> {
        let mut waiting: Vec<_> = self.0.iter().map(|member| (member, member.1.needs())).collect();
        waiting.sort_by_key(|((id, _), _)| id.name);
        let added = |id: &PluginId| {
            built
                .iter()
                .chain(self.0.iter().map(|member| &member.0))
                .filter(|other| *other == id)
                .count()
        };
        let mut missing = None;
        for ((id, _), needs) in &mut waiting {
            if added(id) > 1 {
                return Err(AppError::DuplicatePlugin(id.name));
            }
            if let Some(need) = needs.iter().find(|need| added(need) == 0) {
                missing
                    .get_or_insert(AppError::MissingPlugin { plugin: id.name, needs: need.name });
            }
            needs.retain(|need| !built.contains(need));
        }
        let mut ordered = Self::new();
        while let Some(ready) = waiting.iter().position(|(_, needs)| needs.is_empty()) {
            let (member, _) = waiting.remove(ready);
            waiting.iter_mut().for_each(|(_, needs)| needs.retain(|need| *need != member.0));
            ordered.0.push(member.clone());
        }
        if let Some(missing) = missing {
            return if ordered.0.is_empty() { Err(missing) } else { Ok(ordered) };
        }
        // Whatever still waits needs another that waits, so following needs comes round.
        let mut path = Vec::new();
        let mut next = waiting.first();
        while let Some(((id, _), needs)) = next {
            if let Some(start) = path.iter().position(|seen| seen == id) {
                return Err(AppError::PluginCycle(
                    path[start..].iter().map(|id: &PluginId| id.name).collect(),
                ));
            }
            path.push(*id);
            next = waiting.iter().find(|(member, _)| member.0 == needs[0]);
        }
        Ok(ordered)
    }
}

impl<P: Plugin> From<P> for Plugins {
    fn from(plugin: P) -> Self {
        Self(vec![(PluginId::of::<P>(), Arc::new(plugin))])
    }
}

macro_rules! tuple_plugins {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_variables)]
        impl<$($name: Into<Plugins>),*> From<($($name,)*)> for Plugins {
            fn from(members: ($($name,)*)) -> Self {
                Self::new()$(.with(members.$index))*
            }
        }
    };
}
shoal_comp::for_each_tuple!(tuple_plugins);

impl fmt::Debug for Plugins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(id, _)| id.name)).finish()
    }
}
