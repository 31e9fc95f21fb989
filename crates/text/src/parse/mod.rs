//! From text to a `Document`, through ron and serde_json.
//!
//! Neither tells where a value was. So the parser counts marks, such as labels and components, and
//! what it makes remembers that count. To find the line of a fault that shows later, the text is
//! parsed again, with orders to fail at that mark.

mod layout;
mod scalar;
mod unknown;
mod value;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Display};

use ron::extensions::Extensions;
use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};
use shoal_ids::Entity;
use shoal_value::{Path, Step};

use self::layout::{ComponentKey, Section};
use crate::content::{nobody, numbered};
use crate::document::{Document, Role, Word};
use crate::error::{Fault, Origin};
use crate::grammar::Grammar;
use crate::limits::Size;
use crate::{Format, TextError, TextErrorKind, TextLimits};

/// One file's text.
pub(crate) struct Source {
    /// Its position among the level's files.
    pub(crate) file: u32,
    pub(crate) role: Role,
    pub(crate) format: Format,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn parse(
        &self,
        grammar: &Grammar<'_>,
        limits: &TextLimits,
    ) -> Result<Document, TextError> {
        let mut parser = Parser::new(self, grammar, limits);
        match parser.run(self) {
            Ok(()) => Ok(parser.document),
            Err((position, message)) => {
                Err(TextError::new(parser.kind, message).at(position, parser.path()))
            }
        }
    }

    /// Gives a fault in this file its line, column and path.
    pub(crate) fn locate(
        &self,
        grammar: &Grammar<'_>,
        limits: &TextLimits,
        fault: Fault,
    ) -> TextError {
        let error = TextError::new(fault.kind, fault.message);
        // The field at fault may not be written at the origin, as when it is a prefab's.
        for within in [&fault.within, &Path::WHOLE] {
            let mut parser = Parser::new(self, grammar, limits);
            parser.goal = Some((fault.origin.mark, within));
            if let Err(((line, column), _)) = parser.run(self) {
                // serde_json points at the last character that it took.
                return error
                    .at((line, column + usize::from(self.format == Format::Json)), parser.path());
            }
        }
        error
    }
}

struct Parser<'g> {
    grammar: &'g Grammar<'g>,
    limits: &'g TextLimits,
    format: Format,
    document: Document,
    /// The next mark.
    origin: Origin,
    /// The way to what is being read. A failure leaves it as it is.
    steps: Vec<Step>,
    /// The kind of the failure, if there is one.
    kind: TextErrorKind,
    /// What the keys of components have stood for so far.
    keys: HashMap<String, ComponentKey<'g>>,
    /// The mark to fail at, and where within its value.
    goal: Option<(u32, &'g Path)>,
    /// The way to the goal, once its mark has been passed.
    goal_steps: Option<Vec<Step>>,
}

/// A line and a column, with what is wrong there.
type Failure = ((usize, usize), String);

impl<'g> Parser<'g> {
    fn new(source: &Source, grammar: &'g Grammar<'g>, limits: &'g TextLimits) -> Self {
        Self {
            grammar,
            limits,
            format: source.format,
            document: Document::default(),
            origin: Origin { file: source.file, mark: 0 },
            steps: Vec::new(),
            kind: TextErrorKind::Invalid,
            keys: HashMap::new(),
            goal: None,
            goal_steps: None,
        }
    }

    fn run(&mut self, source: &Source) -> Result<(), Failure> {
        let (text, is_locating) = (&*source.text, self.goal.is_some());
        let top = Section::top(source.role).of(self);
        match source.format {
            Format::Ron => {
                // Every level goes through a seed here, and those have limits that both formats share.
                let options = ron::Options::default().without_recursion_limit();
                let options = options.with_default_extension(Extensions::IMPLICIT_SOME);
                let outcome = options.from_str_seed(text, top);
                outcome.map_err(|error| {
                    ((error.span.end.line, error.span.end.col), describe_ron(error.code))
                })
            }
            Format::Json => {
                let mut from = serde_json::Deserializer::from_str(text);
                top.deserialize(&mut from).and_then(|()| from.end()).map_err(|error| {
                    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or("");
                    let column = line[..line.ceil_char_boundary(error.column())].chars().count();
                    let suffix = format!(" at line {} column {}", error.line(), error.column());
                    let message = error.to_string().trim_end_matches(&suffix).to_owned();
                    ((error.line().max(1), column.max(usize::from(!is_locating))), message)
                })
            }
        }
    }

    fn path(&self) -> String {
        self.steps.iter().cloned().collect::<Path>().to_string()
    }

    /// Reads something one step further in.
    #[inline]
    fn within<T, E>(
        &mut self,
        step: Step,
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.steps.push(step);
        let value = read(self)?;
        self.steps.pop();
        Ok(value)
    }

    /// Notes the place of what comes next.
    #[inline]
    fn mark<E: Error>(&mut self) -> Result<Origin, E> {
        let origin = self.origin;
        self.origin.mark = origin.mark.wrapping_add(1);
        if let Some((_, within)) = self.goal.filter(|goal| goal.0 == origin.mark) {
            self.goal_steps = Some([&self.steps, within.steps()].concat());
        }
        self.check_goal().map(|()| origin)
    }

    #[inline]
    fn check_goal<E: Error>(&self) -> Result<(), E> {
        match &self.goal_steps {
            Some(goal) if *goal == self.steps => Err(E::custom("the fault is here")),
            _ => Ok(()),
        }
    }

    /// Counts `values` against the limit.
    #[inline]
    fn count<E: Error>(&mut self, values: u64) -> Result<(), E> {
        self.document.size.values += values;
        self.document.size.check(self.limits).map_err(|message| self.over_limit(message))
    }

    #[cold]
    fn over_limit<E: Error>(&mut self, message: impl Display) -> E {
        self.kind = TextErrorKind::Limit;
        E::custom(message)
    }

    /// Reads a label or a file's name.
    fn word<'de, D: Deserializer<'de>>(
        &mut self,
        from: D,
        expected: &'static str,
    ) -> Result<Word, D::Error> {
        let origin = self.mark()?;
        let text = Text(expected).deserialize(from)?.into_owned();
        self.count(1 + Size::of_text(&text)).map(|()| Word { text, origin })
    }

    /// The handle that stands for a reference until labels are looked up.
    fn refer(&mut self, reference: Word) -> Entity {
        nobody(&reference.text).unwrap_or_else(|| {
            self.document.references.push(reference);
            numbered(self.document.references.len() - 1)
        })
    }
}

/// ron's message, in the case and words of the others.
fn describe_ron(error: ron::Error) -> String {
    match error {
        ron::Error::Message(message) => message,
        ron::Error::InvalidValueForType { expected, found } => {
            format!("expected {expected}, found {found}")
        }
        ron::Error::ExpectedFloat => "expected a number".into(),
        ron::Error::ExpectedString => "expected text in quotes".into(),
        ron::Error::ExpectedMap => "expected `{`".into(),
        other => {
            let mut message = other.to_string();
            message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
            message
        }
    }
}

/// Reads a string, which is what this says it should be.
struct Text(&'static str);

/// Reads the name of a field or variant, which RON does not quote.
struct Identifier;

impl<'de> DeserializeSeed<'de> for Text {
    type Value = Cow<'de, str>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_str(self)
    }
}

impl<'de> DeserializeSeed<'de> for Identifier {
    type Value = Cow<'de, str>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_identifier(Text("a name"))
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }
}
