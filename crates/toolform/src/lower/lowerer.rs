//! One attempt at a lowering: its state, and the step from a node to its encoding.

use serde_json::{Map, Value};

use super::Purpose;
use super::survey::Survey;
use crate::call::codec::{Codec, CodecId, Footprint, Transform};
use crate::json::{self, Types};
use crate::note::{Note, Rule};
use crate::schema::shape::{Kind, Node, NodeId, Scalar, Shape};
use crate::schema::{Document, Keyword, KeywordMap, RawSchema, Schema};
use crate::target::{Dialect, Feature};
use crate::util::IndexSet;

/// Nodes that may be open at once, one inside the other.
const MOST_FRAMES: usize = 100;

/// Nodes that one attempt may build, which bounds its memory.
const MOST_NODES: usize = 250_000;

/// What a node is taken to add to a declaration, in bytes, besides its text.
pub(super) const NODE_WEIGHT: usize = 32;

/// Room for the keywords that most declared subschemas end up with.
pub(super) const USUAL_KEYWORDS: usize = 5;

/// A subschema that is still being written. It becomes JSON once, when its parent takes it in.
pub(super) type SchemaMap = KeywordMap<Value>;

/// A node as the dialect takes it.
#[derive(Debug, Clone)]
pub(super) struct Lowered {
    pub(super) schema: SchemaMap,
    pub(super) codec: CodecId,
    pub(super) footprint: Footprint,
}

impl Lowered {
    /// A node whose values travel as they are.
    pub(super) fn unencoded(schema: SchemaMap, footprint: Footprint) -> Self {
        Self { schema, codec: CodecId::SAME, footprint }
    }
}

/// How far an attempt may go before it resorts to text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct LoweringLimits {
    /// Containers, one inside the other.
    pub(super) levels: usize,
    /// Definitions written out, one inside the other.
    pub(super) references: usize,
    /// Copies of one recursive definition, one inside the other.
    pub(super) unrollings: usize,
    /// Members of one enum.
    pub(super) members: usize,
    /// Whether recursive definitions may stay references.
    pub(super) recursion: bool,
    /// Whether the root is referred to as a definition rather than as `#`.
    pub(super) root_is_named: bool,
    /// Whether a rehearsal finds the definitions that are used, so that no other is paid for.
    pub(super) skips_unused: bool,
}

impl LoweringLimits {
    pub(super) const FULL: Self = Self {
        levels: usize::MAX,
        references: usize::MAX,
        unrollings: super::UNROLLINGS,
        members: usize::MAX,
        recursion: true,
        root_is_named: false,
        skips_unused: false,
    };
}

/// How far an attempt went, in the terms of [`LoweringLimits`].
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) levels: usize,
    pub(super) references: usize,
    pub(super) members: usize,
}

/// Why an attempt was given up.
#[derive(Debug, Clone, Copy)]
pub(super) enum Retry {
    TooLarge,
    /// The root is declared otherwise at the top than where it recurs.
    RootNeedsName,
    /// The encodings of recursive definitions keep changing each other.
    NoFixpoint,
}

/// What lowering the root, or one definition, found on the way.
#[derive(Debug, Default)]
pub(super) struct Effects {
    pub(super) notes: IndexSet<Note>,
    pub(super) references: IndexSet<usize>,
    /// See [`Lowering::narrows`](super::Lowering::narrows).
    pub(super) narrows: bool,
    pub(super) assumes_root_type: bool,
}

/// What is left of an attempt's size budget.
#[derive(Debug, Clone, Copy)]
pub(super) struct Room {
    bytes: usize,
    nodes: usize,
}

pub(super) struct Lowerer<'a> {
    pub(super) dialect: &'a Dialect,
    pub(super) document: &'a Document,
    pub(super) shape: &'a Shape,
    pub(super) survey: &'a Survey<'a>,
    pub(super) purpose: Purpose,
    pub(super) limits: LoweringLimits,
    pub(super) extent: Extent,
    pub(super) codec: Codec,
    pub(super) effects: Effects,
    /// What each definition that stays a reference puts on the wire, as far as is known.
    pub(super) footprints: Vec<Footprint>,
    /// The definitions being written out, outermost first.
    pub(super) inlining: Vec<usize>,
    pub(super) room: Room,
    /// The level of the union being lowered, if it has an alternative for combined values.
    pub(super) combined_at: Option<usize>,
    pub(super) levels: usize,
    frames: usize,
}

impl<'a> Lowerer<'a> {
    pub(super) fn new(
        schema: &'a Schema,
        dialect: &'a Dialect,
        survey: &'a Survey<'a>,
        purpose: Purpose,
        limits: LoweringLimits,
    ) -> Self {
        let shape = schema.shape();
        let definitions = shape.definitions().len();
        Self {
            dialect,
            document: schema.document(),
            shape,
            survey,
            purpose,
            limits,
            extent: Extent::default(),
            codec: Codec::new(definitions),
            effects: Effects::default(),
            footprints: vec![Footprint::NOTHING; definitions],
            inlining: Vec::new(),
            room: Room { bytes: survey.most_bytes(), nodes: MOST_NODES },
            combined_at: None,
            levels: 0,
            frames: 0,
        }
    }

    pub(super) fn note(&mut self, rule: Rule, pointer: &str, message: impl Into<String>) {
        self.effects.notes.insert(Note::new(rule, pointer, message));
    }

    /// Charges the size budget, which keeps copies from growing exponentially.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Retry> {
        self.room.bytes = self.room.bytes.checked_sub(bytes).ok_or(Retry::TooLarge)?;
        Ok(())
    }

    /// Whether copies have made a declaration too large. [`spend`](Self::spend) sees only what the
    /// author wrote, and encodings add to each copy. Without copies they grow linearly, and may.
    pub(super) fn is_overgrown(&self, declared: &Value) -> bool {
        let has_copies = self.extent.references > 0
            || self.shape.nodes().iter().any(|node| node.origin.parts.len() > 1);
        has_copies && json::text_length(declared) > self.survey.most_bytes()
    }

    pub(super) fn lowered(
        &mut self,
        schema: SchemaMap,
        transform: Transform,
        footprint: Footprint,
    ) -> Lowered {
        Lowered { schema, codec: self.codec.add(transform, footprint.is_identity()), footprint }
    }

    pub(super) fn node(&mut self, id: NodeId) -> Result<Lowered, Retry> {
        if let Some(as_written) = self.as_written(id)? {
            return Ok(as_written);
        }
        let node = &self.shape[id];
        let nests =
            !matches!(node.kind, Kind::Any | Kind::Never | Kind::Scalar { .. } | Kind::Enum { .. });
        let is_container = node.kind.members().is_some() || node.kind.items().is_some();
        // A union of containers becomes one text, where each branch would repeat what they share.
        let is_cut = is_container
            || (matches!(node.kind, Kind::Union { .. }) && Types::CONTAINER.includes(node.types));
        // Any value is declared as a union of five.
        let built = if matches!(node.kind, Kind::Any) { 5 } else { 1 };
        self.room.nodes = self.room.nodes.checked_sub(built).ok_or(Retry::TooLarge)?;
        if (nests && self.frames >= MOST_FRAMES) || (is_cut && self.levels >= self.limits.levels) {
            let message = "too deep or too large, so it is declared as JSON text";
            self.note(Rule::OversizedSchema, &node.pointer, message);
            return self.text(node);
        }
        self.frames += 1;
        let lowered =
            if is_container { self.below(|lowerer| lowerer.rebuild(id)) } else { self.rebuild(id) };
        self.frames -= 1;
        lowered
    }

    /// Runs `lower` one level further down.
    pub(super) fn below<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.levels += 1;
        self.extent.levels = self.extent.levels.max(self.levels);
        let lowered = lower(self);
        self.levels -= 1;
        lowered
    }

    fn rebuild(&mut self, id: NodeId) -> Result<Lowered, Retry> {
        let node = &self.shape[id];
        let lowered = match &node.kind {
            Kind::Any => self.any(node),
            Kind::Never => self.never(),
            Kind::Scalar { scalar } => self.scalar(*scalar),
            Kind::Enum { members } => self.members(members, node)?,
            Kind::List { items } => self.array(&[], *items)?,
            Kind::Tuple { positions, rest, .. } if self.dialect.takes(Keyword::PrefixItems) => {
                self.array(positions, *rest)?
            }
            Kind::Tuple { positions, required, rest } => {
                return self.tuple_as_object(node, positions, *required, *rest);
            }
            Kind::Map { .. } | Kind::Object { .. } => return self.object(node),
            Kind::Union { branches, exclusive } => self.union_of(node, branches, *exclusive)?,
            Kind::Reference { definition } => return self.reference(node, *definition),
        };
        self.annotated(lowered, node)
    }

    pub(super) fn scalar(&mut self, scalar: Scalar) -> Lowered {
        if scalar == Scalar::Null && !self.dialect.allows(Feature::NullType) {
            return self.listed(&[Value::Null], None, "");
        }
        Lowered::unencoded(typed(scalar.types()), Footprint::of_types(scalar.types(), true))
    }

    /// Reached only where the place cannot be left out, as for the items of an empty list.
    fn never(&mut self) -> Lowered {
        let mut lowered = self.scalar(Scalar::String);
        if self.takes_never() {
            lowered.schema = single(Keyword::Not, Map::new());
        }
        lowered
    }

    pub(super) fn takes_never(&self) -> bool {
        self.dialect.takes(Keyword::Not) && self.dialect.allows(Feature::UntypedSchema)
    }

    /// A string that holds the node's value as JSON, described by the node's own schema.
    pub(super) fn text(&mut self, node: &Node) -> Result<Lowered, Retry> {
        let sentence = self.text_sentence(node);
        self.spend(NODE_WEIGHT + sentence.len())?;
        let mut lowered = self.bare_text(node.types, &sentence);
        self.lead_with_description(&mut lowered.schema, node)?;
        Ok(lowered)
    }

    pub(super) fn bare_text(&mut self, types: Types, sentence: &str) -> Lowered {
        let mut schema = typed(Types::STRING);
        self.append(&mut schema, sentence);
        self.lowered(schema, Transform::Text(types), Footprint::of_types(Types::STRING, false))
    }
}

pub(super) fn single(keyword: Keyword, value: impl Into<Value>) -> SchemaMap {
    SchemaMap::from_iter([(keyword.into(), value.into())])
}

pub(super) fn typed(types: Types) -> SchemaMap {
    let mut schema = SchemaMap::with_capacity(USUAL_KEYWORDS);
    schema.set(Keyword::Type, types.keyword());
    schema
}
