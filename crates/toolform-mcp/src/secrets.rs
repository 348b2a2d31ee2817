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
