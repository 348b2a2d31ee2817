//! The root, which providers want to be one plain object.

use super::Purpose;
use super::lowerer::{Lowered, Lowerer, Retry};
use super::object::EmptyMeans;
use crate::json::Types;
use crate::note::Rule;
use crate::schema::shape::{Kind, Node, NodeId};
use crate::schema::{Keyword, RawSchema};
use crate::target::{Feature, Placement};
use crate::util::sole;

/// The property that holds a root that is not an object.
const WRAPPER: &str = "value";

impl Lowerer<'_> {
    pub(super) fn root(&mut self, purpose: Purpose) -> Result<Lowered, Retry> {
        let id = self.shape.root_id();
        let key = match purpose {
            Purpose::Result { wrapper: None } => return self.node(id),
            Purpose::Result { wrapper: Some(key) } => key,
            Purpose::Arguments | Purpose::Answer => WRAPPER,
        };
        if let Some(object) = self.root_object(id, purpose)? {
            return Ok(object);
        }
        let pointer = &self.shape[id].pointer;
        let message =
            format!("the root is not one plain object, so it is wrapped in the property \"{key}\"");
        self.note(Rule::NonObjectRoot, pointer, message);
        let inner =
            if self.limits.levels == 0 { self.text(&self.shape[id])? } else { self.node(id)? };
        Ok(self.wrapped(key, inner))
    }

    /// The node as an object that can stand at the root, if it is one.
    fn root_object(&mut self, id: NodeId, purpose: Purpose) -> Result<Option<Lowered>, Retry> {
        let (shape, node) = (self.shape, &self.shape[id]);
        let only_child = match &node.kind {
            Kind::Reference { definition } => Some(shape.definitions()[*definition].node),
            Kind::Union { branches, .. } if !node.origin.is_type_list => {
                sole(branches.iter().copied().filter(|branch| !shape.is_never(*branch)))
            }
            _ => None,
        };
        if let Some(inner) = only_child {
            return self
                .root_object(inner, purpose)?
                .map(|object| self.annotated_at(object, node, Placement::Root))
                .transpose();
        }
        if purpose == Purpose::Arguments && node.is_empty_struct(self.document) {
            return self.without_parameters(node).map(Some);
        }
        let takes_nothing = purpose == Purpose::Arguments && node.is_unconstrained();
        if self.limits.levels == 0 || (node.types != Types::OBJECT && !takes_nothing) {
            return Ok(None);
        }
        if let Some(as_written) = self.root_as_written(id)? {
            return Ok(Some(as_written));
        }
        if !takes_nothing && node.kind.members().is_none() {
            return Ok(None);
        }
        let empty_means =
            if purpose == Purpose::Arguments { EmptyMeans::Nothing } else { EmptyMeans::Anything };
        let object =
            self.below(|lowerer| lowerer.listed_object(node, empty_means, Placement::Root))?;
        // Only a tool can go without a schema.
        let may_be_empty =
            purpose == Purpose::Arguments || self.dialect.allows(Feature::EmptyObject);
        let has_keys = object.footprint.keys().next().is_some();
        Ok((may_be_empty || has_keys).then_some(object))
    }

    fn without_parameters(&mut self, node: &Node) -> Result<Lowered, Retry> {
        let message = "the root takes any object, so it is declared as a tool without parameters";
        self.note(Rule::NonObjectRoot, &node.pointer, message);
        let mut blank = node.clone();
        blank.kind = Kind::Any;
        blank.conditions.clear();
        self.below(|lowerer| lowerer.listed_object(&blank, EmptyMeans::Nothing, Placement::Root))
    }

    fn root_as_written(&mut self, id: NodeId) -> Result<Option<Lowered>, Retry> {
        let node = &self.shape[id];
        let source = self.copyable(id).filter(|own| self.survey.takes_at(*own, Placement::Root));
        let Some(source) = source else { return Ok(None) };
        let mut schema = self.copy_keywords(source, |_| true, Placement::Root)?;
        let is_typed = schema.has(Keyword::Type);
        schema.set(Keyword::Type, "object");
        if !is_typed {
            self.assume_type(node, "the root has no type, so it is declared as an object");
            self.respell(&mut schema, Placement::Root, &node.pointer);
        }
        Ok(Some(Lowered::unencoded(schema, self.survey.footprint(id, 0))))
    }
}
