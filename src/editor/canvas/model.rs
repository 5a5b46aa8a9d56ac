//! The graph as the canvas needs it: every node's box, ports and wires, by index.

use std::iter::Peekable;
use std::sync::Arc;

use eframe::egui::{Pos2, Rect, vec2};
use rustc_hash::FxHashMap;

use super::viewport::point;
use crate::editor::background::analysis::{self, Analysis};
use crate::editor::session::wiring::{self, Carries};
use crate::editor::session::{Revision, Session};
use crate::editor::workspace::rewiring::Plug;
use crate::graph::{Ids, Input, Wire};
use crate::layout;
use crate::layout::card::Card;
use crate::nodes::NodeType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortRef {
    pub item: usize,
    pub side: Side,
    pub index: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Socket {
    pub carries: Carries,
    pub is_wired: bool,
    pub has_error: bool,
}

/// A node.
pub struct Item {
    pub id: String,
    pub node_type: Arc<NodeType>,
    pub card: Card,
    pub rect: Rect,
    pub inputs: Vec<Socket>,
    pub outputs: Vec<Socket>,
    /// One to a line.
    pub errors: String,
}

impl Item {
    pub fn is_reroute(&self) -> bool {
        self.node_type.name == "reroute"
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub from: PortRef,
    pub to: PortRef,
}

/// What is under the pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Hit {
    Port(PortRef),
    Node(usize),
    Wire(Link),
    FrameTitle(usize),
    FrameCorner(usize),
    #[default]
    Nothing,
}

#[derive(Default)]
pub struct Model {
    /// In the order of their ids.
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    structure: Revision,
    positions: Revision,
    analysed: Option<Revision>,
}

/// Finds an id among things in the order of their ids, and passes those before it.
fn advance_to<'t, T>(
    sorted: &mut Peekable<impl Iterator<Item = &'t T>>,
    id: &String,
    id_of: impl Fn(&T) -> &String,
) -> Option<&'t T> {
    while sorted.next_if(|thing| id_of(thing) < id).is_some() {}
    sorted.next_if(|thing| id_of(thing) == id)
}

impl Model {
    /// Catches up with the document and its analysis. True if the indices are new.
    pub fn update(&mut self, session: &Session, analysis: Option<&Analysis>) -> bool {
        let revisions = session.revisions();
        let is_new = self.structure != revisions.structure;
        if is_new {
            *self = Self { structure: revisions.structure, ..Self::build(session) };
        }
        if std::mem::replace(&mut self.positions, revisions.anything) != revisions.anything {
            for (item, node) in self.items.iter_mut().zip(session.graph().nodes.values()) {
                item.rect = Rect::from_min_size(point(node.at.unwrap_or_default()), item.card.size.into());
            }
        }
        if let Some(analysis) = analysis.filter(|analysis| analysis.scope.as_deref() == session.scope())
            && self.analysed.replace(analysis.structure) != Some(analysis.structure)
        {
            self.annotate(analysis);
        }
        is_new
    }

    fn build(session: &Session) -> Self {
        let (nodes, mut types) = (&session.graph().nodes, layout::Types::new(session.document()));
        let (mut model, mut cards) = (Self::default(), layout::PerType::new(Card::of));
        for (id, node) in nodes {
            let node_type = types.of(node);
            let wanted = |port| Socket {
                carries: Carries::wanted_by(node_type.port_kind(port, node)),
                ..Socket::default()
            };
            model.items.push(Item {
                id: id.clone(),
                card: cards.get(&node_type),
                rect: Rect::NOTHING,
                inputs: node_type.inputs.iter().map(wanted).collect(),
                outputs: vec![Socket::default(); node_type.outputs.len()],
                errors: String::new(),
                node_type,
            });
        }
        let places: FxHashMap<&str, usize> = nodes.keys().map(String::as_str).zip(0..).collect();
        for (item, node) in nodes.values().enumerate() {
            for (name, input) in &node.inputs {
                let Input::Wire(wire) = input else { continue };
                let index = model.items[item].node_type.inputs.iter().position(|port| port.name == *name);
                let (Some(index), Some(&source)) = (index, places.get(wire.node.as_str())) else { continue };
                let outputs = &model.items[source].node_type.outputs;
                if !outputs.is_empty() {
                    // A wire from an output that is gone is drawn from the first, and marked by its error.
                    let output =
                        outputs.iter().position(|port| wire.port.as_deref() == Some(&port.name)).unwrap_or(0);
                    model.items[source].outputs[output].is_wired = true;
                    model.items[item].inputs[index].is_wired = true;
                    let from = PortRef { item: source, side: Side::Output, index: output };
                    model.links.push(Link { from, to: PortRef { item, side: Side::Input, index } });
                }
            }
        }
        model
    }

    fn annotate(&mut self, analysis: &Analysis) {
        let program = &analysis.shown.compiled.program;
        let mut reports = analysis.shown.compiled.nodes.iter().peekable();
        for item in &mut self.items {
            item.errors.clear();
            let Some(report) = advance_to(&mut reports, &item.id, |report| &report.id) else { continue };
            let sockets = item.inputs.iter_mut().zip(&report.inputs);
            for (socket, signal) in sockets.chain(item.outputs.iter_mut().zip(&report.outputs)) {
                let known =
                    Some(Carries::of(*signal, program)).filter(|carries| *carries != Carries::Unknown);
                *socket = Socket { carries: known.unwrap_or(socket.carries), has_error: false, ..*socket };
            }
        }
        for error in analysis.errors.iter().filter(|error| error.subgraph == analysis.scope) {
            let Some(index) = error.node.as_deref().and_then(|id| self.find(id)) else { continue };
            let item = &mut self.items[index];
            let at_fault =
                item.node_type.inputs.iter().position(|port| error.port.as_deref() == Some(&port.name));
            at_fault.into_iter().for_each(|port| item.inputs[port].has_error = true);
            item.errors += &format!("{}\n", analysis::at_its_node(error));
        }
    }

    /// The revision of the document that the indices are good for.
    pub fn structure(&self) -> Revision {
        self.structure
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.items.binary_search_by(|item| item.id.as_str().cmp(id)).ok()
    }

    /// For each item, whether it is one of these.
    pub fn mark(&self, ids: &Ids) -> Vec<bool> {
        let mut ids = ids.iter().peekable();
        self.items.iter().map(|item| advance_to(&mut ids, &item.id, |id| id).is_some()).collect()
    }

    pub fn socket(&self, port: PortRef) -> Socket {
        let item = &self.items[port.item];
        (if port.side == Side::Input { &item.inputs } else { &item.outputs })[port.index]
    }

    /// A port's name and help text.
    pub fn describe(&self, port: PortRef) -> (&str, &str) {
        let NodeType { inputs, outputs, .. } = &*self.items[port.item].node_type;
        match port.side {
            Side::Input => (&inputs[port.index].name, &inputs[port.index].doc),
            Side::Output => (&outputs[port.index].name, &outputs[port.index].doc),
        }
    }

    pub fn position(&self, port: PortRef) -> Pos2 {
        let Item { rect, card, .. } = &self.items[port.item];
        match port.side {
            Side::Input => rect.left_top() + vec2(0.0, card.input_y(port.index)),
            Side::Output => rect.right_top() + vec2(0.0, card.output_y(port.index)),
        }
    }

    /// The ports of a node that can take a wire.
    pub fn ports(&self, item: usize) -> impl Iterator<Item = PortRef> {
        let node_type = &self.items[item].node_type;
        let inputs = (0..node_type.inputs.len()).filter(|&index| node_type.inputs[index].wirable);
        let on = |side| move |index| PortRef { item, side, index };
        inputs.map(on(Side::Input)).chain((0..node_type.outputs.len()).map(on(Side::Output)))
    }

    pub fn link_into(&self, input: PortRef) -> Option<Link> {
        self.links.iter().copied().find(|link| link.to == input)
    }

    pub fn wire(&self, output: PortRef) -> Wire {
        let item = &self.items[output.item];
        wiring::wire_from(&item.id, &item.node_type, output.index)
    }

    pub fn plug(&self, from: Option<Wire>, input: PortRef) -> Plug {
        let (node, port) = (self.items[input.item].id.clone(), self.describe(input).0.to_owned());
        Plug { node, port, input: from.map(Input::Wire) }
    }
}
