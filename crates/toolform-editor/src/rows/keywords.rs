//! A row's own keywords: its type, its allowed values and its settings.

use indexmap::IndexMap;
use toolform::json_file::Exact;

use super::origin::Subschema;
use super::{Dialect, Field, Kind, number};

/// In draft 4 the second of each pair is a flag that changes the meaning of the first.
const FLAGGED_BOUNDS: [[&str; 2]; 2] =
    [["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]];

/// How a row's type, null and allowed values are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spelling {
    dialect: Dialect,
    /// Whether null is allowed by `nullable`, and not by a list of types.
    has_flag: bool,
    /// Whether that flag speaks for the `enum` too.
    has_null_unlisted: bool,
}

impl Spelling {
    /// Gemini's where the dialect is, and otherwise the author's.
    pub(super) fn of(written: Option<&Subschema>, dialect: Dialect) -> Self {
        let get = |keyword| written.and_then(|schema| schema.get(keyword));
        let is_gemini = dialect.is_openapi || dialect.is_upper_case;
        let lacks_null = get("enum").is_some_and(|list| !list.listed().contains(&Exact::Null));
        Self {
            dialect,
            has_flag: is_gemini || get("nullable").is_some(),
            has_null_unlisted: is_gemini
                || (lacks_null && get("nullable") == Some(&Exact::Bool(true))),
        }
    }

    /// These keywords mean something only together, so they are written together.
    pub(super) fn write_values(self, row: &Field, allows_null: bool, schema: &mut Subschema) {
        let allowed = row.active_allowed();
        let lists_numbers = row.kind == Kind::Number && !allowed.is_empty();
        // Gemini lists numbers as strings, and only beside an upper-case type are they read back so.
        let is_upper_case =
            self.dialect.is_upper_case || (self.dialect.is_openapi && lists_numbers);
        let name = if row.kind == Kind::Number && row.whole { "integer" } else { row.kind.name() };
        let name =
            Exact::String(if is_upper_case { name.to_ascii_uppercase() } else { name.into() });

        let lists_null = allows_null && !self.has_flag;
        let is_implied = schema.get("type").is_none()
            && schema.get("enum").or(schema.get("const")).is_some()
            && !(allowed.is_empty() || row.whole || self.has_flag);
        let null_first = Exact::Array(vec!["null".into(), name.clone()]);
        let is_written = is_implied || (lists_null && schema.get("type") == Some(&null_first));
        if !is_written {
            let names = if lists_null { Exact::Array(vec![name, "null".into()]) } else { name };
            schema.set("type", Some(names));
        }
        if allows_null && self.has_flag {
            schema.set("nullable", Some(Exact::Bool(true)));
        } else if schema.get("nullable") == Some(&Exact::Bool(true)) {
            schema.set("nullable", None);
        }

        let member = |text: &String| match number::digits(text).filter(|_| lists_numbers) {
            Some(digits) if is_upper_case => Exact::String(digits),
            Some(digits) => Exact::Number(digits),
            None => text.as_str().into(),
        };
        let null = (allows_null && !self.has_null_unlisted).then_some(Exact::Null);
        let members = allowed.iter().map(member).chain(null);
        schema.set("const", None);
        schema.set("enum", (!allowed.is_empty()).then(|| members.collect()));
    }
}

impl Field {
    /// Whether [`Spelling::write_values`] would write the same for both.
    pub(super) fn has_values_of(&self, other: &Self) -> bool {
        (self.kind, self.nullable, self.active_allowed())
            == (other.kind, other.nullable, other.active_allowed())
            && (self.kind != Kind::Number || self.whole == other.whole)
    }

    /// The keywords that each stand for one setting.
    pub(super) fn keywords(&self) -> IndexMap<&'static str, Exact> {
        let description = Some(self.description.as_str()).filter(|text| !text.is_empty());
        let settings = self.active_settings().map(|(setting, text)| {
            (setting.keyword(), setting.value(text, self.kind).unwrap_or_else(|| text.into()))
        });
        let unique = (self.kind == Kind::Array && self.unique).then_some(Exact::Bool(true));
        (description.map(|text| ("description", text.into())).into_iter())
            .chain(settings)
            .chain(unique.map(|flag| ("uniqueItems", flag)))
            .collect()
    }

    /// Writes those of its [`keywords`](Self::keywords) that are not as they were.
    pub(super) fn write_settings(&self, was: Option<&Self>, schema: &mut Subschema) {
        let (before, after) = (was.map(Self::keywords).unwrap_or_default(), self.keywords());
        let all = after.keys().chain(before.keys().filter(|keyword| !after.contains_key(*keyword)));
        for keyword in all.filter(|keyword| before.get(*keyword) != after.get(*keyword)) {
            let pair = FLAGGED_BOUNDS.iter().find(|pair @ [_, flag]| {
                pair.contains(keyword) && schema.get(flag) == Some(&Exact::Bool(true))
            });
            for keyword in pair.map_or(std::slice::from_ref(keyword), |pair| pair) {
                schema.set(keyword, after.get(keyword).cloned());
            }
        }
    }
}
