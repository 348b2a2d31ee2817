//! Passes over a value, and checks its syntax on the way.

use super::tokens::Tokens;

/// Each step takes a position and gives the one after what it passed. It gives `None` for bad
/// syntax, and for a container with more `levels` than are left.
impl Tokens<'_> {
    /// The value that comes next from `at` on.
    #[inline(always)]
    pub(super) fn skip_value(&mut self, at: usize, levels: usize) -> Option<usize> {
        match self.peek(at)? {
            (b'"', at) => self.skip_string(at),
            (b'{', at) => self.skip_container::<b'}'>(at, levels),
            (b'[', at) => self.skip_container::<b']'>(at, levels),
            (b'n', at) => self.word(at, "null"),
            (b't', at) => self.word(at, "true"),
            (b'f', at) => self.word(at, "false"),
            (first, at) => self.number(first, at).map(|(_, end)| end),
        }
    }

    fn skip_container<const CLOSE: u8>(&mut self, open: usize, levels: usize) -> Option<usize> {
        let (levels, mut at) = (levels.checked_sub(1)?, open + 1);
        if let (first, close) = self.peek(at)?
            && first == CLOSE
        {
            return Some(close + 1);
        }
        loop {
            if CLOSE == b'}' {
                at = self.key(at)?.1;
            }
            at = self.skip_value(at, levels)?;
            match self.peek(at)? {
                (b',', comma) => at = comma + 1,
                (last, close) => return (last == CLOSE).then_some(close + 1),
            }
        }
    }

    #[inline(always)]
    fn skip_string(&mut self, quote: usize) -> Option<usize> {
        let mut at = quote + 1;
        loop {
            at = self.next_stop(at)?;
            at += match self.rest(at) {
                [b'"', ..] => return Some(at + 1),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
                _ => return None,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use bumpalo::Bump;
    use serde::de::IgnoredAny;

    use super::*;

    fn skipped(text: &str, levels: usize) -> Option<usize> {
        Tokens::new(text, &Bump::new()).skip_value(0, levels)
    }

    #[test]
    fn every_edit_of_one_character_agrees_with_serde_json() {
        let long = "é".repeat(70);
        let text = format!(
            r#"{{"a" : [1, -2.5e1, true, false, null, [ ], {{}}], "\t": "{long}\"\\\/\b\f\n\r\t\u00e9{long}"}}"#
        );
        let others = ["", "\"", "\\", ",", ":", "[", "]", "{", "}", " ", "\n", "0", ".", "u", "g"];
        for (at, character) in text.char_indices() {
            for (other, cut) in others.iter().flat_map(|it| [(it, 0), (it, character.len_utf8())]) {
                for edited in [&[&text[..at], other, &text[at + cut..]].concat(), &text[..at]] {
                    let is_whole = skipped(edited, 9) == Some(edited.trim_end().len());
                    let is_json = serde_json::from_str::<IgnoredAny>(edited).is_ok();
                    assert_eq!(is_whole, is_json, "{edited}");
                }
            }
        }
    }

    #[test]
    fn a_deep_value_is_left_to_the_caller() {
        assert_eq!((skipped("[[1]]", 2), skipped("[[1]]", 1)), (Some(5), None));
    }
}
