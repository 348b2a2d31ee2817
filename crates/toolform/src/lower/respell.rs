//! Other spellings of the same subschema, for dialects that refuse the author's.

use serde_json::Map;

use super::lowerer::{Lowerer, SchemaMap};
use crate::json::Types;
use crate::note::Rule;
use crate::schema::{Keyword, RawChild, RawSchema, raw_children_mut, single};
use crate::target::{Dialect, Feature, Placement};

impl Lowerer<'_> {
    pub(super) fn respell(&mut self, schema: &mut SchemaMap, placement: Placement, pointer: &str) {
        for (rule, message) in respell(self.dialect, schema, placement) {
            self.note(rule, pointer, message);
        }
    }
}

/// Makes the small changes that leave a subschema's meaning exactly as it was, and lists them.
pub(super) fn respell(
    dialect: &Dialect,
    schema: &mut SchemaMap,
    placement: Placement,
) -> Vec<(Rule, String)> {
    let mut changes = Vec::new();
    let mut changed = |rule: Rule, message: &str| changes.push((rule, message.to_owned()));
    if schema.has(Keyword::Const)
        && !dialect.takes(Keyword::Const)
        && !schema.has(Keyword::Enum)
        && let Some(member) = schema.rename(Keyword::Const, Keyword::Enum)
    {
        *member = vec![member.take()].into();
        changed(Rule::UnsupportedSpelling, "`const` is declared as an enum of one member");
    }
    let types = schema.stated_types();
    // An added `items` would claim the items that `unevaluatedItems` is there to judge.
    let claims_nothing = !schema.has(Keyword::UnevaluatedItems);
    for (wanted, name, feature, rule) in [
        (Types::ARRAY, Keyword::Items, Feature::ArrayWithoutItems, Rule::ArrayWithoutItems),
        (
            Types::OBJECT,
            Keyword::Properties,
            placement.without_properties(),
            Rule::ObjectWithoutProperties,
        ),
    ] {
        if types.meets(wanted) && !schema.has(name) && !dialect.allows(feature) && claims_nothing {
            schema.set(name, Map::new());
            changed(rule, &format!("an empty `{name}` is added"));
        }
    }
    for RawChild { keyword, schema: child, .. } in raw_children_mut(schema) {
        if child.is_boolean()
            && dialect.lacks_for_boolean(keyword, placement).is_some()
            && (*child == true || dialect.takes(Keyword::Not))
        {
            *child =
                if *child == true { Map::new() } else { single(Keyword::Not, Map::new()) }.into();
            changed(Rule::UnsupportedSpelling, "a boolean schema is declared as an object");
        }
    }
    changes
}
