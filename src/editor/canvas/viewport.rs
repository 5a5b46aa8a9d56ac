//! Which part of the canvas is on the screen.

use eframe::egui::{Event, InputState, MouseWheelUnit, Pos2, Rect, Vec2, pos2, vec2};

use crate::graph::MAX_COORDINATE;

const ZOOM_RANGE: (f32, f32) = (0.005, 2.5);
pub const POINTS_PER_LINE: f32 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub screen: Rect,
    /// The point of the canvas in the middle of the screen.
    pub centre: Pos2,
    pub zoom: f32,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { screen: Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0)), centre: Pos2::ZERO, zoom: 1.0 }
    }
}

pub fn point(at: [f64; 2]) -> Pos2 {
    at.map(|axis| axis.clamp(-MAX_COORDINATE, MAX_COORDINATE) as f32).into()
}

/// A position as files hold it.
pub fn stored(at: Pos2) -> [f64; 2] {
    [at.x, at.y].map(|axis| f64::from(axis.round()))
}

pub fn snapped(at: Pos2) -> Pos2 {
    (at / 10.0).round() * 10.0
}

pub fn scrolled_points(unit: MouseWheelUnit, delta: Vec2) -> Vec2 {
    if unit == MouseWheelUnit::Point { delta } else { delta * POINTS_PER_LINE }
}

impl Viewport {
    pub fn to_screen(self, at: Pos2) -> Pos2 {
        self.screen.center() + (at - self.centre) * self.zoom
    }

    pub fn to_canvas(self, at: Pos2) -> Pos2 {
        self.centre + (at - self.screen.center()) / self.zoom
    }

    pub fn rect_to_screen(self, rect: Rect) -> Rect {
        Rect::from_min_size(self.to_screen(rect.min).round(), (rect.size() * self.zoom).round())
    }

    pub fn visible(self) -> Rect {
        Rect::from_center_size(self.centre, self.screen.size() / self.zoom)
    }

    pub fn pan(&mut self, by_points: Vec2) {
        self.centre -= by_points / self.zoom;
    }

    pub fn zoom_about(&mut self, fixed: Pos2, factor: f32) {
        let before = self.to_canvas(fixed);
        self.zoom = (self.zoom * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
        self.centre += before - self.to_canvas(fixed);
    }

    pub fn frame(&mut self, bounds: Rect) {
        let bounds = if bounds.is_finite() { bounds } else { Rect::from_pos(pos2(0.0, 0.0)) };
        let room = (self.screen.size() - Vec2::splat(50.0)).max(Vec2::splat(1.0));
        self.zoom = (room / bounds.size().max(Vec2::splat(1.0))).min_elem().clamp(ZOOM_RANGE.0, 1.0);
        self.centre = bounds.center();
    }

    /// Pans as little as will show a box; or, of one too large, as much as fits.
    pub fn reveal(&mut self, bounds: Rect) {
        let view = self.visible().shrink(5.0 / self.zoom);
        for axis in (0..2).filter(|_| bounds.is_finite()) {
            let [a, b] = [bounds.min[axis] - view.min[axis], bounds.max[axis] - view.max[axis]];
            self.centre[axis] += 0.0_f32.clamp(a.min(b), a.max(b));
        }
    }

    /// A wheel zooms. A trackpad pans with two fingers and zooms with a pinch, or with Ctrl held.
    pub fn scroll(&mut self, input: &InputState, pointer: Pos2, wheel_pans: bool) {
        for event in &input.events {
            match *event {
                Event::Zoom(factor) => self.zoom_about(pointer, factor),
                Event::MouseWheel { unit, delta, modifiers } => {
                    let is_trackpad = unit == MouseWheelUnit::Point;
                    let points = scrolled_points(unit, delta);
                    if modifiers.shift {
                        self.pan(Vec2::X * (points.x + points.y));
                    } else if !(modifiers.command || modifiers.ctrl)
                        && (is_trackpad || wheel_pans || delta.y == 0.0)
                    {
                        self.pan(points);
                    } else {
                        self.zoom_about(pointer, (points.y * 0.003).exp());
                    }
                }
                _ => {}
            }
        }
    }
}
