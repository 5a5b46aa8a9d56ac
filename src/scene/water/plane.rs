//! The mesh of level water, fitted to one view.
//!
//! It always covers the whole plane, so no offset can open a hole in it. Tiles that no wave can carry into
//! the picture are merely not divided.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::mesh::PlaneVertex;
use crate::graph::Camera;
use crate::scene::grid::{Focus, Grid, TILE_CELLS, TILE_VERTICES, Tile, tile_indices};
use crate::scene::view::{Bounds, View};

const LEAST_HALF_EXTENT_M: f32 = 65_536.0;
/// The mesh's edge lies within this share of the picture's height of the true horizon.
const HORIZON_GAP: f32 = 1.0 / 8192.0;
/// Further from the eye, cells are too large for any wave to move them.
const WAVES_SHOW_M: f32 = 4096.0;
/// Water that is moved further than this is taken to be broken.
const MOST_OFFSET_M: f32 = 1e6;
/// A mean offset below this is only waves, which the fine part of the mesh must not sway with.
const LEAST_DRIFT_M: f32 = 4.0;

/// A surface that waves move.
pub trait Moving {
    /// Where the water that rests at each point is.
    fn positions(&self, rests: &[Vec2], seconds: f64) -> Vec<Vec3>;
    /// Where the water that is at a point rests.
    fn rest(&self, at: Vec2, seconds: f64) -> Vec2;
    /// For each pair of corners, a box that holds the offset of all the water that rests between them.
    fn offset_bounds(&self, regions: &[[Vec2; 2]], seconds: f64) -> Vec<Bounds>;
}

/// The surface at the time of the picture.
#[derive(Clone, Copy)]
pub struct Waves<'a> {
    /// `None` is still water.
    pub surface: Option<&'a dyn Moving>,
    pub seconds: f64,
}

impl Waves<'_> {
    fn offsets(self, rests: &[Vec2]) -> Vec<Vec3> {
        let Some(surface) = self.surface else { return vec![Vec3::ZERO; rests.len()] };
        let positions = surface.positions(rests, self.seconds);
        let offsets = positions.iter().zip(rests).map(|(position, &rest)| position - lift(rest));
        offsets.map(|offset| if offset.length() < MOST_OFFSET_M { offset } else { Vec3::ZERO }).collect()
    }

    fn rest(self, at: Vec2) -> Vec2 {
        let rest = self.surface.map(|surface| surface.rest(at, self.seconds));
        rest.filter(|rest| rest.distance(at) < MOST_OFFSET_M).unwrap_or(at)
    }

    /// How far all the water round a point has been carried.
    fn drift(self, at: Vec2) -> Vec3 {
        let offsets = self.offsets(&rings(self.rest(at), 8.0, 40.0));
        let mean = offsets.iter().sum::<Vec3>() / offsets.len() as f32;
        // In steps, so that the mesh is seldom rebuilt.
        (2.0 * mean * (mean.length() / LEAST_DRIFT_M - 1.0).clamp(0.0, 1.0)).round() / 2.0
    }

    /// The corners of the part of the plane that fills a basin.
    fn basin(self, half_m: Vec2) -> [Vec2; 2] {
        let rim = (0..32).map(|step| Vec2::from_angle(TAU * step as f32 / 32.0));
        let rim = rim.map(|direction| half_m * direction / direction.abs().max_element());
        // A basin reaches some way into its walls, so a slight sway needs nothing.
        let bounds = Bounds::of(rim.map(|at| lift(at + (4.0 * (self.rest(at) - at)).trunc() / 4.0)));
        [bounds.min.xz(), bounds.max.xz()]
    }
}

fn lift(at: Vec2) -> Vec3 {
    Vec3::new(at.x, 0.0, at.y)
}

/// Points on circles round `centre`, about a quarter of their radius apart.
fn rings(centre: Vec2, inner_m: f32, outer_m: f32) -> Vec<Vec2> {
    const POINTS: u32 = 29;
    let radii = std::iter::successors(Some(inner_m), |radius_m| Some(1.26 * radius_m));
    let ring = |(radius_m, turn): (f32, u32)| {
        let angle = move |index: u32| TAU * (index as f32 + 0.382 * turn as f32) / POINTS as f32;
        (0..POINTS).map(move |index| centre + radius_m * Vec2::from_angle(angle(index)))
    };
    radii.take_while(|&radius_m| radius_m < outer_m).zip(0..).flat_map(ring).collect()
}

/// The most that the water can stray from its drift, in the parts of the grid with cells up to each power of two.
#[derive(Clone, PartialEq)]
struct Reach([f32; 32]);

impl Reach {
    fn new(grid: &Grid, waves: Waves, drift: Vec3) -> Self {
        // Round each focus, as far as cells are smaller than the next octave's.
        let region = |octave: usize| {
            let cell_m = (octave as f32 - 4.0).exp2();
            let corners = grid.foci.iter().flat_map(|focus| {
                let radius_m = (focus.radius_m + cell_m / focus.growth + TILE_CELLS as f32 * cell_m)
                    .min(2.0 * grid.half_extent_m);
                [-radius_m, radius_m].map(|side_m| focus.at + side_m)
            });
            let Bounds { min, max } = Bounds::of(corners);
            [min.xz(), max.xz()]
        };
        let regions: [_; 32] = std::array::from_fn(region);
        let bounds =
            waves.surface.map(|surface| surface.offset_bounds(&regions, waves.seconds)).unwrap_or_default();
        let (mut reaches_m, mut farthest_m) = ([1.0; 32], 1.0_f32);
        for (reach_m, Bounds { min, max }) in reaches_m.iter_mut().zip(bounds) {
            farthest_m = farthest_m.max((drift - min).max(max - drift).max_element()).min(MOST_OFFSET_M);
            // In steps, so that the mesh is seldom rebuilt.
            *reach_m = if farthest_m < 16.0 { farthest_m.ceil() } else { power_of_two_above(farthest_m) };
        }
        Self(reaches_m)
    }

    fn octave(cell_m: f32) -> usize {
        (cell_m.log2() + 5.0).clamp(0.0, 31.0) as usize
    }

    /// It never falls as cells grow, which keeps neighbouring tiles close enough in size to be stitched.
    fn with_cells_of(&self, cell_m: f32) -> f32 {
        self.0[Self::octave(cell_m)]
    }
}

fn power_of_two_above(value: f32) -> f32 {
    (value.ceil() as u64).next_power_of_two() as f32
}

#[derive(Clone, PartialEq)]
pub struct WaterPlane {
    /// The camera's, with its depth range widened to take in all of the water.
    pub view: View,
    grid: Grid,
    drift: Vec3,
    reach: Reach,
    basin: [Vec2; 2],
}

impl WaterPlane {
    /// Its cells look about equally large all over the picture, and are fine at `floaters`.
    /// `basin_m` is half the size of water that does not reach the horizon.
    pub fn new(
        camera: &Camera,
        view: View,
        picture_height: u32,
        waves: Waves,
        floaters: &[Focus],
        basin_m: Option<Vec2>,
    ) -> Self {
        let drift = waves.drift(if view.orthographic { camera.target } else { view.eye() }.xz());
        let (eye, fall) = (view.eye() - drift, -view.forward().y);
        // Small triangles are slow to shade, so a small picture gets fewer. Normals come per pixel regardless.
        let cell = 0.034 * (540.0 / picture_height as f32).clamp(1.0, 2.5) * view.height_m();
        // Parallel rays that do not fall never meet the water.
        let run_per_fall = if fall > 1e-4 { 1.0 / fall } else { 0.0 };
        let (seen, radius_m) = if view.orthographic {
            let target = camera.target - drift;
            let at = (target + view.forward() * target.y * run_per_fall).with_y(0.0);
            let focus = Focus { at, radius_m: 1.2 * view.height_m(), cell_m: 0.6 * cell, growth: 0.04 };
            (focus, 0.5 * view.height_m() * run_per_fall + view.width_m())
        } else {
            let focus = Focus { at: eye, radius_m: 0.0, cell_m: 0.0, growth: cell.clamp(0.012, 0.1) };
            (focus, eye.y.abs() / (HORIZON_GAP * view.height_m().min(0.8)))
        };
        let from_origin_m = seen.at.xz().abs().max_element();
        // Far out, `f32` cannot tell the corners of a smaller cell apart.
        let seen = Focus { cell_m: seen.cell_m.max(0.07).max(1e-6 * from_origin_m), ..seen };
        let grid = Grid {
            half_extent_m: power_of_two_above(radius_m + from_origin_m).max(LEAST_HALF_EXTENT_M),
            foci: [&[seen], floaters].concat(),
        };
        let reach = Reach::new(&grid, waves, drift);
        let view = if view.orthographic {
            let reach_m = reach.with_cells_of(seen.cell_m + seen.growth * radius_m);
            let [top_m, bottom_m] = [-1.0, 1.0].map(|side| eye.y + side * (0.5 * view.height_m() + reach_m));
            // Open water is as deep as the far plane is behind it, so that keeps its distance.
            view.spanning(top_m * run_per_fall, bottom_m * run_per_fall + 0.5 * view.far_m)
        } else {
            view.spanning(view.near_m, 1.5 * grid.half_extent_m)
        };
        let basin = basin_m.map_or([Vec2::MIN, Vec2::MAX], |half_m| waves.basin(half_m));
        Self { view, grid, drift, reach, basin }
    }

    /// Near tiles come first.
    pub fn triangles(&self) -> (Vec<PlaneVertex>, Vec<u32>) {
        self.divided(self.view.sees())
    }

    /// For a host that carries one mesh along with its camera: as fine in every direction, and wide enough to reach
    /// the horizon from some hundreds of metres up.
    pub fn all_round(mut self) -> (Vec<PlaneVertex>, Vec<u32>) {
        self.grid.half_extent_m = self.grid.half_extent_m.max(16.0 * LEAST_HALF_EXTENT_M);
        let Focus { at, radius_m, .. } = self.grid.foci[0];
        self.divided(|Bounds { min, max }| at.distance(at.clamp(min, max)) < radius_m + WAVES_SHOW_M)
    }

    fn divided(&self, sees: impl Fn(Bounds) -> bool) -> (Vec<PlaneVertex>, Vec<u32>) {
        let [low, high] = self.basin;
        let in_basin = |tile: Tile, margin_m: f32| {
            (tile.min - margin_m).cmplt(high).all() && (tile.max() + margin_m).cmpgt(low).all()
        };
        let tiling = self.grid.tiling(|tile| {
            let reach_m = self.reach.with_cells_of(2.0 * tile.cell_m()) + tile.margin_m();
            let [min, max] = [tile.min, tile.max()].map(|corner| lift(corner) + self.drift);
            in_basin(tile, tile.margin_m()) && sees(Bounds { min: min - reach_m, max: max + reach_m })
        });
        let mut tiles: Vec<Tile> = tiling.tiles.iter().copied().filter(|&tile| in_basin(tile, 0.0)).collect();
        let eye = self.view.eye() - self.drift;
        tiles.sort_by_cached_key(|tile| lift(tile.centre()).distance_squared(eye).to_bits());
        let vertex = |at: Vec2| PlaneVertex { position: lift(at), cell_m: self.grid.cell_m(at) };
        let vertices =
            tiles.iter().flat_map(|&tile| tiling.vertices(tile)).map(|at| vertex(at.clamp(low, high)));
        let indices = (0..tiles.len()).flat_map(|index| tile_indices((index * TILE_VERTICES) as u32));
        (vertices.collect(), indices.collect())
    }
}
