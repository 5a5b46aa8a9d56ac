//! The shape of the stream, by distance along it: z, bent so that no ledge is a ruled line.

use glam::{Vec2, Vec3};

use crate::scene::noise::{fractal, lerp, smoothstep};

/// Where the water begins and ends, both out of sight.
pub const SOURCE_M: f32 = -44.0;
pub const MOUTH_M: f32 = 30.0;
/// The lip and the foot of the fall. The pool below it lies at y = 0.
pub const FALL_M: [f32; 2] = [-4.7, -3.6];
const FALL_HEIGHT_M: f32 = 2.0;
/// Each smaller step: its lip, its length and its height.
const LEDGES_M: [[f32; 3]; 4] = [[-8.6, 0.9, 0.6], [-13.5, 1.0, 0.9], [-20.0, 1.2, 1.3], [-29.0, 1.3, 1.6]];

/// How far upstream of z a line across the stream lies.
fn bend_m(x: f32) -> f32 {
    0.55 * fractal(Vec2::new(x / 2.6, 0.5), 2, 41)
}

pub fn along_m(at: Vec2) -> f32 {
    at.y + bend_m(at.x)
}

/// The point of the water's sheet at an x and a distance along.
pub fn on_water(x: f32, along_m: f32) -> Vec3 {
    Vec3::new(x, level_m(along_m), along_m - bend_m(x))
}

/// The share of a drop that is still to come, `t` of the way over it. Water leaves the lip level, and falls as a
/// parabola into a small hollow.
fn still_to_fall(t: f32) -> f32 {
    const HOLLOW: f32 = 0.86;
    let t = t.clamp(0.0, 1.0);
    if t < HOLLOW { 1.0 - t * t / HOLLOW } else { (1.0 - t) * (1.0 - t) / (1.0 - HOLLOW) }
}

pub fn level_m(along_m: f32) -> f32 {
    let [lip_m, foot_m] = FALL_M;
    let drop_m =
        |[lip_m, length_m, height_m]: [f32; 3]| height_m * still_to_fall((along_m - lip_m) / length_m);
    let drops_m: f32 = LEDGES_M.into_iter().chain([[lip_m, foot_m - lip_m, FALL_HEIGHT_M]]).map(drop_m).sum();
    let below_m = (along_m - 2.0).max(0.0);
    drops_m + 0.045 * (lip_m - along_m).max(0.0) - 0.045 * below_m * below_m / (below_m + 2.0)
}

pub fn middle_x(along_m: f32) -> f32 {
    let wander = 1.5 * fractal(Vec2::new(along_m / 9.0, 3.5), 1, 42) * smoothstep(-4.0, -11.0, along_m);
    wander + 13.0 * smoothstep(-18.0, -52.0, along_m) - 15.0 * smoothstep(9.0, 34.0, along_m)
}

/// How much of the pool there is at a distance along, from 0 to 1.
pub fn pool(along_m: f32) -> f32 {
    smoothstep(FALL_M[1] - 0.3, -1.2, along_m) * smoothstep(4.5, -0.5, along_m)
}

pub fn half_width_m(along_m: f32) -> f32 {
    let channel_m = lerp(2.5, 1.9, smoothstep(-8.0, -5.0, along_m)) + 1.4 * smoothstep(-2.0, 3.0, along_m);
    lerp(channel_m, 4.9, pool(along_m))
}
