//! The shape of a node on the canvas, which the editor draws and the layout makes room for.
//!
//! From the top, a card has a header, its main settings, its inputs, and a thumbnail beside its outputs.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::layout::{self, Footprint};
use crate::graph::{Document, Graph, Node};
use crate::nodes::{Fallback, NodeType, Port, PortKind, Setting, SettingKind};

pub use crate::graph::layout::Mode;

pub const HEADER_HEIGHT: f32 = 24.0;
pub const ROW_HEIGHT: f32 = 20.0;
pub const PADDING: f32 = 5.0;
pub const THUMBNAIL_SIDE: f32 = 56.0;
const LETTER_WIDTH: f32 = 6.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Card {
    pub size: [f32; 2],
    /// Where the first row of inputs starts.
    pub inputs_top: f32,
    /// Where the first row of outputs starts.
    pub outputs_top: f32,
    pub has_thumbnail: bool,
}

/// The settings that are on the card itself. The inspector has them all.
pub fn main_settings(node_type: &NodeType) -> impl Iterator<Item = &Setting> {
    let is_main = |setting: &&Setting| match setting.kind {
        SettingKind::Number | SettingKind::Text(_) => false,
        _ => setting.name != "kind",
    };
    node_type.settings.iter().filter(is_main).take(2)
}

impl Card {
    pub fn of(node_type: &NodeType) -> Self {
        if node_type.name == "reroute" {
            return Self {
                size: [36.0, ROW_HEIGHT],
                inputs_top: 0.0,
                outputs_top: 0.0,
                has_thumbnail: false,
            };
        }
        let text = |text: &str| text.chars().count() as f32 * LETTER_WIDTH;
        let input_width = |port: &Port| {
            let value = match (port.kind, port.fallback) {
                (PortKind::Color(_), _) => 50.0,
                (_, Fallback::Numbers(numbers)) => 10.0 + 36.0 * numbers.len() as f32,
                (_, Fallback::Implied(words, _)) => text(words),
                (_, Fallback::Absent) => 0.0,
            };
            text(&port.name) + value + 32.0
        };
        let has_thumbnail = !node_type.outputs.is_empty() && node_type.inputs.iter().all(|port| port.wirable);
        let beside = if has_thumbnail { THUMBNAIL_SIDE } else { 0.0 };
        let widths = (node_type.inputs.iter().map(input_width))
            .chain(node_type.outputs.iter().map(|output| text(&output.name) + beside + 44.0))
            .chain([text(&node_type.title) * 1.1 + 30.0]);
        let width = (widths.fold(150.0, f32::max).min(280.0) / 10.0).ceil() * 10.0;

        let inputs_top = HEADER_HEIGHT + PADDING + main_settings(node_type).count() as f32 * ROW_HEIGHT;
        let inputs_end = inputs_top + node_type.inputs.len() as f32 * ROW_HEIGHT;
        let outputs_height = node_type.outputs.len() as f32 * ROW_HEIGHT;
        let foot = outputs_height.max(if has_thumbnail { THUMBNAIL_SIDE + PADDING } else { 0.0 });
        Self {
            size: [width, inputs_end + foot + PADDING],
            inputs_top,
            outputs_top: inputs_end,
            has_thumbnail,
        }
    }

    pub fn input_y(&self, index: usize) -> f32 {
        self.inputs_top + (index as f32 + 0.5) * ROW_HEIGHT
    }

    pub fn output_y(&self, index: usize) -> f32 {
        self.outputs_top + (index as f32 + 0.5) * ROW_HEIGHT
    }
}

/// The types of a document's nodes. Each subgraph and piece of code is looked into once.
pub struct Types<'d> {
    document: &'d Document,
    known: FxHashMap<(String, String), Option<Arc<NodeType>>>,
}

impl<'d> Types<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self { document, known: FxHashMap::default() }
    }

    /// A node whose type is unknown or broken gets a stand-in, with the inputs that the file gives it.
    pub fn of(&mut self, node: &Node) -> Arc<NodeType> {
        let library_type = crate::nodes::find(&node.kind);
        let resolved = match (library_type, node.text("graph").or(node.text("code"))) {
            (Some(_), Some(source)) => (self.known.entry((node.kind.clone(), source.to_owned())))
                .or_insert_with(|| crate::compile::node_type(self.document, node).ok())
                .clone(),
            (Some(_), None) if node.kind == "code" => crate::compile::node_type(self.document, node).ok(),
            _ => library_type.cloned(),
        };
        resolved.unwrap_or_else(|| stand_in(library_type, node))
    }
}

fn stand_in(library_type: Option<&Arc<NodeType>>, node: &Node) -> Arc<NodeType> {
    let blank = || crate::nodes::node(node.kind.clone(), node.kind.clone(), "This type is not known.");
    let bare = NodeType { inputs: Vec::new(), ..library_type.map_or_else(blank, |known| (**known).clone()) };
    let add = |node_type: NodeType, name: &String| {
        node_type.port(name.clone(), PortKind::Anything, Fallback::Absent, "")
    };
    Arc::new(node.inputs.keys().fold(bare, add).output("value", ""))
}

/// Something worked out once for each type, since a large graph has many nodes of few types.
pub(crate) struct PerType<T> {
    make: fn(&NodeType) -> T,
    /// The type is held, so that no other takes its address.
    made: FxHashMap<*const NodeType, (Arc<NodeType>, T)>,
}

impl<T: Clone> PerType<T> {
    pub fn new(make: fn(&NodeType) -> T) -> Self {
        Self { make, made: FxHashMap::default() }
    }

    pub fn get(&mut self, node_type: &Arc<NodeType>) -> T {
        let entry = self.made.entry(Arc::as_ptr(node_type));
        entry.or_insert_with(|| (node_type.clone(), (self.make)(node_type))).1.clone()
    }
}

pub(crate) fn footprints<'n>(types: &mut Types, nodes: impl Iterator<Item = &'n Node>) -> Vec<Rc<Footprint>> {
    let mut shared = PerType::new(|node_type| Rc::new(footprint(node_type)));
    nodes.map(|node| shared.get(&types.of(node))).collect()
}

fn footprint(node_type: &NodeType) -> Footprint {
    let card = Card::of(node_type);
    let input = |(i, port): (usize, &Port)| (port.name.to_string(), card.input_y(i).into());
    Footprint {
        size: card.size.map(f64::from),
        inputs: node_type.inputs.iter().enumerate().map(input).collect(),
        first_output_y: card.output_y(0).into(),
    }
}

/// Lays out a document's graph and each of its subgraphs.
pub fn arrange(document: &mut Document, mode: Mode) {
    let mut types = Types::new(document);
    let measure = |graph: &Graph| {
        let has_work = mode != Mode::Unplaced || graph.nodes.values().any(|node| node.at.is_none());
        has_work.then(|| footprints(&mut types, graph.nodes.values()))
    };
    let measured: Vec<_> = document.graphs().map(measure).collect();
    for (graph, footprints) in document.graphs_mut().zip(measured) {
        footprints.into_iter().for_each(|footprints| layout::arrange(graph, mode, &footprints));
    }
}
