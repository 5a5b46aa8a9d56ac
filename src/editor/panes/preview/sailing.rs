//! Sailing a floater with the arrow keys, which nothing else uses, and a camera that follows it.

use std::f32::consts::{PI, TAU};

use eframe::egui::{Align2, Context, Key, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::LivePreview;
use crate::cpu::Helm;
use crate::editor::session::Revision;
use crate::editor::widgets;
use crate::editor::workspace::models::tidy;
use crate::editor::workspace::{Sailing, Workspace};
use crate::graph::Camera;

/// The share of its turn that the camera makes up in a second.
const SWING_PER_S: f32 = 2.5;

/// What the pane knows of the voyage from the frame before.
#[derive(Default)]
pub struct Voyage {
    /// The document that it is in.
    identity: Revision,
    sailing: Sailing,
    /// The throttle and the rudder, summed over the time since a picture was requested, and that time. Where pictures
    /// are slow, a key that is pressed between two of them still counts.
    asked: (Vec2, f32),
    /// The heading that the camera has turned to.
    yaw: f32,
}

impl Voyage {
    pub fn helm(&self) -> Option<(usize, Helm)> {
        let Vec2 { x: throttle, y: rudder } = self.asked.0 / self.asked.1.max(f32::MIN_POSITIVE);
        Some((self.sailing.steered?, Helm { throttle, rudder }))
    }

    pub fn note_request(&mut self) {
        self.asked = Default::default();
    }
}

impl LivePreview {
    pub(super) fn sail(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let identity = workspace.session.revisions().identity;
        if identity != self.voyage.identity {
            (self.voyage, workspace.sailing) = (Voyage { identity, ..Voyage::default() }, Sailing::default());
        }
        let has_keys = !widgets::is_typing(ctx);
        let count = workspace.session.document().scene.placed_floaters().len();
        let sailing = &mut workspace.sailing;
        if has_keys && self.menu.is_none() && ctx.input(|input| input.key_pressed(Key::Escape)) {
            *sailing = Sailing::default();
        }
        sailing.keep_within(count);
        let now = *sailing;
        let before = std::mem::replace(&mut self.voyage.sailing, now);
        if before.steered != now.steered {
            before
                .steered
                .filter(|_| before.count == now.count)
                .inspect(|&index| self.leave(index, workspace));
            if now.steered.is_some() {
                (workspace.clock.is_playing, self.menu) = (true, None);
            }
        }
        let axis = |less: Key, more: Key| {
            let is_held = |key| has_keys && ctx.input(|input| input.key_down(key));
            f32::from(is_held(more)) - f32::from(is_held(less))
        };
        if workspace.clock.is_playing && now.steered.is_some() {
            let keys = Vec2::new(axis(Key::ArrowDown, Key::ArrowUp), axis(Key::ArrowLeft, Key::ArrowRight));
            let frame_s = ctx.input(|input| input.unstable_dt);
            self.voyage.asked = (self.voyage.asked.0 + keys * frame_s, self.voyage.asked.1 + frame_s);
        }
        if now.steered.is_some() && has_keys {
            // Or the arrows would also move the focus from button to button.
            ctx.memory_mut(|memory| memory.focused().inspect(|&id| memory.surrender_focus(id)));
        }
        if let Some(index) = now.followed {
            let is_new =
                before.followed != now.followed || (now.steered.is_some() && before.steered != now.steered);
            self.follow(ctx, index, is_new, workspace);
        }
    }

    /// Saves a floater where it was sailed to.
    fn leave(&self, index: usize, workspace: &mut Workspace) {
        let Some(&(_, pose)) = self.renderer.picture.floaters.get(index) else { return };
        workspace.edit_floaters(|list| {
            if let Some(floater) = list.get_mut(index) {
                (floater.at, floater.yaw_deg) = (tidy(pose.position.xz()), pose.yaw().to_degrees().round());
            }
        });
    }

    /// The renderer centres each frame on the floater. This keeps the saved camera with it, and swings that round.
    fn follow(&mut self, ctx: &Context, index: usize, is_new: bool, workspace: &mut Workspace) {
        let picture = &self.renderer.picture;
        let (Some(&(bounds, pose)), Some(camera)) =
            (picture.floaters.get(index), workspace.camera.or(picture.camera))
        else {
            return;
        };
        let length_m = (bounds.max - bounds.min).max_element();
        let middle = pose.position + pose.rotation * bounds.centre();
        let is_level = workspace.session.document().scene.name.has_sea_level();
        // On level water the horizon holds still while the floater bobs.
        let height_m = if is_level { 0.0 } else { middle.y } + 0.15 * length_m;
        let mut camera = Camera { target: Vec3::new(middle.x, height_m, middle.z), ..camera };
        let is_steered = self.voyage.sailing.steered == Some(index);
        if is_new {
            self.voyage.yaw = pose.yaw();
            camera.distance_m = 2.2 * length_m + 2.0;
            if is_steered {
                (camera.yaw_deg, camera.pitch_deg) = (pose.yaw().to_degrees(), 15.0);
            }
        } else if is_steered && workspace.clock.is_playing {
            let behind = (pose.yaw() - self.voyage.yaw + PI).rem_euclid(TAU) - PI;
            let swing = behind * (SWING_PER_S * ctx.input(|input| input.unstable_dt)).min(1.0);
            self.voyage.yaw += swing;
            camera.yaw_deg = (camera.yaw_deg + swing.to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
        }
        camera.keep_within(&workspace.session.document().scene);
        workspace.camera = Some(camera);
    }

    pub(super) fn show_keys(&self, ui: &Ui) {
        let text = match self.voyage.sailing {
            Sailing { steered: Some(_), .. } => "Arrow keys sail  ·  Esc leaves it here",
            Sailing { followed: Some(_), .. } => "Following  ·  Esc stops",
            Sailing { .. } => return,
        };
        super::chip(ui.painter(), self.rect, Align2::CENTER_BOTTOM, text.to_owned());
    }
}
