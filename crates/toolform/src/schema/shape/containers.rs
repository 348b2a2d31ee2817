//! Merges what several subschemas say about one array or one object.

use super::build::ShapeBuilder;
use super::conditional::{Applicators, Mentions};
use super::origin::Conjunct;
use super::{AdditionalProperties, KeyPattern, Kind, Listing, Node, NodeId, Property};
use crate::schema::{Ids, Keyword, Subschema, SubschemaId};
use crate::util::IndexMap;

/// Keywords whose subschemas may judge members that the merged parts do not name.
const CONDITIONAL: [Keyword; 7] = {
    use Keyword::*;
    [AnyOf, OneOf, If, Then, Else, DependentSchemas, Contains]
};

/// What the merged subschemas say of one name.
struct Named {
    listing: Listing,
    required: bool,
    schemas: Ids,
}

impl<'d> ShapeBuilder<'d> {
    pub(super) fn array(&mut self, node: &mut Node, parts: &[Conjunct]) {
        let subschemas = self.subschemas(parts);
        let bound = |name| subschemas.iter().filter_map(move |subschema| subschema.count(name));
        let clamp = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        let least = bound(Keyword::MinItems).max().map_or(0, clamp);
        let most = bound(Keyword::MaxItems).min().map_or(usize::MAX, clamp);
        let lengths = subschemas.iter().map(|subschema| subschema.list(Keyword::PrefixItems).len());
        let length = lengths.max().unwrap_or(0);

        let unevaluated = plain_unevaluated(&subschemas, Keyword::UnevaluatedItems, Keyword::Items);
        let rest = subschemas.iter().filter_map(|own| own.one(Keyword::Items)).chain(unevaluated);
        let applicators = Applicators::new(self.document, parts, &node.origin.above);
        self.spend(applicators.visited() * (length + 1));
        let mut rest = self.node_below(rest, applicators.below_item(usize::MAX));
        node.kind = if length == 0 {
            Kind::List { items: rest }
        } else {
            if most <= length {
                rest = self.add(Node::bare(Kind::Never, &node.pointer));
            }
            let at =
                |index| subschemas.iter().filter_map(move |subschema| subschema.for_item(index));
            let positions: Vec<NodeId> = (0..length.min(most.max(1)))
                .map(|index| self.node_below(at(index), applicators.below_item(index)))
                .collect();
            Kind::Tuple { required: least.min(positions.len()), positions, rest }
        };
        node.conditions = self.conditions(parts, |_, name| match name {
            Keyword::UnevaluatedItems => unevaluated.is_none(),
            _ => matches!(name, Keyword::Contains | Keyword::MinContains | Keyword::MaxContains),
        });
    }

    pub(super) fn object(&mut self, node: &mut Node, parts: &[Conjunct]) {
        let subschemas = self.subschemas(parts);
        let unevaluated = plain_unevaluated(
            &subschemas,
            Keyword::UnevaluatedProperties,
            Keyword::AdditionalProperties,
        );
        // An enclosing `if` may name properties of this object. They are not added to a map or to
        // an object with `additionalProperties`, which already says what becomes of them.
        let lists_some = subschemas.iter().any(|subschema| subschema.properties().next().is_some());
        let speaks_of_others =
            subschemas.iter().any(|subschema| subschema.has(Keyword::AdditionalProperties));
        let applicators = Applicators::new(self.document, parts, &node.origin.above);
        self.spend(applicators.visited());
        let own_applicators = (!node.origin.above.is_empty() && (speaks_of_others || !lists_some))
            .then(|| Applicators::new(self.document, parts, &[]));
        let naming = own_applicators.as_ref().unwrap_or(&applicators);
        let properties =
            self.properties(parts, &naming.mentions(), &applicators, unevaluated, &node.pointer);

        let patterns = subschemas.iter().flat_map(|subschema| subschema.patterns());
        let patterns = patterns.map(|(pattern, id)| KeyPattern {
            pattern: pattern.clone(),
            node: self.node_for([*id]),
        });
        let patterns = patterns.collect();
        let additional = |subschema: &'d Subschema| subschema.one(Keyword::AdditionalProperties);
        let rest: Ids =
            subschemas.iter().copied().filter_map(additional).chain(unevaluated).collect();
        let of_any_key =
            |own: &'d Subschema| own.properties().map(|(_, id)| id).chain(additional(own));
        let rest = if rest.is_empty() {
            naming.invites_other_keys(properties.len()).then(|| self.node_for([]))
        } else if properties.is_empty() {
            Some(self.node_below(rest, applicators.below(of_any_key)))
        } else {
            Some(self.node_below(rest, applicators.below(additional)))
        };
        let keys = subschemas.iter().filter_map(|own| own.one(Keyword::PropertyNames));
        let keys: Ids = keys.filter(|keys| restricts_strings(&self.document[*keys])).collect();
        let keys = (!keys.is_empty()).then(|| self.node_for(keys));
        let others = AdditionalProperties { patterns, rest, keys };

        node.kind = if properties.is_empty() {
            Kind::Map { entries: others }
        } else {
            Kind::Object { properties, others }
        };
        node.conditions = self.conditions(parts, |part, name| match name {
            Keyword::UnevaluatedProperties => unevaluated.is_none(),
            Keyword::PropertyNames => self.document[part.id]
                .one(name)
                .is_some_and(|names| restricts_strings(&self.document[names])),
            _ => matches!(name, Keyword::DependentRequired | Keyword::DependentSchemas),
        });
    }

    fn properties(
        &mut self,
        parts: &[Conjunct],
        mentions: &Mentions<'d>,
        applicators: &Applicators<'d>,
        unevaluated: Option<SubschemaId>,
        pointer: &str,
    ) -> Vec<Property> {
        let subschemas = self.subschemas(parts);
        let listed = subschemas.iter().filter_map(|subschema| subschema.named(Keyword::Properties));
        let mut named =
            IndexMap::with_capacity_and_hasher(listed.map(IndexMap::len).sum(), <_>::default());
        let unknown = |listing| Named { listing, required: false, schemas: Ids::new() };
        for (name, id) in subschemas.iter().flat_map(|subschema| subschema.properties()) {
            named.entry(name).or_insert(unknown(Listing::Listed)).schemas.push(id);
        }
        for name in subschemas.iter().flat_map(|subschema| subschema.required()) {
            named.entry(name).or_insert(unknown(Listing::OnlyRequired)).required = true;
        }
        for name in mentions.keys() {
            named.entry(name).or_insert(unknown(Listing::Conditional));
        }

        let mut broad = subschemas.clone();
        broad.retain(|own| {
            own.has_any(&[Keyword::AdditionalProperties, Keyword::PatternProperties])
        });
        let mut below = applicators.below_properties();
        let mut properties = Vec::with_capacity(named.len());
        for (name, Named { listing, required, mut schemas }) in named {
            for id in broad.iter().flat_map(|subschema| subschema.for_member(name)) {
                // An object that lists the name and speaks of other keys gives the same one twice.
                if schemas.last() != Some(&id) {
                    schemas.push(id);
                }
            }
            if schemas.is_empty() {
                schemas.extend(unevaluated);
            }
            let node = match mentions.get(name).and_then(Option::as_deref) {
                Some(choices @ [_, ..]) if listing == Listing::Conditional => {
                    self.one_of(choices, &schemas, pointer)
                }
                _ => self.node_below(schemas, below.remove(name).unwrap_or_default()),
            };
            properties.push(Property { name: name.to_owned(), node, required, listing });
        }
        properties
    }

    /// The node for values that pass all of `shared`, and one of `choices`.
    fn one_of(&mut self, choices: &[SubschemaId], shared: &[SubschemaId], pointer: &str) -> NodeId {
        let with_shared = |choice| std::iter::once(choice).chain(shared).copied();
        let branches: Vec<_> = choices.iter().map(|id| self.node_for(with_shared(id))).collect();
        match branches[..] {
            [only] => only,
            _ => self.add(Node::bare(Kind::Union { branches, exclusive: false }, pointer)),
        }
    }

    /// Whether a union's branches only add rules to the properties that stand beside it.
    pub(super) fn only_adds_rules(&self, parts: &[Conjunct], branches: &[SubschemaId]) -> bool {
        let subschemas = self.subschemas(parts);
        let is_shared =
            |name: &str| subschemas.iter().any(|subschema| subschema.property(name).is_some());
        let adds_nothing = |id: SubschemaId| {
            let subschema = &self.document[id];
            subschema.properties().all(|(name, _)| is_shared(name))
                && !subschema.has_any(&[Keyword::AnyOf, Keyword::OneOf, Keyword::PatternProperties])
                && subschema
                    .one(Keyword::AdditionalProperties)
                    .is_none_or(|rest| self.document.is_impossible(rest))
                && subschema.types().meets(crate::json::Types::OBJECT)
        };
        subschemas.iter().any(|subschema| subschema.properties().next().is_some())
            && branches
                .iter()
                .all(|branch| self.document.conjunction(*branch).into_iter().all(adds_nothing))
    }
}

/// The subschema under `unevaluatedItems` or `unevaluatedProperties`, where it means no more than
/// it would under `plain`.
fn plain_unevaluated(parts: &[&Subschema], name: Keyword, plain: Keyword) -> Option<SubschemaId> {
    let complicates = |own: &&Subschema| own.has(plain) || own.has_any(&CONDITIONAL);
    let mut found = parts.iter().filter_map(|subschema| subschema.one(name));
    let only = found.next()?;
    (found.next().is_none() && !parts.iter().any(complicates)).then_some(only)
}

/// Whether a schema for keys says more than that they are strings.
fn restricts_strings(names: &Subschema) -> bool {
    names.boolean == Some(false) || names.names().any(|name| name != Keyword::Type)
}
