//! Cuts well-formed JSON into the texts of its parts. It looks only at quotes and brackets, so it is
//! several times as fast as a parser. Of any other text it makes parts that mean nothing.

use std::borrow::Cow;

use memchr::{memchr_iter, memchr2, memchr3};

/// The text of each item, if `json` is an array.
pub(crate) fn items(json: &str) -> Option<impl Iterator<Item = &str>> {
    json.strip_prefix('[').map(Parts)
}

/// The text of each key, in its quotes, and of its value. What is not an object has none.
pub(crate) fn members(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = Parts(json.strip_prefix('{').unwrap_or_default());
    std::iter::from_fn(move || Some((parts.next()?, parts.next()?)))
}

/// Whether `json` is an object with a `wanted` key that is not null. That key's value is not read.
pub(crate) fn has_member(json: &str, wanted: impl Fn(&str) -> bool) -> bool {
    let mut parts = Parts(json.strip_prefix('{').unwrap_or_default());
    while let Some(key) = parts.next() {
        if string(key).is_some_and(|key| wanted(&key)) && !parts.rest().starts_with("null") {
            return true;
        }
        parts.next();
    }
    false
}

/// The content of `json`, if it is a string of whole characters.
pub(crate) fn string(json: &str) -> Option<Cow<'_, str>> {
    let content = json.strip_prefix('"')?.strip_suffix('"')?;
    if content.contains('\\') { serde_json::from_str(json).ok() } else { Some(content.into()) }
}

/// The number of values, at any depth. Each but the first follows a comma or opens its container.
pub fn count_values(json: &str) -> usize {
    let (bytes, mut at, mut values, mut has_opened) = (json.as_bytes(), 0, 1, false);
    while let Some(&byte) = bytes.get(at) {
        at = if byte == b'"' { string_end(bytes, at) } else { at + 1 };
        if !byte.is_ascii_whitespace() {
            values += usize::from(byte == b',' || (has_opened && !matches!(byte, b']' | b'}')));
            has_opened = matches!(byte, b'[' | b'{');
        }
    }
    values
}

/// The keys and values that are left in a container.
struct Parts<'t>(&'t str);

impl<'t> Parts<'t> {
    fn rest(&self) -> &'t str {
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
        &self.0[self.0.bytes().take_while(is_gap).count()..]
    }
}

impl<'t> Iterator for Parts<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let end = match bytes.first()? {
            b']' | b'}' => return None,
            b'"' => string_end(bytes, 0),
            b'[' => container_end(bytes, b'[', b']'),
            b'{' => container_end(bytes, b'{', b'}'),
            _ => bytes.iter().position(|byte| b",]} \t\r\n".contains(byte))?,
        };
        let part;
        (part, self.0) = rest.split_at_checked(end)?;
        Some(part)
    }
}

/// The offset after the string whose opening quote is at `start`.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(skipped) = bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        at += skipped;
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    bytes.len()
}

/// The offset after the container that `bytes` begin with. Quotes far outnumber its own kind of
/// bracket, so they are only counted, which tells whether a bracket is inside a string.
fn container_end(bytes: &[u8], open: u8, close: u8) -> usize {
    let (mut at, mut depth, mut quotes) = (1, 1_usize, 0);
    while depth > 0
        && let Some(rest) = bytes.get(at..)
        && let Some(skipped) = memchr3(open, close, b'\\', rest)
    {
        quotes += memchr_iter(b'"', &rest[..skipped]).count();
        at += skipped + 1;
        match rest[skipped] {
            b'\\' => at += 1,
            _ if quotes % 2 == 1 => {}
            bracket if bracket == open => depth += 1,
            _ => depth -= 1,
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// One value, compact and with white space wherever it may stand.
    fn texts() -> [String; 2] {
        let value = json!({"a,\"[": [[], {}, [-1.5, "\\", true], {"é": "{,}"}], "b": 7, "c": null});
        [value.to_string(), format!("{value:#}").replace("[]", "[ ]").replace(": ", "\r\t: ")]
    }

    #[test]
    fn the_parts_are_those_that_a_parser_finds() {
        fn compare(json: &str) {
            let parsed = crate::json::members(json).unwrap_or_default();
            let expected = parsed.iter().map(|(key, value)| (Some(key.into()), value.get()));
            assert!(members(json).map(|(key, value)| (string(key), value)).eq(expected), "{json}");
            let parsed = crate::json::items(json).unwrap_or_default();
            let listed = Vec::from_iter(items(json).into_iter().flatten());
            assert_eq!(listed, Vec::from_iter(parsed.iter().map(|item| item.get())));
            members(json).map(|(_, value)| value).chain(listed).for_each(compare);
        }
        texts().iter().for_each(|text| compare(text));
    }

    #[test]
    fn the_count_is_that_of_the_parsed_value() {
        for text in texts() {
            let parsed = serde_json::from_str(&text).unwrap();
            assert_eq!(count_values(&text), crate::json::measure(&parsed).unwrap());
        }
    }

    #[test]
    fn only_an_own_member_that_is_not_null_counts() {
        for text in texts() {
            let found = ["a,\"[", "b", "c", "é"].map(|own| has_member(&text, |key| key == own));
            assert_eq!(found, [true, true, false, false]);
        }
    }

    #[test]
    fn text_that_is_cut_anywhere_is_no_panic() {
        let [text, _] = texts();
        let cuts = (0..text.len()).filter_map(|at| text.split_at_checked(at));
        for part in cuts.flat_map(|(head, tail)| [head, tail]) {
            let parts = members(part).count() + items(part).map_or(0, Iterator::count);
            assert!(parts.max(count_values(part)) <= part.len() + 1);
        }
    }
}
