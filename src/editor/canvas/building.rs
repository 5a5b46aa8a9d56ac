//! The edits that the canvas makes: adding nodes, and making and removing wires.

use eframe::egui::{Context, Pos2, Rect, Vec2, vec2};

use super::model::{Link, PortRef, Side};
use super::viewport::{snapped, stored};
use super::{Canvas, Purpose};
use crate::editor::session::{Selection, wiring};
use crate::editor::workspace::Workspace;
use crate::editor::workspace::rewiring::Plug;
use crate::graph::kind::is_named;
use crate::graph::{Input, Node, Numbers};
use crate::layout;
use crate::layout::card::Card;
use crate::nodes::{Fallback, NodeType, PortKind};

impl Canvas {
    pub(super) fn disconnect(&self, links: impl IntoIterator<Item = Link>, workspace: &mut Workspace) {
        for link in links {
            let (id, (port, _)) = (&self.model.items[link.to.item].id, self.model.describe(link.to));
            workspace.session.edit_graph(|graph| graph.set_input(id, port, None));
        }
    }

    fn kind_of(&self, input: PortRef) -> PortKind {
        self.model.items[input.item].node_type.inputs[input.index].kind
    }

    /// The input and the output by which a new node would be wired, or `None` if it does not fit.
    pub(super) fn fit(
        &self,
        node_type: &NodeType,
        purpose: Purpose,
    ) -> Option<(Option<usize>, Option<usize>)> {
        let (source, reader) = purpose.ends();
        let input = source.map(|port| wiring::best_input(node_type, self.model.socket(port).carries));
        let output = reader.map(|port| wiring::best_output(node_type, self.kind_of(port)));
        (input != Some(None) && output != Some(None)).then(|| (input.flatten(), output.flatten()))
    }

    /// Wires a node up for its purpose, if it fits.
    pub(super) fn wire_up(
        &self,
        id: &str,
        node_type: &NodeType,
        purpose: Purpose,
        workspace: &mut Workspace,
    ) {
        let Some((input, output)) = self.fit(node_type, purpose).filter(|_| purpose != Purpose::Add) else {
            return;
        };
        let (source, reader) = purpose.ends();
        let incoming = source.zip(input).map(|(source, input)| Plug {
            node: id.to_owned(),
            port: node_type.inputs[input].name.to_string(),
            input: Some(Input::Wire(self.model.wire(source))),
        });
        let outgoing = reader
            .zip(output)
            .map(|(reader, i)| self.model.plug(Some(wiring::wire_from(id, node_type, i)), reader));
        workspace.rewire(incoming.into_iter().chain(outgoing).collect());
    }

    /// Adds a node with its corner, or the port that it is wired by, at a point of the canvas.
    pub(super) fn add_node(
        &mut self,
        ctx: &Context,
        mut node: Node,
        at: Pos2,
        purpose: Purpose,
        workspace: &mut Workspace,
    ) {
        let node_type = layout::Types::new(workspace.session.document()).of(&node);
        let card = Card::of(&node_type);
        let grip = match self.fit(&node_type, purpose).unwrap_or_default() {
            (Some(input), Some(_)) => vec2(card.size[0] / 2.0, card.input_y(input)),
            (Some(input), None) => vec2(0.0, card.input_y(input)),
            (None, Some(output)) => vec2(card.size[0], card.output_y(output)),
            (None, None) => Vec2::ZERO,
        };
        let mut rect = Rect::from_min_size(at - grip, card.size.into());
        if matches!(purpose, Purpose::Join(_)) {
            rect = self.free_place(rect);
        }
        node.at = Some(stored(snapped(rect.min)));
        let mut wanted =
            if node.kind == "subgraph" { node_type.title.to_string() } else { node.kind.clone() };
        let is_named = is_named(&node.kind);
        if let Purpose::Join(port @ PortRef { side: Side::Input, .. }) = purpose
            && node_type.inputs.first().is_some_and(|input| !input.wirable)
        {
            self.take_over_value(&mut node, port, workspace);
            wanted = if is_named { self.model.describe(port).0.to_owned() } else { wanted };
        }
        let id = workspace.session.edit_graph(|graph| graph.add(&wanted, node));
        self.wire_up(&id, &node_type, purpose, workspace);
        workspace.session.selection = Selection::of([id]);
        self.reveal_selection();
        if is_named {
            self.begin_rename(ctx, &workspace.session);
        }
    }

    /// The nearest place above or below that is on no other node and, if it can be, in view.
    fn free_place(&self, wanted: Rect) -> Rect {
        let places =
            (0..60).map(|step| wanted.translate(Vec2::Y * 10.0 * (step / 2 * (step % 2 * 2 - 1)) as f32));
        let is_free = |place: &Rect| {
            self.visible.iter().all(|&item| !self.model.items[item].rect.expand(10.0).intersects(*place))
        };
        let in_view = self.viewport.visible().y_range().shrink(5.0);
        let is_in_view = |place: &Rect| in_view.contains(place.top()) && in_view.contains(place.bottom());
        places.clone().filter(is_free).find(is_in_view).or(places.clone().find(is_free)).unwrap_or(wanted)
    }

    /// Gives a new parameter or constant the value, kind and range of the input that it will feed.
    fn take_over_value(&self, node: &mut Node, input: PortRef, workspace: &Workspace) {
        let item = &self.model.items[input.item];
        let port = &item.node_type.inputs[input.index];
        let typed =
            workspace.session.graph().nodes.get(&item.id).and_then(|reader| reader.inputs.get(&*port.name));
        let ((Some(&Input::Numbers(value)), _) | (_, Fallback::Numbers(value))) = (typed, port.fallback)
        else {
            return;
        };
        let is_color = matches!(port.kind, PortKind::Color(_));
        if is_color && matches!(node.kind.as_str(), "parameter" | "graph_input") {
            node.settings.insert("kind".to_owned(), "color".into());
        }
        let holds_color = node.kind == "color" || node.text("kind") == Some("color");
        let value: Numbers = match (is_color, holds_color) {
            (true, false) => value.linear_from_srgb(),
            (false, true) => return,
            _ => value,
        };
        node.inputs.insert("value".to_owned(), Input::Numbers(value));
        if let Some([min, max]) = port.range.filter(|_| node.kind == "parameter") {
            node.settings.extend([("min".to_owned(), min.into()), ("max".to_owned(), max.into())]);
        }
    }
}
