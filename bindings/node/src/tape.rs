//! A value as a list of numbers and one string, from which `lib/tape.ts` builds it.
//!
//! That is faster than `JSON.parse`, which would check the text again and look up every key, and
//! much faster than building objects through Node-API. It also keeps an integer past 2^53.

use std::cell::Cell;
use std::fmt;

use foldhash::HashMap;
use napi::Env;
use napi::bindgen_prelude::{Float64Array, ToNapiValue, Unknown};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use toolform::View;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
pub(crate) const MAX_SAFE: u64 = (1 << 53) - 1;

/// A thread should not hold on to the text of one huge call.
const LARGEST_KEPT: usize = 512 << 10;

/// How many of the keys that it has spelt out a tape refers to again.
const MOST_LEARNT: usize = 256;

thread_local!(static SPARE: Cell<Option<Box<Tape>>> = const { Cell::new(None) });

/// What a value begins with. One number follows all but the first three.
enum Tag {
    Null,
    False,
    True,
    Number,
    /// The UTF-16 length of the next piece of the text, as for a string.
    BigInt,
    String,
    /// How many items follow.
    Array,
    /// How many members follow. A key is a length likewise, or else minus one minus its number. With
    /// no known keys, those that are spelt out are numbered as they come.
    Object,
}

/// Keys that both sides know by their numbers.
pub(crate) type KnownKeys = HashMap<String, u32>;

#[derive(Default)]
pub(crate) struct Tape {
    numbers: Vec<f64>,
    text: String,
    /// The first keys that were spelt out, where none are known.
    learnt: KnownKeys,
}

pub(crate) type Loaded = (String, Float64Array);

/// The tape of a value, with no known keys.
pub(crate) fn load(value: &Value) -> napi::Result<Loaded> {
    let mut tape = Tape::default();
    tape.add_value(value, None)?;
    Ok(tape.into())
}

impl From<Tape> for Loaded {
    fn from(tape: Tape) -> Self {
        (tape.text, tape.numbers.into())
    }
}

impl Tape {
    /// An empty one, with the memory of this thread's last.
    pub(crate) fn spare() -> Box<Self> {
        SPARE.take().unwrap_or_default()
    }

    /// Gives JavaScript the text alone if the numbers fit into `shared`, and otherwise both.
    pub(crate) fn hand_over<'env>(
        mut self: Box<Self>,
        env: &'env Env,
        shared: &mut [u8],
    ) -> napi::Result<Unknown<'env>> {
        let (slots, _) = shared.as_chunks_mut();
        if self.text.len() > LARGEST_KEPT || self.numbers.len() > slots.len() {
            return Loaded::from(*self).into_unknown(env);
        }
        for (slot, number) in slots.iter_mut().zip(self.numbers.drain(..)) {
            *slot = number.to_ne_bytes();
        }
        let text = self.text.as_str().into_unknown(env);
        self.text.clear();
        self.learnt.clear();
        SPARE.set(Some(self));
        text
    }

    pub(crate) fn add_value(
        &mut self,
        value: &Value,
        keys: Option<&KnownKeys>,
    ) -> napi::Result<()> {
        Writer { tape: self, keys }.deserialize(value).map_err(failed)
    }

    #[inline]
    pub(crate) fn add_view(
        &mut self,
        view: &View<'_>,
        keys: Option<&KnownKeys>,
    ) -> napi::Result<()> {
        view.read_with(Writer { tape: self, keys }).map_err(failed)
    }

    #[inline]
    fn add(&mut self, tag: Tag, number: f64) {
        self.numbers.extend([f64::from(tag as u8), number]);
    }

    /// Adds a piece of text, and gives its length as JavaScript counts it.
    #[inline]
    fn add_text(&mut self, text: &str) -> f64 {
        self.text.push_str(text);
        if text.is_ascii() {
            return text.len() as f64;
        }
        // Each character has one byte that continues none, and one of four bytes takes two units.
        let units = |byte: u8| u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0);
        text.bytes().map(units).sum::<u32>().into()
    }
}

fn failed(error: serde_json::Error) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

struct Writer<'t> {
    tape: &'t mut Tape,
    keys: Option<&'t KnownKeys>,
}

impl Writer<'_> {
    #[inline]
    fn child(&mut self) -> Writer<'_> {
        Writer { tape: self.tape, keys: self.keys }
    }

    #[inline]
    fn integer(self, number: i128) {
        if number.unsigned_abs() <= MAX_SAFE.into() {
            self.tape.add(Tag::Number, number as i64 as f64);
        } else {
            let length = self.tape.add_text(&number.to_string());
            self.tape.add(Tag::BigInt, length);
        }
    }

    #[inline]
    fn key(&mut self, key: &str) -> f64 {
        let learnt = &mut self.tape.learnt;
        if let Some(number) = self.keys.unwrap_or(learnt).get(key) {
            return -1.0 - f64::from(*number);
        }
        if self.keys.is_none() && learnt.len() < MOST_LEARNT {
            learnt.insert(key.to_owned(), learnt.len() as u32);
        }
        self.tape.add_text(key)
    }

    /// Adds a container, each of whose children `next` adds until it says that there is none.
    #[inline]
    fn container<E>(
        mut self,
        tag: Tag,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        self.tape.add(tag, 0.0);
        let (at, mut count) = (self.tape.numbers.len() - 1, 0_u32);
        while next(&mut self)? {
            count += 1;
        }
        self.tape.numbers[at] = count.into();
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Writer<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Writer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.tape.numbers.push((Tag::Null as u8).into());
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.tape.numbers.push((if flag { Tag::True } else { Tag::False } as u8).into());
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.tape.add(Tag::Number, number);
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.integer(number.into());
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.integer(number.into());
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let length = self.tape.add_text(text);
        self.tape.add(Tag::String, length);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.container(Tag::Array, |own| Ok(items.next_element_seed(own.child())?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.container(Tag::Object, |own| {
            let Some(key) = members.next_key::<&str>()? else { return Ok(false) };
            let number = own.key(key);
            own.tape.numbers.push(number);
            members.next_value_seed(own.child()).map(|()| true)
        })
    }
}
