//! The user's own land and bed.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{BOTTOMLESS_M, Scenery};
use crate::graph::Camera;
use crate::scene::asset::Asset;
use crate::scene::view::Bounds;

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
}

/// Frames the land and some water round it. A bed that runs far out under the sea would make the land a speck.
fn framing(level: &Asset) -> Camera {
    let positions = level.vertices.iter().map(|vertex| vertex.position);
    let land = Bounds::of(positions.filter(|position| position.y > 0.0));
    let Bounds { min, max } = if land.is_empty() { level.bounds } else { land };
    let (size, whole_m) = (max - min, level.bounds.min.distance(level.bounds.max));
    Camera {
        target: min.midpoint(max).with_y(min.y.max(0.0) + 0.2 * size.y * f32::from(!land.is_empty())),
        distance_m: (1.05 * size.length()).max(whole_m.min(12.0)).max(*Camera::MESH_DISTANCE_M.start()),
        yaw_deg: 25.0,
        pitch_deg: 22.0,
        ..Camera::default()
    }
}
