//! What is legal JSON Schema, but is unlikely to be what its author meant.

use std::collections::HashSet;

use bumpalo::Bump;
use serde_json::Value;

use crate::json::{self, Json, Types, child_pointer};
use crate::note::{Note, Part, Rule};
use crate::schema::{Class, Keyword, Operand, RawSchema, Schema, Subschema, SubschemaId, format};
use crate::toolset::PreparedTool;
use crate::util::text;

/// A note, and what to write instead where that is more particular than its rule's help.
pub(super) type Slip = (Note, Option<String>);

/// Keys that OpenAPI, Gemini, Ajv and editors give a meaning to.
const FOREIGN: [&str; 10] = [
    "example",
    "discriminator",
    "externalDocs",
    "xml",
    "propertyOrdering",
    "enumNames",
    "enumDescriptions",
    "markdownDescription",
    "errorMessage",
    "name",
];

/// What other schema languages call some keywords.
const ALIASES: [(&str, Keyword); 9] = [
    ("min", Keyword::Minimum),
    ("max", Keyword::Maximum),
    ("desc", Keyword::Description),
    ("regex", Keyword::Pattern),
    ("choices", Keyword::Enum),
    ("options", Keyword::Enum),
    ("defaultValue", Keyword::Default),
    ("props", Keyword::Properties),
    ("typ", Keyword::Type),
];

/// Each lower bound with its upper bound, and whether the two may be equal.
const RANGES: [(Keyword, Keyword, bool); 8] = [
    (Keyword::Minimum, Keyword::Maximum, true),
    (Keyword::Minimum, Keyword::ExclusiveMaximum, false),
    (Keyword::ExclusiveMinimum, Keyword::Maximum, false),
    (Keyword::ExclusiveMinimum, Keyword::ExclusiveMaximum, false),
    (Keyword::MinLength, Keyword::MaxLength, true),
    (Keyword::MinItems, Keyword::MaxItems, true),
    (Keyword::MinContains, Keyword::MaxContains, true),
    (Keyword::MinProperties, Keyword::MaxProperties, true),
];

pub(super) fn find(source: &PreparedTool) -> Vec<Slip> {
    let mut slips = descriptions(source);
    slips.extend(in_schema(&source.input, Part::Input));
    slips.extend(source.output.iter().flat_map(|schema| in_schema(schema, Part::Output)));
    slips
}

fn descriptions(source: &PreparedTool) -> Vec<Slip> {
    let says_something = |text: &str| !text.trim().is_empty();
    let document = source.input.document();
    let own = |id: SubschemaId| document[id].text(Keyword::Description).is_some_and(says_something);
    let is_described = |id: SubschemaId| {
        document.conjuncts(id).chain([id]).chain(document[id].branches()).any(own)
    };
    let mut notes = Vec::new();
    if !says_something(source.tool.description()) && !is_described(document.root()) {
        notes.push(Note::on_tool(Rule::MissingDescription, "the tool has no description"));
    }
    for (name, id) in document[document.root()].properties().filter(|(_, id)| !is_described(*id)) {
        let message = format!("{} has no description", text::quote(name));
        notes.push(Note::new(Rule::UndescribedParameter, &document[id].pointer, message));
    }
    notes.into_iter().map(|note| (note, None)).collect()
}

fn in_schema(schema: &Schema, part: Part) -> Vec<Slip> {
    let subschemas = &schema.document().subschemas;
    let partial: HashSet<SubschemaId> = subschemas.iter().flat_map(Subschema::in_place).collect();
    let mut slips = Vec::new();
    for (index, subschema) in subschemas.iter().enumerate() {
        // The rest were reached in a draft's meta-schema.
        if subschema.pointer.is_empty() || subschema.pointer.starts_with('/') {
            let id = SubschemaId(index);
            let mut finder = SlipFinder { schema, id, subschema, part, slips: &mut slips };
            finder.keywords();
            finder.format();
            finder.members();
            finder.ranges();
            finder.samples();
            if !partial.contains(&id) {
                finder.required();
            }
        }
    }
    slips
}

struct SlipFinder<'a> {
    schema: &'a Schema,
    id: SubschemaId,
    subschema: &'a Subschema,
    part: Part,
    slips: &'a mut Vec<Slip>,
}

impl SlipFinder<'_> {
    fn slip(&mut self, rule: Rule, pointer: String, message: String, help: Option<String>) {
        self.slips.push((Note::new(rule, pointer, message).about(self.part), help));
    }

    fn at(&self, keyword: Keyword) -> String {
        self.subschema.pointer_to(keyword)
    }

    fn at_item(&self, keyword: Keyword, index: usize) -> String {
        child_pointer(&self.at(keyword), index)
    }

    fn keywords(&mut self) {
        let types = self.subschema.types();
        for (key, operand) in self.subschema.keywords.iter() {
            let (name, applies_to) = (key.name(), key.keyword.restricts());
            if key.keyword.class() != Class::Normal {
                if !name.starts_with("x-") && !FOREIGN.contains(&name) {
                    self.unknown(name, operand);
                }
            } else if applies_to != Types::NONE && !applies_to.meets(types) {
                let (wanted, found) = (applies_to.phrase(), types.phrase());
                let message = format!("`{name}` applies only to {wanted}, and this is {found}");
                let help = counterpart(key.keyword, types - Types::NULL)
                    .map(|meant| format!("did you mean `{meant}`?"));
                self.slip(Rule::MisplacedKeyword, self.at(key.keyword), message, help);
            }
        }
    }

    fn unknown(&mut self, name: &str, operand: &Operand) {
        let types = self.subschema.types() - Types::NULL;
        let meant = match ALIASES.into_iter().find(|(alias, _)| *alias == name) {
            Some((_, meant)) => Some(counterpart(meant, types).unwrap_or(meant).name()),
            None => text::nearest(name, Keyword::known()),
        };
        let holds_schema = matches!(operand, Operand::Data(value) if value.has(Keyword::Type));
        let rule = if meant.is_some() { Rule::MisspeltKeyword } else { Rule::UnknownKeyword };
        let help = match meant {
            Some(meant) => Some(format!("write `{meant}`")),
            None if name == "optional" => {
                Some("remove it; a property is optional unless `required` lists it".to_owned())
            }
            None => holds_schema.then(|| "if it is a property, move it into `properties`".into()),
        };
        let message = format!("{} is not a keyword, so it has no effect", text::quote(name));
        self.slip(rule, child_pointer(&self.subschema.pointer, name), message, help);
    }

    fn format(&mut self) {
        let Some(written) = self.subschema.text(Keyword::Format) else { return };
        let known = || format::STRING_FORMATS.iter().map(|(name, _)| *name);
        // These are the standard's own, though nothing checks them.
        let is_international = written.starts_with("iri") || written.starts_with("idn-");
        if self.subschema.types().meets(Types::STRING)
            && !is_international
            && known().all(|name| name != written)
            && let Some(meant) = text::nearest(written, known())
        {
            let message = format!("{} is not a format, so nothing checks it", text::quote(written));
            let help = format!("write \"{meant}\"");
            self.slip(Rule::MisspeltFormat, self.at(Keyword::Format), message, Some(help));
        }
    }

    fn members(&mut self) {
        let Some(Value::Array(members)) = self.subschema.data(Keyword::Enum) else { return };
        if members.is_empty() {
            let message = "the enum has no members, so no value is valid".to_owned();
            self.slip(Rule::EmptyEnum, self.at(Keyword::Enum), message, None);
        }
        let types = self.subschema.types();
        if let Some(index) = members.iter().position(|member| !types.meets(Types::of_value(member)))
        {
            let member = text::excerpt(&members[index]);
            let message = format!("{member} is not {}, so it is never valid", types.phrase());
            self.slip(Rule::MistypedMember, self.at_item(Keyword::Enum, index), message, None);
        }
        let mut seen = HashSet::new();
        // Reading may have added a null of its own.
        if let Some(index) =
            members.iter().position(|member| !member.is_null() && !seen.insert(member))
        {
            let message = format!("{} is listed twice", text::excerpt(&members[index]));
            self.slip(Rule::RepeatedMember, self.at_item(Keyword::Enum, index), message, None);
        }
    }

    fn ranges(&mut self) {
        for (lower, upper, may_meet) in RANGES {
            let (Some(low), Some(high)) = (self.subschema.data(lower), self.subschema.data(upper))
            else {
                continue;
            };
            if low.as_f64() > high.as_f64() || (!may_meet && json::equal(low, high)) {
                let message =
                    format!("nothing satisfies both `{lower}: {low}` and `{upper}: {high}`");
                self.slip(Rule::EmptyRange, self.at(lower), message, None);
            }
        }
    }

    fn required(&mut self) {
        let subschema = self.subschema;
        let describes_others = subschema.names().any(|name| {
            name.applies_in_place() || matches!(name, Keyword::Ref | Keyword::PatternProperties)
        }) || subschema
            .one(Keyword::AdditionalProperties)
            .is_some_and(|id| self.schema.document()[id].boolean.is_none());
        if describes_others || !subschema.has(Keyword::Properties) {
            return;
        }
        // Only the first gets a suggestion, which costs a pass over all of the properties.
        let undefined =
            subschema.required().enumerate().filter(|(_, name)| subschema.property(name).is_none());
        for (earlier, (index, name)) in undefined.enumerate() {
            let listed = subschema.properties().map(|(name, _)| name);
            let meant = if earlier == 0 { text::nearest(name, listed) } else { None };
            let message =
                format!("{} is required, but is not among the properties", text::quote(name));
            let help = meant.map(|meant| format!("did you mean {}?", text::quote(meant)));
            self.slip(
                Rule::UndefinedRequired,
                self.at_item(Keyword::Required, index),
                message,
                help,
            );
        }
    }

    /// The default and the examples.
    fn samples(&mut self) {
        if let Some(default) = self.subschema.data(Keyword::Default)
            && let Some(reason) = self.refuses(default)
        {
            let message = format!("the default {} {reason}", text::excerpt(default));
            let help = default
                .is_null()
                .then(|| "remove the default, or let the schema allow null".to_owned());
            self.slip(Rule::InvalidDefault, self.at(Keyword::Default), message, help);
        }
        let examples = self.subschema.data(Keyword::Examples).and_then(Value::as_array);
        for (index, example) in examples.into_iter().flatten().enumerate() {
            if let Some(reason) = self.refuses(example) {
                let message = format!("the example {} {reason}", text::excerpt(example));
                self.slip(
                    Rule::InvalidExample,
                    self.at_item(Keyword::Examples, index),
                    message,
                    None,
                );
            }
        }
    }

    /// Why the subschema refuses `value`. Where that takes too much work to tell, nothing is said.
    fn refuses(&self, value: &Value) -> Option<String> {
        let Self { schema, id, subschema, .. } = *self;
        if is_plainly_valid(schema, id, value) {
            return None;
        }
        if !subschema.types().meets(Types::of_value(value)) {
            return Some(format!("is not {}", subschema.types().phrase()));
        }
        let arena = Bump::new();
        let value = Json::borrow(value, &arena).ok()?;
        let reason = || {
            let mut own = subschema.names().filter(|name| !name.is_annotation());
            match own.find(|name| !schema.passes(id, Some(*name), &value)) {
                Some(Keyword::Enum) => "is not a member of the enum".to_owned(),
                Some(name) => format!("does not satisfy `{name}`"),
                None => "does not fit its own schema".to_owned(),
            }
        };
        schema.bounded(|| Ok((!schema.passes(id, None, &value)).then(reason))).ok()?
    }
}

/// Decides most defaults without the cost of compiling a validator.
fn is_plainly_valid(schema: &Schema, id: SubschemaId, value: &Value) -> bool {
    let subschema = &schema.document()[id];
    let kind = Types::of_value(value);
    subschema.types().meets(kind)
        && subschema.each().all(|(name, operand)| match (name, operand) {
            (Keyword::Type, _) => true,
            (Keyword::Enum, Operand::Data(Value::Array(members))) => members.contains(value),
            (Keyword::AnyOf, Operand::List(branches)) => {
                branches.iter().any(|id| is_plainly_valid(schema, *id, value))
            }
            _ => !name.restricts().meets(kind),
        })
}

/// The keyword that does for `types` what `name` does for another type.
fn counterpart(name: Keyword, types: Types) -> Option<Keyword> {
    use Keyword::*;
    let families = [
        [Minimum, MinLength, MinItems, MinProperties],
        [Maximum, MaxLength, MaxItems, MaxProperties],
    ];
    let family = families.into_iter().find(|family| family.contains(&name))?;
    family.into_iter().find(|other| types != Types::NONE && other.restricts().includes(types))
}
