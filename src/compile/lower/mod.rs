//! Building checked nodes into IR: at rest for `current` and then for `offset`, and at a pixel for everything else.

mod grids;
mod inputs;
mod nodes;
mod outputs;
mod subgraphs;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::diagnostic::Report;
use super::image_uses::Decisions;
use super::parameters::{LiveInput, Parameter, Parameters};
use super::resolve::Checked;
use super::{Compiled, NodeReport, Options, Uses};
use crate::graph::kind;
use crate::ir::{Builder, Input, Origin, Value};
use crate::nodes::{Resources, Signal, Site};
use outputs::{find_output, only_node};

struct Lowering<'a> {
    b: &'a Builder,
    graphs: &'a [Checked<'a>],
    root: usize,
    report: &'a mut Report,
    live: bool,
    /// Whether an error has reached the output.
    is_broken: bool,
    /// The input of `output` that is being built.
    feeding: &'static str,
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
        is_broken: output.is_none_or(|output| graph.nodes[output].has_error),
        feeding: "",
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

    let in_still_water = Site::at_rest(&builder, &resources, options.geometry, document.size_m);
    // What reads the current on the way to `current` gets an input that no query has, and so is refused.
    let has_current = lowering.is_given(output, "current");
    let in_cycle = in_still_water.with_current(has_current.then(|| builder.input(Input::Current).value));
    let mut flow = has_current.then(|| lowering.instance(root, &in_cycle, Origin::default()));
    let current = flow.as_mut().map(|flow| lowering.read_port(flow, output, "current", &[0.0; 2]).value);

    let at_rest = in_still_water.with_current(current);
    let mut surface = lowering.instance(root, &at_rest, Origin::default());
    let offset = lowering.read_port(&mut surface, output, "offset", &[0.0; 3]).value;

    builder.begin_shading();
    let (at_pixel, at_texel) = (at_rest.at_pixel(offset), at_rest.at_texel(offset));
    lowering.texel_site = Some(&at_texel);
    let mut pixel = match options.live {
        true => lowering.instance_in_use(root, &at_pixel),
        false => lowering.instance(root, &at_pixel, Origin::default()),
    };
    let [color, discard] = lowering.color_and_discard(&mut pixel, output);
    let state = output.and_then(|output| lowering.render_state(&pixel, output));
    let screen = screen_output.and_then(|node| lowering.cover(&mut pixel, node));

    // Nodes that lead nowhere may have errors too.
    let is_built_at_rest =
        |node: usize| surface.built[node] || flow.as_ref().is_some_and(|flow| flow.built[node]);
    let is_left = |&node: &usize| !pixel.built[node] && (options.live || !is_built_at_rest(node));
    let rest: Vec<usize> =
        (0..graph.nodes.len()).filter(|node| Some(*node) != output).filter(is_left).collect();
    lowering.build(&mut pixel, &rest);

    let current = current.unwrap_or_else(|| builder.floats(&[0.0; 2]).value);
    if let (Some(offset_slot), Some(current_slot)) =
        (lowering.slot(output, "offset"), lowering.slot(output, "current"))
    {
        pixel.inputs[offset_slot] = surface.inputs[offset_slot];
        pixel.inputs[current_slot] = flow.map_or(Signal::Numbers(current), |flow| flow.inputs[current_slot]);
    }
    let reported = if options.live { graph.nodes.as_slice() } else { &[] };
    let nodes = reported.iter().map(|checked| NodeReport {
        id: checked.id.to_owned(),
        node_type: checked.resolved.as_ref().map(|resolved| resolved.node_type.clone().into_owned()),
        inputs: pixel.inputs[checked.inputs.clone()].to_vec(),
        outputs: pixel.outputs[checked.outputs.clone()].to_vec(),
    });
    let nodes = nodes.collect();
    let Lowering { mut parameters, mut live_inputs, built_in, mut uses, is_broken, .. } = lowering;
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
        current,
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
            origin_m: glam::DVec2::ZERO,
        },
        textures: resources.textures.take(),
        scene: document.without_graphs().into(),
        foreign: resources.foreign.take(),
        uses,
        linked_files: Vec::new(),
        is_broken,
        is_movable: false,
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
}
