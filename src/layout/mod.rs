//! How large nodes are on the canvas, and where they go. The editor and the importers share it.

pub mod card;
pub(crate) mod columns;
mod types;

use std::rc::Rc;

pub use columns::Mode;
pub(crate) use types::PerType;
pub use types::Types;

use crate::graph::{Document, Graph, Node};
use crate::nodes::{NodeType, Port};
use card::Card;
use columns::Footprint;

pub(crate) fn footprints<'n>(types: &mut Types, nodes: impl Iterator<Item = &'n Node>) -> Vec<Rc<Footprint>> {
    let mut shared = PerType::new(|node_type| Rc::new(footprint(node_type)));
    nodes.map(|node| shared.get(&types.of(node))).collect()
}

fn footprint(node_type: &NodeType) -> Footprint {
    let card = Card::of(node_type);
    let input = |(i, port): (usize, &Port)| (port.name.to_string(), card.input_y(i).into());
    Footprint {
        size: card.size.map(f64::from),
        inputs: node_type.inputs.iter().enumerate().map(input).collect(),
        first_output_y: card.output_y(0).into(),
    }
}

/// Lays out a document's graph and each of its subgraphs.
pub fn arrange(document: &mut Document, mode: Mode) {
    let mut types = Types::new(document);
    let measure = |graph: &Graph| {
        let has_work = mode != Mode::Unplaced || graph.nodes.values().any(|node| node.at.is_none());
        has_work.then(|| footprints(&mut types, graph.nodes.values()))
    };
    let measured: Vec<_> = document.graphs().map(measure).collect();
    for (graph, footprints) in document.graphs_mut().zip(measured) {
        footprints.into_iter().for_each(|footprints| columns::arrange(graph, mode, &footprints));
    }
}
