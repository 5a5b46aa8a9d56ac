//! The whole editor, a frame at a time.
//!
//! A frame collects finished background work, draws the panes, carries out what they asked for, and hands
//! new work to the background: compiling, the scene's files, thumbnails, the preview's pipeline, exports and the recovery draft.

mod actions;
mod chooser;
mod dialogs;
mod exporting;
mod files;
mod pacing;
pub mod window;

use std::path::{Path, PathBuf};

use eframe::egui::{
    CentralPanel, Context, Frame, Id, Margin, Pos2, RawInput, Rect, TopBottomPanel, ViewportCommand,
};

use super::menus::{self, gallery};
use super::panes::{self, Graphics, Picture};
use super::session::Session;
use super::storage::{preferences, recovery, watch};
use super::widgets::{self, dock::Pane};
use super::workspace::Workspace;
use super::workspace::command::{Action, Command, Next};
use super::{canvas, theme};
use crate::compile::Diagnostic;
use crate::graph::{Document, FileError, Ids};
use dialogs::Dialog;

pub struct Editor {
    workspace: Workspace,
    canvas: canvas::Canvas,
    preview: panes::PreviewPane,
    wgsl: panes::WgslPane,
    gallery: gallery::Gallery,
    dialog: Option<Dialog>,
    exports: exporting::Exports,
    recovery: recovery::Recovery,
    watch: watch::Watch,
    pacing: pacing::Pacing,
    state_folder: PathBuf,
    preferences: preferences::Store,
    title: String,
    focused: Option<Id>,
    /// Whether the user has agreed to close, so that unsaved work is meant to go.
    is_quitting: bool,
}

impl Editor {
    /// Opens a file or a preset. Preferences and recovery drafts go in `state_folder`.
    /// Without `graphics`, everything works but the preview.
    pub fn new(
        ctx: &Context,
        graph: Option<&Path>,
        state_folder: &Path,
        graphics: Option<Graphics>,
    ) -> Result<Self, FileError> {
        Ok(Self::with(ctx, files::open_first(graph)?, state_folder.to_owned(), graphics))
    }

    fn with(
        ctx: &Context,
        opened: (Session, Option<Dialog>),
        state_folder: PathBuf,
        graphics: Option<Graphics>,
    ) -> Self {
        theme::install(ctx);
        let (store, preferences, complaint) = preferences::Store::open(&state_folder);
        let mut recovery = recovery::Recovery::new(ctx, &state_folder);
        let offer = Dialog::offering(recovery.orphans());
        let mut editor = Self {
            workspace: Workspace::new(ctx, opened.0, preferences),
            canvas: canvas::Canvas::default(),
            gallery: gallery::Gallery::default(),
            preview: panes::PreviewPane::new(ctx, graphics),
            wgsl: panes::WgslPane::new(ctx),
            dialog: offer.or(opened.1),
            exports: exporting::Exports::new(ctx),
            recovery,
            watch: watch::Watch::new(ctx),
            pacing: pacing::Pacing::default(),
            state_folder,
            preferences: store,
            title: String::new(),
            focused: None,
            is_quitting: false,
        };
        editor.begin_document();
        complaint.into_iter().for_each(|text| editor.workspace.complain(text));
        editor
    }

    /// Call this on each frame's input before egui sees it.
    pub fn pace(&mut self, ctx: &Context, input: &mut RawInput) {
        self.pacing.pace(ctx, input, self.canvas.take_unsettled());
    }

    /// One frame.
    pub fn show(&mut self, ctx: &Context) {
        let revision = self.workspace.session.revisions().anything;
        self.workspace.clock.advance(ctx.input(|input| input.unstable_dt));
        self.follow_files();
        self.follow_exports(ctx);
        self.workspace.thumbnails.poll();
        self.exchange_work(ctx);
        let deferred = self.take_input(ctx);
        self.show_panes(ctx);
        self.show_dialog(ctx);
        let actions = self.workspace.actions.drain(..).chain(deferred).collect();
        self.perform_all(ctx, actions);

        // A drag, or a stay in a text field, is one undo step.
        let focused = ctx.memory(|memory| memory.focused());
        let is_down = ctx.input(|input| input.pointer.any_down());
        let has_left_field = std::mem::replace(&mut self.focused, focused) != focused;
        if !self.workspace.is_moving_in && (has_left_field || !(is_down || widgets::is_typing(ctx))) {
            self.workspace.session.commit();
        }
        self.exchange_work(ctx);
        let Workspace { thumbnails, compiler, preferences, clock, session, .. } = &mut self.workspace;
        thumbnails.submit(ctx, compiler, preferences, clock.seconds);
        if revision != session.revisions().anything || self.pacing.is_waiting() {
            ctx.request_repaint();
        }
        self.keep_state(ctx, is_down);
    }

    fn exchange_work(&mut self, ctx: &Context) {
        let workspace = &mut self.workspace;
        if let Err(cause) = workspace.compiler.update(&mut workspace.session) {
            workspace.complain(cause);
        }
        if let Err(cause) = workspace.scene_loader.update(workspace.session.document()) {
            workspace.complain(cause);
        }
        workspace.follow_scene();
        workspace.finish_moving_in();
        workspace.remember_level();
        workspace.judge_wires();
        self.wgsl.poll();
        self.preview.update(ctx, workspace);
        self.canvas.update(workspace);
    }

    /// Acts on shortcuts, dropped files and the close button, or gives back what must wait for the panes.
    fn take_input(&mut self, ctx: &Context) -> Vec<Action> {
        let mut actions = Vec::new();
        if ctx.input(|input| input.viewport().close_requested())
            && !self.is_quitting
            && (self.workspace.session.is_dirty() || self.is_exporting())
        {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Leave(Next::Quit));
        }
        if ctx.input(|input| input.pointer.any_pressed()) {
            self.workspace.notice = None;
        }
        if self.dialog.is_none() && !self.canvas.is_dragging() {
            actions
                .extend(Command::take_shortcuts(ctx, widgets::is_typing(ctx) || self.canvas.is_searching()));
            ctx.input(|input| {
                actions.extend(
                    input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).map(Action::Drop),
                )
            });
        }
        // A number that is being typed belongs in the save that was just asked for.
        if widgets::is_typing(ctx) && !actions.is_empty() {
            ctx.memory_mut(|memory| memory.stop_text_input());
            return actions;
        }
        self.perform_all(ctx, actions);
        Vec::new()
    }

    fn show_panes(&mut self, ctx: &Context) {
        let Self { workspace, canvas, preview, wgsl, dialog, .. } = self;
        let chrome = |margin: Margin| Frame::none().fill(theme::CHROME).inner_margin(margin);
        let builder =
            || if dialog.is_some() { eframe::egui::UiBuilder::new().disabled() } else { Default::default() };
        TopBottomPanel::top("menus")
            .frame(chrome(Margin::symmetric(6.0, 4.0)))
            .show_separator_line(false)
            .show(ctx, |ui| {
                ui.scope_builder(builder(), |ui| menus::menu_bar(ui, workspace));
            });
        TopBottomPanel::bottom("status")
            .frame(chrome(Margin::symmetric(10.0, 2.0)))
            .show_separator_line(false)
            .show(ctx, |ui| {
                ui.scope_builder(builder(), |ui| menus::status_bar(ui, workspace));
            });
        CentralPanel::default().frame(chrome(Margin::ZERO)).show(ctx, |ui| {
            let mut dock = workspace.preferences.dock.clone();
            dock.show(&mut ui.new_child(builder()), |ui, pane| match pane {
                Pane::Graph => canvas.show(ui, workspace),
                Pane::Preview => preview.show(ui, workspace),
                Pane::Parameters => panes::scrolling(ui, |ui| panes::parameters(ui, workspace)),
                Pane::Inspector => panes::scrolling(ui, |ui| panes::inspector(ui, canvas, workspace)),
                Pane::Scene => panes::scrolling(ui, |ui| panes::scene(ui, workspace)),
                Pane::Wgsl => wgsl.show(ui, workspace),
            });
            workspace.preferences.dock = dock;
        });
    }

    /// Brings the window's title, the recovery draft and the preferences up to date.
    fn keep_state(&mut self, ctx: &Context, is_dragging: bool) {
        let workspace = &mut self.workspace;
        let title = format!(
            "{}{} – Tideforge",
            workspace.session.name(),
            if workspace.session.is_dirty() { "*" } else { "" }
        );
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if self.dialog.is_none() && !is_dragging && !widgets::is_typing(ctx) {
            self.dialog =
                Dialog::offering(self.recovery.late_orphans(ctx)).inspect(|_| ctx.request_repaint());
        }
        let mut kept = self.recovery.update(ctx, &workspace.session);
        if !is_dragging {
            kept = kept.and(self.preferences.keep(&mut workspace.preferences));
        }
        if let Err(error) = kept {
            workspace.complain(format!(
                "Recovery copies and preferences cannot be kept in {}: {error}",
                self.state_folder.display()
            ));
        }
    }

    pub fn document(&self) -> &Document {
        self.workspace.session.document()
    }

    pub fn selected_nodes(&self) -> &Ids {
        &self.workspace.session.selection.nodes
    }

    pub fn errors(&self) -> &[Diagnostic] {
        self.workspace.compiler.errors()
    }

    /// Where a node of the graph on the canvas is on the screen.
    pub fn node_rect(&self, id: &str) -> Option<Rect> {
        self.canvas.node_rect(id)
    }

    pub fn input_position(&self, id: &str, port: &str) -> Option<Pos2> {
        self.canvas.port_position(id, port, true)
    }

    pub fn output_position(&self, id: &str, port: &str) -> Option<Pos2> {
        self.canvas.port_position(id, port, false)
    }

    /// The preview's last picture, and where it is on the screen.
    pub fn preview(&self) -> Option<(&Picture, Rect)> {
        self.preview.picture()
    }

    pub fn is_choosing_file(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Browse(..)))
    }

    /// Whether input or background work is still on its way.
    pub fn is_busy(&self) -> bool {
        let Workspace { compiler, rewiring, thumbnails, actions, .. } = &self.workspace;
        let background = [
            compiler.is_busy(),
            self.workspace.scene_loader.is_busy(),
            rewiring.is_busy(),
            self.exports.running().is_some(),
            thumbnails.is_busy(self.workspace.clock.is_playing),
            self.preview.is_busy(self.workspace.clock.is_playing),
            self.wgsl.is_busy(),
            self.recovery.is_busy(),
        ];
        background.contains(&true) || self.pacing.is_waiting() || !actions.is_empty()
    }
}

/// This also runs when a panic unwinds, as when the graphics device is lost, so the last edit is kept too.
impl Drop for Editor {
    fn drop(&mut self) {
        self.recovery.write_now((!self.is_quitting).then_some(&self.workspace.session)).ok();
    }
}
