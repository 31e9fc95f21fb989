//! Finding a type's shape with no value in hand, from its `Deserialize`.
//!
//! Each part is found by a run of its own, which heads straight for that part and stops at the
//! first request there. So a field that would reject a made-up value hides no other field.

use std::any::type_name;
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::request::{Names, Request, identify};
use super::{Field, MAX_PARTS, Part, PartId, Primitive, Shape, Variant};

const MAX_DEPTH: usize = 64;
/// serde implements no longer tuple, so anything longer is an array of one type.
const LONGEST_TUPLE: usize = 32;

impl Shape {
    /// The shape of `T`, as far as its `Deserialize` shows it.
    ///
    /// That runs once for each part, at times on made-up values such as `1` and `""`. A part is
    /// [unknown](Part::Unknown) if it needs a self-describing format, or follows a tuple's element
    /// or a map's key that rejects such a value. A set looks like a list, and a variant with aliases
    /// goes by the first of its names in alphabetical order.
    ///
    /// # Panics
    /// If the type's `Deserialize` does.
    ///
    /// ```
    /// use shoal_persist::shape::Shape;
    ///
    /// #[derive(serde::Deserialize)]
    /// enum Plan {
    ///     Rest,
    ///     Then { wait: f32, next: Box<Plan> },
    /// }
    /// assert_eq!(Shape::of::<Plan>().to_string(), "Plan { Rest | Then { wait: f32, next: Plan } }");
    /// ```
    pub fn of<T: DeserializeOwned>() -> Self {
        let mut search = Search {
            run: |tracer| T::deserialize(tracer).err(),
            shape: Self { parts: Vec::new(), aliases: Vec::new() },
            path: Vec::new(),
            found: HashMap::new(),
        };
        search.part(None);
        search.shape
    }
}

/// A step from a part to one within it.
#[derive(Clone, Copy)]
enum Step {
    /// An element of a tuple; 0 for the inside of an option or list; 0 or 1 for a key or its value.
    Element(usize),
    /// A field or a variant.
    Named(&'static str),
    /// Gives a struct this field twice, so that the complaint tells the field's own name.
    Repeated(&'static str),
}

/// Why a run ended.
#[derive(Debug, thiserror::Error)]
#[error("the trace stops here")]
enum Stop {
    /// It reached its goal, where the visitor of this type name made this request.
    Reached(Request, &'static str),
    Repeated(&'static str),
    Failed,
}

impl de::Error for Stop {
    fn custom<T: Display>(_: T) -> Self {
        Self::Failed
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::Repeated(name)
    }
}

struct Search {
    run: fn(Tracer<'_>) -> Option<Stop>,
    shape: Shape,
    path: Vec<Step>,
    /// Each type is traced once, which also ends recursion.
    found: HashMap<(Request, &'static str), PartId>,
}

impl Search {
    /// How a run to the end of the path stops, and the position of the last name on the way.
    fn probe(&self) -> (Option<Stop>, Option<usize>) {
        let position = Cell::new(None);
        let stop = (self.run)(Tracer { goal: Some(&self.path), depth: 0, position: &position });
        (stop, position.get())
    }

    fn at<R>(&mut self, step: Step, action: impl FnOnce(&mut Self) -> R) -> R {
        self.path.push(step);
        let result = action(self);
        self.path.pop();
        result
    }

    fn element(&mut self, index: usize) -> PartId {
        self.at(Step::Element(index), |search| search.part(None))
    }

    fn elements(&mut self, len: usize) -> Vec<PartId> {
        if len > LONGEST_TUPLE {
            return vec![self.element(0); len];
        }
        (0..len).map(|index| self.element(index)).collect()
    }

    /// One name for each field or variant: an alias is only noted.
    fn distinct(&mut self, id: PartId, names: Names) -> Vec<&'static str> {
        let position = |&name| (name, self.at(Step::Named(name), |search| search.probe().1));
        let names: Vec<_> = names.iter().map(position).collect();
        let mut distinct = Vec::new();
        for same in names.chunk_by(|(_, one), (_, other)| one.is_some() && one == other) {
            let aliases = same.iter().filter(|_| same.len() > 1);
            self.shape.aliases.extend(aliases.map(|(name, _)| (id, *name, distinct.len())));
            distinct.push(same[0].0);
        }
        distinct
    }

    /// Adds the part at the end of the path, which may be the fields of `variant`.
    fn part(&mut self, variant: Option<&str>) -> PartId {
        let in_bounds = self.path.len() < MAX_DEPTH && self.shape.parts.len() < MAX_PARTS;
        let Some(Stop::Reached(request, visitor)) = self.probe().0.filter(|_| in_bounds) else {
            return self.shape.push(Part::Unknown);
        };
        // A length like this one stands for "as many as there are".
        if matches!(request, Request::Tuple(len) | Request::TupleStruct(_, len) if len >= 1 << 28) {
            return self.shape.push(Part::Irregular);
        }
        if let (None, Some(&id)) = (variant, self.found.get(&(request, visitor))) {
            return id;
        }
        let id = self.shape.push(Part::Unknown);
        self.found.extend(variant.is_none().then_some(((request, visitor), id)));
        let named = |name| variant.unwrap_or(name).to_owned();
        self.shape.parts[id.index()] = match request {
            Request::Primitive(primitive) => Part::Primitive(primitive),
            Request::Entity => Part::Entity,
            Request::Option => Part::Option(self.element(0)),
            Request::List => Part::List(self.element(0)),
            Request::Map => Part::Map(self.element(0), self.element(1)),
            Request::Tuple(len) => Part::Tuple(self.elements(len)),
            Request::TupleStruct(name, len) => {
                Part::TupleStruct { name: named(name), fields: self.elements(len) }
            }
            Request::Struct(name, fields) => {
                let fields = self.distinct(id, fields).into_iter().map(|name| self.field(name));
                Part::Struct { name: named(name), fields: fields.collect() }
            }
            Request::Enum(name, variants) => {
                let variants =
                    self.distinct(id, variants).into_iter().zip(0..).map(|(name, index)| {
                        let part = self.at(Step::Named(name), |search| search.part(Some(name)));
                        Variant { index, name: name.into(), part }
                    });
                Part::Enum { name: named(name), variants: variants.collect() }
            }
        };
        id
    }

    fn field(&mut self, name: &'static str) -> Field {
        let own_name = match self.at(Step::Repeated(name), |search| search.probe().0) {
            Some(Stop::Repeated(own_name)) => own_name,
            _ => name,
        };
        Field {
            name: own_name.into(),
            part: self.at(Step::Named(name), |search| search.part(None)),
        }
    }
}

#[derive(Clone, Copy)]
struct Tracer<'a> {
    /// The rest of the path. Off the path it is `None`, and the tracer makes up the simplest value.
    goal: Option<&'a [Step]>,
    depth: usize,
    position: &'a Cell<Option<usize>>,
}

impl<'a> Tracer<'a> {
    /// Stops if this is the goal. Otherwise gives what is within, of which there are `len` off the path.
    fn enter<V>(self, request: Request, len: usize) -> Result<Within<'a>, Stop> {
        let (step, rest) = match self.goal {
            Some([]) => return Err(Stop::Reached(request, type_name::<V>())),
            Some([step, rest @ ..]) => (Some(*step), Some(rest)),
            None if self.depth > 2 * MAX_DEPTH => return Err(Stop::Failed),
            None => (None, None),
        };
        let inner = Self { goal: rest, depth: self.depth + 1, ..self };
        Ok(Within { inner, step, next: 0, len: if step.is_some() { usize::MAX } else { len } })
    }
}

macro_rules! samples {
    ($($method:ident $visit:ident $primitive:ident $sample:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            self.enter::<()>(Request::Primitive(Primitive::$primitive), 0)?;
            visitor.$visit($sample)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Tracer<'_> {
    type Error = Stop;

    samples! {
        deserialize_bool visit_bool Bool false; deserialize_char visit_char Char 'a';
        deserialize_u8 visit_u8 U8 1; deserialize_u16 visit_u16 U16 1; deserialize_u32 visit_u32 U32 1;
        deserialize_i8 visit_i8 I8 1; deserialize_i16 visit_i16 I16 1; deserialize_i32 visit_i32 I32 1;
        deserialize_u64 visit_u64 U64 1; deserialize_u128 visit_u128 U128 1;
        deserialize_i64 visit_i64 I64 1; deserialize_i128 visit_i128 I128 1;
        deserialize_f32 visit_f32 F32 1.0; deserialize_f64 visit_f64 F64 1.0;
        deserialize_str visit_borrowed_str String ""; deserialize_string visit_borrowed_str String "";
        deserialize_bytes visit_borrowed_bytes Bytes b"";
        deserialize_byte_buf visit_borrowed_bytes Bytes b"";
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        Err(Stop::Failed)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let within = self.enter::<V>(Request::Option, 0)?;
        if within.step.is_some() { visitor.visit_some(within.inner) } else { visitor.visit_none() }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.enter::<V>(Request::Tuple(0), 0).and_then(|_| visitor.visit_unit())
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.enter::<V>(Request::TupleStruct(name, 0), 0).and_then(|_| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self.enter::<V>(Request::TupleStruct(name, 1), 1)?.inner)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter::<V>(Request::List, 0)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_map(self.enter::<V>(Request::Map, 0)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter::<V>(Request::Tuple(len), len)?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.enter::<V>(Request::tuple_struct(name, len), len)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let within = self.enter::<V>(Request::Struct(name, fields), fields.len())?;
        if within.step.is_some() { visitor.visit_map(within) } else { visitor.visit_seq(within) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let within = self.enter::<V>(Request::Enum(name, variants), 0)?;
        let step = within.step.or(variants.first().copied().map(Step::Named));
        visitor.visit_enum(Within { step, ..within })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The elements, entries, fields or variant within a part.
struct Within<'a> {
    inner: Tracer<'a>,
    step: Option<Step>,
    next: usize,
    len: usize,
}

impl<'a> Within<'a> {
    fn next(&mut self) -> Result<Option<Tracer<'a>>, Stop> {
        let index = self.next;
        self.next += 1;
        let is_on_path = match self.step {
            Some(Step::Element(goal)) if index <= goal => index == goal,
            Some(Step::Named(_)) if index == 0 => true,
            Some(Step::Repeated(_)) if index == 0 => false,
            Some(_) => return Err(Stop::Failed),
            None => false,
        };
        let goal = self.inner.goal.filter(|_| is_on_path);
        Ok((index < self.len).then_some(Tracer { goal, ..self.inner }))
    }

    fn name<'de, S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Stop> {
        let Some(Step::Named(name) | Step::Repeated(name)) = self.step else {
            return Err(Stop::Failed);
        };
        let (identifier, position) = identify(seed, name)?;
        if self.inner.goal.is_some() {
            self.inner.position.set(position);
        }
        Ok(identifier)
    }
}

impl<'de> de::SeqAccess<'de> for Within<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        self.next()?.map(|tracer| seed.deserialize(tracer)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Within<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        match self.step {
            Some(Step::Named(_) | Step::Repeated(_)) => self.name(seed).map(Some),
            _ => de::SeqAccess::next_element_seed(self, seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.next()?.ok_or(Stop::Failed)?)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Within<'a> {
    type Error = Stop;
    type Variant = Tracer<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Tracer<'a>), Stop> {
        Ok((self.name(seed)?, self.inner))
    }
}

impl<'de> de::VariantAccess<'de> for Tracer<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        self.enter::<()>(Request::TupleStruct("", 0), 0).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.enter::<()>(Request::TupleStruct("", 1), 1)?.inner)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_tuple_struct(self, "", len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
