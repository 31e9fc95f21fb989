//! What is wrong with a query, and where.

use std::fmt;
use std::ops::Range;

/// A range of bytes in a query's text.
pub(crate) type Span = Range<usize>;
pub(crate) type Result<T, E = TextQueryError> = std::result::Result<T, E>;

/// Why a query could not be compiled or run. It displays the message, and the line with a mark.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// # #[derive(Component)] struct Ship;
/// # let mut world = World::new();
/// # world.spawn(Ship);
/// let error = TextQuery::compile(&world, "!Shop").unwrap_err();
/// assert_eq!((error.span(), error.nearest()), (1..5, Some("Ship")));
/// assert!(error.to_string().ends_with("!Shop\n ^^^^"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextQueryError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: TextQueryErrorKind,
    span: Span,
    message: String,
    nearest: Option<String>,
    /// The line's number, its text, and the mark to go below it.
    excerpt: String,
}

/// The sorts of [`TextQueryError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextQueryErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// No type, field, variant or variable has this name.
    UnknownName,
    /// Parts do not fit each other, as when a number is compared with text.
    Mismatch,
    /// The query is too long, too deep, or has too many terms or variables.
    TooLarge,
    /// The run was stopped at its limit of work.
    TooMuchWork,
    /// The options give a variable or parameter that the query lacks, or leave a parameter out.
    Binding,
    /// The query was compiled for another world.
    OtherWorld,
}

impl TextQueryError {
    pub(crate) fn new(kind: TextQueryErrorKind, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, span, message, nearest: None, excerpt: String::new() }))
    }

    pub(crate) fn mismatch(span: &Span, message: impl Into<String>) -> Self {
        Self::new(TextQueryErrorKind::Mismatch, span.clone(), message)
    }

    /// Offers `nearest`, which is spelt as it would be in a query.
    pub(crate) fn offering(mut self, nearest: Option<String>) -> Self {
        if let Some(name) = &nearest {
            self.0.message += &format!("; did you mean `{}`?", name.trim_matches('`'));
        }
        self.with_replacement(nearest)
    }

    /// Sets the text to put in place of the span, which the message already mentions.
    pub(crate) fn with_replacement(mut self, nearest: Option<String>) -> Self {
        self.0.nearest = nearest;
        self
    }

    /// Adds the line of `text` that the span starts in.
    pub(crate) fn within(mut self, text: &str) -> Self {
        let Span { start, end } = self.0.span;
        if start == end && start == 0 {
            return self;
        }
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let column = text[line_start..start].chars().count();
        let width = text[start..end].lines().next().unwrap_or_default().chars().count();
        self.0.excerpt = format!(
            "\nat line {}, column {}:\n{}\n{}{}",
            text[..start].matches('\n').count() + 1,
            column + 1,
            line.replace(char::is_control, " "),
            " ".repeat(column),
            "^".repeat(width.max(1)),
        );
        self
    }

    /// Which sort of error it is.
    pub fn kind(&self) -> TextQueryErrorKind {
        self.0.kind
    }

    /// What is wrong, without the line of the query.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the text that are at fault. It is `0..0` if no one place is.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// For a misspelt name, the text that was probably meant in place of the [span](Self::span).
    pub fn nearest(&self) -> Option<&str> {
        self.0.nearest.as_deref()
    }
}

impl fmt::Display for TextQueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0.message, self.0.excerpt)
    }
}

impl std::error::Error for TextQueryError {}
