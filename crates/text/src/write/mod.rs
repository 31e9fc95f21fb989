//! From a world to text.

mod layout;
mod outline;
mod value;

use std::collections::BTreeSet;

use shoal_ids::Entity;
use shoal_reflect::Types;
use shoal_reg::{IncludeDisabled, World};

use self::layout::LevelText;
use self::outline::Outline;
use crate::grammar::Grammar;
use crate::{Format, LevelInstance, TextError, TextErrorKind};

/// Writes a world, a scene or some entities as a level, which reads back with equal values.
///
/// The text is stable: entities go by handle, components by name and hash maps by key, with one
/// field on a line. An entity gets a label if anything refers to it, which is its `Name` where that
/// will do. A reference to an entity that is not written reads back as one that is not alive.
///
/// ```
/// # use {shoal_reg::*, shoal_text::*};
/// let mut world = World::new();
/// world.spawn(Name::new("well"));
/// let text = Writer::world(&world).write(Format::Json)?;
/// assert!(text.contains(r#""Name": "well""#));
/// # Ok::<(), TextError>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Writer<'w> {
    world: &'w World,
    /// Sorted, alive and distinct.
    entities: Vec<Entity>,
    resources: Resources<'w>,
    labels: Option<&'w LevelInstance>,
    skipped: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug)]
enum Resources<'w> {
    None,
    OfRoot,
    OfScene(&'w str),
}

impl<'w> Writer<'w> {
    /// For all entities, whichever scene they are in, and the root's resources.
    pub fn world(world: &'w World) -> Self {
        let all = world.query::<Entity>().filter::<IncludeDisabled>();
        Self { resources: Resources::OfRoot, ..Self::entities(world, all.iter()) }
    }

    /// For the entities and resources of the scene at `path`, without those of scenes within it.
    pub fn scene(world: &'w World, path: &'w str) -> Self {
        let mut all = Self::world(world);
        all.entities.retain(|&entity| world.scene_of(entity) == Some(path));
        Self { resources: Resources::OfScene(path), ..all }
    }

    /// For just these entities, and the links among them. Dead and repeated ones are passed over.
    pub fn entities(world: &'w World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let mut entities: Vec<_> = entities.into_iter().filter(|&it| world.contains(it)).collect();
        entities.sort_unstable();
        entities.dedup();
        Self { world, entities, resources: Resources::None, labels: None, skipped: BTreeSet::new() }
    }

    /// Has the entities that came from `instance` keep their labels.
    pub fn labels_of(self, instance: &'w LevelInstance) -> Self {
        Self { labels: Some(instance), ..self }
    }

    /// The text, in time that grows with its size.
    ///
    /// # Errors
    /// If the scene is not loaded, a value's `Serialize` fails, or a value nests too deep to be read.
    pub fn write(&mut self, format: Format) -> Result<String, TextError> {
        let failed = |message: &dyn std::fmt::Display| {
            TextError::new(TextErrorKind::World, format_args!("cannot write the level: {message}"))
        };
        if let Resources::OfScene(path) = self.resources
            && self.world.scenes().get(path).is_none()
        {
            return Err(failed(&format_args!("the scene `{path}` is not loaded")));
        }
        let types = Types::of(self.world);
        let outline = Outline::of(self, &types).map_err(|error| failed(&error))?;
        let level = LevelText { outline: &outline, grammar: &Grammar::new(&types), format };
        let text = match format {
            Format::Json => serde_json::to_string_pretty(&level).map_err(|error| failed(&error)),
            Format::Ron => {
                let style = ron::ser::PrettyConfig::new().new_line("\n");
                let options = ron::Options::default().without_recursion_limit();
                options.to_string_pretty(&level, style).map_err(|error| failed(&error))
            }
        }?;
        self.skipped = outline.skipped;
        Ok(text + "\n")
    }

    /// The names of the types that the last [`write`](Self::write) met and left out: those that are
    /// not reflected, transient components, and Shoal's own running state, such as `Time`.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.skipped.iter().map(String::as_str)
    }
}
