//! Building checked nodes into IR: first at rest for `offset`, then at a pixel for everything else.

mod grids;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::diagnostic::Report;
use super::fit::{fit, misfit};
use super::image_uses::Decisions;
use super::parameters::{LiveInput, Parameter, Parameters, linear};
use super::passes::on_screen;
use super::resolve::{Checked, Resolved, Source};
use super::{Compiled, NodeReport, Options, RenderState, Use, Uses};
use crate::graph::{Numbers, kind};
use crate::ir::{Builder, Expr, Grid, Needs, Origin, Value};
use crate::nodes::{Build, Fallback, NodeType, Port, PortKind, Resources, Signal, Site};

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

struct Lowering<'a> {
    b: &'a Builder,
    graphs: &'a [Checked<'a>],
    root: usize,
    report: &'a mut Report,
    live: bool,
    /// Whether a fragment-only node was wired towards `offset`.
    is_refused: bool,
    /// Whether a limit was passed, after which nothing more is built.
    is_too_large: bool,
    /// By graph and source, so that every use of a node reads the same one.
    uniforms: FxHashMap<(usize, usize), Value>,
    parameters: Vec<Parameter>,
    live_inputs: Vec<LiveInput>,
    /// Those of `parameters`.
    parameter_uniforms: Vec<u32>,
    /// See [`Build::with_typed`].
    built_in: RefCell<Vec<u32>>,
    images: Decisions,
    uses: Uses,
    /// Set once `offset` is known.
    texel_site: Option<&'a Site<'a>>,
}

/// One use of a graph at one site.
struct Instance<'a> {
    graph: usize,
    site: &'a Site<'a>,
    /// The `subgraph` node that this is the inside of.
    parent: Origin,
    inputs: Vec<Signal>,
    outputs: Vec<Signal>,
    built: Vec<bool>,
    /// The same use of the graph at a grid's texels, if this is at a pixel and has grids.
    at_texels: Option<Box<Self>>,
}

pub(super) fn lower(graphs: &[Checked], root: usize, options: &Options, report: &mut Report) -> Compiled {
    let graph = &graphs[root];
    let document = graph.target.document;
    let builder = Builder::with_capacity(2 * graph.expanded_nodes + graph.sources.len() / 2 + 64);
    let resources = Resources { live: options.live, ..Resources::default() };
    let (output, screen_output) = (find_output(graph, report), only_node(graph, kind::SCREEN_OUTPUT, report));
    let mut lowering = Lowering {
        b: &builder,
        graphs,
        root,
        report,
        live: options.live,
        is_refused: false,
        is_too_large: false,
        uniforms: FxHashMap::default(),
        parameters: Vec::new(),
        live_inputs: Vec::new(),
        parameter_uniforms: Vec::new(),
        built_in: RefCell::default(),
        images: Decisions::default(),
        // The editor's shader must not change when a node is moved.
        uses: if options.live { Uses::default() } else { Uses::with_sections(graph.target.graph) },
        texel_site: None,
    };

    let at_rest = Site::at_rest(&builder, &resources, options.geometry, document.size_m);
    let mut surface = lowering.instance(root, &at_rest, Origin::default());
    let offset = output.map(|output| lowering.output_port(&mut surface, output, 0));
    let or = |signal: Option<Signal>, default: &[f64]| match signal {
        Some(Signal::Numbers(value)) => builder.expr(value),
        _ => builder.floats(default),
    };

    builder.begin_shading();
    let moved_by = or(offset, &[0.0; 3]).value;
    let (at_pixel, at_texel) = (at_rest.at_pixel(moved_by), at_rest.at_texel(moved_by));
    lowering.texel_site = Some(&at_texel);
    let mut pixel = match options.live {
        true => lowering.instance_in_use(root, &at_pixel),
        false => lowering.instance(root, &at_pixel, Origin::default()),
    };
    let [color, alpha, clip] =
        [1, 2, 3].map(|port| output.map(|node| lowering.output_port(&mut pixel, node, port)));
    let mut is_broken = [offset, color, alpha, clip].contains(&Some(Signal::Broken));
    is_broken |= lowering.is_refused || output.is_none_or(|output| graph.nodes[output].has_error);
    let mut rgba = or(color, &[0.0]);
    if let (2, Some(output)) = (rgba.width(), output) {
        let cause = "it takes width 1, 3 or 4, but is given width 2";
        lowering.report.add(graph.error(output, cause).at_port("color"));
        (rgba, is_broken) = (builder.float(0.0), true);
    }
    let opacity = if rgba.width() == 4 { rgba.w() } else { builder.float(1.0) } * or(alpha, &[1.0]);
    let color = rgba.pick("xyz").join(opacity.saturate()).value;
    let discard = or(clip, &[1.0]).lt(0.5).value;
    let state = output.and_then(|output| {
        let node_type = &graph.nodes[output].resolved.as_ref()?.node_type;
        Some(RenderState::of(&lowering.handle(&pixel, output, node_type, &[], &mut Vec::new())))
    });

    let screen = screen_output.and_then(|node| {
        let [color, alpha] = [0, 1].map(|port| lowering.output_port(&mut pixel, node, port));
        is_broken |= [color, alpha].contains(&Signal::Broken);
        let cover = on_screen(&at_pixel, or(Some(color), &[0.0; 3]).join(or(Some(alpha), &[0.0]).saturate()));
        if cover.needs().contains(Needs::VERTEX_COLOR) {
            lowering.report.add(graph.error(node, "it covers the screen, where there is no vertex colour"));
            return None;
        }
        Some(cover.value)
    });

    // Nodes that lead nowhere may have errors too.
    let is_left = |&node: &usize| !pixel.built[node] && (options.live || !surface.built[node]);
    let rest: Vec<usize> =
        (0..graph.nodes.len()).filter(|node| Some(*node) != output).filter(is_left).collect();
    lowering.build(&mut pixel, &rest);

    let reported = if options.live { graph.nodes.as_slice() } else { &[] };
    if let (Some(output), Some(offset)) = (output, offset) {
        pixel.inputs[graph.nodes[output].inputs.start] = offset;
    }
    let nodes = reported.iter().map(|checked| NodeReport {
        id: checked.id.to_owned(),
        node_type: checked.resolved.as_ref().map(|resolved| resolved.node_type.clone().into_owned()),
        inputs: pixel.inputs[checked.inputs.clone()].to_vec(),
        outputs: pixel.outputs[checked.outputs.clone()].to_vec(),
    });
    let nodes = nodes.collect();
    let offset = or(offset, &[0.0; 3]).value;
    let Lowering { mut parameters, mut live_inputs, built_in, mut uses, .. } = lowering;
    let mut counts = FxHashMap::<&str, usize>::default();
    if !uses.large.is_empty() {
        graph.nodes.iter().for_each(|checked| *counts.entry(&checked.node.kind).or_default() += 1);
    }
    uses.large.values_mut().for_each(|node| node.is_only_one = counts.get(&*node.node_type.name) == Some(&1));
    live_inputs.retain(|input| !built_in.borrow().contains(&input.uniform));
    name_apart(&mut parameters);
    let uniforms = resources.uniforms.take();
    Compiled {
        name: document.name.clone(),
        offset,
        color,
        discard,
        screen,
        state: state.unwrap_or_default(),
        geometry: options.geometry,
        size_m: document.size_m,
        parameters: Parameters {
            list: parameters,
            live_inputs: live_inputs.into(),
            saved: uniforms.as_slice().into(),
            linear: uniforms,
        },
        textures: resources.textures.take(),
        foreign: resources.foreign.take(),
        uses,
        linked_files: Vec::new(),
        is_broken,
        nodes,
        program: builder.finish(),
    }
}

/// Sorts parameters by name, and numbers those that share one, as those of two linked files of one name do.
fn name_apart(parameters: &mut [Parameter]) {
    parameters.sort_by(|a, b| a.name.cmp(&b.name));
    for same in parameters.chunk_by_mut(|a, b| a.name == b.name) {
        // No id holds a dot, so this is no other parameter's name.
        (2..).zip(&mut same[1..]).for_each(|(number, parameter)| parameter.name += &format!(".{number}"));
    }
    parameters.sort_by(|a, b| a.name.cmp(&b.name));
}

/// A graph needs one `output`, unless it is only there to be used as a subgraph.
fn find_output(graph: &Checked, report: &mut Report) -> Option<usize> {
    let output = only_node(graph, kind::OUTPUT, report);
    if output.is_none() && graph.target.subgraph.is_none() && graph.nodes_of("graph_output").next().is_none()
    {
        report.add(graph.target.error(None, "the graph has no `output` node"));
    }
    output
}

/// The first node of a type that a graph may have only one of.
fn only_node(graph: &Checked, kind: &str, report: &mut Report) -> Option<usize> {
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
    fn instance(&self, index: usize, site: &'a Site<'a>, parent: Origin) -> Instance<'a> {
        let graph = &self.graphs[index];
        Instance {
            graph: index,
            site,
            parent,
            inputs: vec![Signal::Broken; graph.sources.len()],
            outputs: vec![Signal::Broken; graph.output_count],
            built: vec![false; graph.nodes.len()],
            at_texels: (self.texel_site.filter(|_| graph.has_grids && site.has_screen()))
                .map(|texel_site| Box::new(self.instance(index, texel_site, parent))),
        }
    }

    /// A graph whose inputs are what its first use gives them, if it has one. Recurses once for each level.
    fn instance_in_use(&mut self, index: usize, site: &'a Site<'a>) -> Instance<'a> {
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

    /// Builds what one input of the `output` node needs, and reads it.
    fn output_port(&mut self, instance: &mut Instance<'a>, output: usize, port: usize) -> Signal {
        let graph = &self.graphs[instance.graph];
        let checked = &graph.nodes[output];
        self.build(instance, graph.sources[checked.inputs.start + port].node().as_slice());
        self.b.enter_node(checked.id, instance.parent);
        let Some(Resolved { node_type, .. }) = &checked.resolved else { return Signal::Broken };
        self.read_input(instance, output, node_type, port, &mut None);
        instance.inputs[checked.inputs.start + port]
    }

    fn build(&mut self, instance: &mut Instance<'a>, roots: &[usize]) {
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
                if self.b.program().value_count() - values_before >= FEWEST_VALUES_IN_A_LARGE_NODE {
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

    fn handle<'h>(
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

    /// Builds a subgraph as a function. Recurses once for each level of subgraphs.
    fn expand(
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

    fn needs(&self, values: &[Value]) -> Needs {
        values.iter().map(|&value| self.b.expr(value).needs()).collect()
    }

    /// Finds and records an input's signal, and says whether it is sound.
    /// `matched` is the first of the node's matched inputs to be a vector.
    fn read_input<'t>(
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
        let numbers = super::color_scale::check(checked.node, port, kind, wired).and(numbers);
        let fitted = numbers.and_then(|value| fit(self.b.expr(value), port, kind, matched));
        fitted
            .map(|value| instance.inputs[slot] = Signal::Numbers(value))
            .map_err(|cause| self.report.add(graph.error(node, cause).at_port(&port.name)))
            .is_ok()
    }

    /// Reports a node whose values need a pixel, if they are read on the way to `offset`.
    fn is_refused_at_rest(&mut self, instance: &Instance<'a>, from: usize, values: &[Value]) -> bool {
        if !instance.site.is_at_rest() || instance.graph != self.root {
            return false;
        }
        let graph = &self.graphs[instance.graph];
        let cause = match self.needs(values) & Needs::BEYOND_QUERIES {
            needs if needs.is_empty() => return false,
            _ if graph.nodes[from].node.kind == "code" => "only pure arithmetic can also run on the CPU",
            needs if needs.contains(Needs::MEMORY) => {
                "it depends on earlier steps, and queries can be of any time"
            }
            _ => "it depends on the camera, the light or the scene, which floaters and queries lack",
        };
        self.report
            .add(graph.error(from, format!("it is fragment-only, so it cannot feed `offset`: {cause}")));
        self.is_refused = true;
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
