//! The schema of an object as someone sees it who must not know some of its properties.

use serde_json::Value;

use super::{Document, Keyword, Operand, Schema, SchemaError, Subschema, SubschemaId, closure};
use crate::util::{IndexSet, text};

impl Schema {
    /// The subschemas that list `name` as a property of the value itself, or require it.
    pub(crate) fn listing(&self, name: &str) -> Vec<SubschemaId> {
        let document = self.document();
        let lists =
            |own: &Subschema| own.property(name).is_some() || own.required().any(|n| n == name);
        describing(document).into_iter().filter(|id| lists(&document[*id])).collect()
    }

    /// The schema without the properties `names`. It takes all that this one takes, once those
    /// keys are removed, and its subschemas keep their ids and their places in the author's text.
    pub(crate) fn without(&self, names: &[&str]) -> Result<Self, SchemaError> {
        let written = self.document();
        let judges = closure(written.root(), |id| same_value(written, id)).into_iter();
        let naming: IndexSet<SubschemaId> =
            judges.filter(|id| remove(&mut written[*id].clone(), names)).collect();
        let mentions = |id| !closure(id, |id| same_value(written, id)).is_disjoint(&naming);
        let (mut document, mut changed) = (written.clone(), IndexSet::default());
        let described = describing(written);
        for &id in &described {
            let mut own = written[id].clone();
            let mut is_changed = remove(&mut own, names);
            for keyword in [
                Keyword::Not,
                Keyword::If,
                Keyword::OneOf,
                Keyword::DependentSchemas,
                Keyword::PropertyNames,
            ] {
                let depends = match (keyword, own.get(keyword)) {
                    (_, None) => false,
                    (_, Some(Operand::Named(by))) => {
                        names.iter().any(|name| by.contains_key(*name))
                    }
                    (Keyword::PropertyNames, Some(Operand::One(keys))) => written[*keys]
                        .members()
                        .into_iter()
                        .flatten()
                        .any(|key| has_any(key, names)),
                    (_, Some(operand)) => operand.children().into_iter().any(mentions),
                };
                if depends {
                    relax(&mut document, &mut own, keyword, names);
                    is_changed = true;
                }
            }
            if is_changed {
                document.subschemas[id.0] = own;
                changed.insert(id);
            }
        }
        if let Some(shared) = nested(&document, &described).intersection(&changed).next() {
            let message = format!(
                "this also describes a nested value, where {} cannot be hidden; \
                give the arguments a type of their own",
                text::join(names.iter().map(|name| text::quote(name)), "and")
            );
            return Err(SchemaError::invalid(&document[*shared].pointer, message));
        }
        Self::of_document(document, self.notes().to_vec())
    }
}

/// The subschemas directly below `id` that judge the same value.
fn same_value(document: &Document, id: SubschemaId) -> impl Iterator<Item = SubschemaId> {
    let referenced = document[id].reference().map(|definition| document[definition].body);
    document[id].in_place().chain(referenced)
}

/// The subschemas that say what the whole value holds. Those under `not` and `if` only test it.
fn describing(document: &Document) -> IndexSet<SubschemaId> {
    closure(document.root(), |id| {
        let tests = [Keyword::Not, Keyword::If].map(|keyword| document[id].one(keyword));
        same_value(document, id).filter(move |child| !tests.contains(&Some(*child)))
    })
}

/// The subschemas that judge a part of the value, at any depth.
fn nested(document: &Document, described: &IndexSet<SubschemaId>) -> IndexSet<SubschemaId> {
    let parts = |id: SubschemaId| {
        let held = document[id].each().filter(|(keyword, _)| !keyword.applies_in_place());
        held.flat_map(|(_, operand)| operand.children())
    };
    let mut found: IndexSet<SubschemaId> = described.iter().flat_map(|id| parts(*id)).collect();
    let mut next = 0;
    while let Some(&id) = found.get_index(next) {
        found.extend(parts(id).chain(same_value(document, id)));
        next += 1;
    }
    found
}

/// Takes `names` out of one subschema's own keywords, and says whether it had any.
fn remove(own: &mut Subschema, names: &[&str]) -> bool {
    // A keyword that we do not know, such as `discriminator` or `x-order`, goes whole.
    let keywords = own.keywords.len();
    own.keywords.retain(|key, operand| {
        key.keyword != Keyword::Other
            || !matches!(operand, Operand::Data(data) if has_any(data, names))
    });
    let mut found = own.keywords.len() < keywords;
    let mut keep = |name: &str| {
        found |= names.contains(&name);
        !names.contains(&name)
    };
    let mut counts = false;
    for (key, operand) in own.keywords.iter_mut() {
        match (key.keyword, operand) {
            (Keyword::Properties, Operand::Named(listed)) => listed.retain(|name, _| keep(name)),
            (Keyword::Required | Keyword::PropertyOrdering, Operand::Data(Value::Array(list))) => {
                list.retain(|name| name.as_str().is_none_or(&mut keep));
            }
            (Keyword::DependentRequired, Operand::Data(Value::Object(lists))) => {
                lists.retain(|name, _| keep(name));
                for list in lists.values_mut().filter_map(Value::as_array_mut) {
                    list.retain(|name| name.as_str().is_none_or(&mut keep));
                }
            }
            (Keyword::Enum | Keyword::Examples, Operand::Data(Value::Array(samples))) => {
                for sample in samples.iter_mut().filter_map(Value::as_object_mut) {
                    sample.retain(|name, _| keep(name));
                }
            }
            (Keyword::MinProperties, Operand::Data(least)) => {
                *least = least.as_u64().unwrap_or(0).saturating_sub(names.len() as u64).into();
                counts = true;
            }
            (
                Keyword::Const | Keyword::Default | Keyword::Example,
                Operand::Data(Value::Object(sample)),
            ) => sample.retain(|name, _| keep(name)),
            _ => {}
        }
    }
    if own.data(Keyword::Required).and_then(Value::as_array).is_some_and(Vec::is_empty) {
        own.unset(Keyword::Required);
    }
    found || counts
}

/// Whether `data` has one of the `names` as a key or as a string, at any depth.
fn has_any(data: &Value, names: &[&str]) -> bool {
    match data {
        Value::String(text) => names.contains(&text.as_str()),
        Value::Array(items) => items.iter().any(|item| has_any(item, names)),
        Value::Object(members) => members
            .iter()
            .any(|(key, value)| names.contains(&key.as_str()) || has_any(value, names)),
        _ => false,
    }
}

/// Replaces a rule whose verdict depends on a hidden property by one that holds either way.
/// `if A then B else C` becomes `anyOf: [B, C]`, which keeps the properties that B and C introduce.
fn relax(document: &mut Document, own: &mut Subschema, keyword: Keyword, names: &[&str]) {
    let pointer = own.pointer.clone();
    let mut add = |keywords| {
        let subschema = Subschema { pointer: pointer.clone(), keywords, ..Subschema::default() };
        document.subschemas.push(subschema);
        SubschemaId(document.subschemas.len() - 1)
    };
    let anything = add(<_>::default());
    let mut unions = Vec::new();
    match (keyword, own.unset(keyword)) {
        (Keyword::OneOf, Some(Operand::List(branches))) => unions.push(branches),
        (Keyword::If, _) => {
            let branch = |keyword| match own.unset(keyword) {
                Some(Operand::One(id)) => id,
                _ => anything,
            };
            unions.push([Keyword::Then, Keyword::Else].map(branch).into());
        }
        (_, Some(Operand::Named(mut dependents))) => {
            let hidden = names.iter().filter_map(|name| dependents.shift_remove(*name));
            unions.extend(hidden.map(|id| vec![id, anything]));
            if !dependents.is_empty() {
                own.set(keyword, Operand::Named(dependents));
            }
        }
        _ => {}
    }
    for branches in unions {
        if own.has(Keyword::AnyOf) {
            let union =
                add([(Keyword::AnyOf.into(), Operand::List(branches))].into_iter().collect());
            own.set(Keyword::AllOf, Operand::List([own.list(Keyword::AllOf), &[union]].concat()));
        } else {
            own.set(Keyword::AnyOf, Operand::List(branches));
        }
    }
}
