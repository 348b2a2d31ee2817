//! Small helpers for text, and the English that notes, feedback and descriptions share.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde_json::Value;
use wide::u8x16;

/// Characters of someone else's text that a message may repeat.
const EXCERPT: usize = 60;

/// The byte order mark, which some editors and PowerShell put at the start of a file.
pub const BOM: &str = "\u{feff}";

/// `text` without a [byte order mark](BOM) at its start.
pub fn strip_bom(text: &str) -> &str {
    // Setting up the search costs more than the test.
    if text.starts_with(BOM) { text.trim_start_matches(BOM) } else { text }
}

/// Whether `text` has a byte in `range`, which must not hold 0. It is quick for a short text.
#[inline]
pub(crate) fn has_byte_in(text: &str, range: &RangeInclusive<u8>) -> bool {
    // The two ends of a piece may overlap.
    let packed = |piece: &[u8]| match (ends(piece), ends(piece)) {
        (Some(ends), _) => ends.map(u64::from_le_bytes),
        (_, Some(ends)) => ends.map(|end| u32::from_le_bytes(end).into()),
        _ => [piece.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
    };
    let holds = |piece: &[u8]| {
        let [low, high] = packed(piece);
        let bytes = u8x16::from_array((u128::from(high) << 64 | u128::from(low)).to_le_bytes());
        bytes.simd_eq(bytes.max(u8x16::splat(*range.start())).min(u8x16::splat(*range.end()))).any()
    };
    if text.len() <= 16 { holds(text.as_bytes()) } else { text.as_bytes().chunks(16).any(holds) }
}

#[inline]
fn ends<const N: usize>(bytes: &[u8]) -> Option<[[u8; N]; 2]> {
    Some([*bytes.first_chunk()?, *bytes.last_chunk()?])
}

/// Cuts `text` to at most `limit` characters and marks the cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `text` with a JSON escape such as `\u009b` for each character that would act on a terminal or
/// reorder a line: the controls but tab, and the bidirectional marks.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let acts = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(acts) {
        return text.into();
    }
    let escape = |c: char| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// An excerpt of `text` as a JSON string, so that control characters stay inert.
pub(crate) fn quote(text: &str) -> String {
    escape_controls(&Value::from(shorten(text, EXCERPT)).to_string()).into_owned()
}

/// An excerpt of a value's JSON text.
pub(crate) fn excerpt(value: &Value) -> String {
    escape_controls(&shorten(&value.to_string(), EXCERPT)).into_owned()
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn join(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The choices that a message offers, cut short when there are many.
pub(crate) fn choices(items: impl IntoIterator<Item: Display>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN);
    let mut shown: Vec<String> =
        shown.map(|item| shorten(&item.to_string(), EXCERPT).into_owned()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    join(shown, "or")
}

/// `1 item`, `2 items`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A name's letters and digits in lower case, which are the same for `tenant_id` and `TenantId`.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let letters = |name: &str| String::from_iter(letters(name).take(128));
    let wanted = letters(name);
    let tolerance = (wanted.chars().count() / 4).min(3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name)
        .map(|candidate| (strsim::osa_distance(&wanted, &letters(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// ` Did you mean "x"?`, or nothing.
pub(crate) fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates)
        .map(|near| format!(" Did you mean {}?", quote(near)))
        .unwrap_or_default()
}

/// `first` and then `second`, as sentences. Neither is changed.
pub(crate) fn join_sentences(first: &str, second: &str) -> String {
    [first, sentence_gap(first, second), second].concat()
}

/// What goes between two texts to make sentences of them.
pub(crate) fn sentence_gap(first: &str, second: &str) -> &'static str {
    match first.chars().next_back() {
        None => "",
        _ if second.is_empty() => "",
        Some(last) if last.is_whitespace() => "",
        Some(last) if ".!?:。".contains(last) => " ",
        // A full stop would seem to belong to an address or a sample at the end.
        Some(_)
            if first
                .split_whitespace()
                .next_back()
                .is_some_and(|word| word.contains(['/', '`'])) =>
        {
            "\n"
        }
        Some(_) => ". ",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_any_place_in_a_text_of_any_length() {
        for (length, letter) in
            (0..40).flat_map(|it| ['@', 'A', 'Z', '[', 'é'].map(|letter| (it, letter)))
        {
            for place in 0..=length {
                let mut text = "a".repeat(length);
                assert!(!has_byte_in(&text, &(b'A'..=b'Z')));
                text.insert(place, letter);
                assert_eq!(
                    has_byte_in(&text, &(b'A'..=b'Z')),
                    letter.is_ascii_uppercase(),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn nearest_ignores_case_and_separators_but_not_meaning() {
        let names = ["dish_name", "minutes", "id"];
        assert_eq!(nearest("dishName", names), Some("dish_name"));
        assert_eq!(nearest("mintues", names), Some("minutes"));
        assert_eq!(nearest("ip", names), None);
        assert_eq!(nearest("steam", names), None);
    }

    #[test]
    fn long_lists_and_texts_are_cut() {
        assert!(choices(1..=20).ends_with("11, 12 or 8 more"));
        assert_eq!(shorten("naïve", 3), "naï…");
    }
}
