//! The same graph in `egui_node_graph2`'s own editor, with a label and a number for each input.

use std::borrow::Cow;
use std::collections::HashMap;

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{CentralPanel, Color32, Context, DragValue, Pos2, RawInput, Rect, Ui, Vec2};
use egui_node_graph2::*;
use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plain;

#[derive(Default)]
pub struct Number(f32);

type PlainGraph = Graph<Plain, Plain, Number>;

impl UserResponseTrait for Plain {}

impl DataTypeTrait<()> for Plain {
    fn data_type_color(&self, _: &mut ()) -> Color32 {
        Color32::GRAY
    }

    fn name(&self) -> Cow<'_, str> {
        "number".into()
    }
}

impl WidgetValueTrait for Number {
    type Response = Plain;
    type UserState = ();
    type NodeData = Plain;

    fn value_widget(&mut self, name: &str, _: NodeId, ui: &mut Ui, _: &mut (), _: &Plain) -> Vec<Plain> {
        ui.horizontal(|ui| ui.label(name) | ui.add(DragValue::new(&mut self.0)));
        Vec::new()
    }
}

impl NodeDataTrait for Plain {
    type Response = Plain;
    type UserState = ();
    type DataType = Plain;
    type ValueType = Number;

    fn bottom_ui(
        &self,
        _: &mut Ui,
        _: NodeId,
        _: &PlainGraph,
        _: &mut (),
    ) -> Vec<NodeResponse<Plain, Plain>> {
        Vec::new()
    }
}

impl NodeTemplateTrait for Plain {
    type NodeData = Plain;
    type DataType = Plain;
    type ValueType = Number;
    type UserState = ();
    type CategoryType = ();

    fn node_finder_label(&self, _: &mut ()) -> Cow<'_, str> {
        "node".into()
    }

    fn node_graph_label(&self, _: &mut ()) -> String {
        "node".into()
    }

    fn user_data(&self, _: &mut ()) -> Plain {
        Plain
    }

    fn build_node(&self, _: &mut PlainGraph, _: &mut (), _: NodeId) {}
}

impl NodeTemplateIter for Plain {
    type Item = Plain;

    fn all_kinds(&self) -> Vec<Plain> {
        vec![Plain]
    }
}

pub struct Stock {
    pub ctx: Context,
    pub zoom: f32,
    state: GraphEditorState<Plain, Plain, Number, Plain, ()>,
}

impl Stock {
    pub fn new(nodes: &Json) -> Self {
        let mut state = GraphEditorState::default();
        let (mut outputs, mut wires) = (HashMap::new(), Vec::new());
        for (id, node) in nodes.as_object().unwrap() {
            let added = state.graph.add_node(node["type"].as_str().unwrap().into(), Plain, |_, _| {});
            for (port, input) in node["inputs"].as_object().unwrap() {
                let kind = InputParamKind::ConnectionOrConstant;
                let port = state.graph.add_input_param(added, port.clone(), Plain, Number(0.5), kind, true);
                wires.extend(input.as_str().map(|source| (source, port)));
            }
            outputs.insert(id.as_str(), state.graph.add_output_param(added, "value".into(), Plain));
            state
                .node_positions
                .insert(added, [0, 1].map(|axis| node["at"][axis].as_f64().unwrap() as f32).into());
            state.node_order.push(added);
        }
        wires.into_iter().for_each(|(source, input)| state.graph.add_connection(outputs[source], input, 0));
        Self { ctx: Context::default(), zoom: 1.0, state }
    }

    pub fn frame(&mut self, size: Vec2) -> Vec<ClippedShape> {
        let input =
            RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)), ..RawInput::default() };
        let mut draw = |ui: &mut Ui| {
            self.state.zoom(ui, self.zoom / self.state.pan_zoom.zoom);
            drop(self.state.draw_graph_editor(ui, Plain, &mut (), Vec::new()));
        };
        self.ctx.run(input, |ctx| drop(CentralPanel::default().show(ctx, &mut draw))).shapes
    }
}
