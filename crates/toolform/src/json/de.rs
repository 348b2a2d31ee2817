//! Reads a Rust type from the arena tree, by serde_json's conventions.

use std::marker::PhantomData;
use std::slice;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{
    self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::{Json, Member, Number, RESERVED_KEY_PREFIX};

/// Reads a [`Json`], and reports what goes wrong as an `E`.
pub(crate) struct JsonDeserializer<'de, E>(Json<'de>, PhantomData<E>);

impl<'de> Json<'de> {
    pub(crate) fn deserializer<E>(self) -> JsonDeserializer<'de, E> {
        JsonDeserializer(self, PhantomData)
    }
}

/// The children of a container that a visitor has not read yet. A visitor gets this by value, since
/// serde's forwarding through `&mut` would cost a call for each child.
struct Unread<'r, 'de, T, E> {
    children: &'r mut slice::Iter<'de, T>,
    /// That of the key which was read last.
    value: &'de Json<'de>,
    error: PhantomData<E>,
}

/// Has `visit` read the `children`, and fails if it leaves any.
#[inline(never)]
fn read_all<'de, T, V, E: de::Error>(
    children: &'de [T],
    visit: impl FnOnce(Unread<'_, 'de, T, E>) -> Result<V, E>,
) -> Result<V, E> {
    let mut rest = children.iter();
    let value = visit(Unread { children: &mut rest, value: &Json::Null, error: PhantomData })?;
    match rest.len() {
        0 => Ok(value),
        _ => Err(E::invalid_length(children.len(), &"fewer")),
    }
}

impl<'de, E: de::Error> SeqAccess<'de> for Unread<'_, 'de, Json<'de>, E> {
    type Error = E;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, E> {
        let Some(item) = self.children.next() else { return Ok(None) };
        seed.deserialize(item.deserializer()).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.children.len())
    }
}

impl<'de, E: de::Error> MapAccess<'de> for Unread<'_, 'de, Member<'de>, E> {
    type Error = E;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, E> {
        let Some((key, value)) = self.children.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(MapKey(key, PhantomData)).map(Some)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, E> {
        seed.deserialize(self.value.deserializer())
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.children.len())
    }
}

impl<'de, E: de::Error> Deserializer<'de> for JsonDeserializer<'de, E> {
    type Error = E;

    // Only a container costs a call.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
            Json::Array(items) => read_all(items, |items| visitor.visit_seq(items)),
            Json::Object(object) => {
                read_all(object.members(), |members| visitor.visit_map(members))
            }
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
                read_all(object.members(), |one| {
                    visitor.visit_enum(MapAccessDeserializer::new(one))
                })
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
