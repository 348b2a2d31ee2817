//! The validators that judge by one subschema, or by one keyword.
//!
//! The crate's time to compile grows with the square of the subschemas that are referred to twice.
//! So a small subschema with no reference in it gets its own validator, when it is first asked about.
//! The others are properties of one shared validator, which copies the tiny ones and refers to the rest.

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use super::costs::{self, Costs};
use super::{CrateValidator, Scope, Writer, compile, entry, reference};
use crate::json::{Json, Object};
use crate::schema::validate::parts::SubschemaValidator;
use crate::schema::{Document, Keyword, Operand, Subschema, SubschemaId, single};

/// The bytes that a subschema weighs beside its data and its patterns.
const OWN_WEIGHT: usize = 2 << 10;

/// The most that a small subschema weighs with all below it, of which it compiles its own copy.
const SMALL: usize = 32 * OWN_WEIGHT;

/// The same for a tiny one, whose copy is compiled whether or not it is asked about.
const TINY: usize = 6 * OWN_WEIGHT;

// A small subschema is compiled without costs.
const _: () = assert!(SMALL / OWN_WEIGHT <= costs::FREE);

/// `None` if the crate refused the schema.
type Built = Option<Box<CrateValidator>>;

pub(in crate::schema::validate) struct Pieces {
    has_huge_automata: bool,
    /// By each subschema's id.
    pieces: Vec<Piece>,
    shared: OnceLock<Built>,
}

#[derive(Default)]
struct Piece {
    judge: OnceLock<Judge>,
    /// By each keyword's position.
    keywords: OnceLock<Box<[OnceLock<Built>]>>,
}

enum Judge {
    Own(Built),
    /// The shared validator's property of this name.
    Shared(String),
}

impl Pieces {
    pub(in crate::schema::validate) fn of(document: &Document) -> Self {
        Self {
            has_huge_automata: document.has_huge_automata(),
            pieces: document.subschemas.iter().map(|_| Piece::default()).collect(),
            shared: OnceLock::new(),
        }
    }

    /// Whether `value` passes the subschema `id`, unless the crate refused that.
    pub(in crate::schema::validate) fn passes(
        &self,
        parts: &Arc<SubschemaValidator>,
        id: SubschemaId,
        value: &Json<'_>,
    ) -> Option<bool> {
        let document = &parts.document;
        let judge = self.pieces[id.0].judge.get_or_init(|| match standalone_tree(document, id) {
            Some(tree) => Judge::Own(self.build_alone(parts, tree, |writer| writer.nested(id))),
            None => Judge::Shared(entry(id)),
        });
        Some(match judge {
            Judge::Own(built) => built.as_ref()?.is_valid(value),
            Judge::Shared(name) => {
                let shared = self
                    .shared
                    .get_or_init(|| build(parts, &Scope::all(document), |writer| writer.shared()));
                shared.as_ref()?.is_valid(&Json::Object(Object::single(&(name, *value))))
            }
        })
    }

    /// The same for one of its keywords. Only one that holds data or a pattern can fail.
    pub(in crate::schema::validate) fn passes_keyword(
        &self,
        parts: &Arc<SubschemaValidator>,
        (id, keyword): (SubschemaId, Keyword),
        value: &Json<'_>,
    ) -> Option<bool> {
        let subschema = &parts.document[id];
        let is_asked = |(name, operand): (Keyword, &Operand)| {
            name == keyword && matches!(operand, Operand::Data(_) | Operand::Pattern(_))
        };
        let position = (!keyword.is_annotation()).then(|| subschema.each().position(is_asked));
        let Some(position) = position.flatten() else { return Some(true) };
        let unasked = || subschema.each().map(|_| OnceLock::new()).collect();
        let built = self.pieces[id.0].keywords.get_or_init(unasked)[position].get_or_init(|| {
            let is_needed = |other| {
                other == keyword
                    || (other == Keyword::Format && Keyword::FORMAT_BOUNDS.contains(&keyword))
            };
            self.build_alone(parts, vec![subschema], |writer| writer.rules(id, is_needed, refer))
        });
        Some(built.as_ref()?.is_valid(value))
    }

    fn build_alone(
        &self,
        parts: &Arc<SubschemaValidator>,
        subschemas: Vec<&Subschema>,
        write: impl Fn(Writer<'_>) -> Value,
    ) -> Built {
        let has_huge_automata = self.has_huge_automata;
        build(parts, &Scope { subschemas, costs: Costs::NONE, has_huge_automata }, write)
    }
}

fn build(
    parts: &Arc<SubschemaValidator>,
    scope: &Scope<'_>,
    write: impl Fn(Writer<'_>) -> Value,
) -> Built {
    compile(parts, scope, write).ok().map(|(validator, _)| Box::new(validator))
}

fn refer(id: SubschemaId) -> Value {
    single(Keyword::Ref, reference(id)).into()
}

/// `id` and all below it, if they weigh no more than `room`.
fn light_tree(document: &Document, id: SubschemaId, mut room: usize) -> Option<Vec<&Subschema>> {
    let (mut tree, mut pending) = (Vec::new(), vec![id]);
    while let Some(id) = pending.pop() {
        let subschema = &document[id];
        room = room.checked_sub(OWN_WEIGHT + subschema.rules_memory())?;
        pending.extend(subschema.each().flat_map(|(_, operand)| operand.children()));
        tree.push(subschema);
    }
    Some(tree)
}

/// The same if they can have a validator of their own.
fn standalone_tree(document: &Document, id: SubschemaId) -> Option<Vec<&Subschema>> {
    light_tree(document, id, SMALL).filter(|tree| tree.iter().all(|it| it.reference().is_none()))
}

impl Writer<'_> {
    /// The shared schema. Each subschema that cannot stand alone is a property, named by [`entry`].
    fn shared(self) -> Value {
        let document = self.document;
        let ids = (0..document.subschemas.len()).map(SubschemaId);
        let is_shared =
            Vec::from_iter(ids.clone().map(|id| standalone_tree(document, id).is_none()));
        let is_referred_to = Vec::from_iter(
            ids.clone().map(|id| is_shared[id.0] && light_tree(document, id, TINY).is_none()),
        );
        let child =
            |id: SubschemaId| if is_referred_to[id.0] { refer(id) } else { self.nested(id) };

        let entries = ids.clone().filter(|id| is_shared[id.0]).map(|id| (entry(id), child(id)));
        let bodies = document.definitions.iter().map(|definition| definition.body);
        let mut definitions = Map::new();
        for id in bodies.chain(ids.filter(|id| is_referred_to[id.0])) {
            definitions.entry(entry(id)).or_insert_with(|| self.subschema(id, child));
        }
        Value::from_iter([(Keyword::Properties, entries.collect()), (Keyword::Defs, definitions)])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::Schema;
    use crate::util::scratch::with_arena;

    fn wide(property: Value) -> Value {
        json!({"properties": Map::from_iter((0..100).map(|n| (format!("p{n}"), property.clone())))})
    }

    #[test]
    fn each_subschema_judges_as_it_would_on_its_own() {
        let schema = Schema::new(&json!({
            "properties": {
                "small": {"items": {"enum": [1, "a"]}, "minItems": 1},
                "wide": wide(json!({"type": "string"})),
                "bare": {"$ref": "#/$defs/alias", "description": "Only a reference."},
                "narrowed": {"$ref": "#/$defs/count", "maximum": 3},
                "closed": {"allOf": [{"$ref": "#/$defs/tree"}], "unevaluatedProperties": false},
                "keyed": {"patternProperties": {"(?=p)": {"$ref": "#/$defs/count"}}},
            },
            "$defs": {
                "count": {"type": "integer"},
                "alias": {"$ref": "#/$defs/tree"},
                "tree": {"type": "object", "properties": {"p1": {"$ref": "#/$defs/alias"}}},
            },
        }))
        .unwrap();
        let values = json!([2, 4, "a", [], [1], [2], {}, {"p1": 1}, {"p1": {}}, {"q": 1}]);
        let document = schema.document();
        for id in (0..document.subschemas.len()).map(SubschemaId) {
            let alone = Schema::new(&document.standalone_whole(id)).unwrap();
            for value in values.as_array().unwrap() {
                let passes = with_arena(|arena| {
                    schema.passes(id, None, &Json::borrow(value, arena).unwrap())
                });
                assert_eq!(
                    passes,
                    alone.validate(value).is_ok(),
                    "{} {value}",
                    document[id].pointer
                );
            }
        }
    }

    #[test]
    fn the_shared_schema_refers_to_no_light_subschema() {
        let optional_list = json!({"anyOf": [{"items": {"$ref": "#"}}, {"type": "null"}]});
        for property in [json!({"items": {"type": "string"}}), json!({"$ref": "#"}), optional_list]
        {
            let schema = Schema::new(&wide(property)).unwrap();
            let (document, scope) = (schema.document(), &Scope::all(schema.document()));
            let writer = Writer { document, scope, is_linear: |_| false, matches_keys: false };
            assert_eq!(writer.shared()["$defs"].as_object().unwrap().len(), 1);
        }
    }
}
