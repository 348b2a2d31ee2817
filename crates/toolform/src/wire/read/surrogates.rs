//! Half characters in JSON text, which servers that cut UTF-16 strings send and no `str` can hold.

use std::borrow::Cow;

use super::{RawObject, Unreadable};
use crate::json::raw::{Content, Raw};
use crate::util::SpareMap;
use crate::wire::Fields;

const ESCAPE_LENGTH: usize = r"\ud83d".len();

/// Joins a surrogate pair that a stream splits between two fragments of text, as in `"a\ud83d"`
/// and then `"\ude00b"`. Holds the first half by the key that the text comes under.
#[derive(Debug, Default)]
pub(crate) struct SplitPairs(SpareMap<String, String>);

impl SplitPairs {
    /// The fragment under `key`, after the half that was held back, and without a half at its end.
    #[inline]
    pub(crate) fn join<'a>(
        &mut self,
        delta: &RawObject<'a>,
        key: &str,
    ) -> Result<&'a str, Unreadable> {
        match delta.members.get(key) {
            Some(value) if self.may_be_split(value) => self.join_halves(delta, key, value),
            _ => delta.prose(key),
        }
    }

    /// A scan leaves a string unread if it holds a lone surrogate.
    fn may_be_split(&self, value: &Raw<'_>) -> bool {
        value.text.starts_with('"')
            && (self.is_waiting() || matches!(value.content, Content::Unread))
    }

    #[cold]
    fn join_halves<'a>(
        &mut self,
        delta: &RawObject<'a>,
        key: &str,
        string: &Raw<'_>,
    ) -> Result<&'a str, Unreadable> {
        let mut json = format!("\"{}{}", self.0.remove(key).unwrap_or_default(), &string.text[1..]);
        let closing_quote = json.len() - 1;
        if let Some((at, 0xD800..=0xDBFF)) = lone_surrogates(&json).last()
            && at + ESCAPE_LENGTH == closing_quote
        {
            self.0.insert(key.to_owned(), json.drain(at..closing_quote).collect());
        }
        delta.string(key, &replace_lone(&json))
    }

    /// An owned copy of the members that are `wanted`, with each string joined in that way.
    #[inline]
    pub(crate) fn fields(
        &mut self,
        delta: &RawObject<'_>,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Fields, Unreadable> {
        let mut fields = delta.fields(wanted);
        if !fields.is_empty() {
            for (key, value) in delta.members() {
                if let Some(text) = fields.get_mut(*key).filter(|_| self.may_be_split(value)) {
                    *text = self.join_halves(delta, key, value)?.into();
                }
            }
        }
        Ok(fields)
    }

    /// Whether a half still waits for its partner.
    pub(super) fn is_waiting(&self) -> bool {
        !self.0.is_empty()
    }
}

/// Whether any string in `object` holds a surrogate that has no partner.
pub(super) fn has_lone(object: &RawObject<'_>) -> bool {
    object.members().any(|(_, value)| lone_surrogates(value.text).next().is_some())
}

/// `json` with U+FFFD for each escaped surrogate that has no partner. Borrowed if there is none.
pub(super) fn replace_lone(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(json);
    for (at, _) in lone_surrogates(json) {
        mended.to_mut().replace_range(at..at + ESCAPE_LENGTH, r"\ufffd");
    }
    mended
}

/// A JSON string that holds JSON text, with each lone surrogate made an escape of the inner text.
/// The halves of a split pair then meet in the arguments, whose parser refuses one that stays alone.
pub(super) fn defer_lone(json: &str) -> Cow<'_, str> {
    let mut deferred = String::new();
    let mut copied = 0;
    for (at, _) in lone_surrogates(json) {
        deferred.extend([&json[copied..at], "\\"]);
        copied = at;
    }
    if deferred.is_empty() { json.into() } else { (deferred + &json[copied..]).into() }
}

/// The offset and the code unit of each escaped surrogate that has no partner.
fn lone_surrogates(json: &str) -> impl Iterator<Item = (usize, u16)> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let at = next + json.get(next..)?.find('\\')?;
            match (unit_at(at), unit_at(at + ESCAPE_LENGTH)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = at + 2 * ESCAPE_LENGTH,
                (Some(unit @ 0xD800..=0xDFFF), _) => {
                    next = at + ESCAPE_LENGTH;
                    return Some((at, unit));
                }
                // The backslash, and the character that it escapes.
                _ => next = at + 2,
            }
        }
    })
}
