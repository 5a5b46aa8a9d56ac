//! Questions and messages, one at a time.

use std::path::{Path, PathBuf};

use eframe::egui::os::OperatingSystem;
use eframe::egui::{
    Align, Align2, Area, Button, Color32, Context, Frame, Grid, Id, Key, Layout, Order, ScrollArea, Ui, Vec2,
};
use egui_file_dialog::{DialogState, FileDialog};

use super::Editor;
use crate::editor::storage::recovery::Orphan;
use crate::editor::workspace::command::{Action, FileUse, ModelUse, Next};
use crate::editor::{theme, widgets};

pub enum Dialog {
    /// With the length of a suggested name's stem, until that has been selected.
    Browse(Box<FileDialog>, FileUse, Option<usize>),
    Unsaved(Next),
    /// The document's file was changed by someone else.
    Conflict(Option<Next>),
    Replace(PathBuf, FileUse),
    /// The document is left once its exports are written.
    Exporting(Next),
    /// Dropped glTF files, which are asked about in turn.
    Models(Vec<PathBuf>),
    Message {
        title: String,
        text: String,
    },
    Recover(Vec<Orphan>),
    Gallery,
    Help,
}

impl Dialog {
    pub fn offering(orphans: Vec<Orphan>) -> Option<Self> {
        (!orphans.is_empty()).then_some(Self::Recover(orphans))
    }
}

const GESTURES: &[(&str, &str)] = &[
    ("Add a node", "Space, right-click or double-click"),
    ("Add one by its first letter", "Hold the letter and click"),
    ("Add one that fits a port", "Drop a wire on empty canvas"),
    ("Put a node into a wire", "Drop it on the wire, or right-click the wire"),
    ("Reroute a wire", "Double-click it"),
    ("Remove a wire", "Drag its end off, or Alt+click it"),
    ("Cut wires", "Ctrl+drag across them"),
    ("Select", "Click, or drag a box; Shift adds"),
    ("Pan", "Right, middle or Alt+drag; two fingers"),
    ("Zoom", "Wheel, pinch or Ctrl+scroll"),
    ("Change a number", "Drag it (Shift is finer), or click and type"),
    ("Type a vector, or the default", "1, 0.5, 0   or nothing"),
    ("See a port's numbers", "Point at it; Q shows it on the water"),
    ("Go to a place in the preview", "Double-click it"),
    ("Orbit, pan and zoom the preview", "Drag, right drag and wheel"),
    ("Move a floater", "Drag it, and let go to drop it"),
    ("Sail a floater", "Right-click it, Sail, and the arrow keys"),
    ("Add or remove a floater", "Right-click the water or the floater"),
];

const MODEL_USES: [(ModelUse, &str, &str); 3] = [
    (ModelUse::Scenery, "Scenery", "Land and bed, for the water to lie round"),
    (ModelUse::Water, "Water", "The surface that this graph is drawn on"),
    (ModelUse::Floater, "Floater", "A ship, or anything else to put afloat"),
];

/// A Mac has Cmd for what others do with Ctrl, and calls Alt Option.
fn with_own_key_names(ctx: &Context, text: &str) -> String {
    match ctx.os() {
        OperatingSystem::Mac => text.replace("Ctrl", "Cmd").replace("Alt", "Option"),
        _ => text.to_owned(),
    }
}

/// A panel in the middle of the window, with the rest dimmed.
fn modal<T>(ctx: &Context, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let dimmer = eframe::egui::LayerId::new(Order::Middle, Id::new("dimmer"));
    ctx.layer_painter(dimmer).rect_filled(ctx.screen_rect(), 0.0, Color32::from_black_alpha(110));
    let area = Area::new(Id::new(("dialog", title)))
        .order(Order::Foreground)
        .anchor(Align2::CENTER_CENTER, Vec2::ZERO);
    let framed = |ui: &mut Ui| {
        ui.set_width(width.min(ctx.screen_rect().width() - 60.0).max(100.0));
        ui.set_max_height((ctx.screen_rect().height() - 100.0).max(100.0));
        ui.heading(title);
        ui.add_space(8.0);
        contents(ui)
    };
    area.show(ctx, |ui| Frame::window(ui.style()).show(ui, framed).inner).inner
}

/// A row of buttons, and the label of the one chosen. Enter chooses the first and Escape the last.
fn answers(ui: &mut Ui, labels: &[&'static str]) -> Option<&'static str> {
    ui.add_space(12.0);
    let is_free = ui.memory(|memory| memory.focused().is_none());
    let mut chosen = ui.input(|input| match () {
        () if input.key_pressed(Key::Escape) => labels.last(),
        () => labels.first().filter(|_| is_free && input.key_pressed(Key::Enter)),
    });
    ui.allocate_ui_with_layout(
        [ui.available_width(), 26.0].into(),
        Layout::right_to_left(Align::Center),
        |ui| {
            for (index, label) in labels.iter().enumerate().rev() {
                let button = Button::new(*label).min_size([76.0, 26.0].into());
                let button = if index == 0 { button.fill(theme::FIELD_FILL) } else { button };
                chosen = ui.add(button).clicked().then_some(label).or(chosen);
            }
        },
    );
    chosen.copied()
}

fn ask(ctx: &Context, title: &str, text: &str, labels: &[&'static str]) -> Option<&'static str> {
    modal(ctx, title, 480.0, |ui| {
        ScrollArea::vertical().max_height(360.0).show(ui, |ui| widgets::prose(ui, text, theme::TEXT));
        answers(ui, labels)
    })
}

impl Editor {
    pub(super) fn show_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let name = self.workspace.session.name();
        let answer = match &mut dialog {
            Dialog::Browse(chooser, _, stem_length) => {
                let is_done = chooser.update(ctx).state() != DialogState::Open;
                if let Some((name_box, length)) = ctx.memory(|memory| memory.focused()).zip(*stem_length) {
                    widgets::focus_text(ctx, name_box, 0..length);
                    *stem_length = None;
                }
                is_done.then_some("Done")
            }
            Dialog::Unsaved(_) => {
                let text = format!("“{name}” has changes that will be lost unless you save them.");
                ask(ctx, "Save your changes?", &text, &["Save", "Don't Save", "Cancel"])
            }
            Dialog::Conflict(_) => {
                let text = format!("Something else has written to “{name}” since you opened or saved it.");
                ask(
                    ctx,
                    "The file has changed on disk",
                    &text,
                    &["Save As…", "Overwrite", "Load Theirs", "Cancel"],
                )
            }
            Dialog::Replace(path, _) => {
                ask(ctx, "Replace the file?", &format!("{} exists.", path.display()), &["Replace", "Cancel"])
            }
            Dialog::Exporting(_) => {
                let path = self.exports.running().unwrap_or(Path::new("")).display();
                ask(ctx, "Finishing the export…", &path.to_string(), &["Stay Here"])
            }
            Dialog::Models(waiting) => {
                let name = waiting[0].file_name().unwrap_or_default().display();
                modal(ctx, &format!("What is {name}?"), 480.0, |ui| {
                    Grid::new("model uses").spacing([18.0, 4.0]).show(ui, |ui| {
                        for (_, label, meaning) in MODEL_USES {
                            ui.strong(label);
                            widgets::hint(ui, meaning);
                            ui.end_row();
                        }
                    });
                    answers(ui, &[&MODEL_USES.map(|(_, label, _)| label)[..], &["Cancel"]].concat())
                })
            }
            Dialog::Message { title, text } => ask(ctx, title, text, &["OK"]),
            Dialog::Recover(orphans) => {
                modal(ctx, "Recover unsaved work?", 480.0, |ui| self.offer_orphans(ui, orphans))
            }
            Dialog::Gallery => modal(ctx, "Presets", 1090.0, |ui| {
                let is_chosen = self.gallery.show(ui, &mut self.workspace);
                answers(ui, &["Close"]).or(is_chosen.then_some("Done"))
            }),
            Dialog::Help => modal(ctx, "Mouse and keys", 500.0, |ui| {
                Grid::new("gestures").spacing([24.0, 2.0]).show(ui, |ui| {
                    for &(what, how) in GESTURES {
                        ui.label(what);
                        widgets::hint(ui, &with_own_key_names(ctx, how));
                        ui.end_row();
                    }
                });
                answers(ui, &["Close"])
            }),
        };
        let Some(answer) = answer else {
            self.dialog = Some(dialog);
            return;
        };
        ctx.request_repaint();
        match (dialog, answer) {
            (Dialog::Browse(chooser, file_use, _), _) => {
                if let Some(path) = chooser.selected() {
                    self.take_choice(ctx, file_use, path);
                }
            }
            (Dialog::Unsaved(next), "Save") => self.save(ctx, Some(next)),
            (Dialog::Unsaved(next), "Don't Save") => self.go_on(ctx, next),
            (Dialog::Conflict(then), "Save As…") => self.browse(FileUse::Save(then)),
            (Dialog::Conflict(then), "Overwrite") => {
                if let Some(file) = &self.workspace.session.file {
                    self.write(ctx, file.path.clone(), then);
                }
            }
            (Dialog::Conflict(_), "Load Theirs") => {
                self.reload().unwrap_or_else(|error| self.fail("The file could not be opened", error));
            }
            (Dialog::Replace(path, file_use), "Replace") => self.use_file(ctx, file_use, path),
            (Dialog::Models(mut waiting), answer) => {
                let path = waiting.remove(0);
                if let Some((model_use, ..)) = MODEL_USES.into_iter().find(|(_, label, _)| *label == answer) {
                    self.workspace.use_model(model_use, &path);
                }
                self.dialog = (!waiting.is_empty()).then_some(Dialog::Models(waiting));
            }
            _ => {}
        }
    }

    fn offer_orphans(&mut self, ui: &mut Ui, orphans: &mut Vec<Orphan>) -> Option<&'static str> {
        widgets::hint(
            ui,
            "Tideforge did not close properly. Whatever you leave here is offered again next time.",
        );
        ui.add_space(6.0);
        let mut chosen = ui.input(|input| input.key_pressed(Key::Enter)).then_some((0, true));
        Grid::new("orphans").spacing([14.0, 6.0]).show(ui, |ui| {
            for (index, orphan) in orphans.iter().enumerate() {
                ui.strong(orphan.name());
                let minutes = orphan.age.as_secs() / 60;
                widgets::hint(
                    ui,
                    &if minutes < 120 {
                        format!("{minutes} min ago")
                    } else {
                        format!("{} h ago", minutes / 60)
                    },
                );
                for (label, is_kept) in [("Recover", true), ("Discard", false)] {
                    chosen = ui.button(label).clicked().then_some((index, is_kept)).or(chosen);
                }
                ui.end_row();
            }
        });
        match chosen {
            Some((index, true)) => {
                self.workspace.actions.push(Action::Leave(Next::Recover(orphans.remove(index))))
            }
            Some((index, false)) => orphans.remove(index).discard(),
            None => {}
        }
        answers(ui, &["Later"])
            .or((orphans.is_empty() || matches!(chosen, Some((_, true)))).then_some("Done"))
    }
}
