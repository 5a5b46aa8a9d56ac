//! The type of each node, even of one that does not compile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{Document, Node};
use crate::nodes::{Fallback, NodeType, PortKind};

/// Each subgraph and piece of code is looked into once.
pub struct Types<'d> {
    document: &'d Document,
    known: FxHashMap<(String, String), Option<Arc<NodeType>>>,
}

impl<'d> Types<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self { document, known: FxHashMap::default() }
    }

    /// A node whose type is unknown or broken gets a stand-in, with the inputs that the file gives it.
    pub fn of(&mut self, node: &Node) -> Arc<NodeType> {
        let library_type = crate::nodes::find(&node.kind);
        let resolved = match (library_type, node.text("graph").or(node.text("code"))) {
            (Some(_), Some(source)) => (self.known.entry((node.kind.clone(), source.to_owned())))
                .or_insert_with(|| crate::compile::node_type(self.document, node).ok())
                .clone(),
            (Some(_), None) if node.kind == "code" => crate::compile::node_type(self.document, node).ok(),
            _ => library_type.cloned(),
        };
        resolved.unwrap_or_else(|| stand_in(library_type, node))
    }
}

fn stand_in(library_type: Option<&Arc<NodeType>>, node: &Node) -> Arc<NodeType> {
    let blank = || crate::nodes::node(node.kind.clone(), node.kind.clone(), "This type is not known.");
    let bare = NodeType { inputs: Vec::new(), ..library_type.map_or_else(blank, |known| (**known).clone()) };
    let add = |node_type: NodeType, name: &String| {
        node_type.port(name.clone(), PortKind::Anything, Fallback::Absent, "")
    };
    Arc::new(node.inputs.keys().fold(bare, add).output("value", ""))
}

/// Something worked out once for each type, since a large graph has many nodes of few types.
pub(crate) struct PerType<T> {
    make: fn(&NodeType) -> T,
    /// The type is held, so that no other takes its address.
    made: FxHashMap<*const NodeType, (Arc<NodeType>, T)>,
}

impl<T: Clone> PerType<T> {
    pub fn new(make: fn(&NodeType) -> T) -> Self {
        Self { make, made: FxHashMap::default() }
    }

    pub fn get(&mut self, node_type: &Arc<NodeType>) -> T {
        let entry = self.made.entry(Arc::as_ptr(node_type));
        entry.or_insert_with(|| (node_type.clone(), (self.make)(node_type))).1.clone()
    }
}
