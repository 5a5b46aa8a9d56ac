//! The water at one moment, as a floater can survive it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::cpu::hull::{Body, Forces, Hull};
use crate::cpu::query::{Surface, SurfacePoint};
use crate::plan::STEP_S;

/// Water that has moved further than this has run away.
const MOST_OFFSET_M: f32 = 20_000.0;
const MOST_SPEED_M_S: f32 = 30.0;

#[derive(Clone, Copy)]
pub struct Water<'a> {
    pub surface: &'a Surface,
    pub seconds: f64,
}

impl Water<'_> {
    pub fn later(self, by_s: f64) -> Self {
        Self { seconds: self.seconds + by_s, ..self }
    }

    pub fn at(self, xz: Vec2) -> SurfacePoint {
        self.tamed(self.surface.at(xz, self.seconds), xz)
    }

    pub fn particle(self, rest_xz: Vec2) -> SurfacePoint {
        self.tamed(self.surface.particle(rest_xz, self.seconds), rest_xz)
    }

    pub fn current(self, xz: Vec2) -> Vec2 {
        tamed_velocity(self.surface.current(xz, self.seconds)).xz()
    }

    pub fn push(self, hull: &mut Hull, body: &Body) -> Forces {
        hull.forces(body, STEP_S as f32, self.surface.lies_level(), |places, points| {
            self.surface.points_at_depth(places, self.seconds, points);
            for (point, place) in points.iter_mut().zip(places) {
                *point = self.tamed(*point, place.xz());
            }
        })
    }

    /// Where a graph gives NaN or runs away, the water is taken as still.
    fn tamed(self, point: SurfacePoint, xz: Vec2) -> SurfacePoint {
        if point.is_dry() && self.surface.mesh().is_some() {
            return point;
        }
        let still = Vec3::new(xz.x, self.surface.level(), xz.y);
        let is_sound = point.position.distance_squared(still) < MOST_OFFSET_M * MOST_OFFSET_M;
        // A fold or a cliff in the surface has no slope worth following.
        let is_upright = is_sound && point.normal.is_normalized() && point.normal.y > 0.2;
        SurfacePoint {
            position: if is_sound { point.position } else { still },
            normal: if is_upright { point.normal } else { Vec3::Y },
            velocity: if is_sound { tamed_velocity(point.velocity) } else { Vec3::ZERO },
        }
    }
}

fn tamed_velocity(velocity: Vec3) -> Vec3 {
    if velocity.is_finite() { velocity.clamp_length_max(MOST_SPEED_M_S) } else { Vec3::ZERO }
}
