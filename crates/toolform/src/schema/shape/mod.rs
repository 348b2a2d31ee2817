//! What a schema allows, as a typed graph.
//!
//! JSON Schema can say one thing in many ways. In a [`Shape`], `allOf` and keywords beside `$ref`
//! are merged, the keywords beside a union are moved into its branches, and each [`Node`] is of one
//! [`Kind`]. A shape may allow more than its schema but never less, with one exception: a schema
//! that has `properties` or `items` and no `type` is taken to be that container.
//!
//! ```
//! use serde_json::json;
//! use toolform::Schema;
//! use toolform::shape::Kind;
//!
//! let schema = Schema::new(&json!({"allOf": [
//!     {"properties": {"id": {"type": "integer"}}},
//!     {"required": ["id"]},
//! ]}))?;
//! let Kind::Object { properties, .. } = &schema.shape().root().kind else { unreachable!() };
//! assert!(properties[0].required);
//! # Ok::<(), toolform::SchemaError>(())
//! ```

mod admit;
mod build;
mod conditional;
mod constraint;
mod containers;
mod empty_struct;
mod graph;
mod origin;

use std::ops::Index;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) use self::build::companions;
pub use self::constraint::Constraint;
pub(crate) use self::constraint::is_bound_of_a_double;
pub(crate) use self::origin::Origin;
use crate::json::{Json, Types, ValueIndex};
use crate::schema::{DefinitionId, Document, Keyword, Pattern, SubschemaId};
use crate::util::{HashSet, Positions};

/// A graph of [`Node`]s. Index it with a [`NodeId`]. Every cycle passes a [`Kind::Reference`].
#[derive(Debug, Clone, Serialize)]
pub struct Shape {
    definitions: Vec<Definition>,
    nodes: Vec<Node>,
    /// Whether a value can be held to more than the one node that its path leads to.
    #[serde(skip)]
    pub(crate) has_side_rules: bool,
}

/// The position of a [`Node`] in its [`Shape`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct NodeId(pub(crate) usize);

impl NodeId {
    /// Its position in [`Shape::nodes`].
    pub fn index(self) -> usize {
        self.0
    }
}

/// A node with a name, which references lead to.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Definition {
    /// Its name, unique in the shape.
    pub name: String,
    /// What it allows.
    pub node: NodeId,
    /// Whether it can contain itself.
    pub recursive: bool,
    /// Whether it can contain itself without passing an optional property.
    #[serde(skip)]
    pub(crate) recursive_through_required: bool,
    /// Definitions that contain each other share a group. Groups number the contained ones first.
    #[serde(skip)]
    pub(crate) group: usize,
}

/// The values allowed at one place.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// The kind of value.
    #[serde(flatten)]
    pub kind: Kind,
    /// A JSON pointer to where the author wrote it.
    pub pointer: String,
    /// The descriptions of all that was merged into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// `title`, `default`, `examples` and every other keyword that constrains nothing.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub annotations: Map<String, Value>,
    /// Bounds, patterns and formats. All of them apply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Constraint>,
    /// Further rules, which the graph does not model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The types of the values that it allows.
    #[serde(skip)]
    pub(crate) types: Types,
    #[serde(skip)]
    pub(crate) origin: Origin,
    /// For an object: each property's position, by its name.
    #[serde(skip)]
    positions: Positions,
    /// For an enum: each member's position.
    #[serde(skip)]
    index: ValueIndex,
}

/// The kinds of [`Node`].
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Any value.
    Any,
    /// No value.
    Never,
    /// Any value of one scalar type.
    Scalar {
        /// The type.
        scalar: Scalar,
    },
    /// One of the listed values.
    Enum {
        /// The values, in the author's order.
        members: Vec<Value>,
    },
    /// An array of like items.
    List {
        /// What each item may be.
        items: NodeId,
    },
    /// An array whose first items each have a shape of their own.
    Tuple {
        /// The first items.
        positions: Vec<NodeId>,
        /// How many of the positions must be there.
        required: usize,
        /// What later items may be.
        rest: NodeId,
    },
    /// An object with no named properties.
    Map {
        /// Its members.
        entries: AdditionalProperties,
    },
    /// An object with named properties.
    Object {
        /// The properties, in the author's order.
        properties: Vec<Property>,
        /// Its other members.
        others: AdditionalProperties,
    },
    /// A value that fits at least one branch.
    Union {
        /// The branches, in the author's order.
        branches: Vec<NodeId>,
        /// Whether it may fit only one, as with `oneOf`.
        exclusive: bool,
    },
    /// Whatever a definition allows.
    Reference {
        /// A position in [`Shape::definitions`].
        definition: usize,
    },
}

/// The scalar types of JSON Schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// A string.
    String,
}

/// A named member of an object.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Property {
    /// Its key.
    pub name: String,
    /// What it may be.
    pub node: NodeId,
    /// Whether it must be there.
    pub required: bool,
    /// How the schema comes to name it.
    pub listing: Listing,
}

/// How a schema names a [`Property`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Listing {
    /// In `properties`.
    Listed,
    /// Only in `required`.
    OnlyRequired,
    /// Only in a [`Condition`]. Its node holds only when that condition applies.
    Conditional,
}

/// The members of an object that are not named.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AdditionalProperties {
    /// Values by the pattern of their key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<KeyPattern>,
    /// The values of keys that match no pattern; `None` if the schema says nothing of them.
    pub rest: Option<NodeId>,
    /// The keys themselves, where `propertyNames` says more than that they are strings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<NodeId>,
}

/// The values of the keys that match a pattern.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct KeyPattern {
    #[serde(serialize_with = "serialize_pattern")]
    pub(crate) pattern: Pattern,
    /// What their values may be.
    pub node: NodeId,
}

/// A rule that the graph does not model, such as `not` or `if` with `then`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// The keywords that make up the rule.
    pub keywords: Vec<Keyword>,
    /// A JSON pointer to the first of them.
    pub pointer: String,
    #[serde(skip)]
    pub(crate) source: SubschemaId,
}

impl Shape {
    pub(crate) fn of(document: &Document) -> Self {
        let mut shape = build::build(document);
        graph::prune(&mut shape);
        graph::mark_recursion(&mut shape);
        graph::gather_types(&mut shape);
        shape.has_side_rules = shape.nodes.iter().any(Node::has_side_rules);
        shape
    }

    /// What the schema as a whole allows.
    pub fn root(&self) -> &Node {
        &self[self.root_id()]
    }

    /// The root, and then what references lead to.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// Follows references from `id` to a node of another kind.
    pub fn resolve(&self, id: NodeId) -> &Node {
        &self[self.resolve_id(id)]
    }

    pub(crate) fn resolve_id(&self, mut id: NodeId) -> NodeId {
        while let Kind::Reference { definition } = self[id].kind {
            id = self.definitions[definition].node;
        }
        id
    }

    /// The branches below `id` that are neither unions nor references, in order and each once.
    pub(crate) fn leaves(&self, id: NodeId) -> Vec<NodeId> {
        let (mut seen, mut leaves, mut pending) = (HashSet::default(), Vec::new(), vec![id]);
        while let Some(id) = pending.pop().map(|id| self.resolve_id(id)) {
            match &self[id].kind {
                _ if !seen.insert(id) => {}
                Kind::Union { branches, .. } => pending.extend(branches.iter().rev()),
                Kind::Never => {}
                _ => leaves.push(id),
            }
        }
        leaves
    }

    /// Every node. A [`NodeId::index`] is a position here.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The id of the [`root`](Self::root).
    pub fn root_id(&self) -> NodeId {
        self.definitions[DefinitionId::ROOT.0].node
    }

    pub(crate) fn is_never(&self, id: NodeId) -> bool {
        matches!(self[id].kind, Kind::Never)
    }

    /// Whether the node allows everything and says nothing.
    pub(crate) fn is_blank(&self, id: NodeId) -> bool {
        let node = &self[id];
        node.is_unconstrained() && node.description.is_none()
    }
}

impl Index<NodeId> for Shape {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Node {
    pub(crate) fn bare(kind: Kind, pointer: impl Into<String>) -> Self {
        Self {
            kind,
            pointer: pointer.into(),
            description: None,
            annotations: Map::new(),
            constraints: Vec::new(),
            conditions: Vec::new(),
            types: Types::ALL,
            origin: Origin::default(),
            positions: Positions::default(),
            index: ValueIndex::default(),
        }
    }

    /// The property `name` of an object. Values tend to be in the schema's order, so `guess` is tried first.
    #[inline]
    pub(crate) fn property(&self, name: &str, guess: usize) -> Option<&Property> {
        let (properties, _) = self.kind.members()?;
        let guessed = properties.get(guess).filter(|property| property.name == name);
        let names = properties.iter().map(|property| property.name.as_str());
        guessed.or_else(|| properties.get(self.positions.find(name, names)?))
    }

    /// The node for the member `key` of an object, if the schema says anything of it.
    pub(crate) fn member(&self, key: &str, guess: usize) -> Option<NodeId> {
        match self.property(key, guess) {
            Some(property) => Some(property.node),
            None => self.kind.members()?.1.node_for(key),
        }
    }

    /// The member of an enum that equals `value`.
    pub(crate) fn member_equal_to(&self, value: &Json<'_>) -> Option<&Value> {
        let Kind::Enum { members } = &self.kind else { return None };
        self.index.find(value, members).map(|at| &members[at])
    }

    /// The node for the item at `index` of an array.
    pub(crate) fn item(&self, index: usize) -> Option<NodeId> {
        self.kind.items().map(|(positions, rest)| positions.get(index).copied().unwrap_or(rest))
    }

    fn has_side_rules(&self) -> bool {
        !self.conditions.is_empty()
            || self.kind.members().is_some_and(|(_, others)| others.patterns.len() > 1)
    }

    pub(crate) fn is_unconstrained(&self) -> bool {
        matches!(self.kind, Kind::Any) && self.constraints.is_empty() && self.conditions.is_empty()
    }
}

impl Kind {
    /// The properties and other members of a map or an object.
    pub(crate) fn members(&self) -> Option<(&[Property], &AdditionalProperties)> {
        match self {
            Self::Map { entries } => Some((&[], entries)),
            Self::Object { properties, others } => Some((properties, others)),
            _ => None,
        }
    }

    /// The positions and later items of a list or a tuple.
    pub(crate) fn items(&self) -> Option<(&[NodeId], NodeId)> {
        match self {
            Self::List { items } => Some((&[], *items)),
            Self::Tuple { positions, rest, .. } => Some((positions, *rest)),
            _ => None,
        }
    }

    /// The nodes directly below; a reference has none.
    pub fn children(&self) -> Vec<NodeId> {
        if let Some((properties, others)) = self.members() {
            let values = properties.iter().map(|property| property.node).chain(others.nodes());
            values.chain(others.keys).collect()
        } else if let Some((positions, rest)) = self.items() {
            positions.iter().copied().chain([rest]).collect()
        } else if let Self::Union { branches, .. } = self {
            branches.clone()
        } else {
            Vec::new()
        }
    }
}

impl Scalar {
    pub(crate) const ALL: [Self; 5] =
        [Self::String, Self::Number, Self::Integer, Self::Boolean, Self::Null];

    pub(crate) fn types(self) -> Types {
        match self {
            Self::Null => Types::NULL,
            Self::Boolean => Types::BOOLEAN,
            Self::Integer => Types::INTEGER,
            Self::Number => Types::NUMBER,
            Self::String => Types::STRING,
        }
    }
}

impl AdditionalProperties {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.patterns.iter().map(|entry| entry.node).chain(self.rest)
    }

    /// The node for the unnamed member `key`.
    pub(crate) fn node_for(&self, key: &str) -> Option<NodeId> {
        let matching = self.patterns.iter().find(|entry| entry.pattern.is_match(key));
        matching.map(|entry| entry.node).or(self.rest)
    }
}

impl KeyPattern {
    /// The regular expression, once mended.
    pub fn pattern(&self) -> &str {
        self.pattern.as_str()
    }
}

fn serialize_pattern<S: Serializer>(pattern: &Pattern, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(pattern.as_str())
}
