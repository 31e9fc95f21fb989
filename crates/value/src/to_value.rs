//! The serializer that makes a `Value` of a Rust value, or of just the part that a path leads to.

use std::any::type_name;
use std::borrow::Cow;

use serde::ser::{self, Serialize};
use shoal_ids::Entity;

use crate::{ENTITY, MAX_DEPTH, Path, Step, Value, ValueError};

/// `None` if the path leads nowhere.
type Outcome = Result<Option<Value>, ValueError>;

impl Value {
    /// The value of `value`.
    ///
    /// # Errors
    /// If its `Serialize` fails, or it nests more than 256 levels deep.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, ValueError> {
        Picker { steps: &[], depth: 0 }.whole(value)
    }

    /// What lies at `path` within `value`, if anything does. The other parts are passed over, so
    /// reading a number allocates nothing.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    #[inline]
    pub fn of_part<T: Serialize + ?Sized>(
        value: &T,
        path: &Path,
    ) -> Result<Option<Self>, ValueError> {
        value.serialize(Picker { steps: path.steps(), depth: 0 })
    }
}

#[derive(Clone, Copy)]
struct Picker<'p> {
    /// The rest of the way. With none left, the whole value is wanted.
    steps: &'p [Step],
    depth: u32,
}

impl<'p> Picker<'p> {
    #[inline]
    fn descend<T: Serialize + ?Sized>(self, steps: &'p [Step], value: &T) -> Outcome {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        value.serialize(Self { steps, depth: self.depth + 1 })
    }

    fn whole<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, ValueError> {
        Ok(self.descend(&[], value)?.expect("the empty path leads to the value itself"))
    }

    #[inline]
    fn leaf(self, value: impl Into<Value>) -> Outcome {
        Ok(self.steps.is_empty().then(|| value.into()))
    }

    /// Follows the path within a value that had to be made whole first.
    fn pick(self, whole: Value) -> Outcome {
        Ok(if self.steps.is_empty() { Some(whole) } else { whole.follow(self.steps).ok().cloned() })
    }

    #[inline]
    fn compound<T>(mut self, variant: Option<&'static str>, len: usize) -> Compound<'p, T> {
        let wanted = match (self.steps, variant) {
            ([], _) => Wanted::Whole,
            ([step, ..], Some(name)) if !step.is_named(name) => Wanted::Nothing,
            ([_], Some(_)) => Wanted::Content,
            ([_, step, rest @ ..], Some(_)) | ([step, rest @ ..], None) => {
                self.steps = rest;
                Wanted::Part(step)
            }
        };
        let is_kept = matches!(wanted, Wanted::Whole | Wanted::Content);
        let items = Vec::with_capacity(if is_kept { len.min(4096) } else { 0 });
        Compound { picker: self, wanted, variant, items, count: 0, key: None, found: None }
    }
}

#[derive(Clone, Copy)]
enum Wanted<'p> {
    Whole,
    /// All of a variant's fields, without the variant around them.
    Content,
    Part(&'p Step),
    /// The path goes through another variant.
    Nothing,
}

/// The items, entries or fields of one value.
struct Compound<'p, T> {
    picker: Picker<'p>,
    wanted: Wanted<'p>,
    variant: Option<&'static str>,
    items: Vec<T>,
    count: usize,
    /// A map's key, until its value comes.
    key: Option<Value>,
    found: Option<Value>,
}

impl<T> Compound<'_, T> {
    #[inline]
    fn add<V: Serialize + ?Sized>(
        &mut self,
        value: &V,
        is_at: impl FnOnce(&Step) -> bool,
        item: impl FnOnce(Value) -> T,
    ) -> Result<(), ValueError> {
        match self.wanted {
            Wanted::Whole | Wanted::Content => self.items.push(item(self.picker.whole(value)?)),
            Wanted::Part(step) if is_at(step) => {
                self.found = self.picker.descend(self.picker.steps, value)?;
            }
            Wanted::Part(_) | Wanted::Nothing => {}
        }
        Ok(())
    }

    #[inline]
    fn finish(self, wrap: fn(Vec<T>) -> Value) -> Outcome {
        Ok(match (self.wanted, self.variant) {
            (Wanted::Whole, Some(name)) => {
                Some(Value::Variant(name.into(), wrap(self.items).into()))
            }
            (Wanted::Whole | Wanted::Content, _) => Some(wrap(self.items)),
            _ => self.found,
        })
    }
}

/// The fields of a tuple struct, which is how an entity shows itself.
enum TupleStruct<'p> {
    Entity(Picker<'p>, u64),
    Other(Compound<'p, Value>),
}

/// Whether `I`, which a type hands to `collect_seq` or `collect_map`, has an order that means
/// nothing. serde has no other sign of that.
fn is_hashed<I>() -> bool {
    let name = type_name::<I>();
    name.starts_with("&std::collections::hash::") || name.starts_with("&hashbrown::")
}

macro_rules! leaves {
    ($($method:ident $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Outcome {
            self.leaf(value)
        }
    )*};
}

type Started<T> = Result<T, ValueError>;
type Field = (Cow<'static, str>, Value);

impl<'p> ser::Serializer for Picker<'p> {
    type Ok = Option<Value>;
    type Error = ValueError;
    type SerializeSeq = Compound<'p, Value>;
    type SerializeTuple = Compound<'p, Value>;
    type SerializeTupleStruct = TupleStruct<'p>;
    type SerializeTupleVariant = Compound<'p, Value>;
    type SerializeMap = Compound<'p, (Value, Value)>;
    type SerializeStruct = Compound<'p, Field>;
    type SerializeStructVariant = Compound<'p, Field>;

    leaves!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    leaves!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    leaves!(serialize_u128 u128, serialize_i128 i128, serialize_f32 f32, serialize_f64 f64);
    leaves!(serialize_bool bool, serialize_char char, serialize_str &str);

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Outcome {
        self.leaf(Value::Option(None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        let inner = self.descend(self.steps, value)?;
        Ok(if self.steps.is_empty() { Some(inner.into()) } else { inner })
    }

    fn serialize_unit(self) -> Outcome {
        self.leaf(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        self.leaf(())
    }

    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
    ) -> Outcome {
        self.serialize_newtype_variant(name, index, variant, &())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Outcome {
        self.descend(self.steps, value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome {
        match self.steps {
            [] => Ok(Some(Value::Variant(variant.into(), self.whole(value)?.into()))),
            [step, rest @ ..] if step.is_named(variant) => self.descend(rest, value),
            _ => Ok(None),
        }
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Started<Self::SerializeSeq> {
        Ok(self.compound(None, len.unwrap_or(0)))
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Started<Self::SerializeTuple> {
        Ok(self.compound(None, len))
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, len: usize) -> Started<TupleStruct<'p>> {
        Ok(match name {
            ENTITY => TupleStruct::Entity(self, 0),
            _ => TupleStruct::Other(self.compound(None, len)),
        })
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Started<Self::SerializeTupleVariant> {
        Ok(self.compound(Some(variant), len))
    }

    fn serialize_map(self, len: Option<usize>) -> Started<Self::SerializeMap> {
        Ok(self.compound(None, len.unwrap_or(0)))
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, len: usize) -> Started<Self::SerializeStruct> {
        Ok(self.compound(None, len))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Started<Self::SerializeStructVariant> {
        Ok(self.compound(Some(variant), len))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Outcome {
        let mut items = items.into_iter();
        if is_hashed::<I>() {
            let mut items = items.map(|item| self.whole(&item)).collect::<Result<Vec<_>, _>>()?;
            items.sort_by(Value::total_cmp);
            return self.pick(Value::List(items));
        }
        let mut list = self.compound(None, items.size_hint().0);
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))?;
        list.finish(Value::List)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Outcome {
        let mut entries = entries.into_iter();
        let mut map = self.serialize_map(Some(entries.size_hint().0))?;
        entries.try_for_each(|it| ser::SerializeMap::serialize_entry(&mut map, &it.0, &it.1))?;
        if is_hashed::<I>() {
            map.items.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        map.finish(Value::Map)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! lists {
    ($($trait:ident $method:ident),*) => {$(
        impl ser::$trait for Compound<'_, Value> {
            type Ok = Option<Value>;
            type Error = ValueError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
                let index = self.count;
                self.count += 1;
                self.add(value, |step| step.index() == Some(index), |item| item)
            }

            #[inline]
            fn end(self) -> Outcome {
                self.finish(Value::List)
            }
        }
    )*};
}
lists!(SerializeSeq serialize_element, SerializeTuple serialize_element, SerializeTupleVariant serialize_field);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Compound<'_, Field> {
            type Ok = Option<Value>;
            type Error = ValueError;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), ValueError> {
                self.add(value, |step| step.is_named(name), |item| (name.into(), item))
            }

            #[inline]
            fn end(self) -> Outcome {
                self.finish(Value::Struct)
            }
        }
    )*};
}
structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Compound<'_, (Value, Value)> {
    type Ok = Option<Value>;
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        self.picker.whole(key).map(|key| self.key = Some(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        let key = self.key.take().ok_or_else(|| ValueError::new("a map's value has no key"))?;
        let is_wanted = matches!(self.wanted, Wanted::Part(step) if key.is_key_of(step));
        self.add(value, |_| is_wanted, |item| (key, item))
    }

    fn end(self) -> Outcome {
        self.finish(Value::Map)
    }
}

impl ser::SerializeTupleStruct for TupleStruct<'_> {
    type Ok = Option<Value>;
    type Error = ValueError;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        match self {
            // The index comes first, and ends in the low half.
            Self::Entity(picker, bits) => picker.whole(value).map(|half| {
                *bits =
                    *bits >> 32 | if let Value::Int(half) = half { (half as u64) << 32 } else { 0 };
            }),
            Self::Other(fields) => ser::SerializeTuple::serialize_element(fields, value),
        }
    }

    #[inline]
    fn end(self) -> Outcome {
        match self {
            Self::Entity(picker, bits) => picker
                .leaf(Entity::from_bits(bits).ok_or_else(|| ValueError::new("not an entity"))?),
            Self::Other(fields) => fields.finish(Value::List),
        }
    }
}
