//! Carrying out what menus, shortcuts and panes ask for.

use eframe::egui::{Context, ViewportCommand};

use super::Editor;
use super::dialogs::Dialog;
use crate::editor::session::Selection;
use crate::editor::widgets::SettingEdit;
use crate::editor::widgets::dock::{Dock, Pane};
use crate::editor::workspace::command::{Action, Command, FileUse, Next};
use crate::export::Target;
use crate::graph::{Camera, History, Wire};

impl Editor {
    pub(super) fn perform_all(&mut self, ctx: &Context, actions: Vec<Action>) {
        for action in actions {
            if let Err(cause) = self.perform(ctx, action) {
                self.workspace.complain(cause);
            }
            ctx.request_repaint();
        }
    }

    fn perform(&mut self, ctx: &Context, action: Action) -> Result<(), String> {
        let is_enabled = matches!(action, Action::Run(command) if self.workspace.is_enabled(command));
        let session = &mut self.workspace.session;
        match action {
            Action::Run(command) if is_enabled => self.run(ctx, command)?,
            Action::Run(_) => {}
            Action::Numbers(place, port, numbers) => {
                session.set_numbers(place.scope.as_deref(), &place.id, &port, numbers)
            }
            Action::Setting(place, name, SettingEdit::Set(value)) => session.set_setting(&place, name, value),
            Action::Setting(place, name, SettingEdit::BrowseForImage) => {
                self.browse(FileUse::Image(place, name))
            }
            Action::Setting(place, _, SettingEdit::OpenCode) => {
                session.selection = Selection::of([place.id]);
                self.workspace.preferences.dock.bring_forward(Pane::Inspector);
            }
            Action::Rename(place, name) => session.rename(&place, name.trim())?,
            Action::Reveal(place) => {
                if session.scope() != place.scope.as_deref() {
                    session.go_to(Vec::from_iter(place.scope));
                }
                session.selection = Selection::of([place.id]);
                session.forget_missing();
                self.canvas.frame(true);
            }
            Action::Show(pane) => self.workspace.preferences.dock.bring_forward(pane),
            Action::Browse(file_use) => self.browse(file_use),
            Action::Leave(next) => self.ask_then(ctx, next),
            Action::Use(file_use, path) => self.use_file(ctx, file_use, path),
            Action::Drop(path) => self.take_dropped(ctx, &path)?,
            Action::Paste(text) => {
                session.paste(&text, self.canvas.cursor())?;
                self.canvas.reveal_selection();
            }
        }
        Ok(())
    }

    fn run(&mut self, ctx: &Context, command: Command) -> Result<(), String> {
        let workspace = &mut self.workspace;
        let (session, preferences) = (&mut workspace.session, &mut workspace.preferences);
        match command {
            Command::New => self.ask_then(ctx, Next::New),
            Command::Open => self.browse(FileUse::Open),
            Command::Gallery => self.dialog = Some(Dialog::Gallery),
            Command::Save => self.save(ctx, None),
            Command::SaveAs => self.browse(FileUse::Save(None)),
            Command::ExportAgain => match workspace.last_export.clone() {
                Some(last) => self.export(last.target, &last.path),
                None => self.browse(FileUse::Export(Target::default())),
            },
            Command::ExportOnSave => {
                workspace.last_export.iter_mut().for_each(|export| export.on_save ^= true);
                self.remember_file();
            }
            Command::Quit => self.ask_then(ctx, Next::Quit),
            Command::Undo => session.travel(History::undo),
            Command::Redo => session.travel(History::redo),
            Command::Cut => {
                ctx.copy_text(session.copy());
                session.delete(&session.selected_with_contents());
            }
            Command::Copy => ctx.copy_text(session.copy()),
            Command::Paste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => session.duplicate()?,
            Command::Delete => session.delete(&session.selection.clone()),
            Command::Dissolve => session.dissolve(),
            Command::SelectAll => session.selection = Selection::all(session.graph()),
            Command::AddNode => {
                preferences.dock.bring_forward(Pane::Graph);
                self.canvas.search(ctx, workspace);
            }
            Command::Rename => self.canvas.begin_rename(ctx, session),
            Command::Solo => {
                let selected = session.selection.only_node().map(|id| Wire { node: id.clone(), port: None });
                let wanted = self.canvas.hovered_output().or(selected);
                if wanted.is_none() && session.solo().is_none() {
                    return Err("Select a node, or point at an output, to solo it.".to_owned());
                }
                session.set_solo(wanted.filter(|wire| session.solo() != Some(wire)));
            }
            Command::AddFrame => {
                let (bounds, at) = (self.canvas.bounds(session, true), self.canvas.cursor());
                let [min, max] = [bounds.min, bounds.max].map(|corner| [corner.x, corner.y].map(f64::from));
                match session.selection.is_empty() || !bounds.is_finite() {
                    true => session.add_frame(at, [at[0] + 320.0, at[1] + 180.0]),
                    false => session.add_frame(min, max),
                }
                self.canvas.begin_rename(ctx, session);
            }
            Command::Layout if session.lay_out() => self.canvas.frame(false),
            Command::Layout => {}
            Command::Collapse => {
                workspace.collapse()?;
                self.canvas.begin_rename(ctx, &workspace.session);
            }
            Command::Enter => {
                let name = session
                    .only_selected()
                    .and_then(|(_, node)| node.subgraph())
                    .unwrap_or_default()
                    .to_owned();
                match session.document().subgraphs.contains_key(&name) {
                    true => session.go_to([session.trail(), &[name]].concat()),
                    false => {
                        workspace.actions.push(Action::Leave(Next::Open(session.document().resolve(&name))))
                    }
                }
            }
            Command::Leave => session.go_to(session.trail()[..session.trail().len() - 1].to_vec()),
            Command::SaveSubgraph => {
                let name = session.subgraph_in_hand().unwrap_or_default().to_owned();
                self.browse(FileUse::SaveSubgraph(name));
            }
            Command::FrameAll => self.canvas.frame(false),
            Command::FrameSelection => self.canvas.frame(true),
            Command::Thumbnails => preferences.thumbnails ^= true,
            Command::AutoRange => preferences.auto_range ^= true,
            Command::WheelPans => preferences.wheel_pans ^= true,
            Command::Play => workspace.clock.is_playing ^= true,
            Command::Rewind => workspace.clock.seconds = 0.0,
            Command::Wireframe => workspace.wireframe ^= true,
            Command::Orthographic => {
                let camera = self.preview.picture().and_then(|(picture, _)| picture.camera);
                let camera = workspace.camera.or(camera).unwrap_or_else(|| workspace.current_camera());
                workspace.camera =
                    Some(Camera { orthographic: !workspace.current_camera().orthographic, ..camera });
            }
            // First back to the saved view, and from there to the scene's own.
            Command::ResetCamera if workspace.camera.take().is_none() => {
                session.annotate().scene.camera = None
            }
            Command::ResetCamera => {}
            Command::ResetPanels => preferences.dock = Dock::default(),
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }
}
