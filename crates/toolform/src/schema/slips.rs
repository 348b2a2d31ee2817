//! Slips and old spellings that involve several keywords at once.

use serde_json::{Map, Value};

use super::SchemaError;
use super::document::{Operand, Subschema, strings};
use super::keyword::Keyword;
use super::operand::is_gemini_type;
use super::raw::RawSchema;
use super::read::Normalizer;
use crate::json::{Types, child_pointer};
use crate::note::Rule;
use crate::schema::format;
use crate::util::IndexSet;

type Raw = Map<String, Value>;

impl Normalizer<'_> {
    pub(super) fn mend_together(
        &mut self,
        subschema: &mut Subschema,
        raw: &Raw,
    ) -> Result<(), SchemaError> {
        self.gather_required(subschema, raw);
        self.exclusive_flag(subschema, raw, Keyword::ExclusiveMinimum, Keyword::Minimum);
        self.exclusive_flag(subschema, raw, Keyword::ExclusiveMaximum, Keyword::Maximum);
        self.enum_on_array(subschema, raw);
        self.catch_all_pattern(subschema);
        let is_gemini = raw.keyword(Keyword::Type).is_some_and(is_gemini_type);
        if is_gemini {
            self.gemini_spelling(subschema);
        }
        match raw.keyword(Keyword::Nullable) {
            Some(Value::Bool(true)) => self.nullable(subschema, is_gemini),
            Some(Value::Bool(false)) => self.mend(&subschema.pointer, Keyword::Nullable, None),
            _ => {}
        }
        subschema.null_is_absent = raw.keyword(Keyword::NullIsAbsent) == Some(&Value::Bool(true));
        check_format_bounds(subschema)
    }

    /// Records that the author's `keyword` should be what it now is in `subschema`.
    fn mend_keyword(&mut self, subschema: &Subschema, keyword: Keyword) {
        self.mend(&subschema.pointer, keyword, subschema.data(keyword));
    }

    /// `required: true` on a property, and a `required` list inside `properties`.
    fn gather_required(&mut self, subschema: &mut Subschema, raw: &Raw) {
        let mut misplaced = Vec::new();
        for (name, value) in raw.named(Keyword::Properties) {
            let pointer = || child_pointer(&subschema.pointer_to(Keyword::Properties), name);
            if Keyword::of(name) == Keyword::Required && value.is_array() {
                let message = "moved `required` out of `properties`";
                self.note(Rule::MisplacedRequired, pointer(), message);
                self.mend(&subschema.pointer_to(Keyword::Properties), name, None);
                misplaced.extend(strings(value));
            } else if let Some(&Value::Bool(is_required)) = value.keyword(Keyword::Required) {
                let message = if is_required {
                    "moved the flag into the object's `required` list"
                } else {
                    "ignored the flag, since only the object's `required` list counts"
                };
                let flag = child_pointer(&pointer(), Keyword::Required);
                self.note(Rule::MisplacedRequired, flag, message);
                misplaced.extend(is_required.then_some(name.as_str()));
            }
        }
        if !misplaced.is_empty() {
            let required: IndexSet<&str> = subschema.required().chain(misplaced).collect();
            let required = Operand::Data(required.into_iter().collect());
            subschema.set(Keyword::Required, required);
            self.mend_keyword(subschema, Keyword::Required);
        }
    }

    /// Draft 4's `minimum: 0, exclusiveMinimum: true`.
    fn exclusive_flag(
        &mut self,
        subschema: &mut Subschema,
        raw: &Raw,
        flag: Keyword,
        bound: Keyword,
    ) {
        if raw.keyword(flag) == Some(&Value::Bool(true))
            && subschema.keywords.rename(bound, flag).is_some()
        {
            self.mend_keyword(subschema, flag);
            self.mend_keyword(subschema, bound);
            let message = format!("read the flag as `{flag}` with the value of `{bound}`");
            self.note(Rule::OldSpelling, subschema.pointer_to(flag), message);
        }
    }

    fn enum_on_array(&mut self, subschema: &mut Subschema, raw: &Raw) {
        let Some(Value::Array(members)) = subschema.data(Keyword::Enum) else { return };
        let of_items = !members.iter().any(Value::is_array) && !members.iter().all(Value::is_null);
        if subschema.types() - Types::NULL != Types::ARRAY
            || !of_items
            || subschema.has(Keyword::PrefixItems)
        {
            return;
        }
        let members = Value::from(members.clone());
        subschema.unset(Keyword::Enum);
        let items = subschema.one(Keyword::Items);
        // Items that are a boolean or have an enum of their own leave no place for it in the text.
        // On an array, or beside a `nullable` that no type takes up, it would be read otherwise.
        let is_nullable = raw.keyword(Keyword::Items).is_some_and(|raw| raw.has(Keyword::Nullable));
        let is_free = |items: &Subschema| {
            items.boolean.is_none()
                && !items.has(Keyword::Enum)
                && items.types() - Types::NULL != Types::ARRAY
                && (items.has(Keyword::Type) || !is_nullable)
        };
        if items.is_none_or(|items| is_free(&self.document[items])) {
            if items.is_none() {
                self.mend(&subschema.pointer, Keyword::Items, Some(&Map::new().into()));
            }
            self.mend(&subschema.pointer_to(Keyword::Items), Keyword::Enum, Some(&members));
            self.mend_keyword(subschema, Keyword::Enum);
        }
        let members = Operand::Data(members);
        match items.filter(|items| self.document[*items].boolean.is_none()) {
            Some(items) => {
                let mut mended = self.document[items].clone();
                self.insert(&mut mended, Keyword::Enum, members);
                self.document.subschemas[items.0] = mended;
            }
            None => {
                let items = self.invent(&subschema.pointer, Keyword::Enum, members);
                self.insert(subschema, Keyword::Items, Operand::One(items));
            }
        }
        let message = "applied the enum to each item, since no array could match it";
        self.note(Rule::EnumOnArray, subschema.pointer_to(Keyword::Enum), message);
    }

    /// OpenAPI 3.0's and Gemini's way to allow null.
    fn nullable(&mut self, subschema: &mut Subschema, is_gemini: bool) {
        let types = subschema.types();
        if let Some(Operand::Data(listed)) = subschema.get_mut(Keyword::Type) {
            if !types.meets(Types::NULL) {
                *listed = Types::listed(listed).chain([Types::NULL]).map(Types::keyword).collect();
            }
            self.null_member(subschema, is_gemini);
            self.mend_keyword(subschema, Keyword::Type);
            self.mend_keyword(subschema, Keyword::Nullable);
        } else if !subschema.is_vacuous() {
            let mut rules =
                Subschema { pointer: subschema.pointer.clone(), ..Subschema::default() };
            rules.is_snake_case = subschema.is_snake_case;
            rules.spellings = std::mem::take(&mut subschema.spellings);
            let keywords = std::mem::take(&mut subschema.keywords).into_iter();
            (subschema.keywords, rules.keywords) =
                keywords.partition(|(key, _)| key.keyword.is_annotation());
            let null = self.invent(&subschema.pointer, Keyword::Type, Operand::Data("null".into()));
            let branches = Operand::List(vec![self.add(rules), null]);
            subschema.set(Keyword::AnyOf, branches);
            subschema.spellings.push((Keyword::AnyOf, Keyword::Nullable));
        }
        let message = "read `nullable` as allowing the type null";
        self.note(Rule::OldSpelling, subschema.pointer_to(Keyword::Nullable), message);
    }

    /// Ajv wants null listed too, but beside `nullable` its authors mean it to be allowed. In
    /// Gemini's dialect that is no slip, since an enum there lists only strings.
    fn null_member(&mut self, subschema: &mut Subschema, is_gemini: bool) {
        let (keyword, mut members) = match subschema.members() {
            Some(members) if members.contains(&Value::Null) => return,
            Some(members) if !subschema.has(Keyword::Const) => (Keyword::Enum, members.to_vec()),
            Some(only) if !subschema.has(Keyword::Enum) => (Keyword::Const, only.to_vec()),
            _ => return,
        };
        members.push(Value::Null);
        subschema.set(Keyword::Enum, Operand::Data(members.into()));
        self.mend_keyword(subschema, Keyword::Enum);
        if subschema.unset(Keyword::Const).is_some() {
            subschema.spellings.push((Keyword::Enum, Keyword::Const));
            self.mend_keyword(subschema, Keyword::Const);
        }
        if !is_gemini {
            let message = format!("allowed null, which `nullable` asks for and `{keyword}` lacks");
            self.note(Rule::NullableEnum, subschema.pointer_to(Keyword::Enum), message);
        }
    }

    /// Gemini keeps the order of properties apart, marks an enum with `format: "enum"`, and writes the
    /// members of a numeric one as strings.
    fn gemini_spelling(&mut self, subschema: &mut Subschema) {
        if let Some(Operand::Data(order)) = subschema.unset(Keyword::PropertyOrdering)
            && let Some(Operand::Named(properties)) = subschema.get_mut(Keyword::Properties)
        {
            let order: IndexSet<&str> = strings(&order).collect();
            properties.sort_by_cached_key(|name, _| {
                order.get_index_of(name.as_str()).unwrap_or(usize::MAX)
            });
        }
        if subschema.data(Keyword::Format).is_some_and(|format| format == "enum") {
            subschema.unset(Keyword::Format);
        }
        if Types::NUMBER.includes(subschema.types())
            && let Some(Operand::Data(Value::Array(members))) = subschema.get_mut(Keyword::Enum)
        {
            read_numeric_members(members);
            self.mend_keyword(subschema, Keyword::Enum);
        }
    }
}

/// Reads `["1", "2"]` as `[1, 2]`.
pub(crate) fn read_numeric_members(members: &mut [Value]) {
    for member in members {
        if let Some(number) = member.as_str().and_then(|text| text.parse().ok()) {
            *member = Value::Number(number);
        }
    }
}

fn check_format_bounds(subschema: &Subschema) -> Result<(), SchemaError> {
    let format = subschema.text(Keyword::Format).unwrap_or_default();
    for keyword in Keyword::FORMAT_BOUNDS {
        let Some(limit) = subschema.text(keyword) else { continue };
        let message = if !format::is_ordered(format) {
            format!("`{keyword}` needs a `format` that has an order, such as date or date-time")
        } else if format::compare(format, limit, limit).is_none() {
            format!("`{keyword}` must itself have the format {format}")
        } else {
            continue;
        };
        return Err(SchemaError::invalid(subschema.pointer_to(keyword), message));
    }
    Ok(())
}
