//! Values that a server was given, and that its errors must not repeat to the user.

use std::cmp::Reverse;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A shorter value, such as `1` or `on`, is no secret, and is part of many a message by chance.
const SHORTEST: usize = 4;

/// The longest are first, since one may hold another.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add<'a>(&mut self, values: impl IntoIterator<Item = &'a str>) {
        // A server may repeat a token without its padding, or as a URL has it.
        let bare = values.into_iter().flat_map(|value| [value, value.trim_end_matches('=')]);
        for value in bare.filter(|value| value.len() >= SHORTEST) {
            self.0.extend([value.to_owned(), utf8_percent_encode(value, RESERVED).to_string()]);
        }
        self.0.sort_by_key(|secret| Reverse(secret.len()));
    }

    pub(crate) fn are_in(&self, json: &str) -> bool {
        // PHP, for one, escapes the slashes of a token in Base64.
        let text = json.replace("\\/", "/");
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

/// `value`, and what is a secret by itself in it: the token after a scheme such as `Bearer`, and the
/// value in each `name=value`, as of a cookie or an option.
pub(crate) fn with_parts(value: &str) -> impl Iterator<Item = &str> {
    let assigned = value.split([';', ',', '&']).filter_map(|pair| Some(pair.split_once('=')?.1));
    [value]
        .into_iter()
        .chain(value.rsplit(' ').next())
        .chain(assigned.map(|it| it.trim_matches('"')))
}

/// Whether a part of a URL's path may be a token, and not a word such as `tools`.
pub(crate) fn may_be_token(segment: &str) -> bool {
    let is_words = segment.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'_'));
    segment.len() >= if is_words { 16 } else { 8 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_token_is_known_without_its_padding_and_percent_encoded() {
        let mut secrets = super::Secrets::default();
        secrets.add(["k-1/2+3="]);
        assert_eq!(secrets.redact("k-1/2+3= k-1/2+3 k-1%2F2%2B3%3D"), "*** *** ***");
    }
}
