//! The curves of wires: drawing thousands in one mesh, and finding those near the pointer.

use eframe::egui::epaint::Vertex;
use eframe::egui::{Color32, Mesh, Pos2, Rect, Vec2, epaint};

use super::model::{Link, Model};
use super::viewport::Viewport;
use crate::editor::session::wiring::Carries;

const SMOOTH_PX: f32 = 0.19;
/// Wires this thin come by the thousand, and their corners do not show.
const HAIRLINE_PX: f32 = 0.75;

/// A cubic Bézier, on the screen.
#[derive(Clone, Copy)]
pub struct Curve([Pos2; 4]);

impl Curve {
    pub fn new(from: Pos2, to: Pos2, zoom: f32) -> Self {
        let Vec2 { x: run, y: rise } = (to - from) / zoom;
        let reach = if run >= 0.0 {
            (0.5 * run).max(rise.abs().min(60.0) * 0.6)
        } else {
            (40.0 - 0.4 * run).min(180.0)
        };
        let reach = Vec2::X * reach * zoom;
        Self([from, from + reach, to - reach, to])
    }

    pub fn of(link: Link, model: &Model, viewport: Viewport) -> Self {
        let [from, to] = [link.from, link.to].map(|port| viewport.to_screen(model.position(port)));
        Self::new(from, to, viewport.zoom)
    }

    pub fn bounds(&self) -> Rect {
        let [a, b, c, d] = self.0;
        Rect::from_min_max(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// Points along it with their directions: enough that lines between them stray by at most `error_px`.
    fn samples(self, error_px: f32) -> impl ExactSizeIterator<Item = (Pos2, Vec2)> {
        let [a, b, c, d] = self.0;
        let bend = (d.y - a.y).abs() + (a.x - d.x).max(0.0);
        let steps = (0.75 * bend / error_px).sqrt().clamp(1.0, 48.0) as u16;
        let (first, second, third) = (3.0 * (b - a), 3.0 * ((c - b) - (b - a)), (d - a) - 3.0 * (c - b));
        (0..steps + 1).map(move |step| {
            let t = f32::from(step) / f32::from(steps);
            (a + t * (first + t * (second + t * third)), first + t * (2.0 * second + 3.0 * t * third))
        })
    }

    fn segments(self) -> impl Iterator<Item = (Pos2, Pos2)> {
        self.samples(SMOOTH_PX).zip(self.samples(SMOOTH_PX).skip(1)).map(|(start, end)| (start.0, end.0))
    }

    /// `None` if it is further than `within`.
    pub fn distance(self, point: Pos2, within: f32) -> Option<f32> {
        let to_segment = |(start, end): (Pos2, Pos2)| {
            let share = (point - start).dot(end - start) / (end - start).length_sq().max(1e-6);
            point.distance(start.lerp(end, share.clamp(0.0, 1.0)))
        };
        let is_near = self.bounds().expand(within).contains(point);
        is_near
            .then(|| self.segments().map(to_segment).fold(f32::MAX, f32::min))
            .filter(|nearest| *nearest <= within)
    }

    pub fn crosses(self, from: Pos2, to: Pos2) -> bool {
        let side = |a: Pos2, b: Pos2, point: Pos2| (b - a).rot90().dot(point - a) > 0.0;
        self.bounds().intersects(Rect::from_two_pos(from, to))
            && self
                .segments()
                .any(|(a, b)| side(a, b, from) != side(a, b, to) && side(from, to, a) != side(from, to, b))
    }

    /// Adds a strip whose edges fade out over a point, which smooths them.
    pub fn add_to(self, mesh: &mut Mesh, width: f32, color: Color32) {
        let core = (width - 1.0).max(0.0) / 2.0;
        let clear = Color32::TRANSPARENT;
        let across: &[(f32, Color32)] = match core > 0.0 {
            true => &[(-core - 1.0, clear), (-core, color), (core, color), (core + 1.0, clear)],
            false => &[(-1.0, clear), (0.0, color.gamma_multiply(width)), (1.0, clear)],
        };
        let (samples, stride) =
            (self.samples(if core > 0.0 { SMOOTH_PX } else { HAIRLINE_PX }), across.len() as u32);
        let first = mesh.vertices.len() as u32;
        for row in 0..samples.len() as u32 - 1 {
            for corner in (0..stride - 1).map(|lane| first + row * stride + lane) {
                mesh.indices.extend([
                    corner,
                    corner + 1,
                    corner + stride,
                    corner + 1,
                    corner + stride,
                    corner + stride + 1,
                ]);
            }
        }
        for (at, direction) in samples {
            let normal = direction.rot90() / direction.length_sq().sqrt().max(1e-6);
            let vertex = |&(offset, color): &(f32, Color32)| Vertex {
                pos: at + normal * offset,
                uv: epaint::WHITE_UV,
                color,
            };
            mesh.vertices.extend(across.iter().map(vertex));
        }
    }
}

pub fn nearest(model: &Model, viewport: Viewport, point: Pos2, within: f32) -> Option<Link> {
    let measure = |&link: &Link| Some((Curve::of(link, model, viewport).distance(point, within)?, link));
    model.links.iter().filter_map(measure).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| link)
}

/// Wider wires are thicker, so that width does not rest on colour alone.
pub fn wire_width(carries: Carries, zoom: f32) -> f32 {
    let numbers = if let Carries::Numbers(width) = carries { f32::from(width) } else { 3.0 };
    ((1.3 + 0.45 * numbers) * zoom.sqrt()).max(0.6)
}
