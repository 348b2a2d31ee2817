//! What can be known of a node only from the whole graph: that nothing fits it, or that it recurs.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Definition, Kind, Node, NodeId, Shape};
use crate::json::Types;
use crate::names::Namespace;

type Graph = DiGraph<(), (), usize>;

fn graph(shape: &Shape, successors: impl Fn(&Kind) -> Vec<NodeId>) -> Graph {
    let mut graph = Graph::with_capacity(shape.nodes.len(), shape.nodes.len());
    let indices: Vec<_> = shape.nodes.iter().map(|_| graph.add_node(())).collect();
    for (from, node) in indices.iter().zip(&shape.nodes) {
        graph.extend_with_edges(successors(&node.kind).iter().map(|to| (*from, indices[to.0])));
    }
    graph
}

/// The nodes below `kind`, through references too.
fn successors(shape: &Shape, kind: &Kind) -> Vec<NodeId> {
    match kind {
        Kind::Reference { definition } => vec![shape.definitions[*definition].node],
        _ => kind.children(),
    }
}

/// For each node, the number of its strongly connected component, and whether it lies on a cycle.
fn components(graph: &Graph) -> Vec<(usize, bool)> {
    let mut found = vec![(0, false); graph.node_count()];
    for (number, component) in kosaraju_scc(graph).iter().enumerate() {
        for &node in component {
            found[node.index()] = (number, component.len() > 1 || graph.contains_edge(node, node));
        }
    }
    found
}

/// Spreads [`Kind::Never`] to every node that cannot do without such a node.
pub(super) fn prune(shape: &mut Shape) {
    let mut pending: Vec<NodeId> =
        (0..shape.nodes.len()).map(NodeId).filter(|id| shape.is_never(*id)).collect();
    if pending.is_empty() {
        return;
    }
    let graph = graph(shape, |kind| successors(shape, kind));
    while let Some(never) = pending.pop() {
        for parent in
            graph.neighbors_directed(NodeIndex::new(never.0), Incoming).map(NodeIndex::index)
        {
            // An object that contradicts itself as written is a slip, and what it says is still worth telling.
            let origin = &shape.nodes[parent].origin;
            let is_slip =
                origin.sole().is_some() && !origin.is_merged && NodeId(parent) != shape.root_id();
            let is_doomed = match &shape.nodes[parent].kind {
                Kind::Object { .. } if is_slip => false,
                Kind::Reference { .. } => true,
                Kind::Union { branches, .. } => {
                    branches.iter().all(|branch| shape.is_never(*branch))
                }
                Kind::Object { properties, .. } => {
                    properties.iter().any(|p| p.required && p.node == never)
                }
                Kind::Tuple { positions, required, .. } => positions[..*required].contains(&never),
                _ => false,
            };
            if is_doomed {
                shape.nodes[parent].kind = Kind::Never;
                pending.push(NodeId(parent));
            }
        }
    }
}

impl Shape {
    /// For each node, whether a `wanted` one lies at or below it.
    pub(crate) fn leads_to(&self, wanted: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut leads: Vec<bool> = self.nodes.iter().map(wanted).collect();
        let mut pending: Vec<usize> = (0..leads.len()).filter(|index| leads[*index]).collect();
        if pending.is_empty() {
            return leads;
        }
        let graph = graph(self, |kind| successors(self, kind));
        while let Some(index) = pending.pop() {
            let parents =
                graph.neighbors_directed(NodeIndex::new(index), Incoming).map(NodeIndex::index);
            pending.extend(parents.filter(|parent| !std::mem::replace(&mut leads[*parent], true)));
        }
        leads
    }
}

/// Gives each node the types of its values. No cycle consists of unions and references alone.
pub(super) fn gather_types(shape: &mut Shape) {
    let in_place = graph(shape, |kind| match kind {
        Kind::Union { .. } | Kind::Reference { .. } => successors(shape, kind),
        _ => Vec::new(),
    });
    for index in kosaraju_scc(&in_place).into_iter().flatten() {
        shape.nodes[index.index()].types = match &shape.nodes[index.index()].kind {
            Kind::Any => Types::ALL,
            Kind::Never => Types::NONE,
            Kind::Scalar { scalar } => scalar.types(),
            Kind::Enum { members } => members.iter().map(Types::of_value).collect(),
            Kind::List { .. } | Kind::Tuple { .. } => Types::ARRAY,
            Kind::Map { .. } | Kind::Object { .. } => Types::OBJECT,
            Kind::Union { .. } | Kind::Reference { .. } => {
                in_place.neighbors(index).map(|below| shape.nodes[below.index()].types).collect()
            }
        };
    }
}

pub(super) fn mark_recursion(shape: &mut Shape) {
    let refers = |node: &Node| {
        matches!(node.kind, Kind::Reference { .. }) || !node.origin.merged_definitions.is_empty()
    };
    if shape.definitions.len() == 1 && !shape.nodes.iter().any(refers) {
        return;
    }
    let written = shape.definitions.len();
    let merged_from = name_merged_cycles(shape);
    let all = components(&graph(shape, |kind| successors(shape, kind)));
    let required = components(&graph(shape, |kind| match kind {
        Kind::Object { properties, others } => {
            properties.iter().filter(|p| p.required).map(|p| p.node).chain(others.nodes()).collect()
        }
        _ => successors(shape, kind),
    }));
    for definition in &mut shape.definitions {
        (definition.group, definition.recursive) = all[definition.node.0];
        definition.recursive_through_required = required[definition.node.0].1;
    }
    // A definition that recurs only once merged still recurs as the author wrote it.
    for (merged, sources) in (written..).zip(merged_from) {
        let through_required = shape.definitions[merged].recursive_through_required;
        for source in sources {
            shape.definitions[source].recursive = true;
            shape.definitions[source].recursive_through_required |= through_required;
        }
    }
}

/// Merging a definition into a node can close a cycle with no reference on it. Such nodes become
/// definitions. Returns, for each new definition, those that it was merged from.
fn name_merged_cycles(shape: &mut Shape) -> Vec<Vec<usize>> {
    let cycles = components(&graph(shape, Kind::children));
    let mut names: Namespace =
        shape.definitions.iter().map(|definition| definition.name.as_str()).collect();
    let mut merged_from = Vec::new();
    for (index, _) in cycles.iter().enumerate().filter(|(_, (_, on_cycle))| *on_cycle) {
        let sources = shape.nodes[index].origin.merged_definitions.clone();
        let Some(&first) = sources.first() else { continue };
        let mut reference = Node::bare(
            Kind::Reference { definition: shape.definitions.len() },
            &shape.nodes[index].pointer,
        );
        reference.origin.parts.clone_from(&shape.nodes[index].origin.parts);
        reference.origin.null_is_absent = shape.nodes[index].origin.null_is_absent;
        let moved = std::mem::replace(&mut shape.nodes[index], reference);
        let name = names.claim(&shape.definitions[first].name);
        let node = NodeId(shape.nodes.len());
        shape.definitions.push(Definition { name, node, ..shape.definitions[first] });
        shape.nodes.push(moved);
        merged_from.push(sources);
    }
    merged_from
}
