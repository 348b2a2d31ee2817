//! Builds JavaScript's values through Node-API, where `JSON.parse` would round an integer or would
//! have to read long strings again.

use std::fmt;

use napi::bindgen_prelude::{BigInt, JsObjectValue, Null, Object, ToNapiValue, Unknown};
use napi::{Env, JsValue, Property};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use toolform::View;

use crate::survey::{MAX_SAFE, Survey};
use crate::text;

/// JSON text to parse, or else a list that holds the value itself.
pub(crate) type Loaded<'env> = napi::Either<String, Vec<Unknown<'env>>>;

pub(crate) fn load<'env>(env: &'env Env, value: &Value) -> napi::Result<Loaded<'env>> {
    let mut survey = Survey::default();
    survey.deserialize(value).map_err(failed)?;
    Ok(if survey.has_bigint {
        Loaded::B(vec![Builder(env).deserialize(value).map_err(failed)?])
    } else {
        Loaded::A(text(value)?)
    })
}

#[inline]
pub(crate) fn survey(view: &View<'_>) -> napi::Result<Survey> {
    let mut survey = Survey::default();
    view.read_with(&mut survey).map_err(failed)?;
    Ok(survey)
}

pub(crate) fn build<'env>(env: &'env Env, view: &View<'_>) -> napi::Result<Unknown<'env>> {
    view.read_with(Builder(env)).map_err(failed)
}

fn failed(error: serde_json::Error) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

#[derive(Clone, Copy)]
struct Builder<'env>(&'env Env);

impl<'env> Builder<'env> {
    fn convert<E: de::Error>(self, value: impl ToNapiValue) -> Result<Unknown<'env>, E> {
        value.into_unknown(self.0).map_err(E::custom)
    }
}

impl<'de, 'env> DeserializeSeed<'de> for Builder<'env> {
    type Value = Unknown<'env>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, 'env> Visitor<'de> for Builder<'env> {
    type Value = Unknown<'env>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        self.convert(Null)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self::Value, E> {
        self.convert(flag)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        self.convert(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        self.convert(text)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        if number > MAX_SAFE {
            self.convert(BigInt::from(number))
        } else {
            self.convert(number as f64)
        }
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        let is_safe = number.unsigned_abs() <= MAX_SAFE;
        if is_safe { self.convert(number as f64) } else { self.convert(BigInt::from(number)) }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut built = Vec::with_capacity(items.size_hint().unwrap_or_default());
        while let Some(item) = items.next_element_seed(self)? {
            built.push(item);
        }
        self.convert(built)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut properties = Vec::with_capacity(members.size_hint().unwrap_or_default());
        while let Some(key) = members.next_key::<&str>()? {
            let property = Property::new().with_name(self.0, key).map_err(de::Error::custom)?;
            properties.push(property.with_value(&members.next_value_seed(self)?));
        }
        // They are defined and not assigned, so that `__proto__` is a key like any other.
        let mut object = Object::new(self.0).map_err(de::Error::custom)?;
        object.define_properties(&properties).map_err(de::Error::custom)?;
        Ok(object.to_unknown())
    }
}
