//! Generated types and values, edits to the types, and what each value should become.

use fastrand::Rng;

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Bool,
    Text,
    /// Its bits, and whether it is signed.
    Integer(u32, bool),
    Option(Box<Type>),
    List(Box<Type>),
    /// Its keys are `u8`s.
    Map(Box<Type>),
    Array(Box<Type>, usize),
    /// It has two fields or more.
    Tuple(Vec<Type>),
    Struct(Vec<Member>),
    /// Each variant holds one value.
    Enum(Vec<Member>),
}

/// A field or a variant.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Member {
    pub(super) name: &'static str,
    pub(super) alias: Option<&'static str>,
    pub(super) has_default: bool,
    pub(super) of: Type,
}

impl Member {
    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.alias == Some(name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Bool(bool),
    Text(String),
    Integer(i128),
    /// What an option, collection, tuple or struct holds. A map's keys count from 0.
    Many(Vec<Value>),
    Variant(usize, Box<Value>),
    /// The default of a field that was not in the save.
    Default,
}

fn range(bits: u32, is_signed: bool) -> std::ops::Range<i128> {
    if is_signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits }
}

fn unused_name(members: &[Member], rng: &mut Rng) -> Option<&'static str> {
    let unused = NAMES.into_iter().filter(|name| !members.iter().any(|it| it.answers_to(name)));
    rng.choice(unused.collect::<Vec<_>>())
}

fn add_member(members: &mut Vec<Member>, rng: &mut Rng, depth: u32) {
    let Some(name) = unused_name(members, rng) else { return };
    let member =
        Member { name, alias: None, has_default: rng.u8(..4) > 0, of: Type::random(rng, depth) };
    members.insert(rng.usize(..=members.len()), member);
}

impl Type {
    pub(super) fn random(rng: &mut Rng, depth: u32) -> Self {
        let inner = |rng: &mut Rng| Self::random(rng, depth - 1);
        match if depth == 0 { rng.u8(..4) } else { rng.u8(2..15) } {
            0 => Self::Bool,
            1 => Self::Text,
            2 | 3 => Self::Integer(8 << rng.u8(..4), rng.bool()),
            4 => Self::Option(inner(rng).into()),
            5 => Self::List(inner(rng).into()),
            6 => Self::Map(inner(rng).into()),
            7 => Self::Array(inner(rng).into(), rng.usize(2..4)),
            8 => Self::Tuple((0..rng.u8(2..4)).map(|_| inner(rng)).collect()),
            kind => {
                let mut members = Vec::new();
                (0..rng.u8(1..5)).for_each(|_| add_member(&mut members, rng, depth - 1));
                if kind < 13 { Self::Struct(members) } else { Self::Enum(members) }
            }
        }
    }

    pub(super) fn value(&self, rng: &mut Rng) -> Value {
        let mut many = |of: &Self, counts: std::ops::Range<usize>| {
            Value::Many((0..rng.usize(counts)).map(|_| of.value(rng)).collect())
        };
        match self {
            Self::Option(of) => many(of, 0..2),
            Self::List(of) | Self::Map(of) => many(of, 0..4),
            Self::Array(of, len) => many(of, *len..len + 1),
            Self::Bool => Value::Bool(rng.bool()),
            Self::Text => Value::Text("é".repeat(rng.usize(..3))),
            Self::Integer(bits, is_signed) => Value::Integer(if rng.u8(..4) == 0 {
                rng.i128(range(*bits, *is_signed))
            } else {
                rng.i128(0..9)
            }),
            Self::Tuple(fields) => Value::Many(fields.iter().map(|of| of.value(rng)).collect()),
            Self::Struct(fields) => Value::Many(fields.iter().map(|it| it.of.value(rng)).collect()),
            Self::Enum(variants) => {
                let index = rng.usize(..variants.len());
                Value::Variant(index, variants[index].of.value(rng).into())
            }
        }
    }

    /// Makes one edit somewhere within the type, whether a load can follow it or not.
    pub(super) fn edit(&mut self, rng: &mut Rng) {
        match (rng.u8(..14), self) {
            (0, whole) | (_, whole @ (Self::Bool | Self::Text)) => *whole = Self::random(rng, 1),
            (_, whole @ Self::Integer(..)) => *whole = Self::Integer(8 << rng.u8(..4), rng.bool()),
            (1, Self::Array(_, len)) => *len = rng.usize(2..4),
            (_, Self::Option(of) | Self::List(of) | Self::Map(of) | Self::Array(of, _)) => {
                of.edit(rng)
            }
            (1 | 2, Self::Tuple(fields)) => rng.shuffle(fields),
            (_, Self::Tuple(fields)) => rng.choice(fields.iter_mut()).unwrap().edit(rng),
            (kind, Self::Struct(members) | Self::Enum(members)) => {
                let at = rng.usize(..members.len());
                match (kind, unused_name(members, rng)) {
                    (1 | 2, _) => rng.shuffle(members),
                    (3 | 4, _) => add_member(members, rng, 1),
                    (5 | 6, _) if members.len() > 1 => _ = members.remove(at),
                    (7 | 8, Some(name)) => {
                        let old = std::mem::replace(&mut members[at].name, name);
                        members[at].alias = (kind == 7).then_some(old);
                    }
                    (9, alias) => members[at].alias = alias,
                    _ => members[at].of.edit(rng),
                }
            }
        }
    }
}

/// Works out what the values of one load become.
pub(super) struct Outcome {
    pub(super) drops_unmatched: bool,
    pub(super) dropped_any: bool,
}

impl Outcome {
    /// What a `value` of the `old` type is as the `new` one. `None` if it must be refused.
    pub(super) fn convert(&mut self, value: &Value, old: &Type, new: &Type) -> Option<Value> {
        let items = if let Value::Many(items) = value { &items[..] } else { &[] };
        let unnamed = |of: &Type| match of {
            Type::Array(of, len) => Some(vec![Type::clone(of); *len]),
            Type::Tuple(fields) => Some(fields.clone()),
            _ => None,
        };
        let many: Option<_> = match (value, old, new) {
            (_, Type::Bool, Type::Bool) | (_, Type::Text, Type::Text) => {
                return Some(value.clone());
            }
            (Value::Integer(number), Type::Integer(from, _), &Type::Integer(to, is_signed)) => {
                return (*from <= to && range(to, is_signed).contains(number))
                    .then(|| value.clone());
            }
            (Value::Variant(index, inner), Type::Enum(old), Type::Enum(new)) => {
                let at = new.iter().position(|it| it.answers_to(old[*index].name))?;
                return Some(Value::Variant(
                    at,
                    self.convert(inner, &old[*index].of, &new[at].of)?.into(),
                ));
            }
            (_, Type::Option(old), Type::Option(new))
            | (_, Type::List(old), Type::List(new))
            | (_, Type::Map(old), Type::Map(new)) => {
                items.iter().map(|item| self.convert(item, old, new)).collect()
            }
            (_, Type::Struct(old), Type::Struct(new)) => self.fields(items, old, new),
            _ => {
                let (old, new) =
                    (unnamed(old)?, unnamed(new).filter(|new| new.len() == items.len())?);
                (0..items.len()).map(|at| self.convert(&items[at], &old[at], &new[at])).collect()
            }
        };
        many.map(Value::Many)
    }

    fn fields(&mut self, items: &[Value], old: &[Member], new: &[Member]) -> Option<Vec<Value>> {
        let lost = old.iter().any(|old| !new.iter().any(|new| new.answers_to(old.name)));
        self.dropped_any |= lost;
        let field = |new: &Member| {
            let stored = old.iter().zip(items).filter(|(old, _)| new.answers_to(old.name));
            match stored.collect::<Vec<_>>()[..] {
                [] => {
                    (new.has_default && (!lost || self.drops_unmatched)).then_some(Value::Default)
                }
                [(old, item)] => self.convert(item, &old.of, &new.of),
                _ => None,
            }
        };
        new.iter().map(field).collect()
    }
}
