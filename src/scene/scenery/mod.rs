//! The places that water is shown in, built from noise and primitives on first use.

mod lake;
mod plants;
mod pool;
mod props;
mod river;
mod shore;
mod studio;
mod terrain;

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec3Swizzles};

pub use studio::SPHERE_RADIUS_M;

use super::models::Model;
use super::view::Bounds;
use crate::graph::SceneName;

/// Where there is no bed, it is taken to lie this deep.
const BOTTOMLESS_M: f32 = -1000.0;

/// Something fixed, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// An upright cylinder that stands on `base`.
    Post {
        base: Vec3,
        radius_m: f32,
        height_m: f32,
    },
    Block {
        center: Vec3,
        half_size: Vec3,
    },
    Ball {
        center: Vec3,
        radius_m: f32,
    },
}

pub struct Scenery {
    /// Everything that is drawn, in neighbourhoods that are culled as one.
    pub chunks: BTreeMap<(u32, u32), Model>,
    pub obstacles: Vec<Obstacle>,
    /// The height of the ground, under water or not.
    pub ground_m: fn(Vec2) -> f32,
    /// Half the size of the water, where it does not reach the horizon.
    pub basin_m: Option<Vec2>,
    /// The average albedo below, which lights the undersides of things.
    pub ground_color: Vec3,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            chunks: BTreeMap::new(),
            obstacles: Vec::new(),
            ground_m: |_| BOTTOMLESS_M,
            basin_m: None,
            ground_color: Vec3::new(0.07, 0.11, 0.13),
        }
    }
}

impl Scenery {
    pub fn of(name: SceneName) -> &'static Self {
        static BUILT: [OnceLock<Scenery>; SceneName::ALL.len()] = [const { OnceLock::new() }; _];
        BUILT[name as usize].get_or_init(match name {
            SceneName::Sea | SceneName::Mesh => Self::default,
            SceneName::Shore => shore::build,
            SceneName::Lake => lake::build,
            SceneName::Pool => pool::build,
            SceneName::River => river::build,
            SceneName::Sphere => studio::planet,
            SceneName::Flat => studio::ramp,
        })
    }

    fn add(&mut self, model: &Model) {
        let centre = Bounds::of(model.vertices.iter().map(|vertex| vertex.position)).centre().xz();
        let ring = (centre.length() / 5.0).log2().max(0.0) as u32;
        let sector = ((centre.to_angle() / TAU + 0.5) * (8 + 4 * ring) as f32) as u32;
        self.chunks.entry((ring, sector)).or_default().append(model);
    }

    /// The point of the ground at `at`.
    fn on_ground(&self, at: Vec2) -> Vec3 {
        Vec3::new(at.x, (self.ground_m)(at), at.y)
    }
}
