//! The places that water is shown in. Ours are built from noise and primitives on first use.
//!
//! ```
//! use glam::Vec3;
//! use tideforge::scene::models::{Material, Model};
//! use tideforge::scene::scenery::Scenery;
//!
//! let mut rock = Model::default();
//! rock.block(Vec3::ZERO, Vec3::splat(2.0), glam::Quat::IDENTITY, Material::Rock.colored(0x91887c));
//! let mut scenery = Scenery::default();
//! scenery.add(&rock);
//! ```

mod lake;
mod level;
mod plants;
mod pool;
mod props;
mod river;
mod shore;
pub(super) mod stream;
mod street;
mod studio;
mod terrain;

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec3Swizzles};

pub use studio::SPHERE_RADIUS_M;

use super::asset::Asset;
use super::models::Model;
use super::view::Bounds;
use crate::graph::{Camera, SceneName};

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

/// Land, bed and props, in world space. It equals only itself, so what is made from it is cheap to look up.
pub struct Scenery {
    /// Our own models, in neighbourhoods that are culled as one.
    pub chunks: BTreeMap<(u32, u32), Model>,
    /// The user's model.
    pub level: Option<Arc<Asset>>,
    /// Frames a level.
    pub camera: Option<Camera>,
    pub obstacles: Vec<Obstacle>,
    /// The height of the ground, under water or not. Of a level, its highest solid.
    pub ground_m: Arc<dyn Fn(Vec2) -> f32 + Send + Sync>,
    /// Half the size of the water, where it does not reach the horizon.
    pub basin_m: Option<Vec2>,
    /// The average albedo below, which lights the undersides of things.
    pub ground_color: Vec3,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            chunks: BTreeMap::new(),
            level: None,
            camera: None,
            obstacles: Vec::new(),
            ground_m: Arc::new(|_| BOTTOMLESS_M),
            basin_m: None,
            ground_color: Vec3::new(0.07, 0.11, 0.13),
        }
    }
}

impl PartialEq for Scenery {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Scenery {
    pub fn of(name: SceneName) -> &'static Arc<Self> {
        static BUILT: [OnceLock<Arc<Scenery>>; SceneName::ALL.len()] = [const { OnceLock::new() }; _];
        let build = match name {
            SceneName::Sea | SceneName::Mesh => Self::default,
            SceneName::Shore => shore::build,
            SceneName::Lake => lake::build,
            SceneName::Pool => pool::build,
            SceneName::River => river::build,
            SceneName::Stream => stream::build,
            SceneName::Street => street::build,
            SceneName::Sphere => studio::planet,
            SceneName::Flat => studio::ramp,
        };
        BUILT[name as usize].get_or_init(|| Arc::new(build()))
    }

    fn on(ground_m: fn(Vec2) -> f32, ground_color: Vec3) -> Self {
        Self { ground_m: Arc::new(ground_m), ground_color, ..Self::default() }
    }

    pub fn add(&mut self, model: &Model) {
        let centre = Bounds::of(model.vertices.iter().map(|vertex| vertex.position)).centre().xz();
        let ring = (centre.length() / 5.0).log2().max(0.0) as u32;
        let sector = ((centre.to_angle() / TAU + 0.5) * (8 + 4 * ring) as f32) as u32;
        self.chunks.entry((ring, sector)).or_default().append(model);
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty() && self.level.is_none()
    }

    pub fn bounds(&self) -> Bounds {
        let ours =
            Bounds::of(self.chunks.values().flat_map(|model| &model.vertices).map(|vertex| vertex.position));
        self.level.as_ref().map_or(ours, |level| ours.with(level.bounds))
    }

    /// Every triangle but the cut-out ones of foliage.
    pub fn solid_triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let ours = self.chunks.values().flat_map(|model| {
            let position = |corner: u32| model.vertices[corner as usize].position;
            model.indices.as_chunks::<3>().0.iter().map(move |corners| corners.map(position))
        });
        ours.chain(self.level.iter().flat_map(|level| level.solids().triangles()))
    }

    /// The point of the ground at `at`.
    fn on_ground(&self, at: Vec2) -> Vec3 {
        Vec3::new(at.x, (self.ground_m)(at), at.y)
    }
}
