//! Looking up the names of types and fields, with errors that point at the misspelt part.

use shoal_reflect::{ComponentType, LinkType, ReflectError, Types, nearest};

use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};
use crate::syntax::{Spanned, spell_name};

pub(super) enum Type<'a> {
    Component(&'a ComponentType),
    Link(&'a LinkType),
}

/// The component or relation that has this name. One type may be both, and `is_link` then decides.
pub(super) fn find_type<'a>(
    types: &'a Types,
    name: &str,
    span: &Span,
    is_link: bool,
) -> Result<Type<'a>> {
    let errors = match (types.component(name), types.link(name)) {
        (Ok(_), Ok(link)) if is_link => return Ok(Type::Link(link)),
        (Ok(component), _) => return Ok(Type::Component(component)),
        (_, Ok(link)) => return Ok(Type::Link(link)),
        (Err(component), Err(link)) => [component, link],
    };
    // Where several types share the short name, each has a longer one that ends in it.
    let components = types.components().iter().map(|component| component.name());
    let names = components.chain(types.links().iter().map(|link| link.name()));
    let longer =
        names.clone().find(|other| other.strip_suffix(name).is_some_and(|it| it.ends_with("::")));
    let offered = errors.iter().filter_map(ReflectError::nearest);
    let nearest = longer.or_else(|| nearest(name, offered.chain(names)));
    let name = name.escape_debug();
    let message = match (longer, nearest) {
        (Some(_), _) => format!("several types are called `{name}`"),
        (None, Some(_)) => format!("there is no component or relation `{name}`"),
        (None, None) => format!(
            "this world has met no component or relation `{name}`; if there is such a type, \
             `register` it first"
        ),
    };
    let error = TextQueryError::new(TextQueryErrorKind::UnknownName, span.clone(), message);
    Err(error.offering(nearest.map(spell_name)))
}

pub(super) fn find_link<'a>(types: &'a Types, name: &str, span: &Span) -> Result<&'a LinkType> {
    match find_type(types, name, span, true)? {
        Type::Link(link) => Ok(link),
        Type::Component(_) => {
            Err(TextQueryError::mismatch(span, format!("`{name}` is a component, not a relation")))
        }
    }
}

/// The field at `path`, or the whole value, of the type that is named at `type_span`.
pub(super) fn find_field<F>(
    resolve: impl Fn(&str) -> Result<F, ReflectError>,
    type_span: &Span,
    path: Option<&Spanned<String>>,
) -> Result<F> {
    let whole =
        resolve("").map_err(|error| TextQueryError::mismatch(type_span, error.to_string()))?;
    let Some(Spanned { value: path, span }) = path else { return Ok(whole) };
    resolve(path).map_err(|error| {
        // The step at fault is the one after the longest start of the path that does resolve.
        let ends = path.match_indices(['.', '[']).map(|(at, _)| at);
        let good = ends.clone().rfind(|&end| resolve(&path[..end]).is_ok()).unwrap_or(0);
        let end = ends.clone().find(|&end| end > good).unwrap_or(path.len());
        let start = good + usize::from(path[good..].starts_with('.'));
        let span = span.start + start..span.start + end;
        TextQueryError::new(TextQueryErrorKind::UnknownName, span, error.to_string())
            .with_replacement(error.nearest().map(Into::into))
    })
}
