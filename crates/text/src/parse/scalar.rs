//! Numbers, booleans and text.

use std::fmt::{self, Display};

use serde::de::{Error, Visitor};
use shoal_reflect::shape::Primitive;
use shoal_value::Value;

/// Takes whatever scalar the text has, if that fits the primitive.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub(super) primitive: Primitive,
    /// JSON has only text for keys.
    pub(super) is_key: bool,
}

impl Scalar {
    #[cold]
    fn refuse<E: Error>(self, found: impl Display) -> Result<Value, E> {
        Err(E::custom(format_args!("expected {}, found {found}", self.primitive)))
    }

    #[inline]
    fn integer<E: Error>(self, number: i128) -> Result<Value, E> {
        use Primitive::*;
        let bits = match self.primitive {
            F32 | F64 => return self.visit_f64(number as f64),
            U8 | I8 => 8,
            U16 | I16 => 16,
            U32 | I32 => 32,
            U64 | I64 => 64,
            U128 | I128 => 128,
            _ => return self.refuse(number),
        };
        let fits = match self.primitive {
            I8 | I16 | I32 | I64 | I128 => matches!(number >> (bits - 1), 0 | -1),
            _ => number >> bits.min(127) == 0,
        };
        if fits { Ok(Value::Int(number)) } else { self.refuse(number) }
    }
}

impl Visitor<'_> for Scalar {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.primitive.fmt(f)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        if self.primitive == Primitive::Bool { Ok(value.into()) } else { self.refuse(value) }
    }

    #[inline]
    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        self.integer(number.into())
    }

    #[inline]
    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        self.integer(number.into())
    }

    fn visit_i128<E: Error>(self, number: i128) -> Result<Value, E> {
        self.integer(number)
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Value, E> {
        match number.try_into() {
            Ok(signed) => self.integer(signed),
            Err(_) if self.primitive == Primitive::U128 => Ok(number.into()),
            Err(_) => self.refuse(number),
        }
    }

    #[inline]
    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        match self.primitive {
            Primitive::F64 => Ok(number.into()),
            // A cast need not keep the sign of a NaN.
            Primitive::F32 if number.is_nan() => {
                Ok(f32::NAN.copysign(1f64.copysign(number) as f32).into())
            }
            Primitive::F32 if (number as f32).is_finite() == number.is_finite() => {
                Ok((number as f32).into())
            }
            // Past this, a float may have been rounded on the way.
            _ if number.fract() == 0.0 && number.abs() < 9e15 => self.integer(number as i128),
            _ => self.refuse(format_args!("{number:?}")),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        use Primitive::*;
        let is_wide = matches!(self.primitive, U64 | I64 | U128 | I128);
        match self.primitive {
            String => Ok(text.into()),
            Char if text.chars().count() == 1 => Ok(text.into()),
            Bool if self.is_key
                && let Ok(value) = text.parse() =>
            {
                self.visit_bool(value)
            }
            F32 | F64
                if let Ok(number) = text.parse::<f64>()
                    && (self.is_key || !number.is_finite()) =>
            {
                self.visit_f64(number)
            }
            _ if (is_wide || self.is_key)
                && let Ok(number) = text.parse() =>
            {
                self.visit_i128(number)
            }
            U128 if let Ok(number) = text.parse() => self.visit_u128(number),
            _ => self.refuse(format_args!("{:?}", &text[..text.floor_char_boundary(40)])),
        }
    }

    /// RON gives this for a bare word too.
    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        self.refuse("something else")
    }
}
