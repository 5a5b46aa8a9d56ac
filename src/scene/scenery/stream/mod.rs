//! A mountain stream that runs down +z over ledges, round boulders, and over a fall into a pool.

pub mod course;

use course::{FALL_M, MOUTH_M, SOURCE_M, along_m, half_width_m, level_m, middle_x, pool};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::plants::{broadleaf, bush, conifer, tuft};
use super::props::painted_rock;
use super::{Obstacle, Scenery};
use crate::scene::models::{Material, Model, Paint, color};
use crate::scene::noise::{Random, fractal, lerp, ridges, smoothstep, solid};

const GRANITE: u32 = 0x86847e;
const MOSS: u32 = 0x4c5e2a;

/// The walls on either side of the fall: each stone's x, y, z and radius.
const WALLS_M: &[[f32; 4]] = &[
    [-2.9, 1.2, -3.9, 1.2],
    [-2.8, 1.9, -5.0, 1.05],
    [-4.4, 0.1, -3.0, 1.2],
    [-4.2, 1.9, -4.4, 1.2],
    [-3.0, 0.0, -3.1, 0.7],
    [-2.05, 0.1, -3.7, 0.65],
    [-2.0, 0.9, -4.1, 0.5],
    [2.5, -0.3, -3.6, 0.95],
    [2.25, 0.6, -4.2, 0.75],
    [2.5, 1.3, -4.4, 0.7],
    [3.3, 0.7, -4.0, 0.8],
    [2.9, 1.8, -5.1, 1.0],
    [4.7, 0.0, -2.9, 1.1],
    [4.4, 1.7, -4.5, 1.3],
];

/// Those in the water: each one's x, z and radius, and how far its foot lies above the surface.
const BOULDERS_M: &[[f32; 4]] = &[
    // The tooth that parts the fall.
    [0.65, -4.85, 0.45, -0.2],
    // Above it.
    [-0.9, -6.7, 0.5, -0.2],
    [1.5, -8.7, 0.75, -0.3],
    [-2.0, -8.9, 0.9, -0.2],
    [0.0, -11.2, 0.55, -0.2],
    [-1.2, -13.6, 0.8, -0.3],
    [2.4, -13.4, 1.0, -0.2],
    [0.6, -17.0, 0.7, -0.25],
    // In the pool, and at its tail.
    [-2.5, -0.2, 0.8, -0.35],
    [2.5, 1.0, 0.62, -0.25],
    [-0.3, 2.3, 0.45, -0.2],
    [1.5, 5.6, 0.55, -0.22],
    [-1.8, 8.2, 0.6, -0.22],
    [-0.4, 11.5, 0.55, -0.22],
];

/// Metres from the waterline: positive on land.
fn inland_m(at: Vec2) -> f32 {
    let along = along_m(at);
    let beyond_m = (SOURCE_M + 2.0 - along).max(0.0);
    (at.x - middle_x(along)).abs() - half_width_m(along) + 0.4 * fractal(at / 2.5, 2, 43) + 1.5 * beyond_m
}

fn water_m(at: Vec2) -> f32 {
    level_m(along_m(at))
}

fn ground_m(at: Vec2) -> f32 {
    let (along, inland) = (along_m(at), inland_m(at));
    // Rock is cut back behind each sheet of water, and holds it in at the sides. Further off, the steps are one slope.
    let stepped_m = level_m(along + lerp(0.2, -0.12, smoothstep(-0.3, 0.5, inland)));
    let sloped_m = [-3.0, -1.5, 0.0, 1.5].map(|shift_m| level_m(along + shift_m)).iter().sum::<f32>() / 4.0;
    let floor_m = lerp(stepped_m, sloped_m, smoothstep(1.0, 5.0, inland));
    let plunge = smoothstep(4.0, 0.5, at.distance(Vec2::new(0.0, FALL_M[1] + 1.3))) * pool(along + 0.6);
    let channel_m = (0.42 + 0.25 * pool(along) + 0.9 * plunge) * smoothstep(0.4, -1.9, inland) - 0.05;
    let bank_m = 0.5 * smoothstep(0.0, 1.6, inland) + 0.3 * (inland - 1.0).clamp(0.0, 40.0);
    let mountains_m = smoothstep(60.0, 1100.0, at.length()) * 420.0 * ridges(at / 900.0, 5, 44);
    floor_m - channel_m + bank_m + mountains_m + 0.07 * fractal(at / 1.1, 2, 45)
}

/// Dark where spray reaches, and mossy on top above that.
fn stone(point: Vec3, up: f32, paint: Paint) -> Paint {
    let (above_m, patch) = (point.y - water_m(point.xz()), solid(point / 0.7, 2, 46));
    let spray_m = 1.6 * smoothstep(4.2, 1.0, point.xz().distance(Vec2::new(0.0, FALL_M[1])));
    let wet = smoothstep(0.3 + spray_m, 0.05, above_m + 0.1 * patch) * smoothstep(-0.9, 0.0, above_m);
    let moss = smoothstep(0.25, 0.75, up + 0.9 * patch - 0.15) * smoothstep(0.12, 0.4, above_m);
    paint.brightened(lerp(1.0, 0.58, wet)).mixed(color(MOSS), 0.9 * moss)
}

fn paint(point: Vec3, normal: Vec3) -> Paint {
    let above_m = point.y - water_m(point.xz());
    let turf = Material::Pebbles.colored(0x566a33).mixed(color(0x34462a), smoothstep(0.8, 3.0, above_m));
    let cover = smoothstep(0.15, 0.55, above_m + 0.15 * fractal(point.xz() / 1.5, 1, 47));
    // Ledges are dark with wet moss.
    let ledge = smoothstep(0.85, 0.6, normal.y) * smoothstep(60.0, 40.0, point.length());
    Paint { cover: cover.max(ledge), ..turf.mixed(color(0x2c3326), ledge) }
}

fn rock(foot: Vec3, radius_m: f32, random: &mut Random) -> Model {
    let rusty = random.unit() * smoothstep(0.5, 0.2, radius_m);
    let paint = Material::Rock.colored(GRANITE).mixed(color(0xa8865e), rusty * rusty);
    painted_rock(foot, radius_m, paint, random, |point, up, _, paint| stone(point, up, paint))
}

pub fn build() -> Scenery {
    let mut scenery = Scenery::on(ground_m, Vec3::new(0.08, 0.11, 0.06));
    let random = &mut Random(11);
    scenery.add_terrain(0.2, &[], paint);
    for &[x, y, z, radius_m] in WALLS_M {
        scenery.add(&rock(Vec3::new(x, y, z), radius_m, random));
    }
    for &[x, z, radius_m, above_m] in BOULDERS_M {
        let foot = Vec3::new(x, water_m(Vec2::new(x, z)) + above_m, z);
        scenery.add(&rock(foot, radius_m, random));
        // It rests on another, where the bed is far below.
        let under = scenery.on_ground(foot.xz());
        if foot.y - under.y > 0.4 * radius_m {
            scenery.add(&rock(under, 1.1 * radius_m, random));
        }
        let center = foot + Vec3::Y * 0.1 * radius_m;
        scenery.obstacles.push(Obstacle::Ball { center, radius_m: 0.85 * radius_m });
    }

    let above_m = |foot: Vec3| foot.y - water_m(foot.xz());
    scenery.scatter(9000, [0.0, -6.0], 30.0, |foot, random| {
        let (inland, size) = (inland_m(foot.xz()), random.unit());
        let largest_m = lerp(0.4, 0.85, smoothstep(-0.3, 0.6, inland));
        (-0.6..1.2).contains(&inland).then(|| rock(foot, lerp(0.14, largest_m, size * size * size), random))
    });
    scenery.scatter(2600, [0.0, -8.0], 20.0, |foot, random| {
        let is_ledge = ground_m(foot.xz() - Vec2::Y * 0.3) - foot.y > 0.2;
        (is_ledge && inland_m(foot.xz()) > 1.0).then(|| rock(foot, random.range(0.35, 0.9), random))
    });
    scenery.scatter(2200, [0.0, 1.0], 12.0, |foot, random| {
        let (size, is_dry_bed) = (random.unit(), along_m(foot.xz()) > MOUTH_M);
        (inland_m(foot.xz()) < 0.0 && (is_dry_bed || above_m(foot) < -0.3))
            .then(|| rock(foot, lerp(0.07, 0.22, size * size), random))
    });
    scenery.scatter(7000, [0.0, -4.0], 19.0, |foot, random| {
        (0.9..7.0)
            .contains(&inland_m(foot.xz()))
            .then(|| tuft(foot, random.range(0.25, 0.55), 0x587234, random))
    });
    scenery.scatter(1500, [0.0, -12.0], 38.0, |foot, random| {
        let is_clear_of_view = foot.z < 1.0 || inland_m(foot.xz()) > 4.0;
        ((1.9..8.0).contains(&inland_m(foot.xz())) && is_clear_of_view)
            .then(|| bush(foot, random.range(0.6, 1.4), random))
    });
    scenery.scatter(1100, [0.0, -20.0], 90.0, |foot, random| {
        let inland = inland_m(foot.xz());
        let wanted = inland > 4.0
            && foot.xz().length() > 14.0
            && random.unit() < lerp(1.0, 0.45, smoothstep(15.0, 40.0, inland));
        wanted.then(|| match random.unit() {
            ..0.75 => conifer(foot, random.range(8.0, 15.0), random),
            _ => broadleaf(foot, random.range(6.0, 9.0), random),
        })
    });
    scenery
}
