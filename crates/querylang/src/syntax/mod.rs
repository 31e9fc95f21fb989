//! A query's text as tokens and as a tree. Nothing here knows of any world.

mod parser;
mod token;

use shoal_ids::Entity;
use shoal_reflect::Value;

pub(crate) use self::parser::parse;
pub(crate) use self::token::{Token, TokenKind, is_word_char, spell_name, tokens};
use crate::error::Span;

#[derive(Clone, Debug)]
pub(crate) struct Spanned<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Query {
    pub(crate) terms: Vec<Spanned<Term>>,
    /// Each key, with whether it is descending.
    pub(crate) order: Vec<(Spanned<Expression>, bool)>,
    pub(crate) limit: Option<usize>,
}

#[derive(Debug)]
pub(crate) enum Term {
    All(Vec<Spanned<Term>>),
    Any(Vec<Spanned<Term>>),
    Not(Box<Spanned<Term>>),
    Optional(Box<Spanned<Term>>),
    Holds(Reference),
    Compare(Box<Spanned<Expression>>, Operator, Box<Spanned<Expression>>),
}

/// A component or link of some entities, and perhaps a field of it: `Hp($enemy).now`.
#[derive(Debug)]
pub(crate) struct Reference {
    /// `None` stands for `*`, any kind of link.
    pub(crate) name: Spanned<Option<String>>,
    pub(crate) repeat: Option<Repeat>,
    pub(crate) arguments: Arguments,
    /// The path to the field, without its first dot.
    pub(crate) path: Option<Spanned<String>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Repeat {
    OnceOrMore,
    AnyNumber,
}

#[derive(Debug)]
pub(crate) enum Arguments {
    Listed(Vec<Spanned<Subject>>),
    /// `up Link of subject as $holder`
    Up {
        link: Spanned<String>,
        of: Option<Spanned<Subject>>,
        holder: Option<Spanned<Subject>>,
    },
}

/// What stands for an entity.
#[derive(Debug)]
pub(crate) enum Subject {
    Variable(String),
    Wildcard,
    Name(String),
    Handle(Entity),
}

/// One side of a comparison, or a key to order by.
#[derive(Debug)]
pub(crate) enum Expression {
    Reference(Reference),
    Variable(String),
    Parameter(String),
    Literal(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `~=`, whose right side is a pattern.
    Like,
}
