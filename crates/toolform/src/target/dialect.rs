//! What one mode of one provider takes, and the questions that lowering asks of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smol_str::SmolStr;

use super::accepted::Accepted;
use super::api::Api;
use super::{Fact, Feature, Limit, NameRule, Section, Source, Support};
use crate::json::Types;
use crate::schema::{Construct, Holds, Keyword, Pattern, SchemaKey};
use crate::util::IndexMap;
use crate::wire::{Server, Wire};

/// The rules of a [`Target`](super::Target), with the source of each. What is not listed is accepted.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Dialect {
    pub(crate) name: SmolStr,
    pub(crate) description: String,
    pub(crate) wire: Wire,
    pub(crate) spelling: Spelling,
    pub(crate) strict: bool,
    /// For a strict mode: the dialect of the tools that do not fit it.
    #[serde(skip)]
    pub(crate) fallback: Option<Arc<Dialect>>,
    /// The built-in target whose rules a response format follows, if they are not those of tools.
    pub(crate) answers: Option<String>,
    pub(crate) tool_names: Option<NameRule>,
    pub(crate) property_names: Option<NameRule>,
    pub(crate) keywords: KeywordTable,
    pub(crate) root: KeywordTable,
    pub(crate) beside_ref: KeywordTable,
    pub(crate) beside_any_of: KeywordTable,
    pub(crate) formats: FormatTable,
    pub(crate) number_formats: FormatTable,
    pub(crate) features: IndexMap<Feature, Fact<Support>>,
    pub(crate) limits: IndexMap<Limit, Fact<usize>>,
    #[serde(flatten)]
    pub(super) api: Api,
    pub(crate) sources: IndexMap<String, Source>,
    /// Worked out from the tables, once they are final.
    #[serde(skip)]
    pub(super) accepted: Accepted,
    /// Worked out from `api`, once that is final.
    #[serde(skip)]
    pub(crate) server: Server,
}

/// How a dialect writes schemas.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Spelling {
    /// JSON Schema 2020-12.
    #[default]
    JsonSchema,
    /// Gemini's subset of OpenAPI 3.0, which is [`gemini::Schema`](crate::gemini::Schema).
    Openapi,
}

/// `*` stands for every key that is not listed.
pub(super) type KeywordTable = IndexMap<SchemaKey, Fact<Support>>;
pub(super) type FormatTable = IndexMap<String, Fact<Support>>;

pub(super) fn look_up(table: &KeywordTable, key: impl Into<SchemaKey>) -> Support {
    support(table.get(&key.into()).or_else(|| table.get(&SchemaKey::from(Keyword::Other))))
}

fn support(fact: Option<&Fact<Support>>) -> Support {
    fact.map_or(Support::Ignored, |fact| fact.value)
}

fn is_large(number: &Value) -> bool {
    number.as_f64().is_some_and(|number| number.abs() >= i64::MAX as f64)
}

/// The fields of Gemini's `Schema` message, in the order in which [`Spelling::Openapi`] writes them.
pub(crate) const OPENAPI_FIELDS: [Keyword; 22] = {
    use Keyword::*;
    [
        Type,
        Title,
        Description,
        Nullable,
        Format,
        Enum,
        Pattern,
        MinLength,
        MaxLength,
        Minimum,
        Maximum,
        Items,
        MinItems,
        MaxItems,
        Properties,
        Required,
        PropertyOrdering,
        MinProperties,
        MaxProperties,
        AnyOf,
        Default,
        Example,
    ]
};

impl Dialect {
    /// What the target is, in a line.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// For a strict mode: the name of the target as which a tool is declared that does not fit it.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_ref().map(|plain| &*plain.name)
    }

    /// The rule for tools' names.
    pub fn tool_names(&self) -> Option<&NameRule> {
        self.tool_names.as_ref()
    }

    /// The rule for properties' names.
    pub fn property_names(&self) -> Option<&NameRule> {
        self.property_names.as_ref()
    }

    /// The keywords or formats that a section lists. `*` stands for all the others.
    pub fn section(&self, section: Section) -> Vec<(&str, &Fact<Support>)> {
        let keywords = match section {
            Section::Keywords => &self.keywords,
            Section::Root => &self.root,
            Section::BesideRef => &self.beside_ref,
            Section::BesideAnyOf => &self.beside_any_of,
            Section::Formats => return self.formats.iter().map(|(k, v)| (&**k, v)).collect(),
            Section::NumberFormats => {
                return self.number_formats.iter().map(|(k, v)| (&**k, v)).collect();
            }
        };
        keywords.iter().map(|(key, fact)| (key.name(), fact)).collect()
    }

    /// The features that something is known about.
    pub fn features(&self) -> impl Iterator<Item = (Feature, &Fact<Support>)> {
        self.features.iter().map(|(feature, fact)| (*feature, fact))
    }

    /// The most that the provider takes.
    pub fn limits(&self) -> impl Iterator<Item = (Limit, &Fact<usize>)> {
        self.limits.iter().map(|(limit, fact)| (*limit, fact))
    }

    /// Where the facts come from, by the key that they cite.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &Source)> {
        self.sources.iter().map(|(key, source)| (key.as_str(), source))
    }

    /// Whether any of its sources is [live](Source::live).
    pub fn was_seen_live(&self) -> bool {
        self.sources.values().any(|source| source.live)
    }

    /// Whether tools are declared with the strict flag.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// What the provider does with a keyword.
    pub fn keyword(&self, name: &str) -> Support {
        look_up(&self.keywords, SchemaKey::of(name))
    }

    /// What the provider does with a feature.
    pub fn feature(&self, feature: Feature) -> Support {
        support(self.features.get(&feature))
    }

    pub(crate) fn takes(&self, keyword: impl Into<SchemaKey>) -> bool {
        self.accepted.keywords.has_key(keyword.into(), &self.keywords)
    }

    pub(crate) fn allows(&self, feature: Feature) -> bool {
        self.accepted.features.has(feature as u32)
    }

    pub(crate) fn takes_at_root(&self, keyword: impl Into<SchemaKey>) -> bool {
        look_up(&self.root, keyword).is_accepted()
    }

    pub(crate) fn takes_beside_ref(&self, keyword: impl Into<SchemaKey>) -> bool {
        look_up(&self.beside_ref, keyword).is_accepted()
    }

    pub(crate) fn takes_beside_any_of(&self, keyword: impl Into<SchemaKey>) -> bool {
        self.accepted.beside_any_of.has_key(keyword.into(), &self.beside_any_of)
    }

    /// The most that toolform sends.
    pub(crate) fn allowance(&self, limit: Limit) -> usize {
        self.limits.get(&limit).map_or(usize::MAX, |fact| fact.value.saturating_sub(fact.margin))
    }

    /// What the provider does with `amount` of something that it may limit.
    pub(crate) fn amount(&self, limit: Limit, amount: usize) -> Support {
        match self.limits.get(&limit) {
            Some(fact) if amount > fact.value && !fact.doubtful => Support::Refused,
            Some(_) if amount > self.allowance(limit) => Support::Doubtful,
            _ => Support::Ignored,
        }
    }

    pub(crate) fn property_name(&self, name: &str) -> Support {
        self.property_names.as_ref().map_or(Support::Ignored, |rule| rule.support(name))
    }

    /// What the provider does with a keyword that has this value, on a schema of these types.
    pub(crate) fn keyword_with(
        &self,
        key: impl Into<SchemaKey>,
        value: &Value,
        types: Types,
    ) -> Support {
        let key = key.into();
        let count = || value.as_u64().and_then(|count| usize::try_from(count).ok()).unwrap_or(0);
        let particular = match (key.keyword, value.as_str()) {
            (Keyword::Format, Some(format)) => self.format(format, types),
            (Keyword::Pattern, Some(source)) => self.pattern(source),
            (Keyword::MinItems, _) => self.amount(Limit::MinItems, count()),
            (Keyword::MaxItems, _) => self.amount(Limit::MaxItems, count()),
            (Keyword::MinLength | Keyword::MaxLength, _) => {
                self.amount(Limit::StringLength, count())
            }
            _ if key.keyword.holds() == Holds::Number && is_large(value) => {
                self.feature(Feature::LargeBound)
            }
            _ => Support::Enforced,
        };
        // Protobuf holds a count such as `maxLength` in an int64.
        let overflows = key.keyword.holds() == Holds::Count && value.is_u64() && !value.is_i64();
        if overflows && self.is_protobuf() {
            return Support::Refused;
        }
        look_up(&self.keywords, key).max(particular)
    }

    fn format(&self, format: &str, types: Types) -> Support {
        let types = types - Types::NULL;
        let is_numeric = Types::NUMBER.includes(types);
        let table = if is_numeric { &self.number_formats } else { &self.formats };
        // A listed integer format is known to be taken only on an integer.
        let misapplied = is_numeric && format.starts_with("int") && types != Types::INTEGER;
        let listed = if misapplied { None } else { table.get(format) };
        support(listed.or_else(|| table.get("*")))
    }

    /// Whether a schema is parsed into a protobuf message, where whatever has no field is an error.
    pub(crate) fn is_protobuf(&self) -> bool {
        self.spelling == Spelling::Openapi
    }

    /// Whether the schema of a result must be an object at its root, as that of arguments must.
    pub(crate) fn wants_object_results(&self) -> bool {
        self.wire != Wire::Gemini
    }

    /// What the provider does with a root that has no `type`. Where no refusal is on record, it is doubtful.
    pub(crate) fn untyped_root(&self, is_empty: bool) -> Support {
        match self.wire {
            Wire::Gemini | Wire::GeminiInteractions => Support::Doubtful,
            Wire::OpenAiChat | Wire::OpenAiResponses if is_empty => Support::Doubtful,
            _ => Support::Refused,
        }
    }

    pub(crate) fn pattern(&self, source: &str) -> Support {
        const FEATURES: [(Construct, Feature); 5] = [
            (Construct::Lookaround, Feature::RegexLookaround),
            (Construct::Backreference, Feature::RegexBackreference),
            (Construct::WordBoundary, Feature::RegexWordBoundary),
            (Construct::UnicodeClass, Feature::RegexUnicodeClass),
            (Construct::InlineFlags, Feature::RegexInlineFlags),
        ];
        let Ok(pattern) = Pattern::parse(source) else { return Support::Doubtful };
        let repeat = usize::try_from(pattern.largest_repeat()).unwrap_or(usize::MAX);
        let repeat = self.amount(Limit::RegexRepeat, repeat);
        let used = FEATURES.into_iter().filter(|(used, _)| pattern.uses(*used));
        let unanchored = (!pattern.is_anchored()).then_some(Feature::RegexUnanchored);
        let features = used.map(|(_, feature)| feature).chain(unanchored);
        features.map(|feature| self.feature(feature)).fold(repeat, Support::max)
    }

    /// The feature that a member of an enum needs and the dialect lacks.
    pub(crate) fn lacks_for_member(&self, member: &Value) -> Option<Feature> {
        let needed = match member {
            Value::Null => Some(Feature::NullType),
            Value::Bool(_) | Value::Number(_) => Some(Feature::NonStringMember),
            Value::Array(_) | Value::Object(_) => Some(Feature::ContainerMember),
            Value::String(text) if text.is_empty() => Some(Feature::EmptyMember),
            Value::String(text) => text.contains(['"', '\n']).then_some(Feature::QuoteInMember),
        };
        needed.filter(|feature| !self.allows(*feature))
    }
}
