//! What a dialect has against one subschema as it is written.
//!
//! Lowering leaves alone whatever draws no objection, and a check as-is reports each one, so this
//! is the one place that decides it.

use serde_json::{Map, Value};

use super::dialect::look_up;
use super::{Dialect, Feature, Limit, Support, measure};
use crate::json::{Types, child_pointer};
use crate::note::{Note, Rule};
use crate::schema::{Class, Keyword, RawSchema, SchemaKey, raw_children};
use crate::util::{HashSet, text};

/// Something that a provider refuses, or may.
#[derive(Debug)]
pub(crate) struct Objection {
    pub(crate) support: Support,
    /// Its message is only what is objected to, as a phrase.
    pub(crate) note: Note,
    /// What to write instead, where that is more particular than the rule's help.
    pub(crate) remedy: Option<&'static str>,
}

/// Whether a subschema is the root, where providers have further rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    Root,
    Nested,
}

impl Placement {
    /// The feature that an object here needs to go without the keyword `properties`.
    pub(crate) fn without_properties(self) -> Feature {
        match self {
            Self::Root => Feature::RootWithoutProperties,
            Self::Nested => Feature::ObjectWithoutProperties,
        }
    }
}

struct ObjectionCollector<'a> {
    dialect: &'a Dialect,
    schema: &'a Map<String, Value>,
    types: Types,
    objections: Vec<Objection>,
}

impl Dialect {
    /// Looks at `schema`'s own keywords, and at whether its subschemas are booleans. The notes'
    /// pointers start at `schema`.
    pub(crate) fn objections(&self, schema: &Value, placement: Placement) -> Vec<Objection> {
        let Value::Object(map) = schema else { return Vec::new() };
        let listed = map
            .keyword(Keyword::Type)
            .map(|listed| listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice));
        let named = |name: &Value| Types::named(&name.as_str()?.to_ascii_lowercase());
        let types = listed.map_or(Types::ALL, |listed| listed.iter().filter_map(named).collect());
        let mut collector =
            ObjectionCollector { dialect: self, schema: map, types, objections: Vec::new() };
        collector.keywords(placement);
        collector.typing();
        collector.members();
        collector.long_enum();
        collector.branches();
        collector.containers(placement);
        for child in raw_children(schema).iter().filter(|child| child.schema.is_boolean()) {
            let rule = if *child.schema == true { Rule::AnyValue } else { Rule::ImpossibleValue };
            let name = child.keyword.name();
            let steps = Vec::from_iter(std::iter::once(name).chain(child.step.as_deref()));
            if let Some(feature) = self.lacks_for_boolean(child.keyword, placement) {
                collector.feature(feature, rule, &steps);
            }
        }
        collector.objections
    }

    /// The feature that `true` or `false` under `keyword` needs and the dialect lacks.
    pub(crate) fn lacks_for_boolean(&self, keyword: Keyword, at: Placement) -> Option<Feature> {
        let needed: &[Feature] = match keyword {
            Keyword::AdditionalProperties | Keyword::UnevaluatedProperties => &[],
            Keyword::Properties if at == Placement::Root => {
                &[Feature::BooleanSchema, Feature::BooleanParameter]
            }
            _ => &[Feature::BooleanSchema],
        };
        needed.iter().copied().find(|feature| !self.allows(*feature))
    }
}

impl ObjectionCollector<'_> {
    fn object_to(
        &mut self,
        support: Support,
        rule: Rule,
        steps: &[&str],
        remedy: Option<&'static str>,
        subject: impl FnOnce() -> String,
    ) {
        if !support.is_accepted() {
            let pointer = steps.iter().fold(String::new(), |at, step| child_pointer(&at, step));
            let note = Note::new(rule, pointer, subject());
            self.objections.push(Objection { support, note, remedy });
        }
    }

    /// Objects to a keyword, if the dialect lacks the feature that its use here needs.
    fn feature_at(&mut self, feature: Feature, rule: Rule, keyword: Keyword) {
        self.feature(feature, rule, &[keyword.name()]);
    }

    fn feature(&mut self, feature: Feature, rule: Rule, steps: &[&str]) {
        let (support, remedy) = (self.dialect.feature(feature), feature_remedy(feature));
        self.object_to(support, rule, steps, remedy, || feature.meaning().to_owned());
    }

    fn is(&self, types: Types) -> bool {
        self.schema.has(Keyword::Type) && self.types.meets(types)
    }

    fn keywords(&mut self, placement: Placement) {
        let dialect = self.dialect;
        for (name, value) in self.schema {
            let (steps, key) = (&[name.as_str()], || SchemaKey::of(name));
            let keyword = Keyword::of(name);
            let support = dialect.keyword_with(key(), value, self.types);
            let rule = match keyword {
                Keyword::Format if dialect.is_protobuf() => Rule::RiskyFormat,
                Keyword::AdditionalProperties if *value == false => Rule::UnsupportedSpelling,
                _ => rule_for(keyword),
            };
            self.object_to(support, rule, steps, keyword_remedy(keyword), || {
                if dialect.takes(key()) {
                    format!("`{name}: {}`", text::excerpt(value))
                } else {
                    format!("`{}`", name.escape_debug())
                }
            });
            if support == Support::Refused || keyword.class() == Class::Structural {
                continue;
            }
            // Of a doubtful keyword, only a refusal of its place is news.
            let placed = |table| Some(look_up(table, key())).filter(|placed| *placed > support);
            if placement == Placement::Root
                && let Some(support) = placed(&dialect.root)
            {
                let subject = || format!("`{name}` at the root");
                self.object_to(support, Rule::NonObjectRoot, steps, None, subject);
            }
            for (host, table) in
                [(Keyword::Ref, &dialect.beside_ref), (Keyword::AnyOf, &dialect.beside_any_of)]
            {
                if self.schema.has(host)
                    && keyword != host
                    && dialect.takes(host)
                    && let Some(support) = placed(table)
                {
                    let subject = || format!("`{}` beside `{host}`", name.escape_debug());
                    let remedy = match host {
                        Keyword::Ref => "remove it, or write the definition out in place of `$ref`",
                        _ => "move it into each branch of `anyOf`",
                    };
                    self.object_to(support, Rule::ComposedSchema, steps, Some(remedy), subject);
                }
            }
            if matches!(keyword, Keyword::Items | Keyword::Properties | Keyword::Required)
                && support.is_accepted()
                && !value.is_boolean()
                && !keyword.restricts().meets(self.types)
            {
                self.feature(Feature::MisplacedKeyword, Rule::MisplacedKeyword, steps);
            }
        }
    }

    fn typing(&mut self) {
        use Keyword::{AllOf, AnyOf, Const, Enum, Items, OneOf, Properties, Ref, Type};
        let (schema, rule) = (self.schema, Rule::UnsupportedSpelling);
        if self.is(Types::NULL) {
            self.feature_at(Feature::NullType, rule, Type);
        }
        match schema.keyword(Type) {
            Some(Value::Array(_)) => {
                self.feature_at(Feature::TypeList, rule, Type);
                if schema.has(Enum) {
                    self.feature_at(Feature::EnumBesideTypeList, rule, Type);
                }
            }
            Some(_) => {}
            None if schema.has_any(&[Ref, AnyOf, OneOf, AllOf]) => {}
            None if schema.has_any(&[Enum, Const]) => self.feature(Feature::UntypedEnum, rule, &[]),
            None if schema.has_any(&[Properties, Items]) => {
                self.feature(Feature::UntypedSchema, Rule::ImpliedType, &[])
            }
            None => self.feature(Feature::UntypedSchema, Rule::AnyValue, &[]),
        }
    }

    fn members(&mut self) {
        let listed = self.schema.list(Keyword::Enum).iter().map(|member| (Keyword::Enum, member));
        let constant = self.schema.keyword(Keyword::Const).map(|member| (Keyword::Const, member));
        for (keyword, member) in listed.chain(constant) {
            if let Some(feature) = self.dialect.lacks_for_member(member) {
                return self.feature_at(feature, Rule::UnsupportedMember, keyword);
            }
        }
    }

    fn long_enum(&mut self) {
        let Some(Value::Array(members)) = self.schema.keyword(Keyword::Enum) else { return };
        let is_long = self.dialect.amount(Limit::LongEnumMembers, members.len());
        if !is_long.is_accepted() {
            let characters = members.iter().map(measure::characters).sum();
            let support = self.dialect.amount(Limit::LongEnumCharacters, characters).min(is_long);
            self.object_to(support, Rule::OversizedSchema, &[Keyword::Enum.name()], None, || {
                format!("an enum of {} members and {characters} characters", members.len())
            });
        }
    }

    fn branches(&mut self) {
        let branches = self.schema.list(Keyword::AnyOf).iter();
        let mut firsts = branches.filter_map(|branch| branch.named(Keyword::Properties).next());
        let mut seen = HashSet::default();
        if !self.dialect.allows(Feature::SharedFirstKey) && firsts.any(|first| !seen.insert(first))
        {
            self.feature_at(Feature::SharedFirstKey, Rule::AmbiguousUnion, Keyword::AnyOf);
        }
    }

    fn containers(&mut self, placement: Placement) {
        let (dialect, schema) = (self.dialect, self.schema);
        if self.is(Types::ARRAY) && !self.schema.has(Keyword::Items) {
            self.feature_at(Feature::ArrayWithoutItems, Rule::ArrayWithoutItems, Keyword::Type);
        }
        let properties = schema.keyword(Keyword::Properties).and_then(Value::as_object);
        let names = || properties.into_iter().flat_map(Map::keys).map(String::as_str);
        for name in names() {
            // Where the rule was recorded at all, it was for the root's properties.
            let worst =
                if placement == Placement::Root { Support::Refused } else { Support::Doubtful };
            let subject = || format!("the property name {}", text::quote(name));
            let (support, steps) =
                (dialect.property_name(name).min(worst), [Keyword::Properties.name(), name]);
            self.object_to(support, Rule::IllegalPropertyName, &steps, None, subject);
        }
        for (pattern, _) in schema.named(Keyword::PatternProperties) {
            let subject = || format!("the pattern {}", text::quote(pattern));
            let (support, remedy) = (dialect.pattern(pattern), keyword_remedy(Keyword::Pattern));
            let steps = [Keyword::PatternProperties.name(), pattern];
            self.object_to(support, Rule::UnsupportedConstraint, &steps, remedy, subject);
        }
        if !self.is(Types::OBJECT) {
            return;
        }
        let required: HashSet<&str> = schema.required().collect();
        for name in names().filter(|name| !required.contains(name)) {
            let steps = [Keyword::Properties.name(), name];
            self.feature(Feature::OptionalProperty, Rule::OptionalProperty, &steps);
        }
        if required.iter().any(|name| !properties.is_some_and(|listed| listed.contains_key(*name)))
        {
            self.feature_at(Feature::UnlistedRequired, Rule::UnlistedRequired, Keyword::Required);
        }
        if properties.is_none() {
            let feature = placement.without_properties();
            self.feature_at(feature, Rule::ObjectWithoutProperties, Keyword::Type);
        }
        let is_empty = names().next().is_none();
        if is_empty {
            self.feature_at(Feature::EmptyObject, Rule::FreeFormObject, Keyword::Type);
        }
        // A dialect without the keyword cannot be told that an object is closed, and does not ask to be.
        if !dialect.takes(Keyword::AdditionalProperties) {
            return;
        }
        match schema.keyword(Keyword::AdditionalProperties) {
            Some(Value::Bool(false)) => {}
            // A provider that closes objects by default would let `{"type": "object"}` hold nothing.
            None if is_empty
                && placement == Placement::Nested
                && dialect.allows(Feature::OpenObject) =>
            {
                self.feature_at(Feature::OpenByDefault, Rule::FreeFormObject, Keyword::Type)
            }
            None => self.feature_at(Feature::OpenObject, Rule::OpenObject, Keyword::Type),
            Some(_) => {
                let rule = if is_empty { Rule::MapType } else { Rule::ExtraProperties };
                self.feature_at(Feature::OpenObject, rule, Keyword::AdditionalProperties);
            }
        }
    }
}

/// The rule under which the refusal of a keyword is reported.
fn rule_for(keyword: Keyword) -> Rule {
    match keyword {
        Keyword::OneOf => Rule::ExclusiveUnion,
        Keyword::AllOf => Rule::ComposedSchema,
        Keyword::PrefixItems => Rule::TupleType,
        Keyword::AdditionalProperties | Keyword::PatternProperties => Rule::MapType,
        Keyword::Const | Keyword::Ref | Keyword::Defs | Keyword::Definitions => {
            Rule::UnsupportedSpelling
        }
        _ if keyword.is_annotation() => Rule::UnsupportedAnnotation,
        _ => Rule::UnsupportedConstraint,
    }
}

fn keyword_remedy(keyword: Keyword) -> Option<&'static str> {
    Some(match keyword {
        Keyword::Const => "write an `enum` of one member",
        Keyword::Ref | Keyword::Defs | Keyword::Definitions => {
            "write each definition out where it is used"
        }
        Keyword::Schema | Keyword::Id | Keyword::Comment => "remove it",
        Keyword::AdditionalProperties => {
            "remove it; for a map, write a list of objects with a `key` and a `value`"
        }
        Keyword::Pattern => {
            "keep to classes, groups, anchors and small repeats, or check it in the tool"
        }
        Keyword::Format => "remove `format`, say it in the description, and check it in the tool",
        Keyword::Nullable => "write an `anyOf` with the branch `{\"type\": \"null\"}`",
        _ => return None,
    })
}

fn feature_remedy(feature: Feature) -> Option<&'static str> {
    Some(match feature {
        Feature::NullType => "leave null out, and make the property optional",
        Feature::TypeList => "write an `anyOf` with a branch for each type",
        Feature::EnumBesideTypeList => {
            "write an `anyOf` with the enum in one branch and null in another"
        }
        Feature::UntypedEnum => "add the `type` of its members",
        Feature::EmptyObject => {
            "list its properties; a tool without parameters goes without a schema"
        }
        _ => return None,
    })
}
