//! Following a path within a value.

use crate::{Path, Step, Value, ValueError};

impl Value {
    /// What lies at `path`.
    ///
    /// # Errors
    /// If nothing does. The error offers the nearest name.
    pub fn get(&self, path: &Path) -> Result<&Self, ValueError> {
        self.follow(path.steps())
    }

    pub(crate) fn follow(&self, steps: &[Step]) -> Result<&Self, ValueError> {
        steps.iter().enumerate().try_fold(self, |value, (depth, step)| {
            let value = value.unwrapped();
            match (value, value.position(step)) {
                (Self::List(items), Some(at)) => Ok(&items[at]),
                (Self::Map(entries), Some(at)) => Ok(&entries[at].1),
                (Self::Struct(fields), Some(at)) => Ok(&fields[at].1),
                (Self::Variant(_, content), Some(_)) => Ok(&**content),
                _ => Err(value.lacks(step).within(&steps[..depth])),
            }
        })
    }

    /// Replaces what lies at `path`. The last step may also be a new field, or a new key of a map.
    ///
    /// # Errors
    /// If the path leads nowhere. The value is then unchanged.
    pub fn set(&mut self, path: &Path, new: Self) -> Result<(), ValueError> {
        let (mut value, steps) = (self, path.steps());
        for (depth, step) in steps.iter().enumerate() {
            while let Self::Option(Some(inner)) = value {
                value = inner;
            }
            let (position, is_last) = (value.position(step), depth + 1 == steps.len());
            if position.is_none() && !(is_last && matches!(value, Self::Map(_) | Self::Struct(_))) {
                return Err(value.lacks(step).within(&steps[..depth]));
            }
            let name = || step.text().into_owned();
            value = match (value, position) {
                (Self::List(items), Some(at)) => &mut items[at],
                (Self::Map(entries), Some(at)) => &mut entries[at].1,
                (Self::Map(entries), None) => &mut entries.push_mut((name().into(), Self::Unit)).1,
                (Self::Struct(fields), Some(at)) => &mut fields[at].1,
                (Self::Struct(fields), None) => &mut fields.push_mut((name().into(), Self::Unit)).1,
                (Self::Variant(_, content), _) => content,
                _ => unreachable!("no other value has a position"),
            };
        }
        *value = new;
        Ok(())
    }

    fn position(&self, step: &Step) -> Option<usize> {
        match self {
            Self::List(items) => step.index().filter(|&index| index < items.len()),
            Self::Map(entries) => entries.iter().position(|(key, _)| key.is_key_of(step)),
            Self::Struct(fields) => fields.iter().position(|(name, _)| step.is_named(name)),
            Self::Variant(name, _) => step.is_named(name).then_some(0),
            _ => None,
        }
    }

    pub(crate) fn is_key_of(&self, step: &Step) -> bool {
        match (self, step) {
            (Self::Int(key), Step::Index(index)) => *key == *index as i128,
            _ => self.key_text().is_some_and(|text| text == step.text()),
        }
    }

    #[cold]
    fn lacks(&self, step: &Step) -> ValueError {
        let text = step.text();
        let reason = match self {
            Self::Struct(fields) => {
                return ValueError::unknown("field", &text, fields.iter().map(|it| &*it.0));
            }
            Self::Map(entries) => {
                let keys: Vec<_> = entries.iter().filter_map(|entry| entry.0.key_text()).collect();
                return ValueError::unknown("key", &text, keys.iter().map(|key| &**key));
            }
            Self::List(items) => format!("the list has {} items", items.len()),
            Self::Variant(name, _) => format!("the variant is `{name}`"),
            other => format!("the value is `{other}`"),
        };
        ValueError::new(format_args!("there is no `{}`, since {reason}", text.escape_debug()))
    }
}
