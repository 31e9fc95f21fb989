//! Why a value does not fit, and which name may have been meant.

use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

use crate::{MAX_DEPTH, Path, Step};

/// A value that does not fit its type, or a path that does not fit its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    path: Path,
    message: String,
    nearest: Option<String>,
}

impl ValueError {
    /// An error about a whole value.
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Details { path: Path::WHOLE, message: message.to_string(), nearest: None }))
    }

    /// The error for a `wanted` name that is not among `names`. `what` is a word such as "field".
    ///
    /// ```
    /// let error = shoal_value::ValueError::unknown("field", "sped", ["speed", "mass"]);
    /// assert_eq!(error.to_string(), "there is no field `sped`; did you mean `speed`?");
    /// ```
    #[doc(hidden)]
    #[cold]
    pub fn unknown<'a>(what: &str, wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        const MOST_LISTED: usize = 12;
        let names: Vec<&str> = names.into_iter().collect();
        let nearest = nearest(wanted, names.iter().copied());
        let hint = match nearest {
            Some(name) => format!("; did you mean {}?", quoted(name)),
            None if names.is_empty() || names.len() > MOST_LISTED => String::new(),
            None => {
                let names: Vec<_> = names.into_iter().map(quoted).collect();
                format!("; expected one of {}", names.join(", "))
            }
        };
        let mut error = Self::new(format_args!("there is no {what} {}{hint}", quoted(wanted)));
        error.0.nearest = nearest.map(Into::into);
        error
    }

    /// Makes this the error of an enclosing value, from which `steps` lead to the one at fault.
    #[doc(hidden)]
    #[cold]
    #[must_use]
    pub fn within(mut self, steps: &[Step]) -> Self {
        self.0.path = steps.iter().chain(self.0.path.steps()).cloned().collect();
        self
    }

    /// Where in the value the fault is.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What the fault is, without the path.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// If a name is unknown, the known one that is most like it.
    pub fn nearest(&self) -> Option<&str> {
        self.0.nearest.as_deref()
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::new(format_args!("the value nests more than {MAX_DEPTH} levels deep"))
    }
}

/// A name from outside, on one short line.
fn quoted(name: &str) -> String {
    const LONGEST: usize = 80;
    let end = name.floor_char_boundary(LONGEST);
    format!("`{}{}`", name[..end].escape_debug(), if end < name.len() { ".." } else { "" })
}

/// The one of `names` that `wanted` is most likely a misspelling of, if any is close.
///
/// ```
/// assert_eq!(shoal_value::nearest("helth", ["Mana", "Health"]), Some("Health"));
/// assert_eq!(shoal_value::nearest("speed", ["Mana", "Health"]), None);
/// ```
#[doc(hidden)]
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A distance costs the product of two lengths, and nobody types a longer name.
    const LONGEST: usize = 128;
    let wanted = Some(wanted).filter(|wanted| wanted.len() <= LONGEST)?.to_lowercase();
    let allowed = (wanted.len() + 1).div_ceil(3).min(8);
    let close = names.into_iter().filter(|name| name.len().abs_diff(wanted.len()) <= allowed);
    let rated = close.map(|name| (strsim::osa_distance(&wanted, &name.to_lowercase()), name));
    let (distance, name) = rated.min()?;
    (distance <= allowed && distance < wanted.len().max(name.len())).then_some(name)
}

impl Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.steps().is_empty() {
            write!(f, "at `{}`: ", self.0.path)?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for ValueError {}

impl serde::ser::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(len: usize, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}, found {len} items"))
    }

    fn unknown_variant(variant: &str, names: &'static [&'static str]) -> Self {
        Self::unknown("variant", variant, names.iter().copied())
    }

    fn unknown_field(field: &str, names: &'static [&'static str]) -> Self {
        Self::unknown("field", field, names.iter().copied())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format_args!("the field `{field}` is missing, and has no default"))
    }
}
