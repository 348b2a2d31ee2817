//! What a provider has against one tool as it is written.

use indexmap::IndexMap;
use serde_json::Value;

use super::checked_tool::{CheckedTool, Site, Written};
use crate::json::{Types, child_pointer};
use crate::note::{Note, Part, Rule};
use crate::schema::{Keyword, RawSchema, snake_case};
use crate::target::{Dialect, Feature, ItemBounds, Limit, Objection, Placement, Support, Wire};
use crate::toolset::header_misuse;
use crate::util::text;

/// Where a dialect refuses one of these, the author has to move its subschemas rather than delete
/// them, as from `oneOf` to `anyOf`. So they are still checked.
const REWRITABLE: [Keyword; 5] =
    [Keyword::Defs, Keyword::Definitions, Keyword::OneOf, Keyword::AllOf, Keyword::PrefixItems];

pub(super) fn refusals(subject: &CheckedTool<'_>, dialect: &Dialect) -> Vec<Objection> {
    let mut refusals = Vec::new();
    if let (Some(rule), Some(_)) = (&dialect.tool_names, subject.tool)
        && !rule.allows(subject.name)
    {
        let phrase = format!("the tool name {}", text::quote(subject.name));
        let note = Note::on_tool(Rule::IllegalToolName, phrase);
        refusals.push(Objection { support: rule.support(subject.name), note, remedy: None });
    }
    if let Some(written) = &subject.input {
        refusals.extend(AsIsChecker::of(subject, written, dialect));
    }
    if dialect.wire == Wire::Mcp
        && let Some(note) = subject.prepared.and_then(|tool| header_misuse(&tool.input))
    {
        refusals.push(Objection { support: Support::Refused, note, remedy: None });
    }
    if dialect.wire.declares_results()
        && let Some(written) = &subject.output
    {
        // The rules were recorded for arguments, so for a result they are only doubtful. But
        // Gemini parses `response` into the same protobuf message as `parameters`.
        let worst = if dialect.is_protobuf() { Support::Refused } else { Support::Doubtful };
        let plain = dialect.fallback.as_deref().unwrap_or(dialect);
        for found in AsIsChecker::of(subject, written, plain) {
            refusals.push(Objection { support: found.support.min(worst), ..found });
        }
    }
    refusals
}

struct AsIsChecker<'a> {
    written: &'a Written<'a>,
    dialect: &'a Dialect,
    refusals: Vec<Objection>,
}

impl<'a> AsIsChecker<'a> {
    fn of(
        tool: &CheckedTool<'_>,
        written: &'a Written<'a>,
        dialect: &'a Dialect,
    ) -> Vec<Objection> {
        let mut checker = Self { written, dialect, refusals: Vec::new() };
        let wants_object = written.part == Part::Input || dialect.wants_object_results();
        if wants_object {
            checker.root();
        }
        let mut next = 0;
        while let Some(site) = written.sites.get(next) {
            next += 1;
            match site.keyword {
                None if wants_object => checker.site(site, Placement::Root),
                Some(holder) if !dialect.takes(holder) && !REWRITABLE.contains(&holder) => {
                    next = site.end
                }
                _ => checker.site(site, Placement::Nested),
            }
        }
        checker.broken_references(tool);
        checker.recursion();
        checker.meta_schema();
        let bounds = (Limit::MaxItemsSum, ItemBounds::of(written.root, dialect).sum);
        for (limit, amount) in written.size.amounts().into_iter().chain([bounds]) {
            let refusal = excess(dialect, limit, amount, Rule::OversizedSchema, "a schema");
            checker.refusals.extend(refusal);
        }
        for refusal in &mut checker.refusals {
            refusal.note.part = written.part;
        }
        checker.refusals
    }

    fn refuse(&mut self, support: Support, rule: Rule, pointer: &str, phrase: &str) {
        if !support.is_accepted() {
            let note = Note::new(rule, pointer, phrase);
            self.refusals.push(Objection { support, note, remedy: None });
        }
    }

    fn feature(&mut self, feature: Feature, rule: Rule, pointer: &str) {
        self.refuse(self.dialect.feature(feature), rule, pointer, feature.meaning());
    }

    fn root(&mut self) {
        let root = self.written.root;
        let is_empty = root.as_object().is_some_and(serde_json::Map::is_empty);
        let is_googles = self.dialect.wire.is_googles();
        let (support, pointer) = match root.keyword(Keyword::Type) {
            Some(name) if name == "object" => return,
            Some(Value::String(name)) if is_googles && name.eq_ignore_ascii_case("object") => {
                return;
            }
            Some(_) => (Support::Refused, "/type"),
            None => (self.dialect.untyped_root(is_empty), ""),
        };
        self.refuse(support, Rule::NonObjectRoot, pointer, r#"a root without `"type": "object"`"#);
    }

    fn site(&mut self, site: &Site<'_>, placement: Placement) {
        // Protobuf takes a field's name in snake_case too, and null for one that is not set.
        let read = self.dialect.is_protobuf().then(|| snake_case::as_gemini_reads(site.schema));
        let read = read.flatten();
        for mut objection in
            self.dialect.objections(read.as_ref().unwrap_or(site.schema), placement)
        {
            if read.is_some() {
                objection.note.pointer = as_written(&objection.note.pointer, site.schema);
            }
            objection.note.pointer.insert_str(0, &site.pointer);
            self.refusals.push(objection);
        }
        if self.dialect.is_protobuf() && site.schema.list(Keyword::Enum).contains(&Value::Null) {
            // The field is a list of strings, and `nullable` says the rest.
            let pointer = child_pointer(&site.pointer, Keyword::Enum);
            self.refuse(Support::Refused, Rule::UnsupportedMember, &pointer, "null in an enum");
        }
        if let Some(reference) = site.schema.text(Keyword::Ref)
            && self.dialect.takes(Keyword::Ref)
            && let Some(feature) = reference_feature(reference)
        {
            let pointer = child_pointer(&site.pointer, Keyword::Ref);
            self.feature(feature, Rule::NestedReference, &pointer);
        }
    }

    /// A provider that follows references cannot follow these.
    fn broken_references(&mut self, subject: &CheckedTool<'_>) {
        if self.dialect.keyword(Keyword::Ref.name()) != Support::Enforced {
            return;
        }
        let part = self.written.part;
        for note in subject.notes().filter(|note| note.part == part) {
            let phrase = match note.rule {
                Rule::DanglingReference => "a `$ref` that leads to nothing",
                // `#` does lead somewhere, if not where its author meant.
                Rule::MisplacedDefinition
                    if self.written.root.pointer(&note.pointer).is_some_and(|to| to != "#") =>
                {
                    "a `$ref` that leads to nothing"
                }
                Rule::EndlessReference => "a cycle of references that consumes no input",
                _ => continue,
            };
            self.refuse(Support::Refused, note.rule, &note.pointer, phrase);
        }
    }

    fn recursion(&mut self) {
        let Some(schema) = self.written.read else { return };
        if !self.dialect.takes(Keyword::Ref) {
            return;
        }
        // The root is read first, so the last reference to a definition is the nearest to its cycle.
        let subschemas = schema.document().subschemas.iter();
        let uses: IndexMap<_, _> =
            subschemas.filter_map(|user| Some((user.reference()?, user))).collect();
        for (id, user) in uses {
            let definition = &schema.shape().definitions()[id.0];
            let (recurs, feature) = if self.dialect.allows(Feature::Recursion) {
                (definition.recursive_through_required, Feature::RequiredRecursion)
            } else {
                (definition.recursive, Feature::Recursion)
            };
            if recurs {
                self.feature(feature, Rule::RecursiveSchema, &user.pointer_to(Keyword::Ref));
            }
        }
    }

    fn meta_schema(&mut self) {
        let is_protobuf = self.dialect.is_protobuf();
        if self.dialect.allows(Feature::MalformedSchema) && !is_protobuf {
            return;
        }
        for pointer in self.written.malformed() {
            let Some(value) = self.written.root.pointer(pointer) else { continue };
            if is_protobuf && value.is_null() {
                continue;
            }
            let key = pointer.rsplit('/').next().unwrap_or_default();
            let support = if is_protobuf && fits_no_field(Keyword::of(key), value) {
                Support::Refused
            } else {
                self.dialect.feature(Feature::MalformedSchema)
            };
            let phrase = format!("the malformed value {}", text::excerpt(value));
            self.refuse(support, Rule::MalformedSchema, pointer, &phrase);
        }
    }
}

/// The refusal of `whole` for having `amount` of something, if that is too much.
pub(super) fn excess(
    dialect: &Dialect,
    limit: Limit,
    amount: usize,
    rule: Rule,
    whole: &str,
) -> Option<Objection> {
    let support = dialect.amount(limit, amount);
    if support.is_accepted() {
        return None;
    }
    let most = dialect.limits.get(&limit)?.value;
    let phrase = format!("{whole} with {amount} {} (the limit is {most})", limit.meaning());
    Some(Objection { support, note: Note::on_tool(rule, phrase), remedy: None })
}

/// A pointer into `schema`, with its first keyword in snake_case if the author has it so.
fn as_written(pointer: &str, schema: &Value) -> String {
    let first = pointer.split('/').nth(1).unwrap_or_default();
    match snake_case::name(Keyword::of(first)).filter(|name| schema.get(name).is_some()) {
        Some(name) => pointer.replacen(first, name, 1),
        None => pointer.to_owned(),
    }
}

/// What a reference needs unless it leads to a top-level definition.
fn reference_feature(reference: &str) -> Option<Feature> {
    let name =
        reference.strip_prefix("#/$defs/").or_else(|| reference.strip_prefix("#/definitions/"));
    match name {
        Some(name) if !name.contains('/') => None,
        _ if reference == "#" => Some(Feature::RootReference),
        _ => Some(Feature::NestedReference),
    }
}

/// Gemini's message takes much that the meta-schema does not, such as `STRING`, but not these.
fn fits_no_field(keyword: Keyword, value: &Value) -> bool {
    match (keyword, value) {
        (Keyword::Type, Value::String(name)) => {
            Types::named(&name.to_ascii_lowercase()).is_none() && name != "TYPE_UNSPECIFIED"
        }
        (Keyword::Required, Value::Bool(_)) | (Keyword::Items, Value::Array(_)) => true,
        _ => false,
    }
}
