//! What components, resources, events and links have in common: names, a shape, and checked values.

use std::any::Any;
use std::sync::OnceLock;

use shoal_comp::Descriptor;
use shoal_persist::Reflector;
use shoal_persist::shape::{PartId, Shape};
use shoal_value::{Path, Value, ValueError};

use crate::form::Form;
use crate::{ReflectError, ReflectErrorKind, example, ignored, resolve};

/// The names and shape of a type. Each kind of handle that [`Types`](crate::Types) gives derefs to one.
#[derive(Debug)]
pub struct TypeInfo {
    /// It starts as the short name, and the catalog replaces one that is ambiguous.
    pub(crate) name: String,
    type_name: String,
    save_name: Option<String>,
    pub(crate) form: Form,
    /// With whether every part of it is known.
    shape: OnceLock<(Shape, bool)>,
}

impl TypeInfo {
    pub(crate) fn new(name: String, type_name: &str, save_name: Option<&str>, form: Form) -> Self {
        let (type_name, save_name) = (type_name.into(), save_name.map(Into::into));
        Self { name, type_name, save_name, form, shape: OnceLock::new() }
    }

    /// For a type that is one Rust value.
    pub(crate) fn of(descriptor: &Descriptor) -> Self {
        let reflector =
            Reflector::of(descriptor).filter(|it| Some(it.value_type()) == descriptor.type_id());
        let form = reflector.map_or(Form::Opaque, Form::Rust);
        Self::new(descriptor.short_name(), descriptor.type_name(), descriptor.save_name(), form)
    }

    /// The name to show: the type's own without its module, unless another of its kind shares that.
    /// Then it is the save name, or else the full one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The full Rust name, or the name that was given at run time.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The name under which the type is saved, if it is.
    pub fn save_name(&self) -> Option<&str> {
        self.save_name.as_deref()
    }

    /// Whether its values can be read and written.
    pub fn is_reflected(&self) -> bool {
        !matches!(self.form, Form::Opaque)
    }

    /// The form of its values. It is traced at the first call.
    pub fn shape(&self) -> &Shape {
        &self.traced().0
    }

    fn traced(&self) -> &(Shape, bool) {
        self.shape.get_or_init(|| {
            let shape = self.form.shape(&self.name);
            let is_complete = shape.is_complete();
            (shape, is_complete)
        })
    }

    /// A value that the type accepts, made of defaults and zeros, if there is a simple one.
    pub fn example(&self) -> Option<Value> {
        example::of(self.shape(), |value| self.form.normalize(value).ok())
    }

    /// Checks that `value` could be written. An error's path starts within the value.
    pub fn check(&self, value: &Value) -> Result<(), ValueError> {
        self.form.check(value)?;
        self.check_unknown_parts(value)
    }

    /// What would be read after `value` is written: with defaults filled in, and numbers converted.
    pub fn normalize(&self, value: &Value) -> Result<Value, ValueError> {
        self.check_unknown_parts(value)?;
        self.form.normalize(value)
    }

    /// Checks `path` against the shape. It gives the path as it applies to a [`Value`], and the part
    /// that it leads to, unless that lies within an unknown one.
    ///
    /// Besides what any [`Path`] has, `x`, `y`, `z` and `w` stand for the items of a tuple struct such
    /// as glam's `Vec3`, and `0` for the content of a newtype.
    pub fn resolve(&self, path: &str) -> Result<(Path, Option<PartId>), ReflectError> {
        self.check_reflected()?;
        let resolved = path.parse().and_then(|path| resolve::resolve(self.shape(), &path));
        resolved.map_err(|error| self.error(ReflectErrorKind::BadPath, error))
    }

    /// Refuses a field that the type would pass over, which only an unknown part can hide.
    pub(crate) fn check_unknown_parts(&self, value: &Value) -> Result<(), ValueError> {
        if self.traced().1 {
            Ok(())
        } else {
            ignored::check(value, &|value| self.form.normalize(value))
        }
    }

    pub(crate) fn check_reflected(&self) -> Result<(), ReflectError> {
        if self.is_reflected() {
            return Ok(());
        }
        let remedy = "give it serde's derives, and the option `reflect` or `save`";
        Err(ReflectError::new(
            ReflectErrorKind::NotReflected,
            format_args!("`{}` is not reflected; {remedy}", self.name),
        ))
    }

    pub(crate) fn error(&self, kind: ReflectErrorKind, error: ValueError) -> ReflectError {
        ReflectError::of_value(kind, &self.name, error)
    }

    /// Builds a value of a type that is one Rust value.
    pub(crate) fn build(&self, value: &Value) -> Result<Box<dyn Any + Send + Sync>, ReflectError> {
        self.check_reflected()?;
        let built = self.check_unknown_parts(value).and_then(|()| self.form.build(value));
        built.map_err(|error| self.error(ReflectErrorKind::BadValue, error))
    }

    /// Reads within a value of a type that is one Rust value.
    pub(crate) fn read(&self, value: &dyn Any, path: &Path) -> Result<Option<Value>, ValueError> {
        if let Form::Rust(reflector) = &self.form { reflector.read(value, path) } else { Ok(None) }
    }

    /// As `read`, with an error that says why nothing is at `path`.
    pub(crate) fn get(&self, value: &dyn Any, path: &Path) -> Result<Value, ReflectError> {
        self.or_explain(self.read(value, path), path, || self.get(value, &Path::WHOLE))
    }

    /// Gives what was `found` at `path`, or else looks at the `whole` value to say why nothing was.
    pub(crate) fn or_explain(
        &self,
        found: Result<Option<Value>, ValueError>,
        path: &Path,
        whole: impl FnOnce() -> Result<Value, ReflectError>,
    ) -> Result<Value, ReflectError> {
        match found.map_err(|error| self.error(ReflectErrorKind::BadValue, error))? {
            Some(value) => Ok(value),
            None if path.steps().is_empty() => {
                Err(self.error(ReflectErrorKind::Absent, ValueError::new("it has no value")))
            }
            None => whole()?
                .get(path)
                .cloned()
                .map_err(|error| self.error(ReflectErrorKind::Absent, error)),
        }
    }

    /// `whole` with `new` at `path`.
    pub(crate) fn replaced(
        &self,
        mut whole: Value,
        path: &Path,
        new: Value,
    ) -> Result<Value, ReflectError> {
        whole.set(path, new).map_err(|error| self.error(ReflectErrorKind::Absent, error))?;
        Ok(whole)
    }
}
