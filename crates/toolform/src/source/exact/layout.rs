//! How JSON text is laid out, and printing in that layout.

use serde_json::Value;

use super::{Exact, gap};

/// The longest list of scalars that [`Layout::INDENTED`] prints on one line.
const SHORT_LIST: usize = 56;

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout<'t> {
    /// Empty for text on one line.
    line_end: &'t str,
    indent: &'t str,
    /// What follows a colon, and a comma within a line.
    space: &'t str,
    joins_short_lists: bool,
}

impl<'t> Layout<'t> {
    pub(super) const FILE: Self =
        Self { line_end: "\n", indent: "  ", space: " ", joins_short_lists: false };
    pub(super) const INDENTED: Self = Self { joins_short_lists: true, ..Self::FILE };
    pub(super) const ONE_LINE: Self = Self { line_end: "", indent: "", ..Self::FILE };

    /// The layout that `json` is in, which is `written` with its comments blanked.
    pub(super) fn of(json: &str, written: &'t str) -> Self {
        let second_line = json.find(['\n', '\r']).map(|end| json[end..].trim_start());
        match second_line.and_then(|rest| gap::margin(&written[..json.len() - rest.len()])) {
            Some(indent) => Self { line_end: gap::line_end(json), indent, ..Self::FILE },
            // An empty list shows no preference.
            None if !json.contains("\"name\"") && json.contains("[]") => Self::FILE,
            None if json.contains("\": ") => Self::ONE_LINE,
            None => Self { space: "", ..Self::ONE_LINE },
        }
    }

    pub(super) fn on_one_line(self) -> Self {
        Self { line_end: "", indent: "", ..self }
    }

    pub(super) fn space(self) -> &'t str {
        self.space
    }

    fn comma(self) -> String {
        format!(",{}", self.space)
    }

    /// What goes before, between and after the children of a container that starts at `margin`.
    pub(super) fn gaps(self, margin: &str) -> [String; 3] {
        if self.line_end.is_empty() {
            return [String::new(), self.comma(), String::new()];
        }
        let inner = [self.line_end, margin, self.indent].concat();
        [inner.clone(), format!(",{inner}"), [self.line_end, margin].concat()]
    }

    pub(super) fn label(self, key: &str) -> String {
        format!("{}:{}", Value::from(key), self.space)
    }

    /// Prints a value that starts on a line indented by `margin`.
    pub(super) fn print(self, value: &Exact, margin: &str) -> String {
        let inner = [margin, self.indent].concat();
        let (open, children, close): (_, Vec<String>, _) = match value {
            Exact::Null => return "null".to_owned(),
            Exact::Bool(flag) => return flag.to_string(),
            Exact::Number(text) | Exact::Opaque(text) => return text.clone(),
            Exact::String(text) => return Value::from(text.as_str()).to_string(),
            Exact::Array(items) => {
                ('[', items.iter().map(|item| self.print(item, &inner)).collect(), ']')
            }
            Exact::Object(members) => {
                let print =
                    |(key, value): &(String, _)| self.label(key) + &self.print(value, &inner);
                ('{', members.iter().map(print).collect(), '}')
            }
        };
        let is_short_list = || {
            let is_scalar = |item: &Exact| !matches!(item, Exact::Array(_) | Exact::Object(_));
            value.listed().iter().all(is_scalar)
                && children.iter().map(|child| child.len() + 2).sum::<usize>() <= SHORT_LIST
        };
        let end = self.line_end;
        if end.is_empty() || children.is_empty() || (self.joins_short_lists && is_short_list()) {
            format!("{open}{}{close}", children.join(&self.comma()))
        } else {
            let body = children.join(&format!(",{end}{inner}"));
            format!("{open}{end}{inner}{body}{end}{margin}{close}")
        }
    }
}
