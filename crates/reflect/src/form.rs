//! How the values of one type are kept, and so how they are read and built.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use shoal_ent::BundleBuilder;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::Reflector;
use shoal_persist::shape::Shape;
use shoal_reg::WorldReader;
use shoal_value::{Path, Step, Value, ValueError};

use crate::run_time::Schema;

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// It does not opt in.
    Opaque,
    Rust(Reflector),
    /// A `Fields` struct, which has a column for each field.
    Columns(Vec<Column>),
    RunTime(Arc<Schema>),
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) reflector: Reflector,
}

/// A place within a component's value.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// Which field of a `Fields` struct or a run-time component, unless the whole is meant.
    pub(crate) member: Option<usize>,
    /// The way from there on.
    pub(crate) rest: Path,
}

impl Place {
    pub(crate) const WHOLE: Self = Self { member: None, rest: Path::WHOLE };
}

const OPAQUE: &str = "the type is not reflected; give it serde's derives and the option `reflect`";

impl Form {
    pub(crate) fn shape(&self, name: &str) -> Shape {
        match self {
            Self::Opaque => Shape::unknown(),
            Self::Rust(reflector) => reflector.shape(),
            Self::Columns(columns) => {
                let shapes: Vec<_> = columns.iter().map(|it| it.reflector.shape()).collect();
                Shape::of_fields(name, columns.iter().map(|it| it.name).zip(&shapes))
            }
            Self::RunTime(schema) => schema.shape(),
        }
    }

    /// Splits a path that has been resolved against the type's shape.
    pub(crate) fn place(&self, path: &Path) -> Place {
        let after = |member, rest: &[Step]| Place { member, rest: rest.iter().cloned().collect() };
        match (self, path.steps()) {
            (Self::Columns(columns), all) if is_newtype(columns) => after(Some(0), all),
            (Self::Columns(columns), [first, rest @ ..]) => {
                after(columns.iter().position(|it| it.name == first.text()), rest)
            }
            (Self::RunTime(schema), [first, rest @ ..]) => {
                after(schema.position(&first.text()), rest)
            }
            (_, all) => after(None, all),
        }
    }

    /// Reads a component that is kept in the columns `ids`. It is `None` where nothing is.
    #[inline]
    pub(crate) fn read(
        &self,
        world: WorldReader<'_>,
        entity: Entity,
        ids: &[ComponentId],
        Place { member, rest }: &Place,
    ) -> Result<Option<Value>, ValueError> {
        let read = |reflector: &Reflector, id| match world.get_any(entity, id) {
            Some(value) => reflector.read(value, rest),
            None => Ok(None),
        };
        match (self, *member) {
            (Self::Opaque, _) => Ok(None),
            (Self::Rust(reflector), _) => read(reflector, ids[0]),
            (Self::Columns(columns), Some(at)) => read(&columns[at].reflector, ids[at]),
            (Self::Columns(columns), None) => {
                let values = columns.iter().zip(ids).map(|(it, &id)| read(&it.reflector, id));
                let values: Option<_> = values.collect::<Result<_, _>>()?;
                Ok(values.map(|values| join(columns, values)))
            }
            (Self::RunTime(schema), member) => Ok(schema.read(world, entity, ids[0], member, rest)),
        }
    }

    /// Builds a component, and adds it to `builder` as the columns `ids`.
    pub(crate) fn add(
        &self,
        value: &Value,
        ids: &[ComponentId],
        builder: &mut BundleBuilder,
    ) -> Result<(), ValueError> {
        match self {
            Self::Opaque => Err(ValueError::new(OPAQUE)),
            Self::Rust(reflector) => reflector.add(value, ids[0], builder),
            Self::Columns(columns) => {
                let mut ids = ids.iter();
                let mut add = |it: &Reflector, part: &Value| {
                    it.add(part, *ids.next().expect("each column has an id"), builder)
                };
                each_column(columns, value, &mut add).map(drop)
            }
            Self::RunTime(schema) => schema.add(value, ids[0], builder),
        }
    }

    /// Builds a value of one Rust type.
    pub(crate) fn build(&self, value: &Value) -> Result<Box<dyn Any + Send + Sync>, ValueError> {
        match self {
            Self::Rust(reflector) => reflector.build(value),
            Self::Opaque => Err(ValueError::new(OPAQUE)),
            _ => Err(ValueError::new("the component is not one Rust value")),
        }
    }

    /// Builds a value and drops it.
    pub(crate) fn check(&self, value: &Value) -> Result<(), ValueError> {
        match self {
            Self::Columns(columns) => {
                each_column(columns, value, |it, part| it.build(part).map(drop)).map(drop)
            }
            Self::RunTime(schema) => schema.members(value).map(drop),
            _ => self.build(value).map(drop),
        }
    }

    /// Builds a value and reads it back.
    pub(crate) fn normalize(&self, value: &Value) -> Result<Value, ValueError> {
        let through = |reflector: &Reflector, value: &Value| {
            let whole = reflector.read(&*reflector.build(value)?, &Path::WHOLE)?;
            Ok(whole.expect("the empty path leads to the value itself"))
        };
        match self {
            Self::Opaque => Err(ValueError::new(OPAQUE)),
            Self::Rust(reflector) => through(reflector, value),
            Self::Columns(columns) => Ok(join(columns, each_column(columns, value, through)?)),
            Self::RunTime(schema) => Ok(schema.join(schema.members(value)?)),
        }
    }
}

fn is_tuple(columns: &[Column]) -> bool {
    columns[0].name == "0"
}

fn is_newtype(columns: &[Column]) -> bool {
    columns.len() == 1 && is_tuple(columns)
}

/// The value of a `Fields` struct, in the form that serde's derive would give it.
fn join(columns: &[Column], mut values: Vec<Value>) -> Value {
    match values.len() {
        1 if is_tuple(columns) => values.remove(0),
        _ if is_tuple(columns) => Value::List(values),
        _ => Value::from_fields(columns.iter().map(|it| it.name).zip(values)),
    }
}

/// Undoes [`join`], and calls `visit` with each column's part of `value`.
fn each_column<T>(
    columns: &[Column],
    value: &Value,
    mut visit: impl FnMut(&Reflector, &Value) -> Result<T, ValueError>,
) -> Result<Vec<T>, ValueError> {
    let given: Vec<(Cow<'_, str>, &Value)> = match value {
        _ if is_newtype(columns) => return Ok(vec![visit(&columns[0].reflector, value)?]),
        Value::List(items) if is_tuple(columns) => {
            items.iter().enumerate().map(|(at, item)| (at.to_string().into(), item)).collect()
        }
        Value::Struct(fields) => {
            fields.iter().map(|(name, it)| (Cow::Borrowed(&**name), it)).collect()
        }
        Value::Map(entries) => {
            entries.iter().map(|(key, it)| (key.as_str().unwrap_or("").into(), it)).collect()
        }
        other => return Err(ValueError::new(format_args!("expected a struct, found `{other}`"))),
    };
    let mut parts = vec![None; columns.len()];
    for (name, part) in given {
        let Some(at) = columns.iter().position(|it| it.name == name) else {
            return Err(ValueError::unknown("field", &name, columns.iter().map(|it| it.name)));
        };
        if parts[at].replace(part).is_some() {
            return Err(serde::de::Error::duplicate_field(columns[at].name));
        }
    }
    let visit_column = |(Column { name, reflector }, part): (&Column, Option<&Value>)| match part {
        Some(part) => {
            visit(reflector, part).map_err(|error| error.within(&[Step::Name((*name).into())]))
        }
        // As with serde's derive, an `Option` may be left out.
        None => visit(reflector, &Value::Option(None))
            .map_err(|_| serde::de::Error::missing_field(name)),
    };
    columns.iter().zip(parts).map(visit_column).collect()
}
