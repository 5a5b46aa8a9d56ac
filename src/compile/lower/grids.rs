//! Building what feeds a grid at that grid's texels, inside subgraphs too.

use super::{Instance, Lowering};
use crate::ir::Needs;
use crate::nodes::{NodeType, Signal};

impl<'a> Lowering<'a> {
    /// An input's signal as it is at a grid's texels. `None` if it is not sound.
    fn at_texels(
        &mut self,
        instance: &mut Instance<'a>,
        node: usize,
        node_type: &NodeType,
        port: usize,
    ) -> Option<Signal> {
        let (graph, origin) = (&self.graphs[instance.graph], self.b.origin());
        let slot = graph.nodes[node].inputs.start + port;
        let instance = match instance.at_texels {
            Some(ref mut at_texels) => at_texels,
            None => instance,
        };
        self.build(instance, graph.sources[slot].node().as_slice());
        self.b.set_origin(origin);
        self.read_input(instance, node, node_type, port, &mut None).then(|| instance.inputs[slot])
    }

    /// As [`Self::read_input`], for an input that fills a grid.
    pub(super) fn read_for_grid(
        &mut self,
        instance: &mut Instance<'a>,
        node: usize,
        node_type: &NodeType,
        port: usize,
    ) -> bool {
        let Some(signal) = self.at_texels(instance, node, node_type, port) else { return false };
        let graph = &self.graphs[instance.graph];
        instance.inputs[graph.nodes[node].inputs.start + port] = signal;
        let is_beyond = self.needs(signal.values()).intersects(Needs::BEYOND_GRIDS);
        if is_beyond {
            let cause = "it depends on the screen, the scene or vertex colours, which a grid lacks";
            self.report.add(graph.error(node, cause).at_port(&node_type.inputs[port].name));
        }
        !is_beyond
    }

    /// Gives one input of a `subgraph` node to the grids inside it, if it has any.
    pub(super) fn pass_to_texels(
        &mut self,
        outside: &mut Instance<'a>,
        node: usize,
        node_type: &NodeType,
        port: usize,
        inside: &mut Instance<'a>,
    ) {
        let Some(at_texels) = &mut inside.at_texels else { return };
        let graph = &self.graphs[at_texels.graph];
        let Some(input) = graph.nodes_of("graph_input").nth(port) else { return };
        at_texels.built[input] = true;
        at_texels.outputs[graph.nodes[input].outputs.start] =
            self.at_texels(outside, node, node_type, port).unwrap_or(Signal::Broken);
    }
}
