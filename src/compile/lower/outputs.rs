//! The ports of `output` and `screen_output`.

use super::{Instance, Lowering};
use crate::compile::RenderState;
use crate::compile::diagnostic::Report;
use crate::compile::passes::on_screen;
use crate::compile::resolve::{Checked, Source};
use crate::graph::kind;
use crate::ir::{Expr, Needs, Value};
use crate::nodes::{NodeType, Signal};

/// A graph needs one `output`, unless it is only there to be used as a subgraph.
pub(super) fn find_output(graph: &Checked, report: &mut Report) -> Option<usize> {
    let output = only_node(graph, kind::OUTPUT, report);
    if output.is_none() && graph.target.subgraph.is_none() && graph.nodes_of("graph_output").next().is_none()
    {
        report.add(graph.target.error(None, "the graph has no `output` node"));
    }
    output
}

/// The first node of a type that a graph may have only one of.
pub(super) fn only_node(graph: &Checked, kind: &str, report: &mut Report) -> Option<usize> {
    let mut nodes = graph.nodes_of(kind);
    let first = nodes.next()?;
    for extra in nodes {
        report.add(
            graph.error(extra, format!("a graph has one `{kind}`, and `{}` is that", graph.nodes[first].id)),
        );
    }
    Some(first)
}

impl<'a> Lowering<'a> {
    /// A node's type, and the place of one of its inputs there. `None` without the node.
    fn port(&self, node: Option<usize>, name: &str) -> Option<(usize, &'a NodeType, usize)> {
        let node_type = &self.graphs[self.root].nodes[node?].resolved.as_ref()?.node_type;
        let port = node_type.inputs.iter().position(|port| port.name == name);
        Some((node?, node_type, port.unwrap_or_else(|| panic!("`{}` has no input `{name}`", node_type.name))))
    }

    /// The place of a node's input among all the graph's.
    pub(super) fn slot(&self, node: Option<usize>, name: &str) -> Option<usize> {
        self.port(node, name).map(|(node, _, port)| self.graphs[self.root].nodes[node].inputs.start + port)
    }

    /// Whether an input has a wire or typed numbers.
    pub(super) fn is_given(&self, node: Option<usize>, name: &str) -> bool {
        self.slot(node, name)
            .is_some_and(|slot| !matches!(self.graphs[self.root].sources[slot], Source::Default))
    }

    /// Builds what one input needs, and reads it. `stand_in` serves if it is broken, or there is no such node.
    pub(super) fn read_port(
        &mut self,
        instance: &mut Instance<'a>,
        node: Option<usize>,
        name: &'static str,
        stand_in: &[f64],
    ) -> Expr<'a> {
        let Some((node, node_type, port)) = self.port(node, name) else { return self.b.floats(stand_in) };
        let graph = &self.graphs[self.root];
        let slot = graph.nodes[node].inputs.start + port;
        self.feeding = name;
        self.build(instance, graph.sources[slot].node().as_slice());
        self.b.enter_node(graph.nodes[node].id, instance.parent);
        self.read_input(instance, node, node_type, port, &mut None);
        let Signal::Numbers(value) = instance.inputs[slot] else {
            self.is_broken = true;
            return self.b.floats(stand_in);
        };
        self.b.expr(value)
    }

    /// RGBA with straight alpha, and whether the pixel is dropped.
    pub(super) fn color_and_discard(
        &mut self,
        pixel: &mut Instance<'a>,
        output: Option<usize>,
    ) -> [Value; 2] {
        let mut rgba = self.read_port(pixel, output, "color", &[0.0]);
        let [alpha, clip] = ["alpha", "clip"].map(|name| self.read_port(pixel, output, name, &[1.0]));
        if let (2, Some(output)) = (rgba.width(), output) {
            let cause = "it takes width 1, 3 or 4, but is given width 2";
            self.report.add(self.graphs[self.root].error(output, cause).at_port("color"));
            (rgba, self.is_broken) = (self.b.float(0.0), true);
        }
        let opacity = if rgba.width() == 4 { rgba.w() } else { self.b.float(1.0) } * alpha;
        [rgba.pick("xyz").join(opacity.saturate()).value, clip.lt(0.5).value]
    }

    pub(super) fn render_state(&self, pixel: &Instance<'a>, output: usize) -> Option<RenderState> {
        let node_type = &self.graphs[self.root].nodes[output].resolved.as_ref()?.node_type;
        Some(RenderState::of(&self.handle(pixel, output, node_type, &[], &mut Vec::new())))
    }

    /// What a `screen_output` lays over the picture.
    pub(super) fn cover(&mut self, pixel: &mut Instance<'a>, node: usize) -> Option<Value> {
        let color = self.read_port(pixel, Some(node), "color", &[0.0; 3]);
        let alpha = self.read_port(pixel, Some(node), "alpha", &[0.0]);
        let cover = on_screen(pixel.site, color.join(alpha.saturate()));
        if cover.needs().contains(Needs::VERTEX_COLOR) {
            let cause = "it covers the screen, where there is no vertex colour";
            self.report.add(self.graphs[self.root].error(node, cause));
            return None;
        }
        Some(cover.value)
    }
}
