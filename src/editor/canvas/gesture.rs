//! What the pointer does on the canvas: selecting, moving, wiring, cutting and panning.

use eframe::egui::{
    Color32, Context, CursorIcon, Key, Mesh, Modifiers, Painter, PointerButton, Pos2, Rect, Shape, Stroke,
    Vec2,
};

use super::cards;
use super::finder::Finder;
use super::frames::{frame_rect, frame_title_rect};
use super::model::{Hit, Link, PortRef, Side};
use super::viewport::{point, snapped, stored};
use super::widget::Press;
use super::wires::{self, Curve, wire_width};
use super::{Canvas, Purpose};
use crate::editor::session::Selection;
use crate::editor::theme;
use crate::editor::widgets::dock::Pane;
use crate::editor::workspace::Workspace;
use crate::editor::workspace::command::{Action, Command};
use crate::editor::workspace::rewiring::Plug;
use crate::graph::{History, Node};

/// How near a port or a wire counts as on it, in points.
const REACH: f32 = 8.0;

/// A drag in progress. Its points are on the canvas, so that the view can move meanwhile.
#[derive(Default)]
pub enum Gesture {
    #[default]
    Idle,
    Pan,
    Select {
        from: Pos2,
        before: Selection,
    },
    Move(Move),
    Resize(usize),
    Wire(Wiring),
    Cut(Vec<Pos2>),
}

pub struct Move {
    /// Where the grabbed corner is, and where it is from the pointer.
    corner: Pos2,
    grip: Vec2,
    moved: Selection,
    /// A lone node with no wires, and the wire that it would be spliced into.
    loose: Option<usize>,
    splice: Option<Link>,
}

pub struct Wiring {
    anchor: PortRef,
    /// The wire that was picked up by its end. It stays in the graph until it is dropped.
    lifted: Option<Link>,
    /// The port that it would join, and the edits that joining it takes.
    offer: Option<(PortRef, Vec<Plug>)>,
}

impl Gesture {
    pub fn lifted_link(&self) -> Option<Link> {
        if let Self::Wire(wiring) = self { wiring.lifted } else { None }
    }

    pub fn splice_link(&self) -> Option<Link> {
        if let Self::Move(moving) = self { moving.splice } else { None }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self, Self::Idle)
    }
}

fn link_between(a: PortRef, b: PortRef) -> Link {
    if a.side == Side::Output { Link { from: a, to: b } } else { Link { from: b, to: a } }
}

impl Canvas {
    /// What is under the pointer, which is at `at`.
    pub(super) fn pointed_at(&self, at: Pos2, workspace: &Workspace) -> Hit {
        self.over_node.unwrap_or_else(|| self.behind_nodes(at, workspace))
    }

    /// The frame or the wire at a point of the screen.
    fn behind_nodes(&self, at: Pos2, workspace: &Workspace) -> Hit {
        let (model, viewport) = (&self.model, self.viewport);
        let of_frame = |(index, frame)| {
            let is_on_corner = viewport.to_screen(frame_rect(frame).max).distance(at) <= 2.0 * REACH;
            let is_on_title = frame_title_rect(frame, viewport).contains(at);
            is_on_title.then_some(Hit::FrameTitle(index)).or(is_on_corner.then_some(Hit::FrameCorner(index)))
        };
        let frame = workspace.session.graph().frames.iter().enumerate().rev().find_map(of_frame);
        frame.or_else(|| wires::nearest(model, viewport, at, 0.7 * REACH).map(Hit::Wire)).unwrap_or_default()
    }

    /// Moves the drag along, or ends it. It runs before drawing, so that nothing lags behind the pointer.
    pub(super) fn continue_gesture(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let (at, delta, is_down, dt) =
            ctx.input(|i| (i.pointer.latest_pos(), i.pointer.delta(), i.pointer.any_down(), i.stable_dt));
        let mut gesture = std::mem::take(&mut self.gesture);
        let Some(at) = at.or(self.last_pointer).filter(|_| !gesture.is_idle()) else { return };
        if ctx.input(|input| input.key_pressed(Key::Escape)) {
            self.is_cancelled = true;
            return workspace.session.travel(History::cancel);
        }
        if !matches!(gesture, Gesture::Pan) && !self.viewport.screen.contains(at) {
            let beyond = (self.viewport.screen.clamp(at) - at).clamp(Vec2::splat(-60.0), Vec2::splat(60.0));
            self.viewport.pan(beyond * 10.0 * dt.min(0.1));
            ctx.request_repaint();
        }
        let on_canvas = self.viewport.to_canvas(at);
        match &mut gesture {
            Gesture::Idle => {}
            Gesture::Pan => {
                ctx.set_cursor_icon(CursorIcon::Grabbing);
                self.viewport.pan(delta);
            }
            Gesture::Select { from, before } => {
                self.select_box(Rect::from_two_pos(*from, on_canvas), before, workspace)
            }
            Gesture::Move(moving) => self.move_along(moving, on_canvas, workspace),
            Gesture::Resize(index) => {
                if let Some(frame) = workspace.session.annotate_graph().frames.get_mut(*index) {
                    frame.size =
                        stored(snapped((on_canvas - point(frame.at)).max(Vec2::new(100.0, 60.0)).to_pos2()));
                }
            }
            Gesture::Wire(wiring) => {
                let port = self.port_for(wiring.anchor, on_canvas);
                if port != wiring.offer.as_ref().map(|(port, _)| *port) {
                    wiring.offer = port.map(|port| (port, self.plugs(wiring, port)));
                    wiring.offer.iter().for_each(|(_, plugs)| workspace.offer(plugs.clone()));
                }
            }
            Gesture::Cut(path) => path.extend((path.last() != Some(&on_canvas)).then_some(on_canvas)),
        }
        match gesture {
            _ if is_down => self.gesture = gesture,
            Gesture::Move(Move { loose: Some(item), splice: Some(link), .. }) => {
                let item = &self.model.items[item];
                self.wire_up(&item.id, &item.node_type, Purpose::Splice(link), workspace);
            }
            Gesture::Wire(wiring) => self.drop_wire(wiring, at, ctx, workspace),
            Gesture::Cut(path) => {
                let path: Vec<Pos2> = path.iter().map(|&at| self.viewport.to_screen(at)).collect();
                let is_cut = |link: &Link| {
                    let curve = Curve::of(*link, &self.model, self.viewport);
                    path.windows(2).any(|stroke| curve.crosses(stroke[0], stroke[1]))
                };
                self.disconnect(self.model.links.iter().copied().filter(is_cut), workspace);
            }
            _ => {}
        }
    }

    fn select_box(&self, area: Rect, before: &Selection, workspace: &mut Workspace) {
        let mut selection = before.clone();
        selection.nodes.extend(
            self.model.items.iter().filter(|item| item.rect.intersects(area)).map(|item| item.id.clone()),
        );
        let frames = workspace.session.graph().frames.iter().enumerate();
        selection.frames.extend(
            frames.filter(|(_, frame)| area.contains_rect(frame_rect(frame))).map(|(index, _)| index),
        );
        workspace.session.selection = selection;
    }

    fn move_along(&self, moving: &mut Move, pointer: Pos2, workspace: &mut Workspace) {
        let corner = snapped(pointer + moving.grip);
        let step = corner - std::mem::replace(&mut moving.corner, corner);
        if step == Vec2::ZERO {
            return;
        }
        let graph = workspace.session.annotate_graph();
        let shift = |at: &mut [f64; 2]| *at = stored(point(*at) + step);
        for id in &moving.moved.nodes {
            graph.nodes.get_mut(id).and_then(|node| node.at.as_mut()).map(shift);
        }
        for &index in &moving.moved.frames {
            graph.frames.get_mut(index).map(|frame| &mut frame.at).map(shift);
        }
        moving.splice = moving.loose.and_then(|item| {
            let item = &self.model.items[item];
            let rect = self.viewport.rect_to_screen(Rect::from_min_size(corner, item.rect.size()));
            let link = wires::nearest(
                &self.model,
                self.viewport,
                rect.center(),
                rect.size().min_elem().max(20.0) / 2.0,
            )?;
            self.fit(&item.node_type, Purpose::Splice(link)).map(|_| link)
        });
    }

    /// The port that a wire would join: the nearest of the other side, on or beside the node under it.
    fn port_for(&self, anchor: PortRef, at: Pos2) -> Option<PortRef> {
        let reach = (2.0 * REACH / self.viewport.zoom).min(40.0);
        let near = self
            .visible
            .iter()
            .filter(|&&item| item != anchor.item && self.model.items[item].rect.expand(reach).contains(at));
        let ports = near.flat_map(|&item| self.model.ports(item)).filter(|port| port.side != anchor.side);
        let distance = |port: &PortRef| self.model.position(*port).distance(at);
        let is_offered =
            |port: &PortRef| distance(port) <= reach || self.model.items[port.item].rect.contains(at);
        ports.filter(is_offered).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn plugs(&self, wiring: &Wiring, port: PortRef) -> Vec<Plug> {
        let Link { from, to } = link_between(wiring.anchor, port);
        let unplugged = wiring.lifted.map(|lifted| self.model.plug(None, lifted.to));
        unplugged.into_iter().chain([self.model.plug(Some(self.model.wire(from)), to)]).collect()
    }

    fn drop_wire(&mut self, wiring: Wiring, at: Pos2, ctx: &Context, workspace: &mut Workspace) {
        match (wiring.offer, wiring.lifted) {
            (Some((port, _)), Some(lifted)) if lifted.to == port => {}
            (Some((_, plugs)), _) => match workspace.rewiring.refusal(&plugs).map(str::to_owned) {
                Some(reason) => workspace.refuse_wire(&reason),
                None => workspace.rewire(plugs),
            },
            (None, Some(lifted)) => self.disconnect([lifted], workspace),
            (None, None) if self.over_node.is_some() => {}
            (None, None) => {
                self.open_finder(ctx, self.viewport.screen.clamp(at), Purpose::Join(wiring.anchor), workspace)
            }
        }
    }

    /// Starts whatever this frame's presses ask for.
    pub(super) fn answer_pointer(&mut self, ctx: &Context, press: Option<Press>, workspace: &mut Workspace) {
        let (pointer, modifiers) = ctx.input(|input| (input.pointer.clone(), input.modifiers));
        if pointer.any_pressed() {
            self.is_cancelled = false;
            self.press_at = pointer.press_origin().or(pointer.interact_pos()).filter(|_| self.is_hovered);
        }
        let Some(at) = self.press_at.filter(|_| self.gesture.is_idle() && !self.is_cancelled) else { return };
        let is_right_drag = pointer.secondary_down() && pointer.is_decidedly_dragging();
        let hit = || self.pointed_at(at, workspace);
        let pressed = |on_node: Option<Hit>| on_node.unwrap_or_else(|| self.behind_nodes(at, workspace));
        match press {
            _ if is_right_drag && modifiers.any() => {
                self.gesture = Gesture::Cut(vec![self.viewport.to_canvas(at)])
            }
            _ if is_right_drag || pointer.middle_down() => self.begin_pan(at, pointer.latest_pos()),
            _ if pointer.button_clicked(PointerButton::Secondary) => {
                self.right_click(ctx, at, hit(), workspace)
            }
            _ if pointer.primary_clicked() && modifiers.alt => {
                let hit = hit();
                let is_hit =
                    |link: &Link| [Hit::Wire(*link), Hit::Port(link.from), Hit::Port(link.to)].contains(&hit);
                self.disconnect(self.model.links.iter().copied().filter(is_hit), workspace);
            }
            Some(Press::Click(on_node)) => self.click(ctx, at, pressed(on_node), workspace),
            Some(_) if !pointer.primary_down() => {}
            Some(_) if modifiers.alt => self.begin_pan(at, pointer.latest_pos()),
            Some(Press::Drag(on_node)) => self.begin_drag(at, pressed(on_node), modifiers, workspace),
            None => {}
        }
    }

    fn begin_pan(&mut self, from: Pos2, now: Option<Pos2>) {
        self.viewport.pan(now.unwrap_or(from) - from);
        self.gesture = Gesture::Pan;
    }

    /// Selects a node or a frame. With `toggles`, it leaves the rest of the selection alone.
    fn select(&self, hit: Hit, toggles: bool, selection: &mut Selection) {
        if !toggles {
            *selection = Selection::default();
        }
        match hit {
            Hit::Node(item) | Hit::Port(PortRef { item, .. }) => {
                let id = &self.model.items[item].id;
                let _ = selection.nodes.remove(id) || selection.nodes.insert(id.clone());
            }
            Hit::FrameTitle(index) | Hit::FrameCorner(index) => {
                let _ = selection.frames.remove(&index) || selection.frames.insert(index);
            }
            Hit::Wire(_) | Hit::Nothing => {}
        }
    }

    fn ensure_selected(&self, hit: Hit, adds: bool, selection: &mut Selection) {
        let is_selected = match hit {
            Hit::Node(item) | Hit::Port(PortRef { item, .. }) => {
                selection.nodes.contains(&self.model.items[item].id)
            }
            Hit::FrameTitle(index) => selection.frames.contains(&index),
            _ => false,
        };
        if !is_selected {
            self.select(hit, adds, selection);
        }
    }

    fn begin_drag(&mut self, at: Pos2, hit: Hit, modifiers: Modifiers, workspace: &mut Workspace) {
        let (from, session) = (self.viewport.to_canvas(at), &mut workspace.session);
        self.gesture = match hit {
            Hit::Port(port) => {
                let lifted = self.model.link_into(port);
                Gesture::Wire(Wiring { anchor: lifted.map_or(port, |link| link.from), lifted, offer: None })
            }
            Hit::FrameCorner(index) => Gesture::Resize(index),
            Hit::Wire(_) | Hit::Nothing if modifiers.command => Gesture::Cut(vec![from]),
            Hit::Wire(_) | Hit::Nothing => Gesture::Select {
                from,
                before: if modifiers.shift { session.selection.clone() } else { Selection::default() },
            },
            Hit::Node(index) | Hit::FrameTitle(index) => {
                self.ensure_selected(hit, modifiers.shift, &mut session.selection);
                let is_node = matches!(hit, Hit::Node(_));
                let corner = if is_node {
                    self.model.items[index].rect.min
                } else {
                    point(session.graph().frames[index].at)
                };
                let is_loose =
                    |item: &usize| self.model.ports(*item).all(|port| !self.model.socket(port).is_wired);
                let loose = session.selection.only_node().map(|_| index).filter(is_loose);
                Gesture::Move(Move {
                    corner,
                    grip: corner - from,
                    moved: session.selected_with_contents(),
                    loose,
                    splice: None,
                })
            }
        };
    }

    fn right_click(&mut self, ctx: &Context, at: Pos2, hit: Hit, workspace: &mut Workspace) {
        match hit {
            Hit::Wire(link) => self.open_finder(ctx, at, Purpose::Splice(link), workspace),
            Hit::Nothing | Hit::FrameCorner(_) => self.open_finder(ctx, at, Purpose::Add, workspace),
            _ => {
                self.ensure_selected(hit, false, &mut workspace.session.selection);
                self.menu_at = Some(at);
            }
        }
    }

    fn click(&mut self, ctx: &Context, at: Pos2, hit: Hit, workspace: &mut Workspace) {
        let (modifiers, is_quick) =
            ctx.input(|i| (i.modifiers, i.pointer.button_double_clicked(PointerButton::Primary)));
        let is_double = self.last_click.replace(at).is_some_and(|last| is_quick && last.distance(at) < REACH);
        let purpose = if let Hit::Wire(link) = hit { Purpose::Splice(link) } else { Purpose::Add };
        if let Some(node) = self.letters.take_choice() {
            return self.add_node(ctx, node, self.viewport.to_canvas(at), purpose, workspace);
        }
        self.select(hit, modifiers.shift || modifiers.command, &mut workspace.session.selection);
        match hit {
            _ if !is_double || modifiers.any() => {}
            Hit::Wire(_) => {
                self.add_node(ctx, Node::new("reroute"), self.viewport.to_canvas(at), purpose, workspace)
            }
            Hit::Nothing => self.open_finder(ctx, at, purpose, workspace),
            Hit::Node(item) if self.model.items[item].node_type.name == "subgraph" => {
                workspace.run(Command::Enter)
            }
            Hit::Node(item) if !cards::header_rect(&self.model.items[item], self.viewport).contains(at) => {
                workspace.actions.push(Action::Show(Pane::Inspector));
            }
            _ => workspace.run(Command::Rename),
        }
    }

    pub(super) fn paint_gesture(&self, painter: &Painter, workspace: &Workspace) {
        let (model, viewport, Some(pointer)) = (&self.model, self.viewport, self.last_pointer) else {
            return;
        };
        match &self.gesture {
            Gesture::Select { from, .. } => {
                let area = Rect::from_two_pos(viewport.to_screen(*from), pointer);
                painter.rect(
                    area,
                    2.0,
                    theme::ACCENT.gamma_multiply(0.08),
                    Stroke::new(1.0_f32, theme::ACCENT),
                );
            }
            Gesture::Idle => {
                if let Some(&Finder { purpose: Purpose::Join(anchor), at, .. }) = self.finder.as_ref() {
                    self.paint_loose_wire(painter, anchor, viewport.to_screen(at), None);
                }
            }
            Gesture::Cut(path) => {
                let path = path.iter().map(|&at| viewport.to_screen(at)).collect();
                painter.add(Shape::line(path, Stroke::new(1.5_f32, theme::ERROR)));
            }
            Gesture::Wire(Wiring { anchor, offer, .. }) => {
                let end =
                    offer.as_ref().map_or(pointer, |(port, _)| viewport.to_screen(model.position(*port)));
                let refusal = offer.as_ref().and_then(|(_, plugs)| workspace.rewiring.refusal(plugs));
                self.paint_loose_wire(painter, *anchor, end, refusal.map(|_| theme::ERROR));
                offer.iter().for_each(|(port, _)| cards::paint_port(painter, model, viewport, *port, 1.35));
                if let Some(reason) = refusal {
                    super::tips::show(painter, |ui| crate::editor::widgets::prose(ui, reason, theme::ERROR));
                }
            }
            _ => {}
        }
    }

    fn paint_loose_wire(&self, painter: &Painter, anchor: PortRef, end: Pos2, color: Option<Color32>) {
        let (start, zoom) = (self.viewport.to_screen(self.model.position(anchor)), self.viewport.zoom);
        let (from, to) = if anchor.side == Side::Output { (start, end) } else { (end, start) };
        let (carries, mut mesh) = (self.model.socket(anchor).carries, Mesh::default());
        Curve::new(from, to, zoom).add_to(
            &mut mesh,
            wire_width(carries, zoom) + 0.6,
            color.unwrap_or(carries.color()),
        );
        painter.add(mesh);
    }
}
