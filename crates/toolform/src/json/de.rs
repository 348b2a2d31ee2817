//! Reads a Rust type from the arena tree, by serde_json's conventions.

use std::marker::PhantomData;
use std::slice;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::{Json, Member, Number, Object, RESERVED_KEY_PREFIX};

/// Reads a [`Json`], and reports what goes wrong as an `E`.
pub(crate) struct JsonDeserializer<'de, E>(Json<'de>, PhantomData<E>);

impl<'de> Json<'de> {
    pub(crate) fn deserializer<E>(self) -> JsonDeserializer<'de, E> {
        JsonDeserializer(self, PhantomData)
    }
}

/// An object's members. serde's own `MapDeserializer` would copy each one twice.
struct Entries<'de, E> {
    members: slice::Iter<'de, Member<'de>>,
    /// That of the key which was read last.
    value: &'de Json<'de>,
    error: PhantomData<E>,
}

fn entries<E>(object: Object<'_>) -> Entries<'_, E> {
    Entries { members: object.members().iter(), value: &Json::Null, error: PhantomData }
}

impl<'de, E: de::Error> Entries<'de, E> {
    #[inline]
    fn visit<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, E> {
        let all = self.members.len();
        let value = visitor.visit_map(&mut self)?;
        match self.members.len() {
            0 => Ok(value),
            _ => Err(E::invalid_length(all, &"fewer members")),
        }
    }
}

impl<'de, E: de::Error> MapAccess<'de> for Entries<'de, E> {
    type Error = E;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, E> {
        let Some((key, value)) = self.members.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(MapKey(key, PhantomData)).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, E> {
        seed.deserialize(self.value.deserializer())
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.members.len())
    }
}

impl<'de, E: de::Error> Deserializer<'de> for JsonDeserializer<'de, E> {
    type Error = E;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::False => visitor.visit_bool(false),
            Json::True => visitor.visit_bool(true),
            Json::Number(Number::Unsigned(number)) => visitor.visit_u64(number),
            Json::Number(Number::Negative(number)) => visitor.visit_i64(number),
            Json::Number(Number::Float(number) | Number::Rounded(number)) => {
                visitor.visit_f64(number)
            }
            Json::String(text) => visitor.visit_borrowed_str(text),
            Json::Array(items) => {
                SeqDeserializer::new(items.iter().copied()).deserialize_any(visitor)
            }
            Json::Object(object) => entries(object).visit(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            // serde would make it infinite.
            Json::Number(Number::Float(number) | Number::Rounded(number))
                if !(number as f32).is_finite() =>
            {
                Err(de::Error::invalid_value(de::Unexpected::Float(number), &visitor))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Json::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        // serde_json's `RawValue` asks for its text under a name that only serde_json can answer.
        if name.starts_with("$serde_json") {
            return self.0.to_value().deserialize_newtype_struct(name, visitor).map_err(E::custom);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, E> {
        match self.0 {
            Json::String(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Json::Object(object) if object.members().len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(object)))
            }
            _ => Err(de::Error::custom("expected a string or an object with one key")),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de, E: de::Error> IntoDeserializer<'de, E> for Json<'de> {
    type Deserializer = JsonDeserializer<'de, E>;

    fn into_deserializer(self) -> Self::Deserializer {
        self.deserializer()
    }
}

/// A key, which stands for a number or a boolean where the map's type asks for one.
struct MapKey<'de, E>(&'de str, PhantomData<E>);

macro_rules! parse_key {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
            let mut text = serde_json::Deserializer::from_str(self.0);
            let key = text.$method(visitor).map_err(E::custom)?;
            text.end().map(|()| key).map_err(E::custom)
        }
    )*};
}

impl<'de, E: de::Error> Deserializer<'de> for MapKey<'de, E> {
    type Error = E;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        // The type may be a `serde_json::Value`, which would read the object as the text under this key.
        if self.0.starts_with(RESERVED_KEY_PREFIX) {
            return Err(de::Error::custom(format_args!(
                "a key may not begin with `{RESERVED_KEY_PREFIX}`"
            )));
        }
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, E> {
        Json::String(self.0).deserializer().deserialize_enum(name, variants, visitor)
    }

    parse_key! {
        deserialize_bool deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}

impl<'de, E: de::Error> IntoDeserializer<'de, E> for MapKey<'de, E> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
