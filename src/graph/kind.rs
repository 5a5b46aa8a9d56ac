//! The node types that give a graph its shape. They belong to the file format, and the rest to the library.

pub const OUTPUT: &str = "output";
pub const SCREEN_OUTPUT: &str = "screen_output";
pub const PARAMETER: &str = "parameter";
pub const SUBGRAPH: &str = "subgraph";
pub const GRAPH_INPUT: &str = "graph_input";
pub const GRAPH_OUTPUT: &str = "graph_output";

/// Whether a graph has at most one node of this type, and a subgraph none.
pub fn is_output(kind: &str) -> bool {
    matches!(kind, OUTPUT | SCREEN_OUTPUT)
}

/// Whether the id of a node of this type is its public name.
pub fn is_named(kind: &str) -> bool {
    matches!(kind, PARAMETER | GRAPH_INPUT | GRAPH_OUTPUT)
}
