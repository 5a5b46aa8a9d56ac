//! What hovering shows: a port's numbers, and a node's help.

use eframe::egui::{Grid, Id, Painter, RichText, Ui, show_tooltip_at_pointer};

use super::Canvas;
use super::cards::{self, CARD_ZOOM};
use super::model::{Hit, PortRef, Side};
use crate::editor::background::thumbnails::{Probe, Reading};
use crate::editor::workspace::Workspace;
use crate::editor::{theme, widgets};

const HELP_DELAY_S: f32 = 0.6;

pub fn show(painter: &Painter, contents: impl FnOnce(&mut Ui)) {
    show_tooltip_at_pointer(painter.ctx(), painter.layer_id(), Id::new("canvas tip"), |ui| {
        ui.set_max_width(300.0);
        contents(ui);
    });
}

fn reading_table(ui: &mut Ui, reading: &Reading) {
    let rows = [("value", &reading.value), ("minimum", &reading.min), ("maximum", &reading.max)];
    Grid::new("reading").spacing([14.0, 0.0]).min_row_height(16.0).show(ui, |ui| {
        for (name, numbers) in &rows[..if reading.min == reading.max { 1 } else { 3 }] {
            widgets::hint(ui, name);
            numbers.iter().for_each(|&number| drop(ui.monospace(widgets::short(number.into(), 7))));
            ui.end_row();
        }
    });
}

impl Canvas {
    pub(super) fn show_tips(&self, painter: &Painter, workspace: &mut Workspace) {
        match (self.hovered, self.last_pointer) {
            (Hit::Port(port), _) => self.show_port(painter, port, workspace),
            (Hit::Node(item), Some(at)) => {
                let item = &self.model.items[item];
                if self.viewport.zoom >= CARD_ZOOM && !cards::header_rect(item, self.viewport).contains(at) {
                    return;
                }
                let still_s = |input: &eframe::egui::InputState| {
                    input.pointer.time_since_last_movement().min(input.pointer.time_since_last_click())
                };
                match HELP_DELAY_S - painter.ctx().input(still_s) {
                    wait_s if wait_s > 0.0 => painter.ctx().request_repaint_after_secs(wait_s),
                    _ => show(painter, |ui| {
                        ui.strong(format!("{}  ·  {}", item.node_type.title, item.id));
                        widgets::prose(ui, &item.node_type.doc, theme::TEXT);
                    }),
                }
            }
            _ => {}
        }
    }

    fn show_port(&self, painter: &Painter, port: PortRef, workspace: &mut Workspace) {
        cards::paint_port(painter, &self.model, self.viewport, port, 1.35);
        let node = self.model.items[port.item].id.clone();
        let reading =
            workspace.thumbnails.read(Probe { node, is_input: port.side == Side::Input, index: port.index });
        let ((name, doc), carries) = (self.model.describe(port), self.model.socket(port).carries);
        show(painter, |ui| {
            ui.horizontal(|ui| {
                ui.strong(name);
                ui.label(RichText::new(carries.names().1).color(carries.color()));
            });
            if !doc.is_empty() {
                widgets::hint(ui, doc);
            }
            reading.into_iter().for_each(|reading| reading_table(ui, reading));
        });
    }
}
