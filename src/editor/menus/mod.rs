//! The menu bar, the nodes' own menu and the status bar.

pub mod gallery;

use eframe::egui::{Align, Align2, Button, Label, Layout, RichText, ScrollArea, Ui, menu, vec2};

use super::session::NodePlace;
use super::storage::paths;
use super::workspace::Workspace;
use super::workspace::command::{Action, Command, FileUse, Next};
use super::{theme, widgets};
use crate::export::Target;

/// True if it was clicked, which closes the menu.
fn entry(ui: &mut Ui, label: &str, shortcut: &str, is_enabled: bool, is_on: bool) -> bool {
    let response = ui.add_enabled(is_enabled, Button::new(format!("     {label}")).shortcut_text(shortcut));
    if is_on {
        let at = response.rect.left_center() + vec2(9.0, 0.0);
        ui.painter().text(at, Align2::CENTER_CENTER, "✔", theme::font(11.0), theme::ACCENT);
    }
    if response.clicked() {
        ui.close_menu();
    }
    response.clicked()
}

/// Commands, with a line between groups.
fn groups(ui: &mut Ui, workspace: &mut Workspace, groups: &[&[Command]]) {
    ui.set_min_width(240.0);
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in *group {
            let shortcut = command.shortcut(ui.ctx());
            if entry(ui, command.label(), &shortcut, workspace.is_enabled(command), workspace.is_on(command))
            {
                workspace.run(command);
            }
        }
    }
}

pub fn node_menu(ui: &mut Ui, workspace: &mut Workspace) {
    use Command::*;
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = 2.0;
    ui.visuals_mut().widgets.inactive.weak_bg_fill = eframe::egui::Color32::TRANSPARENT;
    ui.with_layout(eframe::egui::Layout::top_down_justified(Align::Min), |ui| {
        let subgraphs = [Collapse, Enter, SaveSubgraph];
        groups(
            ui,
            workspace,
            &[&[Solo, Rename, AddFrame, Layout], &subgraphs, &[Cut, Copy, Duplicate, Delete, Dissolve]],
        );
    });
}

pub fn menu_bar(ui: &mut Ui, workspace: &mut Workspace) {
    use Command::*;
    menu::bar(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.menu_button("File", |ui| {
            groups(ui, workspace, &[&[New, Open]]);
            ui.add_enabled_ui(!workspace.preferences.recent.is_empty(), |ui| {
                ui.menu_button("     Open Recent", |ui| recent_files(ui, workspace));
            });
            groups(ui, workspace, &[&[], &[Save, SaveAs], &[Quit]]);
        });
        ui.menu_button("Edit", |ui| {
            groups(
                ui,
                workspace,
                &[&[Undo, Redo], &[Cut, Copy, Paste, Duplicate], &[Delete, Dissolve], &[SelectAll]],
            );
        });
        ui.menu_button("Node", |ui| {
            groups(
                ui,
                workspace,
                &[&[AddNode, AddFrame], &[Rename, Solo, Layout], &[Collapse, Enter, Leave, SaveSubgraph]],
            );
        });
        ui.menu_button("View", |ui| {
            let (canvas, preview) =
                ([Thumbnails, AutoRange, WheelPans], [Play, Rewind, Wireframe, Orthographic, ResetCamera]);
            groups(ui, workspace, &[&[FrameAll, FrameSelection], &canvas, &preview, &[ResetPanels]]);
        });
        ui.menu_button("Presets", |ui| {
            groups(ui, workspace, &[&[Gallery], &[]]);
            for preset in gallery::presets() {
                if entry(ui, &preset.title, "", true, false) {
                    workspace.actions.push(Action::Leave(Next::Preset(preset.name)));
                }
            }
        });
        ui.menu_button("Export", |ui| {
            for &target in Target::ALL {
                if entry(ui, &format!("{}…", target.label()), "", true, false) {
                    workspace.actions.push(Action::Browse(FileUse::Export(target)));
                }
            }
            groups(ui, workspace, &[&[], &[ExportAgain, ExportOnSave]]);
        });
        ui.menu_button("Help", |ui| groups(ui, workspace, &[&[Help]]));
        let session = &workspace.session;
        let name = format!("{}{}", session.name(), if session.is_dirty() { "  •  unsaved" } else { "" });
        let room = ui.max_rect().shrink2(vec2(ui.cursor().left() + 20.0, 0.0));
        theme::line(ui.painter(), room, Align2::CENTER_CENTER, &name, 13.0, theme::TEXT_DIM);
    });
}

fn recent_files(ui: &mut Ui, workspace: &mut Workspace) {
    const MOST_LISTED: usize = 12;
    ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
    for recent in workspace.preferences.recent.iter().take(MOST_LISTED) {
        let (name, folder) = (recent.path.file_name().unwrap_or_default(), paths::folder_of(&recent.path));
        if entry(ui, &name.to_string_lossy(), &folder.to_string_lossy(), true, false) {
            workspace.actions.push(Action::Leave(Next::Open(recent.path.clone())));
        }
    }
}

pub fn status_bar(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal(|ui| {
        ui.visuals_mut().button_frame = false;
        error_list(ui, workspace);
        ui.separator();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let count = workspace.session.graph().nodes.len();
            widgets::hint(ui, &format!("{count} node{}", if count == 1 { "" } else { "s" }));
            let (text, color) = match &workspace.notice {
                Some(notice) => {
                    (notice.text.as_str(), if notice.is_failure { theme::WARNING } else { theme::TEXT })
                }
                None => (
                    "Space adds a node  ·  the wheel zooms  ·  a right drag pans  ·  F1 lists the rest",
                    theme::TEXT_DIM,
                ),
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::prose(text, 13.0, color, f32::INFINITY)).truncate())
            });
        });
    });
}

fn error_list(ui: &mut Ui, workspace: &mut Workspace) {
    const MOST_LISTED: usize = 200;
    let errors = workspace.compiler.errors();
    let summary = match errors.len() {
        0 => return widgets::hint(ui, "No errors"),
        1 => "⚠ 1 error".to_owned(),
        count => format!("⚠ {count} errors"),
    };
    let list = |ui: &mut Ui| {
        for error in errors.iter().take(MOST_LISTED) {
            let text = error.to_string();
            let text =
                text.strip_prefix(&format!("{}: ", workspace.session.document().name)).unwrap_or(&text);
            if let (true, Some(id)) = (
                ui.selectable_label(false, theme::prose(text, 13.0, theme::TEXT, 540.0)).clicked(),
                &error.node,
            ) {
                workspace
                    .actions
                    .push(Action::Reveal(NodePlace { scope: error.subgraph.clone(), id: id.clone() }));
                ui.memory_mut(|memory| memory.close_popup());
            }
        }
    };
    let opener = ui.button(RichText::new(summary).color(theme::ERROR));
    widgets::popup(&opener, 560.0, |ui| ScrollArea::vertical().max_height(300.0).show(ui, list));
}
