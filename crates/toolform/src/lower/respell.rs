//! Other spellings of the same subschema, for dialects that refuse the author's.

use serde_json::{Value, json};

use super::lowerer::{Declared, Lowerer};
use crate::json::{Keyed, Types};
use crate::note::Rule;
use crate::schema::keyword;
use crate::target::objection::Position;
use crate::target::{Dialect, Feature};

impl Lowerer<'_> {
    pub(super) fn respell(&mut self, schema: &mut Declared, position: Position, pointer: &str) {
        for (rule, message) in respell(self.dialect, schema, position) {
            self.note(rule, pointer, message);
        }
    }
}

/// Makes the small changes that leave a subschema's meaning exactly as it was, and lists them.
pub(super) fn respell(
    dialect: &Dialect,
    schema: &mut Declared,
    position: Position,
) -> Vec<(Rule, String)> {
    let mut changes = Vec::new();
    let mut changed = |rule: Rule, message: &str| changes.push((rule, message.to_owned()));
    if let Some(at) = schema.keys().position(|name| name == "const")
        && !dialect.takes("const")
        && !schema.has("enum")
    {
        let member = schema.shift_remove("const");
        schema.shift_insert(at, "enum".to_owned(), member.into_iter().collect());
        changed(Rule::UnsupportedSpelling, "`const` is declared as an enum of one member");
    }
    let types: Types = schema.keyword("type").into_iter().flat_map(Types::listed).collect();
    let bare_object = if position == Position::Root {
        Feature::RootWithoutProperties
    } else {
        Feature::ObjectWithoutProperties
    };
    // An added `items` would claim the items that `unevaluatedItems` is there to judge.
    let claims_nothing = !schema.has("unevaluatedItems");
    for (wanted, name, feature, rule) in [
        (Types::ARRAY, "items", Feature::ArrayWithoutItems, Rule::ArrayWithoutItems),
        (Types::OBJECT, "properties", bare_object, Rule::ObjectWithoutProperties),
    ] {
        if types.meets(wanted) && !schema.has(name) && !dialect.allows(feature) && claims_nothing {
            schema.insert(name.to_owned(), json!({}));
            changed(rule, &format!("an empty `{name}` is added"));
        }
    }
    let takes_booleans = dialect.allows(Feature::BooleanSchema);
    for (name, value) in schema.iter_mut() {
        let children: Vec<&mut Value> =
            match (keyword::find(name).map(|keyword| keyword.holds), value) {
                _ if takes_booleans
                    && (name != "properties"
                        || position != Position::Root
                        || dialect.allows(Feature::BooleanParameter)) =>
                {
                    continue;
                }
                _ if name == "additionalProperties" || name == "unevaluatedProperties" => continue,
                (Some(keyword::Holds::NamedSchemas), Value::Object(named)) => {
                    named.values_mut().collect()
                }
                (Some(keyword::Holds::Schemas), Value::Array(list)) => list.iter_mut().collect(),
                (Some(keyword::Holds::Schema), child) => vec![child],
                _ => continue,
            };
        for child in children
            .into_iter()
            .filter(|child| **child == true || (**child == false && dialect.takes("not")))
        {
            *child = if *child == true { json!({}) } else { json!({"not": {}}) };
            changed(Rule::UnsupportedSpelling, "a boolean schema is declared as an object");
        }
    }
    changes
}
