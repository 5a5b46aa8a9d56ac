//! One graph of one document, and its ports when it is used as a node.

use super::diagnostic::Diagnostic;
use crate::graph::{Document, Graph, Input};
use crate::nodes::{self, Fallback, NodeType, PortKind};

#[derive(Clone, Copy)]
pub(super) struct Located<'d> {
    pub document: &'d Document,
    pub subgraph: Option<&'d str>,
    pub graph: &'d Graph,
}

impl<'d> Located<'d> {
    pub fn main(document: &'d Document) -> Self {
        Self { document, subgraph: None, graph: &document.graph }
    }

    /// The subgraph's name, or its file's.
    pub fn name(&self) -> &'d str {
        let stem = || std::path::Path::new(&self.document.name).file_stem()?.to_str();
        self.subgraph.or_else(stem).unwrap_or("subgraph")
    }

    pub fn error(&self, node: Option<&str>, cause: impl Into<String>) -> Diagnostic {
        Diagnostic {
            subgraph: self.subgraph.map(str::to_owned),
            node: node.map(str::to_owned),
            ..Diagnostic::new(&self.document.name, cause)
        }
    }

    /// The graph as a node: its `graph_input` and `graph_output` nodes are the ports, in the order of their ids.
    pub fn node_type(&self, generic: &NodeType) -> NodeType {
        let mut node_type = NodeType { title: self.name().to_owned().into(), ..generic.clone() };
        for (id, node) in &self.graph.nodes {
            let doc = node.comment.clone();
            match (node.kind.as_str(), nodes::find("graph_input")) {
                ("graph_input", Some(input)) => {
                    let typed = match node.inputs.get("value") {
                        Some(Input::Numbers(numbers)) => *numbers,
                        _ => 0.0.into(),
                    };
                    let (kind, fallback) = match node.text("kind").map(str::to_lowercase).as_deref() {
                        Some("texture") => (PortKind::Texture, Fallback::Absent),
                        Some("matrix") => (PortKind::Matrix, Fallback::Absent),
                        Some("uv") => (PortKind::Width(2), Fallback::UV),
                        Some("time") => (PortKind::Width(1), Fallback::TIME),
                        Some("color") => (input.port_kind(&input.inputs[0], node), typed.into()),
                        _ if typed.width() > 1 => (PortKind::Width(typed.width()), typed.into()),
                        _ => (PortKind::Free, typed.into()),
                    };
                    node_type = node_type.port(id.clone(), kind, fallback, doc);
                }
                ("graph_output", _) => node_type = node_type.output(id.clone(), doc),
                _ => {}
            }
        }
        node_type
    }
}
