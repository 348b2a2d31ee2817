//! Unions. A branch gets a tag only where its wire values could be taken for another branch's.

use serde_json::Value;

use super::Purpose;
use super::lowerer::{Lowered, Lowerer, Retry, SchemaMap};
use crate::call::codec::{Branch, Footprint, Rivals, Transform};
use crate::json::Types;
use crate::note::Rule;
use crate::schema::shape::{Kind, Node, NodeId, Scalar};
use crate::schema::{Keyword, RawSchema};
use crate::target::Feature;
use crate::util::names::Namespace;

/// The property that holds a container's JSON text, where any value is allowed.
const TEXT_WRAPPER: &str = "json";

/// The same for a value that needs the properties of several branches.
const COMBINED_WRAPPER: &str = "combined_json";

/// A lowered branch, with the author's values that it stands for.
pub(super) struct LoweredBranch {
    pub(super) lowered: Lowered,
    types: Types,
    node: Option<NodeId>,
}

impl Lowerer<'_> {
    pub(super) fn alternative(&mut self, id: NodeId) -> Result<LoweredBranch, Retry> {
        Ok(LoweredBranch { lowered: self.node(id)?, types: self.shape[id].types, node: Some(id) })
    }

    fn scalar_alternative(&mut self, scalar: Scalar) -> LoweredBranch {
        LoweredBranch { lowered: self.scalar(scalar), types: scalar.types(), node: None }
    }

    pub(super) fn union_of(
        &mut self,
        node: &Node,
        branches: &[NodeId],
        is_exclusive: bool,
    ) -> Result<Lowered, Retry> {
        // A union that must be rewritten anyway is best declared as the enum that it is.
        let holds_description = self.dialect.takes_beside_any_of(Keyword::Description);
        if (is_exclusive || !holds_description)
            && let Some(members) = self.documented_members(node, branches)?
        {
            return Ok(members);
        }
        // A result is never encoded, and the choices that conditionals give exclude each other.
        let may_combine = !is_exclusive
            && !matches!(self.purpose, Purpose::Result { .. })
            && !node.origin.parts.is_empty();
        let mut alternatives = self.alternatives(node, branches, may_combine)?;
        if is_exclusive {
            let message =
                "`oneOf` is declared as `anyOf`, and decoding checks that only one branch fits";
            self.note(Rule::ExclusiveUnion, &node.pointer, message);
        }
        let mut choices = alternatives.iter_mut().filter(|choice| choice.types != Types::NULL);
        // The dialect refuses a description beside `anyOf`, so the union's will be put before its
        // first branch's. These words keep the two apart.
        if let (Some(first), Some(_)) = (choices.next(), choices.next())
            && first.lowered.schema.has(Keyword::Description)
            && !holds_description
            && node.description.is_some()
        {
            self.prepend(&mut first.lowered.schema, "This alternative:");
        }
        Ok(self.union(alternatives, node.origin.is_type_list, &node.pointer))
    }

    /// The branches that can be satisfied, and one more if a value may need the keys of several.
    fn alternatives(
        &mut self,
        node: &Node,
        branches: &[NodeId],
        may_combine: bool,
    ) -> Result<Vec<LoweredBranch>, Retry> {
        let outer = self.combined_at;
        let mut combined = Types::NONE;
        if may_combine && outer != Some(self.levels) {
            combined = self.survey.combined_types(branches);
        }
        if combined != Types::NONE {
            // The alternative also serves the unions that are this one's branches.
            (combined, self.combined_at) = (node.types & Types::CONTAINER, Some(self.levels));
        }
        let mut alternatives = Vec::new();
        for &branch in branches {
            if self.shape.is_never(branch) {
                let message = "no value can satisfy the branch, so it is left out";
                self.note(Rule::ImpossibleValue, &self.shape[branch].pointer, message);
            } else {
                alternatives.push(self.alternative(branch)?);
            }
        }
        self.combined_at = outer;
        if combined != Types::NONE {
            let message =
                "a value with the properties of several branches is declared as JSON text";
            self.note(Rule::OverlappingBranches, &node.pointer, message);
            let sentence = "Only for a value that combines the properties of several \
                alternatives: that value, as JSON text.";
            let text = self.bare_text(combined, sentence);
            let lowered = self.wrapped(COMBINED_WRAPPER, text);
            alternatives.push(LoweredBranch { lowered, types: combined, node: None });
        }
        Ok(alternatives)
    }

    /// A node less its null branch, where it has one.
    pub(super) fn without_null(&mut self, id: NodeId) -> Result<Lowered, Retry> {
        let mut node = self.shape[id].clone();
        let lowered = match node.kind.clone() {
            Kind::Union { mut branches, exclusive } if node.types != Types::NULL => {
                branches.retain(|branch| self.shape[*branch].types != Types::NULL);
                self.union_of(&node, &branches, exclusive)?
            }
            Kind::Enum { mut members } if node.types != Types::NULL => {
                members.retain(|member| !member.is_null());
                self.members(&members, &node)?
            }
            _ => return self.node(id),
        };
        node.annotations.retain(|_, value| !value.is_null());
        self.annotated(lowered, &node)
    }

    /// "Absent" is one more branch, written as null.
    pub(super) fn or_null(&mut self, mut lowered: Lowered, node: Option<NodeId>) -> Lowered {
        let types = node.map_or(Types::ALL - Types::NULL, |id| self.shape[id].types);
        if lowered.footprint.types().meets(Types::NULL) {
            return lowered;
        }
        // What describes the property belongs to the union, not to its first branch.
        let order = lowered.schema.order();
        let outer = [Keyword::Description, Keyword::Title, Keyword::Default].map(|name| {
            let moves = lowered.schema.has(name) && self.dialect.takes_beside_any_of(name);
            Some((name, moves.then(|| lowered.schema.unset(name))??))
        });
        let alternatives = vec![
            LoweredBranch { lowered, types: types - Types::NULL, node: None },
            self.scalar_alternative(Scalar::Null),
        ];
        let mut union =
            self.union(alternatives, true, node.map_or("", |id| &self.shape[id].pointer));
        for (name, value) in outer.into_iter().flatten() {
            match (name, value) {
                (Keyword::Description, Value::String(text)) => {
                    self.prepend(&mut union.schema, text)
                }
                (_, value) => union.schema.set(name, value),
            }
        }
        super::annotate::sort_like(&mut union.schema, &order);
        union
    }

    pub(super) fn anything(&mut self) -> LoweredBranch {
        let lowered = if self.dialect.allows(Feature::UntypedSchema) {
            Lowered::unencoded(SchemaMap::new(), Footprint::of_types(Types::ALL, true))
        } else {
            self.scalars_or_text()
        };
        LoweredBranch { lowered, types: Types::ALL, node: None }
    }

    pub(super) fn any(&mut self, node: &Node) -> Lowered {
        if !self.dialect.allows(Feature::UntypedSchema) {
            let message = "any value is declared as a scalar, or as JSON text in a wrapper";
            self.note(Rule::AnyValue, &node.pointer, message);
        }
        self.anything().lowered
    }

    /// The wrapper keeps the string `"[]"` and the array `[]` apart.
    fn scalars_or_text(&mut self) -> Lowered {
        let scalars = [Scalar::String, Scalar::Number, Scalar::Boolean, Scalar::Null];
        let mut alternatives = Vec::from(scalars.map(|scalar| self.scalar_alternative(scalar)));
        let text = self.bare_text(Types::ALL, "An object or array, as JSON text.");
        let lowered = self.wrapped(TEXT_WRAPPER, text);
        alternatives.push(LoweredBranch { lowered, types: Types::CONTAINER, node: None });
        self.union(alternatives, false, "")
    }

    /// With `as_type_list`, the branches become one schema with a list of types if they can.
    pub(super) fn union(
        &mut self,
        mut alternatives: Vec<LoweredBranch>,
        as_type_list: bool,
        pointer: &str,
    ) -> Lowered {
        if alternatives.len() == 1 {
            return alternatives.remove(0).lowered;
        }
        let tag = self.tag_confusable(&mut alternatives);
        let count = alternatives.len();
        let (mut schemas, mut branches) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for LoweredBranch { lowered, types, node } in alternatives {
            schemas.push(lowered.schema);
            branches.push(Branch {
                codec: lowered.codec,
                footprint: lowered.footprint,
                types,
                node,
            });
        }
        let footprint = Footprint::union(branches.iter().map(|branch| &branch.footprint));
        let mut schema = self.join(schemas, as_type_list);
        if let Some(tag) = tag {
            let message = "branches that could be confused once encoded are wrapped in a tag";
            self.note(Rule::AmbiguousUnion, pointer, message);
            let sentence = format!("A key such as \"{tag}\" only labels the alternative.");
            self.append(&mut schema, &sentence);
        }
        self.lowered(schema, Transform::Union(branches), footprint)
    }

    /// Wraps branches until no two can be confused, and returns the first tag.
    ///
    /// Take a string or a free-form object, where such an object is declared as JSON text. Both
    /// branches are then strings on the wire, and `"{}"` could be either. The rewritten branch becomes
    /// `{"as_object": "{}"}`, and the plain string stays as it is. Were there a third branch, an open
    /// object, it would take `{"as_object": ...}` too, so it gets a tag of its own. Branches that
    /// are not rewritten may overlap, since they decode alike.
    fn tag_confusable(&mut self, alternatives: &mut [LoweredBranch]) -> Option<String> {
        if alternatives.iter().all(|branch| branch.lowered.footprint.is_identity()) {
            return None;
        }
        let plain = Vec::from_iter(alternatives.iter().map(|it| it.lowered.footprint.clone()));
        let rivals = Rivals::new(&plain);
        let mut tags: Option<Namespace> = None;
        let mut is_tagged = vec![false; plain.len()];
        let mut first = None;
        // From the back, so that of two branches that are alike the first stays plain.
        for (at, own) in plain.iter().enumerate().rev().filter(|(_, own)| !own.is_identity()) {
            let confuses =
                |other: &usize| !is_tagged[*other] && own.can_be_confused_with(&plain[*other]);
            // Among too many rivals to compare, a needless tag does no harm.
            if is_tagged[at] || rivals.of(at).is_some_and(|others| !others.iter().any(confuses)) {
                continue;
            }
            let tags = tags.get_or_insert_with(|| plain.iter().flat_map(Footprint::keys).collect());
            let tag = self.tag(&mut alternatives[at], tags);
            is_tagged[at] = true;
            if first.is_none() {
                first = Some(tag);
                // No branch lists a tag, so one that would take this tag would take any.
                let tagged = alternatives[at].lowered.footprint.clone();
                for (other, footprint) in plain.iter().enumerate() {
                    if other != at && tagged.can_be_confused_with(footprint) {
                        self.tag(&mut alternatives[other], tags);
                        is_tagged[other] = true;
                    }
                }
            }
        }
        first
    }

    fn tag(&mut self, branch: &mut LoweredBranch, tags: &mut Namespace) -> String {
        let tag = tags.claim(&format!("as_{}", branch.types.names().next().unwrap_or("value")));
        branch.lowered = self.wrapped(&tag, branch.lowered.clone());
        tag
    }
}
