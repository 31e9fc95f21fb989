//! Checking a path against a shape.

use shoal_persist::shape::{Part, PartId, Shape};
use shoal_value::{Path, Step, ValueError};

/// The most options and newtypes at one place. A type that wraps only itself has no last one.
const MAX_WRAPPERS: usize = 64;

/// See [`TypeInfo::resolve`](crate::TypeInfo::resolve).
pub(crate) fn resolve(shape: &Shape, path: &Path) -> Result<(Path, Option<PartId>), ValueError> {
    let (mut steps, mut part) = (Vec::new(), Some(Shape::ROOT));
    for step in path.steps() {
        let (own, inner) = match part {
            Some(id) => descend(shape, id, step).map_err(|error| error.within(&steps))?,
            None => (Some(step.clone()), None),
        };
        steps.extend(own);
        part = inner;
    }
    Ok((steps.into_iter().collect(), part))
}

/// The step as a value takes it, if it takes one, and the part that it leads to.
fn descend(
    shape: &Shape,
    mut id: PartId,
    step: &Step,
) -> Result<(Option<Step>, Option<PartId>), ValueError> {
    let text = step.text();
    for _ in 0..MAX_WRAPPERS {
        id = match &shape[id] {
            Part::Option(inner) => *inner,
            Part::TupleStruct { fields, .. } if let [inner] = fields[..] => match step {
                Step::Name(name) if name == "0" => return Ok((None, Some(inner))),
                _ => inner,
            },
            _ => break,
        };
    }
    let (own, inner) = match &shape[id] {
        Part::Unknown | Part::Irregular => return Ok((Some(step.clone()), None)),
        Part::Map(_, value) => (step.clone(), *value),
        Part::List(item) | Part::Set(item) => match step.index() {
            Some(index) => (Step::Index(index), *item),
            None => {
                return Err(ValueError::new(format_args!(
                    "expected a position in the list, found `{}`",
                    text.escape_debug()
                )));
            }
        },
        Part::Tuple(items) | Part::TupleStruct { fields: items, .. } => {
            let is_vector = matches!(shape[id], Part::TupleStruct { .. }) && items.len() <= 4;
            let axes = &["x", "y", "z", "w"][..if is_vector { items.len() } else { 0 }];
            match step.index().or_else(|| axes.iter().position(|axis| *axis == text)) {
                Some(index) if index < items.len() => (Step::Index(index), items[index]),
                Some(index) => {
                    return Err(ValueError::new(format_args!(
                        "there is no item {index} among {}",
                        items.len()
                    )));
                }
                None => return Err(ValueError::unknown("field", &text, axes.iter().copied())),
            }
        }
        Part::Struct { fields, .. } => match shape.position(id, &text) {
            Some(at) => (Step::Name(fields[at].name.clone().into()), fields[at].part),
            None => {
                return Err(ValueError::unknown("field", &text, fields.iter().map(|it| &*it.name)));
            }
        },
        Part::Enum { variants, .. } => match shape.position(id, &text) {
            Some(at) => (step.clone(), variants[at].part),
            None => {
                return Err(ValueError::unknown(
                    "variant",
                    &text,
                    variants.iter().map(|it| &*it.name),
                ));
            }
        },
        _ => {
            return Err(ValueError::new(format_args!(
                "there is no `{}`, since the value has no fields",
                text.escape_debug()
            )));
        }
    };
    Ok((Some(own), Some(inner)))
}
