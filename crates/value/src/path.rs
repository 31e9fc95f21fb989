//! Paths within a value, and their text.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use crate::{MAX_DEPTH, ValueError};

/// The way from a value to something within it.
///
/// | Text | Leads to |
/// |---|---|
/// | `hp`, `stats.hp` | A field |
/// | `slots[2]`, `pair.0` | An item of a list, array or tuple |
/// | `prices["iron ore"]`, `prices.gem`, `scores[7]`, `threat[3v1]` | What a map has for a key |
/// | `mode.Walk.speed` | A field of a variant |
///
/// An `Option` takes no step, and nor does a newtype. Within quotes, `\` escapes `"` and `\`.
///
/// ```
/// # use shoal_value::*;
/// let path: Path = "slots[2].count".parse()?;
/// assert_eq!(path.steps()[1], Step::Index(2));
/// assert_eq!(path.to_string(), "slots[2].count");
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A field, a variant, or a map's key as text. Digits are also a position in a tuple.
    Name(Cow<'static, str>),
    /// A position in a list or tuple, or a map's key that is a number.
    Index(usize),
}

impl Path {
    /// The path of no steps, whose text is empty.
    pub const WHOLE: Self = Self(Vec::new());

    /// The steps, from the outside in.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }
}

impl Step {
    /// The position that this stands for, if it is a number.
    #[inline]
    pub fn index(&self) -> Option<usize> {
        match self {
            Self::Index(index) => Some(*index),
            Self::Name(name) => name.parse().ok(),
        }
    }

    /// The name, or the number as text.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Name(name) => Cow::Borrowed(name),
            Self::Index(index) => index.to_string().into(),
        }
    }

    #[inline]
    pub(crate) fn is_named(&self, name: &str) -> bool {
        matches!(self, Self::Name(own) if own == name)
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "_-:".contains(c)
}

impl FromStr for Path {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let next = match rest.strip_prefix('[') {
                Some(within) => bracketed(within),
                None => rest.strip_prefix('.').or(steps.is_empty().then_some(rest)).and_then(plain),
            };
            let Some((step, after)) = next else {
                return Err(ValueError::new(format_args!(
                    "expected `.name`, `[2]` or `[\"key\"]` at character {} of the path",
                    text[..text.len() - rest.len()].chars().count() + 1
                )));
            };
            if steps.len() == MAX_DEPTH as usize {
                return Err(ValueError::too_deep());
            }
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

fn plain(text: &str) -> Option<(Step, &str)> {
    let (name, rest) = text.split_at(text.find(|c| !is_plain(c)).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (Step::Name(name.to_owned().into()), rest))
}

/// Reads what follows a `[`, up to and past its `]`.
fn bracketed(text: &str) -> Option<(Step, &str)> {
    let Some(quoted) = text.strip_prefix('"') else {
        let (step, rest) = plain(text)?;
        return Some((step.index().map_or(step, Step::Index), rest.strip_prefix(']')?));
    };
    let (mut key, mut chars) = (String::new(), quoted.chars());
    loop {
        match chars.next()? {
            '"' => return Some((Step::Name(key.into()), chars.as_str().strip_prefix(']')?)),
            '\\' => key.push(chars.next()?),
            other => key.push(other),
        }
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Name(name) if !name.is_empty() && name.chars().all(is_plain) => {
                write!(f, "{}{name}", if position == 0 { "" } else { "." })
            }
            Step::Name(key) => {
                write!(f, "[\"{}\"]", key.replace('\\', "\\\\").replace('"', "\\\""))
            }
        })
    }
}
