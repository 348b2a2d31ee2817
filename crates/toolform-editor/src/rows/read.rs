//! Makes a row of the keywords that were gathered for it, and asks to remove those that do not fit.

use std::cmp::Ordering;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use toolform::Keyword;
use toolform::json_file::{Exact, child_pointer};

use super::gather::{Choices, Gathered, Located, RowReader, is_mergeable, is_null_type, kind_of};
use super::{DEEPEST, Field, Kind, OtherKeys, Setting, number};

impl<'s> RowReader<'s> {
    /// The row for a value that must fit all of `places`.
    pub(super) fn field(
        &mut self,
        places: &[Located<'s>],
        mut said: Gathered<'s>,
        depth: usize,
    ) -> Field {
        let asked_before = self.requests;
        let mut field = Field { nullable: true, ..Field::default() };
        for place in places {
            field.nullable &= self.gather(place, &mut said, 0);
        }
        let Some(kind) = self.declared_kind(&said, &mut field).or_else(|| listed_kind(&said))
        else {
            // A removal just asked for may yet bring a type.
            if self.requests == asked_before {
                self.give_type(&places[0], &said, field.nullable && said.names_null, depth);
            }
            return field;
        };
        field.kind = kind;
        self.read_choices(&said, &mut field);

        let (mut descriptions, mut settings) = (IndexSet::new(), Vec::new());
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        let (mut items, mut others) = (Vec::new(), Vec::new());
        for &(name, ref at) in &said.keywords {
            match (name, at.value, kind) {
                ("type", ..) => {}
                ("description", Exact::String(text), _) => {
                    descriptions.insert(text.as_str());
                }
                ("properties" | "items", ..) if depth == DEEPEST => {
                    self.remove(&said.row, name, &at.pointer, "rows cannot nest any deeper");
                }
                ("properties", Exact::Object(_), Kind::Object) => properties.push(at),
                ("required", Exact::Array(_), Kind::Object) => required.push(at),
                ("additionalProperties", _, Kind::Object) => others.push(at),
                ("items", schema, Kind::Array) if is_mergeable(schema) => items.push(at.clone()),
                ("uniqueItems", Exact::Bool(unique), Kind::Array) => field.unique |= unique,
                _ => settings.push((name, at)),
            }
        }
        field.description = Vec::from_iter(descriptions).join("\n\n");
        // A row's own title or default comes before that of a definition.
        settings.sort_by_key(|(_, at)| at.via.len());
        for (name, at) in settings {
            if let Err(reason) = read_setting(name, at.value, &mut field) {
                self.remove(&said.row, name, &at.pointer, reason);
            }
        }
        match kind {
            Kind::Object => {
                self.read_properties(&said.row, &properties, &required, &mut field, depth);
                self.read_other_keys(&said.row, &others, &mut field, depth);
            }
            Kind::Array if items.iter().any(|item| !item.value.members().is_empty()) => {
                let said = Gathered { row: format!("{}[]", said.row), ..Gathered::default() };
                field.item = Some(Box::new(self.field(&items, said, depth + 1)));
            }
            _ => {}
        }
        let listed: usize = properties.iter().map(|list| list.value.members().len()).sum();
        let is_merged =
            places.len().max(items.len()).max(others.len()) > 1 || listed > field.properties.len();
        field.origin = Some(self.origin(&places[0], &said, &field, is_merged));
        field
    }

    /// The type that `type` keywords give.
    fn declared_kind(&mut self, said: &Gathered<'s>, field: &mut Field) -> Option<Kind> {
        let mut found = None;
        for (_, at) in said.keywords.iter().filter(|(name, _)| *name == "type") {
            let names = at.value.listed();
            let kinds: Vec<_> =
                names.iter().filter(|name| !is_null_type(name)).map(type_named).collect();
            match kinds.first().copied().flatten() {
                None => self.remove(&said.row, "type", &at.pointer, "Manual mode has no such type"),
                Some((kind, _)) if found.is_some_and(|earlier| earlier != kind) => {
                    self.remove(&said.row, "type", &at.pointer, "it contradicts another type");
                }
                Some((kind, _)) => {
                    found = Some(kind);
                    let is_alike =
                        |other: &Option<(Kind, bool)>| other.is_some_and(|o| o.0 == kind);
                    field.whole |= kinds.iter().flatten().all(|(_, whole)| *whole);
                    if !kinds.iter().all(is_alike) {
                        let kept =
                            names.iter().filter(|n| is_null_type(n) || is_alike(&type_named(n)));
                        let reason = "a row has one type, so only the first stays";
                        let kept: Exact = kept.cloned().collect();
                        self.replace(&said.row, "type", &at.pointer, reason, &kept);
                    }
                }
            }
        }
        found
    }

    /// Asks for the likeliest type, where the schema allows several.
    fn give_type(
        &mut self,
        place: &Located<'s>,
        said: &Gathered<'s>,
        nullable: bool,
        depth: usize,
    ) {
        let members = said.choices.iter().flat_map(|list| &list.members);
        let hints = said.keywords.iter().filter_map(|(name, _)| match *name {
            "properties" | "required" | "additionalProperties" => Some(Kind::Object),
            "items" | "prefixItems" => Some(Kind::Array),
            name => Setting::named(name).next()?.kind(),
        });
        let kind = members.filter_map(|member| kind_of(member)).chain(hints).next();
        let kind = kind.unwrap_or(if depth == 0 { Kind::Object } else { Kind::String }).name();
        let name =
            if nullable { Exact::Array(vec![kind.into(), "null".into()]) } else { kind.into() };
        let reason = format!("a row cannot be of any type, so it becomes {kind}");
        let (pointer, replacement) = match place.value {
            Exact::Object(_) => (child_pointer(&place.pointer, "type"), name),
            _ => (place.pointer.clone(), Exact::object([("type", name)])),
        };
        self.replace(&said.row, "type", &pointer, reason, &replacement);
    }

    fn read_choices(&mut self, said: &Gathered<'s>, field: &mut Field) {
        for Choices { keyword, place, members } in &said.choices {
            let text = |member: &Exact| match (member, field.kind) {
                (Exact::String(text), Kind::String) => Some(text.clone()),
                (Exact::Number(digits), Kind::Number) => number::parse(digits)
                    .filter(|value| !field.whole || number::is_whole(value))
                    .map(|_| digits.clone()),
                _ => None,
            };
            let fits = |member: &Exact| *member == Exact::Null || text(member).is_some();
            let allowed: IndexSet<String> = members.iter().filter_map(|m| text(m)).collect();
            let allowed = Vec::from_iter(allowed);
            if allowed.is_empty() {
                let reason = "allowed values must be strings or numbers, of the row's own type";
                self.remove(&said.row, keyword, &place.pointer, reason);
            } else if !members.iter().all(|member| fits(member)) {
                let kept = members.iter().copied().filter(|member| fits(member)).cloned().collect();
                let reason = "only the values of the row's own type stay";
                self.replace(&said.row, keyword, &place.pointer, reason, &kept);
            } else if field.allowed.is_empty() {
                field.allowed = allowed;
            } else if let Some(common) = common_values(field, &allowed) {
                field.allowed = common;
            } else {
                let reason = "it has no value in common with the row's other list";
                self.remove(&said.row, keyword, &place.pointer, reason);
            }
        }
    }

    fn read_properties(
        &mut self,
        row: &str,
        lists: &[&Located<'s>],
        required: &[&Located<'s>],
        field: &mut Field,
        depth: usize,
    ) {
        let row_of = |name: &str| row_below(row, name);
        let mut properties: IndexMap<&str, Vec<Located<'s>>> = IndexMap::new();
        for (name, at) in lists.iter().flat_map(|list| list.members()) {
            if is_mergeable(at.value) {
                properties.entry(name).or_default().push(at);
            } else {
                self.remove(&row_of(name), "properties", &at.pointer, "no row can stand for it");
            }
        }
        let mut names = HashSet::new();
        for list in required {
            let has_row = |name: &&Exact| name.as_str().is_some_and(|n| properties.contains_key(n));
            let (kept, lost): (Vec<_>, Vec<_>) = list.value.listed().iter().partition(has_row);
            names.extend(kept.iter().filter_map(|name| name.as_str()));
            if !lost.is_empty() {
                let lost = Vec::from_iter(lost.iter().map(ToString::to_string));
                let reason = format!("there is no row for {}", lost.join(", "));
                let kept: Exact = kept.into_iter().cloned().collect();
                self.replace(row, "required", &list.pointer, reason, &kept);
            }
        }
        for (name, places) in properties {
            let said = Gathered { row: row_of(name), ..Gathered::default() };
            field.properties.push(Field {
                name: name.to_owned(),
                required: names.contains(name),
                ..self.field(&places, said, depth + 1)
            });
        }
    }

    /// Reads each `additionalProperties`, once the properties have been read.
    fn read_other_keys(
        &mut self,
        row: &str,
        places: &[&Located<'s>],
        field: &mut Field,
        depth: usize,
    ) {
        let mut values = Vec::new();
        for &at in places {
            if is_mergeable(at.value) && at.value.members().is_empty() {
                if field.other_keys == OtherKeys::Unsaid {
                    field.other_keys = OtherKeys::Any;
                }
                continue;
            }
            let holder = at.pointer.rsplit_once('/').and_then(|(holder, _)| self.schema.at(holder));
            let beside = |keyword| holder.and_then(|holder| holder.get(keyword));
            let listed = beside("properties").map_or(0, |list| list.members().len());
            let reason = match at.value {
                _ if beside("patternProperties").is_some() => "it goes with `patternProperties`",
                _ if listed < field.properties.len() => "it speaks of only one part of the object",
                Exact::Bool(false) => {
                    field.other_keys = OtherKeys::None;
                    continue;
                }
                Exact::Object(_) if depth == DEEPEST => "rows cannot nest any deeper",
                Exact::Object(_) => {
                    values.push(at.clone());
                    continue;
                }
                _ => "its value is of the wrong type",
            };
            self.remove(row, "additionalProperties", &at.pointer, reason);
        }
        if !values.is_empty() && field.other_keys != OtherKeys::None {
            let said = Gathered { row: row_below(row, "*"), ..Gathered::default() };
            field.item = Some(Box::new(self.field(&values, said, depth + 1)));
            field.other_keys = OtherKeys::Typed;
        }
    }
}

/// The kind that a type's name stands for, and whether it is whole.
fn type_named(name: &Exact) -> Option<(Kind, bool)> {
    match name.as_str()? {
        "integer" => Some((Kind::Number, true)),
        name => Kind::ALL.into_iter().find(|kind| kind.name() == name).map(|kind| (kind, false)),
    }
}

/// How messages name a row in the object named `row`.
fn row_below(row: &str, name: &str) -> String {
    if row.is_empty() { name.to_owned() } else { format!("{row}.{name}") }
}

/// The row's allowed values that are also among `others`, if there are any.
fn common_values(field: &Field, others: &[String]) -> Option<Vec<String>> {
    let identity =
        |text| if field.kind == Kind::Number { number::identity(text) } else { Err(text) };
    let others: HashSet<_> = others.iter().map(|text| identity(text.as_str())).collect();
    let common = field.allowed.iter().filter(|text| others.contains(&identity(text.as_str())));
    Some(Vec::from_iter(common.cloned())).filter(|common| !common.is_empty())
}

/// The type of a row whose listed values are all strings or all numbers.
fn listed_kind(said: &Gathered<'_>) -> Option<Kind> {
    let members = said.choices.first()?.members.iter().filter(|member| ***member != Exact::Null);
    let mut kinds = members.map(|member| kind_of(member));
    let first = kinds.next()?;
    first.filter(|kind| kind.takes_allowed_values() && kinds.all(|other| other == first))
}

/// The error says why the keyword cannot be a setting.
fn read_setting(name: &str, value: &Exact, field: &mut Field) -> Result<(), String> {
    let Some(setting) = Setting::named(name).find(|setting| setting.applies_to(field.kind)) else {
        return Err(match name {
            "anyOf" | "oneOf" | "allOf" | "enum" | "items" | "properties" | "required" => {
                "Manual mode cannot show it in this form".to_owned()
            }
            _ if Setting::named(name).next().is_some()
                || matches!(name, "additionalProperties" | "uniqueItems") =>
            {
                format!("it does not apply to the type {}", field.kind.name())
            }
            _ if Keyword::of(name).is_annotation() => "Manual mode has no place for it".to_owned(),
            _ => "Manual mode has no such setting, so it will no longer be checked".to_owned(),
        });
    };
    let text = setting.text(value, field.kind).ok_or("its value is of the wrong type")?;
    let held = field.settings.entry(setting).or_insert_with(|| text.clone());
    let is_bound = setting.is_numeric() && setting != Setting::MultipleOf;
    let both = number::parse(&text).zip(number::parse(held)).filter(|_| is_bound);
    // Both bounds hold, so the tighter one says it all.
    match both.and_then(|(new, held)| number::compare(&new, &held)) {
        Some(order) if (order == Ordering::Greater) == setting.is_lower_bound() => *held = text,
        None if *held != text => return Err(format!("the row has another value for it, {held}")),
        _ => {}
    }
    Ok(())
}
