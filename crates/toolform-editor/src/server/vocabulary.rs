//! What the page offers: keywords in JSON mode, and each type's settings in Manual mode.

use serde::Serialize;
use toolform::{Holds, Keyword};

use crate::rows::{Kind, Setting};

/// A keyword that a schema may use.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct KeywordHint {
    name: &'static str,
    /// The values that it restricts, such as `a string`. Empty if all or none.
    applies_to: String,
    /// JSON text to start its value from.
    blank: &'static str,
    nests: Option<Nests>,
    /// The strings that are known as its value.
    values: Vec<&'static str>,
}

/// How a keyword holds schemas.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Nests {
    /// Its value is a schema, or a list of them.
    Directly,
    /// Its value is an object whose members are schemas.
    Named,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct KindInfo {
    kind: Kind,
    settings: Vec<SettingInfo>,
    /// Whether it takes allowed values.
    allowed: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct SettingInfo {
    keyword: Setting,
    label: &'static str,
    /// Whether the dialog has it under More.
    is_under_more: bool,
    /// The values to suggest.
    values: Vec<&'static str>,
}

pub(super) fn keywords() -> Vec<KeywordHint> {
    let hint = |name| {
        let keyword = Keyword::of(name);
        let (blank, nests) = match keyword.holds() {
            Holds::Schema => ("{}", Some(Nests::Directly)),
            Holds::Schemas => ("[]", Some(Nests::Directly)),
            Holds::NamedSchemas => ("{}", Some(Nests::Named)),
            Holds::NamedNames => ("{}", None),
            Holds::Members | Holds::Names => ("[]", None),
            Holds::Reference | Holds::Type | Holds::Text => ("\"\"", None),
            Holds::Flag => ("true", None),
            _ => ("", None),
        };
        let applies_to = keyword.applies_to().unwrap_or_default();
        KeywordHint { name, applies_to, blank, nests, values: keyword.known_values() }
    };
    Keyword::known().map(hint).collect()
}

pub(super) fn kinds() -> Vec<KindInfo> {
    let info = |kind: Kind| {
        let settings = Setting::ALL.iter().filter(|setting| setting.applies_to(kind));
        let settings = settings.map(|&keyword| SettingInfo {
            keyword,
            label: keyword.label(),
            is_under_more: keyword.is_under_more(),
            values: match (keyword, kind) {
                (Setting::Format, _) => Keyword::of("format").known_values(),
                (Setting::NumberFormat, _) => vec!["int32", "int64", "float", "double"],
                (Setting::Default, Kind::Boolean) => vec!["true", "false"],
                _ => Vec::new(),
            },
        });
        KindInfo { kind, settings: settings.collect(), allowed: kind.takes_allowed_values() }
    };
    Kind::ALL.map(info).into()
}
