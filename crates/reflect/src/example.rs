//! Making up a value of a type, for an editor to start from.

use shoal_ids::Entity;
use shoal_persist::shape::{Part, PartId, Primitive, Shape};
use shoal_value::Value;

/// Tries zeros and then ones, which suit `NonZero`. `normalize` gives a value that the type accepts.
pub(crate) fn of(shape: &Shape, normalize: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    let made_up = [0, 1]
        .into_iter()
        .filter_map(|number| simplest(shape, Shape::ROOT, number, &mut Vec::new()));
    let mut value = [Value::Struct(Vec::new())]
        .into_iter()
        .chain(made_up)
        .find(|it| normalize(it).is_some())?;
    // A field that can be left out has a default, which is a better start than zero.
    if let Value::Struct(all) = value.clone() {
        for (name, _) in all {
            let Value::Struct(mut fewer) = value.clone() else { break };
            fewer.retain(|field| field.0 != name);
            value =
                Some(Value::Struct(fewer)).filter(|it| normalize(it).is_some()).unwrap_or(value);
        }
    }
    normalize(&value)
}

/// `open` has the enclosing parts, so that a variant which holds its own enum is passed over.
fn simplest(shape: &Shape, id: PartId, number: u8, open: &mut Vec<PartId>) -> Option<Value> {
    if open.contains(&id) {
        return None;
    }
    open.push(id);
    let mut inner = |id| simplest(shape, id, number, open);
    let value = match &shape[id] {
        Part::Primitive(Primitive::Bool) => Some(false.into()),
        Part::Primitive(Primitive::Char) => Some('a'.into()),
        Part::Primitive(Primitive::String) => Some("".into()),
        Part::Primitive(Primitive::Bytes) | Part::List(_) | Part::Set(_) => {
            Some(Value::List(Vec::new()))
        }
        Part::Primitive(_) => Some(number.into()),
        Part::Entity => Some(Entity::PLACEHOLDER.into()),
        Part::Map(..) => Some(Value::Map(Vec::new())),
        Part::TupleStruct { fields, .. } if let [only] = fields[..] => inner(only),
        Part::Tuple(items) | Part::TupleStruct { fields: items, .. } if !items.is_empty() => {
            items.iter().map(|&item| inner(item)).collect::<Option<_>>().map(Value::List)
        }
        Part::Struct { fields, .. } => {
            let fields = fields.iter().map(|it| Some((it.name.clone().into(), inner(it.part)?)));
            fields.collect::<Option<_>>().map(Value::Struct)
        }
        Part::Enum { variants, .. } => variants
            .iter()
            .find_map(|it| Some(Value::Variant(it.name.clone().into(), inner(it.part)?.into()))),
        _ => Some(Value::Unit),
    };
    open.pop();
    value
}
