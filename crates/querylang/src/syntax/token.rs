//! Splitting text into tokens.

use shoal_ids::Entity;
use shoal_reflect::Value;
use winnow::ascii::digit1;
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated_pair};
use winnow::error::EmptyError;
use winnow::stream::Location;
use winnow::token::{any, none_of, one_of, take_till, take_while};
use winnow::{LocatingSlice, Parser};

use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Token<'t> {
    pub(crate) kind: TokenKind<'t>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TokenKind<'t> {
    /// A keyword, or the name of a type or variant.
    Word(&'t str),
    /// A name between backticks, which is never a keyword.
    Quoted(&'t str),
    Variable(&'t str),
    Parameter(&'t str),
    /// A number, a handle or a string.
    Literal(Value),
    /// `.now`, or `[2].count`.
    Path(&'t str),
    Symbol(&'t str),
    /// Follows the last token, so that an error there has a place too.
    End,
}

const KEYWORDS: [&str; 12] =
    ["order", "by", "asc", "desc", "limit", "up", "of", "as", "true", "false", "none", "_"];

type Input<'t> = LocatingSlice<&'t str>;
type Lexed<T> = Result<T, EmptyError>;

/// The tokens of `text`, the last of which is [`TokenKind::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<Token<'_>>> {
    let (mut input, mut tokens) = (Input::new(text), Vec::<Token>::new());
    loop {
        _ = blank(&mut input);
        let start = input.current_token_start();
        let Some(first) = text[start..].chars().next() else {
            tokens.push(Token { kind: TokenKind::End, span: start..start });
            return Ok(tokens);
        };
        let (kind, span) = token.with_span().parse_next(&mut input).map_err(|EmptyError| {
            TextQueryError::new(
                TextQueryErrorKind::Syntax,
                start..start + first.len_utf8(),
                advice(first),
            )
        })?;
        tokens.push(Token { kind, span });
    }
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The name of a type or variant as a query has to write it.
pub(crate) fn spell_name(name: &str) -> String {
    let is_plain = word.parse(Input::new(name)).is_ok() && !KEYWORDS.contains(&name);
    if is_plain { name.into() } else { format!("`{name}`") }
}

/// What is wrong, if no token can be read from this character on.
fn advice(first: char) -> String {
    match first {
        '"' => {
            r#"this string has no closing `"`, or an escape other than \", \\, \n and \t"#.into()
        }
        '`' => "this name has no closing backtick".into(),
        '$' => "a variable needs a name, as in `$player`".into(),
        ':' => "a parameter needs a name, as in `:low`".into(),
        '#' => "a handle is a slot and a generation, as in `#12v1`".into(),
        '.' | '[' => "expected a field, as in `Hp.now` or `Bag.slots[2]`".into(),
        '=' => "write `==` to compare".into(),
        '&' => "write `,` between terms that must all hold".into(),
        '|' => "write `||` between terms of which one must hold".into(),
        '\'' => "write text between double quotes".into(),
        '-' | '0'..='9' => "this is no number, or one that is too large".into(),
        other => format!("`{}` has no meaning in a query", other.escape_debug()),
    }
}

/// White space and comments. A byte order mark counts, since a query may come from a file.
fn blank(input: &mut Input<'_>) -> Lexed<()> {
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}');
    repeat(0.., alt((space, preceded("//", take_till(0.., '\n'))))).parse_next(input)
}

fn token<'t>(input: &mut Input<'t>) -> Lexed<TokenKind<'t>> {
    let comparison = alt(("==", "!=", "<=", ">=", "~=", "<", ">"));
    let symbol = alt((comparison, "||", one_of(['(', ')', ',', '!', '?', '*', '+']).take()));
    alt((
        word.map(TokenKind::Word),
        delimited('`', take_till(1.., '`'), '`').map(TokenKind::Quoted),
        preceded('$', take_while(1.., is_word_char)).map(TokenKind::Variable),
        preceded(':', take_while(1.., is_word_char)).map(TokenKind::Parameter),
        alt((number, handle, string.map(Value::String))).map(TokenKind::Literal),
        path.map(TokenKind::Path),
        symbol.map(TokenKind::Symbol),
    ))
    .parse_next(input)
}

/// An identifier, or several joined by `::`.
fn word<'t>(input: &mut Input<'t>) -> Lexed<&'t str> {
    let first = (one_of(|c: char| c.is_alphabetic() || c == '_'), take_while(0.., is_word_char));
    let rest = repeat::<_, _, (), _, _>(0.., ("::", take_while(1.., is_word_char)));
    (first, rest).take().parse_next(input)
}

fn number(input: &mut Input<'_>) -> Lexed<Value> {
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let text = (opt('-'), digit1, opt(('.', digit1)), opt(exponent)).take();
    text.verify_map(|text: &str| match text.contains(['.', 'e', 'E']) {
        true => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::F64),
        false => text.parse().ok().map(Value::Int),
    })
    .parse_next(input)
}

fn handle(input: &mut Input<'_>) -> Lexed<Value> {
    let parts = separated_pair(digit1.parse_to::<u32>(), 'v', digit1.parse_to::<u32>());
    let bits = |(slot, generation)| u64::from(generation) << 32 | u64::from(slot);
    preceded('#', parts.map(bits).verify_map(Entity::from_bits))
        .map(Value::Entity)
        .parse_next(input)
}

fn string(input: &mut Input<'_>) -> Lexed<String> {
    let escaped = any.verify_map(|c| match c {
        '"' | '\\' => Some(c),
        'n' => Some('\n'),
        't' => Some('\t'),
        _ => None,
    });
    let character = alt((none_of(['"', '\\']), preceded('\\', escaped)));
    delimited('"', repeat(0.., character), '"').parse_next(input)
}

/// Finds where a path ends. `shoal-reflect` works out what it means.
fn path<'t>(input: &mut Input<'t>) -> Lexed<&'t str> {
    let field = ('.', take_while(1.., is_word_char)).void();
    let key = ('[', alt((string.void(), take_till(1.., ['"', ']']).void())), ']').void();
    repeat::<_, _, (), _, _>(1.., alt((field, key))).take().parse_next(input)
}
