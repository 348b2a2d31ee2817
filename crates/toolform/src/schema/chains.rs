//! Refuses chains of subschemas that never reach into the value, if they loop or run too long.

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::SchemaError;
use super::document::{Document, Operand};
use crate::note::Rule;
use crate::util::limits;

#[derive(Debug, Clone, Copy, Default)]
struct Chain {
    references: usize,
    subschemas: usize,
}

/// From each subschema to those that judge the same value. An edge says whether it is a reference.
pub(super) fn graph(document: &Document) -> DiGraph<(), bool, usize> {
    let mut graph = DiGraph::<(), bool, usize>::default();
    for (parent, subschema) in document.subschemas.iter().enumerate() {
        for (keyword, operand) in subschema.each() {
            if let Operand::Reference(definition) = operand {
                graph.extend_with_edges([(parent, document[*definition].body.0, true)]);
            } else if keyword.applies_in_place() {
                graph.extend_with_edges(
                    operand.children().iter().map(|child| (parent, child.0, false)),
                );
            }
        }
    }
    graph
}

pub(super) fn endless(pointer: &str) -> SchemaError {
    let message =
        "references lead back here without entering a property or an item; break the loop";
    SchemaError::new(Rule::EndlessReference, pointer, message)
}

/// The most subschemas that are entered, one inside the other, to judge a single value.
pub(super) fn longest(document: &Document) -> Result<usize, SchemaError> {
    let graph = graph(document);
    if graph.edge_count() == 0 {
        return Ok(1);
    }
    let pointer = |node: NodeIndex<usize>| &document.subschemas[node.index()].pointer;
    let order = toposort(&graph, None).map_err(|cycle| endless(pointer(cycle.node_id())))?;
    let mut chains = vec![Chain::default(); graph.node_count()];
    for &node in order.iter().rev() {
        let chain = graph.edges(node).fold(Chain::default(), |longest, edge| {
            let below = chains[edge.target().index()];
            Chain {
                references: longest.references.max(below.references + usize::from(*edge.weight())),
                subschemas: longest.subschemas.max(below.subschemas + 1),
            }
        });
        if chain.references > limits::NESTING || chain.subschemas > 2 * limits::NESTING {
            let message = format!(
                "more than {} references or combinators in a row start here; shorten the chain",
                limits::NESTING
            );
            return Err(SchemaError::new(Rule::OverLimit, pointer(node), message));
        }
        chains[node.index()] = chain;
    }
    Ok(chains.iter().map(|chain| chain.subschemas).max().unwrap_or(0) + 1)
}
