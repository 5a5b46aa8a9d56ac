//! Building nodes in the order of their wires, within limits on size.

use super::{Instance, Lowering};
use crate::compile::Use;
use crate::compile::resolve::Resolved;
use crate::ir::{Grid, Origin};
use crate::nodes::{Build, Category, NodeType, Signal, Site};

/// Bounds time and memory where few nodes make much work.
const MAX_OPERATIONS: usize = 8_000_000;
/// Slopes of slopes multiply at every step, so they are stopped long before that. They may take
/// this many operations, and so many more for each other operation.
const MAX_SLOPE_OPERATIONS: [usize; 2] = [250_000, 50];
/// A node that makes fewer values than this is written in place.
const FEWEST_VALUES_IN_A_LARGE_NODE: usize = 10;
const MAX_TEXTURES: usize = 256;
/// In all of a graph's grids. Each takes 16 bytes, or twice that with memory.
const MAX_CELLS: u64 = 1 << 25;
const MAX_GRIDS: usize = 64;

impl<'a> Lowering<'a> {
    /// Builds `roots`, and what is wired to them.
    pub(super) fn build(&mut self, instance: &mut Instance<'a>, roots: &[usize]) {
        let graph = &self.graphs[instance.graph];
        let mut outputs = Vec::new();
        for node in graph.upstream(roots, |node| !std::mem::replace(&mut instance.built[node], true)) {
            let checked = &graph.nodes[node];
            let Some(Resolved { node_type, subgraph }) = &checked.resolved else { continue };
            if self.is_too_large {
                return;
            }
            let origin = self.b.enter_node(checked.id, instance.parent);
            let mut is_sound = !checked.has_error;
            let mut matched = None;
            for port in 0..node_type.inputs.len() {
                is_sound &= match node_type.inputs[port].fills_grid {
                    true => self.read_for_grid(instance, node, node_type, port),
                    false => self.read_input(instance, node, node_type, port, &mut matched),
                };
            }
            if !is_sound {
                continue;
            }
            outputs.clear();
            let values_before = self.b.program().value_count();
            let failure = match subgraph {
                Some(subgraph) => {
                    let mut inside = self.instance(*subgraph, instance.site, origin);
                    for port in 0..node_type.inputs.len() {
                        self.pass_to_texels(instance, node, node_type, port, &mut inside);
                    }
                    self.expand(inside, &instance.inputs[checked.inputs.clone()], &mut outputs)
                }
                None => {
                    let inputs = &instance.inputs[checked.inputs.clone()];
                    let mut handle = self.handle(instance, node, node_type, inputs, &mut outputs);
                    (node_type.build)(&mut handle);
                    handle.failure
                }
            };
            if let Some(cause) = self.limit_passed(instance.site).or(failure) {
                self.report.add(graph.error(node, cause));
                continue;
            }
            debug_assert_eq!(outputs.len(), node_type.outputs.len(), "outputs of `{}`", node_type.name);
            for (index, (signal, output)) in outputs.iter().zip(&node_type.outputs).enumerate() {
                match signal {
                    Signal::Numbers(value) if index == 0 => self.b.label_after(*value, origin),
                    Signal::Numbers(value) => self.b.label(*value, &[checked.id, "_", &output.name]),
                    _ => {}
                }
                instance.outputs[checked.outputs.start + index] = *signal;
            }
            if instance.parent == Origin::default() {
                self.uses.place(origin, checked.node);
                // Arithmetic reads best in place, however much it takes to keep its time exact.
                let made = self.b.program().value_count() - values_before;
                if made >= FEWEST_VALUES_IN_A_LARGE_NODE && node_type.category != Category::Math {
                    let (inputs, outputs) =
                        (instance.inputs[checked.inputs.clone()].to_vec(), outputs.clone());
                    let node_type = node_type.clone().into_owned();
                    self.uses.large.insert(origin, Use { node_type, is_only_one: false, inputs, outputs });
                }
            }
        }
    }

    fn limit_passed(&mut self, site: &Site) -> Option<String> {
        let [derived, other] = self.b.derived_and_other_values();
        let most_derived = MAX_SLOPE_OPERATIONS[0] + MAX_SLOPE_OPERATIONS[1] * other;
        let program = self.b.program();
        let (grids, cell_count) =
            (program.grids(), |grid: &Grid| grid.size.map(u64::from).iter().product::<u64>());
        let cause = if self.b.unrolled_size() > MAX_OPERATIONS {
            format!("it takes the graph past the limit of {MAX_OPERATIONS} operations")
        } else if derived > most_derived {
            format!("it takes slopes of slopes, which pass the limit of {most_derived} operations")
        } else if site.resources.textures.borrow().len() > MAX_TEXTURES {
            format!("it takes the graph past the limit of {MAX_TEXTURES} images")
        } else if grids.len() > MAX_GRIDS || grids.iter().map(cell_count).sum::<u64>() > MAX_CELLS {
            format!("it takes the graph past the limit of {MAX_GRIDS} grids, or of {MAX_CELLS} cells in all")
        } else {
            return None;
        };
        self.is_too_large = true;
        Some(cause)
    }

    pub(super) fn handle<'h>(
        &'h self,
        instance: &Instance<'a>,
        node: usize,
        node_type: &'h NodeType,
        inputs: &'h [Signal],
        outputs: &'h mut Vec<Signal>,
    ) -> Build<'h>
    where
        'a: 'h,
    {
        let graph = &self.graphs[instance.graph];
        let (id, node, document) = (graph.nodes[node].id, graph.nodes[node].node, graph.target.document);
        Build {
            b: self.b,
            site: instance.site,
            id,
            document,
            node,
            signature: node_type.signature(),
            inputs,
            outputs,
            failure: None,
            parameter_uniforms: &self.parameter_uniforms,
            built_in: &self.built_in,
        }
    }
}
