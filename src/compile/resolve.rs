//! One graph with its names looked up and its cycles cut: everything that can be checked without building.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diagnostic::{Diagnostic, Report};
use super::located::Located;
use crate::graph::{Input, Node, Numbers, Wire};
use crate::ir::post_order;
use crate::nodes::NodeType;

#[derive(Clone, Copy)]
pub(super) enum Source<'d> {
    Default,
    Typed(&'d Numbers),
    Wire {
        node: u32,
        output: u32,
    },
    /// Its error has been reported.
    Broken,
}

pub(super) struct Resolved {
    pub node_type: Cow<'static, Arc<NodeType>>,
    /// The graph that a `subgraph` node uses.
    pub subgraph: Option<usize>,
}

pub(super) struct CheckedNode<'d> {
    pub id: &'d str,
    pub node: &'d Node,
    /// `None` if its type could not be found.
    pub resolved: Option<Resolved>,
    /// Its places in [`Checked::sources`], and among all the graph's outputs.
    pub inputs: Range<usize>,
    pub outputs: Range<usize>,
    pub has_error: bool,
}

pub(super) struct Checked<'d> {
    pub target: Located<'d>,
    /// In the order of their ids.
    pub nodes: Vec<CheckedNode<'d>>,
    pub sources: Vec<Source<'d>>,
    pub output_count: usize,
    pub expanded_nodes: usize,
    /// Levels of subgraphs below this one.
    pub depth: usize,
    /// Whether it has a node that fills a grid, at any depth.
    pub has_grids: bool,
}

impl<'d> Checked<'d> {
    /// `resolve` is given each node and its id, and reports why if it finds no type.
    pub fn new(
        target: Located<'d>,
        report: &mut Report,
        mut resolve: impl FnMut(&'d str, &'d Node, &mut Report) -> Option<Resolved>,
    ) -> Self {
        let count = target.graph.nodes.len();
        let mut nodes = Vec::with_capacity(count);
        let mut by_id = FxHashMap::with_capacity_and_hasher(count, Default::default());
        let (mut input_count, mut output_count) = (0, 0);
        for (id, node) in &target.graph.nodes {
            let resolved = resolve(id, node, report);
            let (inputs, outputs) =
                resolved.as_ref().map_or((0, 0), |r| (r.node_type.inputs.len(), r.node_type.outputs.len()));
            by_id.insert(id.as_str(), nodes.len() as u32);
            nodes.push(CheckedNode {
                id,
                node,
                resolved,
                inputs: input_count..input_count + inputs,
                outputs: output_count..output_count + outputs,
                has_error: false,
            });
            input_count += inputs;
            output_count += outputs;
        }
        let mut graph = Self {
            target,
            nodes,
            sources: Vec::new(),
            output_count,
            expanded_nodes: count,
            depth: 0,
            has_grids: false,
        };
        let (mut sources, mut errors) = (vec![Source::Default; input_count], Vec::new());
        for index in 0..count {
            graph.connect(index, &by_id, &mut sources, report, &mut errors);
            if !errors.is_empty() {
                graph.nodes[index].has_error = true;
                // At once, so that the report can tell a flood.
                errors.drain(..).for_each(|error| report.add(error));
            }
        }
        graph.sources = sources;
        graph.cut_cycles(report);
        graph
    }

    pub fn error(&self, node: usize, cause: impl Into<String>) -> Diagnostic {
        self.target.error(Some(self.nodes[node].id), cause)
    }

    /// The nodes of one type, in the order of their ids.
    pub fn nodes_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = usize> + 'a {
        (0..self.nodes.len()).filter(move |&index| self.nodes[index].node.kind == kind)
    }

    /// The first node that uses another graph as its subgraph, and its type.
    pub fn user_of(&self, graph: usize) -> Option<(usize, &NodeType)> {
        self.nodes.iter().enumerate().find_map(|(index, node)| {
            let resolved = node.resolved.as_ref().filter(|resolved| resolved.subgraph == Some(graph))?;
            Some((index, &**resolved.node_type))
        })
    }

    /// The nodes that `roots` need and `enter` lets in, each after those it is wired to.
    pub fn upstream(&self, roots: &[usize], enter: impl FnMut(usize) -> bool) -> Vec<usize> {
        post_order(roots, enter, |node, out| {
            out.extend(self.sources[self.nodes[node].inputs.clone()].iter().filter_map(Source::node));
        })
    }

    /// Fills in one node's sources, and adds what is wrong with the node itself to `errors`.
    fn connect(
        &self,
        index: usize,
        by_id: &FxHashMap<&str, u32>,
        sources: &mut [Source<'d>],
        report: &Report,
        errors: &mut Vec<Diagnostic>,
    ) {
        let CheckedNode { id, node, resolved, inputs, .. } = &self.nodes[index];
        if id.is_empty() || id.bytes().any(|byte| byte == b'.') {
            errors.push(self.error(index, "an id must have some text, and no dot"));
        }
        for key in node.unknown.keys() {
            errors.push(self.error(index, report.unknown("key", key, Node::KEYS)));
        }
        let Some(Resolved { node_type, .. }) = resolved else { return };

        for (name, value) in &node.settings {
            let cause = match node_type.settings.iter().find(|known| known.name == name) {
                Some(setting) => {
                    setting.kind.check(value).err().map(|cause| format!("setting `{name}`: {cause}"))
                }
                None => {
                    Some(report.unknown("setting", name, node_type.settings.iter().map(|known| known.name)))
                }
            };
            errors.extend(cause.map(|cause| self.error(index, cause)));
        }
        for (name, input) in &node.inputs {
            let Some(place) = node_type.inputs.iter().position(|known| known.name == *name) else {
                let known = node_type.inputs.iter().map(|known| &*known.name);
                errors.push(self.error(index, report.unknown("input", name, known)));
                continue;
            };
            let mut refuse = |cause: String| {
                errors.push(self.error(index, cause).at_port(name));
                Source::Broken
            };
            sources[inputs.start + place] = match input {
                Input::Numbers(numbers) => Source::Typed(numbers),
                Input::Invalid(json) => refuse(describe_invalid(json)),
                Input::Wire(_) if !node_type.inputs[place].wirable => {
                    refuse("it takes numbers, not a wire".to_owned())
                }
                Input::Wire(wire) => match by_id.get(wire.node.as_str()) {
                    Some(&from) => self.wire_from(from, wire, report, refuse),
                    None if wire.node.parse::<f64>().is_ok() => {
                        refuse(format!("\"{wire}\" is a wire to no node; a number has no quotes"))
                    }
                    None => {
                        refuse(report.unknown("node", &wire.node, self.nodes.iter().map(|known| known.id)))
                    }
                },
            };
        }
    }

    fn wire_from(
        &self,
        node: u32,
        Wire { node: id, port: name }: &Wire,
        report: &Report,
        refuse: impl FnOnce(String) -> Source<'d>,
    ) -> Source<'d> {
        let Some(Resolved { node_type, .. }) = &self.nodes[node as usize].resolved else {
            return Source::Broken;
        };
        let outputs = || node_type.outputs.iter().map(|output| &*output.name);
        match (name, outputs().position(|output| name.as_ref().is_none_or(|name| name == output))) {
            (_, Some(output)) => Source::Wire { node, output: output as u32 },
            (Some(name), _) => refuse(format!("node `{id}`: {}", report.unknown("output", name, outputs()))),
            (None, _) => refuse(format!("node `{id}` has no outputs")),
        }
    }

    /// Breaks each wire that closes a cycle.
    fn cut_cycles(&mut self, report: &mut Report) {
        const NEW: usize = usize::MAX;
        const DONE: usize = usize::MAX - 1;
        const MOST_NAMED: usize = 12;
        // For a node on the path, its place there.
        let mut marks = vec![NEW; self.nodes.len()];
        let mut path: Vec<(usize, Range<usize>)> = Vec::with_capacity(32);
        for start in 0..self.nodes.len() {
            let mut next = Some(start);
            loop {
                if let Some(node) = next.take().filter(|&node| marks[node] == NEW) {
                    marks[node] = path.len();
                    path.push((node, self.nodes[node].inputs.clone()));
                }
                let Some((node, slots)) = path.last_mut() else { break };
                let (node, slot) = (*node, slots.next());
                let Some(slot) = slot else {
                    marks[node] = DONE;
                    path.pop();
                    continue;
                };
                next = self.sources[slot].node();
                if let Some(from) = next.filter(|&from| marks[from] < DONE) {
                    let cycle = &path[marks[from]..];
                    let name = |(node, _): &(usize, _)| format!("`{}` -> ", self.nodes[*node].id);
                    let names: String = cycle.iter().rev().take(MOST_NAMED).map(name).collect();
                    let more = if cycle.len() > MOST_NAMED { "... -> " } else { "" };
                    let cause = format!("it is part of a cycle: {names}{more}`{}`", self.nodes[node].id);
                    report.add(self.error(node, cause));
                    self.sources[slot] = Source::Broken;
                }
            }
        }
    }
}

impl Source<'_> {
    pub fn node(&self) -> Option<usize> {
        if let Self::Wire { node, .. } = self { Some(*node as usize) } else { None }
    }
}

fn describe_invalid(json: &serde_json::Value) -> String {
    let items = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    match items.iter().filter_map(serde_json::Value::as_f64).find(|&number| (number as f32).is_infinite()) {
        Some(number) => format!("{number:e} is beyond the range of an f32"),
        None => format!("it must be a number, an array of 2 to 4 numbers or a wire, not {json}"),
    }
}
