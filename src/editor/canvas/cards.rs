//! Drawing nodes. The further out the view, the less of each is drawn.

use std::sync::Arc;

use eframe::egui::epaint::RectShape;

use eframe::egui::{Align2, Color32, Id, Mesh, Painter, Rect, Rounding, Stroke, Ui, Vec2, pos2, vec2};

use super::model::{Item, Model, PortRef, Side};
use super::viewport::Viewport;
use crate::editor::background::thumbnails::Sheet;
use crate::editor::session::NodePlace;
use crate::editor::theme;
use crate::editor::widgets::{self, Field};
use crate::editor::workspace::command::Action;
use crate::graph::kind::is_named;
use crate::graph::{Document, Node, without_number};
use crate::layout::card::{self, HEADER_HEIGHT, PADDING, ROW_HEIGHT, THUMBNAIL_SIDE};

/// Below this zoom, a node is a plain box.
pub const CARD_ZOOM: f32 = 0.27;
/// Below this zoom, a node's rows are left out.
pub const ROW_ZOOM: f32 = 0.48;
const DETAIL_ZOOM: f32 = 0.85;
const INSET: f32 = 9.0;
const CORNER: f32 = 5.0;

/// All that drawing reads and asks for. It borrows nothing, because the node widget's state cannot.
pub struct Cards {
    pub model: Model,
    pub viewport: Viewport,
    pub document: Arc<Document>,
    pub scope: Option<String>,
    pub sheet: Arc<Sheet>,
    pub actions: Vec<Action>,
}

pub fn header_rect(item: &Item, viewport: Viewport) -> Rect {
    let rect = viewport.rect_to_screen(item.rect);
    let least = if viewport.zoom < ROW_ZOOM { 13.0 } else { 0.0 };
    rect.with_max_y(rect.top() + (HEADER_HEIGHT * viewport.zoom).max(least).round())
}

fn header_color(item: &Item) -> Color32 {
    theme::category(item.node_type.category)
}

/// Adds a node's box to a mesh of many.
pub fn add_box(mesh: &mut Mesh, item: &Item, viewport: Viewport, is_selected: bool) {
    let rect = viewport.rect_to_screen(item.rect).expand(0.5);
    if is_selected || !item.errors.is_empty() {
        mesh.add_colored_rect(rect.expand(1.5), if is_selected { theme::ACCENT } else { theme::ERROR });
    }
    mesh.add_colored_rect(rect, theme::BUTTON);
    mesh.add_colored_rect(
        rect.with_max_y(rect.top() + (rect.height() * 0.3).clamp(1.0, 8.0)),
        header_color(item),
    );
}

impl Cards {
    fn node(&self, index: usize) -> Option<&Node> {
        self.document.graph_in(self.scope.as_deref()).nodes.get(&self.model.items[index].id)
    }

    fn place(&self, index: usize) -> NodePlace {
        NodePlace { scope: self.scope.clone(), id: self.model.items[index].id.clone() }
    }

    fn field<'u>(
        &self,
        ui: &'u mut Ui,
        index: usize,
        name: (&str, &str),
        middle_y: f32,
        is_live: bool,
    ) -> Field<'u> {
        let (item, zoom) = (&self.model.items[index], self.viewport.zoom);
        let card = self.viewport.rect_to_screen(item.rect);
        let size = vec2(card.width() - 2.0 * INSET * zoom, (ROW_HEIGHT - 3.0) * zoom).round();
        let corner = pos2(card.left() + INSET * zoom, middle_y - size.y / 2.0).round();
        Field {
            ui,
            id: Id::new((&item.id, name)),
            rect: Rect::from_min_size(corner, size),
            scale: zoom,
            is_live,
        }
    }

    /// Whether a node is drawn with its inputs and outputs.
    pub fn has_rows(&self, index: usize) -> bool {
        self.viewport.zoom >= ROW_ZOOM && !self.model.items[index].is_reroute()
    }

    /// Where on the screen a height on a card is.
    fn screen_y(&self, index: usize, card_y: f32) -> f32 {
        self.viewport.rect_to_screen(self.model.items[index].rect).top() + card_y * self.viewport.zoom
    }

    /// A whole node whose fields do not answer the pointer.
    pub fn paint(&mut self, ui: &mut Ui, index: usize) {
        self.head(ui, index, false);
        let Item { card, node_type, .. } = &self.model.items[index];
        let (card, inputs, outputs) = (*card, node_type.inputs.len(), node_type.outputs.len());
        let is_a_value = matches!(&node_type.inputs[..], [only] if !only.wirable);
        if self.has_rows(index) || is_a_value {
            (0..inputs).for_each(|port| {
                self.input(ui, index, port, self.screen_y(index, card.input_y(port)), false)
            });
        }
        if self.has_rows(index) {
            (0..outputs)
                .for_each(|port| self.output(ui, index, port, self.screen_y(index, card.output_y(port))));
        }
    }

    /// The body, header, settings and thumbnail.
    pub fn head(&mut self, ui: &mut Ui, index: usize, is_live: bool) {
        let (item, zoom, painter) = (&self.model.items[index], self.viewport.zoom, ui.painter());
        let rect = self.viewport.rect_to_screen(item.rect);
        if item.is_reroute() {
            painter.rect_filled(rect.shrink2(vec2(0.0, 4.0 * zoom)), 6.0 * zoom, theme::BUTTON_HOVERED);
            return;
        }
        let corner = if zoom < ROW_ZOOM { 0.0 } else { CORNER * zoom };
        if zoom >= DETAIL_ZOOM {
            let shadow = RectShape::filled(
                rect.translate(Vec2::Y * 3.0 * zoom),
                corner,
                Color32::from_black_alpha(90),
            );
            painter.add(shadow.with_blur_width(10.0 * zoom));
        }
        painter.rect_filled(rect, corner, theme::CARD);
        let header = header_rect(item, self.viewport);
        painter.rect_filled(
            header,
            Rounding { nw: corner, ne: corner, ..Rounding::ZERO },
            header_color(item),
        );
        paint_title(painter, item, header.shrink2(vec2(INSET * zoom, 0.0)), zoom);
        self.paint_thumbnail(painter, item, rect);

        let Some(node) = self.node(index).filter(|_| zoom >= ROW_ZOOM) else { return };
        let mut edits = Vec::new();
        for (row, setting) in card::main_settings(&item.node_type).enumerate() {
            let middle_y = self.screen_y(index, HEADER_HEIGHT + PADDING + (row as f32 + 0.5) * ROW_HEIGHT);
            let mut field = self.field(ui, index, ("setting", setting.name), middle_y, is_live);
            let edit = field.setting(setting.name, node, setting);
            edits.extend(edit.map(|edit| Action::Setting(self.place(index), setting.name, edit)));
        }
        self.actions.append(&mut edits);
    }

    fn paint_thumbnail(&self, painter: &Painter, item: &Item, card: Rect) {
        let zoom = self.viewport.zoom;
        if !item.card.has_thumbnail {
            return;
        }
        let corner = (card.left_bottom() + vec2(INSET, -PADDING - 2.0) * zoom).round();
        let rect = Align2::LEFT_BOTTOM.anchor_size(corner, Vec2::splat((THUMBNAIL_SIDE * zoom).round()));
        if zoom >= DETAIL_ZOOM && self.sheet.gpu_only.contains(&item.id) {
            theme::line(painter, rect, Align2::LEFT_CENTER, "Solo to see", 10.0 * zoom, theme::TEXT_DIM);
        }
        let Some(tile) = self.sheet.tiles.get(&item.id) else { return };
        // With no rows to show, the picture has the whole body.
        let body = card.with_min_y(header_rect(item, self.viewport).bottom()).shrink(3.0);
        let filling = Rect::from_center_size(body.center(), Vec2::splat(body.size().min_elem()));
        let rect = if zoom < ROW_ZOOM { filling } else { rect };
        let shape = RectShape::filled(rect, if zoom < ROW_ZOOM { 0.0 } else { 3.0 * zoom }, Color32::WHITE);
        painter.add(RectShape { fill_texture_id: self.sheet.texture, uv: tile.uv, ..shape });
        if let Some([low, high]) = tile.range.filter(|_| zoom >= DETAIL_ZOOM && item.outputs.len() <= 2) {
            let beside = Rect::from_x_y_ranges(rect.right() + 5.0 * zoom..=card.right(), rect.y_range());
            let [low, high] = [low, high].map(|end| widgets::short(end.into(), 4));
            let range = if low == high { low } else { format!("{low} to {high}") };
            theme::line(painter, beside, Align2::LEFT_BOTTOM, &range, 10.0 * zoom, theme::TEXT_DIM);
        }
    }

    pub fn input(&mut self, ui: &mut Ui, index: usize, input: usize, middle_y: f32, is_live: bool) {
        let (item, Some(node)) = (&self.model.items[index], self.node(index)) else { return };
        let port = &item.node_type.inputs[input];
        let label = if port.name == "value" && !port.wirable { "" } else { &port.name };
        let mut field = self.field(ui, index, ("input", &port.name), middle_y, is_live);
        if self.viewport.zoom < ROW_ZOOM {
            let card = self.viewport.rect_to_screen(item.rect);
            field.rect = card.with_min_y(header_rect(item, self.viewport).bottom()).shrink(2.0);
            field.scale = 0.75;
        }
        if let Some(numbers) = field.input(label, node, &item.node_type, port) {
            self.actions.push(Action::Numbers(self.place(index), port.name.to_string(), numbers));
        }
    }

    pub fn output(&self, ui: &mut Ui, index: usize, output: usize, middle_y: f32) {
        let item = &self.model.items[index];
        let color = if item.outputs[output].is_wired { theme::TEXT } else { theme::TEXT_DIM };
        let field = self.field(ui, index, ("", ""), middle_y, false);
        field.text(Align2::RIGHT_CENTER, &item.node_type.outputs[output].name, color);
    }

    /// What lies over and around a node: its outline, ports, comment and errors.
    pub fn trim(&self, painter: &Painter, index: usize, highlight: Option<Color32>) {
        let (item, zoom) = (&self.model.items[index], self.viewport.zoom);
        let rect = self.viewport.rect_to_screen(item.rect);
        match highlight.or((!item.errors.is_empty()).then_some(theme::ERROR)) {
            Some(color) => drop(painter.rect_stroke(rect, CORNER * zoom, Stroke::new(1.6_f32, color))),
            None if zoom < ROW_ZOOM || item.is_reroute() => {}
            None => drop(painter.rect_stroke(rect, CORNER * zoom, Stroke::new(1.0_f32, theme::OUTLINE))),
        }
        self.model.ports(index).for_each(|port| paint_port(painter, &self.model, self.viewport, port, 1.0));
        if zoom < ROW_ZOOM {
            return;
        }
        let paragraph =
            |text, color, width| theme::paragraph(painter, theme::prose(text, 11.5 * zoom, color, width), 16);
        if let Some(node) = self.node(index).filter(|node| !node.comment.is_empty()) {
            let galley = paragraph(&node.comment, theme::TEXT_DIM, rect.width().max(140.0 * zoom));
            painter.galley(
                rect.left_top() - vec2(-zoom, galley.size().y + 3.0 * zoom),
                galley,
                theme::TEXT_DIM,
            );
        }
        if !item.errors.is_empty() {
            let margin = Vec2::splat(6.0 * zoom);
            let galley =
                paragraph(&item.errors, theme::TEXT, (rect.width() - 2.0 * margin.x).max(200.0 * zoom));
            let corner = rect.left_bottom() + Vec2::Y * 5.0 * zoom;
            painter.rect_filled(
                Rect::from_min_size(corner, galley.size() + 2.0 * margin),
                CORNER * zoom,
                theme::ERROR_FILL,
            );
            painter.galley(corner + margin, galley, theme::TEXT);
        }
    }
}

/// The type, with the id beside it if the user chose one. A parameter goes by its id alone.
fn paint_title(painter: &Painter, item: &Item, rect: Rect, zoom: f32) {
    let title = if is_named(&item.node_type.name) { item.id.as_str() } else { &item.node_type.title };
    let width =
        theme::line(painter, rect, Align2::LEFT_CENTER, title, (13.0 * zoom).max(9.0), theme::TEXT_STRONG);
    let stem = without_number(&item.id);
    if zoom >= 0.6
        && !is_named(&item.node_type.name)
        && stem != item.node_type.name
        && stem != without_number(title)
    {
        let rest = rect.with_min_x(rect.left() + width + 6.0 * zoom);
        theme::line(
            painter,
            rest,
            Align2::RIGHT_CENTER,
            &item.id,
            10.5 * zoom,
            Color32::from_white_alpha(110),
        );
    }
}

/// A disc with the width in it: filled if wired, and a ring if not.
pub fn paint_port(painter: &Painter, model: &Model, viewport: Viewport, port: PortRef, enlarged: f32) {
    let (socket, zoom) = (model.socket(port), viewport.zoom);
    let color = if socket.has_error { theme::ERROR } else { socket.carries.color() };
    let (centre, radius) = (viewport.to_screen(model.position(port)), 5.6 * zoom * enlarged);
    painter.circle_filled(centre, radius, color);
    if !socket.is_wired && zoom >= ROW_ZOOM {
        painter.circle_filled(centre, radius - 1.3 * zoom, theme::FIELD);
    }
    let is_repeat = port.side == Side::Input && model.items[port.item].is_reroute();
    if zoom >= DETAIL_ZOOM && !is_repeat {
        let ink = if socket.is_wired { theme::OUTLINE } else { color };
        painter.text(
            centre,
            Align2::CENTER_CENTER,
            socket.carries.names().0,
            theme::font(8.5 * zoom * enlarged),
            ink,
        );
    }
}
