//! Ground from a height function, and what is scattered over it.

use glam::{Vec2, Vec3};

use super::Scenery;
use crate::scene::grid::{Focus, Grid, Tile, tile_indices};
use crate::scene::models::{Model, Paint};
use crate::scene::noise::Random;
use crate::support::parallel;

/// Below this the bed has faded into the deep (see `shaders/shade.wgsl`), and is left out.
const OUT_OF_SIGHT_M: f32 = -23.0;

/// Asks for finer ground round a far landmark.
pub fn landmark(at: Vec2, radius_m: f32, cell_m: f32) -> Focus {
    Focus { at: Vec3::new(at.x, 0.0, at.y), radius_m, cell_m, growth: 0.2 }
}

/// A minimum that rounds the corner where `a` and `b` are within `blend` of each other.
pub fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = (blend - (a - b).abs()).max(0.0) / blend;
    a.min(b) - 0.25 * blend * overlap * overlap
}

impl Scenery {
    /// Meshes `ground_m`. `paint` is given each point and its normal.
    pub(super) fn add_terrain(&mut self, cell_m: f32, landmarks: &[Focus], paint: fn(Vec3, Vec3) -> Paint) {
        let centre = Focus { at: Vec3::ZERO, radius_m: 8.0, cell_m, growth: 0.06 };
        let grid = Grid { half_extent_m: 4096.0, foci: [&[centre], landmarks].concat() };
        let tiling = grid.tiling(|_| true);
        let mesh = |tile: Tile| {
            let points: Vec<Vec3> = tiling.vertices(tile).map(|at| self.on_ground(at)).collect();
            if points.iter().all(|point| point.y < OUT_OF_SIGHT_M) {
                return None;
            }
            let mut model = Model::default();
            for point in points {
                let at = Vec2::new(point.x, point.z);
                let step_m = 0.4 * grid.cell_m(at);
                let [east, south] = Vec2::AXES.map(|axis| self.on_ground(at + axis * step_m) - point);
                let normal = south.cross(east).normalize();
                model.vertex(point, normal, paint(point, normal));
            }
            model.indices.extend(tile_indices(0));
            Some(model)
        };
        let tiles = &tiling.tiles;
        for model in &parallel::flat_map(tiles.len() as u32, 16, |index| mesh(tiles[index as usize])) {
            self.add(model);
        }
    }

    /// Offers `make` a number of random points of the ground within a disc, and adds what it returns.
    pub(super) fn scatter(
        &mut self,
        tries: u32,
        centre: [f32; 2],
        radius_m: f32,
        make: impl Fn(Vec3, &mut Random) -> Option<Model> + Sync,
    ) {
        let place = |index: u32| {
            let mut random =
                Random(index.wrapping_mul(0x2545_f491) ^ tries.wrapping_mul(7919) ^ radius_m.to_bits());
            make(self.on_ground(Vec2::from(centre) + random.in_disc() * radius_m), &mut random)
        };
        for model in &parallel::flat_map(tries, 16, place) {
            self.add(model);
        }
    }
}
