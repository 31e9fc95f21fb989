//! Finding a field that a type passes over without a word, as flattened structs and tagged enums do.
//!
//! serde lists no fields for those. So a field that is missing from what the type gives back is
//! suspect, and it is ignored if nonsense in its place changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use shoal_value::{Path, Step, Value, ValueError};

/// Each trial builds the whole value again, so their number has a bound.
const MAX_TRIALS: usize = 64;

type Normalize<'a> = &'a dyn Fn(&Value) -> Result<Value, ValueError>;

pub(crate) fn check(given: &Value, normalize: Normalize<'_>) -> Result<(), ValueError> {
    let kept = normalize(given)?;
    let is_ignored = |path: &Path| {
        let mut spoilt = given.clone();
        let nonsense = Value::List(vec![Value::from_fields([("?", f64::NAN)])]);
        spoilt.set(path, nonsense).is_ok()
            && normalize(&spoilt).is_ok_and(|it| it.total_cmp(&kept).is_eq())
    };
    Search { is_ignored: &is_ignored, steps: Vec::new(), tried: BTreeSet::new() }
        .within(given, &kept)
}

struct Search<'a> {
    is_ignored: &'a dyn Fn(&Path) -> bool,
    steps: Vec<Step>,
    tried: BTreeSet<&'a str>,
}

impl<'a> Search<'a> {
    fn within(&mut self, given: &'a Value, kept: &Value) -> Result<(), ValueError> {
        match (given, kept) {
            (Value::Option(Some(given)), _) => self.within(given, kept),
            (_, Value::Option(Some(kept))) => self.within(given, kept),
            (Value::List(given), Value::List(kept)) => {
                let mut pairs = given.iter().zip(kept).enumerate();
                pairs.try_for_each(|(at, (given, kept))| self.at(Step::Index(at), given, kept))
            }
            _ => self.fields(given, kept),
        }
    }

    fn at(&mut self, step: Step, given: &'a Value, kept: &Value) -> Result<(), ValueError> {
        self.steps.push(step);
        self.within(given, kept)?;
        self.steps.pop();
        Ok(())
    }

    fn fields(&mut self, given: &'a Value, kept: &Value) -> Result<(), ValueError> {
        let Some((given, kept)) = by_name(given).zip(by_name(kept)) else { return Ok(()) };
        for (name, given) in given {
            let step = Step::Name(name.to_owned().into());
            if let Some(kept) = kept.get(name) {
                self.at(step, given, kept)?;
            } else if self.tried.len() < MAX_TRIALS
                && self.tried.insert(name)
                && (self.is_ignored)(&self.steps.iter().cloned().chain([step]).collect())
            {
                return Err(
                    ValueError::unknown("field", name, kept.into_keys()).within(&self.steps)
                );
            }
        }
        Ok(())
    }
}

fn by_name(value: &Value) -> Option<BTreeMap<&str, &Value>> {
    match value {
        Value::Struct(fields) => Some(fields.iter().map(|(name, it)| (&**name, it)).collect()),
        Value::Map(entries) => entries.iter().map(|(key, it)| Some((key.as_str()?, it))).collect(),
        Value::Variant(name, content) => Some([(&**name, &**content)].into()),
        _ => None,
    }
}
