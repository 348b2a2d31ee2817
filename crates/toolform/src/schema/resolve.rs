//! Finds what a reference means. It looks in the schema and in the drafts' own meta-schemas, and
//! never on the network or the disk.

use std::collections::BTreeMap;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use referencing::{SPECIFICATIONS, Uri, uri};
use serde_json::Value;

use super::keyword::{Holds, Keyword};
use super::pasted;
use super::raw::{RawSchema, raw_children};
use crate::json::key_pointer;
use crate::util::HashMap;

/// 2019-09's `$recursiveAnchor` is a dynamic anchor without a name.
const RECURSIVE_ANCHOR: &str = "";

/// For each dynamic anchor, the outermost resource entered so far that declares it.
pub(super) type Scope = Rc<BTreeMap<String, usize>>;

/// A schema, where it stands, and the way by which it was reached.
#[derive(Debug, Clone)]
pub(super) struct LocatedSchema<'s> {
    pub(super) value: &'s Value,
    pub(super) pointer: String,
    pub(super) scope: Scope,
    resource: usize,
}

impl<'s> LocatedSchema<'s> {
    pub(super) fn address(&self) -> usize {
        address(self.value)
    }

    pub(super) fn child(&self, step: &str, value: &'s Value) -> Self {
        Self {
            value,
            pointer: key_pointer(&self.pointer, step),
            scope: self.scope.clone(),
            resource: self.resource,
        }
    }
}

fn may_refer(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(may_refer),
        Value::Object(members) => members.iter().any(|(key, held)| {
            let is_reference = key.starts_with('$') && Keyword::of(key).holds() == Holds::Reference;
            is_reference || key == "ref" || may_refer(held)
        }),
        _ => false,
    }
}

fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

/// A schema with a base URI of its own.
struct Resource<'s> {
    uri: Option<Uri<String>>,
    root: Anchor<'s>,
    anchors: HashMap<&'s str, Anchor<'s>>,
}

#[derive(Clone)]
struct Anchor<'s> {
    value: &'s Value,
    pointer: String,
    is_dynamic: bool,
}

#[derive(Default)]
pub(super) struct Resolver<'s> {
    resources: Vec<Resource<'s>>,
    by_uri: HashMap<String, usize>,
    by_address: HashMap<usize, usize>,
    /// Each subschema's position in the text.
    ranks: HashMap<usize, usize>,
    /// Whether a subschema below a root has definitions.
    has_inner_definitions: bool,
    /// By the address of a `$ref`'s value, what it should have been.
    corrections: HashMap<usize, String>,
}

impl<'s> Resolver<'s> {
    /// Indexes `schema`, and returns the place of its root.
    pub(super) fn new(schema: &'s Value) -> (Self, LocatedSchema<'s>) {
        let mut resolver = Self::default();
        // Most schemas refer to nothing, and need no index.
        let resource = if may_refer(schema) {
            resolver.add_document(schema, uri::from_str("json-schema:///").ok(), "")
        } else {
            0
        };
        if resolver.has_inner_definitions {
            let is_resource = |value: &Value| resolver.by_address.contains_key(&address(value));
            let found = pasted::corrections(schema, &is_resource).into_iter();
            resolver.corrections = found.map(|(value, meant)| (address(value), meant)).collect();
        }
        let root = LocatedSchema {
            value: schema,
            pointer: String::new(),
            scope: Scope::default(),
            resource,
        };
        let root = resolver.enter(root);
        (resolver, root)
    }

    pub(super) fn rank(&self, place: &LocatedSchema<'s>) -> usize {
        self.ranks.get(&place.address()).copied().unwrap_or(usize::MAX)
    }

    /// The reference that the `$ref` at `place` should have been, if not the one that it is.
    pub(super) fn correction(&self, place: &LocatedSchema<'s>) -> Option<&str> {
        self.corrections.get(&place.address()).map(String::as_str)
    }

    /// Steps into a schema, which may begin a resource and bring dynamic anchors into scope.
    pub(super) fn enter(&self, mut place: LocatedSchema<'s>) -> LocatedSchema<'s> {
        if let Some(&resource) = self.by_address.get(&place.address()) {
            place.resource = resource;
            self.widen_scope(&mut place);
        }
        place
    }

    fn widen_scope(&self, place: &mut LocatedSchema<'s>) {
        for (name, anchor) in &self.resources[place.resource].anchors {
            if anchor.is_dynamic && !place.scope.contains_key(*name) {
                Rc::make_mut(&mut place.scope).insert((*name).to_owned(), place.resource);
            }
        }
    }

    /// The target of the reference that `from` holds. A dynamic one is resolved here, once for each
    /// way of reaching it, so that nothing later needs to know of scopes.
    pub(super) fn resolve(
        &mut self,
        from: &LocatedSchema<'s>,
        reference: &str,
        is_dynamic: bool,
    ) -> Option<LocatedSchema<'s>> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        let mut resource = match document {
            "" => from.resource,
            _ => self.find_resource(self.absolute(from.resource, document)?)?,
        };
        let anchor = |resource: usize| self.resources[resource].anchors.get(&*fragment);
        if is_dynamic && anchor(resource).is_some_and(|anchor| anchor.is_dynamic) {
            resource = from.scope.get(&*fragment).copied().unwrap_or(resource);
        }
        let is_pointer = fragment.is_empty() || fragment.starts_with('/');
        let start = if is_pointer { &self.resources[resource].root } else { anchor(resource)? };
        let steps = if is_pointer { &fragment } else { "" };
        let mut place = LocatedSchema {
            value: start.value,
            pointer: start.pointer.clone(),
            scope: from.scope.clone(),
            resource,
        };
        for step in steps.split('/').skip(1) {
            let step = referencing::unescape_segment(step);
            let value = match place.value {
                Value::Array(items) => items.get(step.parse::<usize>().ok()?)?,
                value => value.get(&*step)?,
            };
            place = place.child(&step, value);
            place.resource =
                self.by_address.get(&address(value)).copied().unwrap_or(place.resource);
        }
        self.widen_scope(&mut place);
        Some(place)
    }

    fn absolute(&self, base: usize, relative: &str) -> Option<Uri<String>> {
        uri::resolve_against(&self.resources[base].uri.as_ref()?.borrow(), relative).ok()
    }

    fn find_resource(&mut self, uri: Uri<String>) -> Option<usize> {
        if let Some(&known) = self.by_uri.get(uri.as_str()) {
            return Some(known);
        }
        let meta_schema = SPECIFICATIONS.resolver(uri.clone()).lookup("").ok()?.contents();
        let pointer = format!("{uri}#");
        Some(self.add_document(meta_schema, Some(uri), &pointer))
    }

    fn add_document(
        &mut self,
        schema: &'s Value,
        uri: Option<Uri<String>>,
        pointer: &str,
    ) -> usize {
        let draft = schema.text(Keyword::Schema);
        let id_keyword = if draft.is_some_and(|uri| uri.contains("draft-04")) {
            Keyword::Draft4Id
        } else {
            Keyword::Id
        };
        let resource = self.add_resource(schema, uri, pointer);
        self.index(schema, &mut pointer.to_owned(), resource, id_keyword);
        resource
    }

    fn add_resource(&mut self, value: &'s Value, uri: Option<Uri<String>>, pointer: &str) -> usize {
        let resource = self.resources.len();
        self.by_address.insert(address(value), resource);
        self.by_uri.extend(uri.iter().map(|uri| (uri.to_string(), resource)));
        let root = Anchor { value, pointer: pointer.to_owned(), is_dynamic: false };
        self.resources.push(Resource { uri, root, anchors: HashMap::default() });
        resource
    }

    fn index(
        &mut self,
        schema: &'s Value,
        pointer: &mut String,
        mut resource: usize,
        id_keyword: Keyword,
    ) {
        self.ranks.insert(address(schema), self.ranks.len());
        let id = schema.text(id_keyword).unwrap_or_default();
        let (base, fragment) = id.split_once('#').unwrap_or((id, ""));
        // Some generators write each subschema's own pointer as its `$id`, which names nothing.
        if !base.is_empty()
            && !fragment.starts_with('/')
            && let Some(uri) = self.absolute(resource, base)
        {
            resource = match self.by_address.get(&address(schema)) {
                Some(&document) => {
                    self.by_uri.insert(uri.to_string(), document);
                    self.resources[document].uri = Some(uri);
                    document
                }
                None => self.add_resource(schema, Some(uri), pointer),
            };
        }
        let is_recursive = schema.keyword(Keyword::RecursiveAnchor) == Some(&Value::Bool(true))
            && self.by_address.contains_key(&address(schema));
        let anchors = [
            (Some(fragment).filter(|name| !name.is_empty()), false),
            (schema.text(Keyword::Anchor), false),
            (schema.text(Keyword::DynamicAnchor), true),
            (is_recursive.then_some(RECURSIVE_ANCHOR), true),
        ];
        for (name, is_dynamic) in anchors {
            let Some(name) = name else { continue };
            let anchor = Anchor { value: schema, pointer: pointer.clone(), is_dynamic };
            self.resources[resource].anchors.insert(name, anchor);
        }
        let own = pointer.len();
        for child in raw_children(schema) {
            self.has_inner_definitions |= own > 0 && child.keyword.holds_definitions();
            child.extend(pointer);
            self.index(child.schema, pointer, resource, id_keyword);
            pointer.truncate(own);
        }
    }
}
