//! One frame of the canvas, from the back: grid, frames, wires, nodes.

use eframe::egui::{Align2, Color32, Mesh, Painter, Rect, Rounding, Stroke, Ui, vec2};

use super::Canvas;
use super::cards::{self, CARD_ZOOM, Cards, ROW_ZOOM};
use super::gesture::{Hit, Press};
use super::model::frame_rect;
use super::viewport::Viewport;
use super::widget::Widgets;
use super::wires::Curve;
use crate::editor::session::wiring::Carries;
use crate::editor::theme;
use crate::editor::workspace::Workspace;
use crate::graph::CommentFrame;
use crate::layout::columns::FRAME_TITLE_HEIGHT;

/// How many nodes round the pointer get widgets. The rest look the same, and cost far less.
const LIVE_NODES: usize = 16;
/// So few keep their titles and thumbnails further out.
const FEW_NODES: usize = 150;
/// How far a comment or an error may stick out of its node.
const OVERHANG: f32 = 120.0;

pub fn frame_title_rect(frame: &CommentFrame, viewport: Viewport) -> Rect {
    let rect = viewport.rect_to_screen(frame_rect(frame));
    rect.with_max_y(
        rect.top() + ((FRAME_TITLE_HEIGHT as f32 - 4.0) * viewport.zoom).max(15.0).min(rect.height()),
    )
}

fn paint_grid(painter: &Painter, viewport: Viewport) {
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(viewport.screen, theme::CANVAS);
    let step = 20.0 * 5.0_f32.powf((14.0 / (20.0 * viewport.zoom)).log(5.0).ceil().max(0.0));
    let first = (viewport.visible().min / step).ceil();
    for axis in 0..2 {
        for line in 0..=(viewport.visible().size()[axis] / step) as u16 {
            let number = first[axis] + f32::from(line);
            let mut rect = viewport.screen;
            rect.min[axis] = viewport.to_screen([number * step; 2].into())[axis].round();
            rect.max[axis] = rect.min[axis] + 1.0;
            mesh.add_colored_rect(
                rect,
                theme::GRID.gamma_multiply(if number % 5.0 == 0.0 { 1.0 } else { 0.45 }),
            );
        }
    }
    painter.add(mesh);
}

fn paint_frame(painter: &Painter, viewport: Viewport, frame: &CommentFrame, is_selected: bool) {
    let (rect, zoom) = (viewport.rect_to_screen(frame_rect(frame)), viewport.zoom);
    if !rect.intersects(viewport.screen) {
        return;
    }
    let color = frame.color.map_or(theme::FRAME, |srgb| theme::from_srgb(&srgb));
    let outline = if is_selected {
        Stroke::new(1.6_f32, theme::ACCENT)
    } else {
        Stroke::new(1.0_f32, color.gamma_multiply(0.3))
    };
    let (corner, title) = (8.0 * zoom, frame_title_rect(frame, viewport));
    painter.rect(rect, corner, color.gamma_multiply(0.07), outline);
    painter.rect_filled(
        title,
        Rounding { nw: corner, ne: corner, ..Rounding::ZERO },
        color.gamma_multiply(0.2),
    );
    let inside = title.shrink2(vec2(14.0 * zoom, 0.0));
    theme::line(
        painter,
        inside,
        Align2::LEFT_CENTER,
        &frame.title,
        (16.0 * zoom).max(11.0),
        theme::TEXT_STRONG,
    );
    if zoom >= ROW_ZOOM {
        let job = theme::prose(&frame.text, 12.0 * zoom, theme::TEXT_DIM, inside.width());
        painter.galley(
            inside.left_bottom() + vec2(0.0, 5.0 * zoom),
            painter.layout_job(job),
            theme::TEXT_DIM,
        );
        for reach in [7.0 * zoom, 12.0 * zoom] {
            let grip = rect.max - vec2(3.0, 3.0);
            painter.line_segment(
                [grip - vec2(reach, 0.0), grip - vec2(0.0, reach)],
                Stroke::new(1.0_f32, color.gamma_multiply(0.6)),
            );
        }
    }
}

/// Wider wires are thicker, so that width does not rest on colour alone.
pub fn wire_width(carries: Carries, zoom: f32) -> f32 {
    let numbers = if let Carries::Numbers(width) = carries { f32::from(width) } else { 3.0 };
    ((1.3 + 0.45 * numbers) * zoom.sqrt()).max(0.6)
}

impl Canvas {
    /// Draws everything, and gives what the node widgets reported.
    pub(super) fn paint(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Option<Press> {
        let (session, viewport) = (&workspace.session, self.viewport);
        paint_grid(ui.painter(), viewport);
        for (index, frame) in session.graph().frames.iter().enumerate() {
            paint_frame(ui.painter(), viewport, frame, session.selection.frames.contains(&index));
        }
        let is_selected = self.model.mark(&session.selection.nodes);
        self.paint_wires(ui.painter(), &is_selected);

        let in_view = viewport.visible().expand(OVERHANG);
        self.visible.clear();
        self.visible
            .extend((0..is_selected.len()).filter(|&item| self.model.items[item].rect.intersects(in_view)));
        self.visible.sort_by_key(|&item| is_selected[item]);
        let items = &self.model.items;
        if viewport.zoom < CARD_ZOOM * if self.visible.len() <= FEW_NODES { 0.65 } else { 1.0 } {
            let mut mesh = Mesh::default();
            mesh.reserve_vertices(8 * self.visible.len());
            mesh.reserve_triangles(4 * self.visible.len());
            self.visible
                .iter()
                .for_each(|&item| cards::add_box(&mut mesh, &items[item], viewport, is_selected[item]));
            ui.painter().add(mesh);
            return None;
        }
        let with_thumbnails =
            self.visible.iter().map(|&item| &items[item]).filter(|item| item.card.has_thumbnail);
        let shown_px =
            crate::layout::card::THUMBNAIL_SIDE * viewport.zoom.max(ROW_ZOOM) * ui.ctx().pixels_per_point();
        workspace.thumbnails.want(with_thumbnails.map(|item| item.id.as_str()), shown_px);

        let mut live: Vec<usize> =
            self.visible.iter().copied().filter(|&item| !items[item].is_reroute()).collect();
        live.sort_by_cached_key(|&item| items[item].rect.distance_sq_to_pos(self.attention).to_bits());
        live.truncate(if viewport.zoom < ROW_ZOOM || !ui.is_enabled() { 0 } else { LIVE_NODES });
        let solo = session.solo().and_then(|wire| self.model.find(&wire.node));
        let mut cards = Cards {
            model: std::mem::take(&mut self.model),
            viewport,
            document: session.document().clone(),
            scope: session.scope().map(str::to_owned),
            sheet: workspace.thumbnails.sheet().clone(),
            actions: Vec::new(),
        };
        let (mut area, mut press) = (Widgets::area(ui), None);
        for &item in &self.visible {
            match live.contains(&item) {
                true => press = self.widgets.show(&mut area, &mut cards, item).or(press),
                false => cards.paint(&mut area, item),
            }
            let highlight =
                (solo == Some(item)).then_some(theme::WARNING).or(is_selected[item].then_some(theme::ACCENT));
            cards.trim(area.painter(), item, highlight);
        }
        self.model = cards.model;
        workspace.actions.append(&mut cards.actions);
        press
    }

    fn paint_wires(&self, painter: &Painter, is_selected: &[bool]) {
        let (model, viewport) = (&self.model, self.viewport);
        let (lifted, screen) = (self.gesture.lifted_link(), viewport.screen.expand(4.0));
        let hot =
            self.gesture.splice_link().or(if let Hit::Wire(link) = self.hovered { Some(link) } else { None });
        let mut mesh = Mesh::default();
        for &link in model.links.iter().filter(|link| Some(**link) != lifted) {
            let curve = Curve::of(link, model, viewport);
            if !curve.bounds().intersects(screen) {
                continue;
            }
            let carries = model.socket(link.from).carries;
            let (color, extra) = match () {
                () if hot == Some(link) => (Color32::WHITE, 1.0),
                () if model.socket(link.to).has_error => (theme::ERROR, 0.0),
                () if is_selected[link.from.item] || is_selected[link.to.item] => (carries.color(), 0.6),
                () => (carries.color().gamma_multiply(0.7), 0.0),
            };
            curve.add_to(&mut mesh, wire_width(carries, viewport.zoom) + extra, color);
        }
        painter.add(mesh);
    }
}
