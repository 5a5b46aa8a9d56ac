//! What reaches one input: a wire's signal, typed numbers or the port's default.

use super::{Instance, Lowering};
use crate::compile::color_scale;
use crate::compile::fit::{fit, misfit};
use crate::compile::parameters::{LiveInput, Parameter, linear};
use crate::compile::resolve::Source;
use crate::graph::Numbers;
use crate::ir::{Needs, Value};
use crate::nodes::{Fallback, NodeType, Port, PortKind, Signal};

impl<'a> Lowering<'a> {
    pub(super) fn needs(&self, values: &[Value]) -> Needs {
        values.iter().map(|&value| self.b.expr(value).needs()).collect()
    }

    /// Finds and records an input's signal, and says whether it is sound.
    /// `matched` is the first of the node's matched inputs to be a vector.
    pub(super) fn read_input<'t>(
        &mut self,
        instance: &mut Instance<'a>,
        node: usize,
        node_type: &'t NodeType,
        index: usize,
        matched: &mut Option<(&'t Port, u8)>,
    ) -> bool {
        let graph = &self.graphs[instance.graph];
        let (checked, port) = (&graph.nodes[node], &node_type.inputs[index]);
        let slot = checked.inputs.start + index;
        let kind = node_type.port_kind(port, checked.node);
        let numbers = match (graph.sources[slot], &port.fallback) {
            (Source::Broken, _) => return false,
            (Source::Wire { node: from, output }, _) => {
                let (from, output) = (from as usize, output as usize);
                let carried = instance.outputs[graph.nodes[from].outputs.start + output];
                match &self.images.at_input(instance.site, node_type, port, carried) {
                    Signal::Broken => return false,
                    &Signal::Numbers(value) if self.is_refused_at_rest(instance, from, &[value]) => {
                        // A stand-in, so that the nodes downstream are still checked.
                        Ok(self.b.float(0.0).widen(self.b.expr(value).width()).value)
                    }
                    &Signal::Numbers(value) => Ok(value),
                    other if self.is_refused_at_rest(instance, from, other.values()) => return false,
                    &other => match misfit(other, kind, &graph.nodes[from], output) {
                        Some(cause) => Err(cause),
                        None => {
                            instance.inputs[slot] = other;
                            return true;
                        }
                    },
                }
            }
            (Source::Typed(numbers), _) | (Source::Default, Fallback::Numbers(numbers)) => {
                Ok(self.typed(instance, node, slot, port, kind, numbers))
            }
            (Source::Default, Fallback::Implied(_, implied)) => Ok(implied(instance.site).value),
            (Source::Default, Fallback::Absent) => {
                instance.inputs[slot] = Signal::Absent;
                return true;
            }
        };
        let wired = match graph.sources[slot] {
            Source::Wire { node: from, .. } => Some(graph.nodes[from as usize].node),
            _ => None,
        };
        let numbers = color_scale::check(checked.node, port, kind, wired).and(numbers);
        let fitted = numbers.and_then(|value| fit(self.b.expr(value), port, kind, matched));
        fitted
            .map(|value| instance.inputs[slot] = Signal::Numbers(value))
            .map_err(|cause| self.report.add(graph.error(node, cause).at_port(&port.name)))
            .is_ok()
    }

    /// Reports a node whose values need a pixel, if they are read on the way to `offset` or `current`.
    fn is_refused_at_rest(&mut self, instance: &Instance<'a>, from: usize, values: &[Value]) -> bool {
        if !instance.site.is_at_rest() || instance.graph != self.root {
            return false;
        }
        let graph = &self.graphs[instance.graph];
        let lacking = |cause| format!("it is fragment-only, so it cannot feed `{}`: {cause}", self.feeding);
        let cause = match self.needs(values) & Needs::BEYOND_QUERIES {
            needs if needs.is_empty() => return false,
            Needs::CURRENT => "it follows the current, so feeding `current` makes it part of a cycle; \
                               give it a `velocity` or a `position` of its own, if it has one"
                .to_owned(),
            _ if graph.nodes[from].node.kind == "code" => {
                lacking("only pure arithmetic can also run on the CPU")
            }
            needs if needs.contains(Needs::MEMORY) => {
                lacking("it depends on earlier steps, and queries can be of any time")
            }
            _ => lacking("it depends on the camera, the light or the scene, which floaters and queries lack"),
        };
        self.report.add(graph.error(from, cause));
        self.is_broken = true;
        true
    }

    /// A constant, or a uniform where the number may change later.
    fn typed(
        &mut self,
        instance: &Instance<'a>,
        node: usize,
        slot: usize,
        port: &Port,
        kind: PortKind,
        stored: &Numbers,
    ) -> Value {
        let graph = &self.graphs[instance.graph];
        let (id, node) = (graph.nodes[node].id, graph.nodes[node].node);
        let is_color = matches!(kind, PortKind::Color(_));
        let is_parameter = node.kind == "parameter";
        if !(is_color || is_parameter || self.live) {
            return self.b.floats(stored).value;
        }
        // A grey parameter can be set to any colour later.
        let stored = if is_color && stored.width() == 1 { [stored[0]; 3].into() } else { *stored };
        if !is_parameter && !self.live {
            return self.b.floats(&linear(stored, is_color)).value;
        }
        *self.uniforms.entry((instance.graph, slot)).or_insert_with(|| {
            let (expr, uniform) = instance.site.resources.uniform(self.b, linear(stored, is_color));
            if is_parameter {
                let is_inner = instance.graph != self.root;
                let name = if is_inner { format!("{}.{id}", graph.target.name()) } else { id.to_owned() };
                let [min, max] = ["min", "max"].map(|end| node.settings.get(end)?.as_f64());
                let is_toggle = node.text("kind").is_some_and(|kind| kind.eq_ignore_ascii_case("toggle"));
                expr.named(&name);
                self.parameter_uniforms.push(uniform);
                self.parameters.push(Parameter {
                    name,
                    value: stored,
                    is_color,
                    is_toggle,
                    min,
                    max,
                    uniform,
                });
            }
            self.b.label(expr.value, &[id, "_", &port.name]);
            if self.live && std::ptr::eq(graph.target.document, self.graphs[self.root].target.document) {
                let subgraph = graph.target.subgraph.map(str::to_owned);
                let (node, port) = (id.to_owned(), port.name.to_string());
                self.live_inputs.push(LiveInput { subgraph, node, port, is_color, uniform });
            }
            expr.value
        })
    }
}
