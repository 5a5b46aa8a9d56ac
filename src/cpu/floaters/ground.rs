//! What floaters can run into.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::{TriMeshFlags, Triangle};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Collider, ColliderBuilder, ColliderHandle, PhysicsWorld, SharedShape};
use rustc_hash::FxHashMap;

use super::vectors::to_rapier;
use crate::scene::asset::Asset;
pub use crate::scene::scenery::Obstacle;
use crate::scene::scenery::Scenery;
use crate::scene::view::Bounds;

/// The solid things around the water.
#[derive(Clone, Default)]
pub struct Ground {
    /// The world y of the bed at a world x and z. It may rise above the water as a shore.
    pub bed: Option<Arc<dyn Fn(Vec2) -> f32 + Send + Sync>>,
    pub obstacles: Vec<Obstacle>,
}

const TILE_M: f32 = 8.0;
const TILE_CELLS: usize = 32;
/// Tiles that no floater is near are taken up once there are this many.
const SPARE_TILES: usize = 64;
/// More than a step's travel.
const MARGIN_M: f32 = 1.0;
/// Where a level has more triangles in a tile, vertices within half a cell of each other are made one.
const MOST_TILE_TRIANGLES: usize = 8 * TILE_CELLS * TILE_CELLS;

type Tile = [i32; 2];

/// The ground as colliders. The bed has no edge and a level may be huge, so they are laid in tiles as floaters come near.
pub struct Terrain {
    bed: Option<Arc<dyn Fn(Vec2) -> f32 + Send + Sync>>,
    level: Option<Arc<Asset>>,
    obstacles: Vec<Collider>,
    /// `None` where there is nothing.
    tiles: FxHashMap<Tile, Option<Collider>>,
    laid: BTreeMap<Tile, Option<ColliderHandle>>,
}

impl Terrain {
    pub fn new(ground: &Ground) -> Self {
        Self {
            bed: ground.bed.clone(),
            level: None,
            obstacles: ground.obstacles.iter().map(collider).collect(),
            tiles: FxHashMap::default(),
            laid: BTreeMap::new(),
        }
    }

    pub fn of(scenery: &Scenery) -> Self {
        let bed = (!scenery.is_empty() && scenery.level.is_none()).then(|| scenery.ground_m.clone());
        Self {
            level: scenery.level.clone(),
            ..Self::new(&Ground { bed, obstacles: scenery.obstacles.clone() })
        }
    }

    pub fn bed_m(&self, xz: Vec2) -> f32 {
        self.bed.as_ref().map_or(f32::NEG_INFINITY, |bed| bed(xz))
    }

    /// The world y of the ground under a point, or over it if the point is buried.
    pub fn floor_m(&self, point: Vec3) -> f32 {
        let Some(level) = &self.level else { return self.bed_m(point.xz()) };
        let mut sheets_m: Vec<f32> = level.solids().heights_m(point.xz()).collect();
        sheets_m.sort_by(f32::total_cmp);
        sheets_m.dedup_by(|a, b| *a - *b < 1e-3);
        // A bridge has two faces over the point, and a hill has one.
        let (under, over) = sheets_m.split_at(sheets_m.partition_point(|&y| y <= point.y));
        if over.len() % 2 == 1 { over[0] } else { under.last().copied().unwrap_or(f32::NEG_INFINITY) }
    }

    /// Whether something solid is in the way from one point to another.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let ray = Ray::new(to_rapier(from), to_rapier(to - from));
        let is_hit =
            |corners: [Vec3; 3]| Triangle::from(corners.map(to_rapier)).intersects_local_ray(&ray, 1.0);
        self.bed_m(to.xz()) > to.y
            || self.obstacles.iter().any(|solid| solid.shape().intersects_ray(solid.position(), &ray, 1.0))
            || self.level.iter().any(|level| level.solids().near(Bounds::of([from, to])).any(is_hit))
    }

    /// Puts the obstacles into a world that has none of the ground yet.
    pub fn furnish(&mut self, world: &mut PhysicsWorld) {
        self.laid.clear();
        for obstacle in &self.obstacles {
            world.insert_collider(obstacle.clone(), None);
        }
    }

    /// Makes sure that the ground is solid within some circles, each a centre and a radius.
    pub fn lay_around(&mut self, circles: impl Iterator<Item = (Vec2, f32)>, world: &mut PhysicsWorld) {
        if self.bed.is_none() && self.level.is_none() {
            return;
        }
        let mut needed = BTreeSet::new();
        for (center, radius_m) in circles {
            let [first, last] =
                [-1.0, 1.0].map(|side| ((center + side * (radius_m + MARGIN_M)) / TILE_M).floor().as_ivec2());
            needed.extend((first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| [x, z])));
        }
        if self.laid.len() > needed.len() + SPARE_TILES {
            let spare = self.laid.extract_if(.., |tile, _| !needed.contains(tile));
            spare.filter_map(|(_, handle)| handle).for_each(|handle| drop(world.remove_collider(handle)));
        }
        if self.tiles.len() > needed.len() + 4 * SPARE_TILES {
            self.tiles.retain(|tile, _| needed.contains(tile));
        }
        for tile in needed {
            if !self.laid.contains_key(&tile) {
                let collider = self.tiles.remove(&tile).unwrap_or_else(|| self.tile(tile));
                self.laid
                    .insert(tile, collider.clone().map(|collider| world.insert_collider(collider, None)));
                self.tiles.insert(tile, collider);
            }
        }
    }

    fn tile(&self, [x, z]: Tile) -> Option<Collider> {
        let corner = Vec2::new(x as f32, z as f32) * TILE_M;
        let center = Vec3::new(corner.x + 0.5 * TILE_M, 0.0, corner.y + 0.5 * TILE_M);
        let shape = match &self.level {
            Some(level) => level_tile(level, center)?,
            None => {
                let cell_m = TILE_M / TILE_CELLS as f32;
                let height = |z: usize, x: usize| self.bed_m(corner + Vec2::new(x as f32, z as f32) * cell_m);
                let heights = Array2::from_fn(TILE_CELLS + 1, TILE_CELLS + 1, height);
                SharedShape::heightfield(heights, [TILE_M, 1.0, TILE_M].into())
            }
        };
        Some(ColliderBuilder::new(shape).translation(to_rapier(center)).friction(0.5).build())
    }
}

/// The triangles that reach into a tile, about its centre.
fn level_tile(level: &Asset, center: Vec3) -> Option<SharedShape> {
    let half_m = Vec3::new(0.5 * TILE_M, f32::MAX, 0.5 * TILE_M);
    let near: Vec<_> = level.solids().near(Bounds { min: center - half_m, max: center + half_m }).collect();
    let grain_m = if near.len() > MOST_TILE_TRIANGLES { 0.5 * TILE_M / TILE_CELLS as f32 } else { 1e-4 };
    let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |corner: Vec3| {
        *numbers.entry(((corner - center) / grain_m).round().as_i64vec3()).or_insert_with(|| {
            vertices.push(to_rapier(corner - center));
            vertices.len() as u32 - 1
        })
    };
    let triangles = near.iter().map(|corners| corners.map(&mut number));
    let triangles = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
    // A level's triangles may face either way.
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
    SharedShape::trimesh_with_flags(vertices, triangles, flags).ok()
}

fn collider(obstacle: &Obstacle) -> Collider {
    let (builder, center) = match *obstacle {
        Obstacle::Post { base, radius_m, height_m } => {
            (ColliderBuilder::cylinder(0.5 * height_m, radius_m), base + Vec3::Y * 0.5 * height_m)
        }
        Obstacle::Block { center, half_size: half } => {
            (ColliderBuilder::cuboid(half.x, half.y, half.z), center)
        }
        Obstacle::Ball { center, radius_m } => (ColliderBuilder::ball(radius_m), center),
    };
    builder.translation(to_rapier(center)).friction(0.1).build()
}
