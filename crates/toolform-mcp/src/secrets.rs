//! Values that a server was given, and that its errors must not repeat to the user.

use std::cmp::Reverse;

/// A shorter value, such as `1` or `on`, is no secret, and is part of many a message by chance.
const SHORTEST: usize = 4;

/// The longest are first, since one may hold another.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add<'a>(&mut self, values: impl IntoIterator<Item = &'a str>) {
        let long = values.into_iter().filter(|value| value.len() >= SHORTEST);
        self.0.extend(long.map(str::to_owned));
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
    segment.len() >= if is_words { 16 } else { 6 }
}
