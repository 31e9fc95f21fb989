//! Reading the sides of a comparison, and comparing them.

use std::borrow::Cow;
use std::cmp::Ordering;

use shoal_reflect::Value;
use shoal_reg::WorldReader;

use super::table::Table;
use crate::compile::Operand;
use crate::syntax::Operator;

impl Operand {
    /// The value in one row. `None` if the entity, its component or the field is not there.
    #[inline]
    pub(super) fn read<'a>(
        &'a self,
        world: WorldReader<'_>,
        parameters: &[&'a Value],
        table: &Table,
        row: usize,
    ) -> Option<Cow<'a, Value>> {
        let entity = |variable: &usize| table.get(*variable, row);
        Some(match self {
            Self::Variable(variable) => Cow::Owned(Value::Entity(entity(variable)?)),
            Self::Field(variable, field) => Cow::Owned(field.read(world, entity(variable)?)?),
            Self::LinkField([source, target], field) => {
                Cow::Owned(field.read(world, entity(source)?, entity(target)?)?)
            }
            Self::Literal(value) => Cow::Borrowed(value),
            Self::Parameter(index) => Cow::Borrowed(parameters[*index]),
        })
    }
}

/// What is within any number of `Some`s.
pub(super) fn unwrapped(mut value: &Value) -> &Value {
    while let Value::Option(Some(inner)) = value {
        value = inner;
    }
    value
}

pub(super) fn holds(left: &Value, operator: Operator, right: &Value) -> bool {
    let (left, right) = (unwrapped(left), unwrapped(right));
    let order = || match (left, right) {
        // A variant is known by its name, whatever it holds.
        (Value::Variant(name, _), Value::Variant(other, _)) => Some(name.cmp(other)),
        (Value::Variant(name, _), Value::String(text)) => Some((**name).cmp(text)),
        (Value::String(text), Value::Variant(name, _)) => Some((**text).cmp(name)),
        _ => left.compare(right),
    };
    match operator {
        Operator::Equal => order() == Some(Ordering::Equal),
        Operator::NotEqual => order() != Some(Ordering::Equal),
        _ if matches!(left, Value::Option(None)) => false,
        Operator::Less => order().is_some_and(Ordering::is_lt),
        Operator::LessOrEqual => order().is_some_and(Ordering::is_le),
        Operator::Greater => order().is_some_and(Ordering::is_gt),
        Operator::GreaterOrEqual => order().is_some_and(Ordering::is_ge),
        Operator::Like => {
            left.as_str().zip(right.as_str()).is_some_and(|(a, b)| fits_pattern(a, b))
        }
    }
}

/// Whether `text` is `pattern` with any text in place of each `*`. It takes linear time.
pub(super) fn fits_pattern(text: &str, pattern: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return text == pattern };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let mut pieces = middle.split('*').filter(|piece| !piece.is_empty());
    between
        .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
