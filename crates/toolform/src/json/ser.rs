//! Turns a Rust value into JSON without the losses that serde_json allows itself.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Value};

use super::TooDeep;
use crate::util::limits;
use crate::util::scratch::with_arena;

/// Like `serde_json::to_value`, but a float that is not finite is an error rather than null, and a
/// `Result` at the top is opened rather than written as `{"Ok": ...}`.
pub(crate) fn serialize(value: &impl Serialize) -> Result<Result<Value, Value>, Error> {
    let is_result = value.serialize(Inspector { levels: limits::NESTING })?;
    // By way of text, since `to_value` turns `0.1_f32` into 0.10000000149011612, and keeps only the
    // last of two members with one key.
    let text = serde_json::to_string(value)?;
    with_arena(|arena| {
        let value = super::parse(&text, arena).map_err(Error::custom)?.value;
        Ok(match (value.get("Ok"), value.get("Err")) {
            (_, Some(error)) if is_result => Err(error.to_value()),
            (Some(inner), _) if is_result => Ok(inner.to_value()),
            _ => Ok(value.to_value()),
        })
    })
}

/// Refuses a message that is too deep to serialize safely. Its envelope does not count against the
/// values inside, which are held to the limit one by one.
pub(crate) fn check_message(message: &(impl Serialize + ?Sized)) -> Result<(), Error> {
    message.serialize(Inspector { levels: 2 * limits::NESTING }).map(drop)
}

/// Writes nothing. It returns whether the value is a `Result`.
#[derive(Clone, Copy)]
struct Inspector {
    /// How much deeper the value may go.
    levels: usize,
}

impl Inspector {
    fn inspect<T: Serialize + ?Sized>(self, inner: &T) -> Result<(), Error> {
        let levels = self.levels.checked_sub(1).ok_or_else(|| Error::custom(TooDeep))?;
        inner.serialize(Self { levels }).map(drop)
    }
}

macro_rules! pass {
    ($($method:ident($($argument:ty),*) -> bool;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<bool, Error> {
            Ok(false)
        }
    )*};
    ($($method:ident($($argument:ty),*) -> Self;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

impl Serializer for Inspector {
    type Ok = bool;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    pass! {
        serialize_bool(bool) -> bool;
        serialize_i8(i8) -> bool;
        serialize_i16(i16) -> bool;
        serialize_i32(i32) -> bool;
        serialize_i64(i64) -> bool;
        serialize_u8(u8) -> bool;
        serialize_u16(u16) -> bool;
        serialize_u32(u32) -> bool;
        serialize_u64(u64) -> bool;
        serialize_char(char) -> bool;
        serialize_str(&str) -> bool;
        serialize_bytes(&[u8]) -> bool;
        serialize_none() -> bool;
        serialize_unit() -> bool;
        serialize_unit_struct(&'static str) -> bool;
        serialize_unit_variant(&'static str, u32, &'static str) -> bool;
    }

    pass! {
        serialize_seq(Option<usize>) -> Self;
        serialize_tuple(usize) -> Self;
        serialize_tuple_struct(&'static str, usize) -> Self;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self;
        serialize_map(Option<usize>) -> Self;
        serialize_struct(&'static str, usize) -> Self;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self;
    }

    fn serialize_i128(self, number: i128) -> Result<bool, Error> {
        match serde_json::Number::from_i128(number) {
            Some(_) => Ok(false),
            None => Err(Error::custom("it holds an integer past 64 bits")),
        }
    }

    fn serialize_u128(self, number: u128) -> Result<bool, Error> {
        self.serialize_i128(number.try_into().unwrap_or(i128::MAX))
    }

    fn serialize_f32(self, number: f32) -> Result<bool, Error> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<bool, Error> {
        if number.is_finite() {
            Ok(false)
        } else {
            Err(Error::custom("it holds a number that is not finite"))
        }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<bool, Error> {
        inner.serialize(self).map(|_| false)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        inner: &T,
    ) -> Result<bool, Error> {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        _: &'static str,
        inner: &T,
    ) -> Result<bool, Error> {
        self.inspect(inner).map(|()| name == "Result")
    }
}

macro_rules! inspect_parts {
    ($($compound:ident { $($method:ident($($key:ty)?))+ })*) => {$(
        impl ser::$compound for Inspector {
            type Ok = bool;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? part: &T) -> Result<(), Error> {
                self.inspect(part)
            })+

            fn end(self) -> Result<bool, Error> {
                Ok(false)
            }
        }
    )*};
}

inspect_parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
