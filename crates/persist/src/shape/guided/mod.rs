//! Reading a value by its recorded shape, into a type that may have been edited since.
//!
//! Each request that the type makes is held against the part of the shape that comes next. This file
//! has the rules for that, and `access.rs` has the serde traits that apply them.

mod access;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::guide::{Findings, Guide, Rules};
use super::request::{Names, Request};
use super::walk::{EMPTY_PART, Scalar};
use super::{Field, Part, PartId, Primitive, Shape};
use crate::decode::Decoder;
use crate::error::ValueError;

/// The most newtypes that are looked through at one place. A damaged shape could have no last one.
const MAX_WRAPPERS: usize = 128;

/// A deserializer for the values of one recorded shape.
pub(crate) struct Guided<'de, 's> {
    plain: Decoder<'de>,
    shape: &'s Shape,
    is_uniform: &'s [bool],
    findings: &'s mut Findings,
    rules: Rules,
    /// The parts whose bytes come next, the first on top. A part is pushed just before it is read.
    /// Only reading by position puts several here at once, as it may group them in another way.
    pending: Vec<Pending<'s>>,
    /// The parts below this height belong to enclosing values.
    floor: usize,
    /// The part being read, and what the type asked of it, for messages.
    at: (PartId, Request),
    /// The first mismatch. It is kept here too, since a `Deserialize` could discard the error.
    refusal: Option<((PartId, Request), String)>,
}

#[derive(Clone, Copy)]
struct Pending<'s> {
    id: PartId,
    part: &'s Part,
    /// It was matched by position although it has a name, so its type must agree exactly.
    is_exact: bool,
}

/// What to go back to when a part has been read.
struct Outer {
    floor: usize,
    at: (PartId, Request),
}

/// Where the elements of a tuple or the fields of a struct come from.
#[derive(Clone, Copy)]
enum Source<'s> {
    Unnamed(&'s [PartId]),
    /// The type has just these fields, in this order.
    InOrder(&'s [Field]),
    /// The type has other names, or another order.
    ByName(&'s [Field]),
    /// As many as are asked for, each of this part.
    Repeated(PartId),
    /// Whatever is pending.
    Flat,
}

/// A stored number as the wider type that was asked for: in `integer` or in `float`.
struct Widened {
    integer: i128,
    float: f64,
}

impl Guide {
    /// Decodes one value with `decode`. An error names the field, and what it was and now is.
    pub(crate) fn read<'de>(
        &mut self,
        plain: &mut Decoder<'de>,
        rules: Rules,
        name: &str,
        decode: &mut dyn FnMut(&mut Guided<'de, '_>) -> Result<(), ValueError>,
    ) -> Result<(), ValueError> {
        let mut guided = Guided {
            plain: plain.clone(),
            shape: &self.shape,
            is_uniform: &self.is_uniform,
            findings: &mut self.findings,
            rules,
            pending: Vec::new(),
            floor: 0,
            at: (Shape::ROOT, Request::Tuple(0)),
            refusal: None,
        };
        let result = guided.within(Some(Shape::ROOT), decode);
        *plain = guided.plain;
        let ((id, request), error) = match (guided.refusal, result) {
            (Some((at, why)), _) => (at, ValueError::new(why)),
            (None, Err(error)) => (guided.at, error),
            (None, Ok(())) => return Ok(()),
        };
        self.findings.differs_at = Some(id);
        Err(error.with_context(format_args!(
            "`{name}{}` was saved as `{}`, and is now `{request}`",
            self.path(id, None),
            self.shape.display_part(id),
        )))
    }
}

impl<'de, 's> Guided<'de, 's> {
    /// Runs `read`, which must use up the part `id`. With no part it takes from what is pending.
    #[inline]
    fn within<R>(
        &mut self,
        id: Option<PartId>,
        read: impl FnOnce(&mut Self) -> Result<R, ValueError>,
    ) -> Result<R, ValueError> {
        let outer = id.map(|id| self.open(id));
        let value = read(self);
        outer.map_or(Ok(()), |outer| self.close(outer, value.is_ok())).and(value)
    }

    #[inline]
    fn nested<R>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<R, ValueError>,
    ) -> Result<R, ValueError> {
        self.plain.budget.descend()?;
        let value = read(self);
        self.plain.budget.ascend();
        value
    }

    fn open(&mut self, id: PartId) -> Outer {
        let outer = Outer { floor: self.floor, at: self.at };
        self.floor = self.pending.len();
        self.pending.push(Pending { id, part: &self.shape[id], is_exact: false });
        outer
    }

    fn close(&mut self, outer: Outer, succeeded: bool) -> Result<(), ValueError> {
        let mut result = Ok(());
        while let Some(left) = self.top().filter(|_| succeeded && result.is_ok()) {
            self.pending.pop();
            let is_empty = *left.part == Part::Irregular
                || self.plain.skip(self.shape, left.id).is_ok_and(<[u8]>::is_empty);
            if !is_empty {
                self.at.0 = left.id;
                result = Err(self.refuse("the type leaves some of the saved value unread"));
            }
        }
        self.pending.truncate(self.floor);
        self.floor = outer.floor;
        if succeeded && result.is_ok() {
            self.at = outer.at;
        }
        result
    }

    fn top(&self) -> Option<Pending<'s>> {
        self.pending[self.floor..].last().copied()
    }

    #[cold]
    fn refuse(&mut self, why: impl Into<String>) -> ValueError {
        ValueError::new(&self.refusal.get_or_insert((self.at, why.into())).1)
    }

    fn mismatch(&mut self) -> ValueError {
        self.refuse("one cannot be read as the other")
    }

    fn note_difference(&mut self) {
        self.findings.differs_at.get_or_insert(self.at.0);
    }

    /// The next part, past any newtypes unless the request could be for the newtype itself.
    fn peek(&mut self, request: Request) -> Result<Pending<'s>, ValueError> {
        self.at.1 = request;
        let stays = matches!(request, Request::Tuple(1) | Request::TupleStruct(_, 1..));
        for _ in 0..MAX_WRAPPERS {
            let Some(top) = self.top() else { break };
            self.at.0 = top.id;
            if stays || !self.unwrap_newtype() {
                return Ok(top);
            }
        }
        Err(self.refuse("the type has more than was saved"))
    }

    /// Takes `next` off the pending parts, as read by the visitor of this name.
    fn consume(&mut self, next: Pending<'s>, visitor: &'static str) {
        self.pending.pop();
        if *next.part == Part::Irregular {
            return self.note_request();
        }
        // An array's elements share a part, and so do the levels of a recursive type. Having seen
        // the part read rightly at one place says nothing of another, unless one type reads both.
        let earlier = std::mem::replace(&mut self.findings.visitors[next.id.index()], visitor);
        if !(earlier.is_empty() || std::ptr::eq(earlier, visitor) || earlier == visitor) {
            self.note_difference();
        }
    }

    /// Adds the present request to their hash. A type's own name may change, so it is left out.
    fn note_request(&mut self) {
        let (code, len, names): (u8, usize, Names) = match self.at.1 {
            Request::Entity => (2, 0, &[]),
            Request::Option => (3, 0, &[]),
            Request::List => (4, 0, &[]),
            Request::Map => (6, 0, &[]),
            Request::Tuple(len) | Request::TupleStruct(_, len) => (7, len, &[]),
            Request::Struct(_, names) => (9, 0, names),
            Request::Enum(_, names) => (10, 0, names),
            Request::Primitive(primitive) => (16 + primitive as u8, 0, &[]),
        };
        let hash = &mut self.findings.requests;
        *hash = xxh3_64_with_seed(&[code, len as u8], *hash);
        names.iter().for_each(|name| *hash = xxh3_64_with_seed(name.as_bytes(), *hash));
    }

    /// For reading by position: puts the fields of `next` in its place, if it has any to give.
    fn flatten(&mut self, next: Pending<'s>) -> Result<bool, ValueError> {
        static NUMBER: Part = Part::Primitive(Primitive::U32);
        let is_group = next.part.field_count().is_some() || *next.part == Part::Entity;
        if !(self.rules.by_position && is_group) {
            return Ok(false);
        }
        self.note_difference();
        let fields = next.part.field_count().unwrap_or(2) as u64;
        self.plain.budget.charge(EMPTY_PART + 2 * size_of::<Pending<'_>>() as u64 * fields)?;
        self.pending.pop();
        let is_exact = next.is_exact || matches!(next.part, Part::Struct { .. } | Part::Entity);
        let children = next.part.children().rev();
        self.pending.extend(children.map(|id| Pending { id, part: &self.shape[id], is_exact }));
        if *next.part == Part::Entity {
            self.pending.extend([Pending { part: &NUMBER, is_exact, ..next }; 2]);
        }
        Ok(true)
    }

    /// Takes the next part, for a request that no tuple or struct can meet as a whole.
    fn take(&mut self, request: Request, visitor: &'static str) -> Result<Pending<'s>, ValueError> {
        loop {
            let next = self.peek(request)?;
            if !self.flatten(next)? {
                self.consume(next, visitor);
                return Ok(next);
            }
        }
    }

    /// `None` if the bytes are of the `wanted` type. Otherwise they are read here, and widened.
    fn primitive(&mut self, wanted: Primitive) -> Result<Option<Widened>, ValueError> {
        let next = self.take(Request::Primitive(wanted), "")?;
        match *next.part {
            Part::Irregular => Ok(None),
            Part::Primitive(stored) if stored == wanted => Ok(None),
            Part::Primitive(stored) if !next.is_exact && stored.size() <= wanted.size() => {
                self.note_difference();
                let stored = self.plain.scalar(stored)?;
                widen(stored, wanted).map(Some).map_err(|number| match number {
                    Some(number) => self.refuse(format!("{number} does not fit")),
                    None => self.mismatch(),
                })
            }
            _ => Err(self.mismatch()),
        }
    }

    /// The parts within an option, list or map. The second is that of a map's values.
    fn holder(
        &mut self,
        request: Request,
        visitor: &'static str,
    ) -> Result<[PartId; 2], ValueError> {
        let next = self.take(request, visitor)?;
        match (request, next.part) {
            (_, Part::Irregular) => Ok([next.id; 2]),
            (Request::Option, Part::Option(item)) => Ok([*item; 2]),
            (Request::List, Part::List(item) | Part::Set(item)) => Ok([*item; 2]),
            (Request::Map, Part::Map(key, value)) => Ok([*key, *value]),
            _ => Err(self.mismatch()),
        }
    }

    /// Steps into the next part if it is a newtype. If not, the type has gained that wrapper.
    fn unwrap_newtype(&mut self) -> bool {
        let Some(top @ Pending { part: Part::TupleStruct { fields, .. }, .. }) = self.top() else {
            return false;
        };
        let [id] = fields[..] else { return false };
        self.pending.pop();
        self.pending.push(Pending { id, part: &self.shape[id], ..top });
        true
    }

    /// For a type with no fields, which drops those of a stored struct.
    fn unit(&mut self, name: &'static str) -> Result<(), ValueError> {
        let request = Request::TupleStruct(name, 0);
        if self.rules.by_position && self.top().is_none() {
            return Ok(());
        }
        let next = self.peek(request)?;
        match next.part {
            part if part.field_count() == Some(0) || *part == Part::Irregular => {
                self.consume(next, "");
            }
            _ if self.rules.by_position => self.note_difference(),
            Part::Struct { fields, .. } => {
                self.consume(next, "");
                (0..fields.len()).try_for_each(|at| self.drop_field(next.id, fields, at))?;
            }
            _ => return Err(self.mismatch()),
        }
        Ok(())
    }

    fn drop_field(&mut self, id: PartId, fields: &[Field], at: usize) -> Result<(), ValueError> {
        self.note_difference();
        self.findings.dropped.insert((id, at));
        match self.plain.skip(self.shape, fields[at].part) {
            Err(error) if !error.is_over_limit() => {
                let name = fields[at].name.escape_debug();
                Err(self.refuse(format!("`{name}` cannot be dropped, as {error}")))
            }
            result => result.map(drop),
        }
    }

    /// Where the fields of a tuple, struct or handle come from.
    fn fields(
        &mut self,
        request: Request,
        visitor: &'static str,
    ) -> Result<Source<'s>, ValueError> {
        let Rules { by_position, drop_unmatched } = self.rules;
        if by_position && self.top().is_none() {
            return Ok(Source::Flat);
        }
        let next = self.peek(request)?;
        let source = match (request, next.part) {
            (_, Part::Irregular) => Source::Repeated(next.id),
            (Request::Struct(_, names), Part::Struct { fields, .. }) => {
                let shared = fields.iter().filter(|field| names.contains(&&*field.name));
                if fields.iter().map(|field| &field.name).eq(names) {
                    Source::InOrder(fields)
                } else if !by_position {
                    Source::ByName(fields)
                } else {
                    let shared = shared.count();
                    let fit = shared == fields.len().min(names.len()) || drop_unmatched;
                    if fit && shared > 0 { Source::ByName(fields) } else { Source::Flat }
                }
            }
            _ if by_position => Source::Flat,
            (Request::Struct(..), part) if part.field_count() == Some(0) => Source::ByName(&[]),
            (
                Request::Tuple(_) | Request::TupleStruct(..),
                Part::Tuple(fields) | Part::TupleStruct { fields, .. },
            ) => Source::Unnamed(fields),
            _ => return Err(self.mismatch()),
        };
        match (source, request, next.part) {
            // These fields may well be meant for the tuple's first element, which has their names.
            (
                Source::Flat,
                Request::Tuple(len) | Request::TupleStruct(_, len),
                Part::Struct { fields, .. },
            ) if fields.len() != len => self.note_difference(),
            (Source::Flat, ..) => {
                self.note_difference();
                self.flatten(next)?;
            }
            _ => self.consume(next, visitor),
        }
        Ok(source)
    }

    /// Takes the next part if it is a handle, as is asked for.
    fn entity(&mut self) -> Result<bool, ValueError> {
        let next = self.peek(Request::Entity)?;
        let is_entity = *next.part == Part::Entity;
        if is_entity {
            self.consume(next, "");
        }
        Ok(is_entity)
    }

    /// Reads a variant's index. Gives that, the variant's name in the type unless it goes by its
    /// index, and the part of its fields.
    fn variant(
        &mut self,
        request: Request,
        names: Names,
        visitor: &'static str,
    ) -> Result<(u32, Option<&'static str>, PartId), ValueError> {
        let next = self.take(request, visitor)?;
        let variants = match next.part {
            Part::Irregular => {
                return Ok((serde::Deserialize::deserialize(&mut self.plain)?, None, next.id));
            }
            Part::Enum { variants, .. } => variants,
            _ => return Err(self.mismatch()),
        };
        let stored = self.plain.variant(variants)?;
        let name = names.iter().copied().find(|name| *name == stored.name);
        let is_free = |name: &&str| variants.iter().all(|other| other.name != *name);
        let has_position = || names.get(stored.index as usize).is_some_and(is_free);
        if name.is_none() && !(self.rules.by_position && has_position()) {
            return Err(self.refuse(format!(
                "the variant `{0}` is gone; if it was renamed, add `#[serde(alias = \"{0}\")]`",
                stored.name.escape_debug()
            )));
        }
        Ok((stored.index, name, stored.part))
    }
}

/// `stored` as the `wanted` type, which is no narrower. An error has the number, if it is one that
/// does not fit.
fn widen(stored: Scalar<'_>, wanted: Primitive) -> Result<Widened, Option<String>> {
    use Primitive::{F32, F64, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128};
    let (is_negative, magnitude) = match (stored, wanted) {
        (Scalar::F32(float), F64) => return Ok(Widened { integer: 0, float: float.into() }),
        (Scalar::Unsigned(number), _) => (false, number),
        (Scalar::Signed(number), _) => (number < 0, number.unsigned_abs()),
        _ => return Err(None),
    };
    let (bits, used) = (8 * wanted.size() as u32, u128::BITS - magnitude.leading_zeros());
    let significant = used.saturating_sub(magnitude.trailing_zeros());
    let fits = match wanted {
        U8 | U16 | U32 | U64 | U128 => !is_negative,
        I8 | I16 | I32 | I64 | I128 => is_negative || used < bits,
        F32 => significant <= f32::MANTISSA_DIGITS,
        F64 => significant <= f64::MANTISSA_DIGITS,
        _ => return Err(None),
    };
    let integer = if is_negative { magnitude.wrapping_neg() } else { magnitude } as i128;
    match fits {
        true => Ok(Widened { integer, float: integer as f64 }),
        false => Err(Some(format!("{}{magnitude}", if is_negative { "-" } else { "" }))),
    }
}
