//! The grammar, from tokens to a tree. One token of look-ahead decides each choice.

use shoal_reflect::Value;
use winnow::Parser;
use winnow::combinator::{alt, opt, preceded, separated};
use winnow::error::ParserError;
use winnow::stream::TokenSlice;
use winnow::token::any;

use super::TokenKind::{self, End, Literal, Parameter, Path, Quoted, Symbol, Variable, Word};
use super::{
    Arguments, Expression, Operator, Query, Reference, Repeat, Spanned, Subject, Term, Token,
    tokens,
};
use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};
use crate::limits::{MAX_DEPTH, MAX_LENGTH};

type Input<'t> = TokenSlice<'t, Token<'t>>;
type Parsed<T> = Result<T, Failure>;

#[derive(Debug)]
enum Failure {
    /// The next token is not what was tried, so something else may be tried.
    NoMatch,
    Fatal(TextQueryError),
}

impl<'t> ParserError<Input<'t>> for Failure {
    type Inner = Self;

    fn from_input(_: &Input<'t>) -> Self {
        Self::NoMatch
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::NoMatch)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

pub(crate) fn parse(text: &str) -> Result<Query> {
    if text.len() > MAX_LENGTH {
        let message =
            format!("a query has at most {MAX_LENGTH} bytes, and this has {}", text.len());
        return Err(TextQueryError::new(TextQueryErrorKind::TooLarge, 0..0, message));
    }
    let tokens = tokens(text)?;
    query(&mut Input::new(&tokens)).map_err(|failure| match failure {
        Failure::Fatal(error) => error,
        Failure::NoMatch => unreachable!("each part of a query is optional or `required`"),
    })
}

fn query(input: &mut Input<'_>) -> Parsed<Query> {
    let terms = all(input, 0)?;
    let keys = preceded(required(exactly(Word("by")), "`by`"), separated(1.., key, symbol(",")));
    let order: Option<Vec<_>> = opt(preceded(exactly(Word("order")), keys)).parse_next(input)?;
    let count = token(|kind| match kind {
        Literal(Value::Int(count)) => usize::try_from(*count).ok(),
        _ => None,
    });
    let limit = opt(preceded(exactly(Word("limit")), required(count, "a number of rows")))
        .parse_next(input)?;
    let expected = match (&order, &limit) {
        (_, Some(_)) => "the end of the query",
        (Some(_), None) => "`,`, `asc`, `desc` or `limit`",
        (None, None) => "`,`, `||`, a comparison, `order by` or `limit`",
    };
    required(exactly(End), expected).parse_next(input)?;
    Ok(Query { terms, order: order.unwrap_or_default(), limit: limit.map(|count| count.value) })
}

fn key(input: &mut Input<'_>) -> Parsed<(Spanned<Expression>, bool)> {
    let key = required(expression, "a field or variable to order by").parse_next(input)?;
    let direction = alt((exactly(Word("asc")).value(false), exactly(Word("desc")).value(true)));
    Ok((key, opt(direction).parse_next(input)?.unwrap_or(false)))
}

/// Terms with commas between them.
fn all<'t>(input: &mut Input<'t>, depth: usize) -> Parsed<Vec<Spanned<Term>>> {
    separated(1.., |input: &mut Input<'t>| alternatives(input, depth), symbol(","))
        .parse_next(input)
}

fn alternatives<'t>(input: &mut Input<'t>, depth: usize) -> Parsed<Spanned<Term>> {
    let mut terms: Vec<_> =
        separated(1.., |input: &mut Input<'t>| term(input, depth), symbol("||"))
            .parse_next(input)?;
    let span = terms[0].span.start..terms[terms.len() - 1].span.end;
    Ok(if terms.len() == 1 { terms.remove(0) } else { Spanned { value: Term::Any(terms), span } })
}

fn term(input: &mut Input<'_>, depth: usize) -> Parsed<Spanned<Term>> {
    let opening = token(|kind| match kind {
        Symbol(symbol @ ("!" | "?" | "(")) => Some(*symbol),
        _ => None,
    });
    let Some(opening) = opt(opening).parse_next(input)? else { return simple_term(input) };
    if depth == MAX_DEPTH {
        let message = format!("`(`, `!` and `?` nest at most {MAX_DEPTH} deep");
        let error = TextQueryError::new(TextQueryErrorKind::TooLarge, opening.span, message);
        return Err(Failure::Fatal(error));
    }
    let (end, value) = if opening.value == "(" {
        let terms = all(input, depth + 1)?;
        (required(symbol(")"), "`,` or `)`").parse_next(input)?.end, Term::All(terms))
    } else {
        let inner = Box::new(term(input, depth + 1)?);
        (
            inner.span.end,
            if opening.value == "!" { Term::Not(inner) } else { Term::Optional(inner) },
        )
    };
    Ok(Spanned { value, span: opening.span.start..end })
}

/// A component, a link or a comparison.
fn simple_term(input: &mut Input<'_>) -> Parsed<Spanned<Term>> {
    let left = required(expression, "a term, such as a component's name").parse_next(input)?;
    match (opt(operator).parse_next(input)?, left) {
        (Some(operator), left) => {
            let right = required(expression, "a value to compare with").parse_next(input)?;
            let span = left.span.start..right.span.end;
            Ok(Spanned { value: Term::Compare(Box::new(left), operator, Box::new(right)), span })
        }
        (None, Spanned { value: Expression::Reference(reference), span }) => {
            Ok(Spanned { value: Term::Holds(reference), span })
        }
        (None, _) => Err(expected(input, "a comparison, such as `==` or `<`")),
    }
}

fn operator(input: &mut Input<'_>) -> Parsed<Operator> {
    let operator = token(|kind| match kind {
        Symbol("==") => Some(Operator::Equal),
        Symbol("!=") => Some(Operator::NotEqual),
        Symbol("<") => Some(Operator::Less),
        Symbol("<=") => Some(Operator::LessOrEqual),
        Symbol(">") => Some(Operator::Greater),
        Symbol(">=") => Some(Operator::GreaterOrEqual),
        Symbol("~=") => Some(Operator::Like),
        _ => None,
    });
    operator.map(|operator| operator.value).parse_next(input)
}

fn expression(input: &mut Input<'_>) -> Parsed<Spanned<Expression>> {
    let one_token = token(|kind| match kind {
        Variable(name) => Some(Expression::Variable((*name).into())),
        Parameter(name) => Some(Expression::Parameter((*name).into())),
        Literal(value) => Some(Expression::Literal(value.clone())),
        Word(word @ ("true" | "false")) => Some(Expression::Literal(Value::Bool(*word == "true"))),
        Word("none") => Some(Expression::Literal(Value::Option(None))),
        _ => None,
    });
    alt((one_token, reference)).parse_next(input)
}

fn reference(input: &mut Input<'_>) -> Parsed<Spanned<Expression>> {
    let named = name.map(|Spanned { value, span }| Spanned { value: Some(value), span });
    let any_link = symbol("*").map(|span| Spanned { value: None, span });
    let name = alt((named, any_link)).parse_next(input)?;
    let mut span = name.span.clone();

    let repeat = alt((symbol("+").value(Repeat::OnceOrMore), symbol("*").value(Repeat::AnyNumber)));
    let repeat = opt(repeat).parse_next(input)?;
    let arguments = if opt(symbol("(")).parse_next(input)?.is_some() {
        let listed = separated(1.., subject, symbol(",")).map(Arguments::Listed);
        let arguments = alt((up, listed)).parse_next(input)?;
        span.end = required(symbol(")"), "`)`").parse_next(input)?.end;
        arguments
    } else if repeat.is_some() {
        return Err(expected(input, "`(` and the two ends of the walk"));
    } else {
        Arguments::Listed(Vec::new())
    };

    let path = token(|kind| if let Path(path) = kind { Some(*path) } else { None });
    let path = opt(path).parse_next(input)?.map(|path| {
        let value = path.value.strip_prefix('.').unwrap_or(path.value);
        span.end = path.span.end;
        Spanned { value: value.to_owned(), span: span.end - value.len()..span.end }
    });
    Ok(Spanned { value: Expression::Reference(Reference { name, repeat, arguments, path }), span })
}

fn up(input: &mut Input<'_>) -> Parsed<Arguments> {
    let span = exactly(Word("up")).parse_next(input)?;
    let link = opt(name).parse_next(input)?.unwrap_or(Spanned { value: "ChildOf".into(), span });
    let of = opt(preceded(exactly(Word("of")), subject)).parse_next(input)?;
    let holder = opt(preceded(exactly(Word("as")), subject)).parse_next(input)?;
    Ok(Arguments::Up { link, of, holder })
}

fn name(input: &mut Input<'_>) -> Parsed<Spanned<String>> {
    token(|kind| match kind {
        Word("order" | "limit" | "of" | "as" | "_") => None,
        Word(name) | Quoted(name) => Some((*name).to_owned()),
        _ => None,
    })
    .parse_next(input)
}

fn subject(input: &mut Input<'_>) -> Parsed<Spanned<Subject>> {
    let subject = token(|kind| match kind {
        Variable(name) => Some(Subject::Variable((*name).into())),
        Word("_") => Some(Subject::Wildcard),
        Literal(Value::String(name)) => Some(Subject::Name(name.clone())),
        Literal(Value::Entity(entity)) => Some(Subject::Handle(*entity)),
        _ => None,
    });
    required(subject, "an entity: a `$variable`, a `\"name\"`, a `#handle` or `_`")
        .parse_next(input)
}

/// One token, if `read` makes something of it.
fn token<'t, T>(
    read: impl Fn(&TokenKind<'t>) -> Option<T>,
) -> impl Parser<Input<'t>, Spanned<T>, Failure> {
    any.verify_map(move |token: &Token<'t>| {
        Some(Spanned { value: read(&token.kind)?, span: token.span.clone() })
    })
}

fn exactly<'t>(wanted: TokenKind<'t>) -> impl Parser<Input<'t>, Span, Failure> {
    token(move |kind| (*kind == wanted).then_some(())).map(|found| found.span)
}

fn symbol<'t>(wanted: &'t str) -> impl Parser<Input<'t>, Span, Failure> {
    exactly(Symbol(wanted))
}

/// Makes it an error if `parser` does not match.
fn required<'t, T>(
    parser: impl Parser<Input<'t>, T, Failure>,
    what: &'static str,
) -> impl Parser<Input<'t>, T, Failure> {
    let mut parser = opt(parser);
    move |input: &mut Input<'t>| parser.parse_next(input)?.ok_or_else(|| expected(input, what))
}

fn expected(input: &Input<'_>, what: &str) -> Failure {
    let found = input.first().expect("nothing is expected after the `End` token");
    let message = match found.kind {
        End => format!("expected {what}, but the query ends here"),
        _ => format!("expected {what}"),
    };
    Failure::Fatal(TextQueryError::new(TextQueryErrorKind::Syntax, found.span.clone(), message))
}
