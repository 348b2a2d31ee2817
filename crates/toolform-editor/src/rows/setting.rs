//! The settings that Manual mode offers as text.

use serde::{Deserialize, Serialize};
use toolform::json_file::Exact;

use super::{Kind, number};

macro_rules! settings {
    ($($setting:ident = $keyword:literal, $label:literal, $kind:expr;)*) => {
        /// A setting of a [`Field`](super::Field) that is typed in.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        pub(crate) enum Setting {
            $($setting,)*
        }

        impl Setting {
            /// Every setting, in the order in which to offer them.
            pub(crate) const ALL: &[Self] = &[$(Self::$setting),*];

            /// Its JSON Schema keyword.
            pub(super) fn keyword(self) -> &'static str {
                match self {
                    $(Self::$setting => $keyword,)*
                }
            }

            /// Its name for someone who does not know JSON Schema.
            pub(crate) fn label(self) -> &'static str {
                match self {
                    $(Self::$setting => $label,)*
                }
            }

            /// The kind of row that it applies to. `None` is every kind.
            pub(super) fn kind(self) -> Option<Kind> {
                match self {
                    $(Self::$setting => $kind,)*
                }
            }
        }
    };
}

settings! {
    Pattern = "pattern", "Regex", Some(Kind::String);
    MinLength = "minLength", "Minimum length", Some(Kind::String);
    MaxLength = "maxLength", "Maximum length", Some(Kind::String);
    Minimum = "minimum", "Minimum value", Some(Kind::Number);
    Maximum = "maximum", "Maximum value", Some(Kind::Number);
    ExclusiveMinimum = "exclusiveMinimum", "Exclusive minimum", Some(Kind::Number);
    ExclusiveMaximum = "exclusiveMaximum", "Exclusive maximum", Some(Kind::Number);
    MultipleOf = "multipleOf", "Multiple of", Some(Kind::Number);
    MinItems = "minItems", "Minimum items", Some(Kind::Array);
    MaxItems = "maxItems", "Maximum items", Some(Kind::Array);
    Default = "default", "Default", None;
    // One for each kind, so that a string that becomes a number leaves its `email` behind.
    Format = "format", "Format", Some(Kind::String);
    NumberFormat = "format", "Format", Some(Kind::Number);
    Title = "title", "Title", None;
}

impl Setting {
    /// The settings that are written with this keyword.
    pub(super) fn named(keyword: &str) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |setting| setting.keyword() == keyword)
    }

    pub(crate) fn applies_to(self, kind: Kind) -> bool {
        self.kind().is_none_or(|own| own == kind)
    }

    /// Whether the dialog has it under More.
    pub(crate) fn is_under_more(self) -> bool {
        matches!(self, Self::Default | Self::Format | Self::NumberFormat | Self::Title)
    }

    pub(super) fn is_numeric(self) -> bool {
        self != Self::Pattern && !self.is_under_more()
    }

    pub(super) fn is_lower_bound(self) -> bool {
        matches!(self, Self::MinLength | Self::MinItems | Self::Minimum | Self::ExclusiveMinimum)
    }

    /// What was typed on a row of this kind, as the keyword's value.
    pub(super) fn value(self, text: &str, kind: Kind) -> Option<Exact> {
        let json = || Exact::parse(text).ok();
        match (self, kind) {
            // A string needs quotes only where it could be taken for something else.
            (Self::Default, Kind::String) => json()
                .filter(|value| matches!(value, Exact::String(_) | Exact::Null))
                .or_else(|| Some(text.into())),
            (Self::Default, _) => number::digits(text).map(Exact::Number).or_else(json),
            _ if self.is_numeric() => number::digits(text).map(Exact::Number),
            _ => Some(text.into()),
        }
    }

    /// The inverse of [`value`](Self::value).
    pub(super) fn text(self, value: &Exact, kind: Kind) -> Option<String> {
        match value {
            _ if self == Self::Default => {
                let is_bare = |text: &&str| {
                    !text.is_empty()
                        && text.trim() == *text
                        && !text.contains(char::is_control)
                        && self.value(text, kind).as_ref() == Some(value)
                };
                Some(value.as_str().filter(is_bare).map_or_else(|| value.to_string(), String::from))
            }
            Exact::Number(digits) if self.is_numeric() => Some(digits.clone()),
            Exact::String(text) if !self.is_numeric() => Some(text.clone()),
            _ => None,
        }
    }
}
