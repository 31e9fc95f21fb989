//! Two ways to order values: by what they mean, and by what they are.

use std::cmp::Ordering;

use crate::Value;

impl Value {
    /// Compares as a person would: numbers of any kind with each other, text with text or a unit
    /// variant, and `Some(x)` as `x`. Beside an `f32`, an `f64` is rounded to one.
    ///
    /// It is `None` for NaN, for values of unlike kinds, and for compound values that differ.
    ///
    /// ```
    /// # use {shoal_value::Value, std::cmp::Ordering};
    /// assert_eq!(Value::F32(0.1).compare(&Value::F64(0.1)), Some(Ordering::Equal));
    /// assert_eq!(Value::Int(2).compare(&Some(2.5).into()), Some(Ordering::Less));
    /// assert_eq!(Value::Int(2).compare(&"2".into()), None);
    /// ```
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self.unwrapped(), other.unwrapped()) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::F32(a), Self::F32(b)) => a.partial_cmp(b),
            (Self::F64(a), Self::F64(b)) => a.partial_cmp(b),
            (Self::F32(a), Self::F64(b)) => a.partial_cmp(&(*b as f32)),
            (Self::F64(a), Self::F32(b)) => (*a as f32).partial_cmp(b),
            (Self::Int(a), b @ (Self::F32(_) | Self::F64(_))) => {
                // The integer may round to the float, and then the float is a whole number.
                let b = b.as_f64()?;
                Some((*a as f64).partial_cmp(&b)?.then_with(|| a.cmp(&(b as i128))))
            }
            (a @ (Self::F32(_) | Self::F64(_)), b @ Self::Int(_)) => Some(b.compare(a)?.reverse()),
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Entity(a), Self::Entity(b)) => Some(a.cmp(b)),
            (a, b) => match a.as_str().zip(b.as_str()) {
                Some((a, b)) => Some(a.cmp(b)),
                None => (a == b).then_some(Ordering::Equal),
            },
        }
    }

    /// An order of all values, in which only identical ones are equal. Floats go by their bits.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::F32(a), Self::F32(b)) => a.total_cmp(b),
            (Self::F64(a), Self::F64(b)) => a.total_cmp(b),
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Entity(a), Self::Entity(b)) => a.cmp(b),
            (Self::Option(Some(a)), Self::Option(Some(b))) => a.total_cmp(b),
            (Self::List(a), Self::List(b)) => in_turn(a, b, Self::total_cmp),
            (Self::Map(a), Self::Map(b)) => {
                in_turn(a, b, |a, b| a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)))
            }
            (Self::Struct(a), Self::Struct(b)) => {
                in_turn(a, b, |a, b| a.0.cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)))
            }
            (Self::Variant(a, x), Self::Variant(b, y)) => a.cmp(b).then_with(|| x.total_cmp(y)),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Unit => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::F32(_) => 3,
            Self::F64(_) => 4,
            Self::String(_) => 5,
            Self::Entity(_) => 6,
            Self::Option(None) => 7,
            Self::Option(Some(_)) => 8,
            Self::List(_) => 9,
            Self::Map(_) => 10,
            Self::Struct(_) => 11,
            Self::Variant(..) => 12,
        }
    }
}

fn in_turn<T>(a: &[T], b: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Ordering {
    let first = a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne());
    first.unwrap_or(a.len().cmp(&b.len()))
}
