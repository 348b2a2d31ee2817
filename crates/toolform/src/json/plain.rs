//! Reads a [`Value`] in which every key is data.
//!
//! serde_json passes raw text and exact numbers through serde as objects with one reserved key. Its
//! own `Value` takes any object that begins with such a key for one of those, and so replaces it
//! with whatever the key's string spells.

use std::fmt;
use std::sync::LazyLock;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

/// How the keys begin that serde_json reserves. Its `Value` replaces an object that opens with one,
/// and its `RawValue` refuses to hold such an object. To toolform, they are keys like any other.
pub const RESERVED_KEY_PREFIX: &str = "$serde_json::private::";

pub(crate) const RESERVED_KEY: &str =
    "an object opens with the key `$serde_json::private::RawValue`, which the JSON parser reserves";

/// serde_json's message, in plain words where it is about a [reserved key](RESERVED_KEY_PREFIX).
pub fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    if message.starts_with("unsupported nesting of RawValue") {
        RESERVED_KEY.to_owned()
    } else {
        message
    }
}

/// Refuses text that is not JSON, or that a `RawValue` could not hold.
pub(crate) fn check_syntax(json: &str) -> serde_json::Result<()> {
    // A `RawValue` scans its text a second time for the key, any letter of which may be escaped.
    let has = |text: &str| memchr::memmem::find(json.as_bytes(), text.as_bytes()).is_some();
    if has(RESERVED_KEY_PREFIX) || has(r"\u00") {
        serde_json::from_str::<&RawValue>(json).map(drop)
    } else {
        serde_json::from_str::<de::IgnoredAny>(json).map(drop)
    }
}

const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Another crate in the build can turn on `arbitrary_precision`, and numbers then come under the key.
static NUMBERS_ARE_OBJECTS: LazyLock<bool> =
    LazyLock::new(|| Value::deserialize(json!({NUMBER_KEY: "1"})).is_ok_and(|n| n.is_number()));

/// Deserialize this wherever a [`Value`] comes from outside.
#[derive(Debug, Default)]
pub(crate) struct Plain(pub(crate) Value);

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        plain(deserializer).map(Self)
    }
}

/// The same as [`Plain`], for `deserialize_with`.
pub(crate) fn plain<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    deserializer.deserialize_any(PlainVisitor)
}

/// Deserializes an optional field for which null is a value, not an absence.
pub(crate) fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Value>, D::Error> {
    plain(deserializer).map(Some)
}

struct PlainVisitor;

macro_rules! scalars {
    ($($method:ident($scalar:ty))*) => {$(
        fn $method<E: de::Error>(self, scalar: $scalar) -> Result<Value, E> {
            Value::deserialize(de::IntoDeserializer::into_deserializer(scalar))
        }
    )*};
}

impl<'de> Visitor<'de> for PlainVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    scalars! {
        visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128)
        visit_f64(f64) visit_str(&str) visit_string(String)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        plain(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Plain(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((key, Plain(value))) = access.next_entry::<String, _>()? {
            members.insert(key, value);
        }
        if members.len() == 1
            && let Some(Value::String(digits)) = members.get(NUMBER_KEY)
            && *NUMBERS_ARE_OBJECTS
        {
            return digits.parse().map(Value::Number).map_err(de::Error::custom);
        }
        Ok(members.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_raw_key_is_refused_in_any_spelling() {
        assert!(check_syntax(r#"[{"$serde_json::private::RawValue": 1}]"#).is_err());
        assert!(check_syntax(r#"[{"\u0024serde_json::private::RawValue": 1}]"#).is_err());
        assert!(check_syntax(r#"["$serde_json::private::RawValue"]"#).is_ok());
    }

    #[test]
    fn a_reserved_key_is_data() {
        let value = json!([
            {"$serde_json::private::RawValue": "7"},
            {"a": {NUMBER_KEY: "7"}, "b": [null, true, -1, u64::MAX, 0.5, "é"]},
        ]);
        assert_eq!(serde_json::from_str::<Plain>(&value.to_string()).unwrap().0, value);
        assert_eq!(Plain::deserialize(&value).unwrap().0, value);
    }
}
