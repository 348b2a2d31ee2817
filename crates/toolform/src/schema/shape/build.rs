//! Builds the graph. A node is a set of subschemas that must all pass, and each set is built once,
//! so merging ends even where the schema is recursive.

use std::collections::VecDeque;

use bumpalo::Bump;
use serde_json::Value;
use smallvec::SmallVec;

use super::conditional::Application;
use super::origin::{Conjunct, Conjuncts, Origin};
use super::{Condition, Constraint, Definition, Kind, Node, NodeId, Scalar, Shape};
use crate::json::{Json, Types, ValueIndex};
use crate::schema::{Document, Keyword, Operand, Subschema, SubschemaId};
use crate::util::{HashMap, HashSet, IndexSet, dedup, sole};

/// Several unions on one value multiply. Past this many combinations, the rest stay conditions.
const MOST_COMBINATIONS: usize = 64;

/// Copying so many bytes into a node counts as one step of work.
const BYTES_IN_A_STEP: usize = 1024;

/// The keywords that make one rule together with `name`, itself included.
pub(crate) fn companions(name: Keyword) -> &'static [Keyword] {
    use Keyword::*;
    match name {
        If | Then | Else => &[If, Then, Else],
        Contains | MinContains | MaxContains => &[Contains, MinContains, MaxContains],
        _ => &[],
    }
}

pub(super) struct ShapeBuilder<'d> {
    pub(super) document: &'d Document,
    nodes: Vec<Node>,
    /// The node of each subschema by itself, which is what nearly all nodes are.
    known_alone: Vec<Option<NodeId>>,
    known: HashMap<(Conjuncts, Vec<Application>), Option<NodeId>>,
    unbuilt: VecDeque<PendingNode>,
    /// Merging can be exponential. Once this is spent, the remaining nodes are not merged.
    work_left: usize,
    /// For each subschema, the work of merging it into a node: whole, and without its annotations.
    costs: Vec<(usize, usize)>,
}

struct PendingNode {
    node: NodeId,
    parts: Conjuncts,
    above: Vec<Application>,
    /// The product of the unions that were distributed to get here.
    combinations: usize,
}

pub(super) fn build(document: &Document) -> Shape {
    let expected = document.subschemas.len() + 2;
    let cost = |subschema: &Subschema| {
        let copied = subschema.copied_memory();
        (1 + copied.whole / BYTES_IN_A_STEP, 1 + copied.rules / BYTES_IN_A_STEP)
    };
    let costs = Vec::from_iter(document.subschemas.iter().map(cost));
    let unmerged: usize = costs.iter().map(|(whole, _)| whole).sum();
    let mut builder = ShapeBuilder {
        document,
        nodes: Vec::with_capacity(expected),
        known_alone: vec![None; document.subschemas.len()],
        known: HashMap::default(),
        unbuilt: VecDeque::with_capacity(expected),
        // A huge schema gets less for each subschema, to bound its memory.
        work_left: (64 * unmerged).min(4 * unmerged + 400_000) + 50_000,
        costs,
    };
    let definitions = document.definitions.iter().map(|definition| Definition {
        name: definition.name.clone(),
        node: builder.node_for([definition.body]),
        recursive: false,
        recursive_through_required: false,
        group: 0,
    });
    let definitions = definitions.collect();
    while let Some(unbuilt) = builder.unbuilt.pop_front() {
        builder.nodes[unbuilt.node.0] = builder.node(&unbuilt);
    }
    Shape { definitions, nodes: builder.nodes, has_side_rules: false }
}

impl<'d> ShapeBuilder<'d> {
    /// The node for values that pass all of `subschemas`.
    pub(super) fn node_for(&mut self, subschemas: impl IntoIterator<Item = SubschemaId>) -> NodeId {
        self.node_below(subschemas, Vec::new())
    }

    /// The same, with a place for what conditions from `above` name.
    pub(super) fn node_below(
        &mut self,
        subschemas: impl IntoIterator<Item = SubschemaId>,
        above: Vec<Application>,
    ) -> NodeId {
        let mut parts: Conjuncts = subschemas.into_iter().map(Conjunct::whole).collect();
        if parts.len() > 1 {
            parts = IndexSet::from_iter(parts).into_iter().collect();
        }
        self.schedule(parts, above, 1)
    }

    fn schedule(
        &mut self,
        parts: Conjuncts,
        mut above: Vec<Application>,
        combinations: usize,
    ) -> NodeId {
        self.spend(self.cost_of(&parts).max(1) + above.len());
        if parts.is_empty() {
            above.clear();
        }
        above.sort_unstable();
        above.dedup();
        let known = match parts[..] {
            [only] if only == Conjunct::whole(only.id) && above.is_empty() => {
                &mut self.known_alone[only.id.0]
            }
            _ => self.known.entry((parts.clone(), above.clone())).or_default(),
        };
        *known.get_or_insert_with(|| {
            let node = NodeId(self.nodes.len());
            self.nodes.push(Node::bare(Kind::Any, ""));
            self.unbuilt.push_back(PendingNode { node, parts, above, combinations });
            node
        })
    }

    fn cost_of(&self, parts: &[Conjunct]) -> usize {
        let cost = |part: &Conjunct| {
            let (whole, rules) = self.costs[part.id.0];
            if part.inherited { rules } else { whole }
        };
        parts.iter().map(cost).sum()
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.work_left = self.work_left.saturating_sub(steps);
    }

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    pub(super) fn subschemas(&self, parts: &[Conjunct]) -> SmallVec<[&'d Subschema; 4]> {
        parts.iter().map(|part| &self.document[part.id]).collect()
    }

    /// The subschemas of those `parts` that were not moved here from beside a union.
    fn own(&self, parts: &[Conjunct]) -> impl Iterator<Item = &'d Subschema> {
        parts.iter().filter(|part| !part.inherited).map(|part| &self.document[part.id])
    }

    /// `parts`, each followed by what it brings in with `allOf` and, if asked, with `$ref`.
    fn expand(&self, parts: &[Conjunct], follow_references: bool) -> Conjuncts {
        if !parts.iter().any(|part| self.document[part.id].has_any(&[Keyword::Ref, Keyword::AllOf]))
        {
            return Conjuncts::from_slice(parts);
        }
        let mut seen: HashSet<SubschemaId> = parts.iter().map(|part| part.id).collect();
        let mut pending: Conjuncts = parts.iter().rev().copied().collect();
        let mut expanded = Conjuncts::new();
        while let Some(part) = pending.pop() {
            expanded.push(part);
            if !part.inherited {
                let skipped =
                    usize::from(!follow_references && self.document[part.id].reference().is_some());
                let more: Vec<_> = self
                    .document
                    .conjuncts(part.id)
                    .skip(skipped)
                    .filter(|id| seen.insert(*id))
                    .collect();
                pending.extend(more.into_iter().rev().map(Conjunct::whole));
            }
        }
        expanded
    }

    fn node(&mut self, unbuilt: &PendingNode) -> Node {
        let pointer = self.own(&unbuilt.parts).next().map_or("", |written| &written.pointer);
        let mut node = Node::bare(Kind::Any, pointer);
        node.origin.parts = Conjuncts::from_slice(&unbuilt.parts);
        node.origin.above.clone_from(&unbuilt.above);

        let near = self.expand(&unbuilt.parts, false);
        let is_alone = unbuilt.above.is_empty() || self.work_left == 0;
        if is_alone && let Some(definition) = self.alias(&near) {
            node.kind = Kind::Reference { definition };
            self.annotate(&mut node, &near);
        } else if self.work_left == 0 {
            self.annotate(&mut node, &unbuilt.parts);
            node.conditions = self.conditions(&unbuilt.parts, |_, _| true);
        } else {
            let parts = self.expand(&unbuilt.parts, true);
            self.spend(self.cost_of(&parts));
            node.origin.merged_definitions =
                self.own(&parts).filter_map(Subschema::reference).map(|id| id.0).collect();
            node.origin.is_merged = parts.len() > unbuilt.parts.len();
            self.annotate(&mut node, &parts);
            self.fill(&mut node, &parts, unbuilt);
        }
        node
    }

    /// The definition that `parts` refer to, if they add nothing to it but annotations.
    fn alias(&self, parts: &[Conjunct]) -> Option<usize> {
        let adds_rules = |part: &Conjunct| {
            part.rules(self.document).next().is_some() || self.document.is_impossible(part.id)
        };
        let mut references = self.own(parts).filter_map(Subschema::reference);
        let first = references.next()?;
        (references.all(|other| other == first) && !parts.iter().any(adds_rules)).then_some(first.0)
    }

    fn annotate(&self, node: &mut Node, parts: &[Conjunct]) {
        let mut descriptions = SmallVec::<[&str; 1]>::new();
        for subschema in self.own(parts) {
            node.origin.null_is_absent |= subschema.null_is_absent;
            for (key, operand) in
                subschema.keywords.iter().filter(|(key, _)| key.keyword.is_annotation())
            {
                match operand {
                    Operand::Data(Value::String(text)) if key.keyword == Keyword::Description => {
                        descriptions.push(text);
                    }
                    Operand::Data(value) => {
                        node.annotations.entry(key.name()).or_insert_with(|| value.clone());
                    }
                    Operand::One(content) => node.origin.content_schemas.push(*content),
                    _ => {}
                }
            }
        }
        node.description = match descriptions[..] {
            [] => None,
            [only] => Some(only.to_owned()),
            _ => Some(Vec::from_iter(IndexSet::from_iter(descriptions)).join("\n")),
        };
    }

    fn fill(&mut self, node: &mut Node, parts: &[Conjunct], unbuilt: &PendingNode) {
        let subschemas = self.subschemas(parts);
        let mut types =
            subschemas.iter().fold(Types::ALL, |types, subschema| types & subschema.types());
        let members = common_members(&subschemas, types);
        // `"enum": []` by itself is most likely a list that was empty when the server wrote the
        // schema, so it does not make the node impossible.
        let members_conflict = members.as_ref().is_some_and(Vec::is_empty) && parts.len() > 1;
        if types == Types::NONE
            || members_conflict
            || parts.iter().any(|part| self.document.is_impossible(part.id))
        {
            node.kind = Kind::Never;
            return;
        }
        if let Some(members) = members.filter(|members| !members.is_empty()) {
            node.origin.stated_types = Some(types).filter(|types| *types != Types::ALL);
            node.constraints =
                self.constraints(parts, members.iter().map(Types::of_value).collect());
            node.conditions = self.conditions(parts, |part, name| {
                !matches!(name, Keyword::Type | Keyword::Enum | Keyword::Const)
                    && !self.is_among(part, name, &node.constraints)
                    && self.has_pattern_or_subschema(part, name)
            });
            node.kind = Kind::Enum { members };
            return;
        }
        if let Some(union) = self.distribute(parts, unbuilt) {
            node.kind = union;
            return;
        }
        if !subschemas.iter().any(|subschema| subschema.has(Keyword::Type)) {
            types = implied_types(&subschemas, unbuilt.node == NodeId(0));
            node.origin.type_is_implied = types != Types::ALL;
        }
        self.typed(node, parts, types);
    }

    /// Fills a node that is no enum, and has no union left to distribute.
    fn typed(&mut self, node: &mut Node, parts: &[Conjunct], types: Types) {
        if types == Types::ALL {
            node.constraints = self.constraints(parts, types);
            node.conditions = self.conditions(parts, |part, name| {
                name != Keyword::Type && !self.is_among(part, name, &node.constraints)
            });
            return;
        }
        if let Some(only) = sole(types.each()) {
            self.of_one_type(node, parts, only);
        } else {
            let mut each: SmallVec<[Types; 8]> = types.each().collect();
            let stated = parts.iter().filter_map(|part| self.document[part.id].data(Keyword::Type));
            let order: Vec<Types> = stated.flat_map(Types::listed).collect();
            each.sort_by_key(|one| order.iter().position(|listed| listed.meets(*one)));
            let mut branches = Vec::new();
            for one in each {
                let mut branch = Node::bare(Kind::Any, &node.pointer);
                branch.origin = Origin {
                    parts: node.origin.parts.clone(),
                    above: node.origin.above.clone(),
                    narrowed_to: Some(one),
                    ..Origin::default()
                };
                self.of_one_type(&mut branch, parts, one);
                branches.push(self.add(branch));
            }
            node.kind = Kind::Union { branches, exclusive: false };
            node.origin.is_type_list = true;
        }
        // A keyword for another type judges nothing, but what it says must still reach the model.
        node.conditions.extend(self.conditions(parts, |part, name| match name.restricts() {
            Types::ALL => {
                !matches!(name, Keyword::Type | Keyword::Format | Keyword::Ref | Keyword::AllOf)
            }
            restricted => {
                !restricted.meets(types)
                    && !part.inherited
                    && self.has_pattern_or_subschema(part, name)
            }
        }));
    }

    fn of_one_type(&mut self, node: &mut Node, parts: &[Conjunct], one: Types) {
        node.constraints = self.constraints(parts, one);
        match Scalar::ALL.into_iter().find(|scalar| scalar.types() == one) {
            Some(scalar) => node.kind = Kind::Scalar { scalar },
            None if one == Types::ARRAY => self.array(node, parts),
            None => self.object(node, parts),
        }
    }

    /// Turns the first union among `parts` into a node whose branches take on all the other parts.
    fn distribute(&mut self, parts: &[Conjunct], unbuilt: &PendingNode) -> Option<Kind> {
        let combinations = unbuilt.combinations;
        let unions = self.unions(parts);
        let &(at, name, branches) = unions.iter().find(|(_, _, branches)| {
            (combinations == 1 || combinations * branches.len() <= MOST_COMBINATIONS)
                && self.can_repeat(parts, branches.len())
                && !self.only_adds_rules(parts, branches)
        })?;
        let mut shared: Conjuncts =
            parts.iter().map(|part| Conjunct { inherited: true, ..*part }).collect();
        shared[at].any_of_chosen |= name == Keyword::AnyOf;
        shared[at].one_of_chosen |= name == Keyword::OneOf;
        shared.retain(|part| part.rules(self.document).next().is_some());
        // Where the unions cannot all be multiplied out, doing so for some would only repeat the
        // rest in each combination.
        let multiplying = unions.iter().filter(|(_, _, each)| !self.only_adds_rules(parts, each));
        let all =
            multiplying.fold(combinations, |all, (_, _, each)| all.saturating_mul(each.len()));
        let combinations = match combinations * branches.len() {
            _ if shared.is_empty() => 1,
            some if all > MOST_COMBINATIONS => some.max(MOST_COMBINATIONS),
            some => some,
        };

        let document = self.document;
        let branches = branches.iter().map(|&branch| {
            let own = document
                .conjunction(branch)
                .into_iter()
                .fold(Types::ALL, |types, id| types & document[id].types());
            // Merging `type` into a branch that is a `$ref` would write its definition out. That
            // is needless where the branch has the type already.
            let adds = |part: &Conjunct| {
                part.rules(document).ne([Keyword::Type]) || !document[part.id].types().includes(own)
            };
            let parts = shared.iter().copied().filter(adds).chain([Conjunct::whole(branch)]);
            self.schedule(parts.collect(), unbuilt.above.clone(), combinations)
        });
        Some(Kind::Union { branches: branches.collect(), exclusive: name == Keyword::OneOf })
    }

    /// Whether there is room to give the names in `parts` to each of so many `branches`.
    fn can_repeat(&self, parts: &[Conjunct], branches: usize) -> bool {
        let names = |own: &&Subschema| own.properties().count().max(own.required().count());
        let names: usize = self.subschemas(parts).iter().map(names).sum();
        names.saturating_mul(branches) <= 8 * self.document.subschemas.len() + 10_000
    }

    /// Each union that is still open: the position of its part, its keyword and its branches.
    pub(super) fn unions(&self, parts: &[Conjunct]) -> Vec<(usize, Keyword, &'d [SubschemaId])> {
        let mut unions = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            for name in Keyword::UNIONS {
                let branches = self.document[part.id].list(name);
                if part.keeps(name) && !branches.is_empty() {
                    unions.push((at, name, branches));
                }
            }
        }
        unions
    }

    fn constraints(&self, parts: &[Conjunct], types: Types) -> Vec<Constraint> {
        let mut all = Vec::new();
        for part in parts {
            let read = |name| Constraint::read(&self.document[part.id], part.id, name);
            let own = part.rules(self.document).filter_map(read);
            all.extend(own.filter(|constraint| constraint.restricts().meets(types)));
        }
        if parts.len() > 1 {
            let mut seen = HashSet::default();
            all.retain(|constraint| seen.insert((constraint.keyword, constraint.value.clone())));
        }
        all
    }

    fn is_among(&self, part: Conjunct, name: Keyword, constraints: &[Constraint]) -> bool {
        let constraint = Constraint::read(&self.document[part.id], part.id, name);
        constraint.is_some_and(|own| {
            constraints.iter().any(|other| other.keyword == name && other.value == own.value)
        })
    }

    /// Such a keyword tells the model something even where it judges nothing, as `items` on a string.
    fn has_pattern_or_subschema(&self, part: Conjunct, name: Keyword) -> bool {
        match self.document[part.id].get(name) {
            Some(Operand::Pattern(_)) => true,
            Some(operand) if name != Keyword::AllOf => {
                operand.children().iter().any(|child| !self.document[*child].keywords.is_empty())
            }
            _ => false,
        }
    }

    /// The chosen keywords of each part, as conditions.
    pub(super) fn conditions(
        &self,
        parts: &[Conjunct],
        chosen: impl Fn(Conjunct, Keyword) -> bool,
    ) -> Vec<Condition> {
        let mut conditions: Vec<Condition> = Vec::new();
        for &part in parts {
            let (subschema, earlier) = (&self.document[part.id], conditions.len());
            // `$ref` and `allOf` are merged into the node. Once the work budget is spent they are
            // not, and have to stay conditions.
            let links = [Keyword::Ref, Keyword::AllOf]
                .into_iter()
                .filter(|&name| self.work_left == 0 && subschema.has(name) && part.keeps(name));
            for name in part.rules(self.document).chain(links).filter(|name| chosen(part, *name)) {
                let mut own = conditions[earlier..].iter_mut();
                match own.find(|condition| lead(condition.keywords[0]) == lead(name)) {
                    Some(condition) => condition.keywords.push(name),
                    None => conditions.push(Condition {
                        pointer: subschema.pointer_to(name),
                        keywords: vec![name],
                        source: part.id,
                    }),
                }
            }
        }
        conditions
    }
}

/// The first keyword of the rule that `name` is part of. Those with none make one rule together.
fn lead(name: Keyword) -> Option<Keyword> {
    use Keyword::*;
    match name {
        Not | AnyOf | OneOf | DependentRequired | DependentSchemas => Some(name),
        PropertyNames | UnevaluatedProperties | UnevaluatedItems => Some(name),
        _ => companions(name).first().copied(),
    }
}

/// The values of `types` that every `enum` and `const` allows, if there is any such keyword.
fn common_members(subschemas: &[&Subschema], types: Types) -> Option<Vec<Value>> {
    let mut sets = subschemas.iter().filter_map(|subschema| subschema.members());
    let first = sets.next()?;
    let mut members = first.to_vec();
    members.retain(|member| types.meets(Types::of_value(member)));
    dedup(&mut members);
    for set in sets {
        let (index, arena) = (ValueIndex::default(), Bump::new());
        members.retain(|member| {
            Json::borrow(member, &arena).is_ok_and(|member| index.find(&member, set).is_some())
        });
    }
    Some(members)
}

fn implied_types(subschemas: &[&Subschema], is_root: bool) -> Types {
    let names = subschemas.iter().flat_map(|subschema| subschema.names());
    let implied = names.map(|name| match name {
        Keyword::Properties => Types::OBJECT,
        Keyword::Items | Keyword::PrefixItems => Types::ARRAY,
        Keyword::Required | Keyword::AdditionalProperties | Keyword::PatternProperties
            if is_root =>
        {
            Types::OBJECT
        }
        _ => Types::NONE,
    });
    Some(implied.collect()).filter(|types| *types != Types::NONE).unwrap_or(Types::ALL)
}
