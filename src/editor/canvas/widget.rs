//! The nodes near the pointer, as `egui_node_graph2` widgets. It lays out their rows and ports, calls back for each
//! field, and alone decides which node or port a press is on. Its graph is only a view of ours.
//!
//! `draw_graph_editor` is not used, since it lays out every node, seen or not, and puts wires over them.

use std::borrow::Cow;

use eframe::egui::{Color32, Id, Pos2, Rect, TextStyle, Ui, UiBuilder, Vec2, vec2};
use egui_node_graph2::{
    AnyParameterId, ConnLocations, DataTypeTrait, GraphNodeWidget, InputParamKind, NodeDataTrait, NodeId,
    NodeRects, NodeResponse, PanZoom, PortLocations, UserResponseTrait, WidgetValueTrait,
};
use rustc_hash::FxHashMap;

use super::cards::{CARD_ZOOM, Cards};
use super::model::{Hit, Item, PortRef, Side};
use crate::editor::session::wiring::Carries;
use crate::editor::theme;
use crate::layout::card::ROW_HEIGHT;

/// The room that the widget adds round a header, and how far a port reaches from its centre, at a scale of 1.
const HEADER_MARGINS: Vec2 = vec2(38.0, 10.0);
const PORT_REACH: f32 = 5.0;
/// The widget pads an input's row to this many points, whatever its scale.
const LEAST_ROW_HEIGHT: f32 = 15.0;

type Graph = egui_node_graph2::Graph<NodeData, Carries, InputIndex>;
type Responses = Vec<NodeResponse<NoResponse, NodeData>>;

/// A press of the main button that no field took, with the node or port that it is on.
#[derive(Clone, Copy)]
pub enum Press {
    Click(Option<Hit>),
    Drag(Option<Hit>),
}

#[derive(Default)]
pub struct Report {
    pub hovered: Option<Hit>,
    pub press: Option<Press>,
}

impl Report {
    pub fn over(self, behind: Self) -> Self {
        Self { hovered: self.hovered.or(behind.hovered), press: self.press.or(behind.press) }
    }
}

#[derive(Default)]
pub struct NodeData {
    item: usize,
    /// Of the widget's margins and ports.
    scale: f32,
}

#[derive(Default)]
pub struct InputIndex(usize);

/// Edits go to [`Cards::actions`], as they do for fields outside the widget.
#[derive(Clone, Debug)]
pub enum NoResponse {}

impl UserResponseTrait for NoResponse {}

impl DataTypeTrait<Cards> for Carries {
    fn data_type_color(&self, _: &mut Cards) -> Color32 {
        self.color()
    }

    fn name(&self) -> Cow<'_, str> {
        self.names().1.into()
    }
}

impl NodeData {
    /// Takes the widget's next row, and gives its height. `fill` draws in it, given its middle.
    fn row(&self, ui: &mut Ui, cards: &mut Cards, fill: impl FnOnce(&mut Ui, &mut Cards, f32)) -> f32 {
        // A reroute's two ports are level.
        let height =
            if cards.model.items[self.item].is_reroute() { 0.0 } else { ROW_HEIGHT * cards.viewport.zoom };
        ui.add_space(height);
        if cards.has_rows(self.item) {
            ui.set_opacity(1.0);
            fill(ui, cards, ui.cursor().top() - height / 2.0);
        }
        height
    }
}

impl WidgetValueTrait for InputIndex {
    type Response = NoResponse;
    type UserState = Cards;
    type NodeData = NodeData;

    fn value_widget(
        &mut self,
        _: &str,
        _: NodeId,
        ui: &mut Ui,
        cards: &mut Cards,
        node: &NodeData,
    ) -> Vec<NoResponse> {
        let height = node.row(ui, cards, |ui, cards, y| cards.input(ui, node.item, self.0, y, true));
        ui.add_space((height - LEAST_ROW_HEIGHT).min(0.0));
        Vec::new()
    }
}

impl NodeDataTrait for NodeData {
    type Response = NoResponse;
    type UserState = Cards;
    type DataType = Carries;
    type ValueType = InputIndex;

    fn top_bar_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards) -> Responses {
        let card = cards.model.items[self.item].card;
        let header = vec2(card.size[0], card.inputs_top) * cards.viewport.zoom;
        ui.allocate_space((header - HEADER_MARGINS * self.scale).max(Vec2::ZERO));
        if cards.has_rows(self.item) {
            ui.set_opacity(1.0);
            cards.head(ui, self.item, true);
        }
        Vec::new()
    }

    fn output_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards, name: &str) -> Responses {
        let outputs = &cards.model.items[self.item].node_type.outputs;
        let output = outputs.iter().position(|output| output.name == name).unwrap_or(0);
        self.row(ui, cards, |ui, cards, y| cards.output(ui, self.item, output, y));
        Vec::new()
    }

    fn bottom_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards) -> Responses {
        let bottom = cards.viewport.rect_to_screen(cards.model.items[self.item].rect).bottom();
        ui.add_space((bottom - HEADER_MARGINS.y / 2.0 * self.scale - ui.min_rect().bottom()).max(0.0));
        Vec::new()
    }

    fn can_delete(&self, _: NodeId, _: &Graph, _: &mut Cards) -> bool {
        false
    }
}

/// The widget's zoom sizes only its margins and ports. This one makes ports easy to hit, as far as rows and the
/// node's width leave room, and takes them away where they are too small to use.
fn widget_scale(item: &Item, zoom: f32) -> f32 {
    const WANTED_REACH: f32 = 7.5;
    let reach = (WANTED_REACH / zoom).clamp(WANTED_REACH, ROW_HEIGHT / 2.0);
    if zoom < CARD_ZOOM { 0.0 } else { zoom * (reach / PORT_REACH).min(item.card.size[0] / HEADER_MARGINS.x) }
}

#[derive(Default)]
pub struct Widgets {
    graph: Graph,
    /// By node id, so that a press outlasts an edit. With where each was last shown.
    shown: FxHashMap<String, (NodeId, Rect)>,
    /// A widget answers presses where it was a frame ago, so one that has moved needs another frame.
    pub have_moved: bool,
}

impl Widgets {
    /// Where widgets go. It adds no spacing of its own, so that they match [`crate::layout::card::Card`].
    pub fn area(ui: &mut Ui) -> Ui {
        let mut area = ui.new_child(UiBuilder::new().id_salt(Id::new("nodes")));
        let style = area.style_mut();
        (style.spacing.item_spacing, style.spacing.interact_size) = (Vec2::ZERO, Vec2::ZERO);
        style.text_styles.insert(TextStyle::Button, theme::font(1.0));
        area
    }

    /// Gives the graph the ports of one node, and says which of ours each is.
    fn set_ports(&mut self, id: NodeId, index: usize, item: &Item) -> Vec<(AnyParameterId, Hit)> {
        let (graph, mut ports) = (&mut self.graph, Vec::new());
        graph.inputs.clear();
        graph.outputs.clear();
        (graph[id].inputs, graph[id].outputs) = Default::default();
        let hit = |side, port| Hit::Port(PortRef { item: index, side, index: port });
        for (i, (port, socket)) in item.node_type.inputs.iter().zip(&item.inputs).enumerate() {
            let kind = if port.wirable {
                InputParamKind::ConnectionOrConstant
            } else {
                InputParamKind::ConstantOnly
            };
            let added = graph.add_input_param(id, String::new(), socket.carries, InputIndex(i), kind, true);
            ports.push((added.into(), hit(Side::Input, i)));
        }
        for (i, (port, socket)) in item.node_type.outputs.iter().zip(&item.outputs).enumerate() {
            ports.push((
                graph.add_output_param(id, port.name.to_string(), socket.carries).into(),
                hit(Side::Output, i),
            ));
        }
        ports
    }

    pub fn show(&mut self, area: &mut Ui, cards: &mut Cards, index: usize, pointer: Option<Pos2>) -> Report {
        let item = &cards.model.items[index];
        let (rect, scale) =
            (cards.viewport.rect_to_screen(item.rect), widget_scale(item, cards.viewport.zoom));
        let add = || (self.graph.add_node(String::new(), NodeData::default(), |_, _| {}), Rect::NOTHING);
        let &mut (node_id, ref mut last_rect) = self.shown.entry(item.id.clone()).or_insert_with(add);
        if std::mem::replace(last_rect, rect) != rect {
            self.have_moved = true;
            area.ctx().request_repaint();
        }
        self.graph[node_id].user_data = NodeData { item: index, scale };
        let (ports, mut places) = (self.set_ports(node_id, index, item), PortLocations::default());
        let pan_zoom = PanZoom {
            pan: Vec2::ZERO,
            zoom: scale,
            clip_rect: cards.viewport.screen,
            zoomed_style: area.style().clone(),
            started: true,
        };
        let widget = GraphNodeWidget {
            position: &mut rect.left_top(),
            graph: &mut self.graph,
            port_locations: &mut places,
            conn_locations: &mut ConnLocations::default(),
            node_rects: &mut NodeRects::default(),
            node_id,
            ongoing_drag: None,
            selected: false,
            pan: Vec2::ZERO,
        };
        // The widget's own backdrop has a fixed grey and hangs below its rows, so the callbacks paint the card.
        let opacity = area.opacity();
        area.set_opacity(0.0);
        let responses = widget.show(&pan_zoom, area, cards);
        area.set_opacity(opacity);

        let body = Some(Hit::Node(index));
        let port = |id: AnyParameterId| ports.iter().find(|(known, _)| *known == id).map(|&(_, hit)| hit);
        let press = responses.into_iter().find_map(|response| match response {
            NodeResponse::ConnectEventStarted(_, id) => Some(Press::Drag(port(id))),
            NodeResponse::MoveNode { .. } => Some(Press::Drag(body)),
            NodeResponse::SelectNode(_) => Some(Press::Click(body)),
            _ => None,
        });
        let hovered = pointer.and_then(|at| {
            let on_port =
                places.iter().find(|(_, centre)| (centre[0] - at).abs().max_elem() < PORT_REACH * scale);
            on_port.map_or(body.filter(|_| rect.contains(at)), |(&id, _)| port(id))
        });
        Report { hovered, press }
    }
}
