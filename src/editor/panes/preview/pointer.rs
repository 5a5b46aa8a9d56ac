//! What the pointer does in the preview: it moves the camera and the floaters.

use eframe::egui::{Button, Context, CursorIcon, Id, PointerButton, Pos2, Response};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::LivePreview;
use crate::cpu::pick;
use crate::editor::panes::scene::{SHAPES, floater_rows, sailing_row};
use crate::editor::widgets;
use crate::editor::workspace::Workspace;
use crate::editor::workspace::models::tidy;
use crate::graph::{Floater, FloaterShape};
use crate::preview::Ray;

/// How high a dragged floater is held.
const LIFT_M: f32 = 1.0;

/// What a right-click was on.
#[derive(Clone, Copy)]
pub enum Menu {
    Floater(usize),
    Water(Vec2),
}

impl LivePreview {
    fn ray(&self, at: Pos2) -> Option<Ray> {
        Some(
            self.renderer.picture.view?.ray(<[f32; 2]>::from((at - self.rect.min) / self.rect.size()).into()),
        )
    }

    /// The point under the pointer that is `lift_m` above the water at rest.
    fn over_water(&self, at: Pos2, lift_m: f32, workspace: &Workspace) -> Option<Vec3> {
        const STEPS: u16 = 1024;
        let (ray, document) = (self.ray(at)?, workspace.session.document());
        let mesh = workspace.scene_loader.latest.files.clone().water_mesh(document, &document.scene).ok()?;
        let Some(mesh) = mesh.map(|mesh| mesh.queried()) else { return ray.at_height(lift_m) };
        let [low, high] = mesh.bounds();
        let nearest_m = (low.midpoint(high) - ray.origin).dot(ray.direction);
        let reach_m = 0.5 * low.distance(high) + lift_m;
        let along_m =
            (0..=STEPS).map(|step| nearest_m + reach_m * (2.0 * f32::from(step) / f32::from(STEPS) - 1.0));
        along_m.filter(|&along_m| along_m > 0.0).find_map(|along_m| {
            let point = ray.origin + ray.direction * along_m;
            let height_m = mesh.over(point.xz().as_dvec2(), f64::INFINITY)?.position.y as f32 + lift_m;
            (point.y <= height_m).then_some(point.with_y(height_m))
        })
    }

    fn floater_at(&self, at: Pos2) -> Option<usize> {
        let ray = self.ray(at)?;
        pick(self.renderer.picture.floaters.iter().copied(), ray.origin, ray.direction)
    }

    pub(super) fn answer_pointer(&mut self, response: &Response, workspace: &mut Workspace) {
        let ctx = &response.ctx;
        let (pressed_at, at) =
            ctx.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos().unwrap_or_default()));
        if response.drag_started_by(PointerButton::Primary) {
            let grabbed = pressed_at.and_then(|at| self.floater_at(at));
            // Carrying the floater that the camera follows would have the two chase each other.
            let grabbed = grabbed.filter(|&index| {
                ![workspace.sailing.followed, workspace.sailing.steered].contains(&Some(index))
            });
            self.held = grabbed.map(|index| (index, self.renderer.picture.floaters[index].1.position));
        }
        if let Some((index, position)) = self.held {
            ctx.set_cursor_icon(CursorIcon::Grabbing);
            let position = self.over_water(at, LIFT_M, workspace).unwrap_or(position);
            let xz = tidy(position.xz());
            self.held = response.dragged().then_some((index, Vec3::new(xz.x, position.y, xz.y)));
            if self.held.is_none() {
                workspace.edit_floaters(|list| {
                    list.get_mut(index).into_iter().for_each(|floater| floater.at = xz)
                });
            }
            return;
        }
        let floater = response.hovered().then(|| self.floater_at(at)).flatten();
        if floater.is_some() && !response.dragged() {
            ctx.set_cursor_icon(CursorIcon::Grab);
        }
        if response.secondary_clicked() && workspace.session.document().scene.name.has_floaters() {
            self.menu = floater
                .map(Menu::Floater)
                .or(self.over_water(at, 0.0, workspace).map(|water| Menu::Water(tidy(water.xz()))))
                .map(|menu| (at, menu));
        }
        self.move_camera(response, workspace);
    }

    fn move_camera(&self, response: &Response, workspace: &mut Workspace) {
        let Some(before) = workspace.camera.or(self.renderer.picture.camera) else { return };
        if let Some(ray) =
            response.hover_pos().filter(|_| response.double_clicked()).and_then(|at| self.ray(at))
        {
            return workspace.go_to(ray, before);
        }
        let (mut camera, ctx) = (before, &response.ctx);
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / self.rect.height()));
        if drag != Vec2::ZERO && drag.is_finite() {
            let orbits =
                response.dragged_by(PointerButton::Primary) && !ctx.input(|input| input.modifiers.any());
            if orbits { camera.orbit(drag) } else { camera.pan(drag) }
        }
        let zoom = ctx.input(|input| input.zoom_delta() * (input.raw_scroll_delta.y * 0.003).exp());
        if response.hovered() && zoom != 1.0 {
            camera.zoom(zoom);
        }
        if camera != before {
            camera.keep_within(&workspace.session.document().scene);
            workspace.camera = Some(camera);
        }
    }

    pub(super) fn show_menu(&mut self, ctx: &Context, workspace: &mut Workspace) {
        let Some((at, menu)) = self.menu else { return };
        let width = if matches!(menu, Menu::Floater(_)) { 260.0 } else { 120.0 };
        let (mut is_done, mut sailing) = (false, workspace.sailing);
        let shown = widgets::floating(Id::new("floater menu"), at, width, ctx, |ui| {
            workspace.edit_floaters(|list| match menu {
                Menu::Floater(index) => {
                    is_done = list.get_mut(index).is_none_or(|floater| floater_rows(ui, floater));
                    sailing_row(ui, index, &mut sailing);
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
        workspace.sailing = sailing;
        let has_list_open = ctx.memory(|memory| memory.any_popup_open());
        if is_done || (!has_list_open && widgets::is_dismissed(ctx, shown.response.rect)) {
            self.menu = None;
        }
    }
}
