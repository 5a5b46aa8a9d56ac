//! The clock and the view switches below the preview.

use eframe::egui::{Align, Button, Id, Layout, Ui, vec2};

use crate::editor::panes::scene::choose_scene;
use crate::editor::widgets::Field;
use crate::editor::workspace::command::Command;
use crate::editor::workspace::{Clock, Workspace};
use crate::graph::FloaterShape;

/// The time slider shows one stretch of this length.
const SCRUB_SPAN_S: f64 = 60.0;

/// `ui` runs from right to left.
pub fn toolbar(ui: &mut Ui, workspace: &mut Workspace) {
    fn button(ui: &mut Ui, text: &str, command: Command, workspace: &mut Workspace) {
        let button = Button::new(text)
            .selected(command != Command::Play && workspace.is_on(command))
            .min_size(vec2(26.0, 0.0));
        let tip = format!("{}   {}", command.label(), command.shortcut(ui.ctx()));
        if ui.add_enabled(workspace.is_enabled(command), button).on_hover_text(tip.trim_end()).clicked() {
            workspace.run(command);
        }
    }
    fn field<'u>(ui: &'u mut Ui, name: &str, width: f32) -> Field<'u> {
        let rect = ui.allocate_space(vec2(width.max(0.0), 21.0)).1;
        Field { ui, id: Id::new(("toolbar", name)), rect, scale: 1.1, is_live: true }
    }
    ui.spacing_mut().item_spacing.x = 4.0;
    button(ui, "🏠", Command::ResetCamera, workspace);
    button(ui, "Wire", Command::Wireframe, workspace);
    button(ui, "Ortho", Command::Orthographic, workspace);
    sail_button(ui, workspace);
    choose_scene(field(ui, "scene", 68.0), "", workspace);
    field(ui, "speed", 76.0).slider("Speed", &mut workspace.clock.speed, 0.0..=4.0);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        button(ui, if workspace.clock.is_playing { "⏸" } else { "⏵" }, Command::Play, workspace);
        button(ui, "⏮", Command::Rewind, workspace);
        let clock = &mut workspace.clock;
        let start = ((clock.seconds / SCRUB_SPAN_S).ceil() - 1.0).max(0.0) * SCRUB_SPAN_S;
        let shown = Some((clock.seconds * 10.0).round() / 10.0);
        let width = ui.available_width() - 4.0;
        if let Some(&[seconds]) = field(ui, "time", width)
            .number("Time (s)", shown, "", Some([start, start + SCRUB_SPAN_S]))
            .as_deref()
        {
            (clock.seconds, clock.is_playing) = (seconds.clamp(0.0, Clock::MAX_SECONDS), false);
        }
    });
}

/// Takes the helm of the floater that is followed, or else of the most likely ship.
fn sail_button(ui: &mut Ui, workspace: &mut Workspace) {
    let (scene, sailing) = (&workspace.session.document().scene, &mut workspace.sailing);
    let floaters = scene.placed_floaters();
    let rank = |&index: &usize| {
        (floaters[index].shape.file().is_some(), floaters[index].shape == FloaterShape::Boat)
    };
    let ship =
        sailing.followed.or((0..floaters.len()).max_by_key(rank)).filter(|_| scene.name.has_floaters());
    let button = Button::new("⛵").selected(sailing.steered.is_some()).min_size(vec2(26.0, 0.0));
    if ui.add_enabled(ship.is_some(), button).on_hover_text("Sail with the arrow keys").clicked() {
        sailing.steer(ship.filter(|_| sailing.steered.is_none()));
    }
}
