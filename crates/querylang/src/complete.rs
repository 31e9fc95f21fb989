//! Suggesting what may be written at a cursor, from the tokens before it.

use std::ops::Range;

use shoal_reflect::shape::{Part, PartId, Shape};
use shoal_reflect::{TypeInfo, Types};
use shoal_reg::World;

use self::CompletionKind::{Component, Field, Keyword, Link, Variable, Variant};
use crate::compile::Class;
use crate::limits::MAX_LENGTH;
use crate::syntax::TokenKind::{self, Path, Quoted, Symbol, Word};
use crate::syntax::{Token, is_word_char, spell_name, tokens};

/// What [`complete`] suggests.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    span: Range<usize>,
    items: Vec<Completion>,
}

/// One suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    text: String,
    kind: CompletionKind,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompletionKind {
    /// A type of component.
    Component,
    /// A relation.
    Link,
    /// A field of a struct or tuple.
    Field,
    /// A variant of an enum.
    Variant,
    /// A variable that the text has elsewhere, or `$this`.
    Variable,
    /// A word of the language.
    Keyword,
}

impl Completions {
    /// The bytes that an item replaces: the word that the cursor is in.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The suggestions. Those that start with what was typed come before those that contain it.
    pub fn items(&self) -> &[Completion] {
        &self.items
    }
}

impl Completion {
    /// The text to write.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it names.
    pub fn kind(&self) -> CompletionKind {
        self.kind
    }
}

/// Suggests types, fields, variants, variables and keywords for the byte offset `cursor` of `text`,
/// which need not be a whole query. Within a string or a comment there are none.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reg::*};
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// #[component(reflect)]
/// struct Hp { now: u32, max: u32 }
///
/// let mut world = World::new();
/// world.register::<Hp>();
/// let found = complete(&world, "Hp.m", 4);
/// assert_eq!((found.span(), found.items()[0].text()), (3..4, "max"));
/// ```
pub fn complete(world: &World, text: &str, cursor: usize) -> Completions {
    let cursor = text.floor_char_boundary(cursor);
    if text.len() > MAX_LENGTH {
        return Completions { span: cursor..cursor, items: Vec::new() };
    }
    let before_word = text[..cursor].trim_end_matches(is_word_char);
    let start = before_word.strip_suffix('$').unwrap_or(before_word).len();
    let span = start..text.len() - text[cursor..].trim_start_matches(is_word_char).len();

    // A stand-in for the word is a token only if the cursor is outside strings and comments.
    let probe = format!("{}x", &text[..start]);
    let types = Types::of(world);
    let mut items = match tokens(&probe).as_deref() {
        Ok([before @ .., last, _end]) if last.span.end == probe.len() => match last.kind {
            Path(path) => fields(&types, before, path.strip_suffix(".x")),
            Word("x") => words(&types, before, &variables(text, &span)),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    let typed = text[start..cursor].to_lowercase();
    items.retain(|item| item.text.to_lowercase().contains(&typed));
    items.sort_by_key(|item| !item.text.to_lowercase().starts_with(&typed));
    Completions { span, items }
}

fn items<T: Into<String>>(
    kind: CompletionKind,
    texts: impl IntoIterator<Item = T>,
) -> Vec<Completion> {
    texts.into_iter().map(|text| Completion { text: text.into(), kind }).collect()
}

/// `$this`, and the variables of `text` outside the word that is being written.
fn variables(text: &str, word: &Range<usize>) -> Vec<Completion> {
    let mut names = vec!["$this"];
    for (start, _) in text.match_indices('$').filter(|(start, _)| *start != word.start) {
        let name =
            &text[start..text.len() - text[start + 1..].trim_start_matches(is_word_char).len()];
        if name.len() > 1 && !names.contains(&name) {
            names.push(name);
        }
    }
    items(Variable, names)
}

/// What may follow the tokens `before`, other than a field.
fn words(types: &Types, before: &[Token<'_>], variables: &[Completion]) -> Vec<Completion> {
    let components = items(Component, types.components().iter().map(|it| spell_name(it.name())));
    let links = items(Link, types.links().iter().map(|it| spell_name(it.name())));
    let keywords = |words: &[&str]| items(Keyword, words.iter().copied());
    let is_in_arguments = arguments_start(before).is_some();
    let Some((last, earlier)) = before.split_last() else {
        return [&components, &links, variables].concat();
    };
    match last.kind {
        Symbol("(") if is_in_arguments => [variables, &keywords(&["_", "up"])].concat(),
        Word("up") => [links, keywords(&["of", "as"])].concat(),
        Symbol(",") | Word("of" | "as") if is_in_arguments => {
            [variables, &keywords(&["_"])].concat()
        }
        _ if is_in_arguments => keywords(&["of", "as"]),
        Symbol("==" | "!=" | "<" | "<=" | ">" | ">=") => {
            let class = match earlier {
                [reference @ .., Token { kind: Path(path), .. }] => part(types, reference, path),
                _ => part(types, earlier, ""),
            };
            let class = class.map_or(Class::Entity, |(shape, part)| Class::of_part(&shape, part));
            let values = match class.unwrapped() {
                Class::Enum(variants) => {
                    items(Variant, variants.iter().map(|name| spell_name(name)))
                }
                Class::Bool => keywords(&["true", "false"]),
                Class::Entity => variables.to_vec(),
                _ => components,
            };
            [values, keywords(if matches!(class, Class::Optional(_)) { &["none"] } else { &[] })]
                .concat()
        }
        Symbol("(" | "," | "!" | "?" | "||") | Word("by") => {
            [&components, &links, variables].concat()
        }
        Word("order") => keywords(&["by"]),
        Symbol("~=" | "+" | "*") | Word("limit") => Vec::new(),
        _ if before.iter().any(|token| token.kind == Word("limit")) => Vec::new(),
        _ if before.iter().any(|token| token.kind == Word("by")) => {
            keywords(&["asc", "desc", "limit"])
        }
        _ => keywords(&["order by", "limit"]),
    }
}

/// The index of the `(` of the arguments that the tokens end within, if they do.
fn arguments_start(tokens: &[Token<'_>]) -> Option<usize> {
    let start = tokens.iter().rposition(|token| matches!(token.kind, Symbol("(" | ")")))?;
    let follows_name =
        matches!(tokens[..start].last()?.kind, Word(_) | Quoted(_) | Symbol("*" | "+"));
    (tokens[start].kind == Symbol("(") && follows_name).then_some(start)
}

/// The shape of the type whose name and arguments the tokens end with, and the part at `path`.
fn part(types: &Types, tokens: &[Token<'_>], path: &str) -> Option<(Shape, Option<PartId>)> {
    let name = match tokens.split_last()? {
        (Token { kind: Symbol(")"), .. }, rest) => &rest[arguments_start(rest)? - 1],
        (last, _) => last,
    };
    let (TokenKind::Word(name) | TokenKind::Quoted(name)) = name.kind else { return None };
    let (info, part): (&TypeInfo, _) = match types.component(name) {
        Ok(component) => (component, component.field(path).ok()?.part()),
        Err(_) => {
            types.link(name).ok().and_then(|link| Some((&**link, link.field(path).ok()?.part())))?
        }
    };
    Some((info.shape().clone(), part))
}

/// The fields and variants below `path`.
fn fields(types: &Types, before: &[Token<'_>], path: Option<&str>) -> Vec<Completion> {
    let Some((shape, Some(part))) = path.and_then(|path| part(types, before, path)) else {
        return Vec::new();
    };
    let step = |name: &String| Some(name.clone()).filter(|name| name.chars().all(is_word_char));
    match &shape[Class::innermost(&shape, part).0] {
        Part::Struct { fields, .. } => items(Field, fields.iter().filter_map(|it| step(&it.name))),
        Part::Enum { variants, .. } => {
            items(Variant, variants.iter().filter_map(|it| step(&it.name)))
        }
        Part::Tuple(fields) | Part::TupleStruct { fields, .. } => {
            items(Field, (0..fields.len()).map(|index| index.to_string()))
        }
        _ => Vec::new(),
    }
}
