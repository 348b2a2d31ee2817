//! Reads a target file. The built-in targets are such files too.

use std::sync::Arc;

use serde::Deserialize;

use super::accepted::Accepted;
use super::api::{Api, Messages};
use super::dialect::{FormatTable, KeywordTable, OPENAPI_FIELDS};
use super::{
    Capability, Dialect, Fact, Feature, Limit, NameRule, Section, Source, Spelling, Support,
    Target, TargetError,
};
use crate::schema::{Class, Keyword, SchemaKey};
use crate::util::{IndexMap, text};
use crate::wire::{Server, StopMeaning, Wire};

/// The version of the file format that this release reads.
const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    name: Option<String>,
    description: Option<String>,
    extends: Option<String>,
    strict: Option<bool>,
    fallback: Option<String>,
    answers: Option<String>,
    wire: Option<Wire>,
    spelling: Option<Spelling>,
    sources: IndexMap<String, Source>,
    names: Names,
    keywords: KeywordTable,
    root: KeywordTable,
    beside_ref: KeywordTable,
    beside_any_of: KeywordTable,
    formats: FormatTable,
    number_formats: FormatTable,
    features: IndexMap<Feature, Fact<Support>>,
    limits: IndexMap<Limit, Fact<usize>>,
    /// Limits of the extended target that no longer hold.
    lifted_limits: Vec<Limit>,
    server: Option<String>,
    hosts: Vec<String>,
    capabilities: IndexMap<Capability, Fact<Support>>,
    messages: Messages,
    stop_reasons: IndexMap<String, Fact<StopMeaning>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Names {
    tool: Option<NameRule>,
    property: Option<NameRule>,
}

pub(super) fn read(text: &str) -> Result<Dialect, TargetError> {
    let syntax = |error: toml::de::Error| TargetError(error.to_string().trim_end().to_owned());
    // The version comes first, so that a newer file is not blamed for its new keys.
    let format = toml::from_str::<Version>(text).map_err(syntax)?.format.unwrap_or(FORMAT);
    if format != FORMAT {
        let message =
            format!("the file has format {format}, and this release reads format {FORMAT}");
        return Err(TargetError(message));
    }
    let file: File = toml::from_str(text).map_err(syntax)?;
    let mut dialect = file.base()?;
    if let Some(fallback) = &file.fallback {
        dialect.fallback = Some(Arc::new(fallback.parse::<Target>()?.dialect().clone()));
    }
    // Names are the API's rule, not the strict mode's, so they hold for every tool of a request.
    if let Some(fallback) = dialect.fallback.as_mut().map(Arc::make_mut) {
        fallback.property_names = file.names.property.clone().or(fallback.property_names.take());
    }
    file.apply_to(&mut dialect);
    check(&dialect).map_err(TargetError)?;
    Ok(dialect)
}

impl File {
    fn base(&self) -> Result<Dialect, TargetError> {
        if let Some(base) = &self.extends {
            return Ok(base.parse::<Target>()?.dialect().clone());
        }
        let missing =
            r#"a target needs `extends = "TARGET"`, or `wire = "..."` to start from nothing"#;
        let wire = self.wire.ok_or_else(|| TargetError(missing.to_owned()))?;
        Ok(Dialect {
            name: <_>::default(),
            description: String::new(),
            wire,
            spelling: Spelling::default(),
            strict: false,
            fallback: None,
            answers: None,
            tool_names: None,
            property_names: None,
            keywords: KeywordTable::default(),
            root: KeywordTable::default(),
            beside_ref: KeywordTable::default(),
            beside_any_of: KeywordTable::default(),
            formats: FormatTable::default(),
            number_formats: FormatTable::default(),
            features: IndexMap::default(),
            limits: IndexMap::default(),
            sources: IndexMap::default(),
            accepted: Accepted::default(),
            api: Api::default(),
            server: Server::of(wire),
        })
    }

    fn apply_to(self, dialect: &mut Dialect) {
        fn replace<T>(slot: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *slot = value;
            }
        }
        dialect.name = self.name.as_deref().unwrap_or("custom").into();
        replace(&mut dialect.description, self.description);
        replace(&mut dialect.strict, self.strict.or(self.fallback.map(|_| true)));
        if !dialect.strict {
            dialect.fallback = None;
        }
        replace(&mut dialect.answers, self.answers.map(Some));
        if let Some(wire) = self.wire.filter(|wire| *wire != dialect.wire) {
            change_wire(dialect, wire);
        }
        let Self { server, hosts, capabilities, messages, stop_reasons, .. } = self;
        dialect.api.extend(Api { server, hosts, capabilities, messages, stop_reasons });
        dialect.server = dialect.api.server(dialect.wire);
        replace(&mut dialect.spelling, self.spelling);
        replace(&mut dialect.tool_names, self.names.tool.map(Some));
        replace(&mut dialect.property_names, self.names.property.map(Some));
        dialect.sources.extend(self.sources);
        dialect.keywords.extend(self.keywords);
        dialect.root.extend(self.root);
        dialect.beside_ref.extend(self.beside_ref);
        dialect.beside_any_of.extend(self.beside_any_of);
        dialect.formats.extend(self.formats);
        dialect.number_formats.extend(self.number_formats);
        dialect.features.extend(self.features);
        // An inherited limit on the sum would undo what the file allows one array.
        let most_items = self.limits.get(&Limit::MaxItems).map(|fact| fact.value);
        if self.lifted_limits.contains(&Limit::MaxItems)
            || most_items.is_some_and(|most| most > dialect.allowance(Limit::MaxItems))
        {
            dialect.limits.shift_remove(&Limit::MaxItemsSum);
        }
        dialect.limits.retain(|limit, _| !self.lifted_limits.contains(limit));
        dialect.limits.extend(self.limits);
        dialect.accepted = Accepted::of(dialect);
    }
}

/// What was known of one API says nothing of another. A strict mode is served by its fallback's.
fn change_wire(dialect: &mut Dialect, wire: Wire) {
    (dialect.wire, dialect.api) = (wire, Api::default());
    if let Some(plain) = dialect.fallback.as_ref().filter(|plain| plain.wire == wire) {
        dialect.api = plain.api.clone();
        for (key, source) in &plain.sources {
            dialect.sources.entry(key.clone()).or_insert_with(|| source.clone());
        }
    }
}

/// Refuses what would otherwise fail in silence: a misspelt keyword, or rules that nothing can meet.
fn check(dialect: &Dialect) -> Result<(), String> {
    let placed = [&dialect.keywords, &dialect.root, &dialect.beside_ref, &dialect.beside_any_of];
    let known = || Keyword::known().chain([Keyword::Example.name()]);
    for name in placed.into_iter().flat_map(KeywordTable::keys).map(SchemaKey::name) {
        if known().all(|known| known != name)
            && let Some(near) = text::nearest(name, known())
        {
            let (name, near) = (text::quote(name), text::quote(near));
            return Err(format!("{name} is not a keyword; did you mean {near}?"));
        }
    }
    let essential = {
        use Keyword::*;
        [Type, Properties, Required, Items, Enum, AnyOf, Description]
    };
    if let Some(name) = essential.into_iter().find(|name| !dialect.takes(*name)) {
        return Err(format!("every target must take `{name}`, which the encodings are made of"));
    }
    let name_rules = || dialect.tool_names.iter().chain(&dialect.property_names);
    if !name_rules().all(NameRule::leaves_room) {
        return Err(
            "a name rule must allow lower-case letters, digits, `_` and a length of 32".to_owned()
        );
    }
    if let Some(name) = &dialect.answers {
        name.parse::<Target>().map_err(|error| error.0)?;
    }
    if dialect.spelling == Spelling::Openapi {
        let normal = Keyword::ALL.iter().copied().filter(|name| name.class() == Class::Normal);
        let is_beyond = |name: &Keyword| dialect.takes(*name) && !OPENAPI_FIELDS.contains(name);
        if let Some(name) = normal.chain([Keyword::Other]).find(is_beyond) {
            return Err(format!(
                "the openapi spelling has no place for `{name}`; extend \"gemini\" instead"
            ));
        }
        if dialect.wire != Wire::Gemini {
            return Err("the openapi spelling needs `wire = \"gemini\"`".to_owned());
        }
    }
    dialect.api.check(&dialect.server)?;
    let spelt = Vec::from_iter(dialect.messages().chain(dialect.stop_reasons()));
    let facts = Section::ALL.iter().flat_map(|section| dialect.section(*section));
    let mut cited = facts
        .map(|(_, fact)| fact)
        .chain(dialect.features.values())
        .chain(dialect.api.capabilities.values())
        .map(|fact| &fact.source)
        .chain(dialect.limits.values().map(|fact| &fact.source))
        .chain(spelt.iter().map(|(_, fact)| &fact.source))
        .chain(name_rules().map(|rule| &rule.source))
        .flatten();
    match cited.find(|source| !dialect.sources.contains_key(*source)) {
        Some(source) => Err(format!("the source {} is not under [sources]", text::quote(source))),
        None => Ok(()),
    }
}
