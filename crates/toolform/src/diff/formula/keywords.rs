//! Says what each keyword of a schema means, as a formula.

use serde_json::{Number, Value};

use super::{Formula, Formulas, Term};
use crate::json::Types;
use crate::schema::format::STRING_FORMATS;
use crate::schema::{Document, Keyword, Operand, Schema, Subschema, SubschemaId, single, strings};
use crate::util::{HashMap, HashSet};

/// The most subschemas that are searched for a union's tags, or for what an `unevaluated` keyword leaves.
const MOST_CONJUNCTS: usize = 64;

/// What the validator accepts, by subschema and by keyword.
pub(super) struct Meanings {
    pub(super) subschemas: Vec<Formula>,
    pub(super) keywords: HashMap<(SubschemaId, Keyword), Formula>,
    /// Whether it has a `oneOf` that may refuse a value for fitting two branches.
    pub(super) may_exclude: bool,
}

struct Translator<'a> {
    schema: &'a Schema,
    document: &'a Document,
    formulas: &'a mut Formulas,
    subschemas: &'a [Formula],
    /// Each subschema's [`Term::Text`], once one is needed.
    texts: Vec<Formula>,
    may_exclude: bool,
}

pub(super) fn translate(schema: &Schema, formulas: &mut Formulas) -> Meanings {
    let document = schema.document();
    let subschemas = Vec::from_iter(document.subschemas.iter().map(|_| formulas.reserve()));
    let mut translator = Translator {
        schema,
        document,
        formulas,
        subschemas: &subschemas,
        texts: Vec::new(),
        may_exclude: false,
    };
    let mut keywords = HashMap::default();
    for (index, own) in document.subschemas.iter().enumerate() {
        let id = SubschemaId(index);
        let mut parts = Vec::from_iter((own.boolean == Some(false)).then_some(Formula::FALSE));
        for keyword in own.names().filter(|keyword| !keyword.is_annotation()) {
            let part = translator.keyword(id, keyword);
            keywords.insert((id, keyword), part);
            // The type rules out the most, so it is looked at first.
            parts.insert(if keyword == Keyword::Type { 0 } else { parts.len() }, part);
        }
        parts.retain(|part| *part != Formula::TRUE);
        translator.formulas.define(subschemas[index], Term::All(parts));
    }
    let may_exclude = translator.may_exclude;
    Meanings { subschemas, keywords, may_exclude }
}

impl<'a> Translator<'a> {
    fn keyword(&mut self, id: SubschemaId, keyword: Keyword) -> Formula {
        use Keyword::*;
        let (document, subschemas) = (self.document, self.subschemas);
        let own = &document[id];
        let of = |id: SubschemaId| subschemas[id.0];
        let child = |keyword| own.one(keyword).map_or(Formula::TRUE, of);
        let children = || own.list(keyword).iter().copied().map(of);
        let (data, types) = (own.data(keyword).unwrap_or(&Value::Null), keyword.restricts());
        let term = match (keyword, own.get(keyword)) {
            (Type, _) => Term::Types(own.types()),
            (Const, _) => return self.formulas.members([data]),
            (Enum, _) => return self.formulas.members(data.as_array().into_iter().flatten()),
            (Ref, Some(Operand::Reference(definition))) => return of(document[*definition].body),
            (AllOf, _) => return self.formulas.all(children()),
            (AnyOf, _) => return self.formulas.any(children()),
            (OneOf, _) if self.are_apart(own.list(OneOf)) => return self.formulas.any(children()),
            (OneOf, _) => {
                self.may_exclude = true;
                let (_, two) = self.one_and_two(&Vec::from_iter(children()));
                Term::All(vec![self.formulas.any(children()), !two])
            }
            (Not, _) => return !child(Not),
            (If, _) => Term::All(vec![
                self.formulas.any([!child(If), child(Then)]),
                self.formulas.any([child(If), child(Else)]),
            ]),
            // These are part of `if` and `contains`.
            (Then | Else | MinContains | MaxContains, _) => return Formula::TRUE,
            (Format, _) => return self.format(data.as_str().unwrap_or_default()),
            (Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum, _)
                if let Value::Number(bound) = data =>
            {
                Term::Bound(keyword, bound.clone())
            }
            (MultipleOf, _)
                if let Value::Number(divisor) = data
                    && let Ok(test) =
                        crate::schema::Schema::new(&single(keyword, data.clone()).into()) =>
            {
                Term::MultipleOf(divisor.clone(), test)
            }
            (MinLength | MinItems | MinProperties, _) if *data == 0 => return Formula::TRUE,
            (MinLength | MinItems | MinProperties, _) if let Some(least) = data.as_u64() => {
                Term::AtLeast(types, least)
            }
            (MaxLength | MaxItems | MaxProperties, _) if let Some(most) = data.as_u64() => {
                Term::AtMost(types, most)
            }
            (Pattern, Some(Operand::Pattern(pattern))) => Term::Pattern(pattern.clone()),
            _ if Keyword::FORMAT_BOUNDS.contains(&keyword) => {
                let text = |keyword| own.text(keyword).unwrap_or_default().to_owned();
                Term::FormatBound { keyword, format: text(Format), limit: text(keyword) }
            }
            (PrefixItems, _) => {
                return self.each(children().enumerate().map(|(at, item)| Term::Item(at, item)));
            }
            (Items, _) => Term::Items(own.list(PrefixItems).len(), child(Items)),
            (UniqueItems, _) if *data == false => return Formula::TRUE,
            (UniqueItems, _) => Term::Unique,
            (Contains, _) if own.count(MinContains).unwrap_or(1) == 1 && !own.has(MaxContains) => {
                let none = self.formulas.add(Term::Items(0, !child(Contains)));
                return self.only_for(Types::ARRAY, !none);
            }
            (Properties, _) => {
                let property = |(name, id): (&str, _)| Term::Property(name.to_owned(), of(id));
                return self.each(own.properties().map(property));
            }
            (Required, _) => return self.required(data),
            (PatternProperties, _) => {
                let entries = own.patterns().iter().map(|(pattern, id)| Term::Entries {
                    keys: self.formulas.add(Term::Pattern(pattern.clone())),
                    values: of(*id),
                });
                let entries = Vec::from_iter(entries);
                return self.each(entries);
            }
            (AdditionalProperties, _) => {
                Term::Entries { keys: self.unlisted(&[own]), values: child(keyword) }
            }
            (PropertyNames, _) => Term::Entries { keys: !child(keyword), values: Formula::FALSE },
            (DependentRequired, _) => {
                let rules = data.as_object().into_iter().flatten().map(|(name, others)| {
                    let others = self.required(others);
                    self.depending_on(name, others)
                });
                Term::All(rules.collect())
            }
            (DependentSchemas, Some(Operand::Named(rules))) => {
                Term::All(rules.iter().map(|(name, id)| self.depending_on(name, of(*id))).collect())
            }
            (UnevaluatedProperties, _) if let Some(parts) = self.evaluators(id, keyword) => {
                if parts.iter().any(|part| part.has(AdditionalProperties)) {
                    return Formula::TRUE;
                }
                Term::Entries { keys: self.unlisted(&parts), values: child(keyword) }
            }
            (UnevaluatedItems, _) if let Some(parts) = self.evaluators(id, keyword) => {
                if parts.iter().any(|part| part.has(Items)) {
                    return Formula::TRUE;
                }
                let from = parts.iter().map(|part| part.list(PrefixItems).len()).max();
                Term::Items(from.unwrap_or(0), child(keyword))
            }
            _ => Term::Opaque { types, schema: self.schema.clone(), id, text: self.text(id) },
        };
        self.formulas.add(term)
    }

    fn each(&mut self, terms: impl IntoIterator<Item = Term>) -> Formula {
        let parts = Vec::from_iter(terms.into_iter().map(|term| self.formulas.add(term)));
        self.formulas.all(parts)
    }

    fn required(&mut self, names: &Value) -> Formula {
        self.each(strings(names).map(|name| Term::Required(name.to_owned())))
    }

    /// `rule` for values of `types`, and nothing for the others.
    fn only_for(&mut self, types: Types, rule: Formula) -> Formula {
        let is_other = !self.formulas.add(Term::Types(types));
        self.formulas.any([is_other, rule])
    }

    /// `rule` for the objects that have the key `name`.
    fn depending_on(&mut self, name: &str, rule: Formula) -> Formula {
        let is_absent = self.formulas.add(Term::Property(name.to_owned(), Formula::FALSE));
        self.formulas.any([is_absent, rule])
    }

    fn format(&mut self, name: &str) -> Formula {
        let (least, most): (Number, Number) = match name {
            "int32" => (i32::MIN.into(), i32::MAX.into()),
            "int64" => (i64::MIN.into(), i64::MAX.into()),
            _ => {
                let known = STRING_FORMATS.iter().filter(|(known, _)| *known == name);
                return self.each(known.map(|(name, test)| Term::Format(name, *test)));
            }
        };
        self.each([
            Term::Types(Types::ALL - Types::FRACTION),
            Term::Bound(Keyword::Minimum, least),
            Term::Bound(Keyword::Maximum, most),
        ])
    }

    /// The keys that none of `parts` has a property or a pattern for.
    fn unlisted(&mut self, parts: &[&Subschema]) -> Formula {
        let names = parts.iter().flat_map(|part| part.properties()).map(|(name, _)| name);
        let mut listed = vec![self.formulas.names(names)];
        for (pattern, _) in parts.iter().flat_map(|part| part.patterns()) {
            listed.push(self.formulas.add(Term::Pattern(pattern.clone())));
        }
        !self.formulas.any(listed)
    }

    /// That one of `branches` at least holds, and that two do. Halving keeps their size linear.
    fn one_and_two(&mut self, branches: &[Formula]) -> (Formula, Formula) {
        if branches.len() < 2 {
            return (self.formulas.any(branches.iter().copied()), Formula::FALSE);
        }
        let (left, right) = branches.split_at(branches.len() / 2);
        let (left, right) = (self.one_and_two(left), self.one_and_two(right));
        let one_of_each = self.formulas.all([left.0, right.0]);
        (self.formulas.any([left.0, right.0]), self.formulas.any([left.1, right.1, one_of_each]))
    }

    /// `id` and the subschemas that a value must also pass, unless they are many.
    fn conjuncts(&self, id: SubschemaId) -> Option<Vec<SubschemaId>> {
        let (mut found, mut next) = (vec![id], 0);
        while let Some(&id) = found.get(next).filter(|_| found.len() <= MOST_CONJUNCTS) {
            found.extend(self.document.conjuncts(id).take(MOST_CONJUNCTS));
            next += 1;
        }
        (found.len() <= MOST_CONJUNCTS).then_some(found)
    }

    /// Whether it is plain that no value fits two of the branches.
    fn are_apart(&self, branches: &[SubschemaId]) -> bool {
        let mut seen = HashSet::default();
        let is_new = |member: &Value| {
            (member.is_string() || member.is_i64() || member.is_null())
                && seen.insert(member.clone())
        };
        let lists: Option<Vec<_>> =
            branches.iter().map(|id| self.document[*id].members()).collect();
        lists.is_some_and(|lists| lists.into_iter().flatten().all(is_new))
            || self.is_tagged(branches)
    }

    /// Whether the branches are objects that each require another string under one key.
    fn is_tagged(&self, branches: &[SubschemaId]) -> bool {
        let document = self.document;
        let tag = |branch: SubschemaId, key: &str| {
            let parts = self.conjuncts(branch)?;
            let parts = || parts.iter().map(|id| &document[*id]);
            let is_required = parts().any(|part| part.types() == Types::OBJECT)
                && parts().any(|part| part.required().any(|name| name == key));
            parts().find_map(|part| match document[part.property(key)?].members()? {
                [Value::String(tag)] if is_required => Some(tag.as_str()),
                _ => None,
            })
        };
        let first = branches.first().and_then(|first| self.conjuncts(*first)).unwrap_or_default();
        let keys = first.iter().flat_map(|id| document[*id].required());
        keys.take(MOST_CONJUNCTS).any(|key| {
            let mut seen = HashSet::default();
            branches.iter().all(|branch| tag(*branch, key).is_some_and(|tag| seen.insert(tag)))
        })
    }

    /// The subschemas that evaluate parts of the value for `keyword`, if they are the same for all values.
    fn evaluators(&self, id: SubschemaId, keyword: Keyword) -> Option<Vec<&'a Subschema>> {
        use Keyword::*;
        let parts = Vec::from_iter(self.conjuncts(id)?.into_iter().map(|id| &self.document[id]));
        let varies =
            |part: &&Subschema| part.has_any(&[AnyOf, OneOf, If, DependentSchemas, Contains]);
        let is_nested = parts[1..].iter().any(|part| part.has(keyword));
        (!is_nested && !parts.iter().any(varies)).then_some(parts)
    }

    fn text(&mut self, id: SubschemaId) -> Formula {
        if self.texts.is_empty() {
            let subschemas = &self.document.subschemas;
            self.texts = subschemas.iter().map(|_| self.formulas.reserve()).collect();
            for (own, reserved) in subschemas.iter().zip(&self.texts) {
                self.formulas.define(*reserved, text(self.document, own, &self.texts));
            }
        }
        self.texts[id.0]
    }
}

/// The rules of `own` in a fixed order. A bare reference stands for what it leads to.
fn text(document: &Document, own: &Subschema, texts: &[Formula]) -> Term {
    let mut rules = Vec::from_iter(own.each().filter(|(keyword, _)| !keyword.is_annotation()));
    rules.sort_by_key(|(keyword, _)| keyword.name());
    let (mut written, mut children) = (Vec::new(), Vec::new());
    for (keyword, operand) in &rules {
        let mut operand = (*operand).clone();
        match &mut operand {
            Operand::Named(named) => named.sort_keys(),
            Operand::Reference(definition) => children.push(texts[document[*definition].body.0]),
            _ => {}
        }
        children.extend(operand.children().iter().map(|child| texts[child.0]));
        written.push(format!("{keyword}:{}", operand.render(|_| Value::Null, |_| String::new())));
    }
    match rules[..] {
        [(Keyword::Ref, _)] => Term::All(children),
        _ => Term::Text(format!("{} {}", own.boolean != Some(false), written.join(",")), children),
    }
}
