//! Edits that must keep wires whole. A `scope` is the name of a subgraph, or `None` for the main graph.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Graph, Input, Node, Wire};
use super::kind;

pub type Ids = BTreeSet<String>;

/// `wanted` if it is free, and otherwise the same with the first free number from `first_number` on.
pub(super) fn free_name(wanted: &str, first_number: &mut usize, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while is_taken(&name) {
        *first_number = (*first_number + 1).max(2);
        name = format!("{}_{first_number}", without_number(wanted));
    }
    name
}

/// `wave` for `wave_12`.
pub fn without_number(id: &str) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    id.rsplit_once('_').filter(|(_, number)| is_number(number)).map_or(id, |(stem, _)| stem)
}

impl Node {
    pub fn wire(&self, port: &str) -> Option<&Wire> {
        if let Input::Wire(wire) = self.inputs.get(port)? { Some(wire) } else { None }
    }

    pub fn wires(&self) -> impl Iterator<Item = &Wire> {
        self.inputs.keys().filter_map(|port| self.wire(port))
    }

    /// Keeps the wires for which `keep` is true. It may also change them.
    pub fn retain_wires(&mut self, mut keep: impl FnMut(&mut Wire) -> bool) {
        self.inputs.retain(|_, input| if let Input::Wire(wire) = input { keep(wire) } else { true });
    }

    /// The subgraph or file that a `subgraph` node uses.
    pub fn subgraph(&self) -> Option<&str> {
        self.text("graph").filter(|_| self.kind == kind::SUBGRAPH)
    }
}

impl Graph {
    /// Adds a node under `wanted` or an id like it, and gives that id.
    pub fn add(&mut self, wanted: &str, node: Node) -> String {
        let id = free_name(&wanted.replace('.', "_"), &mut 0, |id| self.nodes.contains_key(id));
        self.nodes.insert(id.clone(), node);
        id
    }

    /// `None` is the input's default. Gives what was there before.
    pub fn set_input(&mut self, id: &str, port: &str, input: Option<Input>) -> Option<Input> {
        let inputs = &mut self.nodes.get_mut(id)?.inputs;
        match input {
            Some(input) => inputs.insert(port.to_owned(), input),
            None => inputs.remove(port),
        }
    }

    pub fn retain_wires(&mut self, mut keep: impl FnMut(&mut Wire) -> bool) {
        self.nodes.values_mut().for_each(|node| node.retain_wires(&mut keep));
    }

    /// Wires whatever reads one of these nodes to that node's source instead, and on past any others of them.
    pub fn bypass(&mut self, mut sources: BTreeMap<String, Wire>) {
        // Each pass doubles how far a source has been followed. The bound also ends a cycle.
        for _ in 0..sources.len().next_power_of_two().ilog2() {
            let further = |wire: &Wire| sources.get(&wire.node).unwrap_or(wire).clone();
            let followed: Vec<Wire> = sources.values().map(further).collect();
            sources.values_mut().zip(followed).for_each(|(source, wire)| *source = wire);
        }
        self.retain_wires(|wire| {
            sources.get(&wire.node).into_iter().for_each(|source| wire.clone_from(source));
            true
        });
    }
}

impl Document {
    pub fn graph_in(&self, scope: Option<&str>) -> &Graph {
        scope.and_then(|name| self.subgraphs.get(name)).unwrap_or(&self.graph)
    }

    pub fn graph_in_mut(&mut self, scope: Option<&str>) -> &mut Graph {
        scope.and_then(|name| self.subgraphs.get_mut(name)).unwrap_or(&mut self.graph)
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.subgraphs.values().chain([&self.graph])
    }

    pub fn graphs_mut(&mut self) -> impl Iterator<Item = &mut Graph> {
        self.subgraphs.values_mut().chain([&mut self.graph])
    }

    /// Removes nodes, their wires, and the wires on any subgraph ports that go with them.
    pub fn remove_nodes(&mut self, scope: Option<&str>, ids: &Ids) {
        ids.iter().for_each(|id| self.rename_port(scope, id, None));
        let graph = self.graph_in_mut(scope);
        graph.nodes.retain(|id, _| !ids.contains(id));
        graph.retain_wires(|wire| !ids.contains(&wire.node));
    }

    pub fn rename_node(&mut self, scope: Option<&str>, old: &str, new: &str) -> Result<(), String> {
        if new.is_empty() || new.contains('.') {
            return Err("A name needs some text, and no dot.".to_owned());
        }
        if old != new && self.graph_in(scope).nodes.contains_key(new) {
            return Err(format!("There is already a node named `{new}`."));
        }
        self.rename_port(scope, old, Some(new));
        let graph = self.graph_in_mut(scope);
        let node = graph.nodes.remove(old);
        graph.nodes.extend(node.map(|node| (new.to_owned(), node)));
        graph.retain_wires(|wire| {
            if wire.node == old {
                new.clone_into(&mut wire.node);
            }
            true
        });
        Ok(())
    }

    /// If `id` is a port of the subgraph, renames or unplugs it wherever that subgraph is used.
    fn rename_port(&mut self, scope: Option<&str>, id: &str, new: Option<&str>) {
        let nodes = &self.graph_in(scope).nodes;
        let is_input = match nodes.get(id).map(|node| node.kind.as_str()) {
            Some(kind::GRAPH_INPUT) if scope.is_some() => true,
            Some(kind::GRAPH_OUTPUT) if scope.is_some() => false,
            _ => return,
        };
        let first_output =
            nodes.iter().find(|(_, node)| node.kind == kind::GRAPH_OUTPUT).map(|(id, _)| id.clone());
        for graph in self.graphs_mut() {
            let mut users = Ids::new();
            for (user, node) in graph.nodes.iter_mut().filter(|(_, node)| node.subgraph() == scope) {
                users.insert(user.clone());
                let input = if is_input { node.inputs.remove(id) } else { None };
                node.inputs.extend(new.map(str::to_owned).zip(input));
            }
            graph.retain_wires(|wire| {
                if is_input || !users.contains(&wire.node) {
                    return true;
                }
                // Outputs are in the order of their names, so the first may be about to change.
                wire.port = wire.port.take().or_else(|| first_output.clone());
                if wire.port.as_deref() == Some(id) {
                    wire.port = new.map(str::to_owned);
                }
                wire.port.is_some()
            });
        }
    }

    pub fn rename_subgraph(&mut self, old: &str, new: &str) -> Result<(), String> {
        if new.is_empty() || (old != new && self.subgraphs.contains_key(new)) {
            return Err("A subgraph needs a name of its own.".to_owned());
        }
        let graph = self.subgraphs.remove(old);
        self.subgraphs.extend(graph.map(|graph| (new.to_owned(), graph)));
        for node in self.graphs_mut().flat_map(|graph| graph.nodes.values_mut()) {
            if node.subgraph() == Some(old) {
                node.settings.insert("graph".to_owned(), new.into());
            }
        }
        Ok(())
    }
}
