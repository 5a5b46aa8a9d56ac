//! The node canvas. The document is the truth; everything here is a view of it, or a gesture under way.

mod building;
mod cards;
mod finder;
mod frames;
mod gesture;
mod letters;
mod model;
mod paint;
mod tips;
mod viewport;
mod widget;
mod wires;

use eframe::egui::{Align, Align2, Context, Id, Layout, Pos2, Rect, Sense, Ui, UiBuilder, vec2};
use rustc_hash::FxHashMap;

use super::session::{NodePlace, Revision, Selection, Session};
use super::widgets::{self, Field, Typing};
use super::workspace::Workspace;
use super::workspace::command::{Action, Command, FileUse};
use super::{menus, theme};
use crate::graph::Wire;
use crate::nodes::NodeType;
use finder::{Finder, Outcome};
use frames::{frame_rect, frame_title_rect};
use gesture::Gesture;
use letters::Letters;
use model::{Hit, Link, Model, PortRef, Side};
use viewport::{Viewport, snapped, stored};
use widget::{Press, Report, Widgets};

/// What a new node is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Add,
    Join(PortRef),
    Splice(Link),
}

impl Purpose {
    /// The output that the node would read, and the input that would read it.
    fn ends(self) -> (Option<PortRef>, Option<PortRef>) {
        match self {
            Self::Add => (None, None),
            Self::Join(port) if port.side == Side::Output => (Some(port), None),
            Self::Join(port) => (None, Some(port)),
            Self::Splice(link) => (Some(link.from), Some(link.to)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    All,
    Selection,
    Reveal,
    /// Everything if it can be read at that size, and otherwise its left end.
    Start,
}

#[derive(Default)]
pub struct Canvas {
    model: Model,
    widgets: Widgets,
    viewport: Viewport,
    /// The document and subgraph on show, and how its other graphs were last seen.
    shown: (Revision, Option<String>),
    other_views: FxHashMap<Option<String>, Viewport>,
    /// What to bring into view once the canvas knows its size.
    pending_frame: Option<Framing>,
    /// The items on the screen, from the back.
    visible: Vec<usize>,
    gesture: Gesture,
    /// Whether Escape ended the drag of the button that is still down.
    is_cancelled: bool,
    is_hovered: bool,
    /// The node or port under the pointer, even during a drag.
    over_node: Option<Hit>,
    hovered: Hit,
    last_pointer: Option<Pos2>,
    press_at: Option<Pos2>,
    last_click: Option<Pos2>,
    /// Where the pointer is on the canvas or, while a field is in use, where it was. Nodes there stay live.
    attention: Pos2,
    finder: Option<Finder>,
    menu_at: Option<Pos2>,
    letters: Letters,
    renaming: Option<Selection>,
}

fn rename_id() -> Id {
    Id::new("canvas rename")
}

impl Canvas {
    /// Catches up with the document.
    pub fn update(&mut self, workspace: &Workspace) {
        let session = &workspace.session;
        if self.model.update(session, workspace.compiler.latest().map(AsRef::as_ref)) {
            // All of these hold indices into the old model.
            (self.over_node, self.hovered) = Default::default();
            self.visible.clear();
            self.finder.take_if(|finder| finder.purpose != Purpose::Add);
            if matches!(self.gesture, Gesture::Wire(_) | Gesture::Move(_)) {
                (self.gesture, self.is_cancelled) = (Gesture::Idle, true);
            }
        }
        let shown = (session.revisions().identity, session.scope().map(str::to_owned));
        if shown != self.shown {
            let (identity, scope) = std::mem::replace(&mut self.shown, shown);
            self.other_views.insert(scope, self.viewport);
            self.other_views.retain(|_, _| identity == self.shown.0);
            match self.other_views.get(&self.shown.1) {
                Some(viewport) => self.viewport = *viewport,
                None => self.pending_frame = self.pending_frame.or(Some(Framing::Start)),
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let (ctx, screen) = (&ui.ctx().clone(), ui.max_rect());
        ui.set_clip_rect(screen.intersect(ui.clip_rect()));
        self.update(workspace);
        self.viewport.screen = screen;
        if let Some(framing) = self.pending_frame.take() {
            self.apply_framing(framing, &workspace.session);
        }
        let background =
            ui.interact(screen, Id::new("canvas"), Sense { focusable: false, ..Sense::click_and_drag() });
        self.is_hovered = ui.rect_contains_pointer(screen) && ui.is_enabled();
        self.last_pointer = ctx.pointer_latest_pos().or(self.last_pointer);
        let is_typing = widgets::is_typing(ctx) || self.finder.is_some();
        if let Some(command) = self.letters.update(ctx, !is_typing && ui.is_enabled()) {
            workspace.run(command);
        }
        let pointer = self.last_pointer.filter(|_| self.is_hovered);
        let is_in_use =
            is_typing || ctx.memory(|memory| memory.any_popup_open()) || ctx.input(|i| i.pointer.any_down());
        if let Some(at) = pointer {
            if !self.letters.is_held() {
                ctx.input(|input| self.viewport.scroll(input, at, workspace.preferences.wheel_pans));
            }
            if !is_in_use && !ctx.input(|input| input.pointer.any_released()) {
                self.attention = self.viewport.to_canvas(at);
            }
        }
        self.continue_gesture(ctx, workspace);
        self.update(workspace);

        let Report { hovered, press } = self.paint(ui, workspace);
        self.over_node = hovered;
        let on_background = background
            .clicked()
            .then_some(Press::Click(None))
            .or(background.dragged().then_some(Press::Drag(None)));
        let is_free = self.gesture.is_idle() && !is_in_use && self.menu_at.is_none();
        self.hovered = pointer.filter(|_| is_free).map_or(Hit::Nothing, |at| self.pointed_at(at, workspace));
        self.paint_gesture(ui.painter(), workspace);
        match self.letters.is_held() {
            true => self.letters.show(ui.painter()),
            false => self.show_tips(ui.painter(), workspace),
        }
        self.show_menu(ctx, workspace);
        self.show_rename(ui, workspace);
        show_trail(ui, workspace);
        if workspace.session.revisions().structure == self.model.structure() {
            self.answer_pointer(ctx, press.or(on_background), workspace);
            self.show_finder(ctx, workspace);
        }
    }

    fn apply_framing(&mut self, framing: Framing, session: &Session) {
        const READABLE_ZOOM: f32 = 0.7;
        let bounds = self.bounds(session, matches!(framing, Framing::Selection | Framing::Reveal));
        let viewport = &mut self.viewport;
        if framing == Framing::Reveal {
            return viewport.reveal(bounds);
        }
        viewport.frame(bounds);
        match &self.model.items[..] {
            // A new graph grows leftwards from its output.
            [only] if only.node_type.name == "output" => {
                viewport
                    .pan(vec2(((viewport.screen.width() - only.rect.width()) / 2.0 - 30.0).max(0.0), 0.0));
            }
            items if framing == Framing::Start && viewport.zoom < cards::ROW_ZOOM && bounds.is_finite() => {
                viewport.zoom = READABLE_ZOOM;
                let right = bounds.left() - 30.0 + viewport.visible().width();
                let first = items.iter().map(|item| item.rect).filter(|rect| rect.left() < right);
                let middle_y = first.reduce(Rect::union).unwrap_or(bounds).center().y;
                viewport.centre = Pos2::new(right - viewport.visible().width() / 2.0, middle_y);
            }
            _ => {}
        }
    }

    fn open_finder(&mut self, ctx: &Context, at: Pos2, purpose: Purpose, workspace: &Workspace) {
        let fits = |node_type: &_| self.fit(node_type, purpose).is_some();
        self.finder = Some(Finder::new(at, self.viewport.to_canvas(at), purpose, &workspace.session, fits));
        ctx.request_repaint();
    }

    fn show_finder(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let Some(mut finder) = self.finder.take() else { return };
        match finder.show(ctx) {
            Outcome::Open => self.finder = Some(finder),
            Outcome::Closed => {}
            Outcome::Chosen(node) if node.kind == "subgraph" && node.settings.is_empty() => {
                workspace.actions.push(Action::Browse(FileUse::Subgraph(stored(finder.at))));
            }
            Outcome::Chosen(node) => self.add_node(ctx, node, finder.at, finder.purpose, workspace),
        }
    }

    fn show_menu(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let Some(at) = self.menu_at else { return };
        let queued = workspace.actions.len();
        let shown =
            widgets::floating(Id::new("canvas menu"), at, 240.0, ctx, |ui| menus::node_menu(ui, workspace));
        if workspace.actions.len() > queued || widgets::is_dismissed(ctx, shown.response.rect) {
            self.menu_at = None;
        }
    }

    pub fn begin_rename(&mut self, ctx: &Context, session: &Session) {
        let frame = session.selection.frames.first().and_then(|&index| session.graph().frames.get(index));
        if let Some(name) = session.selection.only_node().or(frame.map(|frame| &frame.title)) {
            widgets::begin_typing(ctx, rename_id(), name);
            self.renaming = Some(session.selection.clone());
        }
    }

    fn show_rename(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(renamed) = self.renaming.take() else { return };
        let item = renamed.only_node().and_then(|id| self.model.find(id)).map(|item| &self.model.items[item]);
        let frame = renamed
            .frames
            .first()
            .and_then(|&index| Some((index, workspace.session.graph().frames.get(index)?)));
        let title = item.map(|item| cards::header_rect(item, self.viewport));
        let Some(title) = title.or(frame.map(|(_, frame)| frame_title_rect(frame, self.viewport))) else {
            return;
        };
        let rect = Align2::LEFT_CENTER.align_size_within_rect(title.size().max(vec2(150.0, 22.0)), title);
        let scale = 1.15 * self.viewport.zoom.max(1.0);
        match (Field { ui, id: rename_id(), rect, scale, is_live: true }.typing(), item, frame) {
            (Typing::Underway, ..) => self.renaming = Some(renamed),
            (Typing::Done(name), Some(item), _) => {
                workspace.actions.push(Action::Rename(NodePlace::of(&workspace.session, &item.id), name));
            }
            (Typing::Done(title), _, Some((index, _))) => {
                workspace.session.annotate_graph().frames[index].title = title
            }
            _ => {}
        }
    }

    /// The box round the selection or, if there is none or it is not wanted, round everything.
    pub fn bounds(&self, session: &Session, only_selection: bool) -> Rect {
        let selection = Some(&session.selection).filter(|selection| only_selection && !selection.is_empty());
        let items =
            self.model.items.iter().filter(|item| selection.is_none_or(|only| only.nodes.contains(&item.id)));
        let frames = session.graph().frames.iter().enumerate();
        let frames = frames.filter(|(index, _)| selection.is_none_or(|only| only.frames.contains(index)));
        items
            .map(|item| item.rect)
            .chain(frames.map(|(_, frame)| frame_rect(frame)))
            .fold(Rect::NOTHING, Rect::union)
    }

    pub fn frame(&mut self, only_selection: bool) {
        self.pending_frame = Some(if only_selection { Framing::Selection } else { Framing::All });
    }

    /// Brings what has just been added into view, without zooming.
    pub fn reveal_selection(&mut self) {
        self.pending_frame = Some(Framing::Reveal);
    }

    /// Where on the screen new things go: at the pointer, or in the middle if that is elsewhere.
    fn spot(&self) -> Pos2 {
        self.last_pointer.filter(|_| self.is_hovered).unwrap_or(self.viewport.screen.center())
    }

    pub fn cursor(&self) -> [f64; 2] {
        stored(snapped(self.viewport.to_canvas(self.spot())))
    }

    pub fn search(&mut self, ctx: &Context, workspace: &Workspace) {
        let purpose = if let Hit::Wire(link) = self.hovered { Purpose::Splice(link) } else { Purpose::Add };
        self.open_finder(ctx, self.spot(), purpose, workspace);
    }

    /// Whether a press should wait for another frame. Asking resets it.
    pub fn take_unsettled(&mut self) -> bool {
        std::mem::take(&mut self.widgets.have_moved)
    }

    pub fn is_searching(&self) -> bool {
        self.finder.is_some()
    }

    pub fn is_dragging(&self) -> bool {
        !self.gesture.is_idle()
    }

    pub fn hovered_output(&self) -> Option<Wire> {
        let (Hit::Port(from @ PortRef { side: Side::Output, .. }) | Hit::Wire(Link { from, .. })) =
            self.hovered
        else {
            return None;
        };
        Some(self.model.wire(from))
    }

    pub fn node_type(&self, id: &str) -> Option<&NodeType> {
        Some(&self.model.items[self.model.find(id)?].node_type)
    }

    /// Where a node is on the screen.
    pub fn node_rect(&self, id: &str) -> Option<Rect> {
        Some(self.viewport.rect_to_screen(self.model.items[self.model.find(id)?].rect))
    }

    /// Where an input, or else an output, is on the screen.
    pub fn port_position(&self, id: &str, name: &str, is_input: bool) -> Option<Pos2> {
        let (item, side) = (self.model.find(id)?, if is_input { Side::Input } else { Side::Output });
        let sockets = if is_input { &self.model.items[item].inputs } else { &self.model.items[item].outputs };
        let mut ports = (0..sockets.len()).map(|index| PortRef { item, side, index });
        Some(
            self.viewport
                .to_screen(self.model.position(ports.find(|port| self.model.describe(*port).0 == name)?)),
        )
    }
}

/// The way back out of subgraphs, and a hint on a canvas with next to nothing on it.
fn show_trail(ui: &mut Ui, workspace: &mut Workspace) {
    let (session, area) = (&mut workspace.session, ui.max_rect().shrink(10.0));
    if session.graph().nodes.len() <= 1 {
        let hint = "Press Space or right-click to add a node, or drag a wire out of a port.";
        theme::line(ui.painter(), area.shrink(30.0), Align2::CENTER_BOTTOM, hint, 15.0, theme::TEXT_DIM);
    }
    let trail = session.trail().to_vec();
    let mut bar = ui.new_child(
        UiBuilder::new()
            .max_rect(area.with_max_y(area.top() + 24.0))
            .layout(Layout::left_to_right(Align::Center)),
    );
    for (depth, name) in [session.name()].iter().chain(&trail).enumerate().filter(|_| !trail.is_empty()) {
        if depth == trail.len() {
            bar.strong(name);
        } else if bar.button(format!("{name}  ›")).on_hover_text(Command::Leave.label()).clicked() {
            session.go_to(trail[..depth].to_vec());
        }
    }
}
