//! The validators that judge by one subschema, or by one keyword.
//!
//! The crate's time to compile grows with the square of the subschemas that are referred to twice.
//! So a small subschema gets a validator of its own when it is first asked about. Only the large
//! ones share one, as its properties, and refer to each other there.

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use super::costs::Costs;
use super::{CrateValidator, Scope, Writer, compile, entry, reference};
use crate::json::{Json, Object};
use crate::schema::validate::parts::SubschemaValidator;
use crate::schema::{Document, Keyword, Operand, Subschema, SubschemaId, single};

/// The most bytes that a small subschema weighs with all below it. Each level compiles that again.
const SMALL: usize = 64 << 10;

/// What a subschema weighs beside its data and its patterns.
const OWN_WEIGHT: usize = SMALL / 32;

/// `None` if the crate refused it.
type Compiled = Option<Box<CrateValidator>>;

pub(in crate::schema::validate) struct Pieces {
    has_huge_automata: bool,
    /// By each subschema's id.
    pieces: Vec<Piece>,
    shared: OnceLock<Compiled>,
}

#[derive(Default)]
struct Piece {
    judge: OnceLock<Judge>,
    /// By each keyword's position.
    keywords: OnceLock<Box<[OnceLock<Compiled>]>>,
}

enum Judge {
    Own(Compiled),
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
        let id = referent(document, id);
        let judge = self.pieces[id.0].judge.get_or_init(|| match small_tree(document, id) {
            Some(tree) => Judge::Own(self.compile_alone(parts, tree, |writer| writer.nested(id))),
            None => Judge::Shared(entry(id)),
        });
        Some(match judge {
            Judge::Own(compiled) => compiled.as_ref()?.is_valid(value),
            Judge::Shared(name) => {
                let shared = self.shared.get_or_init(|| {
                    compiled(parts, &Scope::all(document), |writer| writer.large_subschemas())
                });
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
        let compiled =
            self.pieces[id.0].keywords.get_or_init(unasked)[position].get_or_init(|| {
                let is_needed = |other| {
                    other == keyword
                        || (other == Keyword::Format && Keyword::FORMAT_BOUNDS.contains(&keyword))
                };
                self.compile_alone(parts, vec![subschema], |writer| {
                    writer.rules(id, is_needed, refer)
                })
            });
        Some(compiled.as_ref()?.is_valid(value))
    }

    fn compile_alone(
        &self,
        parts: &Arc<SubschemaValidator>,
        subschemas: Vec<&Subschema>,
        write: impl Fn(Writer<'_>) -> Value,
    ) -> Compiled {
        let has_huge_automata = self.has_huge_automata;
        compiled(parts, &Scope { subschemas, costs: Costs::NONE, has_huge_automata }, write)
    }
}

fn compiled(
    parts: &Arc<SubschemaValidator>,
    scope: &Scope<'_>,
    write: impl Fn(Writer<'_>) -> Value,
) -> Compiled {
    compile(parts, scope, write).ok().map(|(compiled, _)| Box::new(compiled))
}

fn refer(id: SubschemaId) -> Value {
    single(Keyword::Ref, reference(id)).into()
}

/// The definition that `id` refers to if it does nothing else, and otherwise `id`.
fn referent(document: &Document, id: SubschemaId) -> SubschemaId {
    let is_bare = || document[id].names().all(|name| name == Keyword::Ref || name.is_annotation());
    document[id].reference().filter(|_| is_bare()).map_or(id, |it| document[it].body)
}

/// `id` and all below it, if they weigh little and refer to nothing.
fn small_tree(document: &Document, id: SubschemaId) -> Option<Vec<&Subschema>> {
    let (mut tree, mut pending, mut room) = (Vec::new(), vec![id], SMALL);
    while let Some(id) = pending.pop() {
        let subschema = &document[id];
        let left = room.checked_sub(OWN_WEIGHT + subschema.rules_memory());
        room = left.filter(|_| subschema.reference().is_none())?;
        pending.extend(subschema.each().flat_map(|(_, operand)| operand.children()));
        tree.push(subschema);
    }
    Some(tree)
}

impl Writer<'_> {
    /// A schema that has each large subschema as a property, under the name of its [`entry`].
    fn large_subschemas(self) -> Value {
        let document = self.document;
        let ids = (0..document.subschemas.len()).map(SubschemaId);
        let is_small = Vec::from_iter(ids.clone().map(|id| small_tree(document, id).is_some()));
        let child = |id: SubschemaId| {
            if is_small[id.0] { self.nested(id) } else { refer(referent(document, id)) }
        };
        let bodies = document.definitions.iter().map(|definition| definition.body);
        let inner = ids.filter(|id| !is_small[id.0] && referent(document, *id) == *id);
        let (mut entries, mut definitions) = (Map::new(), Map::new());
        for id in bodies.chain(inner) {
            definitions.entry(entry(id)).or_insert_with(|| self.subschema(id, child));
            if !is_small[id.0] {
                entries.insert(entry(id), refer(id));
            }
        }
        [(Keyword::Properties, entries), (Keyword::Defs, definitions)].into_iter().collect()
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
    fn the_shared_validator_has_no_entry_for_a_small_subschema_or_a_bare_reference() {
        for property in [json!({"items": {"type": "string"}}), json!({"$ref": "#"})] {
            let schema = Schema::new(&wide(property)).unwrap();
            let (document, scope) = (schema.document(), &Scope::all(schema.document()));
            let writer = Writer { document, scope, is_linear: |_| false, matches_keys: false };
            assert_eq!(writer.large_subschemas()["properties"].as_object().unwrap().len(), 1);
        }
    }
}
