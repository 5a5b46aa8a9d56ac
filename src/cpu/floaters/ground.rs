//! What floaters can run into.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, SharedShape};
use rustc_hash::FxHashMap;

use super::vectors::to_rapier;
pub use crate::scene::scenery::Obstacle;

/// The solid things around the water.
#[derive(Clone, Default)]
pub struct Ground {
    /// The world y of the bed at a world x and z. It may rise above the water as a shore.
    pub bed: Option<Arc<dyn Fn(Vec2) -> f32 + Send + Sync>>,
    pub obstacles: Vec<Obstacle>,
}

const TILE_M: f32 = 8.0;
const TILE_CELLS: usize = 32;
/// More than any hull's radius and a step's travel.
const REACH_M: f32 = 2.5;

/// The ground as colliders. The bed has no edge, so it is laid in tiles as floaters come near.
pub struct Terrain {
    ground: Ground,
    tiles: FxHashMap<[i32; 2], SharedShape>,
    laid: BTreeSet<[i32; 2]>,
}

impl Terrain {
    pub fn new(ground: Ground) -> Self {
        Self { ground, tiles: FxHashMap::default(), laid: BTreeSet::new() }
    }

    pub fn bed_m(&self, xz: Vec2) -> f32 {
        self.ground.bed.as_ref().map_or(f32::NEG_INFINITY, |bed| bed(xz))
    }

    /// Puts the obstacles into a world that has none of the ground yet.
    pub fn furnish(&mut self, world: &mut PhysicsWorld) {
        self.tiles.retain(|tile, _| self.laid.contains(tile));
        self.laid.clear();
        for obstacle in &self.ground.obstacles {
            let collider = match *obstacle {
                Obstacle::Post { base, radius_m, height_m } => {
                    ColliderBuilder::cylinder(0.5 * height_m, radius_m)
                        .translation(to_rapier(base + Vec3::Y * 0.5 * height_m))
                }
                Obstacle::Block { center, half_size: half } => {
                    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(to_rapier(center))
                }
                Obstacle::Ball { center, radius_m } => {
                    ColliderBuilder::ball(radius_m).translation(to_rapier(center))
                }
            };
            world.insert_collider(collider.friction(0.1), None);
        }
    }

    /// Makes sure that the bed is solid around a floater.
    pub fn lay_around(&mut self, xz: Vec2, world: &mut PhysicsWorld) {
        let Some(bed) = &self.ground.bed else { return };
        for corner in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let tile = ((xz + Vec2::from(corner) * REACH_M) / TILE_M).floor();
            if !self.laid.insert(tile.as_ivec2().into()) {
                continue;
            }
            let shape = self.tiles.entry(tile.as_ivec2().into()).or_insert_with(|| {
                let height = |z: usize, x: usize| {
                    bed((tile + Vec2::new(x as f32, z as f32) / TILE_CELLS as f32) * TILE_M)
                };
                let heights = Array2::from_fn(TILE_CELLS + 1, TILE_CELLS + 1, height);
                SharedShape::heightfield(heights, [TILE_M, 1.0, TILE_M].into())
            });
            let center = (tile + 0.5) * TILE_M;
            let collider = ColliderBuilder::new(shape.clone()).translation([center.x, 0.0, center.y].into());
            world.insert_collider(collider.friction(0.5), None);
        }
    }
}
