//! The water, with its camera, floaters and clock.

use std::sync::Arc;

use eframe::egui::{
    Align, Align2, Button, Color32, Context, CursorIcon, Id, Layout, PointerButton, Pos2, Rect, Response,
    RichText, Sense, TextureId, Ui, UiBuilder, vec2,
};
use glam::{Vec2, Vec3Swizzles};

use super::scene::{SHAPES, choose_scene, floater_rows, tidy};
use crate::editor::analysis::Loaded;
use crate::editor::command::Command;
use crate::editor::session::Revision;
use crate::editor::widgets::{self, Field};
use crate::editor::workspace::{Clock, Workspace};
use crate::editor::{Graphics, theme};
use crate::graph::{Camera, Floater, FloaterShape, Scene, SceneName};
use crate::render::{AutoScale, Frame, Preview};

const BAR_HEIGHT: f32 = 31.0;
/// How high a dragged floater is held.
const LIFT_M: f32 = 1.0;
/// How long the picture must hold still before it is drawn again at its best.
const SETTLE_S: f64 = 0.3;
const SCRUB_SPAN_S: f64 = 60.0;

/// Everything but time that the picture depends on.
#[derive(Clone, PartialEq)]
struct Look {
    /// Changes with the water and its numbers.
    water: Revision,
    scene: Scene,
    size_px: [u32; 2],
    wireframe: bool,
}

struct Drawn {
    look: Look,
    seconds: f64,
    /// When, by egui's clock.
    at_s: f64,
    is_best: bool,
}

/// What a right-click was on.
#[derive(Clone, Copy)]
enum Menu {
    Floater(usize),
    Water(Vec2),
}

struct Stage {
    graphics: Graphics,
    preview: Preview,
    auto_scale: AutoScale,
    scale: f32,
    texture: Option<TextureId>,
    /// The newest water without errors, and the numbers that it was last given.
    water: Option<Arc<Loaded>>,
    values: Revision,
    changed: Revision,
    drawn: Option<Drawn>,
    camera: Option<Camera>,
    rect: Rect,
    held: Option<usize>,
    menu: Option<(Pos2, Menu)>,
    shader_failure: Option<String>,
    draw_failure: Option<String>,
}

pub struct PreviewPane(Option<Stage>);

impl PreviewPane {
    pub fn new(graphics: Option<Graphics>) -> Self {
        Self(graphics.map(|graphics| Stage {
            preview: Preview::new(&graphics.gpu),
            auto_scale: AutoScale::new(&graphics.gpu),
            scale: 1.0,
            graphics,
            texture: None,
            water: None,
            values: Revision::default(),
            changed: Revision::default(),
            drawn: None,
            camera: None,
            rect: Rect::NOTHING,
            held: None,
            menu: None,
            shader_failure: None,
            draw_failure: None,
        }))
    }

    pub fn renderer(&self) -> Option<(&Preview, Rect)> {
        self.0.as_ref().map(|stage| (&stage.preview, stage.rect))
    }

    pub fn is_busy(&self) -> bool {
        self.0.as_ref().is_some_and(|stage| stage.preview.is_building())
    }

    /// The camera of the last picture.
    pub fn camera(&self) -> Option<Camera> {
        self.0.as_ref()?.camera
    }

    /// Passes on new water and new numbers.
    pub fn update(&mut self, ctx: &Context, workspace: &Workspace) {
        let Some(stage) = &mut self.0 else { return };
        if let Some(outcome) = stage.preview.poll_water() {
            (stage.shader_failure, stage.changed) =
                (outcome.err().map(|error| error.to_string()), Revision::next());
            ctx.request_repaint();
        }
        let newest = workspace.compiler.latest().and_then(|analysis| analysis.water.as_ref());
        if let Some(water) =
            newest.filter(|new| stage.water.as_ref().is_none_or(|old| !Arc::ptr_eq(old, new)))
        {
            let ctx = ctx.clone();
            stage
                .preview
                .request_water(water.images.clone(), water.compiled.clone(), move || ctx.request_repaint());
            (stage.water, stage.values) = (Some(water.clone()), Revision::default());
        }
        // Until an edit of the structure is compiled, the numbers given before it still stand.
        let revisions = workspace.session.revisions();
        let has_numbers = revisions.values != revisions.structure;
        if let Some(water) = stage.water.as_ref().filter(|_| has_numbers && stage.values != revisions.values)
        {
            let mut parameters = water.compiled.parameters.clone();
            workspace.session.apply_typed(&mut parameters);
            stage.preview.set_parameters(&parameters);
            (stage.values, stage.changed) = (revisions.values, Revision::next());
        }
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let pane = ui.max_rect();
        let (rect, bar) = pane.split_top_bottom_at_y((pane.bottom() - BAR_HEIGHT).max(pane.top()));
        ui.painter().rect_filled(rect, 0.0, theme::CHROME);
        if let Some(stage) = &mut self.0 {
            let is_flat = workspace.session.document().scene.name == SceneName::Flat;
            let square = Rect::from_center_size(rect.center(), [rect.size().min_elem(); 2].into());
            stage.rect = if is_flat { square } else { rect };
            let response =
                ui.interact(rect, Id::new("preview"), Sense { focusable: false, ..Sense::click_and_drag() });
            if !is_flat {
                stage.answer_pointer(&response, workspace);
            }
            stage.draw(ui, workspace);
            stage.show_menu(ui.ctx(), workspace);
            stage.show_state(ui, rect, workspace);
        }
        let builder = UiBuilder::new().max_rect(bar.shrink2(vec2(6.0, 5.0)));
        toolbar(&mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center))), workspace);
    }
}

impl Stage {
    fn draw(&mut self, ui: &Ui, workspace: &Workspace) {
        let (ctx, document, clock) = (ui.ctx(), workspace.session.document(), &workspace.clock);
        let size_px = [self.rect.width(), self.rect.height()]
            .map(|side| (side * ctx.pixels_per_point()).round() as u32);
        let scene = Scene { camera: workspace.camera.or(document.scene.camera), ..document.scene.clone() };
        let look = Look { water: self.changed, scene, size_px, wireframe: workspace.wireframe };
        let (now_s, is_down, is_in_use) = ctx.input(|input| {
            (
                input.time,
                input.pointer.any_down(),
                input.pointer.time_since_last_movement() < 0.3 || !input.events.is_empty(),
            )
        });
        let is_best = match self.drawn.as_ref().filter(|drawn| drawn.look == look) {
            None => Some(false),
            // On a slow adapter the water takes turns with the user's hands, so the canvas stays quick.
            Some(drawn) if drawn.seconds != clock.seconds => {
                let cost_s = self.preview.frame_ms().unwrap_or(0.0) / 1e3;
                let yields = cost_s > 0.02 && is_in_use && !ui.rect_contains_pointer(ui.max_rect());
                (!yields || now_s - drawn.at_s > (4.0 * cost_s).min(1.0)).then_some(false)
            }
            Some(drawn) => (!drawn.is_best && !is_down && now_s - drawn.at_s >= SETTLE_S).then_some(true),
        };
        if let Some(is_best) = is_best.filter(|_| !size_px.contains(&0)) {
            if !is_best {
                self.scale = self.auto_scale.update(self.preview.frame_ms());
            }
            let frame = Frame {
                scene: &look.scene,
                seconds: clock.seconds,
                scale: if is_best { 1.0 } else { self.scale },
                samples: if is_best && !self.graphics.gpu.is_software() { 4 } else { 1 },
                wireframe: look.wireframe,
                checkerboard: true,
                ..Frame::new(document, size_px)
            };
            self.camera = self.preview.camera(&frame).ok();
            self.draw_failure = self.render(&frame).err();
            self.drawn = Some(Drawn { look, seconds: clock.seconds, at_s: now_s, is_best });
        }
        match &self.drawn {
            Some(drawn) if clock.is_playing || drawn.seconds != clock.seconds && !size_px.contains(&0) => {
                ctx.request_repaint()
            }
            Some(drawn) if !drawn.is_best && !size_px.contains(&0) => {
                ctx.request_repaint_after_secs(SETTLE_S as f32)
            }
            _ => {}
        }
        if let Some(texture) = self.texture {
            ui.painter().image(
                texture,
                self.rect,
                Rect::from_min_max(Pos2::ZERO, [1.0; 2].into()),
                Color32::WHITE,
            );
        }
    }

    fn render(&mut self, frame: &Frame) -> Result<(), String> {
        let picture = self.preview.draw(frame).map_err(|error| error.to_string())?;
        let (device, mut renderer) = (&self.graphics.gpu.device, self.graphics.renderer.write());
        match self.texture {
            Some(id) => {
                renderer.update_egui_texture_from_wgpu_texture(device, picture, wgpu::FilterMode::Linear, id)
            }
            None => {
                self.texture =
                    Some(renderer.register_native_texture(device, picture, wgpu::FilterMode::Linear))
            }
        }
        Ok(())
    }

    fn uv(&self, at: Pos2) -> Vec2 {
        <[f32; 2]>::from((at - self.rect.min) / self.rect.size()).into()
    }

    fn answer_pointer(&mut self, response: &Response, workspace: &mut Workspace) {
        let (ctx, Some(mut camera)) = (&response.ctx, workspace.camera.or(self.camera)) else { return };
        let (pressed_at, at) =
            ctx.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos().unwrap_or_default()));
        let under = |stage: &Self, height_m| stage.preview.view()?.ray(stage.uv(at)).at_height(height_m);
        if response.drag_started_by(PointerButton::Primary) {
            self.held = pressed_at.and_then(|at| self.preview.pick_floater(self.uv(at)));
        }
        if let Some(index) = self.held {
            ctx.set_cursor_icon(CursorIcon::Grabbing);
            if let Some(point) = under(self, LIFT_M) {
                let xz = tidy(point.xz());
                self.preview.hold_floater(index, glam::Vec3::new(xz.x, LIFT_M, xz.y));
            }
            if !response.dragged() {
                let dropped = self.preview.release_floater(index);
                workspace.edit_floaters(|list| {
                    list.get_mut(index).into_iter().zip(dropped).for_each(|(floater, at)| floater.at = at)
                });
                self.held = None;
            }
            self.changed = Revision::next();
            return;
        }
        let floater = response.hovered().then(|| self.preview.pick_floater(self.uv(at))).flatten();
        if floater.is_some() && !response.dragged() {
            ctx.set_cursor_icon(CursorIcon::Grab);
        }
        if response.secondary_clicked() && workspace.session.document().scene.name.has_sea_level() {
            let water = under(self, 0.0).map(|point| Menu::Water(tidy(point.xz())));
            self.menu = floater.map(Menu::Floater).or(water).map(|menu| (at, menu));
        }
        let before = camera;
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / self.rect.height()));
        if drag != Vec2::ZERO {
            let orbits =
                response.dragged_by(PointerButton::Primary) && !ctx.input(|input| input.modifiers.any());
            if orbits { camera.orbit(drag) } else { camera.pan(drag) }
        }
        let zoom = ctx.input(|input| input.zoom_delta() * (input.raw_scroll_delta.y * 0.003).exp());
        if response.hovered() && zoom != 1.0 {
            camera.zoom(zoom);
        }
        if camera != before {
            workspace.camera = Some(camera);
        }
    }

    fn show_menu(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let Some((at, menu)) = self.menu else { return };
        let width = if matches!(menu, Menu::Floater(_)) { 260.0 } else { 120.0 };
        let mut is_done = false;
        let shown = widgets::floating(Id::new("floater menu"), at, width, ctx, |ui| {
            workspace.edit_floaters(|list| match menu {
                Menu::Floater(index) => {
                    is_done = list.get_mut(index).is_none_or(|floater| floater_rows(ui, floater));
                    list.drain(index.min(list.len())..(index + usize::from(is_done)).min(list.len()));
                }
                Menu::Water(at) => {
                    for (shape, name) in FloaterShape::ALL.into_iter().zip(SHAPES) {
                        if ui
                            .add_sized([width, 21.0], Button::new(format!("Add a {}", name.to_lowercase())))
                            .clicked()
                        {
                            list.push(Floater { shape, at, ..Floater::default() });
                            is_done = true;
                        }
                    }
                }
            });
        });
        let has_list_open = ctx.memory(|memory| memory.any_popup_open());
        if is_done || (!has_list_open && widgets::is_dismissed(ctx, shown.response.rect)) {
            self.menu = None;
        }
    }

    /// The frame time, and anything that makes the picture other than the graph's.
    fn show_state(&self, ui: &mut Ui, rect: Rect, workspace: &mut Workspace) {
        let is_reduced = self.scale < 1.0 && self.drawn.as_ref().is_some_and(|drawn| !drawn.is_best);
        let resolution = if is_reduced { format!("  ·  {:.0}%", 100.0 * self.scale) } else { String::new() };
        let frame_ms =
            self.preview.frame_ms().unwrap_or_else(|| f64::from(ui.input(|input| input.stable_dt)) * 1e3);
        let text = if self.preview.is_building() {
            "compiling…".to_owned()
        } else {
            format!("{frame_ms:.1} ms{resolution}")
        };
        let galley = ui.painter().layout_no_wrap(text, theme::font(11.0), theme::TEXT);
        let chip =
            Align2::RIGHT_TOP.align_size_within_rect(galley.size() + vec2(12.0, 6.0), rect.shrink(6.0));
        ui.painter().rect_filled(chip, 4.0, Color32::from_black_alpha(120));
        ui.painter().galley(chip.min + vec2(6.0, 3.0), galley, theme::TEXT);

        if let Some(solo) = workspace.session.solo() {
            let button = Button::new(RichText::new(format!("Solo: {solo}  🗙")).color(theme::OUTLINE))
                .fill(theme::WARNING);
            if ui.new_child(UiBuilder::new().max_rect(rect.shrink(6.0))).add(button).clicked() {
                workspace.session.set_solo(None);
            }
        }
        let is_broken = workspace.compiler.latest().is_some_and(|analysis| analysis.water.is_none());
        let stale = (is_broken && self.water.is_some())
            .then_some("The graph has errors, so this is the last water that compiled.");
        let failure = self.draw_failure.as_deref().or(self.shader_failure.as_deref());
        if let Some(text) = failure.or(stale).or(is_broken.then_some("The graph has errors.")) {
            super::banner(ui.painter(), rect, text);
        }
    }
}

fn toolbar(ui: &mut Ui, workspace: &mut Workspace) {
    fn button(ui: &mut Ui, text: &str, command: Command, workspace: &mut Workspace) {
        let button = Button::new(text)
            .selected(command != Command::Play && command.is_on(workspace))
            .min_size(vec2(26.0, 0.0));
        let tip = format!("{}   {}", command.label(), command.shortcut(ui.ctx()));
        if ui.add_enabled(command.is_enabled(workspace), button).on_hover_text(tip.trim_end()).clicked() {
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
