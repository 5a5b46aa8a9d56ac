//! How much of the world a map covers, and how finely.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::height_map::Placement;
use crate::scene::view::Bounds;

const FINEST_CELL_M: f32 = 1.0 / 16.0;
/// A map has no more cells than the first of these, or than the second if they would be over half a metre wide.
const MOST_CELLS: [f32; 2] = [1024.0 * 1024.0, 2048.0 * 2048.0];
const MOST_SIDE: f32 = 4096.0;
/// Of all the triangles together, counted in cells. It bounds the time that a level of many layers takes.
const MOST_COVER: f32 = 64.0 * 1024.0 * 1024.0;
/// The rim of open water round a level, so that land does not go on beyond its edge.
const RIM_CELLS: f32 = 2.0;
/// A level has a middle if nearly all its triangles lie within this share of its width.
const CROWDED_SHARE: f32 = 1.0 / 8.0;
const CROWDED_SIDE: u32 = 1024;

/// An even grid over some bounds. Its cells are a power of two wide, so that no GPU rounds a place on it.
pub fn even(bounds: Bounds, cover_m2: f32) -> Placement {
    let extent_m = (bounds.max - bounds.min).xz();
    let [usual_m, least_m] = MOST_CELLS.map(|cells| (extent_m.element_product() / cells).sqrt());
    let limits_m =
        [FINEST_CELL_M, least_m, extent_m.max_element() / MOST_SIDE, (cover_m2 / MOST_COVER).sqrt()];
    let wanted_m = limits_m.into_iter().fold(usual_m.min(0.5), f32::max).min(1e9);
    let cell_m = FINEST_CELL_M * ((wanted_m / FINEST_CELL_M).ceil() as u64).next_power_of_two() as f32;
    let half = (0.5 * extent_m / cell_m + 0.5 + RIM_CELLS).ceil();
    let centre = (bounds.centre().xz() / cell_m).round() * cell_m;
    Placement { centre, cell_m: Vec2::splat(cell_m), growth: Vec2::ZERO, size: 2 * half.as_uvec2() }
}

/// A grid that reaches `reach_m` each way, with half of its columns and rows within `detail_m` of the centre.
pub fn focused(centre: Vec2, detail_m: f32, reach_m: f32, side: u32) -> Placement {
    let spread_m = 0.5 * side as f32 * (reach_m - detail_m);
    let [cell_m, growth] = [detail_m * reach_m, reach_m - 2.0 * detail_m].map(|x| Vec2::splat(x / spread_m));
    Placement { centre, cell_m, growth, size: UVec2::splat(side) }
}

/// Covers a level evenly, unless it is a small place on a vast floor.
pub fn of_level(triangles: &[[Vec3; 3]]) -> Placement {
    let bounds = Bounds::of(triangles.as_flattened().iter().copied());
    let [low, high] = [0.01, 0.99].map(|share| {
        Vec2::from([0, 2].map(|axis| {
            let mut places: Vec<f32> = triangles.iter().map(|[a, b, c]| (a + b + c)[axis] / 3.0).collect();
            *places.select_nth_unstable_by((share * triangles.len() as f32) as usize, f32::total_cmp).1
        }))
    });
    let (centre, detail_m) = (0.5 * (low + high), 0.5 * (high - low).max_element());
    let reach_m = (bounds.max.xz() - centre).max(centre - bounds.min.xz()).max_element();
    let whole = even(bounds, cover_m2(triangles));
    let middle = focused(centre, detail_m.max(reach_m / 256.0), 1.5 * reach_m, CROWDED_SIDE);
    let is_crowded = triangles.len() > 100 && detail_m < CROWDED_SHARE * reach_m;
    if is_crowded && whole.cell_m.x > 0.25 { middle } else { whole }
}

/// Their area, seen from above.
pub fn cover_m2(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| 0.5 * f64::from((b - a).xz().perp_dot((c - a).xz()).abs())).sum::<f64>()
        as f32
}
