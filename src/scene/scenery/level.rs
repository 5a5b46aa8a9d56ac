//! The user's own land and bed.

use std::sync::Arc;

use glam::{BVec3, FloatExt, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{BOTTOMLESS_M, Scenery};
use crate::graph::{Camera, SceneName};
use crate::scene::asset::Asset;
use crate::scene::view::Bounds;
use crate::support::origin::origin_near;

/// A level's own camera fits it in a picture at least this wide for its height.
const NARROWEST_ASPECT: f32 = 1.3;

impl Scenery {
    pub fn of_level(level: Asset) -> Self {
        let level = Arc::new(level);
        let ground = Arc::clone(&level);
        let sample = level.vertices.iter().step_by(1 + level.vertices.len() / 4096);
        let sum: Vec4 = sample.map(|vertex| vertex.color().with_w(1.0)).sum();
        Self {
            ground_m: Arc::new(move |at| {
                ground.solids().heights_m(at).reduce(f32::max).unwrap_or(BOTTOMLESS_M)
            }),
            // A textured surface is white before its texture.
            ground_color: (sum / sum.w)
                .truncate()
                .min(Vec3::splat(0.25))
                .midpoint(Self::default().ground_color),
            camera: Some(framing(&level)),
            level: Some(level),
            ..Self::default()
        }
    }

    /// From one corner of the level to the other; 0 without one.
    pub fn level_span_m(&self) -> f32 {
        self.level.as_ref().map_or(0.0, |level| level.bounds.min.distance(level.bounds.max))
    }

    /// The origin from which a camera's picture is drawn. A basin and the `flat` scene stay at the world's own.
    pub fn drawing_origin(&self, name: SceneName, camera: &Camera) -> Vec3 {
        let xz = origin_near(camera.target.xz().as_dvec2()).as_vec2();
        if name == SceneName::Flat || self.basin_m.is_some() {
            Vec3::ZERO
        } else {
            Vec3::new(xz.x, 0.0, xz.y)
        }
    }

    /// The middle of the part whose wetness follows each wave. In a level, that follows the camera in steps.
    pub fn shore_centre(&self, camera: &Camera) -> Vec2 {
        const STEP_M: f32 = 8.0;
        if self.level.is_some() { (camera.target.xz() / STEP_M).round() * STEP_M } else { Vec2::ZERO }
    }

    /// What a camera must stay above. In a level that is the lowest solid, so that it can pass under roofs and bridges.
    pub fn floor_m(&self, at: Vec2) -> f32 {
        match &self.level {
            Some(level) => level.solids().heights_m(at).reduce(f32::min).unwrap_or(f32::MIN),
            None => (self.ground_m)(at),
        }
    }
}

/// Frames the land and some water round it. A bed that runs far out under the sea would make the land a speck.
fn framing(level: &Asset) -> Camera {
    let positions = level.vertices.iter().map(|vertex| vertex.position);
    let land = Bounds::of(positions.filter(|position| position.y > 0.0));
    let framed = if land.is_empty() { level.bounds } else { land };
    let target = framed.centre().with_y(framed.min.y.lerp(framed.max.y, 0.35).max(0.0));
    let camera = Camera { target, yaw_deg: 25.0, pitch_deg: 17.0, ..Camera::default() };
    let (right, backward, slope) =
        (camera.right(), camera.backward(), (0.5 * camera.fov_deg).to_radians().tan());
    let fitting_m = |corner: u8| {
        let is_max = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
        let offset = Vec3::select(is_max, framed.max, framed.min) - target;
        let reach_m = offset.dot(backward.cross(right)).abs().max(offset.dot(right).abs() / NARROWEST_ASPECT);
        offset.dot(backward) + reach_m / slope
    };
    let least_m = level.bounds.min.distance(level.bounds.max).clamp(*Camera::MESH_DISTANCE_M.start(), 12.0);
    Camera { distance_m: (0..8).map(fitting_m).fold(least_m, f32::max), ..camera }
}
