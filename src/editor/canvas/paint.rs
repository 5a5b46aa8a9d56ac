//! One frame of the canvas, from the back: grid, frames, wires, nodes.

use std::cmp::Reverse;

use eframe::egui::{Color32, Mesh, Painter, Pos2, Rect, Ui};

use super::Canvas;
use super::cards::{self, CARD_ZOOM, Cards, ROW_ZOOM};
use super::frames::paint_frame;
use super::model::Hit;
use super::viewport::Viewport;
use super::widget::{Report, Widgets};
use super::wires::{Curve, wire_width};
use crate::editor::theme;
use crate::editor::workspace::Workspace;
use crate::layout::card::{ROW_HEIGHT, THUMBNAIL_SIDE};

/// How many nodes round the pointer get widgets. The rest look the same, and cost far less.
const LIVE_NODES: usize = 16;
/// So few keep their titles and thumbnails further out.
const FEW_NODES: usize = 150;
/// How far a comment or an error may stick out of its node.
const OVERHANG: f32 = 120.0;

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

impl Canvas {
    /// Draws everything, and gives what the node widgets reported.
    pub(super) fn paint(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Report {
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
        let are_boxes = viewport.zoom < CARD_ZOOM * if self.visible.len() <= FEW_NODES { 0.65 } else { 1.0 };
        if are_boxes {
            let mut mesh = Mesh::default();
            mesh.reserve_vertices(8 * self.visible.len());
            mesh.reserve_triangles(4 * self.visible.len());
            self.visible
                .iter()
                .for_each(|&item| cards::add_box(&mut mesh, &items[item], viewport, is_selected[item]));
            ui.painter().add(mesh);
        } else {
            let with_thumbnails =
                self.visible.iter().map(|&item| &items[item]).filter(|item| item.card.has_thumbnail);
            let shown_px = THUMBNAIL_SIDE * viewport.zoom.max(ROW_ZOOM) * ui.ctx().pixels_per_point();
            workspace.thumbnails.want(with_thumbnails.map(|item| item.id.as_str()), shown_px);
        }

        let pointer = self.last_pointer.filter(|_| self.is_hovered);
        let live = if ui.is_enabled() { self.live_items(pointer) } else { Vec::new() };
        let solo = session.solo().and_then(|wire| self.model.find(&wire.node));
        let mut cards = Cards {
            model: std::mem::take(&mut self.model),
            viewport,
            document: session.document().clone(),
            scope: session.scope().map(str::to_owned),
            sheet: workspace.thumbnails.sheet().clone(),
            actions: Vec::new(),
        };
        let (mut area, mut report) = (Widgets::area(ui), Report::default());
        for &item in if are_boxes { &live } else { &self.visible } {
            let is_live = live.contains(&item);
            if is_live {
                report = self.widgets.show(&mut area, &mut cards, item, pointer).over(report);
            }
            if are_boxes {
                continue;
            }
            if !(is_live && cards.has_rows(item)) {
                cards.paint(&mut area, item);
            }
            let highlight =
                (solo == Some(item)).then_some(theme::WARNING).or(is_selected[item].then_some(theme::ACCENT));
            cards.trim(area.painter(), item, highlight);
        }
        self.model = cards.model;
        workspace.actions.append(&mut cards.actions);
        report
    }

    /// The nodes that are nearest to the pointer or to the field in use, from the back.
    fn live_items(&self, pointer: Option<Pos2>) -> Vec<usize> {
        let points = [self.attention, pointer.map_or(self.attention, |at| self.viewport.to_canvas(at))];
        // With no fields to reach, only the nodes that a press could be on need widgets.
        let reach = if self.viewport.zoom < ROW_ZOOM { ROW_HEIGHT } else { f32::INFINITY };
        let (items, near) = (&self.model.items, Rect::from_points(&points).expand(reach));
        let rank = |(depth, &item): (usize, &usize)| {
            let [a, b] = points.map(|point| items[item].rect.distance_sq_to_pos(point));
            (a.min(b).to_bits(), Reverse(depth))
        };
        let candidates =
            self.visible.iter().enumerate().filter(|&(_, &item)| near.intersects(items[item].rect));
        let mut nearest: Vec<_> = candidates.map(rank).collect();
        nearest.sort_unstable();
        nearest.truncate(LIVE_NODES);
        nearest.sort_by_key(|&(_, Reverse(depth))| depth);
        nearest.into_iter().map(|(_, Reverse(depth))| self.visible[depth]).collect()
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
