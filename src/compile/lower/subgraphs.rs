//! Building the inside of a `subgraph` node.

use super::{Instance, Lowering};
use crate::compile::resolve::Source;
use crate::ir::{Expr, Needs, Origin, Value};
use crate::nodes::{Signal, Site};

impl<'a> Lowering<'a> {
    /// A graph whose inputs are what its first use gives them, if it has one. Recurses once for each level.
    pub(super) fn instance_in_use(&mut self, index: usize, site: &'a Site<'a>) -> Instance<'a> {
        let (graphs, mut inside) = (self.graphs, self.instance(index, site, Origin::default()));
        // A graph is checked after those that it uses.
        let first_use =
            (index + 1..graphs.len()).find_map(|outer| Some((outer, graphs[outer].user_of(index)?)));
        let Some((outer, (user, node_type))) = first_use else { return inside };
        let mut outside = self.instance_in_use(outer, site);
        let ports: Vec<usize> = graphs[index].nodes_of("graph_input").collect();
        self.build(&mut inside, &ports);
        for (port, slot) in graphs[outer].nodes[user].inputs.clone().enumerate() {
            let (source, input) = (graphs[outer].sources[slot], &graphs[index].nodes[ports[port]]);
            self.build(&mut outside, source.node().as_slice());
            if !matches!(source, Source::Default)
                && self.read_input(&mut outside, user, node_type, port, &mut None)
            {
                inside.outputs[input.outputs.start] = outside.inputs[slot];
                self.pass_to_texels(&mut outside, user, node_type, port, &mut inside);
            }
        }
        inside
    }

    /// Builds a subgraph as a function. Recurses once for each level of subgraphs.
    pub(super) fn expand(
        &mut self,
        mut inside: Instance<'a>,
        inputs: &[Signal],
        outputs: &mut Vec<Signal>,
    ) -> Option<String> {
        let (b, graph, site, origin) = (self.b, &self.graphs[inside.graph], inside.site, inside.parent);
        b.open_function();
        for (node, signal) in graph.nodes_of("graph_input").zip(inputs) {
            let pass = |value: Value| b.argument(graph.nodes[node].id, b.expr(value)).value;
            inside.built[node] = true;
            inside.outputs[graph.nodes[node].outputs.start] = match *signal {
                Signal::Numbers(value) => Signal::Numbers(pass(value)),
                Signal::Matrix(columns) => Signal::Matrix(columns.map(pass)),
                other => other,
            };
        }
        let ends: Vec<usize> = graph.nodes_of("graph_output").collect();
        self.build(&mut inside, &ends);
        outputs.extend(ends.iter().map(|&node| inside.inputs[graph.nodes[node].inputs.start]));

        // At rest, an output that needs a pixel is an error only if it is read, so it stays out of the function.
        let mut results: Vec<(&str, &mut Value)> = Vec::new();
        for (&node, signal) in ends.iter().zip(outputs.iter_mut()) {
            let values = match signal {
                Signal::Numbers(value) => std::slice::from_mut(value),
                Signal::Matrix(columns) => columns.as_mut_slice(),
                _ => &mut [],
            };
            let is_usable = |value: &&mut Value| {
                !site.is_at_rest() || !b.expr(**value).needs().intersects(Needs::BEYOND_QUERIES)
            };
            results.extend(values.iter_mut().filter(is_usable).map(|value| (graph.nodes[node].id, value)));
        }
        let traced: Vec<(&str, Expr)> =
            results.iter().map(|(name, value)| (*name, b.expr(**value))).collect();
        b.set_origin(origin);
        for ((_, value), result) in results.iter_mut().zip(b.close_function(graph.target.name(), &traced)) {
            **value = result.value;
        }
        outputs
            .contains(&Signal::Broken)
            .then(|| format!("its subgraph `{}` has errors", graph.target.name()))
    }
}
