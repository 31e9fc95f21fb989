//! What a mod says of its component, and checking that.

use serde::de::DeserializeSeed;
use shoal_comp::StorageKind;
use shoal_reg::World;
use shoal_value::{Step, Value, intern};

use super::field_type::{MAX_NESTING, Seed};
use super::schema::{Member, Schema};
use crate::{ComponentType, FieldType, ReflectError, ReflectErrorKind, Types};

const MAX_FIELDS: usize = 256;
const LONGEST_NAME: usize = 128;

/// A component that the game was not compiled with: a name, and fields with types and defaults.
///
/// It is saved under its name, and hashed, patched and rewound like any other. A save still loads
/// after a field has been added, which gets its default, or dropped.
///
/// ```
/// # use {shoal_reflect::*, shoal_reg::World};
/// let mut world = World::new();
/// let mana = Definition::new("Mana")
///     .field("now", FieldType::F32, 10)
///     .field("school", FieldType::String, "fire")
///     .define(&mut world)?;
///
/// let wizard = world.spawn(());
/// mana.insert(&mut world, wizard, Value::from_fields([("now", 3)]))?;
/// assert_eq!(mana.get(&world, wizard, "")?.to_string(), r#"(now: 3.0, school: "fire")"#);
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Definition {
    name: String,
    fields: Vec<(String, FieldType, Value)>,
    storage: StorageKind,
}

impl Definition {
    /// A component with no fields yet. The name has at most 128 bytes.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), fields: Vec::new(), storage: StorageKind::Table }
    }

    /// Adds one of at most 256 fields, whose name is an ASCII identifier. A `default` of `()` stands
    /// for zero, `false`, no entity, or what is empty.
    pub fn field(
        mut self,
        name: impl Into<String>,
        of_type: FieldType,
        default: impl Into<Value>,
    ) -> Self {
        self.fields.push((name.into(), of_type, default.into()));
        self
    }

    /// Keeps the values outside the archetype, so that they are cheap to add and remove.
    pub fn sparse(self) -> Self {
        Self { storage: StorageKind::Sparse, ..self }
    }

    /// Makes the component known to `world`. Defining the very same one again is no error.
    ///
    /// # Errors
    /// If a name is taken or not valid, or a default does not fit its field.
    pub fn define(&self, world: &mut World) -> Result<ComponentType, ReflectError> {
        let schema = self.schema()?;
        let existing =
            world.component_named(&self.name).and_then(|id| Schema::of(world.descriptor(id)?));
        if existing.is_none_or(|existing| *existing != schema) {
            // Levels and scripts that use the name must go on meaning the same type.
            if let Ok(other) = Types::of(world).component(&self.name) {
                return Err(
                    self.refuse(format_args!("`{}` has that name already", other.type_name()))
                );
            }
            world.define_component(schema.describe()).map_err(|error| self.refuse(error))?;
        }
        Types::of(world).component(&self.name).cloned()
    }

    fn refuse(&self, reason: impl std::fmt::Display) -> ReflectError {
        let name = &self.name[..self.name.floor_char_boundary(LONGEST_NAME)];
        ReflectError::new(
            ReflectErrorKind::Refused,
            format_args!("cannot define `{}`: {reason}", name.escape_debug()),
        )
    }

    fn schema(&self) -> Result<Schema, ReflectError> {
        if !(1..=LONGEST_NAME).contains(&self.name.len()) || self.name.contains(char::is_control) {
            return Err(
                self.refuse(format_args!("a name is 1 to {LONGEST_NAME} bytes of printable text"))
            );
        } else if self.name.starts_with("shoal:") {
            return Err(self.refuse("names that start with `shoal:` are reserved"));
        } else if self.fields.len() > MAX_FIELDS {
            return Err(self.refuse(format_args!("it has more than {MAX_FIELDS} fields")));
        }
        let members = (0..self.fields.len()).map(|at| self.member(at)).collect::<Result<_, _>>()?;
        Ok(Schema::new(intern(&self.name), members, self.storage))
    }

    fn member(&self, at: usize) -> Result<Member, ReflectError> {
        let (name, of_type, default) = &self.fields[at];
        let refuse =
            |reason| Err(self.refuse(format_args!("the field `{}` {reason}", name.escape_debug())));
        let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier || name.len() > LONGEST_NAME {
            return refuse("needs a short name of letters, digits and `_`");
        } else if self.fields[..at].iter().any(|earlier| earlier.0 == *name) {
            return refuse("is given twice");
        } else if of_type.nesting() > MAX_NESTING {
            return refuse("has too many lists within one another");
        }
        let mut default = match default {
            Value::Unit => of_type.simplest(false),
            given => Seed(of_type).deserialize(given.deserializer()).map_err(|error| {
                let error = error.within(&[Step::Name(name.clone().into())]);
                ReflectError::of_value(ReflectErrorKind::BadValue, &self.name, error)
            })?,
        };
        let mut has_entity = false;
        default.map_entities(&mut |entity| {
            has_entity = true;
            entity
        });
        if has_entity {
            return refuse("cannot have an entity for its default");
        }
        Ok(Member { name: intern(name), of_type: of_type.clone(), default, offset: 0 })
    }
}
