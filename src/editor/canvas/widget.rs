//! The nodes near the pointer, as `egui_node_graph2` widgets: it lays out their rows, calls back for each
//! field, and reports presses on ports and bodies. Its graph is only a view of ours, filled in as needed.
//!
//! `draw_graph_editor` is not used, since it lays out every node, seen or not, and puts wires over them.

use std::borrow::Cow;

use eframe::egui::{Color32, Id, TextStyle, Ui, UiBuilder, Vec2, vec2};
use egui_node_graph2::{
    AnyParameterId, ConnLocations, DataTypeTrait, GraphNodeWidget, InputParamKind, NodeDataTrait, NodeId,
    NodeRects, NodeResponse, PanZoom, PortLocations, UserResponseTrait, WidgetValueTrait,
};
use rustc_hash::FxHashMap;

use super::cards::Cards;
use super::gesture::Press;
use super::model::{Item, PortRef, Side};
use crate::editor::session::wiring::Carries;
use crate::editor::theme;
use crate::layout::card::ROW_HEIGHT;

/// The room that the widget adds around what we give it, at a zoom of 1.
const MARGIN: Vec2 = vec2(15.0, 5.0);
const CLOSE_BUTTON_WIDTH: f32 = 8.0;
/// The widget pads an input's row to this many points, whatever the zoom.
const LEAST_ROW_HEIGHT: f32 = 15.0;

type Graph = egui_node_graph2::Graph<ItemIndex, Carries, InputIndex>;
type Responses = Vec<NodeResponse<NoResponse, ItemIndex>>;

pub struct ItemIndex(usize);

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

impl WidgetValueTrait for InputIndex {
    type Response = NoResponse;
    type UserState = Cards;
    type NodeData = ItemIndex;

    fn value_widget(
        &mut self,
        _: &str,
        _: NodeId,
        ui: &mut Ui,
        cards: &mut Cards,
        item: &ItemIndex,
    ) -> Vec<NoResponse> {
        let height = ROW_HEIGHT * cards.viewport.zoom;
        ui.add_space(height);
        ui.add_space((height - LEAST_ROW_HEIGHT).min(0.0));
        ui.set_opacity(1.0);
        cards.input(ui, item.0, self.0, true);
        Vec::new()
    }
}

impl NodeDataTrait for ItemIndex {
    type Response = NoResponse;
    type UserState = Cards;
    type DataType = Carries;
    type ValueType = InputIndex;

    fn top_bar_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards) -> Responses {
        let card = cards.model.items[self.0].card;
        let room = vec2(card.size[0] - CLOSE_BUTTON_WIDTH, card.inputs_top) - 2.0 * MARGIN;
        ui.allocate_space(room * cards.viewport.zoom);
        ui.set_opacity(1.0);
        cards.head(ui, self.0, true);
        Vec::new()
    }

    fn output_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards, name: &str) -> Responses {
        let outputs = &cards.model.items[self.0].node_type.outputs;
        let output = outputs.iter().position(|output| output.name == name).unwrap_or(0);
        ui.add_space(ROW_HEIGHT * cards.viewport.zoom);
        ui.set_opacity(1.0);
        cards.output(ui, self.0, output);
        Vec::new()
    }

    fn bottom_ui(&self, ui: &mut Ui, _: NodeId, _: &Graph, cards: &mut Cards) -> Responses {
        let bottom = cards.viewport.rect_to_screen(cards.model.items[self.0].rect).bottom();
        ui.add_space((bottom - MARGIN.y * cards.viewport.zoom - ui.min_rect().bottom()).max(0.0));
        Vec::new()
    }

    fn can_delete(&self, _: NodeId, _: &Graph, _: &mut Cards) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Widgets {
    graph: Graph,
    by_item: FxHashMap<usize, NodeId>,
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

    fn add(graph: &mut Graph, index: usize, item: &Item) -> NodeId {
        graph.add_node(String::new(), ItemIndex(index), |graph, id| {
            for (i, port) in item.node_type.inputs.iter().enumerate() {
                let kind = if port.wirable {
                    InputParamKind::ConnectionOrConstant
                } else {
                    InputParamKind::ConstantOnly
                };
                graph.add_input_param(
                    id,
                    port.name.to_string(),
                    item.inputs[i].carries,
                    InputIndex(i),
                    kind,
                    true,
                );
            }
            for (port, socket) in item.node_type.outputs.iter().zip(&item.outputs) {
                graph.add_output_param(id, port.name.to_string(), socket.carries);
            }
        })
    }

    pub fn show(&mut self, area: &mut Ui, cards: &mut Cards, index: usize) -> Option<Press> {
        let item = &cards.model.items[index];
        let node_id = *self.by_item.entry(index).or_insert_with(|| Self::add(&mut self.graph, index, item));
        let pan_zoom = PanZoom {
            pan: Vec2::ZERO,
            zoom: cards.viewport.zoom,
            clip_rect: cards.viewport.screen,
            zoomed_style: area.style().clone(),
            started: true,
        };
        let widget = GraphNodeWidget {
            position: &mut cards.viewport.rect_to_screen(item.rect).min,
            graph: &mut self.graph,
            port_locations: &mut PortLocations::default(),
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
        let node = &self.graph[node_id];
        responses.into_iter().find_map(|response| match response {
            NodeResponse::ConnectEventStarted(_, port) => {
                let (side, place) = match port {
                    AnyParameterId::Input(id) => {
                        (Side::Input, node.input_ids().position(|other| other == id))
                    }
                    AnyParameterId::Output(id) => {
                        (Side::Output, node.output_ids().position(|other| other == id))
                    }
                };
                Some(Press::DragPort(PortRef { item: index, side, index: place? }))
            }
            NodeResponse::MoveNode { .. } => Some(Press::Drag),
            NodeResponse::SelectNode(_) => Some(Press::Click),
            _ => None,
        })
    }
}
