//! Half characters in JSON text, which servers that cut UTF-16 strings send and no `str` can hold.

use std::borrow::Cow;

const REPLACEMENT: &str = r"\ufffd";
const ESCAPE_LENGTH: usize = REPLACEMENT.len();

/// `json` with U+FFFD for each escaped surrogate that has no partner. Borrowed if there is none.
pub(super) fn replace_lone(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(distance) = json.get(at..).and_then(|rest| rest.find('\\')) {
        at += distance;
        at += match (unit_at(at), unit_at(at + ESCAPE_LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                mended.to_mut().replace_range(at..at + ESCAPE_LENGTH, REPLACEMENT);
                ESCAPE_LENGTH
            }
            // The backslash, and the character that it escapes.
            _ => 2,
        };
    }
    mended
}
