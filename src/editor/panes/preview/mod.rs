//! The water, with its camera, floaters and clock.

mod pointer;
mod renderer;
mod sailing;
mod toolbar;

use std::sync::Arc;

use eframe::egui::{
    Align, Align2, Button, Color32, Context, Id, Layout, Painter, Pos2, Rect, RichText, Sense, Ui, UiBuilder,
    vec2,
};
use glam::Vec3;

pub use renderer::{Graphics, Picture};

use crate::compile::{Geometry, Parameters};
use crate::editor::background::analysis::Loaded;
use crate::editor::background::scene_files::LoadedScene;
use crate::editor::session::Revision;
use crate::editor::theme;
use crate::editor::workspace::Workspace;
use crate::graph::{FloaterShape, Scene, SceneName};
use crate::support::cache::Same;
use renderer::{FrameRequest, FrameSettings, PreviewRenderer, RenderRequest};

const BAR_HEIGHT: f32 = 31.0;
/// How long the picture must hold still before it is drawn again at its best.
const SETTLE_S: f64 = 0.3;

/// The last frame that was requested.
struct Drawn {
    settings: FrameSettings,
    seconds: f64,
    /// When it was last being drawn, by egui's clock.
    at_s: f64,
    is_best: bool,
}

struct LivePreview {
    renderer: PreviewRenderer,
    /// The newest water without errors, with the numbers typed since.
    water: Option<(Arc<Loaded>, Arc<Parameters>)>,
    values: Revision,
    /// The document and geometry that the water was last made for, and whether its first pipeline is ready.
    made_for: (Revision, Geometry),
    is_ready: bool,
    /// `None` once the water or its numbers have changed.
    drawn: Option<Drawn>,
    rect: Rect,
    held: Option<(usize, Vec3)>,
    voyage: sailing::Voyage,
    menu: Option<(Pos2, pointer::Menu)>,
    /// Whether the last frame showed the pane, and had a picture still to request.
    is_behind: bool,
}

pub struct PreviewPane(Option<LivePreview>);

impl PreviewPane {
    pub fn new(ctx: &Context, graphics: Option<Graphics>) -> Self {
        Self(graphics.map(|graphics| LivePreview {
            renderer: PreviewRenderer::new(ctx, graphics),
            water: None,
            values: Revision::default(),
            made_for: Default::default(),
            is_ready: false,
            drawn: None,
            rect: Rect::NOTHING,
            held: None,
            voyage: Default::default(),
            menu: None,
            is_behind: false,
        }))
    }

    /// The last picture, and where it is on the screen.
    pub fn picture(&self) -> Option<(&Picture, Rect)> {
        self.0.as_ref().map(|live| (&live.renderer.picture, live.rect))
    }

    /// Whether an edit has yet to reach the picture. Playing does not count.
    pub fn is_busy(&self, is_playing: bool) -> bool {
        let is_busy = |live: &LivePreview| {
            live.renderer.picture.is_building || live.is_behind || (live.renderer.is_drawing() && !is_playing)
        };
        self.0.as_ref().is_some_and(is_busy)
    }

    /// Passes on new water and new numbers.
    pub fn update(&mut self, ctx: &Context, workspace: &Workspace) {
        let Some(live) = &mut self.0 else { return };
        let is_built = live.renderer.poll();
        let mut has_changed = is_built;
        let newest = workspace.compiler.latest().and_then(|analysis| {
            let made_for = (analysis.identity, analysis.shown.compiled.geometry);
            let is_first = std::mem::replace(&mut live.made_for, made_for) != made_for;
            live.is_ready = !is_first && (live.is_ready || is_built);
            // With no earlier water to keep, a graph with errors is drawn as far as it goes.
            analysis.water.as_ref().or(is_first.then_some(&analysis.shown))
        });
        let newest = newest.filter(|new| live.water.as_ref().is_none_or(|(old, _)| !Arc::ptr_eq(old, new)));
        if let Some(water) = newest {
            live.water = Some((water.clone(), Arc::new(water.compiled.parameters.clone())));
            live.values = Revision::default();
        }
        let values = workspace.session.revisions().values;
        if let Some((_, parameters)) = live.water.as_mut().filter(|_| live.values != values) {
            workspace.session.apply_typed(Arc::make_mut(parameters));
            has_changed |= newest.is_none() && values != workspace.session.revisions().structure;
            live.values = values;
        }
        if newest.is_some() || is_built {
            live.renderer.submit(RenderRequest { water: live.water.clone(), frame: None });
        }
        if has_changed {
            (live.drawn, live.is_behind) = (None, false);
            ctx.request_repaint();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let pane = ui.max_rect();
        let (rect, bar) = pane.split_top_bottom_at_y((pane.bottom() - BAR_HEIGHT).max(pane.top()));
        ui.painter().rect_filled(rect, 0.0, theme::CHROME);
        if let Some(live) = &mut self.0 {
            let is_flat = workspace.session.document().scene.name == SceneName::Flat;
            let square = Rect::from_center_size(rect.center(), [rect.size().min_elem(); 2].into());
            live.rect = if is_flat { square } else { rect };
            let response =
                ui.interact(rect, Id::new("preview"), Sense { focusable: false, ..Sense::click_and_drag() });
            if !is_flat {
                live.answer_pointer(&response, workspace);
            }
            live.sail(ui.ctx(), workspace);
            live.request_frame(ui.ctx(), workspace);
            if let Some(texture) = live.renderer.picture.texture {
                ui.painter().image(
                    texture,
                    live.rect,
                    Rect::from_min_max(Pos2::ZERO, [1.0; 2].into()),
                    Color32::WHITE,
                );
            }
            live.show_menu(ui.ctx(), workspace);
            live.show_keys(ui);
            live.show_state(ui, rect, workspace);
        }
        let builder = UiBuilder::new().max_rect(bar.shrink2(vec2(6.0, 5.0)));
        toolbar::toolbar(&mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center))), workspace);
    }
}

impl LivePreview {
    /// Draws only when something has changed, and once more at full quality when it has stopped changing.
    fn request_frame(&mut self, ctx: &Context, workspace: &Workspace) {
        let (document, clock) = (workspace.session.document(), &workspace.clock);
        let size_px = [self.rect.width(), self.rect.height()]
            .map(|side| (side * ctx.pixels_per_point()).round() as u32);
        let mut scene =
            Scene { camera: workspace.camera.or(document.scene.camera), ..document.scene.clone() };
        // The water goes on, with a buoy to mark each hull that cannot be floated.
        let wrecks = &workspace.scene_loader.latest.wrecks;
        for floater in scene.floaters.iter_mut().flatten().filter(|floater| wrecks.contains(&floater.shape)) {
            floater.shape = FloaterShape::Buoy;
        }
        let files = Same(Arc::clone(&workspace.scene_loader.latest));
        let settings = FrameSettings {
            scene,
            files,
            size_px,
            wireframe: workspace.wireframe,
            held: self.held,
            helm: self.voyage.helm(),
            follows: workspace.sailing.followed,
        };
        let (now_s, is_down) = ctx.input(|input| (input.time, input.pointer.any_down()));
        let unchanged =
            self.drawn.as_mut().filter(|drawn| drawn.settings == settings && drawn.seconds == clock.seconds);
        self.is_behind = false;
        let has_water = self.is_ready
            && workspace.scene_loader.is_ready_for(document)
            && self.made_for == (workspace.session.revisions().identity, settings.scene.name.geometry());
        let is_best = match unchanged {
            _ if size_px.contains(&0) || !has_water => return,
            Some(drawn) if self.renderer.is_drawing() => return drawn.at_s = now_s,
            None if self.renderer.is_drawing() => return self.is_behind = !clock.is_playing,
            None => false,
            Some(_) if clock.is_playing && clock.speed > 0.0 => return ctx.request_repaint(),
            Some(drawn) if drawn.is_best || is_down => return,
            Some(drawn) if now_s - drawn.at_s < SETTLE_S => {
                return ctx.request_repaint_after_secs(SETTLE_S as f32);
            }
            Some(_) => true,
        };
        let wanted = FrameRequest {
            settings: settings.clone(),
            document: document.header(),
            seconds: clock.seconds,
            is_best,
        };
        self.renderer.submit(RenderRequest { water: self.water.clone(), frame: Some(wanted) });
        self.voyage.note_request();
        self.drawn = Some(Drawn { settings, seconds: clock.seconds, at_s: now_s, is_best });
        if !self.renderer.is_drawing() {
            ctx.request_repaint();
        }
    }

    /// The frame time, and anything that makes the picture other than the graph's.
    fn show_state(&self, ui: &mut Ui, rect: Rect, workspace: &mut Workspace) {
        let picture = &self.renderer.picture;
        let text = match picture.scale {
            _ if workspace.scene_loader.is_busy() => "loading…".to_owned(),
            _ if picture.is_building || picture.view.is_none() => "compiling…".to_owned(),
            _ if !workspace.clock.is_playing && self.drawn.as_ref().is_some_and(|drawn| drawn.is_best) => {
                "paused".to_owned()
            }
            1.0.. => format!("{:.1} ms", picture.frame_ms),
            scale => format!("{:.1} ms  ·  {:.0}%", picture.frame_ms, 100.0 * scale),
        };
        chip(ui.painter(), rect, Align2::RIGHT_TOP, text);

        if let Some(solo) = workspace.session.solo() {
            let button = Button::new(RichText::new(format!("Solo: {solo}  🗙")).color(theme::OUTLINE))
                .fill(theme::WARNING);
            if ui.new_child(UiBuilder::new().max_rect(rect.shrink(6.0))).add(button).clicked() {
                workspace.session.set_solo(None);
            }
        }
        let is_broken = workspace.compiler.latest().is_some_and(|analysis| analysis.water.is_none());
        let LoadedScene { faults, .. } = &*workspace.scene_loader.latest;
        let fault = faults.errors.iter().chain(&faults.warnings).next().map(ToString::to_string);
        let failure =
            picture.draw_failure.as_deref().or(picture.shader_failure.as_deref()).or(fault.as_deref());
        if let Some(text) =
            failure.or(is_broken.then_some("The graph has errors, so the water is not following it."))
        {
            super::banner(ui.painter(), rect, text);
        }
    }
}

/// A few words over the edge of the picture.
fn chip(painter: &Painter, picture: Rect, align: Align2, text: String) {
    let galley = painter.layout_no_wrap(text, theme::font(11.0), theme::TEXT);
    let chip = align.align_size_within_rect(galley.size() + vec2(12.0, 6.0), picture.shrink(6.0));
    painter.rect_filled(chip, 4.0, Color32::from_black_alpha(190));
    painter.galley(chip.min + vec2(6.0, 3.0), galley, theme::TEXT);
}
