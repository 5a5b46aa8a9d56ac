//! What generated code needs to know of the graph, to read like it: its large nodes, and its frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{CommentFrame, Graph, Node};
use crate::ir::{Origin, Value};
use crate::nodes::{NodeType, Signal};

/// Far more than anyone draws. It keeps finding each node's frame quick.
const MOST_SECTIONS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// The nodes of the outermost graph that do enough to be functions.
    pub large: FxHashMap<Origin, Use>,
    /// The frames of that graph.
    pub sections: Vec<CommentFrame>,
    pub section_of: FxHashMap<Origin, usize>,
}

/// One use of a node, with what its ports carry.
#[derive(Clone, Debug)]
pub struct Use {
    pub node_type: Arc<NodeType>,
    /// Whether no other node is of its type.
    pub is_only_one: bool,
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
}

impl Uses {
    pub(super) fn with_sections(graph: &Graph) -> Self {
        Self { sections: graph.frames.iter().take(MOST_SECTIONS).cloned().collect(), ..Self::default() }
    }

    /// Puts a node in the smallest frame that its corner lies in.
    pub(super) fn place(&mut self, origin: Origin, node: &Node) {
        let holds = |(_, frame): &(usize, &CommentFrame)| {
            node.at.is_some_and(|at| {
                (0..2).all(|axis| (0.0..frame.size[axis]).contains(&(at[axis] - frame.at[axis])))
            })
        };
        let area = |(_, frame): &(usize, &CommentFrame)| frame.size[0] * frame.size[1];
        let smallest =
            self.sections.iter().enumerate().filter(holds).min_by(|a, b| area(a).total_cmp(&area(b)));
        self.section_of.extend(smallest.map(|(section, _)| (origin, section)));
    }
}

impl Use {
    /// The place and name of the input that carries a value.
    pub fn input(&self, value: Value) -> Option<(usize, &str)> {
        let port = self.inputs.iter().position(|signal| *signal == Signal::Numbers(value))?;
        Some((port, &self.node_type.inputs[port].name))
    }

    pub fn output(&self, value: Value) -> Option<(usize, &str)> {
        let port = self.outputs.iter().position(|signal| *signal == Signal::Numbers(value))?;
        Some((port, &self.node_type.outputs[port].name))
    }
}
